import { literal } from '../../agent/python';
import type { Subject } from '../../monitor/subject';
import { agrees, type Claim, isClose, rowsIn } from '../claims/claim';
import { CLASS_NAME, MEASURES, type MeasureId } from '../claims/measures';
import { isDummy, modelsNamed, namesDummy } from '../claims/models';
import type { Origin } from '../claims/selection';
import { isTrained, type Quantity, quantitiesOf, type Trial, usualQuantity } from './trials';

/** The quantities that a claim may be about. With more than one, its words do not say which. */
export type Choice = readonly Quantity[] | string;

/** Keeps those that pass a test, unless none does. */
export function prefer<T>(among: readonly T[], test: (one: T) => boolean): readonly T[] {
  const kept = among.filter(test);
  return kept.length > 0 ? kept : among;
}

export const rowsNamedBy = ({ rowNames }: Trial): Claim['rows'] => rowsIn(rowNames.join(' '));

function byRows(trials: readonly Trial[], rows: Claim['rows']): readonly Trial[] {
  if (rows === 'folds') return trials.filter(({ folds }) => folds);
  const single = trials.filter(({ folds }) => !folds);
  if (rows === 'train') return single.filter(isTrained);
  // If only training rows were scored, the claim is bound to those, and fails for that.
  const held = prefer(single, trial => !isTrained(trial));
  return prefer(held, trial => rowsNamedBy(trial) === (rows ?? 'test'));
}

function isMeasure({ measure, call }: Quantity, claim: Claim): boolean {
  if (call?.row !== undefined && claim.column !== undefined && claim.measure !== 'accuracy') {
    return measure === claim.measure && call.row === claim.row;
  }
  const named = claim.measure;
  const isVariant = (id?: MeasureId): boolean => id === named || id?.split('_')[0] === named;
  return (
    named === undefined ||
    (named === 'f1' || named === 'r2' ? isVariant(measure) : measure === named)
  );
}

/** One for each different way of working the claim's measure out from a trial. */
function quantitiesFor(trial: Trial, claim: Claim): readonly Quantity[] {
  const taken = quantitiesOf(trial).filter(
    one => isMeasure(one, claim) && Boolean(one.spread) === Boolean(claim.spread)
  );
  if (trial.folds) return taken.filter(({ formula }) => !formula.includes('['));
  const exact = prefer(taken, ({ measure }) => measure === claim.measure);
  const whole = prefer(exact, ({ call }) => call?.row === undefined);
  const usual = claim.measure && usualQuantity(trial, claim.measure);
  if (whole.length > 0 || !usual) return whole;
  return [{ ...usual, formula: usual.formula.replaceAll(CLASS_NAME, () => classIn(claim)) }];
}

/** A Python pattern for the class that a sentence quotes. */
function classIn({ around }: Claim): string {
  const name = /“(.*)”/.exec(around)?.[1] ?? '';
  const exact = name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return literal(`${exact}(?:\\.0)?`);
}

function distinct(quantities: readonly Quantity[]): Quantity[] {
  const key = ({ trial, formula, response }: Quantity): string =>
    [trial.digest, trial.truthDigest, formula, response].join();
  // Of two that are the same, one whose guesses are not the model's must not be lost.
  // The last also stands for all in a mismatch, which one with shuffled answers should not.
  const rank = ({ call, trial }: Quantity): number =>
    trial.altered === 'otherwise' ? -1 : Number(call?.response === null);
  const ordered = quantities.toSorted((a, b) => rank(a) - rank(b));
  return [...new Map(ordered.map(one => [key(one), one])).values()];
}

/** The model that a run's texts mean when they name none. */
function chosenBy(trials: readonly Trial[], { run }: Origin): readonly Trial[] {
  const name = run?.state.metrics?.recommended;
  const named = name === undefined ? undefined : modelsNamed(name, trials);
  if (named?.length) return prefer(named, ({ names }) => names.includes(name!));
  return trials.filter(trial => !isDummy(trial));
}

