import type { Rule } from '../../rule';

export const CODE_RULES: readonly Rule[] = [];
