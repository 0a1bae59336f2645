import type { TranslationBundle } from '@jupyterlab/translation';
import type { NotebookDocument, PanelState } from '../ui/host';
import { type Press, waitingFor } from '../ui/presses';
import type { Store } from '../ui/store';
import type { Spot } from './spots';

/** A repair or an approval, which holds its buttons and says what they do. */
const OFFER = '.muse-Repair, .muse-Offer, .muse-Question';
/** It shows inside the offer, which a notification would cover. */
const HINT = 'aria-description';

const offerOf = (button: Element): HTMLElement => button.closest(OFFER)!;
const nextFrame = (): Promise<number> => new Promise(requestAnimationFrame);
const drawn = (): Promise<number> => nextFrame().then(nextFrame);

/** Whether its middle is on the screen, with nothing over it. */
function isInSight(node: Element): boolean {
  const { x, y, width, height } = node.getBoundingClientRect();
  return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}

/**
 * Carries out a command by pressing its button, so that it can do nothing which the user cannot see.
 * If that is out of sight, or one of several, the user is taken to it instead.
 */
export class Pressing {
  constructor(
    private readonly node: HTMLElement,
    private readonly state: Store<PanelState>,
    private readonly trans: TranslationBundle,
    private readonly show: () => Promise<unknown>
  ) {}

  async press(press: Press, { node }: Spot, { session, chat }: NotebookDocument): Promise<void> {
    // The palette hands the keyboard to the notebook as it closes.
    await drawn();
    this.node.querySelector(`:is(${OFFER})[${HINT}]`)?.removeAttribute(HINT);
    const buttons = (): HTMLElement[] => [
      ...this.node.querySelectorAll<HTMLElement>(`[data-muse-press=${press}]`)
    ];
    const own = (): HTMLElement | undefined => buttons().find(one => offerOf(one).contains(node));
    const [only, other] = buttons();
    const meant = own() ?? (only && !other && isInSight(offerOf(only).firstElementChild!) && only);
    if (meant && isInSight(meant)) {
      if (own()) offerOf(meant).focus({ preventScroll: true });
      return meant.click();
    }

    const place = waitingFor(session, press);
    if (!place) return;
    await this.show();
    if (!own()) {
      const inChat = place.startsWith('check ');
      if (inChat) chat.set({ foldedAt: -1 });
      const chatLarge = inChat && this.state.value.chatLarge;
      this.state.set({ composing: false, settingUp: false, chatLarge, focus: place });
    } else if (!own()!.offsetParent) this.state.set({ chatLarge: false });
    await drawn();
    const button =
      own() ?? buttons().find(one => document.activeElement?.contains(one)) ?? buttons()[0];
    if (!button) return;
    const offer = offerOf(button);
    if (press !== 'preview') {
      const hint = this.trans.__('Nothing is done yet. If you mean this, run the command again.');
      offer.setAttribute(HINT, hint);
    }
    // Not the button, which an Enter that is still held down would press.
    offer.focus();
    for (const part of [offer, button]) part.scrollIntoView({ block: 'nearest' });
    if (press === 'preview') button.click();
  }
}
