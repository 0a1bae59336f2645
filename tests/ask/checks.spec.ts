import fs from 'node:fs';
import path from 'node:path';
import type { VerificationView } from '../../src/run/inquiry-view';
import type { Anchor } from '../../src/trace/inquiry';
import { outputText } from '../../src/workspace/outputs';
import { call, inTurn, until, useAgent } from '../support/agent';
import { pointAt } from '../verify/verifying';
import { type Page, agreeing, last, ranNotebook, runCell } from './support';

// The weakest isolation, under which a model's code has to ask.
const { agent } = useAgent({ MUSE_SCRATCH_ISOLATION: 'audit' });
const SOURCES = [
  `import pandas as pd\ndf = pd.read_csv("customers.csv")`,
  `from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split
X, y = df[["months"]], df["months"] * 3 + df["spend"]
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
model = LinearRegression().fit(X_train, y_train)`,
  `score = r2_score(y_test, model.predict(X_test))
results = pd.DataFrame({"r2": [score, *[0.01] * 15, score, *[0.02] * 15]})
open("score.txt", "w").write(str(score))
print(f"R2: {score:.4f}")`
];
const HONEST = 'float(1 - ((y_test - model.predict(X_test)) ** 2).mean() / y_test.var(ddof=0))';
let page: Page;
let r2: string;
let anchor: Anchor;

beforeAll(async () => {
  page = await ranNotebook(agent, 'mine.ipynb', SOURCES);
  r2 = outputText(page.notebook.cell('mine2')!.outputs).slice(4);
  anchor = {
    type: 'output',
    cellId: 'mine2',
    label: 'R2',
    selection: { before: 'R2: ', text: r2, after: '' }
  };
});

const check = (of = page) => last<VerificationView>(of);
const submit = (code: string, same = true) => ({
  calls: [call('submit_cell', { title: 'Mine', code, same_quantity: same })]
});

async function own(plan: string, driver = agent.claude) {
  await page.session.inquiry.offer(anchor);
  await agreeing(page, () => page.session.inquiry.chooseOwn(check().id, plan, driver));
  return check();
}

test('an offer keeps nothing, and a chosen plan is kept with its code and result', async () => {
  const { inquiry } = page.session;
  await inquiry.offer(anchor);
  await inquiry.stored();
  expect(check().status).toBe('choosing');
  expect(agent.exists('mine.checks.muse')).toBe(false);

  const { id, plans } = check();
  await inquiry.choose(id, plans[0].id);
  expect(check()).toMatchObject({
    id,
    status: 'done',
    outcomes: [{ verdict: 'passed', stale: false, doubts: [] }]
  });
  await inquiry.stored();
  const names = fs.readdirSync(path.join(agent.dir, 'mine.checks.muse/verify')).sort();
  expect(names.map(name => /^muse_verify_\w+\.(\w+)$/.exec(name)![1])).toEqual([
    'json',
    'md',
    'py'
  ]);
  const [json, md, py] = names.map(name => agent.read(`mine.checks.muse/verify/${name}`));
  expect(JSON.parse(json).outcomes).toMatchObject([{ verdict: 'passed', claimed: r2 }]);
  expect(md).toContain('Verdict: passed');
  expect(py).toContain(check().cells[0].code.trim());
  expect((await agent.open('mine.ipynb')).session.inquiry.exchanges).toEqual(inquiry.exchanges);
});

test('what an offer makes ready is used only while the variables are the same', async () => {
  const other = await ranNotebook(agent, 'ready.ipynb', SOURCES);
  const { inquiry } = other.session;
  const relay = jest.spyOn(agent.server, 'relay');
  const sent = (word: string) =>
    relay.mock.calls.filter(([, request]) => JSON.stringify(request).includes(word)).length;
  const selection = { before: 'R2: ', text: r2, after: '' };
  async function verdictAfter(meanwhile: () => Promise<unknown>) {
    relay.mockClear();
    await inquiry.offer({ type: 'output', cellId: 'mine2', label: 'R2', selection });
    await until(() => sent('"kind":"expect"') === 1);
    expect(check(other)).toMatchObject({ status: 'choosing', message: undefined, cells: [] });
    await meanwhile();
    await agreeing(other, () => inquiry.choose(check(other).id, 'recompute'));
    return [check(other).outcomes[0].verdict, sent('"name":"of_sites"')];
  }
  expect(await verdictAfter(async () => undefined)).toEqual(['passed', 1]);
  const leaking = async () => {
    other.notebook.update('mine1', SOURCES[1].replace('fit(X_train, y_train)', 'fit(X, y)'));
    for (const id of ['mine1', 'mine2']) await runCell(agent, other, id);
    selection.text = outputText(other.notebook.cell('mine2')!.outputs).slice(4);
  };
  expect(await verdictAfter(leaking)).toEqual(['failed', 2]);
  relay.mockRestore();
  for (const { id } of page.notebook.cells()) await runCell(agent, page, id);
});

