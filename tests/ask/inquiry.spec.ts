import fs from 'node:fs';
import { KernelMessage } from '@jupyterlab/services';
import type { QuestionView } from '../../src/run/inquiry-view';
import type { Anchor } from '../../src/trace/inquiry';
import { MOST_TURNS } from '../../src/verify/ask/loop';
import { outputText } from '../../src/workspace/outputs';
import { call, inTurn, notebookWith, until, useAgent } from '../support/agent';
import { type Page, ask, cell, keepBusy, last, ranNotebook } from './support';

const { agent } = useAgent();
const SECRET = 'only-the-kernel-knows-9';
const SOURCES = [
  `import pandas as pd\ndf = pd.read_csv("customers.csv")`,
  `df = df[df["spend"] > 50]`,
  `from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split
X, y = df[["months"]], df["months"] * 3 + df["spend"]
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
model = LinearRegression().fit(X_train, y_train)`,
  `score = r2_score(y_test, model.predict(X_test))\nprint(f"R2: {score:.4f}")`,
  `df["months"].plot.hist();`,
  `import os\nos.environ["DB_PASSWORD"] = "${SECRET}"`
];
let page: Page;
let r2: string;
let score: Anchor;

beforeAll(async () => {
  page = await ranNotebook(agent, 'mine.ipynb', SOURCES);
  r2 = outputText(page.notebook.cell('mine3')!.outputs).slice(4);
  score = {
    type: 'output',
    cellId: 'mine3',
    label: 'R2',
    selection: { before: 'R2: ', text: r2, after: '' }
  };
});

/** The same cells and outputs, with no exchanges yet. */
function copy(name: string, options?: Parameters<typeof agent.open>[1]) {
  agent.write(name, agent.read('mine.ipynb'));
  return agent.open(name, options);
}
const cited = ({ citations }: QuestionView) => citations.flatMap(({ links }) => links);
const scratch = (code: string) => ({ calls: [call('run_scratch', { title: 'Look', code })] });
const record = () => JSON.parse(/^\{.*\}/.exec(agent.provider.requests.at(-1)!.turns[0].text)![0]);

describe('with no model', () => {
  test('a cell is explained from its code, its measurements and its warnings', async () => {
    const { answer, status, answeredBy, ...view } = await ask(page, '', [cell('mine1')]);
    expect([status, answeredBy]).toEqual(['done', undefined]);
    expect(answer).toMatch(/200 → 99 rows/);
    expect(answer).toMatch(/Warnings:/);
    expect(answer).not.toMatch(/needs a model/);
    expect(cited(view as QuestionView)).toContainEqual({ type: 'cell', cellId: 'mine0' });
  });

  test('each other kind of anchor is explained and cited', async () => {
    const { cards, checks } = page.session.view;
    const [warning] = checks.warnings;
    const cases: [Anchor, string][] = [
      [score, 'is the share of the ups and downs'],
      [{ type: 'card', cardId: cards[0].id, label: 'Card' }, 'Its steps:'],
      [
        { type: 'line', cardId: cards[0].id, line: cards[0].steps[0], label: 'Line' },
        'The card says'
      ],
      [{ type: 'warning', key: warning.key, label: 'Warning' }, warning.why.slice(0, 30)],
      [{ type: 'file', path: 'customers.csv', label: 'File' }, 'months,spend,left']
    ];
    for (const [anchor, words] of cases) {
      const view = await ask(page, 'What does this mean?', [anchor]);
      expect(view.answer).toContain(words);
      expect(view.citations.length).toBeGreaterThan(0);
    }
    const gone = await ask(page, '', [
      cell('none'),
      { type: 'file', path: 'no.csv', label: '<b>[x](y)' }
    ]);
    expect(gone.answer).toMatch(
      /no longer in the notebook[^]*\\<b>\\\[x\\\][^]*not in the notebook’s folder/
    );
    expect(gone.citations).toEqual([]);
  });

  test('a metric gets its value, and any other question is said to need a model', async () => {
    const metric = await ask(page, 'What is R-squared?');
    expect(metric.answer).toContain(r2);
    expect(metric.answer).not.toMatch(/needs a model/);
    expect((await ask(page, 'What is recall?')).answer).not.toMatch(/In this notebook/);
    expect((await ask(page, 'Why is R² lower for new customers?')).answer).toMatch(
      /^Answering that question needs a model/
    );
    const other = await ask(page, 'Does marital status matter?');
    expect(other.answer).toMatch(/needs a model/);
    expect(other.citations).toEqual([]);
    expect((await ask(page, 'Where are we?')).answer).toMatch(/6 of its 6 code cells/);
    expect(agent.provider.requests).toEqual([]);
  });
});

