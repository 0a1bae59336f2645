import type { Cell } from '@jupyterlab/cells';
import { type INotebookTracker, type Notebook, NotebookActions } from '@jupyterlab/notebook';
import type { Kernel } from '@jupyterlab/services';
import { markNext, probeNextCell } from '../jupyter/session';
import { isPython } from '../monitor/checker';
import type { Session } from '../run/view';
import type { Card } from '../summary/card';
import { cardsByCell } from '../ui/warnings/select';
import type { Documents } from './documents';

/** The cells that one action sends: its notebook's cards, and the card of the last cell so far. */
interface Batch {
  readonly cardOf: ReadonlyMap<string, Card>;
  last?: Card;
}

/**
 * Has the kernel measure the cells that a person runs, in the notebooks that the panel has shown.
 * A snapshot goes ahead of each action's first cell and each new chunk, so that a check never has
 * to wait for a long cell.
 */
export function watchExecutions(notebooks: INotebookTracker, documents: Documents): void {
  const onPythonCell =
    (act: (kernel: Kernel.IKernelConnection, session: Session, cellId: string) => void) =>
    (_: unknown, { notebook, cell }: { notebook: Notebook; cell: Cell }): void => {
      const panel = notebooks.find(({ content }) => content === notebook);
      const document = panel && documents.find(panel);
      const kernel = panel?.sessionContext.session?.kernel;
      if (!document || !kernel || cell.model?.type !== 'code') return;
      if (isPython(document.notebook.language)) act(kernel, document.session, cell.model.id);
    };
  const batches = new Map<Session, Batch>();
  const batchOf = (session: Session): Batch => {
    if (!batches.has(session)) {
      // The cards are read once, since each cell that is sent would have them built again.
      batches.set(session, { cardOf: cardsByCell(session.cards()) });
      window.setTimeout(() => batches.delete(session));
    }
    return batches.get(session)!;
  };
  // The signal comes just before the cell is sent, so nothing here may wait.
  NotebookActions.executionScheduled.connect(
    onPythonCell((kernel, session, cellId) => {
      session.setApart();
      probeNextCell(kernel);
      const batch = batchOf(session);
      const card = batch.cardOf.get(cellId);
      if (card && card !== batch.last) markNext(kernel);
      batch.last = card ?? batch.last;
    })
  );
  NotebookActions.executed.connect(onPythonCell((_, session) => void session.measure()));
}
