import { STAGES } from '../../src/trace/stages';
import { call, inTurn, useAgent } from '../support/agent';
import type { ScriptRequest } from '../support/provider-server';
import { addCell } from '../support/scripted-analysis';
import { answering } from '../verify/verifying';

const { agent, play } = useAgent();
const end = (stage: string, more = {}) =>
  call('complete_stage', { stage, summary: 'Ended.', findings: [], ...more });
const write = (name: string, markdown: string) => call('write_report', { name, markdown });
const toModeling = STAGES.slice(0, -2).flatMap(({ id }) =>
  Array(2).fill(end(id, { impossible: true }))
);
const RESULTS = `import json
scores = dict(test={"r2": 0.5}, dummy={"r2": 0}, cv={}, metric="r2", recommended="linear")
task = dict(target="y", task="regression", split="random", features=["x"], excluded={})
(RUN_DIR / "baseline_metrics.json").write_text(json.dumps({**scores, **task}))
(RUN_DIR / "predictions.csv").write_text("row,y_true,y_pred\\n0,1,1")`;

it('wants a saved model, and says once what the last stage lacks', async () => {
  const page = await play(
    inTurn(
      { calls: [...toModeling, addCell('Save', RESULTS)] },
      { calls: [write('baseline_model_report.md', 'Fine.'), end('modeling')] },
      {
        calls: [
          addCell('Keep', '(RUN_DIR / "model.joblib").write_bytes(b"\\x80")'),
          end('modeling'),
          write('final_report.md', 'R² is 0.9. The model is right for 80% of them.'),
          end('report')
        ]
      },
      { calls: [end('report')] }
    )
  );
  const refusals = agent.results().filter(({ isError }) => isError);
  expect(refusals.map(({ text }) => text)).toEqual([
    expect.stringContaining('model.joblib is missing'),
    expect.stringMatching(/defines score_file.*\n- 0\.9 in .* has 0\.5\.\n- 80% in /s)
  ]);
  expect(page.run().state.stages.at(-1)).toMatchObject({ status: 'done', retried: false });
});

it('verifies the score of the chosen model among two of its kind', async () => {
  const compare = `import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
df = pd.read_csv("customers.csv")
X, y = df[["months"]], (df.left == "yes") * 1.0
models = {"linear": Ridge(), "linear and shrunk": Ridge(alpha=1e6)}
for model in models.values():
    print(f"{cross_val_score(model, X, y).mean():.4f}")
(RUN_DIR / "model.joblib").write_text("x")
${RESULTS}`;
  const finish = ({ turns }: ScriptRequest) => {
    const [own, rival] = turns
      .at(-1)!
      .results.at(-1)!
      .text.match(/^-?0\.\d+$/gm)!;
    const says = (model: string, score: string) =>
      `In cross-validation, the ${model} model's R² is ${score}.`;
    const report = [says('linear', own), says('linear', rival), says('shrunk linear', own)];
    const reports = [write('baseline_model_report.md', 'Fine.'), end('modeling')];
    return { calls: [...reports, write('final_report.md', report.join(' ')), end('report')] };
  };
  const { session } = await play(
    inTurn({ calls: [...toModeling, addCell('Compare', compare)] }, finish, {
      calls: [end('report')]
    })
  );
  const { verdicts } = await answering(session, () => session.inquiry.verifyEverything());
  expect(verdicts).toEqual(['passed', 'inconclusive', 'inconclusive']);
});

it('tells a model that answers a warning if that has gone since', async () => {
  const READ = 'import pandas as pd\ndf = pd.read_csv("customers.csv")\n';
  const answer = ({ turns }: ScriptRequest) => {
    const [, warning, cell_id] = /^- (\S+), on cell (\w+)/m.exec(turns.at(-1)!.text)!;
    return {
      calls: [
        call('edit_cell', { cell_id, source: READ }),
        call('answer_warning', { warning, reason: 'It is wanted.' })
      ]
    };
  };
  const join = addCell('Join', `${READ}both = df.merge(df[["months", "spend"]], on="months")`);
  const page = await play(inTurn({ calls: [join] }, { text: 'Joined.' }, answer), []);
  expect(agent.results().at(-1)!.text).toMatch(/^That warning is gone/);
  expect(JSON.stringify(page.run().state.chat)).not.toContain('It is wanted');
});
