import * as React from 'react';
import type { VerificationView } from '../../run/inquiry-view';
import { type Result, standingOf, STANDINGS } from '../../run/overview/verdict';
import { Chips } from '../chat/chips';
import { Progress } from '../chat/progress';
import { Button } from '../common/controls';
import { useDocument, useFocusRequest, useHost } from '../hooks';
import { Plans } from './plans';
import { ResultView } from './result';
import { ScratchCells } from './scratch-cells';
import { standingName } from './standing';

/** The chat keeps its foot in view, so a failure must not be above a row of passes. */
function worstLast(results: readonly Result[]): Result[] {
  const rank = (result: Result): number => STANDINGS.indexOf(standingOf(result) ?? 'passed');
  return results.toSorted((a, b) => rank(b) - rank(a));
}

function Tally({ results }: { results: readonly Result[] }): JSX.Element {
  const { trans } = useHost();
  const counts = STANDINGS.flatMap(standing => {
    const count = results.filter(result => standingOf(result) === standing).length;
    return count > 0 ? trans.__('%1: %2', standingName(trans, standing), count) : [];
  });
  return <p className="muse-Tally">{counts.join(' · ')}</p>;
}

/** One check, from the plans on offer to its results. */
export const Verification = React.memo(function Verification(props: {
  verification: VerificationView;
}) {
  const { trans } = useHost();
  const { inquiry } = useDocument().session;
  const { verification } = props;
  const { id, status, anchor, text, plans, chosen, cells, outcomes } = verification;
  const ref = useFocusRequest<HTMLLIElement>(`check ${id}`);
  const choosing = status === 'choosing';
  const busy = status === 'working' || status === 'waiting';
  const repeatable = !anchor || plans.some(plan => plan.id === chosen?.id);
  const unsettled = status === 'stopped' || status === 'failed' || outcomes.some(one => one.stale);
  const again = (): Promise<void> =>
    anchor ? inquiry.choose(id, chosen!.id) : inquiry.verifyEverything();
  const title = anchor ? trans.__('Help me verify') : trans.__('Verify everything');
  return (
    <li
      ref={ref}
      className="muse-Exchange"
      data-status={status}
      aria-label={title}
      aria-busy={status === 'working'}
      tabIndex={-1}
    >
      <div className="muse-Message" data-from="user">
        <Chips anchors={anchor ? [anchor] : []} />
        {anchor && chosen ? chosen.title : title}
      </div>
      {text && !chosen && <p>{choosing ? trans.__('Choose how to check: %1', text) : text}</p>}
      {choosing && <Plans verification={verification} />}
      <ScratchCells cells={cells} />
      {worstLast(outcomes).map((result, index) => (
        <ResultView key={index} result={result} alone={outcomes.length === 1} />
      ))}
      {outcomes.length > 1 && <Tally results={outcomes} />}
      <Progress exchange={verification} />
      {!busy && repeatable && unsettled && (
        <div className="muse-Actions">
          <Button onClick={({ detail }) => detail > 1 || void again()}>
            {trans.__('Check again')}
          </Button>
        </div>
      )}
      {!busy && !choosing && plans.length > 0 && (
        <details className="muse-Fold">
          <summary>{trans.__('Check it another way')}</summary>
          <Plans verification={verification} />
        </details>
      )}
    </li>
  );
});
