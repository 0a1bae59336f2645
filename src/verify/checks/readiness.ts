import type { Bench } from '../bench';
import type { Snapshot } from '../scratch';
import type { Trial } from './trials';

/** For this long the keeper is loath to evict a snapshot that was used. */
const KEPT_MS = 60_000;

/** What is made ready while the user reads the plans, for the one check that follows. */
export class Readiness {
  /** By their snapshot and sites. Those only read variables, so an entry is never stale. */
  readonly trials = new Map<string, Promise<Trial[] | undefined>>();
  private seen?: { lull: object; until: number; snapshots: Snapshot[] };

  /** The live kernel's, the latest first. They are asked for again unless it has rested since. */
  async snapshots({ scratchpad, signal }: Bench): Promise<Snapshot[]> {
    const lull = await scratchpad.lull();
    const { seen } = this;
    if (seen && seen.lull === lull && Date.now() < seen.until) return seen.snapshots;
    const latest = await scratchpad.latest(signal);
    const earlier = (await scratchpad.snapshots(signal)).filter(({ id }) => id !== latest.id);
    const snapshots = [latest, ...earlier.reverse()];
    // A cell that had only just been sent shows by now.
    if (lull && lull === (await scratchpad.lull()))
      this.seen = { lull, until: Date.now() + KEPT_MS, snapshots };
    return snapshots;
  }
}
