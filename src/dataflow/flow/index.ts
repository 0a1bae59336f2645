import { type Work, finish } from '../../trace/slices';
import type { PythonParser } from '../parser';
import { Machine } from './machine';
import type { Flow, FlowCell } from './types';

export type * from './types';

/** The cells in the order in which they last ran. One that has not run follows the cell above it. */
function executionOrder(cells: readonly FlowCell[]): FlowCell[] | undefined {
  const counts = cells.flatMap(cell => cell.executionCount ?? []);
  const inOrder = counts.every((count, at) => at === 0 || count > counts[at - 1]!);
  // A count that comes twice shows that the cells ran in different kernels.
  if (inOrder || new Set(counts).size < counts.length) return undefined;
  let last = 0;
  return cells
    .map(cell => ({ cell, count: (last = cell.executionCount ?? last) }))
    .sort((a, b) => a.count - b.count)
    .map(({ cell }) => cell);
}

/**
 * Runs a notebook's code cells, which are given in the notebook's order. They are taken in the order
 * in which they ran, unless a cell would then read a name before it is bound: that shows a cell
 * which was run again, and whose first run left no trace.
 */
export function* running<M extends Machine>(cells: readonly FlowCell[], start: () => M): Work<M> {
  function* run(order: readonly FlowCell[]): Work<M> {
    const machine = start();
    for (const cell of order) yield machine.runCell(cell);
    return machine;
  }
  const order = executionOrder(cells);
  const asRun = order && (yield* run(order));
  if (asRun?.early.size === 0) return asRun;
  const asWritten = yield* run(cells);
  return asRun && asRun.early.size < asWritten.early.size ? asRun : asWritten;
}

/** Follows rows through a notebook's code cells. */
export function traceFlow(cells: readonly FlowCell[], parser: PythonParser): Flow {
  return finish(tracingFlow(cells, parser));
}

export function* tracingFlow(cells: readonly FlowCell[], parser: PythonParser): Work<Flow> {
  return (yield* running(cells, () => new Machine(parser))).recorder.finish();
}
