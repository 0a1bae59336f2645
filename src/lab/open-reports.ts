import { PathExt } from '@jupyterlab/coreutils';
import type { IDocumentManager } from '@jupyterlab/docmanager';
import type { Contents } from '@jupyterlab/services';
import type { NotebookSession } from '../run/session';

/** Brings a file's tabs up to date, or closes them if it is gone. Unsaved edits are left alone. */
async function renew(documents: IDocumentManager, path: string): Promise<void> {
  const context = documents.findWidget(path, null)?.context;
  if (!context) return;
  const folder = await documents.services.contents.get(PathExt.dirname(path));
  const file = (folder.content as Contents.IModel[]).find(one => one.path === path);
  if (context.isDisposed || context.model.dirty) return;
  if (!file) await documents.closeFile(path);
  else if (file.last_modified !== context.contentsModel?.last_modified) await context.revert();
}

/**
 * JupyterLab does not watch the disk, so a report's tab would go on showing a score that a revision
 * has replaced or withdrawn. This lasts as long as the session.
 */
export function renewReports(
  session: NotebookSession,
  documents: IDocumentManager,
  folder: string
): void {
  let known: ReadonlyMap<string, string> | undefined;
  const update = (): void => {
    const run = session.runViews.at(-1);
    if (!run || run.state.reports === known) return;
    // On the way back to a version, the trace is ahead of the files.
    if (session.steering.view.moving?.status === 'working') return;
    const { reports } = run.state;
    const earlier = known ?? reports;
    known = reports;
    for (const name of new Set([...earlier.keys(), ...reports.keys()])) {
      if (reports.get(name) === earlier.get(name)) continue;
      // A tab stays as it is if the server cannot be asked.
      renew(documents, PathExt.join(folder, run.dir, name)).catch(() => undefined);
    }
  };
  for (const source of [session, session.steering]) source.subscribe(update);
}
