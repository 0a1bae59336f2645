import type { Rule } from '../../rule';
import { preprocessingLeakage } from './preprocessing-leakage';
import { testSetReuse } from './test-set-reuse';
import { trainTestOverlap } from './train-test-overlap';

export const LEAKAGE_RULES: readonly Rule[] = [
  preprocessingLeakage,
  trainTestOverlap,
  testSetReuse
];
