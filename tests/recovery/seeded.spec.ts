// Runs under faults at random points end as undisturbed ones do. MUSE_SEEDS=4,5 tries other seeds.
import fs from 'node:fs';
import path from 'node:path';
import { IpynbNotebook } from '../../src/cli/ipynb';
import type { Driver } from '../../src/trace/events';
import { outputText } from '../../src/workspace/outputs';
import { call, useAgent } from '../support/agent';
import type { Fault, ScriptReply } from '../support/provider-server';
import { addCell } from '../support/scripted-analysis';
import { Dice, KINDS, type Page, openPage } from './injector';
import { LENGTH, MESSAGES, turn } from './story';

const { agent } = useAgent();
jest.setTimeout(600_000);
const SEEDS = (process.env.MUSE_SEEDS ?? '1').split(',').map(Number);
const [NOTEBOOK, DIR] = ['seeded.ipynb', 'seeded.muse'];

const PROVIDER_FAULTS: Record<string, Fault | ScriptReply> = {
  401: { fault: 'status', status: 401 },
  429: { fault: 'status', status: 429, retryAfter: 0 },
  503: { fault: 'status', status: 503 },
  cut: { fault: 'cut' },
  garbled: { fault: 'garbled' },
  reset: { fault: 'reset' },
  error: { fault: 'error' },
  dies: { fault: 'cut' },
  overflow: { fault: 'overflow' },
  refusal: { stop: 'refusal', calls: [addCell('Refused', 'done.clear()')] },
  invalid: { stop: 'invalid', calls: [addCell('Malformed', 'done.clear()')] },
  'unknown tool': { calls: [call('do_it', {})] }
};

function storedEvents(): any[] {
  const file = `${DIR}/trace.jsonl`;
  const lines = agent.exists(file) ? agent.read(file).split('\n').slice(0, -1) : [];
  return lines.map(line => JSON.parse(line));
}
const storedTurns = () =>
  storedEvents().filter(event => event.type === 'reply' && event.text.startsWith('Turn'));

/** What is on disk and in the kernel, without the ids that differ from run to run. */
async function outcome() {
  const cells = (await IpynbNotebook.open(path.join(agent.dir, NOTEBOOK))).cells();
  const page = await agent.open(NOTEBOOK);
  const { files, stages, chat } = page.run().state;
  page.session.dispose();
  const events = storedEvents();
  const names = fs.readdirSync(path.join(agent.dir, DIR), { withFileTypes: true });
  const plain = (text: string) => text.replace(/\b[0-9a-f]{8,}\b/g, 'ID');
  return {
    cells: cells.map(({ source, outputs, muse }) => [
      muse?.title,
      source,
      outputs.map(output => output.output_type),
      outputText(outputs)
    ]),
    files: names
      .filter(entry => entry.isFile() && entry.name !== 'trace.jsonl')
      .map(({ name }) => {
        const { stage, foreign, hash } = files.get(name)!;
        // Equal models need not have equal pickles, so the predictions stand for this one.
        const content = name.endsWith('.joblib') ? '' : plain(agent.read(`${DIR}/${name}`));
        const text = name.endsWith('.png') ? hash : content;
        return { name, stage, foreign, text };
      }),
    variables: await agent.python(
      'print(get_ipython().run_line_magic("who_ls", ""), globals().get("done"))'
    ),
    stages: stages.map(({ id, status, retried, summary }) => [id, status, retried, summary]),
    chat: chat.map(({ from, text }) => [from, text]).filter(([from]) => from !== 'muse'),
    revisions: page.session.steering.view.revisions
      .filter(({ status }) => status !== 'stopped' && status !== 'failed')
      .map(({ status }) => status),
    failedCalls: storedTurns().map(({ calls }) =>
      calls.map(({ id }: any) =>
        events
          .filter(({ callId, type }) => type === 'result' && callId === id)
          .map(({ isError }) => isError)
      )
    )
  };
}

/** Does what a user would: starts, answers, sends each message once, and otherwise resumes. */
async function act({ session }: Page, driver: Driver, messages: string[]) {
  const run = session.view.runs.at(-1);
  if (session.view.loading || (!run && session.view.problem && storedEvents().length > 0))
    return 'reload';
  if (!run) return session.start({ text: 'Who has left?', inputs: ['customers.csv'], driver });
  const { question, chat, statusMessage } = run.state;
  expect(statusMessage ?? '').not.toContain('did not expect');
  if (question && run.status === 'waiting') {
    expect(question.topic === 'consent' || question.text).toBe(true);
    return session.answer('agree');
  }
  const problem = session.view.problem ?? session.steering.view.revisions.at(-1)?.message;
  if (run.status !== 'finished' || problem?.includes('Injected')) return session.resume();
  const unsent = messages.find(text => !chat.some(said => said.text === text));
  return unsent ? session.send(unsent, driver) : 'done';
}

