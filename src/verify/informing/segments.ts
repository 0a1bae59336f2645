import * as z from 'zod';
import { amount, count, quote } from '../../agent/analyst/words';
import { ANSWERS, INPUTS, scoreCheck, TAKE } from './common';

const segment = z.object({ segment: z.string(), rows: z.number(), score: z.number() });

export const segments = scoreCheck({
  id: 'segments',
  title: 'Break the score down by segment',
  detail: 'Scores groups of test rows apart, to find where the model does worst.',
  code: ({ higherIsBetter, task }) => `import numpy as np
import pandas as pd


${TAKE}


${ANSWERS}


${INPUTS}
answers, enough, tables = Answers(), max(30, len(y_test) // 100), {}
for at, name in enumerate(names[:50]):
    column = inputs.iloc[:, at].infer_objects()
    if column.nunique() > 12 and pd.api.types.is_numeric_dtype(column):
        column = pd.qcut(column, 4, duplicates="drop").map(lambda part: f"{part.left:g} to {part.right:g}")
    found = []
    for value, rows in column.groupby(column, observed=True).indices.items():
        y = take(y_test, rows)
        if len(rows) >= enough and ${task === 'regression' ? 'np.ptp(np.asarray(y)) > 0' : 'set(np.ravel(y)) == set(np.ravel(y_test))'}:
            found.append({"segment": str(value), "rows": len(rows), "score": float(score(answers, rows, y))})
    if len(found) > 1:
        tables[str(name)] = pd.DataFrame(found).sort_values("score", ascending=${higherIsBetter ? 'True' : 'False'})
widest = max(tables, key=lambda name: np.ptp(tables[name]["score"]), default=None)
if widest is not None:
    print(f"By {widest}", tables[widest].to_string(index=False), sep="\\n")
{"input": widest, "tried": len(tables), "ends": tables[widest].iloc[[0, -1]].to_dict("records") if tables else []}`,
  value: z.object({ input: z.string().nullable(), tried: z.number(), ends: z.array(segment) }),
  read({ input, tried, ends: [worst, best] }, { metric }) {
    if (input === null || !worst || !best)
      return {
        summary: 'No input parts the test rows into groups that are large enough to score.'
      };
    const at = (part: typeof worst): string =>
      `${amount(part.score)} where it is ${quote(part.segment)} (${count(part.rows, 'row')})`;
    const picked =
      tried > 1 ? ` That is the widest gap among ${tried} inputs, so some of it is chance.` : '';
    return {
      summary: `By ${quote(input)}, ${metric} is worst at ${at(worst)}, and best at ${at(best)}.${picked}`
    };
  }
});
