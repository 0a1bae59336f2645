import { CODE_RULES } from '../../../src/monitor/rules/code';
import { runMeasured } from '../../support/measured';
import { warningsOf } from '../../support/rules';
import { startWorkspace } from '../../support/workspace';

let workspace: Awaited<ReturnType<typeof startWorkspace>>;
beforeAll(async () => void (workspace = await startWorkspace()));
afterAll(() => workspace.stop());

const table = (rows: number) =>
  ['a,b', ...Array.from({ length: rows }, (_, i) => `${i},${i % 7}`)].join('\n');
const LOAD = "import pandas as pd\ndf = pd.read_csv('orders.csv')\n# %%\n";

async function check(notebook: string, rows = 20) {
  workspace.write('orders.csv', table(rows));
  const input = await runMeasured(workspace, notebook, { mayFail: true });
  return (await Promise.all(CODE_RULES.map(rule => warningsOf(rule, input)))).flat();
}

test('a write to a path that only the kernel knows', async () => {
  const save = (name: string) => `${LOAD}name = ''.join(['${name}', '.csv'])\ndf.to_csv(name)`;
  expect(await check(save('orders'))).toMatchObject([
    { rule: 'overwriting-raw-data', line: 2, message: expect.stringContaining('“orders.csv”') }
  ]);
  expect(await check(save('copy'))).toEqual([]);
});

test('row-wise work, by the counted rows', async () => {
  const notebook = `${LOAD}df['c'] = df.apply(lambda row: row.a + row.b, axis=1)`;
  expect(await check(notebook, 12_000)).toMatchObject([
    { rule: 'inefficient-processing', message: expect.stringContaining('12,000 rows') }
  ]);
  expect(await check(notebook, 300)).toEqual([]);
});

test('a table that is grown by one row for each group', async () => {
  const grow = (key: string) =>
    `${LOAD}out = df.head(0)\nfor _, own in df.groupby('${key}'):\n    out = pd.concat([out, own.head(1)])`;
  expect(await check(grow('a'), 1000)).toMatchObject([
    { rule: 'inefficient-processing', message: expect.stringContaining('builds 1,000 rows') }
  ]);
  expect(await check(grow('b'), 1000)).toEqual([]);
});

test('an error is shown on its line, once', async () => {
  const notebook = `${LOAD}def total(t):\n    return t['c'].sum()\nx = total(df)\ny = 2\n# %%\nprint(x)`;
  expect(await check(notebook)).toMatchObject([
    { rule: 'execution-error', code: 'x = total(df)', evidence: { length: 2 } }
  ]);
});

test('a failure that was only printed', async () => {
  const convert = (column: string) =>
    `${LOAD}try:\n    df['${column}'].astype(float).sum()\nexcept Exception as e:\n    print('Could not convert', e)`;
  expect(await check(convert('c'))).toMatchObject([{ rule: 'execution-error', line: 3 }]);
  expect(await check(convert('a'))).toEqual([]);
});

test('made-up data after a failed load is one warning', async () => {
  const notebook =
    "import pandas as pd, numpy as np\n# %%\ndf = pd.read_csv('gone.csv')\n# %%\ndf = pd.DataFrame(np.random.rand(9, 2))";
  expect(await check(notebook)).toMatchObject([{ rule: 'invented-data', cellId: 'cell-2' }]);
});

test('a column of mixed types', async () => {
  workspace.write('mixed.csv', `${table(300_000)}\nnone,1`);
  expect(await check("import pandas as pd\ndf = pd.read_csv('mixed.csv')")).toMatchObject([
    { rule: 'unverified-schema', line: 2 }
  ]);
});

test('a claim about a table that is shown', async () => {
  const says = (mean: string) =>
    `${LOAD}df.describe()\n# %% [markdown]\n# The mean of a is ${mean}.`;
  expect(await check(says('172.5'), 300)).toMatchObject([{ rule: 'unsupported-claim' }]);
  expect(await check(says('149.5'), 300)).toEqual([]);
});

test('a claim after a model that is shown', async () => {
  const says = (rows: string) => `${LOAD}len(df)
# %%
from sklearn.linear_model import Ridge
Ridge().fit(df[['a']], df.b)
# %% [markdown]
# The data has ${rows} rows.`;
  expect(await check(says('417'), 312)).toMatchObject([{ rule: 'unsupported-claim' }]);
  expect(await check(says('312'), 312)).toEqual([]);
});

test('codes that the kernel saw to be a yes or a no', async () => {
  workspace.write('plans.csv', 'city,paper,price\nRome,Yes,1\nOslo,No,2\nLima,No,3');
  const times = (column: string) => `import pandas as pd
df = pd.read_csv('plans.csv')
df['code'] = df['${column}'].astype('category').cat.codes
df['x'] = df['code'] * df['price']`;
  expect(await check(times('city'))).toMatchObject([{ rule: 'categorical-interaction' }]);
  expect(await check(times('paper'))).toEqual([]);
});

test('codes from a loop whose columns only the kernel knows', async () => {
  workspace.write('plans.csv', 'city,price\nRome,1\nOslo,2\nLima,3');
  const times = (column: string) => `import pandas as pd
df = pd.read_csv('plans.csv')
# %%
for name in df.select_dtypes(exclude='number'):
    df[name] = pd.factorize(df[name])[0]
# %%
df['x'] = df['${column}'] * df['price']`;
  expect(await check(times('city'))).toMatchObject([{ rule: 'categorical-interaction' }]);
  expect(await check(times('price'))).toEqual([]);
});
