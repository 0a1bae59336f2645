/** Something that can be worked out from a model's answers and the true values. */
export interface Measure {
  readonly label: string;
  /** How people and programs name it. Underscores have been turned into spaces. */
  readonly named: RegExp;
  /** The function of `sklearn.metrics`, if it has one. */
  readonly function?: string;
  /** What a call of that function has to say to give this measure. */
  readonly options?: string;
  /** Otherwise, Python in terms of `y` and `predicted`. */
  readonly formula?: string;
  readonly task: 'regression' | 'classification';
  readonly lowerIsBetter?: true;
  /** It lies between 0 and 1, and may be given as a percentage with no sign. */
  readonly share?: true;
  /** It judges probabilities, not predicted classes. */
  readonly ranks?: true;
  /** It is a whole number, which no rounding excuses. */
  readonly counts?: true;
}

const error = { task: 'regression', lowerIsBetter: true } as const;
const share = { task: 'classification', share: true } as const;
const tally = { task: 'classification', counts: true } as const;
const R2 = '(?:r2|r²|r\\^2|r[ -]?squared?|coefficient of determination)';
const word = (pattern: string): RegExp =>
  new RegExp(`(?<![\\p{L}\\d])(?:${pattern})(?![\\p{L}\\d])`, 'giu');
/** Measures that are known only by a whole phrase, in `PHRASES`. */
const UNNAMED = /(?!)/g;
const MISSES = 'np.abs(np.ravel(y) - predicted)';
const POSITIVE = 'model.classes_[1]';
/** Stands in a formula for the name of the class that a claim speaks of. */
export const CLASS_NAME = 'CLASS_NAME';
const OF_CLASS = `pd.Series(np.ravel(y)).astype(str).str.fullmatch(${CLASS_NAME})`;
/** A class that the rows do not have under that name gives no number, and so no verdict. */
const ofClass = (formula: string): string => `${formula} if ${OF_CLASS}.any() else np.nan`;

const DEFINITIONS = {
  r2: { label: 'R²', named: word(R2), function: 'r2_score', task: 'regression' },
  r2_log: {
    label: 'R² on a log scale',
    named: word(`${R2} (?:on (?:a|the) )?\\(?log(?: scale)?|log ${R2}`),
    formula: 'metrics.r2_score(np.log1p(y), np.log1p(np.maximum(predicted, 0)))',
    task: 'regression'
  },
  explained_variance: {
    label: 'explained variance',
    named: word('explained variance'),
    function: 'explained_variance_score',
    task: 'regression'
  },
  mae: {
    label: 'average error',
    named: word('mae|(?:mean|average) absolute error|average (?:error|miss)'),
    function: 'mean_absolute_error',
    ...error
  },
  mse: {
    label: 'mean squared error',
    named: word('mse|mean squared? error'),
    function: 'mean_squared_error',
    ...error
  },
  rmse: {
    label: 'RMSE',
    named: word('rmse|root[ -]mean[ -]squared? error'),
    function: 'root_mean_squared_error',
    ...error
  },
  rmsle: {
    label: 'RMSLE',
    named: word('rmsle|root mean squared? log(?:arithmic)? error'),
    function: 'root_mean_squared_log_error',
    ...error
  },
  mape: {
    label: 'average percentage error',
    named: word('mape|(?:mean absolute|average) percentage error'),
    function: 'mean_absolute_percentage_error',
    ...error
  },
  median_error: {
    label: 'median miss',
    named: word('median (?:absolute )?(?:error|miss)'),
    function: 'median_absolute_error',
    ...error
  },
  accuracy: {
    label: 'accuracy',
    named: word('accuracy|accurate|acc'),
    function: 'accuracy_score',
    ...share
  },
  balanced_accuracy: {
    label: 'balanced accuracy',
    named: word('balanced acc(?:uracy)?'),
    function: 'balanced_accuracy_score',
    ...share
  },
  roc_auc: {
    label: 'ROC AUC',
    named: word('(?:roc[ -]?)?auc(?:[ -]roc)?|auroc|area under the (?:roc )?curve'),
    function: 'roc_auc_score',
    ranks: true,
    ...share
  },
  average_precision: {
    label: 'average precision',
    named: word('average precision|pr[ -]auc|auc[ -]pr'),
    function: 'average_precision_score',
    ranks: true,
    ...share
  },
  precision: {
    label: 'precision',
    named: word('precision'),
    function: 'precision_score',
    ...share
  },
  recall: {
    label: 'recall',
    named: word('recall|sensitivity'),
    function: 'recall_score',
    ...share
  },
  f1: { label: 'F1', named: word('f1|f-score|f-measure'), function: 'f1_score', ...share },
  f1_macro: {
    label: 'macro F1',
    named: word('macro[ -]f1|f1[ -]\\(?macro'),
    function: 'f1_score',
    options: "average='macro'",
    ...share
  },
  log_loss: {
    label: 'log loss',
    named: word('log[ -]?loss'),
    function: 'log_loss',
    task: 'classification',
    lowerIsBetter: true,
    ranks: true
  },
  mcc: {
    label: 'Matthews correlation',
    named: word('mcc|matthews(?: corr\\w+)?'),
    function: 'matthews_corrcoef',
    task: 'classification'
  },
  kappa: {
    label: 'kappa',
    named: word('kappa'),
    function: 'cohen_kappa_score',
    task: 'classification'
  },
  support: { label: 'number of rows', named: word('support'), function: 'support', ...tally },
  ninth_decile: {
    label: 'miss that nine in ten stay within',
    named: UNNAMED,
    formula: `np.quantile(${MISSES}, 0.9)`,
    ...error
  },
  too_high: {
    label: 'average excess over the true value',
    named: UNNAMED,
    formula: 'np.mean(predicted - np.ravel(y))',
    ...error
  },
  too_low: {
    label: 'average shortfall from the true value',
    named: UNNAMED,
    formula: 'np.mean(np.ravel(y) - predicted)',
    ...error
  },
  likeliest_fifth: {
    label: 'share of real cases in the likeliest fifth',
    named: UNNAMED,
    formula: `np.mean(np.ravel(y)[np.argsort(-predicted, kind="stable")[: len(y) // 5]] == ${POSITIVE})`,
    ranks: true,
    ...share
  },
  case_share: {
    label: 'share of real cases',
    named: UNNAMED,
    formula: `np.mean(np.ravel(y) == ${POSITIVE})`,
    ...share
  },
  cases: {
    label: 'number of real cases',
    named: UNNAMED,
    formula: `np.sum(np.ravel(y) == ${POSITIVE})`,
    ...tally
  },
  caught: {
    label: 'number of cases caught',
    named: UNNAMED,
    formula: 'metrics.confusion_matrix(y, predicted)[1, 1]',
    ...tally
  },
  class_rows: {
    label: 'number of rows of that class',
    named: UNNAMED,
    formula: ofClass(`${OF_CLASS}.sum()`),
    ...tally
  },
  class_right: {
    label: 'number of right answers for that class',
    named: UNNAMED,
    formula: ofClass(`(np.ravel(y) == predicted)[${OF_CLASS}].sum()`),
    ...tally
  },
  false_alarms: {
    label: 'number of false alarms',
    named: UNNAMED,
    formula: 'metrics.confusion_matrix(y, predicted)[0, 1]',
    ...tally
  }
} satisfies Record<string, Measure>;

