import source from '../../python_kernel_helpers/bounds.py';
import { MuseError } from '../trace/errors';
import type { Desk } from './desk';

const BOUNDS = { name: 'bounds', source };

/** A folder may have come from anywhere, and MUSE writes, copies and deletes files in it. */
export async function requireOwnFolder({ kernel, runDir, signal }: Desk): Promise<void> {
  const link = await kernel.call<string | null>(BOUNDS, 'stray_link', { run_dir: runDir }, signal);
  if (link === null) return;
  throw new MuseError(
    `${link} is a link to somewhere outside the analysis's folder, and MUSE will not read or write through it. Remove the link, and try again.`
  );
}

/** A path from a model has to be in the notebook's folder, or be a file that this user gave it. */
export async function requireInWorkspace(desk: Desk, path: string): Promise<void> {
  const places = [`${desk.runDir}/..`, ...(desk.log.foreign ? [] : desk.state().inputs)];
  if (await desk.kernel.call<boolean>(BOUNDS, 'is_within', { path, places }, desk.signal)) return;
  throw new MuseError(
    `Refused: ${path} is outside the notebook's folder. If you need it, ask the user to put it there.`
  );
}
