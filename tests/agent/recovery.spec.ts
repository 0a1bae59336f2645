import fs from 'node:fs';
import path from 'node:path';
import { Outage } from '../../src/trace/errors';
import { call, inTurn, notebookWith, until, useAgent } from '../support/agent';
import { addCell, scriptedAnalysis, stageOf } from '../support/scripted-analysis';

const { agent, play } = useAgent();
const analysis = scriptedAnalysis('left');
const titles = (page: any) =>
  page.notebook
    .cells()
    .filter((cell: any) => cell.muse?.role === 'step')
    .map((cell: any) => cell.muse.title);
const executed = (dir: string) =>
  agent
    .read(`${dir}/trace.jsonl`)
    .trim()
    .split('\n')
    .map(line => JSON.parse(line))
    .filter(event => event.type === 'execution-started');
const ALL_STEPS = [
  'Read the file',
  'Count missing values',
  'Set the test rows aside',
  'Plot the target',
  'Choose the numeric columns',
  'Train and score a model',
  'Score a new file'
];

/** A run that fails when it gets to this stage. */
const failingAt = (stage: string) =>
  play(request =>
    stageOf(request) === stage ? { fault: 'status', status: 400 } : analysis(request)
  );

/** Closes the page, and opens the notebook again from disk once the lease is free. */
async function reload(page: Awaited<ReturnType<typeof agent.open>>) {
  page.session.dispose();
  const reopened = await agent.open(page.notebook.path);
  await until(() => reopened.run().status !== 'elsewhere');
  return reopened;
}

it('after a reload in mid-cell, opens without a change, and resumes without running the cell again', async () => {
  const slow =
    'import os, time\nruns = globals().get("runs", 0) + 1\nprint("before", flush=True)\nwhile not os.path.exists("go"): time.sleep(0.01)\nprint("after", runs)';
  agent.provider.script = inTurn({
    calls: [addCell('First', '"one"'), addCell('Slow', slow), addCell('Last', 'runs')]
  });
  const first = await agent.open('reload.ipynb');
  await agent.begin(first, []);
  await until(() =>
    first.notebook
      .cells()
      .at(-1)
      ?.outputs.some((output: any) => output.text)
  );

  const watcher = await agent.open('reload.ipynb');
  expect(watcher.run().status).toBe('elsewhere');
  await watcher.session.resume();
  expect(watcher.session.view.problem).toContain('Another tab');

  const page = await reload(first);
  expect(page.run().status).toBe('paused');
  expect(page.notebook.serialize()).toBe(agent.read('reload.ipynb'));
  expect(agent.provider.requests).toHaveLength(1);

  const resumed = page.session.resume();
  await until(() => titles(page).length === 2);
  agent.write('go', '');
  await resumed;
  expect(titles(page)).toEqual(['First', 'Slow', 'Last']);
  expect(agent.results().map(result => result.text.split('\n').slice(1).join())).toEqual([
    "'one'",
    'before,after 1',
    '1'
  ]);
  expect(
    page.notebook
      .cells()
      .filter(cell => cell.muse?.role === 'step')
      .map(cell => cell.outputs.length)
  ).toEqual([1, 1, 1]);
});

it.each([
  ['reply', [], '[]'],
  ['result', ['First', 'Second'], '[1]']
])('goes no further than is safe if a %s cannot be stored', async (type, added, ran) => {
  await agent.python('ran = []');
  const { store } = agent.server;
  const stores = jest.spyOn(agent.server, 'store').mockImplementation(folder => {
    const real = store(folder);
    const append: typeof real.append = (from, lines) =>
      lines.some(line => JSON.parse(line).type === type)
        ? Promise.reject(new Outage('Refused'))
        : real.append(from, lines);
    return { ...real, append };
  });
  const calls = [addCell('First', 'ran.append(1)'), addCell('Second', 'ran.append(2)')];
  const page = await play(inTurn({ calls }), []).finally(() => stores.mockRestore());
  expect([titles(page), await agent.python('ran')]).toEqual([added, ran]);
});

it('repeats no finished work in the same kernel', async () => {
  const page = await reload(await failingAt('features'));
  expect(page.session.view.cards.map(card => card.status).join()).toBe(
    'done,done,done,done,running'
  );
  agent.provider.script = analysis;
  await page.session.resume();
  expect(titles(page)).toEqual(ALL_STEPS);
  expect(executed(page.run().dir)).toHaveLength(8);
});

it('rebuilds the variables of a new kernel, and can change provider on the way', async () => {
  const page = await failingAt('features');
  await agent.connection.restart();
  agent.provider.script = analysis;
  await page.session.resume(agent.gemini);
  expect(page.run().status).toBe('finished');
  expect(titles(page)).toEqual(ALL_STEPS);
  expect(executed(page.run().dir).filter(event => event.replay)).toHaveLength(5);
});

