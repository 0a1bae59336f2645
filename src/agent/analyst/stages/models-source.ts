import { literal } from '../../python';
import { lines, wrapped } from '../code';
import { MOST_CATEGORIES } from '../inputs';
import { METRICS } from '../metrics';
import { columnOf, type ModelId, type Plan } from '../plan';
import { featureNames } from './features';

/** Above this, exact and dense methods give way to faster ones. */
export const MANY_ROWS = 50_000;

/** A dense one-hot table of more cells takes far more memory than the file suggests. */
const MANY_MARKS = 10_000_000;
/** Shuffling each input in turn takes the square of their number. */
const MANY_INPUTS = 200;

const imputer = ({ fill }: Plan): string =>
  `SimpleImputer(strategy="${fill}", add_indicator=True, keep_empty_features=True)`;

const HOMES: Readonly<Record<string, readonly string[]>> = {
  compose: ['TransformedTargetRegressor', 'make_column_transformer'],
  dummy: ['DummyClassifier', 'DummyRegressor'],
  ensemble: ['HistGradientBoostingClassifier', 'HistGradientBoostingRegressor'],
  impute: ['SimpleImputer'],
  linear_model: ['LogisticRegression', 'Ridge', 'RidgeCV'],
  model_selection: [
    'GroupKFold',
    'KFold',
    'StratifiedGroupKFold',
    'StratifiedKFold',
    'TimeSeriesSplit',
    'cross_validate'
  ],
  pipeline: ['make_pipeline'],
  preprocessing: ['OneHotEncoder', 'OrdinalEncoder', 'QuantileTransformer', 'StandardScaler']
};

/** The source, under an import of each scikit-learn name that it calls. */
function withImports(source: string): string {
  const imports = Object.entries(HOMES).flatMap(([module, names]) => {
    const used = names.filter(name => new RegExp(`\\b${name}\\(`).test(source));
    return used.length > 0 ? [`from sklearn.${module} import ${used.join(', ')}`] : [];
  });
  return lines(imports, '', source);
}

function linear(plan: Plan): string {
  const { numeric, categorical } = featureNames(plan);
  const { outliers, table, target } = plan;
  const marks = plan.inputs.categorical.map(name => Math.min(100, columnOf(plan, name).distinct));
  const isLarge =
    table.rows > MANY_ROWS || table.rows * marks.reduce((a, b) => a + b, 0) > MANY_MARKS;
  const quantiles = Math.min(100, Math.floor(columnOf(plan, target.name).filled / 10));
  const regressor = isLarge ? 'Ridge()' : 'RidgeCV(alphas=np.logspace(-2, 4, 13))';
  return lines(
    numeric.length > 0 && `fill = ${imputer(plan)}`,
    categorical.length > 0 &&
      `one_hot = OneHotEncoder(handle_unknown="ignore", max_categories=100${isLarge ? '' : ', sparse_output=False'})`,
    outliers.length > 0 && [
      wrapped('extreme = ', outliers),
      'ordinary = [name for name in numeric if name not in extreme]',
      `rank = QuantileTransformer(n_quantiles=${quantiles}, random_state=0)`
    ],
    'prepare = make_column_transformer(',
    numeric.length > outliers.length &&
      `    (make_pipeline(fill, StandardScaler()), ${outliers.length > 0 ? 'ordinary' : 'numeric'}),`,
    outliers.length > 0 && '    (make_pipeline(fill, rank, StandardScaler()), extreme),',
    categorical.length > 0 && '    (one_hot, categorical),',
    ')',
    `linear = make_pipeline(prepare, ${target.task === 'regression' ? regressor : 'LogisticRegression(max_iter=2000)'})`
  );
}

