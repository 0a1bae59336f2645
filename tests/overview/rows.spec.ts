// The flow of rows through notebooks that really run, with the probes attached.
import { loadParser } from '../../src/dataflow/parser';
import { Checker } from '../../src/monitor/checker';
import { type FlowStep, overviewOf, type RowFlow } from '../../src/run/overview';
import { tracingRows } from '../../src/run/overview/row-flow';
import { unmeasuredIn } from '../../src/run/overview/unmeasured';
import { finish } from '../../src/trace/slices';
import { bandsOf } from '../../src/ui/pictures/stream';
import { generator } from '../analyst/tables';
import { type Measured, runMeasured } from '../support/measured';
import { startWorkspace, type Workspace } from '../support/workspace';

const FILES = `import numpy as np, pandas as pd
at = np.arange(1000)
orders = pd.DataFrame({"id": at, "shop": at % 50, "x": at * 37 % 101, "z": np.where(at % 5, at * 7 % 13, np.nan)})
orders["y"] = 2 * orders["x"] + at * at % 31
orders.to_csv("orders.csv", index=False)
pd.DataFrame({"shop": range(50), "size": range(50)}).to_csv("shops.csv", index=False)
pd.DataFrame({"shop": [*range(40), *range(5)], "rate": range(45)}).to_csv("rates.csv", index=False)`;
const LOAD = `import numpy as np, pandas as pd
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error, r2_score
from sklearn.model_selection import train_test_split
df = pd.read_csv("orders.csv")`;
const SPLIT = 'train, test = train_test_split(df, test_size=0.25, random_state=0)';
const FIT = 'model = LinearRegression().fit(train[["x"]], train["y"])';
const SCORE = 'r2_score(test["y"], model.predict(test[["x"]]))';

let workspace: Workspace;
beforeAll(async () => {
  workspace = await startWorkspace();
  await runMeasured(workspace, FILES);
});
afterAll(() => workspace.stop());

const run = (...cells: string[]) => runMeasured(workspace, [LOAD, ...cells].join('\n# %%\n'));
const flowOf = async (notebook: Measured) =>
  finish(tracingRows(new Checker(await loadParser()).subjectOf(notebook).code));

/** `now` is what still holds of the measurements. */
const overview = async (notebook: Measured, now = notebook.measured, last = notebook.measured) => {
  const rows = await flowOf({ ...notebook, measured: now });
  return overviewOf(undefined, { rows, unmeasured: unmeasuredIn(notebook.cells, now, last) }, []);
};

const told = ({ kind, names, rows, lost, gained }: FlowStep) =>
  [kind, ...names, lost && `-${lost}`, gained && `+${gained}`, rows].filter(Boolean).join(' ');
const tell = (flow?: RowFlow) =>
  flow &&
  [
    flow.steps.map(told).join(' > '),
    ...flow.parts.map(({ role, rows, steps }) =>
      [`${role} ${rows}`, ...steps.map(told)].join(' > ')
    )
  ]
    .join(' | ')
    .replace('read orders.csv 1000', 'all');

