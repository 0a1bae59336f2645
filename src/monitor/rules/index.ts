import type { Rule } from '../rule';
import { CODE_RULES } from './code';
import { CONDUCT_RULES } from './conduct';
import { DATA_RULES } from './data';
import { EVALUATION_RULES } from './evaluation';
import { LEAKAGE_RULES } from './leakage';

export const RULES: readonly Rule[] = [
  ...LEAKAGE_RULES,
  ...EVALUATION_RULES,
  ...DATA_RULES,
  ...CODE_RULES,
  ...CONDUCT_RULES
];
