import fc from 'fast-check';
import { literal } from '../../src/agent/python';
import { callFirst } from '../../src/jupyter/kernel';
import { stepMarker } from '../../src/trace/stages';
import { ABANDONED } from '../../src/workspace/kernel';
import { type Workspace, startWorkspace } from '../support/workspace';

let workspace: Workspace;
beforeAll(async () => void (workspace = await startWorkspace()));
afterAll(() => workspace.stop());

const ECHO = {
  name: 'echo',
  source: `
def echo(value): return value
def odd():
    import numpy as np
    return [np.float32("nan"), np.int64(3), np.array([True]), float("inf")]
def fail(): open("absent")
def evaluate(codes): return [eval(code) for code in codes]`
};

it('leaves no name, history or execution count behind', async () => {
  const look =
    'print(sorted(name for name in globals() if not name.startswith("_i")), len(In), get_ipython().execution_count)';
  const before = await workspace.python(look);
  await workspace.kernel.call(ECHO, 'echo', { value: 1 });
  expect(await workspace.python(look)).toBe(
    before.replace(/(\d+) (\d+)$/, (_, a, b) => `${+a + 1} ${+b + 1}`)
  );
});

it('turns NumPy values and NaN into JSON, and an exception into an error', async () => {
  expect(await workspace.kernel.call(ECHO, 'odd')).toEqual([null, 3, [true], null]);
  await expect(workspace.kernel.call(ECHO, 'fail')).rejects.toMatchObject({
    ename: 'FileNotFoundError'
  });
});

it('keeps any text as data, in a literal and in an argument', async () => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('"', "'''", '\\', '\n', '{x}', '\u202e', '[STEP_COMPLETE: a]')
  );
  const texts = fc.sample(
    fc.array(piece).map(pieces => pieces.join('')),
    { seed: 7, numRuns: 300 }
  );
  const codes = texts.map(text => literal(text));
  expect(await workspace.kernel.call(ECHO, 'evaluate', { codes })).toEqual(texts);
  expect(await workspace.kernel.call(ECHO, 'echo', { value: texts })).toEqual(texts);
  expect(codes.filter(code => stepMarker(code) || code.includes('\n'))).toEqual([]);
});

it("is not lost behind a person's cell that fails", async () => {
  workspace.connection.requestExecute({
    code: 'import time; time.sleep(0.3); 1 / 0',
    stop_on_error: true
  });
  expect(await workspace.kernel.call(ECHO, 'echo', { value: 'kept' })).toBe('kept');
});

const NOTES = {
  name: 'notes',
  source: `
import builtins
def note(text="first"):
    vars(builtins).setdefault("notes", []).append(text)
def take(): return vars(builtins).pop("notes", [])`
};

it('sends calls that are made together as one request, in order and each with its own result', async () => {
  const { kernel, connection } = workspace;
  await Promise.all([kernel.call(NOTES, 'take'), kernel.call(ECHO, 'echo', { value: 0 })]);
  const requests = jest.spyOn(connection, 'requestExecute');
  const texts = [...'abcdefghijkl'];
  const results = await Promise.allSettled([
    ...texts.map(text => kernel.call(NOTES, 'note', { text })),
    kernel.call(ECHO, 'fail'),
    kernel.call(NOTES, 'take')
  ]);
  expect(requests).toHaveBeenCalledTimes(1);
  requests.mockRestore();
  expect(results.slice(-2)).toMatchObject([
    { reason: { ename: 'FileNotFoundError' } },
    { value: texts }
  ]);

  const [, , taken] = await Promise.all([
    kernel.call(NOTES, 'note', { text: 'call' }),
    workspace.python('notes.append("cell")'),
    kernel.call(NOTES, 'take')
  ]);
  expect(taken).toEqual(['call', 'cell']);
});

it.each([
  ['pass', 'ok', 1],
  ['1 / 0', 'error', 2]
])('runs calls after a cell that ends in %s, in its request if it can', async (end, status, n) => {
  const { kernel, connection } = workspace;
  await kernel.call(NOTES, 'note');
  await workspace.python('pass');
  const requests = jest.spyOn(connection, 'requestExecute');
  const { signal } = new AbortController();
  let taken;
  const execution = await kernel.execute(`notes.append("cell"); ${end}`, {
    cellId: '',
    signal,
    onOutputs() {},
    afterwards: () => void (taken = kernel.call(NOTES, 'take', {}, signal))
  });
  expect([execution.status, await taken]).toEqual([status, ['first', 'cell']]);
  expect(requests).toHaveBeenCalledTimes(n);
  requests.mockRestore();
});

it('leaves no timer behind for the reply to a cell that was abandoned', async () => {
  const stop = new AbortController();
  const onOutputs = () => stop.abort(ABANDONED);
  const source = 'print(1, flush=True); __import__("time").sleep(0.5)';
  await workspace.kernel.execute(source, { cellId: '', signal: stop.signal, onOutputs });
  const timers = jest.spyOn(globalThis, 'setTimeout');
  await workspace.kernel.call(ECHO, 'echo', { value: 1 });
  expect(timers.mock.calls.filter(([, wait]) => wait! >= 10_000)).toEqual([]);
  timers.mockRestore();
});

it('queues a helper without its source, unless the kernel has lost it', async () => {
  const { kernel, connection } = workspace;
  const requests = jest.spyOn(connection, 'requestExecute');
  callFirst(connection, NOTES, 'note');
  callFirst(connection, NOTES, 'note');
  expect(requests.mock.calls.map(call => JSON.stringify(call).includes('def note'))).toEqual([
    true,
    false
  ]);
  requests.mockRestore();
  expect(await kernel.call(NOTES, 'take')).toEqual(['first', 'first']);

  await kernel.call({ ...NOTES, source: 'def other(): pass' }, 'other');
  callFirst(connection, NOTES, 'note');
  expect(await kernel.call(NOTES, 'take')).toEqual(['first']);
});

it('follows clear_output and display updates', async () => {
  const source = `from IPython.display import clear_output
print("gone", flush=True)
clear_output(wait=True)
handle = display(1, display_id=True)
print("a", flush=True); print("b", flush=True)
handle.update(2)`;
  expect(await workspace.python(source)).toBe('2\na\nb');
});
