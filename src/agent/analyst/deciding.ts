import type { StageId } from '../../trace/stages';
import type { Plan } from './plan';
import type { Step } from './stage';
import { removalStep, repairStep, splitStep } from './stages/cleaning';
import { buildStep, inputsStep } from './stages/features';
import { comparisonStep, modelsStep, testStep } from './stages/modeling';
import { readStep, targetStep } from './stages/objective';

const STEPS: readonly [StageId, (plan: Plan) => Step | undefined][] = [
  ['objective', readStep],
  ['objective', targetStep],
  ['cleaning', repairStep],
  ['cleaning', removalStep],
  ['cleaning', splitStep],
  ['features', inputsStep],
  ['features', buildStep],
  ['modeling', modelsStep],
  ['modeling', comparisonStep],
  ['modeling', testStep]
];

/** The steps that the scores rest on, in order. They run without the others, and write no file. */
export function decidingSteps(plan: Plan): { stage: StageId; title: string; source: string }[] {
  return STEPS.flatMap(([stage, stepOf]) => {
    const step = stepOf(plan);
    return step ? [{ stage, title: step[0], source: step[1] }] : [];
  });
}

/** The part of a step's title that is the same in every plan. */
export function stepName(title: string): string {
  return /^(Set the target|Remove)\b/.exec(title)?.[0] ?? title;
}

/** The name of the one deciding step that a plan may lack. */
export const OPTIONAL_STEP = 'Remove';
