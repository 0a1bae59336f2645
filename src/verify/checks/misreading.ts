// A score that is right, and that a reader would take for something else.
import { percent } from '../../agent/analyst/words';
import { fact } from '../../monitor/evidence';
import type { Line } from '../../summary/card';
import type { Claim } from '../claims/claim';
import { isDummy } from '../claims/models';
import type { Origin } from '../claims/selection';
import type { Quantity, Trial } from './trials';

/** From this share on, the commonest class all but decides a score that counts each row alike. */
const LOPSIDED = 0.7;
const IN_UNITS = /^(mae|r?mse|mape|median_error|ninth_decile|too_high|too_low)$/;
const SCALES = { log: 'logarithms', standard: 'standardised values' };

function ofScale({ printed }: Origin, claim: Claim, { trial, measure }: Quantity): string | false {
  // Programs print such errors all the time, and name no unit.
  const hasUnit = printed ? /[$€£]/.test(claim.around + claim.figure.text) : !claim.rescaled;
  return (
    !!trial.scale &&
    hasUnit &&
    IN_UNITS.test(measure ?? '') &&
    `This error is measured on ${SCALES[trial.scale]}, so it is not in the data’s own units.`
  );
}

function ofAverage(claim: Claim, { trial, call, measure }: Quantity): string | false {
  const words = [claim.around, claim.row, claim.column].join(' ');
  return (
    trial.classes === 2 &&
    /^(precision|recall|f1)$/.test(measure ?? '') &&
    /average='(weighted|micro)'/.test(call?.options ?? '') &&
    !/weight|micro|\bavg\b|averaged|overall/i.test(words) &&
    `This is an average over both classes, in which the commoner counts for ${percent(trial.commonest!)}. It may be far lower for the rare one.`
  );
}

function ofGuess({ trial, measure, observed }: Quantity, all: readonly Trial[]): string | false {
  return (
    measure === 'accuracy' &&
    (observed ?? 1) <= trial.commonest! + 1e-9 &&
    // A notebook that scores a constant guess has said so itself.
    !all.some(isDummy) &&
    `Always giving the commonest answer is right for ${percent(trial.commonest!)} of these rows, so the model is no more accurate than that.`
  );
}

export function misreadingOf(
  origin: Origin,
  claim: Claim,
  quantity: Quantity,
  trials: readonly Trial[]
): Line | undefined {
  const { trial } = quantity;
  const isLopsided = trial.classifier && (trial.commonest ?? 0) >= LOPSIDED;
  const text = isLopsided
    ? ofAverage(claim, quantity) || ofGuess(quantity, trials)
    : ofScale(origin, claim, quantity);
  return text ? fact(text, trial) : undefined;
}
