import { claimsIn } from '../../monitor/rules/code/claims';
import { count } from '../../summary/words';
import type { Plan } from '../../trace/inquiry';
import type { Claim } from '../claims/claim';
import { forecastFigureOf } from '../claims/forecast';
import { MEASURES } from '../claims/measures';
import { namesDummy } from '../claims/models';
import { isPredictions, type Selected } from '../claims/selection';
import { statementOf } from '../claims/statements';
import { SCORE_CHECKS } from '../informing';
import type { Offer } from '../verifier';
import type { Case } from './case';
import { subjectOf, wordingOf } from './outcome';
import { storyIn } from './states';
import { isStatistic } from './printed';

export const RECOMPUTE = 'recompute';
export const RECOMPUTE_FROM_RAW = 'recompute-from-raw';
const MOST_CLAIMS = 40;

/** How a claim can be checked, going by its words and by the code. */
export function routeOf(work: Case, claim: Claim): 'score' | 'statistic' | undefined {
  const { origin, subject } = work;
  if (!origin.printed)
    return claim.kind !== 'number'
      ? 'score'
      : (forecastFigureOf(claim) ?? statementOf(claim)) && 'statistic';
  const { id } = origin.cell!;
  const isScored = work
    .scope()
    .some(
      ({ id: other, source }) =>
        subject.flow.evaluations.some(({ place }) => place.caller.cellId === other) ||
        /\.predict|_score\b/.test(source)
    );
  if (isScored && (claim.measure || claim.kind === 'interval')) return 'score';
  if (isStatistic(storyIn(subject), id, claim)) return 'statistic';
  if (isScored && claim.kind === 'rows') return 'score';
  const isFraction = claim.figure.unit < 1 || claim.figure.percent;
  const isHere = /score|error|metric|evaluat|result|acc|auc|r2|rmse|mae/i.test(origin.cell!.source);
  return claim.measure || (isScored && isFraction && (isHere || claim.kind === 'score'))
    ? 'score'
    : undefined;
}

/** The claims that can be decided. If none can, the first that is given as a fact. */
export function checkable(work: Case, claims: readonly Claim[]): Claim[] {
  const routed = claims.slice(0, 10 * MOST_CLAIMS).filter(claim => routeOf(work, claim));
  // Beside named scores, a number with no name is more likely a setting or a count.
  const named = routed.filter(
    claim =>
      claim.kind !== 'number' || claim.figure.unit <= 0.001 || routeOf(work, claim) !== 'score'
  );
  if (routed.length > 0) return (named.length > 0 ? named : routed).slice(0, MOST_CLAIMS);
  const isFact = ({ around, figure }: Claim): boolean =>
    work.origin.printed || claimsIn(around.replace('#', () => figure.text)).length > 0;
  return claims.filter(isFact).slice(0, 1);
}

const OWN_PLANS: readonly Omit<Plan, 'decides'>[] = [
  {
    id: 'rows',
    title: 'Account for the rows',
    detail: 'Runs the notebook again, and follows the number of rows from the raw file onwards.'
  },
  {
    id: 'table',
    title: 'Look for gaps and repeats',
    detail: 'Counts the empty values and the repeated rows in the tables that this comes from.'
  },
  {
    id: 'again',
    title: 'Run the notebook again',
    detail: 'Runs the cells from the top in a separate copy, and compares what they show.'
  }
];

function informing(...ids: string[]): Plan[] {
  return ids.map(id => {
    const { title, detail } = [...SCORE_CHECKS, ...OWN_PLANS].find(one => one.id === id)!;
    return { id, title, detail, decides: false };
  });
}

/** The questions that this kind of score raises. */
function aboutScore({ kind, rows, model, measure }: Claim): Plan[] {
  if (kind === 'rows') return informing('rows', 'overlap', 'table');
  if (kind === 'interval') return informing('interval', 'cross-validation', 'seeds');
  if (rows === 'folds') return informing('cross-validation', 'seeds', 'shuffled-target', 'rows');
  if (rows === 'train') return informing('cross-validation', 'dummy', 'shuffled-target');
  if (namesDummy(model)) return informing('dummy', 'shuffled-target', 'rows');
  if (measure && MEASURES[measure].lowerIsBetter)
    return informing('dummy', 'interval', 'segments', 'cross-validation');
  return informing('dummy', 'interval', 'overlap', 'reliance');
}

export function offerFor(work: Case, { claims: all, file }: Selected): Offer {
  const deciding = (title: string, detail: string, id = RECOMPUTE): Plan => ({
    id,
    title,
    detail,
    decides: true
  });
  if (isPredictions(file) && work.origin.run) {
    const plan = deciding(
      'Predict the test rows anew',
      'Has the model predict every test row again, and compares that with the file.'
    );
    return {
      text: 'The saved predictions',
      plans: [plan, ...informing('overlap', 'segments', 'dummy', 'rows')]
    };
  }
  const claims = checkable(work, all);
  const [claim] = claims;
  if (!claim)
    return {
      text: 'There is nothing to check here. Select a score, a count, an average or a share.',
      plans: []
    };
  const route = routeOf(work, claim);
  const text =
    claims.length > 1
      ? `${count(claims.length, 'number')}, such as: ${wordingOf(claim)}`
      : wordingOf(claim);
  if (!route) {
    return {
      text: `${text}. MUSE cannot tell how this was worked out, so these checks give no verdict.`,
      plans: informing('again', 'rows', 'table')
    };
  }
  const what =
    claims.length > 1
      ? `all ${claims.length} numbers`
      : claim.kind === 'number'
        ? 'this number'
        : subjectOf(claim);
  const title = `Work out ${what} again`;
  const score = claims.find(one => routeOf(work, one) === 'score');
  if (!score) {
    const fromRaw = deciding(
      'Work it out from the raw file',
      'Runs the cells from the top in a separate copy, and then does the same.',
      RECOMPUTE_FROM_RAW
    );
    return {
      text,
      plans: [
        deciding(title, 'Calculates it anew from the rows, and compares that with the claim.'),
        fromRaw,
        ...informing('rows', 'table')
      ]
    };
  }
  const details: Partial<Record<string, string>> = {
    rows: 'Counts the rows that the model was given, and compares that with the claim.',
    interval: 'Runs the notebook again from the raw data, and compares the interval that it draws.',
    folds: 'Trains and scores the model on each fold again, and compares that with the claim.'
  };
  const detail =
    details[score.kind] ??
    (score.rows === 'folds'
      ? details.folds!
      : 'Has the model predict its rows anew, scores that, and compares it with the claim.');
  const others =
    claims.length > 1
      ? informing('dummy', 'segments', 'cross-validation', 'rows')
      : aboutScore(score);
  return { text, plans: [deciding(title, detail), ...others] };
}
