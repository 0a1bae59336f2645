import type { Card } from '../summary/card';
import { MuseError } from '../trace/errors';
import { TraceLog } from '../trace/log';
import { Drive } from './drive';
import type { Host } from './host';
import type { Monitor } from './monitor';
import { Reflection } from './reflection';
import { beside, fileName } from './renaming';
import { requireTrust } from './trust';
import type { RunView } from './view';

const RENEW_LEASE_MS = 4000;
const WATCH_MS = 1500;

/** While the agent works, the warnings wait for these. */
const CHANGES_WARNINGS = [
  'stage-completed',
  'stage-failed',
  'judgement',
  'status',
  'question',
  'stop'
];

export interface Action {
  /** One that interrupts may take its time, and has the run to itself meanwhile. */
  record(log: TraceLog): Promise<void> | void;
  /** Ends a drive that is under way. Any other action is recorded into it. */
  readonly interrupts?: true;
  /** Checks the outputs of the stages that have ended. */
  readonly recheck?: true;
}

/** Adds to the trace or the run's folder something that is no part of the run's own work. */
export type Note = (log: TraceLog) => Promise<void> | void;

/** Another page holds the lease. */
export class Leased extends MuseError {}

/** One run of a notebook: its trace, and this page's right to add to it. */
export class Run {
  readonly log: TraceLog;
  private readonly reflection: Reflection;
  /** Called when the agent asks to go back to a stage. */
  onRevise: (stage: string, intent: string) => void = () => undefined;
  private drive?: Drive;
  /** A pause that was asked for before the drive began. */
  private pauseAsked = false;
  private pending: Action[] = [];
  /** Resolves after the latest action, and the saving and releasing that follow its drive. */
  private idle: Promise<void> = Promise.resolve();
  /** What this page holds the lease for. */
  private holding?: 'action' | 'notes';
  /** The notes that wait for the lease, and those being written under it. */
  private readonly waiting = new Set<() => void>();
  private noting?: Promise<unknown>;
  private leasedElsewhere = false;
  private reading?: Promise<boolean>;
  private watcher?: ReturnType<typeof setTimeout>;
  private disposed = false;
  private shown?: RunView;

  constructor(
    readonly id: string,
    readonly dir: string,
    private readonly host: Host,
    private readonly cards: () => readonly Card[],
    private readonly monitor: Monitor,
    private readonly onChange: () => void
  ) {
    // A notebook that moves to another folder gets a new session.
    const folder = beside(host.notebook.path, dir);
    const store = host.server.store(() => folder);
    this.log = new TraceLog(id, store, () => this.onEvents(), host.breathe);
    this.reflection = new Reflection(id, dir, host.notebook, this.log);
  }

  /** Whether the agent is at work in this page. */
  get working(): boolean {
    return this.drive !== undefined && this.log.state?.status === 'running';
  }

  /** Whether this page holds the run, or is about to. */
  get busy(): boolean {
    return this.holding !== undefined || this.pending.length > 0;
  }

  /** Whether another page held the run at the last look. */
  get elsewhere(): boolean {
    return this.leasedElsewhere;
  }

  get view(): RunView | undefined {
    const { state } = this.log;
    if (!state) return undefined;
    const idle = state.status === 'running' && this.holding !== 'action';
    const status = idle ? (this.leasedElsewhere ? 'elsewhere' : 'paused') : state.status;
    const activity = this.drive?.activity;
    const pausing = this.working && this.drive!.pausing;
    const unsaved = status === 'finished' && !this.busy && !this.elsewhere && this.reflection.lags;
    const now: RunView = { dir: this.dir, state, status, activity, pausing, unsaved };
    const keys = Object.keys(now) as (keyof RunView)[];
    if (keys.some(key => this.shown?.[key] !== now[key])) this.shown = now;
    return this.shown;
  }

  /** Resolves once no action of this page is under way. */
  async rested(): Promise<void> {
    for (let awaited; awaited !== this.idle;) await (awaited = this.idle);
  }

  stop(): Promise<void> {
    // A drive that is stopped records that itself.
    const record = (log: TraceLog): void => {
      const isOpen = ['running', 'waiting', 'paused'].includes(log.state?.status ?? '');
      if (isOpen) log.append('user', { type: 'stop' });
    };
    return this.act({ record, interrupts: true });
  }

  pause(): Promise<void> {
    this.pauseAsked = this.pending.length > 0 || this.holding === 'action';
    this.drive?.pause();
    this.onChange();
    return this.idle;
  }

  /** The notebook that this run belongs to, if this one is only a copy of it. A rename is no copy. */
  async original(): Promise<string | undefined> {
    const name = this.log.state?.notebook;
    const { notebook, server } = this.host;
    const own = fileName(notebook.path);
    if (name === undefined || name === own) return undefined;
    // After a rename outside JupyterLab, only the name that Duplicate gives tells a copy.
    for (const other of [name, own.replace(/-Copy\d+(?=\.ipynb$)/, '')]) {
      if (other !== own && (await server.namesRun(beside(notebook.path, other), this.id)))
        return other;
    }
    return undefined;
  }

  /** Records the notebook's name, if this page holds the run and the trace has another. */
  recordName(): void {
    const name = fileName(this.host.notebook.path);
    const { state } = this.log;
    if (this.noting && state && state.notebook !== name)
      this.log.append('muse', { type: 'notebook', name });
  }

