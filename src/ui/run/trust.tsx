import * as React from 'react';
import { Button, once } from '../common/controls';
import { Notice } from '../common/mark';
import { useDocument, useHost, useLive } from '../hooks';

/** Asks for the user's word before anything of a colleague's analysis is run. */
export function TrustNotice(): JSX.Element | null {
  const { trans } = useHost();
  const { session } = useDocument();
  if (!useLive(session, () => session.view.untrusted)) return null;
  return (
    <div className="muse-Problem">
      <Notice kind="attention">
        {trans.__(
          'This analysis was made by someone else, or on another computer. You can read it and ask about it. Resuming or revising it runs its code with your permissions.'
        )}{' '}
        <Button look="link" onClick={once(() => session.trust())}>
          {trans.__('I trust it')}
        </Button>
      </Notice>
    </div>
  );
}
