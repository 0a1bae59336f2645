import { Notification } from '@jupyterlab/apputils';
import type { TranslationBundle } from '@jupyterlab/translation';
import type { NotebookDocument, PanelState } from '../ui/host';
import { type Press, waitingFor } from '../ui/presses';
import type { Store } from '../ui/store';
import type { Spot } from './spots';

/** A repair or an approval, which holds its buttons and says what they do. */
const OFFER = '.muse-Repair, .muse-Offer, .muse-Question';

const offerOf = (button: Element): HTMLElement => button.closest(OFFER)!;
const nextFrame = (): Promise<number> => new Promise(requestAnimationFrame);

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
  private notice?: string;

  constructor(
    private readonly node: HTMLElement,
    private readonly state: Store<PanelState>,
    private readonly trans: TranslationBundle,
    private readonly show: () => Promise<unknown>
  ) {}

  async press(press: Press, { node }: Spot, { session, chat }: NotebookDocument): Promise<void> {
    // Its toast may lie over the button.
    if (this.notice) Notification.dismiss(this.notice);
    const buttons = (): HTMLElement[] => [
      ...this.node.querySelectorAll<HTMLElement>(`[data-muse-press=${press}]`)
    ];
    const own = (): HTMLElement | undefined => buttons().find(one => offerOf(one).contains(node));
    const [only, other] = buttons();
    const meant = own() ?? (only && !other && isInSight(offerOf(only).firstElementChild!) && only);
    if (meant && isInSight(meant)) return meant.click();

    const place = waitingFor(session, press);
    if (!place) return;
    await this.show();
    if (!own()) {
      const inChat = place.startsWith('check ');
      if (inChat) chat.set({ foldedAt: -1 });
      const chatLarge = inChat && this.state.value.chatLarge;
      this.state.set({ composing: false, settingUp: false, chatLarge, focus: place });
    } else if (!own()!.offsetParent) this.state.set({ chatLarge: false });
    await nextFrame().then(nextFrame);
    const button =
      own() ?? buttons().find(one => document.activeElement?.contains(one)) ?? buttons()[0];
    if (!button) return;
    // Not the button, which an Enter that is still held down would press.
    offerOf(button).focus();
    offerOf(button).scrollIntoView({ block: 'nearest' });
    button.scrollIntoView({ block: 'nearest' });
    if (press === 'preview') return button.click();
    this.notice = Notification.info(
      this.trans.__('Nothing has been done yet. If you mean this one, run the command again.'),
      { autoClose: 6000 }
    );
  }
}
