// A plan's first output beside a new kernel's, and training beside a check or any busy process.
/* global window, document, addEventListener, MutationObserver, ResizeObserver */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import { setTimeout as pause } from 'node:timers/promises';
import { load } from '../support/bundle.mjs';
import { startBrowser, ui } from '../support/lab.mjs';
import { inTurns } from '../support/timing.mjs';

const muse = await load('tests/support/scratch', 'tests/support/workspace');

const SEED = 1;
/** Less than anyone needs to read five plans of 60 words in all. */
const READING_MS = 1500;

const cells = megabytes => [
  `import numpy as np, pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split
rng = np.random.default_rng(${SEED})
orders = pd.DataFrame(rng.random((${megabytes} * 2**20 // 80, 10)), columns=list("abcdefghij"))
some = orders.head(20_000)
hours = some["a"] + 2 * some["b"] + rng.normal(0, 0.3, len(some))
X_train, X_test, y_train, y_test = train_test_split(some, hours, random_state=0)`,
  `model = Ridge(alpha=rng.uniform(1, 500)).fit(X_train, y_train)
print(f"Test R²: {r2_score(y_test, model.predict(X_test)):.4f}")`
];

/** In the page: the milliseconds from the next click until a frame with a new output is drawn. */
function watchForOutput() {
  const outputs = () => [...document.querySelectorAll('.muse-Scratch .muse-Output')];
  const earlier = outputs().length;
  window.shown = new Promise(resolve => {
    let start;
    addEventListener('click', ({ timeStamp }) => (start = timeStamp), {
      capture: true,
      once: true
    });
    const observer = new MutationObserver(() => {
      const text = outputs()[earlier]?.textContent;
      if (!text) return;
      observer.disconnect();
      // This is called in the frame that lays the output out, even if that frame has begun already.
      const drawn = () => resolve([performance.now() - start, text]);
      new ResizeObserver(() => setTimeout(drawn)).observe(outputs()[earlier]);
    });
    observer.observe(document.querySelector('#muse-panel'), { childList: true, subtree: true });
  });
}

/** In the page: the milliseconds until a new kernel has the variables and answers the same code. */
async function inNewKernel([code, file]) {
  const { shell, serviceManager } = window.jupyterapp;
  const { kernel: live } = [...shell.widgets('main')].find(panel => panel.sessionContext)
    .sessionContext.session;
  const names = 'get_ipython().run_line_magic("who_ls", "")';
  const dump = `with open(${JSON.stringify(file)}, "wb") as file:
    __import__("cloudpickle").dump({name: state[name] for name in ${names}}, file, 5)`;
  const start = performance.now();
  const request = { code: `exec(${JSON.stringify(dump)}, {"state": globals()})`, silent: true };
  const { content } = await live.requestExecute(request).done;
  if (content.status !== 'ok') throw new Error(content.evalue);
  const fresh = await serviceManager.kernels.startNew({ name: 'python3' });
  const future = fresh.requestExecute({
    code: `import pickle\nglobals().update(pickle.load(open(${JSON.stringify(file)}, "rb")))\n${code}`
  });
  let shown;
  future.onIOPub = ({ content }) =>
    (shown ??= content.data && [performance.now() - start, content.data['text/plain']]);
  await future.done;
  await fresh.shutdown();
  return shown;
}

