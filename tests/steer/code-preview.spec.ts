import fs from 'node:fs';
import path from 'node:path';
import { IpynbNotebook } from '../../src/cli/ipynb';
import { CODE_REPAIRER } from '../../src/steer/code';
import { dependentsOf, rerunFor, withEdits } from '../../src/steer/dependents';
import { figuresOf } from '../../src/steer/figures';
import { whatIf } from '../../src/steer/what-if';
import type { Figure } from '../../src/trace/steering';
import { Declined } from '../../src/verify/bench';
import type { Replay, ScratchOptions } from '../../src/verify/scratch';
import type { Cell } from '../../src/workspace/notebook';
import { scriptCells } from '../../src/workspace/script';
import { runMeasured } from '../support/measured';
import type { Workspace } from '../support/workspace';
import {
  benchOver,
  IMPORTS,
  MODEL,
  repaired,
  SCORE,
  scriptOf,
  SPLIT,
  startWithHomes
} from './code-support';

let space: Workspace;
beforeAll(async () => void (space = await startWithHomes()), 180_000);
afterAll(() => space.stop());
jest.setTimeout(240_000);

const { signal } = new AbortController();
const rounded = (figures: readonly Figure[]) =>
  figures.map(({ label, value }) => `${label} ${Number(value.toPrecision(8))}`);
const figuresAfter = async (script: string) =>
  figuresOf((await benchOver(space, await runMeasured(space, script))).bench.subject());
const swapped = (cells: readonly Cell[], from: string, to: string) =>
  cells.map(cell => ({ ...cell, source: cell.source.replace(from, to) }));

/** Runs a notebook with a snapshot after its first cell, as the panel leaves one between chunks. */
async function runMarked(script: string) {
  let runs = 0;
  const kernel = Object.create(space.kernel);
  kernel.call = space.kernel.call.bind(space.kernel);
  kernel.execute = async (...args: Parameters<typeof space.kernel.execute>) => {
    const result = await space.kernel.execute(...args);
    if (args[1].cellId && runs++ === 0) await space.scratchpad.latest(signal);
    return result;
  };
  return runMeasured({ kernel }, script);
}

const LEAKY = 'df = pd.read_csv("leaky.csv")\nX, y = df[["area", "fee", "age"]], df["price"]\n';

test('the example, never run, previews the honest score that its repair then gives', async () => {
  const file = path.resolve(__dirname, '../../examples/house-prices.ipynb');
  const cells = (await IpynbNotebook.open(file)).cells();
  const { bench, repair } = await benchOver(space, { cells });
  expect(bench.warnings().map(({ rule }) => rule)).toEqual([
    'target-leakage',
    'single-split-evaluation'
  ]);
  const offered = (await repair('target-leakage'))!;
  expect(offered.title).toBe('Leave out “price_per_m2”');
  const { diffs, before, after, cautions } = await CODE_REPAIRER.preview(bench, offered);

  expect(diffs.map(({ title }) => title)).toEqual(['Cell 5']);
  expect(after.map(({ key }) => key)).toEqual(before.map(({ key }) => key));
  expect(before[0].value).toBeGreaterThan(0.95);
  expect(after[0].value).toBeLessThan(0.8);
  expect(after[1]).toMatchObject({ label: 'rows', value: 800 });
  expect(cautions).toEqual([
    expect.stringContaining('no result to compare'),
    expect.stringContaining('test rows')
  ]);
  expect(rounded(await figuresAfter(scriptOf(cells)))).toEqual(rounded(before));
  expect(rounded(await figuresAfter(repaired(cells, offered)))).toEqual(rounded(after));
});

test('a preview starts from a snapshot, follows the shared random numbers and changes nothing', async () => {
  const ran = await runMarked(`${IMPORTS.replace('# %%', 'np.random.seed(3)\n# %%')}${LEAKY}# %%
noise = np.random.rand(7)
# %%
from sklearn.model_selection import cross_val_score
${SPLIT.replace(', random_state=0', '')}
${SCORE}
print(model.score(X_train, y_train), cross_val_score(model, X_train, y_train))
X.to_csv("inputs.csv")`);
  const { bench, repair } = await benchOver(space, ran);
  const offered = (await repair('target-leakage'))!;
  const { from, cells } = await rerunFor(bench, swapped(ran.cells, '"fee", ', ''));
  expect(from).toBeDefined();
  expect(cells.map(({ id }) => id)).toEqual(['cell-1', 'cell-2', 'cell-3']);

  const written = space.read('inputs.csv');
  const made = jest.spyOn(space.scratchpad, 'rebuild');
  const { before, after, cautions } = await CODE_REPAIRER.preview(bench, offered);
  expect(cautions).toEqual([]);
  expect(before.map(({ kind }) => kind)).toEqual(['validation', 'test', 'training', 'rows']);
  expect(rounded(before)).toEqual(rounded(figuresOf(bench.subject())));
  expect(await space.python('X.shape')).toBe('(300, 3)');
  expect(space.read('inputs.csv')).toBe(written);
  expect(made).toHaveBeenCalledTimes(2);
  for (const { value } of made.mock.results) {
    await expect(space.scratchpad.run((await value).snapshot, '1', { signal })).rejects.toThrow();
  }
  made.mockRestore();
  expect(rounded(await figuresAfter(repaired(ran.cells, offered)))).toEqual(rounded(after));
});

