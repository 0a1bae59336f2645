import { categoricalInteraction } from '../../../src/monitor/rules/code/categorical-interaction';
import { cases } from './notebook';

const CODES =
  "df['a'] = df['city'].cat.codes\ndf['b'] = LabelEncoder().fit_transform(df['plan'])\n";

cases(
  categoricalInteraction,
  {
    'a product': [`${CODES}df['x'] = df['a'] * df['b']`, "'x'"],
    'a sum of attributes': [`${CODES}# %%\nout = df.copy()\nout['x'] = out.a + out.b`, "'x'"],
    'codes times an amount': [`${CODES}df['x'] = df['price'].mul(df['a'])`, "'x'"],
    'codes on the spot': ["df['x'] = df.city.cat.codes * df.plan.cat.codes", "'x'"],
    variables: [
      "a, _ = pd.factorize(df['city'])\nb = pd.Categorical(df['plan']).codes\ndf['x'] = a * b",
      "'x'"
    ],
    'codes in a series': [
      "a = pd.Series(pd.factorize(df['city'])[0])\ndf['x'] = a.mul(df['price'])",
      "'x'"
    ],
    'a numbering of the labels as they come': [
      "cities = df.city.unique()\ncodes = dict(zip(cities, range(9)))\ndf['x'] = df.city.map(codes) * df.price",
      "'x'"
    ],
    'an encoder in a loop': [
      "le = LabelEncoder()\ncols = ['city', 'plan']\nfor c in cols:\n    df[c] = le.fit_transform(df[c])\ndf['x'] = df['city'] * df['plan']",
      "'x'"
    ],
    'a numbering by hand': [
      "df['a'] = df['city'].map({'Rome': 1, 'Oslo': 2, 'Lima': 3})\ndf['x'] = df['a'] * df['price']",
      "'x'"
    ],
    'a function': [
      "def add(d):\n    d['a'] = d['city'].cat.codes\n    d['x'] = d['a'] * d['price']",
      "'x'"
    ],
    'the same codes twice': [
      `${CODES}df['x'] = df['a'] * df['b']\n# %%\ndf['y'] = df['a'] + df['b']`,
      "'x'"
    ]
  },
  {
    amounts: `${CODES}df['x'] = df['price'] * df['quantity']`,
    'joined labels': `${CODES}df['x'] = df['a'].astype(str) + df['b'].astype(str)`,
    'a key for each pair': `${CODES}df['x'] = df['a'] * 10 + df['b']`,
    'a shift': `${CODES}df['a'] = df['a'] + 1`,
    'a yes or no': "df['a'] = df['paid'].map({'no': 0, 'yes': 1})\ndf['x'] = df['a'] * df['price']",
    'a column that is plainly two-valued':
      "df['sex'] = df['sex'].cat.codes\ndf['x'] = df['sex'] * df['age']",
    ranks:
      "df['a'] = df['risk'].map({'low': 1, 'medium': 2, 'high': 3})\ndf['x'] = df['a'] * df['price']",
    'terms in their order':
      "df['a'] = df['term'].map({'Monthly': 0, 'One year': 1, 'Two year': 2})\ndf['x'] = df['a'] * df['price']",
    quantities:
      "df['a'] = df['term'].map({'month': 1, 'quarter': 3, 'year': 12})\ndf['x'] = df['a'] * df['price']",
    'codes that were replaced': `${CODES}df['a'] = df['a'].map(rates)\ndf['x'] = df['a'] * df['price']`
  }
);
