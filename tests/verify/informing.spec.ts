import { SCORE_CHECKS } from '../../src/verify/informing';
import type { Scored } from '../../src/verify/scored';
import { startWorkspace, type Workspace } from '../support/workspace';

let workspace: Workspace;
beforeAll(async () => {
  workspace = await startWorkspace();
});
afterAll(() => workspace.stop());

const DATA = `
import json, numpy as np, pandas as pd
from scipy import sparse
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor
rng = np.random.default_rng(1)
X = pd.DataFrame({"noise": rng.normal(size=600), "price": rng.normal(size=600), "shop": rng.choice([0, 1], 600)}, index=rng.permutation(600))
y = 3 * X.price + rng.normal(size=600) * np.where(X.shop == 1, 4, 0.2)
model, cut = Ridge(), 400
score = lambda model, X, y: metrics.r2_score(y, model.predict(X))
`;
const FIT = `
X_train, y_train, X_test, y_test = X[:400], y[:400], X[cut:], y[cut:]
model.fit(X_train, y_train)`;

function scored(change = '', more: Partial<Scored> = {}): Scored {
  const setup = DATA + change + FIT;
  return { setup, metric: 'R²', higherIsBetter: true, task: 'regression', ...more };
}

async function check(id: string, score: Scored) {
  const { code, read } = SCORE_CHECKS.find(each => each.id === id)!;
  const source = code(score).replace(/.*$/, last => `print("\\nVALUE", json.dumps(${last}))`);
  const shown = await workspace.python(`${score.setup}\n${source}`);
  const value = JSON.parse(/VALUE (.*)/.exec(shown)![1]!.replaceAll('NaN', 'null'));
  return { value, ...read(value, score) };
}

const AUC = 'score = lambda model, X, y: metrics.roc_auc_score(y, model.predict_proba(X)[:, 1])';
const CLASSES = { task: 'classification', metric: 'AUC' } as const;
const FORMS = {
  'a frame': scored(),
  'arrays, split by time': scored('X, y = X.to_numpy(), y.to_numpy()', { split: 'time' }),
  'a sparse matrix': scored('X = sparse.csr_matrix(X.to_numpy())'),
  'labels and categories': scored(
    `X["shop"] = X.shop.map({0: 'a "b"', 1: "c"}).astype("category"); y = (y > 0).map({True: "yes", False: "no"})
model = make_pipeline(make_column_transformer((OneHotEncoder(), ["shop"]), remainder="passthrough"), LogisticRegression())
${AUC}`,
    CLASSES
  ),
  'lists of texts': scored(
    `X, y = [f"w{n} {'good' if p > 0 else 'bad'}" for n, p in enumerate(X.price)], list((y > 0).astype(int))
model = make_pipeline(CountVectorizer(), LogisticRegression())
${AUC}`,
    CLASSES
  )
};

test.each(Object.entries(FORMS))('no check doubts an honest model of %s', async (_, score) => {
  for (const { id } of SCORE_CHECKS) {
    const { summary, doubt } = await check(id, score);
    expect({ id, doubt }).toEqual({ id });
    expect(summary).not.toMatch(/could not be worked out|NaN|undefined/);
  }
});

test('a model whose pattern does not hold in the test rows is doubted by the dummy and by shuffled answers', async () => {
  const useless = scored('y.iloc[400:] *= -1');
  expect((await check('dummy', useless)).doubt).toMatch(/no better/);
  expect((await check('shuffled-target', useless)).doubt).toMatch(/chance/);
});

test('for an error, lower is better', async () => {
  const error = scored('score = lambda m, X, y: metrics.mean_absolute_error(y, m.predict(X))', {
    higherIsBetter: false
  });
  expect((await check('dummy', error)).doubt).toBeUndefined();
  expect((await check('reliance', error)).value.scrambled[0][0]).toBe('price');
  expect((await check('segments', error)).value.ends[0].segment).toBe('1');
});

test('the interval holds the score, and is narrower with more test rows', async () => {
  const { model } = (await check('dummy', scored())).value;
  const many = (await check('interval', scored())).value;
  const few = (await check('interval', scored('cut = 570'))).value;
  expect(many.low).toBeLessThan(model);
  expect(many.high).toBeGreaterThan(model);
  expect(few.high - few.low).toBeGreaterThan(1.5 * (many.high - many.low));
});

test('overlap is counted, and rows that are equal by chance raise no doubt', async () => {
  const leaky = await check('overlap', scored('cut = 350'));
  expect(leaky.value).toMatchObject({ rows: 250, seen: 50 });
  expect(leaky.doubt).toMatch(/already seen/);
  const coarse = await check('overlap', scored('X, y = X > 0, (y > 0).astype(int)'));
  expect(coarse.value.seen).toBeGreaterThan(190);
  expect(coarse.doubt).toBeUndefined();
});

test('the input that matters and the weak segment are named', async () => {
  expect((await check('reliance', scored())).summary).toMatch(/^The score depends most on “price”/);
  expect((await check('segments', scored())).summary).toMatch(/^By “shop”.*worst.*“1”.*best.*“0”/);
});

test('seeds move a random model, and a model without one says so', async () => {
  const random = await check('seeds', scored('model = DecisionTreeRegressor(max_features=1)'));
  expect(new Set(random.value.others).size).toBe(3);
  const plain = await check('seeds', scored('model = KNeighborsRegressor()'));
  expect(plain.summary).toMatch(/no random seed/);
});

test('a score that is no number gives no figure', async () => {
  const { summary } = await check('dummy', scored('score = lambda *_: float("nan")'));
  expect(summary).toMatch(/could not be worked out/);
});
