import { Notification } from '@jupyterlab/apputils';
import type { NotebookPanel } from '@jupyterlab/notebook';
import type { ScratchView } from '../run/inquiry-view';
import { shorten } from '../summary/words';
import { messageOf, MuseError } from '../trace/errors';
import { randomId } from '../trace/hash';
import type { Revised } from '../trace/steering';
import { askAbout, type NotebookDocument, type PanelState } from '../ui/host';
import type { Store } from '../ui/store';
import { cardsByCell } from '../ui/warnings/select';
import type { Services } from './controller';
import { revealCells } from './links';
import type { Spot } from './spots';
import { Targets, type Target } from './targets';

/** Does something for the user, and tells them if it could not be done. */
export async function orNotify(action: () => Promise<void>): Promise<void> {
  try {
    await action();
  } catch (error) {
    Notification.warning(messageOf(error), { autoClose: 6000 });
  }
}

/** Brings what the user points at, anywhere in JupyterLab, to the chat. No action rejects. */
export class Asking {
  readonly targets: Targets;

  /** `show` opens the panel on a notebook. */
  constructor(
    private readonly services: Services,
    private readonly state: Store<PanelState>,
    private readonly show: (panel: NotebookPanel) => Promise<NotebookDocument>
  ) {
    this.targets = new Targets(services);
  }

  /** With no target, it only goes to the chat. */
  ask(find: () => Target | undefined): Promise<void> {
    return orNotify(async () => {
      const target = find();
      const document = await this.show(target?.panel ?? this.current);
      askAbout(this.state, document, target?.anchors(document) ?? []);
    });
  }

  verify(spot: Spot): Promise<void> {
    return orNotify(async () => {
      const target = this.targets.at(spot, 'verify');
      if (!target) {
        throw new MuseError(
          this.services.trans.__('Select a number in an output, a card or a report first.')
        );
      }
      const document = await this.show(target.panel);
      const { inquiry } = document.session;
      await this.begin(document, () =>
        Promise.all(target.anchors(document).map(anchor => inquiry.offer(anchor)))
      );
    });
  }

  /** Acts on the warning or card at a spot. A cell stands for its card. */
  steer(
    spot: Spot,
    act: (document: NotebookDocument, revised: Revised, cardId: string) => Promise<void>
  ): Promise<void> {
    return orNotify(async () => {
      const target = this.targets.at(spot, 'ask');
      const document = await this.show(target?.panel ?? this.current);
      await document.session.caughtUp();
      const { cards, checks } = document.session.view;
      const [anchor] = target?.anchors(document) ?? [];
      const warning = checks.warnings.find(
        ({ key }) => anchor?.type === 'warning' && key === anchor.key
      );
      const cellId = anchor && 'cellId' in anchor ? anchor.cellId : warning?.cellId;
      const cardId =
        anchor && 'cardId' in anchor ? anchor.cardId : cardsByCell(cards).get(cellId ?? '')?.id;
      if (!cardId) {
        throw new MuseError(this.services.trans.__('Choose a cell, a card or a warning first.'));
      }
      await act(
        document,
        warning ? { type: 'warning', key: warning.key } : { type: 'card', cardId },
        cardId
      );
    });
  }

  verifyEverything(): Promise<void> {
    return orNotify(async () => {
      const document = await this.show(this.current);
      await this.begin(document, () => document.session.inquiry.verifyEverything());
    });
  }

  /** The cell is the user's own from then on: Undo takes it back, and MUSE does not run it. */
  copyCell({ title, code }: ScratchView): Promise<void> {
    return orNotify(async () => {
      const panel = this.current;
      const id = randomId();
      const source = `# ${shorten(title, 200)}\n${code}`;
      panel.context.model.sharedModel.addCell({ id, cell_type: 'code', source });
      await revealCells(this.services, panel, [{ type: 'cell', cellId: id }]);
    });
  }

  private get current(): NotebookPanel {
    const { notebooks, trans } = this.services;
    if (!notebooks.currentWidget) throw new MuseError(trans.__('Open a notebook first.'));
    return notebooks.currentWidget;
  }

  /** Starts a check, and gives it the keyboard as soon as it is in the chat. */
  private async begin(document: NotebookDocument, start: () => Promise<unknown>): Promise<void> {
    const { inquiry } = document.session;
    const earlier = inquiry.exchanges.length;
    const unsubscribe = inquiry.subscribe(() => {
      const added = inquiry.exchanges[earlier];
      if (!added) return;
      unsubscribe();
      this.state.set({ composing: false, focus: `check ${added.id}` });
    });
    await start().finally(unsubscribe);
  }
}
