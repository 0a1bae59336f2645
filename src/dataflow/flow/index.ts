import type { Flow, FlowCell } from './types';

export type * from './types';

/** Follows rows through a notebook's code cells, which are given in the notebook's order. */
export function traceFlow(cells: readonly FlowCell[]): Flow {
  void cells;
  return { splits: [], fits: [], evaluations: [] };
}