describe('with a model', () => {
  test.each(['claude', 'gemini'] as const)(
    '%s answers from the anchors and a scratch cell while the kernel is busy',
    async name => {
      const page = await copy(`${name}.ipynb`);
      await agent.scratchpad.latest(new AbortController().signal);
      const free = await keepBusy(agent);
      agent.provider.script = inTurn(
        {
          text: 'Let me look.',
          calls: [
            call('run_scratch', { title: 'Count', code: 'n = len(df)\ndf = None\nn' }),
            call('read_cell', { cell_id: 'mine5' }),
            call('read_file', { path: 'customers.csv' }),
            call('edit_cell', { cell_id: 'mine1', source: '' })
          ]
        },
        {
          text: 'It has [99 rows](cell:mine1#L1) of [the file](file:customers.csv), [not](cell:nope) [this](file:no.csv).'
        }
      );
      const drafts = new Set<string>();
      page.session.inquiry.subscribe(() => drafts.add(last(page).answer));
      const view = await ask(
        page,
        'How many rows?',
        [score, cell('mine4'), cell('mine5')],
        agent[name]
      );
      await free();

      expect(view).toMatchObject({
        status: 'done',
        answer: 'It has [99 rows](#muse-cite-0) of [the file](#muse-cite-1), not this.',
        cells: [{ title: 'Count', status: 'ok', moment: expect.stringMatching(/^after /) }]
      });
      expect(view.tokens).toBeGreaterThan(1000);
      expect([...drafts].some(draft => draft.startsWith('It has') && !draft.endsWith('.'))).toBe(
        true
      );
      const { cells, cellsTheyBuildOn, attachedImages } = record();
      expect(cells[0]).toMatchObject({ source: SOURCES[3], output: `R2: ${r2}` });
      expect(cellsTheyBuildOn.map(({ id }: any) => id)).toEqual(['mine2', 'mine1', 'mine0']);
      expect(attachedImages).toEqual(['cell:mine4']);
      expect(agent.provider.requests[0].turns[0].images).toHaveLength(1);
      expect(agent.results().map(({ text }) => text)).toEqual([
        expect.stringMatching(/\n99$/),
        expect.stringContaining('[secret]'),
        expect.stringContaining('months,spend,left'),
        'There is no tool "edit_cell".'
      ]);
      expect(agent.provider.requests.at(-1)!.body).not.toContain(SECRET);
      expect(await agent.python('len(df)')).toBe('99');
    }
  );

  test('nothing is sent before consent, which no trace carries over', async () => {
    const page = await copy('consent.ipynb');
    const refuse = async ({ session: { inquiry } }: Page) => {
      const asked = inquiry.ask('Why?', [], agent.claude);
      await until(() => inquiry.exchanges.at(-1)!.status === 'waiting');
      const { id, approval } = inquiry.exchanges.at(-1)!;
      expect(approval).toMatchObject({
        topic: 'consent',
        text: expect.stringContaining('127.0.0.1')
      });
      inquiry.approve(id, false);
      await asked;
      expect(inquiry.exchanges.at(-1)).toMatchObject({ status: 'stopped', approval: undefined });
    };
    await refuse(page);
    expect(agent.provider.requests).toEqual([]);
    agent.provider.script = inTurn();
    await ask(page, 'Why?', [], agent.claude);
    await page.session.inquiry.ask('And?', [], agent.claude);
    await page.session.inquiry.stored();
    await refuse(await agent.open('consent.ipynb'));
    expect(agent.provider.requests).toHaveLength(2);
  });

  test('a follow-up knows what came before, and a change is only proposed', async () => {
    const page = await copy('follow.ipynb');
    agent.provider.script = inTurn(
      { text: 'It [halves the rows](cell:mine1).' },
      { text: 'The agent can.', calls: [call('propose_change', { request: 'Keep all rows.' })] },
      { text: 'Nothing has changed yet.' }
    );
    await ask(page, 'What happens?', [cell('mine1')], agent.claude);
    const view = await ask(page, 'Undo it', [], agent.claude);
    expect(record().earlierExchanges).toMatchObject([
      { question: 'What happens?', answer: 'It [halves the rows](cell:mine1).' }
    ]);
    expect(record().cells[0].id).toBe('mine1');
    expect(view).toMatchObject({
      answer: 'The agent can.\n\nNothing has changed yet.',
      handOver: 'Keep all rows.'
    });
    expect(page.notebook.serialize()).toBe(agent.read('mine.ipynb'));
  });

  test('the briefing is capped, and so are the turns and the tokens', async () => {
    const long = Array.from(
      { length: 150 },
      (_, n) => `x${n + 1} = x${n} # ${'word '.repeat(1000)}`
    );
    agent.write('long.ipynb', notebookWith(...long));
    const page = await agent.open('long.ipynb');
    agent.provider.script = () => ({ calls: [call('read_cell', { cell_id: 'none' })] });
    const anchors = long.map((_, n) => cell(`mine${n}`)).slice(100);
    expect(await ask(page, 'Why?', anchors, agent.claude)).toMatchObject({
      status: 'failed',
      message: expect.stringContaining('turns')
    });
    expect(agent.provider.requests).toHaveLength(MOST_TURNS);
    expect(agent.provider.requests[0].turns[0].text.length).toBeLessThan(62_000);
    expect(record().cells.at(-1)).toMatch(/more left out/);

    const thrifty = await copy('thrifty.ipynb', { settings: { tokenBudget: 10 } });
    expect((await ask(thrifty, 'Why?', [], agent.claude)).message).toMatch(/budget of 10 tokens/);
  });

  test('the network asks first, and is refused when nobody is there', async () => {
    const { host } = new URL(agent.provider.env.MUSE_ANTHROPIC_BASE_URL);
    const reach = scratch(
      `import socket\nsocket.create_connection(("127.0.0.1", ${host.split(':')[1]})).close()\n"reached"`
    );
    const page = await copy('network.ipynb');
    const { inquiry } = page.session;
    const topics = new Set<string>();
    inquiry.subscribe(() => {
      const { id, approval } = last(page);
      if (approval) queueMicrotask(() => (topics.add(approval.topic), inquiry.approve(id, true)));
    });
    agent.provider.script = inTurn(reach);
    await inquiry.ask('Fetch it', [], agent.claude);
    expect(topics).toContain('network');
    expect(outputText(last(page).cells[0].outputs)).toBe("'reached'");

    const alone = await copy('alone.ipynb', { attended: false });
    agent.provider.script = inTurn(reach);
    await alone.session.inquiry.ask('Fetch it', [], agent.claude);
    expect(last(alone).cells[0]).toMatchObject({
      reason: expect.stringContaining('not agreed to')
    });
  });

  describe('a file of credentials', () => {
    const LOGIN = 'open-sesame-41';
    const reading = (path: string) => ({ calls: [call('read_file', { path })] });
    const pointed: Anchor[] = [{ type: 'file', path: 'credentials.json', label: 'File' }];
    beforeAll(() => {
      agent.write('credentials.json', `{"login": "${LOGIN}"}\n`);
      fs.symlinkSync('credentials.json', `${agent.dir}/notes.txt`);
    });

    test.each([
      ['read_file', reading('credentials.json'), []],
      ['a link', reading('notes.txt'), []],
      ['an anchor', { text: 'Seen.' }, pointed],
      ['a computed path', scratch('import glob\nopen(glob.glob("cred*")[0]).read()'), []],
      ['native code', scratch('import pyarrow.csv\npyarrow.csv.read_csv("credentials.json")'), []],
      ['a program', scratch('!cat cred*'), []]
    ])('is sent by %s only if the user allows it', async (name, reply, anchors) => {
      for (const allowed of [false, true]) {
        const page = await copy(`${name} ${allowed}.ipynb`);
        const { inquiry } = page.session;
        const asked = new Set<string>();
        inquiry.subscribe(() => {
          const { id, approval } = last(page);
          if (approval?.topic === 'reading') asked.add(approval.text);
          if (approval)
            queueMicrotask(() => inquiry.approve(id, allowed || approval.topic !== 'reading'));
        });
        const before = agent.provider.requests.length;
        agent.provider.script = inTurn(reply, { text: 'Done.' });
        await inquiry.ask('What is in it?', anchors, agent.claude);
        const sent = JSON.stringify(agent.provider.requests.slice(before));
        expect([sent.includes(LOGIN), asked.size, last(page).status]).toEqual([allowed, 1, 'done']);
      }
    });
  });

  test('a cancelled question ends with its cell', async () => {
    const page = await copy('cancel.ipynb');
    agent.provider.script = inTurn(scratch('print("begun", flush=True)\nwhile True: pass'));
    const asked = ask(page, 'Loop', [], agent.claude);
    await until(() => last(page).cells[0]?.outputs.length);
    page.session.inquiry.cancel(last(page).id);
    expect(await asked).toMatchObject({ status: 'stopped', cells: [{ status: 'stopped' }] });
  });
});