it.each<[string, string[], string | undefined]>([
  [
    'gaps and a filter, beside tables that are only looked at',
    [
      'df = df.dropna()',
      'top = df.groupby("shop").mean()\nfew = df[df.x > 90]',
      'df = df[df.id >= 100]',
      SPLIT
    ],
    'all > gaps -200 800 > removed -80 720 | train 540 | test 180'
  ],
  [
    'a change in place, a function and arrays',
    [
      'def tidy(table):\n    return table.drop_duplicates("x")\ndf.dropna(inplace=True)\ndf = tidy(df)',
      'X, y = df[["x"]].values, df["y"].values\na, b, c, d = train_test_split(X, y, test_size=20)'
    ],
    'all > gaps -200 800 > duplicates -699 101 | train 81 | test 20'
  ],
  [
    'a join that keeps every row, and one that loses some and repeats others',
    [
      'shops, rates = pd.read_csv("shops.csv"), None\nrates = pd.read_csv("rates.csv")',
      'df = df.merge(shops, on="shop").merge(rates, on="shop")',
      SPLIT
    ],
    'all > joined shops.csv 1000 > joined rates.csv -200 +100 900 | train 675 | test 225'
  ],
  [
    'a join that starts from the table to look things up in',
    ['shops = pd.read_csv("shops.csv")', 'df = shops.merge(df, on="shop")', SPLIT],
    'all > joined shops.csv 1000 | train 750 | test 250'
  ],
  [
    'totals by group',
    [
      'by = df.dropna().groupby("shop")\ndf = pd.DataFrame({"x": by.x.sum(), "y": by.y.sum()})',
      SPLIT
    ],
    'all > grouped 40 | train 30 | test 10'
  ],
  [
    'two files put together',
    [
      'more = pd.read_csv("rates.csv")\ndf = pd.concat([df, more])',
      'train, test = df.iloc[:900], df.iloc[900:]'
    ],
    'all > stacked rates.csv +45 1045 | train 900 | test 145'
  ],
  [
    'a file that the notebook wrote',
    ['clean = df.dropna()\nclean.to_csv("clean.csv")', 'df = pd.read_csv("clean.csv")', SPLIT],
    'all > gaps -200 800 | train 600 | test 200'
  ],
  [
    'a split by hand with a gap, known only by its use',
    [
      'past, future = df[df.id < 700], df[df.id >= 750]',
      'model = LinearRegression().fit(past[["x"]], past.y)\nmodel.score(future[["x"]], future.y)'
    ],
    'all | train 700 | test 250 | unused 50'
  ],
  [
    'validation rows taken from the training rows',
    [SPLIT, 'fit_rows, val = train_test_split(train, test_size=150)'],
    'all | train 600 | validation 150 | test 250'
  ],
  [
    'validation rows taken from the held rows',
    [
      'train, rest = train_test_split(df, test_size=400)\nval, test = train_test_split(rest, test_size=100)'
    ],
    'all | train 600 | validation 300 | test 100'
  ],
  [
    'rows lost after the split',
    ['train, test = df[df.id < 800], df[df.id >= 800]\ntrain = train.dropna()', FIT, SCORE],
    'all | train 800 > gaps -160 640 | test 200'
  ],
  [
    'a sample drawn by a split',
    ['df, _ = train_test_split(df, train_size=400)', SPLIT],
    'all > sampled -600 400 | train 300 | test 100'
  ],
  [
    'a join deep in functions, from a file that is read in the same statement',
    [
      'shops = pd.read_csv("shops.csv")\ndef inner(t):\n    return t.merge(shops, on="shop")',
      'def outer(t):\n    return inner(t)\ndf = outer(pd.read_csv("orders.csv"))',
      SPLIT
    ],
    'all > joined shops.csv 1000 | train 750 | test 250'
  ],
  [
    'both sides through one statement',
    ['a, b = df[df.id < 800], df[df.id >= 800]', 'X_train, X_test = a[["x"]], b[["x"]]'],
    'all | train 800 | test 200'
  ],
  ['rows that may be held back for a later test', ['train = df[df.id < 800]', FIT], undefined],
  ['no split', ['n = len(df); df = df.dropna(); print(n)'], 'all > gaps -200 800'],
  ['nothing but reading', ['df.head()'], undefined],
  ['sides that overlap', ['train, test = df[df.id < 800], df[df.id >= 700]'], undefined],
  [
    'folds made by hand',
    ['for k in (1, 2):\n    train, test = df[df.id % 4 != k], df[df.id % 4 == k]'],
    undefined
  ]
])('follows %s', async (_, cells, expected) => {
  expect(tell(await flowOf(await run(...cells)))).toBe(expected);
});

it('shows no split once a cell before it was edited, or run out of order', async () => {
  const { cells, measured } = await run('df = df.dropna()', SPLIT);
  const edited = { cells, measured: cell => (cell === cells[1] ? undefined : measured(cell)) };
  expect(await flowOf(edited)).toBeUndefined();
  const moved = await flowOf({ cells: [cells[0], cells[2], cells[1]], measured });
  expect(tell(moved)).toBe('all > gaps -200 800');
});

it("gives a person's last model as the result, until a revision outdates its rows", async () => {
  const guess =
    'guess = DummyRegressor().fit(train[["x"]], train.y)\nguess.score(test[["x"]], test.y)';
  const error = 'mean_absolute_error(test["y"], model.predict(test[["x"]]))';
  const notebook = await run(SPLIT, FIT, SCORE, error, 'model.score(train[["x"]], train.y)', guess);
  const flow = await flowOf(notebook);
  const { value, baseline } = notebook.measured(notebook.cells[4])!.metrics![0];
  expect(overviewOf(undefined, { rows: flow }, []).headline).toMatchObject({
    measure: 'mae',
    score: value,
    guess: baseline,
    lead: 'ahead'
  });
  expect(overviewOf(undefined, { rows: flow }, [notebook.cells[1].id])).toEqual({});
});

it('takes the later of two models of one kind that a cell scores', async () => {
  const first = `${FIT}\n${SCORE}`;
  const notebook = await run(SPLIT, `${first}\n${first.replaceAll('"x"', '"id"')}`);
  const [earlier, last] = notebook.measured(notebook.cells[2])!.metrics!.map(({ value }) => value);
  expect(last).toBeLessThan(earlier);
  expect((await overview(notebook)).headline!.score).toBe(last);
});

