import type { Module } from '../dataflow/ast';
import { isWrite, stepsOf, type Touch } from '../monitor/rules/code/variables';
import { remembered } from '../monitor/rules/walk';
import type { CodeCell } from '../monitor/subject';
import { hashText } from '../trace/hash';
import type { Ran, Snapshot } from '../verify/scratch';

export interface Code {
  readonly id: string;
  readonly source: string;
  readonly module: Module;
}

const SEEDS = /\b(\w*_)?seed\(/;
const DRAWS = /rand|seed|sample|shuffle|split|\bfit/i;

const allTouches = ({ module }: Code): Touch[] =>
  stepsOf(module).flatMap(({ touches, later }) => [...touches, ...later]);

export function namesOf(cells: readonly Code[], is: (touch: Touch) => boolean): Set<string> {
  return new Set(cells.flatMap(allTouches).flatMap(touch => (is(touch) ? touch.name : [])));
}

/** IPython's own history drops the line breaks at the end of a cell. */
const hashesOf = remembered(({ source }: Code) =>
  [source, source.replace(/\n+$/, '')].map(text => hashText(text))
);

/** Where a cell last ran in a history, or -1. */
function lastRun(history: readonly Ran[], cell: Code): number {
  const [{ id }, hashes] = [cell, hashesOf(cell)];
  return history.findLastIndex(ran => (ran.cellId ? ran.cellId === id : hashes.includes(ran.hash)));
}

/** Whether the cell ran well, as it now stands, when it last ran. */
export function hasRun(history: readonly Ran[], cell: Code): boolean {
  const ran = history[lastRun(history, cell)];
  return ran !== undefined && ran.ok !== false && (!ran.cellId || ran.hash === hashesOf(cell)[0]);
}

/**
 * The snapshot that covers most of the cells `above`, in order, and has felt none of the others.
 * An agent's failed attempts in between do not count against it, since the later cells met them too.
 */
export function nearestSnapshot(
  snapshots: readonly Snapshot[],
  above: readonly Code[],
  later: readonly Code[]
): { from: Snapshot; covers: number } | undefined {
  const fits = snapshots.flatMap(from => {
    const { history } = from;
    const places = [...above, ...later].map(cell => lastRun(history, cell));
    const covers = places.slice(0, above.length).indexOf(history.length - 1) + 1;
    const first = covers > 0 ? places[0]! : 0;
    const isWhole = above
      .slice(0, covers)
      .every((cell, at) => hasRun(history, cell) && places[at]! > (places[at - 1] ?? -1));
    const isUntouched = places.slice(covers).every(place => place < first);
    return isWhole && isUntouched && (covers > 0 || above.length === 0) ? { from, covers } : [];
  });
  const most = Math.max(...fits.map(({ covers }) => covers));
  return fits.findLast(({ covers }) => covers === most);
}

/**
 * The cells to run again so that these variables are as the cells left them. Whatever those cells
 * change has to be made again too, and so has what they read, if that has changed since. With
 * `suspect`, anything that they read may have been changed, through an alias or a method.
 */
export function remakers(
  cells: readonly CodeCell[],
  names: Iterable<string>,
  suspect: boolean
): CodeCell[] {
  const variables = namesOf(cells, ({ kind }) => kind === 'binds');
  const dirty = new Set([...names].filter(name => variables.has(name)));
  const chosen = new Set<CodeCell>();
  for (const name of dirty) {
    cells.forEach((cell, at) => {
      if (chosen.has(cell) || !allTouches(cell).some(touch => touch.name === name)) return;
      chosen.add(cell);
      const changing = namesOf(cells.slice(at), isWrite);
      for (const { kind, name } of allTouches(cell)) {
        if (variables.has(name) && (suspect || kind === 'shares' || changing.has(name)))
          dirty.add(name);
      }
    });
  }
  // Seeded random numbers come out the same only if every draw since the seed is repeated.
  const isSeeded = cells.some(({ source }) => SEEDS.test(source));
  if (isSeeded && (suspect || [...chosen].some(({ source }) => DRAWS.test(source))))
    return [...cells];
  const imported = new Set(names);
  const imports = (cell: CodeCell): boolean =>
    !suspect && allTouches(cell).some(one => one.kind === 'imports' && imported.has(one.name));
  return cells.filter(cell => chosen.has(cell) || imports(cell));
}
