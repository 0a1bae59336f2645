// The kernel, the connection, the provider and the server really fail in the middle of a run.
import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import { KernelConnection, ServerConnection } from '@jupyterlab/services';
import { IpynbNotebook } from '../../src/cli/ipynb';
import { startServer } from '../../src/cli/server';
import { loadParser } from '../../src/dataflow/parser';
import { createProxy } from '../../src/jupyter/proxy';
import { connect, openSession } from '../../src/jupyter/session';
import { createCatalog } from '../../src/llm/catalog';
import { DEFAULT_SETTINGS } from '../../src/run/view';
import { inTurn, until, useAgent } from '../support/agent';
import { isolatedEnv } from '../support/workspace';
import { UNDISTURBED, shortRun, steps } from './short-run';

const { agent } = useAgent();
const cleanUps: (() => unknown)[] = [];
beforeAll(() => void jest.spyOn(console, 'warn').mockImplementation());
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

/** A TCP relay on loopback. Once it is cut, new connections wait until it leads somewhere again. */
async function startRelay(url: string) {
  const sockets = new Set<net.Socket>();
  const track = (socket: net.Socket) => {
    sockets.add(socket.on('error', () => undefined));
    return socket;
  };
  let target = Promise.resolve(url);
  let leadTo: (url: string) => void;
  const relay = net.createServer(async near => {
    track(near);
    const far = track(net.connect(Number(new URL(await target).port), '127.0.0.1'));
    near.on('close', () => far.destroy()).pipe(far);
    far.on('close', () => near.destroy()).pipe(near);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const cut = () => {
    target = new Promise(resolve => (leadTo = resolve));
    for (const socket of sockets) socket.destroy();
  };
  cleanUps.push(() => (relay.close(), cut()));
  const { port } = relay.address() as net.AddressInfo;
  return { address: `127.0.0.1:${port}/`, cut, leadTo: (to: string) => leadTo(to) };
}

/** A page that reaches the server through a relay, with a run that has got to its slow cell. */
async function begin(
  name: string,
  script?: (run: ReturnType<typeof shortRun>) => ReturnType<typeof inTurn>
) {
  const { baseUrl, token } = agent.serverSettings;
  const relay = await startRelay(baseUrl);
  const settings = ServerConnection.makeSettings({
    baseUrl: `http://${relay.address}`,
    wsUrl: `ws://${relay.address}`,
    token,
    appendToken: true
  });
  const patience = { waits: [], silence: 90_000 };
  const first = new KernelConnection({ model: agent.connection.model, serverSettings: settings });
  const tab = { kernel: first as typeof agent.connection };
  const notebook = await IpynbNotebook.open(path.join(agent.dir, `${name}.ipynb`));
  const session = openSession({
    server: { ...connect(settings), catalog: createCatalog(createProxy(settings), patience) },
    notebook,
    kernel: async () => tab.kernel,
    parser: await loadParser(),
    settings: () => ({ ...DEFAULT_SETTINGS, summaryModel: 'none' }),
    attended: true
  });
  cleanUps.push(() => (session.dispose(), first.dispose()));
  await session.load();
  const run = shortRun(agent.home);
  agent.provider.script = script?.(run) ?? run.script;
  await session.start({ text: 'Go', inputs: [], driver: agent.claude });
  const rested = session.answer('agree');
  await run.atGate(notebook);
  const view = () => session.view.runs[0];
  return {
    ...{ relay, settings, patience, tab, session, rested, openGate: run.openGate },
    async message() {
      await until(() => view().status === 'failed');
      return view().state.statusMessage;
    },
    /** Gives the titles of the steps that were sent to a kernel, in order. */
    async resume(requests = 3) {
      await session.resume();
      expect(session.view.problem ?? view().state.statusMessage ?? view().status).toBe('finished');
      expect(steps(await IpynbNotebook.open(path.join(agent.dir, notebook.path)))).toEqual(
        UNDISTURBED
      );
      expect(agent.provider.requests).toHaveLength(requests);
      const events = agent
        .read(`${name}.muse/trace.jsonl`)
        .trim()
        .split('\n')
        .map(line => JSON.parse(line));
      expect(events.map(({ seq }) => seq)).toEqual([...events.keys()]);
      return events
        .filter(({ type }) => type === 'execution-started')
        .flatMap(({ cellId }) => {
          const { role, title } = notebook.cell(cellId)!.muse!;
          return role === 'step' ? title : [];
        })
        .join();
    }
  };
}

/** By a reply, since a print can be lost after a restart, and a signal to 0 would hit the test run. */
async function pidOf(name: 'getpid' | 'getppid') {
  const helper = { name: 'pids', source: 'from os import getpid, getppid' };
  const pid = await agent.kernel.call<number>(helper, name, {});
  expect(pid).toBeGreaterThan(1);
  return pid;
}

it('does not run a cell again that went on while the connection was down', async () => {
  const page = await begin('dropped');
  page.relay.cut();
  expect(await page.message()).toMatch(/^The connection to Jupyter was lost/);
  page.openGate();
  await until(() => agent.exists('dropped.muse/table.csv'));
  page.relay.leadTo(agent.serverSettings.baseUrl);
  await page.rested;
  expect(await page.resume()).toBe('First,Slow,Last');
  expect(page.session.view.runs[0].state.files.get('table.csv')!.foreign).toBe(false);
});

it('goes on after a silent stream, broken JSON and a refusal', async () => {
  const page = await begin('provider', ({ replies: [first, ...later] }) =>
    inTurn(
      first,
      () => ({ fault: 'silent' }),
      () => ({ fault: 'garbled' }),
      { ...later[0], stop: 'refusal' },
      ...later
    )
  );
  page.patience.silence = 1000;
  page.openGate();
  await page.rested;
  expect(await page.message()).toContain('breaking off');
  page.patience.silence = 90_000;
  await page.session.resume();
  expect(await page.message()).toContain('breaking off');
  await page.session.resume();
  expect(await page.message()).toContain('declined to go on');
  expect(await page.resume(6)).toBe('First,Slow,Last');
});

it.each(['killed', 'restarted'])(
  'rebuilds the variables of a kernel that was %s in mid-cell',
  async how => {
    const pid = await pidOf('getpid');
    const page = await begin(how);
    if (how === 'killed') process.kill(pid, 'SIGKILL');
    else await page.tab.kernel.restart();
    await page.rested;
    expect(await page.message()).toMatch(/^The kernel stopped or restarted/);
    page.openGate();
    expect(await page.resume()).toBe('First,Slow,First,Slow,Last');
  }
);

// The last test, since it ends the file's server.
it('goes on in the same page after the server was killed and started again', async () => {
  // The kernel first: it ends by itself once its server has, and may then be gone before its signal.
  const pids = [await pidOf('getpid'), await pidOf('getppid')];
  agent.connection.dispose();
  const page = await begin('server');
  for (const pid of pids) process.kill(pid, 'SIGKILL');
  page.relay.cut();
  expect(await page.message()).toMatch(/^The connection to Jupyter was lost/);

  const again = await startServer(agent.dir, isolatedEnv(agent.home, agent.provider.env));
  cleanUps.push(again.stop);
  Object.assign(page.settings, { token: again.settings.token });
  page.relay.leadTo(again.settings.baseUrl);
  await page.rested;
  // JupyterLab does this once it finds that the kernel is no longer listed.
  page.tab.kernel.dispose();
  await page.session.resume();
  expect(page.session.view.problem).toContain('no running kernel');
  page.tab.kernel = await again.startKernel();
  page.openGate();
  expect(await page.resume()).toBe('First,Slow,First,Slow,Last');
});
