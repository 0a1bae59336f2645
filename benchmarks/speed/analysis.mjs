// A whole analysis in an attended session, beside the same cells in a kernel without MUSE.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { analysisCells, tableSource } from '../support/analysis-cells.mjs';
import { load, temporaryFolder } from '../support/bundle.mjs';
import { evaluate } from '../support/evaluate.mjs';
import { peakMemory } from '../support/memory.mjs';
import { median, timed } from '../support/timing.mjs';

const muse = await load(
  'tests/support/workspace',
  'tests/support/provider-server',
  'src/agent/python',
  'src/jupyter/probing',
  'src/monitor/probes',
  'src/trace/stages',
  'src/workspace/outputs'
);

const SEED = 2;
const SIZES = [
  { rows: 10_000, file: 'orders.csv', rounds: 3 },
  { rows: 1_000_000, file: 'orders.csv', rounds: 3 },
  { rows: 10_000_000, file: 'orders.parquet', rounds: 2 }
];
const RUN_DIR = 'analysis.muse';

/** Adds up, inside the cells' code alone, the milliseconds that pass and those of the system. */
const CLOCK = `import resource, time
run, shell.spent = shell.run_ast_nodes, [0, 0]
now = lambda: (time.perf_counter(), resource.getrusage(resource.RUSAGE_SELF).ru_stime)
async def clocked(*arguments, **options):
    before = now()
    failed = await run(*arguments, **options)
    shell.spent = [sum + 1000 * (b - a) for sum, a, b in zip(shell.spent, before, now())]
    return failed
shell.run_ast_nodes = clocked`;

/** Each side returns what runs the cells, and what then checks the work and gives their outputs. */
async function plain({ connection }, stages, { before, after } = {}) {
  const [first, ...others] = Object.values(stages).map(Object.values);
  const chunks = [[muse.setupSource(RUN_DIR), ...first], ...others];
  const shown = [];
  const run = async () => {
    for (const [at, code] of chunks.flatMap(chunk => [...chunk.entries()])) {
      before?.(at === 0);
      const collector = new muse.OutputCollector();
      const future = connection.requestExecute({ code });
      future.onIOPub = ({ header, content }) => collector.add({ type: header.msg_type, content });
      const { content } = await future.done;
      assert.equal(content.status, 'ok', content.evalue);
      shown.push(collector.outputs);
      after?.();
    }
  };
  return { run: () => timed(run), outputs: () => shown };
}

/** What the page sends around a person's cells: probes, and a snapshot ahead of each chunk. */
async function watched(workspace, stages) {
  const { connection, kernel, scratchpad } = workspace;
  const takes = [];
  let cursor = 0;
  const take = async () => {
    const found = await muse.takeMeasurements(kernel, cursor);
    cursor = found.cursor;
    return found.taken.map(({ measurement }) => measurement);
  };
  const { run, outputs } = await plain(workspace, stages, {
    before(opensChunk) {
      muse.probeNextCell(connection);
      if (opensChunk) muse.markNext(connection);
    },
    after: () => takes.push(take())
  });
  return {
    run,
    async outputs() {
      expectProbed((await Promise.all(takes)).flat());
      const snapshots = await scratchpad.snapshots(new AbortController().signal);
      assert.ok(snapshots.length >= muse.STAGES.length);
      return outputs();
    }
  };
}

function expectProbed(measurements) {
  const parts = measurements.flatMap(Object.keys);
  for (const part of ['frames', 'joins', 'splits', 'fits', 'uses', 'metrics', 'files'])
    assert.ok(parts.includes(part), `The probes saw no ${part}.`);
  assert.ok(!parts.includes('partial'), 'The probes left something out.');
}

