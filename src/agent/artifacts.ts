import source from '../../python_kernel_helpers/files.py';
import { MuseError } from '../trace/errors';
import type { Actor } from '../trace/events';
import type { FileVersion } from '../workspace/files';
import type { Desk } from './desk';
import { inertMarkdown } from './markdown';

/** How the files of the user's checks begin. They are no output of the run. */
export const CHECK_FILES = 'verify/muse_verify_';

const LARGEST_REPORT = 2 ** 16;
const FILES = { name: 'files', source };

interface Listing {
  readonly late?: boolean;
  readonly listed?: readonly FileVersion[];
  readonly written?: Readonly<Record<string, string>>;
}

/**
 * Records each file of the run that is new, changed or gone, and returns the names of the first two.
 * If it is `late`, a person may have been at work too, so a cell is not credited with others' files.
 * `written` holds the texts that need not be read back.
 */
export async function recordFiles(
  desk: Desk,
  actor: Actor,
  cellId?: string,
  { late = false, listed, written = {} }: Listing = {}
): Promise<string[]> {
  const all = listed ?? (await desk.files.snapshot(desk.runDir));
  const found = all.filter(file => !file.name.startsWith(CHECK_FILES));
  const known = desk.state().files;
  const changed = found.filter(({ name, hash }) => {
    const earlier = known.get(name);
    return !earlier || (earlier.hash !== hash && (!late || earlier.cellId === cellId));
  });
  for (const file of changed) {
    const isReport = file.name.endsWith('.md') && file.size <= LARGEST_REPORT;
    const path = `${desk.runDir}/${file.name}`;
    const text = isReport
      ? (written[file.name] ?? (await desk.files.readText(path, 0, file.size)).text)
      : undefined;
    // A report that a cell wrote opens in a viewer that would load remote images.
    if (cellId && text && inertMarkdown(text) !== text) {
      await desk.files.writeText(path, inertMarkdown(text));
      await recordFiles(desk, actor, cellId, { late });
      break;
    }
    desk.record(actor, { type: 'file', ...file, cellId, text });
  }
  const present = new Set(found.map(file => file.name));
  for (const name of desk.state().files.keys()) {
    if (!present.has(name)) desk.record(actor, { type: 'file', name, hash: null, size: 0 });
  }
  return changed.map(file => file.name);
}

export async function writeFiles(
  desk: Desk,
  actor: Actor,
  texts: Readonly<Record<string, string>>
): Promise<void> {
  const files = Object.entries(texts).map(([name, text]) => ({
    path: `${desk.runDir}/${name}`,
    text
  }));
  if (files.some(({ path }) => desk.state().inputs.includes(path)))
    throw new MuseError('Input files cannot be changed.');
  // The kernel takes calls in the order in which they are made.
  const [, listed] = await Promise.all([
    Promise.all(files.map(({ path, text }) => desk.files.writeText(path, text))),
    desk.files.snapshot(desk.runDir)
  ]);
  await recordFiles(desk, actor, undefined, { listed, written: texts });
  // A write that was cut off has been found since, and taken for a person's.
  for (const [name, text] of Object.entries(texts)) {
    const file = desk.state().files.get(name);
    if (actor !== 'agent' || !file?.foreign) continue;
    desk.record(actor, { type: 'file', name, hash: file.hash, size: file.size, text });
  }
}

/** Nothing can make again what a person put in the run's folder, so the history never drops it. */
export async function spareFiles(desk: Desk): Promise<void> {
  const hashes = [...desk.state().files.values()].flatMap(file => (file.foreign ? file.hash : []));
  await desk.kernel.call(FILES, 'spare', { run_dir: desk.runDir, hashes }, desk.signal);
}

/**
 * Names the account, computer and folder in which the run now is. In a trace that came from
 * elsewhere, no earlier event can hold this name.
 */
export async function whereabouts({ kernel, log, runDir, signal }: Desk): Promise<string> {
  const place = await kernel.call<string>(FILES, 'whereabouts', { run_dir: runDir }, signal);
  return place + (log.foreign?.mark ?? '');
}

/** Moves the files of stages that are to be done again into the history, so none passes as new. */
export async function retireStaleFiles(desk: Desk): Promise<void> {
  const { files, stages } = desk.state();
  const pending = new Set(stages.filter(stage => stage.status === 'pending').map(({ id }) => id));
  const stale = [...files.values()].filter(file => file.stage && pending.has(file.stage));
  if (stale.length === 0) return;
  const names = stale.map(file => file.name);
  await spareFiles(desk);
  await desk.files.retire(desk.runDir, names);
  await recordFiles(desk, 'muse');
}
