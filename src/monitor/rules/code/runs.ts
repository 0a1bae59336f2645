import type { ExecutionState } from '../../../trace/state';
import type { Cell, Output } from '../../../workspace/notebook';
import type { RunRecord, Subject } from '../../subject';

export const errorOf = ({ outputs }: Cell): (Output & { output_type: 'error' }) | undefined =>
  outputs.findLast(output => output.output_type === 'error');

/** A run's record of a cell's last execution, unless the cell has been run without it since. */
export function recordedExecution({ runs }: Subject, cell: Cell): ExecutionState | undefined {
  return runs
    .map(({ state }) => state.executions.get(cell.id))
    .findLast(execution => execution?.count === cell.executionCount);
}

const isAtWork = ({ state }: RunRecord): boolean =>
  state.status === 'running' || state.status === 'waiting';

/** Whether the agent is still working on the cell's stage, or is about to do it again. */
export function isInHand({ runs }: Subject, { muse }: Cell): boolean {
  const run = runs.find(({ state }) => state.id === muse?.run);
  const status = run?.state.stages.find(({ id }) => id === muse?.stage)?.status;
  return run !== undefined && isAtWork(run) && (status === 'running' || status === 'pending');
}
