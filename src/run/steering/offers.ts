import type { Warning } from '../../monitor/warning';
import { CODE_REPAIRER } from '../../steer/code';
import { analystRepairer } from '../../steer/decisions';
import { figuresOf } from '../../steer/figures';
import { handOff } from '../../steer/hand-off';
import type { Repairer } from '../../steer/repairer';
import type { Card } from '../../summary/card';
import { MuseError } from '../../trace/errors';
import { scoresTest } from '../../trace/revisions';
import { pipelineStage } from '../../trace/stages';
import type { Repair, Revised } from '../../trace/steering';
import type { Surroundings } from '../inquiry/archive';
import type { Run } from '../run';

/** What a revision is about, as it was when the user chose it. */
export interface Target {
  readonly card: Card;
  readonly warning?: Warning;
  /** The card's stage, if the last run can do it again. */
  readonly stage?: string;
  /** Whether the built-in analyst wrote the step. */
  readonly byAnalyst: boolean;
  readonly repairer: Repairer;
}

export const lastRun = ({ runs }: Surroundings): Run | undefined =>
  runs().findLast(({ log }) => log.state);

/** Whether the built-in analyst wrote the stage. Its tool calls are in no model's reply. */
function isAnalysts({ log }: Run, stage: string): boolean {
  const { cells, driver } = log.state!;
  const steps = [...cells.values()].filter(({ tag }) => tag.stage === stage && tag.role === 'step');
  if (steps.length === 0) return driver === 'builtin';
  return !log.events.some(
    event =>
      event.type === 'reply' &&
      event.calls.some(call => steps.some(step => step.callId === call.id))
  );
}

export function targetOf(around: Surroundings, revised: Revised): Target {
  const warning = around.monitor.everyWarning.find(
    ({ key }) => revised.type === 'warning' && key === revised.key
  );
  const card = around
    .cards()
    .find(({ id, cellIds }) =>
      revised.type === 'card' ? id === revised.cardId : cellIds.includes(warning?.cellId ?? '')
    );
  if (!card) {
    throw new MuseError(`That ${revised.type === 'card' ? 'step' : 'warning'} is no longer there.`);
  }
  const run = lastRun(around);
  const stage = run && card.run === run.id ? pipelineStage(card.stage ?? '')?.id : undefined;
  const isPersons = warning && !around.host.notebook.cell(warning.cellId)?.muse;
  const byAnalyst = stage !== undefined && !isPersons && isAnalysts(run!, stage);
  const repairer = byAnalyst ? analystRepairer(() => run!.log.state!, stage) : CODE_REPAIRER;
  return { card, warning, stage, byAnalyst, repairer };
}

export function requestFor(id: string, intent: string): Repair {
  const detail = 'The agent makes this change, and does the later steps again.';
  return { id, title: intent, detail, change: { type: 'request', intent } };
}

/** What a model is told of a repair. The built-in analyst and a change of cells need no words. */
export function handOffFor(
  around: Surroundings,
  target: Target,
  repair: Repair
): string | undefined {
  const { change } = repair;
  if (change.type === 'cells') return undefined;
  if (change.type === 'decisions' && target.byAnalyst) return undefined;
  const earlier = lastRun(around)?.log.state?.testLooks ?? 0;
  const about = change.type === 'request' ? target : startOf(around, target, change.stage);
  return handOff({
    ...about,
    cells: around.host.notebook.cells(),
    intent:
      change.type === 'request'
        ? change.intent
        : `Work with these settings: ${JSON.stringify(change.hints)}`,
    testLooks: earlier + Number(scoresTest(figuresOf(around.monitor.subject())))
  });
}

/** The target moved to this stage of the last run, if that has begun. */
export function startOf(around: Surroundings, target: Target, stage: string): Target {
  const run = lastRun(around)?.id;
  const card = around.cards().find(one => one.run === run && one.stage === stage);
  return card ? { ...target, card, stage } : target;
}
