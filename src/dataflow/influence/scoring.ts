// What the influences on the two sides of a score say of it.
import { isForeign, PLOTS, SCORES } from '../flow/libraries';
import type { Recorder } from '../flow/recorder';
import { hasRows, overlaps, pathOf, touches, within } from '../flow/rows';
import type { Columns, Fit, Part, Place, Rows } from '../flow/types';
import { given, isPredicted, type Scope, type Value } from '../flow/value';
import { isScore, type Step } from './expressions';
import { type Influence, type Influences, type Ledger, ofModel, type Reading } from './influence';

/**
 * `adjusted`: the scored rows' answers went into something that was applied to the predictions.
 * `tuned`: they chose or changed the model. `picked`: they chose the rows. `forged`: the answers were
 * changed by the predictions. `trained`: the rows come from the model's training rows. `evened`: their
 * classes were evened out before the split.
 */
export type Flaw = 'adjusted' | 'tuned' | 'picked' | 'forged' | 'trained' | 'evened';

export interface Scoring {
  /** For a score by arithmetic, this is where the predictions were made. */
  readonly place: Place;
  readonly byHand: boolean;
  /** Whether the code shows that the guesses come from a model. */
  readonly predicted: boolean;
  readonly rows: Rows;
  /** Whether it is taken in a loop whose rounds could not be counted. */
  readonly looped: boolean;
  /** The notebook's variables that hold the model's inputs. */
  readonly rowNames: readonly string[];
  /** Where each flaw starts. */
  readonly flaws: Partial<Record<Flaw, Place>>;
}

/** The best of fewer tries than this is hardly better than it should be. */
export const MANY_TRIES = 5;

const namesOf = (columns?: Columns): string[] =>
  columns?.rest === false
    ? columns.named.flatMap(name => [name, ...(columns.derived.get(name)?.from ?? [])])
    : [];

/** Undefined if the code does not show whether it reads the answers. */
function readsAnswers({ columns, role }: Reading, answers: readonly string[]): boolean | undefined {
  if (role) return role === 'answers';
  if (!columns || answers.length === 0) return undefined;
  return columns.rest
    ? !answers.some(name => columns.dropped.includes(name))
    : namesOf(columns).some(name => answers.includes(name));
}

/** Where a number of rows was drawn by class, for the training rows and these alike. */
function evening(
  ledger: Ledger,
  rows: Rows,
  fit: Fit,
  answers: readonly string[]
): Place | undefined {
  if (rows.resampled && rows.resampled === fit.x.rows.resampled) return rows.resampled;
  const trained = fit.x.rows.parts.flatMap(pathOf);
  const isByClass = ({ split, parent }: Part): boolean => {
    const mask = rows.parts.length > 1 && parent?.split?.by === 'mask' ? parent.split.axis : '';
    const columns = ledger.strata.get(split!) ?? mask.split(/[^\p{L}\d_]+/u);
    return answers.some(name => columns.includes(name));
  };
  return rows.parts
    .flatMap(pathOf)
    .filter(({ split }) => split!.by === 'sample' && split!.testSize === undefined)
    .find(step => trained.includes(step) && isByClass(step))?.split!.place;
}

function flawsOf(ledger: Ledger, truth: Value, guess: Influences, fit?: Fit): Scoring['flaws'] {
  const answers = namesOf(truth.columns);
  const isTrained = !!fit && within(truth.rows, fit.x.rows);
  const isOwn = ({ reading: { rows } }: Influence): boolean =>
    touches(rows, truth.rows) && !(fit && within(rows, fit.x.rows) && !within(rows, truth.rows));
  // Rows that were left out by their answers before the split are no part of the task.
  const isPick = (reading: Reading): boolean =>
    reading.kind !== 'plain' ||
    (!!fit && !overlaps(reading.rows, fit.x.rows) && !!readsAnswers(reading, answers));
  const picked = ledger
    .of(truth)
    .filter(isOwn)
    .find(({ reading, into, field }) => into === 'rows' && !field && isPick(reading));
  const onGuess = guess
    .filter(isOwn)
    .filter(({ reading }) => reading.kind !== 'guess' && readsAnswers(reading, answers) !== false);
  const adjusted = onGuess.find(
    ({ into, reading }) => !into || (into === 'rows' && reading.kind !== 'plain')
  );
  const tuned = onGuess.find(
    ({ reading, into, field }) =>
      into === 'model' &&
      !field &&
      (reading.kind === 'metric' ? reading.times >= MANY_TRIES : within(reading.rows, truth.rows))
  );
  const forged = truth.marks.find(({ prediction }) => prediction && prediction.fit === fit);
  return {
    forged: forged?.prediction!.place,
    picked: picked?.reading.place,
    adjusted: adjusted?.reading.place,
    tuned: tuned?.reading.place,
    evened: fit && evening(ledger, truth.rows, fit, answers),
    trained: isTrained && !(truth.rows.gathered ?? fit.x.rows.gathered) ? fit.place : undefined
  };
}

/** The two things that a score compares. For a model's own `score`, they are its inputs and answers. */
function pairOf({ node, parts, call }: Step): readonly (Value | undefined)[] {
  if (call) {
    // A module of the user's own may take the score.
    const mayScore = isForeign(call.path) && !PLOTS.test(call.path) && parts.some(isPredicted);
    return isScore(call) || mayScore
      ? [given(call, 0, 'y_true', 'X'), given(call, 1, 'y_pred', 'y_score', 'y_proba', 'y')]
      : [];
  }
  const compares = node?.kind === 'compare' && /^[=!]=$/.test(node.operators.join());
  const meets = compares || (node?.kind === 'binary' && node.operator === '-');
  return meets && parts.some(isPredicted) ? parts : [];
}

/** Undefined unless the step sets true values against a model or its guesses. */
export function scoringOf(
  ledger: Ledger,
  step: Step,
  recorder: Recorder,
  { names }: Scope
): Scoring | undefined {
  const { call } = step;
  const [first, second] = pairOf(step);
  if (!first || !second) return undefined;
  const model = call && SCORES.has(call.name) ? call.subject : undefined;
  const isSwapped = isPredicted(first) && !isPredicted(second);
  const [truth, guess] = model ? [second, model] : isSwapped ? [second, first] : [first, second];
  const prediction = guess.marks.findLast(mark => mark.prediction)?.prediction;
  const place = call ? recorder.place() : prediction?.place;
  if (!hasRows(truth) || !place || (!call && isPredicted(truth))) return undefined;
  const influences = model ? ofModel(ledger, model, first) : ledger.of(guess);
  const { rows } = model ? first : (prediction?.x ?? truth);
  return {
    place,
    byHand: !call,
    predicted: !!(model ?? prediction),
    rows: truth.rows,
    looped: recorder.loops > 0,
    rowNames: [...names].flatMap(([name, value]) =>
      within(value.rows, rows) && within(rows, value.rows) ? name : []
    ),
    flaws: flawsOf(ledger, truth, influences, model?.estimator?.fit ?? prediction?.fit)
  };
}
