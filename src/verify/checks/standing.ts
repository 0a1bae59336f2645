import { fact } from '../../monitor/evidence';
import { count, quote } from '../../summary/words';
import type { Claim } from '../claims/claim';
import type { Case } from './case';
import { rowsNamedBy } from './choice';
import { flawOf, isLookalike } from './flaws';
import { misreadingOf } from './misreading';
import { type Finding, inconclusive } from './outcome';
import { circularity, scoringCalls } from './sites';
import { storyIn } from './states';
import { isTrained, type Quantity, type Trial } from './trials';

/** Repeats in the data, or a few stray rows, are left to the check for overlap. */
const SEEN_BY_CHANCE = 0.02;

function circularities({ subject }: Case, { cellId }: Trial): ReturnType<typeof circularity>[] {
  const calls = scoringCalls(storyIn(subject));
  return calls.filter(({ chapter }) => chapter.cellId === cellId).map(circularity);
}

/** Whether a trial's cell makes that side of a score out of the other. */
export const isForged = (work: Case, trial: Trial, side: 'guesses' | 'truth'): boolean =>
  circularities(work, trial).includes(side);

/** The verdict on a number that reproduces. It may still not be what it is said to be. */
export function reproduced(
  work: Case,
  claim: Claim,
  quantity: Quantity,
  trials: readonly Trial[],
  base: Omit<Finding, 'summary'>
): Finding {
  const { trial, call, formula } = quantity;
  const { run, printed } = work.origin;
  const { seen, folds, cellId, trainRows } = trial;
  const rows = claim.rows ?? (run && !printed ? 'test' : rowsNamedBy(trial));
  const isHeld = rows === 'test' || rows === 'validation';
  const failed = (summary: string): Finding => ({ ...base, verdict: 'failed', summary });
  const passed = (how: string, doubt?: string | false): Finding => ({
    ...base,
    verdict: 'passed',
    summary: `${how} gives ${base.recomputed}, as claimed.`,
    doubts: doubt ? [fact(doubt, { cellId })] : []
  });
  const unlessFlawed = (how: string): Finding => {
    const flaw =
      flawOf(work, claim, quantity, trials) ?? misreadingOf(work.origin, claim, quantity, trials);
    return { ...passed(how), doubts: flaw ? [flaw] : [] };
  };
  // A label such as "segment" on a printed score describes the very call that it is bound to.
  const narrowed = printed
    ? /^(adj.*|weighted|m[ai]cro)$/i.exec(claim.narrowed ?? '')?.[0]
    : claim.narrowed;
  if (
    narrowed &&
    call?.row === undefined &&
    !`${formula} ${trial.codes.scoring}`.includes(narrowed.toLowerCase())
  ) {
    return inconclusive(
      `The plain score is ${base.recomputed}, but with ${quote(narrowed)} this is given as something else, which MUSE did not work out.`,
      base
    );
  }
  if (folds) {
    const mixedUp =
      'This is the score of a cross-validation, but it is given as that of the test rows.';
    return rows === 'test'
      ? inconclusive(mixedUp, base)
      : unlessFlawed('Cross-validating the model again');
  }
  if (claim.kind === 'rows' && rows !== 'test') return passed('Counting the rows');
  if (rows === 'folds') {
    return inconclusive(
      'This is the score of a single model, but it is given as that of a cross-validation.',
      base
    );
  }
  const which = seen === 1 ? 'these same rows' : `${Math.round(100 * (seen ?? 0))}% of these rows`;
  if (isHeld && isTrained(trial)) {
    return failed(
      `This is given as a result on rows that were set aside, but the model was trained on ${which}. It says nothing about new cases.`
    );
  }
  if (claim.kind !== 'rows' && !call?.swapped && isForged(work, trial, 'truth')) {
    const summary =
      'The notebook scores predictions against values that it made from those predictions, and not against the true ones.';
    const isCertain =
      run?.state.driver === 'builtin' || circularities(work, trial).every(side => side === 'truth');
    return isCertain
      ? failed(summary)
      : inconclusive(`${summary} This may be one of those scores.`, base);
  }
  if (claim.kind !== 'rows' && trial.altered) {
    const summary = 'The values that the predictions were scored against are not those in the data';
    return trial.altered === 'flattering'
      ? failed(`${summary}. They were moved towards the predictions.`)
      : inconclusive(`${summary} for these rows.`, base);
  }
  if (isHeld && typeof seen !== 'number') {
    const why = trainRows
      ? 'the rows are too alike to tell'
      : 'MUSE did not see all of this model’s training, and cannot tell';
    return inconclusive(`The number reproduces, but ${why} whether it was trained on them.`, base);
  }
  if (claim.kind === 'rows') return passed('Counting the rows');
  if (isLookalike(work, quantity)) {
    return inconclusive(
      'The number reproduces, but MUSE could not follow the scored predictions back to the model.',
      base
    );
  }
  const how = `Predicting the ${count(trial.rows, 'row')} anew`;
  if (claim.rows === 'train') {
    return passed(
      how,
      seen === 0 &&
        trial.repeats !== 'surely' &&
        'This is given as a training score, but the model was not trained on these rows.'
    );
  }
  if ((seen ?? 0) > SEEN_BY_CHANCE) {
    return passed(
      how,
      `The model was trained on ${which}, so the score is better than new cases would get.`
    );
  }
  return unlessFlawed(how);
}
