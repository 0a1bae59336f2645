import fs from 'node:fs';
import { gzipSync } from 'node:zlib';
import { importanceSource } from '../../src/agent/analyst/stages/models-source';
import { readSource } from '../../src/cli/sources';
import { LARGEST_TRACE, LIMITS, OUTPUT_CUT, TRACE_FULL } from '../../src/trace/limits';
import { OutputCollector, outputText } from '../../src/workspace/outputs';
import { plain } from '../analyst/tables';
import { useReader } from '../reader/support';

const reader = useReader();
const space = reader.workspace;
afterEach(() => jest.restoreAllMocks());

async function analyse(name: string, file: string) {
  const opened = await space().open(`${name}.ipynb`, { attended: false });
  await opened.session.start({ text: 'Predict y', inputs: [file], driver: 'builtin' });
  return opened;
}

describe('a kernel with 400 MB to spare', () => {
  const TOO_LARGE = /too large for this notebook's memory.*MB is free. Nothing was loaded. Export/;
  beforeAll(async () => {
    const rows = gzipSync('1,2,3,some text\n'.repeat(500_000));
    space().write('big.csv.gz', Buffer.concat([gzipSync('a,b,y,t\n'), ...Array(80).fill(rows)]));
    space().write('small.csv', plain);
    await reader.workbook('small.xlsx', { A: [['a'], [1]] });
    await space().python(`
import os, resource, zipfile, pandas, pyarrow as pa, pyarrow.parquet as pq
part = pa.table({"t": pa.DictionaryArray.from_arrays([0] * 50_000, ["long text " * 500])})
with pq.ParquetWriter("big.parquet", part.schema, store_schema=False) as file:
    for _ in range(3):
        file.write_table(part)
with zipfile.ZipFile("small.xlsx") as small, zipfile.ZipFile("big.xlsx", "w", 8, compresslevel=1) as big:
    for name in small.namelist():
        rows = (b"<row>" + b"<c><v>1</v></c>" * 10 + b"</row>") * 300_000 if "sheet1" in name else b""
        big.writestr(name, small.read(name).replace(b"</sheetData>", rows + b"</sheetData>"))
del part, rows
usual = resource.getrlimit(resource.RLIMIT_DATA)`);
  });
  afterEach(() =>
    space().python(
      'resource.setrlimit(resource.RLIMIT_DATA, usual); os.environ.pop("MEM_LIMIT", None)'
    )
  );
  const spare = (field: string) =>
    `int(open("/proc/self/status").read().split("${field}:")[1].split()[0]) * 1024 + 400_000_000`;
  const cap = () =>
    space().python(`resource.setrlimit(resource.RLIMIT_DATA, (${spare('VmData')}, usual[1]))`);

  test.each(['big.csv.gz', 'big.parquet', 'big.xlsx'])(
    'refuses %s, which is small only on disk',
    async file => {
      await cap();
      expect(fs.statSync(`${space().dir}/${file}`).size).toBeLessThan(2_000_000);
      await expect(reader.plan(file)).rejects.toThrow(TOO_LARGE);
    }
  );

  test('ends the run with the reason, keeps its variables, and still reads a small file', async () => {
    await cap();
    await space().python('mine = 7');
    const { run } = await analyse('memory', 'big.csv.gz');
    expect(run().state).toMatchObject({
      status: 'failed',
      statusMessage: expect.stringMatching(TOO_LARGE)
    });
    expect(await space().python('mine')).toBe('7');
    expect((await reader.read('small.csv')).columns.y).toHaveLength(200);
    // The file really does not fit.
    await expect(space().python('import gzip; gzip.open("big.csv.gz").read()')).rejects.toThrow(
      'MemoryError'
    );
  });

  test("goes by a hub's MEM_LIMIT too", async () => {
    await space().python(`os.environ["MEM_LIMIT"] = str(${spare('RssAnon')})`);
    await expect(reader.plan('big.parquet')).rejects.toThrow(TOO_LARGE);
  });
});

test('a file past the limit of size or of columns is refused', async () => {
  space().write('huge.csv', 'a,b\n'.repeat(1000));
  // The rest is a hole, which takes no room on disk.
  fs.truncateSync(`${space().dir}/huge.csv`, 1.2 * LIMITS.fileBytes);
  await expect(reader.plan('huge.csv')).rejects.toThrow(/about 12 GB.*up to 10 GB/);

  const row = (cell: string) => Array.from({ length: LIMITS.columns + 1 }, (_, at) => cell + at);
  await expect(reader.csv(`${row('c')}\n${row('')}\n`)).rejects.toThrow(/has 20,001 columns/);
});

