import { PathExt } from '@jupyterlab/coreutils';
import * as React from 'react';
import type { RunView } from '../../run/view';
import { STAGES } from '../../trace/stages';
import { budgetedTokens, runningStage, type RunState } from '../../trace/state';
import { Button, once } from '../common/controls';
import { DriverPicker, ListingProblems, useDriverChoice } from '../common/driver-picker';
import { Elapsed } from '../common/elapsed';
import { Notice } from '../common/mark';
import { useDocument, useHost, useLive } from '../hooks';
import { describeActivity } from './activity';
import {
  canPause,
  canResume,
  canStop,
  finalReport,
  isWorking,
  statusLine,
  statusMessage
} from './status';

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

interface Action {
  readonly key: string;
  readonly label: string;
  readonly primary?: boolean;
  readonly disabled?: boolean;
  run(): Promise<void>;
}

/** Where a result shows, its verdict offers to verify the report, and the header does not. */
export function RunHeader({ run, hasResult }: { run: RunView; hasResult: boolean }): JSX.Element {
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
  // A button that is pressed hands its key to the next, so that the keyboard keeps its place.
  const actions: Action[] = [
    status === 'running' && {
      key: 'pause',
      label: trans.__('Pause'),
      disabled: !canPause(run),
      run: () => session.pause()
    },
    canResume(run) && {
      key: canStop(run) ? 'pause' : 'stop',
      label: trans.__('Resume'),
      primary: true,
      run: resume
    },
    canStop(run) && { key: 'stop', label: trans.__('Stop'), run: () => session.stop() },
    !canStop(run) &&
      !canResume(run) &&
      report !== undefined && {
        key: 'stop',
        label: trans.__('Open report'),
        primary: true,
        run: () => host.follow([report])
      }
  ].filter(action => action !== false);
  // A second press must neither repeat the action nor land on the one that has taken its place.
  const pressed = React.useRef<string>();
  const act = async (action: Action): Promise<void> => {
    const press = `${status} ${action.label}`;
    if (action.disabled || pressed.current === press) return;
    pressed.current = press;
    await action.run();
    if (pressed.current === press) pressed.current = undefined;
  };
  const doing = run.pausing
    ? trans.__('Pausing after this step')
    : run.activity && describeActivity(trans, run.activity);
  return (
    <section className="muse-Run" data-status={status} aria-label={trans.__('Run')}>
      <h3 title={state.goal}>{state.goal}</h3>
      <Facts state={state} />
      {state.inputs.length > 0 && <Progress state={state} />}
      <div className="muse-Run-status">
        <span role="status">{statusLine(trans, run)}</span>
        {stage && isWorking(run) && <Elapsed since={stage.startedAt} />}
        {status === 'running' && (
          <span className="muse-Run-doing muse-Hint" title={doing}>
            {doing}
          </span>
        )}
        {actions.map(action => (
          <Button
            key={action.key}
            look={action.primary ? 'primary' : 'plain'}
            aria-disabled={action.disabled}
            onClick={once(() => act(action))}
          >
            {action.label}
          </Button>
        ))}
        {report && !isWorking(run) && !hasResult && (
          <Button onClick={once(() => host.verifyEverything())}>
            {trans.__('Verify everything')}
          </Button>
        )}
      </div>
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
