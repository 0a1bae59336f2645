// Kishu in a kernel of its own. In its test mode it neither waits for a browser nor asks any server.
import fs from 'node:fs';
import path from 'node:path';
import { temporaryFolder } from './bundle.mjs';
import { evaluate } from './evaluate.mjs';
import { installPeer } from './peers.mjs';

/** Keeps the milliseconds that each call of Kishu's two hooks takes. */
const CLOCK = `import time
def clocked(hook):
    def run(argument):
        start = time.perf_counter()
        hook(argument)
        spent.append(1000 * (time.perf_counter() - start))
    return run
spent = kishu.spent = []
for event in ("pre_run_cell", "post_run_cell"):
    shell.events.unregister(event, getattr(kishu, event))
    shell.events.register(event, clocked(getattr(kishu, event)))`;

export async function openKishu(startWorkspace) {
  const python = installPeer('kishu', ['kishu', 'ipykernel', 'pandas', 'pyarrow']);
  const home = temporaryFolder();
  const spec = path.join(home, 'kernels', 'python3');
  const notebook = path.join(home, 'kishu.ipynb');
  fs.mkdirSync(spec, { recursive: true });
  const argv = [python, '-m', 'ipykernel_launcher', '-f', '{connection_file}'];
  fs.writeFileSync(
    path.join(spec, 'kernel.json'),
    JSON.stringify({ argv, display_name: 'Kishu', language: 'python' })
  );
  fs.writeFileSync(notebook, '{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}');
  const workspace = await startWorkspace({
    JUPYTER_PATH: home,
    KISHU_PATH_ROOT: home,
    TEST_NOTEBOOK_PATH: notebook,
    ENV_KISHU_TEST_MODE: 'true'
  });
  const ask = expression => evaluate(workspace, expression);
  /** A silent request makes no checkpoint. */
  async function quietly(code) {
    const { content } = await workspace.connection.requestExecute({ code, silent: true }).done;
    if (content.status !== 'ok') throw new Error(`Kishu: ${content.ename}: ${content.evalue}`);
  }
  await workspace.python('from kishu import init_kishu');
  await quietly('init_kishu()');
  await quietly(`exec(${JSON.stringify(CLOCK)}, {"kishu": _kishu, "shell": get_ipython()})`);
  return {
    ...workspace,
    /** How long the last cell's checkpoint took, and its commit. */
    checkpoint: async () => [
      Number(await ask('sum(_kishu.spent[-2:])')),
      await ask('_kishu._kishu_graph.head()')
    ],
    rewind: commit => quietly(`_kishu.checkout(${commit}, skip_notebook=True)`)
  };
}
