import { unverifiedSchema } from '../../../src/monitor/rules/code/unverified-schema';
import { cases, LOAD, saved } from './notebook';

cases(
  unverifiedSchema,
  {
    'a column that nothing looked for': [`${LOAD}total = df['amount'].sum()`, 'amount'],
    'many columns of many tables': [
      `${LOAD}b = pd.read_csv('b.csv')\nx = df.loc[:, ['a', 'b']]\n# %%\ny = b['c']\nz = df['d']`,
      'x = '
    ],
    'a derived table': [`${LOAD}clean = df.dropna()\ny = clean['left']`, 'left'],
    'mixed types': [
      saved(`${LOAD} => DtypeWarning: Columns (3) have mixed types. Specify dtype option`),
      'read_csv'
    ]
  },
  {
    'a look': `${LOAD}df.info()\ntotal = df['amount'].sum()`,
    'a table that is shown': `${LOAD}df\n# %%\ntotal = df['amount'].sum()`,
    'a look in a helper': `${LOAD}def survey(table):\n    table.info()\nsurvey(df)\ntotal = df['amount'].sum()`,
    'a check': `${LOAD}assert 'amount' in df\ntotal = df['amount'].sum()`,
    'stated columns': "df = pd.read_csv('a.csv', usecols=['amount'])\ntotal = df['amount'].sum()",
    'a run that bore it out': saved(`${LOAD}total = df['amount'].sum()`),
    'an error, which has its own warning': saved(LOAD, "df['amount'] => ! KeyError: 'amount'"),
    'a new column': `${LOAD}df['flag'] = 1`
  }
);
