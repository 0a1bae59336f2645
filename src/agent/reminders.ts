import { runningStage } from '../trace/state';
import { scoresFiles } from '../workspace/notebook';
import { ownCells } from './cells';
import type { Desk } from './desk';
import { FINAL_REPORT } from './reports';

const NO_SCORING_CELL =
  'No cell of this stage defines score_file(path). Call add_scoring_cell, as ds-pipeline describes.';
const UNCHECKABLE = `When the user has ${FINAL_REPORT} verified, these headline numbers will not pass:`;
const HOW_TO_MEND =
  'Correct a wrong one. Put a right one in a form that ds-pipeline lists, or say it in words. Then call complete_stage again: this has used no retry.';

/**
 * What a model's last stage lacks. Each kind is said once and uses up no retry, since the analysis
 * holds without it.
 */
export function remindersForReport(desk: Desk): string[] {
  const state = desk.state();
  if (state.driver === 'builtin' || !state.metrics) return [];
  const since = runningStage(state)!.seq;
  const isNew = (heading: string): boolean =>
    !desk.log.line.some(
      event => event.seq > since && event.type === 'result' && event.text.includes(heading)
    );
  const canScore = ownCells(desk).some(cell => cell.tag.stage === 'report' && scoresFiles(cell));
  const numbers = desk.uncheckable(state.reports.get(FINAL_REPORT) ?? '');
  return [
    ...(!canScore && isNew(NO_SCORING_CELL) ? [NO_SCORING_CELL] : []),
    ...(numbers.length > 0 && isNew(UNCHECKABLE)
      ? [[UNCHECKABLE, ...numbers.map(line => `- ${line}`), HOW_TO_MEND].join('\n')]
      : [])
  ];
}
