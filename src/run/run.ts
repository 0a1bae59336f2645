import { reconcile } from '../agent/reconcile';
import type { Card } from '../summary/card';
import { MuseError } from '../trace/errors';
import { TraceLog } from '../trace/log';
import { Drive } from './drive';
import type { Host } from './host';
import type { Monitor } from './monitor';
import type { RunView } from './view';

const RENEW_LEASE_MS = 4000;
const WATCH_MS = 1500;

/** The events after which the notebook differs. */
const CHANGES_NOTEBOOK = ['cell-written', 'cell-deleted', 'execution-finished'];
/** While the agent works, the warnings wait for these. */
const CHANGES_WARNINGS = [
  'stage-completed',
  'stage-failed',
  'judgement',
  'status',
  'question',
  'stop'
];

/** One run of a notebook: its trace, and this page's right to add to it. */
export class Run {
  readonly log: TraceLog;
  private drive?: Drive;
  /** The latest action, including the saving and releasing that follow its drive. */
  private action: Promise<void> = Promise.resolve();
  private holding = false;
  private leasedElsewhere = false;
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
    const store = host.server.store(() => host.notebook.path.replace(/[^/]*$/, () => dir));
    this.log = new TraceLog(id, store, () => this.onEvents());
  }

  /** Whether the agent is at work in this page. */
  get working(): boolean {
    return this.drive !== undefined && this.log.state?.status === 'running';
  }

  get view(): RunView | undefined {
    const { state } = this.log;
    if (!state) return undefined;
    const idle = state.status === 'running' && !this.holding;
    const status = idle ? (this.leasedElsewhere ? 'elsewhere' : 'paused') : state.status;
    const activity = this.drive?.activity;
    const { shown } = this;
    if (shown?.state !== state || shown.status !== status || shown.activity !== activity) {
      this.shown = { dir: this.dir, state, status, activity };
    }
    return this.shown;
  }

  /** Reads the trace, and keeps reading while another tab is writing it. */
  async watch(): Promise<void> {
    clearTimeout(this.watcher);
    if (this.holding || this.disposed) return;
    this.leasedElsewhere = await this.log.refresh();
    this.onChange();
    if (!this.leasedElsewhere) return;
    this.watcher = setTimeout(() => void this.watch().catch(() => undefined), WATCH_MS);
  }

  /**
   * Takes the lease, lets `record` add the user's action to the trace, and drives the run until it
   * comes to rest. A drive that is under way is stopped first.
   */
  act(record: (log: TraceLog) => void, recheck = false): Promise<void> {
    this.drive?.stop();
    const action = this.action.then(() => this.whileLeased(() => this.carryOut(record, recheck)));
    this.action = action.catch(() => undefined);
    return action;
  }

  async stop(): Promise<void> {
    if (!this.working) return this.act(log => log.append('user', { type: 'stop' }));
    this.drive?.stop();
    await this.action;
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.watcher);
    this.drive?.abandon();
    if (this.holding) this.log.store.release().catch(() => undefined);
  }

  private async whileLeased(work: () => Promise<void>): Promise<void> {
    const { store } = this.log;
    if (this.disposed) return;
    if (!(await store.acquire())) {
      await this.watch();
      throw new MuseError(
        'Another tab is working on this run. Use that tab, or close it and try again.'
      );
    }
    this.holding = true;
    this.leasedElsewhere = false;
    const renewal = setInterval(() => {
      // Without an answer the lease is not known to be lost, and the next write finds out.
      store.acquire().then(
        held => held || this.drive?.abandon(),
        () => undefined
      );
    }, RENEW_LEASE_MS);
    try {
      await this.log.refresh();
      await work();
    } finally {
      clearInterval(renewal);
      this.drive = undefined;
      await store.release().catch(() => undefined);
      this.holding = false;
      this.onChange();
    }
  }

  private async carryOut(record: (log: TraceLog) => void, recheck: boolean): Promise<void> {
    const { host, log, dir, cards, monitor, onChange } = this;
    const reflected = this.entry()?.seq;
    if (reflected !== undefined) await reconcile(host.notebook, log, reflected);
    record(log);
    await log.flush();
    this.markReflected();
    if (reflected === undefined) await host.notebook.save();
    if (log.state?.status === 'running' && !this.disposed) {
      this.drive = new Drive({ host, log, dir, recheck, cards, monitor, onActivity: onChange });
      await this.drive.rested;
    }
    if (this.disposed) return;
    await Promise.all([log.flush(), host.notebook.save(), this.drive?.commented()]);
    await log.flush();
  }

  private entry(): { seq: number } | undefined {
    return this.host.notebook.metadata()?.runs.find(({ id }) => id === this.id);
  }

  /** Notes in the notebook how much of the trace it holds, so that any save of it can be caught up. */
  private markReflected(): void {
    const { notebook } = this.host;
    const runs = notebook.metadata()?.runs ?? [];
    const entry = { id: this.id, dir: this.dir, seq: this.log.events.length - 1 };
    const updated = runs.map(run => (run.id === this.id ? entry : run));
    notebook.setMetadata({
      ...notebook.metadata(),
      runs: this.entry() ? updated : [...runs, entry]
    });
  }

  private onEvents(): void {
    const { type } = this.log.events.at(-1)!;
    if (this.drive && CHANGES_NOTEBOOK.includes(type)) this.markReflected();
    if (!this.drive || CHANGES_WARNINGS.includes(type)) this.monitor.refresh();
    else this.onChange();
  }
}
