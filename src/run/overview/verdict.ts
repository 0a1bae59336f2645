import { numberCheck } from '../../summary/numbers';
import { isClose } from '../../verify/claims/claim';
import type { Exchange, VerificationView } from '../inquiry-view';
import type { Headline } from './headline';

export type Result = VerificationView['outcomes'][number];

/** Worst first. */
export const STANDINGS = ['failed', 'doubted', 'stale', 'inconclusive', 'passed'] as const;
export type Standing = (typeof STANDINGS)[number];

/** How a result is shown. One that only informs has no standing. */
export function standingOf({ verdict, doubts, stale }: Result): Standing | undefined {
  if (!verdict) return undefined;
  if (stale) return 'stale';
  return verdict === 'passed' && doubts.length > 0 ? 'doubted' : verdict;
}

/** What the checks that are still current say of the headline. */
export interface HeadlineVerdict {
  readonly standing: Exclude<Standing, 'stale'>;
  /** The check that says so. */
  readonly exchangeId: string;
  /** How many other claims that check found wrong. */
  readonly otherFailures: number;
}

/**
 * A pass counts only if the very number of the headline was worked out again, so that of another
 * model or other rows never does. A failure also counts if it is that of the naive guess's score.
 */
function bearsOn(headline: Headline, { score, verdict, claimed = '', cellIds }: Result): boolean {
  if (!cellIds.some(id => headline.cellIds.includes(id))) return false;
  // A whole number would match too many scores once they are rounded.
  const states = /[.%]|\d{3}/.test(claimed) && numberCheck(`${headline.score}`)(claimed);
  if (!score) return verdict === 'failed' && states;
  if (score.measure !== headline.measure) return false;
  const isOwn = isClose(score.value, headline.score);
  if (verdict !== 'failed') return isOwn && (score.heldOut || verdict === 'inconclusive');
  return isOwn || states || (score.heldOut && isClose(score.value, headline.guess));
}

/** Undefined if no current check has looked at it. */
export function verdictOf(
  headline: Headline,
  exchanges: readonly Exchange[]
): HeadlineVerdict | undefined {
  const checks = exchanges.filter(one => one.kind === 'verification').toReversed();
  const verdict = (
    standing: HeadlineVerdict['standing'],
    check: VerificationView
  ): HeadlineVerdict => ({
    standing,
    exchangeId: check.id,
    otherFailures: check.outcomes.filter(
      one => standingOf(one) === 'failed' && !bearsOn(headline, one)
    ).length
  });
  for (const standing of ['failed', 'doubted', 'passed', 'inconclusive'] as const) {
    const found = checks
      .filter(({ outcomes }) =>
        outcomes.some(one => standingOf(one) === standing && bearsOn(headline, one))
      )
      .map(check => verdict(standing, check));
    // A later check of the score alone must not hide what a wider one found wrong.
    if (found.length > 0) return found.find(one => one.otherFailures > 0) ?? found[0];
  }
  // A check of the whole report that did not get as far as this score has left it open.
  const whole = checks.find(({ anchor, status }) => !anchor && status === 'done');
  const isCurrent =
    whole?.outcomes.every(({ stale }) => !stale) &&
    whole.outcomes.some(({ cellIds }) => cellIds.some(id => headline.cellIds.includes(id)));
  return whole && isCurrent ? verdict('inconclusive', whole) : undefined;
}
