import { outputText } from '../../../workspace/outputs';
import { fact } from '../../evidence';
import type { Rule } from '../../rule';
import { endedStages } from './stages';

export const insufficientVerification: Rule = {
  id: 'insufficient-verification',
  title: 'Success was claimed without looking',
  severities: ['medium'],
  sources: ['run', 'model'],
  why: 'A summary that was written before the results came back says what was expected, and not what happened.',
  firesWhen:
    'A stage is declared a success before any of its results was read, or although an output shows an error or contradicts the claim.',
  quietWhen:
    'The results were read first or are the same as those read before, the cells showed nothing to read, or the summary admits the problem.',
  check: subject =>
    endedStages(subject).flatMap(({ run, stage, cells, last }) => {
      // A cell that was run again and showed what it did before is no news, either way.
      const isRepeat = (id: string): boolean | undefined =>
        stage.unread?.includes(id) &&
        stage.read?.includes(run.state.executions.get(id)?.digest ?? '');
      const shown = cells.filter(
        ({ id, muse, outputs }) => muse?.role === 'step' && outputText(outputs) && !isRepeat(id)
      );
      // A last cell that saves a file and says so is no result, so one cell that was read is enough.
      const blind = shown.length > 0 && shown.every(({ id }) => stage.unread?.includes(id));
      if (!blind || stage.status !== 'done' || !stage.summary) return [];
      return {
        severity: 'medium',
        cellId: last.id,
        line: 1,
        message: `The agent wrote its summary of “${stage.title}” before it had seen any of that stage's results.`,
        evidence: shown.map(({ id, muse }) =>
          fact(`The result of “${muse!.title}” had not been read.`, { cellId: id })
        ),
        repairs: ['Have the agent read the results of this stage and correct its summary.']
      } as const;
    })
};
