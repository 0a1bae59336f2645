import type { PythonParser } from '../dataflow/parser';
import type { Subject } from '../monitor/subject';
import type { Warning } from '../monitor/warning';
import type { Card } from '../summary/card';
import type { Notebook } from '../workspace/notebook';
import type { Scratchpad, ScratchOptions, ScratchResult, Snapshot } from './scratch';

/** What the user is asked before MUSE goes on. */
export interface Approval {
  /**
   * `replay` runs the notebook's cells again. `files` is code that the host cannot confine.
   * `reading` is of credentials, or by a program that cannot be watched.
   */
  readonly topic: 'consent' | 'replay' | 'files' | 'network' | 'reading';
  readonly text: string;
}

/** The user did not agree. The message says what was not done. */
export class Declined extends Error {}

export interface ScratchCell extends Pick<ScratchOptions, 'prepare' | 'needs' | 'seconds'> {
  /** What it does, in plain words. */
  readonly title: string;
  readonly code: string;
  /** Only MUSE's own code runs unasked where the host cannot protect the user's files. */
  readonly author: 'muse' | 'model';
}

/** What one question or check works with. Nothing here can change the notebook. */
export interface Bench {
  readonly notebook: Pick<Notebook, 'path' | 'language' | 'cells' | 'cell'>;
  readonly parser: PythonParser;
  readonly signal: AbortSignal;
  readonly scratchpad: Scratchpad;
  /** The parsed cells, their dataflow and the runs, as they now stand. */
  subject(): Subject;
  cards(): readonly Card[];
  /** Dismissed ones included. */
  warnings(): readonly Warning[];
  /**
   * A text file as it now stands, by its path from the notebook's folder, or undefined if there is
   * none. It answers while the kernel is busy. Throws a MuseError if it is too large or no text.
   */
  readText(path: string): Promise<string | undefined>;
  /** The hash of a file of any size, as this bench first saw it. Empty if there is none. */
  fileHash(path: string): Promise<string>;
  /** Says what is going on, in a few words. */
  show(doing: string): void;
  /** Waits for the user, and throws `Declined` unless they agree. */
  approve(approval: Approval): Promise<void>;
  /**
   * Runs a scratch cell where the user can see it, with the moment that its snapshot shows. It asks
   * first where the isolation calls for that, and asks and tries again if the network was needed,
   * or if a model's code would read credentials or start a program.
   */
  run(snapshot: Snapshot, cell: ScratchCell): Promise<ScratchResult>;
}
