import type { Module } from '../dataflow/ast';
import type { CellFacts } from '../dataflow/facts';
import type { Flow } from '../dataflow/flow';
import type { Measurement } from '../trace/measurement';
import type { RunState } from '../trace/state';
import type { Cell } from '../workspace/notebook';

export interface CodeCell extends Cell {
  readonly module: Module;
  readonly facts: CellFacts;
  /** What the kernel measured when it last ran this very source. */
  readonly measured?: Measurement;
}

export interface RunRecord {
  /** The run's folder, relative to the notebook's. */
  readonly dir: string;
  readonly state: RunState;
  /** The text of its Markdown reports, by name. */
  readonly reports: ReadonlyMap<string, string>;
}

/** All that the rules know of a notebook. It is worked out once for each check, and shared. */
export interface Subject {
  /** Every cell, in the notebook's order. */
  readonly cells: readonly Cell[];
  /** The code cells that are not blank, in the notebook's order. */
  readonly code: readonly CodeCell[];
  /** Which rows each value holds and has learnt from. */
  readonly flow: Flow;
  /** MUSE's runs in this notebook. A notebook that a person wrote has none. */
  readonly runs: readonly RunRecord[];
}
