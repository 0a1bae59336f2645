import * as React from 'react';
import { Mark } from '../common/mark';
import { useDocument, useHost } from '../hooks';
import { STANDING_MARKS, standingName, STANDINGS, type Verdict } from './standing';

/** A card's verdicts, one row for each standing. A row leads to its latest check in the chat. */
export function Verdicts({ verdicts }: { verdicts: readonly Verdict[] }): JSX.Element {
  const { trans, state } = useHost();
  const { chat } = useDocument();
  return (
    <ul className="muse-Verdicts" aria-label={trans.__('Checks')}>
      {STANDINGS.map(standing => {
        const own = verdicts.filter(verdict => verdict.standing === standing);
        const claims = [...new Set(own.map(({ claim }) => claim))];
        const show = (): void => {
          chat.set({ foldedAt: -1 });
          state.set({ focus: `check ${own.at(-1)!.exchangeId}` });
        };
        return (
          own.length > 0 && (
            <li key={standing}>
              <button
                type="button"
                data-kind={STANDING_MARKS[standing]}
                title={claims.join('\n')}
                onClick={show}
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
