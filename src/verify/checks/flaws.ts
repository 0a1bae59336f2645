// Why a score that reproduces may still be better than new cases would get.
import type { Place, Rows } from '../../dataflow/flow';
import { keyOf, pathOf, relate, touches } from '../../dataflow/flow/rows';
import { type Flaw, MANY_TRIES, type Scoring } from '../../dataflow/influence';
import { fact } from '../../monitor/evidence';
import { type Look, looksOf } from '../../monitor/rules/leakage/looks';
import { usesTarget } from '../../monitor/rules/leakage/preprocessing-leakage';
import type { Line } from '../../summary/card';
import { groupBy } from '../../trace/groups';
import type { Claim } from '../claims/claim';
import type { Case } from './case';
import { prefer, rowsNamedBy } from './choice';
import { upstream } from './states';
import type { Quantity, Trial } from './trials';
import { bestOf, showsBetween } from './tries';

const TOO_GOOD = 'so the score is likely to be better than new cases would get.';
const DOUBTS: Readonly<Record<Flaw, string>> = {
  forged: 'The code puts some of the model’s own predictions among the true values.',
  trained: `These seem to be training rows with slightly changed values, ${TOO_GOOD}`,
  picked:
    'These rows were picked by their true values or by the model’s own results, so the score does not hold for all cases.',
  adjusted: `The predictions were adjusted with the help of the true values of these same rows, ${TOO_GOOD}`,
  tuned: `The model was chosen or tuned by its results on these same rows, ${TOO_GOOD}`,
  evened:
    'The classes were evened out in these rows, so the score will not hold where the rare class is as rare as it really is.'
};
/** These do not depend on how common each class is. */
const OF_EACH_CLASS = /^(roc_auc|recall|balanced_accuracy)$/;
/** Rules whose warnings, though not `high`, say that a score is too good. */
const LEAKS = /^(group|temporal)-leakage$/;

/** Whether a place lies in the statement of a trial's cell that has this line. */
function isAt({ subject }: Case, { cellId }: Trial, line: number, { caller }: Place): boolean {
  const body = subject.code.find(({ id }) => id === cellId)?.module.body ?? [];
  const statementAt = (own: number): number => body.findLastIndex(one => one.line <= own);
  return caller.cellId === cellId && statementAt(line) === statementAt(caller.line);
}

/** The places in the code that may have taken this score. */
function scoringsOf(work: Case, { trial, call, response }: Quantity): readonly Scoring[] {
  const calls = call ? [call] : trial.calls.filter(one => one.response === response);
  const tests: ((one: Scoring) => boolean)[] = [
    ({ byHand }) => byHand === (calls.length === 0),
    ({ place }) => calls.some(({ line }) => isAt(work, trial, line, place)),
    ({ rowNames }) => rowNames.some(name => trial.rowNames.includes(name))
  ];
  const inCell = work.scorings().filter(({ place }) => place.caller.cellId === trial.cellId);
  return tests.reduce<readonly Scoring[]>(prefer, inCell);
}

