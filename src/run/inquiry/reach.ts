import type { TraceEvent } from '../../trace/events';
import type { Anchor } from '../../trace/inquiry';
import type { Exchange } from '../inquiry-view';
import type { Run } from '../run';

function anchorsIn(event: TraceEvent): readonly (Anchor | undefined)[] {
  if (event.type === 'asked') return event.anchors;
  return event.type === 'check-started' ? [event.anchor] : [];
}

/** The files that this user gave as data. */
export function ownInputs(runs: readonly Run[]): string[] {
  return runs.flatMap(({ log }) => (log.foreign ? [] : (log.state?.inputs ?? [])));
}

/**
 * Whether this user chose the file, as data or by pointing at it. A colleague's run decides where its
 * own names lead, so pointing at one of those does not count.
 */
export function isGiven(path: string, runs: readonly Run[], exchange: Exchange): boolean {
  const isIt = (anchor?: Anchor): boolean => anchor?.type === 'file' && anchor.path === path;
  const isData = ({ log }: Run): boolean => log.state?.inputs.includes(path) ?? false;
  if (ownInputs(runs).includes(path)) return true;
  for (const run of runs) {
    const { events, foreign } = run.log;
    if (!foreign) continue;
    const theirs = events.slice(0, foreign.lines).flatMap(anchorsIn);
    if (isData(run) || path.startsWith(`${run.dir}/`) || theirs.some(isIt)) return false;
  }
  const now = exchange.kind === 'question' ? exchange.anchors : [exchange.anchor];
  return [...now, ...runs.flatMap(({ log }) => log.events.flatMap(anchorsIn))].some(isIt);
}
