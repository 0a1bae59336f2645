import { percent } from '../../../agent/analyst/words';
import { quote } from '../../../summary/words';
import { fact } from '../../evidence';
import type { Rule } from '../../rule';
import type { Subject } from '../../subject';
import { type Measured, measuredIn, positionOf, type Spot } from '../evaluation/places';

/** These name a kind of thing, which new rows will share with the old ones. */
const KIND =
  /categor|type|class|group|level|status|region|country|city|state|zip|postal|store|shop|brand|item|product|dept|department/i;

function leaks({ entity, time, trainRows }: Measured<'splits'>): boolean {
  // A forecast is meant to be tested on the later rows of the same entities.
  if (!entity || KIND.test(entity.column) || (time && time.interleaved < 0.05)) return false;
  const { rowsEach, shared, targetLikeness, fixedTraits } = entity;
  if (shared < 0.2 || rowsEach < 1.5 || trainRows / rowsEach < 15) return false;
  const luck = 2 / Math.sqrt(Math.min(trainRows * (1 - 1 / rowsEach), 1000));
  // Traits that never change let a model recognise the entity, so less likeness is enough.
  return targetLikeness > (fixedTraits > 0 ? 0.15 : 0.3) + luck;
}

/** Rows that a join or resampling multiplied have their own warning. */
const hasCopies = (subject: Subject): boolean =>
  subject.flow.splits.some(({ rows }) => rows.resampled) ||
  subject.code.some(({ measured }) =>
    measured?.joins?.some(({ manyToMany, how }) => manyToMany && how !== 'cross')
  );

/** The line to change is the split's, though one made by hand shows only when a model is scored. */
function spotOf(subject: Subject, split: Measured<'splits'>): Spot {
  const isByHand = split.by === 'fit' && !split.within;
  const made = subject.flow.splits.findLast(({ place: { caller }, grouped }) =>
    isByHand
      ? !grouped && positionOf(subject, caller) <= positionOf(subject, split)
      : caller.cellId === split.cellId && caller.line === split.line
  );
  return made?.place ?? split;
}

const example = (split: string): string => `import numpy as np, pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier
rng = np.random.default_rng(0)
patients = pd.DataFrame({'height': rng.normal(170, 9, 100), 'ill': rng.integers(0, 2, 100)})
visits = patients.loc[patients.index.repeat(4)].reset_index(names='patient_id')
${split}
model = DecisionTreeClassifier().fit(train[['height']], train['ill'])
model.score(test[['height']], test['ill'])`;

export const groupLeakage: Rule = {
  id: 'group-leakage',
  title: 'The same people or things are in training and test',
  severities: ['medium'],
  sources: ['run'],
  why: 'When one customer or patient has several rows and they land on both sides of a split, a model can score well by recognising them. It will do worse on anyone new.',
  firesWhen:
    'A column identifies entities with several rows each, their rows have similar outcomes, and a fifth or more of the test rows belong to entities that the model trained on.',
  quietWhen:
    'The split keeps entities together or goes by time, rows of one entity are no more alike than others, or the column names a kind of thing, such as a store, or is chosen as a feature. A split that also mixes past and future gets that warning first.',
  yieldsTo: 'temporal-leakage',
  examples: {
    fires: {
      run: true,
      notebook: example('train, test = train_test_split(visits, random_state=0)')
    },
    quiet: {
      run: true,
      notebook: example(`held = visits['patient_id'] % 4 == 0
train, test = visits[~held], visits[held]`)
    }
  },
  check(subject) {
    const splits = measuredIn(subject.code, 'splits');
    const isTrained = measuredIn(subject.code, 'fits').some(({ predicts }) => predicts);
    // Mixed folds mislead little beside a final test on new entities.
    const hasCleanTest = splits.some(({ within, entity }) => !within && entity?.shared === 0);
    const split = splits.find(one => leaks(one) && !(one.within && hasCleanTest));
    if (!split || !isTrained || hasCopies(subject)) return [];
    const { column, shared, rowsEach, targetLikeness } = split.entity!;
    if (subject.flow.fits.some(({ x }) => !x.columns?.rest && x.columns?.named.includes(column))) {
      return [];
    }
    const { cellId, line } = spotOf(subject, split);
    return [
      {
        severity: 'medium',
        cellId,
        line,
        message: `${percent(shared)} of the test rows have a ${quote(column)} that the model also trained on, so its score may not hold for new ones.`,
        evidence: [
          `Each ${quote(column)} has ${rowsEach.toFixed(1)} rows on average`,
          `It alone accounts for about ${percent(targetLikeness)} of the differences in the outcome`
        ].map(text => fact(text, { cellId, line })),
        repairs: [
          `Split so that all rows of one ${quote(column)} stay on the same side.`,
          'If the model will only be used for those it has seen, test it on their later rows.'
        ]
      }
    ];
  }
};
