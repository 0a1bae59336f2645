import type { Desk } from '../agent/desk';
import type { Model } from '../llm/model';
import type { Card } from '../summary/card';
import { needsProse, wordCard } from '../summary/prose';

/** Has a model word each stage's card once the stage has ended, beside the agent. */
export class Wording {
  private readonly asked = new Set<string>();
  private readonly pending: Promise<void>[] = [];

  constructor(
    private readonly desk: Desk,
    private readonly model: Model,
    private readonly cards: () => readonly Card[]
  ) {}

  /** Asks for whatever is due. A failure leaves the card as the facts made it. */
  update(): void {
    const { desk } = this;
    const state = desk.state();
    const due = state.stages.filter(
      ({ id, seq, status }) => status === 'done' && !this.asked.has(`${id} ${seq}`)
    );
    for (const { id, seq } of due) {
      this.asked.add(`${id} ${seq}`);
      const card = this.cards().find(({ run, stage }) => run === state.id && stage === id);
      const cells = desk.notebook.cells();
      if (!card || !needsProse(card, cells, state)) continue;
      this.pending.push(
        wordCard(this.model, card, cells, state.goal, desk.signal)
          .then(event => event && desk.record('muse', event))
          .catch(() => undefined)
      );
    }
  }

  async settled(): Promise<void> {
    await Promise.all(this.pending);
  }
}
