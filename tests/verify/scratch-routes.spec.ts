import { eventually, type Scratch, signal, startListener, startScratch } from '../support/scratch';

describe('after libraries with threads were used in the kernel', () => {
  let ws: Scratch;
  beforeAll(async () => {
    ws = await startScratch({ OMP_NUM_THREADS: '2', POLARS_MAX_THREADS: '2' });
    await ws.python(`
import os, numpy as np
X = np.random.default_rng(0).random((2000, 4)); y = X[:, 0] > 0.5
unpicklable = (n for n in [1])`);
  });
  afterAll(() => ws.stop());

  const fitted = (model: string) => `(${model}.fit(X, y).predict(X) == y).mean().item()`;

  it.each([
    [
      'scikit-learn',
      'from sklearn.ensemble import HistGradientBoostingClassifier as Trees',
      fitted('Trees(max_iter=3)')
    ],
    ['xgboost', 'import xgboost', fitted('xgboost.XGBClassifier(n_estimators=3, n_jobs=2)')],
    [
      'lightgbm',
      'import lightgbm',
      fitted('lightgbm.LGBMClassifier(n_estimators=3, n_jobs=2, verbose=-1)')
    ],
    [
      'joblib',
      'import joblib',
      'sum(joblib.Parallel(2)(joblib.delayed(abs)(-n) for n in range(9)))'
    ],
    [
      'duckdb',
      'import duckdb',
      "duckdb.sql('select sum(range) from range(1000000)').fetchall()[0][0]"
    ],
    [
      'a pool of threads',
      'from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)',
      'sum(pool.map(abs, [-1, -2]))'
    ]
  ])('a check of %s runs in a fork, and the kernel goes on', async (_, setup, code) => {
    const live = await ws.python(`${setup}\n${code}`);
    // Only a fork has the generator.
    expect(await ws.value(`[${code}, next(unpicklable)]`)).toEqual([Number(live), 1]);
    expect(await ws.python(code)).toBe(live);
  });

  it('a worker uses one thread, at a lower priority', async () => {
    const code = `
from threadpoolctl import threadpool_info
[sorted({pool['num_threads'] for pool in threadpool_info()}), os.nice(0) > 0]`;
    expect(await ws.value(code)).toEqual([[1], true]);
  });

  it('a worker takes turns with a kernel that fills every core, and with no other', async () => {
    const pauses = (until: string) => `
import signal, time
pauses, start = [], time.monotonic()
signal.signal(signal.SIGCONT, lambda *_: pauses.append(1))
while not (${until}): time.sleep(0.01)
len(pauses)`;
    const from = await ws.latest();
    let release = await ws.occupy();
    // A library's threads spin for a moment after their work, so one pause proves nothing.
    expect(await ws.value(pauses('time.monotonic() > start + 0.8'), { from })).toBeLessThan(2);
    await release();
    release = await ws.occupy(`
import hashlib, threading
done, block = threading.Event(), bytes(2**24)
def work():
    while not done.is_set(): hashlib.sha256(block)
threads = [threading.Thread(target=work) for _ in range(os.cpu_count() + 1)]
for thread in threads: thread.start()`);
    const counted = await ws.run(pauses('len(pauses) >= 3'), { from, seconds: 20 });
    await release();
    await ws.python('done.set()\nfor thread in threads: thread.join()');
    expect(counted.value).toBeGreaterThanOrEqual(3);
  });

  it('a check of polars runs in a new Python, while the kernel is busy', async () => {
    const code = "frame.group_by('k').agg(pl.col('v').sum()).sort('k')['v'].to_list()";
    const live = await ws.python(`
import polars as pl
frame = pl.concat([pl.DataFrame({'k': np.arange(10**5) % 2, 'v': 1, 's': 'text'})] * 2, rechunk=False)
def total(): return ${code}
total()`);
    const from = await ws.latest();
    const release = await ws.occupy();
    expect(await ws.value(code, { from })).toEqual(JSON.parse(live));
    // This names nothing of polars, so it is tried in a fork first, which hangs.
    const hidden = await ws.run('print("once"); total()', { from });
    expect([hidden.value, hidden.text]).toEqual([JSON.parse(live), `once\n${live}`]);
    await release();
  });
});

