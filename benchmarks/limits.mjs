// Measures how time and memory grow: node benchmarks/limits.mjs [CASE [SIZE]]
//
// Each case runs at a usual size and at ten times that, in a new process with its own server and
// kernel. docs/limits.md gives the method.
import { execFile, execFileSync } from 'node:child_process';
import { promisify } from 'node:util';
import { load } from './support/bundle.mjs';

const TABLE = `import numpy as np, pandas as pd
random = np.random.default_rng(0)
def sales(n):
    table = pd.DataFrame({
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(n) * 1500 // n, "D"),
        "shop": random.integers(0, 50, n),
        "kind": random.choice(["food", "toys", "books"], n),
        "price": random.uniform(1, 99, n).round(2),
    })
    return table.assign(y=(table.price / 10 + table.shop % 5 + random.normal(0, 2, n)).round(1))
def wide(n):
    table = pd.DataFrame(random.integers(0, 9, (200, n))).add_prefix("x")
    return table.assign(y=(table.x1 + random.normal(0, 1, 200)).round(2))`;

const STEPS = [
  n => `df${n} = pd.read_csv("part${n}.csv")`,
  n => `df${n} = df${n}.dropna().merge(shops, on="shop")\ndf${n}.describe()`,
  n => `X, X_test, y, y_test = train_test_split(df${n}.drop(columns="y"), df${n}["y"])`,
  n => `model${n} = Ridge().fit(X, y)\nprint(model${n}.score(X_test, y_test))`
];

const { signal } = new AbortController();

async function analyse(space) {
  const { session, run } = await space.open('a.ipynb', { attended: false });
  // An open panel asks for the cards and warnings after each change.
  session.subscribe(() => session.view);
  await session.start({ text: 'Predict y', inputs: ['data.csv'], driver: 'builtin' });
  if (run().status !== 'finished') throw new Error(run().state.statusMessage);
}

/** Through the hooks that watch an agent's cell, into a notebook that is then read as a card is. */
const showing = source => async (space, size, muse) => {
  const expected = { source: source(size), run_dir: 'a.muse', inputs: [], approved: null };
  await space.kernel.call(muse.EXECUTIONS, 'expect', { execution_id: 'a', ...expected });
  const onOutputs = outputs => muse.outputText(muse.inertOutputs(outputs));
  const { status } = await space.kernel.execute(expected.source, { cellId: '', signal, onOutputs });
  if (status !== 'ok') throw new Error('The cell failed.');
  await space.kernel.call(muse.EXECUTIONS, 'outcome', { execution_id: 'a', with_outputs: false });
};

async function openCells(space, size) {
  const cells = Array.from({ length: size }, (_, at) => ({
    cell_type: 'code',
    source: STEPS[at % STEPS.length](Math.floor(at / STEPS.length)),
    metadata: {},
    outputs: []
  }));
  space.write('a.ipynb', JSON.stringify({ nbformat: 4, metadata: {}, cells }));
  const { session } = await space.open('a.ipynb');
  if (session.view.cards.length === 0) throw new Error(session.view.problem);
}

/** Stores each step before the next, while a second tab watches. Then a third opens the run. */
async function writeTrace(space, size, muse) {
  const [log, watcher, later] = [0, 1, 2].map(
    () =>
      new muse.TraceLog(
        'run',
        space.server.store(() => 'a.muse'),
        () => undefined
      )
  );
  const goal = { format: muse.TRACE_FORMAT, text: 'y', inputs: [], driver: 'builtin', hints: {} };
  log.append('user', { type: 'goal', ...goal });
  for (let step = 0; log.events.length < size; step++) {
    const [cellId, source] = [`c${step}`, `x = ${step}  # ${'filler '.repeat(100)}`];
    const [call, ran] = [
      { id: cellId, name: 'add_cell', input: { source } },
      { executionId: cellId, cellId }
    ];
    const tag = { stage: 'eda', role: 'step', title: cellId };
    for (const event of [
      { type: 'call', call },
      { type: 'cell-written', cellId, cellType: 'code', source, tag, after: null },
      { type: 'execution-started', ...ran, incarnation: 'k', hash: 'h' },
      { type: 'execution-finished', ...ran, status: 'ok', count: step },
      { type: 'result', callId: cellId, name: call.name, text: source, images: [], isError: false }
    ]) {
      log.append('agent', event);
    }
    await log.flush();
    if (step % 5 === 0) await watcher.refresh();
  }
  await later.refresh();
  if (later.state.seq !== log.state.seq) throw new Error('The trace was not stored.');
}

