import type { IEditorLanguageRegistry } from '@jupyterlab/codemirror';
import type { IRenderMimeRegistry } from '@jupyterlab/rendermime';
import type { TranslationBundle } from '@jupyterlab/translation';
import type { Session } from '../run/view';
import type { Level, Link } from '../summary/card';
import type { Driver } from '../trace/events';
import type { Notebook } from '../workspace/notebook';
import type { Models } from './models';
import type { Store } from './store';

/** A goal that has not been started. `files` are paths from the server's root. */
export interface Draft {
  readonly text: string;
  readonly files: readonly string[];
}

/** An open notebook, as the panel sees it. */
export interface NotebookDocument {
  readonly id: string;
  readonly session: Session;
  readonly notebook: Notebook;
  /** Resolves relative links from the notebook's folder. */
  readonly rendermime: IRenderMimeRegistry;
  /** The goal that the notebook's author proposes. */
  readonly suggestion?: Draft;
  /** The follow-up request being typed, which outlasts a switch to another notebook. */
  readonly request: Store<{ readonly text: string }>;
}

export interface PanelState {
  readonly visible: boolean;
  readonly document?: NotebookDocument | 'opening';
  readonly notebookName?: string;
  readonly activeCellId?: string;
  readonly level: Level;
  /** The cards that differ from `level`. */
  readonly cardLevels: ReadonlyMap<string, Level>;
  /** The user asked for the start form on a notebook that has something else to show. */
  readonly composing?: boolean;
  /** The user asked for a warning on a notebook that would otherwise show the start form. */
  readonly reading?: boolean;
  /** Absent until the user edits the form. */
  readonly draft?: Draft;
  readonly correcting?: boolean;
  /** What the form waits for, such as an upload. */
  readonly busy?: string;
  /** Why the form's last action failed. */
  readonly formProblem?: string;
  /** The card whose warnings stay open. */
  readonly pinnedCard?: string;
  /** The reason being typed. It is kept here to outlast a check during which its warning is gone. */
  readonly dismissing?: { readonly key: string; readonly reason: string };
  /** How many rules are switched off. */
  readonly rulesOff?: number;
  /** The control that is to take the keyboard once it is on the page. */
  readonly focus?: 'goal' | 'request' | 'framing' | 'reason' | 'dismissed' | `warning ${string}`;
}

/** What the panel needs from the application around it. No action rejects. */
export interface Host {
  readonly trans: TranslationBundle;
  readonly state: Store<PanelState>;
  readonly models: Models;
  readonly languages: IEditorLanguageRegistry | null;
  /** Shows the cells among these links, or else opens the first file. */
  follow(links: readonly Link[]): Promise<void>;
  /** Goes to the next high or medium warning, in the notebook and in the panel. */
  nextWarning(): Promise<void>;
  /** Asks for the user's consent, and then for a model's review. */
  review(): Promise<void>;
  pickFiles(): Promise<void>;
  /** Starts the draft in the current notebook, or in a new one if none is open. */
  start(driver: Driver): Promise<void>;
}

export function documentOf({ document }: PanelState): NotebookDocument | undefined {
  return document === 'opening' ? undefined : document;
}

const EMPTY: Draft = { text: '', files: [] };

/** What the form holds: the user's draft, or else the suggestion until the notebook has a run. */
export function draftOf(state: PanelState): Draft {
  const document = documentOf(state);
  const unused = document?.session.view.runs.length === 0;
  return state.draft ?? (unused ? document.suggestion : undefined) ?? EMPTY;
}

export function setLevel(state: Store<PanelState>, level: Level): void {
  state.set({ level, cardLevels: new Map() });
}