it('rebuilds the variables if the kernel restarts while the model thinks', async () => {
  const restarted = (reply: object) => async () => {
    await agent.connection.restart();
    return reply;
  };
  const page = await agent.open();
  const counter = () => page.notebook.cells().find(({ muse }) => muse?.title === 'Count')!.id;
  const edit = () =>
    restarted({ calls: [call('edit_cell', { cell_id: counter(), source: 'n += 10\nn' })] })();
  const script = inTurn(
    { calls: [addCell('Start', 'n = 1')] },
    restarted({ calls: [addCell('Count', 'n += 1\nn')] }),
    edit
  );
  await play(script, [], page);
  const shown = agent.results().map(({ text }) => text.split('\n')[1]);
  expect(shown.slice(1)).toEqual(['2', '12']);
});

it('says so when the kernel dies in a cell, and resumes', async () => {
  const dies =
    'import os\nif not (RUN_DIR / "died").exists():\n    (RUN_DIR / "died").touch()\n    os._exit(1)\nkept';
  const page = await play(
    inTurn({ calls: [addCell('Keep', 'kept = 5'), addCell('Die', dies)] }),
    []
  );
  expect(page.run().state.statusMessage).toContain('kernel stopped or restarted');
  await page.session.resume();
  expect(agent.results()[1].text).toMatch(/ran\.\n5/);
  expect(titles(page)).toEqual(['Keep', 'Die']);
});

it.each([
  ['missing', (file: string) => fs.rmSync(file)],
  ['invalid', (file: string) => fs.writeFileSync(file, 'a header alone\n')]
])('continues from the first stage whose outputs are %s', async (_, spoil) => {
  const page = await failingAt('features');
  const { dir, state } = page.run();
  spoil(path.join(agent.dir, dir, 'data_cleaned.csv'));
  agent.provider.script = () => ({ fault: 'status', status: 400 });
  await page.session.resume();
  expect(stageOf(agent.provider.requests.at(-1)!)).toBe('cleaning');
  expect(
    page
      .run()
      .state.stages.map(stage => stage.status)
      .join()
  ).toBe('done,done,running,pending,pending');
  expect(agent.exists(`${dir}/eda_report.md`)).toBe(false);
  expect(agent.read(`${dir}/history/versions/${state.files.get('eda_report.md')!.hash}`)).toContain(
    'larger class'
  );
});

it('does not bring back a cell that the user deleted', async () => {
  const page = await play(
    inTurn({ calls: [addCell('Unwanted', '1')] }, { fault: 'status', status: 400 } as any),
    []
  );
  page.notebook.remove(page.notebook.cells().at(-1)!.id);
  await page.session.resume();
  expect(titles(page)).toEqual([]);
});

it('drops a torn last line of the trace, and goes on', async () => {
  const first = await failingAt('issues');
  fs.appendFileSync(path.join(agent.dir, first.run().dir, 'trace.jsonl'), '{"seq": 99, "ti');
  const page = await reload(first);
  agent.provider.script = analysis;
  await page.session.resume();
  expect((await reload(page)).run().status).toBe('finished');
});

it('refuses a trace from a newer version, and leaves it alone', async () => {
  const page = await play(inTurn(), []);
  const file = `${page.run().dir}/trace.jsonl`;
  const newer = agent.read(file).replace('"format":1', '"format":2');
  agent.write(file, newer);
  const { session } = await agent.open(page.notebook.path);
  expect(session.view.problem).toContain('newer version');
  await session.resume();
  expect(agent.read(file)).toBe(newer);
});

it('finds its run after the notebook is renamed, and shows its cards without the folder', async () => {
  const page = await play(analysis);
  const summaries = (of: typeof page) =>
    of.session.view.cards.map(card => [card.title.text, card.summary.text]);
  fs.renameSync(path.join(agent.dir, page.notebook.path), path.join(agent.dir, 'renamed.ipynb'));
  expect((await agent.open('renamed.ipynb')).run().status).toBe('finished');

  fs.rmSync(path.join(agent.dir, page.run().dir), { recursive: true });
  const alone = await agent.open('renamed.ipynb');
  expect(alone.session.view.runs).toEqual([]);
  expect(summaries(alone)).toEqual(summaries(page));
  expect(agent.exists(page.run().dir)).toBe(false);
});

it('keeps the run beside a notebook whose cells changed the working directory', async () => {
  agent.write('moved.ipynb', notebookWith('%cd sub'));
  await agent.python('import os\nos.mkdir("sub")\nos.chdir("sub")');
  try {
    const report = call('write_report', { name: 'note.md', markdown: 'Here.' });
    await play(
      inTurn({ calls: [addCell('Write', '(RUN_DIR / "a.txt").touch()'), report] }),
      [],
      await agent.open('moved.ipynb')
    );
  } finally {
    await agent.python('os.chdir("..")');
  }
  expect(fs.readdirSync(path.join(agent.dir, 'moved.muse'))).toEqual(
    expect.arrayContaining(['a.txt', 'note.md', 'trace.jsonl'])
  );
});

