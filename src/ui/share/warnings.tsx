import * as React from 'react';
import { SEVERITIES } from '../../monitor/rule';
import type { Dossier } from '../../run/dossier';
import { cardsByCell, isFlagged, isOpen } from '../warnings/select';
import { severityName } from '../warnings/words';
import { Badge, Lines, type Props } from './parts';

const TONES = { high: 'bad', medium: 'caution', note: 'plain' } as const;

function WarningView({
  trans,
  warning,
  place
}: Pick<Props, 'trans'> & { warning: Dossier['warnings'][number]; place?: string }): JSX.Element {
  const { severity, title, message, why, evidence, dismissed, answer, judgedBy } = warning;
  const name = severityName(trans, severity);
  return (
    <li className="entry" data-tone={isOpen(warning) ? TONES[severity] : 'plain'}>
      <p className="entry-head">
        <Badge tone={isOpen(warning) ? TONES[severity] : 'plain'}>
          {isOpen(warning) ? trans.__('Open: %1', name) : trans.__('Dismissed: %1', name)}
        </Badge>{' '}
        <b>{title}</b> {place && <span className="quiet">{place}</span>}
      </p>
      <p>{message}</p>
      {dismissed !== undefined && (
        <p>
          <b>{trans.__('Why it was dismissed:')}</b> {dismissed || trans.__('No reason was given.')}
        </p>
      )}
      {answer && (
        <p>
          <b>{trans.__('Why the agent left it:')}</b> {answer}
        </p>
      )}
      <details>
        <summary>{trans.__('Why it matters')}</summary>
        <p>{why}</p>
        <Lines lines={evidence} />
        {judgedBy && (
          <p className="quiet">
            {trans.__('This is the opinion of the model %1, which can be wrong.', judgedBy)}
          </p>
        )}
      </details>
    </li>
  );
}

export function Warnings({ trans, dossier }: Props): JSX.Element {
  const { repaired, unchecked, rulesOff, cards } = dossier;
  const cardOf = cardsByCell(cards);
  const sorted = SEVERITIES.flatMap(one => dossier.warnings.filter(each => each.severity === one));
  const views = (warnings: Dossier['warnings']): JSX.Element[] =>
    warnings.map((warning, at) => (
      <WarningView
        key={at}
        trans={trans}
        warning={warning}
        place={cardOf.get(warning.cellId)?.title.text}
      />
    ));
  const gaps = [
    ...new Set(unchecked.map(({ message }) => message)),
    ...(rulesOff > 0
      ? [
          trans._n(
            '%1 kind of warning is switched off.',
            '%1 kinds of warning are switched off.',
            rulesOff
          )
        ]
      : [])
  ];
  return (
    <>
      <p className="quiet">
        {trans.__(
          'MUSE looks for known mistakes that give no error, such as lost rows or a test that is too easy. It cannot find every one.'
        )}
      </p>
      {sorted.length + repaired.length === 0 ? (
        <p>
          {gaps.length > 0
            ? trans.__('It found none in what it could check.')
            : trans.__('It found none.')}
        </p>
      ) : (
        <ul className="entries">
          {views(sorted.filter(isFlagged))}
          {repaired.map(({ message, repair }, at) => (
            <li key={at} className="entry" data-tone="good">
              <p className="entry-head">
                <Badge tone="good">{trans.__('Repaired')}</Badge>{' '}
                <b>{repair ?? trans.__('The agent changed its work')}</b>
              </p>
              <p>
                {trans.__('The warning was:')} {message}
              </p>
            </li>
          ))}
          {views(sorted.filter(warning => !isOpen(warning)))}
          {views(sorted.filter(warning => isOpen(warning) && !isFlagged(warning)))}
        </ul>
      )}
      {gaps.length > 0 && (
        <>
          <h3>{trans.__('Not checked')}</h3>
          <Lines lines={gaps.map(text => ({ text }))} />
        </>
      )}
    </>
  );
}
