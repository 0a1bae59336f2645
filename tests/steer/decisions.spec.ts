import { firstChangedStage } from '../../src/steer/decisions/changes';
import type { Hints } from '../../src/trace/hints';
import { csv } from '../analyst/tables';
import { startWorkspace, type Workspace } from '../support/workspace';

const shops = csv(300, ({ normal }, at) => {
  const [size, visits] = [normal(), normal()];
  return { size, visits: at % 10 === 0 ? null : visits, y: 2 * size + visits + normal() };
});

let space: Workspace;
let page: Awaited<ReturnType<Workspace['open']>>;
beforeAll(async () => {
  space = await startWorkspace();
  space.write('shops.csv', shops);
  page = await space.open('shops.ipynb');
  await page.session.start({ text: 'Predict y', inputs: ['shops.csv'], driver: 'builtin' });
}, 240_000);
afterAll(() => space.stop());

const revision = () => page.session.steering.view.revisions.at(-1)!;
const saved = () => JSON.parse(space.read('shops.muse/baseline_metrics.json'));
async function offer(stage: string) {
  const card = page.session.view.cards.find(one => one.stage === stage)!;
  await page.session.steering.offer({ type: 'card', cardId: card.id }, 'builtin');
  return revision();
}

test.each<[Hints, Hints, string]>([
  [{}, { target: 'size' }, 'objective'],
  [{ missing: 'drop' }, { missing: 'mean' }, 'cleaning'],
  [{}, { missing: 'mean' }, 'modeling'],
  [{ target: 'y' }, { target: 'y', missing: 'mean', outliers: 'keep' }, 'features']
])('from %j to %j the analyst starts again at %s', (before, after, stage) => {
  expect(firstChangedStage(before, after)).toBe(stage);
});

test('a decision is previewed, applied in place with the same numbers, and undone', async () => {
  const { steering } = page.session;
  const first = { cells: page.notebook.cells(), metrics: saved() };
  const { id, repairs } = await offer('cleaning');
  expect(repairs.map(({ title }) => title)).toEqual(['Remove the rows that lack an input']);
  await steering.propose(id, { hints: { missing: 'drop', models: ['linear'] } });
  const { id: own, detail } = revision().repairs.at(-1)!;
  expect(detail).toBe('Missing inputs: “drop”. Models: “linear”.');

  await steering.preview(id, own);
  expect(revision().message).toBeUndefined();
  const { before, after, cautions, diffs } = revision().repairs.at(-1)!.preview!;
  expect(cautions).toEqual([]);
  expect(after[0]!.kind).toBe('validation');
  expect(after[0]!.value).toBeGreaterThan(before[0]!.value);
  expect(diffs.map(({ title }) => title)).toEqual([
    'Remove rows that lack an input',
    'Define the models to compare'
  ]);
  expect(page.notebook.cells()).toEqual(first.cells);

  await steering.apply(id, own, 'builtin');
  expect([revision().status, page.run().status]).toEqual(['applied', 'finished']);
  expect(Object.keys(saved().cv)).toEqual(['dummy', 'linear']);
  expect(space.read('shops.muse/predictions.csv').trim().split('\n')).toHaveLength(1 + 270 / 5);
  for (const { key, value } of after) {
    const applied = revision().result!.after.find(figure => figure.key === key);
    expect(applied?.value).toBeCloseTo(value, 9);
  }
  // The constant guess is tested too, and its score is not one of the model's.
  const tested = revision().result!.after.filter(({ kind }) => kind === 'test');
  expect(tested.map(({ label }) => label)).toContain('R² on the test rows');
  const titles = page.notebook.cells().map(({ muse }) => `${muse?.role} ${muse?.title}`);
  expect(new Set(titles).size).toBe(titles.length);
  expect(space.read('shops.muse/final_report.md')).toMatch(/already been consulted 2 times/);

  await steering.goTo(revision().undo!);
  expect(saved()).toEqual(first.metrics);
  expect(page.notebook.cells().map(cell => cell.source)).toEqual(first.cells.map(c => c.source));
  expect(await space.python('print(len(data))')).toContain('300');
}, 300_000);

test('a preview of a target that does not exist says so, and changes nothing', async () => {
  const { id } = await offer('objective');
  await page.session.steering.propose(id, { hints: { target: 'sizes' } });
  await page.session.steering.preview(id, revision().repairs.at(-1)!.id);
  expect(revision()).toMatchObject({
    status: 'choosing',
    message: expect.stringMatching(/“size”/)
  });
}, 120_000);
