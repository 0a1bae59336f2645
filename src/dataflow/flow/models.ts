// Objects that are fitted: models, transformers and samplers.
import { spread } from './columns';
import { estimatorOf } from './estimators';
import {
  CHAINS,
  COEFFICIENTS,
  CROSS_VALIDATIONS,
  FITS,
  MADE_WITH_DATA,
  MODEL_SCORERS,
  PREDICTIONS,
  RANKINGS,
  RESAMPLES,
  SCORERS,
  SCORES,
  SELECTORS,
  SUPERVISED,
  TRANSFORMS,
  VALIDATION
} from './libraries';
import type { Recorder } from './recorder';
import { hasRows, isLost, NO_ROWS, overlaps, shareSource, sideOf } from './rows';
import { foldsOf } from './splits';
import type { Data, Evaluation, Fit } from './types';
import {
  addMarks,
  argumentsOf,
  blank,
  type Call,
  dataOf,
  derive,
  type Estimator,
  given,
  isPredicted,
  listOf,
  type Mutable,
  numberOf,
  textOf,
  type Value
} from './value';

const featuresOf = (call: Call, at = 0): Value | undefined =>
  given(call, at, 'X', 'x', 'generator', 'data', 'exog', 'raw_documents', 'df', 'X_train');

/** Trains on one side of a split and scores on the other, inside one call. */
function crossValidate(
  recorder: Recorder,
  estimator: Estimator,
  call: Call,
  [x, y]: readonly [Value, Value | undefined],
  how?: Pick<Evaluation, 'metric' | 'repeated'>
): { fit: Mutable<Fit>; held: Value } {
  const splitter = call.keywords.get('cv')?.splitter ?? estimator.splitter;
  const split = foldsOf(recorder, x.rows, call.name, splitter);
  recorder.rotated.add(split);
  const side = (value: Value, at: number): Value =>
    derive(value, { rows: sideOf(value.rows, split, at) });
  const fit = recorder.fit(estimator, dataOf(side(x, 0)), y && dataOf(side(y, 0)));
  if (how) recorder.evaluate(fit, dataOf(side(x, 1)), how);
  return { fit, held: side(x, 1) };
}

/** The sets of rows in `(X, y)`, `[(X, y), ...]` or `[train, valid]`. */
function validationSets(value: Value | undefined, paired: boolean): Value[] {
  if (!value?.items?.length) return value && hasRows(value) ? [value] : [];
  if (value.items.every(item => item.items?.length))
    return value.items.map(item => item.items![0]!);
  return paired ? value.items.slice(0, 1) : value.items;
}

function train(recorder: Recorder, estimator: Estimator, call: Call, x: Value, y?: Value): void {
  if (estimator.search && call.name !== 'search') {
    const how = { metric: estimator.scoring ?? 'score', repeated: 'search' } as const;
    crossValidate(recorder, estimator, call, [x, y], how);
    estimator.best = undefined;
  }
  const native = !call.subject;
  const watched = given(call, native && call.args[3]?.items ? 3 : undefined, ...VALIDATION);
  const sets = validationSets(watched, !native);
  let trained: Data = dataOf(x);
  const share = numberOf(watched) ? watched : given(call, undefined, 'validation_split');
  if (share && share.constant !== 0 && sets.length === 0) {
    const split = recorder.split(x.rows, { by: 'validation_split', testSize: numberOf(share) });
    trained = { ...trained, rows: sideOf(x.rows, split, 0) };
    sets.push(derive(x, { rows: sideOf(x.rows, split, 1) }));
  }
  const fit = recorder.train(estimator, trained, y && dataOf(y));
  const once = given(call, undefined, 'epochs', 'nb_epoch', 'n_epoch')?.constant === 1;
  for (const set of sets) {
    const how = { metric: 'validation', repeated: once ? undefined : 'epochs' } as const;
    recorder.evaluate(fit, dataOf(recorder.withRows(set)), how);
  }
}

function fitCall(recorder: Recorder, estimator: Estimator, call: Call, trains: boolean): void {
  const x = estimator.given?.x ?? featuresOf(call);
  if (!x || estimator.role === 'inert') return;
  const y = estimator.given ? estimator.given.y : given(call, 1, 'y', 'Y', 'labels', 'y_train');
  const { name, role } = estimator;
  const supervised = !!y && (role === 'model' || SUPERVISED.test(name));
  const kind = SELECTORS.test(name) ? 'selection' : 'transformer';
  recorder.withRows(x);
  estimator.lesson = x.single ? undefined : recorder.learn(kind, name, x, supervised);
  if (!trains || role !== 'model') return;
  const recipe = [x, x.rows, x.marks, x.columns, y, y?.marks];
  const same = estimator.fit && estimator.recipe?.every((part, at) => part === recipe[at]);
  // A network goes on learning, and a loop may change settings in ways that do not show.
  const plain = call.name === 'fit' && call.keywords.size === 0 && !SCORERS.test(name);
  estimator.recipe = plain && recorder.loops === 0 ? recipe : undefined;
  if (!same || !estimator.recipe) train(recorder, estimator, call, x, y);
}

