import { type EventBody, TRACE_FORMAT, type TraceEvent } from '../../trace/events';
import type { TraceLog } from '../../trace/log';
import { type Aspect, type Peeked, peek } from '../../trace/peek';
import type { Card } from '../../summary/card';
import type { Host } from '../host';
import type { Monitor } from '../monitor';
import { placeOf } from '../place';
import { Leased, type Note, Run } from '../run';

const RETRY_MS = 2000;

/** What the session lends to its questions and checks. */
export interface Surroundings {
  readonly host: Host;
  readonly monitor: Monitor;
  runs(): readonly Run[];
  cards(): readonly Card[];
}

export type InquiryEvent = Extract<EventBody, { exchange: string }>;

export function isInquiry(event: TraceEvent): event is TraceEvent & InquiryEvent {
  return 'exchange' in event;
}

/** Keeps exchanges in the last run's folder, or with no run in `<notebook name>.checks.muse`. */
export class Archive {
  private own?: { path: string; run: Run };
  private readonly queue: { note: Note; onFailure(error: unknown): void }[] = [];
  private writing?: Promise<void>;
  private retry?: ReturnType<typeof setTimeout>;
  private disposed = false;

  constructor(
    private readonly around: Surroundings,
    private readonly onChange: () => void
  ) {}

  /** Oldest first. */
  logs(): TraceLog[] {
    return [this.checks(), ...this.around.runs()].map(run => run.log);
  }

  /** A damaged trace of checks must not keep the notebook's runs from opening. */
  async load(): Promise<void> {
    await this.checks()
      .watch()
      .catch(() => undefined);
  }

  async peek(what: Aspect, path: string): Promise<Peeked> {
    const remote = await this.around.host.remote?.();
    return peek(this.checks().log.store, what, path, remote?.peek);
  }

  /** Empty for a file that cannot be seen. */
  hashOf(path: string): Promise<string> {
    return this.peek('hash', path).then(
      ({ hash = '' }) => hash,
      () => ''
    );
  }

  /** Notes are stored in order, in the background. They wait while another tab has the lease. */
  keep(note: Note, onFailure: (error: unknown) => void): void {
    this.queue.push({ note, onFailure });
    this.write();
  }

  /** Stores a note now. It fails while another tab has the lease. */
  note(note: Note): Promise<void> {
    const run = this.around.runs().findLast(({ log }) => log.state) ?? this.checks();
    return run.note(log => {
      if (log.events.length === 0)
        log.append('muse', { type: 'checks-opened', format: TRACE_FORMAT });
      return note(log);
    });
  }

  async stored(): Promise<void> {
    while (this.writing) await this.writing;
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.retry);
    this.own?.run.dispose();
  }

  private write(): void {
    clearTimeout(this.retry);
    if (this.writing || this.disposed || this.queue.length === 0) return;
    const batch = this.queue.splice(0);
    const written = this.note(async log => {
      for (const { note, onFailure } of batch) await Promise.resolve(note(log)).catch(onFailure);
    });
    this.writing = written
      .then(
        () => false,
        (error: unknown) => {
          if (error instanceof Leased) this.queue.unshift(...batch);
          else for (const { onFailure } of batch) onFailure(error);
          return error instanceof Leased;
        }
      )
      .then(held => {
        this.writing = undefined;
        if (!held) this.write();
        else if (!this.disposed) this.retry = setTimeout(() => this.write(), RETRY_MS);
      });
  }

  /** It is found by the notebook's path, since the notebook's metadata must not change. */
  private checks(): Run {
    const { host, monitor, cards } = this.around;
    const { path } = host.notebook;
    if (this.own?.path !== path) {
      this.own?.run.dispose();
      const dir = `${placeOf(path).name}.checks.muse`;
      this.own = { path, run: new Run('checks', dir, host, cards, monitor, this.onChange) };
    }
    return this.own.run;
  }
}
