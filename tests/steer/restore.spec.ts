import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { probeNextCell } from '../../src/jupyter/probing';
import { PROBES } from '../../src/monitor/probes';
import { createRestorer } from '../../src/steer/restore';
import type { Snapshot } from '../../src/verify/scratch';
import { eventually, type Scratch, signal, startScratch } from '../support/scratch';

let ws: Scratch;
let bare: Snapshot;
beforeAll(async () => {
  ws = await startScratch();
  await ws.python('import os, random, sys, numpy as np, pandas as pd');
  await ws.scratchpad.mark();
  bare = await ws.latest();
});
afterAll(() => ws.stop());

const restore = async (snapshot: Snapshot) =>
  (await createRestorer(ws).restore(snapshot, signal)).missing;

/** Runs `before`, takes a snapshot, runs `after` and goes back. */
async function rewound(before: string, after = 'pass') {
  await ws.python(before);
  const snapshot = await ws.latest();
  await ws.python(after);
  return restore(snapshot);
}

async function restart() {
  // The connection warns as it reconnects.
  jest.spyOn(console, 'warn').mockImplementation(() => undefined);
  await ws.connection.restart();
  // A cell that is the first request after a restart can lose its end, and wait for it.
  await ws.kernel.call(PROBES, 'take', { after: 0 });
}

