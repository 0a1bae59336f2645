import type { JupyterFrontEnd } from '@jupyterlab/application';
import { Notification } from '@jupyterlab/apputils';
import type { IEditorLanguageRegistry } from '@jupyterlab/codemirror';
import { PathExt } from '@jupyterlab/coreutils';
import type { IDocumentManager } from '@jupyterlab/docmanager';
import type { IFileBrowserFactory } from '@jupyterlab/filebrowser';
import type { INotebookTracker, NotebookPanel } from '@jupyterlab/notebook';
import type { ISettingRegistry } from '@jupyterlab/settingregistry';
import type { ITranslator, TranslationBundle } from '@jupyterlab/translation';
import { ReactWidget } from '@jupyterlab/ui-components';
import * as React from 'react';
import '../../style/app.css';
import type { Severity } from '../monitor/rule';
import { connect } from '../jupyter/session';
import type { Warning } from '../monitor/warning';
import type { ScratchView } from '../run/inquiry-view';
import { DEFAULT_SETTINGS, type RunView, type Settings } from '../run/view';
import type { Level, Link } from '../summary/card';
import { messageOf, MuseError } from '../trace/errors';
import type { Driver } from '../trace/events';
import { App } from '../ui/app';
import { setLevel } from '../ui/host';
import type { Host, NotebookDocument, PanelState } from '../ui/host';
import { Models } from '../ui/models';
import { Store } from '../ui/store';
import { cardsByCell, isFlagged, NO_CARD, placeOf } from '../ui/warnings/select';
import { Asking, orNotify } from './asking';
import { Documents } from './documents';
import { offerDrags } from './drags';
import { acceptDrops } from './drops';
import { watchExecutions } from './executions';
import { keepFocus } from './focus';
import { Goals } from './goals';
import { exportReport, scoreFile } from './handover';
import { openFile, revealCells } from './links';
import { Pressing } from './pressing';
import { offerReview } from './review';
import type { Spot } from './spots';

export interface Services {
  readonly app: JupyterFrontEnd;
  readonly notebooks: INotebookTracker;
  readonly documents: IDocumentManager;
  readonly browsers: IFileBrowserFactory | null;
  readonly languages: IEditorLanguageRegistry | null;
  readonly settings?: ISettingRegistry.ISettings;
  readonly translator: ITranslator;
  readonly trans: TranslationBundle;
}

/** Joins the panel to the application. It lives as long as the page. */
export class Controller implements Host {
  readonly state: Store<PanelState>;
  readonly models: Models;
  readonly trans: TranslationBundle;
  readonly languages: IEditorLanguageRegistry | null;
  readonly widget: ReactWidget;
  readonly asking: Asking;
  readonly goals: Goals;
  readonly pressing: Pressing;
  private readonly documents: Documents;
  private shown: NotebookPanel | null = null;
  private lastWarning?: string;

