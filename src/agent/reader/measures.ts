import columns from '../../../python_kernel_helpers/table_columns.py';
import groups from '../../../python_kernel_helpers/table_groups.py';
import rows from '../../../python_kernel_helpers/table_rows.py';
import strays from '../../../python_kernel_helpers/table_strays.py';
import subtotals from '../../../python_kernel_helpers/table_subtotals.py';
import totals from '../../../python_kernel_helpers/table_totals.py';
import source from '../../../python_kernel_helpers/tables.py';
import type { Helper } from '../../workspace/kernel';

/** The types below describe what this helper returns. Rows are numbered from 0. */
export const TABLES: Helper = {
  name: 'tables',
  source,
  imports: [
    { name: 'table_rows', source: rows },
    { name: 'table_columns', source: columns },
    { name: 'table_groups', source: groups },
    { name: 'table_strays', source: strays },
    { name: 'table_subtotals', source: subtotals },
    { name: 'table_totals', source: totals }
  ]
};

export type Cell = string | number | boolean;
export type Row = readonly Cell[];

export interface Peek {
  /** The first bytes, inside any gzip, one character each. */
  readonly start: string;
  readonly gzip: boolean;
  /** The files inside a zip archive. */
  readonly members: readonly string[];
  /** Libraries that the kernel lacks. */
  readonly missing: readonly string[];
}

export interface Ends {
  readonly head: readonly Row[];
  /** The last rows that hold anything, with their numbers. */
  readonly tail: readonly (readonly [number, Row])[];
}

export interface Lines extends Ends {
  readonly delimiter: string | null;
  readonly spaced: boolean;
}

export interface TextFile extends Lines {
  readonly encoding: string;
  readonly bom: boolean;
  /** A word whose letters depend on the encoding. */
  readonly accented: string | null;
  /** Whether lines end in a bare carriage return, which throws off pandas' count of rows. */
  readonly returns: boolean;
}

export interface Sheet {
  readonly name: string;
  readonly head: readonly Row[];
}

export interface LoadedSheet extends Ends {
  /** Whether it is the workbook's first. */
  readonly first: boolean;
  /** The first formulas of each column whose results were not saved. */
  readonly uncomputed: readonly (readonly [column: number, row: number])[];
}

/** The rows that sum or average others. A `doubtful` one may do so by chance, or be a measure of its own. */
export interface Totals {
  readonly sure: readonly number[];
  readonly doubtful: readonly number[];
}

export interface ParquetFile {
  readonly rows: number;
  readonly names: Row;
  readonly types: Readonly<Record<string, string>>;
  /** The columns that hold text. Only they are in the census. */
  readonly text: readonly string[];
  readonly index: 'counts' | 'named' | 'other';
}

/** Values that differ only in their digits, or a workbook's cells of one type. */
export interface Group {
  readonly native?: 'integer' | 'fraction' | 'date' | 'other';
  readonly count: number;
  /** The first and the last value in alphabetical order. */
  readonly low: string;
  readonly high: string;
}

export type DateOrder = 'day-first' | 'month-first' | 'year-first';

export interface DateReading {
  readonly order: DateOrder | 'fixed';
  readonly format: string;
  readonly failed: number;
  readonly failure: string | null;
  readonly years: readonly [number, number] | null;
}

/** Values that look like dates of one layout, and what each possible format makes of them. */
export interface DateGroup {
  readonly count: number;
  readonly example: string;
  /** A value whose first two numbers differ, so that their order matters. */
  readonly telling: string | null;
  /** How many different offsets from UTC occur, with "none" as one. */
  readonly zones: number;
  readonly readings: readonly DateReading[];
}

export interface ColumnCensus {
  readonly count: number;
  /** Free text has too many groups to list, so their counts may not add up to `count`. */
  readonly groups: readonly Group[];
  readonly dates: readonly DateGroup[];
  /** The positions among the data rows that a merged cell reaches down to. They count as filled. */
  readonly merged: readonly number[];
}

export interface OddRows {
  readonly count: number;
  /** The first few. */
  readonly rows: readonly number[];
}

export interface Census {
  /** Lines that pandas passes over by itself. */
  readonly blank: OddRows;
  /** Rows of empty cells. */
  readonly empty: OddRows;
  /** Repeats of the header, all listed. */
  readonly header: OddRows;
  readonly short: OddRows;
  /** Rows with values beyond the last column. */
  readonly long: OddRows;
  /** How many rows follow the table. */
  readonly after: number;
  readonly widest: number;
  /** Whether the columns describe a sample. The odd rows are always all counted. */
  readonly sampled: boolean;
  readonly columns: readonly ColumnCensus[];
}
