import type { Part, Place, Rows, Source, Split } from './types';

export const NO_ROWS: Rows = { parts: [] };

/** Bounds that keep every comparison of rows cheap, however long the notebook. */
const MAX_PARTS = 12;
const MAX_DEPTH = 32;

/** The axis of slices. Conditions have an axis that starts with `where`. */
export const POSITION = 'position';
/** Along that axis, side 0 is the first rows and side 1 the last. */
export const MIDDLE = 2;

/** Equal parts are one object, so that they compare by identity. */
class Piece implements Part {
  private static made = 0;
  readonly id = Piece.made++;
  /** From the first split down to this part. */
  readonly path: readonly Piece[];
  readonly children = new Map<Split, Piece[]>();

  constructor(
    readonly source: Source,
    readonly parent?: Piece,
    readonly split?: Split,
    readonly side?: number,
    readonly copied?: Place
  ) {
    this.path = parent ? [...parent.path, this] : [];
  }
}

export const pathOf = (part: Part): readonly Part[] => (part as Piece).path;

/** How many splits the rows have come through. */
export const depthOf = ({ parts: [first] }: Rows): number => (first ? pathOf(first).length : 0);

export const rowsOf = (source: Source): Rows => ({ parts: [new Piece(source)] });

export const hasRows = ({ rows }: { readonly rows: Rows }): boolean => rows.parts.length > 0;

export const isLost = (rows: Rows): boolean => rows.parts.some(part => part.source.lost);

/** The same for the same rows. */
export const keyOf = (rows: Rows): string => rows.parts.map(part => (part as Piece).id).join();

/** The rows on one side of a split. */
export function sideOf(rows: Rows, split: Split, side: number): Rows {
  const parts = (rows.parts as readonly Piece[]).map(part => {
    if (part.path.length >= MAX_DEPTH && !split.random) return part;
    const made = part.children.get(split) ?? [];
    part.children.set(split, made);
    const known = made.find(child => child.side === side && child.copied === rows.copied);
    return known ?? made[made.push(new Piece(part.source, part, split, side, rows.copied)) - 1]!;
  });
  return { ...rows, parts };
}

export function union(all: readonly Rows[]): Rows {
  const filled = all.filter(rows => rows.parts.length > 0);
  if (filled.every(rows => rows === filled[0])) return filled[0] ?? NO_ROWS;
  return {
    parts: [...new Set(filled.flatMap(rows => rows.parts))].slice(0, MAX_PARTS),
    resampled: filled.find(rows => rows.resampled)?.resampled,
    copied: filled.find(rows => rows.copied)?.copied,
    gathered: filled.some(rows => rows.gathered)
  };
}

/**
 * `nested`: one holds the other. `copies`: a split parted rows from their copies. `resplit`: they
 * come from separate random splits. `crossing`: they were chosen by unrelated criteria.
 */
export type Relation = 'nested' | 'copies' | 'resplit' | 'crossing' | 'apart';
const CLOSEST_FIRST: readonly Relation[] = ['nested', 'copies', 'resplit', 'crossing', 'apart'];

/** The steps of each path after those that the two share. */
function fork(a: Part, b: Part): [readonly Part[], readonly Part[]] {
  const [left, right] = [pathOf(a), pathOf(b)];
  let shared = 0;
  while (shared < left.length && left[shared] === right[shared]) shared++;
  return [left.slice(shared), right.slice(shared)];
}

function relateParts(a: Part, b: Part): Relation {
  if (a.source !== b.source) return 'apart';
  if (a === b) return 'nested';
  const [left, right] = fork(a, b);
  if (left.length === 0 || right.length === 0) return 'nested';
  for (const one of left) {
    for (const other of right) {
      const { axis } = one.split!;
      if (axis !== other.split!.axis) continue;
      if (axis.startsWith('where')) {
        if (one.split !== other.split || one.side !== other.side) return 'apart';
      } else if (one.side !== other.side) {
        return one.copied && one.copied === other.copied ? 'copies' : 'apart';
      } else if (axis === POSITION && one.split !== other.split) {
        if (one.side === MIDDLE) return 'apart';
        if (left.length === 1 && right.length === 1) return 'nested';
      }
    }
  }
  const drawn = (steps: readonly Part[]): boolean =>
    steps.some(({ split }) => split!.random && /^(train_test_split|sample)$/.test(split!.by)) &&
    steps.every(({ split }) => /^(train_test_split|sample|mask)$/.test(split!.by));
  return drawn(left) && drawn(right) ? 'resplit' : 'crossing';
}

export function relate(a: Rows, b: Rows): Relation {
  let closest = CLOSEST_FIRST.length - 1;
  for (const one of a.parts) {
    for (const other of b.parts) {
      closest = Math.min(closest, CLOSEST_FIRST.indexOf(relateParts(one, other)));
    }
  }
  return CLOSEST_FIRST[closest]!;
}

/** Whether some rows are surely in both, or copies of them are. */
export const overlaps = (a: Rows, b: Rows): boolean =>
  !['crossing', 'apart'].includes(relate(a, b));

/** Whether some of the very same rows are probably in both. */
export const touches = (a: Rows, b: Rows): boolean => !['copies', 'apart'].includes(relate(a, b));

/** Whether all of `inner` is among `outer`. */
export function within(inner: Rows, outer: Rows): boolean {
  const holds = (whole: Part, part: Part): boolean =>
    whole.parent ? pathOf(part).includes(whole) : whole.source === part.source;
  return (
    inner.parts.length > 0 &&
    inner.parts.every(part => outer.parts.some(whole => holds(whole, part)))
  );
}

export const shareSource = (a: Rows, b: Rows): boolean =>
  a.parts.some(one => b.parts.some(other => one.source === other.source));

/** The split that set `held` apart from `trained`, if they come from one source. */
export function splitBetween(trained: Rows, held: Rows): Split | undefined {
  for (const one of trained.parts) {
    for (const other of held.parts.filter(part => part.source === one.source)) {
      const [left, right] = fork(one, other);
      const step = right.find(({ split }) => left.some(at => at.split!.axis === split!.axis));
      if (step) return step.split;
    }
  }
  return undefined;
}
