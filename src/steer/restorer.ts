import type { Snapshot } from '../verify/scratch';

export interface Restored {
  /** The variables that could not be brought back. They are unbound, and never left as they were. */
  readonly missing: readonly { readonly name: string; readonly reason: string }[];
}

/** Takes the live kernel's variables back to one of its snapshots. */
export interface Restorer {
  /**
   * Afterwards the variables, their aliases and the random states are the snapshot's, later names
   * are gone, and the kernel's history is the snapshot's. The snapshot can be restored again, and so
   * can later ones. If it throws, as when the snapshot is gone, nothing has changed.
   */
  restore(snapshot: Snapshot, signal: AbortSignal): Promise<Restored>;
}
