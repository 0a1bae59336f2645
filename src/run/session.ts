import { keepNotebookCopy } from '../agent/cells';
import { FactReader } from '../dataflow/facts';
import type { RunRecord } from '../monitor/subject';
import type { Card } from '../summary/card';
import { CardBuilder } from '../summary/cards';
import { MuseError, messageOf } from '../trace/errors';
import { type Driver, type Hints, TRACE_FORMAT } from '../trace/events';
import { randomId } from '../trace/hash';
import { tooManyCells } from '../trace/limits';
import type { TraceLog } from '../trace/log';
import { withHints } from '../trace/revisions';
import { type Work, finish } from '../trace/slices';
import { ABANDONED } from '../workspace/kernel';
import { CONSENT, MASKED } from './consent';
import type { Host } from './host';
import type { Surroundings } from './inquiry/archive';
import { Inquiries } from './inquiry/inquiries';
import { type Checked, Monitor } from './monitor';
import { freeFolder } from './place';
import { hostOf, openReviewer, reviewer } from './reviewer';
import { Roster } from './roster';
import { type Action, Run } from './run';
import { Showing } from './showing';
import { Steerer } from './steering/steerer';
import { isUntrusted } from './trust';
import type { Goal, Session, SessionView } from './view';

const NEEDS_MODEL =
  'The built-in analyst cannot read messages: that needs a model. You can correct what it predicts and which columns it uses, or set up a model and ask again.';

/** Cards show together with their warnings, since one without them would look as if it had passed. */
type Shown = Checked & { readonly cards: readonly Card[] };
const NOTHING: Shown = { cards: [], checks: { warnings: [], unchecked: [] }, everyWarning: [] };

