import * as React from 'react';
import { capitalise } from '../../summary/words';
import type { Figure } from '../../trace/steering';
import { useHost } from '../hooks';
import { type Movement, movements } from './numbers';

/** More scores than this are folded. The number of rows always shows. */
const MOST_SCORES = 3;

interface Props {
  /** Without it, the figures stand alone. */
  readonly before?: readonly Figure[];
  readonly after: readonly Figure[];
}

/** The headline numbers, and how they moved. */
export function Figures({ before, after }: Props): JSX.Element | null {
  const { trans } = useHost();
  const all = movements(before ?? [], after);
  const more = all.filter(({ key }) => key !== 'rows').slice(MOST_SCORES);
  const none = trans.__('none');
  const table = (rows: readonly Movement[]): JSX.Element => (
    <dl className="muse-Figures">
      {rows.map(row => (
        <div key={row.key} data-moved={before && row.before !== row.after}>
          <dt>{capitalise(row.label)}</dt>
          <dd>
            {before && <span>{row.before ?? none} → </span>}
            <b>{row.after ?? none}</b>
          </dd>
        </div>
      ))}
    </dl>
  );
  if (all.length === 0) return null;
  return (
    <>
      {table(all.filter(row => !more.includes(row)))}
      {more.length > 0 && (
        <details className="muse-Fold">
          <summary>{trans._n('%1 more score', '%1 more scores', more.length)}</summary>
          {table(more)}
        </details>
      )}
    </>
  );
}