const DEFINED = `
import collections, dataclasses, enum, functools, random, threading, xml.dom.minidom
class Colour(enum.Enum):
    RED = 1
    def shout(self): return self.name + '!'
@dataclasses.dataclass
class Base:
    items: list = dataclasses.field(default_factory=list)
    def size(self): return len(self.items)
class Basket(Base):
    @property
    def double(self): return super().size() * FACTOR
    @classmethod
    def of(cls, *items): return cls(list(items))
Point = collections.namedtuple('Point', 'x y')
def factorial(n): return n * factorial(n - 1) if n else 1
def adder(n): return lambda m: n + m
FACTOR, basket, add, colour, point = 2, Basket.of(1, 2), adder(3), Colour.RED, Point(1, 2)
same, holder, lock, unused = basket, {'basket': basket}, threading.Lock(), 1
random.seed(5)
`;

describe.each(['spawn', 'copy'])('where a check cannot run in a fork (%s)', route => {
  let ws: Scratch;
  beforeAll(async () => {
    ws = await startScratch({ MUSE_SCRATCH_ROUTE: route, MUSE_SNAPSHOT_MEMORY_MB: '100' });
    await ws.python(DEFINED);
  });
  afterAll(() => ws.stop());

  it('it gets what it needs as it was, while the kernel is busy', async () => {
    const from = await ws.latest();
    const release = await ws.occupy('basket.items.clear(); drawn = random.random()');
    const code = `[
      basket.double, isinstance(basket, Base), dataclasses.asdict(Base()), add(1), factorial(4),
      colour.shout(), point._replace(x=5).x, same is basket is holder['basket'],
      xml.dom.minidom.__name__, 'un' + 'used' in globals(), random.random()]`;
    const value = await ws.value(code, { from, needs: ['basket'] });
    await release();
    const drawn = Number(await ws.python('drawn'));
    expect(value).toEqual([
      4,
      true,
      { items: [] },
      4,
      24,
      'RED!',
      5,
      true,
      'xml.dom.minidom',
      false,
      drawn
    ]);
  });

  it('what cannot be copied is named', async () => {
    for (const result of [await ws.run('1', { needs: ['lock'] }), await ws.run('lock.locked()')]) {
      expect(result).toMatchObject({
        status: 'stopped',
        reason: expect.stringContaining('lock (')
      });
    }
  });

  it('a replay keeps its variables and files to itself, and can use the network', async () => {
    const cells = [{ id: 'a', source: "FACTOR += 1; open('new.txt', 'w').write('new')" }];
    const rebuilt = await ws.scratchpad.rebuild({ from: await ws.latest(), cells }, { signal });
    const listener = await startListener();
    const code = `
import socket; socket.create_connection(('127.0.0.1', ${listener.port})).close()
[FACTOR, open('new.txt').read()]`;
    const { value } = await ws.run(code, { from: rebuilt.snapshot, network: true });
    await listener.stop();
    expect([value, ws.exists('new.txt')]).toEqual([[3, 'new'], false]);
    await ws.scratchpad.release(rebuilt.snapshot!);
  });

  it('snapshots over the budget are evicted, but never the newest', async () => {
    const taken = [];
    for (const letter of 'abc') {
      await ws.python(`big = b'${letter}' * 110 * 2**20`);
      taken.push(await ws.latest());
    }
    const kept = async () => (await ws.scratchpad.snapshots(signal)).map(({ id }) => id);
    const old = taken.slice(0, 2).map(({ id }) => id);
    await eventually(async () => !(await kept()).some(id => old.includes(id)));
    await expect(ws.run('1', { from: taken[0] })).rejects.toThrow('is gone');
    expect(await ws.value('chr(big[0])', { from: taken[2] })).toBe('c');
  });

  it('a large variable is never given in a later state', async () => {
    await ws.python("big = bytearray(b'd') * 260 * 2**20");
    const from = await ws.latest();
    await ws.python("big[0] = ord('e')");
    const old = await ws.run('chr(big[0])', { from });
    expect(old.value ?? old.reason).toMatch(route === 'copy' ? /big \(it is too large/ : /^d$/);
    expect(await ws.value('chr(big[0])')).toBe('e');
  });
});
