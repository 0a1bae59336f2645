import * as z from 'zod';
import { amount, count, percent } from '../../agent/analyst/words';
import { scoreCheck } from './common';

export const overlap = scoreCheck({
  id: 'overlap',
  title: 'Look for test rows that the model has seen',
  detail: 'Counts the test rows that are also among the training rows.',
  code: () => `import numpy as np
import pandas as pd


def fingerprints(X, y):
    """One number for each row, the same for equal rows."""
    if hasattr(X, "tocsr"):
        X = X @ np.random.default_rng(0).random(X.shape[1])
    table = X if hasattr(X, "iloc") else np.asarray(X).reshape(len(X), -1)
    table = pd.concat([pd.DataFrame(table).reset_index(drop=True), pd.DataFrame(np.asarray(y))], axis=1)
    return pd.util.hash_pandas_object(table, index=False)


train, test = fingerprints(X_train, y_train), fingerprints(X_test, y_test)
# Rows can be equal by chance, as often as the training rows equal each other.
{"rows": len(test), "seen": int(test.isin(train).sum()), "chance": float(train.duplicated(keep=False).mean())}`,
  value: z.object({ rows: z.number(), seen: z.number(), chance: z.number() }),
  read({ rows, seen, chance }) {
    if (seen === 0)
      return { summary: `None of the ${count(rows, 'test row')} equals a training row.` };
    const margin = 0.01 + 3 * Math.sqrt((chance * (1 - chance)) / rows);
    const repeats =
      chance === 0
        ? 'The training rows have no repeats of their own.'
        : `Of the training rows, ${percent(chance)} equal another training row. That can be chance, or rows that were entered twice.`;
    return {
      summary: `${amount(seen)} of the ${count(rows, 'test row')} (${percent(seen / rows)}) equal a training row. ${repeats}`,
      doubt:
        seen / rows > chance + margin
          ? 'The model was tested on rows that it had already seen, which makes the score too good.'
          : undefined
    };
  }
});
