// Revisions and rewinds of a notebook that a person wrote, with no run and no model.
import fc from 'fast-check';
import { markNext, probeNextCell } from '../../src/jupyter/session';
import type { Figure } from '../../src/trace/steering';
import { outputText } from '../../src/workspace/outputs';
import { notebookWith, until } from '../support/agent';
import { startWorkspace, type Workspace } from '../support/workspace';

let space: Workspace;
beforeAll(async () => {
  space = await startWorkspace();
  await space.python(`import numpy as np, pandas as pd
rng = np.random.default_rng(0)
homes = pd.DataFrame({"area": rng.uniform(50, 200, 300), "age": rng.uniform(0, 80, 300)})
homes["price"] = 3 * homes["area"] - homes["age"] + rng.normal(0, 80, 300) + 300
homes.assign(fee=homes["price"] / 50).to_csv("homes.csv", index=False)`);
}, 180_000);
afterAll(() => space.stop());
jest.setTimeout(240_000);

type Page = Awaited<ReturnType<Workspace['open']>>;
const { signal } = new AbortController();
let made = 0;

/** Runs the cells as a person would, each under its own heading. `marks` says where snapshots go. */
async function ran(sources: string[], marks: (at: number) => boolean = () => true) {
  const name = `nb${++made}.ipynb`;
  const content = JSON.parse(notebookWith(...sources));
  content.cells = content.cells.flatMap((cell: object, at: number) => [
    { id: `h${made}-${at}`, cell_type: 'markdown', source: `## Part ${at}`, metadata: {} },
    { ...cell, id: `c${made}-${at}` }
  ]);
  space.write(name, JSON.stringify(content));
  const page = await space.open(name);
  for (const [at, { id, source }] of code(page).entries()) {
    probeNextCell(space.connection);
    if (marks(at)) markNext(space.connection);
    const { outputs, count } = await space.kernel.execute(source, {
      cellId: id,
      signal,
      onOutputs() {}
    });
    page.notebook.setOutputs(id, outputs, count);
  }
  await page.session.measure();
  return { ...page, name, steering: page.session.steering };
}

const code = ({ notebook }: Page) => notebook.cells().filter(({ type }) => type === 'code');
const counts = (page: Page) => code(page).map(cell => cell.executionCount);
const shown = (page: Page) => code(page).map(cell => [cell.source, outputText(cell.outputs)]);
const cardOf = (page: Page, at: number) =>
  page.session.view.cards.find(card => card.cellIds.includes(code(page)[at].id))!.id;
const latest = ({ session }: Page) => session.steering.view.revisions.at(-1)!;
const leak = ({ session }: Page) =>
  session.view.checks.warnings.find(({ fault }) => fault?.kind === 'leaking-columns');
const rounded = (figures: readonly Figure[]) =>
  figures.map(({ key, value }) => [key, Number(value.toPrecision(8))]);

async function offered(page: Page) {
  await page.session.steering.offer({ type: 'warning', key: leak(page)!.key }, 'builtin');
  return [latest(page).id, latest(page).repairs[0].id] as const;
}

const LOAD = `import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
np.random.seed(1)
df = pd.read_csv("homes.csv")`;
const PICK = 'X, y = df[["area", "fee", "age"]].copy(), df["price"]';
const SCORE = `X_train, X_test, y_train, y_test = train_test_split(X, y)
model = Ridge().fit(X_train, y_train)
print(model.score(X_test, y_test))`;

