import type { Preview, Repair, Revised } from '../trace/steering';
import type { Bench } from '../verify/bench';

/** Repairs that need no model. Nothing here changes the notebook, the kernel or a file. */
export interface Repairer {
  /** The best first, and none that it cannot make safely. Runs no code. */
  repairs(bench: Bench, revised: Revised): Promise<Repair[]>;
  /** Runs the repair beside an unchanged control, in forks. Throws a MuseError if it fails there. */
  preview(bench: Bench, repair: Repair): Promise<Preview>;
}
