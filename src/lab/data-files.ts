import { Notification } from '@jupyterlab/apputils';
import { PathExt } from '@jupyterlab/coreutils';
import { FileBrowserModel, FileDialog } from '@jupyterlab/filebrowser';
import type { NotebookPanel } from '@jupyterlab/notebook';
import type { Contents } from '@jupyterlab/services';
import { messageOf, MuseError } from '../trace/errors';
import type { Draft } from '../ui/host';
import type { Services } from './controller';
import { hasPagePerDocument } from './pages';

/** What JupyterLab's upload throws when the user declines to overwrite, or to send a large file. */
const DECLINED = ['File not uploaded', 'Cancelled large file upload'];

/** Finds the data for a goal, and a notebook for it. Paths are from the server's root. */
export class DataFiles {
  constructor(private readonly services: Services) {}

  async pick(folder: string): Promise<string[]> {
    const { documents, translator, trans } = this.services;
    const { value } = await FileDialog.getOpenFiles({
      manager: documents,
      translator,
      title: trans.__('Choose data files'),
      label: trans.__('For a file that is not listed, drag it from your computer onto the panel.'),
      defaultPath: folder,
      filter: item => (item.type === 'notebook' ? null : {})
    });
    return this.pathsOf(value ?? []);
  }

  async check(paths: readonly string[]): Promise<string[]> {
    const { contents } = this.services.documents.services;
    return this.pathsOf(
      await Promise.all(paths.map(path => contents.get(path, { content: false })))
    );
  }

  /** Asks before it overwrites. Gives no path if the user declines. */
  async upload(file: File, folder: string): Promise<string[]> {
    const { documents, translator, trans } = this.services;
    const model = new FileBrowserModel({ manager: documents, translator, auto: false });
    try {
      await model.cd(`/${folder}`);
      return this.pathsOf([await model.upload(file, folder)]);
    } catch (error) {
      if (DECLINED.includes(error as string)) return [];
      if (error instanceof MuseError) throw error;
      throw new MuseError(
        trans.__(
          'Could not upload %1 (%2). Check that it is a file, and that you may write in this folder.',
          file.name,
          messageOf(error)
        )
      );
    } finally {
      model.dispose();
    }
  }

  /**
   * Makes and opens a Python notebook beside the first data file, under the first free name like
   * its own. Gives nothing if it opens on another page, to which it then carries the goal.
   */
  async newNotebook({ text, files }: Draft): Promise<NotebookPanel | undefined> {
    const { app, documents, trans } = this.services;
    const dataPath = files[0]!;
    const { contents, kernelspecs } = documents.services;
    const folder = PathExt.dirname(dataPath);
    const stem = PathExt.basename(dataPath).replace(/(?<=.)\.\w+(\.gz)?$/i, '');
    const listing = (await contents.get(folder)).content as Contents.IModel[];
    const taken = new Set(listing.map(item => item.name.toLowerCase()));
    let name = `${stem}.ipynb`;
    for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${stem}-${copy}.ipynb`;
    const untitled = await contents.newUntitled({ path: folder, type: 'notebook' });
    const { path } = await contents.rename(untitled.path, PathExt.join(folder, name));

    await kernelspecs.ready;
    const specs = kernelspecs.specs?.kernelspecs ?? {};
    const python = [specs[kernelspecs.specs?.default ?? ''], ...Object.values(specs)].find(
      spec => spec?.language.toLowerCase() === 'python'
    );
    const open = (): NotebookPanel =>
      documents.open(path, 'Notebook', python && { name: python.name }) as NotebookPanel;
    if (!hasPagePerDocument(app)) return open();

    const empty = await contents.get(path);
    const inputs = files.map(file => PathExt.relative(`/${folder}`, `/${file}`));
    empty.content.metadata.muse_goal = { text, inputs };
    await contents.save(path, empty);
    open();
    Notification.info(trans.__('%1 opens in a new tab. Press Start there.', name), {
      autoClose: 10_000
    });
  }

  private pathsOf(items: readonly Contents.IModel[]): string[] {
    const other = items.find(item => item.type !== 'file');
    if (other) {
      throw new MuseError(
        this.services.trans.__(
          '“%1” is not a data file. Choose a CSV, Excel or Parquet file.',
          other.name || '/'
        )
      );
    }
    return items.map(item => item.path);
  }
}
