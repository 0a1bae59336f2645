import type { Activity } from '../agent/activity';
import { runAnalyst } from '../agent/analyst';
import { recordFiles, retireStaleFiles } from '../agent/artifacts';
import { Waiting } from '../agent/context';
import type { Desk } from '../agent/desk';
import { Interrupted, rebuildVariables, settleExecutions } from '../agent/execution';
import { ModelLoop } from '../agent/loop';
import { escapeMarkdown } from '../agent/markdown';
import { nextStage } from '../agent/progress';
import {
  advance,
  finishEnding,
  reopenForAnalyst,
  reopenIfIncomplete,
  withdrawStaleFindings
} from '../agent/stages';
import { openRequest } from '../agent/tools/revising';
import { workbench } from '../agent/workbench';
import type { Card } from '../summary/card';
import { MuseError, messageOf } from '../trace/errors';
import type { EventBody, ModelRef } from '../trace/events';
import type { TraceLog } from '../trace/log';
import { ABANDONED, HelperError } from '../workspace/kernel';
import { Commentary } from './commentary';
import { requireConsent } from './consent';
import { openDesk } from './desk';
import { Pauses } from './pauses';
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
  /** Takes a request for a revision, to carry out once the drive has come to rest. */
  readonly onRevise: (stage: string, intent: string) => void;
}

/** One stretch of work on a run, from a start, resume or answer until the run comes to rest. */
export class Drive {
  activity?: Activity;
  /** Resolves once the agent has let go of the notebook and the kernel. */
  readonly rested: Promise<void>;
  private readonly control = new AbortController();
  /** A pause ends the agent's work, and lets the second model finish its own. */
  private readonly halt = new AbortController();
  private readonly pauses: Pauses;
  private commentary?: Commentary;
  private abandoned = false;

  constructor(private readonly options: DriveOptions) {
    this.pauses = new Pauses(options);
    this.rested = Promise.resolve().then(() => this.driveToRest());
  }

  get pausing(): boolean {
    return this.pauses.asked !== undefined;
  }

  /** Comes to rest after the current tool call. */
  pause(reason = 'You paused the analysis. Resume goes on where it left off.'): void {
    this.pauses.asked = reason;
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
      await this.pauses.begin();
      await this.work(await this.desk());
      const failed = log.state!.stages.filter(({ status }) => status === 'failed');
      const message = `Not everything worked: ${failed.map(({ title }) => `“${title}”`).join(', ')} failed.`;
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
    const { aborted, reason } = this.halt.signal;
    if (aborted) return { type: 'status', status: 'paused', message: messageOf(reason) };
    const status = error instanceof Interrupted ? 'stopped' : 'failed';
    const raw = error instanceof HelperError;
    const cause = raw ? `${error.ename}: ${error.message}` : messageOf(error);
    const message =
      error instanceof MuseError && !raw
        ? cause
        : `MUSE met an error that it did not expect (${cause}). The notebook is intact, and you can resume.`;
    return { type: 'status', status, message };
  }

  private desk(): Promise<Desk> {
    return openDesk({
      ...this.options,
      signal: AbortSignal.any([this.control.signal, this.halt.signal]),
      show: activity => this.show(activity),
      revise: (stage, intent) => {
        this.pause('An earlier stage is about to be revised.');
        this.options.onRevise(stage, intent);
      },
      isAbandoned: () => this.abandoned,
      onRecord: event => {
        if (event.type === 'stage-completed') this.commentary?.update();
        const reason = this.pauses.after(event);
        if (reason) this.halt.abort(new MuseError(reason));
      }
    });
  }

  private async work(desk: Desk): Promise<void> {
    this.pauses.required = desk.required;
    const request = desk.state().driver !== 'builtin' && openRequest(desk);
    if (request) {
      desk.revise(request.stage, request.intent);
      this.halt.abort(new MuseError(this.pauses.asked));
      desk.signal.throwIfAborted();
    }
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
    await finishEnding(desk);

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
    // Those beside the notebook are asked about before any model can use them.
    await desk.skills();
    if (writer) {
      const beside = { ...desk, signal: this.control.signal };
      this.commentary = new Commentary(beside, await openReviewer(host, writer), cards, monitor);
    }
    await new ModelLoop(desk, model, () => host.settings().tokenBudget).run();
  }

  private show(activity: Parameters<Desk['show']>[0]): void {
    const { subject = '', since = Date.now(), text = '', thinking = '' } = activity;
    this.activity = { ...activity, subject, since, text, thinking };
    this.options.onActivity();
  }
}