function boosting(plan: Plan): string {
  const { target, split, inputs } = plan;
  const isRegression = target.task === 'regression';
  const options = [
    featureNames(plan).categorical.length > 0 && 'categorical_features=categorical',
    target.metric === 'mae' && !target.log && 'loss="absolute_error"',
    // Early stopping draws a stratified sample, which fails on a class with one row.
    !isRegression &&
      (split.kind !== 'stratified' || target.rareClasses.length > 0) &&
      'early_stopping=False',
    'random_state=0'
  ].filter(Boolean);
  const call = `HistGradientBoosting${isRegression ? 'Regressor' : 'Classifier'}(`;
  const trees =
    options.length > 2
      ? lines(call, `    ${options.join(', ')}`, ')')
      : `${call}${options.join(', ')})`;
  const crowded = inputs.categorical.filter(
    name => columnOf(plan, name).distinct >= MOST_CATEGORIES
  );
  // The trees fail on a column that is empty in a fold, as one that began to be kept late can be.
  const enough = columnOf(plan, target.name).filled * (split.kind === 'time' ? 0.9 : 0.3);
  const isPatchy = (name: string): boolean => columnOf(plan, name).filled < enough;
  const patchy = [
    ...inputs.numeric.filter(isPatchy),
    ...inputs.dateFeatures
      .filter(each => !each.categorical && isPatchy(each.source))
      .map(({ name }) => name)
  ];
  if (crowded.length + patchy.length === 0) return `boosting = ${trees}`;
  return lines(
    crowded.length > 0 && [
      `# The trees take at most ${MOST_CATEGORIES} categories in a column, so the rarest are merged.`,
      wrapped('crowded = ', crowded),
      `merge = OrdinalEncoder(max_categories=${MOST_CATEGORIES}, handle_unknown="use_encoded_value", unknown_value=np.nan)`
    ],
    patchy.length > 0 && [
      '# These may be empty in a whole fold, which the trees cannot take.',
      wrapped('patchy = ', patchy),
      `mark = ${imputer(plan)}`
    ],
    'encode = make_column_transformer(',
    crowded.length > 0 && '    (merge, crowded),',
    patchy.length > 0 && '    (mark, patchy),',
    '    remainder="passthrough",',
    '    verbose_feature_names_out=False,',
    ').set_output(transform="pandas")',
    `trees = ${trees}`,
    'boosting = make_pipeline(encode, trees)'
  );
}

function dummy({ target }: Plan): string {
  if (target.task !== 'regression') return 'dummy = DummyClassifier()';
  return `dummy = DummyRegressor(${target.metric === 'mae' ? 'strategy="median"' : ''})`;
}

const BUILDERS: Readonly<Record<ModelId, (plan: Plan) => string>> = { dummy, linear, boosting };

export function modelsSource(plan: Plan): string {
  return withImports(
    lines(
      plan.models.map(id => [BUILDERS[id](plan), '']),
      `models = {${plan.models.map(id => `${literal(id)}: ${id}`).join(', ')}}`,
      plan.target.log && [
        '# The models learn the logarithm, and still predict in the original units.',
        'models = {',
        '    name: TransformedTargetRegressor(model, func=np.log1p, inverse_func=np.expm1)',
        '    for name, model in models.items()',
        '}'
      ]
    )
  );
}

function splitter({ split, target }: Plan): string {
  const folds = `n_splits=${split.folds}`;
  const stratify = target.task !== 'regression' && target.rareClasses.length === 0;
  if (split.kind === 'time')
    return `TimeSeriesSplit(${folds})  # each fold learns from the past only`;
  if (split.kind === 'group') return `${stratify ? 'Stratified' : ''}GroupKFold(${folds})`;
  return `${stratify ? 'Stratified' : ''}KFold(${folds}, shuffle=True, random_state=0)`;
}

