import fc from 'fast-check';
import type { EventBody } from '../../src/trace/events';
import { TraceLog } from '../../src/trace/log';
import { STAGES, stepMarker } from '../../src/trace/stages';
import type { TraceStore } from '../../src/trace/store';

function memoryStore(lines: string[] = []) {
  const files = new Map<string, string>();
  const store = {
    down: false,
    lines,
    read: async from => ({ lines: lines.slice(from), leased: false }),
    acquire: async () => true,
    release: async () => undefined,
    async append(from, more) {
      if (store.down || from !== lines.length) throw new Error('Refused');
      lines.push(...more);
    },
    put: async (name, json) => void files.set(name, json),
    get: async name => files.get(name)!
  } as TraceStore & { down: boolean; lines: string[] };
  return store;
}

const GOAL: EventBody = {
  type: 'goal',
  format: 1,
  text: 'Go',
  inputs: ['a.csv'],
  driver: 'builtin',
  hints: {}
};
const open = (store: TraceStore) => new TraceLog('run', store, () => undefined);

const text = fc.string({ unit: 'binary' });
const id = fc.constantFrom('a', 'b', 'c');
const stage = fc.constantFrom(...STAGES.map(({ id }) => id));
const event = (type: string, fields = {}) =>
  fc.record({ type: fc.constant(type), ...fields }, { noNullPrototype: true });
const events = fc.array(
  fc.oneof(
    event('message', { text, driver: fc.constant({ provider: 'gemini', id: 'm' }) }),
    event('prompt', { text }),
    event('thought', { text }),
    event('answer', { key: id, value: text }),
    event('correction', { hints: fc.constant({ time: null }) }),
    event('stop'),
    event('stage-started', { stage, title: text }),
    event('stage-completed', { stage, summary: text, findings: fc.constant([]) }),
    event('stage-reopened', { stage, reason: text }),
    event('cell-written', {
      cellId: id,
      cellType: fc.constant('code'),
      source: text,
      after: fc.constant(null),
      tag: fc.constant({ stage: 'eda', role: 'step', title: 't' })
    }),
    event('cell-deleted', { cellId: id }),
    event('execution-started', { executionId: id, cellId: id, hash: id, incarnation: id }),
    event('execution-finished', {
      executionId: id,
      cellId: id,
      status: fc.constantFrom('ok', 'error'),
      count: fc.nat()
    }),
    event('file', { name: id, hash: fc.option(id), size: fc.nat() })
  ),
  { maxLength: 60, size: 'max' }
) as fc.Arbitrary<EventBody[]>;

it('gives a reader the state that the writer had, and never changes an earlier state', () =>
  fc.assert(
    fc.asyncProperty(events, async bodies => {
      const store = memoryStore();
      const writer = open(store);
      const earlier = [GOAL, ...bodies].map(body => {
        writer.append('agent', body);
        return [
          writer.state,
          JSON.stringify(writer.state, (_, value) => (value instanceof Map ? [...value] : value))
        ] as const;
      });
      await writer.flush();
      const reader = open(store);
      await reader.refresh();
      expect(reader.state).toEqual(writer.state);
      expect(reader.state!.revision).toBe(bodies.filter(body => body.type === 'correction').length);
      for (const [state, json] of earlier) {
        expect(
          JSON.stringify(state, (_, value) => (value instanceof Map ? [...value] : value))
        ).toBe(json);
      }
    }),
    { seed: 11, numRuns: 60 }
  ));

it('stores a blob before its event, at whatever moment they come', async () => {
  for (let ticks = 0; ticks < 20; ticks++) {
    const store = memoryStore();
    const log = open(store);
    const [put, append] = [jest.spyOn(store, 'put'), jest.spyOn(store, 'append')];
    log.append('user', GOAL);
    log.putBlob('earlier');
    const flushed = log.flush();
    for (let tick = 0; tick < ticks; tick++) await undefined;
    log.append('muse', { type: 'note', text: log.putBlob('later') });
    await Promise.all([flushed, log.flush()]);
    expect(put).toHaveBeenCalledTimes(2);
    expect(put.mock.invocationCallOrder[1]).toBeLessThan(append.mock.invocationCallOrder.at(-1)!);
  }
});

describe('when the store fails', () => {
  async function behind() {
    const store = memoryStore();
    const log = open(store);
    log.append('user', GOAL);
    await log.flush();
    store.down = true;
    log.append('agent', { type: 'note', text: 'queued' });
    await expect(log.flush()).rejects.toThrow('Refused');
    store.down = false;
    return { store, log };
  }

  it('stores the queued events later', async () => {
    const { store, log } = await behind();
    await log.refresh();
    await log.flush();
    expect(store.lines).toHaveLength(2);
  });

  it.each(['flush', 'refresh'] as const)(
    'keeps every event once, if it stored some and the reply was lost, at a %s',
    async next => {
      const { store, log } = await behind();
      log.append('agent', { type: 'note', text: 'later' });
      jest.spyOn(store, 'append').mockImplementationOnce(async (_, lines) => {
        store.lines.push(lines[0]);
        store.down = true;
        throw new Error('Lost');
      });
      await expect(log.flush()).rejects.toThrow();
      store.down = false;
      await log[next]();
      await log.flush();
      expect(store.lines.map(line => JSON.parse(line).text)).toEqual(['Go', 'queued', 'later']);
    }
  );

  it('gives way to a writer that went on meanwhile', async () => {
    const { store, log } = await behind();
    // Taking over a lease takes time.
    jest.spyOn(Date, 'now').mockReturnValueOnce(Date.now() + 1000);
    const other = open(store);
    await other.refresh();
    other.append('agent', { type: 'note', text: 'theirs' });
    await other.flush();
    await log.refresh();
    expect(log.state!.chat.map(message => message.text)).toEqual(['Go', 'theirs']);
  });
});

it.each([
  ['not JSON', () => '{', /Line 2 .* damaged/],
  ['out of order', (line: string) => line.replace('"seq":1', '"seq":5'), /Line 2 .* damaged/],
  ['of no known type', (line: string) => line.replace('stop', 'halt'), /Line 2 .* damaged/],
  [
    "another run's",
    (line: string) => line.replace('"run":"run"', '"run":"x"'),
    /another notebook's run/
  ]
])('refuses a line that is %s', async (_, spoil, message) => {
  const store = memoryStore();
  const log = open(store);
  log.append('user', GOAL);
  log.append('user', { type: 'stop' });
  await log.flush();
  await expect(
    open(memoryStore([store.lines[0], spoil(store.lines[1])])).refresh()
  ).rejects.toThrow(message);
});

it.each([
  ['# [STEP_COMPLETE: Data Cleaning ]', 'Data Cleaning'],
  ['print("[STEP_COMPLETE:EDA]")', 'EDA'],
  ['print(f"[STEP_COMPLETE: {name}]")', undefined],
  ['# [STEP_COMPLETE: ]', undefined]
])('finds the marker in %s', (source, name) => expect(stepMarker(source)).toBe(name));
