import { mkdir, readFile, realpath, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { nullTranslator } from '@jupyterlab/translation/lib/base';
import type { PythonParser } from '../dataflow/parser';
import { connect, openSession } from '../jupyter/session';
import type { Dossier } from '../run/dossier';
import { DEFAULT_SETTINGS } from '../run/view';
import { MuseError, messageOf } from '../trace/errors';
import { OPENING, reportPage } from '../ui/share';
import { printable } from './progress';
import { startServer } from './server';
import { readNotebook } from './sources';

export interface ReportOptions {
  readonly out: string;
}

/** Going by content, this also holds for a link to the notebook or to a data file. */
async function requireReplaceable(out: string): Promise<void> {
  if (!/\.html?$/i.test(out)) throw new MuseError(`The report's name must end in .html: ${out}`);
  const there = await readFile(out).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return '';
    const cause = error.code === 'EISDIR' ? 'it is a folder' : error.message;
    throw new MuseError(`${out} cannot be written (${cause}). Choose another name.`);
  });
  if (there.length > 0 && there.indexOf(OPENING) !== 0)
    throw new MuseError(
      `${out} exists and is no report by MUSE, so it was left as it is. Choose another name.`
    );
}

/** The server is there for what only it knows: whose trace it is, and which texts are secrets. */
async function readDossier(file: string, parser: Promise<PythonParser>): Promise<Dossier> {
  const notebook = await readNotebook(file);
  const jupyter = await startServer(await realpath(path.dirname(file)));
  try {
    const session = openSession({
      server: connect(jupyter.settings),
      notebook,
      kernel: async () => null,
      parser: await parser,
      settings: () => DEFAULT_SETTINGS,
      attended: false
    });
    return await session.dossier().finally(() => session.dispose());
  } finally {
    await jupyter.stop();
  }
}

/** `jupyter muse report`. */
export async function report(
  file: string,
  { out }: ReportOptions,
  parser: Promise<PythonParser>
): Promise<void> {
  if (!/\.ipynb$/i.test(file)) throw new MuseError(`${file} is no notebook. Name an .ipynb file.`);
  await requireReplaceable(out);
  const dossier = await readDossier(file, parser).catch((error: unknown) => {
    throw new MuseError(`${file}: ${messageOf(error)}`);
  });
  const page = reportPage(nullTranslator.load('jupyterlab_muse'), dossier);
  try {
    await mkdir(path.dirname(out), { recursive: true });
    await writeFile(out, page);
  } catch (error) {
    throw new MuseError(`${out} cannot be written (${messageOf(error)}).`);
  }
  console.log(
    printable(`Wrote ${out}. It holds the code and outputs, which may show rows of data.`)
  );
}
