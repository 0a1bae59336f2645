import { loadParser } from '../../../src/dataflow/parser';
import { Checker } from '../../../src/monitor/checker';
import { groupLeakage } from '../../../src/monitor/rules/data/group-leakage';
import { onKernel } from './cases';

const SCORE = `# %%
DecisionTreeRegressor().fit(train[['height', 'dose']], train.y).score(test[['height', 'dose']], test.y)`;
const SPLIT = 'train, test = train_test_split(df, random_state=0)';

const PATIENTS = `import numpy as np, pandas as pd
from sklearn.model_selection import GroupKFold, GroupShuffleSplit, cross_val_score, train_test_split
from sklearn.tree import DecisionTreeRegressor
rng = np.random.default_rng(0)
who = rng.permutation(np.arange(1000) // 5)
df = pd.DataFrame({
    'patient_id': who,
    'height': rng.normal(size=200)[who],
    'dose': rng.normal(size=1000),
    'y': rng.normal(size=200)[who] + rng.normal(size=1000) / 2,
})`;

onKernel(
  groupLeakage,
  {
    setup: PATIENTS,
    fires: {
      'a random split': [`${SPLIT} #!\n${SCORE}`, /of the test rows have a “patient_id”/],
      'arrays without the names': [
        `X, y = df[['height', 'dose']].values, df.y.values
a, b, c, d = train_test_split(X, y, random_state=0) #!
DecisionTreeRegressor().fit(a, c).score(b, d)`,
        /“patient_id”/
      ],
      'a split by hand': [
        `train = df.sample(frac=0.8, random_state=0) #!\ntest = df.drop(train.index)\n${SCORE}`,
        /“patient_id”/
      ],
      'a split by position, before grouped folds': [
        `from sklearn.model_selection import ShuffleSplit
a, b = next(ShuffleSplit(random_state=0).split(df)) #!
train, test = df.iloc[a], df.iloc[b]
# %%
cross_val_score(DecisionTreeRegressor(), train[['dose']], train.y, groups=train.patient_id, cv=GroupKFold())
${SCORE}`,
        /“patient_id”/
      ],
      'codes under any name': [
        `df['ref'] = 'P' + df.pop('patient_id').astype(str)\n${SPLIT} #!\n${SCORE}`,
        /“ref”/
      ],
      'plain folds': [
        "cross_val_score(DecisionTreeRegressor(), df[['height', 'dose']], df.y) #!",
        /“patient_id”/
      ]
    },
    quiet: {
      'a grouped split': `a, b = next(GroupShuffleSplit(random_state=0).split(df, groups=df.patient_id))
train, test = df.iloc[a], df.iloc[b]\n${SCORE}`,
      'grouped folds':
        "cross_val_score(DecisionTreeRegressor(), df[['dose']], df.y, groups=df.patient_id, cv=GroupKFold())",
      'outcomes that are not alike': `df['y'] = rng.normal(size=1000)\n${SPLIT}\n${SCORE}`,
      'one row each': `df['patient_id'] = range(1000)\n${SPLIT}\n${SCORE}`,
      'a split by time': `df['day'] = pd.date_range('2020', periods=1000)
train, test = train_test_split(df, shuffle=False)\n${SCORE}`,
      'a split by Unix time': `df['timestamp'] = 1_600_000_000 + 60 * df.index
train, test = train_test_split(df, shuffle=False)\n${SCORE}`,
      'the last of a few cut-off dates': `df['day'] = pd.Timestamp('2020') + pd.to_timedelta(90 * df.groupby('patient_id').cumcount().clip(upper=2), 'D')
train, test = df[df.day < df.day.max()], df[df.day == df.day.max()]\n${SCORE}`,
      'a kind of thing': `df = df.rename(columns={'patient_id': 'store_id'})\n${SPLIT}\n${SCORE}`,
      'copies that a join made': `df = df.assign(patient_id=range(1000), k=0).merge(pd.DataFrame({'k': [0, 0]}))\n${SPLIT}\n${SCORE}`,
      'no model': SPLIT
    }
  },
  load => {
    it('gives one warning for a split that also mixes past and future', async () => {
      const input = await load(`${PATIENTS}
df['day'] = pd.date_range('2020', periods=1000)
# Forecast each patient's outcome.
${SPLIT}\n${SCORE}`);
      const checker = new Checker(await loadParser());
      const leaks = (off: string[]) =>
        checker
          .check({ ...input, off })
          .warnings.flatMap(({ rule }) => rule.match(/.*leakage/) ?? []);
      expect(leaks([])).toEqual(['temporal-leakage']);
      expect(leaks(['temporal-leakage'])).toEqual(['group-leakage']);
    });
  }
);
