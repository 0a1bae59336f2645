// Revising, rewinding and pausing a run that a model drives.
import { CUSTOMERS, call, inTurn, notebookWith, until, useAgent } from '../support/agent';
import type { Script } from '../support/provider-server';
import { addCell, scriptedAnalysis, stageOf } from '../support/scripted-analysis';

const { agent, play } = useAgent();
jest.setTimeout(240_000);
const analysis = scriptedAnalysis('left');

type Page = Awaited<ReturnType<typeof agent.open>>;
const cardOf = ({ session }: Page, stage: string) =>
  session.view.cards.find(card => card.stage === stage)!.id;
const latest = ({ session }: Page) => session.steering.view.revisions.at(-1)!;
const titles = ({ notebook }: Page) =>
  notebook.cells().flatMap(({ muse }) => (muse?.role === 'step' ? muse.title : []));
const stages = (page: Page) => page.run().state.stages.map(({ status }) => status);
const file = (page: Page, name: string) => agent.read(`${page.run().dir}/${name}`);
const has = (page: Page, name: string) => agent.exists(`${page.run().dir}/${name}`);
const features = (page: Page) => JSON.parse(file(page, 'baseline_metrics.json')).features;
const told = () => agent.provider.requests.map(({ turns }) => turns.at(-1)!.text).join('\n');
const waitFor = (name: string) =>
  `import os, time\nprint("waiting", flush=True)\nwhile not os.path.exists("${name}"): time.sleep(0.02)`;
const isWaiting = ({ notebook }: Page) =>
  notebook.cells().some(cell => cell.executionCount === null && cell.outputs.length > 0);

/** The analysis, with each cell's source changed. */
const rewriting =
  (change: (source: string) => string): Script =>
  async request => {
    const reply = await analysis(request);
    const calls = reply.calls?.map((one: any) =>
      one.name === 'add_cell' ? addCell(one.input.title, change(one.input.source)) : one
    );
    return { ...reply, calls };
  };
const without = (column: string) =>
  rewriting(source => source.replace('columns=TARGET', `columns=[TARGET, "${column}"]`));

