import type { Driver } from '../trace/events';
import type { Anchor, Outcome, Plan } from '../trace/inquiry';
import type { Approval } from '../verify/bench';
import type { ScratchResult } from '../verify/scratch';
import type { Output } from '../workspace/notebook';

export interface ScratchView {
  readonly title: string;
  readonly code: string;
  readonly status: ScratchResult['status'] | 'running';
  readonly reason?: string;
  readonly outputs: readonly Output[];
  /** The moment that its snapshot shows, such as "after “Train the model”". */
  readonly moment: string;
  /** The isolation in force, in plain words. */
  readonly isolation: string;
}

interface Common {
  readonly id: string;
  /** When it began, in milliseconds since the epoch. */
  readonly time: number;
  /** `choosing` waits for a plan, and `waiting` for the answer to `approval`. */
  readonly status: 'working' | 'choosing' | 'waiting' | 'done' | 'stopped' | 'failed';
  /** What is going on while it works, or why it failed. */
  readonly message?: string;
  readonly approval?: Approval;
  readonly cells: readonly ScratchView[];
  /** How many tokens a model has used for it, counted as for a run's budget. */
  readonly tokens?: number;
  /** Why it could not be stored, and so will be gone after a reload. */
  readonly unkept?: string;
}

export interface QuestionView extends Common {
  readonly kind: 'question';
  readonly text: string;
  readonly anchors: readonly Anchor[];
  /**
   * Markdown, which grows while it streams. A citation is a link to `#muse-cite-N`, where N is a
   * position in `citations`.
   */
  readonly answer: string;
  readonly citations: readonly Outcome['evidence'][number][];
  /** The model's name. Absent for an answer from facts alone. */
  readonly answeredBy?: string;
  /** A change that the user seems to want, which only the data-science agent can make. */
  readonly handOver?: string;
}

export interface VerificationView extends Common {
  readonly kind: 'verification';
  /** Absent for "verify everything". */
  readonly anchor?: Anchor;
  /** What is checked. With no plans and no outcomes: why there is nothing to check. */
  readonly text: string;
  readonly plans: readonly Plan[];
  readonly chosen?: Plan;
  /** One that is `foreign` was stored by someone else, and counts as stale. */
  readonly outcomes: readonly (Outcome & { readonly stale: boolean; readonly foreign?: boolean })[];
}

export type Exchange = QuestionView | VerificationView;

/**
 * The user's questions and checks for one notebook. They go on beside the data-science agent and
 * beside each other. An action resolves once its exchange has come to rest, and never rejects.
 */
export interface Inquiry {
  /** Oldest first. An unchanged exchange keeps its identity, and so does an unchanged list. */
  readonly exchanges: readonly Exchange[];
  subscribe(listener: () => void): () => void;
  /** With no text, asks for an explanation of the anchors. `builtin` answers from facts alone. */
  ask(text: string, anchors: readonly Anchor[], driver: Driver): Promise<void>;
  /** Adds a verification that offers plans. */
  offer(anchor: Anchor): Promise<void>;
  /** Runs one of its plans. If one has run already, this adds another verification. */
  choose(id: string, planId: string): Promise<void>;
  /** Has a model carry out the user's own plan. */
  chooseOwn(id: string, plan: string, driver: Driver): Promise<void>;
  verifyEverything(): Promise<void>;
  approve(id: string, agreed: boolean): void;
  cancel(id: string): void;
  /** Resolves once all that has happened is stored, or is known not to be for now. */
  stored(): Promise<void>;
  /** Looks again at the files that results rest on, as after a save. */
  refresh(): Promise<void>;
}
