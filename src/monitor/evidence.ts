import type { Line } from '../summary/card';
import type { Cell } from '../workspace/notebook';

/** A piece of evidence that leads to a cell, and to its line if one is given. */
export const fact = (text: string, { cellId, line }: { cellId: string; line?: number }): Line => ({
  text,
  links: [{ type: 'cell', cellId, line }]
});

export const factAt = (cell: Cell, line: number, text: string): Line =>
  fact(text, { cellId: cell.id, line });

export const factInFile = (text: string, path: string): Line => ({
  text,
  links: [{ type: 'file', path }]
});
