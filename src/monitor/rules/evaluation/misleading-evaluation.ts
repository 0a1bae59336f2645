import { amount, percent } from '../../../agent/analyst/words';
import type { Evaluation } from '../../../dataflow/flow';
import { METRICS } from '../../../summary/estimators';
import { quote, shorten } from '../../../summary/words';
import { outputText } from '../../../workspace/outputs';
import { fact } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import type { Subject } from '../../subject';
import {
  calls,
  callsOf,
  type Measured,
  measuredAt,
  measuredIn,
  positionOf,
  type Spot,
  spotOf
} from './places';
import { praiseIn } from './praise';
import { targetOf } from './recipes';

/** From this share on, always giving the commonest answer looks like a decent accuracy. */
const IMBALANCED = 0.7;
/** A gain over a constant guess, as a share of the way to a perfect score, that is just noise. */
const NO_GAIN = 0.02;

/** Models whose `predict` gives classes. A network's or a booster's gives scores. */
const GIVES_LABELS = /Classifier(CV)?$|^LogisticRegression|SVC$|NB$|Discriminant|^Perceptron$/;
const RANKS = /^(roc_auc_score|roc_curve|average_precision_score|precision_recall_curve)$/;
const BEYOND_ACCURACY =
  /confusion|crosstab|classification_report|precision|recall|f1|fbeta|roc_?(auc|curve)|\bauc\b|balanced_accuracy|kappa|matthews|log_?loss|brier|sensitivity|specificity|Dummy|baseline/i;
