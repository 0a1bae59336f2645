import type { Activity } from '../agent/activity';
import { runAnalyst } from '../agent/analyst';
import { recordFiles, retireStaleFiles } from '../agent/artifacts';
import { Waiting } from '../agent/context';
import type { Desk } from '../agent/desk';
import { Interrupted, rebuildVariables, settleExecutions } from '../agent/execution';
import { ModelLoop } from '../agent/loop';
import { escapeMarkdown } from '../agent/markdown';
import { nextStage } from '../agent/progress';
import { type Skills, loadSkills } from '../agent/skills';
import {
  advance,
  reopenForAnalyst,
  reopenIfIncomplete,
  withdrawStaleFindings
} from '../agent/stages';
import { workbench } from '../agent/workbench';
import { attachProbes } from '../monitor/probes';
import type { Card } from '../summary/card';
import { MuseError, messageOf } from '../trace/errors';
import type { EventBody, ModelRef, Question } from '../trace/events';
import type { TraceLog } from '../trace/log';
import type { RunState } from '../trace/state';
import { ABANDONED, HelperError } from '../workspace/kernel';
import { Commentary } from './commentary';
import { requireConsent } from './consent';
import { openReviewer, reviewer } from './reviewer';
import type { Host } from './host';
import type { Monitor } from './monitor';

/** How long a run that has come to rest waits for the second model's word on its last stages. */
const COMMENTARY_GRACE_MS = 30_000;

export interface DriveOptions {
  readonly host: Host;
  readonly log: TraceLog;
  readonly dir: string;
  /** Whether to check the outputs of the stages that have ended. */
  readonly recheck: boolean;
  readonly cards: () => readonly Card[];
  readonly monitor: Monitor;
  readonly onActivity: () => void;
}

/** One stretch of work on a run, from a start, resume or answer until the run comes to rest. */
export class Drive {
  activity?: Activity;
  /** Resolves once the agent has let go of the notebook and the kernel. */
  readonly rested: Promise<void>;
  private readonly control = new AbortController();
  private commentary?: Commentary;
  private abandoned = false;

  constructor(private readonly options: DriveOptions) {
    this.rested = Promise.resolve().then(() => this.driveToRest());
  }

  /** Ends the request and the cell. */
  stop(): void {
    this.control.abort();
  }

  /** Lets go without a word, leaving a running cell to finish for whoever resumes. */
  abandon(): void {
    this.abandoned = true;
    this.control.abort(ABANDONED);
  }

  /** Resolves once the stages have been worded and judged, or that is given up. */
  async commented(): Promise<void> {
    const timer = setTimeout(() => this.stop(), COMMENTARY_GRACE_MS);
    await this.commentary?.settled();
    clearTimeout(timer);
  }

  private async driveToRest(): Promise<void> {
    const { log } = this.options;
    let ending: EventBody;
    try {
      this.show({ doing: 'starting' });
      await this.work(await this.openDesk());
      const failed = log.state!.stages.filter(({ status }) => status === 'failed');
      const message = `Not everything worked: ${failed.map(({ title }) => title).join(', ')} failed.`;
      ending = {
        type: 'status',
        status: 'finished',
        message: failed.length > 0 ? message : undefined
      };
    } catch (error) {
      ending = this.endingFor(error);
    }
    this.activity = undefined;
    if (!this.abandoned) log.append(ending.type === 'stop' ? 'user' : 'muse', ending);
  }

  private endingFor(error: unknown): EventBody {
    if (this.control.signal.aborted) return { type: 'stop' };
    if (error instanceof Waiting) return { type: 'question', question: error.question };
    const status = error instanceof Interrupted ? 'stopped' : 'failed';
    const raw = error instanceof HelperError;
    const cause = raw ? `${error.ename}: ${error.message}` : messageOf(error);
    const message =
      error instanceof MuseError && !raw
        ? cause
        : `MUSE met an error that it did not expect (${cause}). The notebook is intact, and you can resume.`;
    return { type: 'status', status, message };
  }

