import type { Expression, Statement } from './ast';
import type { Value } from './values';

export interface Argument {
  readonly keyword?: string;
  readonly value: Value;
}

/** One thing that a cell's code does. */
export interface Operation {
  /**
   * `attribute` reads one, `set` gives a name a constant or a list of texts, `store` sets columns
   * of a table, `filter` selects rows by a condition, `show` is a cell's last expression, and
   * `define` makes a function or a class.
   */
  readonly kind:
    'call' | 'attribute' | 'set' | 'store' | 'filter' | 'show' | 'define' | 'import' | 'magic';
  /** The last part of the name, whatever its alias: `read_csv`, `fit`. */
  readonly name: string;
  /** The full name of something imported: `pandas.read_csv`. */
  readonly imported?: string;
  /** The object of a method, attribute, store or filter, or the value set or shown. */
  readonly subject?: Value;
  readonly args: readonly Argument[];
  /** For code in one of the notebook's functions, the line that calls the function. */
  readonly line: number;
  readonly inFunction: boolean;
  readonly code: string;
  /** Absent for a magic. In a function, it may be another cell's. */
  readonly node?: Expression | Statement;
  /** Whether its result is assigned, passed on or put in place, rather than only shown. */
  readonly kept: boolean;
}

/** The argument with one of these keywords, or else at this position. */
export function argument(
  { args }: Pick<Operation, 'args'>,
  position: number | undefined,
  ...keywords: string[]
): Value | undefined {
  const named = args.find(arg => arg.keyword !== undefined && keywords.includes(arg.keyword));
  const placed = position === undefined ? undefined : args[position];
  return (named ?? (placed?.keyword === undefined ? placed : undefined))?.value;
}
