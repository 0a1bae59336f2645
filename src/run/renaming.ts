import { TraceLog } from '../trace/log';
import type { Server } from './host';
import { placeOf } from './place';

export const fileName = (path: string): string => path.split('/').at(-1)!;

export const beside = (path: string, name: string): string => placeOf(path).parent + name;

/** Where a notebook with no run keeps its questions, checks and versions. */
export const checksDir = (path: string): string => `${placeOf(path).name}.checks.muse`;

/**
 * Gives a run its notebook's new name. A trace that kept the old one could not tell the notebook
 * from a later copy of it. A page that holds the run records the name itself.
 */
export async function renameInTrace(
  server: Server,
  { id, dir }: { id: string; dir: string },
  from: string,
  to: string
): Promise<void> {
  const store = server.store(() => beside(to, dir));
  const log = new TraceLog(id, store, () => undefined);
  if (fileName(from) === fileName(to) || !(await store.acquire())) return;
  try {
    await log.refresh();
    if (log.state?.notebook !== fileName(from)) return;
    log.append('muse', { type: 'notebook', name: fileName(to) });
    await log.flush();
  } finally {
    await store.release();
  }
}
