import { STAGES } from '../../src/trace/stages';
import { call, inTurn, notebookWith, until, useAgent } from '../support/agent';
import {
  FINAL_ANSWER,
  FOLLOW_UP_ANSWER,
  PROSE,
  SCRIPTED_TURNS,
  addCell,
  scriptedAnalysis,
  stageOf
} from '../support/scripted-analysis';

const { agent, play } = useAgent();
const analysis = scriptedAnalysis('left');
const cellIn = (request: any) => /Cell (\w+)/.exec(request.turns.at(-1).results[0].text)![1];

describe.each(['claude', 'gemini'] as const)('%s', name => {
  it('takes a file through the seven stages, and then a follow-up', async () => {
    agent.provider.script = analysis;
    const { session, notebook, run } = await agent.open(`${name}.ipynb`, {
      settings: { summaryModel: '' }
    });
    await session.start({
      text: 'Who will leave?',
      inputs: ['customers.csv'],
      driver: agent[name]
    });
    expect(run().state.question).toMatchObject({
      topic: 'consent',
      text: expect.stringContaining('127.0.0.1')
    });
    expect(agent.provider.requests).toEqual([]);

    await session.answer('agree');
    expect(run().status).toBe('finished');
    expect(run().state.stages.map(({ id, status }) => [id, status])).toEqual(
      STAGES.map(({ id }) => [id, 'done'])
    );
    expect(run().state.chat.at(-1)!.text).toBe(FINAL_ANSWER);
    expect(run().state.framing).toMatchObject({
      target: 'left',
      columns: ['months', 'spend', 'left']
    });
    expect(
      JSON.parse(agent.read(`${name}.muse/baseline_metrics.json`)).test.roc_auc
    ).toBeGreaterThan(0.7);
    expect(JSON.parse(agent.read(`${name}.muse/progress_check.json`)).next_action).toEqual({
      action: 'finish'
    });
    expect(session.view.cards.map(card => card.summary.text)).toEqual(STAGES.map(() => PROSE));

    const turns = agent.provider.requests.filter(request => !request.schema);
    const wordings = agent.provider.requests.filter(request => request.schema?.properties.summary);
    expect(wordings.map(request => request.provider)).toEqual(STAGES.map(() => 'gemini'));
    // Each stage is worded and judged once, and no model checks the progress.
    expect(agent.provider.requests).toHaveLength(SCRIPTED_TURNS + 2 * STAGES.length);
    expect(
      turns.at(-1)!.turns.flatMap(turn => [...turn.images, ...turn.results.flatMap(r => r.images)])
    ).toHaveLength(1);
    for (const [index, request] of turns.slice(1).entries()) {
      const { system, tools, turns: earlier } = turns[index];
      expect(request).toMatchObject({ system, tools });
      expect(request.turns.slice(0, earlier.length)).toEqual(earlier);
    }
    const sent = turns.reduce(
      (sum, { tokens }) => sum + tokens.input + tokens.cacheRead + tokens.cacheWrite,
      0
    );
    expect(run().state.usage.cacheRead / sent).toBeGreaterThan(0.85);

    const kinds = agent
      .read(`${name}.muse/trace.jsonl`)
      .trim()
      .split('\n')
      .map(line => JSON.parse(line).kind);
    expect(new Set(kinds)).toEqual(
      new Set(['user', 'reasoning', 'tool', 'code', 'signal', 'artifact', 'guarding'])
    );

    await session.send('How many rows are there?', agent[name]);
    expect(run().state.stages.at(-1)).toMatchObject({
      title: 'How many rows are there?',
      status: 'done',
      summary: FOLLOW_UP_ANSWER
    });
    expect(notebook.cells().at(-2)!.outputs).toMatchObject([{ text: '200 rows\n' }]);

    const reopened = await agent.open(`${name}.ipynb`);
    expect(reopened.run().state).toEqual(run().state);
    expect(reopened.session.view.cards).toEqual(session.view.cards);
  });
});

it('works on a notebook that already has cells, and keeps a copy of it first', async () => {
  agent.write('old.ipynb', notebookWith('price = 6', ''));
  const script = inTurn({
    calls: [call('run_cell', { cell_id: 'mine0' }), addCell('Multiply', 'price * 7')]
  });
  const { notebook, run } = await play(script, [], await agent.open('old.ipynb'));
  expect(agent.provider.requests[0].turns[0].text).toContain(
    "mine0 (code, the user's, not run): price = 6"
  );
  expect(agent.results()[1].text).toMatch(/ran\.\n42/);
  expect(notebook.cells().map(cell => cell.muse?.role ?? cell.id)).toEqual([
    'mine0',
    'heading',
    'setup',
    'step',
    'findings',
    'mine1'
  ]);
  expect(run().status).toBe('finished');
  expect(JSON.parse(agent.read('old.muse/history/notebook_1.ipynb')).cells).toHaveLength(2);
});

