import { markNext } from '../../src/jupyter/probing';
import { eventually, type Scratch, startScratch } from '../support/scratch';

const KEY = 'plum-orchard-lantern-42';

let ws: Scratch;
beforeAll(async () => {
  ws = await startScratch({ OPENBLAS_NUM_THREADS: '2', MUSE_ANTHROPIC_API_KEY: KEY });
  await ws.python(`
import ctypes, fcntl, gc, mmap, os, socket, sqlite3, subprocess, tempfile, threading, time
from concurrent.futures import ThreadPoolExecutor
import numpy as np
hooks = {'before': [], 'after_in_child': []}
os.register_at_fork(**{when: lambda calls=calls: [call() for call in calls] for when, calls in hooks.items()})
unpicklable = threading.Lock()`);
});
afterEach(() => ws.python('for calls in hooks.values(): calls.clear()'));
afterAll(() => ws.stop());

const isFork = async () => (await ws.run('unpicklable.locked()')).status === 'ok';

describe('a snapshot', () => {
  it('holds no lock, port or pipe that the notebook has closed', async () => {
    await ws.python(`
db = sqlite3.connect('shop.db'); db.execute('begin exclusive')
locked = open('lock', 'w'); fcntl.flock(locked, fcntl.LOCK_EX)
server = socket.create_server(('127.0.0.1', 0)); address = server.getsockname()
cat = subprocess.Popen(['cat'], stdin=subprocess.PIPE)`);
    expect(await isFork()).toBe(true);
    const status = await ws.python(`
for thing in (db, locked, server, cat.stdin): thing.close()
sqlite3.connect('shop.db', timeout=0).execute('begin exclusive').close()
fcntl.flock(os.open('lock', os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
socket.create_server(address).close()
cat.wait(30)`);
    expect(status).toBe('0');
  });

  it('runs no finaliser of garbage, or of what another thread holds', async () => {
    await ws.python(`
local, pool = threading.local(), ThreadPoolExecutor(1)
def begin(holder, name):
    holder.temporary, holder.log = tempfile.NamedTemporaryFile(dir='.'), open(name, 'w')
    holder.log.write('once')
    return holder.temporary.name
temporary = pool.submit(begin, local, 'thread.log').result()
class Garbage:
    def __del__(self): open(f'collected-by-{os.getpid() == kernel}', 'w').close()
def litter(): garbage = Garbage(); garbage.cycle = garbage
kernel = os.getpid()
hooks['before'].append(litter)
hooks['after_in_child'].append(lambda: [[] for _ in range(5000)])`);
    expect(await isFork()).toBe(true);
    const kept = await ws.python(`
pool.submit(lambda: local.log.close()).result(); gc.collect()
print(os.path.exists(temporary)); pool.shutdown()`);
    expect([kept, ws.read('thread.log')]).toEqual(['True', 'once']);
    expect([ws.exists('collected-by-True'), ws.exists('collected-by-False')]).toEqual([
      true,
      false
    ]);
  });

  it('does not hang a kernel in which a thread multiplies matrices', async () => {
    await ws.python(`
matrix, done = np.ones((200, 200)), threading.Event()
def multiply():
    while not done.is_set(): matrix @ matrix
thread = threading.Thread(target=multiply); thread.start()`);
    for (let n = 0; n < 3; n++) {
      await ws.python(`n = ${n}`);
      await ws.latest();
    }
    const from = await ws.latest();
    await ws.python('done.set(); thread.join()');
    expect(await ws.value('n', { from })).toBe(2);
    expect(await isFork()).toBe(true);
  });

  it('shows nothing that a library prints about the fork', async () => {
    await ws.python(`
errors = os.dup(2); os.dup2(os.open('errors', os.O_WRONLY | os.O_CREAT), 2)
hooks['after_in_child'].append(lambda: os.write(2, b'forked'))`);
    await ws.latest();
    await ws.python("os.write(2, b'later'); os.dup2(errors, 2)");
    expect(ws.read('errors')).toBe('later');
  });

  it('neither copies nor changes a large shared map', async () => {
    await ws.python('shared = mmap.mmap(-1, 2**28); shared[0] = 1');
    const from = await ws.latest();
    const megabytes = await ws.python(`
status = open(f'/proc/{get_ipython()._muse_keeper.frozen[-1]}/status').read()
int(status.split('RssAnon:')[1].split()[0]) // 1024`);
    expect(Number(megabytes)).toBeLessThan(256);
    expect(await ws.value('shared[0]', { from })).toBe(1);
    await ws.run('shared[0] = 2', { from });
    expect(await ws.python('print(shared[0]); del shared')).toBe('1');
  });

  it('passes an interrupt on to the cells that wait behind it', async () => {
    await ws.python(`
def linger():
    open('forking', 'w').close()
    while not os.path.exists('interrupted'): time.sleep(0.01)
hooks['before'].append(linger)`);
    markNext(ws.connection);
    const next = ws.connection.requestExecute({ code: "open('ran', 'w').close()" }).done;
    await eventually(() => ws.exists('forking'));
    await ws.connection.interrupt();
    ws.write('interrupted', '');
    expect([(await next).content.status, ws.exists('ran')]).toEqual(['aborted', false]);
    await eventually(() => ws.python('1').catch(() => false));
    expect(await isFork()).toBe(true);
  });
});

it('masks a key that only the server knows, when a scratch cell reads it from a file', async () => {
  ws.write('notes.txt', `before ${KEY} after`);
  const { text, value } = await ws.run("print(open('notes.txt').read()); open('notes.txt').read()");
  expect(text).toMatch(/^before .* after/);
  expect(`${text} ${value}`).not.toContain(KEY);
});
