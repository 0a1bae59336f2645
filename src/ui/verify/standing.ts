import type { TranslationBundle } from '@jupyterlab/translation';
import type { Exchange } from '../../run/inquiry-view';
import { type Standing, standingOf } from '../../run/overview/verdict';
import type { Card } from '../../summary/card';
import type { MarkKind } from '../common/mark';

export const STANDING_MARKS: Record<Standing, MarkKind> = {
  failed: 'failed',
  doubted: 'attention',
  stale: 'stale',
  inconclusive: 'unknown',
  passed: 'done'
};

export function standingName(trans: TranslationBundle, standing: Standing): string {
  return {
    failed: trans.__('Failed'),
    doubted: trans.__('Matches, but in doubt'),
    stale: trans.__('Out of date'),
    inconclusive: trans.__('Inconclusive'),
    passed: trans.__('Passed')
  }[standing];
}

/** A verdict, as a card shows it. */
export interface Verdict {
  readonly exchangeId: string;
  readonly planId?: string;
  readonly standing: Standing;
  readonly claim: string;
}

/**
 * Each card's verdicts, oldest first. A later run of the same plan replaces an earlier one of the
 * same claim, and those that are out of date. One plan never hides what another found.
 */
export function verdictsByCard(
  exchanges: readonly Exchange[],
  cardOf: ReadonlyMap<string, Card>
): Map<string, Verdict[]> {
  const byCard = new Map<string, Verdict[]>();
  for (const exchange of exchanges) {
    if (exchange.kind !== 'verification') continue;
    const [exchangeId, planId] = [exchange.id, exchange.chosen?.id];
    for (const result of exchange.outcomes) {
      const { claim, cellIds } = result;
      const standing = standingOf(result);
      if (!standing) continue;
      const replaced = (earlier: Verdict): boolean =>
        earlier.exchangeId !== exchangeId &&
        earlier.planId === planId &&
        (earlier.standing === 'stale' ||
          (earlier.claim === claim &&
            (standing !== 'inconclusive' || earlier.standing === standing)));
      for (const id of new Set(cellIds.flatMap(cellId => cardOf.get(cellId)?.id ?? []))) {
        const kept = byCard.get(id)?.filter(earlier => !replaced(earlier)) ?? [];
        byCard.set(id, [...kept, { exchangeId, planId, standing, claim }]);
      }
    }
  }
  return byCard;
}