describe('one analysis', () => {
  let page: Page;

  it('revises Feature Engineering while Baseline Modeling is running', async () => {
    page = await agent.open('steered.ipynb');
    const { steering } = page.session;
    agent.provider.script = rewriting(source =>
      source.replace('import json\n', `import json\nhalf_done = 1\n${waitFor('never')}\n`)
    );
    const { rested } = await agent.begin(page);
    await until(() => stages(page).length === 6 && isWaiting(page));
    const cells = page.notebook.cells();
    await steering.offer({ type: 'card', cardId: cardOf(page, 'features') }, agent.claude);
    await steering.propose(latest(page).id, { intent: 'Leave out spend' });
    const { id, handOff } = latest(page).repairs.at(-1)!;
    expect(handOff).toMatch(/Feature Engineering.*stage 5 of 7.*Leave out spend/s);
    agent.provider.script = without('spend');
    await Promise.all([steering.apply(latest(page).id, id, agent.claude), rested]);

    expect(latest(page)).toMatchObject({ status: 'applied', message: undefined });
    expect(told()).toContain(handOff);
    expect(stages(page)).toEqual(Array(7).fill('done'));
    expect(features(page)).toEqual(['months']);
    expect(titles(page)).toEqual([...new Set(titles(page))]);
    expect(page.notebook.cells().map(cell => cell.id)).toEqual(
      expect.arrayContaining(cells.filter(cell => cell.type === 'code').map(cell => cell.id))
    );
    expect(page.notebook.cells().slice(0, 12)).toEqual(cells.slice(0, 12));
    expect(await agent.python('print("half_done" in globals())')).toBe('False');
    expect(steering.view.staleCellIds).toEqual([]);
  });

  it('sends a typed request for an earlier stage the same way, and undoes it after a reload', async () => {
    const [report, sources] = [
      file(page, 'final_report.md'),
      page.notebook.cells().map(cell => cell.source)
    ];
    const revise = call('revise_stage', { stage: 'features', intent: 'Use spend, not months' });
    const renamed = rewriting(source =>
      source.replace('columns=TARGET', 'columns=[TARGET, "months"]')
    );
    agent.provider.script = async request => {
      if (!stageOf(request) && request.turns.at(-1)!.text.includes('Swap'))
        return { calls: [revise] };
      const reply: any = await renamed(request);
      if (stageOf(request) === 'features' && reply.calls[0].name === 'add_cell')
        reply.calls = [
          call('read_file', { path: 'final_report.md' }),
          addCell('Choose again', reply.calls[0].input.source)
        ];
      return reply;
    };
    await page.session.send('Swap the two columns', agent.claude);
    const { status, undo, result } = latest(page);
    expect([status, features(page)]).toEqual(['applied', ['spend']]);
    expect(result!.after[0].value).toBeLessThan(result!.before[0].value);
    expect(titles(page).filter(title => title.startsWith('Choose'))).toEqual(['Choose again']);
    expect(file(page, 'final_report.md')).not.toBe(report);
    expect(page.run().state.testLooks).toBe(1);
    expect(told()).toContain('already been scored in 1 earlier attempt');
    expect(agent.results()[0].text).toBe(
      `This is from an earlier attempt, and has to be written again.\n\n${report}`
    );

    const trace = file(page, 'trace.jsonl');
    page.session.dispose();
    page = await agent.open('steered.ipynb');
    agent.write(`${page.run().dir}/added.txt`, 'Mine');
    await page.session.steering.goTo(undo!);
    expect(file(page, 'added.txt')).toBe('Mine');
    expect(file(page, 'history/spared.txt')).toContain(
      page.run().state.files.get('added.txt')!.hash
    );
    expect(page.notebook.cells().map(cell => cell.source)).toEqual(sources);
    expect([file(page, 'final_report.md'), features(page)]).toEqual([report, ['months']]);
    expect(await agent.python('print(features)')).toBe("['months']");
    expect(file(page, 'trace.jsonl').startsWith(trace)).toBe(true);
    expect([latest(page).status, page.run().state.testLooks]).toEqual(['undone', 1]);
  });

  it('rewinds cells, variables, files and the conversation, and keeps what a person typed', async () => {
    const last = page.notebook.cells().at(-1)!.id;
    page.notebook.insert({ id: 'mine', type: 'markdown', source: 'My notes' }, last);
    agent.write(`${page.run().dir}/notes.txt`, 'Mine too');
    const above = page.notebook.cells().slice(0, 12);
    await page.session.steering.rewind(cardOf(page, 'modeling'));
    expect(page.session.steering.view.moving).toMatchObject({
      status: 'done',
      message: 'Went back to just before “Baseline Modeling”.'
    });
    expect(page.notebook.cells().slice(0, 12)).toEqual(above);
    expect(titles(page).at(-1)).toBe('Choose the numeric columns');
    expect(page.notebook.cell('mine')).toBeDefined();
    expect(await agent.python('print(features, "auc" in globals())')).toBe("['months'] False");
    expect(
      ['data_engineered.csv', 'notes.txt', 'predictions.csv', 'final_report.md'].map(name =>
        has(page, name)
      )
    ).toEqual([true, true, false, false]);

    page.session.dispose();
    page = await agent.open('steered.ipynb', { settings: { pauseAfterStage: true } });
    expect(page.run().status).toBe('paused');
    agent.provider.script = analysis;
    await page.session.resume();
    const { turns } = agent.provider.requests[0];
    expect(turns.at(-1)!.results.at(-1)!.text).toContain('Stage "features" is complete');
    expect(JSON.stringify(turns)).not.toContain('test AUC\\n');
    expect(page.run().state.statusMessage).toContain('Paused after “Baseline Modeling”');
    await page.session.resume();
    expect(page.run().status).toBe('finished');
    expect(titles(page)).toEqual([...new Set(titles(page))]);
  });

  it('revises a stage whose cells were deleted, in a new kernel, and spares an edited cell', async () => {
    page.session.dispose();
    page = await agent.open('steered.ipynb');
    const { notebook, session } = page;
    for (const { id, muse } of notebook.cells())
      if (muse?.stage === 'modeling') notebook.remove(id);
    const edited = notebook.cells().find(cell => cell.muse?.title === 'Score a new file')!;
    notebook.update(edited.id, 'print("0 is mine")');
    await agent.connection.restart();
    agent.provider.script = request =>
      request.turns.at(-1)!.results.some(({ text }) => text.includes('the user has edited'))
        ? { calls: [call('run_cell', { cell_id: edited.id })] }
        : analysis(request);
    await session.steering.offer({ type: 'card', cardId: cardOf(page, 'modeling') }, agent.claude);
    await session.steering.propose(latest(page).id, { intent: 'Train it again' });
    await session.steering.apply(latest(page).id, latest(page).repairs.at(-1)!.id, agent.claude);
    expect(latest(page)).toMatchObject({
      status: 'applied',
      message: expect.stringContaining('had no copy')
    });
    expect(features(page)).toEqual(['months']);
    expect(notebook.cell(edited.id)!.source).toBe('print("0 is mine")');
    expect(titles(page)).toEqual([...new Set(titles(page))]);
  });
});

