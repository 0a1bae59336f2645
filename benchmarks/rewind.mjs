// Times checkpoints and rewinds beside Kishu's: node benchmarks/rewind.mjs PYTHON [MEGABYTES] [ROUNDS]
//
// PYTHON has kishu, ipykernel and the same pandas and NumPy. docs/rewind.md gives the method.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { build } from 'esbuild';

const [python, megabytes = 1024, rounds = 3] = process.argv.slice(2);
if (!python || !fs.existsSync(python) || !(megabytes > 0 && rounds > 0)) {
  console.error('Usage: node benchmarks/rewind.mjs PYTHON_WITH_KISHU [MEGABYTES] [ROUNDS]');
  process.exit(2);
}
const support = path.join(import.meta.dirname, '../tests/support');
const home = fs.mkdtempSync(path.join(os.tmpdir(), 'muse-benchmark-'));
process.on('exit', () => fs.rmSync(home, { recursive: true }));
const outfile = path.join(home, 'muse.cjs');
await build({
  stdin: {
    resolveDir: support,
    contents: `export * from './scratch';
      export { startWorkspace } from './workspace';
      export { createRestorer } from '../../src/steer/restore';`
  },
  outfile,
  bundle: true,
  platform: 'node',
  logLevel: 'error',
  define: { __dirname: JSON.stringify(support) },
  loader: { '.py': 'text', '.md': 'text', '.wasm': 'empty' }
});
const { createRestorer, signal, startScratch, startWorkspace } = createRequire(outfile)(outfile);

const LOAD = `import numpy as np, pandas as pd
rng = np.random.default_rng(0)
${[0, 1, 2, 3, 4, 5, 6, 7]
  .map(n => `df${n} = pd.DataFrame(rng.random((${megabytes} * 2**20 // 640, 10)))`)
  .join('\n')}
note = 0`;
const CHANGES = {
  'seven frames of eight': [0, 1, 2, 3, 4, 5, 6].map(n => `df${n} = df${n} * 2`).join('\n'),
  'one value in a frame': 'df0.iloc[500, 5] = -1',
  'a new small frame': 'summary = pd.DataFrame({"a": range(1000)}).describe()',
  'one number': 'note = 1'
};
const STATE = `print(note, "summary" in globals(), [
  float(frame.to_numpy().sum()) for frame in (df0, df1, df2, df3, df4, df5, df6, df7)])`;

async function timed(work) {
  const start = performance.now();
  const result = await work();
  return [performance.now() - start, result];
}

async function openMuse(unprivileged) {
  const ws = await startScratch({}, unprivileged);
  const restorer = createRestorer(ws);
  return {
    ...ws,
    checkpoint: () => timed(ws.latest),
    rewind: snapshot => restorer.restore(snapshot, signal)
  };
}

/** In its test mode Kishu neither waits for a browser to save the notebook nor asks any server. */
async function openKishu() {
  const spec = path.join(home, 'kernels/python3');
  const notebook = path.join(home, 'kishu.ipynb');
  fs.mkdirSync(spec, { recursive: true });
  const argv = [path.resolve(python), '-m', 'ipykernel_launcher', '-f', '{connection_file}'];
  fs.writeFileSync(
    path.join(spec, 'kernel.json'),
    JSON.stringify({ argv, display_name: 'Kishu', language: 'python' })
  );
  fs.writeFileSync(notebook, '{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}');
  const ws = await startWorkspace({
    JUPYTER_PATH: home,
    KISHU_PATH_ROOT: home,
    TEST_NOTEBOOK_PATH: notebook,
    ENV_KISHU_TEST_MODE: 'true'
  });
  /** A silent request makes no checkpoint. */
  async function quietly(code, value = 'None') {
    const request = { code, silent: true, user_expressions: { value } };
    const { content } = await ws.connection.requestExecute(request).done;
    const result = content.user_expressions?.value ?? content;
    if (!result.data) throw new Error(`Kishu: ${result.ename}: ${result.evalue}`);
    return result.data['text/plain'];
  }
  await ws.python('from kishu import init_kishu');
  await quietly('init_kishu()');
  const clock = `import time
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
  await quietly(`exec(${JSON.stringify(clock)}, {"kishu": _kishu, "shell": get_ipython()})`);
  return {
    ...ws,
    checkpoint: async () => [
      Number(await quietly('', 'sum(_kishu.spent[-2:])')),
      await quietly('', '_kishu._kishu_graph.head()')
    ],
    rewind: commit => quietly(`_kishu.checkout(${commit}, skip_notebook=True)`)
  };
}

/** A checkpoint, a change, a checkpoint and a rewind, which must bring back the same sums. */
async function trial(tool, change) {
  const before = await tool.python(STATE);
  const [, start] = await tool.checkpoint();
  await tool.python(change);
  const [checkpoint] = await tool.checkpoint();
  const [rewind] = await timed(() => tool.rewind(start));
  // What a rewind leaves for later, such as MUSE's next snapshot, is in this one.
  const [next] = await timed(() => tool.python('pass'));
  if ((await tool.python(STATE)) !== before) throw new Error('The rewind gave another state.');
  return { checkpoint, rewind, 'rewind and an empty cell': rewind + next };
}

const median = values => values.toSorted((a, b) => a - b)[values.length >> 1];

const tools = {};
try {
  tools.Kishu = await openKishu();
  tools.MUSE = await openMuse(true);
  if (process.getuid() === 0) tools['MUSE as root'] = await openMuse(false);
  for (const tool of Object.values(tools)) await tool.python(LOAD);
  const rows = [];
  for (const [changed, change] of Object.entries(CHANGES)) {
    const trials = Object.fromEntries(Object.keys(tools).map(name => [name, []]));
    for (let round = 0; round < rounds; round++) {
      for (const name in tools) trials[name].push(await trial(tools[name], change));
    }
    for (const step of Object.keys(trials.Kishu[0])) {
      const times = Object.entries(trials).map(([name, all]) => [
        `${name}, ms`,
        Math.round(median(all.map(one => one[step])))
      ]);
      rows.push({ changed, step, ...Object.fromEntries(times) });
    }
  }
  console.table(rows);
} finally {
  for (const tool of Object.values(tools)) await tool.stop();
}
