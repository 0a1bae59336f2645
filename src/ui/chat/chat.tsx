import * as React from 'react';
import type { Exchange } from '../../run/inquiry-view';
import type { RunView } from '../../run/view';
import { takesMessages } from '../run/status';
import { useChoice } from './choice';
import { Composer } from './composer';
import { Log } from './log';

const NONE = [] as const;

/** One chat for the run's messages, the user's questions and the checks. */
export function Chat(props: { run?: RunView; exchanges: readonly Exchange[] }): JSX.Element {
  const { run, exchanges } = props;
  const choice = useChoice();
  // With neither a run nor a model there is no agent to write to.
  const listens = run ? takesMessages(run) : choice.offered;
  return (
    <>
      <Log
        messages={run?.state.chat ?? NONE}
        exchanges={exchanges}
        isRequest={run?.state.inputs.length === 0}
        agentListens={listens}
      />
      <Composer
        agent={!listens ? 'closed' : run?.status === 'waiting' ? 'asking' : 'open'}
        working={run?.status === 'running'}
      />
    </>
  );
}
