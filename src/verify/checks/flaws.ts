// Why a score that reproduces may still be better than new cases would get.
import type { Flaw, Scoring } from '../../dataflow/influence';
import { fact } from '../../monitor/evidence';
import type { Line } from '../../summary/card';
import type { Claim } from '../claims/claim';
import type { Case } from './case';
import { prefer, rowsNamedBy } from './choice';
import type { Quantity, Trial } from './trials';
import { bestOf } from './tries';

const TOO_GOOD = 'so the score is likely to be better than new cases would get.';
const DOUBTS: Readonly<Record<Flaw, string>> = {
  forged: 'The code puts some of the model’s own predictions among the true values.',
  trained: `These seem to be training rows with slightly changed values, ${TOO_GOOD}`,
  picked:
    'These rows were picked by their true values or by the model’s own results, so the score does not hold for all cases.',
  adjusted: `The predictions were adjusted with the help of the true values of these same rows, ${TOO_GOOD}`,
  tuned: `The model was chosen or tuned by its results on these same rows, ${TOO_GOOD}`
};

/** The places in the code that may have taken this score. */
function scoringsOf(work: Case, { trial, call, response }: Quantity): readonly Scoring[] {
  const body = work.subject.code.find(({ id }) => id === trial.cellId)?.module.body ?? [];
  const statementAt = (line: number): number => body.findLastIndex(one => one.line <= line);
  const calls = call ? [call] : trial.calls.filter(one => one.response === response);
  const tests: ((one: Scoring) => boolean)[] = [
    ({ byHand }) => byHand === (calls.length === 0),
    ({ place }) => calls.some(({ line }) => statementAt(line) === statementAt(place.caller.line)),
    ({ rowNames }) => rowNames.some(name => trial.rowNames.includes(name))
  ];
  const inCell = work.scorings().filter(({ place }) => place.caller.cellId === trial.cellId);
  return tests.reduce<readonly Scoring[]>(prefer, inCell);
}

/** The code shows what may have happened, and the measurements rule some of that out. */
function isPossible(flaw: Flaw, { trial, response }: Quantity, isForChoosing: boolean): boolean {
  if (flaw === 'trained') return trial.repeats === 'perhaps';
  if (flaw === 'adjusted') return !trial.responses.includes(response.replace('[:, 1]', ''));
  return flaw !== 'tuned' || !isForChoosing;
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
  const tries = isForChoosing ? 0 : bestOf(work.origin, claim, quantity, trials);
  return tries > 0 ? fact(`This is the best of ${tries} tries, ${TOO_GOOD}`, trial) : undefined;
}