test('among very many inputs, those that count only together are found in few predictions', async () => {
  const numeric = Array.from({ length: 600 }, (_, at) => `x${at}`);
  const source = importanceSource({ inputs: { numeric, categorical: [] } } as any, 'plot.png');
  const found = await space().python(`
import numpy as np, pandas as pd
from sklearn import base, metrics
X_train = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 600))).add_prefix("x")
y_train, scoring, recommended, calls = X_train.x77 * X_train.x501, "r2", "it", []
class Product(base.RegressorMixin, base.BaseEstimator):
    def predict(self, X):
        calls.append(1)
        return X.x77 * X.x501
trials = {"it": {"estimator": [Product()], "indices": {"test": [np.arange(100)]}}}
${source.slice(0, source.indexOf('\nax = '))}
print(sorted(importance[importance > 0].index), len(calls) < 200)`);
  expect(found).toBe("['x501', 'x77'] True");
});

describe('output', () => {
  const shown = (text: string) => ({
    type: 'display_data',
    content: { data: { 'text/plain': text } }
  });
  const printed = (text: string) => ({ type: 'stream', content: { name: 'stdout', text } });
  const error = { type: 'error', content: { ename: 'E', evalue: 'v', traceback: [] } };

  test.each([
    ['printed lines', printed(`${'x'.repeat(99)}\n`), LIMITS.outputCharacters / 100],
    ['displays', shown('x'), LIMITS.outputs],
    ['large displays', shown('x'.repeat(LIMITS.outputCharacters / 2)), 2]
  ])('of %s is whole up to the limit, and then ends with a note and any error', (_, one, count) => {
    const collector = new OutputCollector();
    for (let at = 0; at < count; at++) collector.add(one);
    const whole = collector.outputs;
    expect(outputText(whole.slice(-1))).toMatch(/^x/);

    for (let at = 0; at < count; at++) collector.add(one);
    collector.add(error);
    expect(collector.outputs.length).toBeLessThanOrEqual(whole.length + 3);
    expect(outputText(collector.outputs.slice(-2)).trim()).toBe(`${OUTPUT_CUT}\nE: v`);

    collector.add({ type: 'clear_output', content: {} });
    collector.add(printed('again'));
    expect(outputText(collector.outputs)).toBe('again');
  });

  test('that floods in is shown now and then, and whole at the end', async () => {
    const onOutputs = jest.fn();
    const { signal } = new AbortController();
    const source = 'for n in range(300): display(n)';
    const { outputs } = await space().kernel.execute(source, { cellId: '', signal, onOutputs });
    expect(outputs).toHaveLength(300);
    expect(onOutputs).toHaveBeenLastCalledWith(outputs);
    expect(onOutputs.mock.calls.length).toBeLessThan(300);
  });
});

test('a notebook of too many cells is refused, and left as it is', async () => {
  const cell = { cell_type: 'code', source: 'x = 1', metadata: {}, outputs: [] };
  const cells = Array(LIMITS.notebookCells + 1).fill(cell);
  const text = JSON.stringify({ nbformat: 4, metadata: {}, cells });
  space().write('long.ipynb', text);
  const refusal = expect.stringMatching(/has 5,001 cells.*Split it/);
  expect((await space().open('long.ipynb')).session.view).toMatchObject({
    problem: refusal,
    cards: [],
    checks: { unchecked: [{ message: refusal }] }
  });
  const { session } = await analyse('long', 'small.csv');
  expect(session.view).toMatchObject({ problem: refusal, runs: [] });
  expect(space().read('long.ipynb')).toBe(text);
});

test('a full trace stops the run between steps, and a far larger one is not opened', async () => {
  jest.replaceProperty(LIMITS as any, 'traceBytes', 5000);
  space().write('full.csv', plain);
  const { session, run, notebook } = await analyse('full', 'full.csv');
  const stopped = { status: 'failed', statusMessage: TRACE_FULL };
  expect(run().state).toMatchObject(stopped);
  const cells = notebook.cells();
  expect(outputText(cells.flatMap(cell => cell.outputs))).toContain('200 rows');
  await session.resume();
  expect(run().state).toMatchObject(stopped);
  expect(notebook.cells()).toEqual(cells);

  const trace = `${space().dir}/full.muse/trace.jsonl`;
  fs.truncateSync(trace, LARGEST_TRACE + 1);
  expect((await space().open('full.ipynb')).session.view.problem).toBe(TRACE_FULL);
  await expect(readSource(`${space().dir}/full.ipynb`)).rejects.toThrow(TRACE_FULL);
  expect(fs.statSync(trace).size).toBe(LARGEST_TRACE + 1);
});
