import { Notification } from '@jupyterlab/apputils';
import { PathExt } from '@jupyterlab/coreutils';
import { FileBrowserModel, FileDialog } from '@jupyterlab/filebrowser';
import type { NotebookPanel } from '@jupyterlab/notebook';
import type { Contents } from '@jupyterlab/services';
import { request } from '../jupyter/server';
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
    const { app, documents } = this.services;
    const dataPath = files[0]!;
    const { contents } = documents.services;
    const folder = PathExt.dirname(dataPath);
    const stem = PathExt.basename(dataPath).replace(/(?<=.)\.\w+(\.gz)?$/i, '');
    const path = await this.create('notebook', folder, stem);
    if (!hasPagePerDocument(app)) return this.openInPython(path);

    const empty = await contents.get(path);
    const inputs = files.map(file => PathExt.relative(`/${folder}`, `/${file}`));
    empty.content.metadata.muse_goal = { text, inputs };
    await contents.save(path, empty);
    await this.openInPython(path);
  }

  /** The example gets a new folder each time, so that no file of the user's is ever in its way. */
  async openExample(parent: string): Promise<void> {
    const { contents, serverSettings } = this.services.documents.services;
    const files: Record<string, string> = await (await request(serverSettings, 'example')).json();
    const folder = await this.create('directory', parent, 'muse-example');
    for (const [name, content] of Object.entries(files)) {
      await contents.save(PathExt.join(folder, name), { type: 'file', format: 'text', content });
    }
    const notebook = Object.keys(files).find(name => name.endsWith('.ipynb'))!;
    await this.openInPython(PathExt.join(folder, notebook));
  }

  /** Makes an empty notebook or folder under the first free name like `stem`, and gives its path. */
  private async create(
    type: 'notebook' | 'directory',
    folder: string,
    stem: string
  ): Promise<string> {
    const { contents } = this.services.documents.services;
    const listing = (await contents.get(folder)).content as Contents.IModel[];
    const taken = new Set(listing.map(item => item.name.toLowerCase()));
    const ending = type === 'notebook' ? '.ipynb' : '';
    let name = stem + ending;
    for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${stem}-${copy}${ending}`;
    // Unlike a save, a rename fails if the name has been taken since.
    const untitled = await contents.newUntitled({ path: folder, type });
    return (await contents.rename(untitled.path, PathExt.join(folder, name))).path;
  }

  private async openInPython(path: string): Promise<NotebookPanel | undefined> {
    const { app, documents, trans } = this.services;
    const { kernelspecs } = documents.services;
    await kernelspecs.ready;
    const specs = kernelspecs.specs?.kernelspecs ?? {};
    const python = [specs[kernelspecs.specs?.default ?? ''], ...Object.values(specs)].find(
      spec => spec?.language.toLowerCase() === 'python'
    );
    const panel = documents.open(path, 'Notebook', python && { name: python.name });
    if (!hasPagePerDocument(app)) return panel as NotebookPanel;
    const name = PathExt.basename(path);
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
