import fs from 'node:fs';
import path from 'node:path';
import { markNext, probeNextCell } from '../../src/jupyter/probing';
import { openScratchpad } from '../../src/jupyter/scratchpad';
import { hashText } from '../../src/trace/hash';
import type { Output } from '../../src/workspace/notebook';
import { outputText } from '../../src/workspace/outputs';
import { eventually, type Scratch, signal, startScratch } from '../support/scratch';

const SECRET = 'Zq81-not-a-real-0ne';
let ws: Scratch;
beforeAll(async () => {
  ws = await startScratch({ SHOP_TOKEN: SECRET, MUSE_SCRATCH_MEMORY_MB: '400' });
});
afterAll(() => ws.stop());

const send = (code: string, cellId?: string) =>
  ws.connection.requestExecute({ code, stop_on_error: false }, true, { cellId: cellId ?? '' }).done;

describe('snapshots', () => {
  it('are none at first, and then know what ran before MUSE was watching', async () => {
    await send('x = 1');
    expect(await ws.scratchpad.snapshots(signal)).toEqual([]);
    probeNextCell(ws.connection);
    await send('x = 2', 'a');
    await send('%%capture\n1 / 0', 'b');
    await send('1 / 0', 'c');
    expect((await ws.latest()).history).toMatchObject([
      { cellId: null, hash: hashText('x = 1'), count: 1, ok: null, endedAt: null },
      { cellId: 'a', hash: hashText('x = 2'), count: 2, ok: true, endedAt: expect.any(Number) },
      { cellId: 'b' },
      { cellId: 'c', ok: false }
    ]);
  });

  it('are reused until a cell runs', async () => {
    const { id } = await ws.latest();
    await ws.scratchpad.mark();
    expect((await ws.latest()).id).toBe(id);
    await ws.python('x = 3');
    expect((await ws.latest()).id).not.toBe(id);
  });

  it('let go of the memory that the kernel had freed', async () => {
    const held = `int(open('/proc/self/status').read().split('RssAnon:')[1].split()[0]) // 1024`;
    const kernel = await ws.python(
      `kept = [b'x' * size for size in [60_000] * 2000][::50]\n${held}`
    );
    expect(await ws.value(held)).toBeLessThan(Number(kernel) - 80);
    expect(await ws.value(`kept == [b'x' * 60_000] * 40`)).toBe(true);
  });

  it('fall between cells that are sent at once', async () => {
    void send('x = 4');
    markNext(ws.connection);
    await send('x = 5');
    const from = (await ws.scratchpad.snapshots(signal)).at(-1);
    expect([await ws.value('x', { from }), await ws.value('x')]).toEqual([4, 5]);
  });

  it('are taken after a score, and serve a new page while the kernel is busy', async () => {
    await ws.python('from sklearn.metrics import r2_score');
    await ws.python('x = r2_score([1, 2, 3], [1, 2, 4])');
    const release = await ws.occupy('x = None');
    const page = openScratchpad(ws.kernel, ws.server);
    expect(await page.isBusy(signal)).toBe(true);
    const snapshot = await page.latest(signal);
    expect((await page.snapshots(signal)).at(-1)).toEqual(snapshot);
    expect(await page.run(snapshot, 'x', { signal })).toMatchObject({ status: 'ok', value: 0.5 });
    await release();
    expect(await page.isBusy(signal)).toBe(false);
    expect(await ws.value('x is None')).toBe(true);
  });

  it('are reached through the kernel if the server cannot find them', async () => {
    const remote = openScratchpad(ws.kernel, {
      ...ws.server,
      async *relay() {
        yield { type: 'absent' };
      }
    });
    await ws.python('x = 6');
    const snapshot = await remote.latest(signal);
    await eventually(async () => (await remote.snapshots(signal)).at(-1)?.id === snapshot.id);
    const { value, outputs } = await remote.run(snapshot, 'print("far"); x', { signal });
    expect([value, outputText(outputs)]).toEqual([6, 'far\n6']);
  });
});

describe('the keeper', () => {
  const kill = async () => {
    const ask =
      'import os; keeper = get_ipython()._muse_keeper; print(keeper.process.pid, keeper.folder)';
    const [pid, folder] = (await ws.python(ask)).split(' ');
    process.kill(Number(pid), 'SIGKILL');
    await eventually(() => !fs.existsSync(folder!));
  };

  it('outlives an interrupt of the kernel', async () => {
    const from = await ws.latest();
    await ws.connection.interrupt();
    expect(await ws.value('x', { from })).toBe(6);
  });

  it('leaves nothing if it is killed, and is started again with sound settings', async () => {
    const from = await ws.latest();
    await kill();
    await ws.python("del keeper; os.environ['MUSE_SNAPSHOT_MEMORY_MB'] = '2 GB'");
    await expect(ws.latest()).rejects.toThrow("MUSE_SNAPSHOT_MEMORY_MB is '2 GB', but must be");
    await ws.python("del os.environ['MUSE_SNAPSHOT_MEMORY_MB']");
    await expect(ws.run('x', { from })).rejects.toThrow('is gone');
    expect(await ws.value('x')).toBe(6);
  });
});

