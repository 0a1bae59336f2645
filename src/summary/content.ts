import { hashText } from '../trace/hash';
import type { Cell } from '../workspace/notebook';
import { outputText } from '../workspace/outputs';
import type { Card } from './card';

const cellDigests = new WeakMap<Cell, string>();

/** Identifies a chunk's content. Execution counts are no part of it. */
export function digestOf(card: Card, cells: readonly Cell[]): string {
  const digests = cells.map(cell => {
    const digest =
      cellDigests.get(cell) ??
      hashText(JSON.stringify([cell.id, cell.source, outputText(cell.outputs)]));
    cellDigests.set(cell, digest);
    return digest;
  });
  return hashText([card.status, ...digests].join());
}

export function cellsOf(card: Card, cells: readonly Cell[]): Cell[] {
  const ids = new Set(card.cellIds);
  return cells.filter(cell => ids.has(cell.id));
}

/** A scorer that a model or a person wrote is short. MUSE's own is hundreds of lines. */
const PASTED_SCORER = /^(def score_file\(path\):\n)(?:(?: {4}.*)?\n){200,}/m;

/** A cell's code for a model to read, which would learn nothing from MUSE's own. */
export function ownSource({ source }: Pick<Cell, 'source'>): string {
  const note =
    "    ...  # MUSE's own code: checks the file, calls predict_rows and saves the result";
  return source.replace(PASTED_SCORER, `$1${note}\n\n`);
}

/** The start and the end of a text. No word is cut, since half a secret would not be masked. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  const start = text.slice(0, length * 0.6).replace(/\S{1,500}$/, '');
  const end = text.slice(-length * 0.4).replace(/^\S{1,500}/, '');
  return `${start}\n[…]\n${end}`;
}
