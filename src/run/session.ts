import { keepNotebookCopy } from '../agent/cells';
import type { Card } from '../summary/card';
import { CardBuilder } from '../summary/cards';
import { MuseError, messageOf } from '../trace/errors';
import { type Driver, type Hints, TRACE_FORMAT } from '../trace/events';
import { randomId } from '../trace/hash';
import type { TraceLog } from '../trace/log';
import { CONSENT } from './consent';
import type { Host } from './host';
import { Run } from './run';
import type { Goal, Session, SessionView } from './view';

const NEEDS_MODEL =
  'The built-in analyst cannot read messages: that needs a model. You can correct what it predicts and which columns it uses, or set up a model and ask again.';

export class NotebookSession implements Session {
  private runs: Run[] = [];
  private readonly builder: CardBuilder;
  private readonly listeners = new Set<() => void>();
  private readonly unsubscribe: () => void;
  private loading = true;
  private starting = false;
  private problem?: string;
  private current?: SessionView;

  constructor(private readonly host: Host) {
    this.builder = new CardBuilder(host.parser);
    this.unsubscribe = host.notebook.subscribe(() => this.changed());
  }

  /** Worked out when asked for, so a hidden panel costs nothing. */
  get view(): SessionView {
    const { loading, problem } = this;
    if (!this.current) {
      const runs = this.runs.flatMap(run => run.view ?? []);
      const cards = this.builder.build(this.host.notebook.cells(), runs);
      this.current = { loading, runs, cards, problem };
    }
    return this.current;
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  load(): Promise<void> {
    return this.attempt(async () => {
      this.runs = (this.host.notebook.metadata()?.runs ?? []).map(
        ({ id, dir }) => this.runs.find(run => run.id === id) ?? this.createRun(id, dir)
      );
      try {
        await Promise.all(this.runs.map(run => run.watch()));
      } finally {
        this.loading = false;
      }
    });
  }

  start(goal: Goal): Promise<void> {
    return this.attempt(async () => {
      if (!goal.text.trim()) throw new MuseError('Say what you want to find out.');
      if (this.starting || this.runs.some(run => run.working)) {
        throw new MuseError('An analysis is still running in this notebook. Stop it first.');
      }
      this.starting = true;
      const run = await this.host.kernel
        .ready()
        .then(async () => this.createRun(randomId(), await this.freeFolder()))
        .finally(() => (this.starting = false));
      const consents = [...(this.lastRun()?.log.state?.answers ?? [])].filter(([key]) =>
        key.startsWith('consent ')
      );
      const answers = { ...Object.fromEntries(consents), ...goal.answers };
      this.runs = [...this.runs, run];
      await run.act(log => {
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
      });
    });
  }

  send(text: string, driver: Driver): Promise<void> {
    const run = this.lastRun();
    const state = run?.log.state;
    if (!run || !state) return this.start({ text, inputs: [], driver });
    if (state.question?.key.startsWith('call-')) return this.answer(text);
    const record = (log: TraceLog): void => {
      log.append('user', { type: 'message', text, driver });
      if (driver === 'builtin') log.append('muse', { type: 'note', text: NEEDS_MODEL });
    };
    if (run.working) return Promise.resolve(record(run.log));
    return this.act(log => {
      if (driver !== 'builtin') keepNotebookCopy({ log, notebook: this.host.notebook });
      record(log);
    });
  }

  answer(value: string): Promise<void> {
    const question = this.lastRun()?.log.state?.question;
    return this.act(log => {
      // Another tab may have answered first.
      if (!question || question.key !== log.state?.question?.key) return;
      if (question.topic === 'consent' && value !== CONSENT.agree) {
        log.append('user', { type: 'resume', driver: 'builtin' });
      } else {
        log.append('user', { type: 'answer', key: question.key, value });
      }
    });
  }

  correct(hints: Hints): Promise<void> {
    return this.act(log => this.recordCorrection(log, { ...log.state!.hints, ...hints }));
  }

  /** Takes up the last run with the goal's driver and answers: again from the start, or from where it is. */
  rerun({ driver, hints = {}, answers = {} }: Goal, fromStart: boolean): Promise<void> {
    return this.act(log => {
      if (fromStart) this.recordCorrection(log, hints);
      recordAnswers(log, answers);
      log.append('user', { type: 'resume', driver });
    }, true);
  }

  resume(driver?: Driver): Promise<void> {
    if (this.lastRun()?.working) return Promise.resolve();
    return this.act(
      log => log.append('user', { type: 'resume', driver: driver ?? log.state!.driver }),
      true
    );
  }

  stop(): Promise<void> {
    return this.attempt(async () => this.lastRun()?.stop());
  }

  dispose(): void {
    this.unsubscribe();
    this.listeners.clear();
    for (const run of this.runs) run.dispose();
  }

  private recordCorrection(log: TraceLog, hints: Hints): void {
    keepNotebookCopy({ log, notebook: this.host.notebook });
    log.append('user', { type: 'correction', hints });
  }

  private act(record: (log: TraceLog) => void, recheck = false): Promise<void> {
    return this.attempt(async () => {
      await this.host.kernel.ready();
      await this.lastRun()?.act(record, recheck);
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
    const cards = (): readonly Card[] => this.view.cards;
    return new Run(id, dir, this.host, cards, () => this.changed());
  }

  /** `<notebook name>.muse`, numbered if a run of this or another notebook has that folder. */
  private async freeFolder(): Promise<string> {
    const [, parent, name] = /^(.*?)([^/]*?)(?:\.ipynb)?$/.exec(this.host.notebook.path)!;
    for (let number = 1; ; number++) {
      const dir = `${name}${number > 1 ? `-${number}` : ''}.muse`;
      if (this.runs.some(run => run.dir === dir)) continue;
      const { lines, leased } = await this.host.server.store(() => parent + dir).read(0);
      if (lines.length === 0 && !leased) return dir;
    }
  }

  private changed(): void {
    this.current = undefined;
    for (const listener of this.listeners) listener();
  }
}

function recordAnswers(log: TraceLog, answers: Readonly<Record<string, string>>): void {
  for (const [key, value] of Object.entries(answers))
    log.append('user', { type: 'answer', key, value });
}
