import type { Cell } from '@jupyterlab/cells';
import { type INotebookTracker, type Notebook, NotebookActions } from '@jupyterlab/notebook';
import type { Kernel } from '@jupyterlab/services';
import { probeNextCell } from '../jupyter/session';
import { isPython } from '../monitor/checker';
import type { Session } from '../run/view';
import type { Documents } from './documents';

/** Has the kernel measure the cells that a person runs, in the notebooks that the panel has shown. */
export function measureExecutions(notebooks: INotebookTracker, documents: Documents): void {
  const onPythonCell =
    (act: (kernel: Kernel.IKernelConnection, session: Session) => void) =>
    (_: unknown, { notebook, cell }: { notebook: Notebook; cell: Cell }): void => {
      const panel = notebooks.find(({ content }) => content === notebook);
      const document = panel && documents.find(panel);
      const kernel = panel?.sessionContext.session?.kernel;
      if (!document || !kernel || cell.model?.type !== 'code') return;
      if (isPython(document.notebook.language)) act(kernel, document.session);
    };
  // The signal comes just before the cell is sent, so nothing here may wait.
  NotebookActions.executionScheduled.connect(onPythonCell(probeNextCell));
  NotebookActions.executed.connect(onPythonCell((_, session) => void session.measure()));
}