it('pauses on a serious warning, and withdraws the reports that a repair of cells outdates', async () => {
  const page = await agent.open(undefined, { settings: { pauseOnHigh: true } });
  const { steering } = page.session;
  const rows = CUSTOMERS.trim().split('\n');
  rows.push(...rows.slice(1, 101));
  agent.write(
    'leaky.csv',
    rows
      .map((row, at) => `${row},${at === 0 ? 'refund' : row.endsWith('yes') ? 50 + at : 0}`)
      .join('\n')
  );
  agent.provider.script = rewriting(source =>
    source.replace(/^features = .*/, 'features = ["months", "spend", "refund"]')
  );
  await (
    await agent.begin(page, ['leaky.csv'])
  ).rested;
  const warning = page.session.view.checks.warnings.find(
    ({ fault }) => fault?.kind === 'leaking-columns'
  )!;
  expect(page.run()).toMatchObject({
    status: 'paused',
    state: { statusMessage: expect.stringContaining('serious warning') }
  });

  const report = file(page, 'baseline_model_report.md');
  await steering.offer({ type: 'warning', key: warning.key }, agent.claude);
  const { id, repairs } = latest(page);
  expect(repairs.map(({ change }) => change.type)).toEqual(['cells', 'request', 'request']);
  expect(repairs[1].handOff).toContain(JSON.stringify(warning.message));
  await steering.apply(id, repairs[0].id, agent.claude);
  expect(latest(page)).toMatchObject({ status: 'applied', result: { warningGone: true } });
  expect(page.run().state.metrics!.test.roc_auc).toBeLessThan(1);
  expect([has(page, 'eda_report.md'), has(page, 'baseline_model_report.md')]).toEqual([
    true,
    false
  ]);
  expect(JSON.stringify([page.notebook.cells(), page.session.view.cards])).not.toContain(
    'says: 1.000 test AUC'
  );
  await steering.goTo(latest(page).undo!);
  expect(file(page, 'baseline_model_report.md')).toBe(report);
  expect(JSON.stringify(page.session.view.cards)).toContain('says: 1.000 test AUC');

  agent.provider.script = () => ({ fault: 'status', status: 400 });
  await page.session.correct({ exclude: ['refund'] });
  expect(has(page, 'baseline_model_report.md')).toBe(false);
  await steering.goTo(steering.view.versions.at(-1)!.id);
  expect([file(page, 'baseline_model_report.md'), page.run().state.hints]).toEqual([report, {}]);
});

it('pauses after the current tool call, and lets a message interrupt one', async () => {
  const page = await agent.open();
  agent.provider.script = inTurn({
    calls: [addCell('First', waitFor('go')), addCell('Second', waitFor('never'))]
  });
  const { rested } = await agent.begin(page, []);
  await until(() => isWaiting(page));
  const pausing = page.session.pause();
  expect(page.run()).toMatchObject({ status: 'running', pausing: true });
  agent.write('go', '');
  await Promise.all([pausing, rested]);
  expect([page.run().status, titles(page)]).toEqual(['paused', ['First']]);
  expect([...page.run().state.executions.values()].at(-1)!.status).toBe('ok');

  const resumed = page.session.resume();
  await until(() => isWaiting(page));
  await Promise.all([page.session.send('Enough', agent.claude, { interrupt: true }), resumed]);
  expect(told()).toContain('The user says:\nEnough');
  expect([page.run().status, titles(page)]).toEqual(['finished', ['First', 'Second']]);
});

