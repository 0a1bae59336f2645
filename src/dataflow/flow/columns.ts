import type { Columns, Place } from './types';
import { addMarks, derive, type Mark, type Value } from './value';

/** Beyond this, a table's columns are no longer followed by name. */
const MAX_NAMED = 200;

export const ALL_COLUMNS: Columns = { rest: true, dropped: [], named: [], derived: new Map() };

const merged = (a: readonly string[], b: readonly string[]): string[] => [...new Set([...a, ...b])];

function without(marks: readonly Mark[], gone: (column: string) => boolean): readonly Mark[] {
  if (!marks.some(mark => mark.columns)) return marks;
  return marks.flatMap(mark => {
    const columns = mark.columns?.filter(column => !gone(column));
    return columns?.length === 0 ? [] : { ...mark, columns };
  });
}

/** Marks that no longer say which columns they went into. */
export const spread = (marks: readonly Mark[]): readonly Mark[] =>
  marks.some(mark => mark.columns) ? marks.map(mark => ({ ...mark, columns: undefined })) : marks;

export function keepColumns(value: Value, named: readonly string[], series: boolean): Value {
  const marks = without(value.marks, column => !named.includes(column));
  const { derived } = value.columns ?? ALL_COLUMNS;
  return derive(value, {
    marks: series ? spread(marks) : marks,
    columns: { rest: false, dropped: [], named, derived },
    series,
    view: series ? { of: value, columns: named } : undefined
  });
}

export function dropColumns(value: Value, names: readonly string[]): Value {
  const { columns } = value;
  return derive(value, {
    marks: without(value.marks, column => names.includes(column)),
    columns: columns && {
      ...columns,
      dropped: merged(columns.dropped, names).slice(-MAX_NAMED),
      named: columns.named.filter(name => !names.includes(name))
    }
  });
}

/** The columns of a value that is computed from these, or holds them side by side. */
export function joinColumns(values: readonly Value[]): Columns | undefined {
  const all = values.map(value => value.columns);
  if (all.length === 0 || !all.every(columns => columns !== undefined)) return undefined;
  return all.reduce((a, b) => {
    if (a === b) return a;
    const holds = (columns: Columns, name: string): boolean =>
      columns.named.includes(name) || (columns.rest && !columns.dropped.includes(name));
    return {
      rest: a.rest || b.rest,
      dropped: merged(a.dropped, b.dropped).filter(name => !holds(a, name) && !holds(b, name)),
      named: merged(a.named, b.named).slice(0, MAX_NAMED),
      derived: a.derived === b.derived ? a.derived : new Map([...a.derived, ...b.derived])
    };
  });
}

/** Puts a value into columns of a table, in place. Unless `whole`, some old values stay. */
export function setColumns(
  table: Value,
  names: readonly string[],
  value: Value,
  whole: boolean,
  place: Place
): void {
  const kept = whole ? without(table.marks, column => names.includes(column)) : table.marks;
  table.marks = addMarks(
    kept,
    value.marks.map(mark => ({ ...mark, columns: names }))
  );
  const { columns } = table;
  if (!columns) return;
  if (columns.named.length + columns.derived.size > MAX_NAMED) {
    table.columns = undefined;
    return;
  }
  const inputs = value.columns && !value.columns.rest ? value.columns : ALL_COLUMNS;
  let { derived } = columns;
  for (const name of names) {
    // A block of columns that is transformed and put back keeps each column to itself.
    const direct = names.length > 1 && inputs.named.includes(name) ? [name] : inputs.named;
    const from = merged(
      direct,
      direct.flatMap(input => inputs.derived.get(input)?.from ?? [])
    ).filter(input => input !== name);
    if (from.length > 0 && (direct.length > 1 || direct[0] !== name)) {
      derived = new Map(derived).set(name, { place, from, shift: inputs.shift });
    }
  }
  table.columns = {
    rest: columns.rest,
    dropped: columns.dropped.filter(name => !names.includes(name)),
    named: merged(columns.named, names),
    derived
  };
}
