import { Checker } from '../monitor/checker';
import { filesOf } from '../monitor/rules/code/files';
import { stepsOf, type Touch } from '../monitor/rules/code/variables';
import type { CodeCell, Subject } from '../monitor/subject';
import { MuseError } from '../trace/errors';
import type { Edit } from '../trace/steering';
import type { Bench } from '../verify/bench';
import { hasFailed, upstream } from '../verify/checks/states';
import type { Snapshot } from '../verify/scratch';
import { type Cell, sourceHash } from '../workspace/notebook';
import { nearestSnapshot } from './way-back';

/** How a change comes into force. A preview and the real thing both follow this. */
export interface Rerun {
  /** The variables to start from. Without it, `cells` start at the top of the notebook. */
  readonly from?: Snapshot;
  /** The cells that `from` stands for. Where it cannot be used, they run first instead. */
  readonly above: readonly CodeCell[];
  /** In order, with their new sources. */
  readonly cells: readonly CodeCell[];
  /** The ids of the cells that changed, that depend on a change, or that either of those needs. */
  readonly needed: ReadonlySet<string>;
}

/** The notebook as it would be. Throws a MuseError if an edit was made for another source. */
export function withEdits(cells: readonly Cell[], edits: readonly Edit[]): Cell[] {
  const fits = ({ cellId, hash }: Edit): boolean =>
    cells.some(cell => cell.id === cellId && sourceHash(cell) === hash);
  if (!edits.every(fits)) {
    throw new MuseError('The step has changed since this repair was offered. Choose Revise again.');
  }
  return cells.map(cell => {
    const edit = edits.find(({ cellId }) => cellId === cell.id);
    return edit ? { ...cell, source: edit.source } : cell;
  });
}

/** These cells, and those below whose results may change with them, through variables or files. */
export function dependentsOf({ code }: Subject, ids: readonly string[]): CodeCell[] {
  const changed = new Set<string>();
  const functions = new Map<string, readonly Touch[]>();
  let wrote = false;
  return code.filter(({ id, module, facts }) => {
    const touches = new Set<Touch>();
    for (const { statement, touches: own, later } of stepsOf(module)) {
      if ('name' in statement) functions.set(statement.name, later);
      for (const touch of own) touches.add(touch);
    }
    // The set grows as it is walked, so it takes in the functions that functions call.
    for (const { name } of touches) functions.get(name)?.forEach(touch => touches.add(touch));
    const files = filesOf(facts).map(({ access }) => access);
    const reads = [...touches].some(one => one.kind !== 'imports' && changed.has(one.name));
    if (!ids.includes(id) && !reads && !(wrote && files.includes('reads'))) return false;
    for (const { kind, name } of touches) {
      if (kind !== 'reads' && kind !== 'imports') changed.add(name);
    }
    wrote ||= files.includes('writes');
    return true;
  });
}

/** The position of the first cell that differs, or the length of the shorter list. */
export function firstDifference(a: readonly Cell[], b: readonly Cell[]): number {
  const at = a.findIndex((cell, index) => cell.source !== b[index]?.source);
  return at < 0 ? a.length : at;
}

/**
 * What has to run for the notebook to become `cells`. That is every cell after the starting point
 * which ran well before, and not only the dependents: going back to a snapshot takes the others'
 * variables away, and any of them may draw from the shared random numbers.
 */
export async function rerunFor(
  bench: Pick<Bench, 'parser' | 'scratchpad' | 'signal' | 'subject'>,
  cells: readonly Cell[]
): Promise<Rerun> {
  const now = bench.subject();
  const next = new Checker(bench.parser).subjectOf({ cells });
  const differing = (one: Subject, other: Subject): string[] =>
    one.code
      .filter(
        cell => !other.code.some(({ id, source }) => id === cell.id && source === cell.source)
      )
      .map(({ id }) => id);
  const changed = differing(next, now);
  // A cell that was passed over or failed is not run for being a dependent.
  const lastRun = now.code.findLastIndex(({ executionCount }) => executionCount !== null);
  const idle = new Set(
    now.code
      .filter((cell, at) => hasFailed(cell) || (cell.executionCount === null && at < lastRun))
      .map(({ id }) => id)
  );
  const dependents = [...dependentsOf(now, differing(now, next)), ...dependentsOf(next, changed)]
    .map(({ id }) => id)
    .filter(id => !idle.has(id));
  const needed = new Set(upstream(next, [...changed, ...dependents]).map(({ id }) => id));
  const end = next.code.findLastIndex(cell => needed.has(cell.id) || cell.executionCount !== null);
  const all = next.code.slice(0, end + 1).filter(({ id }) => needed.has(id) || !idle.has(id));

  const same = new Set(next.code.slice(0, firstDifference(next.code, now.code)));
  const above = all.filter(cell => same.has(cell));
  const snapshots = await bench.scratchpad.snapshots(bench.signal).catch((error: unknown) => {
    if (bench.signal.aborted || !(error instanceof MuseError)) throw error;
    return [];
  });
  const later = now.code.slice(same.size);
  const nearest = nearestSnapshot(snapshots, above, later);
  const best = nearest?.covers ?? 0;
  const from = best > 0 ? nearest!.from : undefined;
  return { from, above: all.slice(0, best), cells: all.slice(best), needed };
}
