import type { CodeCell } from '../../monitor/subject';
import type { Work } from '../../trace/slices';
import { Lineage } from './lineage';
import { ancestry, type FlowStep, type Role, type Score, type Table } from './table';

export type { FlowStep };

/** One side of the split. `unused` rows went to no side. */
export interface FlowPart {
  readonly role: Role | 'unused';
  readonly rows: number;
  readonly link: FlowStep['link'];
  /** What became of these rows between the split and the model. */
  readonly steps: readonly FlowStep[];
}

/** How the rows went from a file to the model. Every count in it was measured in the kernel. */
export interface RowFlow {
  /** The first is where the rows come from. */
  readonly steps: readonly FlowStep[];
  /** They add up to the last step's rows. Empty before a split. */
  readonly parts: readonly FlowPart[];
  /** What was scored on all of the test rows, in order. */
  readonly scores: readonly Score[];
}

const ROLES: readonly Role[] = ['train', 'validation', 'test'];

const total = (tables: readonly Table[]): number =>
  tables.reduce((rows, { step }) => rows + step.rows, 0);

/** Sides that hold more rows than there were overlap, which is no split. */
function isSplit({ sides, step }: Table): boolean {
  const all = Object.values(sides);
  return all.length > 1 && total(all) <= step.rows;
}

/** A side that is split again gives the validation rows, unless it was also used whole. */
function sidesOf({ sides }: Table): Partial<Record<Role, Table>> {
  const { train, validation, test } = sides;
  if (validation && test) return sides;
  const isParted = (side?: Table): side is Table => !!side && side.used !== side && isSplit(side);
  if (test && isParted(train) && train.sides.train) {
    const inner = train.sides;
    return { train: inner.train, validation: inner.validation ?? inner.test, test };
  }
  const held = test ?? validation;
  if (isParted(held) && held.sides.test) {
    const inner = held.sides;
    return { train, validation: inner.validation ?? inner.train, test: inner.test };
  }
  return sides;
}

function splitFlow(whole: Table): RowFlow {
  const sides = sidesOf(whole);
  const parts: FlowPart[] = ROLES.flatMap(role => {
    const side = sides[role];
    if (!side) return [];
    const path = ancestry(side.used ?? side);
    const steps = path.slice(path.indexOf(side) + 1).map(({ step }) => step);
    return { role, rows: side.step.rows, link: side.step.link, steps };
  });
  const rest = parts.reduce((rows, part) => rows - part.rows, whole.step.rows);
  if (rest > 0) parts.push({ role: 'unused', rows: rest, link: parts[0]!.link, steps: [] });
  const held = sides.test ?? sides.validation;
  return {
    steps: ancestry(whole).map(({ step }) => step),
    parts,
    scores: held?.used === held ? (held?.scores ?? []) : []
  };
}

/**
 * Without a split: the way to the last model's rows, or else what was done in place to the largest
 * table. Rows that were picked for a model may be one side of a split whose other is yet to come.
 */
function unsplitEnd({ tables, reworked }: Lineage): Table | undefined {
  const starts = [...tables].filter(({ parent, step }) => !parent && step.kind === 'read');
  const used = starts.findLast(({ used }) => used)?.used;
  const isPicked = ({ step }: Table): boolean => step.kind === 'removed' || step.kind === 'sampled';
  if (used && !ancestry(used).some(isPicked)) return used;
  let end = starts.sort((a, b) => b.step.rows - a.step.rows)[0];
  for (let next = end; next && ancestry(next).includes(end!); next = reworked.get(next)) end = next;
  return end;
}

/** The flow into the last split that trained a model. Undefined if there is none to be sure of. */
export function* tracingRows(code: readonly CodeCell[]): Work<RowFlow | undefined> {
  const lineage = new Lineage();
  for (const cell of code) yield lineage.follow(cell);
  const splits = [...lineage.tables].filter(table => table.sides.train && isSplit(table));
  const isSide = (table: Table): boolean =>
    !!table.parent && isSplit(table.parent) && Object.values(table.parent.sides).includes(table);
  const outer = splits.filter(table => !ancestry(table).some(isSide));
  const whole = outer.findLast(({ sides }) => sides.train!.used) ?? outer.at(-1);
  if (whole) return splitFlow(whole);
  const end = unsplitEnd(lineage);
  const steps = end ? ancestry(end).map(({ step }) => step) : [];
  return steps.length > 1 ? { steps, parts: [], scores: [] } : undefined;
}