const WORSE = `${FIT}\n${SCORE}`.replaceAll('"x"', '"id"');

it('gives no earlier model as the last while a cell is edited, and says why there is none', async () => {
  const notebook = await run(SPLIT, `${FIT}\n${SCORE}`, 'print(1)', WORSE, 'few = df.head()');
  const { cells, measured } = notebook;
  const editing = (at: number) =>
    overview(notebook, cell => (cell === cells[at] ? undefined : measured(cell)));
  for (const at of [1, 4]) {
    const { headline, unmeasured } = await editing(at);
    expect([headline, unmeasured]).toEqual([undefined, { cause: 'edited', cellId: cells[at].id }]);
  }
  for (const at of [3, 5]) expect((await editing(at)).headline!.link.cellId).toBe(cells[4].id);

  const none = () => undefined;
  expect(await overview(notebook, none, none)).toEqual({
    unmeasured: { cause: 'unseen', cellId: cells[1].id }
  });
  const neverRun = cells.map(cell => ({ ...cell, executionCount: null }));
  expect(unmeasuredIn(neverRun, none, none)).toBeUndefined();
  expect(unmeasuredIn([cells[0], cells[3]], none, none)).toBeUndefined();
});

const TREE = `from sklearn.tree import DecisionTreeRegressor
tree = DecisionTreeRegressor(max_depth=1).fit(train[["x"]], train.y)
tree.score(test[["x"]], test.y)`;

it.each<[string, string[], string | undefined]>([
  [
    'three, of which one is scored twice',
    [SCORE, WORSE, TREE],
    'Linear regression (1) > Decision tree, last > Constant guess > Linear regression (2)'
  ],
  ['one', [SCORE], undefined],
  ['another measure', [WORSE.replace('r2_score', 'mean_absolute_error')], undefined],
  ['another target', [WORSE.replaceAll('"y"', '"shop"')], undefined],
  ['the training rows', [WORSE.replaceAll('test[', 'train[')], undefined],
  [
    'a loop that hides all but its first',
    [`for c in ("id", "shop"):\n${WORSE.replaceAll('"id"', 'c').replace(/^/gm, '    ')}`, TREE],
    undefined
  ]
])("compares a person's models only like with like: %s", async (_, cells, expected) => {
  const { tested } = await overview(await run(SPLIT, FIT, SCORE, ...cells));
  expect(
    tested?.models.map(({ name, isChosen }) => name + (isChosen ? ', last' : '')).join(' > ')
  ).toBe(expected);
});

it.each([1, 2, 3, 4, 5, 6])('adds up, and ends as the kernel does (seed %i)', async seed => {
  const random = generator(seed * 7919);
  const between = (low: number, high: number) => low + random.int(high - low);
  const changes = [
    () => 'df = df.dropna()',
    () => `df = df[df.x % ${between(3, 9)} > 0]`,
    () => `df = df.sample(frac=0.${between(5, 9)}, random_state=0)`,
    () => `df = pd.concat([df, df.head(${between(1, 50)})])`,
    () =>
      `df = df.merge(rates, on="shop", how="${random.pick(['inner', 'left', 'right', 'outer'])}").drop(columns="rate")`,
    () => `df = df.assign(w=df.x * ${between(2, 9)})`,
    () => 'aside = df.groupby("shop").size().reset_index()'
  ];
  const cells = Array.from({ length: 7 }, () => random.pick(changes)());
  const notebook = await run(
    'rates = pd.read_csv("rates.csv")',
    ...cells,
    SPLIT,
    'print(len(train), len(test))'
  );
  const flow = (await flowOf(notebook))!;
  const { steps, parts } = flow;
  steps.slice(1).forEach(({ rows, lost, gained }, at) => {
    expect(Math.min(lost, gained)).toBeGreaterThanOrEqual(0);
    expect(steps[at].rows - lost + gained).toBe(rows);
  });
  expect(parts[0].rows + parts[1].rows).toBe(steps.at(-1)!.rows);
  expect(notebook.cells.at(-1)!.outputs).toMatchObject([
    { text: `${parts[0].rows} ${parts[1].rows}\n` }
  ]);
  for (const { x, top, thickness } of bandsOf(flow)) {
    for (const share of [...x, ...top, top[0] + thickness[0], top[1] + thickness[1]])
      expect(Math.abs(share - 0.5)).toBeLessThan(0.501);
  }
});

it('draws a thousand steps as their net change', () => {
  const steps = Array.from({ length: 1000 }, (_, at) => ({
    rows: 2000 - at,
    lost: Math.sign(at),
    gained: 0
  }));
  const lost = bandsOf({ steps, parts: [] } as any).filter(({ kind }) => kind === 'lost');
  expect(lost).toMatchObject([{ step: { lost: 999, rows: 1001 } }]);
});
