import type { Snapshot } from '../verify/scratch';

export interface Restored {
  /**
   * The variables that could not be brought back. They are unbound, and never left as they were.
   * Rarely a name is a setting's, such as "pandas options", and that setting is as it was.
   */
  readonly missing: readonly { readonly name: string; readonly reason: string }[];
}

/** Takes the live kernel's variables back to one of its snapshots. */
export interface Restorer {
  /**
   * Afterwards the variables, their aliases and the random states are the snapshot's, later names
   * are gone, and the kernel's history is the snapshot's. The snapshot can be restored again, and so
   * can later ones. If it throws, nothing has changed: a MuseError says that the snapshot is gone,
   * rebuilt or no fork. Aborting ends the wait for a busy kernel, but not a restore that has begun.
   */
  restore(snapshot: Snapshot, signal: AbortSignal): Promise<Restored>;
}