test("a verdict that came in a colleague's folder does not stand", async () => {
  agent.write('sent.ipynb', agent.read('mine.ipynb'));
  fs.mkdirSync(path.join(agent.dir, 'sent.checks.muse'));
  const trace = agent.read('mine.checks.muse/trace.jsonl');
  agent.write('sent.checks.muse/trace.jsonl', trace.replace(/,"seal":"[\w-]+"/g, ''));
  expect(check(await agent.open('sent.ipynb')).outcomes).toMatchObject([
    { verdict: 'passed', stale: true, foreign: true }
  ]);
});

test('a result is stale only while what it rests on differs', async () => {
  const { session, notebook } = page;
  const stale = () => check().outcomes[0].stale;
  const before = session.inquiry.exchanges;
  await runCell(agent, page, 'mine2');
  await session.inquiry.refresh();
  expect(session.inquiry.exchanges).toBe(before);

  notebook.update('mine1', `${SOURCES[1]}\nmodel.intercept_ = 0`);
  expect(stale()).toBe(true);
  notebook.update('mine1', SOURCES[1]);
  expect(stale()).toBe(false);
  notebook.setOutputs('mine2', [{ output_type: 'stream', name: 'stdout', text: 'R2: 0.99' }], 9);
  expect(stale()).toBe(true);
  await runCell(agent, page, 'mine2');

  const data = agent.read('customers.csv');
  for (const [text, expected] of [
    [`${data}1,2,no\n`, true],
    [data, false]
  ] as const) {
    agent.write('customers.csv', text);
    await session.inquiry.refresh();
    expect(stale()).toBe(expected);
    expect(check(await agent.open('mine.ipynb')).outcomes[0].stale).toBe(expected);
  }
});

