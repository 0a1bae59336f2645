import { attachProbes, takeMeasurements } from '../../src/monitor/probes';
import { hashText } from '../../src/trace/hash';
import { runMeasured } from '../support/measured';
import { startWorkspace, type Workspace } from '../support/workspace';

jest.setTimeout(120_000);

const SETUP = `
import numpy as np, pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import accuracy_score, mean_absolute_error, r2_score, roc_auc_score
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
rng = np.random.default_rng(0)
df = pd.DataFrame({'a': rng.normal(size=600), 'b': rng.normal(size=600), 'plan': ['x', 'y', 'z'] * 200})
X, y = df[['a', 'b']], pd.Series((df.a + rng.normal(size=600) > 1).astype(int), name='left')
`;

let space: Workspace;
beforeAll(async () => void (space = await startWorkspace()));
afterAll(() => space.stop());

const run = (source: string, cellId = '') =>
  space.kernel.execute(source, { cellId, signal: new AbortController().signal, onOutputs() {} });

/** The measurement of the last of these cells. */
async function measure(...cells: string[]) {
  const notebook = await runMeasured(space, [SETUP, ...cells].join('\n# %%\n'));
  const measurement = notebook.measured(notebook.cells.at(-1)!)!;
  expect(measurement.partial).toBeUndefined();
  return measurement;
}

