import { MuseError } from './errors';
import {
  type Actor,
  type EventBody,
  type TraceEvent,
  TRACE_FORMAT,
  kindOf,
  toEvent
} from './events';
import { hashText } from './hash';
import { initialState, reduce } from './reduce';
import { NEW_REVISION, lineOf, rewind } from './revisions';
import { type Breathe, type Work, finish, inSlices } from './slices';
import type { RunState } from './state';
import type { Foreign, TraceStore } from './store';

/** How many events are reduced before the work can be put down. */
const BATCH = 500;
/** How long an event waits for others to share its request, unless a flush comes first. */
const GATHER_MS = 25;

/**
 * One run's events and the state that follows from them. An event counts from the moment that it
 * is appended, and is stored in the background; `flush` waits for that.
 */
export class TraceLog {
  foreign?: Foreign;
  private all: TraceEvent[] = [];
  private current?: RunState;
  /** How many of the events the store is known to hold. */
  private stored = 0;
  /** Whether an append has failed, which may have stored some or all of its events even so. */
  private unsure = false;
  private readonly unstoredFiles = new Map<string, string>();
  private writing: Promise<void> = Promise.resolve();
  private due?: ReturnType<typeof setTimeout>;

  constructor(
    readonly id: string,
    readonly store: TraceStore,
    private readonly onChange: () => void,
    private readonly breathe?: Breathe
  ) {}

  get events(): readonly TraceEvent[] {
    return this.all;
  }

  /** The events in force: all but those that a rewind has undone. */
  get line(): readonly TraceEvent[] {
    return lineOf(this.all, this.all.length - 1);
  }

  /** Whether the tool call that recorded such an event was cut off before its result. */
  isCutOffAfter(...types: EventBody['type'][]): boolean {
    const last = this.line.findLast(({ type }) => type === 'result' || types.includes(type));
    return last !== undefined && last.type !== 'result';
  }

  /** Whether such an event has yet to be stored. */
  isUnstored(type: EventBody['type']): boolean {
    return this.all.slice(this.stored).some(event => event.type === type);
  }

  /** The state as it was after that event. */
  stateAt(seq: number): RunState | undefined {
    return stateAfter(this.all.slice(0, seq + 1));
  }

  /** Undefined while the trace is empty. */
  get state(): RunState | undefined {
    return this.current;
  }

  /** Takes in what another writer has stored, and tells whether a writer holds the run. */
  async refresh(): Promise<boolean> {
    await this.writing;
    const from = this.stored;
    const { lines, leased, foreign } = await this.store.read(from);
    if (lines.length === 0 || this.stored !== from) return leased;
    const events = await inSlices(parsing(this.id, lines, from), this.breathe);
    const opened = from === 0 ? await inSlices(replaying(events), this.breathe) : undefined;
    if (this.stored !== from) return leased;
    this.foreign = foreign ?? undefined;
    if (this.acknowledge(events)) return leased;
    // Another writer has gone on, and has the last word over events that this log failed to store.
    const diverged = this.all.length > from;
    this.all = [...this.all.slice(0, from), ...events];
    this.stored = this.all.length;
    if (diverged) this.current = undefined;
    this.advance(diverged ? this.all : events, opened);
    return leased;
  }

  append(actor: Actor, body: EventBody): void {
    const revision = (this.current?.revision ?? 0) + (NEW_REVISION.includes(body.type) ? 1 : 0);
    const place = { seq: this.all.length, time: Date.now(), run: this.id, revision };
    const event = { ...place, actor, kind: kindOf(body.type), ...body };
    this.all.push(event);
    this.advance([event]);
    this.due ??= setTimeout(() => void this.settle(), GATHER_MS);
    // Files have to go first, so they do not wait for the flush. That reports any failure.
    if (this.unstoredFiles.size > 0) void this.inTurn(() => this.writeFiles());
  }

  /** Keeps JSON text beside the trace. It is stored before any event appended later. */
  putFile(name: string, json: string): void {
    this.unstoredFiles.set(name, json);
  }

  /** Keeps data by its content, and returns the name for events to refer to. */
  putBlob(data: unknown): string {
    const json = JSON.stringify(data);
    const hash = hashText(json);
    this.putFile(`blobs/${hash}`, json);
    return hash;
  }

  async getBlob<T>(hash: string): Promise<T> {
    const name = `blobs/${hash}`;
    return JSON.parse(this.unstoredFiles.get(name) ?? (await this.store.get(name))) as T;
  }