test('it says so if the control does not give the live result, measured or only shown', async () => {
  space.write('moving.csv', space.read('leaky.csv'));
  const ran = await runMarked(
    IMPORTS + LEAKY.replace('leaky', 'moving').replace('"fee", ', '') + MODEL
  );
  space.write('moving.csv', space.read('leaky.csv').split('\n').slice(0, 200).join('\n'));
  const cells = swapped(ran.cells, ', "age"', '');
  const cautionsOf = async (input: { cells: readonly Cell[] }) =>
    (await whatIf((await benchOver(space, input)).bench, cells)).cautions;
  expect((await cautionsOf(ran))[0]).toMatch(/did not give its present.*rows was 199, not 300/);
  expect((await cautionsOf({ cells: ran.cells }))[0]).toMatch(/cell 3 showed other numbers/);
});

test('a change that fails is named, and an unrelated cell that fails is left out', async () => {
  space.write('once.txt', '');
  const ran = await runMarked(`${IMPORTS}${LEAKY}# %%\nopen("once.txt").close()\n${MODEL}`);
  fs.rmSync(path.join(space.dir, 'once.txt'));
  const { bench } = await benchOver(space, ran);
  const { cautions } = await whatIf(bench, swapped(ran.cells, '"fee", ', ''));
  expect(cautions[0]).toContain('leaves out cell 3');
  await expect(whatIf(bench, swapped(ran.cells, '"fee"', '"feet"'))).rejects.toThrow(
    /With this change, cell 2 fails.*KeyError.*feet/
  );
});

test('where the host cannot protect the files, nothing runs until the user agrees', async () => {
  const cells = scriptCells('a = 1');
  const { bench, asked } = await benchOver(space, { cells }, false);
  const isolation = { files: false, network: true, text: '' };
  const scratchpad = { snapshots: async () => [{ history: [], isolation }], rebuild: jest.fn() };
  await expect(whatIf({ ...bench, scratchpad } as any, swapped(cells, '1', '2'))).rejects.toThrow(
    Declined
  );
  expect(asked).toEqual(['replay']);
  expect(scratchpad.rebuild).not.toHaveBeenCalled();
});

test('a variable that cannot be copied is made again, and the network is asked for', async () => {
  const cells = scriptCells('a = 1\n# %%\nb = a + 1');
  const { bench, asked } = await benchOver(space, { cells });
  const snapshot = { history: [], isolation: { files: true, network: true } };
  const tried: string[] = [];
  const rebuild = async ({ from, cells }: Replay, { network }: ScratchOptions) => {
    const status = from ? 'stopped' : cells.length > 1 && !network ? 'blocked' : 'ok';
    tried.push(`${cells.length} ${status}`);
    const results = cells.map(({ id }) => ({ id, status, outputs: [] }));
    return { cells: results, snapshot: status === 'ok' ? snapshot : undefined };
  };
  const scratchpad = { snapshots: async () => [snapshot], rebuild, release: async () => {} };
  await whatIf({ ...bench, scratchpad } as any, swapped(cells, '+ 1', '+ 2'));
  expect(tried).toEqual(['1 ok', '1 stopped', '2 blocked', '2 ok', '2 ok']);
  expect(asked).toEqual(['network']);
});

test('a validation figure is each model’s mean over its folds', async () => {
  const figures = await figuresAfter(`${IMPORTS}${LEAKY.replace('"fee", ', '')}# %%
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import cross_validate
from sklearn.neighbors import KNeighborsRegressor
means = []
for inner in DummyRegressor(), Ridge(), KNeighborsRegressor():
    model = TransformedTargetRegressor(make_pipeline(StandardScaler(), inner))
    trial = cross_validate(model, X, y, cv=7, scoring="r2", return_train_score=True)
    means.append(float(trial["test_score"].mean()))`);
  const [, ...means] = JSON.parse(await space.python('means'));
  expect(figures.filter(({ kind }) => kind !== 'rows')).toMatchObject([
    { key: 'validation r2_score Ridge', value: expect.closeTo(means[0], 8) },
    { key: 'validation r2_score KNeighborsRegressor', value: expect.closeTo(means[1], 8) }
  ]);
});

test('rows that were split off to choose by give a validation figure, which leads', async () => {
  const figures = await figuresAfter(`${IMPORTS}${LEAKY}${MODEL}
a, b, c, d = train_test_split(X_train, y_train)
print(Ridge().fit(a, c).score(b, d))`);
  expect(figures.map(({ label }) => label)).toEqual([
    'R² on the validation rows',
    'R² on the test rows',
    'rows'
  ]);
});

test('a change reaches cells through variables, functions and files', async () => {
  const sources = [
    'def double():\n    return 2 * a',
    'a = 1',
    'b = 5',
    'c = double()',
    'pd.Series(c).to_csv("c.csv")',
    'print(b)',
    'd = pd.read_csv("c.csv")'
  ];
  const cells = scriptCells(sources.join('\n# %%\n'));
  const subject = (await benchOver(space, { cells })).bench.subject();
  expect(dependentsOf(subject, ['cell-1']).map(({ source }) => sources.indexOf(source))).toEqual([
    1, 3, 4, 6
  ]);
  expect(() => withEdits(cells, [{ cellId: 'cell-1', hash: 'old', source: '' }])).toThrow(
    'has changed since'
  );
});
