import { missingDataNotInspected } from '../../../src/monitor/rules/data/missing-data-not-inspected';
import { CUSTOMERS, fromCode, LINEAR, onKernel } from './cases';

const LOAD = "t = pd.read_csv('gaps.csv')";
const LOAD_CODED = "t = pd.read_csv('coded.csv')";
// In a text, so that the notebook itself names neither the columns nor the placeholder.
const FILES = `${CUSTOMERS}
df.rename(columns={'note': 'tag', 'age': 'years'}).to_csv('gaps.csv')
df[['spend']].assign(km=np.where(df.months < 5, -9999, df.months)).to_csv('coded.csv', index=False)`;

onKernel(missingDataNotInspected, {
  setup: `import numpy as np, pandas as pd\nexec(${JSON.stringify(FILES)}, {})`,
  fires: {
    'groups that skip the gaps': [
      `${LOAD} #!\n# Spend by tag. Some years are missing.\nt.groupby('tag').spend.sum()`,
      /“tag” is empty in 400 of 1,000 rows/,
      'medium'
    ],
    'a few gaps': [`${LOAD} #!\nt.years.mean()`, /10 of 1,000/],
    'gaps that are filled uncounted': [`${LOAD} #!\nt.fillna(0).groupby('tag').size()`, /filled/],
    'a placeholder that a count of nulls misses': [
      `${LOAD_CODED} #!\nt.isna().sum()\nt.km.mean()`,
      /“km” holds “-9999”.* 50 of 1,000/,
      'medium'
    ],
    'a placeholder that reaches a model unnamed': [
      `${LOAD_CODED} #!\n${LINEAR}\nLinearRegression().fit(t.drop(columns='spend'), t.spend).coef_`,
      /“km”/,
      'medium'
    ]
  },
  quiet: {
    counted: `${LOAD}\nt.isna().sum()\nt.groupby('tag').spend.sum()`,
    'gaps that a comment explains': `${LOAD}\n# A tag exists only for those who called.\nt.groupby('tag').spend.sum()`,
    'an overview': `${LOAD}\nt.info()\nt.groupby('tag').spend.sum()`,
    'a column that is not used': `${LOAD}\nt.groupby('plan').spend.sum()`,
    'nothing analysed yet': `${LOAD}\nt.head()`,
    'a placeholder that is replaced': `${LOAD_CODED}\nt.replace(-9999, np.nan).km.mean()`,
    'a placeholder that is filtered': `${LOAD_CODED}\nt[t.km >= 0].km.mean()`
  }
});

fromCode(missingDataNotInspected, {
  setup: "import pandas as pd\ndf = pd.read_csv('a.csv')",
  fires: {
    'all gaps dropped': ['df = df.dropna() #!', /dropped without ever being counted/],
    'all gaps filled, twice': ['df.fillna(0, inplace=True) #!\n# %%\ndf = df.fillna(1)', /filled/]
  },
  quiet: {
    counted: 'df.isnull().sum()\n# %%\ndf = df.dropna()',
    'one column': "df['a'] = df['a'].fillna(0)",
    'one column at a time': 'for c in wanted:\n  df[c] = df[c].fillna(0)',
    'the gaps of a lag': "df['b'] = df.a.shift(1)\ndf = df.dropna()",
    'no sign of gaps': 'df.mean()'
  }
});
