import * as z from 'zod';
import { amount } from '../../agent/analyst/words';
import type { Scored } from '../scored';
import { isBetter, range, scoreCheck, TAKE } from './common';

const refitted = z.object({ model: z.number(), others: z.array(z.number()) });
const RESULT =
  '{"model": float(score(model, X_test, y_test)), "others": [float(each) for each in scores]}';

function splitter({ split, task }: Scored): [name: string, options: string] {
  if (split === 'time') return ['TimeSeriesSplit', ''];
  return [task === 'regression' ? 'KFold' : 'StratifiedKFold', ', shuffle=True, random_state=0'];
}

const FOLD_NOTES = {
  time: ' Each part was predicted from the rows above it, which are taken to be the earlier ones.',
  group: ' The parts were not cut by group, so these scores may flatter the model.',
  random: ''
};

export const crossValidation = scoreCheck({
  id: 'cross-validation',
  title: 'Try other splits',
  detail: 'Trains the model again five times, each time holding back a part of the training rows.',
  code(scored) {
    const [name, options] = splitter(scored);
    return `from sklearn.model_selection import ${name}, cross_val_score

folds = ${name}(5${options})
scores = cross_val_score(model, X_train, y_train, cv=folds, scoring=score, error_score="raise")
${RESULT}`;
  },
  value: refitted,
  read: ({ model, others }, { metric, split = 'random' }) => ({
    summary: `On five parts of the training rows ${metric} is ${range(others)}, against ${amount(model)} on the test rows.${FOLD_NOTES[split]}`
  })
});

export const seeds = scoreCheck({
  id: 'seeds',
  title: 'Change the random seed',
  detail: 'Trains the model again with three other seeds, and scores the same test rows.',
  code: () => `from sklearn.base import clone

settings = [name for name in model.get_params() if name.endswith("random_state")]
scores = []
for seed in (101, 202, 303) if settings else ():
    again = clone(model).set_params(**dict.fromkeys(settings, seed)).fit(X_train, y_train)
    scores.append(score(again, X_test, y_test))
${RESULT}`,
  value: refitted,
  read: ({ model, others }, { metric }) => ({
    summary:
      others.length === 0
        ? 'This model has no random seed to change.'
        : `With three other seeds ${metric} is ${range(others)}, against ${amount(model)} as it was trained.`
  })
});

export const shuffledTarget = scoreCheck({
  id: 'shuffled-target',
  title: 'Train on shuffled answers',
  detail: 'Trains the model again on answers in random order, from which nothing can be learnt.',
  code: () => `import numpy as np
from sklearn.base import clone


${TAKE}


rng = np.random.default_rng(0)
scores = []
for _ in range(5):
    shuffled = np.asarray(take(y_train, rng.permutation(len(y_train))))
    scores.append(score(clone(model).fit(X_train, shuffled), X_test, y_test))
${RESULT}`,
  value: refitted,
  read: ({ model, others }, scored) => ({
    summary: `Trained five times on shuffled answers, the model’s ${scored.metric} is ${range(others)}, against ${amount(model)} with the real ones.`,
    // One shuffle can by chance rank the rows by the one input that matters, so the mean decides.
    doubt: isBetter(model, others.reduce((sum, other) => sum + other) / others.length, scored)
      ? undefined
      : 'Models that were trained on shuffled answers do as well on average, so this score may be chance.'
  })
});
