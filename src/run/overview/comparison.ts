import * as z from 'zod';
import { MODEL_NAMES } from '../../agent/analyst/stages/results';
import { modelsIn } from '../../summary/estimators';
import { capitalise } from '../../summary/words';
import type { RunState } from '../../trace/state';
import { namesDummy } from '../../verify/claims/models';
import { currentMetrics, isTelling, lastScore, modelScores } from './headline';
import { onScale, type Scale, scaleOf } from './measure';
import type { RowFlow } from './row-flow';

export interface Candidate {
  readonly name: string;
  readonly mean: number;
  /** The standard deviation between folds. */
  readonly spread?: number;
  readonly isGuess: boolean;
  /** Of a person's models, the last. */
  readonly isChosen: boolean;
}

/** Models by one measure, best first if that is known. */
export interface Comparison extends Scale {
  /** A run compares by cross-validation, and a person's cells on the test rows. */
  readonly on: 'folds' | 'test';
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
  return ranked(scale, 'folds', models);
}

function ranked(scale: Scale, on: Comparison['on'], models: Candidate[]): Comparison {
  const sign = { higher: -1, lower: 1, unknown: 0 }[scale.better ?? 'unknown'];
  return { ...scale, on, models: models.sort((a, b) => sign * (a.mean - b.mean)) };
}

/** Plain words where they tell the models apart, then the class, then the order. */
function namesOf(classes: readonly string[]): string[] {
  const kindOf = (name: string): string => modelsIn([name])[0]?.replace(/^an? /, '') ?? 'model';
  return classes.map((name, at) => {
    const kind = kindOf(name);
    const isPlain = kind !== 'model' && classes.every(one => one === name || kindOf(one) !== kind);
    const place = classes.slice(0, at + 1).filter(one => one === name).length;
    const isAlone = classes.indexOf(name) === classes.lastIndexOf(name);
    return (isPlain ? capitalise(kind) : name) + (isAlone ? '' : ` (${place})`);
  });
}

/** The models that were scored like the last one: by its measure, against the same true values. */
export function notebookComparison(flow: RowFlow): Comparison | undefined {
  const last = lastScore(flow);
  if (!last) return undefined;
  const alike = modelScores(flow).filter(
    one =>
      isTelling(one) &&
      one.name === last.name &&
      one.baseline === last.baseline &&
      one.target?.name === last.target?.name
  );
  // A score that is printed again is no other model.
  const scores = [...new Map(alike.map(one => [`${one.model} ${one.value}`, one])).values()];
  // A loop over models of one class keeps only its first score, and may have had the best.
  if (scores.length < 2 || alike.some(({ times }) => times)) return undefined;
  const names = namesOf(scores.map(({ model }) => model!));
  return ranked(scaleOf(last.name), 'test', [
    ...scores.map(({ model, value }, at) => ({
      name: names[at]!,
      mean: value,
      isGuess: false,
      isChosen: model === last.model && value === last.value
    })),
    { name: capitalise(MODEL_NAMES.dummy), mean: last.baseline!, isGuess: true, isChosen: false }
  ]);
}
