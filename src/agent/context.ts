import type { Actor, EventBody, Finding, Question } from '../trace/events';
import type { RunState } from '../trace/state';
import type { Files } from '../workspace/files';
import type { Kernel } from '../workspace/kernel';
import type { Notebook } from '../workspace/notebook';

/** Thrown by `ask`. The run waits, and is driven again once the user has answered. */
export class Waiting extends Error {
  constructor(readonly question: Question) {
    super(question.text);
  }
}

/** What an agent works with while it drives a run. */
export interface AgentContext {
  readonly notebook: Notebook;
  readonly kernel: Kernel;
  readonly files: Files;
  /** The run's folder, relative to the notebook's. Cells know it as the Path `RUN_DIR`. */
  readonly runDir: string;
  readonly signal: AbortSignal;
  state(): RunState;
  record(actor: Actor, event: EventBody): void;
  /** The user's answer to a question. Throws `Waiting` until there is one. */
  ask(question: Question): string;
}

/** What working out a plan needs. It only measures, so a fork can stand in for the kernel. */
export type Planning = Pick<AgentContext, 'ask' | 'state' | 'signal'> & {
  readonly kernel: Pick<Kernel, 'call'>;
  /** Where `recall` keeps what it has found out about the data file. */
  readonly measured?: Map<string, string>;
};

/**
 * The tools, for an agent that is a program. Each call passes the same gate as a model's, and
 * throws a MuseError if it is refused or fails.
 */
export interface Workbench extends AgentContext, Pick<Planning, 'measured'> {
  /** The pipeline stage to work on, or undefined when all have ended. */
  stage(): string | undefined;
  /**
   * Writes and runs one step of the current stage, and returns its cell id. The title identifies
   * the step: after a resume or a correction, its cell is replaced in place, and is not run again
   * if this kernel has already run the same source in this revision. `why` is shown as reasoning.
   */
  step(title: string, source: string, why?: string): Promise<string>;
  /** Writes a Markdown report in the run's folder. */
  report(name: string, markdown: string): Promise<void>;
  /** Ends the current stage, and removes its cells from earlier revisions that are not steps now. */
  complete(summary: string, findings: readonly Finding[]): Promise<void>;
}
