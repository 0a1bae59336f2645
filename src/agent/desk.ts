import type { TraceLog } from '../trace/log';
import type { Measurement } from '../trace/measurement';
import type { Cell } from '../workspace/notebook';
import type { Activity } from './activity';
import type { AgentContext } from './context';
import type { Skills } from './skills';

/** What the tools and the loop work with, from a start or resume until the run comes to rest. */
export interface Desk extends AgentContext {
  readonly log: TraceLog;
  readonly skills: () => Promise<Skills>;
  /** Whether a person is there to answer questions. */
  readonly attended: boolean;
  /** The kernel incarnations whose variables have been rebuilt, or were tried. */
  readonly rebuilt: Set<string>;
  /** Makes sure that the kernel measures the next cell, and fetches what it measured of one. */
  readonly probes: {
    attach(): Promise<void>;
    take(cell: Cell): Promise<Measurement | undefined>;
  };
  /** The `high` warnings on the notebook as it now stands, less those that were dismissed. */
  alarms(): readonly { key: string; rule: string; cellId: string; line: number; message: string }[];
  /** Has the run go back to this stage once the current tool call has ended, with a version kept. */
  revise(stage: string, intent: string): void;
  show(activity: Partial<Activity> & Pick<Activity, 'doing'>): void;
}