/** The model answers at once, with a whole stage in each reply. The clock starts at its first. */
async function withMuse(workspace, stages, { file, provider }) {
  const metrics = () => JSON.parse(workspace.read(`${RUN_DIR}/baseline_metrics.json`));
  const findings = id =>
    id === 'report' ? `R² is ${metrics().test.r2.toFixed(3)}.` : 'The cells show the results.';
  const replies = muse.STAGES.map(({ id, report }) => () => ({
    calls: [
      ...Object.entries(stages[id]).map(([title, source]) => ['add_cell', { title, source }]),
      ['write_report', { name: report, markdown: `# Done\n\n${findings(id)}` }],
      ['complete_stage', { stage: id, summary: 'Done.', findings: [] }]
    ].map(([name, input]) => ({ name, input }))
  }));
  let start;
  provider.script = () => {
    start ??= performance.now();
    return replies.shift()?.() ?? { text: 'The analysis is complete.' };
  };
  const page = await workspace.open('analysis.ipynb', { settings: { summaryModel: 'none' } });
  const [{ id }] = await workspace.server.catalog.list('anthropic');
  const driver = { provider: 'anthropic', id };
  await page.session.start({ text: 'Predict the hours.', inputs: [file], driver });
  return {
    run: () => page.session.answer('agree').then(() => performance.now() - start),
    async outputs() {
      const { status, statusMessage, stages, executions } = page.run().state;
      assert.deepEqual([status, statusMessage], ['finished', undefined]);
      assert.ok(stages.every(stage => stage.status === 'done' && !stage.retried));
      expectProbed([...executions.values()].map(({ measured }) => measured));
      const snapshots = await workspace.scratchpad.snapshots(new AbortController().signal);
      assert.equal(snapshots.at(-1).history.length, executions.size);
      return page.notebook.cells().flatMap(cell => (cell.type === 'code' ? [cell.outputs] : []));
    }
  };
}

/** One side, once, on a new server and kernel. */
async function trial(side, input, provider, watchMemory) {
  // MUSE sets this itself, and the training that it speeds up must not hide what MUSE costs.
  const workspace = await muse.startWorkspace({ ...provider.env, GOMP_SPINCOUNT: '1000' });
  try {
    const file = path.basename(input);
    fs.linkSync(input, path.join(workspace.dir, file));
    await evaluate(workspace, `exec(${muse.literal(CLOCK)}, {"shell": get_ipython()})`);
    const pid = await evaluate(workspace, '__import__("os").getpid()');
    const { run, outputs } = await side(workspace, analysisCells(file), { file, provider });
    const value = await (watchMemory ? peakMemory(pid, run) : run());
    const [inCells, system] = JSON.parse(await evaluate(workspace, 'get_ipython().spent'));
    const shown = (await outputs()).map(muse.outputText);
    const predictions = workspace.read(`${RUN_DIR}/predictions.csv`);
    return { value, between: value - inCells, system, result: { shown, predictions } };
  } finally {
    await workspace.stop();
  }
}

export default async function* ({ quick }) {
  const provider = await muse.startProviderServer(undefined, { providers: ['anthropic'] });
  for (const { rows, file, rounds } of quick ? [{ ...SIZES[0], rounds: 1 }] : SIZES) {
    const input = path.join(temporaryFolder(), file);
    execFileSync(muse.PYTHON, ['-c', tableSource(input, rows, SEED)]);
    const pair = async watchMemory => {
      const without = await trial(plain, input, provider, watchMemory);
      const within = await trial(withMuse, input, provider, watchMemory);
      assert.deepEqual(within.result, without.result);
      const byPerson = watchMemory ? undefined : await trial(watched, input, provider);
      assert.deepEqual((byPerson ?? within).result, without.result);
      return [within, without, byPerson];
    };
    const memory = await pair(true);
    const pairs = [];
    while (pairs.length < rounds) pairs.push(await pair(false));
    const sides = (figure, ours = 0) => {
      const [value, baseline] = [ours, 1].map(side =>
        median(pairs.map(each => each[side][figure]))
      );
      return { value, baseline, unit: 'ms' };
    };

    const name = `Analysis of ${rows.toLocaleString('en')} generated rows`;
    const cells = memory[0].result.shown.length;
    const meets = ({ value, baseline }) =>
      value - baseline <= Math.max(0.05 * baseline, 10 * cells);
    const met = meets(sides('value'));
    yield { name: `${name}, ${cells} cells`, ...sides('value'), met };
    yield { name: `${name}: time between the cells`, ...sides('between'), met };
    yield {
      name: `${name}: system time in the cells, with copy-on-write`,
      ...sides('system'),
      met
    };
    const byPerson = sides('value', 2);
    yield { name: `${name}: run by a person`, ...byPerson, met: meets(byPerson) };
    const [{ value: most }, { value: least }] = memory;
    yield {
      name: `${name}: peak memory`,
      value: most,
      baseline: least,
      unit: 'MB',
      met: most <= 1.5 * least
    };
  }
  await provider.close();
}
