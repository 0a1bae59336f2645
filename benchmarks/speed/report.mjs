// `jupyter muse report` against nbconvert's HTML, on a short and a long run.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { load } from '../support/bundle.mjs';
import { writeLongRun } from '../support/long-run.mjs';
import { inTurns, timed } from '../support/timing.mjs';

const muse = await load('tests/support/workspace');

export default async function* ({ quick }) {
  const workspace = await muse.startWorkspace();
  const { baseUrl: url, token } = workspace.serverSettings;
  const file = name => path.join(workspace.dir, name);
  const options = { env: muse.isolatedEnv(workspace.home), cwd: workspace.dir, stdio: 'pipe' };
  try {
    for (const cells of quick ? [30] : [30, 1000]) {
      const name = `run${cells}`;
      const folder = { server: { url, token }, folder: '.', file };
      const { cards } = await writeLongRun(folder, name, cells);
      const exporter =
        (out, ...args) =>
        async () => {
          const command = [...args, out, `${name}.ipynb`];
          const jupyter = path.join(muse.VENV_TOOLS, 'jupyter');
          const time = await timed(() => execFileSync(jupyter, command, options));
          assert.ok(workspace.read(out).includes(`Question ${cards} is answered`));
          return time;
        };
      const { value, baseline } = await inTurns(quick ? 1 : 3, {
        value: exporter('muse.html', 'muse', 'report', '--out'),
        baseline: exporter('plain.html', 'nbconvert', '--to', 'html', '--output')
      });
      yield {
        name: `A report of ${cells.toLocaleString('en')} cells, whole process, against nbconvert`,
        value,
        baseline,
        unit: 'ms',
        met: 2 * value <= baseline
      };
    }
  } finally {
    await workspace.stop();
  }
}
