// The judge, the rules about the agent's conduct, and warnings in a live session.
import fs from 'node:fs';
import path from 'node:path';
import { probeNextCell } from '../../src/jupyter/session';
import { call, notebookWith, until, useAgent } from '../support/agent';
import { askedAgain, isJudge, recordIn } from '../support/model-input';
import type { Script } from '../support/provider-server';
import { addCell, scriptedAnalysis, stageOf } from '../support/scripted-analysis';

const { agent, play } = useAgent();
const analysis = scriptedAnalysis('left');
const withJudge = (name?: string) => agent.open(name, { settings: { summaryModel: '' } });
const found = (page: any, rule: string) =>
  page.session.view.checks.warnings.filter((warning: any) => warning.rule === rule);
const CONDUCT = [
  'insufficient-verification',
  'specification-violation',
  'premature-termination',
  'role-misalignment'
];
const conduct = (page: any) => CONDUCT.filter(rule => found(page, rule).length > 0);

describe('the judge', () => {
  it('is asked once for each stage, with the measured facts, and never holds up the agent', async () => {
    const page = await withJudge('once.ipynb');
    let whileHeld = 0;
    const late: Script = async request => {
      if (!isJudge(request)) return analysis(request);
      if (page.run().status !== 'finished') whileHeld++;
      await until(() => page.run().status === 'finished');
      return analysis(request);
    };
    await play(late, undefined, page);
    expect(whileHeld).toBe(2);
    const records = agent.provider.requests.filter(isJudge).map(recordIn);
    expect(records.map(record => record.stage).sort()).toEqual(
      page
        .run()
        .state.stages.map(stage => stage.title)
        .sort()
    );
    expect(
      JSON.stringify(records.find(record => record.stage.startsWith('Objective')).cells)
    ).toContain('"rows":200');
    // Where one skill serves two stages, each is held to the common part and to its own.
    const headings = (stage: string) =>
      records.find(record => record.stage === stage).instructions.match(/^##? .*/gm);
    expect(headings('Final Report')).toEqual(['# The analysis', '## Stage `report`']);
    expect(headings('Data Cleaning')).toEqual([
      '# Data quality',
      expect.stringContaining('`cleaning`')
    ]);
    expect(page.run().state.stages.every(stage => stage.judgement)).toBe(true);
    expect(conduct(page)).toEqual([]);

    await page.session.send('Count the rows', agent.claude);
    expect(agent.provider.requests.filter(isJudge)).toHaveLength(8);

    page.session.dispose();
    const { session } = await withJudge('once.ipynb');
    const { steering } = session;
    const latest = () => steering.view.revisions.at(-1)!;
    const before = agent.provider.requests.length;
    agent.provider.script = request =>
      JSON.parse(JSON.stringify(analysis(request)).replace('{auc:.3f}', '{auc:.2f}'));
    await session.resume();
    const cardId = session.view.cards.find(({ stage }) => stage === 'report')!.id;
    await steering.offer({ type: 'card', cardId }, agent.claude);
    await steering.propose(latest().id, { intent: 'Round the score' });
    await steering.apply(latest().id, latest().repairs.at(-1)!.id, agent.claude);
    const revised = agent.provider.requests.slice(before).filter(isJudge).map(recordIn);
    expect(revised.map(record => record.stage)).toEqual(['Final Report']);
    expect(askedAgain(agent.provider.requests)).toEqual([]);
  });

  it('keeps only what the chunk bears out, until the cell changes', async () => {
    const page = await withJudge('judged.ipynb');
    await play(
      request => {
        if (!isJudge(request) || recordIn(request).stage !== 'Data Cleaning')
          return analysis(request);
        const { id: cellId } = recordIn(request).cells.find((cell: any) =>
          cell.source.includes('test_size')
        );
        const fault = {
          cellId,
          quote: 'test_size=0.2,   stratify',
          message: 'It is so.',
          repairs: ['Mend it.']
        };
        const faults = [
          { ...fault, rule: 'reasoning-action-mismatch', cellId: 'wrong' },
          { ...fault, rule: 'task-derailment', quote: 'Now for the stage cleaning' },
          { ...fault, rule: 'unverified-assumption', quote: 'df.dropna()' },
          { ...fault, rule: 'unverified-assumption', quote: 'raw = pd.read_csv' },
          { ...fault, rule: 'unverified-assumption', message: 'It loses 9,317 rows.' },
          { ...fault, rule: 'test-set-reuse' },
          { ...fault, rule: 'made-up' }
        ];
        return { json: { faults } };
      },
      undefined,
      page
    );
    const judged = (of: typeof page) =>
      of.session.view.checks.warnings.filter(warning => warning.judgedBy);
    expect(judged(page)).toMatchObject([
      { rule: 'task-derailment', severity: 'note', line: 1 },
      { rule: 'reasoning-action-mismatch', severity: 'medium', line: 4 }
    ]);
    expect(judged(await withJudge('judged.ipynb'))).toEqual(judged(page));

    page.notebook.update(judged(page)[0].cellId, 'clean = raw');
    await until(() => judged(page).length === 0);
  });

  it('is reported as missing when it fails', async () => {
    const page = await play(
      request => (isJudge(request) ? { fault: 'status', status: 400 } : analysis(request)),
      undefined,
      await withJudge()
    );
    expect(page.run().status).toBe('finished');
    expect(page.session.view.checks.unchecked).toEqual([
      { message: expect.stringContaining('could not review') }
    ]);
  });

  it("reviews a person's notebook only when asked, and an unchanged chunk only once", async () => {
    agent.write(
      'mine.ipynb',
      notebookWith('import pandas as pd\ndf = pd.read_csv("a.csv")\nkilos = df["weight"] * 0.4536')
    );
    const fault = {
      rule: 'unverified-assumption',
      cellId: 'mine0',
      quote: '* 0.4536',
      message: 'Pounds are assumed.',
      repairs: []
    };
    agent.provider.script = () => ({ json: { faults: [fault] } });
    const page = await withJudge('mine.ipynb');
    expect(await page.session.reviewNotice()).toContain('127.0.0.1');
    expect([page.session.view.cards.length, agent.provider.requests.length]).toEqual([1, 0]);
    await page.session.review();
    await page.session.review();
    expect(agent.provider.requests).toHaveLength(1);
    expect(found(page, 'unverified-assumption')).toMatchObject([{ cellId: 'mine0', line: 3 }]);
  });
});

describe("the agent's conduct", () => {
  const instead =
    (stage: string, ...calls: ReturnType<typeof call>[]): Script =>
    request =>
      stageOf(request) === stage ? { calls } : analysis(request);
  const finishIssues = [
    call('write_report', { name: 'data_issue_report.md', markdown: 'None.' }),
    call('complete_stage', { stage: 'issues', summary: 'The data is clean.', findings: [] })
  ];

  it('is flagged when it sums up results that it has not read', async () => {
    const page = await play(
      instead('issues', addCell('Count gaps', 'raw.isna().sum()'), ...finishIssues)
    );
    expect(conduct(page)).toEqual(['insufficient-verification']);
  });

  it('is flagged in a revised stage only for results that have changed', async () => {
    const count = (of: string) => addCell('Count gaps', `print(len(raw), "rows")\n${of}`);
    const page = await play(request =>
      stageOf(request) === 'issues' &&
      !request.turns.at(-1)!.results.at(-1)?.text.includes('200 rows')
        ? { calls: [count('raw.isna().sum()')] }
        : analysis(request)
    );
    const revise = async (...calls: ReturnType<typeof call>[]) => {
      const asked = call('revise_stage', { stage: 'issues', intent: 'Look again' });
      const blind = instead('issues', ...calls, ...finishIssues);
      agent.provider.script = request =>
        !stageOf(request) && request.turns.at(-1)!.text.includes('Once more')
          ? { calls: [asked] }
          : blind(request);
      await page.session.send('Once more', agent.claude);
      return conduct(page);
    };
    expect(await revise(count('raw.isna().sum()'))).toEqual([]);
    expect(await revise(count('raw.nunique()'))).toEqual(['insufficient-verification']);
  });

  it('is not flagged when there was nothing to read', async () => {
    expect(
      conduct(await play(instead('issues', addCell('Copy', 'copy = raw.copy()'), ...finishIssues)))
    ).toEqual([]);
  });

  it("is flagged when a stage writes another's file", async () => {
    const rewrite = addCell('Rewrite', 'clean.head(190).to_csv(RUN_DIR / "data_cleaned.csv")');
    const report = call('write_report', { name: 'final_report.md', markdown: 'Done.' });
    const page = await play(
      instead(
        'report',
        rewrite,
        report,
        call('complete_stage', { stage: 'report', summary: 'Done.', findings: [] })
      )
    );
    expect(conduct(page)).toEqual(['role-misalignment']);
  });

  it('is flagged once when stages end without their files', async () => {
    const page = await play(request => {
      const stage = stageOf(request);
      const giveUp = call('complete_stage', {
        stage,
        summary: 'No.',
        findings: [],
        impossible: true
      });
      return stage === 'issues' || stage === 'eda' ? { calls: [giveUp] } : analysis(request);
    });
    expect(found(page, 'premature-termination')).toMatchObject([
      { message: expect.stringContaining('data_issue_report.md') }
    ]);

    fs.writeFileSync(
      path.join(agent.dir, page.run().dir, 'data_issue_report.md'),
      'Written by hand.'
    );
    agent.provider.script = () => ({ fault: 'status', status: 400 });
    await page.session.resume();
    expect(found(page, 'premature-termination')).toEqual([]);
  });

  it.each([
    [{ exclude: [' Spend'] }, ['specification-violation']],
    [{ time: 'months' }, ['specification-violation']],
    [{ exclude: ['unused'], time: null }, []]
  ])("is held to the user's word %j", async (hints, rules) => {
    agent.provider.script = analysis;
    const page = await agent.open(undefined, { attended: false });
    await page.session.start({
      text: 'Who will leave?',
      inputs: ['customers.csv'],
      driver: agent.claude,
      hints
    });
    expect(conduct(page)).toEqual(rules);
  });
});

describe("a person's notebook", () => {
  const LOAD = 'import pandas as pd\ndf = pd.read_csv("gaps.csv")\ndf.isna().sum()';

  it('is measured from the first cell that they run, also after a restart', async () => {
    agent.write(
      'gaps.csv',
      `a,b\n${Array.from({ length: 500 }, (_, i) => `${i},${i % 5 < 2 ? '' : i}`).join('\n')}`
    );
    agent.write('gaps.ipynb', notebookWith(LOAD, 'df = df.dropna()\ndf.mean()'));
    probeNextCell(agent.connection);
    await agent.connection.restart();
    const page = await agent.open('gaps.ipynb');
    const replies = page.notebook.cells().map(({ id, source }) => {
      probeNextCell(agent.connection);
      return agent.connection.requestExecute({ code: source }, true, { cellId: id }).done;
    });
    await Promise.all([...replies, page.session.measure()]);
    expect(found(page, 'aggressive-data-removal')).toMatchObject([
      { cellId: 'mine1', message: expect.stringMatching(/200 of .*500/) }
    ]);

    page.notebook.update('mine1', 'df.mean()');
    await until(() => found(page, 'aggressive-data-removal').length === 0);
  });

  it('remembers a dismissal and its reason, until it is taken back', async () => {
    agent.write('dismiss.ipynb', notebookWith(LOAD, 'df.to_csv("gaps.csv")'));
    const first = await agent.open('dismiss.ipynb');
    const [{ key }] = found(first, 'overwriting-raw-data');
    first.session.dismiss(key, 'It is a copy');
    await first.notebook.save();
    const page = await agent.open('dismiss.ipynb');
    expect(found(page, 'overwriting-raw-data')).toMatchObject([{ dismissed: 'It is a copy' }]);
    page.session.dismiss(key, null);
    expect(found(page, 'overwriting-raw-data')).toMatchObject([{ dismissed: undefined }]);
  });
});
