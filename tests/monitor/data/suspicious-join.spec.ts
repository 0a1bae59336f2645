import { suspiciousJoin } from '../../../src/monitor/rules/data/suspicious-join';
import { CUSTOMERS, fromCode, onKernel } from './cases';

const fees = (...plans: string[]) =>
  `fees = pd.DataFrame({'plan': ${JSON.stringify(plans)}, 'fee': 1})`;
const ALL = fees('basic', 'plus', 'trial');
const VISITS = `visits = pd.DataFrame({
    'who': np.arange(200) % 20, 'slot': pd.date_range('2024', periods=200), 'paid': 5, 'cost': 3})
log = visits[['who', 'slot', 'cost']].rename(columns={'slot': 'past', 'cost': 'spent'})`;
const TWICE = fees('basic', 'plus', 'trial', 'trial');
const CALLS = "calls = pd.DataFrame({'id': np.arange(2700) % 900, 'minutes': 1})";

onKernel(suspiciousJoin, {
  setup: `${CUSTOMERS}\ndf['id'] = range(1000)`,
  fires: {
    'a key twice in the lookup': [
      `${fees('basic', 'plus', 'trial', 'trial')}\ndf = df.merge(fees, how='left') #!`,
      /repeats \d\d of 1,000 rows/
    ],
    'a few repeats of a key that looks unique': [
      "paid = pd.DataFrame({'id': [*range(1000), *range(30)], 'paid': 1})\ndf = pd.merge(df, paid, on='id') #!",
      /repeats 30 of 1,000 rows \(3%\) and leaves 1,030 rows/
    ],
    'repeats under a comment that does not expect them': [
      `${fees('plus', 'plus')}\n# Each plan has a fee.\ndf = df.merge(fees, how='left') #!`,
      /repeats/
    ],
    'a lookup with a key twice, in a bootstrap': [
      `${TWICE}\nfor _ in range(2):\n  drawn = df.sample(frac=1, replace=True)\n  all = drawn.merge(fees) #!`,
      /repeats/
    ],
    'a column of the same table, joined back by a key that repeats': [
      "all = df[:50].merge(df[['city', 'spend']], on='city') #!",
      /repeats/
    ],
    'repeats that are summed as well as counted once each': [
      `${TWICE}\nall = df.merge(fees) #!\nall.id.nunique(), all.fee.sum()`,
      /repeats/
    ],
    'a loss under a remark, which is not counted': [
      `${fees('basic', 'trial')}\n# %% [markdown]\n# A price is set in both lists.\n# %%\nall = df.merge(fees) #!`,
      /drops 3\d\d of/
    ],
    'a loss under a remark, which is counted': [
      `${fees('basic', 'trial')}\n# %% [markdown]\n# A price is set in both lists.\n# %%\nall = df.merge(fees) #!\nprint(len(all), 'of', len(df))\nall.fee.name`,
      /drops 3\d\d of/,
      'note'
    ],
    'one stray repeat': [
      "paid = pd.DataFrame({'id': [*range(1000), 0], 'paid': 1})\ndf = df.merge(paid) #!",
      /repeats 1 of/,
      'note'
    ],
    'a join on an index': [
      `${fees('basic', 'basic')}\ndf = df.join(fees.set_index('plan'), on='plan') #!`,
      /repeats/
    ],
    'a misspelt key': [
      `${fees('basic', 'Plus', 'trial')}\ndf = df.merge(fees) #!`,
      /drops 3\d\d of/
    ],
    'the lookup on the left': [
      `${fees('basic', 'trial')}\ndf = fees.merge(df) #!`,
      /drops 3\d\d of 1,000/
    ],
    'a function that is called from several cells': [
      `${TWICE}\ndef priced(d):\n  return d.merge(fees, on='plan')\n# %%\na = priced(df) #!\n# %%\nb = priced(df[:900])`,
      /repeats \d\d of 1,000/
    ],
    'a few repeats before a comparison of amounts': [
      `${TWICE}\nall = df.merge(fees) #!\nall = all[all.spend > all.fee]`,
      /repeats/
    ],
    'a few repeats before the time between two dates': [
      `${TWICE}\nday = pd.Timestamp('2024')\nall = df.assign(end_date=day).merge(fees.assign(start_date=day)) #!
all['days'] = (all.end_date - all.start_date).dt.days`,
      /repeats/
    ],
    'pairs that are only cut at a fixed date': [
      `${VISITS}\nall = visits.merge(log, on='who') #!\nall = all[all.slot > '2024-02'].assign(net=all.paid - all.spent)`,
      /repeats 200 of 200/
    ],
    'a lookup in a function that also pairs rows on purpose': [
      `${VISITS}\nages = pd.DataFrame({'paid': [5, 5], 'age': 1})
def features(d):
  p = d.merge(log, on='who')
  return d.merge(ages, on='paid'), p[p.past < p.slot]\n# %%\nboth = features(visits) #!`,
      /leaves 400 rows/
    ],
    'a loss that a filter does not explain': [
      `${CALLS}\nold = df[df.months > 1]\nboth = old.merge(calls.assign(id=calls.id + 500)) #!`,
      /drops/
    ],
    'keys that went with their gaps': [
      `${CALLS}\nfull = df.dropna()\nboth = full.merge(calls) #!`,
      /drops/
    ],
    'totals of chosen rows, which not everyone has': [
      `${CALLS}\nlate = calls[calls.id > 299]\nsums = late.groupby('id', as_index=False).sum()\nboth = df.merge(sums) #!`,
      /drops 400 of/
    ],
    'no match at all': [`${fees('BASIC')}\ndf = df.merge(fees, how='left') #!`, /None of the 1,000/]
  },
  quiet: {
    'a lookup': `${ALL}\ndf = df.merge(fees, on='plan')`,
    'a left join with some unmatched': `${fees('basic')}\ndf = df.merge(fees, how='left')`,
    'unused rows in the lookup': `${fees('basic', 'plus', 'trial', 'gone')}\nall = fees.merge(df)`,
    'a bootstrap of whole groups': `for _ in range(2):
  pick = pd.DataFrame({'months': rng.choice(100, 100)})
  mean = pick.merge(df, on='months').spend.mean()`,
    'a bootstrap of whole groups, in a function': `def draw():
  return df.merge(df[['months']].drop_duplicates().sample(frac=1, replace=True)).spend.mean()
means = [draw() for _ in range(2)]`,
    'the peers of each row':
      "pairs = df[['id', 'months']].merge(df[['id', 'months', 'spend']], on='months', suffixes=('', '_peer'))",
    'pairs of which only the distinct values are counted': `${TWICE}\nall = df.merge(fees)\nall.groupby('city').fee.nunique()`,
    'text that leads in with why some have no match': `${fees('basic', 'trial')}\n# %% [markdown]\n# Users who never paid could not get a refund.\n# %%\ndf = df.merge(fees)`,
    'candidates, of which the best is kept': `${VISITS}\nall = visits.merge(log, on='who')
# %%\nall['gap'] = all.paid - all.spent\n# %%\nbest = all.loc[all.groupby('slot').gap.idxmin()]`,
    'a window of time that is held in a variable': `${VISITS}
all = visits.merge(log, on='who')\n# %%\nlag = all.slot - all.past
all = all[lag.between(pd.Timedelta(0), pd.Timedelta(days=30))]`,
    'one to many': `${ALL}\nall = fees.merge(df, how='left')`,
    'a list of keys': "df = df.merge(pd.DataFrame({'plan': ['basic']}))",
    'the details of chosen rows': `${CALLS}\nbasic = df[df.plan == 'basic']\n# %%\nboth = basic.merge(calls)`,
    'rows that are chosen in the join': `${CALLS}\nboth = calls.merge(df.query('months > 19'))`,
    'a short list': "top = pd.DataFrame({'id': range(10), 'rank': 1}).merge(df)",
    'pairs within one table': "pairs = df.merge(df, on='months')",
    'pairs of some columns':
      "pairs = df[['months', 'city']].merge(df[['months', 'city']], on='months')",
    'earlier events, paired in a function of another cell': `${VISITS}
def earlier(d):
  p = d.reset_index().merge(log, on='who')
  return p[p.past < p['slot'] - pd.Timedelta(days=1)].groupby('index').size()
# %%\nvisits['n'] = earlier(visits)`,
    'earlier events by a query': `${VISITS}\np = visits.merge(log, on='who').query('past < slot')`,
    'a window that the next cell cuts': `${VISITS}\np = visits.merge(log, on='who')
# %%\np['gap'] = (p.slot - p.past).dt.days\np = p[p.gap.between(1, 30)]`,
    'the price that held at the time': `prices = pd.DataFrame({'plan': ['basic', 'plus', 'trial', 'trial'],
    'valid_from': [0, 0, 0, 50], 'valid_to': [99, 99, 49, 99]})
all = df.merge(prices)\nall = all[all.months.between(all.valid_from, all.valid_to)]`,
    'one match chosen in a function': `${TWICE}\ndef priced(d):\n  all = d.merge(fees)\n  return all.drop_duplicates('id')\n# %%\ndf = priced(df)`,
    'a cross join': `${ALL}\nall = df.merge(fees, how='cross')`,
    'a declared many to many': `${fees('plus', 'plus')}\nall = df.merge(fees, how='left', validate='m:m')`,
    'a reason': `${fees('basic', 'plus')}\n# Trials have no fee.\ndf = df.merge(fees)`,
    'a count of the matches': `${fees('basic', 'plus')}\nboth = df.merge(fees)\nprint(len(both))`,
    'one match chosen afterwards': `${fees('plus', 'plus')}\ndf = df.merge(fees, how='left')\ndf = df.drop_duplicates('id', keep='last')`,
    'an audit of the keys': `${fees('x')}\naudit = df.merge(fees, how='left', indicator=True)`,
    'a join inside pandas': 'table = pd.crosstab(df.plan, df.city, margins=True)'
  }
});

fromCode(suspiciousJoin, {
  setup: "import pandas as pd\na, b = pd.read_csv('a.csv'), pd.read_csv('b.csv')",
  fires: {
    'the first of several': [
      "c = a.merge(b, on='k') #!\n# %%\nd = pd.merge(c, b, on='j')",
      /Nothing checks/,
      'note'
    ]
  },
  quiet: {
    validated: "c = a.merge(b, on='k', validate='m:1')",
    counted: "c = a.merge(b, on='k')\n# %%\nc.shape",
    'with totals': "t = b.groupby('k').sum()\nc = a.merge(t, on='k', how='left')",
    'side by side': 'c = pd.merge(a, b, left_index=True, right_index=True)',
    'of texts': "c = ', '.join(a.columns)"
  }
});