// These come first, while the kernel has no probes.
describe('attaching', () => {
  const CELLS = [
    SETUP,
    `import inspect, pickle, hashlib, random, warnings, sklearn.metrics
np.random.seed(1); random.seed(1)
a, b, c, d = train_test_split(X, y)
model = make_pipeline(StandardScaler(), LogisticRegression()).fit(a, c)
tree = LinearRegression().fit(X, X.a * 2)
print(model.score(b, d), df.merge(df, on='plan').dropna().shape, np.random.rand(), random.random())
things = model, accuracy_score, sklearn.metrics.get_scorer('accuracy'), LinearRegression.predict, df
print(hashlib.sha256(pickle.dumps(things)).hexdigest())`,
    `for f in model.fit, model.predict, StandardScaler.transform, accuracy_score, train_test_split, df.dropna:
    print(f.__qualname__, inspect.signature(f), hash(f.__doc__), len(inspect.getsource(f)))
print(inspect.getfullargspec(model.predict), hasattr(model, 'transform'), model.get_metadata_routing())`,
    `class Noisy(LinearRegression):
    def _decision_function(self, X):
        for level in 2, 3, 4: warnings.warn('here', stacklevel=level)
with warnings.catch_warnings(record=True) as seen:
    warnings.simplefilter('always')
    Noisy().predict(X)
    pd.DataFrame({'k': [1]}).merge(pd.DataFrame({'k': [1.5]}))
    LogisticRegression(max_iter=1).fit(X, y.to_frame())
    r2_score([1], [1])
    df['a'][0] = 1
print([(w.category, w.lineno, w.filename.endswith(('base.py', 'merge.py')) or 'muse' in w.filename) for w in seen])`,
    `import traceback
for fail in lambda: model.fit(X, y[:5]), lambda: model.predict(df), lambda: accuracy_score(y, df.a), lambda: df.dropna(subset=['no']), lambda: train_test_split(X, y[:5]):
    try: fail()
    except Exception as error: print(repr(error), [(f.name, f.lineno) for f in traceback.extract_tb(error.__traceback__)])`
  ];

  it('changes no result, random state, pickle, signature, warning or traceback', async () => {
    const shown = async () => {
      const texts = [];
      for (const cell of CELLS) texts.push(await space.python(cell));
      return texts;
    };
    const plain = await shown();
    expect(plain.slice(3).join()).toMatch(/UserWarning'>, 6,.*ChainedAssignment.*KeyError/s);
    expect(await takeMeasurements(space.kernel, 0)).toEqual({ cursor: 0, taken: [] });

    await attachProbes(space.kernel);
    expect(await shown()).toEqual(plain);
    const { taken } = await takeMeasurements(space.kernel, 0);
    expect(Object.keys(taken[1]!.measurement)).toEqual(
      expect.arrayContaining(['splits', 'fits', 'uses', 'metrics', 'joins'])
    );
  });

  it('measures a cell once, under its id and the hash of its source', async () => {
    await attachProbes(space.kernel);
    const { cursor } = await takeMeasurements(space.kernel, 0);
    await run('x = "é😀"', 'one');
    await run('1 / 0', 'two');
    await run('not python', 'three');
    const next = await takeMeasurements(space.kernel, cursor);
    expect(next.taken.map(({ cellId }) => cellId)).toEqual(['one', 'two', 'three']);
    expect(next.taken[0]!.hash).toBe(hashText('x = "é😀"'));
    expect(await takeMeasurements(space.kernel, next.cursor)).toEqual({ ...next, taken: [] });
  });
});

describe('frames', () => {
  it('are compared around each statement', async () => {
    const { frames, spoilt } = await measure(
      "df['t'] = ['1', '2', 'many'] * 200",
      "df['t'] = pd.to_numeric(df.t, errors='coerce')\ndf.head()\nclean = (\n  df.dropna())"
    );
    expect(spoilt).toEqual([
      { line: 1, name: 'df', column: 't', rows: 600, nulls: 200, infinite: 0 }
    ]);
    expect(frames).toMatchObject([
      {
        line: 1,
        retyped: [{ column: 't', from: 'text', to: 'number' }],
        gaps: [{ column: 't', count: 200 }]
      },
      {
        line: 3,
        name: 'clean',
        from: 'df',
        before: { rows: 600, nulls: 200 },
        after: { rows: 400, columns: 4, types: { number: 3, text: 1 }, nulls: 0 },
        subset: { wiped: [{ column: 'plan', value: 'z', about: 200 }] }
      }
    ]);
  });

  it('come from the table that a function is given, and not from one that it looks up', async () => {
    const { frames } = await measure(
      `wide = pd.DataFrame({'plan': ['x', 'y'], 'jan': 1, 'feb': 2})
fees = pd.DataFrame({'plan': ['x'] * 9, 'month': [*'abcdefghi'], 'fee': 1})
def to_long(table): return table.melt('plan', var_name='month').merge(fees, how='left')`,
      'long = to_long(wide)'
    );
    expect(frames).toMatchObject([{ name: 'long', from: 'wide', before: { rows: 2 } }]);
  });

  it('show a shift only where there is one', async () => {
    const { frames } = await measure('df.drop(df.index[df.a > 0], inplace=True)');
    expect(frames![0]!.subset!.shifted!.map(({ column }) => column)).toEqual(['a']);
  });

  it('are followed into a chain, and their file is noted', async () => {
    space.write('in.csv', `n,m\n${'1,\n-999,2\n3,2\n4,2\n7,2\n'.repeat(20)}`);
    const { frames, files } = await measure(
      "t = pd.read_csv('in.csv').dropna()\nt.to_csv('o.csv')"
    );
    expect(frames).toMatchObject([
      { before: { rows: 100 }, after: { rows: 80 }, sentinels: [{ value: '-999', count: 20 }] }
    ]);
    expect(files).toEqual([
      { line: 1, path: 'in.csv', access: 'reads' },
      { line: 2, path: 'o.csv', access: 'writes' }
    ]);
  });

  it('note an input that native code overwrites', async () => {
    const { files } = await measure(
      "import pyarrow as pa, pyarrow.csv\ndf.to_csv('n.csv')\npd.read_csv('n.csv')",
      "pa.csv.write_csv(pa.table({'a': [1]}), 'n.csv')"
    );
    expect(files).toEqual([{ line: 1, path: 'n.csv', access: 'writes' }]);
  });

  it('note the files of other libraries, but not one that is only tested for', async () => {
    const { files } = await measure(
      "df.to_csv('o.csv')",
      `import os, pathlib
path = pathlib.Path('m.txt')
np.savetxt(path, [1])
np.loadtxt('m.txt')
if os.path.exists(path): pd.read_csv('o.csv')`
    );
    expect(files).toEqual([
      { line: 3, path: 'm.txt', access: 'writes' },
      { line: 4, path: 'm.txt', access: 'reads' },
      { line: 5, path: 'o.csv', access: 'reads' }
    ]);
  });

  it.each([
    ['\n\ndf = df[df.a > 0]', 3],
    ['%%time\ndf = df[df.a > 0]', 2],
    ['%%capture\npass\ndf = df[df.a > 0]', 3],
    ['pass\n%time df = df[df.a > 0]', 2],
    ['import asyncio\nawait asyncio.sleep(0)\ndf = df[df.a > 0]', 3]
  ])('have their line in %j', async (cell, line) => {
    const { cursor } = (await measure(), await takeMeasurements(space.kernel, 0));
    await run(cell);
    const { taken } = await takeMeasurements(space.kernel, cursor);
    expect(taken).toMatchObject([{ hash: hashText(cell), measurement: { frames: [{ line }] } }]);
  });

  it('stay small in the trace however wide they are', async () => {
    const measurement = await measure(
      "wide = pd.DataFrame(np.full((50, 2000), np.nan), columns=[f'{n}' + '😀' * 500 for n in range(2000)])\nthin = wide.iloc[:, :3]"
    );
    expect(measurement.frames![0]!.after).toMatchObject({ columns: 2000, nulls: 100_000 });
    expect(JSON.stringify(measurement).length).toBeLessThan(5000);
  });

  it('are not kept alive', async () => {
    await measure(
      'import weakref\npart = df.dropna().merge(df[["a"]])\nm = LinearRegression().fit(part[["a"]], part.b)',
      'refs = [weakref.ref(df), weakref.ref(part), weakref.ref(m)]\ndel df, part, m'
    );
    expect(await space.python('print([ref() for ref in refs])')).toContain('[None, None, None]');
  });

  it('are left alone if they are lazy, and cause no error if they are odd', async () => {
    const { cells, measured } = await runMeasured(
      space,
      `${SETUP}
class Lazy:
    def __getattr__(self, name): print('computed')
    def __len__(self): print('computed')
lazy = Lazy()
other = lazy
class Broken(pd.DataFrame):
    def __len__(self): raise RuntimeError
odd = Broken({'a': [1]})
lists = pd.DataFrame({'a': [[1], {}, None]})
lists = lists.iloc[1:]
good = df.dropna()`
    );
    expect(cells[0]!.outputs).toEqual([]);
    expect(measured(cells[0]!)!.partial).toBe(true);
    expect(measured(cells[0]!)!.frames!.at(-1)).toMatchObject({ name: 'good' });
  });
});

describe('joins', () => {
  const TABLES =
    "left = pd.DataFrame({'k': [1, 1, 2, 3]})\nright = pd.DataFrame({'k': [1, 1, 2, 9, 8], 'v': 0})";

  it.each([
    ['inner', 5],
    ['left', 6],
    ['right', 7],
    ['outer', 8]
  ])('count the keys when the join is %s', async (how, rows) => {
    const { joins } = await measure(TABLES, `left.merge(right, on='k', how='${how}')`);
    expect(joins).toEqual([
      {
        line: 1,
        how,
        keys: ['k'],
        rows,
        left: { rows: 4, unmatched: 1, repeated: 2 },
        right: { rows: 5, unmatched: 2, repeated: 2 },
        manyToMany: true
      }
    ]);
  });

  it('are put on the line that called the function, and counted in a loop', async () => {
    const { joins } = await measure(
      `${TABLES}\ndef look():\n  return left.join(right.groupby('k').sum(), on='k', validate='m:1')`,
      'for _ in range(3):\n  look()'
    );
    expect(joins).toMatchObject([{ line: 2, times: 3, validate: 'm:1', manyToMany: false }]);
  });
});

describe('models', () => {
  it('tell fitted rows from others by their content, across cells', async () => {
    const { uses } = await measure(
      'big = rng.normal(size=(50_000, 3))\nscaler = StandardScaler().fit(big[:40_000])',
      'scaler.transform(big[40_000:])\nscaler.transform(big[:500][::-1].copy())\nscaler.transform(big[30_000:])'
    );
    const [clean, copied, half] = uses!.map(({ overlap }) => overlap!.seen);
    expect([clean, copied]).toEqual([0, 1]);
    expect(Math.abs(half! - 0.5)).toBeLessThan(0.08);
  });

  it('give the duplicate rate that explains an overlap of few distinct rows', async () => {
    const { uses } = await measure(
      'flags = rng.integers(0, 2, (600, 6))\nLogisticRegression().fit(flags[:500], y[:500]).predict(flags[500:])'
    );
    expect(uses![0]!.overlap!.seen).toBeGreaterThan(0.95);
    expect(uses![0]!.overlap!.chance).toBeGreaterThan(0.95);
  });

  it('report a pipeline as one fit, and a fold as a fold', async () => {
    const { fits } = await measure(
      'pipe = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y)\ncross_val_score(pipe, X, y, cv=3)'
    );
    expect(fits).toMatchObject([
      { line: 1, estimator: 'Pipeline', rows: 600, target: { name: 'left', classCount: 2 } },
      { line: 2, within: 'cross_val_score', times: 3, rows: 400 }
    ]);
    expect(fits![0]!.determinedBy).toBeUndefined();
  });

  it.each([
    ['LogisticRegression().fit(X.assign(copy=1 - y), y)', { features: ['copy'] }],
    ['LinearRegression().fit(X.values, np.exp(X.b))', { features: ['column 1'] }],
    ['LinearRegression().fit(X, X.a * X.b)', { formula: 'a * b' }]
  ])('find what gives the target away in %s', async (cell, found) => {
    expect((await measure(cell)).fits![0]!.determinedBy).toMatchObject([found]);
  });

  it('credit a score to the model that made the predictions, whichever predicted last', async () => {
    const { metrics } = await measure(
      `from sklearn.dummy import DummyRegressor
amounts = np.exp(X.a)
linear = LinearRegression().fit(X, amounts).predict(X)
chances = LogisticRegression().fit(X, y).predict_proba(X)[:, 1]
guess = DummyRegressor().fit(X, amounts).predict(X)
def both(p):
    return r2_score(amounts, p), r2_score(np.log1p(amounts), np.log1p(np.maximum(p, 0)))`,
      `both(linear), r2_score(amounts, guess)
accuracy_score(y.map({0: 'yes', 1: 'no'}), np.where(chances > 0.4, 'no', 'yes'))
r2_score(amounts, X.b)
r2_score(amounts[::-1], pd.Series(linear[::-1]))`
    );
    expect(metrics!.map(({ model, times }) => [model, times])).toEqual(
      ['LinearRegression', 'LinearRegression', 'DummyRegressor', 'LogisticRegression']
        .concat(Array(2).fill(undefined))
        .map(model => [model, undefined])
    );
  });

  it('average the folds of a model, and not those of its rivals of the same class', async () => {
    const { metrics, partial } = await measure(
      `def folds(C, centred):
    pipe = make_pipeline(StandardScaler(with_mean=centred), LogisticRegression(C=C))
    return cross_val_score(pipe, X, y, cv=2).mean()
means = [folds(*settings) for settings in [(1, True), (1e-4, True), (1, False)]]`
    );
    const means = JSON.parse((await space.python('print([float(one) for one in means])')).trim());
    expect(metrics).toMatchObject(means.map(mean => ({ times: 2, mean: expect.closeTo(mean, 6) })));
    expect(partial).toBeUndefined();
  });

  it('keep room for the score that follows a long tuning loop', async () => {
    const { metrics } = await measure(
      'for C in range(1, 19): LogisticRegression(C=C).fit(X, y).score(X, y)\nr2_score(X.a, X.b)'
    );
    expect(metrics!.map(({ line }) => line)).toEqual([1, 1, 1, 2]);
  });

  it('trace a frame to the source of its rows', async () => {
    const { frames } = await measure(
      "train, test = df[:400], df[400:]\nplans = pd.DataFrame({'plan': list('xyz'), 'c': 1, 'd': 2, 'e': 3})",
      "X_train, X_test = train[['a']], test[['a']]\njoined = df.merge(plans)"
    );
    expect(frames!.map(({ from }) => from)).toEqual(['train', 'test', 'df']);
  });

  it('set a score beside that of a constant guess', async () => {
    const { metrics } = await measure(
      'model = LogisticRegression().fit(X, y)',
      `model.score(X, y)
accuracy_score(y, 0 * y)
roc_auc_score(y, model.predict(X))
roc_auc_score(y_true=y, y_score=model.predict_proba(X)[:, 1])
mean_absolute_error(X.a, X.b)
mean_absolute_error(X.a, 0 * X.a + X.a.median())`
    );
    const [score, majority, hard, soft, error, median] = metrics!;
    expect(score).toMatchObject({ name: 'accuracy_score', estimator: 'LogisticRegression' });
    expect(score!.baseline).toBeCloseTo(majority!.value, 6);
    expect([hard!.hardLabels, soft!.hardLabels, soft!.baseline]).toEqual([true, false, 0.5]);
    expect(error!.baseline).toBeCloseTo(median!.value, 6);
  });

  it.each([
    ['train_test_split(X.values, y.values, random_state=0)', 'train_test_split', true],
    ['train_test_split(X, y, shuffle=False)', 'train_test_split', false],
    ['LogisticRegression().fit(X[::2], y[::2]).predict(X[1::2])', 'fit', true]
  ])('find the dates and entities that %s left behind', async (cell, by, mixed) => {
    const { splits } = await measure(
      "df['day'] = pd.date_range('2020', periods=600)\ndf['user_id'] = np.arange(600) // 6",
      cell
    );
    expect(splits).toMatchObject([
      { by, time: { column: 'day', ordered: true }, entity: { column: 'user_id', rowsEach: 6 } }
    ]);
    expect(splits![0]!.time!.interleaved).toBeCloseTo(mixed ? 1 : 0, 1);
    expect(splits![0]!.entity!.shared).toBeCloseTo(mixed ? 1 : 0, 1);
  });

  it('take no dates from an unrelated frame of the same length', async () => {
    const { splits } = await measure(
      "other = pd.DataFrame({'day': pd.date_range('2020', periods=600), 'z': rng.normal(size=600)})",
      'train_test_split(X, y)'
    );
    expect(splits![0]!.time).toBeUndefined();
  });
});

it('imports no library, and goes on after a restart', async () => {
  const { cursor } = await takeMeasurements(space.kernel, 0);
  jest.spyOn(console, 'warn').mockImplementation();
  await space.connection.restart();
  await attachProbes(space.kernel);
  const loaded = await space.python(
    "import sys\nopen('note.txt', 'w').close()\nprint({'numpy', 'pandas', 'sklearn', 'polars'} & {*sys.modules})"
  );
  expect(loaded).toContain('set()');
  expect((await takeMeasurements(space.kernel, cursor)).taken).toHaveLength(1);
});
