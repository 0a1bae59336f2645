import type { Notebook as NotebookWidget } from '@jupyterlab/notebook';

const STEADY = 'muse-mod-steady';
/** Cells and outputs take their final height some time after they are added. */
const SETTLING_MS = 3000;
const timers = new WeakMap<NotebookWidget, number>();

/**
 * Keeps what the user is looking at in place while cells above it change. JupyterLab lets the
 * browser anchor the scroll to the active cell only; for a while, any cell in view may serve.
 */
export function holdScroll(view: NotebookWidget): void {
  view.addClass(STEADY);
  window.clearTimeout(timers.get(view));
  timers.set(
    view,
    window.setTimeout(() => view.removeClass(STEADY), SETTLING_MS)
  );
}

/** Browsers anchor nothing at the very top, where a new cell would push the editor out of view. */
export function beforeInsert(view: NotebookWidget, index: number): void {
  const { outerNode, mode, activeCellIndex } = view;
  // A new notebook opens in edit mode on its blank cell, which nobody is typing in.
  const typing = mode === 'edit' && view.activeCell?.model.sharedModel.getSource();
  if (typing && index <= activeCellIndex && outerNode.scrollTop === 0) {
    outerNode.scrollTop = 1;
  }
}

/** When the active cell goes, JupyterLab makes the first one active, and edits it in edit mode. */
export function beforeRemove(view: NotebookWidget, index: number): void {
  if (index !== view.activeCellIndex) return;
  view.mode = 'command';
  view.activeCellIndex = index > 0 ? index - 1 : 1;
}
