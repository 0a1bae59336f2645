import * as z from 'zod';
import { amount } from '../../agent/analyst/words';
import { isBetter, scoreCheck } from './common';

const GUESSES = {
  regression: 'DummyRegressor(strategy=kind) for kind in ("mean", "median")',
  classification: 'DummyClassifier(strategy=kind) for kind in ("prior",)'
};

export const dummy = scoreCheck({
  id: 'dummy',
  title: 'Compare with a constant guess',
  detail: 'Scores a guess that ignores every input, on the same test rows.',
  code: ({ task, higherIsBetter }) => `from sklearn.dummy import DummyClassifier, DummyRegressor

guesses = [${GUESSES[task]}]
scores = [score(guess.fit(X_train, y_train), X_test, y_test) for guess in guesses]
{"model": float(score(model, X_test, y_test)), "guess": float(${higherIsBetter ? 'max' : 'min'}(scores))}`,
  value: z.object({ model: z.number(), guess: z.number() }),
  read: ({ model, guess }, scored) => ({
    summary: `${scored.metric} is ${amount(model)} for the model, and ${amount(guess)} for always guessing the same.`,
    doubt: isBetter(model, guess, scored)
      ? undefined
      : 'The model does no better than a guess that ignores every input.'
  })
});
