import result from '../../python_kernel_helpers/new_rows_result.py';
import source from '../../python_kernel_helpers/scoring.py';
import { MuseError } from '../trace/errors';
import { HelperError } from '../workspace/kernel';
import { type Cell, type Notebook, scoresFiles, withoutNewFile } from '../workspace/notebook';
import type { Host } from './host';
import { beside } from './renaming';
import type { Run } from './run';
import { requireTrust } from './trust';
import type { Scored } from './view';

const SCORING = { name: 'scoring', source, imports: [{ name: 'new_rows_result', source: result }] };

/** The cell of this run that defines how a new file is scored. */
export function scoringCell(notebook: Notebook, run: string): Cell | undefined {
  return notebook.cells().findLast(cell => cell.muse?.run === run && scoresFiles(cell));
}

/** `path` is from the notebook's folder. Only the file of predictions is written. */
export async function scoreFile(
  { notebook, kernel, files: filesFor }: Host,
  run: Run | undefined,
  path: string,
  signal: AbortSignal
): Promise<Scored> {
  const cell = run && scoringCell(notebook, run.id);
  if (!cell)
    throw new MuseError('This notebook has no model to use yet. Finish an analysis first.');
  if (run.view?.status !== 'finished')
    throw new MuseError('The analysis is not finished, so its model may be out of date.');
  requireTrust(run.log, notebook);
  await kernel.ready();
  const files = filesFor(signal);
  const home = await files.home({ id: run.id, folder: beside(notebook.path, run.dir) });
  const [runDir, file] = [run.dir, path].map(name => (home ? `${home}/${name}` : name));
  if (!(await files.exists(file!)))
    throw new MuseError(`There is no file “${path}”. Check its name and folder.`);
  // A file that the user once named in the cell is not the one asked for now.
  const source = withoutNewFile(cell);
  const { said, name } = await kernel
    .call<{ said: string; name: string }>(
      SCORING,
      'score',
      { source, run_dir: runDir, path: file },
      signal
    )
    .catch((error: unknown) => {
      if (!(error instanceof HelperError) || error.ename === 'ValueError') throw error;
      throw new MuseError(
        error.ename === 'NameError'
          ? 'This model needs the notebook’s variables. Choose Run All Cells in the Run menu, and try again.'
          : `“${path}” could not be scored (${error.ename}: ${error.message}).`
      );
    });
  // Behind a gateway, this brings the file to the server.
  await files.snapshot(runDir!);
  return { said, path: `${run.dir}/${name}` };
}
