import { ALL_COLUMNS } from './columns';
import { BASELINES } from './libraries';
import { hasRows, overlaps, pathOf, rowsOf, splitBetween } from './rows';
import type { Data, Evaluation, Fit, Flow, Lesson, Place, Prediction, Rows, Split } from './types';
import { blank, dataOf, type Estimator, type Mutable, type Splitter, type Value } from './value';

/** What the libraries' models need of the interpreter. */
export interface Runner {
  readonly recorder: Recorder;
  /** Whether the code may run any number of times, or not at all. */
  readonly unsure: boolean;
  invoke(callee: Value, args: readonly Value[]): Value;
  /** Runs a loop's body once, and again if it trained or scored a model. */
  repeat(body: (round: number) => void): void;
}

/** Keeps what happens to the rows while a notebook is followed. */
export class Recorder {
  /** Where the interpreter is. */
  cellId = '';
  line = 1;
  caller = { cellId: '', line: 1 };
  /** What the notebook wrote to each file. */
  readonly files = new Map<string, Value>();
  readonly fits: Mutable<Fit>[] = [];

  lastTrained?: Mutable<Fit>;
  private readonly predictions: Mutable<Prediction>[] = [];
  private readonly evaluations: { evaluation: Evaluation; of?: Prediction }[] = [];
  /** A network's outputs that turned out to be a step of its training. */
  private readonly retracted = new Set<Prediction | undefined>();
  private readonly sources = new Map<string, Rows>();
  private readonly splits = new Map<string, Split>();
  /** The splits into folds that were trained on round after round, and not just once. */
  readonly rotated = new Set<Split>();
  /** How many loops of unknown length are running. */
  loops = 0;
  private steps = 0;

  /** Grows whenever a model is trained or run. */
  get events(): number {
    return this.fits.length + this.predictions.length + this.evaluations.length;
  }

  place(): Place {
    return { cellId: this.cellId, line: this.line, step: this.steps++, caller: this.caller };
  }

  /** New data. The same key gives the same rows again. */
  source(key?: string, path?: string, stored = false): Value {
    const rows = this.sources.get(key ?? '') ?? rowsOf({ place: this.place(), path, stored });
    if (key) this.sources.set(key, rows);
    return blank({ rows, columns: ALL_COLUMNS });
  }

  /** Data from code that the notebook does not show. */
  lost(): Value {
    const rows = rowsOf({ place: this.place(), stored: false, lost: true });
    return blank({ rows, columns: ALL_COLUMNS });
  }

  /** A value that is used as data holds rows, even if their origin was not followed. */
  withRows(value: Value): Value {
    if (!hasRows(value) && value.constant === undefined) value.rows = this.source().rows;
    return value;
  }

  /** The same key gives the same split again. Without an axis it is unlike any other. */
  split(rows: Rows, how: Partial<Splitter> & { by: string; axis?: string }, key?: string): Split {
    const known = this.splits.get(key ?? '');
    if (known) return known;
    const place = this.place();
    const { by, random = false, grouped = false, folds = false, testSize } = how;
    const axis = how.axis ?? `split ${place.step}`;
    const split = { place, by, random, grouped, folds, testSize, rows, axis };
    if (key) this.splits.set(key, split);
    return split;
  }

  learn(kind: Lesson['kind'], by: string, from: Value, supervised = false): Lesson {
    const columns = from.columns?.rest === false ? from.columns.named : [];
    return { place: this.place(), kind, by, rows: from.rows, columns, supervised };
  }

  fit(estimator: Estimator, x: Data, y?: Data): Mutable<Fit> {
    const { name: model, inner = estimator, search: tuned = false, quantile } = estimator;
    const baseline = BASELINES.test(model);
    if (this.loops > 0)
      for (const { split } of x.rows.parts.flatMap(pathOf)) this.rotated.add(split!);
    const fit = {
      place: this.place(),
      model,
      baseline,
      tuned,
      quantile,
      x,
      y,
      used: false,
      predicted: false
    };
    return this.fits[this.fits.push({ ...fit, estimator: inner }) - 1]!;
  }

  /** A fit that the estimator keeps, unlike those of cross-validation. */
  train(estimator: Estimator, x: Data, y?: Data): Mutable<Fit> {
    return (this.lastTrained = estimator.fit = this.fit(estimator, x, y));
  }

  predict(fit: Mutable<Fit>, x: Value): Mutable<Prediction> {
    fit.predicted = true;
    // Predictions that another model takes as features end in that model's.
    for (const { prediction } of x.marks) if (prediction) prediction.blended = true;
    const prediction = { place: this.place(), fit, x: dataOf(x), blended: false, scored: false };
    this.predictions.push(prediction);
    return prediction;
  }

  retract(prediction: Prediction): void {
    this.retracted.add(prediction);
  }

  evaluate(
    fit: Mutable<Fit>,
    { rows, lessons }: Data,
    how: Pick<Evaluation, 'metric' | 'given' | 'repeated' | 'blend'>,
    of?: Mutable<Prediction>
  ): void {
    if (rows.parts.length === 0) return;
    fit.used = true;
    if (of) of.scored = true;
    const heldOut = !overlaps(fit.x.rows, rows);
    const split = splitBetween(fit.x.rows, rows);
    const crossValidated =
      !!split?.folds && (split.by === 'slice' ? this.loops > 0 : this.rotated.has(split));
    const evaluation = { place: this.place(), fit, rows, lessons, heldOut, crossValidated, ...how };
    this.evaluations.push({ evaluation, of });
  }

  /** Notes that these values were shown or kept, and so more than drawn. */
  use(values: readonly Value[]): void {
    for (const { marks } of values) for (const { fit } of marks) if (fit) fit.used = true;
  }

  /** Notes that a value was written to a file. Predictions that are kept are of some real rows. */
  write({ marks }: Value): void {
    const place = this.place();
    for (const { prediction } of marks) {
      if (!prediction) continue;
      prediction.written ??= place;
      if (!hasRows(prediction.x)) prediction.x = { ...prediction.x, rows: this.lost().rows };
    }
  }

  finish(): Flow {
    const evaluations = this.evaluations
      .filter(({ evaluation, of }) => hasRows(evaluation.fit.x) && !this.retracted.has(of))
      .map(({ evaluation }) => evaluation);
    const predictions = this.predictions.filter(
      prediction => hasRows(prediction.fit.x) && !this.retracted.has(prediction)
    );
    const fits = this.fits.filter(fit => hasRows(fit.x) && (fit.y ?? (fit.predicted || fit.used)));
    const splits = new Set<Split | undefined>([
      ...fits
        .flatMap(fit => fit.x.rows.parts.flatMap(pathOf))
        .map(({ split }) => (split!.by === 'train_test_split' ? split : undefined)),
      ...evaluations.map(({ fit, rows }) => splitBetween(fit.x.rows, rows)),
      ...predictions.map(({ fit, x }) => splitBetween(fit.x.rows, x.rows))
    ]);
    for (const split of splits) {
      if (split && split.by !== 'slice')
        (split as Mutable<Split>).folds &&= this.rotated.has(split);
    }
    return {
      splits: [...splits].filter(split => !!split).sort((a, b) => a.place.step - b.place.step),
      fits,
      predictions,
      evaluations
    };
  }
}
