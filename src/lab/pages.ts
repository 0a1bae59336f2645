// Jupyter Notebook gives each document a browser tab of its own, where JupyterLab has one for all.
import { LabShell, type JupyterFrontEnd } from '@jupyterlab/application';
import type { INotebookTracker } from '@jupyterlab/notebook';

export function hasPagePerDocument(app: JupyterFrontEnd): boolean {
  return !(app.shell instanceof LabShell);
}

/** Such a page has no side bar to find the panel in, so a notebook with a goal or a run shows it. */
export function showOnOwnPage(app: JupyterFrontEnd, notebooks: INotebookTracker): void {
  if (!hasPagePerDocument(app)) return;
  notebooks.widgetAdded.connect(async (_, { context }) => {
    await Promise.all([app.restored, context.ready]);
    if (['muse', 'muse_goal'].some(key => context.model.getMetadata(key))) {
      await app.commands.execute('muse:show-panel');
    }
  });
}
