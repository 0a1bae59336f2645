import type { ICellModel } from '@jupyterlab/cells';
import type { DocumentRegistry } from '@jupyterlab/docregistry';
import type { INotebookModel, Notebook as NotebookWidget } from '@jupyterlab/notebook';
import { Signal } from '@lumino/signaling';
import { MuseError } from '../trace/errors';
import { metadataOf, notebookMetadataSchema, unsaved } from '../workspace/notebook';
import type {
  Cell,
  CellMetadata,
  NewCell,
  Notebook,
  NotebookMetadata,
  Output
} from '../workspace/notebook';
import { LiveCell } from './live-cell';
import { beforeInsert, beforeRemove, holdScroll } from './steady';

export type NotebookContext = DocumentRegistry.IContext<INotebookModel>;

/** Earlier versions of the format do not save cell ids. */
const MINOR_WITH_IDS = 5;

/** An open notebook, read and changed through its model. The views are only kept from moving. */
export class LiveNotebook implements Notebook {
  private readonly listeners = new Set<() => void>();
  private live = new Map<ICellModel, LiveCell>();
  private byId = new Map<string, LiveCell>();
  private snapshots: readonly Cell[] = [];
  private stale = true;
  private announcing = false;
  private saving: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly context: NotebookContext,
    private readonly views: () => readonly NotebookWidget[]
  ) {
    context.model.cells.changed.connect(this.reindex, this);
    context.model.metadataChanged.connect(this.changed, this);
    this.reindex();
  }

  get path(): string {
    return this.context.path;
  }

  get language(): string | undefined {
    const { model } = this.context;
    return model.getMetadata('kernelspec')?.language || model.defaultKernelLanguage || undefined;
  }

  cells(): readonly Cell[] {
    if (this.stale) {
      const next = [...this.live.values()].map(cell => cell.snapshot);
      const same =
        next.length === this.snapshots.length &&
        next.every((cell, index) => cell === this.snapshots[index]);
      if (!same) this.snapshots = next;
      this.stale = false;
    }
    return this.snapshots;
  }

  cell(id: string): Cell | undefined {
    return this.byId.get(id)?.snapshot;
  }

  insert(cell: NewCell, after: string | null): void {
    const { id, type, source } = cell;
    const index = after === null ? 0 : this.indexOf(after) + 1;
    const { sharedModel } = this.context.model;
    for (const view of this.steadyViews()) beforeInsert(view, index);
    // Kept out of the undo history, so that Undo still takes back what the user last did.
    sharedModel.transact(
      () =>
        sharedModel.insertCell(index, {
          id,
          cell_type: type,
          source,
          metadata: metadataOf(cell)
        }),
      false
    );
  }

  update(id: string, source: string, muse?: CellMetadata): void {
    const cell = this.existing(id);
    this.steadyViews();
    cell.setSource(source);
    if (muse) cell.model.setMetadata('muse', muse);
  }

  remove(id: string): void {
    if (!this.byId.has(id)) return;
    const index = this.indexOf(id);
    const { sharedModel } = this.context.model;
    for (const view of this.steadyViews()) beforeRemove(view, index);
    sharedModel.transact(() => sharedModel.deleteCell(index), false);
  }

  setOutputs(id: string, outputs: readonly Output[], count: number | null | 'running'): void {
    this.steadyViews();
    this.byId.get(id)?.showOutputs(outputs, count);
  }

  metadata(): NotebookMetadata | undefined {
    return notebookMetadataSchema.safeParse(this.context.model.getMetadata('muse')).data;
  }

  setMetadata(metadata: NotebookMetadata): void {
    const { model } = this.context;
    if (model.sharedModel.nbformat_minor < MINOR_WITH_IDS) {
      Object.assign(model.sharedModel, { nbformat_minor: MINOR_WITH_IDS });
    }
    model.setMetadata('muse', metadata);
  }

  serialize(): string {
    return JSON.stringify(this.context.model.sharedModel.toJSON(), null, 1) + '\n';
  }

  save(): Promise<void> {
    // The server saves a shared notebook itself. A save from here would race with that, and
    // JupyterLab would then ask the user about a change on disk.
    if (this.context.model.collaborative) return Promise.resolve();
    // One at a time: JupyterLab takes a save that overlaps another for a change on disk.
    const saved = this.saving.then(() => this.context.save());
    this.saving = saved.catch(() => undefined);
    return saved.catch((error: unknown) => {
      throw unsaved(error);
    });
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  dispose(): void {
    Signal.disconnectReceiver(this);
    this.live.forEach(cell => cell.dispose());
    this.live.clear();
    this.byId.clear();
    this.listeners.clear();
  }

  private existing(id: string): LiveCell {
    const cell = this.byId.get(id);
    if (!cell) throw new MuseError(`The notebook has no cell ${id}. It may have been deleted.`);
    return cell;
  }

  private indexOf(id: string): number {
    return [...this.live.values()].indexOf(this.existing(id));
  }

  private steadyViews(): readonly NotebookWidget[] {
    const views = this.views();
    views.forEach(holdScroll);
    return views;
  }

  private reindex(): void {
    const earlier = this.live;
    this.live = new Map();
    for (const model of this.context.model.cells) {
      this.live.set(model, earlier.get(model) ?? new LiveCell(model, () => this.changed()));
      earlier.delete(model);
    }
    earlier.forEach(cell => cell.dispose());
    this.byId = new Map([...this.live].map(([model, cell]) => [model.id, cell]));
    this.changed();
  }

  /** Listeners hear once of all that one action changed, and never see it half done. */
  private changed(): void {
    this.stale = true;
    if (this.announcing) return;
    this.announcing = true;
    queueMicrotask(() => {
      this.announcing = false;
      this.listeners.forEach(listener => listener());
    });
  }
}