describe('a scratch cell', () => {
  it('streams prints before it ends, and can be cancelled', async () => {
    const stop = new AbortController();
    let pids: string[] = [];
    const onOutputs = (outputs: readonly Output[]) => {
      pids = outputText(outputs).split(' ');
      stop.abort(new Error('Enough'));
    };
    const code = `
import os, subprocess, time
print(os.getpid(), subprocess.Popen(['sleep', '100'], start_new_session=True).pid)
time.sleep(100)`;
    await expect(ws.run(code, { signal: stop.signal, onOutputs })).rejects.toThrow('Enough');
    expect(pids).toHaveLength(2);
    await eventually(() => !pids.some(pid => fs.existsSync(`/proc/${pid}`)));
  });

  it('shows tables, plots, errors and what programs print, and nothing that could run', async () => {
    await ws.python('import os, pandas as pd, matplotlib.pyplot as plt\nplt.plot([1]); plt.show()');
    const { outputs, status, reason, text } = await ws.run(`
from IPython.display import HTML
display(pd.DataFrame({'a': [1]}), HTML('<script>alert(1)</script>'))
plt.plot([1, 2]); plt.show()
os.system('echo from a program')
{}['missing']`);
    expect(outputs.flatMap(one => ('data' in one ? [Object.keys(one.data).sort()] : []))).toEqual([
      ['text/html', 'text/plain'],
      ['text/plain'],
      ['image/png', 'text/plain']
    ]);
    expect([status, reason]).toEqual(['error', "KeyError: 'missing'"]);
    expect(text).toContain('from a program');
    expect(text).not.toContain('muse');
  });

  it.each([
    [
      "import numpy as np\n{'a': np.float32(0.5), 'b': np.arange(2), 'c': np.nan}",
      { a: 0.5, b: [0, 1], c: null }
    ],
    ['import asyncio\nawait asyncio.sleep(0, 7)', 7],
    ['%time y = 8\ny', 8],
    ['print(\'{"value": 1}\')', undefined],
    ["pd.DataFrame({'a': [1]})", undefined],
    ['list(range(10**6));', undefined]
  ])('gives the value of %j', async (code, value) => {
    expect(await ws.value(code)).toEqual(value);
  });

  it('is prepared by a helper, unseen by the kernel', async () => {
    const source = `
from IPython import get_ipython
from .part import TWO
def add(n): get_ipython().user_ns['added'] = n * TWO; return {'n': n}`;
    const helper = { name: 'adding', source, imports: [{ name: 'part', source: 'TWO = 2' }] };
    const result = await ws.run('added', { prepare: { helper, name: 'add', args: { n: 4 } } });
    expect(result).toMatchObject({ status: 'ok', value: 8, prepared: { n: 4 } });
    expect(await ws.python("'added' in globals()")).toBe('False');
  });

  it('never shows a secret, even one that is printed in pieces', async () => {
    const seen: string[] = [];
    const onOutputs = (outputs: readonly Output[]) => seen.push(JSON.stringify(outputs));
    const pieces = `
import time
secret = os.environ['SHOP_TOKEN']
for piece in (secret[:12], secret[12:]): print(piece, end='', flush=True); time.sleep(0.1)
print(); os.system('echo $SHOP_TOKEN')
[secret]`;
    const result = await ws.run(pieces, { onOutputs });
    const failure = await ws.run("raise ValueError(os.environ['SHOP_TOKEN'])");
    expect([result.value, failure.reason]).toEqual([['[secret]'], 'ValueError: [secret]']);
    expect(JSON.stringify([seen, result, failure])).not.toContain(SECRET.slice(0, 12));
  });

  it('masks a secret that it has loaded itself', async () => {
    const { text, value } = await ws.run(`
os.environ['BANK_TOKEN'] = secret = 'loaded-' + 'by-the-cell-7'
print(secret); os.system('echo $BANK_TOKEN')
secret`);
    expect([value, text]).toEqual(['[secret]', expect.not.stringContaining('loaded-')]);
  });

  it.each([
    ['has an odd name', "'../odd, na:me é'"],
    ["holds MUSE's own temporary folder", 'os.path.dirname(get_ipython()._muse_keeper.folder)']
  ])('writes only to its copy of a folder that %s', async (_, folder) => {
    const name = `${path.basename(ws.home)}.txt`;
    await ws.python(
      `home = os.getcwd(); os.makedirs(${folder}, exist_ok=True); os.chdir(${folder})`
    );
    const { value } = await ws.run(`open('${name}', 'w').write('x'); open('${name}').read()`);
    const written = await ws.python(`print(os.path.exists('${name}')); os.chdir(home)`);
    expect([value, written]).toEqual(['x', 'False']);
  });

  it('keeps its result when it prints more than is shown', async () => {
    const { value, text } = await ws.run("for i in range(3000): print('word ' * 20)\n1");
    expect(value).toBe(1);
    expect(text.length).toBeLessThan(101_000);
    expect(text).toContain('left out');
  });

  it.each([
    ['loops for ever', 'while True: pass', /time limit of 1 second\b/],
    ['fills the memory', "heap = []\nwhile True: heap.append(b'x' * 2**24)", /memory/],
    ['asks for far too much memory', "b'x' * 2**45", /memory/],
    ['crashes', 'import ctypes; ctypes.string_at(0)', /crashed \(signal 11\)/],
    ['exits', 'os._exit(3)', /crashed \(exit code 3\)/],
    ['prints a gigabyte', "for _ in range(1024): print('x' * 2**20)", /printed/],
    ['has a program print without end', "os.system('yes')", /printed/],
    ['calls input()', "try: input('Name?')\nexcept BaseException: pass", /input/],
    ['reads the keyboard', 'import sys; sys.stdin.readline()', /input/]
  ])('is stopped if it %s, and the kernel lives on', async (what, code, reason) => {
    const result = await ws.run(code, what === 'loops for ever' ? { seconds: 1 } : {});
    expect(result).toMatchObject({ status: 'stopped', reason: expect.stringMatching(reason) });
    expect(result.text.length).toBeLessThan(101_000);
    expect([await ws.value('x'), await ws.python('x')]).toEqual([6, '6']);
  });
});

