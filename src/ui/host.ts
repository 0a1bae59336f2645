import type { IEditorLanguageRegistry } from '@jupyterlab/codemirror';
import type { IRenderMimeRegistry } from '@jupyterlab/rendermime';
import type { TranslationBundle } from '@jupyterlab/translation';
import type { Severity } from '../monitor/rule';
import type { ScratchView } from '../run/inquiry-view';
import type { Session } from '../run/view';
import type { Level, Link } from '../summary/card';
import type { Driver } from '../trace/events';
import type { Anchor } from '../trace/inquiry';
import type { Notebook } from '../workspace/notebook';
import { addAnchors } from './anchors';
import type { Models } from './models';
import type { Store } from './store';

/** A goal that has not been started. `files` are paths from the server's root. */
export interface Draft {
  readonly text: string;
  readonly files: readonly string[];
  /** It is not for the notebook that is open. */
  readonly inNewNotebook?: boolean;
}

export interface ChatState {
  /** The message being written, and its chips. */
  readonly text: string;
  readonly anchors: readonly Anchor[];
  /** How many things the user had started when they folded the chat, or -1 if they opened it. */
  readonly foldedAt?: number;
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
  /** It outlasts a switch to another notebook. */
  readonly chat: Store<ChatState>;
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
  /** The user asked for a warning or the chat on a notebook that would otherwise show the start form. */
  readonly reading?: boolean;
  /** The set-up of models has taken the place of everything else. */
  readonly settingUp?: boolean;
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
  /** The chat has taken the place of the cards. */
  readonly chatLarge?: boolean;
  /** How many rules are switched off. */
  readonly rulesOff?: number;
  /** The control that is to take the keyboard once it is on the page. */
  readonly focus?:
    | 'header'
    | 'models'
    | 'goal'
    | 'request'
    | 'framing'
    | 'reason'
    | 'dismissed'
    | 'question'
    | 'versions'
    | `${'warning' | 'check' | 'revision'} ${string}`;
}

/** What the panel needs from the application around it. No action rejects. */
export interface Host {
  readonly trans: TranslationBundle;
  readonly state: Store<PanelState>;
  readonly models: Models;
  readonly languages: IEditorLanguageRegistry | null;
  /** Joins the calls of one frame into one. Without it, each change is drawn by itself. */
  readonly perFrame?: (listener: () => void) => () => void;
  /** Shows the cells among these links, or else opens the first file. */
  follow(links: readonly Link[]): Promise<void>;
  /** Goes to the next high or medium warning, or of this severity, in the notebook and the panel. */
  nextWarning(severity?: Severity): Promise<void>;
  /** Asks for the user's consent, and then for a model's review. */
  review(): Promise<void>;
  /** Adds a scratch cell's code at the end of the notebook, and does not run it. */
  copyCell(cell: ScratchView): Promise<void>;
  verifyEverything(): Promise<void>;
  /** Downloads the current notebook's report as one HTML file. */
  exportReport(): Promise<void>;
  /** Asks for a file, and has the run's model predict for its rows. */
  scoreFile(): Promise<void>;
  pickFiles(): Promise<void>;
  /** Saves the example in a new folder, and opens it. */
  openExample(): Promise<void>;
  /** Starts the draft in the current notebook, or in a new one. */
  start(driver: Driver): Promise<void>;
}

export function documentOf({ document }: PanelState): NotebookDocument | undefined {
  return document === 'opening' ? undefined : document;
}

export const EMPTY_DRAFT: Draft = { text: '', files: [] };

/** What the form holds: the user's draft, or else the suggestion until the notebook has a run. */
export function draftOf(state: PanelState): Draft {
  const document = documentOf(state);
  const unused = document?.session.view.runs.length === 0;
  return state.draft ?? (unused ? document.suggestion : undefined) ?? EMPTY_DRAFT;
}

/** Adds chips to the message being written, and gives its box the keyboard. */
export function askAbout(
  state: Store<PanelState>,
  { chat }: NotebookDocument,
  anchors: readonly Anchor[]
): void {
  chat.set({ anchors: addAnchors(chat.value.anchors, anchors) });
  state.set({ composing: false, reading: true, focus: 'request' });
}

export function setUpModel(state: Store<PanelState>): void {
  state.set({ settingUp: true, focus: 'models' });
}

export function setLevel(state: Store<PanelState>, level: Level): void {
  state.set({ level, cardLevels: new Map(), chatLarge: false });
}