it('gives a second goal its own folder, and does not ask for consent again', async () => {
  const { session } = await play(inTurn(), [], await agent.open('twice.ipynb'));
  await session.start({ text: 'Something else', inputs: [], driver: agent.claude });
  expect(session.view.runs.map(({ dir, status }) => [dir, status])).toEqual([
    ['twice.muse', 'finished'],
    ['twice-2.muse', 'finished']
  ]);
});

it('asks for consent again in the hands of another user, and sends nothing until then', async () => {
  const { session, run } = await play(inTurn(), [], await agent.open('shared.ipynb'));
  const sent = agent.provider.requests.length;
  await agent.python('import os; home = os.path.expanduser("~"); os.environ["HOME"] = os.getcwd()');
  await session.send('More', agent.claude);
  await agent.python('os.environ["HOME"] = home');
  expect([run().state.question?.topic, agent.provider.requests.length]).toEqual(['consent', sent]);
});

it('shows the model its error, skips the calls that were to follow, and lets it repair the cell', async () => {
  const { notebook } = await play(
    inTurn(
      { calls: [addCell('Divide', '1 / 0'), addCell('Go on', 'print("too soon")')] },
      request => ({
        calls: [call('edit_cell', { cell_id: cellIn(request), source: '1 / 2' })]
      })
    ),
    []
  );
  expect(agent.results()).toMatchObject([
    { isError: true, text: expect.stringContaining('ZeroDivisionError') },
    { isError: true, text: expect.stringContaining('Not run') },
    { isError: false, text: expect.stringContaining('0.5') }
  ]);
  expect(
    notebook
      .cells()
      .filter(cell => cell.muse?.role === 'step')
      .map(cell => cell.source)
  ).toEqual(['1 / 2']);
});

it('gives a failed stage one retry, goes on, and states the failure in the report', async () => {
  const claim = {
    calls: [call('complete_stage', { stage: 'eda', summary: 'All fine.', findings: [] })]
  };
  const { run } = await play(request => (stageOf(request) === 'eda' ? claim : analysis(request)));
  const checks = agent.results().filter(result => result.isError);
  expect(checks.map(({ text }) => /one retry|closed as failed/.exec(text)?.[0])).toEqual([
    'one retry',
    'closed as failed'
  ]);
  expect(
    run()
      .state.stages.map(stage => stage.status)
      .join()
  ).toBe('done,done,done,failed,done,done,done');
  expect(run().state.statusMessage).toContain('“Exploratory Data Analysis” failed');
  expect(agent.read(`${run().dir}/final_report.md`)).toMatch(
    /Exploratory Data Analysis\*\* failed.*eda_report.md is missing/
  );
});

it('counts cells that keep failing as a failed attempt, and writes the report itself if need be', async () => {
  const { run } = await play(request =>
    stageOf(request) ? { calls: [addCell('Try', 'nothing')] } : { text: 'Sorry.' }
  );
  expect(run().state.stages.map(stage => stage.status)).toEqual(STAGES.map(() => 'failed'));
  expect(run().state.executions.size).toBe(7 * 8 + 1);
  expect(agent.read(`${run().dir}/final_report.md`)).toMatch(/could not be completed.*NameError/s);
});

it('rejects invalid outputs by name', async () => {
  const spoil = addCell(
    'Spoil',
    `(RUN_DIR / "baseline_metrics.json").write_text('{"target": 1}')\n(RUN_DIR / "predictions.csv").write_text("y_true\\n1")`
  );
  const claim = call('complete_stage', { stage: 'modeling', summary: 'Fine.', findings: [] });
  await play(request =>
    stageOf(request) === 'modeling' ? { calls: [spoil, claim] } : analysis(request)
  );
  expect(agent.results().find(result => result.isError)!.text).toMatch(
    /baseline_metrics.json is invalid: target .*predictions.csv is invalid: it lacks the columns row, y_pred/
  );
});

it('ends a stage at a marker in the source, and not at printed data', async () => {
  const report = call('write_report', { name: 'objective_dataset_report.md', markdown: '# Goal' });
  const page = await agent.open();
  const current = () => page.run().state.stages.at(-1)!.id;
  const seen: string[] = [];
  await play(
    inTurn(
      { calls: [report, addCell('Print data', 'print("[STEP_" + "COMPLETE: Objective]")')] },
      () => (
        seen.push(current()),
        { calls: [addCell('Finish', 'x = 1  # [STEP_COMPLETE: Objective]')] }
      ),
      () => (seen.push(current()), { text: 'Hm.' })
    ),
    undefined,
    page
  );
  expect(seen).toEqual(['objective', 'issues']);
});

