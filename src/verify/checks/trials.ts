import * as z from 'zod';
import answers from '../../../python_kernel_helpers/check_answers.py';
import shifts from '../../../python_kernel_helpers/check_shifts.py';
import source from '../../../python_kernel_helpers/check_trials.py';
import twins from '../../../python_kernel_helpers/check_twins.py';
import values from '../../../python_kernel_helpers/check_values.py';
import type { Helper } from '../../workspace/kernel';
import { MEASURE_IDS, MEASURES, type MeasureId } from '../claims/measures';

const VALUES: Helper = { name: 'check_values', source: values };

export const TRIALS: Helper = {
  name: 'check_trials',
  source,
  imports: [
    VALUES,
    { name: 'check_answers', source: answers, imports: [VALUES] },
    { name: 'check_shifts', source: shifts, imports: [VALUES] },
    { name: 'check_twins', source: twins, imports: [VALUES] }
  ]
};

/** One number that the notebook took from a metric. */
const callSchema = z.object({
  function: z.string(),
  options: z.string(),
  value: z.number().nullable(),
  /** Its row in a classification report. */
  row: z.string().optional(),
  /** Python that gives its guesses from `model` and `X`. Null if they are not that model's. */
  response: z.string().nullable(),
  /** Python that gives its true values from `y`. */
  truth: z.string(),
  swapped: z.boolean().optional(),
  /** The line of its cell that was running. */
  line: z.number()
});
export type Call = z.infer<typeof callSchema>;

/** A model with the rows that it was scored on, or one cross-validation. */
export const trialSchema = z.object({
  cellId: z.string(),
  /** Python for each part: `model`, `X_test` and so on. */
  codes: z.record(z.string(), z.string()),
  estimator: z.string(),
  classifier: z.boolean(),
  names: z.array(z.string()),
  rowNames: z.array(z.string()).default([]),
  rows: z.number(),
  trainRows: z.number().nullish(),
  /** In a replay: an earlier model gave the same answers for these rows. */
  familiar: z.boolean().optional(),
  /** The share of its rows that the model was trained on, if that can be told. */
  seen: z.number().nullish(),
  /** Whether its rows are training rows whose inputs were changed. */
  repeats: z.enum(['surely', 'perhaps']).nullish(),
  /** Its true values are not the data's own for these rows. */
  altered: z.enum(['flattering', 'otherwise']).nullish(),
  /** Its true values are not in the units that they were recorded in. */
  scale: z.enum(['log', 'standard']).nullish(),
  /** The share of its rows that have the commonest true value. */
  commonest: z.number().nullish(),
  classes: z.number().default(0),
  responses: z.array(z.string()).default([]),
  /** The same whenever the same rows get the same answers. */
  digest: z.string(),
  /** The same for the same true values. */
  truthDigest: z.string().nullish(),
  calls: z.array(callSchema).default([]),
  folds: z
    .object({
      function: z.string(),
      sign: z.number(),
      line: z.number(),
      scores: z.array(z.number().nullable())
    })
    .optional()
});
export type Trial = z.infer<typeof trialSchema>;

export const isTrained = ({ seen }: Trial): boolean => (seen ?? 0) > 0.5;

/** One number that can be worked out from a trial. */
export interface Quantity {
  readonly trial: Trial;
  /** Absent for a count of rows, or a metric that MUSE has no name for. */
  readonly measure?: MeasureId;
  /** The notebook's own call, and what that came to. */
  readonly call?: Call;
  readonly observed?: number | null;
  /** Python in terms of `y` and `predicted`, or for cross-validation of `scores`. */
  readonly formula: string;
  readonly response: string;
  readonly spread?: boolean;
  /** MUSE chose this model itself, so the claim may mean another. */
  readonly assumed?: boolean;
}

function measureOf({
  function: name,
  options,
  truth
}: Pick<Call, 'function' | 'options' | 'truth'>): MeasureId | undefined {
  if (name === 'r2_log_score' || (name === 'r2_score' && truth !== 'y')) return 'r2_log';
  if (options.includes('squared=False')) return 'rmse';
  const alike = MEASURE_IDS.filter(id => MEASURES[id].function === name);
  return alike.find(id => MEASURES[id].options === options) ?? alike[0];
}

function usualResponse(trial: Trial, measure?: MeasureId): string {
  if (!measure || !MEASURES[measure].ranks) {
    const own = trial.calls.findLast(
      call =>
        call.truth === 'y' &&
        call.response &&
        !MEASURES[measureOf(call) ?? 'accuracy'].ranks &&
        !/proba\(X\)(\[.*\])?$|decision_function\(X\)$/.test(call.response)
    );
    return own?.response ?? 'model.predict(X)';
  }
  if (!trial.responses.includes('model.predict_proba(X)')) return 'model.decision_function(X)';
  return `model.predict_proba(X)${trial.classes === 2 ? '[:, 1]' : ''}`;
}

