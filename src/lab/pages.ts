// Jupyter Notebook gives each document a browser tab of its own, where JupyterLab has one for all.
import { LabShell, type JupyterFrontEnd } from '@jupyterlab/application';
import { URLExt } from '@jupyterlab/coreutils';
import type { INotebookTracker } from '@jupyterlab/notebook';

export function hasPagePerDocument(app: JupyterFrontEnd): boolean {
  return !(app.shell instanceof LabShell);
}

/** By its address, since a notebook's page has neither the viewers nor the file browser. */
export function openPage(
  app: JupyterFrontEnd,
  kind: 'tree' | 'notebooks' | 'edit',
  path: string,
  factory?: string
): void {
  const url = URLExt.join(
    app.serviceManager.serverSettings.baseUrl,
    kind,
    URLExt.encodeParts(path)
  );
  window.open(url + (factory ? URLExt.objectToQueryString({ factory }) : ''), '_blank', 'noopener');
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
