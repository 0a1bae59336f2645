import type { Rule } from '../../rule';

export const EVALUATION_RULES: readonly Rule[] = [];
