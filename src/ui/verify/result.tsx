import * as React from 'react';
import { LineList } from '../cards/line';
import { Mark } from '../common/mark';
import { useHost } from '../hooks';
import { STANDING_MARKS, standingName, standingOf, type Result } from './standing';

/** What a check found about one claim. Among many, its evidence starts folded. */
export function ResultView({ result, alone }: { result: Result; alone: boolean }): JSX.Element {
  const { trans } = useHost();
  const { claim, claimed, recomputed, summary, doubts, evidence, stale } = result;
  const standing = standingOf(result) ?? (stale ? 'stale' : undefined);
  const heading = standing ? standingName(trans, standing) : trans.__('What was found');
  return (
    <section
      className="muse-Result"
      aria-label={trans.__('%1: %2', heading, claim)}
      data-standing={standing}
      data-kind={standing ? STANDING_MARKS[standing] : 'pending'}
    >
      <header>
        {standing && <Mark kind={STANDING_MARKS[standing]} silent />}
        <h4>{heading}</h4>
      </header>
      {stale && (
        <p>{trans.__('What was checked has changed since, so this may no longer hold.')}</p>
      )}
      <div className="muse-Result-body">
        {/* A claim that was not checked must not read as a finding. */}
        <p>{result.verdict ? claim : trans.__('About the claim: %1', claim)}</p>
        {result.verdict && (claimed ?? recomputed) !== undefined && (
          <dl>
            <div>
              <dt>{trans.__('Claimed')}</dt>
              <dd>{claimed ?? '–'}</dd>
            </div>
            <div>
              <dt>{trans.__('Recomputed')}</dt>
              <dd>{recomputed ?? '–'}</dd>
            </div>
          </dl>
        )}
        <p>{summary}</p>
        {doubts.length > 0 && (
          <div>
            <p className="muse-Label">{trans.__('Why you should not rely on it')}</p>
            <LineList lines={doubts} />
          </div>
        )}
        {evidence.length > 0 && (
          <details className="muse-Fold" open={alone}>
            <summary>{trans.__('Evidence')}</summary>
            <LineList lines={evidence} />
          </details>
        )}
      </div>
    </section>
  );
}