it('names a missing data file before anything is added or sent', async () => {
  const { session, run, notebook } = await agent.open();
  await session.start({ text: 'Go', inputs: ['absent.csv'], driver: agent.claude });
  expect(run().state.statusMessage).toContain('absent.csv does not exist');
  expect([notebook.cells(), agent.provider.requests]).toEqual([[], []]);
});

it("keeps a copy of the notebook out of the original's run", async () => {
  const page = await play(
    inTurn({ calls: [addCell('Original', '1')] }),
    [],
    await agent.open('first.ipynb')
  );
  const trace = agent.read('first.muse/trace.jsonl');
  agent.write('copy.ipynb', agent.read('first.ipynb'));
  const copy = await agent.open('copy.ipynb');
  expect([copy.session.view.runs, copy.session.view.cards.length]).toEqual([[], 1]);
  await play(inTurn({ calls: [addCell('Only in the copy', '2')] }), [], copy);
  expect(copy.run().dir).toBe('copy.muse');
  expect(agent.read('first.muse/trace.jsonl')).toBe(trace);
  expect((await reload(page)).run().status).toBe('finished');
});

it('says so when the folder of an open run is gone', async () => {
  const page = await play(inTurn(), []);
  fs.rmSync(path.join(agent.dir, page.run().dir), { recursive: true });
  await page.session.send('More', agent.claude);
  expect(page.session.view.problem).toContain("run's folder is missing");
});

it("restores an edit of the user's cell that they had allowed", async () => {
  agent.write('allowed.ipynb', notebookWith('print(1)'));
  const calls = [
    call('read_cell', { cell_id: 'mine0' }),
    call('edit_cell', { cell_id: 'mine0', source: 'print(2)' })
  ];
  const first = await play(inTurn({ calls }), [], await agent.open('allowed.ipynb'));
  const saved = agent.read('allowed.ipynb');
  await first.session.answer('yes');
  agent.write('allowed.ipynb', saved);
  const page = await reload(first);
  await page.session.send('More', agent.claude);
  expect(page.notebook.cell('mine0')).toMatchObject({
    source: 'print(2)',
    outputs: [{ text: '2\n' }]
  });
});

it('leaves a finished analysis alone when a follow-up is resumed', async () => {
  const page = await play(analysis);
  const plots = addCell(
    'More plots',
    'for n in range(9): (RUN_DIR / f"eda_{n}.png").write_text("x")'
  );
  agent.provider.script = inTurn({ calls: [plots] }, { fault: 'status', status: 400 } as any);
  await page.session.send('More plots', agent.claude);
  await page.session.resume();
  expect(page.run().state.stages.map(stage => stage.status)).toEqual(Array(8).fill('done'));
  expect(agent.exists(`${page.run().dir}/final_report.md`)).toBe(true);
});

it('rebuilds RUN_DIR, and no old follow-up, in a new kernel after a correction', async () => {
  const page = await play(analysis);
  await page.session.send('Count the rows', agent.claude);
  agent.provider.script = () => ({ fault: 'status', status: 400 });
  await page.session.correct({ exclude: ['spend'] });
  await agent.connection.restart();
  agent.provider.script = inTurn({ calls: [call('inspect_variable', {})] }, {
    fault: 'status',
    status: 400
  } as any);
  await page.session.resume();
  expect(agent.results()).toMatchObject([
    { isError: false, text: expect.stringContaining('RUN_DIR') }
  ]);
});

it("lets the built-in analyst take over from a model, but not pass off a person's cell as its plan", async () => {
  const page = await agent.open(undefined, { attended: false });
  agent.provider.script = request =>
    stageOf(request) === 'eda' ? { fault: 'status', status: 400 } : analysis(request);
  await page.session.start({
    text: 'Who has left?',
    inputs: ['customers.csv'],
    driver: agent.claude
  });
  await page.session.resume('builtin');
  expect(page.run().state).toMatchObject({ status: 'finished', statusMessage: undefined });
  expect(titles(page)).not.toContain('Count missing values');

  const inputs = page.notebook
    .cells()
    .findLast(cell => /NUMERIC|numeric/.test(cell.source) && cell.source.includes('"spend"'))!;
  page.notebook.update(inputs.id, `${inputs.source}\n# checked`);
  await page.session.correct({ exclude: ['spend'] });
  expect(page.run().state).toMatchObject({
    status: 'failed',
    statusMessage: expect.stringContaining('holds your edit')
  });
}, 180_000);
