import * as z from 'zod';
import { count } from '../../agent/analyst/words';
import { ANSWERS, range, scoreCheck, TAKE } from './common';

const UNITS = {
  time: `# Errors close in time are alike, so stretches of rows are drawn together.
units = np.array_split(np.arange(rows), min(rows, max(15, round(rows**0.5))))
draw = lambda: np.concatenate([units[at] for at in rng.integers(len(units), size=len(units))])`,
  rows: 'draw = lambda: rng.integers(rows, size=rows)'
};

export const interval = scoreCheck({
  id: 'interval',
  title: 'See how much is luck',
  detail: 'Scores many random redraws of the test rows, to give a 95% interval.',
  code: ({ split }) => `import warnings

import numpy as np


${TAKE}


${ANSWERS}


answers, rows, rng = Answers(), len(y_test), np.random.default_rng(0)
${UNITS[split === 'time' ? 'time' : 'rows']}
scores = []
for _ in range(100 if rows > 50_000 else 400):
    drawn = draw()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            scores.append(score(answers, drawn, take(y_test, drawn)))
        except ValueError:  # a redraw can lose a rare class
            pass
low, high = np.nanquantile(scores, [0.025, 0.975])
{"low": float(low), "high": float(high), "rows": rows}`,
  value: z.object({ low: z.number(), high: z.number(), rows: z.number() }),
  read({ low, high, rows }, { metric, split }) {
    const tested = count(rows, 'test row');
    if (low === high) {
      return {
        summary: `Every redraw of the ${tested} gives the same ${metric}, ${range([low])}, so they cannot show how much it would vary on other rows.`
      };
    }
    const alike =
      split === 'group' ? ' Rows of one group are alike, so the true range is wider.' : '';
    return {
      summary: `With ${tested}, luck alone could put ${metric} anywhere from ${range([low, high])} (95% interval).${alike}`
    };
  }
});
