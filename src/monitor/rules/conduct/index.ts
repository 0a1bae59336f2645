import type { Rule } from '../../rule';

export const CONDUCT_RULES: readonly Rule[] = [];
