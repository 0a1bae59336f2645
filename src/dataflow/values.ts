import type { Constant, StatementOf } from './ast';

/** What the code alone tells about a value. Nothing is known of `{}`. */
export interface Value {
  /** A path counts as its text. */
  readonly constant?: Constant;
  /** The items of a list or tuple that is written out. */
  readonly items?: readonly Value[];
  /** The full name of something imported, such as `pandas.read_csv`. */
  readonly imported?: string;
  /** A function that the notebook defines, and the source of its cell. */
  readonly definition?: StatementOf<'function'>;
  readonly source?: string;
  /** The full names of the classes that it is, or holds, an instance of, outermost first. */
  readonly classes?: readonly string[];
  /** A pandas or polars table, or a part of one. */
  readonly table?: boolean;
  /** The names by which it was taken from a table, or from something that may be one. */
  readonly columns?: readonly string[];
  /** The result of a comparison, which selects rows. */
  readonly mask?: boolean;
}

export const UNKNOWN: Value = {};

export function textOf(value: Value | undefined): string | undefined {
  return typeof value?.constant === 'string' ? value.constant : undefined;
}

/** The texts in a text or a list of texts, if all are known. */
export function textsOf(value: Value | undefined): string[] | undefined {
  const texts = (value?.items ?? [value]).map(textOf);
  return texts.length > 0 && texts.every(text => text !== undefined) ? texts : undefined;
}

/** A value that holds the instances of all of these. */
export function holding(values: readonly (Value | undefined)[]): Value {
  if (!values.some(value => value?.classes?.length)) return UNKNOWN;
  return { classes: [...new Set(values.flatMap(value => value?.classes ?? []))] };
}

function sameList<T>(
  a: readonly T[] | undefined,
  b: readonly T[] | undefined,
  same: (a: T, b: T) => boolean = Object.is
): boolean {
  return a === b || (a?.length === b?.length && a!.every((item, at) => same(item, b![at]!)));
}

export function sameValue(a: Value | undefined, b: Value | undefined): boolean {
  if (a === b || !a || !b) return a === b;
  return (
    a.constant === b.constant &&
    a.imported === b.imported &&
    a.definition === b.definition &&
    a.table === b.table &&
    a.mask === b.mask &&
    sameList(a.classes, b.classes) &&
    sameList(a.columns, b.columns) &&
    sameList(a.items, b.items, sameValue)
  );
}

/** What is known of a value that is one or the other. Undefined is a name that is not bound. */
export function either(a: Value | undefined, b: Value | undefined): Value {
  if (!a || !b || sameValue(a, b)) return a ?? b ?? UNKNOWN;
  return a.table && b.table ? { table: true } : UNKNOWN;
}

/** A longer text is no path or name, and a cell could otherwise double one without end. */
const MAX_TEXT = 4096;

/** Texts and whole numbers written one after the other, if all are known. */
export function concatenate(parts: readonly Value[]): Value {
  const known = parts.every(part => textOf(part) !== undefined || Number.isInteger(part.constant));
  const constant = known ? parts.map(part => part.constant).join('') : undefined;
  return constant === undefined || constant.length > MAX_TEXT ? UNKNOWN : { constant };
}

/** Paths joined as Python does: an absolute one drops those before it. */
export function joinPaths(parts: readonly Value[]): Value {
  const texts = textsOf({ items: parts });
  if (!texts) return UNKNOWN;
  const constant = texts.reduce((path, part) =>
    part.startsWith('/') || path === '' || path === '.'
      ? part
      : `${path.replace(/\/$/, '')}/${part}`
  );
  return concatenate([{ constant }]);
}

export const lastName = (dotted: string): string => dotted.slice(dotted.lastIndexOf('.') + 1);
