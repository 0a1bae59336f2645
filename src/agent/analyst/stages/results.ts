import type { Workbench } from '../../context';
import { describeTask } from '../framing';
import { formatScore, METRICS, type MetricId } from '../metrics';
import type { ModelId, Plan } from '../plan';
import { readVariable, type Frame } from '../profile';
import { amount, count, percent, quote, quoteAll, table } from '../words';

export const IMPORTANCE_FIGURE = 'model_importance.png';

export const MODEL_NAMES: Readonly<Record<ModelId, string>> = {
  dummy: 'constant guess',
  linear: 'linear model',
  boosting: 'boosted-tree model'
};

/** What the modelling cells left in the notebook. */
export interface Results {
  readonly recommended: ModelId;
  readonly cv: Frame;
  readonly scores: Frame;
  /** The low and the high end, for the model, the dummy and the model's gain. */
  readonly interval: Frame;
  readonly practice: Frame;
  readonly testRows: number;
  /** The inputs that the model relies on, most first. */
  readonly drivers: readonly string[];
}

export async function readResults(bench: Workbench): Promise<Results> {
  const read = <T = Frame>(name: string): Promise<T> => readVariable<T>(bench, name);
  const recommended = await read<ModelId>('recommended');
  const importance = recommended === 'dummy' ? { index: [], data: [] } : await read('importance');
  const weights = importance.data.map(([weight]) => weight!);
  return {
    recommended,
    cv: await read('cv_scores'),
    scores: await read('scores'),
    interval: await read('interval'),
    practice: await read('practice'),
    testRows: (await read<{ test: number }>('sizes')).test,
    drivers: importance.index
      .filter((_, at) => weights[at]! > Math.max(weights[0]! / 20, 0))
      .map(String)
  };
}

/** Whether the gain over the dummy is more than the luck of the test rows. */
export function beatsDummy({ recommended, interval }: Results): boolean {
  return recommended !== 'dummy' && interval.data[0]![2]! > 0;
}

export function headline(plan: Plan, results: Results): string {
  const { metric } = plan.target;
  const { label } = METRICS[metric];
  const [score, dummy] = results.scores.data[0]!.map(value => formatScore(metric, value));
  const [low, high] = results.interval.data.map(([value]) => formatScore(metric, value!));
  const range = low === high ? '' : ` (95% interval ${low} to ${high})`;
  const measured = `${label} is ${score}${range} on ${count(results.testRows, 'test row')}`;
  const task = describeTask(plan);
  if (results.recommended === 'dummy') {
    return `No model beats a constant guess at predicting ${task}. The guess’s ${measured}.`;
  }
  const model = MODEL_NAMES[results.recommended];
  return beatsDummy(results)
    ? `The ${model} predicts ${task} better than a constant guess: its ${measured}, against ${dummy} for the guess.`
    : `No model clearly beats a constant guess at predicting ${task}. The best was the ${model}: its ${measured}, against ${dummy} for the guess.`;
}

/** The result in counts and the target's own units. */
export function inPractice({ target }: Plan, results: Results): string[] {
  const { practice } = results;
  const values = practice.data.map(([value]) => value!);
  if (target.task === 'regression') {
    const [median, most, bias] = values as [number, number, number];
    const leaning = `On average the predictions are too ${bias > 0 ? 'high' : 'low'} by ${amount(Math.abs(bias))}.`;
    return [
      `Half of the predictions are within ${amount(median)} of the true ${quote(target.name)}, and nine in ten are within ${amount(most)}.`,
      ...(Math.abs(bias) > median / 2 ? [leaning] : [])
    ];
  }
  if (!beatsDummy(results)) return [];
  if (target.labels) {
    const [cases, found, alarms, overall, likeliest] = values as [
      number,
      number,
      number,
      number,
      number
    ];
    const positive = quote(target.labels[1]);
    return [
      `Among the fifth of the rows that the model ranks likeliest, ${percent(likeliest)} really are ${positive}, against ${percent(overall)} of all rows.`,
      `Flagging the rows that it finds more likely than not catches ${amount(found)} of the ${amount(cases)} that are ${positive}, with ${count(alarms, 'false alarm')}.`
    ];
  }
  const recalls = practice.data.map(([right, rows]) => right! / rows!);
  const worst = recalls.indexOf(Math.min(...recalls));
  if (recalls[worst] === 1) return ['Every test row was put in the right class.'];
  const [right, rows] = practice.data[worst]!;
  return [
    `The hardest class is ${quote(practice.index[worst]!)}: the model gets ${amount(right!)} of its ${count(rows!, 'test row')} right.`
  ];
}

/** A score on the latest period can be luck of the season, which its interval does not show. */
export function describeInstability({ split, target }: Plan, results: Results): string | false {
  const earlier = results.cv.data[results.cv.index.indexOf(results.recommended)]![0]!;
  const [low, high] = results.interval.data.map(([value]) => value!) as [number, number];
  const shortfall = METRICS[target.metric].kind === 'error' ? earlier - high : low - earlier;
  const score = results.scores.data[0]![0]!;
  return (
    split.kind === 'time' &&
    beatsDummy(results) &&
    shortfall > Math.abs(score) / 5 &&
    `In earlier periods, with less history to learn from, the model did much worse (${METRICS[target.metric].label} ${formatScore(target.metric, earlier)}). Expect the score to vary from period to period.`
  );
}

export function describeDrivers(results: Results): string | false {
  const { drivers } = results;
  return (
    beatsDummy(results) &&
    drivers.length > 0 &&
    `The model relies most on ${quoteAll(drivers.slice(0, 3))}.`
  );
}

export function scoreTable({ scores }: Results): string {
  return table(
    ['Measure', 'Chosen model', 'Constant guess'],
    scores.data.map((row, at) => {
      const id = scores.index[at] as MetricId;
      return [METRICS[id].label, ...row.map(value => formatScore(id, value))];
    })
  );
}
