import * as React from 'react';
import { asksForModel } from '../../llm/setup';
import { useHost } from '../hooks';
import { setUpModel } from '../host';
import { Button } from './controls';

/** The way to the set-up of models. `after` a message, it shows only if that would help. */
export function SetUpLink({ after }: { after?: string }): JSX.Element | null {
  const { trans, state } = useHost();
  if (after !== undefined && !asksForModel(after)) return null;
  return (
    <div className="muse-SetUpLink">
      <Button look="link" onClick={() => setUpModel(state)}>
        {trans.__('Set up a model')}
      </Button>
    </div>
  );
}