  /** Stores what is due. What cannot be stored stays queued, and the next flush reports it. */
  async settle(): Promise<void> {
    if (this.due) this.flush().catch(() => undefined);
    await this.writing;
  }

  flush(): Promise<void> {
    clearTimeout(this.due);
    this.due = undefined;
    return this.inTurn(() => this.write());
  }

  private inTurn(write: () => Promise<void>): Promise<void> {
    const written = this.writing.then(write);
    this.writing = written.catch(() => undefined);
    return written;
  }

  /** Counts these events as stored if they are this log's own. The store may have masked their text. */
  private acknowledge(events: readonly TraceEvent[]): boolean {
    const areOwn = events.every(
      ({ seq, time, type }) => this.all[seq]?.time === time && this.all[seq].type === type
    );
    if (areOwn) this.stored = Math.max(this.stored, (events.at(-1)?.seq ?? -1) + 1);
    return areOwn;
  }

  private async write(): Promise<void> {
    if (this.unsure) {
      const from = this.stored;
      this.acknowledge(finish(parsing(this.id, (await this.store.read(from)).lines, from)));
      this.unsure = false;
    }
    while (this.unstoredFiles.size > 0) await this.writeFiles();
    const from = this.stored;
    const lines = this.all.slice(from).map(event => JSON.stringify(event));
    if (lines.length === 0) return;
    this.unsure = true;
    await this.store.append(from, lines);
    this.unsure = false;
    this.stored = Math.max(this.stored, from + lines.length);
  }

  private async writeFiles(): Promise<void> {
    for (const [name, json] of this.unstoredFiles) {
      await this.store.put(name, json);
      this.unstoredFiles.delete(name);
    }
  }

  /** `known` is the state that they lead to, if that has been worked out. */
  private advance(events: readonly TraceEvent[], known?: RunState): void {
    const isPlain = !events.some(({ type }) => type === 'rewound');
    this.current =
      known ?? (this.current && isPlain ? reduce(this.current, events) : stateAfter(this.all));
    this.onChange();
  }
}

function parse(run: string, line: string, seq: number): TraceEvent {
  const damaged = (): MuseError =>
    new MuseError(
      `Line ${seq + 1} of this run's trace.jsonl is damaged, so the run cannot go on. ` +
        'The notebook and the trace were left as they are. Start a new analysis.'
    );
  let value: { format?: number; run?: string } | null;
  try {
    value = JSON.parse(line) as typeof value;
  } catch {
    throw damaged();
  }
  if (seq === 0 && (value?.format ?? 0) > TRACE_FORMAT) {
    throw new MuseError(
      'This run was recorded by a newer version of MUSE, and was left as it is. Update MUSE to open it.'
    );
  }
  const event = toEvent(value);
  const opens = event?.type === 'goal' || event?.type === 'checks-opened';
  if (event?.seq !== seq || opens !== (seq === 0)) throw damaged();
  if (event.type === 'rewound' && event.to >= seq) throw damaged();
  if (event.run !== run) {
    throw new MuseError(
      "The folder that this notebook names holds another notebook's run. Start a new analysis."
    );
  }
  return event;
}

function* parsing(run: string, lines: readonly string[], from: number): Work<TraceEvent[]> {
  const events: TraceEvent[] = [];
  for (const line of lines) yield void events.push(parse(run, line, from + events.length));
  return events;
}

/** The state that a run's whole trace leads to, or undefined if it is empty. */
export function stateOf(run: string, lines: readonly string[]): RunState | undefined {
  return stateAfter(finish(parsing(run, lines, 0)));
}

function stateAfter(events: readonly TraceEvent[]): RunState | undefined {
  return finish(replaying(events));
}

function* replaying(events: readonly TraceEvent[]): Work<RunState | undefined> {
  if (events[0]?.type !== 'goal') return undefined;
  const targets = new Set(events.flatMap(event => (event.type === 'rewound' ? event.to : [])));
  const earlier = new Map<number, RunState>();
  let state = initialState(events[0]);
  let from = 0;
  for (const event of events) {
    if (event.type !== 'rewound' && !targets.has(event.seq) && event.seq < from + BATCH) continue;
    state = reduce(state, events.slice(from, event.seq + 1));
    if (event.type === 'rewound') state = rewind(earlier.get(event.to)!, state, event);
    if (targets.has(event.seq)) earlier.set(event.seq, state);
    from = event.seq + 1;
    yield;
  }
  return reduce(state, events.slice(from));
}
