import { PathExt } from '@jupyterlab/coreutils';
import type { Notebook as NotebookWidget, NotebookPanel } from '@jupyterlab/notebook';
import { UUID } from '@lumino/coreutils';
import * as z from 'zod';
import { loadParser } from '../dataflow/parser';
import { openSession, type Server } from '../jupyter/session';
import type { Warning } from '../monitor/warning';
import type { Settings } from '../run/view';
import type { ChatState, Draft, NotebookDocument } from '../ui/host';
import { Store } from '../ui/store';
import type { Services } from './controller';
import { Follower } from './follow';
import { Marks } from './marks';
import { LiveNotebook, type NotebookContext } from './notebook';
import { renewReports } from './open-reports';
import { RunNews } from './run-news';

const suggestionSchema = z.object({ text: z.string(), inputs: z.array(z.string()) });

/** The goal under `muse_goal` in a notebook's metadata, with which the form starts out. */
function suggestionOf({ model, path }: NotebookContext): Draft | undefined {
  const goal = suggestionSchema.safeParse(model.getMetadata('muse_goal')).data;
  const folder = PathExt.dirname(path);
  return goal && { text: goal.text, files: goal.inputs.map(input => PathExt.join(folder, input)) };
}

/** By a message, since timers wait 4 ms, and in a hidden tab up to a minute. */
function breathe(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise(resolve => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

/**
 * Lets keys and frames through, but not the tasks that JupyterLab has queued. After a long notebook
 * opens, those take as long as all of MUSE's own work.
 */
function breatheBriefly(): Promise<void> {
  if (!('scheduler' in globalThis)) return breathe();
  return scheduler.postTask(() => undefined, { priority: 'user-blocking' });
}

/** What the documents need of the panel. */
interface Panel {
  settings(): Settings;
  shown(): NotebookDocument | undefined;
  /** Whether a form has taken the place of the shown notebook's run. */
  isCovered(): boolean;
  /** Called when a document has ended because its notebook went to another folder. */
  onMoved(): void;
  showWarning(warning: Warning): void;
  showRun(notebook: NotebookPanel): void;
}

type Opened = NotebookDocument & { readonly news: RunNews; close(): void };

/**
 * One session for each open notebook, however many views it has. It ends with the document, or
 * when that moves to another folder.
 */
export class Documents {
  private readonly opening = new Map<NotebookContext, Promise<NotebookDocument>>();
  private readonly opened = new Map<NotebookContext, Opened>();

  constructor(
    private readonly server: Server,
    private readonly services: Services,
    private readonly panel: Panel
  ) {
    // Loaded while a notebook opens, each step would wait behind JupyterLab's long tasks.
    loadParser().catch(() => undefined);
  }

  find({ context }: NotebookPanel): NotebookDocument | undefined {
    return this.opened.get(context);
  }

  open(panel: NotebookPanel): Promise<NotebookDocument> {
    const { context } = panel;
    let opening = this.opening.get(context);
    if (!opening) {
      opening = this.create(panel);
      this.opening.set(context, opening);
      opening.catch(() => this.close(context));
      context.disposed.connect(this.close, this);
    }
    return opening;
  }

  recheck(): void {
    for (const { session } of this.opened.values()) session.recheck();
  }

  /** Looks again at the files that verdicts rest on. */
  refresh(): void {
    for (const { session } of this.opened.values()) void session.inquiry.refresh();
  }

  updateNews(): void {
    for (const { news } of this.opened.values()) news.update();
  }

  closeAll(): void {
    for (const context of this.opening.keys()) this.close(context);
  }

  private close(context: NotebookContext): void {
    this.opened.get(context)?.close();
    this.opened.delete(context);
    this.opening.delete(context);
  }

  private async create({ context, content }: NotebookPanel): Promise<NotebookDocument> {
    const { rendermime } = content;
    const [parser] = await Promise.all([loadParser(), context.ready]);
    if (context.isDisposed) throw new Error('The notebook was closed.');
    const { notebooks, trans } = this.services;
    const views = (): NotebookWidget[] =>
      notebooks.filter(view => view.context === context).map(view => view.content);
    const notebook = new LiveNotebook(context, views);
    let isOpening = true;
    const session = openSession({
      server: this.server,
      notebook,
      parser,
      settings: this.panel.settings,
      attended: true,
      breathe: () => (isOpening ? breatheBriefly() : breathe()),
      kernel: async () => {
        // `ready` would wait for ever if the user has chosen no kernel.
        await context.sessionContext.initialize();
        return context.sessionContext.session?.kernel ?? null;
      }
    });
    const marks = new Marks(session, views, trans, this.panel.showWarning);
    notebooks.widgetAdded.connect(marks.redraw, marks);
    const folder = PathExt.dirname(context.path);
    const onPath = (): void => {
      if (PathExt.dirname(context.path) === folder) return session.renamed();
      this.close(context);
      this.panel.onMoved();
    };
    context.pathChanged.connect(onPath);
    renewReports(session, this.services.documents, folder);
    const { contents } = this.services.documents.services;
    const isShown = (): boolean => this.panel.shown()?.session === session;
    const follower = new Follower(session, context, contents, trans, isShown);
    const watched = {
      run: () => session.runViews.at(-1),
      name: () => PathExt.basename(context.path),
      isShown: () => isShown() && !this.panel.isCovered(),
      show: () => this.panel.showRun(notebooks.find(view => view.context === context)!)
    };
    const news = new RunNews(watched, trans);
    session.subscribe(() => news.update());
    const document = {
      news,
      id: UUID.uuid4(),
      session,
      notebook,
      rendermime,
      suggestion: suggestionOf(context),
      chat: new Store<ChatState>({ text: '', anchors: [] }),
      close: () => {
        notebooks.widgetAdded.disconnect(marks.redraw, marks);
        context.pathChanged.disconnect(onPath);
        news.withdraw();
        follower.dispose();
        marks.dispose();
        session.dispose();
        notebook.dispose();
      }
    };
    this.opened.set(context, document);
    await session.load();
    isOpening = false;
    return document;
  }
}