/** For a notebook that has no guess of its own: the usual one, on the rows of its model. */
function ofGuess(claim: Claim, models: readonly Trial[]): Choice {
  const trial = byRows(models, claim.rows).findLast(({ codes }) => codes.X_train && codes.X_test);
  const estimator = trial?.classifier ? 'DummyClassifier' : 'DummyRegressor';
  const model = `dummy.${estimator}().fit(${trial?.codes.X_train}, ${trial?.codes.y_train})`;
  const guess = trial && { ...trial, estimator, codes: { ...trial.codes, model } };
  const quantity = guess && claim.measure && usualQuantity(guess, claim.measure);
  // Every constant guess has the same ROC AUC.
  return quantity ? [{ ...quantity, assumed: claim.measure !== 'roc_auc' }] : [];
}

/** Binds a claim by what it is said to be. Its value plays no part. */
export function byWords(
  claim: Claim,
  trials: readonly Trial[],
  origin: Origin,
  { cells }: Subject
): Choice {
  const ofKind = trials.filter(({ folds }) => Boolean(folds) === (claim.rows === 'folds'));
  const unnamed = chosenBy(ofKind, origin);
  const suited = unnamed.filter(trial => quantitiesFor(trial, claim).length > 0);
  const hinted = origin.run ? [] : (modelsNamed(claim.hint ?? '', suited) ?? []);
  if (namesDummy(claim.model) && !ofKind.some(isDummy)) return ofGuess(claim, unnamed);
  const models =
    modelsNamed(claim.model, ofKind) ??
    (hinted.length > 0 ? hinted : undefined) ??
    (origin.run ? unnamed : prefer(ofKind, one => unnamed.includes(one)));
  const scored = claim.kind === 'rows' ? byRows(models, 'test') : byRows(models, claim.rows);
  if (claim.kind === 'rows') {
    const counted = prefer(scored, trial => !isTrained(trial)).filter(({ trainRows }) => trainRows);
    const sizes = new Map(counted.map(trial => [[trial.rows, trial.trainRows].join(), trial]));
    return [...sizes.values()].map(trial => ({ trial, formula: '', response: '' }));
  }
  const all = scored.flatMap(trial => quantitiesFor(trial, claim));
  if (all.length === 0) {
    const what = claim.measure ? MEASURES[claim.measure].label : 'a score';
    return `MUSE found no place where the notebook works out ${what} for the model and the rows that this speaks of.`;
  }
  const place = (id: string): number => cells.findIndex(cell => cell.id === id);
  const own = origin.cell ? place(origin.cell.id) : cells.length;
  const above = prefer(all, ({ trial }) => place(trial.cellId) <= own);
  return distinct(
    prefer(above, ({ call, trial }) => call !== undefined || trial.folds !== undefined)
  );
}

/**
 * Binds a printed number to the call that produced it: one that came to this value and that its
 * labels fit. Undefined if there is none.
 */
export function byOrigin(
  claim: Claim,
  trials: readonly Trial[],
  cellId: string
): Quantity | undefined {
  const isSame = ({ observed, measure }: Quantity): boolean =>
    typeof observed === 'number' &&
    agrees({ ...claim, measure: claim.measure ?? measure }, observed, true);
  const named = modelsNamed(claim.model, trials);
  // A label that names another of the notebook's models is wrong. One that names none may be a nickname.
  const models = named?.length ? named : trials;
  const isTelling =
    claim.kind === 'score' ||
    named !== undefined ||
    !/\p{L}/u.test(claim.around) ||
    claim.figure.unit <= 0.001;
  // Among many folds, one may equal another score by chance.
  const isOfFolds = claim.rows === 'folds' || /#[\s,]+-?\d|\d[\s,]+#/.test(claim.around);
  const found = models
    .flatMap(quantitiesOf)
    .filter(one => isTelling && isSame(one) && isMeasure(one, claim))
    .filter(({ formula }) => isOfFolds || !formula.includes('scores['));
  const fitting = byRows(
    found.map(({ trial }) => trial),
    claim.rows
  );
  const hinted = modelsNamed(claim.hint ?? '', trials) ?? [];
  const near = prefer(
    prefer(found, ({ trial }) => trial.cellId === cellId),
    ({ trial }) => hinted.includes(trial)
  );
  return prefer(
    prefer(near, ({ trial }) => fitting.includes(trial)),
    ({ call }) => call?.response === null
  ).at(-1);
}

/** Whether the notebook's own number is what the model's answers give. */
export const isFaithful = ({ observed }: Quantity, value: number): boolean =>
  observed === undefined || (observed !== null && isClose(observed, value));
