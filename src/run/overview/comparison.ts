import * as z from 'zod';
import { MODEL_NAMES } from '../../agent/analyst/stages/results';
import { capitalise } from '../../summary/words';
import type { RunState } from '../../trace/state';
import { namesDummy } from '../../verify/claims/models';
import { currentMetrics } from './headline';
import { onScale, type Scale, scaleOf } from './measure';

export interface Candidate {
  readonly name: string;
  readonly mean: number;
  /** The standard deviation between folds. */
  readonly spread?: number;
  readonly isGuess: boolean;
  readonly isChosen: boolean;
}

/** The models that a run compared by cross-validation, best first if that is known. */
export interface Comparison extends Scale {
  readonly models: readonly Candidate[];
}

const trials = z.record(
  z.string(),
  z.union([
    z.number().transform(mean => ({ mean, std: undefined })),
    z.object({ mean: z.number(), std: z.number().nonnegative().nullish() })
  ])
);

/** It belongs on the card of the stage `modeling`. With one model unreadable there is none. */
export function comparisonOf(state: RunState): Comparison | undefined {
  const metrics = currentMetrics(state);
  const entries = Object.entries(trials.safeParse(metrics?.cv).data ?? {});
  if (!metrics || entries.length < 2) return undefined;
  const scale = scaleOf(metrics.metric);
  const means = entries.map(([, { mean }]) => mean);
  // Errors of both signs were not all measured in the same way.
  if (scale.better === 'lower' && Math.min(...means) < 0 && Math.max(...means) > 0)
    return undefined;
  const known = new Map(state.driver === 'builtin' ? Object.entries(MODEL_NAMES) : []);
  const models = entries.map(([id, { mean, std }]) => ({
    name: capitalise(known.get(id) ?? id.replaceAll('_', ' ')),
    mean: onScale(scale, mean),
    spread: std ?? undefined,
    isGuess: namesDummy(id),
    isChosen: id === metrics.recommended
  }));
  const sign = { higher: -1, lower: 1, unknown: 0 }[scale.better ?? 'unknown'];
  return { ...scale, models: models.sort((a, b) => sign * (a.mean - b.mean)) };
}