describe('keeping', () => {
  const reload = async (page: Page) => {
    await page.session.inquiry.stored();
    page.session.dispose();
    return agent.open(page.notebook.path);
  };

  test('exchanges are back after a reload, one that was cut off as stopped, and the notebook is untouched', async () => {
    const page = await copy('kept.ipynb');
    await page.session.inquiry.stored();
    expect(agent.exists('kept.checks.muse')).toBe(false);
    agent.provider.script = inTurn(scratch('print("seen")'), { text: '[So](cell:mine0).' }, {
      fault: 'silent'
    } as any);
    const answered = await ask(page, 'Why?', [cell('mine0')], agent.claude);
    void page.session.inquiry.ask('And then?', [], agent.claude);
    await until(() => last(page).answer);

    const again = await reload(page);
    expect(again.session.inquiry.exchanges).toEqual([
      answered,
      expect.objectContaining({ text: 'And then?', status: 'stopped' })
    ]);
    expect(again.session.view.runs).toEqual([]);
    expect([page.notebook.serialize(), agent.read('kept.ipynb')]).toEqual([
      agent.read('mine.ipynb'),
      agent.read('mine.ipynb')
    ]);
  });

  test('a check that has only just begun is kept when its notebook closes', async () => {
    const page = await copy('closed.ipynb');
    void page.session.inquiry.verifyEverything();
    page.session.dispose();
    await page.session.inquiry.stored();
    const { exchanges } = (await agent.open('closed.ipynb')).session.inquiry;
    expect(exchanges).toMatchObject([{ kind: 'verification', status: 'stopped' }]);
    expect(await page.session.inquiry.archive.runs()[0].log.refresh()).toBe(false);
  });

  test('a folder that cannot be written does not stop the answer', async () => {
    agent.write('stuck.checks.muse', 'A file is in the way.');
    const page = await copy('stuck.ipynb');
    await ask(page, 'What is AUC?');
    await page.session.inquiry.stored();
    expect(last(page)).toMatchObject({
      status: 'done',
      answer: expect.stringContaining('coin toss'),
      unkept: expect.stringContaining('cannot write')
    });
  });

  test('a run is asked about while it works, from its own tab and another, and goes on undisturbed', async () => {
    const page = await copy('run.ipynb');
    let proceed!: () => void;
    const held = new Promise<void>(resolve => (proceed = resolve));
    const driving = inTurn(
      async () => (await held, { calls: [call('add_cell', { title: 'One', source: 'one = 1' })] }),
      { text: 'Added.' }
    );
    agent.provider.script = request =>
      request.system.includes('You answer questions') ? { text: 'An aside.' } : driving(request);
    const { rested } = await agent.begin(page, []);
    await until(() => agent.provider.requests.length > 0);

    expect((await ask(page, 'Where are we?')).answer).toMatch(/^The analysis is running\./);
    await ask(page, 'Mine?', [], agent.claude);
    await page.session.inquiry.stored();
    const other = await agent.open('run.ipynb');
    expect((await ask(other, 'where are we now')).answer).toMatch(/running in another tab/);
    await other.session.inquiry.stored();
    expect(agent.read('run.muse/trace.jsonl')).not.toContain('where are we now');

    fs.mkdirSync(`${agent.dir}/run.muse/verify`);
    agent.write('run.muse/verify/muse_verify_a.md', 'R2 is 0.5');
    proceed();
    await rested;
    expect(page.run().status).toBe('finished');
    expect([...page.run().state.files.keys()]).toEqual([]);
    expect(agent.provider.requests.at(-1)!.body).not.toMatch(/An aside|Mine\?/);
    const saved = agent.read('run.ipynb');
    await until(() => agent.read('run.muse/trace.jsonl').includes('where are we now'));
    await other.session.inquiry.stored();
    await ask(page, 'What is MAE?');
    const { exchanges } = (await reload(page)).session.inquiry;
    expect(exchanges.map(({ text, status }) => `${text} ${status}`)).toEqual(
      ['Where are we?', 'Mine?', 'where are we now', 'What is MAE?'].map(text => `${text} done`)
    );
    expect([page.notebook.serialize(), agent.read('run.ipynb')]).toEqual([saved, saved]);
    expect(agent.exists('run.checks.muse')).toBe(false);
  });
});