it('caps a long output, keeps its end, and pages the rest', async () => {
  await play(
    inTurn(
      { calls: [addCell('Print much', 'for i in range(20000): print("line", i)')] },
      request => ({
        calls: [call('read_cell', { cell_id: cellIn(request), offset: 100_000 })]
      })
    ),
    []
  );
  const [first, second] = agent.results().map(result => result.text);
  expect(first).toMatch(/line 0\n.*characters left out.*line 19999$/s);
  expect(second).toMatch(/line 10500\n.*with offset 108000\]$/s);
  expect(Math.max(first.length, second.length)).toBeLessThan(8200);
});

it('inspects variables and files, and scales a large plot', async () => {
  const plot =
    'import matplotlib.pyplot as plt\nplt.figure(figsize=(40, 4)).savefig(RUN_DIR / "wide.png")';
  await play(
    inTurn({
      calls: [
        addCell(
          'Make',
          `import pandas as pd\nframe = pd.DataFrame({"a": [1, None, 1], "b": [[1], [2], [2]]})\n${plot}`
        ),
        call('inspect_variable', { name: 'frame' }),
        call('inspect_variable', {}),
        call('read_file', { path: 'customers.csv' }),
        call('read_file', { path: 'wide.png' }),
        call('inspect_variable', { name: 'absent' })
      ]
    }),
    []
  );
  const [, frame, all, text, image, absent] = agent.results();
  expect(frame.text).toContain(
    "'a': float64, 1 missing, 1 distinct: 1.0\n'b': object, 0 missing, 2 distinct"
  );
  expect(all.text).toContain('frame: DataFrame (3, 2)');
  expect(text.text).toBe(agent.read('customers.csv'));
  expect(Buffer.from(image.images[0].data, 'base64').readUInt32BE(16)).toBe(1500);
  expect(absent).toMatchObject({
    isError: true,
    text: expect.stringContaining('no variable named')
  });
});

it('does not wait for input()', async () => {
  await play(inTurn({ calls: [addCell('Ask', 'input()')] }), []);
  expect(agent.results()[0].text).toContain('StdinNotImplementedError');
});

it.each([
  ['talks without working', { text: 'Data science is important.' }],
  ['calls unknown tools', { calls: [call('do_it', {})] }],
  ['gives invalid input', { calls: [call('add_cell', { code: 1 })] }],
  ['is always cut off', { calls: [addCell('Cut', 'print(1)')], stop: 'length' }]
])('ends with a clear message when the model %s', async (_, reply) => {
  const { run, notebook } = await play(() => reply);
  expect(run()).toMatchObject({
    status: 'failed',
    state: { statusMessage: expect.stringContaining('too weak for this job') }
  });
  expect(agent.provider.requests).toHaveLength(4);
  expect(notebook.cells()).toEqual([]);
});

it('ends when the model only goes round in circles', async () => {
  const { run } = await play(() => ({ calls: [call('list_cells', {})] }));
  expect(run().state.statusMessage).toContain('no progress in 25 turns');
});

it('compacts a conversation that overflows, and goes on from a briefing', async () => {
  const { run } = await play(request =>
    request.turns.length > 12 ? { fault: 'overflow' } : analysis(request)
  );
  expect(run().status).toBe('finished');
  expect(run().state.cells.size).toBe(7 * 3 + 1);
  const last = agent.provider.requests.at(-1)!;
  expect(last.turns[0].text).toMatch(
    /Who will leave.*cleaning \(done\): Finished cleaning\.\n {2}- The output says: 40 test rows/s
  );
});

it('compacts before the window is full', async () => {
  const long = { text: 'word '.repeat(140_000), calls: [addCell('One', 'print("unread")')] };
  await play(inTurn(long), []);
  expect(agent.provider.requests.map(request => request.turns.length)).toEqual([1, 1]);
  expect(agent.provider.requests[1].turns[0].text).toMatch(
    /latest calls:\nadd_cell: Cell \w+ ran.\nunread/
  );
});

it('says so when even the briefing overflows', async () => {
  const { run } = await play(() => ({ fault: 'overflow' }));
  expect(run().state.statusMessage).toContain('context window');
});

it('pauses at the token budget until the user lets it go on', async () => {
  const page = await agent.open(undefined, { settings: { tokenBudget: 9000 } });
  await play(analysis, undefined, page);
  expect(page.run()).toMatchObject({ status: 'waiting', state: { question: { topic: 'budget' } } });
  while (page.run().status === 'waiting') await page.session.answer('continue');
  expect(page.run().state.stages.filter(stage => stage.status === 'done')).toHaveLength(7);
});

