import type { Rule } from '../../rule';
import { misleadingEvaluation } from './misleading-evaluation';
import { singleSplitEvaluation } from './single-split-evaluation';
import { targetLeakage } from './target-leakage';
import { temporalLeakage } from './temporal-leakage';

export const EVALUATION_RULES: readonly Rule[] = [
  targetLeakage,
  temporalLeakage,
  misleadingEvaluation,
  singleSplitEvaluation
];
