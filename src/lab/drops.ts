import type { Cell } from '@jupyterlab/cells';
import type { TranslationBundle } from '@jupyterlab/translation';
import type { Drag } from '@lumino/dragdrop';
import type { Anchor } from '../trace/inquiry';
import { mayBeData } from './data-names';

/** The paths in a drag from JupyterLab's file browser. */
const CONTENTS = 'application/x-jupyter-icontents';
/** The widgets in a drag from a notebook. Only a notebook that they are dropped on moves them. */
const CELLS = 'internal:cells';
export const ANCHOR = 'application/x-muse-anchor';

interface Receiver {
  data(paths: readonly string[]): void;
  uploads(files: readonly File[]): void;
  askFiles(paths: readonly string[]): void;
  askCells(cells: readonly Cell[]): void;
  ask(anchor: Anchor): void;
}

/** What a drop would do, and the words that say so. */
interface Landing {
  readonly hint: string;
  drop(): void;
}

/** Lets things be dropped on the panel: data to analyse, and anything else to ask about. */
export function acceptDrops(node: HTMLElement, trans: TranslationBundle, receiver: Receiver): void {
  const toAsk = trans.__('Drop to ask about it');
  const toAnalyse = trans.__('Drop to analyse this data');
  const landingOf = ({ mimeData, target }: Drag.Event): Landing | undefined => {
    const inChat = (target as Element).closest('.muse-Chat, .muse-Composer');
    if (mimeData.hasData(CELLS)) {
      return { hint: toAsk, drop: () => receiver.askCells(mimeData.getData(CELLS)) };
    }
    // Letting go among the cards is the way to give up a drag that began there.
    if (mimeData.hasData(ANCHOR)) {
      return inChat
        ? { hint: toAsk, drop: () => receiver.ask(mimeData.getData(ANCHOR)) }
        : { hint: trans.__('Drop it on the chat below'), drop: () => undefined };
    }
    if (!mimeData.hasData(CONTENTS)) return undefined;
    const paths = mimeData.getData(CONTENTS) as string[];
    const chatShows = node.querySelector('.muse-Composer');
    if (inChat || (chatShows && !paths.some(mayBeData))) {
      return { hint: toAsk, drop: () => receiver.askFiles(paths) };
    }
    const hint = chatShows
      ? trans.__('Drop to analyse this data. To ask about it, drop it on the chat below.')
      : toAnalyse;
    return { hint, drop: () => receiver.data(paths) };
  };
  const show = (hint?: string): void => {
    if (hint) node.dataset.dropHint = hint;
    else delete node.dataset.dropHint;
  };
  const take = (event: Event, { hint, drop }: Landing): void => {
    event.preventDefault();
    event.stopPropagation();
    const dropped = event.type.endsWith('drop');
    show(dropped ? undefined : hint);
    if (dropped) drop();
  };
  for (const type of ['lm-dragenter', 'lm-dragover', 'lm-drop']) {
    node.addEventListener(type, event => {
      const drag = event as Drag.Event;
      const landing = landingOf(drag);
      if (!landing) return;
      // The file browser offers only "move", and leaves the moving to whoever takes the drop.
      drag.dropAction = drag.supportedActions === 'move' ? 'move' : 'copy';
      take(drag, landing);
    });
  }
  for (const type of ['dragenter', 'dragover', 'drop'] as const) {
    node.addEventListener(type, event => {
      const { dataTransfer } = event;
      if (!dataTransfer?.types.includes('Files')) return;
      take(event, { hint: toAnalyse, drop: () => receiver.uploads([...dataTransfer.files]) });
    });
  }
  for (const type of ['lm-dragleave', 'dragleave']) node.addEventListener(type, () => show());
}
