import { count } from '../../../summary/words';
import { fact } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import type { Subject } from '../../subject';
import { enclosing, calledName, sitesOf } from '../walk';
import { calls, cellAt, measuredAt, spotOf } from './places';

/** With fewer rows, the 95% interval of an accuracy near 80% is wider than 8 points either way. */
const SMALL_TEST = 100;
const OTHER_ESTIMATES = /^cross_val|CV$|^cv$|Fold$|^Leave|^(learning|validation)_curve$|bootstrap/i;

function check(subject: Subject): Alarm[] {
  const evaluations = subject.flow.evaluations.filter(({ fit }) => !fit.baseline);
  if (evaluations.some(({ crossValidated }) => crossValidated)) return [];
  const scored = evaluations.filter(({ heldOut }) => heldOut);
  const parts = new Set(scored.flatMap(({ rows }) => rows.parts));
  const [[part], [first]] = [parts, scored];
  const split = part?.split;
  if (!first || !split || parts.size > 1 || calls(subject, OTHER_ESTIMATES)) return [];
  const isRepeated = sitesOf(cellAt(subject, split.place).module, 'call').some(
    site =>
      site.node.line === split.place.line &&
      calledName(site.node) === split.by &&
      enclosing(site, 'for', 'while', 'comprehension')
  );
  if (isRepeated) return [];

  const stated = split.testSize !== undefined && split.testSize >= 1 ? split.testSize : undefined;
  const rows =
    measuredAt(subject, first.place, 'metrics')[0]?.rows ??
    measuredAt(subject, split.place, 'splits')[0]?.testRows ??
    stated;
  const isSmall = rows !== undefined && rows < SMALL_TEST;
  const tested =
    rows === undefined ? 'test rows' : `${isSmall ? 'only ' : ''}${count(rows, 'test row')}`;
  return [
    {
      severity: isSmall ? 'medium' : 'note',
      ...spotOf(split.place),
      message: `The score rests on one set of ${tested}, so testing on other rows could give a ${isSmall ? 'very ' : ''}different one.`,
      evidence: [
        fact('The rows are split once.', split.place),
        fact('The model is scored on that split, and on no other.', first.place)
      ],
      repairs: ['Cross-validate on the training rows, and report how far the scores spread.'],
      fault: { kind: 'single-split', evaluation: spotOf(first.place) }
    }
  ];
}

const SPLIT_ONCE = `import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score, train_test_split
homes = pd.read_csv("homes.csv")
X_train, X_test, y_train, y_test = train_test_split(homes[["rooms", "age"]], homes["price"])
# %%
print(Ridge().fit(X_train, y_train).score(X_test, y_test))`;

export const singleSplitEvaluation: Rule = {
  id: 'single-split-evaluation',
  title: 'The score rests on one test',
  severities: ['note', 'medium'],
  sources: ['code', 'run'],
  why: 'A score depends on which rows happened to fall into the test. With one split nobody knows by how much, and with few test rows it can be a lot.',
  firesWhen: `One split is the only estimate of how good a model is. It is medium with fewer than ${SMALL_TEST} test rows.`,
  quietWhen: 'There is also cross-validation, a repeated split or a second set of held-out rows.',
  examples: {
    fires: { notebook: SPLIT_ONCE },
    quiet: { notebook: `${SPLIT_ONCE}\nprint(cross_val_score(Ridge(), X_train, y_train))` }
  },
  check
};
