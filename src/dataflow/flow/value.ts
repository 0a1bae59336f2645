import type { Block, Constant, Expression, Parameter } from '../ast';
import { hasRows, NO_ROWS, union } from './rows';
import type { Columns, Data, Fit, Lesson, Prediction, Rows, Split } from './types';

export type Mutable<T> = { -readonly [K in keyof T]: T[K] };

/** Something that went into a value: a lesson, or a model's output. */
export interface Mark {
  readonly lesson?: Lesson;
  readonly prediction?: Mutable<Prediction>;
  readonly given?: 'labels' | 'scores';
  /** The model whose output or coefficients these are. */
  readonly fit?: Mutable<Fit>;
  /** The only columns of the value that it went into. */
  readonly columns?: readonly string[];
}

export interface Scope {
  readonly names: Map<string, Value>;
  readonly parent?: Scope;
  globals?: readonly string[];
}

export interface Closure {
  readonly parameters: readonly Parameter[];
  readonly body: Block | Expression;
  readonly scope: Scope;
  readonly cellId: string;
  /** For code inside a string, the line of the string. */
  readonly line?: number;
}

export type Role = 'model' | 'transformer' | 'cluster' | 'oversampler' | 'undersampler' | 'inert';

/** Any object that can be fitted. */
export interface Estimator {
  readonly name: string;
  readonly role: Role;
  readonly search?: boolean;
  readonly quantile?: Fit['quantile'];
  /** What its cross-validation is told to measure, and how to split. */
  readonly scoring?: string;
  readonly splitter?: Splitter;
  /** The object that it tunes or wraps. */
  readonly inner?: Estimator;
  /** Data that is given when it is made, as in statsmodels. */
  readonly given?: { readonly x: Value; readonly y?: Value };
  fit?: Mutable<Fit>;
  /** What that fit was given, until a setting changes. The same again gives the same model. */
  recipe?: readonly unknown[];
  lesson?: Lesson;
  /** The model that a search's latest fit chose. To fit it again searches nothing. */
  best?: Estimator;
}

export type Splitter = Pick<Split, 'by' | 'random' | 'grouped' | 'folds' | 'testSize'>;

/** A condition that selects rows. */
export interface Mask {
  /** What it looks at, and the whole condition. */
  readonly axis: string;
  readonly key: string;
  readonly negated?: boolean;
  readonly missing?: boolean;
  readonly random?: boolean;
  /** The rows that it picks, if it asks for membership of them. */
  readonly members?: Rows;
}

/** The variable of a loop over `range`. */
export interface Counter {
  readonly lower?: Value;
  readonly upper: Value;
  readonly round: number;
  /** Whether it was multiplied, to step through the rows block by block. */
  readonly blocks?: boolean;
}

/** What is known of one Python object. Aliases share it, so a change in place reaches them all. */
export interface Value {
  rows: Rows;
  marks: readonly Mark[];
  columns?: Columns;
  /** A pandas or polars object, whose plain subscript names columns. */
  table?: boolean;
  /** One column. */
  series?: boolean;
  /** Any one of its rows, whose statistics say nothing of other rows. */
  single?: boolean;
  /** One row for each group of some other rows. */
  summary?: boolean;
  /** Rows that a statistic takes by group, or by a window along them. */
  by?: 'groups' | 'window';
  /** Whether its rows may lie along the second dimension. */
  transposed?: boolean;
  /** Predictions minus true values. */
  residual?: boolean;
  /** The object that a store to this one changes, and the columns of it. */
  view?: { readonly of: Value; readonly columns?: readonly string[] };
  indexer?: boolean;
  /** Names of columns, which the code does not spell out. */
  labels?: boolean;
  /** A file of named arrays, each with rows of its own. */
  archive?: boolean;
  mask?: Mask;

  constant?: Constant;
  /** The same for numbers that are computed in the same way. */
  symbol?: string;
  /** The rows of which it is the number, give or take a few. */
  lengthOf?: Rows;
  counter?: Counter;
  range?: Pick<Counter, 'lower' | 'upper'>;
  /** Rows cut into equal pieces: any one piece is held out from the others. */
  pieces?: Rows;

  /** A list's items or a dict's values, and a dict's keys. */
  items?: Value[];
  keys?: Value[];
  /** Whether `items` are only examples of what it holds. */
  open?: boolean;

  imported?: string;
  closure?: Closure;
  /** The members of a class of the notebook, or the attributes set on an object. */
  fields?: Map<string, Value>;
  /** The names of a class and of its bases. */
  lineage?: readonly string[];
  instanceOf?: Value;
  estimator?: Estimator;
  splitter?: Splitter;
  /** A step of TensorFlow 1 that trains this network when a session runs it. */
  trains?: Estimator;
}

