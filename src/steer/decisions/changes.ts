import { list, quote } from '../../summary/words';
import type { Hints } from '../../trace/hints';
import { type StageId, STAGES } from '../../trace/stages';

/** The first stage whose cells or words show each decision. A column can be the split's, too. */
function stageOf(name: keyof Hints, values: readonly unknown[]): StageId {
  if (name === 'missing') return values.includes('drop') ? 'cleaning' : 'modeling';
  return name === 'outliers' || name === 'models' ? 'features' : 'objective';
}

function changedNames(before: Hints, after: Hints): (keyof Hints)[] {
  const names = Object.keys({ ...before, ...after }) as (keyof Hints)[];
  return names.filter(name => JSON.stringify(before[name]) !== JSON.stringify(after[name]));
}

/** Where the analyst has to start again for new hints to take effect. */
export function firstChangedStage(before: Hints, after: Hints): StageId {
  const stages = changedNames(before, after).map(name =>
    stageOf(name, [before[name], after[name]])
  );
  return (STAGES.find(({ id }) => stages.includes(id)) ?? STAGES[0]).id;
}

const LABELS: Readonly<Record<keyof Hints, string>> = {
  target: 'Predict',
  metric: 'Score',
  time: 'Time column',
  group: 'Entity column',
  exclude: 'Left out',
  keep: 'Known in advance',
  missing: 'Missing inputs',
  outliers: 'Extreme inputs',
  models: 'Models',
  encoding: 'Encoding'
};

export function describeChoices(before: Hints, after: Hints): string {
  const sentences = changedNames(before, after).map(name => {
    const value = after[name];
    const chosen = value === undefined ? 'automatic' : list([value ?? []].flat().map(quote));
    return `${LABELS[name]}: ${chosen || 'none'}.`;
  });
  return sentences.join(' ') || 'The analysis is done again as it was.';
}
