import type { Cell, ColumnCensus, Group, Row } from './measures';

/** What pandas reads as missing unless it is told otherwise. */
export const MISSING_MARKS: ReadonlySet<string> = new Set([
  ...['', 'NA', 'N/A', 'n/a', '#N/A', '#N/A N/A', '#NA', '<NA>', 'NULL', 'null', 'None'],
  ...['NaN', 'nan', '-NaN', '-nan', '1.#IND', '-1.#IND', '1.#QNAN', '-1.#QNAN']
]);

const NUMBER = /^[-+]?(?:[.,]?\d+(?:[.,'’\s]\d+)*\.?(?:e[-+]?\d+)?|inf(?:inity)?)$/i;
const DATE = /^(?:\d{1,4}([-/.])\d\d?\1\d{1,4}|\d\d?[-/. ]+\p{L}{3,9}[-/. ]+\d{2,4})(?:[ T,]|$)/u;

export type Kind = 'missing' | 'number' | 'date' | 'word';

export function textOf(cell: Cell | undefined): string {
  return `${cell ?? ''}`.trim();
}

export function kindOf(cell: Cell | undefined): Kind {
  const text = textOf(cell);
  if (MISSING_MARKS.has(text)) return 'missing';
  if (DATE.test(text)) return 'date';
  return NUMBER.test(text) ? 'number' : 'word';
}

/** The texts of the cells that hold anything. */
export function filled(row: Row): string[] {
  return row.map(textOf).filter(text => text !== '');
}

export function groupsOf(column: ColumnCensus, kind: Kind): Group[] {
  return column.groups.filter(group => kindOf(group.low) === kind);
}

export function total(items: readonly { readonly count: number }[]): number {
  return items.reduce((sum, item) => sum + item.count, 0);
}

/** How many of a column's values are not missing. */
export function present(column: ColumnCensus): number {
  return column.count - total(groupsOf(column, 'missing'));
}
