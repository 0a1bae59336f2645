import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { CheckInput } from '../monitor/checker';
import { recordedFacts } from '../monitor/recorded';
import type { RunRecord } from '../monitor/subject';
import { MuseError } from '../trace/errors';
import { stateOf } from '../trace/log';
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

async function readText(file: string): Promise<string> {
  return new TextDecoder().decode(await readFile(file));
}

/** A run whose folder did not travel with the notebook is left out. */
async function readRun(parent: string, id: string, dir: string): Promise<RunRecord[]> {
  const read = (name: string): Promise<string> =>
    readText(path.join(parent, dir, name)).catch(() => '');
  const state = stateOf(id, (await read('trace.jsonl')).split('\n').slice(0, -1));
  if (!state) return [];
  const names = [...state.files.keys()].filter(name => /^[\w-]+\.md$/.test(name));
  const reports = await Promise.all(names.map(async name => [name, await read(name)] as const));
  return [{ dir, state, reports: new Map(reports) }];
}

/** A notebook with its runs, or a script, ready to be checked. Throws a MuseError. */
export async function readSource(file: string): Promise<Source> {
  const text = await readText(file).catch((error: NodeJS.ErrnoException) => {
    throw new MuseError(CAUSES[error.code ?? ''] ?? error.message);
  });
  if (/\.py$/i.test(file)) {
    if (text.includes('\0')) throw new MuseError('The file is not UTF-8 text. Save it as UTF-8.');
    return { cells: scriptCells(text) };
  }
  if (!/\.ipynb$/i.test(file)) throw new MuseError('MUSE checks only .ipynb and .py files.');
  const notebook = IpynbNotebook.parse(file, text);
  const { runs: named = [], dismissed } = notebook.metadata() ?? {};
  const runs = (
    await Promise.all(named.map(({ id, dir }) => readRun(path.dirname(file), id, dir)))
  ).flat();
  const { language, kernelName } = notebook;
  const cells = notebook.cells();
  return { cells, language, kernelName, dismissed, runs, ...recordedFacts(cells, runs) };
}
