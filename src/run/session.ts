import { FactReader } from '../dataflow/facts';
import type { RunRecord } from '../monitor/subject';
import type { Card } from '../summary/card';
import { CardBuilder } from '../summary/cards';
import { MuseError, messageOf } from '../trace/errors';
import type { Driver, Hints } from '../trace/events';
import { randomId } from '../trace/hash';
import { tooManyCells } from '../trace/limits';
import { type Work, finish } from '../trace/slices';
import { ABANDONED } from '../workspace/kernel';
import { Actions } from './actions';
import { type Dossier, dossierOf } from './dossier';
import type { Host } from './host';
import type { Surroundings } from './inquiry/archive';
import { Inquiries } from './inquiry/inquiries';
import { type Checked, Monitor } from './monitor';
import { freeFolder } from './place';
import { review, reviewNotice } from './review';
import { Roster } from './roster';
import { type Action, Run } from './run';
import { scoreFile } from './scoring';
import { Showing } from './showing';
import { Steerer } from './steering/steerer';
import { isUntrusted } from './trust';
import type { Goal, Scored, Session, SessionView } from './view';

/** Cards show together with their warnings, since one without them would look as if it had passed. */
type Shown = Checked & { readonly cards: readonly Card[] };
const NOTHING: Shown = { cards: [], checks: { warnings: [], unchecked: [] }, everyWarning: [] };

/** Joins the parts that work on one notebook, and tells the panel when their view changes. */
export class NotebookSession implements Session {
  readonly inquiry: Inquiries;
  readonly steering: Steerer;
  private readonly roster: Roster;
  private readonly actions: Actions;
  private readonly builder: CardBuilder;
  private readonly monitor: Monitor;
  private readonly shown: Showing<Shown>;
  private readonly closed = new AbortController();
  private readonly listeners = new Set<() => void>();
  private readonly unsubscribe: () => void;
  private loading = true;
  private starting = false;
  private reviewing = false;
  private problem?: string;
  private current?: SessionView;

  constructor(private readonly host: Host) {
    const facts = new FactReader(host.parser);
    this.builder = new CardBuilder(host.parser, facts);
    this.monitor = new Monitor(
      host,
      facts,
      () => this.records(),
      () => this.changed()
    );
    this.shown = new Showing(
      () => this.showing(),
      () => this.announce(),
      host.breathe
    );
    this.roster = new Roster(
      host,
      (id, dir) => this.createRun(id, dir),
      () => this.monitor.refresh()
    );
    const around: Surroundings = {
      host,
      monitor: this.monitor,
      runs: () => this.runs,
      cards: () => this.cards(),
      shownWarnings: () => (this.latest ?? this.monitor).everyWarning,
      changed: () => this.changed(),
      setApart: () => this.setApart()
    };
    this.inquiry = new Inquiries(around, () => this.steering.view.staleCellIds);
    this.steering = new Steerer({
      ...around,
      archive: this.inquiry.archive,
      start: goal => this.begin(goal)
    });
    this.actions = new Actions(
      host.notebook,
      () => this.lastRun(),
      label => this.steering.keepVersion(label)
    );
    this.unsubscribe = host.notebook.subscribe(() => {
      for (const run of this.runs) run.keepUp();
      this.monitor.refreshSoon();
      this.changed();
    });
  }

  /** Worked out when asked for, so a hidden panel costs nothing. */
  get view(): SessionView {
    if (!this.current) {
      const { reviewing } = this;
      const shown = this.latest;
      const { cards, checks, rows, unmeasured } = shown ?? NOTHING;
      const loading = !shown;
      const problem = this.problem ?? tooManyCells(this.host.notebook.cells().length);
      const runs = this.runViews;
      const { apart } = this.roster;
      const untrusted = this.inquiry.archive.logs().some(isUntrusted);
      this.current = {
        loading,
        runs,
        apart,
        untrusted,
        cards,
        checks,
        rows,
        unmeasured,
        reviewing,
        problem
      };
    }
    return this.current;
  }

  /** The view's runs, for one who has no use for its cards and warnings. */
  get runViews(): SessionView['runs'] {
    return this.runs.flatMap(run => run.view ?? []);
  }

  get busy(): boolean {
    return this.starting || this.steering.busy || this.runs.some(run => run.busy);
  }

  /** Nothing is worked out before the traces are read, since it would stand until the next is ready. */
  private get latest(): Shown | undefined {
    return this.loading ? undefined : this.shown.latest;
  }

