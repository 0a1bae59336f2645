// A score that is the best of many, and is given without the others.
import { MANY_TRIES } from '../../dataflow/influence';
import { agrees, type Claim } from '../claims/claim';
import { MEASURES } from '../claims/measures';
import { isDummy } from '../claims/models';
import { readOutputs } from '../claims/outputs';
import type { Origin } from '../claims/selection';
import { isTrained, type Quantity, quantitiesOf, type Trial } from './trials';

const isCalledBest = ({ around }: Claim): boolean =>
  /\b(best|optimal|highest|lowest|max(imum)?|top)\b/i.test(around);

/** The scores that one statement took in the same way, or those of all the folds. */
function triesOf(
  claim: Claim,
  { trial, call, formula }: Quantity,
  all: readonly Trial[]
): number[] {
  if (trial.folds) {
    const [sign] = /^-?(?=scores\[)/.exec(formula) ?? [];
    const folds = quantitiesOf(trial).filter(one => one.formula.startsWith(`${sign}scores[`));
    return folds.map(({ observed }) => observed ?? NaN);
  }
  // Models of different kinds are often all tested, after cross-validation has chosen among them.
  const isContest = isCalledBest(claim) && !all.some(({ folds }) => folds);
  const isRival = (other: Trial): boolean =>
    other.cellId === trial.cellId &&
    other.rowNames.join() === trial.rowNames.join() &&
    Math.abs(other.rows - trial.rows) <= 1 &&
    (other.estimator === trial.estimator || (isContest && !isDummy(other))) &&
    !isTrained(other);
  const tries = new Map(
    all
      .filter(isRival)
      .flatMap(quantitiesOf)
      .filter(one => one.formula === formula && one.call?.line === call?.line)
      .map(one => [`${one.trial.digest} ${one.response}`, one.observed ?? NaN])
  );
  return tries.size < MANY_TRIES ? [] : [...tries.values()];
}

/** How many tries a score is the best of. It is 0 for one that is shown beside the worst. */
export function bestOf(
  { printed, cell }: Origin,
  claim: Claim,
  quantity: Quantity,
  trials: readonly Trial[]
): number {
  const { measure, observed } = quantity;
  if (!measure || typeof observed !== 'number') return 0;
  const merit = (value: number): number =>
    MEASURES[measure].lowerIsBetter ? -Math.abs(value) : value;
  const [worst, ...rest] = triesOf(claim, quantity, trials).sort((a, b) => merit(a) - merit(b));
  if (worst === undefined || rest.at(-1) !== observed || worst === observed) return 0;
  const isAmongOthers = printed && (quantity.trial.folds ?? !isCalledBest(claim));
  const shown = isAmongOthers ? readOutputs(cell!.outputs).claims : [];
  const isWorst = ({ figure }: Claim): boolean =>
    (figure.unit < 0.1 || figure.unit === claim.figure.unit) &&
    agrees({ ...claim, measure, figure }, worst);
  return shown.some(isWorst) ? 0 : rest.length + 1;
}
