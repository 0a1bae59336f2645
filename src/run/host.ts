import type { SkillFile } from '../agent/skills';
import type { PythonParser } from '../dataflow/parser';
import type { Catalog } from '../llm/model';
import type { TraceStore } from '../trace/store';
import type { Scratchpad } from '../verify/scratch';
import type { KeeperEvent } from '../verify/scratch-link';
import type { Files } from '../workspace/files';
import type { Kernel } from '../workspace/kernel';
import type { Notebook } from '../workspace/notebook';
import type { Settings } from './view';

export interface Server {
  readonly catalog: Catalog;
  /** `folder` gives the run's folder from the server's root. Each store is a writer of its own. */
  store(folder: () => string): TraceStore;
  /** Whether there is a notebook at this path from the server's root, and it names this run. */
  namesRun(path: string, run: string): Promise<boolean>;
  /** The skills that the user and the administrator have added. */
  skills(): Promise<SkillFile[]>;
  /** Passes a request to the keeper of that kernel's snapshots. */
  relay(kernelId: string, request: object, signal: AbortSignal): AsyncIterable<KeeperEvent>;
}

/** What JupyterLab or the command line gives a session. */
export interface Host {
  readonly server: Server;
  readonly notebook: Notebook;
  readonly kernel: Kernel;
  readonly files: (signal: AbortSignal) => Files;
  readonly scratchpad: Scratchpad;
  readonly parser: PythonParser;
  readonly settings: () => Settings;
  /** Whether a person is there to answer questions. */
  readonly attended: boolean;
}
