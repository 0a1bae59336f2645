import type { Rule } from '../../rule';

export const LEAKAGE_RULES: readonly Rule[] = [];
