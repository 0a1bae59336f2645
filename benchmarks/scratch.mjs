// Times scratch cells on a real server and kernel: node benchmarks/scratch.mjs [ROUNDS]
//
// In the baseline the live kernel writes its variables with cloudpickle, and a new kernel loads them.
// That one is started afterwards, or else meanwhile. A cell runs before each "new snapshot".
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { KernelAPI } from '@jupyterlab/services';
import { build } from 'esbuild';

const rounds = Number(process.argv[2] ?? 5);
const root = path.join(import.meta.dirname, '..');
const home = fs.mkdtempSync(path.join(os.tmpdir(), 'muse-benchmark-'));
process.on('exit', () => fs.rmSync(home, { recursive: true }));
await build({
  stdin: {
    resolveDir: path.join(root, 'src'),
    contents: `export { startServer } from './cli/server';
      export { JupyterKernel } from './jupyter/kernel';
      export { openScratchpad } from './jupyter/scratchpad';
      export { connect } from './jupyter/server';
      export { outputText } from './workspace/outputs';`
  },
  outfile: path.join(home, 'muse.cjs'),
  bundle: true,
  platform: 'node',
  loader: { '.py': 'text', '.md': 'text' }
});
const muse = createRequire(import.meta.url)(path.join(home, 'muse.cjs'));

console.debug = () => undefined;
const folder = path.join(home, 'work');
fs.mkdirSync(folder);
const env = { MUSE_PYTHON: path.join(root, '.venv/bin/python'), ...process.env };
const jupyter = await muse.startServer(folder, env);
const { signal } = new AbortController();

async function openKernel() {
  const connection = await jupyter.startKernel();
  const kernel = new muse.JupyterKernel(async () => connection);
  return {
    scratchpad: muse.openScratchpad(kernel, muse.connect(jupyter.settings)),
    stop: () => KernelAPI.shutdownKernel(connection.id, jupyter.settings),
    async python(source, onOutputs = () => undefined) {
      const { status, outputs } = await kernel.execute(source, { cellId: '', signal, onOutputs });
      if (status !== 'ok') throw new Error(muse.outputText(outputs));
      return muse.outputText(outputs);
    }
  };
}

const CELL = 'print(frames[0].shape, frames[-1].iat[5, 1])';

/** Milliseconds until `work` first shows something. */
async function firstOutput(work) {
  const start = performance.now();
  let shown;
  await work(() => (shown ??= performance.now() - start));
  if (shown === undefined) throw new Error('Nothing was shown.');
  return shown;
}

const scratch = ({ scratchpad }) =>
  firstOutput(async onOutputs => {
    const snapshot = await scratchpad.latest(signal);
    const { status, reason } = await scratchpad.run(snapshot, CELL, { signal, onOutputs });
    if (status !== 'ok') throw new Error(reason);
  });

const baseline = (live, overlap) =>
  firstOutput(async onOutputs => {
    const dump = "with open('state.pickle', 'wb') as file: cloudpickle.dump(frames, file, 5)";
    const dumped = live.python(dump);
    const [fresh] = await Promise.all([overlap ? openKernel() : dumped.then(openKernel), dumped]);
    const load = "import pickle\nframes = pickle.load(open('state.pickle', 'rb'))";
    await fresh.python(`${load}\n${CELL}`, onOutputs);
    await fresh.stop();
    fs.rmSync(path.join(folder, 'state.pickle'));
  });

const median = values => values.toSorted((a, b) => a - b)[values.length >> 1];

async function compare(megabytes) {
  const live = await openKernel();
  await live.python(`
import cloudpickle, numpy as np, pandas as pd
rng = np.random.default_rng(0)
frames = [pd.DataFrame(rng.random((${megabytes} * 2**20 // 320, 10))) for _ in range(4)]`);
  const first = await scratch(live);
  const times = { fresh: [], reused: [], baseline: [], overlapped: [] };
  for (let round = 0; round < rounds; round++) {
    times.baseline.push(await baseline(live, false));
    times.overlapped.push(await baseline(live, true));
    times.fresh.push(await scratch(live));
    times.reused.push(await scratch(live));
  }
  await live.stop();
  return {
    MB: megabytes,
    'first in a kernel, ms': Math.round(first),
    'new snapshot, ms': Math.round(median(times.fresh)),
    'same snapshot, ms': Math.round(median(times.reused)),
    'cloudpickle, ms': Math.round(median(times.baseline)),
    'times sooner': +(median(times.baseline) / median(times.fresh)).toFixed(1),
    'started meanwhile, ms': Math.round(median(times.overlapped)),
    'times sooner than that': +(median(times.overlapped) / median(times.fresh)).toFixed(1)
  };
}

async function training() {
  const live = await openKernel();
  await live.python(`
import time, numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
X = np.random.default_rng(0).random((100_000, 20))
def train():
    start = time.perf_counter()
    HistGradientBoostingRegressor(max_iter=60, early_stopping=False).fit(X, X.sum(1))
    return time.perf_counter() - start`);
  const train = async () => Number(await live.python('train()'));
  const times = { alone: [], beside: [] };
  for (let round = 0; round < rounds; round++) {
    times.alone.push(await train());
    const stop = new AbortController();
    const snapshot = await live.scratchpad.latest(signal);
    await new Promise(onOutputs => {
      const options = { signal: stop.signal, onOutputs };
      live.scratchpad.run(snapshot, 'print(1)\nwhile True: pass', options).catch(() => undefined);
    });
    times.beside.push(await train());
    stop.abort();
  }
  return {
    'training alone, s': +median(times.alone).toFixed(2),
    'beside a busy check, s': +median(times.beside).toFixed(2)
  };
}

try {
  console.table([await compare(10), await compare(1024)]);
  console.table([await training()]);
} finally {
  await jupyter.stop();
}
