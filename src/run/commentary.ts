import type { Desk } from '../agent/desk';
import { instructionsFor } from '../agent/skills';
import type { Model } from '../llm/model';
import { judgeChunk } from '../monitor/judge';
import type { Card } from '../summary/card';
import { cellsOf, digestOf } from '../summary/content';
import { needsProse, wordCard } from '../summary/prose';
import { MuseError, messageOf } from '../trace/errors';
import { pipelineStage } from '../trace/stages';
import { NO_USAGE, type StageState } from '../trace/state';
import type { Monitor } from './monitor';

const UNANSWERED = 'It had not answered when the work stopped.';
/** Each has two requests. A browser opens six to a server, and the agent and saving need theirs. */
const STAGES_AT_ONCE = 2;

/** Has a second model word and judge each stage once it is complete, beside the agent. */
export class Commentary {
  private readonly asked = new Set<string>();
  private readonly pending: Promise<void>[] = [];

  constructor(
    private readonly desk: Desk,
    private readonly model: Model,
    private readonly cards: () => readonly Card[],
    private readonly monitor: Monitor
  ) {}

  /** Asks for whatever is due. A failure leaves the card and its warnings as the facts made them. */
  update(): void {
    const state = this.desk.state();
    for (const stage of state.stages) {
      const attempt = `${stage.id} ${stage.seq}`;
      if (stage.status !== 'done' || stage.unneeded || this.asked.has(attempt)) continue;
      this.asked.add(attempt);
      this.pending.push(this.comment(stage, this.pending.at(-STAGES_AT_ONCE)));
    }
  }

  async settled(): Promise<void> {
    await Promise.all(this.pending);
  }

  private async comment(stage: StageState, before?: Promise<void>): Promise<void> {
    if (before) await before;
    const { id, stages } = this.desk.state();
    // It may have been begun again meanwhile.
    if (!stages.some(now => now.seq === stage.seq && now.status === 'done')) return;
    const card = this.cards().find(card => card.run === id && card.stage === stage.id);
    if (card?.cellIds.length) await Promise.allSettled([this.word(card), this.judge(card, stage)]);
  }

  private async word(card: Card): Promise<void> {
    const { desk, model } = this;
    const cells = desk.notebook.cells();
    if (!needsProse(card, cells, desk.state())) return;
    const event = await wordCard(model, card, cells, desk.state().goal, desk.signal);
    if (event) desk.record('muse', event);
  }

  private async judge(card: Card, stage: StageState): Promise<void> {
    const { desk, model } = this;
    const chunk = await this.monitor.chunk(card);
    const digest = digestOf(card, cellsOf(card, chunk.cells));
    if (stage.judgement?.digest === digest && !stage.judgement.failure) return;
    const skill = (await desk.skills()).get(pipelineStage(stage.id)?.skill ?? '');
    const { chat, hints, reports } = desk.state();
    // The first is the goal, and a later one may have changed it.
    const goal = chat.flatMap(({ from, text }) => (from === 'user' ? text : [])).join('\nLater: ');
    const report = reports.get(pipelineStage(stage.id)?.report ?? '');
    const verdict = await judgeChunk(
      model,
      { ...chunk, goal, hints, skill: skill && instructionsFor(stage.id, skill), report },
      desk.signal
    ).catch((error: unknown) => ({
      opinions: [],
      usage: NO_USAGE,
      failure: desk.signal.aborted && !(error instanceof MuseError) ? UNANSWERED : messageOf(error)
    }));
    const { provider, id } = model.info;
    desk.record('muse', {
      type: 'judgement',
      stage: stage.id,
      digest,
      model: { provider, id },
      ...verdict
    });
  }
}
