// A score that is the best of many, and is given without the others.
import { MANY_TRIES } from '../../dataflow/influence';
import type { Subject } from '../../monitor/subject';
import { agrees, type Claim } from '../claims/claim';
import { MEASURES } from '../claims/measures';
import { isDummy } from '../claims/models';
import { readOutputs } from '../claims/outputs';
import type { Case } from './case';
import { isTrained, type Quantity, quantitiesOf, type Trial } from './trials';

const isCalledBest = ({ around }: Claim): boolean =>
  /\b(best|optimal|highest|lowest|max(imum)?|top)\b/i.test(around);

/** The scores that one statement took in the same way, or those of all the folds. */
function triesOf(
  claim: Claim,
  { trial, call, formula }: Quantity,
  all: readonly Trial[]
): Quantity[] {
  if (trial.folds) {
    const [sign] = /^-?(?=scores\[)/.exec(formula) ?? [];
    return quantitiesOf(trial).filter(one => one.formula.startsWith(`${sign}scores[`));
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
      .map(one => [`${one.trial.digest} ${one.response}`, one])
  );
  return tries.size < MANY_TRIES ? [] : [...tries.values()];
}

/** Whether someone could have read what one cell worked out before writing another. */
export function showsBetween({ code }: Subject, ...cellIds: [string, string]): boolean {
  const [from, to] = cellIds.map(id => code.findIndex(cell => cell.id === id));
  return from === to || code.slice(from, to).some(({ outputs }) => outputs.length > 0);
}

/** The worst of the tries, if this score is their best and they are not all alike. */
function worstBeside(
  { measure, observed }: Quantity,
  tries: readonly Quantity[]
): number | undefined {
  if (!measure || typeof observed !== 'number') return undefined;
  const merit = (value: number): number =>
    MEASURES[measure].lowerIsBetter ? -Math.abs(value) : value;
  const scores = tries.map(one => one.observed ?? NaN).sort((a, b) => merit(a) - merit(b));
  return scores.at(-1) === observed && scores[0] !== observed ? scores[0] : undefined;
}

/**
 * The tries that a model or its cut-off won on these rows, when it first appeared. Someone may have
 * read the winner off them and typed it in, which the code does not show.
 */
function wonEarlier(
  { subject }: Case,
  claim: Claim,
  { trial, response }: Quantity,
  all: readonly Trial[]
): number {
  const earlier = all.slice(0, all.indexOf(trial) + 1);
  const own = earlier.filter(({ digest }) => digest === trial.digest).flatMap(quantitiesOf);
  const isCut = !trial.responses.includes(response.replace('[:, 1]', ''));
  const alike = isCut ? own.filter(one => one.response === response) : [];
  for (const first of new Set([...own.filter(one => one.trial === own[0]!.trial), ...alike])) {
    const tries = triesOf(claim, first, all);
    const isOfModels = tries.some(one => one.trial.digest !== trial.digest);
    const [debut] = isOfModels ? own : alike;
    const isNew = debut?.trial === first.trial && triesOf(claim, debut, all).length > 0;
    if (!isNew || !(isOfModels || alike.includes(first))) continue;
    if (isOfModels && first.trial.familiar) continue;
    const isShown = showsBetween(subject, first.trial.cellId, trial.cellId);
    if (!isShown || worstBeside(first, tries) === undefined) continue;
    // Rows that are meant for choosing may have made the same choice.
    const isOtherChoice = (other: Trial): boolean =>
      other.estimator === trial.estimator &&
      (other.folds
        ? isOfModels
        : other.truthDigest !== trial.truthDigest &&
          other.rowNames.join() !== first.trial.rowNames.join() &&
          quantitiesOf(other).some(one => triesOf(claim, one, all).length > 0));
    if (!earlier.some(isOtherChoice)) return tries.length;
  }
  return 0;
}

/** How many tries a score is the best of. It is 0 for one that is shown beside the worst. */
export function bestOf(
  work: Case,
  claim: Claim,
  quantity: Quantity,
  trials: readonly Trial[]
): number {
  const { printed, cell } = work.origin;
  const { measure } = quantity;
  const tries = triesOf(claim, quantity, trials);
  if (tries.length === 0 && !quantity.trial.folds) return wonEarlier(work, claim, quantity, trials);
  const worst = worstBeside(quantity, tries);
  if (worst === undefined) return 0;
  const isAmongOthers = printed && (quantity.trial.folds ?? !isCalledBest(claim));
  const shown = isAmongOthers ? readOutputs(cell!.outputs).claims : [];
  const isWorst = ({ figure }: Claim): boolean =>
    (figure.unit < 0.1 || figure.unit === claim.figure.unit) &&
    agrees({ ...claim, measure, figure }, worst);
  return shown.some(isWorst) ? 0 : tries.length;
}
