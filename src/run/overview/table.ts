import type { Link } from '../../summary/card';
import type { MeasuredMetric } from '../../trace/measurement';

/** How a table came to have its rows. */
export interface FlowStep {
  /**
   * A flow starts with `read`, from files, or `made`, a table of no known file. `grouped` and
   * `reshaped` change what a row stands for, so they neither lose nor gain any.
   */
  readonly kind:
    | 'read'
    | 'made'
    | 'gaps'
    | 'duplicates'
    | 'removed'
    | 'sampled'
    | 'added'
    | 'joined'
    | 'stacked'
    | 'grouped'
    | 'reshaped';
  /** The files or tables that it starts from or brings in. */
  readonly names: readonly string[];
  /** Afterwards. */
  readonly rows: number;
  /** A join can do both. */
  readonly lost: number;
  readonly gained: number;
  readonly link: Extract<Link, { type: 'cell' }>;
}

export type Role = 'train' | 'validation' | 'test';

export interface Score extends MeasuredMetric {
  readonly cellId: string;
}

/** One set of rows. Variables that differ only in their columns share it. */
export interface Table {
  readonly step: FlowStep;
  readonly parent?: Table;
  /** Its parts, in the latest split of it. */
  sides: Partial<Record<Role, Table>>;
  /** The latest table, at or below this one, on which a model was trained or scored. */
  used?: Table;
  /** On these very rows. */
  readonly scores: Score[];
}

export function newTable(step: FlowStep, parent?: Table): Table {
  return { step, parent, sides: {}, scores: [] };
}

export function firstTable(
  kind: 'read' | 'made',
  names: readonly string[],
  rows: number,
  link: FlowStep['link']
): Table {
  return newTable({ kind, names, rows, lost: 0, gained: 0, link });
}

/** The table that `parent` becomes with this many rows: itself, if it has as many. */
export function resized(
  parent: Table,
  rows: number,
  { kind, link, names = [] }: Pick<FlowStep, 'kind' | 'link'> & { names?: readonly string[] }
): Table {
  if (rows === parent.step.rows) return parent;
  const change = kind === 'grouped' || kind === 'reshaped' ? 0 : rows - parent.step.rows;
  const [lost, gained] = [Math.max(0, -change), Math.max(0, change)];
  return newTable({ kind, names, rows, lost, gained, link }, parent);
}

/** The tables from the first to this one. */
export function ancestry(table: Table): Table[] {
  const tables: Table[] = [];
  for (let one: Table | undefined = table; one; one = one.parent) tables.push(one);
  return tables.reverse();
}

/** Makes a table one side of its parent. Returns the table that stands for that side. */
export function takeSide(table: Table, role: Role): Table {
  const { parent, step } = table;
  if (!parent || step.lost === 0 || step.kind === 'joined') return table;
  if (Object.values(parent.sides).includes(table)) return table;
  const earlier = parent.sides[role];
  if (earlier?.step.rows === step.rows) return earlier;
  parent.sides = { ...(earlier ? {} : parent.sides), [role]: table };
  return table;
}

/** A part that was used whole stays so, whatever is done later with a piece of it. */
export function markUsed(table: Table): void {
  for (const one of ancestry(table)) if (one.used !== one) one.used = table;
}
