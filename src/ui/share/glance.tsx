import * as React from 'react';
import { verdictOf } from '../../run/overview';
import { STANDINGS } from '../../run/overview/verdict';
import { leadText, resultText } from '../pictures/words';
import { standingName } from '../verify/standing';
import { isFlagged, isOpen, worst } from '../warnings/select';
import { warningCount } from '../warnings/words';
import { StandingBadge, TONES, verdictsOf } from './checks';
import { Badge, type Props, type Tone } from './parts';

/** What a reader has to know before believing anything else on the page. */
export function Notices({ trans, dossier }: Props): JSX.Element {
  const { run, apart, untrusted, cards } = dossier;
  const notices = [
    untrusted &&
      trans.__(
        'This analysis was made by someone else or on another computer. Whoever exported it has not vouched for it, and its figures are shown as they came.'
      ),
    apart &&
      ('original' in apart
        ? trans.__(
            'This notebook is a copy. The final report, checks and revisions stay with the original.'
          )
        : trans.__(
            'The notebook came without its folder of results, so the final report, checks and revisions are missing.'
          )),
    run &&
      run.status !== 'finished' &&
      trans.__('The analysis is not finished, so this may still change.'),
    run?.edited &&
      trans.__(
        'The code has been edited since the analysis ran, so its results may no longer hold.'
      ),
    run?.unsaved &&
      trans.__('The notebook was saved before the analysis ended, and lacks its last steps.'),
    run?.failedStages.length &&
      trans.__('Not everything worked: %1 failed.', run.failedStages.join(', ')),
    cards.some(({ stale }) => stale) &&
      trans.__('Some steps have not been run since a revision, so their results are out of date.')
  ];
  return (
    <>
      {notices.map(
        (text, at) =>
          !!text && (
            <p key={at} className="entry" data-tone="caution" role="note">
              {text}
            </p>
          )
      )}
    </>
  );
}

function Tile(props: {
  href: string;
  label: string;
  tone: Tone;
  value: string;
  more: string;
}): JSX.Element {
  return (
    <a className="tile" href={props.href} data-tone={props.tone}>
      <span className="label">{props.label}</span> <b>{props.value}</b> <span>{props.more}</span>
    </a>
  );
}

/** The result, and how far it can be relied on. */
export function Glance({ trans, dossier }: Props): JSX.Element {
  const { headline, warnings, repaired, unchecked, rulesOff, verifications, revisions } = dossier;
  const verdict = headline && verdictOf(headline, verifications);
  const flagged = warnings.filter(isFlagged);
  const serious = flagged.length > 0 && worst(flagged) === 'high';
  const dismissed = warnings.filter(warning => !isOpen(warning)).length;
  const isPartial = unchecked.length + rulesOff > 0;
  const verdicts = verdictsOf(dossier);
  const counts = STANDINGS.map(
    standing => [standing, verdicts.filter(one => one.standing === standing).length] as const
  ).filter(([, count]) => count > 0);
  const applied = revisions.filter(({ status }) => status === 'applied').length;
  const others = revisions.length - applied + dossier.versions.length;
  const tally = counts.map(([one, count]) => `${standingName(trans, one)}: ${count}`);
  return (
    <div className="glance">
      {headline && (
        <div className="result">
          <p className="result-lead">
            {headline.source === 'notebook' && `${trans.__('Last model:')} `}
            {leadText(trans, headline)}{' '}
            {verdict ? (
              <StandingBadge
                trans={trans}
                standing={verdict.standing}
                of={trans.__('Score check')}
              />
            ) : (
              <Badge tone="plain">{trans.__('Not verified')}</Badge>
            )}
          </p>
          <p>{resultText(trans, headline)}</p>
          {serious && (
            <p>
              <b>{trans.__('A serious warning is open. Read it before you rely on this.')}</b>
            </p>
          )}
        </div>
      )}
      <Tile
        href="#warnings"
        label={trans.__('Warnings')}
        tone={
          serious
            ? 'bad'
            : flagged.length > 0
              ? 'caution'
              : isPartial || dismissed
                ? 'plain'
                : 'good'
        }
        value={flagged.length > 0 ? warningCount(trans, flagged) : trans.__('None open')}
        more={[
          repaired.length > 0 && trans.__('%1 repaired', repaired.length),
          dismissed > 0 && trans.__('%1 dismissed', dismissed),
          isPartial && trans.__('not everything was checked')
        ]
          .filter(Boolean)
          .join(', ')}
      />
      <Tile
        href="#checks"
        label={trans.__('Checks')}
        tone={counts[0] ? TONES[counts[0][0]] : 'plain'}
        value={tally[0] ?? trans.__('None yet')}
        more={tally.slice(1).join(', ')}
      />
      <Tile
        href="#revisions"
        label={trans.__('Revisions')}
        tone="plain"
        value={applied > 0 ? trans.__('%1 applied', applied) : trans.__('None applied')}
        more={others > 0 ? trans._n('%1 other version', '%1 other versions', others) : ''}
      />
    </div>
  );
}
