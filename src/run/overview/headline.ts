import type { Metrics } from '../../trace/events';
import { pipelineStage } from '../../trace/stages';
import type { RunState } from '../../trace/state';
import { isDummy } from '../../verify/claims/models';
import type { Cell } from '../../workspace/notebook';
import { onScale, type Scale, scaleOf } from './measure';
import type { FlowStep, RowFlow } from './row-flow';
import type { Score } from './table';

/** The score on the test rows, beside that of the naive guess. */
export interface Headline extends Scale {
  readonly score: number;
  readonly guess: number;
  /**
   * The luck of the test rows could explain an `unclear` lead, and nobody has asked whether it could
   * explain one that is only `ahead`. Absent if `better` is.
   */
  readonly lead?: 'clear' | 'unclear' | 'ahead' | 'none';
  readonly target?: string;
  /** `notebook` is the last model that a person's cells score. */
  readonly source: 'run' | 'notebook';
  /** The cells that may have worked it out. */
  readonly cellIds: readonly string[];
  readonly link: FlowStep['link'];
}

/** The run's scores, unless the modelling is to be done again or later work has replaced them. */
export function currentMetrics({ metrics, stages, files }: RunState): Metrics | undefined {
  const isDone = stages.some(({ id, status }) => id === 'modeling' && status === 'done');
  const writer = files.get('baseline_metrics.json')?.stage;
  return isDone && !/^(follow-up|report)/.test(writer ?? '') ? metrics : undefined;
}

/** Whether a person, or the agent in later work, has changed code that the run's scores came from. */
export function isEditedSince(state: RunState, cellOf: (id: string) => Cell | undefined): boolean {
  const modeling = state.stages.find(({ id }) => id === 'modeling')?.seq ?? Infinity;
  const later = state.stages.find(({ id, seq }) => !pipelineStage(id) && seq > modeling);
  const isReworked = (stage: string, seq: number): boolean =>
    later !== undefined && seq > later.seq && /^(cleaning|features|modeling)$/.test(stage);
  return [...state.cells.values()].some(
    ({ id, type, tag: { role, stage }, source, seq }) =>
      type === 'code' &&
      role === 'step' &&
      stage !== 'report' &&
      pipelineStage(stage) &&
      (cellOf(id)?.source !== source || isReworked(stage, seq))
  );
}

function leadOf({ better }: Scale, score: number, guess: number): Headline['lead'] {
  if (!better) return undefined;
  return (better === 'higher' ? score > guess : score < guess) ? 'ahead' : 'none';
}

/** The interval of the gain settles it, and without one, that of the score. */
function weighed({ gain, interval }: Metrics, scale: Scale, guess: number): Headline['lead'] {
  if (gain) return gain[0] > 0 ? 'clear' : 'unclear';
  const ends = interval?.map(end => onScale(scale, end));
  if (!ends) return 'ahead';
  return Math.min(...ends) <= guess && guess <= Math.max(...ends) ? 'unclear' : 'clear';
}

export function runHeadline(state: RunState): Headline | undefined {
  const metrics = currentMetrics(state);
  const [own, naive] = [metrics?.test[metrics.metric], metrics?.dummy[metrics.metric]];
  const cells = [...state.cells.values()].filter(({ tag }) => tag.stage === 'modeling');
  const shown = cells.findLast(({ tag }) => tag.role === 'findings') ?? cells.at(-1);
  if (!metrics || typeof own !== 'number' || typeof naive !== 'number' || !shown) return undefined;
  const scale = scaleOf(metrics.metric);
  const [score, guess] = [onScale(scale, own), onScale(scale, naive)];
  const lead = leadOf(scale, score, guess);
  return {
    ...scale,
    score,
    guess,
    lead: lead === 'ahead' ? weighed(metrics, scale, guess) : lead,
    target: metrics.target,
    source: 'run',
    cellIds: [...state.cells.keys()],
    link: { type: 'cell', cellId: shown.id }
  };
}

/** The scores of a model, and of no mere guess. */
export const modelScores = ({ scores }: RowFlow): Score[] =>
  scores.filter(({ model }) => model && !isDummy({ estimator: model, names: [] }));

/** A squared error may be its own root, and an area under the curve means little on labels. */
export const isTelling = ({ name, baseline, hardLabels }: Score): boolean =>
  baseline !== undefined &&
  name !== 'mean_squared_error' &&
  !(name === 'roc_auc_score' && hardLabels);

/** The first measure in the last cell that scores a model on the test rows. */
export function lastScore(flow: RowFlow): Score | undefined {
  const single = modelScores(flow);
  const last = single.at(-1);
  const usable = single.filter(
    one => one.cellId === last!.cellId && one.model === last!.model && isTelling(one)
  );
  // `model` is only a class, which two models in one cell may share.
  const found = usable.findLast(({ name }) => name === usable[0]!.name);
  // Of a line that ran several times only the first score is kept, which is not the last model's.
  return found?.times ? undefined : found;
}

export function notebookHeadline(flow: RowFlow): Headline | undefined {
  const found = lastScore(flow);
  if (!found) return undefined;
  const { name, value, baseline, cellId, line, target } = found;
  const scale = scaleOf(name);
  return {
    ...scale,
    score: value,
    guess: baseline!,
    lead: leadOf(scale, value, baseline!),
    target: target?.name,
    source: 'notebook',
    cellIds: [cellId],
    link: { type: 'cell', cellId, line }
  };
}
