import { signed } from '../../summary/numbers';
import type { Output } from '../../workspace/notebook';
import { agrees, type Claim, isNear, SOLVER_NOISE } from '../claims/claim';
import { MEASURES } from '../claims/measures';
import { readOutputs } from '../claims/outputs';
import type { Bound, Case } from './case';
import { isFaithful } from './choice';
import { SLIGHT } from './replay';
import { type Quantity, quantitiesOf, type Trial } from './trials';

export const RANDOM_FOLDS = 'The folds or the model are drawn at random with no fixed seed.';
/** An error may be printed in other units than the model's, such as dollars for thousands. */
const UNITS = [1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e-3, 1e-6];
const FILLER =
  /\b(the|an?|on|of|is|was|for|model|final|best|chosen|score|set|rows|data|test|testing|train|training|validation|held|out|avg|macro|weighted)\b/gi;

/** The numbers in outputs that no label gives as another measure. */
const shownIn = (outputs: readonly Output[] | undefined, { measure }: Claim): Claim[] =>
  readOutputs(outputs ?? []).claims.filter(shown => (shown.measure ?? measure) === measure);

const shows = (shown: Claim, { measure }: Claim, value: number): boolean =>
  agrees({ ...shown, measure }, value);

/** Whether a printed number's label says nothing but its measure, its rows and its model. */
function isPlain({ around, measure, row, column }: Claim, { names, estimator }: Trial): boolean {
  const label =
    column === undefined ? around.split('#')[0]!.replace(/.*\d[\d.%]{2,}/, '') : `${row} ${column}`;
  const rest = label
    .replaceAll('_', ' ')
    .replace(MEASURES[measure ?? 'r2'].named, '')
    .replace(FILLER, '');
  const known = [...names, estimator].join(' ').toLowerCase();
  return (rest.toLowerCase().match(/\p{L}+/gu) ?? []).every(word => known.includes(word));
}

/** Whether the notebook may work the claimed number out in a way of its own, such as by hand. */
function isUnfollowed(
  work: Case,
  claim: Claim,
  { trials, replayed }: Bound,
  { trial, call, observed }: Quantity
): boolean {
  const { printed, cell, run } = work.origin;
  if (printed && claim.kind !== 'rows' && !isPlain(claim, trial)) return true;
  const isAnother = trials
    .flatMap(quantitiesOf)
    .some(one => typeof one.observed === 'number' && agrees(claim, one.observed));
  if (isAnother || run?.state.driver === 'builtin') return false;
  const units = claim.measure && MEASURES[claim.measure].lowerIsBetter ? UNITS : [1];
  return work.subject.code.some(({ id, source, outputs }) => {
    const isTyped = source.includes(claim.figure.text.replace('%', ''));
    if (isTyped || (printed && id !== cell!.id)) return false;
    const shown = shownIn(replayed ? replayed.outputs.get(id) : outputs, claim);
    // The cell takes the real score, and prints this number in its place.
    const isInPlace =
      printed &&
      id === trial.cellId &&
      call &&
      !shown.some(one => units.some(unit => shows(one, claim, unit * (observed ?? NaN))));
    return (
      !isInPlace &&
      shown.some(
        ({ kind, figure }) =>
          (kind === 'score' || !call) && agrees(claim, signed(figure) / (figure.percent ? 100 : 1))
      )
    );
  });
}

const COUNTED = /# (?:[\w-]+ ){0,2}(day|customer|patient|order)s\b/i;

/** Why a recomputed value that differs from the claim does not prove it wrong, if it does not. */
export async function excuseFor(
  work: Case,
  claim: Claim,
  bound: Bound,
  choice: readonly Quantity[],
  value: number
): Promise<string | undefined> {
  const { origin, subject, replayer } = work;
  const { replayed } = bound;
  const quantity = choice.at(-1)!;
  if (quantity.assumed) return 'But the text may mean another way of guessing.';
  const counted =
    claim.kind === 'rows' ? COUNTED.exec(claim.around)?.[1]?.toLowerCase() : undefined;
  if (counted === 'day') return 'But a day may have several rows, or none.';
  if (counted && claim.figure.value < value) return `But one ${counted} may have several rows.`;
  if (claim.qualified)
    return 'But the words around the number suggest that it is not the plain score.';
  if (quantity.trial.folds && !isFaithful(quantity, value)) return RANDOM_FOLDS;
  if (replayed) {
    if (replayed.partial) return 'But the notebook scores more models than MUSE could keep.';
    const live = (await work.live())?.trials ?? [];
    for (const { trial } of choice) {
      if (live.some(({ digest }) => digest === trial.digest)) continue;
      // Outputs show about six digits, and cannot vouch for more.
      if (isNear(claim, value, 2e-6)) return SLIGHT;
      const isSlight = isNear(claim, value, SOLVER_NOISE);
      const difference = await replayer.difference(replayed, trial.cellId, origin.run, isSlight);
      if (difference) return difference;
    }
  } else {
    // The notebook's own output bears witness that the variables are as they were.
    const isWitness = (shown: Claim): boolean =>
      shown.figure.unit < Math.abs(value) / 10 && shows(shown, claim, value);
    const isShown = subject.code.some(({ outputs }) => shownIn(outputs, claim).some(isWitness));
    if (origin.printed || !isShown) return 'The variables may have changed since.';
  }
  return isUnfollowed(work, claim, bound, quantity)
    ? 'But the notebook may come to its number by a calculation that MUSE could not follow.'
    : undefined;
}
