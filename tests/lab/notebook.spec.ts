import type { CodeCellModel, MarkdownCell } from '@jupyterlab/cells';
import { NotebookModel } from '@jupyterlab/notebook';
import { NBTestUtils } from '@jupyterlab/notebook/lib/testutils';
import { Widget } from '@lumino/widgets';
import fc from 'fast-check';
import { LiveNotebook } from '../../src/lab/notebook';
import type { Output } from '../../src/workspace/notebook';

const muse = { run: 'r', stage: 'eda', role: 'step', title: 'A step' } as const;
const stream = (text: string, name = 'stdout'): Output => ({ output_type: 'stream', name, text });
const html = (text: string): Output => ({
  output_type: 'display_data',
  data: { 'text/html': text },
  metadata: {}
});

function open({ minor = 5, save = async () => undefined as void } = {}) {
  const model = new NotebookModel();
  model.fromJSON({
    cells: ['a', 'b', 'c'].map(id => ({
      id,
      cell_type: 'code',
      source: `${id} = 1`,
      metadata: { trusted: true },
      outputs: [],
      execution_count: null
    })),
    metadata: {},
    nbformat: 4,
    nbformat_minor: minor
  });
  model.sharedModel.clearUndoHistory();
  model.dirty = false;
  const view = NBTestUtils.createNotebook();
  view.model = model;
  Widget.attach(view, document.body);
  views.push(view);
  const notebook = new LiveNotebook({ model, path: 'n.ipynb', save } as any, () => [view]);
  const ids = () => notebook.cells().map(cell => cell.id);
  return { model, view, notebook, ids, first: model.cells.get(0) as CodeCellModel };
}

const views: Widget[] = [];
afterEach(() => views.splice(0).forEach(view => view.dispose()));

describe('reading', () => {
  it('does not mark the notebook modified', () => {
    const { model, notebook } = open();
    expect(notebook.cells().map(cell => cell.source)).toEqual(['a = 1', 'b = 1', 'c = 1']);
    expect(notebook.metadata()).toBeUndefined();
    expect(JSON.parse(notebook.serialize()).cells).toHaveLength(3);
    expect(model.dirty).toBe(false);
  });

  it('sees the tag that says that an error is meant', () => {
    const { notebook, first } = open();
    expect(notebook.cell('a')!.meantToFail).toBeUndefined();
    first.setMetadata('tags', ['raises-exception']);
    expect(notebook.cell('a')!.meantToFail).toBe(true);
  });

  it('keeps each snapshot until its cell changes', () => {
    const { notebook, first } = open();
    notebook.setOutputs('a', [stream('1')], 1);
    const before = notebook.cells();
    first.setMetadata('collapsed', true);
    expect(notebook.cells()).toBe(before);

    first.sharedModel.setSource('a = 2');
    const after = notebook.cells();
    expect(after[0].source).toBe('a = 2');
    expect(after[0].outputs).toBe(before[0].outputs);
    expect(after[1]).toBe(before[1]);
  });

  it("sees text that the user's own execution adds to a stream", () => {
    const { notebook, first } = open();
    first.outputs.add(stream('one\n') as any);
    expect(notebook.cell('a')!.outputs).toEqual([stream('one\n')]);
    first.outputs.add(stream('two\n') as any);
    expect(notebook.cell('a')!.outputs).toEqual([stream('one\ntwo\n')]);
  });

  it('finds a cell by id after a move, and tells listeners once', async () => {
    const { model, notebook, ids } = open();
    await Promise.resolve();
    const listener = jest.fn();
    notebook.subscribe(listener);
    model.sharedModel.moveCell(0, 2);
    notebook.update('a', 'moved');
    await Promise.resolve();
    expect(ids()).toEqual(['b', 'c', 'a']);
    expect(model.cells.get(2).sharedModel.getSource()).toBe('moved');
    expect(listener).toHaveBeenCalledTimes(1);
  });
});

