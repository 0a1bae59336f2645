import type { Driver, Hints } from '../trace/events';
import type { Diff, Figure, Preview, Repair, Revised } from '../trace/steering';
import type { Approval } from '../verify/bench';

export interface RevisionView {
  readonly id: string;
  /** When it began, in milliseconds since the epoch. */
  readonly time: number;
  readonly revised: Revised;
  /** The card that it shows on. */
  readonly cardId: string;
  /** What is being revised, in plain words. */
  readonly text: string;
  /** `queued` waits for an earlier revision, and `waiting` for the answer to `approval`. */
  readonly status:
    | 'choosing'
    | 'previewing'
    | 'waiting'
    | 'queued'
    | 'applying'
    | 'applied'
    | 'undone'
    | 'stopped'
    | 'failed';
  /** What is going on, or what went wrong. A failed preview leaves it `choosing`, with a message. */
  readonly message?: string;
  /** Another tab is applying it, and only that one can stop it. */
  readonly elsewhere?: true;
  readonly approval?: Approval;
  /** Up to three, and then the user's own. */
  readonly repairs: readonly (Repair & {
    readonly preview?: Preview;
    readonly canPreview: boolean;
    /** All that the agent is told: the step, its position, the warning, its evidence, the intent. */
    readonly handOff?: string;
  })[];
  readonly chosen?: string;
  /** The version from before it was applied. Going back to that undoes it. */
  readonly undo?: string;
  readonly result?: {
    /** Absent unless a warning was revised. */
    readonly warningGone?: boolean;
    readonly before: readonly Figure[];
    readonly after: readonly Figure[];
  };
}

/** The notebook as it was before a revision or a rewind changed it. */
export interface VersionView {
  readonly id: string;
  readonly time: number;
  /** Such as "Before “Leave out ‘casual’”". */
  readonly title: string;
  readonly figures: readonly Figure[];
}

export interface SteeringView {
  /** Oldest first. */
  readonly revisions: readonly RevisionView[];
  readonly versions: readonly VersionView[];
  /** The cells whose outputs a revision under way, or one that stopped half way, has outdated. */
  readonly staleCellIds: readonly string[];
  /** The latest rewind or return to a version: how it goes, or what had to be run again. */
  readonly moving?: {
    readonly status: 'working' | 'done' | 'failed';
    readonly message: string;
    readonly undo?: string;
    readonly elsewhere?: true;
  };
}

/** Revisions and rewinds of one notebook. An action resolves once at rest, and never rejects. */
export interface Steering {
  /** A new object after each change. */
  readonly view: SteeringView;
  subscribe(listener: () => void): () => void;
  /** Adds a revision that offers repairs. With a model, they include what only a model can do. */
  offer(revised: Revised, driver: Driver): Promise<void>;
  /** Adds the user's own repair to those offered: words for a model, or the analyst's decisions. */
  propose(id: string, own: { readonly intent: string } | { readonly hints: Hints }): Promise<void>;
  preview(id: string, repairId: string): Promise<void>;
  apply(id: string, repairId: string, driver: Driver): Promise<void>;
  approve(id: string, agreed: boolean): void;
  /** Stops what it is doing. One that is only offered goes away. */
  cancel(id: string): void;
  /** Goes back to just before this card's stage. */
  rewind(cardId: string): Promise<void>;
  goTo(versionId: string): Promise<void>;
  /** How the cells of a version differ from the present ones. */
  diff(versionId: string): Promise<readonly Diff[]>;
}