  private get runs(): readonly Run[] {
    return this.roster.runs;
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  cards(): readonly Card[] {
    return finish(this.building());
  }

  caughtUp(): Promise<void> {
    return this.shown.caughtUp();
  }

  load(): Promise<void> {
    return this.attempt(async () => {
      // Asked for with the runs, since a later reply would wait behind all that the page has queued.
      const checks = this.inquiry.archive.load();
      try {
        await this.roster.read();
      } finally {
        await checks;
        this.loading = false;
        this.changed();
        await this.caughtUp();
        await this.inquiry.refresh();
      }
    });
  }

  async look(): Promise<void> {
    if (this.closed.signal.aborted) return;
    await Promise.allSettled([this.roster.read(), this.inquiry.archive.load()]);
  }

  renamed(): void {
    for (const run of this.runs) run.recordName();
  }

  setApart(): void {
    this.roster.setApart();
  }

  trust(): Promise<void> {
    return this.attempt(async () => {
      for (const run of this.inquiry.archive.runs().filter(({ log }) => isUntrusted(log)))
        await run.note(log => log.append('user', { type: 'trusted' }));
    });
  }

  catchUp(): Promise<void> {
    return this.attempt(async () => this.lastRun()?.act({ record: () => undefined }));
  }

  start(goal: Goal): Promise<void> {
    return this.attempt(async () => {
      if (!goal.text.trim()) throw new MuseError('Say what you want to find out.');
      if (this.starting || this.steering.busy || this.runs.some(run => run.working)) {
        throw new MuseError('An analysis is still running in this notebook. Stop it first.');
      }
      await this.begin(goal);
      await this.steering.settle();
    });
  }

  private async begin(goal: Goal): Promise<void> {
    const refusal = tooManyCells(this.host.notebook.cells().length);
    if (refusal) throw new MuseError(refusal);
    this.starting = true;
    const run = await this.host.kernel
      .ready()
      .then(async () => this.createRun(randomId(), await freeFolder(this.host, this.runs)))
      .finally(() => (this.starting = false));
    const action = this.actions.goal(goal);
    this.setApart();
    this.roster.add(run);
    await run.act(action);
  }

  send(text: string, driver: Driver, { interrupt = false } = {}): Promise<void> {
    const run = this.lastRun();
    const state = run?.log.state;
    if (!run || !state) return this.start({ text, inputs: [], driver });
    if (state.question?.key.startsWith('call-')) return this.answer(text);
    return this.act(this.actions.message(run, text, driver, interrupt));
  }

  answer(value: string): Promise<void> {
    return this.act(this.actions.answer(value));
  }

  correct(hints: Hints): Promise<void> {
    return this.act(this.actions.correction(hints));
  }

  /** Takes up the last run with the goal's driver and answers: again from the start, or from where it is. */
  rerun(goal: Goal, fromStart: boolean): Promise<void> {
    return this.act(this.actions.rerun(goal, fromStart));
  }

  resume(driver?: Driver): Promise<void> {
    return this.act(this.actions.resume(driver));
  }

  pause(): Promise<void> {
    return this.attempt(async () => this.lastRun()?.pause());
  }

  stop(): Promise<void> {
    this.steering.stop();
    return this.attempt(async () => this.lastRun()?.stop());
  }

  measure(): Promise<void> {
    return this.monitor.measure(this.closed.signal);
  }

  dismiss(key: string, reason: string | null): void {
    this.monitor.dismiss(key, reason);
  }

  recheck(): void {
    this.monitor.refresh();
  }

  async reviewNotice(): Promise<string | undefined> {
    let notice: string | undefined;
    await this.attempt(async () => {
      notice = await reviewNotice(this.host);
    });
    return notice;
  }

  review(): Promise<void> {
    if (this.reviewing) return Promise.resolve();
    this.reviewing = true;
    return this.attempt(() =>
      review(this, this.host, this.monitor, this.closed.signal).finally(
        () => (this.reviewing = false)
      )
    );
  }

  dossier(): Promise<Dossier> {
    return dossierOf(this, this.host, this.inquiry.archive);
  }

  score(path: string): Promise<Scored> {
    return scoreFile(this.host, this.lastRun(), path, this.closed.signal);
  }

  dispose(): void {
    this.closed.abort(ABANDONED);
    this.steering.dispose();
    this.inquiry.dispose();
    this.monitor.dispose();
    this.unsubscribe();
    this.listeners.clear();
    for (const run of this.runs) run.dispose();
  }

  private act(action: Action): Promise<void> {
    return this.attempt(async () => {
      const run = this.lastRun();
      if (!run?.working) await this.host.kernel.ready();
      await run?.act(action);
      await this.steering.settle();
    });
  }

  private async attempt(action: () => Promise<void>): Promise<void> {
    this.problem = undefined;
    this.changed();
    try {
      await action();
    } catch (error) {
      this.problem = messageOf(error);
    }
    this.changed();
  }

  private lastRun(): Run | undefined {
    return this.runs.findLast(run => run.log.state);
  }

  private createRun(id: string, dir: string): Run {
    const cards = (): readonly Card[] => this.cards();
    const run = new Run(id, dir, this.host, cards, this.monitor, () => this.changed());
    run.onRevise = (stage, intent) => this.steering.request(stage, intent);
    return run;
  }

  private records(): RunRecord[] {
    return this.runs.flatMap(({ dir, log: { state } }) =>
      state ? { dir, state, reports: state.reports } : []
    );
  }

  private building(): Work<readonly Card[]> {
    return this.builder.building(
      this.host.notebook.cells(),
      this.records(),
      this.monitor.measured()
    );
  }

  private *showing(): Work<Shown> {
    const cards = yield* this.building();
    return { cards, ...(yield* this.monitor.checking()) };
  }

  private changed(): void {
    this.shown.outdate();
    this.announce();
  }

  private announce(): void {
    this.current = undefined;
    this.steering.changed();
    this.inquiry.recheck();
    for (const listener of this.listeners) listener();
  }
}
