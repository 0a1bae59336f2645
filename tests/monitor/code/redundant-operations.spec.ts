import { redundantOperations } from '../../../src/monitor/rules/code/redundant-operations';
import { cases, LOAD } from './notebook';

cases(
  redundantOperations,
  {
    'a second load': [`${LOAD}df.head()\n# %%\ndf = pd.read_csv("orders.csv")`, '"orders'],
    'a third load': [`${LOAD}df = pd.read_csv("orders.csv")\n# %%\n${LOAD}`, '"orders'],
    'a load under another name': [`${LOAD}data = pd.read_csv('orders.csv')`, 'data'],
    'a repeated cleaning': [`${LOAD}df = df.dropna()\n# %%\ndf = df.dropna() # again`, 'again'],
    'a repeat in place': [
      `${LOAD}df.drop_duplicates(inplace=True)\ndf.drop_duplicates(inplace=True) # again`,
      'again'
    ],
    'a repeated transform': [
      'X = pd.get_dummies(df)\nprint(X)\nX = pd.get_dummies(df) # again',
      'again'
    ],
    'a lost result': [`${LOAD}df.dropna()\ndf.head()`, 'dropna'],
    'a lost column': [`${LOAD}for c in cols:\n    df[c].fillna(0)`, 'fillna'],
    'a lost conversion': [`${LOAD}pd.to_datetime(df['day'])\nprint(df)`, 'to_datetime']
  },
  {
    'a reload after a change': `${LOAD}df['a'] = 1\n${LOAD}`,
    'a reload after a function had it': `${LOAD}clean(df)\n${LOAD}`,
    'a reload of a file that was written': `${LOAD}other.to_csv('orders.csv')\n# %%\n${LOAD}`,
    'a second copy after a change': `${LOAD}df = df.dropna()\nraw = pd.read_csv('orders.csv')`,
    'a repeat after a change': `${LOAD}df = df.dropna()\ndf['a'] = df['a'].diff()\ndf = df.dropna()`,
    'a repeat that does more': `${LOAD}df = df.drop(df.index[0])\ndf = df.drop(df.index[0])`,
    'a reader of chunks': "parts = pd.read_csv('a.csv', chunksize=9)\n".repeat(2),
    'a result that is shown': `${LOAD}df.dropna()`,
    'a change in place': `${LOAD}df.dropna(inplace=True)\ndf.head()`,
    'a summary': `${LOAD}df['a'].value_counts().sort_index()\ndf.head()`,
    'a path that is renamed': "path.rename('b')\nprint(path)"
  }
);
