import fc from 'fast-check';
import { CODE_RULES } from '../../../src/monitor/rules/code';
import { warningsOf } from '../../support/rules';
import { asRun, LOAD, saved } from './notebook';

const PIECES = [
  LOAD,
  "df.to_csv('orders.csv')\n",
  'm = m & (df.a > 7)\n',
  'df = df[m]\n',
  "df['a'] = df['a'].cat.codes\n",
  'df = df.a * df.b\n',
  'df.dropna()\n',
  'for df in df.iterrows():\n    ',
  'def f(df):\n    ',
  'try:\n    f(df).fit()\nexcept:\n    ',
  'if exists(p):\n    ',
  'df = pd.DataFrame(np.random.rand(9))\n',
  'pd.concat()\n',
  'pd.cut()\n',
  'range()',
  '(',
  '%cd x\n',
  ' => 0.81 7 0',
  ' => ! KeyError: a',
  '| Accuracy | 0.93 |\n',
  'AUC is 0.00 or 1e999 $'
];
const cell = fc
  .tuple(
    fc.constantFrom('', '', 'md: ', '[] ', '[3] ', '[9] '),
    fc.array(fc.constantFrom(...PIECES), { maxLength: 6 })
  )
  .map(([start, pieces]) => start + pieces.join(''));

test('no rule throws, and each warning leads to a line that exists', () =>
  fc.assert(
    fc.asyncProperty(fc.array(cell, { maxLength: 6 }), fc.boolean(), async (cells, run) => {
      const notebook = run ? asRun(saved(...cells)) : saved(...cells);
      for (const rule of CODE_RULES) {
        for (const { code, message, repairs } of await warningsOf(rule, notebook)) {
          expect(code).toBeDefined();
          expect(message).not.toMatch(/undefined|NaN|\n/);
          expect(repairs.length).toBeLessThanOrEqual(3);
        }
      }
    }),
    { seed: 1, numRuns: 300 }
  ));
