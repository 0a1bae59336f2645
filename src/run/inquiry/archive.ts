import { type EventBody, TRACE_FORMAT, type TraceEvent } from '../../trace/events';
import type { TraceLog } from '../../trace/log';
import { type Aspect, type Peeked, peek } from '../../trace/peek';
import type { Card } from '../../summary/card';
import type { Warning } from '../../monitor/warning';
import type { Host } from '../host';
import type { Monitor } from '../monitor';
import { checksDir } from '../renaming';
import { Leased, type Note, Run } from '../run';

const RETRY_MS = 2000;
/** A quick check has ended by then. */
const GATHERING_MS = 200;

/** What the session lends to its questions and checks. */
export interface Surroundings {
  readonly host: Host;
  readonly monitor: Monitor;
  runs(): readonly Run[];
  cards(): readonly Card[];
  /** Every warning as the panel has it, so that showing a result never waits for a long check. */
  readonly shownWarnings: () => readonly Warning[];
  changed(): void;
  /** Keeps the cells of a copy from writing in the original's folder. */
  setApart(): void;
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

  constructor(private readonly around: Surroundings) {}

  /** Whether another tab is adding to one of the logs. */
  get elsewhere(): boolean {
    return this.runs().some(run => run.elsewhere);
  }

  /** Oldest first. */
  runs(): Run[] {
    return [this.checks(), ...this.around.runs()];
  }

  logs(): TraceLog[] {
    return this.runs().map(run => run.log);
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

  /**
   * Notes are stored in order, in the background, even if the notebook closes meanwhile. While it is
   * open, they wait for another tab that has the lease.
   */
  keep(note: Note, onFailure: (error: unknown) => void): void {
    if (this.disposed) return;
    this.queue.push({ note, onFailure });
    this.write();
  }

  /** Lets the next notes gather for one write, whose requests then hold up no check's first output. */
  gather(): void {
    this.writing ??= new Promise(resolve => setTimeout(resolve, GATHERING_MS)).then(() => {
      this.writing = undefined;
      this.write();
    });
  }

  /** Stores a note now. It fails while another tab has the lease. */
  note(note: Note, lasting = false): Promise<void> {
    const run = this.around.runs().findLast(({ log }) => log.state) ?? this.checks();
    return run.note(log => {
      if (log.events.length === 0)
        log.append('muse', { type: 'checks-opened', format: TRACE_FORMAT });
      return note(log);
    }, lasting);
  }

  /** Lets other tabs know of work on a notebook with no run, and keeps them from their own. */
  hold(work: () => Promise<void>): Promise<void> {
    return this.checks().hold(work);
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
    if (this.writing || this.queue.length === 0) return;
    const batch = this.queue.splice(0);
    const written = this.note(async log => {
      for (const { note, onFailure } of batch) await Promise.resolve(note(log)).catch(onFailure);
    }, true);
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
    const { host, monitor, cards, changed } = this.around;
    const { path } = host.notebook;
    if (this.own?.path !== path) {
      this.own?.run.dispose();
      this.own = { path, run: new Run('checks', checksDir(path), host, cards, monitor, changed) };
    }
    return this.own.run;
  }
}
