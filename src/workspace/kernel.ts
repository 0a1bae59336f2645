import { MuseError, Outage } from '../trace/errors';
import type { Output } from './notebook';

/** A module of `python_kernel_helpers`. It is sent to the kernel the first time that it is called. */
export interface Helper {
  readonly name: string;
  readonly source: string;
  /** The helpers that it imports, other than `masking`, which is always there. */
  readonly imports?: readonly Helper[];
}

/** A helper raised an exception. */
export class HelperError extends MuseError {
  constructor(
    /** The exception's class, such as `FileNotFoundError`. */
    readonly ename: string,
    message: string
  ) {
    super(message);
  }
}

/** The kernel is gone or cannot be used. */
export class KernelLost extends Outage {}

/** As the reason of an abort: stop waiting, but leave the kernel to finish for whoever resumes. */
export const ABANDONED = new MuseError('This page no longer drives the run.');

export interface ExecuteOptions {
  readonly cellId: string;
  /** Aborting interrupts the kernel. The promise still resolves, with what the cell had shown. */
  readonly signal: AbortSignal;
  /** Called with all outputs so far whenever they change. */
  onOutputs(outputs: readonly Output[]): void;
  /** Called at once. The calls that it makes with `signal` travel with the cell, and run after it. */
  afterwards?(): void;
}

export interface Execution {
  readonly status: 'ok' | 'error' | 'interrupted';
  readonly count: number | null;
  readonly outputs: readonly Output[];
}

/** The notebook's live kernel. Its working directory is the notebook's folder. */
export interface Kernel {
  /** Waits for the kernel to start. Throws a MuseError if there is none, or it is not Python. */
  ready(): Promise<void>;
  /** Runs a cell, without stdin. Throws a MuseError if the kernel dies. */
  execute(source: string, options: ExecuteOptions): Promise<Execution>;
  /**
   * Calls a helper's function with keyword arguments, and returns its result. Both travel as JSON,
   * in which NaN and infinities become null. Leaves no name, history or execution count behind.
   */
  call<T>(helper: Helper, name: string, args?: object, signal?: AbortSignal): Promise<T>;
}
