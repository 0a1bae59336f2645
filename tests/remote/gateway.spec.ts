// A kernel behind a real Kernel Gateway, which shares no file with the Jupyter server.
import { createHash, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { reachKernel } from '../../src/jupyter/gateway';
import { probeNextCell } from '../../src/jupyter/session';
import { csv } from '../analyst/tables';
import { notebookWith, until } from '../support/agent';
import { startGateway } from '../support/gateway';
import { startWorkspace, type Workspace } from '../support/workspace';
import { answering, execute, pointAt, verify } from '../verify/verifying';

jest.setTimeout(240_000);
const { signal } = new AbortController();
let gateway: Awaited<ReturnType<typeof startGateway>>;
let space: Workspace;
beforeAll(async () => {
  gateway = await startGateway();
  space = await startWorkspace(gateway.env);
});
afterAll(async () => {
  await space?.stop();
  await gateway?.stop();
});

const hashOf = (data: Uint8Array) => createHash('sha256').update(data).digest('hex');
const onServer = (name: string) => hashOf(fs.readFileSync(path.join(space.dir, name)));
const onKernel = (name: string) =>
  space.python(`import hashlib; print(hashlib.sha256(open("${name}", "rb").read()).hexdigest())`);

it('leaves no second line to the kernel open, down which replies would be lost', async () => {
  await space.python('pass');
  expect(await gateway.kernels()).toMatchObject([{ connections: 1 }]);
});

describe('an analysis', () => {
  const REPORT = 'shops.muse/final_report.md';
  let page: Awaited<ReturnType<Workspace['open']>>;
  const verifyReport = () => answering(page.session, () => page.session.inquiry.verifyEverything());

  it('gets its data from the server, resumes in a restarted kernel, and brings its files back', async () => {
    const shops = csv(200, ({ normal }, at) => {
      const [size, visits] = [normal(), normal()];
      return { size, visits: at % 10 === 0 ? null : visits, y: 2 * size + visits + normal() };
    });
    space.write('shops.csv', shops);
    expect(await space.python('import os; print(os.listdir())')).toBe('[]');
    page = await space.open('shops.ipynb');
    const goal = {
      text: 'Predict y',
      inputs: ['shops.csv'],
      hints: { models: ['linear' as const] }
    };
    const started = page.session.start({ ...goal, driver: 'builtin' });
    await until(() => page.session.view.problem || page.run()?.state.stages[1]?.status === 'done');
    await Promise.all([page.session.pause(), started]);
    expect(page.run().status).toBe('paused');
    page.session.dispose();
    await space.connection.restart();

    page = await space.open('shops.ipynb');
    await page.session.resume();
    expect([page.session.view.problem, page.run().status]).toEqual([undefined, 'finished']);
    const titles = page.notebook.cells().map(({ muse }) => JSON.stringify(muse));
    expect(new Set(titles).size).toBe(titles.length);
    const files = [...page.run().state.files.values()];
    expect(files.map(({ name }) => name).join()).toMatch(/eda_\w+\.png.*final_report\.md/);
    for (const { name, hash } of files) expect(onServer(`shops.muse/${name}`)).toContain(hash);
    expect(await space.python('import os; print(os.listdir("shops.muse"))')).not.toMatch(/trace/);
    if (gateway.hidden) {
      // The keeper's socket is under this folder.
      expect(fs.readdirSync(gateway.home)).toEqual([]);
      expect(await space.python(`print(os.path.exists("${space.dir}"))`)).toBe('False');
    }
  });

  it('verifies the report as its reader sees it', async () => {
    const report = space.read(REPORT);
    const score = JSON.parse(space.read('shops.muse/baseline_metrics.json')).test.r2.toFixed(2);
    const first = await verifyReport();
    expect(new Set(first.verdicts)).toEqual(new Set(['passed']));
    expect(first.outcomes.some(({ stale }) => stale)).toBe(false);

    space.write(REPORT, `${report}\nThe test R² is 0.12.\n`.replaceAll(score, '0.12'));
    await page.session.inquiry.refresh();
    expect(page.session.inquiry.exchanges.at(-1)).toMatchObject({
      outcomes: expect.arrayContaining([expect.objectContaining({ stale: true })])
    });
    expect((await verifyReport()).verdicts).toContain('failed');
  });

  it('is revised, and keeps the report that a person edited', async () => {
    const { steering } = page.session;
    const revision = () => steering.view.revisions.at(-1)!;
    const edited = space.read(REPORT);
    const card = page.session.view.cards.find(({ stage }) => stage === 'cleaning')!;
    await steering.offer({ type: 'card', cardId: card.id }, 'builtin');
    const { id, repairs } = revision();
    await steering.apply(id, repairs[0].id, 'builtin');
    expect([revision().status, page.run().status]).toEqual(['applied', 'finished']);
    expect(space.read('shops.muse/predictions.csv').trim().split('\n')).toHaveLength(1 + 180 / 5);
    expect(onServer(REPORT)).toBe(await onKernel(REPORT));
    const kept = fs.readdirSync(path.join(space.dir, 'shops.muse')).filter(n => /edited/.test(n));
    expect(kept.map(name => space.read(`shops.muse/${name}`))).toEqual([edited]);
    page.session.dispose();
  });
});

it('warns from measurements, and verifies and reads files while a cell runs', async () => {
  const sources = [
    'import pandas as pd\npd.DataFrame({"shop": [1, 2] * 20, "sold": range(40)}).to_csv("sales.csv")',
    'sales = pd.read_csv("sales.csv")\nboth = sales.merge(pd.DataFrame({"shop": [1, 1, 2], "rent": 5}))',
    'print("Mean sold:", sales["sold"].mean())'
  ];
  space.write('own.ipynb', notebookWith(...sources));
  const { session, notebook } = await space.open('own.ipynb');
  probeNextCell(space.connection);
  for (const { id, source } of notebook.cells()) {
    const ran = await space.kernel.execute(source, { cellId: id, signal, onOutputs() {} });
    notebook.setOutputs(id, ran.outputs, ran.count);
  }
  await session.measure();
  expect(session.view.checks.warnings.map(({ message }) => message).join()).toContain(
    'leaves 60 rows'
  );

  await space.scratchpad.latest(signal);
  const running = execute(space, 'import time\nsales["sold"] = 0\nwhile True: time.sleep(0.05)');
  const ended = running.catch((error: Error) => error.message);
  await until(() => space.connection.status === 'busy');
  while (!(await space.scratchpad.isBusy(signal)));
  const { outcome } = await verify(session, pointAt(notebook.cells().at(-1)!, 'Mean sold'));
  expect(outcome).toMatchObject({ verdict: 'passed', recomputed: '19.5', stale: false });
  await session.inquiry.ask(
    'What is this?',
    [{ type: 'file', path: 'sales.csv', label: '' }],
    'builtin'
  );
  expect(session.inquiry.exchanges.at(-1)).toMatchObject({
    answer: expect.stringContaining('sold')
  });
  expect(space.connection.status).toBe('busy');
  await space.connection.interrupt();
  expect(await ended).toContain('KeyboardInterrupt');
});

describe('copying', () => {
  const reach = () =>
    reachKernel(space.server.gateway, async () => space.connection, { path: 'team/shops.ipynb' });
  beforeAll(() => fs.mkdirSync(path.join(space.dir, 'team/in'), { recursive: true }));

  it('keeps every byte of a file of several pieces, both ways', async () => {
    // Its base64 reads as a cloud key, which masking would replace.
    const key = Buffer.from(`+++/AKIA${'A'.repeat(16)}/+++`, 'base64');
    space.write('team/in/é b.bin', Buffer.concat([key, randomBytes(4 * 2 ** 20)]));
    const files = reach().files(signal);
    expect(await files.exists('in/é b.bin')).toBe(true);
    await space.python('import shutil; shutil.copytree("in", "bytes.muse/deep")');
    await files.snapshot('bytes.muse');
    expect(onServer('team/bytes.muse/deep/é b.bin')).toBe(onServer('team/in/é b.bin'));
  });

  it("writes through no link in the run's folder on the server", async () => {
    fs.mkdirSync(path.join(space.dir, 'team/linked.muse/history'), { recursive: true });
    space.write('diary.txt', 'mine');
    const record = path.join(space.dir, 'team/linked.muse/history/copies.json');
    fs.symlinkSync(path.join(space.dir, 'diary.txt'), record);
    await space.python('import os; os.mkdir("linked.muse"); open("linked.muse/a.md", "w").close()');
    const copying = reach().files(signal).snapshot('linked.muse');
    const refusal = await copying.then(String, String);
    expect(space.read('diary.txt')).toBe('mine');
    expect(refusal).toContain('team/linked.muse/history/copies.json is a link');
  });

  it('says why a file is not copied, and replaces none', async () => {
    const { files, remote } = reach();
    await space.python('open("taken.csv", "w").write("theirs")');
    const theirs = await onKernel('taken.csv');
    space.write('team/taken.csv', 'others');
    space.write('above.csv', 'a');
    space.write('team/huge.csv', '');
    fs.truncateSync(path.join(space.dir, 'team/huge.csv'), 101 * 2 ** 20);
    const { exists } = files(signal);
    await expect(exists('taken.csv')).rejects.toThrow(/different file named taken.csv/);
    await expect(exists('../above.csv')).rejects.toThrow(/Move above.csv beside the notebook/);
    await expect(exists('huge.csv')).rejects.toThrow(/up to 100 MB/);
    expect(await exists('nowhere.csv')).toBe(false);
    expect(await onKernel('taken.csv')).toBe(theirs);
    const { claim } = (await remote!())!;
    expect([await claim('new.muse'), await claim('new.muse')]).toEqual([true, false]);
  });
});