describe('a restore', () => {
  afterEach(async () => {
    await restore(bare);
  });

  it.each([
    [
      'aliases, and variables that hold each other',
      'a = [1]; b = a; c = {"a": a, "inner": [2]}; d = c["inner"]; a.append(c)',
      'a.clear(); b = 0; del c; d.append(3)',
      'a is b and a[1] is c and c["a"] is a and d is c["inner"] and d == [2]'
    ],
    [
      'the names, without later ones',
      'kept = 1',
      'import json; later = 2; open = None; del kept',
      'kept == 1 and not {"json", "later"} & set(dir()) and callable(open)'
    ],
    [
      'views of arrays',
      `a = np.arange(60000.).reshape(300, 200); views = [a[::-1], a.T, a[5:, 7], a.view("i8")]
window = np.lib.stride_tricks.sliding_window_view(a[0], 3)
texts = np.array(["a", None, "c"], object); tail = texts[1:]
days = np.arange(9).astype("M8[D]"); day = days[2:]
turned = np.ones((40, 30, 20)).transpose(1, 2, 0) + 1; plane = turned[3]
single, spread = np.array(3), np.broadcast_to(a[0], (900, 200))
rows = np.zeros(4, [("x", "i4"), ("y", "f8")]); y = rows["y"]`,
      'a[:] = 0; texts[1] = "b"; turned[:] = 0',
      `a[5, 7] == views[2][0] == views[1][7, 5] == views[0][-6, 7] == 1007 and tail[0] is None
and all(np.shares_memory(a, view) for view in [*views, window, spread]) and single == 3 and not window.flags.writeable
and all(np.shares_memory(*pair) for pair in [(texts, tail), (days, day), (turned, plane), (rows, y)])
and str(day[0]) == "1970-01-03" and (plane == 2).all() and turned.flags.owndata`
    ],
    [
      'functions, with the live globals and what they share',
      `import functools
rate = 2
def price(n: int = 3): "Money."; return n * rate
@functools.cache
def cached(): return "old"
def counter():
    n = 0
    def add(): nonlocal n; n += 1
    return add, lambda: n
add, count = counter(); add()`,
      'add(); price.__defaults__ = (9,)\n@functools.cache\ndef cached(): return "new"',
      `(rate := 5) and price() == 15 and price.__doc__ == "Money." and cached() == "old"
and add() is None and count() == 2`
    ],
    [
      'classes and their instances',
      `import abc, collections, dataclasses, enum, functools, typing
class Base(abc.ABC):
    made = []
    def __init__(self): self.made.append(self)
    def name(self): return "base"
class Shop(Base):
    def name(self): return super().name() + " shop"
    @functools.cached_property
    def size(self): return 3
@dataclasses.dataclass(frozen=True)
class Point: x: int; tags: tuple = dataclasses.field(default_factory=tuple)
class Size(enum.Enum): S = 1
class Row(typing.NamedTuple): x: int = 4
class Meta(type): pass
class Made(metaclass=Meta): pass
Pair = collections.namedtuple("Pair", "a b")
shop = Shop(); name = shop.name; things = {Point(1): Size.S, Pair(1, 2): Row()}`,
      'Shop(); Base.name = None; shop.extra = 1\nclass Point: pass',
      `type(shop) is Shop and Base.made == [shop] and name() == "base shop" and shop.size == 3
and type(Made) is Meta and name.__self__ is shop and not hasattr(shop, "extra") and things[Point(1)] is Size.S
and dataclasses.asdict(Point(2)) == {"x": 2, "tags": ()} and things[Pair(1, b=2)] == Row(4)`
    ],
    [
      'a fitted pipeline, a figure and a polars frame',
      `import polars as pl
from matplotlib.figure import Figure
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
class Twice(TransformerMixin, BaseEstimator):
    def fit(self, X, y): return self
    def transform(self, X): return 2 * X
X = np.arange(9.)[:, None]; model = make_pipeline(Twice(), Ridge()).fit(X, X[:, 0]); guesses = model.predict(X)
figure = Figure(); axes = figure.add_subplot(); axes.plot([1, 2])
table = pl.DataFrame({"a": [1, 1, 2]}).group_by("a").len().sort("a")`,
      'model.fit(X, -X[:, 0]); axes.clear(); table = None',
      `(model.predict(X) == guesses).all() and (clone(model).fit(X, X[:, 0]).predict(X) == guesses).all()
and figure.axes == [axes] and len(axes.lines) == 1 and table["len"].to_list() == [2, 1]`
    ],
    [
      'random numbers, also through names that were imported',
      `from random import random as draw, seed
from numpy.random import rand
seed(1); np.random.seed(1); rng = np.random.default_rng(1); out, env = sys.stdout, os.environ`,
      'draw(), rand(), rng.random()',
      `draw() == random.Random(1).random() and rand() == np.random.RandomState(1).rand()
and rng.random() == np.random.default_rng(1).random() and draw.__self__ is random._inst
and rand.__self__ is np.random.rand.__self__ and out is sys.stdout and env is os.environ`
    ],
    [
      'options, the folder and the environment',
      `pd.set_option("display.float_format", lambda x: "n"); os.environ["OLD"] = "1"
here, path = os.getcwd(), list(sys.path); np.set_printoptions(precision=2); np.seterr(divide="raise")`,
      `pd.set_option("display.float_format", None, "display.max_rows", 3); os.chdir("..")
os.environ["NEW"] = os.environ.pop("OLD"); sys.path.append("x")
np.set_printoptions(precision=5); np.seterr(divide="ignore")`,
      `str(pd.Series([1.5])).startswith("0   n") and pd.get_option("display.max_rows") == 60
and (os.getcwd(), sys.path) == (here, path) and "OLD" in os.environ and "NEW" not in os.environ
and np.get_printoptions()["precision"] == 2 and np.geterr()["divide"] == "raise"`
    ]
  ])('brings back %s', async (_, before, after, holds) => {
    expect(await rewound(before, after)).toEqual([]);
    const parts = holds.split(/\sand /).map(part => `bool(${part})`);
    expect(await ws.python(`print({${parts}} == {True} or [${parts}])`)).toMatch(/^True/);
  });

  it('leaves plots showing, without a later style', async () => {
    await rewound('import matplotlib.pyplot as plt', 'plt.style.use("ggplot"); plt.plot([1])');
    const shown = await ws.python('plt.plot([1]); print(plt.rcParams["axes.grid"])');
    expect(shown).toBe('False\n[plot]');
  });

  it('keeps every kind of column, and frames that share memory apart', async () => {
    const missing = await rewound(
      `def make(n=20000):
    df = pd.DataFrame({"x": np.arange(n) / 2, "i": np.arange(n), "s": [f"row {k}" for k in range(n)]})
    return df.assign(c=pd.Categorical(df.i % 3), o=df.s.astype(object), m=df.i.astype("Int64"),
        t=pd.date_range("2020", periods=n, freq="h", tz="UTC"), p=pd.period_range("2020", periods=n))
df = make(); lazy = df.rename(columns=str); column = df.x; part = df[5:]
by = df.set_index("i"); both = df.set_index(["c", "t"]); groups = df.groupby("c")`,
      'df.loc[0, ["x", "s"]] = -1, "new"; lazy.drop(columns="c", inplace=True)'
    );
    expect(missing).toEqual([]);
    await ws.python(`same = pd.testing.assert_frame_equal
same(df, make()); same(both, make().set_index(["c", "t"])); assert groups.obj is df
df.loc[6, ["x", "i", "s", "m", "o"]] = -1, -1, "new", -1, "new"
same(lazy, make()); same(part, make()[5:]); same(by, make().set_index("i")); assert column[6] == 3
alone = make(); by = alone.set_index("x")`);
    await rewound('pass');
    await ws.python('alone.loc[6, "x"] = -1; assert by.index[6] == 3');
  });

  it('copies no buffer that is unchanged, and misses no changed byte', async () => {
    const spots = [0, 4095, 2 ** 18, 2 ** 21 + 1, 5 * 2 ** 20 - 1];
    await rewound(
      `arrays = [np.ones(5 * 2**20, "u1") for _ in range(6)]; texts = pd.Series(["a text"] * 50000)
def places(): return [a.ctypes.data for a in arrays] + [texts.array._pa_array.chunk(0).buffers()[2].address]
before = places()`,
      `for array, spot in zip(arrays, [${spots}]): array[spot] = 2`
    );
    expect(
      await ws.python(
        'print([int(a == b) for a, b in zip(before, places())], max(a.max() for a in arrays))'
      )
    ).toMatch('[0, 0, 0, 0, 0, 1, 1] 1');
  });

  it('names and unbinds what cannot come back, and brings back the rest', async () => {
    const missing = await rewound(`import sqlite3, threading
shared = [1]; numbers = (n for n in shared); holder = [shared, threading.Lock()]; also = [shared]
database = sqlite3.connect(":memory:"); file = open(os.devnull)
mapped = np.memmap("mapped.bin", "u1", "w+", shape=9); plain = np.asarray(mapped)
class Odd:
    def __init__(self, reduce): self.reduce = reduce
    def __reduce__(self): return self.reduce()
crashes, hangs = Odd(lambda: os._exit(1)), Odd(lambda: threading.Event().wait())
unloadable, named = Odd(lambda: (int, ("x",))), Odd(lambda: "named")`);
    const names = missing.map(({ name }) => name).sort();
    expect(names.join(' ')).toBe(
      'crashes database file hangs holder mapped named numbers plain unloadable'
    );
    expect(missing).toContainEqual({
      name: 'numbers',
      reason: 'part of it cannot be copied (generator)'
    });
    await ws.python(`assert also[0] is shared and not set(dir()) & set(${JSON.stringify(names)})`);
  });

  it('changes nothing if it fails half way', async () => {
    await ws.python('os.mkdir("brief"); os.chdir("brief"); a = [1]; random.seed(1)');
    const snapshot = await ws.latest();
    await ws.python('os.chdir(".."); os.rename("brief", "moved"); a = b = [2]; random.seed(2)');
    await ws.python(`def fail():
    raise MemoryError
class Large:
    def __reduce__(self): return fail, ()
large = Large(); place = id(a)`);
    const tooLarge = await ws.latest();
    await ws.python('os.rmdir("moved"); a.append(3)');
    const { history } = await ws.latest();
    await expect(restore(tooLarge)).rejects.toThrow('not enough memory. Nothing was changed.');
    expect((await ws.latest()).history).toEqual(history);
    await ws.python('assert a is b and id(a) == place and a == [2, 3]');
    expect(await restore(snapshot)).toMatchObject([{ name: 'the working folder' }]);
  });

  it('refuses a snapshot that is gone or rebuilt, and an abort while the kernel is busy', async () => {
    await expect(restore({ ...bare, id: 'none' })).rejects.toThrow('is gone');
    await expect(restore({ ...bare, rebuilt: true })).rejects.toThrow('running cells again');
    const release = await ws.occupy('kept = 1');
    const stop = new AbortController();
    const restoring = createRestorer(ws).restore(bare, stop.signal);
    stop.abort(new Error('Stopped'));
    await expect(restoring).rejects.toThrow('Stopped');
    await release();
    await ws.python('assert kept == 1');
  });

  it("can be undone, and moves MUSE's history but not IPython's", async () => {
    await ws.python('x = 1');
    const first = await ws.latest();
    await ws.python('x = 2; x');
    const second = await ws.latest();
    await restore(first);
    expect((await ws.scratchpad.latest(signal)).history).toEqual(first.history);
    expect(await ws.value('x')).toBe(1);
    await restore(second);
    const count = second.history.at(-1)!.count!;
    expect(await ws.python(`print(x, len(In) - 1, In[${count}], Out[${count}])`)).toMatch(
      `2 ${count + 1} x = 2; x 2`
    );
  });

  it("is no cell's doing to the probes, which still know what a model was fitted on", async () => {
    probeNextCell(ws.connection);
    await rewound(
      `from sklearn.linear_model import Ridge
df = pd.DataFrame(np.random.rand(200, 2), columns=["x", "y"]); model = Ridge().fit(df[["x"]], df.y)`,
      'df.loc[:50, "x"] = None; df = df.dropna(); model.fit(df[["x"]][:9], df.y[:9])'
    );
    await ws.python('df = df; guesses = model.predict(df[["x"]])');
    const taken = await ws.kernel.call<{ measurement: object }[]>(PROBES, 'take', { after: 0 });
    expect(taken.at(-1)!.measurement).toEqual({
      uses: [expect.objectContaining({ fittedRows: 200, overlap: { seen: 1, chance: 0 } })]
    });
  });

  it('spares stage ends and what it left when snapshots are evicted', async () => {
    const step = async (source: string, isStageEnd = false) => {
      await ws.python(source);
      if (isStageEnd) await ws.scratchpad.mark();
      return ws.latest();
    };
    const earlier = await step('x = 0', true);
    const stage = await step('x = 1', true);
    const abandoned = await step('x = 2', true);
    const left = await step('x = 3');
    await restore(stage);
    const plain = await step('x = 4');
    for (let count = 0; count < 14; count++) await step('pass');
    const kept = async () => (await ws.scratchpad.snapshots(signal)).map(({ id }) => id);
    await eventually(async () => !(await kept()).includes(plain.id));
    expect(await kept()).toEqual(expect.arrayContaining([earlier.id, stage.id, left.id]));
    expect(await kept()).not.toContain(abandoned.id);
  });
});

