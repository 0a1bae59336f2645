import type { TranslationBundle } from '@jupyterlab/translation';
import type { RunView } from '../../run/view';
import type { Link } from '../../summary/card';
import type { Driver } from '../../trace/events';
import { STAGES } from '../../trace/stages';
import { runningStage } from '../../trace/state';

export function isWorking({ status }: RunView): boolean {
  return status === 'running' || status === 'elsewhere';
}

export function canStop({ status }: RunView): boolean {
  return status === 'running' || status === 'waiting' || status === 'paused';
}

export function canPause({ status, pausing }: RunView): boolean {
  return status === 'running' && !pausing;
}

/** The model that drives a run, if one does. */
export function modelOf(run: RunView | undefined): Driver | undefined {
  return run?.state.driver === 'builtin' ? undefined : run?.state.driver;
}

export function canResume({ status }: RunView): boolean {
  return status === 'paused' || status === 'stopped' || status === 'failed';
}

/** While the run waits, only a model's own question can be answered in the chat. */
export function takesMessages({ status, state }: RunView): boolean {
  if (status !== 'waiting') return status !== 'elsewhere';
  return state.question?.topic === 'analysis' && state.driver !== 'builtin';
}

/** The final report, once its stage has ended. An earlier revision's report is not offered. */
export function finalReport({ dir, state }: RunView): Link | undefined {
  const { id, report } = STAGES.at(-1)!;
  const status = state.stages.find(stage => stage.id === id)?.status;
  const written = (status === 'done' || status === 'failed') && state.files.has(report);
  return written ? { type: 'file', path: `${dir}/${report}` } : undefined;
}

export function statusLine(trans: TranslationBundle, { status, state }: RunView): string {
  const stage = runningStage(state);
  const position = STAGES.findIndex(({ id }) => id === stage?.id) + 1;
  const failures = state.stages.filter(({ status }) => status === 'failed').length;
  switch (status) {
    case 'running':
    case 'elsewhere':
      return stage && position > 0
        ? trans.__('Stage %1 of %2: %3', position, STAGES.length, trans.__(stage.title))
        : trans.__('Working');
    case 'waiting':
      return trans.__('Waiting for your answer');
    case 'paused':
      return trans.__('Paused');
    case 'stopped':
      return trans.__('Stopped');
    case 'failed':
      return trans.__('Could not go on');
    case 'finished':
      return failures === 0
        ? trans.__('Finished')
        : trans._n('Finished, but %1 stage failed', 'Finished, but %1 stages failed', failures);
  }
}

export function statusMessage(
  trans: TranslationBundle,
  { status, state }: RunView
): string | undefined {
  switch (status) {
    case 'paused':
      return (
        state.statusMessage ??
        trans.__(
          'The run paused when its tab closed or its notebook moved. Resume goes on where it left off.'
        )
      );
    case 'elsewhere':
      return trans.__('Another tab is running this analysis. This one follows along.');
    case 'waiting':
      return undefined;
    default:
      return state.statusMessage;
  }
}