export interface Call {
  /** The last part of the name, whatever its alias, and the full name of something imported. */
  readonly name: string;
  readonly path: string;
  /** The object of a method. */
  readonly subject?: Value;
  readonly args: readonly Value[];
  readonly keywords: ReadonlyMap<string, Value>;
}

/** The argument with one of these keywords, or else at this position. */
export function given(call: Call, at: number | undefined, ...names: string[]): Value | undefined {
  const name = names.find(keyword => call.keywords.has(keyword));
  const value = name ? call.keywords.get(name) : at === undefined ? at : call.args[at];
  return value?.constant === null ? undefined : value;
}

export const argumentsOf = (call: Call): Value[] => [...call.args, ...call.keywords.values()];

export const MAX_ITEMS = 64;
const MAX_MARKS = 48;
const NO_MARKS: readonly Mark[] = [];

export const blank = (more?: Partial<Value>): Value => ({
  rows: NO_ROWS,
  marks: NO_MARKS,
  ...more
});

/** A new object with the same data. */
export function derive(value: Value, more?: Partial<Value>): Value {
  const { rows, marks, columns, table, series, single, summary, by, residual, transposed } = value;
  return {
    rows,
    marks,
    columns,
    table,
    series,
    single,
    summary,
    by,
    residual,
    transposed,
    labels: value.labels,
    ...more
  };
}

/** Any one of a value's rows. */
export const oneOf = (value: Value): Value =>
  derive(value, { single: true, rows: { ...value.rows, gathered: true } });

const originOf = (mark: Mark): unknown => mark.prediction ?? mark.lesson ?? mark.fit;

export function addMarks(marks: readonly Mark[], more: readonly Mark[]): readonly Mark[] {
  if (marks === more || more.length === 0) return marks;
  if (marks.length === 0) return more;
  const all = [...marks];
  for (const mark of more) {
    const at = all.findIndex(known => originOf(known) === originOf(mark));
    const known = all[at]?.columns;
    if (at < 0) all.push(mark);
    else if (known && all[at] !== mark) {
      all[at] = { ...mark, columns: mark.columns && [...new Set([...known, ...mark.columns])] };
    }
  }
  // The first are where a fault starts, and the last are the likeliest to be used.
  all.splice(MAX_MARKS / 2, all.length - MAX_MARKS);
  return all;
}

export const marksOf = (values: readonly Value[]): readonly Mark[] =>
  values.reduce((marks, value) => addMarks(marks, value.marks), NO_MARKS);

/** A list or a tuple, which holds the rows of all its items. */
export function listOf(items: readonly Value[], open = false): Value {
  return {
    rows: union(items.map(item => item.rows)),
    marks: marksOf(items),
    items: items.slice(0, MAX_ITEMS),
    open: open || items.length > MAX_ITEMS
  };
}

/** The values inside nested lists and dicts. */
export function leavesOf(value: Value, depth = 3): Value[] {
  if (!value.items?.length || depth === 0) return [value];
  return value.items.flatMap(item => leavesOf(item, depth - 1)).slice(0, MAX_ITEMS);
}

/**
 * The first of these that holds rows of its own, rather than a summary of others. What came out of
 * an unknown call may be a mere number or date, so a summary goes before that.
 */
export function mainOf(values: readonly Value[]): Value | undefined {
  const data = values.filter(hasRows);
  const summary = data.find(value => value.summary);
  const isData = ({ table, series, rows }: Value): boolean =>
    !!table || !!series || rows.parts.some(({ source, split }) => source.stored || split);
  return data.find(value => !value.summary && (!summary || isData(value))) ?? summary;
}

export const textOf = (value: Value | undefined): string | undefined =>
  typeof value?.constant === 'string' ? value.constant : undefined;

export const numberOf = (value: Value | undefined): number | undefined =>
  typeof value?.constant === 'number' ? value.constant : undefined;

/** The texts in a text or a list of texts, if all are known. */
export function textsOf(value: Value | undefined): string[] | undefined {
  const texts = (value?.items ?? [value]).map(textOf);
  return !value?.open && texts.length > 0 && texts.every(text => text !== undefined)
    ? texts
    : undefined;
}

let symbols = 0;
const MAX_SYMBOL = 120;

/** The same for values that are surely equal. */
export function symbolOf(value: Value | undefined): string {
  if (!value) return '';
  if (value.constant !== undefined) return String(value.constant);
  if (!value.symbol || value.symbol.length > MAX_SYMBOL) value.symbol = `#${symbols++}`;
  return value.symbol;
}

export const isPredicted = (value: Value): boolean => value.marks.some(mark => mark.prediction);

export function dataOf({ rows, columns, marks }: Value): Data {
  return { rows, columns, lessons: marks.flatMap(mark => mark.lesson ?? []) };
}
