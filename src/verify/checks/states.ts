import { isRead, isWrite, stepsOf } from '../../monitor/rules/code/variables';
import { nodesIn, remembered } from '../../monitor/rules/walk';
import type { CodeCell, Subject } from '../../monitor/subject';
import { MuseError } from '../../trace/errors';
import { hashText } from '../../trace/hash';
import { type Cell, sourceHash } from '../../workspace/notebook';
import type { Bench } from '../bench';
import type { Snapshot } from '../scratch';
import type { Readiness } from './readiness';
import { type Chapter, type Story, tell } from './story';

/** A snapshot, and how its variables came to be. */
export interface State {
  readonly snapshot: Snapshot;
  readonly story: Story;
  /** The executions that gave the cells the outputs that they now show. */
  readonly shown: ReadonlyMap<string, Chapter>;
}

export const hasFailed = ({ outputs }: Cell): boolean =>
  outputs.some(one => one.output_type === 'error');

function stateOf(snapshot: Snapshot, { code }: Subject): State {
  const byHash = new Map<string, CodeCell[]>();
  for (const cell of code) {
    // IPython's own history drops the line breaks at the end of a cell.
    for (const hash of new Set([sourceHash(cell), hashText(cell.source.replace(/\n+$/, ''))])) {
      byHash.set(hash, [...(byHash.get(hash) ?? []), cell]);
    }
  }
  const shown = new Map<string, Chapter>();
  const chapters = snapshot.history.map(({ hash, count, cellId, ok }): Chapter => {
    const alike = byHash.get(hash) ?? [];
    const cell = alike.find(({ id, executionCount }) =>
      count === null ? id === cellId : executionCount === count
    );
    const partial = ok === false || (cell !== undefined && hasFailed(cell));
    const chapter = { cellId: cell?.id, module: alike[0]?.module, partial };
    if (cell) shown.set(cell.id, chapter);
    return chapter;
  });
  return { snapshot, story: tell(chapters), shown };
}

/** The live kernel's states, the latest first. There are none if it has gone. */
export async function liveStates(
  bench: Bench,
  subject: Subject,
  ready: Readiness
): Promise<State[]> {
  let snapshots: Snapshot[];
  try {
    bench.show('Looking at the notebook’s variables');
    snapshots = await ready.snapshots(bench);
  } catch (error) {
    if (bench.signal.aborted || !(error instanceof MuseError)) throw error;
    return [];
  }
  return snapshots.map(snapshot => stateOf(snapshot, subject));
}

export const storyOf = (cells: readonly CodeCell[]): Story =>
  tell(cells.map(({ id, module }) => ({ cellId: id, module })));

/** The notebook as if it had run from top to bottom. */
export const storyIn = remembered(({ code }: Subject) => storyOf(code));

/** These cells, and those above whose variables go into them. */
export function upstream({ code }: Subject, ids: readonly string[]): CodeCell[] {
  const wanted = new Set<string>();
  const later = new Map<string, string[]>();
  for (const { module } of code) {
    for (const { statement, later: touches } of stepsOf(module)) {
      if ('name' in statement)
        later.set(
          statement.name,
          touches.map(({ name }) => name)
        );
    }
  }
  const want = (name: string): void => {
    if (wanted.has(name)) return;
    wanted.add(name);
    later.get(name)?.forEach(want);
  };
  const found: CodeCell[] = [];
  for (const cell of code.toReversed()) {
    let isNeeded = ids.includes(cell.id);
    for (const { touches } of stepsOf(cell.module).toReversed()) {
      const gives = touches.filter(
        one => (isWrite(one) || one.kind === 'imports') && wanted.has(one.name)
      );
      if (gives.length === 0 && !ids.includes(cell.id)) continue;
      isNeeded = true;
      for (const { kind, name } of gives) if (kind !== 'changes') wanted.delete(name);
      for (const one of touches) if (isRead(one)) want(one.name);
    }
    if (isNeeded) found.unshift(cell);
  }
  return found;
}

/** The variables that code may read. */
export function namesIn({ parser }: Bench, code: string): string[] {
  const nodes = nodesIn(...parser.parse(code).body);
  return [...new Set(nodes.flatMap(node => (node.kind === 'name' ? [node.id] : [])))];
}
