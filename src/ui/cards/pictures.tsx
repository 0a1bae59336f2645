import * as React from 'react';
import { comparisonOf } from '../../run/overview';
import type { Card } from '../../summary/card';
import { type Plot, pictureUrl, plotsOf } from '../../summary/plots';
import { useDocument, useHost, useLive } from '../hooks';
import { ComparisonChart } from '../pictures/comparison-chart';
import { useSeen } from './seen';

/** With more, the last place says how many are left. */
const MOST_THUMBNAILS = 9;

function Thumbnails({ plots }: { plots: readonly Plot[] }): JSX.Element {
  const host = useHost();
  const { trans } = host;
  const [ref, seen] = useSeen<HTMLUListElement>();
  const shown = plots.length > MOST_THUMBNAILS ? plots.slice(0, MOST_THUMBNAILS - 1) : plots;
  const next = plots[shown.length];
  const follow = ({ cellId, output }: Plot): void =>
    void host.follow([{ type: 'cell', cellId, output }]);
  return (
    <ul className="muse-Plots" aria-label={trans.__('Plots')} ref={ref}>
      {shown.map(plot => {
        const name = trans.__('Plot: %1', plot.title);
        return (
          <li key={`${plot.cellId} ${plot.output}`}>
            <button type="button" title={name} aria-label={name} onClick={() => follow(plot)}>
              {seen && <img src={pictureUrl(plot)} alt={name} decoding="async" draggable={false} />}
            </button>
          </li>
        );
      })}
      {next && (
        <li>
          <button type="button" data-more onClick={() => follow(next)}>
            {trans.__('%1 more', plots.length - shown.length)}
          </button>
        </li>
      )}
    </ul>
  );
}

function Models({ run }: { run: string }): JSX.Element | null {
  const { trans } = useHost();
  const { session } = useDocument();
  const state = useLive(session, () => session.view.runs.find(one => one.state.id === run)?.state);
  const comparison = React.useMemo(() => state && comparisonOf(state), [state]);
  return comparison ? <ComparisonChart trans={trans} comparison={comparison} /> : null;
}

/** A card's comparison of models, and its plots unless they show in full. */
export function Pictures({ card, inFull }: { card: Card; inFull: boolean }): JSX.Element {
  const { notebook } = useDocument();
  // A card is a new object whenever one of its cells has changed.
  const plots = React.useMemo(() => plotsOf(card, id => notebook.cell(id)), [card, notebook]);
  return (
    <>
      {card.run && card.stage === 'modeling' && <Models run={card.run} />}
      {plots.length > 0 && !inFull && <Thumbnails plots={plots} />}
    </>
  );
}
