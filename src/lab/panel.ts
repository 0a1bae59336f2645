import type { TranslationBundle } from '@jupyterlab/translation';
import { LabIcon, SidePanel } from '@jupyterlab/ui-components';
import { MessageLoop } from '@lumino/messaging';
import { Panel, Widget } from '@lumino/widgets';
import svgstr from '../../style/muse.svg';
import { messageOf } from '../trace/errors';
import type { Controller } from './controller';

export const museIcon = new LabIcon({ name: 'jupyterlab-muse:icon', svgstr });

/** A side bar starts at 250 px, which fits, but leaves four words to a line. */
const COMFORTABLE_WIDTH = 'min(380px, 28vw)';

/** The side panel. It is empty until it first shows. */
export class MusePanel extends SidePanel {
  /** Absent until it has loaded. */
  controller?: Controller;
  private widened = false;
  private loading?: Promise<Controller>;

  constructor(
    private readonly trans: TranslationBundle,
    private readonly create: () => Promise<Controller>
  ) {
    super({ content: new Panel() });
    this.id = 'muse-panel';
    this.addClass('muse-Panel');
    this.title.icon = museIcon;
    this.title.caption = trans.__('MUSE');
    this.content.node.setAttribute('aria-label', trans.__('MUSE'));
    this.content.node.tabIndex = -1;
  }

  load(): Promise<Controller> {
    return (this.loading ??= this.create().then(
      controller => {
        this.controller = controller;
        this.content.node.replaceChildren();
        this.addWidget(controller.widget);
        controller.setVisible(this.isVisible);
        return controller;
      },
      error => {
        this.loading = undefined;
        this.content.node.textContent = this.trans.__(
          'MUSE could not load (%1). Reload the page to try again.',
          messageOf(error)
        );
        throw error;
      }
    ));
  }

  protected override onAfterShow(): void {
    if (this.controller) this.controller.setVisible(true);
    else void this.load();
  }

  protected override onAfterAttach(): void {
    if (this.isVisible) this.onAfterShow();
  }

  protected override onAfterHide(): void {
    this.controller?.setVisible(false);
  }

  protected override onActivateRequest(): void {
    if (!this.node.contains(document.activeElement)) this.content.node.focus();
    if (!this.widened) this.widen();
  }

  /** The shell has no way to set a width, but keeps one that a minimum once forced. */
  private widen(): void {
    this.widened = true;
    const fitTo = (minWidth: string): void => {
      this.node.style.minWidth = minWidth;
      if (this.parent) MessageLoop.sendMessage(this.parent, Widget.Msg.FitRequest);
    };
    fitTo(COMFORTABLE_WIDTH);
    requestAnimationFrame(() => requestAnimationFrame(() => fitTo('')));
  }
}