/** A whole run in an empty folder. The kernel dies at the cell that is sent as number `lossAt`. */
async function run(dice: Dice, driver: Driver, messages: string[], lossAt?: number) {
  for (const name of fs.readdirSync(agent.dir).filter(name => name.startsWith('seeded')))
    fs.rmSync(path.join(agent.dir, name), { recursive: true });
  await agent.python('%reset -f');
  /** The cells that each kernel says it has run. */
  const kernels: string[][] = [[]];
  const listen = (_: unknown, { header, content }: any) =>
    header.msg_type === 'execute_input' && kernels.at(-1)!.push(content.code);
  agent.connection.iopubMessage.connect(listen);
  const open = () =>
    openPage(agent, NOTEBOOK, dice, async () => {
      if (kernels.length > 1 || kernels[0].length !== lossAt) return false;
      dice.fired.push('kernel lost: ');
      kernels.push([]);
      await agent.connection.restart();
      return true;
    });
  let page = await open();
  /** The turns that were given, less one that a page took with it before it could be stored. */
  let turns = 0;
  const repeated: number[] = [];
  agent.provider.script = request => {
    const number = storedTurns().length;
    const kind = dice.roll('provider', `turn ${number}`);
    if (kind === 'dies') page.die();
    // A first request that overflows is one that no model of that size can take.
    if (kind === 'overflow' && request.turns.length === 1) return PROVIDER_FAULTS[503];
    if (kind) return PROVIDER_FAULTS[kind];
    if (number !== turns || number >= LENGTH) repeated.push(number);
    turns = number + 1;
    return number < LENGTH ? turn(number, page.notebook) : { text: 'Once more.' };
  };
  try {
    for (let actions = 0; ; actions++) {
      expect(actions).toBeLessThan(1000);
      const step = await act(page, driver, messages);
      if (step === 'done' && !page.state.dead) break;
      if (page.state.dead || page.state.down.includes('autosaved') || step === 'reload') {
        await page.close();
        expect(turns - storedTurns().length).toBeLessThanOrEqual(1);
        turns = storedTurns().length;
        // The run of a notebook that was never saved has done nothing, and cannot be found again.
        if (!agent.exists(NOTEBOOK)) {
          expect(kernels.flat()).toEqual([]);
          fs.rmSync(path.join(agent.dir, DIR), { recursive: true, force: true });
        }
        page = await open();
      }
      page.state.down = '';
    }
  } finally {
    await page.close();
    agent.connection.iopubMessage.disconnect(listen);
  }
  return { outcome: await outcome(), kernels, repeated };
}

type Result = Awaited<ReturnType<typeof run>>;

function expectSame({ outcome, kernels, repeated }: Result, calm: Result) {
  expect(outcome).toEqual(calm.outcome);
  expect(repeated).toEqual([]);
  if (kernels.length === 1) return expect(kernels).toEqual(calm.kernels);
  for (const sent of kernels) expect(sent).toEqual([...new Set(sent)]);
}

describe('a model, with a revision and a follow-up,', () => {
  let calm: Result;
  beforeAll(async () => {
    calm = await run(new Dice(0, {}), agent.claude, MESSAGES);
    expect(calm.outcome.variables).toContain(
      "'features', 'modeling again', 'report again', 'footnote']"
    );
    expect(calm.outcome.revisions).toEqual(['applied']);
    expect([calm.repeated, calm.kernels[0].length]).toEqual([[], 15]);
  });

  it.each(SEEDS)('gives the same result after 100 faults of every kind (seed %i)', async seed => {
    const gaps = { edit: 10, save: 5, helper: 25, cell: 3, files: 20, store: 25, provider: 2 };
    const dice = new Dice(seed, gaps);
    const kinds = Object.entries(KINDS).flatMap(([point, all]) =>
      all.map(kind => `${point} ${kind}`)
    );
    const missing = () =>
      [...kinds, 'kernel lost'].filter(kind => !dice.fired.some(one => one.startsWith(`${kind}:`)));
    // How many calls a run makes depends on timing, so it takes as many runs as the faults need.
    for (let round = 0; round < 10 && (dice.fired.length < 100 || missing().length > 0); round++) {
      const [driver, lossAt] = round % 2 ? [agent.gemini, 2 + (seed % 8)] : [agent.claude];
      expectSame(await run(dice, driver, MESSAGES, lossAt), calm);
    }
    expect(missing()).toEqual([]);
    expect(dice.fired.length).toBeGreaterThanOrEqual(100);
  });
});

describe('the built-in analyst', () => {
  let calm: Result;
  beforeAll(async () => {
    calm = await run(new Dice(0, {}), 'builtin', []);
    expect(calm.outcome.stages.map(([, status]) => status)).toEqual(Array(7).fill('done'));
  });

  it.each(SEEDS)('gives the same result after 20 faults (seed %i)', async seed => {
    const dice = new Dice(seed, { edit: 30, save: 8, helper: 60, cell: 6, files: 40, store: 60 });
    for (let round = 0; round < 3 && dice.fired.length < 20; round++)
      expectSame(await run(dice, 'builtin', []), calm);
    expect(dice.fired.length).toBeGreaterThanOrEqual(20);
  });
});
