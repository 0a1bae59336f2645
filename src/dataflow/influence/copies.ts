// Numbers that a person read off an output, and typed into a later cell.
import type { Expression } from '../ast';
import type { Influences } from './influence';

/** A line of a cell's output, and the numbers in it. */
export interface ShownLine {
  readonly text: string;
  readonly numbers: readonly number[];
}

/** Among more numbers than this, one equals a typed number by chance. */
const MOST_NUMBERS = 4;

const digitsOf = (value: number): number => value.toExponential().replace(/e.*|\D/g, '').length;

/** Round numbers and small whole ones are typed for many reasons. */
const isTelling = (value: number): boolean =>
  digitsOf(value) > 1 &&
  (Math.abs(value) >= 100 ? value % 50 !== 0 || value > 1000 : !Number.isInteger(value * 20));

function labelsIn(node: Expression): string[] {
  if (node.kind === 'call')
    return node.args.flatMap(one => (one.kind === 'call' ? [] : labelsIn(one)));
  if (node.kind === 'template') return node.parts.flatMap(labelsIn);
  const text = node.kind === 'constant' && typeof node.value === 'string' ? node.value : '';
  return /\p{L}[\p{L} ]*\p{L}/u.exec(text) ?? [];
}

export class Copies {
  private shows: { readonly labels: string[]; readonly influences: Influences }[] = [];
  private readonly shown: { readonly value: number; readonly influences: Influences }[] = [];

  /** Notes an expression that the running cell displays. A mere score is no setting. */
  show(node: Expression, all: Influences): void {
    const influences = all.filter(
      ({ reading, decides, into }) => reading.kind !== 'metric' || decides || into === 'rows'
    );
    this.shows.push({ labels: labelsIn(node), influences });
  }

  /** Finds what the cell displayed in its output: by its words, or as all that there is. */
  endCell(lines: readonly ShownLine[]): void {
    for (const { labels, influences } of this.shows.filter(one => one.influences.length > 0)) {
      const numbers = lines
        .filter(({ text }) =>
          labels.length > 0 ? labels.every(label => text.includes(label)) : this.shows.length === 1
        )
        .flatMap(line => line.numbers);
      if (numbers.length <= MOST_NUMBERS)
        this.shown.push(...numbers.map(value => ({ value, influences })));
    }
    this.shows = [];
  }

  /** What a typed number takes from the shown ones that round to it. */
  of(typed: number): Influences {
    const rounded = (value: number): number => Math.abs(Number(value.toPrecision(digitsOf(typed))));
    return this.shown
      .filter(({ value }) => isTelling(typed) && rounded(value) === Math.abs(typed))
      .flatMap(({ influences }) => influences);
  }
}
