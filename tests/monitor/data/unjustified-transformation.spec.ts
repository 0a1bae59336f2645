import { unjustifiedTransformation } from '../../../src/monitor/rules/data/unjustified-transformation';
import { scriptCells } from '../../../src/workspace/script';
import { warningsOf } from '../../support/rules';
import { CUSTOMERS, fromCode, LINEAR, onKernel } from './cases';

const ENCODER = 'from sklearn.preprocessing import LabelEncoder';
const encode = (column: string) =>
  `${ENCODER}\ndf['${column}'] = LabelEncoder().fit_transform(df['${column}'])`;
const fit = (column: string, model = 'LinearRegression') => `# %%
${LINEAR}
from sklearn.tree import DecisionTreeRegressor
X, y = df[['months', '${column}']], df['spend']
print(${model}().fit(X, y).score(X, y))`;
const PRICES = "df['price'] = np.where(df.months < 20, '1,200', '950')";
const ON_REQUEST = "df['price'] = np.where(df.index < 300, 'on request', '9')";
const COERCE = "df['price'] = pd.to_numeric(df.price, errors='coerce')";

onKernel(unjustifiedTransformation, {
  setup: CUSTOMERS,
  fires: {
    'a coercion after a flag for another column': [
      `${ON_REQUEST}\ndf['ask'] = df.plan == 'plus'\n${COERCE} #!`,
      /silently empties/
    ],
    'a log of zeros': ["df['l'] = np.log(df.months) #!", /10 of 1,000 rows .* “l”/],
    'a log of negatives': ['y = np.log1p(df.months - 5) #!', /50 of 1,000 rows .* “y”/],
    'a log of an array': ['y = np.log(df.months.values) #!', /at or below zero/],
    'a coercion': [`${PRICES}\n${COERCE} #!\ndf.spend.describe()`, /empties 200 of 1,000/],
    'a mapping that misses a label': [
      "df['plan'] = df.plan.map({'basic': 0, 'Plus': 1, 'trial': 2}) #!",
      /Recoding/
    ],
    'a mapping before a count of another column': [
      "df['paid'] = df.plan.map({'plus': 1}) #!\nprint(df.age.count())",
      /Recoding/
    ],
    'a conversion beside a join': [
      `${PRICES}\nall = df.assign(price=pd.to_numeric(df.price, errors='coerce')).merge(df.plan.drop_duplicates()) #!`,
      /empties 200/
    ],
    'bins that are too narrow': ["df['band'] = pd.cut(df.months, [0, 50, 80]) #!", /200 of/],
    'codes in a linear model': [`${encode('plan')} #!\n${fit('plan')}`, /“plan” are numbered/],
    'codes among columns that are worked out': [
      `${encode('plan')} #!\n${LINEAR}\nX = df.iloc[:, :2]\nLinearRegression().fit(X, df.spend).score(X, df.spend)`,
      /“plan”/
    ],
    'codes from a dictionary that numbers the labels as they come': [
      `numbers = {city: i for i, city in enumerate(df.city.unique())}
df = df.assign(city=df.city.map(numbers)) #!\n${fit('city')}`,
      /“city” are numbered/
    ],
    'codes made in a loop': [
      `for c in df.columns[1:3]:\n  df[c] = df[c].astype('category').cat.codes #!\n${fit('city')}`,
      /“city” are numbered/
    ]
  },
  quiet: {
    'a log of positive values with gaps': "df['l'] = np.log(df.age)",
    'a guarded log': "df['l'] = np.where(df.months > 0, np.log(df.months), 0)",
    'log returns': "df['r'] = np.log(df.spend).diff()",
    'a few values lost': `df['price'] = np.where(df.index < 3, 'x', '9')\n${COERCE}`,
    'a coercion that is checked': `${PRICES}\n${COERCE}\n# %%\ndf.price.isna().sum()`,
    'placeholders made null': `df = pd.DataFrame({'price': ['?', '1', '2'] * 99})\n${COERCE}`,
    'a text that is kept as a flag first': `${ON_REQUEST}\ndf['ask'] = df.price == 'on request'\n${COERCE}`,
    'a mapping with a default': "df['paid'] = df.plan.map({'plus': 1}).fillna(0)",
    'a mapping whose result is counted':
      "df['paid'] = df.plan.map({'plus': 1, 'basic': 0})\nprint(df.paid.agg(['count', 'mean']))",
    'gaps from a join, beside a conversion of another column': `def dated(d): return d.assign(day=pd.to_datetime(d.months, unit='D'))
all = dated(df).merge(pd.DataFrame({'plan': ['plus'], 'fee': 9}), how='left')`,
    'a mapping of a column with gaps': "df['n'] = df.note.map({'seen': 1})",
    'two categories': `df['city'] = np.where(df.months < 50, 'Oslo', 'Rome')\n${encode('city')}\n${fit('city')}`,
    grades: `df['grade'] = rng.choice([*'ABC'], 1000)\n${encode('grade')}\n${fit('grade')}`,
    'an order that is spelt out': `df['plan'] = df.plan.map({'trial': 0, 'basic': 1, 'plus': 2})\n${fit('plan')}`,
    'codes in a tree': `${encode('city')}\n${fit('city', 'DecisionTreeRegressor')}`,
    'codes that are not used': `df['k'] = 1\n${encode('city')}\n${fit('k')}`
  }
});

fromCode(unjustifiedTransformation, {
  setup: "import pandas as pd\ndf = pd.read_csv('a.csv')",
  fires: {
    'codes for places': [`${encode('city')} #!\n${fit('city')}`, /“city”/],
    'codes of which one is only looked at': [
      `${encode('city')} #!\none = df[df.city == 2]\none.plot()\n${fit('city')}`,
      /“city”/
    ]
  },
  quiet: {
    'a model for one category': `${encode('city')}\ndf = df[df.city == 2]\n${fit('city')}`,
    'a model for each category': `${encode('city')}\n${LINEAR}
for city in df['city'].unique():
    own = df[(df['city'] == city) & (df.months > 0)]
    print(LinearRegression().fit(own[['months', 'city']], own.spend).coef_)`,
    'ranks from a list': `ranks = {size: i for i, size in enumerate(['town', 'city', 'capital'])}
df['city'] = df.city.map(ranks)\n${fit('city')}`,
    'what may be two categories': `${encode('plan')}\n${fit('plan')}`,
    'codes that are then spread out': `${encode('city')}\ndf = pd.get_dummies(df, columns=['city'])\n${fit('city')}`
  }
});

it.each([
  ['/tmp/ipykernel_7/1.py:2', 1],
  ['/lib/statsmodels/genmod/families.py:9', 0]
])('takes a saved warning from %s as proof, if it is the cell’s own', async (place, warnings) => {
  const [cell] = scriptCells('import numpy as np\ny = np.log(x)');
  const text = `${place}: RuntimeWarning: divide by zero encountered in log\n`;
  const cells = [{ ...cell!, outputs: [{ output_type: 'stream' as const, name: 'stderr', text }] }];
  expect(await warningsOf(unjustifiedTransformation, { cells })).toHaveLength(warnings);
});
