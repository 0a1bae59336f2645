import { MuseError } from '../../trace/errors';
import type { Workbench } from '../context';

/** Drives a run without a model, from the current stage to the last. */
export async function runAnalyst(bench: Workbench): Promise<void> {
  throw new MuseError(`The built-in analyst cannot do the stage ${bench.stage()} yet.`);
}