const CASES = {
  rows: { usual: 50_000, data: n => `sales(${n}).to_csv("data.csv", index=False)`, work: analyse },
  columns: { usual: 170, data: n => `wide(${n}).to_csv("data.csv", index=False)`, work: analyse },
  'xlsx-rows': {
    usual: 3000,
    data: n => `sales(${n}).to_excel("data.xlsx", index=False)`,
    work: ({ kernel }, _, muse) => {
      const state = () => ({ inputs: [], hints: {}, answers: new Map(), executions: new Map() });
      return muse.planRead({ kernel, signal, state }, 'data.xlsx');
    }
  },
  prints: { usual: 100_000, work: showing(n => `for n in range(${n}): print("line", n)`) },
  flushes: {
    usual: 300,
    work: showing(n => `for n in range(${n}): print("x" * 200, flush=True)`)
  },
  displays: { usual: 300, work: showing(n => `for n in range(${n}): display(n)`) },
  cells: { usual: 500, work: openCells },
  events: { usual: 1000, work: writeTrace }
};

const USAGE = `import json, os, psutil
def peak(pid):
    return int(open(f"/proc/{pid}/status").read().split("VmHWM:")[1].split()[0]) * 1024
pids = os.getpid(), os.getppid()
print(json.dumps([[sum(psutil.Process(pid).cpu_times()[:2]), peak(pid)] for pid in pids]))`;

/** CPU seconds and peak bytes so far: of the kernel, the server and this process. */
async function usage(space) {
  const others = JSON.parse(await space.python(USAGE));
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  return [...others, [(userCPUTime + systemCPUTime) / 1e6, maxRSS * 1024]];
}

async function measure(name, size) {
  const muse = await load(
    'tests/support/workspace',
    'src/agent/executions-helper',
    'src/agent/reader',
    'src/trace/events',
    'src/trace/log',
    'src/workspace/inert',
    'src/workspace/outputs'
  );
  const { data, work } = CASES[name];
  const space = await muse.startWorkspace({ OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1' });
  try {
    if (data) execFileSync(muse.PYTHON, ['-c', `${TABLE}\n${data(size)}`], { cwd: space.dir });
    const before = await usage(space);
    await work(space, size, muse);
    const added = (await usage(space)).map((now, at) => now.map((n, of) => n - before[at][of]));
    const sum = of => added.reduce((total, each) => total + each[of], 0);
    return { seconds: sum(0), megabytes: sum(1) / 1e6 };
  } finally {
    await space.stop();
  }
}

const [only, size, asChild] = process.argv.slice(2);
if ((only && !(only in CASES)) || (size && !(size > 0))) {
  console.error(`Usage: node benchmarks/limits.mjs [${Object.keys(CASES).join('|')} [SIZE]]`);
  process.exit(2);
}
if (asChild) {
  console.log(JSON.stringify(await measure(only, +size)));
  process.exit();
}
const queue = (only ? [only] : Object.keys(CASES)).flatMap(name => {
  const { usual } = CASES[name];
  return (size ? [+size] : [usual, 10 * usual]).map(each => ({ name, each }));
});
const results = [...queue];
async function lane() {
  for (let job = queue.shift(); job; job = queue.shift()) {
    const args = [import.meta.filename, job.name, job.each, 'child'];
    Object.assign(job, JSON.parse((await promisify(execFile)(process.execPath, args)).stdout));
  }
}
// CPU time is what counts, so two can run at once.
await Promise.all([lane(), lane()]);
for (const { name, each, seconds, megabytes } of results) {
  const figures = [
    each.toLocaleString('en'),
    `${seconds.toFixed(1)} s`,
    `${megabytes.toFixed(0)} MB`
  ];
  console.log(name.padEnd(10) + figures.map(figure => figure.padStart(12)).join(''));
}
