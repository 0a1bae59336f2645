// The administrator's policy and a user's own key, in a session and on the command line.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { connect } from '../../src/jupyter/session';
import { useCommand } from '../cli/command';
import { CUSTOMERS } from '../support/agent';
import { type ProviderServer, startProviderServer } from '../support/provider-server';
import { eventually, signal } from '../support/scratch';
import { addCell, scriptedAnalysis } from '../support/scripted-analysis';
import { type Workspace, startWorkspace } from '../support/workspace';

jest.setTimeout(180_000);
const command = useCommand();
const shared = fs.mkdtempSync(path.join(os.tmpdir(), 'muse-policy-'));
const env = { JUPYTER_CONFIG_DIR: shared, JUPYTER_DATA_DIR: shared };
const configure = (text: string) =>
  fs.writeFileSync(path.join(shared, 'jupyter_server_config.py'), text);
const analysis = scriptedAnalysis('left');
const fast = { provider: 'anthropic', id: 'claude-fast' } as const;
let provider: ProviderServer;
let ws: Workspace;

const handOver = (name: 'anthropic' | 'gemini') =>
  ws.server.catalog.setup.handOver(name, {
    key: provider.keys[name],
    address: provider.env[`MUSE_${name.toUpperCase()}_BASE_URL`]
  });

beforeAll(async () => {
  provider = await startProviderServer(analysis);
  configure(`
c.MUSE.allowed_models = ["claude-fast", "claude-cap*"]
c.MUSE.default_agent_model = "claude-fast"
c.MUSE.required_approvals = ["cell", "stage"]
c.MUSE.snapshot_memory_mb = 0`);
  ws = await startWorkspace({ ...env, MUSE_SNAPSHOT_MEMORY_MB: '100000' });
  ws.write('customers.csv', CUSTOMERS);
  command.write('customers.csv', CUSTOMERS);
  await handOver('anthropic');
});
afterEach(() => {
  provider.requests.length = 0;
  expect(provider.violations).toEqual([]);
});
afterAll(async () => {
  await Promise.all([ws.stop(), provider.close()]);
  fs.rmSync(shared, { recursive: true });
});

it('offers the allowed models and the default, though one provider has none', async () => {
  const { catalog } = ws.server;
  await handOver('gemini');
  expect((await catalog.list('anthropic')).map(({ id }) => id).sort()).toEqual([
    'claude-capable',
    'claude-fast'
  ]);
  expect(await catalog.preferred('agent')).toMatchObject(fast);
  expect(await catalog.preferred('summary')).toMatchObject(fast);
  await expect(catalog.find('claude-costly')).rejects.toThrow('Choose one of');
  await catalog.setup.remove('gemini');
});

it('finds a key with no credit, which a list of models does not show', async () => {
  provider.script = () => ({ fault: 'status', status: 402 });
  await expect(ws.server.catalog.test('anthropic', signal)).rejects.toThrow('used up its credit');
});

it('sends nothing more once another tab has changed the address', async () => {
  const local = await startProviderServer(() => ({ text: 'Hello.' }), { local: true });
  const [model, { setup }] = [
    await ws.server.catalog.open(fast),
    connect(ws.serverSettings).catalog
  ];
  try {
    await setup.handOver('anthropic', { key: '', address: local.env.MUSE_ANTHROPIC_BASE_URL });
    const turns = [{ role: 'user', parts: [{ type: 'text', text: 'Rows' }] }] as const;
    await expect(model.reply({ system: 'Read.', tools: [], turns }, { signal })).rejects.toThrow(
      'address has changed'
    );
    await expect(ws.server.catalog.open(fast)).rejects.toThrow('administrator allows');
    expect([local.requests, local.violations, provider.requests]).toEqual([[], [], []]);
  } finally {
    await handOver('anthropic');
    await local.close();
  }
});

it("holds the snapshots to the budget, which the user's variable cannot raise", async () => {
  let newest = '';
  for (let cell = 0; cell < 3; cell++) {
    await ws.python('import os; block = os.urandom(20_000_000)');
    newest = (await ws.scratchpad.latest(signal)).id;
  }
  await eventually(async () => (await ws.scratchpad.snapshots(signal)).length === 1);
  expect(await ws.scratchpad.snapshots(signal)).toMatchObject([{ id: newest }]);
});

it("waits before a model's cell and after the stage, against the user's settings", async () => {
  provider.script = analysis;
  const settings = { summaryModel: 'none', pauseAfterStage: false };
  const { session, run } = await ws.open('a.ipynb', { settings });
  await session.start({ text: 'Who will leave?', inputs: ['customers.csv'], driver: fast });
  await session.answer('agree');
  expect(run().state.question).toMatchObject({
    topic: 'approval',
    text: expect.stringMatching(/Read the file.*administrator requires/),
    code: expect.stringContaining('raw = ')
  });
  expect(await ws.python('"raw" in globals()')).toBe('False');
  await session.answer('yes');
  expect(run()).toMatchObject({
    status: 'paused',
    state: { statusMessage: expect.stringContaining('as your administrator requires') }
  });
  expect(await ws.python('len(raw)')).toBe('200');
  expect(await ws.python('import os; print(dict(os.environ))')).not.toMatch(/test-key|_API_KEY/);
});

describe('the command line', () => {
  const run = (out: string) =>
    command.start(['run', 'customers.csv', '--goal', 'Who has left?', '--out', out], env).ended;

  it('refuses a run that needs approvals', async () => {
    expect(await run('a')).toMatchObject({
      status: 2,
      err: expect.stringContaining('requires your approval after each stage')
    });
    expect(provider.requests).toEqual([]);
  });

  it('uses the key from the panel, and stops at a serious warning', async () => {
    configure('print("Reading the policy")\nc.MUSE.required_approvals = ["serious-warning"]');
    const invented = addCell(
      'Add the sales',
      `import numpy as np, pandas as pd
try:
    sales = pd.read_csv("sales.csv")
except FileNotFoundError:
    sales = pd.DataFrame({"amount": np.random.rand(500)})
print(len(sales), "rows")`
    );
    provider.script = async request => {
      const reply = await analysis(request);
      const adds = reply.calls?.some(({ name }) => name === 'add_cell');
      return adds ? { ...reply, calls: [invented, ...reply.calls!] } : reply;
    };
    const { status, out, err } = await run('b');
    expect(out).toContain('Working with claude-capable');
    expect(err).toMatch(/as your administrator requires, because of a serious warning.*Resume/s);
    expect(status).toBe(2);
  });
});
