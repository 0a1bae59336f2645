import * as React from 'react';
import { type Result, standingOf } from '../../run/overview/verdict';
import { LineList } from '../cards/line';
import { Mark } from '../common/mark';
import { useHost } from '../hooks';
import { STANDING_MARKS, standingName } from './standing';

interface Props {
  readonly result: Result;
  /** It is its check's only result. */
  readonly alone: boolean;
}

function Findings({ result, alone }: Props): JSX.Element {
  const { trans } = useHost();
  const { verdict, claim, claimed, recomputed, summary, doubts, evidence, stale } = result;
  return (
    <div className="muse-Result-body">
      {stale && (
        <p className="muse-Result-stale">
          {result.foreign
            ? trans.__('This check came with the notebook. Verify again to see if it holds.')
            : trans.__('What was checked has changed since, so this may no longer hold.')}
        </p>
      )}
      {/* A claim that was not checked must not read as a finding. */}
      <p className="muse-Result-claim">
        {verdict ? claim : trans.__('About the claim: %1', claim)}
      </p>
      {verdict && (claimed ?? recomputed) !== undefined && (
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
  );
}

export const needsNoReading = (result: Result): boolean =>
  result.stale || standingOf(result) === 'passed';

/** What a check found about one claim. Among many, one that needs no reading is a folded row. */
export function ResultView(props: Props): JSX.Element {
  const { trans } = useHost();
  const { result, alone } = props;
  const standing = standingOf(result) ?? (result.stale ? 'stale' : undefined);
  const heading = standing ? standingName(trans, standing) : trans.__('What was found');
  const mark = standing && <Mark kind={STANDING_MARKS[standing]} silent />;
  const box = {
    className: 'muse-Result',
    'aria-label': trans.__('%1: %2', heading, result.claim),
    'data-standing': standing,
    'data-kind': standing ? STANDING_MARKS[standing] : 'pending'
  };
  return !alone && needsNoReading(result) ? (
    <details {...box}>
      <summary>
        {mark}
        <span>
          <b>{heading}:</b> {result.claim}
        </span>
      </summary>
      <Findings {...props} />
    </details>
  ) : (
    <section {...box}>
      <header>
        {mark}
        <h4>{heading}</h4>
      </header>
      <Findings {...props} />
    </section>
  );
}
