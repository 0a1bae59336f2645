import { preprocessingLeakage } from '../../../src/monitor/rules/leakage/preprocessing-leakage';
import { trainTestOverlap } from '../../../src/monitor/rules/leakage/train-test-overlap';
import { runMeasured } from '../../support/measured';
import { warningsOf } from '../../support/rules';
import { startWorkspace, type Workspace } from '../../support/workspace';

jest.setTimeout(120_000);
let space: Workspace;
beforeAll(async () => void (space = await startWorkspace()));
afterAll(() => space.stop());

const DATA = `import numpy as np, pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
df = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3)), columns=["a", "b", "y"])
F = ["a", "b"]
# %%`;
const SCORE = `# %%
model = Ridge().fit(train[F], train.y)
r2_score(test.y, model.predict(test[F]))`;

/** The messages from the code alone, and with what the kernel measured. */
async function messages(rule, code: string) {
  const notebook = `${DATA}\n${code}`;
  const inputs = [notebook, await runMeasured(space, notebook)];
  const [read, run] = await Promise.all(inputs.map(input => warningsOf(rule, input)));
  return { read: read.map(({ message }) => message), run: run.map(({ message }) => message) };
}

test('a training score is confirmed with its count', async () => {
  const { run } = await messages(trainTestOverlap, `train = test = df\n${SCORE}`);
  expect(run).toEqual([expect.stringContaining('100% of the 400 scored rows')]);
});

test('an overlap that the code hides is added', async () => {
  const code = `train, test = df.iloc[:300], df.iloc[200:]\n${SCORE}`;
  expect(await messages(trainTestOverlap, code)).toEqual({
    read: [],
    run: [expect.stringContaining('50% of the 200 scored rows')]
  });
});

test('a split that the code hides overrules an overlap', async () => {
  const code = `train, test = df.nlargest(300, "a"), df.nsmallest(100, "a")\n${SCORE}`;
  expect(await messages(trainTestOverlap, code)).toEqual({ read: [expect.any(String)], run: [] });
});

test('a training score beside a clean one stays quiet', async () => {
  const code = `train, test = train_test_split(df)\n${SCORE}\nmodel.score(train[F], train.y)`;
  expect(await messages(trainTestOverlap, code)).toEqual({ read: [], run: [] });
});

test('a clustering has no answers to memorise', async () => {
  const code = 'from sklearn.cluster import KMeans\nKMeans(2).fit(df).score(df)';
  expect(await messages(trainTestOverlap, code)).toEqual({ read: [], run: [] });
});

test('a variance inflation factor is no score of a model', async () => {
  const code = 'fit = Ridge().fit(df[["a"]], df.b)\nvif = 1 / (1 - fit.score(df[["a"]], df.b))';
  expect(await messages(trainTestOverlap, code)).toEqual({ read: [], run: [] });
});

test('a leak is confirmed with the number of rows', async () => {
  const code = `df[F] = StandardScaler().fit_transform(df[F])\ntrain, test = train_test_split(df)\n${SCORE}`;
  const { run } = await messages(preprocessingLeakage, code);
  expect(run).toEqual([expect.stringContaining('from 400 rows that include the test rows')]);
});

test('a scaler that saw only as many rows as the training side is no leak', async () => {
  const code = `train, test = train_test_split(df)
scaler = StandardScaler().fit(df.reindex(train.index)[F])
train[F], test[F] = scaler.transform(train[F]), scaler.transform(test[F])\n${SCORE}`;
  expect(await messages(preprocessingLeakage, code)).toEqual({
    read: [expect.any(String)],
    run: []
  });
});