  private async openDesk(): Promise<Desk> {
    const { host, log, dir, monitor } = this.options;
    const { signal } = this.control;
    const files = host.files(signal);
    const home = await files.home();
    const locate = (path: string): string =>
      home && !/^(\/|\w:)/.test(path) ? `${home}/${path}` : path;
    const state = (): RunState =>
      home ? { ...log.state!, inputs: log.state!.inputs.map(locate) } : log.state!;
    let marked: Promise<void> | undefined;
    let skills: Promise<Skills> | undefined;
    return {
      notebook: host.notebook,
      kernel: host.kernel,
      attended: host.attended,
      files,
      runDir: locate(dir),
      signal,
      log,
      rebuilt: new Set(),
      probes: {
        // The analysis is worth more than the measurements of it.
        attach: async () => void (await Promise.allSettled([marked, attachProbes(host.kernel)])),
        take: cell =>
          monitor.measurements.collect(signal).then(
            () => monitor.measurements.of(cell),
            () => undefined
          )
      },
      state,
      alarms: () =>
        monitor.checks.warnings.filter(
          ({ severity, dismissed }) => severity === 'high' && dismissed === undefined
        ),
      skills: () => (skills ??= host.server.skills().then(loadSkills)),
      show: activity => this.show(activity),
      ask: question => answerTo(question, state()),
      record: (actor, event) => {
        if (this.abandoned) throw ABANDONED;
        log.append(actor, event);
        if (event.type === 'stage-completed') this.commentary?.update();
        const ended = event.type === 'stage-completed' || event.type === 'stage-failed';
        // The next cell waits only until the snapshot is queued ahead of it.
        if (ended && host.attended) marked = host.scratchpad.mark();
      }
    };
  }

  private async work(desk: Desk): Promise<void> {
    for (const path of desk.state().inputs) {
      if (nextStage(desk.state()) && !(await desk.files.exists(path))) {
        throw new MuseError(
          `The data file ${path} does not exist. Put it back and resume, or start again with another file.`
        );
      }
    }
    await settleExecutions(desk);
    await recordFiles(desk, 'muse');
    if (this.options.recheck) await reopenIfIncomplete(desk);
    reopenForAnalyst(desk);
    await retireStaleFiles(desk);
    withdrawStaleFindings(desk);
    advance(desk);

    if (desk.state().driver === 'builtin') {
      if (desk.state().inputs.length === 0) {
        throw new MuseError(
          'The built-in analyst needs a data file, and a request about the notebook needs a model. Add a file, or set up a model.'
        );
      }
      if (nextStage(desk.state())) {
        await rebuildVariables(desk);
        await runAnalyst(workbench(desk));
      }
      if (desk.state().inbox.length === 0) return;
    }
    await this.workWithModel(desk, desk.state().driver as ModelRef);
  }

  private async workWithModel(desk: Desk, driver: ModelRef): Promise<void> {
    const { host, cards, monitor } = this.options;
    const { catalog } = host.server;
    const model = await catalog.open(driver);
    // The lack of a second model never stops the agent.
    const writer = await reviewer(host).catch((error: unknown) => {
      const text = escapeMarkdown(
        `No model will word the cards or review the stages. ${messageOf(error)}`
      );
      if (!desk.state().chat.some(said => said.text === text))
        desk.record('muse', { type: 'note', text });
      return undefined;
    });
    await requireConsent(desk, catalog, model.info, writer);
    if (writer)
      this.commentary = new Commentary(desk, await openReviewer(host, writer), cards, monitor);
    await new ModelLoop(desk, model, () => host.settings().tokenBudget).run();
  }

  private show(activity: Parameters<Desk['show']>[0]): void {
    const { subject = '', since = Date.now(), text = '', thinking = '' } = activity;
    this.activity = { ...activity, subject, since, text, thinking };
    this.options.onActivity();
  }
}

function answerTo(question: Question, state: RunState): string {
  const answer = state.answers.get(question.key);
  const { options } = question;
  if (
    answer === undefined ||
    (options.length > 0 && !options.some(({ value }) => value === answer))
  ) {
    throw new Waiting(question);
  }
  return answer;
}
