import { movedCells } from '../../src/agent/edits';
import { STAGES } from '../../src/trace/stages';
import { call, inTurn, notebookWith, useAgent } from '../support/agent';
import type { ScriptRequest } from '../support/provider-server';
import { addCell } from '../support/scripted-analysis';

const { agent, play } = useAgent();
const prompts = () => agent.provider.requests.map(({ turns }) => turns.at(-1)!.text);
const list = { calls: [call('list_cells', {})] };

it("tells the model once of a person's edits, moves and deletions, after the cached prefix", async () => {
  agent.write('edits.ipynb', notebookWith('a = 0', 'b = 1', 'c = 2', 'd = 3'));
  const page = await agent.open('edits.ipynb');
  const { notebook } = page;
  const counting = () => notebook.cells().find(({ muse }) => muse?.title === 'Count')!.id;
  const meddle = () => {
    const moved = notebook.cell('mine0')!;
    notebook.remove('mine0');
    notebook.insert(moved, 'mine3');
    notebook.remove('mine1');
    notebook.update(counting(), 'mine = "now"');
    notebook.insert({ id: 'blank', type: 'code', source: '' }, null);
    return list;
  };
  await play(inTurn({ calls: [addCell('Count', 'n = 1')] }, meddle, list), [], page);
  const [, own, told, later] = prompts();
  expect([own, later]).toEqual(['', '']);
  expect(told.split('\n').slice(1, -1)).toEqual([
    '- deleted cell mine1',
    `- edited cell ${counting()} ("Count")`,
    '- moved cell mine0, which is now after cell mine3'
  ]);
  const [, before, after] = agent.provider.requests;
  expect(after.turns.slice(0, before.turns.length)).toEqual(before.turns);
  expect(after.tokens.cacheRead).toBeGreaterThan(0);

  notebook.update('mine2', 'c = 20');
  await notebook.save();
  await (await agent.open('edits.ipynb')).session.send('Go on', agent.claude);
  expect(prompts().at(-1)).toMatch(/Go on.*They:\n- edited cell mine2\nRead/s);
});

it('names just the cell that was moved, wherever it went', () => {
  const ids = [...'abcdefg'];
  for (const [from, id] of ids.entries()) {
    for (const to of ids.keys()) {
      const moved = movedCells(ids, ids.toSpliced(from, 1).toSpliced(to, 0, id));
      if (Math.abs(to - from) === 1) expect(moved).toHaveLength(1);
      else expect(moved).toEqual(to === from ? [] : [id]);
    }
  }
});

describe('a high warning on its own work', () => {
  const READ = 'import pandas as pd\ndf = pd.read_csv("customers.csv")\n';
  const join = (name: string) =>
    addCell('Join', `${READ}${name} = df.merge(df[["months", "spend"]], on="months")`);
  const end = (stage: string, more = {}) =>
    call('complete_stage', { stage, summary: 'Ended.', findings: [], ...more });
  const named = ({ turns }: ScriptRequest) =>
    [
      ...turns
        .map(({ text }) => text)
        .join('\n')
        .matchAll(/^- (\S+), on cell (\w+)/gm)
    ].map(([, warning, cell_id]) => ({ warning, cell_id }));
  const notes = ({ run }: Awaited<ReturnType<typeof play>>) =>
    run().state.chat.flatMap(({ from, text }) => (from === 'muse' ? text : []));

  it('is told once, and holds up the report until it is repaired or answered', async () => {
    const giveUp = STAGES.slice(0, -1).flatMap(({ id }) =>
      Array(2).fill(end(id, { impossible: true }))
    );
    const report = call('write_report', {
      name: 'final_report.md',
      markdown: 'Nothing came of it.'
    });
    const page = await play(
      inTurn(
        { calls: [join('one'), join('two'), ...giveUp] },
        { calls: [report, end('report')] },
        request => ({
          calls: [
            call('edit_cell', { cell_id: named(request)[0].cell_id, source: READ }),
            addCell('Mark', '# [STEP_COMPLETE: Final Report]\npass')
          ]
        }),
        { calls: [call('answer_warning', { warning: 'made-up', reason: 'None.' })] },
        request => ({
          calls: [
            call('answer_warning', { ...named(request)[1], reason: 'Pairs are *wanted*.' }),
            end('report')
          ]
        })
      )
    );
    expect(named(agent.provider.requests[1])).toHaveLength(2);
    expect(named(agent.provider.requests.at(-1)!)).toHaveLength(2);
    const refusals = agent.results().filter(({ isError }) => isError);
    expect(refusals.map(({ text }) => text.match(/^- suspicious-join/gm)!.length)).toEqual([
      2, 1, 1
    ]);
    expect(page.run().state.stages.at(-1)).toMatchObject({ status: 'done', retried: false });
    expect(notes(page)).toEqual(
      [/^MUSE told/, /^MUSE told/, /is now gone/, /Its reason: Pairs are \\\*wanted/].map(words =>
        expect.stringMatching(words)
      )
    );
    const { warnings } = page.session.view.checks;
    expect(warnings.filter(({ rule }) => rule === 'suspicious-join')).toHaveLength(1);
    const dossier = await page.session.dossier();
    expect(dossier.repaired).toHaveLength(1);
    expect(dossier.warnings.flatMap(({ answer }) => answer ?? [])).toEqual(['Pairs are *wanted*.']);
    expect(dossier.run!.failedStages).toHaveLength(6);
  });

  it("is told before the answer to a request stands, and one on a person's cell is not", async () => {
    agent.write('both.ipynb', notebookWith(`${READ}df.to_csv("customers.csv")`));
    const page = await play(inTurn({ calls: [join('one')] }), [], await agent.open('both.ipynb'));
    expect(page.session.view.checks.warnings.filter(one => one.severity === 'high')).toHaveLength(
      2
    );
    expect(prompts()).toHaveLength(3);
    expect(named(agent.provider.requests[2])).toMatchObject([
      { warning: expect.stringContaining('suspicious-join') }
    ]);
    expect(page.run().status).toBe('finished');
  });

  it('is found in slices, between which the user is heard', async () => {
    let time = 0;
    const clock = jest.spyOn(performance, 'now').mockImplementation(() => (time += 100));
    let isAnswered = false;
    const breathe = async () => {
      if (isAnswered) void page.session.send('And by spend?', agent.claude);
      isAnswered = false;
    };
    const answer = () => ((isAnswered = true), { text: 'Joined.' });
    const page = await agent.open(undefined, { breathe });
    await play(inTurn({ calls: [join('one')] }, answer), [], page).finally(() =>
      clock.mockRestore()
    );
    expect(prompts()[2]).toMatch(/suspicious-join.*And by spend\?/s);
    expect(page.run().status).toBe('finished');
  });
});
