import { argument, type Operation } from '../dataflow/operations';
import { textOf, textsOf, type Value } from '../dataflow/values';
import { METRICS, modelsIn } from './estimators';
import { quote } from './words';

export type Activity =
  'load' | 'inspect' | 'clean' | 'explore' | 'features' | 'split' | 'model' | 'evaluate' | 'save';

export interface Term {
  /** The names of calls, or of attributes with a leading dot. */
  readonly names: string;
  readonly activity: Activity;
  /** From 1, a glance at the data, to 5, what a notebook is for. */
  readonly weight: number;
  readonly wording: string;
  readonly things?: string | ((operation: Operation) => readonly string[] | undefined);
  /** For a name that other objects have too. */
  readonly when?: (operation: Operation) => unknown;
}

const quoted = (names?: readonly string[]): string[] | undefined => names?.map(quote);
const columns = (op: Operation): string[] | undefined =>
  quoted((op.subject ?? argument(op, 0))?.columns);
const named =
  (position: number | undefined, ...keywords: string[]) =>
  (op: Operation): string[] | undefined =>
    quoted(textsOf(argument(op, position, ...keywords)));
const models = (op: Operation): string[] =>
  modelsIn((op.subject ?? argument(op, 0, 'estimator'))?.classes);

const onTable = (op: Operation): unknown => op.subject?.table;
const changesTable = (op: Operation): unknown => op.subject?.table && !op.subject.mask && op.kept;
const shownOnly = (op: Operation): unknown => op.subject?.table && !op.subject.mask && !op.kept;
const from =
  (library: RegExp) =>
  (op: Operation): boolean =>
    library.test(op.imported ?? '');
const dropsColumns = (op: Operation): unknown =>
  argument(op, undefined, 'columns') ??
  [1, 'columns'].includes(argument(op, 1, 'axis')?.constant as 1);
const inPlace = (op: Operation): boolean => argument(op, undefined, 'inplace')?.constant === true;

/** The columns that a chart shows. */
function charted(op: Operation): string[] {
  const axes = [argument(op, 0, 'x', 'column'), argument(op, 1, 'y')];
  // A text names a column only beside a table; elsewhere it is a colour or a style.
  const table = op.subject?.table ?? op.args.some(arg => arg.value.table && !arg.value.columns);
  const names = (axis?: Value): readonly string[] =>
    axis?.columns ?? ((table && textsOf(axis)) || []);
  const own = op.subject?.columns;

  return (own ?? axes.flatMap(names)).map(quote);
}

const look = (names: string, things: string, when?: Term['when']): Term => ({
  names,
  activity: 'inspect',
  weight: 1,
  wording: 'looks at the data’s [*]',
  things,
  when
});

const terms =
  (activity: Activity, weight: number) =>
  (names: string, wording: string, things?: Term['things'], when?: Term['when']): Term => ({
    names,
    activity,
    weight,
    wording,
    things,
    when
  });
const load = terms('load', 4);
const check = terms('inspect', 2);
const clean = terms('clean', 3);
const tidy = terms('clean', 1.5);
const explore = terms('explore', 2);
export const CHART_WEIGHT = 2.5;
const plot = terms('explore', CHART_WEIGHT);
const derive = terms('features', 3);
const plan = terms('split', 2);
const evaluate = terms('evaluate', 3);

const PLOTTERS = /^(matplotlib|seaborn|plotly|pylab|missingno|pandas\.plotting)/;
const draws = (op: Operation): unknown => op.subject ?? PLOTTERS.test(op.imported ?? 'pylab');
const chart = (names: string, wording: string): Term => plot(names, wording, charted, draws);