test('a repair is previewed, applied in place, and undone after a reload', async () => {
  const page = await ran([LOAD, PICK, SCORE]);
  const [first, firstCounts] = [shown(page), counts(page)];
  const [id, repair] = await offered(page);
  await page.steering.preview(id, repair);
  const { preview } = latest(page).repairs[0];
  expect([shown(page), page.steering.view.versions]).toEqual([first, []]);

  await page.steering.apply(id, repair, 'builtin');
  expect(latest(page)).toMatchObject({ status: 'applied', result: { warningGone: true } });
  const { result, undo } = latest(page);
  expect(rounded(result!.after)).toEqual(rounded(preview!.after));
  expect(result!.before[0].value).toBeGreaterThan(0.99);
  expect(result!.after[0].value).toBeLessThan(0.9);
  expect(counts(page)[0]).toBe(firstCounts[0]);
  expect(page.steering.view.staleCellIds).toEqual([]);
  const repaired = shown(page);
  expect(await page.session.dossier()).toMatchObject({
    repaired: [{ repair: 'Leave out “fee”' }],
    revisions: [{ status: 'applied', result }]
  });

  page.notebook.insert({ id: 'typed', type: 'code', source: 'mine = 1' }, code(page)[2].id);
  page.notebook.update(code(page)[0].id, `${LOAD} # checked`);
  await page.notebook.save();
  page.session.dispose();
  const again = await space.open(page.name);
  const { steering } = again.session;
  expect(latest(again)).toMatchObject({ status: 'applied', undo, repairs: [{ preview }] });
  expect((await steering.diff(undo!)).map(({ title }) => title)).toEqual([
    'Cell 2',
    'Cell 4',
    'Cell 7'
  ]);
  await steering.goTo(undo!);
  expect(steering.view.moving).toMatchObject({ status: 'done' });
  expect(shown(again)).toEqual([...first, ['mine = 1', '']]);
  expect(counts(again)).toEqual([...firstCounts, null]);
  expect(latest(again).status).toBe('undone');
  const reloaded = await space.open(page.name);
  await reloaded.session.measure();
  expect(leak(reloaded)).toBeDefined();
  expect(await reloaded.session.dossier()).toMatchObject({
    repaired: [],
    revisions: [{ status: 'undone' }]
  });
  reloaded.session.dispose();
  expect(await space.python('print(model.n_features_in_)')).toBe('3');

  await steering.goTo(steering.view.moving!.undo!);
  expect(steering.view.versions.at(-1)!.figures).toEqual(result!.before);
  expect(code(again)[0].source).toContain('# checked');
  expect(shown(again).slice(1, 3)).toEqual(repaired.slice(1));
  expect(latest(again).status).toBe('applied');
  expect(await space.python('print(model.n_features_in_)')).toBe('2');
});

test('an applied repair gives the numbers that its preview showed', async () => {
  const above = fc.constantFrom(
    'df["age"] += np.random.normal(0, 9, len(df))',
    'df.drop(df.index[:20], inplace=True)',
    'same = df\nsame["area"] **= 0.5',
    'print(np.random.rand())'
  );
  const below = fc.constantFrom(
    'X["age"] *= np.random.rand(len(X))',
    'print(np.random.rand(3))',
    'df["area"] = 0',
    'other = np.random.rand(2)'
  );
  const some = (cell: typeof above | typeof below) =>
    fc.array<string>(cell, { minLength: 1, maxLength: 2 });
  const cases = fc.sample(fc.tuple(some(above), some(below)), { seed: 5, numRuns: 3 });
  // A snapshot just before the step, only an earlier one, and none.
  const markings = [() => true, (at: number) => at === 1, () => false];
  for (const [at, [before, after]] of cases.entries()) {
    const page = await ran([`${LOAD} # ${at}`, ...before, PICK, ...after, SCORE], markings[at]);
    const [id, repair] = await offered(page);
    await page.steering.preview(id, repair);
    await page.steering.apply(id, repair, 'builtin');
    const { repairs, result, message = '' } = latest(page);
    expect(rounded(result!.after)).toEqual(rounded(repairs[0].preview!.after));
    expect(rounded(result!.before)).toEqual(rounded(repairs[0].preview!.before));
    if (at === 2) expect(message).toContain('had no copy');
  }
});