  constructor(private readonly services: Services) {
    const { app, notebooks, settings } = services;
    const server = connect(app.serviceManager.serverSettings);
    this.trans = services.trans;
    this.languages = services.languages;
    this.models = new Models(server.catalog);
    this.documents = new Documents(server, services, {
      settings: () => this.settings,
      shown: () => (this.state.value.visible ? this.document : undefined),
      isCovered: () => !!(this.state.value.settingUp || this.state.value.composing),
      onMoved: () => void this.showCurrent(),
      showWarning: warning =>
        void app.commands.execute('muse:show-panel').then(() => this.showWarning(warning)),
      showRun: panel => void orNotify(() => this.showRun(panel))
    });
    let level = this.settings.defaultLevel;
    this.state = new Store<PanelState>({
      visible: false,
      level,
      cardLevels: new Map(),
      rulesOff: this.settings.rulesOff.length
    });
    this.goals = new Goals(services, this.state, this.documents);
    this.widget = ReactWidget.create(<App host={this} />);
    this.widget.addClass('muse-App');

    const asking = (this.asking = new Asking(services, this.state, panel => this.showOn(panel)));
    const show = (): Promise<unknown> => app.commands.execute('muse:show-panel');
    this.pressing = new Pressing(this.widget.node, this.state, this.trans, show);
    keepFocus(this.widget.node);
    offerDrags(this.widget.node);
    acceptDrops(this.widget.node, this.trans, {
      data: paths => void this.goals.addFiles(paths),
      uploads: files => void this.goals.upload(files),
      askFiles: paths => void asking.ask(() => asking.targets.files(paths)),
      askCells: cells => void asking.ask(() => asking.targets.cells(cells)),
      ask: anchor => void asking.ask(() => asking.targets.inPanel(anchor))
    });
    watchExecutions(notebooks, this.documents);
    app.serviceManager.contents.fileChanged.connect(() => this.documents.refresh());
    // Another program may have changed a file meanwhile.
    window.addEventListener('focus', () => this.documents.refresh());
    this.state.subscribe(() => this.documents.updateNews());
    document.addEventListener('visibilitychange', () => this.documents.updateNews());
    notebooks.currentChanged.connect(() => void this.showCurrent());
    notebooks.activeCellChanged.connect(this.describeCurrent, this);
    settings?.changed.connect(() => {
      this.state.set({ rulesOff: this.settings.rulesOff.length });
      this.documents.recheck();
      if (level !== this.settings.defaultLevel) {
        setLevel(this.state, (level = this.settings.defaultLevel));
      }
    });
    window.addEventListener('pagehide', () => this.documents.closeAll());
    window.addEventListener('pageshow', () => void this.showCurrent());
  }

  get document(): NotebookDocument | undefined {
    const panel = this.services.notebooks.currentWidget;
    return panel ? this.documents.find(panel) : undefined;
  }

  /** The run that the commands act on. */
  get run(): RunView | undefined {
    return this.document?.session.view.runs.at(-1);
  }

  perFrame(listener: () => void): () => void {
    let isDue = false;
    return () => {
      if (isDue) return;
      isDue = true;
      requestAnimationFrame(() => {
        isDue = false;
        listener();
      });
    };
  }

  setVisible(visible: boolean): void {
    this.state.set({ visible });
    void this.showCurrent();
  }

  async follow(links: readonly Link[]): Promise<void> {
    const panel = this.services.notebooks.currentWidget;
    const [first] = links;
    if (!panel || !first) return;
    const cells = links.filter(link => link.type === 'cell');
    await orNotify(async () => {
      if (cells.length > 0) await revealCells(this.services, panel, cells);
      else if (first.type === 'file') await openFile(this.services, panel, first.path);
    });
  }

  exportReport(): Promise<void> {
    const panel = this.services.notebooks.currentWidget;
    return orNotify(async () => {
      if (panel) await exportReport(this.services, await this.documents.open(panel));
    });
  }

  scoreFile(): Promise<void> {
    const { services, document } = this;
    return orNotify(async () => {
      if (document) await scoreFile(services, document, links => this.follow(links));
    });
  }

  copyCell(cell: ScratchView): Promise<void> {
    return this.asking.copyCell(cell);
  }

  verifyEverything(): Promise<void> {
    return this.asking.verifyEverything();
  }

  async nextWarning(severity?: Severity): Promise<void> {
    await this.showCurrent();
    await this.document?.session.caughtUp();
    const all = this.document?.session.view.checks.warnings.filter(isFlagged) ?? [];
    const flagged = severity ? all.filter(one => one.severity === severity) : all;
    const next =
      flagged[flagged.findIndex(({ key }) => key === this.lastWarning) + 1] ?? flagged[0];
    if (!next) {
      Notification.info(this.trans.__('There is no open warning to go to.'), { autoClose: 4000 });
      return;
    }
    // A report would open over the notebook, which is too much for a step through the list.
    if (!next.file) await this.follow([placeOf(next)]);
    this.showWarning(next);
  }