const callOf = (name: string, truth: string, options = ''): string =>
  name === 'support'
    ? `np.isin(y, ${options.replace('labels=', '')}).sum()`
    : `metrics.${name}(${[truth, 'predicted', options].filter(Boolean).join(', ')})`;

/** A measure that the notebook did not take with a metric's function, if it suits the model. */
export function usualQuantity(trial: Trial, measure: MeasureId): Quantity | undefined {
  const { function: name, options, formula, task } = MEASURES[measure];
  if (trial.folds || measure === 'support' || (task === 'classification') !== trial.classifier)
    return undefined;
  return {
    trial,
    measure,
    formula: formula ?? callOf(name!, 'y', options),
    response: usualResponse(trial, measure)
  };
}

function ofFolds(
  trial: Trial,
  { function: name, sign, scores }: NonNullable<Trial['folds']>
): Quantity[] {
  const measure = measureOf({ function: name, options: '', truth: 'y' });
  const values = scores.map(score => (score ?? NaN) * sign);
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  const squares = values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  const each = (formula: string, observed: number, more?: Partial<Quantity>): Quantity => ({
    trial,
    measure,
    formula,
    observed,
    response: '',
    ...more
  });
  const roots = values.reduce((sum, value) => sum + Math.sqrt(value), 0) / values.length;
  return [
    each('scores.mean()', mean),
    each('scores.std()', Math.sqrt(squares / values.length), { spread: true }),
    each('scores.std(ddof=1)', Math.sqrt(squares / (values.length - 1)), { spread: true }),
    each('2 * scores.std()', 2 * Math.sqrt(squares / values.length), { spread: true }),
    ...(measure === 'mse'
      ? [
          each('np.sqrt(scores).mean()', roots, { measure: 'rmse' }),
          each('scores.mean() ** 0.5', Math.sqrt(mean), { measure: 'rmse' })
        ]
      : []),
    ...(sign < 0 ? [each('-scores.mean()', -mean)] : []),
    ...values.flatMap((value, at) => [
      each(`scores[${at}]`, value),
      ...(sign < 0 ? [each(`-scores[${at}]`, -value)] : [])
    ])
  ];
}

/** The numbers that the notebook took from a trial. */
export function quantitiesOf(trial: Trial): Quantity[] {
  if (trial.folds) return ofFolds(trial, trial.folds);
  return trial.calls.flatMap((call): Quantity[] => {
    const measure = measureOf(call);
    const formula = callOf(call.function, call.truth, call.options);
    const own = {
      trial,
      call,
      measure,
      formula,
      observed: call.value,
      response: call.response ?? usualResponse(trial, measure)
    };
    const root = {
      ...own,
      measure: 'rmse',
      formula: `${formula} ** 0.5`,
      observed: Math.sqrt(call.value ?? NaN)
    } as const;
    return measure === 'mse' ? [own, root] : [own];
  });
}

/** The imports that code needs, above it. */
export function withImports(code: string): string {
  const imports = [
    /\bnp\./.test(code) && 'import numpy as np',
    /\bpd\./.test(code) && 'import pandas as pd',
    /\bmetrics\./.test(code) && 'from sklearn import metrics',
    /\bdummy\.Dummy/.test(code) && 'from sklearn import dummy',
    /\bmodel_selection\./.test(code) && 'from sklearn import model_selection'
  ].filter(Boolean);
  return [imports.join('\n'), code].filter(Boolean).join('\n\n');
}

/** One statement, so that no name is replaced before it has been read. */
export function binding(names: Readonly<Record<string, string | undefined>>): string {
  const pairs = Object.entries(names).filter(([name, code]) => code !== undefined && code !== name);
  if (pairs.length === 0) return '';
  const codes = pairs.map(([, code]) => code!);
  const note = codes.some(code => code.startsWith('as_scored['))
    ? '# `as_scored` holds what the notebook has since replaced, as it was when it was scored.\n'
    : '';
  const joined = codes.join(', ');
  const values =
    joined.length > 60 && codes.length > 1 ? `(\n    ${codes.join(',\n    ')},\n)` : joined;
  return `${note}${pairs.map(([name]) => name).join(', ')} = ${values}\n`;
}

/** Scratch code that works a quantity out anew. */
export function codeFor({ trial, formula, response }: Quantity): string {
  const { model, X_test, y_test, X_train, y_train, folds, scoring, groups } = trial.codes;
  if (trial.folds) {
    const options = `cv=${folds}, scoring=${scoring}${groups === 'None' ? '' : `, groups=${groups}`}`;
    const scores = `${trial.folds.sign < 0 ? '-' : ''}model_selection.cross_val_score(model, X, y, ${options})`;
    return withImports(
      `${binding({ model, X: X_train, y: y_train })}scores = ${scores}\nfloat(${formula})`
    );
  }
  return withImports(
    `${binding({ model, X: X_test, y: y_test })}predicted = ${response}\nfloat(${formula})`
  );
}
