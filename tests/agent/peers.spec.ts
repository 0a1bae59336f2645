// Faults that users of other notebook agents report, where no other file shows that MUSE avoids them.
import { execFileSync } from 'node:child_process';
import { call, inTurn, notebookWith, until, useAgent } from '../support/agent';
import { addCell } from '../support/scripted-analysis';
import { PYTHON } from '../support/workspace';

const { agent, play } = useAgent();

it('edits the cell that was named after cells moved, and reports an edit that cannot be made', async () => {
  agent.write('mine.ipynb', notebookWith('0'));
  const page = await agent.open('mine.ipynb');
  const idOf = (source: string) => page.notebook.cells().find(cell => cell.source === source)!.id;
  const shuffle = () => {
    const [kept, gone] = [idOf('"kept"'), idOf('"gone"')];
    page.notebook.remove(gone);
    page.notebook.insert({ id: 'twin', type: 'code', source: '"kept"' }, null);
    return { calls: [kept, gone].map(cell_id => call('edit_cell', { cell_id, source: '"new"' })) };
  };
  const calls = [addCell('Gone', '"gone"'), addCell('Kept', '"kept"')];
  await play(inTurn({ calls }, shuffle), [], page);
  expect(agent.results().slice(2)).toMatchObject([
    { isError: false },
    { isError: true, text: expect.stringContaining('There is no cell') }
  ]);
  expect(page.notebook.cell('twin')!.source).toBe('"kept"');
  expect(page.notebook.cells().filter(cell => cell.source === '"new"')).toMatchObject([
    { muse: { title: 'Kept' } }
  ]);
});

it('tells the model of 1,700 columns in a page or so', async () => {
  const make = `import pandas as pd
wide = pd.DataFrame({f"a rather long column name {n}": range(20) for n in range(1700)})
wide.to_csv(RUN_DIR / "wide.csv")
print(wide.to_string())`;
  const calls = [
    addCell('Make', make),
    call('inspect_variable', { name: 'wide' }),
    call('read_file', { path: 'wide.csv' })
  ];
  await play(inTurn({ calls }), []);
  expect(agent.results().map(({ isError }) => isError)).toEqual([false, false, false]);
  expect(agent.results()[1].text).toMatch(/1,?700/);
  for (const { text } of agent.results()) expect(text.length).toBeLessThan(12_000);
});

it('lets a cell run for hours, and keeps the time at which it began', async () => {
  const train =
    'import os, time\nprint("on", flush=True)\nwhile not os.path.exists("done"): time.sleep(0.01)';
  agent.provider.script = inTurn({ calls: [addCell('Train', train)] });
  const page = await agent.open();
  // The lease is kept by the server's clock, so its renewal keeps real time.
  jest.useFakeTimers({
    advanceTimers: true,
    doNotFake: ['setInterval', 'clearInterval', 'nextTick', 'setImmediate', 'queueMicrotask']
  });
  try {
    const { rested } = await agent.begin(page, []);
    await until(() => page.notebook.cells().at(-1)?.outputs.length);
    const { since } = page.run().activity!;
    await jest.advanceTimersByTimeAsync(6 * 3600_000);
    expect(page.run().activity).toMatchObject({ doing: 'running', since });
    agent.write('done', '');
    await rested;
  } finally {
    jest.useRealTimers();
  }
  expect(agent.results()).toMatchObject([{ isError: false }]);
});

it("listens on no port but Jupyter's own, with a run made and a snapshot kept", async () => {
  await play(inTurn({ calls: [addCell('One', 'one = 1')] }), []);
  expect(await agent.scratchpad.snapshots(new AbortController().signal)).not.toEqual([]);
  const [server, kernelPorts] = JSON.parse(
    await agent.python(`import json, os, ipykernel
print(json.dumps([os.getppid(), [v for k, v in ipykernel.get_connection_info(unpack=True).items() if k.endswith("_port")]]))`)
  );
  const list = `import psutil
top = psutil.Process(${server})
print([c.laddr.port for p in [top, *top.children(True)] if p.status() != "zombie" for c in p.net_connections() if c.status == "LISTEN"])`;
  const ports: number[] = JSON.parse(execFileSync(PYTHON, ['-c', list], { encoding: 'utf8' }));
  const pipe = Number(await agent.python('get_ipython().kernel.iopub_thread._pipe_port'));
  const jupyters = [Number(new URL(agent.serverSettings.baseUrl).port), pipe, ...kernelPorts];
  expect(new Set(ports)).toEqual(new Set(jupyters));
});
