import { Dialog, Notification, showDialog } from '@jupyterlab/apputils';
import { PathExt } from '@jupyterlab/coreutils';
import { FileDialog } from '@jupyterlab/filebrowser';
import * as React from 'react';
import { placeOf } from '../run/place';
import { messageOf } from '../trace/errors';
import type { Host, NotebookDocument } from '../ui/host';
import type { Services } from './controller';

function download(href: string, name: string): void {
  Object.assign(document.createElement('a'), { href, download: name }).click();
}

/** It is downloaded, so it replaces nothing on the server and is where a mail can attach it. */
export async function exportReport(
  { trans }: Services,
  { session, notebook }: NotebookDocument
): Promise<void> {
  const [{ reportPage }, dossier] = await Promise.all([import('../ui/share'), session.dossier()]);
  const href = URL.createObjectURL(new Blob([reportPage(trans, dossier)], { type: 'text/html' }));
  download(href, `${placeOf(notebook.path).name}-report.html`);
  // A browser may ask where to save before it reads the address.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  Notification.success(
    trans.__(
      'The report is in your downloads. It holds the code and outputs, which may show rows of data.'
    ),
    { autoClose: 8000 }
  );
}

export async function scoreFile(
  { documents, translator, trans }: Services,
  { session, notebook }: NotebookDocument,
  follow: Host['follow']
): Promise<void> {
  const folder = PathExt.dirname(notebook.path);
  const { value } = await FileDialog.getOpenFiles({
    manager: documents,
    translator,
    title: trans.__('Score a new file'),
    label: trans.__(
      'Choose a file with the columns of the original. It need not have the one to predict.'
    ),
    defaultPath: folder,
    filter: item => (item.type === 'notebook' ? null : {})
  });
  if (!value) return;
  const tell = async (title: string, text: string, ...more: Dialog.IButton[]): Promise<string> => {
    const body = <p style={{ whiteSpace: 'pre-wrap', maxWidth: '60ch' }}>{text}</p>;
    const buttons = [Dialog.cancelButton({ label: trans.__('Close') }), ...more];
    return (await showDialog({ title, body, buttons })).button.label;
  };
  const [file, other] = value;
  const failure = trans.__('No predictions were made');
  if (file?.type !== 'file' || other)
    return void (await tell(failure, trans.__('Choose one CSV, Excel or Parquet file.')));

  const waiting = Notification.emit(trans.__('Scoring %1…', file.name), 'in-progress', {
    autoClose: false
  });
  const scored = await session
    .score(PathExt.relative(`/${folder}`, `/${file.path}`))
    .catch(messageOf)
    .finally(() => Notification.dismiss(waiting));
  if (typeof scored === 'string') return void (await tell(failure, scored));
  const save = Dialog.cancelButton({ label: trans.__('Download') });
  const open = Dialog.okButton({ label: trans.__('Open the predictions') });
  const chosen = await tell(trans.__('The predictions are ready'), scored.said, save, open);
  if (chosen === open.label) await follow([{ type: 'file', path: scored.path }]);
  if (chosen !== save.label) return;
  const href = await documents.services.contents.getDownloadUrl(PathExt.join(folder, scored.path));
  download(href, PathExt.basename(scored.path));
}
