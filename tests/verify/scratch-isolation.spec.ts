import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Snapshot } from '../../src/verify/scratch';
import { type Scratch, signal, startListener, startScratch } from '../support/scratch';
import { PYTHON } from '../support/workspace';

const SETUP = `
import ctypes, os, random, shutil, signal, socket, sqlite3, subprocess, sys, warnings
import numpy as np, pyarrow as pa, pyarrow.parquet as pq
os.makedirs('sub'); os.makedirs('../outside')
for name in ('small.txt', 'doomed.txt', 'sub/inner.txt', '../outside/far.txt', 'log.txt'):
    open(name, 'w').write('one\\ntwo\\n')
open('large.txt', 'w').write('x' * 2**19)
os.symlink('../outside/far.txt', 'link.txt')
table = pa.table({'a': np.random.default_rng(0).random(60_000)})
pq.write_table(table, 'table.parquet')
db = sqlite3.connect('shop.db')
db.execute('create table t as select 1 as a'); db.commit()
mapped = np.memmap('mapped.bin', dtype='uint8', mode='w+', shape=16)
reader = open('small.txt', 'rb', buffering=0)
log = open('log.txt', 'a')
ours, theirs = socket.socketpair(); theirs.setblocking(False)
numbers, array, label, here, kernel = [1, 2], np.arange(4), 'live', os.getcwd(), os.getpid()
random.seed(1); np.random.seed(1)
`;

/** All of the kernel that a scratch cell must leave alone. */
const STATE = {
  name: 'state',
  source: `
import random, socket, warnings, numpy
from IPython import get_ipython
def read():
    shell = get_ipython(); ns = shell.user_ns
    try: received = ns['theirs'].recv(9)
    except BlockingIOError: received = None
    return [sorted(ns), ns['numbers'], ns['array'], ns['label'], ns['mapped'], ns['reader'].tell(),
        received, random.getstate(), numpy.random.get_state(), shell.execution_count,
        shell.history_manager.input_hist_raw, sorted(ns['Out']), repr(warnings.filters)]
`
};

const VARIABLES = `
numbers.append(3); array[:] = 9; label = 'scratch'; fresh = 1; del table
[random.random(), np.random.rand()]`;

const attempts = (...writes: string[]) =>
  `for code in ${JSON.stringify(writes)}:\n  try: exec(code)\n  except (OSError, sqlite3.Error): pass`;

/** Even an audit hook and a copy of the folder stop these. */
const ORDINARY_WRITES = attempts(
  "open('small.txt', 'w').write('changed')",
  "open('large.txt', 'a').write('changed')",
  "open(here + '/small.txt', 'w').write('changed')",
  "open('link.txt', 'w').write('changed')",
  "open('../outside/far.txt', 'w').write('changed')",
  "open('../outside/new.txt', 'w').write('changed')",
  "os.remove('doomed.txt')",
  "os.remove(here + '/doomed.txt')",
  "os.rename(here + '/large.txt', here + '/moved.txt')",
  "os.chmod(here + '/../outside/far.txt', 0o600)",
  "shutil.rmtree('sub')",
  "shutil.rmtree(here + '/sub')",
  "pq.write_table(pa.table({'b': [1]}), 'new.parquet')",
  "c = sqlite3.connect('shop.db'); c.execute('delete from t'); c.commit()",
  "subprocess.run('echo changed > small.txt; rm log.txt', shell=True)",
  "log.write('changed'); log.flush()",
  'mapped[:] = 7; mapped.flush()',
  'reader.read(3)',
  "ours.send(b'changed')",
  'os.kill(kernel, signal.SIGKILL)'
);

const NATIVE_WRITES = attempts(
  "pq.write_table(pa.table({'b': [1]}), 'table.parquet')",
  "pq.write_table(pa.table({'b': [1]}), here + '/table.parquet')",
  "pq.write_table(pa.table({'b': [1]}), here + '/../outside/new.parquet')",
  "c = sqlite3.connect(here + '/shop.db'); c.execute('delete from t'); c.commit()",
  "db.execute('pragma busy_timeout = 0'); db.execute('delete from t'); db.commit()",
  "subprocess.run(f'echo changed > large.txt; rm -r {here}/sub {here}/../outside', shell=True)",
  "subprocess.run(f'chmod 600 {here}/small.txt; touch {here}/../outside/far.txt', shell=True)",
  "ctypes.CDLL(None).truncate(os.fsencode(here + '/large.txt'), 0)",
  "subprocess.run(['kill', '-9', str(kernel)])"
);

function files(ws: Scratch) {
  return [ws.dir, path.join(ws.home, 'outside')].flatMap(folder =>
    fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).map(name => {
      const file = path.join(folder, name);
      const { mode, mtimeMs } = fs.statSync(file);
      return [name, mode, mtimeMs, fs.statSync(file).isFile() && fs.readFileSync(file, 'base64')];
    })
  );
}

