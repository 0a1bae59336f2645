// Reports of runs whose cells a model wrote, in the ways that models write them.
import { STAGES } from '../../src/trace/stages';
import { call, inTurn, useAgent } from '../support/agent';
import type { ScriptRequest } from '../support/provider-server';
import { addCell } from '../support/scripted-analysis';
import { answering } from './verifying';

const { agent, play } = useAgent();
const end = (stage: string, more = {}) =>
  call('complete_stage', { stage, summary: 'Ended.', findings: [], ...more });
const write = (name: string, markdown: string) => call('write_report', { name, markdown });
const toModeling = STAGES.slice(0, -2).flatMap(({ id }) =>
  Array(2).fill(end(id, { impossible: true }))
);

const modelling = (model: string, target: string, rest: string) => `import json, joblib
import numpy as np, pandas as pd
from sklearn import linear_model, metrics
df = pd.read_csv("customers.csv").assign(id=range(200))
X, y = df[["months", "id"]], ${target}
model = linear_model.${model}().fit(X[:150], y[:150])
X_test, y_test = X[150:], y[150:].to_numpy()
draws = np.random.default_rng(0).integers(0, 50, (70, 50))
${rest}
joblib.dump(model, RUN_DIR / "model.joblib")
task = dict(target="y", task="regression", split="random", features=["months"], excluded={})
scores = dict(test={name: score}, dummy={name: 0.5}, cv={}, metric=name, recommended="linear")
(RUN_DIR / "baseline_metrics.json").write_text(json.dumps({**scores, **task}))
pd.DataFrame(dict(row=X_test.id, y_true=y_test, y_pred=model.predict(X_test))).to_csv(RUN_DIR / "predictions.csv")
forecast.to_csv(RUN_DIR / "forecast.csv", index=False)
print(f"> {score:.3f} {figure:.0f}")`;

/** The verdicts on a report that is worded from the cell's score and its figure of the forecast. */
async function verdictsOn(cell: string, word: (score: string, figure: number) => string[]) {
  const finish = ({ turns }: ScriptRequest) => {
    const [, score, figure] = /^> (\S+) (\d+)/m.exec(turns.at(-1)!.results.at(-1)!.text)!;
    const report = write('final_report.md', word(score, Number(figure)).join(' '));
    const modelled = [write('baseline_model_report.md', 'Fine.'), end('modeling')];
    return { calls: [...modelled, report, end('report')] };
  };
  const { session } = await play(
    inTurn({ calls: [...toModeling, addCell('Model', cell)] }, finish, { calls: [end('report')] })
  );
  const objections = agent.results().flatMap(({ text }) => text.match(/^- \d.* in ".*/gm) ?? []);
  const { verdicts, outcomes } = await answering(session, () => session.inquiry.verifyEverything());
  const doubts = outcomes.flatMap(one => one.doubts.map(({ text }) => text));
  return { verdicts, objections, doubts };
}

it('verifies a score that is resampled first, and the total of a forecast', async () => {
  const cell = modelling(
    'Ridge',
    'df.months * 3 + df.spend / 4',
    `def r2(true, predicted):
    return metrics.r2_score(true, predicted)
predicted = np.clip(model.predict(X_test), 0, None)
spread = [r2(y_test[i], predicted[i]) for i in draws]
name, score = "r2", r2(y_test, predicted)
forecast = pd.DataFrame({"prediction": model.predict(X[:20])})
figure = forecast.prediction.sum()`
  );
  const { verdicts, objections } = await verdictsOn(cell, (score, total) => [
    `R² is ${score}.`,
    `The forecast adds up to ${total} units.`,
    `The forecast adds up to ${total + 61} units.`,
    `The forecast adds up to ${total} in July.`,
    'The forecast comes to 70 units daily.',
    'The forecast comes to 90 more than June.'
  ]);
  expect(verdicts).toEqual(['passed', 'passed', 'failed', ...Array(3).fill('inconclusive')]);
  expect(objections).toEqual(['in July', 'daily', 'June'].map(end => expect.stringContaining(end)));
});

it('verifies a score whose draws are predicted anew, and the cases that a forecast flags', async () => {
  const cell = modelling(
    'LogisticRegression',
    'df.left',
    `spread = [metrics.roc_auc_score(y_test[i], model.predict_proba(X_test.iloc[i])[:, 1]) for i in draws]
name, score = "roc_auc", metrics.roc_auc_score(y_test, model.predict_proba(X_test)[:, 1])
forecast = pd.DataFrame({"prediction": model.predict(X[:37]), "probability": model.predict_proba(X[:37])[:, 1]})
figure = (forecast.prediction == "yes").sum()`
  );
  const { verdicts } = await verdictsOn(cell, (score, flagged) => [
    `ROC AUC is ${score}.`,
    `The forecast flags ${flagged} of the 37 new customers.`,
    `The forecast flags ${37 - flagged} of 37 customers.`,
    `The forecast flags ${flagged} of 40 customers.`
  ]);
  expect(verdicts).toEqual(['passed', 'passed', 'failed', 'passed', 'passed', 'failed']);
});

it('does not guess the flagged class where the chances are those of either answer', async () => {
  const cell = modelling(
    'LogisticRegression',
    'df.left',
    `name, score = "roc_auc", metrics.roc_auc_score(y_test, model.predict_proba(X_test)[:, 1])
forecast = pd.DataFrame({"prediction": ["no", "yes", "no"], "probability": [0.9, 0.7, 0.6]})
figure = 1`
  );
  const { verdicts } = await verdictsOn(cell, (score, flagged) => [
    `ROC AUC is ${score}.`,
    `The forecast flags ${flagged} of 3 customers.`
  ]);
  expect(verdicts).toEqual(['passed', 'inconclusive', 'passed']);
});

it('doubts a forecast that was left in logarithms', async () => {
  const cell = modelling(
    'Ridge',
    'np.log(df.months * 5 + df.spend + 200)',
    `y_test = np.exp(y_test).round()
name, score = "r2", metrics.r2_score(y_test, np.exp(model.predict(X_test)))
forecast = pd.DataFrame({"prediction": model.predict(X[:20])})
figure = forecast.prediction.sum()`
  );
  const { doubts } = await verdictsOn(cell, (score, total) => [
    `R² is ${score}.`,
    `The forecast adds up to ${total} units.`
  ]);
  expect(doubts).toEqual([expect.stringContaining('turned back')]);
});

it('accepts saved predictions in real amounts from a model that is scored on logarithms', async () => {
  const cell = modelling(
    'Ridge',
    'np.log(df.months * np.pi + df.spend + 200)',
    `name, score = "r2", metrics.r2_score(y_test, model.predict(X_test))
forecast, figure = pd.DataFrame(), 0`
  ).replace(/y_(true|pred)=([^,]*?)(?=,|\)\)\.to_csv)/g, 'y_$1=np.exp($2)');
  expect((await verdictsOn(cell, score => [`R² is ${score}.`])).verdicts).toEqual(['passed']);
});
