import type { Approval } from '../llm/setup';
import type { TraceLog } from '../trace/log';
import type { Measurement } from '../trace/measurement';
import type { Cell } from '../workspace/notebook';
import type { Activity } from './activity';
import type { CellCode } from './approval/doings';
import type { AgentContext } from './context';
import type { Skills } from './skills';

/** What the tools and the loop work with, from a start or resume until the run comes to rest. */
export interface Desk extends AgentContext {
  readonly log: TraceLog;
  readonly skills: () => Promise<Skills>;
  /** Whether a person is there to answer questions. */
  readonly attended: boolean;
  /** The approvals that the administrator requires. */
  readonly required: readonly Approval[];
  /** The kernel incarnations whose variables have been rebuilt, or were tried. */
  readonly rebuilt: Set<string>;
  /** Makes sure that the kernel measures the next cell, and fetches what it measured of one. */
  readonly probes: {
    attach(): Promise<void>;
    take(cell: Cell): Promise<Measurement | undefined>;
    /** Queues the snapshot of a stage's end, ahead of the next cell. */
    mark(): void;
  };
  /** A code cell, parsed, with what the cells above it tell of its names. */
  codeOf(cell: Cell): CellCode;
  /**
   * The `high` warnings on the notebook, less those that were dismissed. Those of the running stage
   * are left out, unless it is `thorough`, which also checks afresh.
   */
  alarms(
    thorough?: boolean
  ): Promise<
    readonly { key: string; rule: string; cellId: string; line: number; message: string }[]
  >;
  /** The headline numbers of a final report that could not pass verification, each with the reason. */
  uncheckable(report: string): readonly string[];
  /** Has the run go back to this stage once the current tool call has ended, with a version kept. */
  revise(stage: string, intent: string): void;
  show(activity: Partial<Activity> & Pick<Activity, 'doing'>): void;
}
