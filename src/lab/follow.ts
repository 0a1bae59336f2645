import { Notification } from '@jupyterlab/apputils';
import { PathExt } from '@jupyterlab/coreutils';
import type { Contents } from '@jupyterlab/services';
import type { TranslationBundle } from '@jupyterlab/translation';
import { Signal } from '@lumino/signaling';
import type { Session } from '../run/view';
import { notebookMetadataSchema } from '../workspace/notebook';
import type { NotebookContext } from './notebook';

const CHECK_MS = 2000;

/** Keeps a notebook, while the panel shows it, in step with what other tabs do to it and its runs. */
export class Follower {
  private timer?: ReturnType<typeof setTimeout>;
  private disposed = false;
  /** When the file had last changed at the last look that had nothing left to do. */
  private seen?: string;
  private warning?: string;

  constructor(
    private readonly session: Session,
    private readonly context: NotebookContext,
    private readonly contents: Contents.IManager,
    private readonly trans: TranslationBundle,
    private readonly isShown: () => boolean
  ) {
    context.fileChanged.connect(this.withdraw, this);
    this.schedule();
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.timer);
    this.context.fileChanged.disconnect(this.withdraw, this);
    this.withdraw();
  }

  private schedule(): void {
    if (!this.disposed) this.timer = setTimeout(() => void this.look(), CHECK_MS);
  }

  private async look(): Promise<void> {
    if (this.isShown() && !document.hidden) {
      // A look that fails is made up for by the next.
      await this.compare().catch(() => undefined);
      await this.session.look();
    }
    this.schedule();
  }

  /** Loads another tab's save, unless that would lose edits or cells that only this tab has. */
  private async compare(): Promise<void> {
    const { context, contents, session, trans } = this;
    // With real-time collaboration every tab is live already.
    if (context.model.collaborative || session.busy) return;
    const known = context.contentsModel?.last_modified;
    const { last_modified: modified } = await contents.get(context.path, { content: false });
    if (modified === known || modified === this.seen) return;
    const file = await contents.get(context.path, { content: true, hash: true });
    const isOwn = file.hash === context.contentsModel?.hash;
    if (this.disposed || session.busy || known !== context.contentsModel?.last_modified) return;
    this.seen = modified;
    const [here, there] = [context.model.getMetadata('muse'), file.content.metadata.muse].map(
      muse => notebookMetadataSchema.safeParse(muse).data
    );
    if (isOwn || !(here ?? there)) return;
    const name = PathExt.basename(context.path);
    const isOlder = here?.runs.some(
      ({ id, seq }) => !there?.runs.some(run => run.id === id && run.seq >= seq)
    );
    if (isOlder) {
      this.warn(
        trans.__(
          '%1 was saved elsewhere without part of the analysis. This tab has all of it.',
          name
        ),
        trans.__('Save this version'),
        () => context.save()
      );
    } else if (context.model.dirty) {
      this.warn(
        trans.__('%1 has a newer version from another tab. Saving here would replace it.', name),
        trans.__('Drop my edits and load it'),
        () => context.revert()
      );
    } else {
      await this.load();
    }
  }

  /** A load replaces every cell when its reply comes, so what was typed until then is put back. */
  private async load(): Promise<void> {
    const { sharedModel } = this.context.model;
    const typed = new Map<string, { before: string; source: string; cell_type: string }>();
    const listener = {};
    for (const cell of sharedModel.cells) {
      const { id, cell_type, source: before } = cell;
      cell.changed.connect((_, { sourceChange }) => {
        if (sourceChange) typed.set(id, { before, source: cell.source, cell_type });
      }, listener);
    }
    await this.context.revert().finally(() => Signal.disconnectReceiver(listener));
    for (const [id, { before, ...cell }] of typed) {
      const at = sharedModel.cells.findIndex(other => other.id === id);
      const loaded = sharedModel.cells[at];
      if (loaded?.source === before) loaded.setSource(cell.source);
      else sharedModel.insertCell(loaded ? at + 1 : sharedModel.cells.length, cell);
    }
  }

  private warn(message: string, label: string, act: () => Promise<void>): void {
    this.withdraw();
    // JupyterLab reports a save or a load that fails.
    const callback = (): void => void act().catch(() => undefined);
    this.warning = Notification.warning(message, {
      autoClose: false,
      actions: [{ label, callback }]
    });
  }

  private withdraw(): void {
    if (this.warning) Notification.dismiss(this.warning);
    this.warning = undefined;
  }
}
