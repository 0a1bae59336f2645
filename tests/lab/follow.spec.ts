import { NotebookModel } from '@jupyterlab/notebook';
import { nullTranslator } from '@jupyterlab/translation';
import { Signal } from '@lumino/signaling';
import { Follower } from '../../src/lab/follow';

const saved = (sources: Record<string, string>) => ({
  cells: Object.entries(sources).map(([id, source]) => ({
    id,
    cell_type: 'markdown',
    source,
    metadata: {}
  })),
  metadata: { muse: { runs: [] } },
  nbformat: 4,
  nbformat_minor: 5
});

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

it.each([
  ['a cell that is the same there', { a: 'one', b: 'new' }, ['one more', 'new']],
  ['a cell that was changed there', { a: 'other', b: 'new' }, ['other', 'one more', 'new']],
  ['a cell that is gone there', { b: 'new' }, ['new', 'one more']]
])("keeps what is typed in %s while another tab's save loads", async (_, there, expected) => {
  const model = new NotebookModel();
  model.fromJSON(saved({ a: 'one', b: 'two' }));
  model.dirty = false;
  const context = {
    model,
    path: 'n.ipynb',
    contentsModel: { last_modified: 'then', hash: 'then' },
    fileChanged: new Signal({}),
    async revert() {
      model.sharedModel.cells[0].setSource('one more');
      await Promise.resolve();
      model.fromJSON(saved(there));
    }
  };
  const contents = {
    get: async () => ({ last_modified: 'now', hash: 'now', content: saved(there) })
  };
  const session = { busy: false, look: async () => undefined };
  const trans = nullTranslator.load('');
  const follower = new Follower(session as any, context as any, contents as any, trans, () => true);
  await jest.advanceTimersByTimeAsync(2000);
  follower.dispose();
  expect(model.sharedModel.cells.map(cell => cell.getSource())).toEqual(expected);
  expect(model.dirty).toBe(true);
});
