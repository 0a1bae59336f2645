/**
 * Where a line of a card leads.
 * `line` counts from 1, and `output` from 0; `path` is from the notebook's folder.
 */
export type Link =
  | {
      readonly type: 'cell';
      readonly cellId: string;
      readonly line?: number;
      readonly output?: number;
    }
  | { readonly type: 'file'; readonly path: string };

/** Plain text, never markup, with at least one link. */
export interface Line {
  readonly text: string;
  readonly links: readonly Link[];
}

/** L4: a file, or a call with its parameters. */
export interface Detail extends Line {
  readonly kind: 'reads' | 'writes' | 'call';
  /** The call as Python, shortened to one line. */
  readonly code?: string;
}

/** L3: one sub-step. */
export interface Step extends Line {
  readonly status: 'done' | 'running' | 'failed' | 'not-run';
  readonly details: readonly Detail[];
  /** L5: the cells whose code and outputs are shown, and the agent's reasoning. */
  readonly cellIds: readonly string[];
  readonly reasoning: readonly string[];
}

/** One chunk of the notebook at all five levels. An unchanged card keeps its identity. */
export interface Card {
  /** Stable while the chunk grows. */
  readonly id: string;
  /** The run and stage, for a chunk that MUSE wrote. */
  readonly run?: string;
  readonly stage?: string;
  readonly status: 'pending' | 'running' | 'done' | 'failed';
  readonly startedAt?: number;
  readonly endedAt?: number;
  /** Every cell of the chunk, in the notebook's order. */
  readonly cellIds: readonly string[];
  /** L1. */
  readonly title: Line;
  /** L2. */
  readonly summary: Line;
  readonly findings: readonly Line[];
  /** L3 to L5. */
  readonly steps: readonly Step[];
  /** L4: reports and other files of the stage that belong to no step. */
  readonly files: readonly Detail[];
  /** L5: reasoning that belongs to no step. */
  readonly reasoning: readonly string[];
  /** The model that worded L2 and L3, if one did. */
  readonly wordedBy?: string;
}

export type Level = 1 | 2 | 3 | 4 | 5;
