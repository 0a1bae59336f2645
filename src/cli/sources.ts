import { readFileSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import path from 'node:path';
import type { CheckInput } from '../monitor/checker';
import { recordedFacts } from '../monitor/recorded';
import type { RunRecord } from '../monitor/subject';
import { MuseError } from '../trace/errors';
import { LARGEST_TRACE, TRACE_FULL } from '../trace/limits';
import { scriptCells } from '../workspace/script';
import { IpynbNotebook } from './ipynb';

export interface Source extends CheckInput {
  readonly kernelName?: string;
}

const CAUSES: Record<string, string> = {
  ENOENT: 'The file does not exist.',
  EISDIR: 'This is a folder. Name the notebooks or scripts in it.',
  EACCES: 'You may not read this file.'
};

/** An export from Colab that has never run names its kernel, and no language. */
const KERNELS = [
  [/^(ir|xr)(\W|\d|$)/i, 'R'],
  [/^julia/i, 'Julia']
] as const;

/** Nothing else is to be done meanwhile, and the thread pool would add four waits to each file. */
async function readText(file: string): Promise<string> {
  return new TextDecoder().decode(readFileSync(file));
}

/** A run whose folder did not travel with the notebook is left out. */
async function readRun(parent: string, id: string, dir: string): Promise<RunRecord[]> {
  const read = (name: string): Promise<string> =>
    readText(path.join(parent, dir, name)).catch(() => '');
  const trace = await stat(path.join(parent, dir, 'trace.jsonl')).catch(() => undefined);
  if (trace && trace.size > LARGEST_TRACE) throw new MuseError(TRACE_FULL);
  // The events' schemas take long to set up, and only a notebook with a run needs them.
  const { stateOf } = await import('../trace/log');
  const state = stateOf(id, (await read('trace.jsonl')).split('\n').slice(0, -1));
  if (!state) return [];
  const names = [...state.files.keys()].filter(name => /^[\w-]+\.md$/.test(name));
  const reports = await Promise.all(names.map(async name => [name, await read(name)] as const));
  return [{ dir, state, reports: new Map(reports) }];
}

async function readCode(file: string): Promise<string> {
  const text = await readText(file).catch((error: NodeJS.ErrnoException) => {
    throw new MuseError(CAUSES[error.code ?? ''] ?? error.message);
  });
  if (!/\.(ipynb|py)$/i.test(file)) throw new MuseError('MUSE checks only .ipynb and .py files.');
  if (text.includes('\0')) throw new MuseError('The file is not UTF-8 text. Save it as UTF-8.');
  if (/^version \S+git-lfs/.test(text)) {
    throw new MuseError('The file is only a Git LFS pointer. Fetch it with "git lfs pull".');
  }
  return text;
}

/** A notebook whose cells can be read. Throws a MuseError. */
export async function readNotebook(file: string): Promise<IpynbNotebook> {
  const notebook = IpynbNotebook.parse(file, await readCode(file));
  try {
    notebook.cells();
  } catch {
    throw new MuseError('The notebook’s saved outputs are damaged. Clear them, and try again.');
  }
  return notebook;
}

/** A notebook with its runs, or a script, ready to be checked. Throws a MuseError. */
export async function readSource(file: string): Promise<Source> {
  if (/\.py$/i.test(file)) return { cells: scriptCells(await readCode(file)) };
  const notebook = await readNotebook(file);
  const { runs: named = [], dismissed } = notebook.metadata() ?? {};
  const runs = (
    await Promise.all(named.map(({ id, dir }) => readRun(path.dirname(file), id, dir)))
  ).flat();
  const { kernelName } = notebook;
  const language = notebook.language ?? KERNELS.find(([name]) => name.test(kernelName ?? ''))?.[1];
  const cells = notebook.cells();
  return { cells, language, kernelName, dismissed, runs, ...recordedFacts(cells, runs) };
}