describe('a replay', () => {
  const cells = (...sources: string[]) => sources.map((source, n) => ({ id: `c${n}`, source }));

  it('starts afresh in the folder of the notebook', async () => {
    ws.write('n.txt', '20');
    const started: string[] = [];
    const replay = cells("n = int(open('n.txt').read())", "print(n); m = 'x' in globals()");
    const rebuilt = await ws.scratchpad.rebuild(
      { cells: replay, onCell: id => started.push(id) },
      { signal }
    );
    const from = rebuilt.snapshot!;
    expect(started).toEqual(['c0', 'c1']);
    expect(rebuilt.cells.map(cell => outputText(cell.outputs))).toEqual(['', '20']);
    expect(from).toMatchObject({
      rebuilt: true,
      history: replay.map(({ id, source }) => ({ cellId: id, hash: hashText(source), ok: true }))
    });
    expect(await ws.value('[n, m]', { from })).toEqual([20, false]);
    expect(await ws.scratchpad.snapshots(signal)).not.toContainEqual(from);
    await ws.scratchpad.release(from);
    await expect(ws.run('n', { from })).rejects.toThrow('is gone');
  });

  it('ends with the cell that failed', async () => {
    const replay = { from: await ws.latest(), cells: cells('x', '1 / 0', 'x') };
    const rebuilt = await ws.scratchpad.rebuild(replay, { signal });
    expect(rebuilt.snapshot).toBeUndefined();
    expect(rebuilt.cells).toMatchObject([
      { id: 'c0', status: 'ok', value: 6 },
      { id: 'c1', status: 'error' }
    ]);
  });
});

it('leaves no process or file after 200 checks and a kill', async () => {
  const from = await ws.latest();
  const [kernel, keeper] = (
    await ws.python('print(os.getpid(), get_ipython()._muse_keeper.folder)')
  ).split(' ');
  const size = () => fs.readdirSync(keeper!).length;
  const before = size();
  for (let n = 0; n < 200; n++) {
    expect(await ws.value(`open('out.txt', 'w').write('x'); x + ${n}`, { from })).toBe(6 + n);
  }
  expect(size()).toBe(before);

  await ws.scratchpad.rebuild({ cells: [] }, { signal });
  let running = false;
  const code =
    "import subprocess, time\nsubprocess.Popen(['sleep', '100'], start_new_session=True)\nprint(1); time.sleep(100)";
  const cut = ws.run(code, { from, onOutputs: () => (running = true) }).catch(error => error);
  await eventually(() => running);
  const stat = (pid: string) => {
    try {
      return fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ');
    } catch {
      return ['Z'];
    }
  };
  const all = fs.readdirSync('/proc').filter(name => /^\d+$/.test(name));
  const family = [kernel!];
  for (const member of family) family.push(...all.filter(pid => stat(pid)[1] === member));
  expect(family.length).toBeGreaterThan(5);

  process.kill(Number(kernel), 'SIGKILL');
  await cut;
  await eventually(() => family.every(pid => stat(pid)[0] === 'Z') && !fs.existsSync(keeper!));
  expect(fs.readdirSync(path.join(ws.home, 'runtime')).join()).not.toContain('.muse');
}, 240_000);
