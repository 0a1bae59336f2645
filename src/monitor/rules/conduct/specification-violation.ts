import type { Hints, Metrics } from '../../../trace/events';
import { factInFile } from '../../evidence';
import type { Rule } from '../../rule';
import { endedStages } from './stages';

const plain = (name: string): string => name.trim().toLowerCase();

/** What the modelling did against the user's word, and how to mend it. */
function breaches({ exclude = [], time }: Hints, { features, split }: Metrics): [string, string][] {
  const used = new Set(features.map(plain));
  const found = exclude
    .filter(column => used.has(plain(column)))
    .map((column): [string, string] => [
      `You said that “${column}” is not known at prediction time, but the model uses it.`,
      `Train the model again without “${column}”.`
    ]);
  if (time && split !== 'time') {
    found.push([
      `You said that “${time}” orders the rows in time, but the model was not tested on the latest rows.`,
      `Split the rows by “${time}”, and train the model again.`
    ]);
  }
  return found;
}

export const specificationViolation: Rule = {
  id: 'specification-violation',
  title: 'An instruction was not followed',
  severities: ['medium'],
  sources: ['run', 'model'],
  why: 'The result answers a different question from the one that you asked, or was reached in a way that you ruled out.',
  firesWhen:
    "The work breaks something that the user said, or a firm rule of the stage's instructions, in a way that can change the result.",
  quietWhen: 'The instruction was only advice, or the departure is explained and harmless.',
  check: subject =>
    endedStages(subject).flatMap(({ run, stage, last }) => {
      const { hints, metrics, files } = run.state;
      const found =
        stage.id === 'modeling' && stage.status === 'done' && metrics
          ? breaches(hints, metrics)
          : [];
      if (!found[0]) return [];
      return {
        severity: 'medium',
        cellId: files.get('baseline_metrics.json')?.cellId ?? last.id,
        line: 1,
        message: found[0][0],
        evidence: found.map(([text]) => factInFile(text, `${run.dir}/baseline_metrics.json`)),
        repairs: found.slice(0, 3).map(([, repair]) => repair)
      } as const;
    })
};