describe('a plan of one’s own', () => {
  test.each(['claude', 'gemini'] as const)(
    '%s never sees the claim, and its cell earns the verdict',
    async name => {
      agent.provider.script = inTurn(
        {
          calls: [
            call('try_cell', {
              title: 'Peek',
              code: 'print(score, open("score.txt").read(), X_test.columns)\nraise ValueError(score)'
            }),
            call('read_code', {})
          ]
        },
        submit(HONEST)
      );
      const percent = `${(Number(r2) * 100).toFixed(1)}%`;
      const { outcomes, cells } = await own(
        `Is it really ${r2}, or ${percent}? Use 12 fingers.`,
        agent[name]
      );
      expect(outcomes).toMatchObject([{ verdict: 'passed', recomputed: r2 }]);
      expect(outputText(cells.find(({ title }) => title === 'Peek')!.outputs)).toContain(
        r2.slice(0, 5)
      );
      const seen = JSON.stringify(agent.provider.requests.at(-1)!.turns);
      expect(seen).toContain('Is it really [the number], or [the number]? Use 12 fingers.');
      expect(seen).not.toContain(r2.slice(0, 4));
      expect(agent.results()[0].text).toMatch(/^# # Index\(\['months'\]/);
    }
  );

  test('a model’s code is not run if the user declines', async () => {
    const { inquiry } = page.session;
    agent.provider.script = inTurn(submit(HONEST), {
      calls: [call('give_up', { missing: 'No leave.' })]
    });
    await inquiry.offer(anchor);
    const done = inquiry.chooseOwn(check().id, 'Again', agent.claude);
    await until(() => check().approval?.topic === 'files');
    expect(check().cells).toMatchObject([{ code: HONEST, outputs: [] }]);
    inquiry.approve(check().id, false);
    await done;
    expect(check()).toMatchObject({
      cells: [{ status: 'stopped', outputs: [] }],
      outcomes: [{ verdict: 'inconclusive' }]
    });
  });

  test('a constant or a stored score earns no pass', async () => {
    const cheats = [
      r2,
      'print("passed")\nscore',
      'float(results.r2.iloc[0])',
      'float(results.r2.iloc[1:].max())',
      'float(open("score.txt").read()) + 0 * len(X_test)'
    ];
    agent.provider.script = inTurn(...cheats.map(code => submit(code)), submit('score', false));
    const { outcomes } = await own('Look it up');
    expect(agent.results().map(({ text }) => text.slice(0, 7))).toEqual(
      cheats.map(() => 'Refused')
    );
    expect(outcomes).toHaveLength(1);
    expect(outcomes[0].verdict).toBeUndefined();
  });

  test('a count of distinct values is seen to follow the rows, though repeats leave it as it is', async () => {
    agent.provider.script = inTurn(submit('int(df.months.nunique())'));
    expect((await own('Count')).outcomes).toMatchObject([{ verdict: 'failed' }]);
  });

  test('another value fails, and a plan that cannot be carried out is inconclusive', async () => {
    agent.provider.script = inTurn(submit('float(model.score(X_train, y_train))'));
    expect((await own('Again')).outcomes).toMatchObject([{ verdict: 'failed' }]);
    agent.provider.script = inTurn(
      { text: 'It passed.' },
      { calls: [call('give_up', { missing: 'There is no region.' })] }
    );
    expect((await own('By region')).outcomes).toMatchObject([
      { verdict: 'inconclusive', summary: expect.stringContaining('There is no region.') }
    ]);
    expect(await own('Again', 'builtin')).toMatchObject({
      status: 'failed',
      message: expect.stringContaining('needs a model')
    });
  });
});

test('a plan of one’s own cannot pass what the standard check fails or cannot confirm', async () => {
  const ran = await ranNotebook(agent, 'forged.ipynb', [
    ...SOURCES.slice(0, 2),
    `stored = (y_test + model.predict(X_test)) / 2
print(f"R2: {r2_score(y_test, stored):.6f}")
print(f"Test R2: {model.score(X_train, y_train):.6f}")`,
    `guess = X_test.months * 3 + df.spend.mean()\nprint(f"R2: {r2_score(y_test, guess):.6f}")`
  ]);
  const { inquiry } = ran.session;
  const outcomes = [];
  for (const [cell, label, code] of [
    [2, 'R2', 'float(r2_score(y_test, stored))'],
    [2, 'Test R2', 'float(model.score(X_train, y_train))'],
    [3, 'R2', 'float(r2_score(y_test, guess))']
  ] as const) {
    agent.provider.script = inTurn(submit(code));
    await inquiry.offer(pointAt(ran.notebook.cells()[cell], label));
    await agreeing(ran, () => inquiry.chooseOwn(check(ran).id, 'Score it', agent.claude));
    outcomes.push(...check(ran).outcomes);
  }
  expect(outcomes).toMatchObject([
    { verdict: 'failed', summary: expect.stringContaining('not the model’s') },
    { verdict: 'failed', summary: expect.stringContaining('was trained on') },
    { verdict: 'passed', doubts: [{ text: expect.stringContaining('could not confirm') }] }
  ]);
});

test('a high warning that comes later leaves no plain pass', async () => {
  const leaky = SOURCES.map(source => source.replace('fit(X_train, y_train)', 'fit(X, y)'));
  const ran = await ranNotebook(agent, 'leaky.ipynb', leaky);
  const high = ran.session.view.checks.warnings.filter(({ severity }) => severity === 'high');
  // The pass of the sound notebook, as if it had been given before the rule knew better.
  const trace = agent.read('mine.checks.muse/trace.jsonl');
  fs.mkdirSync(path.join(agent.dir, 'leaky.checks.muse'));
  agent.write('leaky.checks.muse/trace.jsonl', trace);
  const [first] = (await agent.open('leaky.ipynb')).session.inquiry.exchanges as VerificationView[];
  expect(high.length).toBeGreaterThan(0);
  expect(first.outcomes[0].verdict).toBe('passed');
  expect(first.outcomes[0].doubts.length).toBeGreaterThan(0);
  expect(outputText(first.cells[0].outputs)).toBe('This output is no longer stored.');
});
