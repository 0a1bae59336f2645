import { isSuperseded } from '../../agent/execution';
import { remembered } from '../../monitor/rules/walk';
import type { RunState } from '../../trace/state';
import type { RevisionView, SteeringView } from '../steering-view';
import type { Surroundings } from '../inquiry/archive';
import type { Ledger } from './ledger';
import { lastRun } from './offers';
import { agentsEnding } from './result';

/** A revision that the agent is carrying out fares as its run does. */
function withAgent(around: Surroundings): Pick<RevisionView, 'status' | 'message' | 'elsewhere'> {
  const { status, state } = lastRun(around)?.view ?? {};
  if (status === 'failed') return { status, message: state?.statusMessage };
  if (status === 'waiting') return { status: 'applying', message: 'Waiting for your answer' };
  if (status === 'paused' || status === 'stopped' || !status) {
    const message =
      'It is not finished. Resume goes on with it, and Undo brings the earlier version back.';
    return { status: 'stopped', message };
  }
  const elsewhere = status === 'elsewhere' || undefined;
  return { status: 'applying', message: 'The agent is doing the steps again', elsewhere };
}

/** The count of each execution that a stage's new start has superseded, by cell. */
const supersededCounts = remembered(
  (state: RunState) =>
    new Map(
      [...state.executions]
        .filter(([id, { seq }]) => isSuperseded(state, id, seq))
        .map(([id, { count }]) => [id, count])
    )
);

function staleCells({ host, runs }: Surroundings, { entries }: Ledger): string[] {
  const unfinished = entries
    .filter(({ view }) => view.status !== 'undone')
    .flatMap(({ started, view, left = [] }) =>
      started.stale.filter(({ id }) => view.status !== 'applied' || left.includes(id))
    );
  const superseded = runs().flatMap(({ log: { state } }) => (state ? supersededCounts(state) : []));
  return host.notebook
    .cells()
    .filter(
      ({ id, executionCount }) =>
        executionCount !== null &&
        (unfinished.some(cell => cell.id === id && cell.count === executionCount) ||
          superseded.some(counts => counts.get(id) === executionCount))
    )
    .map(({ id }) => id);
}

/** What the traces hold, and over that what only this page knows. */
export function overview(
  around: Surroundings,
  ledger: Ledger,
  own: readonly RevisionView[],
  moving: SteeringView['moving']
): SteeringView {
  const revisions = new Map(ledger.entries.map(({ view }) => [view.id, view]));
  const { open, versions, ended } = ledger;
  for (const view of own) if (!ended.has(view.id)) revisions.set(view.id, view);
  if (open) {
    // A reload or an outage may have kept its end from being recorded.
    const mine = own.find(({ id }) => id === open.view.id);
    const ending = mine?.status === 'applying' ? undefined : agentsEnding(around, ledger);
    const shown = ending
      ? { status: ending.status, result: ending.result, message: mine?.message ?? ending.message }
      : withAgent(around);
    revisions.set(open.view.id, { ...open.view, ...shown });
  }
  return {
    revisions: [...revisions.values()].sort((a, b) => a.time - b.time),
    versions,
    staleCellIds: staleCells(around, ledger),
    moving: moving ?? ledger.moving
  };
}