  keepUp(): void {
    this.reflection.keepUp();
  }

  /** Reads the trace, and keeps reading while another tab is writing it. */
  async watch(): Promise<void> {
    clearTimeout(this.watcher);
    if (this.holding || this.disposed) return;
    const leased = await (this.reading ??= this.log
      .refresh()
      .finally(() => (this.reading = undefined)));
    if (this.holding) return;
    if (leased !== this.leasedElsewhere) {
      this.leasedElsewhere = leased;
      this.onChange();
    }
    clearTimeout(this.watcher);
    if (!leased) return;
    this.watcher = setTimeout(() => void this.watch().catch(() => undefined), WATCH_MS);
  }

  /**
   * Takes the lease, adds the user's action to the trace, and drives the run until it comes to rest.
   * Actions that come in quick succession are all recorded before one drive starts.
   */
  act(action: Action): Promise<void> {
    if (this.working && !action.interrupts) {
      void action.record(this.log);
      return this.idle;
    }
    this.pending.push(action);
    this.pauseAsked = false;
    this.drive?.stop();
    const done = this.idle.then(async () => {
      if (!this.pending.includes(action)) return;
      try {
        await this.whileLeased('action', () => this.carryOut());
      } finally {
        this.pending = this.pending.filter(other => other !== action);
      }
    });
    this.idle = done.catch(() => undefined);
    return done;
  }

  /**
   * Stores a note under a drive's lease, or else under one taken for it. It touches no notebook, so
   * one that is `lasting` is stored even if that has closed.
   */
  note(note: Note, lasting = false): Promise<void> {
    return new Promise((resolve, reject) => {
      const write = (): void => {
        const written = this.noting!.then(() => note(this.log)).then(() => this.log.flush());
        this.noting = written.then(resolve, reject);
      };
      if (this.noting) return write();
      this.waiting.add(write);
      this.idle = this.idle.then(async () => {
        if (!this.waiting.has(write)) return;
        await this.whileLeased('notes', () => undefined, lasting).then(resolve, reject);
        this.waiting.delete(write);
      });
    });
  }

  /** Holds the lease during work that only adds notes, so that other tabs know of that work. */
  hold(work: () => Promise<void>): Promise<void> {
    const trusted = (): Promise<void> => {
      requireTrust(this.log, this.host.notebook);
      return work();
    };
    const done = this.idle.then(() => this.whileLeased('notes', trusted));
    this.idle = done.catch(() => undefined);
    return done;
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.watcher);
    this.drive?.abandon();
    if (this.holding) this.log.store.release().catch(() => undefined);
  }

  private async whileLeased(
    purpose: 'action' | 'notes',
    work: () => Promise<void> | void,
    lasting = false
  ): Promise<void> {
    const { store } = this.log;
    if (this.disposed && !lasting) return;
    if (!(await store.acquire())) {
      await this.watch();
      throw new Leased(
        'Another tab is working on this run. Use that tab, or close it and try again.'
      );
    }
    this.holding = purpose;
    this.leasedElsewhere = false;
    const renewal = setInterval(() => {
      // Without an answer the lease is not known to be lost, and the next write finds out.
      store.acquire().then(
        held => held || this.drive?.abandon(),
        () => undefined
      );
    }, RENEW_LEASE_MS);
    try {
      // A read that overlapped this page's writes would take them for another's.
      await this.reading?.catch(() => undefined);
      await this.log.refresh();
      const original = await this.original();
      if (original) {
        throw new MuseError(
          `This notebook is a copy of ${original}, and the run belongs to that one. Go on there, or start a new analysis here.`
        );
      }
      this.noting = Promise.resolve();
      for (const write of this.waiting) write();
      this.waiting.clear();
      await work();
    } finally {
      const { noting } = this;
      this.noting = undefined;
      await noting;
      // A write takes the lease, so none may follow its release.
      await this.log.settle();
      clearInterval(renewal);
      this.drive = undefined;
      this.reflection.leave();
      await store.release().catch(() => undefined);
      this.holding = undefined;
      this.onChange();
    }
  }

  private async carryOut(): Promise<void> {
    const { host, log, dir, cards, monitor, onChange: onActivity, onRevise } = this;
    requireTrust(log, host.notebook);
    await this.reflection.enter();
    let recheck = false;
    for (let action = this.pending.shift(); action; action = this.pending.shift()) {
      await action.record(log);
      if (this.disposed) return;
      this.recordName();
      recheck ||= action.recheck === true;
      await log.flush();
      this.reflection.mark();
      // A reload finds a run, and how much of it the notebook holds, only through the saved notebook.
      if (log.state?.status === 'running') await host.notebook.save();
    }
    if (log.state?.status === 'running' && !this.disposed) {
      this.drive = new Drive({ host, log, dir, recheck, cards, monitor, onActivity, onRevise });
      if (this.pauseAsked) this.drive.pause();
      await this.drive.rested;
    }
    await this.reflection.restoring;
    if (this.disposed) return;
    await Promise.all([log.flush(), host.notebook.save(), this.drive?.commented()]);
    await log.flush();
  }

  private onEvents(): void {
    const { type, kind } = this.log.events.at(-1)!;
    if (kind === 'inquiry' && this.noting) return;
    this.reflection.follow(type);
    if (!this.drive || CHANGES_WARNINGS.includes(type)) this.monitor.refresh();
    else this.onChange();
  }
}
