import { Notification } from '@jupyterlab/apputils';
import type { ServiceManager } from '@jupyterlab/services';
import type { TranslationBundle } from '@jupyterlab/translation';
import { connect } from '../jupyter/server';
import { beside, checksDir, renameInTrace } from '../run/renaming';
import { messageOf } from '../trace/errors';
import { notebookMetadataSchema } from '../workspace/notebook';

/** Brings along what MUSE finds by a notebook's name, whether or not the notebook is open. */
export async function followRename(
  { contents, serverSettings }: ServiceManager.IManager,
  trans: TranslationBundle,
  from: string,
  to: string
): Promise<void> {
  const checks = (path: string): string => beside(path, checksDir(path));
  if (await contents.get(checks(from), { content: false }).catch(() => undefined)) {
    await contents.rename(checks(from), checks(to)).catch((error: unknown) => {
      const text = trans.__('Earlier checks stayed in %1. %2', checks(from), messageOf(error));
      Notification.warning(text, { autoClose: false });
    });
  }
  // A notebook or trace that cannot be read says so when it is opened.
  const notebook = await contents.get(to, { content: true }).catch(() => undefined);
  const { runs = [] } =
    notebookMetadataSchema.safeParse(notebook?.content?.metadata?.muse).data ?? {};
  await Promise.allSettled(runs.map(run => renameInTrace(connect(serverSettings), run, from, to)));
}