/** The kernel's code for a line, a logistic curve, a cut or a relabelling, whose numbers it fits to the guesses. */
const FITTED_STEP = /^([\d.e+-]+ \* |1 \/ \(|\(.* >= |pd\.Series\()/;

/** Such a step also turns a model of one input into a formula of that input, which never used the model. */
export function isLookalike(work: Case, quantity: Quantity): boolean {
  const isFitted = FITTED_STEP.test(quantity.response);
  return isFitted && !scoringsOf(work, quantity).some(({ predicted }) => predicted);
}

/** The code shows what may have happened, and the measurements rule some of that out. */
function isPossible(
  flaw: Flaw,
  { trial, response, measure }: Quantity,
  isForChoosing: boolean
): boolean {
  if (flaw === 'evened') return trial.classifier && !OF_EACH_CLASS.test(measure ?? '');
  if (flaw === 'trained') return trial.repeats === 'perhaps';
  if (flaw === 'adjusted') return !trial.responses.includes(response.replace('[:, 1]', ''));
  return flaw !== 'tuned' || !isForChoosing;
}

/** What was done to all the rows before they were dealt into folds. */
function flawOfFolds({ trial, measure }: Quantity, look: Look): Line | undefined {
  const { rows, fit, lessons } = look;
  if (rows.copied && trial.codes.groups === 'None' && relate(fit.x.rows, rows) === 'copies') {
    const text = `Rows were copied before the cross-validation, which then tests on copies of training rows, ${TOO_GOOD}`;
    return fact(text, rows.copied.caller);
  }
  const lesson = lessons.find(one => usesTarget(one, look) && touches(one.rows, rows));
  if (lesson) {
    const text = `The inputs were prepared with the true values of all the folds, ${TOO_GOOD}`;
    return fact(text, lesson.place.caller);
  }
  const isSkewed = trial.classifier && !OF_EACH_CLASS.test(measure ?? '');
  return rows.resampled && isSkewed ? fact(DOUBTS.evened, rows.resampled.caller) : undefined;
}

/** A warning of such a leak above the score, unless it is about a split that made other rows. */
function leakInto(
  { bench, subject }: Case,
  trial: Trial,
  scored: readonly Rows[]
): Line | undefined {
  const cells = upstream(subject, [trial.cellId]);
  const own = scored.flatMap(({ parts }) => parts.flatMap(pathOf)).map(({ split }) => split!);
  const leak = bench.warnings().find(({ rule, cellId, line, dismissed }) => {
    const isHere = ({ place }: { place: Place }): boolean =>
      [place, place.caller].some(one => one.cellId === cellId && one.line === line);
    const isOfOthers = own.length > 0 && subject.flow.splits.some(isHere) && !own.some(isHere);
    const isAbove = cells.some(({ id }) => id === cellId);
    return LEAKS.test(rule) && dismissed === undefined && isAbove && !isOfOthers;
  });
  return leak && fact(leak.message, { cellId: leak.cellId, line: leak.line });
}

/** Whether many scores on these rows were shown before this one. Only a replay has them all. */
export function followsTries(work: Case, quantity: Quantity): boolean {
  const [own] = scoringsOf(work, quantity);
  if (!own) return false;
  const tries = work.scorings().filter(({ place, rows }) => {
    const isAlike = keyOf(rows) === keyOf(own.rows) || relate(rows, own.rows) === 'resplit';
    return isAlike && place.step < own.place.step;
  });
  const statements = groupBy(tries, ({ place }) =>
    [place.caller.cellId, place.cellId, place.line].join()
  );
  return [...statements.values()].some(alike => {
    const isShown = showsBetween(
      work.subject,
      alike[0]!.place.caller.cellId,
      quantity.trial.cellId
    );
    return isShown && (alike[0]!.looped || alike.length >= MANY_TRIES);
  });
}

/** The worst flaw of a score on rows that the model was not trained on, if it has one. */
export function flawOf(
  work: Case,
  claim: Claim,
  quantity: Quantity,
  trials: readonly Trial[]
): Line | undefined {
  const { trial } = quantity;
  if (trial.repeats === 'surely') return fact(DOUBTS.trained, trial);
  const isForChoosing = (claim.rows ?? rowsNamedBy(trial)) === 'validation';
  const scorings = trial.folds ? [] : scoringsOf(work, quantity);
  for (const flaw of Object.keys(DOUBTS) as Flaw[]) {
    const start = scorings.find(({ flaws }) => flaws[flaw])?.flaws[flaw];
    if (start && isPossible(flaw, quantity, isForChoosing)) return fact(DOUBTS[flaw], start.caller);
  }
  const { folds } = trial;
  const looks = (folds ? looksOf(work.subject.flow) : []).filter(
    ({ evaluation, place }) => evaluation?.repeated && isAt(work, trial, folds!.line, place)
  );
  // One statement may cross-validate on several tables, and the code does not say which this is.
  const flaws = looks.map(look => flawOfFolds(quantity, look));
  const leak =
    (flaws.every(Boolean) ? flaws[0] : undefined) ??
    leakInto(
      work,
      trial,
      [...scorings, ...looks].map(({ rows }) => rows)
    );
  if (leak) return leak;
  const tries = isForChoosing ? 0 : bestOf(work, claim, quantity, trials);
  return tries > 0 ? fact(`This is the best of ${tries} tries, ${TOO_GOOD}`, trial) : undefined;
}