/** What library calls do, in plain words. The first term that fits is taken. */
const TERMS: readonly Term[] = [
  load('read_sql read_sql_query read_sql_table read_gbq read_database', 'reads from a database'),
  load('load_dataset', 'loads [the * data set|a data set]', named(0, 'name', 'path')),
  load('load_data fetch_openml', 'loads a data set'),
  load(
    'get post urlopen urlretrieve download DataReader',
    'downloads data',
    undefined,
    from(/^(requests|urllib|httpx|yfinance|pandas_datareader)/)
  ),
  load('make_classification make_regression make_blobs make_moons', 'makes up sample data'),
  terms('load', 0.7)('DataFrame', 'builds a table'),

  look('head', 'first rows', op => !op.kept),
  look('tail', 'last rows', op => !op.kept),
  look('sample', 'sample rows', shownOnly),
  look('.shape', 'size', op => !op.kept),
  look('.columns', 'column names', op => !op.kept),
  look('.dtypes', 'column types', op => !op.kept),
  look('info', 'column types', op => op.subject && op.args.every(arg => arg.keyword)),
  look('describe', 'summary statistics'),
  check('isna isnull', 'checks for missing values[ in *]', columns),
  check('duplicated', 'checks for duplicate rows'),
  terms('inspect', 1.5)(
    'unique nunique',
    'looks at the distinct values[ of *]',
    columns,
    op => !op.kept
  ),

  clean(
    'dropna',
    'removes columns with missing values',
    undefined,
    op => op.kept && dropsColumns(op)
  ),
  clean(
    'dropna drop_nulls',
    'leaves out rows with missing [*|values]',
    op => named(undefined, 'subset')(op) ?? columns(op),
    op => op.kept
  ),
  clean(
    'fillna fill_null interpolate ffill bfill',
    'fills in missing values[ in *]',
    columns,
    op => op.kept && op.subject
  ),
  clean('drop_duplicates', 'removes duplicate rows', undefined, op => op.kept),
  clean('del', 'removes the column(s) [*]', columns),
  clean(
    'drop',
    'removes [the column(s) *|some columns]',
    named(0, 'columns', 'labels'),
    op => inPlace(op) && dropsColumns(op)
  ),
  terms('clean', 2)(
    'drop',
    'leaves out [the column(s) *|some columns]',
    named(0, 'columns', 'labels'),
    op => op.kept && dropsColumns(op)
  ),
  clean(
    'drop',
    'leaves out some rows',
    undefined,
    op => changesTable(op) && (inPlace(op) || !argument(op, undefined, 'axis'))
  ),
  clean('to_numeric', 'converts [*|text] to numbers', columns),
  clean('to_datetime', 'converts [*|text] to dates', columns),
  clean('clip', 'caps extreme values[ of *]', columns, changesTable),
  clean('replace', 'replaces some values[ in *]', columns, changesTable),
  clean(
    'merge join merge_asof',
    'joins two tables',
    undefined,
    op => onTable(op) ?? from(/^pandas/)(op)
  ),
  tidy('astype', 'changes the type of [*|some columns]', columns, changesTable),
  tidy('strip lower upper title', 'tidies the text[ in *]', columns, changesTable),
  tidy('rename', 'renames columns', undefined, op => op.kept && argument(op, undefined, 'columns')),
  tidy('query', 'selects some of the rows', undefined, onTable),
  tidy('concat', 'puts tables together', undefined, from(/^(pandas|polars)/)),
  terms('clean', 0.8)('sort_values nlargest nsmallest', 'sorts the rows[ by *]', op =>
    named(op.name === 'sort_values' ? 0 : 1, 'by', 'columns')(op)
  ),
  tidy('word_tokenize tokenize', 'splits text into words'),
  tidy('stem lemmatize', 'reduces words to their stems'),

  explore('value_counts', 'counts each value[ of *]', columns),
  explore('groupby group_by', 'groups the rows[ by *]', named(0, 'by'), op => op.subject),
  explore('pivot_table crosstab pivot', 'builds a summary table'),
  explore('corr corrwith pearsonr spearmanr', 'measures which columns move together'),
  explore('resample', 'groups the rows by period', undefined, onTable),
  explore('seasonal_decompose STL', 'separates the trend from the seasons'),
  explore(
    'ttest_ind ttest_rel ttest_1samp chi2_contingency f_oneway mannwhitneyu shapiro kstest normaltest adfuller kruskal',
    'runs a statistical test'
  ),
  terms('explore', 1)(
    'mean median std var sum max min quantile skew mode',
    'works out summary figures[ for *]',
    columns,
    shownOnly
  ),
  chart(
    'hist histplot distplot displot kdeplot histogram boxplot violinplot box Histogram Box',
    'charts the spread of [*|values]'
  ),
  chart('countplot', 'charts the number of rows[ by *]'),
  chart('bar barh barplot Bar', 'draws a bar chart[ of *]'),
  plot(
    'scatter scatterplot regplot lmplot jointplot hexbin Scatter',
    'plots [*|one value against another]',
    op => {
      const [x, y] = charted(op);
      return x && y ? [`${y} against ${x}`] : [];
    },
    draws
  ),
  chart('pie Pie', 'draws a pie chart[ of *]'),
  chart(
    'plot iplot line lineplot relplot catplot factorplot pointplot stripplot swarmplot area FacetGrid',
    'draws a chart[ of *]'
  ),
  plot('pairplot scatter_matrix PairGrid', 'plots every pair of columns'),
  plot('heatmap clustermap matshow', 'draws a heat map'),
  plot('WordCloud', 'draws a word cloud'),
  explore('imshow', 'shows an image'),

  derive('get_dummies factorize to_categorical', 'turns categories into numbers'),
  derive('cut qcut', 'groups [*|numbers] into bands', columns, from(/^pandas/)),
  derive('rolling ewm expanding', 'works out running figures[ for *]', columns, op => op.subject),
  derive('shift diff pct_change', 'compares [*|rows] with other periods', columns, onTable),
  derive(
    'log log1p log10',
    'puts [*|numbers] on a log scale',
    columns,
    op => op.kept && argument(op, 0)?.table
  ),
  derive(
    'assign',
    'works out [the column(s) *|values in a table]',
    op => quoted(op.args.flatMap(arg => arg.keyword ?? [])),
    op =>
      onTable(op) && op.args.length > 0 && op.args.every(arg => arg.keyword && arg.keyword !== '**')
  ),

  terms('split', 4)('train_test_split', 'splits the rows into a training set and a test set'),
  plan(
    'KFold StratifiedKFold RepeatedKFold RepeatedStratifiedKFold ShuffleSplit StratifiedShuffleSplit',
    'plans how to split the rows for testing'
  ),
  plan(
    'GroupKFold GroupShuffleSplit StratifiedGroupKFold',
    'plans a split that keeps related rows together'
  ),
  plan('TimeSeriesSplit', 'plans a split that tests on later rows'),
  terms('model', 2)('GridSearchCV RandomizedSearchCV', 'prepares a search for the best settings'),
  terms('model', 5)(
    'cross_val_score cross_validate cross_val_predict learning_curve',
    'tests [*|a model] on several splits of the rows',
    models
  ),
  terms('model', 5)(
    'train',
    'trains [*|a model]',
    'a gradient-boosted model',
    from(/^(xgboost|lightgbm)/)
  ),
  terms('model', 5)('backward', 'trains [*|a model]', 'a neural network', op => op.subject),

  evaluate(
    'predict predict_proba predict_classes decision_function forecast fit_predict',
    'makes predictions[ with *]',
    op => modelsIn(op.subject?.classes)
  ),
  evaluate('score evaluate', 'scores [*|a model]', models, op => op.subject),
  evaluate(
    'confusion_matrix ConfusionMatrixDisplay plot_confusion_matrix',
    'counts right and wrong predictions'
  ),
  evaluate('classification_report', 'scores the predictions for each outcome'),
  evaluate('roc_curve precision_recall_curve', 'weighs hits against false alarms'),
  evaluate(
    'permutation_importance plot_importance shap_values .feature_importances_ .coef_',
    'looks at which columns matter most to the model'
  ),
  ...[...METRICS].map(([name, metric]) => terms('evaluate', 4)(name, 'measures the [*]', metric))
];

const BY_NAME = new Map<string, Term[]>();
for (const term of TERMS) {
  for (const name of term.names.split(' ')) BY_NAME.set(name, [...(BY_NAME.get(name) ?? []), term]);
}

/** The calls that `plot(kind=...)` stands for. */
const PLOT_KINDS = /^(hist|box|bar|barh|pie|scatter)$/;

export function termFor(operation: Operation): Term | undefined {
  const kind = operation.name === 'plot' && textOf(argument(operation, undefined, 'kind'));
  const name = kind && PLOT_KINDS.test(kind) ? kind : operation.name;
  const candidates = BY_NAME.get(operation.kind === 'attribute' ? `.${name}` : name);
  return candidates?.find(term => term.when === undefined || term.when(operation));
}
