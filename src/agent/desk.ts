import type { TraceLog } from '../trace/log';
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
  show(activity: Partial<Activity> & Pick<Activity, 'doing'>): void;
}
