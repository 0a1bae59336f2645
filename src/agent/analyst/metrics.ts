import { amount, percent } from './words';

export type Task = 'regression' | 'binary' | 'multiclass';

interface Metric {
  readonly tasks: readonly Task[];
  readonly label: string;
  /** For a reader who has not met it. */
  readonly meaning: string;
  /** A function of `sklearn.metrics`, or one that the notebook defines. */
  readonly function: string;
  readonly arguments?: string;
  /** An error is in the target's units, and lower is better. */
  readonly kind: 'score' | 'share' | 'error';
  /** Judges probabilities, not predicted classes. */
  readonly ranks?: true;
}

const DEFINITIONS = {
  r2: {
    tasks: ['regression'],
    label: 'R²',
    meaning: 'the share of the variation that the predictions account for: one is perfect',
    function: 'r2_score',
    kind: 'score'
  },
  r2_log: {
    tasks: ['regression'],
    label: 'R² on a log scale',
    meaning:
      'the share of the variation that the predictions account for, with errors counted as ' +
      'ratios so that a few huge values do not decide it: one is perfect',
    function: 'r2_log_score',
    kind: 'score'
  },
  mae: {
    tasks: ['regression'],
    label: 'average error',
    meaning: 'how far a prediction is from the true value, on average: lower is better',
    function: 'mean_absolute_error',
    kind: 'error'
  },
  rmse: {
    tasks: ['regression'],
    label: 'RMSE',
    meaning: 'an average error in which large misses weigh more: lower is better',
    function: 'root_mean_squared_error',
    kind: 'error'
  },
  roc_auc: {
    tasks: ['binary'],
    label: 'ROC AUC',
    meaning:
      'how often a real case is ranked above a row that is not one: a half is chance, one is perfect',
    function: 'roc_auc_score',
    kind: 'score',
    ranks: true
  },
  average_precision: {
    tasks: ['binary'],
    label: 'average precision',
    meaning: 'how well the real cases gather at the top of the ranking: one is perfect',
    function: 'average_precision_score',
    kind: 'score',
    ranks: true
  },
  accuracy: {
    tasks: ['binary', 'multiclass'],
    label: 'accuracy',
    meaning: 'the share of rows put in the right class',
    function: 'accuracy_score',
    kind: 'share'
  },
  balanced_accuracy: {
    tasks: ['binary'],
    label: 'balanced accuracy',
    meaning: 'the share of rows put in the right class, with both classes counting equally',
    function: 'balanced_accuracy_score',
    kind: 'share'
  },
  f1: {
    tasks: ['binary'],
    label: 'F1',
    meaning: 'a balance of cases found and false alarms: one is perfect',
    function: 'f1_score',
    kind: 'score'
  },
  f1_macro: {
    tasks: ['multiclass'],
    label: 'macro F1',
    meaning: 'a balance of cases found and false alarms, equal for every class: one is perfect',
    function: 'f1_score',
    arguments: 'average="macro"',
    kind: 'score'
  }
} satisfies Record<string, Metric>;

export type MetricId = keyof typeof DEFINITIONS;
export const METRICS: Readonly<Record<MetricId, Metric>> = DEFINITIONS;

export function metricsFor(task: Task): MetricId[] {
  return (Object.keys(METRICS) as MetricId[]).filter(id => METRICS[id].tasks.includes(task));
}

export function formatScore(metric: MetricId, value: number): string {
  const { kind } = METRICS[metric];
  if (kind === 'score') return value.toFixed(3).replace(/^-(?=0\.000)/, '');
  return kind === 'share' ? percent(value) : amount(value);
}
