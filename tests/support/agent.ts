// A workspace with a scripted provider behind it, for tests of the model-driven agent.
import type { Driver } from '../../src/trace/events';
import { type Script, type ScriptReply, startProviderServer } from './provider-server';
import { type Workspace, startWorkspace } from './workspace';

/** 200 rows in which `left` follows from `months`. */
export const CUSTOMERS = [
  'months,spend,left',
  ...Array.from(
    { length: 200 },
    (_, i) => `${i % 37},${(i * 53) % 101},${i % 37 < 12 !== (i % 11 === 0) ? 'yes' : 'no'}`
  ),
  ''
].join('\n');

export async function until(condition: () => unknown) {
  const deadline = Date.now() + 50_000;
  while (!condition()) {
    if (Date.now() > deadline) throw new Error(`Never true: ${condition}`);
    await new Promise(resolve => setTimeout(resolve, 10));
  }
}

export const call = (name: string, input: object) => ({ name, input });

type Step = ScriptReply | ((request: Parameters<Script>[0]) => ReturnType<Script>);

/** Gives these replies in turn, and then says that it is done. */
export function inTurn(...steps: Step[]): Script {
  return request => {
    const step = steps.shift() ?? { text: 'Done.' };
    return typeof step === 'function' ? step(request) : step;
  };
}

/** Sets up before a file's tests, and checks after each that no rule of the provider was broken. */
export function useAgent(env: NodeJS.ProcessEnv = {}) {
  const start = async () => {
    const provider = await startProviderServer(inTurn());
    const workspace = await startWorkspace({ ...provider.env, ...env });
    workspace.write('customers.csv', CUSTOMERS);
    const driver = async (name: 'anthropic' | 'gemini'): Promise<Driver> => ({
      provider: name,
      id: (await workspace.server.catalog.list(name))[0].id
    });
    const claude = await driver('anthropic');
    let opened = 0;

    /** Opens a notebook with no model for the cards, unless the options name one. */
    const open = (
      name = `nb${++opened}.ipynb`,
      options: Parameters<typeof workspace.open>[1] = {}
    ) =>
      workspace.open(name, { ...options, settings: { summaryModel: 'none', ...options.settings } });
    return {
      ...workspace,
      provider,
      claude,
      gemini: await driver('gemini'),
      open,
      /** Starts a run, agrees to the notice, and gives the promise of its coming to rest. */
      async begin(
        { session }: Awaited<ReturnType<typeof open>>,
        inputs = ['customers.csv'],
        driver = claude
      ) {
        await session.start({ text: 'Who will leave?', inputs, driver });
        return { rested: session.answer('agree') };
      },
      /** The tool results that the model has been given in its latest conversation. */
      results: () => provider.requests.at(-1)!.turns.flatMap(turn => turn.results)
    };
  };
  const agent = {} as Awaited<ReturnType<typeof start>>;
  beforeAll(async () => void Object.assign(agent, await start()));
  afterEach(() => {
    agent.provider.requests.length = 0;
    expect(agent.provider.violations.splice(0)).toEqual([]);
  });
  afterAll(() => Promise.all([agent.stop(), agent.provider.close()]));

  /** Carries out a whole run with this script. */
  async function play(
    script: Script,
    inputs?: string[],
    opened?: Awaited<ReturnType<typeof agent.open>>
  ) {
    agent.provider.script = script;
    const page = opened ?? (await agent.open());
    await (
      await agent.begin(page, inputs)
    ).rested;
    return page;
  }
  return { agent, play };
}

/** Allows whatever the run asks approval for, until it comes to rest otherwise. */
export async function allowAll({ session, run }: Awaited<ReturnType<Workspace['open']>>) {
  while (run().state.question?.topic === 'approval') await session.answer('yes');
}

/** A notebook file with these code cells, whose ids are `mine0`, `mine1` and so on. */
export function notebookWith(...sources: string[]) {
  const cells = sources.map((source, index) => ({
    id: `mine${index}`,
    cell_type: 'code',
    source,
    metadata: {},
    outputs: [],
    execution_count: null
  }));
  return JSON.stringify({ nbformat: 4, nbformat_minor: 5, metadata: {}, cells });
}