export function transform({ lesson, name }: Estimator, x: Value | undefined): Value {
  if (!x) return blank();
  const sameColumns = /Scaler|Imputer|Encoder|Transformer|Normalizer/.test(name);
  return derive(x, {
    marks: addMarks(spread(x.marks), lesson ? [{ lesson }] : []),
    columns: sameColumns ? x.columns : undefined,
    table: false
  });
}

export function predict(
  recorder: Recorder,
  fit: Mutable<Fit>,
  x: Value,
  given?: 'labels' | 'scores'
): Value {
  const prediction = recorder.predict(fit, x);
  return blank({ rows: x.rows, single: x.single, marks: [{ prediction, fit, given }] });
}

export function modelAttribute(recorder: Recorder, object: Value, name: string): Value | undefined {
  const estimator = object.estimator!;
  const { fit, lesson, given: data, role } = estimator;
  if (name === 'best_estimator_' && estimator.search) {
    estimator.best ??= { ...estimator, search: false, inner: estimator.inner ?? estimator };
    return { ...object, estimator: estimator.best };
  }
  if (/^(best_estimator_|model|named_steps|steps|booster_|module)$/.test(name)) return object;
  if (name === 'fittedvalues' && fit && data) return predict(recorder, fit, data.x);
  if (RANKINGS.has(name) && lesson) {
    return blank({ marks: [{ lesson: { ...lesson, kind: 'selection' }, fit }] });
  }
  if (COEFFICIENTS.has(name)) return blank({ marks: [{ fit }] });
  if (name === 'oob_score_' && fit) {
    const split = recorder.split(fit.x.rows, { by: 'oob_score', random: true });
    const [bag, rest] = [0, 1].map(side => ({ ...fit.x, rows: sideOf(fit.x.rows, split, side) }));
    recorder.evaluate(recorder.fit(estimator, bag!, fit.y), rest!, { metric: 'oob_score' });
  }
  if (role === 'model' || !lesson || !name.endsWith('_')) return undefined;
  return blank({ rows: name === 'labels_' ? lesson.rows : NO_ROWS, marks: [{ lesson }] });
}

function method(recorder: Recorder, subject: Value, call: Call): Value | undefined {
  const { name } = call;
  const x = featuresOf(call);
  // NLTK's rows hold their own answers.
  const needed = subject.estimator?.name === 'SklearnClassifier' ? 1 : 2;
  const trains =
    name === 'train' && !!subject.estimator && call.args.filter(hasRows).length >= needed;
  const fits = trains || (FITS.has(name) && (name !== 'search' || !!subject.estimator?.search));
  if (fits || RESAMPLES.has(name) || /^fit_(transform|predict)$/.test(name)) {
    const role = RESAMPLES.has(name) ? 'oversampler' : 'model';
    const estimator = (subject.estimator ??= { name: 'model', role });
    if (RESAMPLES.has(name)) {
      if (!x) return blank();
      const place = recorder.place();
      const copied = estimator.role === 'undersampler' ? x.rows.copied : place;
      const rows = { ...recorder.withRows(x).rows, resampled: place, copied };
      return listOf([derive(x, { rows }), derive(given(call, 1, 'y') ?? x, { rows })]);
    }
    fitCall(recorder, estimator, call, fits);
    return fits ? subject : transform(estimator, x);
  }
  const { estimator } = subject;
  // Spark's models predict by `transform`, and its evaluators take those predictions.
  if (name === 'evaluate' && x && isPredicted(x) && !estimator?.fit) return undefined;
  if (
    name === 'transform' &&
    x &&
    estimator?.fit &&
    !estimator.fit.y &&
    /Classifier|Regress/.test(estimator.name)
  ) {
    return predict(recorder, estimator.fit, x);
  }
  const runs = PREDICTIONS.has(name) || SCORES.has(name);
  if (estimator && (TRANSFORMS.has(name) || (runs && estimator.role !== 'model'))) {
    return SCORES.has(name) ? blank() : transform(estimator, x);
  }
  if (estimator && name === 'inverse_transform') return x && derive(x, { table: false });
  if (runs) {
    // A model of unknown origin, as from a file, is taken to be the last one trained. An object
    // that handed out the rows is a competition's API, which takes the answers.
    const isApi = !!x && isLost(x.rows) && shareSource(subject.rows, x.rows);
    const fit = estimator ? estimator.fit : isApi ? undefined : recorder.lastTrained;
    // That guess is too weak to show that a model met its own training rows.
    if (!fit || (!estimator && x && overlaps(fit.x.rows, x.rows)))
      return x && derive(x, { marks: [] });
    if (SCORES.has(name)) {
      if (x) recorder.evaluate(fit, dataOf(recorder.withRows(x)), { metric: name });
      return blank();
    }
    if (name.startsWith('staged_') && x) {
      recorder.evaluate(fit, dataOf(x), { metric: 'validation', repeated: 'epochs' });
    }
    const inSample = argumentsOf(call).length === 0 && name === 'predict';
    const rows = inSample ? estimator?.given?.x : /forecast/.test(name) ? undefined : x;
    const given = name === 'predict' && SCORERS.test(fit.model) ? 'scores' : PREDICTIONS.get(name);
    return predict(recorder, fit, rows ?? blank(), given);
  }
  if (!estimator) return undefined;
  if (name.startsWith('set_')) estimator.recipe = undefined;
  if (/^(load_weights|load_state_dict|load_model)$/.test(name))
    estimator.fit ??= recorder.lastTrained;
  if (/^(set_params|set_output|to|cuda|cpu|eval|train|double|float|get_booster)$/.test(name)) {
    return subject;
  }
  if (/^save/.test(name) && estimator.fit) estimator.fit.used = true;
  if (name === 'get_feature_names_out' && SELECTORS.test(estimator.name))
    return modelAttribute(recorder, subject, 'support_');
  return RANKINGS.has(name) || COEFFICIENTS.has(name)
    ? modelAttribute(recorder, subject, name)
    : undefined;
}

