import { MimeData } from '@lumino/coreutils';
import { Drag } from '@lumino/dragdrop';
import type { Anchor } from '../trace/inquiry';
import { ANCHOR } from './drops';
import { anchoredAt } from './targets';

/** How far beyond its line the pointer goes, in pixels, before selecting turns into dragging. */
const SLACK = 10;

function start(anchor: Anchor, { clientX, clientY }: MouseEvent): void {
  const mimeData = new MimeData();
  mimeData.setData(ANCHOR, anchor);
  const dragImage = document.createElement('div');
  dragImage.className = 'muse-DragImage';
  dragImage.textContent = anchor.label;
  // The browser goes on selecting for as long as the button is down.
  const unselect = (): void => window.getSelection()?.removeAllRanges();
  unselect();
  const drag = new Drag({ mimeData, dragImage, supportedActions: 'copy', proposedAction: 'copy' });
  void drag.start(clientX, clientY).then(unselect);
}

/**
 * Lets the panel's cards, lines and warnings be dragged. Their text can still be selected, since a
 * drag starts only once the pointer has left the part that was pressed.
 */
export function offerDrags(node: HTMLElement): void {
  node.addEventListener('mousedown', press => {
    const target = press.target as Element;
    const found = anchoredAt(target);
    const onScrollBar =
      target.clientWidth > 0 &&
      (press.offsetX > target.clientWidth || press.offsetY > target.clientHeight);
    if (!found || press.button !== 0 || onScrollBar || target.closest('textarea')) return;

    const held = new AbortController();
    const options = { capture: true, signal: held.signal };
    const onMove = (move: MouseEvent): void => {
      const { top, right, bottom, left } = found.element.getBoundingClientRect();
      const { clientX: x, clientY: y, buttons } = move;
      // A selection is often begun or ended well to the side of its text.
      const beyond = Math.max(top - y, y - bottom, (left - x) / 6, (x - right) / 6);
      if (buttons === 1 && beyond <= SLACK) return;
      held.abort();
      if (buttons === 1) start(found.anchor, move);
    };
    document.addEventListener('mousemove', onMove, options);
    document.addEventListener('mouseup', () => held.abort(), options);
    // The browser's own drag, of selected text or a picture, would take the pointer away.
    document.addEventListener('dragstart', event => event.preventDefault(), options);
  });
}
