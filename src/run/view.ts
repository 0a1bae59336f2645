import type { Activity } from '../agent/activity';
import type { Driver, Hints, RunStatus } from '../trace/events';
import type { RunState } from '../trace/state';
import type { CheckResult } from '../monitor/warning';
import type { Card } from '../summary/card';
import type { Dossier } from './dossier';
import type { Inquiry } from './inquiry-view';
import type { RowFlow } from './overview/row-flow';
import type { Unmeasured } from './overview/unmeasured';
import type { Steering } from './steering-view';

export type { Activity };

export interface RunView {
  /** The run's folder, relative to the notebook's. */
  readonly dir: string;
  readonly state: RunState;
  /**
   * As the trace has it, except for a running run that this page is not driving: that one is
   * `elsewhere` while another tab drives it, and `paused` once its tab has closed.
   */
  readonly status: RunStatus | 'elsewhere';
  /** A pause was asked for, and the current tool call has not ended yet. */
  readonly pausing?: boolean;
  readonly activity?: Activity;
  /** It has finished, and the notebook is a save from before its last changes. */
  readonly unsaved?: boolean;
}

/** The notebook is a copy of the `original` beside it, or the run's folder `dir` is not there. */
export type Apart = { readonly original: string } | { readonly dir: string };

/** Everything the panel shows for one notebook. A new object after each change. */
export interface SessionView {
  readonly loading: boolean;
  /** Oldest first. The actions apply to the last. Runs whose folder is gone are left out. */
  readonly runs: readonly RunView[];
  /** Why the last run that the notebook names is not among them. */
  readonly apart?: Apart;
  /** Whether a trace came from elsewhere, and cannot be worked on until the user trusts it. */
  readonly untrusted?: boolean;
  readonly cards: readonly Card[];
  /** The warnings, dismissed ones included. After an edit they follow once the typing pauses. */
  readonly checks: CheckResult;
  /** How the rows reached the model, as far as that was measured. It follows with the warnings. */
  readonly rows?: RowFlow;
  readonly unmeasured?: Unmeasured;
  /** Whether a model is reviewing the notebook because the user asked. */
  readonly reviewing: boolean;
  /** A failure that no trace could record, such as a run that could not start. */
  readonly problem?: string;
}

export interface Goal {
  readonly text: string;
  /** Data files, relative to the notebook's folder. None makes it a request about the notebook. */
  readonly inputs: readonly string[];
  readonly driver: Driver;
  readonly hints?: Hints;
  /** Answers given ahead, by question key. */
  readonly answers?: Readonly<Record<string, string>>;
}

export interface Scored {
  /** What the scoring cell printed: how many rows, and which of them are less sure. */
  readonly said: string;
  /** The file with the predictions, from the notebook's folder. */
  readonly path: string;
}

/**
 * MUSE for one notebook. An action resolves once the run has come to rest, and never rejects:
 * a failure shows in the view.
 */
export interface Session {
  readonly view: SessionView;
  /** The user's questions and checks, which have listeners of their own. */
  readonly inquiry: Inquiry;
  /** Revisions and rewinds, which have listeners of their own. */
  readonly steering: Steering;
  /** Whether this page is writing to the notebook or a run. */
  readonly busy: boolean;
  subscribe(listener: () => void): () => void;
  /** The cards as they are at this moment. In a long notebook, the view's follow a little later. */
  cards(): readonly Card[];
  /** Resolves once the view's cards and warnings have followed the changes so far. */
  caughtUp(): Promise<void>;
  /** Reads the notebook's traces. Changes nothing, runs nothing and calls no model. */
  load(): Promise<void>;
  /** Reads what other tabs have added since. A failure is left to the next action to report. */
  look(): Promise<void>;
  /** To be called when the notebook has got another name in the same folder. */
  renamed(): void;
  /** To be called before a cell runs: a copy's cells must not write in the original's folder. */
  setApart(): void;
  /** Brings back what the trace holds and the notebook was saved without. */
  catchUp(): Promise<void>;
  trust(): Promise<void>;
  /** Starts a new run with its own folder. */
  start(goal: Goal): Promise<void>;
  /**
   * A follow-up request. During a run, it reaches the agent after the current tool call, or with
   * `interrupt` at once.
   */
  send(text: string, driver: Driver, options?: { readonly interrupt?: boolean }): Promise<void>;
  /** Answers the question that the run waits on, and goes on. */
  answer(value: string): Promise<void>;
  /** Does the analysis again, in place, with these hints added to the earlier ones. */
  correct(hints: Hints): Promise<void>;
  /** Goes on with a paused, stopped or failed run, with another driver if one is given. */
  resume(driver?: Driver): Promise<void>;
  /** Lets the run come to rest after the current tool call. */
  pause(): Promise<void>;
  /** Ends the request and the cell, and any revision under way. */
  stop(): Promise<void>;
  /** Fetches what the probes measured of the cells that a person has run. */
  measure(): Promise<void>;
  /** Dismisses a warning for good, in the notebook's metadata. A null reason brings it back. */
  dismiss(key: string, reason: string | null): void;
  /** Checks again, as after a change of the settings. */
  recheck(): void;
  /** What a review would send where, or undefined if no model is set up. Sends no content. */
  reviewNotice(): Promise<string | undefined>;
  /** Has a model judge the chunks that no run's judge has seen. Show `reviewNotice` first. */
  review(): Promise<void>;
  /** What a report to share holds. Unlike an action, it rejects. */
  dossier(): Promise<Dossier>;
  /** Predicts for a new file, given from the notebook's folder. Unlike an action, it rejects. */
  score(path: string): Promise<Scored>;
  /** Gives up the run without recording a stop, as when the page closes. */
  dispose(): void;
}

export interface Settings {
  /** A run pauses each time that it has used this many more tokens. */
  readonly tokenBudget: number;
  /** The model that words the cards and judges the stages: empty for the default, or `none`. */
  readonly summaryModel: string;
  /** The ids of the rules that are switched off. */
  readonly rulesOff?: readonly string[];
  /** Whether a run pauses after each stage, and after a stage that leaves a new `high` warning. */
  readonly pauseAfterStage?: boolean;
  readonly pauseOnHigh?: boolean;
}

export const DEFAULT_SETTINGS: Required<Omit<Settings, 'rulesOff'>> = {
  tokenBudget: 500_000,
  summaryModel: '',
  pauseAfterStage: false,
  pauseOnHigh: false
};