it("hands a request about a person's notebook to a new run, which asks before it edits", async () => {
  agent.write('own.ipynb', notebookWith('rate = 1'));
  const page = await agent.open('own.ipynb');
  const { session, notebook } = page;
  agent.provider.script = inTurn({
    calls: [
      call('read_cell', { cell_id: 'mine0' }),
      call('edit_cell', { cell_id: 'mine0', source: 'rate = 2' })
    ]
  });
  await session.steering.offer({ type: 'card', cardId: session.view.cards[0].id }, agent.claude);
  await session.steering.propose(latest(page).id, { intent: 'Double the rate' });
  await session.steering.apply(latest(page).id, latest(page).repairs[0].id, agent.claude);
  await session.answer('agree');
  expect([latest(page).status, notebook.cell('mine0')!.source]).toEqual(['applying', 'rate = 1']);
  await session.answer('yes');
  expect([latest(page).status, await agent.python('rate')]).toEqual(['applied', '2']);
  await session.steering.goTo(latest(page).undo!);
  expect(notebook.cells().map(({ source }) => source)).toEqual(['rate = 1']);
  expect(await agent.python('"rate" in globals()')).toBe('False');
});

it('goes on after a repair of cells in mid-run, and leaves an unfinished cell to the agent', async () => {
  const page = await agent.open();
  const { steering } = page.session;
  const read =
    'import pandas as pd\nfrom sklearn.linear_model import Ridge\ndf = pd.read_csv("customers.csv")';
  const fit =
    'df["twice"] = df["spend"] * 2\nmodel = Ridge().fit(df[["months", "twice"]], df["spend"])\nprint(model.coef_)';
  const { session } = await play(
    inTurn({ calls: [addCell('Read', read), addCell('Fit', fit)] }),
    [],
    page
  );
  agent.provider.script = inTurn({ calls: [addCell('Wait', `print(model)\n${waitFor('never')}`)] });
  const sent = session.send('Go on', agent.claude);
  await until(() => isWaiting(page));
  const { key } = session.view.checks.warnings.find(({ rule }) => rule === 'target-leakage')!;
  await steering.offer({ type: 'warning', key }, agent.claude);
  await Promise.all([
    steering.apply(latest(page).id, latest(page).repairs[0].id, agent.claude),
    sent
  ]);
  expect([latest(page).status, page.run().status]).toEqual(['applied', 'finished']);
  expect(await agent.python('model.n_features_in_')).toBe('1');
  expect(told()).toContain('I applied a repair');
});

it('does not call a warning gone when the agent only left its cells unrun', async () => {
  const page = await agent.open();
  const { session, notebook } = page;
  const { steering } = session;
  const read = `import pandas as pd
df = pd.DataFrame({"a": [1, None] * 200, "b": range(400)})`;
  await play(
    inTurn({
      calls: [
        addCell('Read', read),
        addCell('Drop', 'df = df.dropna()'),
        addCell('Count', 'len(df)')
      ]
    }),
    [],
    page
  );
  const { key, cellId } = session.view.checks.warnings.find(
    ({ rule }) => rule === 'aggressive-data-removal'
  )!;
  await steering.offer({ type: 'warning', key }, agent.claude);
  await steering.propose(latest(page).id, { intent: 'Keep the rows' });
  agent.provider.script = inTurn({
    calls: [call('edit_cell', { cell_id: cellId, source: 'df = df.dropna(subset=missing)' })]
  });
  await steering.apply(latest(page).id, latest(page).repairs.at(-1)!.id, agent.claude);
  expect(session.view.checks.warnings.map(one => one.key)).not.toContain(key);
  expect(latest(page)).toMatchObject({
    status: 'applied',
    message: expect.stringContaining('did not run again')
  });
  expect(latest(page).result!.warningGone).toBeUndefined();
  expect(steering.view.staleCellIds).toContain(
    notebook.cells().find(({ muse }) => muse?.title === 'Count')!.id
  );
});
