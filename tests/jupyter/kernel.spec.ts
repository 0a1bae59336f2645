import fc from 'fast-check';
import { literal } from '../../src/agent/python';
import { stepMarker } from '../../src/trace/stages';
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

it('follows clear_output and display updates', async () => {
  const source = `from IPython.display import clear_output
print("gone", flush=True)
clear_output(wait=True)
handle = display(1, display_id=True)
print("a", flush=True); print("b", flush=True)
handle.update(2)`;
  expect(await workspace.python(source)).toBe('2\na\nb');
});
