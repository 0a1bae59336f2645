import profilingSource from '../../../python_kernel_helpers/profiling.py';
import relationsSource from '../../../python_kernel_helpers/relations.py';
import { MuseError } from '../../trace/errors';
import type { Planning } from '../context';
import type { ReadPlan } from '../reader';
import { recall } from '../recall';

const PROFILING = { name: 'profiling', source: profilingSource };
const RELATIONS = { name: 'relations', source: relationsSource };

/** A class of the target. */
export type Label = string | number | boolean;

/** A change to one column that learns nothing from other rows, and so may come before the split. */
export type Repair =
  | { kind: 'retype'; to: 'string' | 'float' }
  | { kind: 'blanks'; values: string[] }
  /** `wide` is for full-width digits. Each step is a pattern and its replacement. */
  | { kind: 'number'; wide: boolean; steps: [string, string][] }
  | { kind: 'innerDate'; pattern: string }
  | { kind: 'spellings'; variants: [string, string][] }
  | { kind: 'fold' }
  | { kind: 'seconds' }
  | { kind: 'infinite' }
  | { kind: 'sentinels'; values: number[] };

export type DatePart = 'year' | 'month' | 'day' | 'day_of_week' | 'day_of_year' | 'hour';

/** A column as it is after its repairs, among the rows that are not copies. */
export type Column = {
  name: string;
  repairs: Repair[];
  filled: number;
  distinct: number;
  /** Each value and its count, commonest first. Empty when there are many. */
  classes: [Label, number][];
} & (
  | {
      type: 'number';
      min: number;
      max: number;
      integer: boolean;
      /** The share of rows that are one more than the row before. */
      counting: number;
      sorted: boolean;
      /** The share of rows that hold the commonest value. */
      modeShare: number;
      skew: number;
      /** Null if there are negative values. */
      logSkew: number | null;
      /** Whether some values lie very far from the rest. */
      extreme: boolean;
    }
  | { type: 'text'; words: number; coded: boolean; ascii: boolean }
  | { type: 'date'; days: number; middle: number; parts: DatePart[] }
);

export interface Profile {
  rows: number;
  duplicates: number;
  /** Whether chance cannot explain them. With few combinations of values, equal rows are no copies. */
  areCopies: boolean;
  /** Columns of lists or records, which are not among `columns`. */
  nested: string[];
  columns: Column[];
}

/** The first term's operator is its sign. */
export type Formula = [operator: string, column: string][];

export interface Timeline {
  name: string;
  /** The strength of its rank correlation with the rows' order, and with the target. */
  order: number;
  drift: number;
  /** The share of rows that a split by time would hold out. */
  lateShare: number;
  /** Whether the target varies within the test period and within each fold. */
  everyPeriodVaries: boolean;
  /** Empty for a single series, and null if the rows are no series. */
  seriesKeys: string[] | null;
}

export interface Entity {
  name: string;
  /** Rows whose value was seen before. */
  repeats: number;
  /** The share of the target's variance that rows with one value have in common. */
  targetLikeness: number;
  /** Other columns that never change within one value. */
  fixedTraits: number;
  fewestPerClass: number | null;
  /** Replaces scores in `Relations.alone` when the rows are split by this entity. */
  alone: [string, number][];
}

export interface Relations {
  /** How well each column predicts the target by itself, from 0 (chance) to 1. */
  alone: [string, number][];
  formulas: Formula[];
  durations: [start: string, end: string][];
  times: Timeline[];
  entities: Entity[];
}

/** A pandas frame. A Series is a frame of one column. */
export interface Frame<Cell = number> {
  index: Label[];
  columns: Label[];
  data: Cell[][];
}

const PACKAGES = new Map([
  ['pandas', 'pandas'],
  ['sklearn', 'scikit-learn'],
  ['matplotlib', 'matplotlib']
]);

export async function requireLibraries({ kernel, signal }: Planning): Promise<void> {
  const modules = [...PACKAGES.keys()];
  const missing = await kernel.call<string[]>(PROFILING, 'missing_libraries', { modules }, signal);
  if (missing.length === 0) return;
  const names = missing.map(module => PACKAGES.get(module));
  throw new MuseError(
    `The built-in analyst needs ${names.join(' and ')}, which this kernel does not have. ` +
      `Run \`%pip install ${names.join(' ')}\` in a cell, then resume.`
  );
}

export function measureColumns(context: Planning, { call, stamp }: ReadPlan): Promise<Profile> {
  return recall(context, ['profile', stamp, call], () =>
    context.kernel.call(PROFILING, 'profile', { call }, context.signal)
  );
}

export function measureRelations(
  context: Planning,
  { stamp }: ReadPlan,
  args: { source: string; target: string; classify: boolean; times: string[]; entities: string[] }
): Promise<Relations> {
  return recall(context, ['relate', stamp, args], () =>
    context.kernel.call(RELATIONS, 'relate', args, context.signal)
  );
}

export function readVariable<T>({ kernel, signal }: Planning, name: string): Promise<T> {
  return kernel.call(PROFILING, 'variable', { name }, signal);
}
