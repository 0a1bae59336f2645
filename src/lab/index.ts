import {
  ILayoutRestorer,
  type JupyterFrontEnd,
  type JupyterFrontEndPlugin
} from '@jupyterlab/application';
import { ICommandPalette } from '@jupyterlab/apputils';
import { IEditorLanguageRegistry } from '@jupyterlab/codemirror';
import { IDocumentManager } from '@jupyterlab/docmanager';
import { IFileBrowserFactory } from '@jupyterlab/filebrowser';
import { ILauncher } from '@jupyterlab/launcher';
import { INotebookTracker } from '@jupyterlab/notebook';
import { ISettingRegistry } from '@jupyterlab/settingregistry';
import { ITranslator, nullTranslator } from '@jupyterlab/translation';
import { addCommands } from './commands';
import { showOnOwnPage } from './pages';
import { MusePanel } from './panel';

const ID = 'jupyterlab-muse:plugin';

/** Only this file, the commands and the empty panel load with the page. */
const plugin: JupyterFrontEndPlugin<void> = {
  id: ID,
  description: 'A data-science agent that explains each stage of its work.',
  autoStart: true,
  requires: [INotebookTracker, IDocumentManager],
  optional: [
    ITranslator,
    ISettingRegistry,
    ILayoutRestorer,
    ICommandPalette,
    IFileBrowserFactory,
    IEditorLanguageRegistry,
    ILauncher
  ],
  activate(
    app: JupyterFrontEnd,
    notebooks: INotebookTracker,
    documents: IDocumentManager,
    hostTranslator: ITranslator | null,
    registry: ISettingRegistry | null,
    restorer: ILayoutRestorer | null,
    palette: ICommandPalette | null,
    browsers: IFileBrowserFactory | null,
    languages: IEditorLanguageRegistry | null,
    launcher: ILauncher | null
  ) {
    const translator = hostTranslator ?? nullTranslator;
    const trans = translator.load('jupyterlab_muse');
    const panel = new MusePanel(trans, async () => {
      const [{ Controller }, settings] = await Promise.all([
        import('./controller'),
        registry?.load(ID)
      ]);
      return new Controller({
        app,
        notebooks,
        documents,
        browsers,
        languages,
        settings,
        translator,
        trans
      });
    });
    app.shell.add(panel, 'right', { rank: 50, type: 'MUSE' });
    restorer?.add(panel, panel.id);
    addCommands(app, panel, notebooks, trans, palette, browsers);
    launcher?.add({
      command: 'muse:start-analysis',
      category: translator.load('jupyterlab').__('Other'),
      // The first tile would lend its icon to the whole category.
      rank: 1
    });
    showOnOwnPage(app, notebooks);
    app.serviceManager.contents.fileChanged.connect((_, { type, oldValue, newValue }) => {
      const [from, to] = [oldValue?.path, newValue?.path];
      if (type !== 'rename' || !from || !to?.endsWith('.ipynb')) return;
      void import('./renames').then(({ followRename }) =>
        followRename(app.serviceManager, trans, from, to)
      );
    });
  }
};

export default plugin;
