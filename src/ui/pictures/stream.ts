import type { FlowPart, FlowStep, RowFlow } from '../../run/overview';

/** A stretch of the stream. Its top and thickness at each end are shares of the picture's height. */
export interface Band {
  readonly kind: 'rows' | 'lost' | 'gained' | 'regrouped' | FlowPart['role'];
  /** From left to right, as shares of the width. */
  readonly x: readonly [number, number];
  readonly top: readonly [number, number];
  readonly thickness: readonly [number, number];
  readonly step?: FlowStep;
}

/** The share of the height that the most rows take. The rest lets streams part. */
const FULL = 0.72;
/** So that a loss of a few rows can be seen. */
const THINNEST = 0.035;
const MOST_STEPS = 8;

const regroups = ({ kind }: FlowStep): boolean => kind === 'grouped' || kind === 'reshaped';

/** Counts on either side of a regrouping differ in kind, so they share no scale and no sum. */
export function stretchesOf(steps: readonly FlowStep[]): FlowStep[][] {
  const stretches: FlowStep[][] = [];
  for (const step of steps) {
    if (stretches.length === 0 || regroups(step)) stretches.push([]);
    stretches.at(-1)!.push(step);
  }
  return stretches;
}

/** Those that change the rows. Of too many to draw, each stretch keeps its net change. */
function drawnSteps(steps: readonly FlowStep[]): FlowStep[] {
  const changes = steps.filter(
    (step, at) => at === 0 || step.lost > 0 || step.gained > 0 || regroups(step)
  );
  if (changes.length <= MOST_STEPS) return changes;
  return stretchesOf(changes).flatMap(own => {
    const [first, last] = [own[0]!, own.at(-1)!];
    const change = last.rows - first.rows;
    const [lost, gained] = [Math.max(0, -change), Math.max(0, change)];
    const kind = lost > 0 ? 'removed' : 'added';
    return change === 0 ? [first] : [first, { ...last, kind, lost, gained }];
  });
}

/** The stream runs along the top. Lost rows fall away below it, and gained ones rise into it. */
export function bandsOf({ steps, parts }: RowFlow): Band[] {
  const shown = drawnSteps(steps);
  const most = stretchesOf(shown).flatMap(own =>
    own.map(() => Math.max(1, ...own.map(({ rows }) => rows)))
  );
  const width = 1 / (shown.length - 0.6 + (parts.length > 0 ? 1 : 0.4));
  const bands: Band[] = [];
  let [left, before] = [0, 0];
  const along = (
    kind: Band['kind'],
    right: number,
    ends: [number, number],
    step?: FlowStep
  ): void => void bands.push({ kind, x: [left, right], top: [0, 0], thickness: ends, step });
  for (const [at, step] of shown.entries()) {
    const size = (rows: number): number => rows && Math.max(THINNEST, (FULL * rows) / most[at]!);
    const right = left + (at === 0 ? 0.4 : 1) * width;
    const [kept, after] = [size(step.rows - step.gained), size(step.rows)];
    const [lost, gained] = [size(step.lost), size(step.gained)];
    if (regroups(step)) {
      const middle = (left + right) / 2;
      along('regrouped', middle, [before, after], step);
      left = middle;
    }
    along('rows', right, [kept, kept], step);
    const x = [left, right] as const;
    if (lost)
      bands.push({
        kind: 'lost',
        x,
        top: [before - lost, 1 - lost],
        thickness: [lost, lost],
        step
      });
    if (gained)
      bands.push({ kind: 'gained', x, top: [kept, after - gained], thickness: [0, gained], step });
    [left, before] = [right, after];
  }
  if (parts.length === 0) along('rows', 1, [before, before]);
  const all = shown.at(-1)!.rows;
  let top = 0;
  for (const [at, { role, rows }] of parts.entries()) {
    const own = (before * rows) / all;
    // Each ends beside its label, and the labels share the height evenly.
    const end = Math.min(Math.max((at + 0.5) / parts.length - own / 2, top), top + 1 - before);
    const thickness = Math.max(THINNEST, own);
    bands.push({
      kind: role,
      x: [left, 1],
      top: [top, Math.min(end, 1 - thickness)],
      thickness: [own, thickness]
    });
    top += own;
  }
  return bands;
}

/** The outline of a band, in a box of 100 by 100. */
export function outlineOf({ x, top, thickness }: Band): string {
  const at = (share: number): string => (100 * share).toFixed(1);
  const [left, middle, right] = [x[0], (x[0] + x[1]) / 2, x[1]].map(at);
  const [a, b] = top.map(at);
  const [c, d] = [top[1] + thickness[1], top[0] + thickness[0]].map(at);
  return `M${left} ${a}C${middle} ${a} ${middle} ${b} ${right} ${b}V${c}C${middle} ${c} ${middle} ${d} ${left} ${d}Z`;
}
