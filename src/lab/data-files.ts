import { PathExt } from '@jupyterlab/coreutils';
import { FileBrowserModel, FileDialog } from '@jupyterlab/filebrowser';
import type { NotebookPanel } from '@jupyterlab/notebook';
import type { Contents } from '@jupyterlab/services';
import { messageOf, MuseError } from '../trace/errors';
import type { Services } from './controller';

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

  /** Makes and opens a Python notebook beside a data file, under the first free name like its own. */
  async newNotebook(dataPath: string): Promise<NotebookPanel> {
    const { documents } = this.services;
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
    return documents.open(path, 'Notebook', python && { name: python.name }) as NotebookPanel;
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
