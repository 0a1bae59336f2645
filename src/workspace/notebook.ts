import * as z from 'zod';
import { Outage, messageOf } from '../trace/errors';
import { hashText } from '../trace/hash';

export type MimeBundle = Record<string, unknown>;

/** An output as in nbformat 4, with multi-line text joined into one string. */
export type Output =
  | { output_type: 'stream'; name: string; text: string }
  | { output_type: 'display_data'; data: MimeBundle; metadata: object }
  | {
      output_type: 'execute_result';
      data: MimeBundle;
      metadata: object;
      execution_count: number | null;
    }
  | { output_type: 'error'; ename: string; evalue: string; traceback: string[] };

/** What a cell's metadata holds under `muse`. */
export const cellMetadataSchema = z.object({
  run: z.string(),
  stage: z.string(),
  role: z.enum(['heading', 'setup', 'step', 'findings']),
  title: z.string()
});
export type CellMetadata = z.infer<typeof cellMetadataSchema>;

/**
 * What a notebook's metadata holds under `muse`. `dir` is a name in the notebook's folder, and
 * the notebook reflects that run's events up to `seq`.
 */
export const notebookMetadataSchema = z.object({
  runs: z.array(
    z.object({ id: z.string(), dir: z.string().regex(/^[^/]*\.muse$/), seq: z.number() })
  ),
  /** The user's reason for dismissing a warning, by the warning's key. */
  dismissed: z.record(z.string(), z.string()).optional()
});
export type NotebookMetadata = z.infer<typeof notebookMetadataSchema>;

/** A snapshot of a cell. An adapter returns the same object until the cell changes. */
export interface Cell {
  readonly id: string;
  readonly type: 'code' | 'markdown' | 'raw';
  readonly source: string;
  readonly outputs: readonly Output[];
  readonly executionCount: number | null;
  readonly muse?: CellMetadata;
  /** It has the tag by which Jupyter's tools know that its error is meant. */
  readonly meantToFail?: true;
}

export function isMeantToFail(tags: unknown): true | undefined {
  return (Array.isArray(tags) && tags.includes('raises-exception')) || undefined;
}

/** Whether it is the cell with which a run applies its model to a new file. */
export function scoresFiles({ source }: Pick<Cell, 'source'>): boolean {
  return /^def score_file\(/m.test(source);
}

/** That cell's code, with no file named for it to score. */
export function withoutNewFile({ source }: Pick<Cell, 'source'>): string {
  return source.replace(/^NEW_FILE\s*=.*/m, 'NEW_FILE = None');
}

const hashes = new WeakMap<Cell, string>();

export function sourceHash(cell: Cell): string {
  if (!hashes.has(cell)) hashes.set(cell, hashText(cell.source));
  return hashes.get(cell)!;
}

export interface NewCell {
  readonly id: string;
  readonly type: Cell['type'];
  readonly source: string;
  /** Absent for a person's cell that a version brings back. */
  readonly muse?: CellMetadata;
}

/** A new cell's metadata. The long scoring cell is folded to its first line, which names the file. */
export function metadataOf(cell: NewCell): {
  muse?: CellMetadata;
  jupyter?: { source_hidden: true };
} {
  const { type, source, muse } = cell;
  const isFolded = muse && type === 'code' && scoresFiles(cell) && source.startsWith('NEW_FILE');
  return { ...(muse && { muse }), ...(isFolded && { jupyter: { source_hidden: true } }) };
}

/** What an adapter throws when a save fails. */
export function unsaved(error: unknown): Outage {
  return new Outage(
    `The notebook could not be saved (${messageOf(error)}). Its last saved version is intact. Check that the disk has room and can be written to, and then try again.`
  );
}

/** A notebook, addressed by cell id. No change moves the user's cursor, selection or scroll. */
export interface Notebook {
  /** The path from the server's root, with forward slashes. It changes on a rename. */
  readonly path: string;
  /** The language of its code, if its metadata names one. */
  readonly language: string | undefined;
  cells(): readonly Cell[];
  cell(id: string): Cell | undefined;
  /** Inserts after the cell `after`, or at the top for null. */
  insert(cell: NewCell, after: string | null): void;
  /** Replaces a cell's source, and its metadata if given. */
  update(id: string, source: string, muse?: CellMetadata): void;
  remove(id: string): void;
  /** Shows outputs, as untrusted content. Does nothing if the cell is gone. */
  setOutputs(id: string, outputs: readonly Output[], count: number | null | 'running'): void;
  metadata(): NotebookMetadata | undefined;
  setMetadata(metadata: NotebookMetadata): void;
  /** The text of the .ipynb file as the notebook now stands. */
  serialize(): string;
  save(): Promise<void>;
  /** Calls back after any change to the cells or the metadata. Returns the way to unsubscribe. */
  subscribe(listener: () => void): () => void;
}
