import type { TranslationBundle } from '@jupyterlab/translation';
import * as React from 'react';
import type { Dossier } from '../../run/dossier';
import { type Result, type Standing, STANDINGS, standingOf } from '../../run/overview/verdict';
import { standingName, verdictsByCard } from '../verify/standing';
import { cardsByCell } from '../warnings/select';
import { Badge, dateOf, Lines, type Props, type Tone } from './parts';

export const TONES: Record<Standing, Tone> = {
  failed: 'bad',
  doubted: 'caution',
  stale: 'plain',
  inconclusive: 'plain',
  passed: 'good'
};

export function StandingBadge({
  trans,
  standing,
  of
}: {
  trans: TranslationBundle;
  standing: Standing;
  of?: string;
}): JSX.Element {
  const name = standingName(trans, standing);
  return <Badge tone={TONES[standing]}>{of ? `${of}: ${name}` : name}</Badge>;
}

const needsReading = (standing: Standing): boolean => standing !== 'passed' && standing !== 'stale';
/** Of the verdicts that need no reading, any more than this are folded. */
const MOST_UNREAD = 5;

interface Checked {
  readonly result: Result;
  readonly standing: Standing;
  readonly time: number;
}

/** The verdicts that no later check has replaced, worst first. */
export function verdictsOf({ verifications, cards }: Dossier): Checked[] {
  const cardOf = cardsByCell(cards);
  const kept = [...verdictsByCard(verifications, cardOf).values()].flat();
  const all = verifications.flatMap(({ id, time, outcomes }) =>
    outcomes.flatMap(result => {
      const standing = standingOf(result);
      const stands =
        !result.cellIds.some(cellId => cardOf.has(cellId)) ||
        kept.some(({ exchangeId, claim }) => exchangeId === id && claim === result.claim);
      return standing && stands ? { result, standing, time } : [];
    })
  );
  return STANDINGS.flatMap(standing => all.filter(one => one.standing === standing));
}

function Verdict({ trans, result, standing, time }: Checked & Pick<Props, 'trans'>): JSX.Element {
  const { claim, claimed, recomputed, summary, doubts, stale, foreign } = result;
  const head = (
    <>
      <StandingBadge trans={trans} standing={standing} /> <span>{claim}</span>
    </>
  );
  // What a check once said would read as a verdict on the number as it is now.
  const body = stale ? (
    <p>
      {foreign
        ? trans.__(
            'Someone else ran this check, or another computer did. It has not been repeated.'
          )
        : result.verdict === 'failed'
          ? trans.__(
              'This check failed. What it checked has changed since, and was not checked again.'
            )
          : trans.__('What was checked has changed since, so the check may no longer hold.')}
    </p>
  ) : (
    <>
      <p>{summary}</p>
      <Lines lines={doubts} />
      <p className="quiet">
        {claimed !== undefined &&
          recomputed !== undefined &&
          `${trans.__('Claimed %1, recomputed %2.', claimed, recomputed)} `}
        {trans.__('Checked on %1.', dateOf(time))}
      </p>
    </>
  );
  return (
    <li>
      <details open={needsReading(standing)}>
        <summary>{head}</summary>
        {body}
      </details>
    </li>
  );
}

export function Checks({ trans, dossier }: Props): JSX.Element {
  const verdicts = verdictsOf(dossier);
  const standings = new Set(verdicts.map(({ standing }) => standing));
  if (verdicts.length === 0)
    return <p>{trans.__('No number in this report has been checked by working it out again.')}</p>;
  const folded = verdicts.filter(({ standing }) => !needsReading(standing)).slice(MOST_UNREAD);
  const list = (shown: readonly Checked[]): JSX.Element => (
    <ul className="rows">
      {shown.map((verdict, at) => (
        <Verdict key={at} trans={trans} {...verdict} />
      ))}
    </ul>
  );
  return (
    <>
      <p className="quiet">
        {trans.__('A check works a number out again, and compares it with what is claimed.')}{' '}
        {trans.__('Only the claims listed here were checked.')}{' '}
        {standings.has('stale') &&
          (verdicts.some(({ result }) => result.foreign)
            ? trans.__('Checks that came with the notebook from someone else count as out of date.')
            : trans.__('A check is out of date once anything that it rests on has changed.'))}
      </p>
      {list(verdicts.filter(one => !folded.includes(one)))}
      {folded.length > 0 && (
        <details className="more">
          <summary>{trans._n('%1 more check', '%1 more checks', folded.length)}</summary>
          {list(folded)}
        </details>
      )}
    </>
  );
}