export type MeasureId = keyof typeof DEFINITIONS;
export const MEASURES: Readonly<Record<MeasureId, Measure>> = DEFINITIONS;
export const MEASURE_IDS = Object.keys(MEASURES) as MeasureId[];

/** The functions of `sklearn.metrics` whose calls are followed. */
export const METRIC_FUNCTIONS = [
  ...new Set(MEASURE_IDS.flatMap(id => (id === 'support' ? [] : (MEASURES[id].function ?? [])))),
  'classification_report'
];

/** Results in practical terms, by the sentence around the number, which is written `#`. */
export const PHRASES: readonly (readonly [RegExp, MeasureId])[] = [
  [/half of (?:the|all) predictions are within #/i, 'median_error'],
  [/nine in ten are within #|^nine in ten are within\s+#/i, 'ninth_decile'],
  [/predictions are too high by #|^average of predicted minus true\s+#/i, 'too_high'],
  [/predictions are too low by #/i, 'too_low'],
  [/(?:off|wrong) by (?:about )?[$€£]?#(?: \p{L}+)? on average/iu, 'mae'],
  [/fifth of the rows .* likeliest, #|^share of cases in the likeliest fifth/i, 'likeliest_fifth'],
  [/fifth of the rows .* likeliest, .* against # of all|^share of cases among all/i, 'case_share'],
  [/more likely than not catches #|^cases found\s+#/i, 'caught'],
  [/more likely than not catches \S+ of the #|^real cases\s+#/i, 'cases'],
  [/more likely than not .* # false alarm|^false alarms\s+#/i, 'false_alarms'],
  [/class is “.*”: the model gets # of its \S+ test rows? right/i, 'class_right'],
  [/class is “.*”: the model gets \S+ of its # test rows? right/i, 'class_rows']
];

export interface Mention {
  readonly id: MeasureId;
  readonly start: number;
  readonly end: number;
}

/** The measures that a text names, in order. "Balanced accuracy" does not also name accuracy. */
export function measuresIn(text: string): Mention[] {
  const spaced = text.replaceAll('_', ' ');
  const all = MEASURE_IDS.flatMap(id =>
    [...spaced.matchAll(MEASURES[id].named)].map(({ index, 0: name }) => ({
      id,
      start: index,
      end: index + name.length
    }))
  );
  const isInside = (one: Mention): boolean =>
    all.some(
      ({ start, end }) => start <= one.start && one.end <= end && end - start > one.end - one.start
    );
  return all.filter(one => !isInside(one)).sort((a, b) => a.start - b.start);
}
