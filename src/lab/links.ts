import type { Cell, CodeCell } from '@jupyterlab/cells';
import { PathExt } from '@jupyterlab/coreutils';
import type { Notebook, NotebookPanel } from '@jupyterlab/notebook';
import type { Link } from '../summary/card';
import { MuseError } from '../trace/errors';
import type { Services } from './controller';
import { hasPagePerDocument, openPage } from './pages';

/** Viewers by extension. A web page or an SVG opens as text, since showing one may fetch more. */
const VIEWERS = new Map([
  ['.md', 'Markdown Preview'],
  ['.html', 'Editor'],
  ['.htm', 'Editor'],
  ['.svg', 'Editor']
]);

/** JupyterLab has no viewer for these. */
const BINARY = /\.(gz|zip|parquet|feather|xlsx?|pkl|pickle|joblib|npy|npz)$/i;

const MOST_SCROLLS = 4;

/** Cells get their true heights only as they come into view, which can move this one out of it. */
async function scrollTo(notebook: Notebook, cell: Cell): Promise<void> {
  for (let scrolls = 0; scrolls < MOST_SCROLLS && notebook.activeCell === cell; scrolls++) {
    const { offsetTop } = cell.node;
    // It rejects only when a later scroll takes over.
    await notebook.scrollToItem(notebook.activeCellIndex, 'start').catch(() => undefined);
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    if (cell.node.offsetTop === offsetTop) return;
  }
}

async function revealOutput(cell: Cell, output: number): Promise<void> {
  if (cell.model.type !== 'code') return;
  await cell.ready;
  const node = (cell as CodeCell).outputArea.widgets[output]?.node;
  // A picture has no height until it is decoded.
  await Promise.allSettled([node?.querySelector('img')?.decode()]);
  node?.scrollIntoView({ block: 'nearest' });
}

/** Selects the cells and scrolls to the first, at its line or output. The keyboard stays where it can. */
export async function revealCells(
  { app, trans }: Services,
  panel: NotebookPanel,
  links: readonly Extract<Link, { type: 'cell' }>[]
): Promise<void> {
  const notebook = panel.content;
  const cells = new Map(notebook.widgets.map(cell => [cell.model.id, cell]));
  const found = links.filter(link => cells.has(link.cellId));
  if (!found[0]) throw new MuseError(trans.__('That cell is not in the notebook.'));
  const { cellId, line, output } = found[0];
  const cell = cells.get(cellId)!;
  const index = notebook.widgets.indexOf(cell);

  if (!panel.isVisible) app.shell.activateById(panel.id);
  notebook.mode = 'command';
  notebook.deselectAll();
  notebook.activeCellIndex = index;
  // JupyterLab's actions take a selection to be one unbroken range.
  const linked = new Set(found.map(link => link.cellId));
  let last = index;
  while (linked.has(notebook.widgets[last + 1]?.model.id ?? '')) last++;
  for (let other = index; last > index && other <= last; other++) {
    notebook.select(notebook.widgets[other]!);
  }
  await scrollTo(notebook, cell);
  if (output !== undefined) await revealOutput(cell, output);
  if (line === undefined) return;
  cell.inputHidden = false;
  await cell.ready;
  const text = cell.editor?.getLine(line - 1);
  if (text === undefined) return;
  const start = { line: line - 1, column: 0 };
  cell.editor?.setSelection({ start, end: { ...start, column: text.length } });
  cell.editor?.revealPosition(start);
}

/** Opens a file, given from the notebook's folder. */
export async function openFile(
  { app, documents, trans }: Services,
  panel: NotebookPanel,
  relative: string
): Promise<void> {
  const path = PathExt.join(PathExt.dirname(panel.context.path), relative);
  const missing = new MuseError(
    trans.__(
      'Cannot open %1: it is not among the files of this Jupyter server. If the kernel runs on another computer, it may be there.',
      relative
    )
  );
  if (relative.startsWith('/') || path.startsWith('../')) throw missing;
  const { type } = await documents.services.contents.get(path, { content: false }).catch(() => {
    throw missing;
  });
  const listed = type === 'directory' || BINARY.test(path);
  const viewer = VIEWERS.get(PathExt.extname(path).toLowerCase());
  if (hasPagePerDocument(app)) {
    if (listed) openPage(app, 'tree', type === 'directory' ? path : PathExt.dirname(path));
    else openPage(app, type === 'notebook' ? 'notebooks' : 'edit', path, viewer);
    return;
  }
  if (listed) {
    await app.commands.execute('filebrowser:go-to-path', { path });
    return;
  }
  // A viewer that is already open may hold an earlier version of a report.
  const context = documents.findWidget(path, viewer)?.context;
  if (context && !context.model.dirty) await context.revert();
  documents.openOrReveal(path, viewer);
}