export function comparisonSource(plan: Plan): string {
  const { metric } = plan.target;
  const isError = METRICS[metric].kind === 'error';
  const groups = plan.split.kind === 'group' ? ' groups=groups[train.index],' : '';
  const scoring = isError ? `neg_${METRICS[metric].function}` : metric;
  const source = withImports(
    lines(
      metric === 'r2_log'
        ? [
            '',
            'def r2_log_score(y_true, y_pred, sample_weight=None):',
            '    logs = np.log1p(y_true), np.log1p(np.maximum(y_pred, 0))',
            '    return metrics.r2_score(*logs, sample_weight=sample_weight)',
            '',
            '',
            'scoring = metrics.make_scorer(r2_log_score)'
          ]
        : `scoring = ${literal(scoring)}`,
      `folds = ${splitter(plan)}`,
      'trials = {',
      '    name: cross_validate(',
      `        model, X_train, y_train,${groups} cv=folds, scoring=scoring,`,
      '        error_score="raise", return_estimator=True, return_indices=True,',
      '    )',
      '    for name, model in models.items()',
      '}',
      `fold_scores = pd.DataFrame({name: ${isError ? '-' : ''}trial["test_score"] for name, trial in trials.items()})`,
      'cv_scores = fold_scores.agg(["mean", "std"]).T',
      `recommended = cv_scores["mean"].${isError ? 'idxmin' : 'idxmax'}()`,
      'print(cv_scores.to_string(), f"Best: {recommended}", sep="\\n")'
    )
  );
  return lines('from sklearn import metrics', source);
}

export function importanceSource(plan: Plan, file: string): string {
  const count = plan.inputs.numeric.length + plan.inputs.categorical.length;
  return lines(
    count > MANY_INPUTS ? shufflingGroups() : shufflingEach(plan, count > 40),
    'ax = importance.rename(short).plot.barh(figsize=(7, 1.5 + 0.35 * len(importance)))',
    'ax.invert_yaxis()',
    `finish(ax, ${literal(file)}, "What the model relies on", "Loss of score when shuffled", "Input")`,
    'print(importance.to_string())'
  );
}

function shufflingGroups(): string {
  return lines(
    "# One fold's model is tried on its own validation rows, so the test rows stay unseen.",
    'best = trials[recommended]',
    'fold_model, rows = best["estimator"][-1], best["indices"]["test"][-1]',
    'X_fold, y_fold = X_train.iloc[rows], y_train.iloc[rows]',
    'mixed = X_fold.sample(frac=1, random_state=0).set_axis(X_fold.index)',
    'scorer = metrics.get_scorer(scoring)',
    'unshuffled = scorer(fold_model, X_fold, y_fold)',
    '',
    '',
    'def loss_without(names):',
    '    shuffled = pd.concat([X_fold.drop(columns=names), mixed[names]], axis=1)',
    '    return unshuffled - scorer(fold_model, shuffled[X_fold.columns], y_fold)',
    '',
    '',
    '# There are many inputs, so they are shuffled in groups first, and the weakest groups dropped.',
    'group_count, shown_count = 50, 10',
    'suspects = list(X_fold.columns)',
    'while len(suspects) > group_count:',
    '    batches = [suspects[start::group_count] for start in range(group_count)]',
    '    strongest = sorted(batches, key=loss_without, reverse=True)[:shown_count]',
    '    suspects = [name for batch in strongest for name in batch]',
    'importance = pd.Series({name: loss_without([name]) for name in suspects}).nlargest(shown_count)'
  );
}

function shufflingEach({ table, target }: Plan, isWide: boolean): string {
  const isLarge = table.rows > MANY_ROWS;
  const stratify = target.labels ? ', stratify=y_train.iloc[rows]' : '';
  return lines(
    'from sklearn.inspection import permutation_importance',
    isLarge && 'from sklearn.utils import resample',
    '',
    "# Each fold's model is tried on its own validation rows, so the test rows stay unseen.",
    'best = trials[recommended]',
    isWide
      ? 'fitted = [(best["estimator"][-1], best["indices"]["test"][-1])]  # one fold, for speed'
      : 'fitted = zip(best["estimator"], best["indices"]["test"])',
    'losses = []',
    'for fold_model, rows in fitted:',
    isLarge &&
      `    rows = resample(rows, n_samples=min(len(rows), 5000), replace=False${stratify}, random_state=0)`,
    '    shuffled = permutation_importance(',
    '        fold_model, X_train.iloc[rows], y_train.iloc[rows],',
    '        scoring=scoring, n_repeats=1, random_state=0,',
    '    )',
    '    losses.append(shuffled.importances_mean)',
    'importance = pd.DataFrame(losses, columns=X_train.columns).mean().nlargest(10)'
  );
}
