import type { SkillFile } from '../agent/skills';
import type { PythonParser } from '../dataflow/parser';
import type { Catalog } from '../llm/model';
import type { Aspect, Peeked } from '../trace/peek';
import type { Breathe } from '../trace/slices';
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
  /** The skills that the user and the administrator have added, and those in a notebook's folder. */
  skills(folder: string): Promise<{ own: SkillFile[]; beside: SkillFile[] }>;
  /** The same texts without the secrets that the server knows of. */
  mask(texts: readonly string[]): Promise<string[]>;
  /** Passes a request to the keeper of that kernel's snapshots. */
  relay(kernelId: string, request: object, signal: AbortSignal): AsyncIterable<KeeperEvent>;
}

/** The folder of a kernel that runs on another computer than the server. */
export interface Remote {
  /** Makes a run's folder there. False if another notebook has one of that name. */
  claim(dir: string): Promise<boolean>;
  /** It answers while the kernel is busy. */
  readonly peek: (what: Aspect, path: string) => Promise<Peeked>;
}

/** What JupyterLab or the command line gives a session. */
export interface Host {
  readonly server: Server;
  readonly notebook: Notebook;
  readonly kernel: Kernel;
  readonly files: (signal: AbortSignal) => Files;
  /** Undefined if the kernel shares the server's disk. */
  readonly remote?: () => Promise<Remote | undefined>;
  readonly scratchpad: Scratchpad;
  readonly parser: PythonParser;
  readonly settings: () => Settings;
  /** Whether a person is there to answer questions. */
  readonly attended: boolean;
  /** A page gives this, and its view may then lag a long check. Otherwise the view is always current. */
  readonly breathe?: Breathe;
}