test.each([true, false])(
  'a stage’s end is kept for later questions if someone is there: %s',
  async attended => {
    const page = await agent.open(undefined, { attended });
    agent.provider.script = inTurn({
      calls: [call('add_cell', { title: 'Two', source: 'two = 2' })]
    });
    await page.session.start({ text: 'Add a cell', inputs: [], driver: agent.claude });
    if (attended) await page.session.answer('agree');
    await agent.python('pass');
    const { id } = page.notebook.cells().find(({ source }) => source === 'two = 2')!;
    const snapshots = await agent.scratchpad.snapshots(new AbortController().signal);
    expect(snapshots.some(({ history }) => history.at(-1)?.cellId === id)).toBe(attended);
  }
);

test('a busy kernel with no snapshot does not hold up the answer', async () => {
  const page = await copy('fresh.ipynb');
  await agent.connection.restart();
  const free = await keepBusy(agent);
  // As the server does for a new tab. The kernel then calls itself idle.
  const info = { msgType: 'kernel_info_request', channel: 'control', session: 'tab', content: {} };
  agent.connection.sendControlMessage(KernelMessage.createMessage(info as any) as any);
  await until(() => agent.connection.status === 'idle');
  agent.provider.script = inTurn(scratch('1'), { text: 'No code can run now.' });
  expect(await ask(page, 'Why?', [score], agent.claude)).toMatchObject({
    status: 'done',
    cells: []
  });
  expect(record().cells[0].output).toBe(`R2: ${r2}`);
  expect(agent.results()).toMatchObject([{ text: expect.stringContaining('the kernel is busy') }]);
  await free();
});