async function* firstOutputs(server, browser, megabytes, rounds) {
  const page = await browser.newPage();
  const lab = new ui.Lab(page, server);
  lab.writeNotebook('orders.ipynb', { cells: cells(megabytes).map(source => ui.code(source)) });
  await lab.open('orders.ipynb');
  const output = lab.notebook.locator('.jp-OutputArea-output', { hasText: 'Test R²' });
  const runCell = async index => {
    await lab.notebook.locator('.jp-InputPrompt').nth(index).click();
    await lab.command('notebook:run-cell');
  };
  await runCell(0);
  let answer;

  /** Each check is of a model that was trained since the last, so none can reuse another's work. */
  const check = readingMs => async () => {
    await runCell(1);
    const claimed = /0\.\d+/.exec(await output.innerText())[0];
    await ui.fromMenu('Help Me Verify', output, /0\.\d+/);
    await lab.plans.first().hover();
    await page.evaluate(watchForOutput);
    await pause(readingMs);
    await page.mouse.down();
    await page.mouse.up();
    const [time, text] = await page.evaluate(() => window.shown);
    assert.equal(Number((answer = text)).toFixed(4), claimed);
    const exchange = lab.chat.locator('.muse-Exchange').last();
    await exchange.getByRole('region', { name: /^Passed/ }).waitFor();
    return time;
  };
  const first = await check(READING_MS)();
  await lab.button('Show the code').click();
  const code = await lab.chat.locator('.muse-Code').innerText();
  const { value, baseline, hasty } = await inTurns(rounds, {
    value: check(READING_MS),
    async baseline() {
      const [time, text] = await page.evaluate(inNewKernel, [code, lab.file('state.pickle')]);
      fs.rmSync(lab.file('state.pickle'));
      assert.ok(Math.abs(text - answer) < 1e-9);
      return time;
    },
    hasty: check(0)
  });
  await page.close();
  await server.stopKernels();
  const name = `Chosen plan to first output, ${megabytes} MB of generated state`;
  const rest = { baseline, unit: 'ms', met: 20 * value <= baseline };
  yield { name, value, ...rest };
  yield {
    name: `${name}: the first in a kernel`,
    ...rest,
    value: first,
    met: 20 * first <= baseline
  };
  yield { name: `${name}: chosen without reading the plans`, ...rest, value: hasty };
}

const training = rows => `import time, numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits
X = np.random.default_rng(${SEED}).random((${rows}, 20))
def train(threads=None, rows=None, trees=60):
    with threadpool_limits(threads):
        start = time.perf_counter()
        HistGradientBoostingRegressor(max_iter=trees, early_stopping=False).fit(X[:rows], X[:rows].sum(1))
        return 1000 * (time.perf_counter() - start)`;
const BUSY = 'while True: print(train(1, 2000, 5), flush=True)';

async function* trainings(rows, rounds) {
  // The tests keep a kernel to one thread, and a user does not.
  const workspace = await muse.startScratch({ OMP_NUM_THREADS: undefined });
  const train = async (threads = 'None') => Number(await workspace.python(`train(${threads})`));

  async function besideCheck() {
    const stop = new AbortController();
    let [fits, ended] = [0];
    await new Promise((resolve, reject) => {
      const onOutputs = ([{ text }]) => resolve((fits = text.split('\n').length));
      ended = workspace.run(BUSY, { signal: stop.signal, onOutputs }).then(reject, reject);
    });
    const [before, time] = [fits, await train()];
    assert.ok(fits > before, 'The check stood still during the training.');
    stop.abort();
    await ended;
    return time;
  }

  const besideProcess = threads => async () => {
    const busy = spawn(muse.PYTHON, ['-c', `${training(2000)}\n${BUSY}`]);
    await once(busy.stdout.resume(), 'data');
    const time = await train(threads).finally(() => busy.kill());
    await once(busy, 'exit');
    return time;
  };

  try {
    await workspace.python(`${training(rows)}\ntrain()`);
    const { value, all, fewer, alone } = await inTurns(rounds, {
      value: besideCheck,
      all: besideProcess(),
      fewer: besideProcess(Math.max(1, os.availableParallelism() - 1)),
      alone: () => train()
    });
    const baseline = Math.min(all, fewer);
    const row = { name: 'Training beside a check', value, unit: 'ms', met: value <= baseline };
    yield { ...row, name: `${row.name}, against beside a busy process`, baseline };
    yield { ...row, name: `${row.name}, against alone`, baseline: alone };
  } finally {
    await workspace.stop();
  }
}

export default async function* ({ quick }) {
  const [server, browser] = await Promise.all([ui.startLab(), startBrowser()]);
  try {
    yield* firstOutputs(server, browser, 10, quick ? 1 : 5);
    if (!quick) yield* firstOutputs(server, browser, 1024, 3);
  } finally {
    await Promise.all([browser.close(), server.stop()]);
  }
  yield* trainings(quick ? 30_000 : 100_000, quick ? 1 : 3);
}
