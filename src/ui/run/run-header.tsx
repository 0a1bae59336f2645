import { PathExt } from '@jupyterlab/coreutils';
import * as React from 'react';
import type { RunView } from '../../run/view';
import { STAGES } from '../../trace/stages';
import { budgetedTokens, runningStage, type RunState } from '../../trace/state';
import { Button } from '../common/controls';
import { DriverPicker, ListingProblems, useDriverChoice } from '../common/driver-picker';
import { Elapsed } from '../common/elapsed';
import { Notice } from '../common/mark';
import { useDocument, useHost, useLive } from '../hooks';
import { describeActivity } from './activity';
import { canResume, canStop, finalReport, isWorking, statusLine, statusMessage } from './status';

function Progress({ state }: { state: RunState }): JSX.Element {
  const { trans } = useHost();
  const statuses = STAGES.map(({ id }) => state.stages.find(stage => stage.id === id)?.status);
  return (
    <div
      className="muse-Progress"
      role="progressbar"
      aria-label={trans.__('Stages done')}
      aria-valuemax={STAGES.length}
      aria-valuenow={statuses.filter(status => status === 'done').length}
    >
      {STAGES.map(({ id, title }, index) => (
        <span key={id} title={trans.__(title)} data-status={statuses[index]} />
      ))}
    </div>
  );
}

/** The data, who is at work, and what that has cost. */
function Facts({ state: { inputs, driver, usage } }: { state: RunState }): JSX.Element {
  const { trans, models } = useHost();
  const listed = useLive(models, () => models.value.models);
  const tokens = budgetedTokens(usage);
  const breakdown = trans.__(
    '%1 sent, %2 received, and %3 read from the cache, which count a tenth',
    ...[usage.input + usage.cacheWrite, usage.output, usage.cacheRead].map(count =>
      count.toLocaleString()
    )
  );
  return (
    <ul className="muse-Facts">
      {inputs.length > 0 && (
        <li title={inputs.join('\n')}>
          {inputs.length === 1 ? PathExt.basename(inputs[0]!) : trans.__('%1 files', inputs.length)}
        </li>
      )}
      <li>
        {driver === 'builtin'
          ? trans.__('Built-in analyst')
          : (listed.find(model => model.id === driver.id)?.name ?? driver.id)}
      </li>
      {tokens > 0 && <li title={breakdown}>{trans.__('%1 tokens', tokens.toLocaleString())}</li>}
    </ul>
  );
}

export function RunHeader({ run }: { run: RunView }): JSX.Element {
  const host = useHost();
  const { trans } = host;
  const { session } = useDocument();
  const { state, status } = run;
  const choice = useDriverChoice(state.driver);
  const switchable = status === 'failed' && choice.offered;
  const stage = runningStage(state);
  const message = statusMessage(trans, run);
  const report = finalReport(run);
  const resume = async (): Promise<void> =>
    session.resume(switchable ? await choice.settle() : undefined);
  // One button through every status, so that the keyboard keeps its place.
  const action = canStop(run)
    ? { label: trans.__('Stop'), run: () => session.stop() }
    : canResume(run)
      ? { label: trans.__('Resume'), run: resume }
      : report && { label: trans.__('Open report'), run: () => host.follow([report]) };
  // A second press must neither repeat the action nor land on the one that has taken its place.
  const pressedAt = React.useRef<RunView['status']>();
  const act = async ({ detail: clicks }: React.MouseEvent): Promise<void> => {
    if (clicks > 1 || pressedAt.current === status) return;
    pressedAt.current = status;
    await action?.run();
    if (pressedAt.current === status) pressedAt.current = undefined;
  };
  return (
    <section className="muse-Run" data-status={status} aria-label={trans.__('Run')}>
      <h3 title={state.goal}>{state.goal}</h3>
      <Facts state={state} />
      {state.inputs.length > 0 && <Progress state={state} />}
      <div className="muse-Run-status">
        <span role="status">{statusLine(trans, run)}</span>
        {stage && isWorking(run) && <Elapsed since={stage.startedAt} />}
        {action && (
          <Button look={canStop(run) ? 'plain' : 'primary'} onClick={event => void act(event)}>
            {action.label}
          </Button>
        )}
        {report && !isWorking(run) && (
          <Button onClick={({ detail }) => detail > 1 || void host.verifyEverything()}>
            {trans.__('Verify everything')}
          </Button>
        )}
      </div>
      {run.activity && (
        <p className="muse-Run-doing muse-Hint">{describeActivity(trans, run.activity)}</p>
      )}
      {message && (
        <Notice
          kind={status === 'failed' ? 'failed' : status === 'paused' ? 'paused' : 'attention'}
        >
          {message}
        </Notice>
      )}
      {switchable && (
        <>
          <label className="muse-Inline">
            <span className="muse-Hint">{trans.__('Resume with')}</span>
            <DriverPicker choice={choice} />
          </label>
          <ListingProblems />
        </>
      )}
    </section>
  );
}
