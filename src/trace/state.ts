import type {
  CellTag,
  Driver,
  EventOf,
  ExecutionStatus,
  Finding,
  Framing,
  Hints,
  Metrics,
  Question,
  RunStatus,
  Usage
} from './events';
import type { Measurement } from './measurement';

export interface StageState {
  readonly id: string;
  readonly title: string;
  /** `pending` is a stage that was started once and is to be done again. */
  readonly status: 'pending' | 'running' | 'done' | 'failed';
  /** The sequence number of the event that last started it. */
  readonly seq: number;
  readonly startedAt: number;
  readonly endedAt?: number;
  readonly retried: boolean;
  /** It ended with no work, since the goal needs no model. */
  readonly unneeded?: boolean;
  /** Cells that failed since the last one that ran well. */
  readonly errorsInARow: number;
  readonly summary: string;
  readonly findings: readonly Finding[];
  /** What the agent thought and said, with the cell that it wrote next. */
  readonly reasoning: readonly { readonly text: string; readonly cellId?: string }[];
  readonly prose?: EventOf<'prose'>;
  readonly judgement?: EventOf<'judgement'>;
  /** The cells that ran after the model last spoke in this stage, whose outputs it has not seen. */
  readonly unread?: readonly string[];
  /** The digests of the outputs that it has seen, in this attempt or an earlier one. */
  readonly read?: readonly string[];
}

export interface ExecutionState {
  readonly id: string;
  readonly hash: string;
  readonly incarnation: string;
  readonly callId?: string;
  readonly replay?: boolean;
  readonly status: ExecutionStatus | 'running';
  /** The sequence number of the latest event about this execution. */
  readonly seq: number;
  readonly startedAt: number;
  readonly endedAt?: number;
  readonly count: number | null;
  readonly error?: string;
  /** The blob that holds the outputs. */
  readonly outputs?: string;
  readonly digest?: string;
  readonly measured?: Measurement;
}

/** A cell as the agent last wrote it. A person may have changed the notebook's since. */
export interface CellState {
  readonly id: string;
  readonly type: 'code' | 'markdown';
  readonly source: string;
  readonly tag: CellTag;
  readonly after: string | null;
  readonly callId?: string;
  readonly seq: number;
}

export interface FileState {
  /** The path inside the run's folder. */
  readonly name: string;
  readonly hash: string;
  readonly size: number;
  readonly stage?: string;
  readonly cellId?: string;
  /** This version came from neither a cell nor a tool of the agent's. */
  readonly foreign?: boolean;
}

export interface ChatMessage {
  readonly seq: number;
  /** Milliseconds since the epoch. */
  readonly time: number;
  readonly from: 'user' | 'agent' | 'muse';
  /** Markdown, except from the user. */
  readonly text: string;
  /** What the user answers with it, as plain text. */
  readonly question?: string;
}

/** Everything known about a run. It is derived from the trace alone, and never changed in place. */
export interface RunState {
  readonly id: string;
  /** The sequence number of the last event. */
  readonly seq: number;
  readonly revision: number;
  readonly goal: string;
  /** The name of the notebook that last worked on the run. */
  readonly notebook?: string;
  /** Data files, relative to the notebook's folder. A run with inputs goes through the stages. */
  readonly inputs: readonly string[];
  readonly driver: Driver;
  readonly hints: Hints;
  readonly status: RunStatus;
  /** Why the run has this status. */
  readonly statusMessage?: string;
  /** The question that the run is waiting on. */
  readonly question?: Question;
  readonly answers: ReadonlyMap<string, string>;
  /** The user's follow-up messages that no model has been given yet. */
  readonly inbox: readonly string[];
  readonly framing?: Framing;
  /** As they were when the modelling stage was completed. */
  readonly metrics?: Metrics;
  /** The stages that have started, in order. */
  readonly stages: readonly StageState[];
  readonly cells: ReadonlyMap<string, CellState>;
  /** The hash of each cell's source when the agent last read or wrote it. */
  readonly seen: ReadonlyMap<string, string>;
  /** The latest execution of each cell, by cell id. */
  readonly executions: ReadonlyMap<string, ExecutionState>;
  readonly files: ReadonlyMap<string, FileState>;
  /** The text of the Markdown files among them. */
  readonly reports: ReadonlyMap<string, string>;
  readonly chat: readonly ChatMessage[];
  readonly usage: Usage;
  /** How many previews and earlier revisions scored the test rows. */
  readonly testLooks: number;
}

export const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export function runningStage(state: RunState): StageState | undefined {
  return state.stages.find(stage => stage.status === 'running');
}

/** Tokens counted against the budget. One read from the cache costs about a tenth of a new one. */
export function budgetedTokens({ input, output, cacheRead, cacheWrite }: Usage): number {
  return input + output + cacheWrite + Math.round(cacheRead / 10);
}
