import * as React from 'react';
import type { VerificationView } from '../../run/inquiry-view';
import { type Result, standingOf, STANDINGS } from '../../run/overview/verdict';
import { groupBy } from '../../trace/groups';
import { Chips } from '../chat/chips';
import { Progress } from '../chat/progress';
import { Button } from '../common/controls';
import { Mark } from '../common/mark';
import { useDocument, useFocusRequest, useHost } from '../hooks';
import { Plans } from './plans';
import { needsNoReading, ResultView } from './result';
import { ScratchCells } from './scratch-cells';
import { STANDING_MARKS, standingName } from './standing';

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
  const worst = STANDINGS.find(standing => results.some(one => standingOf(one) === standing));
  return (
    <p className="muse-Tally muse-Working">
      {worst && <Mark kind={STANDING_MARKS[worst]} silent />}
      {counts.join(' · ')}
    </p>
  );
}

/** More rows than this go under one fold. */
const MOST_ROWS = 3;

function Results({ results }: { results: readonly Result[] }): JSX.Element {
  const { trans } = useHost();
  const sorted = worstLast(results);
  // A cause that has left many claims open, such as a refusal, is told once.
  const open = sorted.filter(one => standingOf(one) === 'inconclusive');
  const causes = [...groupBy(open, ({ summary }) => summary)].filter(
    ([, own]) => own.length > MOST_ROWS
  );
  const quiet = [...sorted.filter(needsNoReading), ...causes.flatMap(([, own]) => own)];
  const rows = quiet.length > MOST_ROWS ? quiet : [];
  const view = (result: Result): JSX.Element => (
    <ResultView key={results.indexOf(result)} result={result} alone={results.length === 1} />
  );
  return (
    <>
      {rows.length > 0 && (
        <details className="muse-Fold muse-Results">
          <summary>
            {rows.length === results.length
              ? trans.__('The %1 claims, one by one', rows.length)
              : trans.__('%1 of the claims, one by one', rows.length)}
          </summary>
          {rows.map(view)}
        </details>
      )}
      {causes.map(([summary, own]) => (
        <p key={summary}>{trans.__('%1 claims were left open. %2', own.length, summary)}</p>
      ))}
      {sorted.filter(result => !rows.includes(result)).map(view)}
      {results.length > 1 && <Tally results={results} />}
    </>
  );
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
      {outcomes.length > MOST_ROWS && cells.length > 0 ? (
        <details className="muse-Fold muse-Results">
          <summary>{trans.__('How they were worked out')}</summary>
          <ScratchCells cells={cells} />
        </details>
      ) : (
        <ScratchCells cells={cells} />
      )}
      <Results results={outcomes} />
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
