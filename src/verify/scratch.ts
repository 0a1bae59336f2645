import type { Helper } from '../workspace/kernel';
import type { Output } from '../workspace/notebook';

/** A cell that a kernel ran. `hash` is `hashText` of its source. */
export interface Ran {
  /** Null if it ran before MUSE was watching, or came from a console. */
  readonly cellId: string | null;
  readonly hash: string;
  readonly count: number | null;
  /** Null if that is not known. */
  readonly ok: boolean | null;
  /** Milliseconds since the epoch on the kernel's clock, or null if that is not known. */
  readonly endedAt: number | null;
}

/** What the host enforces on a scratch cell. */
export interface Isolation {
  /** Whether no means of writing can change the user's files. */
  readonly files: boolean;
  /** Whether the network is out of reach unless it is allowed. */
  readonly network: boolean;
  /** One or two plain sentences on what is in force, for the user. */
  readonly text: string;
}

/** The variables as they were at one moment. Nothing that runs from it changes it. */
export interface Snapshot {
  readonly id: string;
  readonly takenAt: number;
  /** All that had run by then, oldest first, including what ran before MUSE was watching. */
  readonly history: readonly Ran[];
  /** Whether it was made by running cells again, and not taken from the live kernel. */
  readonly rebuilt: boolean;
  readonly isolation: Isolation;
}

/** A helper's function, called with keyword arguments where the scratch code is about to run. */
export interface Preparation {
  readonly helper: Helper;
  readonly name: string;
  readonly args?: object;
}

export interface ScratchOptions {
  readonly signal: AbortSignal;
  /** Called with all outputs so far whenever they change. */
  onOutputs?(outputs: readonly Output[]): void;
  /** Runs first, unseen. It can reach the variables as `get_ipython().user_ns`, and add to them. */
  readonly prepare?: Preparation;
  /** The variables that the code uses. Where fork cannot be used, only these are copied over. */
  readonly needs?: readonly string[];
  /** Only after the user has agreed. */
  readonly network?: boolean;
  /** The time limit, if not the default. */
  readonly seconds?: number;
}

export interface ScratchResult {
  /** `stopped`: a limit, a crash or a call of `input()` ended it. `blocked`: it tried the network. */
  readonly status: 'ok' | 'error' | 'stopped' | 'blocked';
  /** Unless it is `ok`: why, in plain words. */
  readonly reason?: string;
  /** Capped in size, with secrets masked, and inert. */
  readonly outputs: readonly Output[];
  /** The last expression as JSON data, if it is small. What the code prints never gets in here. */
  readonly value?: unknown;
  /** What `prepare` returned. */
  readonly prepared?: unknown;
}

export interface Replay {
  /** Where to start. Without it the start is a fresh Python process in the notebook's folder. */
  readonly from?: Snapshot;
  readonly cells: readonly { readonly id: string; readonly source: string }[];
  /** Called as each cell starts. */
  onCell?(id: string): void;
}

/** `snapshot` is absent unless every cell ran well. `cells` ends with the one that did not. */
export interface Rebuilt {
  readonly snapshot?: Snapshot;
  readonly cells: readonly (ScratchResult & { readonly id: string })[];
}

/**
 * Runs code beside one notebook's kernel, and never in it. A method throws a MuseError if there is
 * no kernel or the snapshot is gone, and the signal's reason once that is aborted.
 */
export interface Scratchpad {
  /** Queues a snapshot behind whatever the kernel has been sent, and does not wait for it or fail. */
  mark(): Promise<void>;
  /** Whether a cell is running. A helper's brief call does not count. */
  isBusy(signal: AbortSignal): Promise<boolean>;
  /** The same object for as long as the kernel is given nothing to do. Undefined unless it is idle. */
  lull(): Promise<object | undefined>;
  /** The live kernel's snapshots, oldest first. It answers while the kernel is busy. */
  snapshots(signal: AbortSignal): Promise<Snapshot[]>;
  /**
   * The variables as they are now if the kernel is idle, and else the latest snapshot. If there is
   * none, it waits for the kernel.
   */
  latest(signal: AbortSignal): Promise<Snapshot>;
  /** Has a copy of the snapshot wait a while for the next scratch cell, which then starts sooner. */
  expect(snapshot: Snapshot, signal: AbortSignal): Promise<void>;
  /** Runs one scratch cell in a fresh copy of a snapshot. */
  run(snapshot: Snapshot, code: string, options: ScratchOptions): Promise<ScratchResult>;
  /** Runs cells in a separate kernel. The files that they write are seen only from its snapshot. */
  rebuild(replay: Replay, options: Omit<ScratchOptions, 'onOutputs'>): Promise<Rebuilt>;
  /** Frees a rebuilt snapshot. */
  release(snapshot: Snapshot): Promise<void>;
}