describe('writing cells', () => {
  it('keeps the active cell in edit mode when cells come and go above it', () => {
    const { view, notebook, ids } = open();
    view.activeCellIndex = 1;
    view.mode = 'edit';
    notebook.insert({ id: 'top', type: 'markdown', source: '# Top', muse }, null);
    notebook.insert({ id: 'next', type: 'markdown', source: '# Next', muse }, 'a');
    notebook.remove('a');
    expect(ids()).toEqual(['top', 'next', 'b', 'c']);
    expect([view.activeCell!.model.id, view.mode]).toEqual(['b', 'edit']);
    expect(view.widgets.slice(0, 2).map(cell => (cell as MarkdownCell).rendered)).toEqual([
      true,
      true
    ]);
    expect(notebook.cell('top')!.muse).toEqual(muse);
  });

  it('moves to the neighbour, not the top, when the active cell is removed', () => {
    const { view, notebook } = open();
    view.activeCellIndex = 2;
    view.mode = 'edit';
    notebook.remove('c');
    expect([view.activeCell!.model.id, view.mode]).toEqual(['b', 'command']);
  });

  it("leaves Undo to take back the user's own last action", () => {
    const { model, notebook, ids } = open();
    model.sharedModel.deleteCell(2);
    notebook.insert({ id: 'new', type: 'code', source: '', muse }, null);
    model.sharedModel.undo();
    expect(ids()).toEqual(['new', 'a', 'b', 'c']);
  });

  it('refuses to write after or over a cell that is gone', () => {
    const { notebook, ids } = open();
    const cell = { id: 'new', type: 'code', source: '', muse } as const;
    expect(() => notebook.insert(cell, 'gone')).toThrow('no cell gone');
    expect(() => notebook.update('gone', '')).toThrow('no cell gone');
    notebook.setOutputs('gone', [stream('x')], 1);
    expect(ids()).toEqual(['a', 'b', 'c']);
  });

  it('replaces any source with any other', () => {
    const { notebook } = open();
    const text = fc.string({
      unit: fc.constantFrom('a', 'b', '\n', '😀', '😁', '🨀'),
      maxLength: 6
    });
    fc.assert(
      fc.property(text, source => {
        notebook.update('a', source);
        expect(notebook.cell('a')!.source).toBe(source);
      }),
      { seed: 1, numRuns: 300 }
    );
  });

  it('saves cell ids in a notebook of an older format once it has a run', () => {
    const { notebook } = open({ minor: 4 });
    const saved = () => JSON.parse(notebook.serialize()).cells.map((cell: any) => cell.id);
    expect(saved()).toEqual([undefined, undefined, undefined]);
    notebook.setMetadata({ runs: [] });
    expect(saved()).toEqual(notebook.cells().map(cell => cell.id));
  });

  it('saves one at a time, also after a failure', async () => {
    const log: string[] = [];
    const { notebook } = open({
      async save() {
        log.push('start');
        await new Promise(resolve => setTimeout(resolve));
        if (log.push('end') === 2) throw new Error('disk full');
      }
    });
    const results = await Promise.allSettled([notebook.save(), notebook.save()]);
    expect(results.map(result => result.status)).toEqual(['rejected', 'fulfilled']);
    expect(log).toEqual(['start', 'end', 'start', 'end']);
  });
});

describe('showing outputs', () => {
  it('shows them untrusted, now and once saved', () => {
    const { notebook, first } = open();
    expect(first.trusted).toBe(true);
    notebook.setOutputs('a', [html('<b>x</b>')], 1);
    expect(first.outputs.get(0).trusted).toBe(false);
    expect(first.toJSON().metadata.trusted).toBeUndefined();
  });

  it('shows the running prompt, and then the count', () => {
    const { notebook, first } = open();
    notebook.setOutputs('a', [], 'running');
    expect([first.executionState, first.executionCount]).toEqual(['running', null]);
    notebook.setOutputs('a', [], 4);
    expect([first.executionState, notebook.cell('a')!.executionCount]).toEqual(['idle', 4]);
  });

  it('does not render earlier outputs again while a stream grows', () => {
    const { notebook, first } = open();
    notebook.setOutputs('a', [html('plot'), stream('1\n')], 'running');
    const models = [first.outputs.get(0), first.outputs.get(1)];
    notebook.cells();
    notebook.setOutputs('a', [html('plot'), stream('1\n2\n')], 'running');
    notebook.cells();
    notebook.setOutputs('a', [html('plot'), stream('1\n2\n3\n'), html('end')], 1);
    expect(first.outputs.get(0)).toBe(models[0]);
    expect(first.outputs.get(1)).toBe(models[1]);
  });

  it('holds just the last outputs given, whatever came before', () => {
    const { notebook, first } = open();
    const text = fc.string({ unit: fc.constantFrom('a', '\n'), minLength: 1, maxLength: 3 });
    const outputs = fc
      .array(fc.tuple(fc.boolean(), text), { maxLength: 3 })
      .map(items =>
        items.map(([rich, text], at) =>
          rich ? html(text) : stream(text, at % 2 ? 'stderr' : 'stdout')
        )
      );
    fc.assert(
      fc.property(outputs, fc.nat(5), (next, dice) => {
        if (dice === 0) first.outputs.clear();
        notebook.setOutputs('a', next, 'running');
        expect(notebook.cell('a')!.outputs).toEqual(next);
        expect(first.toJSON().outputs).toEqual(next);
      }),
      { seed: 1, numRuns: 300 }
    );
  });
});
