import * as React from 'react';
import type { SessionView } from '../../run/view';
import { Button, once } from '../common/controls';
import { Notice } from '../common/mark';
import { useDocument, useHost } from '../hooks';

/** Says so when the notebook and its last run have come apart. */
export function Whereabouts({
  apart,
  runs
}: Pick<SessionView, 'apart' | 'runs'>): JSX.Element | null {
  const { trans } = useHost();
  const { session } = useDocument();
  if (!apart && !runs.at(-1)?.unsaved) return null;
  return (
    <div className="muse-Problem">
      <Notice kind="attention">
        {!apart ? (
          <>
            {trans.__('This notebook was saved without the last steps of the analysis.')}{' '}
            <Button look="link" onClick={once(() => session.catchUp())}>
              {trans.__('Bring them back')}
            </Button>
          </>
        ) : 'original' in apart ? (
          trans.__(
            'This is a copy of %1, and the analysis stays with that notebook. Go on there, or start a new one here.',
            apart.original
          )
        ) : (
          trans.__(
            'The folder of this analysis, %1, is not beside the notebook. To go on with it, move that folder and the data files here.',
            apart.dir
          )
        )}
      </Notice>
    </div>
  );
}
