import * as React from 'react';
import type { Dossier } from '../../run/dossier';
import { capitalise } from '../../summary/words';
import type { Figure } from '../../trace/steering';
import { movements } from '../steer/numbers';
import { Scrolling } from './markdown';
import { Badge, dateOf, type Props, type Tone } from './parts';

function Figures({
  trans,
  before,
  after
}: Pick<Props, 'trans'> & {
  before: readonly Figure[];
  after?: readonly Figure[];
}): JSX.Element | null {
  const rows = movements(before, after ?? []);
  if (rows.length === 0) return null;
  return (
    <Scrolling>
      <table>
        <thead>
          <tr>
            <th>{trans.__('Figure')}</th>
            <th>{trans.__('Before')}</th>
            {after && <th>{trans.__('After')}</th>}
          </tr>
        </thead>
        <tbody>
          {rows.map(row => (
            <tr key={row.key}>
              <td>{capitalise(row.label)}</td>
              <td>{row.before ?? '–'}</td>
              {after && <td>{row.after ?? '–'}</td>}
            </tr>
          ))}
        </tbody>
      </table>
    </Scrolling>
  );
}

export function Revisions({ trans, dossier: { revisions, versions } }: Props): JSX.Element {
  const ending = ({ status }: Dossier['revisions'][number]): [Tone, string] => {
    if (status === 'applied') return ['good', trans.__('Applied')];
    if (status === 'undone') return ['plain', trans.__('Undone')];
    return status === 'failed'
      ? ['bad', trans.__('Failed')]
      : ['caution', trans.__('Not finished')];
  };
  const entry = (
    { id, time }: { id: string; time: number },
    [tone, state]: [Tone, string],
    title: string,
    body: React.ReactNode
  ): [number, JSX.Element] => [
    time,
    <li key={id} className="entry" data-tone={tone}>
      <p className="entry-head">
        <Badge tone={tone}>{state}</Badge> <b>{title}</b>{' '}
        <span className="quiet">{dateOf(time)}</span>
      </p>
      {body}
    </li>
  ];
  const entries = [
    ...revisions.map(revision =>
      entry(
        revision,
        ending(revision),
        revision.repair ?? revision.text,
        <>
          {revision.repair && (
            <p>
              {trans.__('It concerns:')} {revision.text}
            </p>
          )}
          {revision.result && <Figures trans={trans} {...revision.result} />}
        </>
      )
    ),
    ...versions.map(version =>
      entry(
        version,
        ['plain', trans.__('Earlier version')],
        version.title,
        <Figures trans={trans} before={version.figures} />
      )
    )
  ];
  if (entries.length === 0) return <p>{trans.__('MUSE has no record of a revision.')}</p>;
  return <ol className="entries">{entries.sort(([a], [b]) => a - b).map(([, view]) => view)}</ol>;
}