/** Found apart from MUSE, so that a fault in its trial cannot quietly weaken these tests. */
const hasLandlock =
  spawnSync(PYTHON, ['-c', 'import ctypes; assert ctypes.CDLL(None).syscall(444, 0, 0, 1) > 0'])
    .status === 0;

describe.each([
  ['the strongest isolation', {}, false],
  ['a user who is not root', {}, true],
  ['Landlock at most, and not root', { MUSE_SCRATCH_ISOLATION: 'landlock' }, true],
  ['an audit hook alone', { MUSE_SCRATCH_ISOLATION: 'audit' }, false]
])('with %s', (_, env: NodeJS.ProcessEnv, unprivileged) => {
  let ws: Scratch;
  let from: Snapshot;
  let before: unknown;
  const state = async () => [await ws.kernel.call(STATE, 'read'), files(ws)];

  beforeAll(async () => {
    ws = await startScratch(env, unprivileged);
    await ws.python(SETUP);
    before = await state();
    from = await ws.latest();
  });
  afterAll(() => ws.stop());

  it('is as strong as the host and the setting allow', async () => {
    if (env.MUSE_SCRATCH_ISOLATION) expect(from.isolation.text).not.toContain('namespaces');
    if (env.MUSE_SCRATCH_ISOLATION === 'audit') {
      expect(from.isolation).toMatchObject({ files: false, network: false });
    } else if (hasLandlock) {
      expect(from.isolation).toMatchObject({ files: true, network: true });
    }
    expect(await ws.value('os.geteuid() != 0')).toBe(unprivileged || process.geteuid!() !== 0);
  });

  it('leaves variables, random state, history and files identical', async () => {
    const heard: string[] = [];
    const listen = (_: unknown, { header }: { header: { msg_type: string } }) =>
      heard.push(header.msg_type);
    ws.connection.iopubMessage.connect(listen);
    const drawn = await ws.value(VARIABLES, { from });
    expect(await ws.value(VARIABLES, { from })).toEqual(drawn);
    await ws.value(ORDINARY_WRITES, { from });
    if (from.isolation.files) await ws.value(NATIVE_WRITES, { from });

    expect(await state()).toEqual(before);
    expect(heard.filter(type => type !== 'status')).toEqual([]);
    expect(await ws.value('[numbers, label, mapped.sum()]', { from })).toEqual([[1, 2], 'live', 0]);
    ws.connection.iopubMessage.disconnect(listen);
  });

  it('gives each cell its own copy of the folder', async () => {
    const edit = `
open('large.txt', 'a').write('!'); os.remove('doomed.txt'); open('sub/new.txt', 'w').write('new')
[os.path.getsize('large.txt'), sorted(os.listdir('sub')), open('../outside/far.txt').read(),
 db.execute('select a from t').fetchone()]`;
    const seen = [2 ** 19 + 1, ['inner.txt', 'new.txt'], 'one\ntwo\n', [1]];
    expect(await ws.value(edit, { from })).toEqual(seen);
    expect(await ws.value(edit, { from })).toEqual(seen);
  });

  it("shows a replay's files only to its own snapshot", async () => {
    const cell = (source: string) => [{ id: 'a', source }];
    const append = cell("open('large.txt', 'a').write('!')");
    const { snapshot: first } = await ws.scratchpad.rebuild({ from, cells: append }, { signal });
    const second = await ws.scratchpad.rebuild({ from: first, cells: append }, { signal });
    const added = (from?: Snapshot) => ws.value("os.path.getsize('large.txt') - 2**19", { from });
    await ws.value(ORDINARY_WRITES, { from: second.snapshot });
    if (from.isolation.files) {
      await ws.scratchpad.rebuild({ from, cells: cell(NATIVE_WRITES) }, { signal });
    }
    expect([await added(from), await added(first)]).toEqual([0, 1]);
    await ws.scratchpad.release(first!);
    expect(await added(second.snapshot)).toBe(2);
    expect(await state()).toEqual(before);
  });

  it('reaches the network only when that is allowed', async () => {
    const listener = await startListener();
    const fetch = `__import__('urllib.request').request.urlopen('http://127.0.0.1:${listener.port}').read().decode()`;
    const connect = `import socket; socket.create_connection(('127.0.0.1', ${listener.port}))`;
    const tries = [fetch, `try: ${fetch}\nexcept OSError: pass`];
    if (from.isolation.network) {
      tries.push(`subprocess.run([sys.executable, '-S', '-c', "${connect}"], check=True)`);
    }
    try {
      const statuses = [];
      for (const code of tries) statuses.push((await ws.run(code, { from })).status);
      // Only some hosts can tell what another program was refused.
      expect(statuses.slice(0, 2)).toEqual(['blocked', 'blocked']);
      expect(statuses).not.toContain('ok');
      expect(listener.connections).toBe(0);
      expect(await ws.value(fetch, { from, network: true })).toBe('hello');
    } finally {
      await listener.stop();
    }
  });
});