describe('after a rewind the state is that of a fresh kernel that ran the same cells', () => {
  const SETUP = `import os, random, numpy as np, pandas as pd, restore_state
random.seed(0); np.random.seed(0); v_rng = np.random.default_rng(0); v_n = 0; home = os.getcwd()`;
  /** A and B stand for one of two variables of a kind, and N for a number. Some cells fail. */
  const CELLS = [
    'v_listA = [N, random.random()]',
    'v_listA = v_listB',
    'v_listA.append(v_listB); v_listB[0] += N',
    'v_box = {"list": v_listA, "array": v_arrayB, "frame": v_frameA, "f": v_fA}',
    'v_box["list"][0] = N; v_box["array"][:3] = N',
    'v_arrayA = np.random.rand(N * 4000 + 20)',
    'v_arrayA = v_arrayB[::-1][1:]',
    'v_arrayA[N] = v_rng.random(); v_arrayB *= 2',
    'v_frameA = pd.DataFrame({"x": v_arrayB, "s": "text N"})',
    'v_frameA = v_frameB[1:]; v_column = v_frameA.x',
    'v_frameA = v_frameB',
    'v_frameA.iloc[N, 0] = v_n; v_frameB["yN"] = N',
    'def v_fA():\n    global v_n\n    v_n += N\n    return v_n',
    'v_fA = (lambda seen: lambda: seen.append(v_n) or len(seen))(v_listB)',
    'v_result = v_fA()',
    'class v_Kind:\n    made = []\n    def __init__(self): self.made.append(self); self.n = v_n + N',
    'v_thingA = v_Kind(); v_thingA.list = v_listB',
    'v_thingA.n += isinstance(v_thingB, v_Kind)',
    'import json as v_moduleA',
    'del v_thingA, v_moduleB',
    'random.seed(N); np.random.seed(N)',
    'pd.set_option("display.max_rows", N + 9); os.environ["SHOP"] = "N"',
    'os.chdir([home, os.path.dirname(home)][A])'
  ];
  const fill = (source: string, a: number, b: number, n: number) =>
    source.replace(/A\b|B\b|N\b/g, letter => `${{ A: a, B: b, N: n }[letter]}`);
  const cell = fc
    .tuple(fc.constantFrom(...CELLS), fc.nat(1), fc.nat(1), fc.nat(6))
    .map(parts => fill(...parts));
  const step = fc.record({
    cells: fc.array(cell, { minLength: 2, maxLength: 4 }),
    detour: fc.array(cell, { minLength: 2, maxLength: 5 }),
    undone: fc.boolean()
  });
  const run = async (cells: readonly string[]) => {
    for (const source of cells) {
      await ws.kernel.execute(source, { cellId: '', signal, onOutputs() {} });
    }
  };
  const state = () => ws.python('restore_state.of(globals())');
  async function startAfresh() {
    await restart();
    await ws.python(SETUP);
    // So that most cells find what they use.
    const first = CELLS.filter(source => /^(v_\w+A = [^v]|def|class)/.test(source));
    await run([0, 1].flatMap(a => first.map(source => fill(source, a, a, 5))));
  }

  it.each([Number(process.env.MUSE_TEST_SEED ?? 1)])(
    'with seed %i',
    async seed => {
      fs.copyFileSync(
        path.join(__dirname, 'restore_state.py'),
        path.join(ws.dir, 'restore_state.py')
      );
      const steps = fc.sample(step, { seed, numRuns: 24, unbiased: true });
      const expected = [];
      await startAfresh();
      for (const { cells } of steps) expected.push(await run(cells).then(state));
      expect(new Set(expected).size).toBeGreaterThan(20);

      await startAfresh();
      for (const [index, { cells, detour, undone }] of steps.entries()) {
        await run(cells);
        const snapshot = await ws.latest();
        await run(detour);
        if (undone) {
          const [left, later] = [await state(), await ws.latest()];
          await restore(snapshot);
          await restore(later);
          expect(await state()).toBe(left);
        }
        expect(await restore(snapshot)).toEqual([]);
        expect(await state()).toBe(expected[index]);
      }
    },
    240_000
  );
});

it('refuses a snapshot that is no fork, and changes nothing', async () => {
  await restart();
  await expect(rewound('%env MUSE_SCRATCH_ROUTE=copy\nx = 1', 'x = 2')).rejects.toThrow(
    'this computer cannot keep an exact copy'
  );
  await ws.python('assert x == 2');
});
