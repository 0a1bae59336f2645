import { type Act, callIn } from '../../monitor/rules/data/statements';
import type { MeasuredFrame, MeasuredJoin } from '../../trace/measurement';
import { ancestry, type FlowStep, newTable, resized, type Table } from './table';

export const STACKS = /^(concat|vstack)$/;
const GROUPS = /^(group_?by|pivot\w*|crosstab|resample|value_counts)$/;
/** After `groupby`, these still give the table's own rows. */
const KEEPS_ROWS =
  /^(transform|filter|over|head|tail|sample|shift|diff|rolling|rank|cum\w+|ngroup|[fb]fill)$/;
const REMOVALS: readonly (readonly [FlowStep['kind'], RegExp])[] = [
  ['gaps', /^(dropna|drop_nulls)$/],
  ['duplicates', /^drop_duplicates$/],
  ['sampled', /^(sample|head|tail)$/],
  ['removed', /^(query|filter|remove)$/]
];

export const groupsRows = (act: Act): boolean => !!callIn(act, GROUPS) && !callIn(act, KEEPS_ROWS);

/** A cause is named only if the statement has no other way to change the number of rows. */
export function causeOf(
  act: Act,
  before: number,
  after: number,
  isPart: boolean
): FlowStep['kind'] {
  if (callIn(act, /^(melt|unpivot|explode|stack|unstack)$/)) return 'reshaped';
  if (after > before) {
    if (groupsRows(act)) return 'reshaped';
    return callIn(act, STACKS) ? 'stacked' : 'added';
  }
  if (groupsRows(act)) return 'grouped';
  const causes = REMOVALS.filter(([, name]) => callIn(act, name)).map(([kind]) => kind);
  const picks =
    act.operations.some(({ kind }) => kind === 'filter') ||
    act.nodes.some(node => node.kind === 'slice' || node.kind === 'compare');
  if (picks || causes.length > 1) return 'removed';
  return causes[0] ?? (isPart ? 'removed' : 'reshaped');
}

/** What the others started from, unless the table itself did. */
function foreignNames(table: Table, others: readonly Table[]): string[] {
  const [own] = ancestry(table);
  const starts = new Set(others.map(other => ancestry(other)[0]!));
  return [...starts].flatMap(start => (start === own ? [] : start.step.names));
}

/** Follows one join, from the side that it keeps row for row if that is the right one. */
function joined(
  join: MeasuredJoin,
  tables: readonly Table[],
  link: FlowStep['link']
): Table | undefined {
  const left = tables.find(({ step }) => step.rows === join.left.rows);
  const right = tables.find(one => one !== left && one.step.rows === join.right.rows);
  const fromRight = !left || (right && join.left.repeated > 0 && join.right.repeated === 0);
  const [table, other] = fromRight ? [right, left] : [left, right];
  if (!table) return undefined;
  const keepsAll = join.how === 'outer' || join.how === (fromRight ? 'right' : 'left');
  const lost = keepsAll ? 0 : join[fromRight ? 'right' : 'left'].unmatched;
  const gained = join.rows - (table.step.rows - lost);
  // A table that is narrowed within the statement has no measured size of its own.
  const rest = tables.filter(one => one !== table);
  const names = foreignNames(table, other ? [other] : rest.length === 1 ? rest : []);
  if (lost === 0 && gained === 0 && names.length === 0) return table;
  return newTable({ kind: 'joined', names, rows: join.rows, lost, gained, link }, table);
}

/** The rows of a frame that a statement made from `source`, while it read the `others`. */
export function changed(
  act: Act,
  frame: MeasuredFrame,
  source: Table,
  others: readonly Table[],
  isGrouped: boolean
): Table {
  const link = { type: 'cell', cellId: act.cell.id, line: act.line } as const;
  const joins = (act.cell.measured?.joins ?? []).filter(
    ({ line }) => line >= act.line && line <= act.lastLine
  );
  const { rows } = frame.after;
  let table = source;
  for (const [at, join] of joins.entries()) {
    // Each join after the first has to take up the result of the one before.
    const next = joined(join, [...new Set([table, ...others])], link);
    const goesOn = next && (at === 0 || next === table || next.parent === table);
    if (!goesOn || join.times) {
      const kind = groupsRows(act) || isGrouped ? 'grouped' : 'joined';
      return resized(table, rows, { kind, link });
    }
    table = next;
  }
  const before = table.step.rows;
  const kind =
    isGrouped && rows < before ? 'grouped' : causeOf(act, before, rows, frame.subset !== undefined);
  return resized(table, rows, {
    kind,
    link,
    names: kind === 'stacked' ? foreignNames(table, others) : []
  });
}
