import * as z from 'zod';
import { amount, quote } from '../../agent/analyst/words';
import { INPUTS, isBetter, scoreCheck, TAKE } from './common';

export const reliance = scoreCheck({
  id: 'reliance',
  title: 'Find the input that the score depends on',
  detail: 'Scrambles one input at a time, and sees how far the score falls.',
  code: ({ higherIsBetter }) => `import numpy as np
import pandas as pd


${TAKE}


${INPUTS}
rng = np.random.default_rng(0)
rows = np.sort(rng.permutation(len(y_test))[:5000])
X, y, order = take(X_test, rows), take(y_test, rows), rng.permutation(len(rows))
scores = {}
for at, name in enumerate(names):
    scrambled = X.copy()
    if hasattr(X, "iloc"):
        scrambled.isetitem(at, X.iloc[order, at].set_axis(X.index))
    else:
        scrambled[:, at] = X[order, at]
    scores[str(name)] = score(model, scrambled, y)
scores = pd.Series(scores, dtype=float).sort_values(ascending=${higherIsBetter ? 'True' : 'False'}).head(5)
print("Score with one input scrambled", scores.to_string(), sep="\\n")
{"model": float(score(model, X, y)), "rows": len(rows), "scrambled": list(scores.items())}`,
  value: z.object({
    model: z.number(),
    rows: z.number(),
    scrambled: z.array(z.tuple([z.string(), z.number()]))
  }),
  read({ model, rows, scrambled: [first, second] }, scored) {
    if (!first)
      return { summary: 'The model’s inputs are not a table, so no column can be singled out.' };
    if (!isBetter(model, first[1], scored))
      return {
        summary: `No single input matters: scrambling any one leaves ${scored.metric} as good.`
      };
    const next = second ? ` Next comes ${quote(second[0])}, with ${amount(second[1])}.` : '';
    return {
      summary: `The score depends most on ${quote(first[0])}: with that input scrambled, ${scored.metric} on ${amount(rows)} test rows goes from ${amount(model)} to ${amount(first[1])}.${next} Make sure that ${quote(first[0])} is known when the prediction is made.`
    };
  }
});