test('after a rewind the variables are those that the cells above make in a fresh kernel', async () => {
  const START =
    'import random\nrandom.seed(2)\nv_a = [0]\nv_b = {"a": v_a}\nv_n = 1\ndef v_f(): return v_n';
  const cell = fc.constantFrom(
    'v_a.append(random.random())',
    'v_b["a"].reverse()',
    'v_a = list(v_a)',
    'v_n += 1',
    'v_new = v_a',
    'def v_f(): return -v_n',
    'v_g = (x for x in range(9))\nnext(v_g)',
    'print(random.random())'
  );
  const STATE = `print(sorted((k, next(v) if k == "v_g" else v() if callable(v) else v) for k, v in list(globals().items()) if k.startswith("v_")), v_b["a"] is v_a, random.random())`;
  const cells = fc.array(cell, { minLength: 2, maxLength: 4 });
  for (const [at, [above, later]] of fc
    .sample(fc.tuple(cells, cells), { seed: 3, numRuns: 4 })
    .entries()) {
    // With no seed and no snapshot, only the cells that share variables run again.
    const cast = (source: string) =>
      at % 4 === 3 ? source.replace(/random\.\w+\(\d*\)/g, '7') : source;
    await space.connection.restart();
    for (const source of [START, ...above]) await space.python(cast(source));
    const expected = await space.python(cast(STATE));
    await space.connection.restart();
    const isMarked = at % 2 === 0;
    const page = await ran([START, ...above, ...later].map(cast), () => isMarked);
    const [before, sources] = [counts(page), code(page).map(({ source }) => source)];
    await page.steering.rewind(cardOf(page, above.length + 1));
    expect(page.steering.view.moving).toMatchObject({ status: 'done' });
    expect(await space.python(cast(STATE))).toBe(expected);
    expect(code(page).map(({ source }) => source)).toEqual(sources);
    expect(counts(page).slice(above.length + 1)).toEqual(later.map(() => null));
    if (isMarked && !above.join().includes('v_g')) {
      expect(counts(page).slice(0, above.length + 1)).toEqual(before.slice(0, above.length + 1));
    }
  }
});

test('only the cells that are needed run again, and they are named', async () => {
  const sources = [
    'slow = [1]',
    'gen = (x for x in "abc")',
    'print(next(gen))',
    'late = next(gen)'
  ];
  for (const [isMarked, reason] of [
    [true, 'could not restore “gen”'],
    [false, 'had no copy']
  ] as const) {
    const page = await ran(sources, () => isMarked);
    const [first] = counts(page);
    await page.steering.rewind(cardOf(page, 3));
    expect(page.steering.view.moving!.message).toMatch(
      new RegExp(`${reason}.*cells 4 and 6 again`)
    );
    expect(counts(page)[0]).toBe(first);
    expect(await space.python('print(next(gen), "late" in globals())')).toBe('b False');
  }
});

test('a revision that is stopped, or cut off by a reload, can be undone, and a second one waits', async () => {
  const WAIT =
    'import os, time\nwhile X.shape[1] == 2 and not os.path.exists("go"): time.sleep(0.02)';
  const page = await ran([LOAD, PICK, `print(len(X), flush=True)\n${WAIT}`, SCORE]);
  const first = shown(page);
  const isWaiting = (now: Page) => counts(now)[2] === null && code(now)[2].outputs.length > 0;
  const applying = page.steering.apply(...(await offered(page)), 'builtin');
  await until(() => isWaiting(page));
  expect(page.steering.view.staleCellIds).toEqual([code(page)[3].id]);
  await page.steering.offer({ type: 'card', cardId: cardOf(page, 0) }, 'builtin');
  await page.steering.propose(latest(page).id, { intent: 'Read fewer rows' });
  const second = page.steering.apply(latest(page).id, latest(page).repairs.at(-1)!.id, 'builtin');
  expect(latest(page).status).toBe('queued');
  const { id, undo } = page.steering.view.revisions[0];
  page.steering.cancel(id);
  await Promise.all([applying, second]);
  expect(page.steering.view.revisions).toMatchObject([
    { status: 'stopped' },
    { status: 'choosing', message: expect.stringContaining('needs a model') }
  ]);
  await page.steering.goTo(undo!);
  expect(shown(page)).toEqual(first);

  void page.steering.apply(...(await offered(page)), 'builtin');
  await until(() => isWaiting(page));
  const again = await space.open(page.name);
  expect(latest(again)).toMatchObject({ status: 'applying', elsewhere: true });
  page.session.dispose();
  space.write('go', '');
  await until(() => !latest(again).elsewhere);
  expect(latest(again)).toMatchObject({
    status: 'stopped',
    message: expect.stringContaining('cut off')
  });
  await again.session.steering.goTo(latest(again).undo!);
  expect(shown(again)).toEqual(first);
  expect(await space.python('print(X.shape[1])')).toBe('3');
});

