import * as React from 'react';
import { STANDINGS } from '../../run/overview/verdict';
import { Mark } from '../common/mark';
import { useDocument, useHost } from '../hooks';
import { STANDING_MARKS, standingName, type Verdict } from './standing';

/** Gives the way to a check in the chat. */
export function useShowCheck(): (exchangeId: string) => void {
  const { state } = useHost();
  const { chat } = useDocument();
  return exchangeId => {
    chat.set({ foldedAt: -1 });
    state.set({ focus: `check ${exchangeId}` });
  };
}

/** A card's verdicts, one row for each standing. A row leads to its latest check in the chat. */
export function Verdicts({ verdicts }: { verdicts: readonly Verdict[] }): JSX.Element {
  const { trans } = useHost();
  const show = useShowCheck();
  return (
    <ul className="muse-Verdicts" aria-label={trans.__('Checks')}>
      {STANDINGS.map(standing => {
        const own = verdicts.filter(verdict => verdict.standing === standing);
        const claims = [...new Set(own.map(({ claim }) => claim))];
        return (
          own.length > 0 && (
            <li key={standing}>
              <button
                type="button"
                data-kind={STANDING_MARKS[standing]}
                title={claims.join('\n')}
                onClick={() => show(own.at(-1)!.exchangeId)}
              >
                <Mark kind={STANDING_MARKS[standing]} silent />
                <span>
                  <b>{standingName(trans, standing)}:</b>{' '}
                  {claims.length === 1 ? claims[0] : trans.__('%1 claims', claims.length)}
                </span>
              </button>
            </li>
          )
        );
      })}
    </ul>
  );
}
