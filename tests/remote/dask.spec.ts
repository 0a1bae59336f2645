// A real Dask cluster on loopback, which the agent's cell starts.
import fs from 'node:fs';
import { markNext } from '../../src/jupyter/session';
import { createRestorer } from '../../src/steer/restore';
import type { ScratchOptions } from '../../src/verify/scratch';
import { call, inTurn, notebookWith, useAgent } from '../support/agent';
import { addCell } from '../support/scripted-analysis';
import { pointAt, verify } from '../verify/verifying';

const { agent, play } = useAgent();
jest.setTimeout(240_000);
const { signal } = new AbortController();

const skill = fs.readFileSync(`${__dirname}/../../skills/ds-large-data/SKILL.md`, 'utf8');
const ADVICE = [...skill.matchAll(/```python\n(.*?)```/gs)].map(([, code]) =>
  code.replace(/^ {3}/gm, '').trim()
);
/** Ordinary work that builds graphs and computes nothing. */
const LAZY = `import pandas as pd
regions = pd.DataFrame({"region": ["north", "south"], "manager": ["A", "B"]})
paid = orders.dropna(subset=["amount"])
joined = paid.merge(regions.astype("string"), on="region", how="left")
by_manager = joined.groupby("manager")["amount"].mean()
distinct = joined.drop_duplicates()
joined`;

/** The scheduler runs in the kernel. It counts each task that it has handed to a worker. */
const tasks = async () => Number(await agent.python('print(client.cluster.scheduler.n_tasks)'));
const turn = (...sources: string[]) => ({
  calls: sources.map(source => addCell(`Step ${sources.indexOf(source)} ${source.length}`, source))
});
async function scratch(code: string, options: Partial<ScratchOptions> = {}) {
  const snapshot = await agent.scratchpad.latest(signal);
  return agent.scratchpad.run(snapshot, code, { signal, ...options });
}

let page: Awaited<ReturnType<typeof play>>;
const flagged = () =>
  page.session.view.checks.warnings.flatMap(({ rule, message, severity }) =>
    severity === 'note' ? [] : `${rule}: ${message}`
  );
async function ask(...replies: Parameters<typeof inTurn>) {
  agent.provider.script = inTurn(...replies);
  await page.session.send('Go on', agent.claude);
  expect(agent.results().filter(({ isError }) => isError)).toEqual([]);
}

it('follows the skill, and asks once before the cluster starts', async () => {
  const rows = Array.from(
    { length: 1000 },
    (_, i) => `${i % 50},${i % 2 ? 'north' : 'south'},${i % 100 === 99 ? '' : i % 10},x`
  );
  agent.write('orders.csv', ['customer,region,amount,remark', ...rows, ''].join('\n'));
  const load = { calls: [call('load_skill', { name: 'ds-large-data' })] };
  page = await play(inTurn(load, turn(...ADVICE)), []);
  expect(page.run().state.question!.details).toEqual([expect.stringContaining('“127.0.0.1”')]);
  expect(await agent.python('import sys; print("distributed" in sys.modules)')).toBe('False');
  await page.session.answer('yes');
  expect(page.run().status).toBe('finished');
  expect(agent.results().filter(({ isError }) => isError)).toEqual([]);
  expect(
    agent
      .results()
      .map(({ text }) => text)
      .join()
  ).toMatch(/Orders: 1,000.*Customers: 50/s);
});

it('computes nothing to probe, guard, describe or snapshot, and warns of nothing', async () => {
  const before = await tasks();
  const inspect = ['joined', 'client'].map(name => call('inspect_variable', { name }));
  await ask(turn(LAZY), { calls: [call('inspect_variable', {}), ...inspect] });
  markNext(agent.connection);
  expect(await scratch('list(joined.columns)')).toMatchObject({ status: 'ok' });
  await page.session.measure();
  expect(JSON.stringify(page.session.view.cards)).toContain('Removes duplicate rows');
  expect(await tasks()).toBe(before);

  await ask(turn('kept = paid.persist()\nprint("Mean amount:", kept["amount"].mean().compute())'));
  expect(await tasks()).toBeGreaterThan(before);
  expect(flagged()).toEqual([]);
});

it('asks before a check uses the cluster, which then gives the right value', async () => {
  const cell = page.notebook.cells().findLast(({ source }) => source.includes('Mean amount'))!;
  const check = (agree: boolean) =>
    verify(page.session, pointAt(cell, 'Mean amount'), undefined, agree);
  const before = await tasks();
  const refused = await check(false);
  expect([refused.asked[0], refused.verdicts]).toEqual(['network', ['inconclusive']]);
  expect(await tasks()).toBe(before);

  const { asked, outcome } = await check(true);
  expect([asked, outcome.verdict]).toEqual([['network'], 'passed']);
  expect(Number(outcome.recomputed)).toBeCloseTo(4410 / 990, 3);
  expect(await tasks()).toBeGreaterThan(before);
});

it('leaves the live client its futures, whatever a check does with their copies', async () => {
  await agent.python('import os\npid = client.submit(os.getpid)\nfirst = pid.result()');
  const code =
    'found = [pid.result() == first, len(kept)]\npid.release()\ndel kept\nclient.close()\nfound';
  expect(await scratch(code, { network: true })).toMatchObject({ value: [true, 990] });
  expect(await agent.python('print(pid.result() == first, len(kept), client.status)')).toBe(
    'True 990 running'
  );
});