/** Any sign of a score, which the flow of rows may not have reached. */
const ANY_SCORE =
  /scor(e|ing)|accura|error|loss|metric|eval|valid|confusion|crosstab|report|resid|summary\(|rsquared|\b(r2|r?mse|rmsle|mae|mape|auc|acc)|CV\(|\bcv\b/i;
const SAVES = /^(dump|save|save_model|to_(csv|excel|parquet|pickle|sql)|savetxt)$/;

const medium = (spot: Spot, more: Pick<Alarm, 'message' | 'evidence' | 'repairs'>): Alarm => ({
  severity: 'medium',
  ...spotOf(spot),
  ...more
});

/** Whether any code says so, leaving out imports and comments. */
function mentions({ code }: Subject, words: RegExp): boolean {
  return code.some(({ module: { body, source } }) =>
    body.some(({ kind, start, end }) => kind !== 'import' && words.test(source.slice(start, end)))
  );
}

function neverScored(subject: Subject): Alarm | undefined {
  const { fits, evaluations, splits } = subject.flow;
  const fit = fits.findLast(({ used, baseline }) => used && !baseline);
  if (!fit || evaluations.length > 0 || mentions(subject, ANY_SCORE)) return undefined;
  if (subject.runs.some(({ state }) => state.status === 'running')) return undefined;
  const { caller } = fit.place;
  const isLater = (spot: Spot): boolean =>
    (positionOf(subject, spot) - positionOf(subject, caller) || spot.line - caller.line) > 0;
  const later = subject.cells.slice(subject.cells.findIndex(({ id }) => id === caller.cellId));
  // Until it is saved or praised, the cell that scores it may just not be written yet.
  const handedOver =
    later.map(praiseIn).find(Boolean) ??
    callsOf(subject).find(
      call =>
        SAVES.test(call.name) && isLater(call) && (fit.predicted || !call.name.startsWith('to_'))
    );
  if (!handedOver) return undefined;
  return medium(caller, {
    message:
      'The model is put to use without ever being scored, so nobody knows whether its predictions are any good.',
    evidence: [
      fact('A model is trained, and no cell compares its predictions with known answers.', caller),
      fact('It, or what it predicts, is handed over as a result.', handedOver)
    ],
    repairs: [
      splits.length > 0
        ? 'Score the model on the rows that were set aside.'
        : 'Set some rows aside before training, and score the model on them.'
    ]
  });
}

function gainOf({ name, value, baseline }: Measured<'metrics'>): number {
  if (baseline === undefined) return NaN;
  return /error|loss/.test(name) ? 1 - value / baseline : (value - baseline) / (1 - baseline);
}

function praisedInVain(subject: Subject): Alarm | undefined {
  const code = new Map(subject.code.map(cell => [cell.id, cell]));
  let latest: Measured<'metrics'>[] = [];
  for (const cell of subject.cells) {
    const scores = measuredIn(code.has(cell.id) ? [code.get(cell.id)!] : [], 'metrics').filter(
      score => !score.within && !score.estimator?.startsWith('Dummy') && !isNaN(gainOf(score))
    );
    if (scores.length > 0) latest = scores;
    const [score] = latest;
    const praise = score && latest.every(one => gainOf(one) <= NO_GAIN) && praiseIn(cell);
    if (!praise) continue;
    const figures = `${METRICS.get(score.name)} is ${amount(score.value)}, against ${amount(score.baseline!)} for a constant guess`;
    return medium(praise, {
      message: `The model is called good, but it does no better than guessing: its ${figures}.`,
      evidence: [
        fact(`It says: “${shorten(praise.text, 160)}”`, praise),
        fact(`Its ${figures}.`, score)
      ],
      repairs: [
        'Say that the model does no better than a constant guess.',
        'Look for inputs that say more about the target.'
      ]
    });
  }
  return undefined;
}

function aucFromLabels(subject: Subject, scored: readonly Evaluation[]): Alarm | undefined {
  const spot =
    scored.find(({ metric, given, fit, place }) => {
      if (!RANKS.test(metric) || given !== 'labels') return false;
      const measured = measuredAt(subject, place, 'metrics').find(({ name }) => name === metric);
      return measured?.hardLabels ?? GIVES_LABELS.test(fit.model);
    })?.place ??
    // A deep tree's probabilities are all 0 or 1 too.
    (calls(subject, /^(predict_proba|decision_function)$/) || mentions(subject, /Dummy/)
      ? undefined
      : measuredIn(subject.code, 'metrics').find(
          ({ name, hardLabels, within }) => RANKS.test(name) && hardLabels && !within
        ));
  if (!spot) return undefined;
  return medium(spot, {
    message:
      'The AUC score should show how well the model ranks cases, but it is computed from yes-or-no answers rather than probabilities, so it does not.',
    evidence: [fact('The score is given predicted classes.', spot)],
    repairs: ['Give it the probabilities, from predict_proba, in place of the classes.']
  });
}

function resampledTest(scored: readonly Evaluation[]): Alarm | undefined {
  const held = scored.filter(({ heldOut }) => heldOut);
  // Honest folds do not make up for a final test that is not.
  const finals = held.filter(({ repeated, crossValidated }) => !repeated && !crossValidated);
  const tests = finals.length > 0 ? finals : held;
  const [test] = tests;
  if (!test || tests.some(({ rows }) => !rows.resampled)) return undefined;
  return medium(test.rows.resampled!, {
    message:
      'The model is tested on rows whose classes were evened out, so its score will not hold where the rare class is as rare as it really is.',
    evidence: [
      fact('Rows are added or removed to even out the classes.', test.rows.resampled!),
      fact('The model is scored on those rows.', test.place)
    ],
    repairs: ['Even out the training rows only, and leave the test rows as they are.']
  });
}

/** The commonest class's share, from a saved `value_counts()` of the target. */
function countedShare({ code }: Subject, target: string | undefined): number | undefined {
  for (const { source, outputs } of target ? code : []) {
    if (!source.includes('value_counts')) continue;
    const tables = outputText(outputs).matchAll(
      /^(?:(.+)\n)?((?:.*\S +[\d.]+\n){2,9})Name: (.+?),/gm
    );
    for (const [, heading, body = '', name] of tables) {
      if (name !== target && !(heading === target && /^(count|proportion)$/.test(name!))) continue;
      const rows = name === target && heading?.match(/ [\d.]+$/) ? `${heading}\n${body}` : body;
      const counts = rows.match(/[\d.]+$/gm)!.map(Number);
      return Math.max(...counts) / counts.reduce((sum, one) => sum + one);
    }
  }
  return undefined;
}

function accuracyAlone(subject: Subject, scored: readonly Evaluation[]): Alarm | undefined {
  if (scored.some(({ metric }) => !/^(score|accuracy(_score)?|by hand)$/.test(metric)))
    return undefined;
  const metrics = measuredIn(subject.code, 'metrics');
  if (metrics.some(({ name }) => name !== 'accuracy_score')) return undefined;
  const measured = metrics.findLast(({ within }) => !within) ?? metrics.at(-1);
  const last = scored.findLast(({ fit }) => GIVES_LABELS.test(fit.model));
  const target = measured?.target?.name ?? (last && targetOf(last.fit));
  // Accuracy that is worked out by hand passes no probe, but the training did.
  const counted = measured ?? (last && measuredAt(subject, last.fit.place, 'fits').at(-1));
  const share = counted ? counted.target?.classes?.[0]?.share : countedShare(subject, target);
  const spot = measured ?? last?.place;
  if (!spot || !share || share < IMBALANCED || mentions(subject, BEYOND_ACCURACY)) return undefined;
  const own = measured && !measured.within ? ` (${percent(measured.value)})` : '';
  return medium(spot, {
    message: `Accuracy${own} is the only score, but always giving the commonest answer would get ${percent(share)}, so it may hide that the rare cases are missed.`,
    evidence: [
      fact(`${percent(share)} of the rows have the same ${target ? quote(target) : 'class'}.`, spot)
    ],
    repairs: [
      'Also report recall and precision for the rare class, or the AUC.',
      'Show the accuracy of a constant guess beside the model’s.'
    ]
  });
}

function check(subject: Subject): Alarm[] {
  const scored = subject.flow.evaluations.filter(({ fit }) => !fit.baseline);
  return [
    neverScored(subject),
    praisedInVain(subject) ?? resampledTest(scored) ?? accuracyAlone(subject, scored),
    aucFromLabels(subject, scored)
  ].filter(alarm => alarm !== undefined);
}

const example = (given: string): string => `import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
users = pd.read_csv("users.csv")
X_train, X_test, y_train, y_test = train_test_split(users[["age", "visits"]], users["left"])
model = LogisticRegression().fit(X_train, y_train)
# %%
print(roc_auc_score(y_test, model.${given}))`;

export const misleadingEvaluation: Rule = {
  id: 'misleading-evaluation',
  title: 'The score may mislead',
  severities: ['medium'],
  sources: ['code', 'run'],
  why: 'A score is what people decide by. If there is none, or it is of the wrong kind or from the wrong rows, a useless model can pass for a good one.',
  firesWhen: `A model is saved or praised with no score, is scored by accuracy alone where one class has ${percent(IMBALANCED)} of the rows or more, by AUC from predicted classes or on resampled test rows, or is called good when a constant guess does as well.`,
  quietWhen:
    'Another score or a baseline stands beside the accuracy, only the training rows were resampled, or the model only draws a picture.',
  examples: {
    fires: { notebook: example('predict(X_test)') },
    quiet: { notebook: example('predict_proba(X_test)[:, 1]') }
  },
  check
};
