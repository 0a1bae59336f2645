import type { Hints } from '../../trace/hints';
import { type StageId, STAGES } from '../../trace/stages';

/** The first stage whose cells or words show each decision. A column can be the split's, too. */
function stageOf(name: keyof Hints, values: readonly unknown[]): StageId {
  if (name === 'missing') return values.includes('drop') ? 'cleaning' : 'modeling';
  return name === 'outliers' || name === 'models' ? 'features' : 'objective';
}

/** Where the analyst has to start again for new hints to take effect. */
export function firstChangedStage(before: Hints, after: Hints): StageId {
  const names = Object.keys({ ...before, ...after }) as (keyof Hints)[];
  const stages = names
    .filter(name => JSON.stringify(before[name]) !== JSON.stringify(after[name]))
    .map(name => stageOf(name, [before[name], after[name]]));
  return (STAGES.find(({ id }) => stages.includes(id)) ?? STAGES[0]).id;
}