it('keeps a question over a reload, and passes on an answer in the user’s own words', async () => {
  const question = call('ask_user', {
    question: 'Which month?',
    why: 'The goal names none.',
    affected: 'All rows.',
    consequence: 'It sets the target.',
    safe_option: 'May',
    other_options: ['June']
  });
  await play(inTurn({ calls: [question] }), [], await agent.open('asks.ipynb'));
  const { session, run } = await agent.open('asks.ipynb');
  expect(run().state.question).toMatchObject({
    text: 'Which month?',
    details: ['The goal names none.', 'All rows.', 'It sets the target.'],
    options: [{ value: 'May', label: 'May (safest)' }, { value: 'June' }]
  });
  await session.send('Neither: July', agent.claude);
  expect(agent.results()).toMatchObject([{ text: 'The user answered: Neither: July' }]);
});

it('delivers a message after the current tool call', async () => {
  const waits = 'import os, time\nwhile not os.path.exists("go"): time.sleep(0.01)';
  agent.provider.script = inTurn({ calls: [addCell('Wait', waits), addCell('Next', '2')] });
  const page = await agent.open();
  const { rested } = await agent.begin(page, []);
  await until(() => page.run().activity?.subject === 'Wait');
  void page.session.send('Change of plan', agent.claude);
  agent.write('go', '');
  await rested;
  expect(agent.provider.requests[1].turns.at(-1)).toMatchObject({
    text: 'The user says:\nChange of plan',
    results: [{ isError: false }, { isError: true }]
  });
});

it('takes a double click as one, and a message sent at once as part of the same drive', async () => {
  agent.provider.script = inTurn();
  const { session, run } = await agent.open();
  await session.start({ text: 'Go', inputs: [], driver: agent.claude });
  await Promise.all([
    session.answer('agree'),
    session.answer('agree'),
    session.resume(),
    session.send('And this', agent.claude)
  ]);
  expect(run().status).toBe('finished');
  expect(agent.provider.requests.map(request => request.turns[0].text)).toEqual([
    expect.stringContaining('And this')
  ]);
});

describe('Stop', () => {
  it('works before the agent has begun', async () => {
    const { session, run } = await agent.open();
    await session.start({ text: 'Go', inputs: [], driver: agent.claude });
    const answered = session.answer('agree');
    await until(() => run().status === 'running');
    await Promise.all([session.stop(), answered]);
    expect([run().status, agent.provider.requests]).toEqual(['stopped', []]);
  });

  it('ends the request', async () => {
    agent.provider.script = () => ({ fault: 'silent' });
    const page = await agent.open();
    await agent.begin(page);
    await until(() => page.run().activity?.text);
    await page.session.stop();
    await agent.provider.requests[0].closed;
    expect(page.run().status).toBe('stopped');
  });

  it('ends the cell, and Resume runs it again without adding another', async () => {
    const source =
      'import os, time\nprint("started", flush=True)\nif not os.path.exists("quick"): time.sleep(600)';
    agent.provider.script = inTurn({ calls: [addCell('Train', source)] });
    const page = await agent.open();
    const steps = () => page.notebook.cells().filter(cell => cell.muse?.role === 'step');
    await agent.begin(page, []);
    await until(() => steps()[0]?.outputs.length);
    await page.session.stop();
    expect(page.run().status).toBe('stopped');
    expect(await agent.python('"free"')).toBe("'free'");

    agent.write('quick', '');
    await page.session.resume();
    expect(steps()).toHaveLength(1);
    expect(agent.results()).toMatchObject([{ isError: false }]);
  });

  it("leaves the user's own running cell alone", async () => {
    const page = await agent.open();
    await page.session.start({ text: 'Go', inputs: [], driver: agent.claude });
    const mine = agent.python(
      'import os, time\nwhile not os.path.exists("end"): time.sleep(0.01)\n"whole"'
    );
    void page.session.answer('agree');
    await until(() => page.run().activity);
    await page.session.stop();
    agent.write('end', '');
    expect(await mine).toBe("'whole'");
  });
});

it('names a rejected key, and resumes once it is mended', async () => {
  const { keys } = agent.provider;
  const right = keys.anthropic;
  agent.provider.script = inTurn();
  const page = await agent.open();
  await page.session.start({ text: 'Go', inputs: [], driver: agent.claude });
  keys.anthropic = 'another';
  await page.session.answer('agree');
  keys.anthropic = right;
  expect(agent.provider.violations.splice(0)).not.toEqual([]);
  expect(page.run()).toMatchObject({
    status: 'failed',
    state: { statusMessage: expect.stringMatching(/key/) }
  });
  await page.session.resume();
  expect(page.run().status).toBe('finished');
});

it('goes on when wording a card fails', async () => {
  const page = await agent.open(undefined, { settings: { summaryModel: '' } });
  await play(
    request => (request.schema ? { json: { wrong: true } } : analysis(request)),
    undefined,
    page
  );
  expect(page.run().status).toBe('finished');
  expect(page.session.view.cards[0].summary.text).toBe('Finished objective.');
});
