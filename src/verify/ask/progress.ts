import { nextStage } from '../../agent/progress';
import type { Line } from '../../summary/card';
import { count, list } from '../../summary/words';
import { STAGES } from '../../trace/stages';
import { type RunState, runningStage } from '../../trace/state';
import type { AskBench } from './bench';

const STANDING: Record<NonNullable<ReturnType<AskBench['runStatus']>>, string> = {
  running: 'The analysis is running.',
  elsewhere: 'The analysis is running in another tab.',
  paused: 'The analysis is paused, since its tab was closed. Resume goes on with it.',
  waiting: 'The analysis is waiting for your answer.',
  stopped: 'The analysis was stopped. Resume goes on with it.',
  failed: 'The analysis could not go on.',
  finished: 'The analysis has finished.'
};

const unlinked = (text: string): Line => ({ text, links: [] });

function ofRun(bench: AskBench, state: RunState): Line[] {
  const status = bench.runStatus() ?? state.status;
  const at = (stage: string, text: string): Line => ({
    text,
    links:
      bench.cards().find(card => card.run === state.id && card.stage === stage)?.title.links ?? []
  });
  const now = runningStage(state);
  const ended = state.stages.filter(({ status }) => status === 'done' || status === 'failed');
  const done = STAGES.filter(({ id }) => ended.some(one => one.id === id && one.status === 'done'));
  const next =
    nextStage(state) &&
    STAGES.find(({ id }) => id !== now?.id && !ended.some(one => one.id === id));
  const share = state.inputs.length > 0 && `Stages done: ${done.length} of ${STAGES.length}.`;
  return [
    unlinked(
      [STANDING[status], state.statusMessage, state.question?.text, share].filter(Boolean).join(' ')
    ),
    ...ended.map(({ id, title, status }) =>
      at(id, `${status === 'done' ? 'Done' : 'Failed'}: ${title}`)
    ),
    ...(now
      ? [
          at(
            now.id,
            `${['running', 'elsewhere'].includes(status) ? 'Now' : 'Unfinished'}: ${now.title}`
          )
        ]
      : []),
    ...(next ? [unlinked(`Next: ${next.title}`)] : [])
  ];
}

function ofNotebook(bench: AskBench): Line[] {
  const { code } = bench.subject();
  if (code.length === 0)
    return [unlinked('This notebook has no code yet, and no analysis has been started.')];
  const ran = code.filter(cell => cell.executionCount !== null).length;
  const failed = code.filter(cell => cell.outputs.some(one => one.output_type === 'error'));
  return [
    unlinked(
      `MUSE has run no analysis here. The notebook shows a finished run for ${ran} of its ${count(code.length, 'code cell')}.`
    ),
    ...bench
      .cards()
      .slice(0, 12)
      .map(card => card.title),
    ...failed.slice(0, 3).map(({ id }): Line => ({
      text: 'A cell stopped with an error',
      links: [{ type: 'cell', cellId: id }]
    }))
  ];
}

/** Where the work stands: a sentence, and then a line for each part. */
export function progressOf(bench: AskBench): Line[] {
  const state = bench.subject().runs.at(-1)?.state;
  const open = bench
    .warnings()
    .filter(({ dismissed, severity }) => dismissed === undefined && severity !== 'note');
  const titles = list([...new Set(open.map(({ title }) => title))], 3);
  const warned: Line[] = open.slice(0, 1).map(({ cellId }) => ({
    text: `${count(open.length, 'warning')} to look at: ${titles}`,
    links: [{ type: 'cell', cellId }]
  }));
  return [...(state ? ofRun(bench, state) : ofNotebook(bench)), ...warned];
}
