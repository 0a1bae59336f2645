import { Showing } from '../../src/run/showing';
import { TraceLog } from '../../src/trace/log';
import type { Work } from '../../src/trace/slices';

const breathe = () => new Promise<void>(resolve => setImmediate(resolve));

// Each step takes longer than a slice.
beforeEach(() => {
  let time = 0;
  jest.spyOn(performance, 'now').mockImplementation(() => (time += 100));
});
afterEach(() => jest.restoreAllMocks());

function showing(read: () => number) {
  function* work(): Work<number> {
    const value = read();
    yield;
    yield;
    if (value < 0) throw new Error('Negative');
    return value;
  }
  const seen: unknown[] = [];
  const shown: Showing<number> = new Showing(work, () => seen.push('ready'), breathe);
  return { shown, seen };
}

test('the earlier value stands until the next is ready, and no change is lost', async () => {
  let value = 1;
  const { shown, seen } = showing(() => value);
  expect(shown.latest).toBeUndefined();
  await shown.caughtUp();
  expect([shown.latest, seen]).toEqual([1, ['ready']]);

  for (value of [2, 3]) {
    shown.outdate();
    expect(shown.latest).toBe(1);
  }
  await shown.caughtUp();
  expect(shown.latest).toBe(3);
});

test('a failure between slices reaches the next reader', async () => {
  const { shown } = showing(() => -1);
  await shown.caughtUp();
  expect(() => shown.latest).toThrow('Negative');
});

test('a long trace that is read in slices gives the state that its writer had', async () => {
  const lines: string[] = [];
  const store: any = {
    read: async (from: number) => ({ lines: lines.slice(from), leased: false }),
    append: async (_: number, more: string[]) => void lines.push(...more)
  };
  const writer = new TraceLog('run', store, () => undefined);
  writer.append('user', {
    type: 'goal',
    format: 1,
    text: 'Go',
    inputs: [],
    driver: 'builtin',
    hints: {}
  });
  for (let at = 1; at < 1300; at++) {
    const rewinds = at === 700 || at === 1200;
    writer.append(
      'muse',
      rewinds ? { type: 'rewound', to: at - 199 } : { type: 'note', text: `${at}` }
    );
  }
  await writer.flush();

  const breaths = jest.fn(breathe);
  const reader = new TraceLog('run', store, () => undefined, breaths);
  await Promise.all([reader.refresh(), reader.refresh()]);
  expect(breaths).toHaveBeenCalled();
  expect(reader.events).toHaveLength(1300);
  expect(reader.state).toEqual(writer.state);
  expect(reader.state!.chat).toHaveLength(1300 - 2 * 199);
});
