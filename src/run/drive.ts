import type { Activity } from '../agent/activity';
import { runAnalyst } from '../agent/analyst';
import { recordFiles, retireStaleFiles } from '../agent/artifacts';
import { Waiting } from '../agent/context';
import type { Desk } from '../agent/desk';
import { Interrupted, rebuildVariables, settleExecutions } from '../agent/execution';
import { ModelLoop } from '../agent/loop';
import { nextStage } from '../agent/progress';
import { type Skills, loadSkills } from '../agent/skills';
import { advance, reopenIfIncomplete, withdrawStaleFindings } from '../agent/stages';
import { workbench } from '../agent/workbench';
import type { ModelInfo } from '../llm/model';
import type { Card } from '../summary/card';
import { MuseError, messageOf } from '../trace/errors';
import type { EventBody, ModelRef, Question } from '../trace/events';
import type { TraceLog } from '../trace/log';
import type { RunState } from '../trace/state';
import { ABANDONED } from '../workspace/kernel';
import { requireConsent } from './consent';
import type { Host } from './host';
import { Wording } from './wording';

/** How long a run that has come to rest waits for the wording of its last cards. */
const WORDING_GRACE_MS = 30_000;

export interface DriveOptions {
  readonly host: Host;
  readonly log: TraceLog;
  readonly dir: string;
  /** Whether to check the outputs of the stages that have ended. */
  readonly recheck: boolean;
  readonly cards: () => readonly Card[];
  readonly onActivity: () => void;
}

/** One stretch of work on a run, from a start, resume or answer until the run comes to rest. */
export class Drive {
  activity?: Activity;
  /** Resolves once the agent has let go of the notebook and the kernel. */
  readonly rested: Promise<void>;
  private readonly control = new AbortController();
  private wording?: Wording;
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

  /** Resolves once the cards have been worded, or that is given up. */
  async worded(): Promise<void> {
    const timer = setTimeout(() => this.stop(), WORDING_GRACE_MS);
    await this.wording?.settled();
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
    const message =
      error instanceof MuseError
        ? error.message
        : `MUSE met an error that it did not expect (${messageOf(error)}). The notebook is intact, and you can resume.`;
    return { type: 'status', status, message };
  }

  private async openDesk(): Promise<Desk> {
    const { host, log, dir } = this.options;
    const { signal } = this.control;
    const files = host.files(signal);
    const home = await files.home();
    const locate = (path: string): string =>
      home && !/^(\/|\w:)/.test(path) ? `${home}/${path}` : path;
    const state = (): RunState =>
      home ? { ...log.state!, inputs: log.state!.inputs.map(locate) } : log.state!;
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
      state,
      skills: () => (skills ??= host.server.skills().then(loadSkills)),
      show: activity => this.show(activity),
      ask: question => answerTo(question, state()),
      record: (actor, event) => {
        if (this.abandoned) throw ABANDONED;
        log.append(actor, event);
        if (event.type === 'stage-completed') this.wording?.update();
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
    const { host, cards } = this.options;
    const { catalog } = host.server;
    const [model, writer] = await Promise.all([catalog.open(driver), this.writer()]);
    await requireConsent(desk, catalog, model.info, writer);
    if (writer) this.wording = new Wording(desk, await catalog.open(writer), cards);
    await new ModelLoop(desk, model, () => host.settings().tokenBudget).run();
  }

  /** The model that words the cards. Its absence never stops the agent. */
  private async writer(): Promise<ModelInfo | undefined> {
    const { server, settings } = this.options.host;
    const name = settings().summaryModel;
    if (name === 'none') return undefined;
    const chosen = name ? server.catalog.find(name) : server.catalog.preferred('summary');
    return chosen.catch(() => undefined);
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
