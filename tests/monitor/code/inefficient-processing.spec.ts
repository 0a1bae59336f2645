import { inefficientProcessing } from '../../../src/monitor/rules/code/inefficient-processing';
import { cases, LOAD, saved } from './notebook';

const LOOP = "for i, row in df.iterrows():\n    df.loc[i, 't'] = row.a * row.b";

cases(
  inefficientProcessing,
  {
    iterrows: [LOAD + LOOP, 'iterrows'],
    'a loop over positions': [
      `${LOAD}for i in range(len(df)):\n    total += df.iloc[i].price`,
      'range'
    ],
    'arithmetic in apply': [`${LOAD}df['t'] = df.apply(lambda r: r.a * r.b, axis=1)`, 'apply'],
    'any apply on a large table': [
      saved(`${LOAD}df.shape => (250000, 9)`, "df['t'] = df.apply(rate, axis=1)"),
      'apply'
    ],
    'a look-up for each row of a large table': [
      saved(`${LOAD}df.shape => (250000, 9)`, "t = [df.at[i, 'a'] * 2 for i in df.index]"),
      'df.at'
    ],
    'a growing table': ['for i in range(5000):\n    out = pd.concat([out, make(i)])', 'range'],
    'rows added by loc': [
      `${LOAD}for row in df.itertuples():\n    out.loc[len(out)] = row`,
      'itertuples'
    ],
    'two loops': [`${LOAD + LOOP}\n# %%\nfor i in df.index:\n    n += 1`, 'iterrows']
  },
  {
    'a table shown to be small': saved(`${LOAD}df.shape => (891, 12)`, LOOP),
    'a summary': `${LOAD}df = df.groupby('city').sum()\n${LOOP}`,
    'a sample': `${LOAD}df = df.head(20)\n${LOOP}`,
    'a typed table': `df = pd.DataFrame({'a': [1, 2]})\n${LOOP}`,
    'a few files': 'for name in names:\n    out = pd.concat([out, pd.read_csv(name)])',
    'labels made from the index': saved(
      `${LOAD}df.shape => (250000, 9)`,
      't = [str(i) for i in df.index]'
    ),
    'a list': 'for i in range(5000):\n    rows.append(make(i))',
    'apply on columns': `${LOAD}df.apply(lambda c: c * 2)`
  }
);
