import type { Warning } from '../monitor/warning';
import type { Card } from '../summary/card';
import { count } from '../summary/words';
import { STAGES } from '../trace/stages';
import type { Cell } from '../workspace/notebook';

export interface Request {
  readonly cells: readonly Cell[];
  readonly card: Card;
  readonly warning?: Warning;
  /** The pipeline stage that the agent starts again from, if the step is in one. */
  readonly stage?: string;
  readonly intent: string;
  readonly testLooks: number;
}

/** All that the agent is told of a revision. */
export function handOff({ cells, card, warning, stage, intent, testLooks }: Request): string {
  const place = (id: string): string =>
    `cell ${cells.findIndex(cell => cell.id === id) + 1} (id ${id})`;
  const own = cells.filter(({ id, type }) => type === 'code' && card.cellIds.includes(id));
  const number = STAGES.findIndex(({ id }) => id === stage) + 1;
  const position = [
    number > 0 && `stage ${number} of ${STAGES.length} ("${stage}")`,
    own.map(({ id }) => place(id)).join(', ') || 'its cells have been deleted'
  ];
  const where = warning && `line ${warning.line} of ${warning.file ?? place(warning.cellId)}`;
  // Quoted, since a warning repeats names and values from the data.
  const quoted = (text: string): string => JSON.stringify(text);
  return [
    `Revise this step: ${quoted(card.title.text)}`,
    `Position: ${position.filter(Boolean).join('; ')}.`,
    warning && `MUSE's warning, on ${where}: ${quoted(warning.message)}`,
    ...(warning?.evidence ?? []).map(({ text }) => `Evidence: ${quoted(text)}`),
    `What I want: ${intent}`,
    '',
    'The variables are as they were just before this step. Its cells and the later ones are still in the notebook, and their outputs are out of date.',
    'From this step down, change a cell with edit_cell, run an unchanged one with run_cell, and delete one that is no longer needed. Add a cell only for new work.',
    stage
      ? 'Write each stage’s report and files again, and complete the stages in order. read_file still shows an earlier report: keep its caveats where they hold.'
      : 'Update any report or file that this makes out of date, then say how the result has changed.',
    testLooks > 0 &&
      `The test rows have already been scored in ${count(testLooks, 'earlier attempt')}. Choose by validation scores only, and give that count where you report the test score.`
  ]
    .filter(line => typeof line === 'string')
    .join('\n');
}
