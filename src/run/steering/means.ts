import type { EventBody } from '../../trace/events';
import type { Archive, Surroundings } from '../inquiry/archive';
import type { Goal } from '../view';

/** What the session lends to its revisions. */
export interface Means extends Surroundings {
  readonly archive: Archive;
  /** Starts a run, and resolves once it has come to rest. */
  start(goal: Goal): Promise<void>;
}

export const record = ({ archive }: Means, event: EventBody): Promise<void> =>
  archive.note(log => log.append('muse', event));
