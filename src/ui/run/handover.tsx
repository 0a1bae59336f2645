import * as React from 'react';
import { scoringCell } from '../../run/scoring';
import type { RunView } from '../../run/view';
import { Button, once } from '../common/controls';
import { useDocument, useHost } from '../hooks';

/** What can be taken away from the notebook: a report, and predictions. */
export function Handover({ run }: { run?: RunView }): JSX.Element {
  const host = useHost();
  const { notebook } = useDocument();
  return (
    <div className="muse-Actions">
      <Button look="link" onClick={once(() => host.exportReport())}>
        {host.trans.__('Export report')}
      </Button>
      {run?.status === 'finished' && scoringCell(notebook, run.state.id) && (
        <Button look="link" onClick={once(() => host.scoreFile())}>
          {host.trans.__('Score a new file…')}
        </Button>
      )}
    </div>
  );
}
