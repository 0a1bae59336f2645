import type { Module } from '../ast';

export interface FlowCell {
  readonly id: string;
  readonly module: Module;
  readonly executionCount: number | null;
}

export interface Flow {
  readonly cells: readonly FlowCell[];
}

/** Follows rows through a notebook's code cells, which are given in the notebook's order. */
export function traceFlow(cells: readonly FlowCell[]): Flow {
  return { cells };
}