export class NotebookSession implements Session {
  readonly inquiry: Inquiries;
  readonly steering: Steerer;
  private readonly roster: Roster;
  private readonly builder: CardBuilder;
  private readonly monitor: Monitor;
  private readonly shown: Showing<Shown>;
  private readonly closed = new AbortController();
  private readonly listeners = new Set<() => void>();
  private readonly unsubscribe: () => void;
  private loading = true;
  private starting = false;
  private reviewing = false;
  private measuring?: Promise<void>;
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
      shownWarnings: () => (this.shown.latest ?? this.monitor).everyWarning,
      changed: () => this.changed(),
      setApart: () => this.setApart()
    };
    this.inquiry = new Inquiries(around, () => this.steering.view.staleCellIds);
    this.steering = new Steerer({
      ...around,
      archive: this.inquiry.archive,
      start: goal => this.begin(goal)
    });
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
      const shown = this.loading ? undefined : this.shown.latest;
      const { cards, checks } = shown ?? NOTHING;
      const loading = !shown;
      const problem = this.problem ?? tooManyCells(this.host.notebook.cells().length);
      const runs = this.runViews;
      const { apart } = this.roster;
      const untrusted = this.inquiry.archive.logs().some(isUntrusted);
      this.current = { loading, runs, apart, untrusted, cards, checks, reviewing, problem };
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
      try {
        await this.roster.read();
      } finally {
        this.loading = false;
        this.changed();
        await this.caughtUp();
        await this.inquiry.load();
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
    const { state, foreign } = this.lastRun()?.log ?? {};
    const consents = [...(state?.answers ?? [])].filter(
      ([key]) => !foreign && key.startsWith('consent ')
    );
    const answers = { ...Object.fromEntries(consents), ...goal.answers };
    this.setApart();
    this.roster.add(run);
    const record = (log: TraceLog): void => {
      const { text, inputs, driver, hints = {} } = goal;
      log.append('user', {
        type: 'goal',
        format: TRACE_FORMAT,
        text,
        inputs: [...inputs],
        driver,
        hints
      });
      recordAnswers(log, answers);
      keepNotebookCopy({ log, notebook: this.host.notebook });
    };
    await run.act({ record });
  }

  send(text: string, driver: Driver, { interrupt = false } = {}): Promise<void> {
    const run = this.lastRun();
    const state = run?.log.state;
    if (!run || !state) return this.start({ text, inputs: [], driver });
    if (state.question?.key.startsWith('call-')) return this.answer(text);
    const record = (log: TraceLog): void => {
      if (driver !== 'builtin' && !run.working)
        keepNotebookCopy({ log, notebook: this.host.notebook });
      log.append('user', { type: 'message', text, driver });
      if (driver === 'builtin') log.append('muse', { type: 'note', text: NEEDS_MODEL });
    };
    return this.act(record, interrupt && driver !== 'builtin' ? { interrupts: true } : {});
  }

  answer(value: string): Promise<void> {
    const question = this.lastRun()?.log.state?.question;
    return this.act(log => {
      // Another tab, or the first click of two, may have answered already.
      if (!question || question.key !== log.state?.question?.key) return;
      if (question.topic === 'consent' && value !== CONSENT.agree) {
        log.append('user', { type: 'resume', driver: 'builtin' });
      } else {
        log.append('user', { type: 'answer', key: question.key, value });
      }
    });
  }

  correct(hints: Hints): Promise<void> {
    const record = (log: TraceLog): Promise<void> =>
      this.recordCorrection(log, withHints(log.state!, hints));
    return this.act(record, { interrupts: true });
  }

  /** Takes up the last run with the goal's driver and answers: again from the start, or from where it is. */
  rerun({ driver, hints = {}, answers = {} }: Goal, fromStart: boolean): Promise<void> {
    const record = async (log: TraceLog): Promise<void> => {
      if (fromStart) await this.recordCorrection(log, hints);
      recordAnswers(log, answers);
      log.append('user', { type: 'resume', driver });
    };
    return this.act(record, { recheck: true });
  }

  resume(driver?: Driver): Promise<void> {
    const record = (log: TraceLog): void => {
      if (this.lastRun()?.working) return;
      log.append('user', { type: 'resume', driver: driver ?? log.state!.driver });
    };
    return this.act(record, { recheck: true });
  }

  pause(): Promise<void> {
    return this.attempt(async () => this.lastRun()?.pause());
  }

  stop(): Promise<void> {
    this.steering.stop();
    return this.attempt(async () => this.lastRun()?.stop());
  }

  /** Calls made while one is waiting behind other cells are served by that one. */
  measure(): Promise<void> {
    const done = (): void => {
      this.measuring = undefined;
      this.monitor.refresh();
    };
    return (this.measuring ??= this.monitor.measurements
      .collect(this.closed.signal)
      .then(done, done));
  }

  dismiss(key: string, reason: string | null): void {
    const { notebook } = this.host;
    const { runs = [], dismissed: earlier = {} } = notebook.metadata() ?? {};
    const dismissed = { ...earlier, [key]: reason ?? '' };
    if (reason === null) delete dismissed[key];
    notebook.setMetadata({ runs, dismissed });
    this.monitor.refresh();
  }

  recheck(): void {
    this.monitor.refresh();
  }

  async reviewNotice(): Promise<string | undefined> {
    let notice: string | undefined;
    await this.attempt(async () => {
      const model = await reviewer(this.host);
      const host = model && (await hostOf(this.host.server.catalog, model));
      notice =
        model &&
        `This notebook's code, text and outputs, which may show rows of data, will be sent to ${model.name} at ${host}. ${MASKED}`;
    });
    return notice;
  }

  review(): Promise<void> {
    if (this.reviewing) return Promise.resolve();
    this.reviewing = true;
    return this.attempt(async () => {
      try {
        const chosen = await reviewer(this.host);
        if (!chosen) throw new MuseError('A review needs a model, and none is set up.');
        const judged = ({ run, stage }: Card): boolean =>
          this.view.runs.some(
            ({ state }) =>
              state.id === run &&
              state.stages.some(
                ({ id, judgement }) => id === stage && judgement && !judgement.failure
              )
          );
        const model = await openReviewer(this.host, chosen);
        await this.monitor.review(
          model,
          this.cards().filter(card => !judged(card)),
          this.closed.signal
        );
        await this.caughtUp();
      } finally {
        this.reviewing = false;
      }
    });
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

  private async recordCorrection(log: TraceLog, hints: Hints): Promise<void> {
    await this.steering.keepVersion('Before the setup was changed');
    keepNotebookCopy({ log, notebook: this.host.notebook });
    log.append('user', { type: 'correction', hints });
  }

  private act(record: Action['record'], how?: Omit<Action, 'record'>): Promise<void> {
    return this.attempt(async () => {
      const run = this.lastRun();
      if (!run?.working) await this.host.kernel.ready();
      await run?.act({ record, ...how });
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

function recordAnswers(log: TraceLog, answers: Readonly<Record<string, string>>): void {
  for (const [key, value] of Object.entries(answers))
    log.append('user', { type: 'answer', key, value });
}