test('nothing changes if the step was edited since the offer, or there is no repair', async () => {
  const page = await ran([LOAD, PICK, SCORE]);
  const [id, repair] = await offered(page);
  page.notebook.update(code(page)[1].id, `${PICK} # mine`);
  const first = shown(page);
  await page.steering.apply(id, repair, 'builtin');
  expect(latest(page).message).toContain('has changed since');
  await page.steering.offer({ type: 'card', cardId: cardOf(page, 0) }, 'builtin');
  expect(latest(page)).toMatchObject({
    repairs: [],
    message: expect.stringContaining('no repair')
  });
  await page.steering.goTo('unknown');
  expect(page.steering.view).toMatchObject({ versions: [], moving: { status: 'failed' } });
  expect(shown(page)).toEqual(first);
});

test('Apply asks before a cell repeats what lasts, and going back leaves such a cell out', async () => {
  const LOG = 'with open("log.txt", "a") as log: log.write("x")';
  const page = await ran([LOAD, PICK, LOG, SCORE, 'X.to_csv("inputs.csv")'], at => at === 1);
  const { steering } = page;
  const first = shown(page);
  const [id, repair] = await offered(page);
  async function apply(agreed: boolean) {
    const applying = steering.apply(id, repair, 'builtin');
    await until(() => latest(page).status === 'waiting');
    expect(latest(page).approval!.text).toContain(
      'cell 6 adds to “log.txt” and cell 10 writes over “inputs.csv”'
    );
    steering.approve(id, agreed);
    await applying;
  }
  await apply(false);
  expect(latest(page)).toMatchObject({ status: 'choosing', approval: undefined });
  expect([shown(page), space.read('log.txt'), steering.view.versions]).toEqual([first, 'x', []]);
  await apply(true);
  expect([latest(page).status, space.read('log.txt')]).toEqual(['applied', 'xx']);
  await steering.goTo(latest(page).undo!);
  expect(steering.view.moving!.message).toContain('“inputs.csv”, and that was not taken back');

  const plain = await ran(['n = [1]', `${LOG}\nprint(n)`, 'n.append(2)'], () => false);
  await plain.steering.rewind(cardOf(plain, 2));
  expect(plain.steering.view.moving!.message).toContain('did not run cell 4 again');
  expect([space.read('log.txt'), await space.python('n')]).toEqual(['xxx', '[1]']);
});

test('a result that differs from its preview says so', async () => {
  const page = await ran([`${LOAD} # edited`, PICK, SCORE]);
  const [id, repair] = await offered(page);
  await page.steering.preview(id, repair);
  page.notebook.update(code(page)[2].id, SCORE.replace('Ridge()', 'Ridge(1e6)'));
  await page.steering.apply(id, repair, 'builtin');
  expect(latest(page)).toMatchObject({
    status: 'applied',
    message: expect.stringContaining('differs from the preview')
  });
});
