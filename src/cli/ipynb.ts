import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { MuseError, messageOf } from '../trace/errors';
import {
  type Cell,
  type CellMetadata,
  type NewCell,
  type Notebook,
  type NotebookMetadata,
  type Output,
  cellMetadataSchema,
  isMeantToFail,
  metadataOf,
  notebookMetadataSchema,
  unsaved
} from '../workspace/notebook';
import { joinOutput } from '../workspace/outputs';
import { type StoredCell, type StoredNotebook, parseNotebook } from './nbformat';

const EMPTY = {
  nbformat: 4,
  metadata: {
    kernelspec: { name: 'python3', display_name: 'Python 3', language: 'python' },
    language_info: { name: 'python' }
  },
  cells: []
};

/** A notebook file, in the server's root folder. Whatever MUSE does not know of is kept as it is. */
export class IpynbNotebook implements Notebook {
  readonly path: string;
  private readonly snapshots = new WeakMap<StoredCell, Cell>();
  private readonly listeners = new Set<() => void>();
  private saving: Promise<void> = Promise.resolve();

  private constructor(
    private readonly file: string,
    private readonly content: StoredNotebook
  ) {
    this.path = basename(file);
  }

  static parse(file: string, text: string): IpynbNotebook {
    return new IpynbNotebook(file, parseNotebook(text));
  }

  /** Opens the file, or an empty notebook if there is none yet. */
  static async open(file: string): Promise<IpynbNotebook> {
    try {
      return IpynbNotebook.parse(file, new TextDecoder().decode(await readFile(file)));
    } catch (error) {
      if ((error as { code?: string }).code === 'ENOENT') {
        return IpynbNotebook.parse(file, JSON.stringify(EMPTY));
      }
      throw new MuseError(`${file} was left as it is. ${messageOf(error)}`);
    }
  }

  get language(): string | undefined {
    const { kernelspec, language_info: info } = this.content.metadata;
    return kernelspec?.language || info?.name || undefined;
  }

  /** The name of the kernel that it was saved with. */
  get kernelName(): string | undefined {
    return this.content.metadata.kernelspec?.name ?? undefined;
  }

  cells(): readonly Cell[] {
    return this.content.cells.map(cell => this.snapshot(cell));
  }

  cell(id: string): Cell | undefined {
    const stored = this.content.cells[this.indexOf(id)];
    return stored && this.snapshot(stored);
  }

  insert(added: NewCell, after: string | null): void {
    const { id, type, source } = added;
    const code = type === 'code' && { outputs: [], execution_count: null };
    const cell = { id, cell_type: type, source, metadata: metadataOf(added), ...code };
    this.content.cells.splice(after === null ? 0 : this.indexOf(after) + 1, 0, cell);
    this.changed();
  }

  update(id: string, source: string, muse?: CellMetadata): void {
    this.change(id, cell => ({ source, metadata: { ...cell.metadata, ...(muse && { muse }) } }));
  }

  remove(id: string): void {
    this.content.cells = this.content.cells.filter(cell => cell.id !== id);
    this.changed();
  }

  setOutputs(id: string, outputs: readonly Output[], count: number | null | 'running'): void {
    this.change(id, () => ({ outputs, execution_count: count === 'running' ? null : count }));
  }

  metadata(): NotebookMetadata | undefined {
    return notebookMetadataSchema.safeParse(this.content.metadata.muse).data;
  }

  setMetadata(muse: NotebookMetadata): void {
    this.content.metadata.muse = muse;
    this.changed();
  }

  serialize(): string {
    const cells = this.content.cells.map(cell => ({
      ...cell,
      source: this.snapshot(cell).source.match(/[^\n]*\n|[^\n]+/g) ?? []
    }));
    // Cell ids came with nbformat 4.5.
    return `${JSON.stringify({ ...this.content, nbformat_minor: 5, cells }, null, 1)}\n`;
  }

  /** Replaces the file in one step, so that a crash leaves the old one whole. */
  save(): Promise<void> {
    const write = async (): Promise<void> => {
      const draft = `${this.file}.saving`;
      try {
        await writeFile(draft, this.serialize());
        await rename(draft, this.file);
      } catch (error) {
        await rm(draft).catch(() => undefined);
        throw unsaved(error);
      }
    };
    return (this.saving = this.saving.then(write, write));
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private indexOf(id: string): number {
    return this.content.cells.findIndex(cell => cell.id === id);
  }

  private change(id: string, changes: (cell: StoredCell) => Partial<StoredCell>): void {
    const index = this.indexOf(id);
    const cell = this.content.cells[index];
    if (cell) this.content.cells[index] = { ...cell, ...changes(cell) };
    this.changed();
  }

  private snapshot(stored: StoredCell): Cell {
    if (!this.snapshots.has(stored)) {
      this.snapshots.set(stored, {
        id: stored.id,
        type: stored.cell_type,
        source: [stored.source].flat().join(''),
        outputs: (stored.outputs ?? []).map(joinOutput),
        executionCount: stored.execution_count ?? null,
        muse: cellMetadataSchema.safeParse(stored.metadata.muse).data,
        meantToFail: isMeantToFail(stored.metadata.tags)
      });
    }
    return this.snapshots.get(stored)!;
  }

  private changed(): void {
    for (const listener of this.listeners) listener();
  }
}
