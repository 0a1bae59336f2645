import type { Selection } from '../trace/inquiry';
import { elementOf, selectionOf } from './selection';

/** Where the user is pointing, and the text that was selected at that moment. */
export interface Spot {
  readonly node: Element;
  readonly selected?: { readonly node: Element; readonly selection: Selection };
}

const MENUS = '.lm-Menu, .lm-MenuBar, .lm-CommandPalette, .jp-ModalCommandPalette';

function spotOf(node: Element, range: Range | undefined): Spot {
  const selection = range && selectionOf(range);
  return { node, selected: selection && { node: elementOf(range.startContainer), selection } };
}

function selectedRange(): Range | undefined {
  const selection = window.getSelection();
  return selection?.isCollapsed === false ? selection.getRangeAt(0).cloneRange() : undefined;
}

/** Remembers the user's place, which a menu or the palette takes away before its command runs. */
export class Spots {
  private clicked?: Spot;
  private node: Element = document.body;
  private range?: Range;

  constructor() {
    const onNode = (type: string, note: (node: Element) => void): void => {
      const listener = ({ target }: Event): void => {
        if (target instanceof Element && !target.closest(MENUS)) note(target);
      };
      document.addEventListener(type, listener, true);
    };
    onNode('contextmenu', node => (this.clicked = spotOf(node, selectedRange())));
    for (const type of ['keydown', 'pointerdown']) onNode(type, () => (this.clicked = undefined));
    onNode('focusin', node => (this.node = node));
    // A press moves the keyboard to some ancestor, which says less than what was pressed.
    let pressed = this.node;
    onNode('pointerdown', node => (pressed = node));
    onNode('pointerup', () => (this.node = pressed));
    document.addEventListener('selectionchange', () => this.noteRange());
  }

  /** Where the context menu has just been opened, or else where the user last was. */
  get current(): Spot {
    this.noteRange();
    return this.clicked ?? spotOf(this.node, this.range);
  }

  private noteRange(): void {
    if (!document.activeElement?.closest(MENUS)) this.range = selectedRange();
  }
}