  /** Asks why the warning at a spot is no problem. A cell or a card stands for its first warning. */
  dismissWarning(spot: Spot): Promise<void> {
    return this.asking.steer(spot, async ({ session }, revised, cardId) => {
      const { cards, checks } = session.view;
      const cardOf = cardsByCell(cards);
      const warning = checks.warnings
        .filter(isFlagged)
        .find(({ key, cellId }) =>
          revised.type === 'warning' ? key === revised.key : cardOf.get(cellId)?.id === cardId
        );
      if (!warning) throw new MuseError(this.trans.__('There is no open warning here.'));
      this.showWarning(warning);
      this.state.set({ dismissing: { key: warning.key, reason: '' }, focus: 'reason' });
    });
  }

  async review(): Promise<void> {
    await this.showCurrent();
    const session = this.document?.session;
    if (session && !session.view.reviewing) await offerReview(session, this);
  }

  pickFiles(): Promise<void> {
    return this.goals.pickFiles();
  }

  openExample(): Promise<void> {
    return this.goals.openExample();
  }

  start(driver: Driver): Promise<void> {
    return this.goals.start(driver);
  }

  private get settings(): Required<Settings> & { defaultLevel: Level } {
    const chosen = this.services.settings?.composite ?? {};
    const rulesOff = Object.entries(chosen.rulesOff ?? {}).flatMap(([id, off]) => (off ? id : []));
    return { ...DEFAULT_SETTINGS, defaultLevel: 2, ...chosen, rulesOff };
  }

  private showWarning({ key, cellId }: Warning): void {
    const view = this.document?.session.view;
    // A request for the keyboard that nothing takes up would be met later, while the user types.
    if (!view?.checks.warnings.some(warning => warning.key === key && isFlagged(warning))) return;
    const card = cardsByCell(view.cards).get(cellId);
    this.lastWarning = key;
    this.state.set({
      composing: false,
      reading: true,
      chatLarge: false,
      pinnedCard: card?.id ?? NO_CARD,
      focus: `warning ${key}`
    });
  }

  private async showRun(panel: NotebookPanel): Promise<void> {
    await this.showOn(panel);
    const focus = this.run?.status === 'waiting' ? 'question' : 'header';
    this.state.set({ composing: false, settingUp: false, focus });
  }

  private async showOn(panel: NotebookPanel): Promise<NotebookDocument> {
    const { app, notebooks } = this.services;
    if (panel !== notebooks.currentWidget) {
      app.shell.activateById(panel.id);
      // The tracker follows the keyboard, which a notebook takes on the next frame.
      await new Promise(requestAnimationFrame);
    }
    await app.commands.execute('muse:show-panel');
    await this.showCurrent();
    return this.documents.open(panel);
  }

  /** A notebook gets its session only once the panel shows it. */
  private async showCurrent(): Promise<void> {
    if (!this.state.value.visible) return;
    const panel = this.services.notebooks.currentWidget;
    if (panel !== this.shown) {
      this.shown?.title.changed.disconnect(this.describeCurrent, this);
      panel?.title.changed.connect(this.describeCurrent, this);
      this.shown = panel;
      this.goals.turned();
      this.state.set({
        document: panel ? (this.documents.find(panel) ?? 'opening') : undefined,
        cardLevels: new Map(),
        reading: false,
        chatLarge: false,
        pinnedCard: undefined,
        dismissing: undefined,
        composing: false,
        correcting: false,
        formProblem: undefined
      });
    }
    this.describeCurrent();
    if (!panel) return;
    try {
      const document = await this.documents.open(panel);
      if (panel === this.shown) this.state.set({ document });
    } catch (error) {
      if (panel === this.shown) {
        this.state.set({ document: undefined, formProblem: messageOf(error) });
      }
    }
  }

  private describeCurrent(): void {
    if (!this.state.value.visible) return;
    const panel = this.services.notebooks.currentWidget;
    this.state.set({
      notebookName: panel ? PathExt.basename(panel.context.path) : undefined,
      activeCellId: panel?.content.activeCell?.model?.id
    });
  }
}
