import { aggressiveDataRemoval } from '../../../src/monitor/rules/data/aggressive-data-removal';
import type { RunState } from '../../../src/trace/state';
import { warningsOf } from '../../support/rules';
import { type Cases, CUSTOMERS, fromCode, LINEAR, onKernel } from './cases';

const fit = (table: string) =>
  `# %%\n${LINEAR}\nLinearRegression().fit(${table}[['months']], ${table}['spend'])`;

const DAYS = "df['day'] = pd.date_range('2020', periods=1000)";
const COPIES = "df['id'] = range(1000)\ndf = pd.concat([df, df[:300]])\n# %%";

const cases: Cases = {
  setup: CUSTOMERS,
  fires: {
    'dropna in place': ['df.dropna(inplace=True) #!', /406 of 1,000 rows \(40.6%\)/],
    'a comment that only says what': [
      '# Drop the rows that are empty\ndf = df.dropna() #!',
      /no reason/
    ],
    'a comment that only calls the rest relevant': [
      '# Keep the relevant columns and drop missing values\ndf = df.dropna() #!',
      /no reason/
    ],
    'text that only says what': [
      '# %% [markdown]\n# Empty rows are removed.\n# %%\ndf = df.dropna() #!',
      /no reason/
    ],
    'text about the gaps of another column': [
      "# %% [markdown]\n# Some have no age.\n# %%\ndf = df.dropna(subset=['note']) #!",
      /no reason/
    ],
    'text that says why of another group': [
      "# %% [markdown]\n# Trial accounts were never billed.\n# %%\ndf = df[df.plan != 'plus'] #!",
      /no reason/
    ],
    'a new table that is modelled': [`kept = df[df.months > 29] #!\n${fit('kept')}`, /300 of/],
    'a cleaned table that takes over': [
      "clean = df.dropna() #!\n# %%\nclean.groupby('plan').spend.mean()",
      /406 of/
    ],
    'a copy that is filtered': ["work = df.copy()\nwork = work.query('months < 50') #!", /500 of/],
    'small filters that add up': [
      'df = df[df.months > 3]\ndf = df[df.months < 92] #!',
      /120 of 1,000/
    ],
    'a loop': ["for c in ['months', 'spend']: #!\n  df = df[df[c] < df[c].quantile(0.9)]", /Rem/],
    'a function': [
      'def tidy(t):\n  return t.dropna().reset_index(drop=True)\n# %%\ndf = tidy(df) #!',
      /406 of/
    ],
    'outliers that are set aside first': [
      'odd = df[df.months >= 70]\ndf = df.drop(odd.index, axis=0) #!',
      /300 of/
    ],
    'a chain from the file': ["df.to_csv('c.csv')\nt = pd.read_csv('c.csv').dropna() #!", /406 of/],
    'a small group that goes unnoticed': [
      "df.loc[df.plan == 'trial', 'age'] = np.nan\ndf = df.dropna(subset=['age']) #!",
      /no row whose “plan” is “trial”/
    ],
    'a trim that moves the target': [
      `df = df[df.spend < df.spend.quantile(0.92)] #!\n${fit('df')}`,
      /80 of.*average “spend”/
    ],
    'the start of each series': [
      "df['before'] = df.groupby('city').spend.shift(200)\n# %%\ndf = df.dropna() #!",
      /mostly for having too little history/
    ],
    'lags from a loop, of which the subset names one': [
      "for n in (1, 300): df[f'mean_{n}'] = df.spend.rolling(n).mean()\ndf = df.dropna(subset=['mean_300']) #!",
      /299 of 1,000 rows \(29.9%\), mostly for having too little history/
    ],
    'a short lag beside other gaps': [
      "df['before'] = df.spend.shift(5)\ndf = df.dropna() #!",
      /no reason/
    ],
    'text that says which rows go, and not why': [
      '# %% [markdown]\n# Customers who are new are not kept.\n# %%\ndf = df[df.months > 29] #!',
      /no reason/
    ],
    'text on what some rows lack, which leads into the next cell': [
      'df = df[df.months > 29] #!\n# %% [markdown]\n# Shops that have closed have no address.',
      /no reason/
    ],
    'text on what some rows lack, before every gap is dropped': [
      '# %% [markdown]\n# Customers who joined by phone have no age.\n# %%\ndf = df.dropna() #!',
      /no reason/
    ],
    'a comment that only labels the step': ['# outliers\ndf = df[df.months < 70] #!', /no reason/],
    'bots that go with a real group': [
      "df.loc[:99, 'plan'] = 'bot'\ndf = df[~df.plan.isin(['bot', 'plus'])] #!",
      /no reason/
    ],
    'a key that repeats more often than the copies that were counted': [
      `${COPIES}\ndf.duplicated().sum()\n# %%\ndf = df.drop_duplicates('months') #!`,
      /1,200 of 1,300/
    ],
    'three parts that leave rows over': [
      `a = df[df.months < 40] #!\nb = df[df.months == 50]\nc = df[df.months == 60]\n${fit('a')}`,
      /600 of/
    ],
    'text that only leads to a look at the column': [
      '# %% [markdown]\n# Now for the months.\n# %%\ndf = df[df.months > 29] #!',
      /no reason/
    ],
    'text that only restates the condition': [
      '# %% [markdown]\n# Keep the rows where months is over 29.\n# %%\ndf = df[df.months > 29] #!',
      /no reason/
    ],
    'a docstring that only says what': [
      'def tidy(t):\n  """Drops gaps. The input is a table."""\n  return t.dropna()\n# %%\ndf = tidy(df) #!',
      /no reason/
    ],
    'a reason for an earlier step of the cell': [
      'n = 1\n# A plot needs a title.\ntitle = "x"\ndf = df[df.months > 29] #!',
      /no reason/
    ],
    'rows that are empty in the chosen columns': [
      "df = df.dropna(how='all', subset=['note']) #!",
      /400 of/
    ],
    'a cut at a length of time': [
      "df['wait_time'] = df.months\ndf = df[df.wait_time < 70] #!",
      /300 of/
    ],
    'two dates that are out of order': [
      `${DAYS}\ndf['end_date'], df['start_date'] = df.day, df.day[300]\ndf = df[df.end_date >= df.start_date] #!`,
      /300 of/
    ],
    'a remark that may be a reason': [
      '# habits take a while to settle\ndf = df[df.months > 29] #!',
      /300 of.*check that the words beside it/,
      'note'
    ],
    'a fact that leads in, and may be a reason': [
      '# %% [markdown]\n# A new contract is free.\n# %%\ndf = df[df.months > 29] #!',
      /300 of/,
      'note'
    ],
    'a remark where the limit is set': [
      'low = 29 # when habits settle\n# %%\ndf = df[df.months > low] #!',
      /300 of/,
      'note'
    ],
    'a remark where the table is made': [
      'df = df.copy() # a spare to work on\n# %%\ndf = df[df.months > 29] #!',
      /no reason/
    ],
    'a remark on dropping every gap': ['# tidy table\ndf = df.dropna() #!', /no reason/],
    'a remark that is an instruction': [
      '# get rid of newcomers\ndf = df[df.months > 29] #!',
      /no reason/
    ],
    'a remark that repeats the code': ['# months over 29\ndf = df[df.months > 29] #!', /no reason/],
    'a remark on one of two filters': [
      '# habits take a while to settle\ndf = df[df.months > 29]\ndf = df[df.spend < 20] #!',
      /no reason/
    ],
    'a subject, or else a cut': ["df = df[(df.city == 'Oslo') | (df.months > 80)] #!", /no reason/],
    'a filter in polars': [
      "import polars as pl\nt = pl.DataFrame({'months': np.arange(1000) % 100, 'spend': 1})\nt = t.filter(pl.col('months') > 29) #!",
      /300 of/
    ],
    'a look ahead': ["df['later'] = df.spend.shift(-800)\ndf = df.dropna() #!", /no reason/],
    'columns with a single gap': [
      "df['other'] = df.age\ndf = df.dropna(axis=1) #!",
      /3 of 7 columns/
    ]
  },
  quiet: {
    'text beside the cell that says what the rows lack':
      '# %% [markdown]\n# Many rows have no note. We need it.\n# %%\ndf = df[df.note.notna()]',
    'text that names the column in its own words':
      "df['CustomerID'] = df.note\n# %% [markdown]\n# Guests have no customer number.\n# %%\ndf = df.dropna(subset=['CustomerID'])",
    'text that says why of the group that goes':
      "# %% [markdown]\n# Plus accounts were never billed.\n# %%\ndf = df[df.plan != 'plus']",
    'text that says which rows matter':
      '# %% [markdown]\n# Only settled customers matter for pricing.\n# %%\ndf = df[df.months > 29]',
    'rows without the target, named as an attribute': `df.loc[:300, 'spend'] = np.nan\nkept = df[df.spend.notna()]\n${fit('kept')}`,
    'text that leads in with what some rows lack':
      '# %% [markdown]\n# Accounts that are still on trial have no bill yet.\n# %%\ndf = df[df.months > 29]',
    'a comment that names a ground': '# common support\ndf = df[df.months.between(10, 80)]',
    'a group whose name says that it is not real':
      "df.loc[:199, 'plan'] = 'bot'\ndf = df[df.plan != 'bot']",
    'a flag whose name says so': "df['is_spam'] = df.months < 20\ndf = df[~df.is_spam]",
    'copies that were counted first': `${COPIES}\ndf.duplicated().sum()\n# %%\ndf = df.drop_duplicates('id')`,
    'the latest row of each key': `${COPIES}\ndf = df.sort_values('months').drop_duplicates('id', keep='last')`,
    'a split in three': `a = df[df.months < 60]\nb = df[df.months.between(60, 79)]\nc = df[df.months > 79]\n${fit('a')}`,
    'a period that is worked out': `${DAYS}\ndf = df[df.day > df.day.max() - pd.Timedelta(days=90)]`,
    'a period between two dates': `${DAYS}\ndf = df[df.day.between('2020-03-01', '2020-09-01')]`,
    'text that leads in with a fact about the column':
      '# %% [markdown]\n# Months 0 to 29 were free.\n# %%\ndf = df[df.months > 29]',
    'text that leads in with a fact about the new table': `# %% [markdown]\n# A renewal price is set for veterans.\n# %%\nveterans = df[df.months > 29]\n${fit('veterans')}`,
    'a section on who is studied':
      '# %% [markdown]\n# ## Cohort\n# Adults.\n# %%\ndf = df[df.age >= 30]',
    'a reason above the mask':
      'n = 1\n# a trend needs some history\nok = df.months > 29\ndf = df[ok]',
    'a reason in a docstring':
      'def tidy(t):\n  """Unseen cases cannot be rated."""\n  return t.dropna()\n# %%\ndf = tidy(df)',
    'a reason in a function':
      'def tidy(t):\n  # The first months are free.\n  return t[t.months > 29]\n# %%\ndf = tidy(df)',
    'blank lines': "df = df.reindex(range(1300))\ndf = df.dropna(how='all')",
    subtotals: "df.loc[:199, 'plan'] = 'Subtotal'\ndf = df[df.plan != 'Subtotal']",
    'a period that a variable ends':
      "df['OrderDate'] = pd.date_range('2020', periods=1000)\ncut = df.OrderDate[500]\ndf = df[df.OrderDate < cut]",
    'the latest row of each key, sorted beforehand': `${COPIES}\ndf = df.sort_values('months')\ndf = df.drop_duplicates('id', keep='last')`,
    'a subject and a small cut': "df = df[(df.city == 'Oslo') & (df.months > 0)]",
    'text that leads into a filter in polars': `import polars as pl\nt = pl.DataFrame({'months': np.arange(1000) % 100, 'spend': 1})
# %% [markdown]\n# Accounts that are still on trial have no bill yet.\n# %%\nt = t.filter(pl.col('months') > 29)`,
    'a few rows': "df = df.dropna(subset=['age'])",
    'a comment that says what is needed':
      '# Drop rows without a note (needed for the review)\ndf = df.dropna()',
    'a period': `${DAYS}\ndf = df[df.day >= '2021-01-01']`,
    'a comment with a reason': '# The first months are free.\ndf = df[df.months > 29]',
    'text with a reason':
      '# %% [markdown]\n# We drop new customers because they pay nothing.\n# %%\ndf = df[df.months > 29]',
    'a split by a mask': `early = df[df.months < 70]\nlate = df[df.months >= 70]\n${fit('early')}`,
    'a split by a sample': `a = df.sample(200, random_state=0)\nb = df.drop(a.index)\n${fit('b')}`,
    'a split in place': 'valid = df[df.months >= 70]\ndf = df[df.months < 70]',
    'a random mask': 'df = df[rng.random(len(df)) < 0.5]',
    'a split by position': `first = df.iloc[:700]\n${fit('first')}`,
    'a subset to plot': `old = df[df.age > 50]\nold = old.dropna()\n# %%\nold.spend.describe()\n${fit('df')}`,
    'a selection that is shown': 'df[df.months > 50]',
    'a sample': 'df = df.sample(frac=0.5)',
    totals: "df = df.dropna().groupby('plan', as_index=False)[['months', 'spend']].mean()",
    'the subject of the analysis': "df = df[df.city == 'Oslo']",
    'a small group that is named': "df = df[df.plan != 'trial']",
    'exact copies': 'df = pd.concat([df, df])\ndf = df.drop_duplicates()',
    'rows without the target': `df.loc[:300, 'spend'] = np.nan\ndf = df.dropna(subset=['spend'])\n${fit('df')}`,
    'chosen columns': "df = df.drop(columns=['age', 'note', 'city'])",
    'nearly empty columns': 'df[[*"abc"]] = np.nan\ndf = df.dropna(axis=1, thresh=100)'
  }
};

onKernel(aggressiveDataRemoval, cases, load =>
  it('asks an agent for a plain reason', async () => {
    const notebook = await load(`${CUSTOMERS}\n# %%\n# loyal ones\ndf = df[df.months > 29]`);
    const runs = [{ dir: 'a.muse', reports: new Map(), state: {} as RunState }];
    expect(await warningsOf(aggressiveDataRemoval, notebook)).toMatchObject([{ severity: 'note' }]);
    expect(await warningsOf(aggressiveDataRemoval, { ...notebook, runs })).toMatchObject([
      { severity: 'medium' }
    ]);
  })
);

fromCode(aggressiveDataRemoval, {
  setup: "import pandas as pd\ndf = pd.read_csv('a.csv')",
  fires: { 'a cut at a quantile': ['df = df[df.x < df.x.quantile(0.8)] #!', /about 20%/] },
  quiet: {
    'a small cut': 'df = df[df.x < df.x.quantile(0.9)]',
    'a part set aside': 'low = df[df.x < df.x.quantile(0.8)]',
    'an unknown share': 'df = df.dropna()'
  }
});