/** The result of a call that trains, runs or scores an estimator, if it is one. */
export function modelCall(recorder: Recorder, call: Call): Value | undefined {
  const { name, path, subject } = call;
  if (subject) return method(recorder, subject, call);
  const model = given(call, 0, 'estimator')?.estimator;
  if (CROSS_VALIDATIONS.has(name)) {
    const [x, y] = [featuresOf(call, 1), given(call, 2, 'y')];
    const estimator = model ?? { name: 'model', role: 'model' };
    if (!x || estimator.role === 'cluster') return blank();
    const metric = textOf(call.keywords.get('scoring')) ?? 'score';
    const predicts = name === 'cross_val_predict';
    const how = predicts ? undefined : ({ metric, repeated: 'folds' } as const);
    const { fit, held } = crossValidate(recorder, estimator, call, [recorder.withRows(x), y], how);
    if (!predicts) return blank();
    return predict(
      recorder,
      fit,
      held,
      PREDICTIONS.get(textOf(call.keywords.get('method')) ?? 'predict')
    );
  }
  if (model?.fit && MODEL_SCORERS.test(name)) {
    // It may be given the training rows as well as the test rows, each with their answers.
    const data = argumentsOf(call).filter(value => hasRows(value) && !value.estimator);
    for (const x of data.filter((_, at) => at === 0 || (at === 2 && data.length > 3))) {
      recorder.evaluate(model.fit, dataOf(x), { metric: name });
    }
    return blank();
  }
  if (/^(xgb|lgb|lightgbm|catboost|optuna).*\.(train|cv)$/.test(path)) {
    const data = given(call, /^catboost/.test(path) ? 0 : 1, 'dtrain', 'train_set', 'pool');
    const estimator: Estimator = { name: 'Booster', role: 'model' };
    if (!data) return blank();
    const target = derive(recorder.withRows(data), { columns: undefined });
    if (name === 'train') train(recorder, estimator, call, data, target);
    else
      crossValidate(recorder, estimator, call, [data, target], {
        metric: 'validation',
        repeated: 'folds'
      });
    return blank({ estimator });
  }
  if (/Classifier\.train$/.test(path) && call.args[0]) {
    const estimator: Estimator = { name: path.split('.').at(-2)!, role: 'model' };
    train(recorder, estimator, call, recorder.withRows(call.args[0]), call.args[0]);
    return blank({ estimator });
  }
  if (model && /^(clone|clone_model)$/.test(name)) {
    return blank({ estimator: { ...model, inner: model.inner ?? model, fit: undefined } });
  }
  // A picture of a model's scores fits and scores the model that it is given.
  if (model && /^yellowbrick\.(classifier|regressor)/.test(path))
    return blank({ estimator: model });
  if (model && /^(deepcopy|copy)$/.test(name)) return blank({ estimator: { ...model } });
  if (model?.lesson && name === 'SelectFromModel') {
    const lesson = { ...model.lesson, kind: 'selection' } as const;
    return blank({ estimator: { name, role: 'transformer', lesson } });
  }
  const makes = CHAINS.has(name) || MADE_WITH_DATA.some(([pattern]) => pattern.test(name));
  return makes ? blank({ estimator: estimatorOf(call) }) : undefined;
}
