import { keepNotebookCopy } from '../agent/cells';
import { type Driver, type Hints, TRACE_FORMAT } from '../trace/events';
import type { TraceLog } from '../trace/log';
import { withHints } from '../trace/revisions';
import type { Notebook } from '../workspace/notebook';
import { CONSENT } from './consent';
import type { Action, Run } from './run';
import type { Goal } from './view';

const NEEDS_MODEL =
  'The built-in analyst cannot read messages: that needs a model. You can correct what it predicts and which columns it uses, or set up a model and ask again.';

/** What each of the user's requests adds to a run's trace. */
export class Actions {
  constructor(
    private readonly notebook: Notebook,
    private readonly lastRun: () => Run | undefined,
    private readonly keepVersion: (label: string) => Promise<unknown>
  ) {}

  /** The user's own consent carries over from the run before. */
  goal({ text, inputs, driver, hints = {}, answers }: Goal): Action {
    const { state, foreign } = this.lastRun()?.log ?? {};
    const consents = [...(state?.answers ?? [])].filter(
      ([key]) => !foreign && key.startsWith('consent ')
    );
    const record = (log: TraceLog): void => {
      const format = TRACE_FORMAT;
      log.append('user', { type: 'goal', format, text, inputs: [...inputs], driver, hints });
      recordAnswers(log, { ...Object.fromEntries(consents), ...answers });
      this.keepCopy(log);
    };
    return { record };
  }

  message(run: Run, text: string, driver: Driver, interrupt: boolean): Action {
    const record = (log: TraceLog): void => {
      if (driver !== 'builtin' && !run.working) this.keepCopy(log);
      log.append('user', { type: 'message', text, driver });
      if (driver === 'builtin') log.append('muse', { type: 'note', text: NEEDS_MODEL });
    };
    return interrupt && driver !== 'builtin' ? { record, interrupts: true } : { record };
  }

  answer(value: string): Action {
    const question = this.lastRun()?.log.state?.question;
    const record = (log: TraceLog): void => {
      // Another tab, or the first click of two, may have answered already.
      if (!question || question.key !== log.state?.question?.key) return;
      if (question.topic === 'consent' && value !== CONSENT.agree) {
        log.append('user', { type: 'resume', driver: 'builtin' });
      } else {
        log.append('user', { type: 'answer', key: question.key, value });
      }
    };
    return { record };
  }

  correction(hints: Hints): Action {
    return {
      record: log => this.recordCorrection(log, withHints(log.state!, hints)),
      interrupts: true
    };
  }

  rerun({ driver, hints = {}, answers = {} }: Goal, fromStart: boolean): Action {
    const record = async (log: TraceLog): Promise<void> => {
      if (fromStart) await this.recordCorrection(log, hints);
      recordAnswers(log, answers);
      log.append('user', { type: 'resume', driver });
    };
    return { record, recheck: true };
  }

  resume(driver?: Driver): Action {
    const record = (log: TraceLog): void => {
      if (this.lastRun()?.working) return;
      log.append('user', { type: 'resume', driver: driver ?? log.state!.driver });
    };
    return { record, recheck: true };
  }

  private async recordCorrection(log: TraceLog, hints: Hints): Promise<void> {
    await this.keepVersion('Before the setup was changed');
    this.keepCopy(log);
    log.append('user', { type: 'correction', hints });
  }

  private keepCopy(log: TraceLog): void {
    keepNotebookCopy({ log, notebook: this.notebook });
  }
}

function recordAnswers(log: TraceLog, answers: Readonly<Record<string, string>>): void {
  for (const [key, value] of Object.entries(answers))
    log.append('user', { type: 'answer', key, value });
}