it('reaches the cluster from a new Python too', async () => {
  // A copy that was cut off from the network cannot be forked for a check that is allowed it.
  const from = await agent.scratchpad.latest(signal);
  const cells = [{ id: 'a', source: 'double = kept["amount"] * 2' }];
  const { snapshot } = await agent.scratchpad.rebuild({ from, cells }, { signal });
  const run = (network: boolean) =>
    agent.scratchpad.run(snapshot!, 'float(double.sum().compute())', { signal, network });
  expect(await run(false)).toMatchObject({ status: 'blocked' });
  expect(await run(true)).toMatchObject({ status: 'ok', value: 8820 });
});

it('starts a cluster of its own in a replay, once that is allowed', async () => {
  const cells = ADVICE.slice(0, 2).map((source, at) => ({ id: `c${at}`, source }));
  const replay = (network: boolean) => agent.scratchpad.rebuild({ cells }, { signal, network });
  expect((await replay(false)).cells).toMatchObject([{ status: 'blocked' }]);
  const before = await tasks();
  const { snapshot } = await replay(true);
  const count = '[len(orders), sorted(client.run(lambda: 1))]';
  const run = () => agent.scratchpad.run(snapshot!, count, { signal, network: true });
  const first = await run();
  const workers = [expect.any(String), expect.any(String)];
  expect([first.reason, first.value]).toEqual([undefined, [1000, workers]]);
  expect((await run()).value).toEqual(first.value);
  expect(await tasks()).toBe(before);
  await agent.scratchpad.release(snapshot!);
});

it('keeps the client, its cluster and its data over a rewind', async () => {
  await agent.python('cluster = client.cluster\nbrief = client.submit(abs, -1)\nwas = id(client)');
  // The scheduler's thread is at work, as it is while the cluster computes, and must not stop a fork.
  await agent.python(`import threading
rest = threading.Event()
def spin(rest=rest):
    while not rest.is_set(): pass
client.loop.add_callback(spin)
get_ipython().rest = rest
del rest, spin`);
  const snapshot = await agent.scratchpad.latest(signal);
  await agent.python('get_ipython().rest.set()');
  await agent.python(
    'import time\ndel brief\nlater = 1\nwhile "abs" in str(list(client.futures)): time.sleep(0.01)'
  );
  const before = await tasks();
  const { missing } = await createRestorer(agent).restore(snapshot, signal);
  expect(missing).toEqual([{ name: 'brief', reason: expect.stringContaining('let go') }]);
  expect(await tasks()).toBe(before);
  const state = `import gc; gc.collect()
print(id(client) == was, cluster is client.cluster, "later" in dir(), pid.result() == first, len(kept))`;
  expect(await agent.python(state)).toBe('True True False True 990');
});

it('finds no fault in ordinary Dask code', async () => {
  const cells = [
    `import dask, dask.array as da, dask.dataframe as dd
from dask.distributed import Client, LocalCluster, wait
cluster = LocalCluster(n_workers=4, threads_per_worker=2, memory_limit="4GB")
client = Client(cluster)`,
    'trips = dd.read_csv("trips/2024-*.csv", blocksize="64MB", parse_dates=["day"])\ntrips.head()',
    'trips.isna().sum().compute()',
    'trips = trips.repartition(npartitions=20).persist()\nwait(trips)',
    `def tidy(part):
    return part.assign(share=part["tip"] / part["fare"])
trips = trips.map_partitions(tidy)
trips["zone"] = trips["zone"].astype("category")
trips = trips.categorize(columns=["zone"])`,
    'daily = trips.groupby("day")["fare"].sum().compute()\ndaily.plot()',
    `parts = []
for name in ["a.csv", "b.csv"]:
    parts.append(dask.delayed(len)(dd.read_csv(name)))
dask.compute(*parts)`,
    'futures = client.map(abs, range(100))\nclient.gather(futures)',
    'values = trips[["fare", "tip"]].to_dask_array(lengths=True)\nda.nanmean(values, axis=0).compute()',
    `from dask_ml.model_selection import train_test_split
from dask_ml.preprocessing import StandardScaler
from dask_ml.linear_model import LinearRegression
X_train, X_test, y_train, y_test = train_test_split(trips[["miles"]], trips["fare"], shuffle=True, random_state=0)
scaler = StandardScaler().fit(X_train)
model = LinearRegression().fit(scaler.transform(X_train), y_train)`,
    'trips.to_parquet("tidy/", write_index=False)\nclient.close()'
  ];
  agent.write('ordinary.ipynb', notebookWith(...cells));
  page = await agent.open('ordinary.ipynb');
  page.session.recheck();
  expect(flagged()).toEqual([]);

  const fitted = cells.map(cell => cell.replace('fit(X_train)', 'fit(trips[["miles"]])'));
  agent.write('leaking.ipynb', notebookWith(...fitted));
  page = await agent.open('leaking.ipynb');
  page.session.recheck();
  expect(flagged()).toEqual([expect.stringContaining('preprocessing-leakage')]);
});
