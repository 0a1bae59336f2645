import { FactReader } from '../../src/dataflow/facts';
import { fileAccess } from '../../src/dataflow/files';
import { argument } from '../../src/dataflow/operations';
import { loadParser, type PythonParser } from '../../src/dataflow/parser';

let parser: PythonParser;
beforeAll(async () => {
  parser = await loadParser();
});

const cells = (...sources: string[]) =>
  sources.map((source, at) => ({
    id: `${at}`,
    type: 'code' as const,
    source,
    outputs: [],
    executionCount: null
  }));
const lastFacts = (...sources: string[]) =>
  [...new FactReader(parser).read(cells(...sources)).values()].at(-1)!;
const call = (name: string, ...sources: string[]) =>
  lastFacts(...sources).operations.findLast(one => one.kind === 'call' && one.name === name)!;

test('a call is resolved through an alias from an earlier cell, past one that does not parse', () => {
  const split = call(
    'train_test_split',
    'from sklearn.model_selection import train_test_split as tts\nSIZE = 0.25',
    'def (:',
    '\nparts = tts(X, test_size=SIZE)'
  );
  expect(split).toMatchObject({
    imported: 'sklearn.model_selection.train_test_split',
    line: 2,
    code: 'tts(X, test_size=SIZE)'
  });
  expect(argument(split, undefined, 'test_size')).toEqual({ constant: 0.25 });
});

test('definitions and uses leave out what is local', () => {
  const { defines, uses } = lastFacts(
    'def f(p):\n  q = p + g\na = [i for i in b]\nc = f(a)\nd += 1'
  );
  expect([...defines.keys()]).toEqual(['f', 'a', 'c', 'd']);
  expect([...uses.keys()]).toEqual(['b', 'g', 'd']);
});

const SETUP =
  'import os, joblib, pandas as pd\nfrom pathlib import Path\nRUN_DIR = Path("a.muse")\nn = 2';

test.each([
  ['pd.read_csv("a.csv")', ['reads a.csv']],
  ['pd.read_excel(io=os.path.join("data/", "a" + ".xlsx"))', ['reads data/a.xlsx']],
  ['df.to_csv(RUN_DIR / "x" / f"v{n}.csv")', ['writes a.muse/x/v2.csv']],
  ['fig.savefig(str(RUN_DIR.joinpath("a.png")))', ['writes a.muse/a.png']],
  ['(RUN_DIR / "m.json").write_text(text)', ['writes a.muse/m.json']],
  [
    'open("a"); open("b", "a"); (RUN_DIR / "c").open(mode="wb")',
    ['reads a', 'writes b', 'writes a.muse/c']
  ],
  ['joblib.dump(model, RUN_DIR / "/m.pkl")', ['writes /m.pkl']],
  ['def save(name): fig.savefig(RUN_DIR / name)\nsave("a.png")', ['writes a.muse/a.png']],
  ['def unused(): pd.read_csv("a.csv")', []],
  ['df.to_csv()\npd.read_sql("select 1", db)', []],
  ['pd.read_csv(f"{n:02}.csv")', ['reads ?']],
  ['p = "a"\nif c: p = "b"\npd.read_csv(p)', ['reads ?']],
  ['p = "a"\nwhile c:\n  pd.read_csv(p)\n  p = next(it)', ['reads ?']],
  ['for n in ns: pd.read_csv(f"{n}.csv")', ['reads ?']],
  ['ps = ["a"]\nps.insert(0, p)\npd.read_csv(ps[0])', ['reads ?']],
  ['p = !ls\npd.read_csv(f"{p}")', ['reads ?']]
])('the files of %j', (source, expected) => {
  const files = lastFacts(SETUP, source).operations.flatMap(one => fileAccess(one) ?? []);
  expect(files.map(({ access, path }) => `${access} ${path ?? '?'}`)).toEqual(expected);
});

test.each([
  ['m = make_pipeline(A(), B())\nm.fit(X)', ['A', 'B']],
  ['ms = {"a": A(), "b": B()}\nfor name, m in ms.items(): m.fit(X)', ['A', 'B']],
  ['ms = []\nms.append(("a", A()))\nfor name, m in ms: m.fit(X)', ['A']],
  ['def train(m): m.fit(X)\ntrain(m=A())', ['A']],
  ['BaggingClassifier(A()).fit(X)', ['BaggingClassifier']],
  ['ms = {"a": A(), "b": B()}\nms[best].fit(X)', undefined],
  ['for m in [A(), B()]: pass\nm.fit(X)', undefined],
  ['m = A() if c else B()\nm.fit(X)', undefined]
])('what is fitted in %j', (source, classes) => {
  expect(call('fit', source).subject?.classes).toEqual(classes);
});

test('recursion and values that double end', () => {
  const doubling = `a = "x"; b = [1]\n${'a = a + a; b = [b, b]\n'.repeat(60)}`;
  const { defines } = lastFacts(doubling, `def f(): ${'f(); '.repeat(50)}\nf()\nc = a`);
  expect(defines.get('c')?.constant).toBeUndefined();
});

test('an edit renews the facts of its cell, and of those whose names now mean something else', () => {
  const reader = new FactReader(parser);
  const rest = ['pd.read_csv(p)', 'print(q)'];
  const before = reader.read(cells('p = "a"; q = 1', ...rest));
  const after = reader.read(cells('p = "b"; q = 1', ...rest));
  expect([...after].map(([id, facts]) => facts === before.get(id))).toEqual([false, false, true]);
  expect(fileAccess(after.get('1')!.operations[0]!)?.path).toBe('b');
});
