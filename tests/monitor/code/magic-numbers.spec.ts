import { magicNumbers } from '../../../src/monitor/rules/code/magic-numbers';
import { cases } from './notebook';

cases(
  magicNumbers,
  {
    'a filter': ["df = df[df['amount'] < 4750]", '4750'],
    'loc and two conditions': ['df = df.loc[(df.age > 17) & (df.age < 83), :]', '17'],
    'a mask': ["keep = df['amount'] < 4750\ndf = df[keep]", '4750'],
    'a mask that grows': ['keep = df.a > 0\nkeep = keep & (df.b < 75)\ndf = df[keep]', '75'],
    'a query': ["df = df.query('amount <= 4750')", '4750'],
    between: ["df = df[df['age'].between(18, 83)]", '83'],
    'a drop in place': ['df.drop(df[df.area > 4000].index, inplace=True)', '4000'],
    'a clip': ["df['age'] = df['age'].clip(upper=83)", '83'],
    bins: ["bins = [0, 13, 47, 90]\ndf['band'] = pd.cut(df['age'], bins)", '47'],
    where: ["df['big'] = np.where(df['amount'] > 730, 1, 0)", '730'],
    'a comment that gives no reason': ['# Remove outliers\ndf = df[df.price < 5000]', '5000'],
    'the same cutoff twice': ['a = a[a.x < 77]\n# %%\nb = b[b.x < 77]', 'a = ']
  },
  {
    'a named constant': "MAX_AMOUNT = 4750\ndf = df[df['amount'] < MAX_AMOUNT]",
    'a quantile': "df = df[df['amount'] < df['amount'].quantile(0.99)]",
    'clipped predictions': "df['p'] = np.clip(model.predict(df[['age']]), 1, 5)",
    zero: "df = df[df['quantity'] > 0]",
    'an equality': "df = df[df['store'] == 17]",
    'a reason in a comment': "df = df[df['age'] < 120]  # older is impossible",
    'a reason in the text':
      "# %% [markdown]\n# Orders from 4,750 are wholesale.\n# %%\ndf = df[df['amount'] < 4750]",
    'a result named for it': "over_65 = df[df['age'] > 65]",
    'a year': "df = df[df['day'].dt.year >= 2017]",
    'a look': "df[df['amount'] > 4750].head()",
    'a count': "n = len(df[df['amount'] > 4750])",
    'a plot': "part = df[df['amount'] < 4750]\nplt.hist(part['amount'])",
    'even bins': "df['band'] = pd.cut(df['age'], [0, 20, 40, 60, 80])",
    'a z-score': 'df = df[np.abs(zscore(df.x)) < 3]'
  }
);
