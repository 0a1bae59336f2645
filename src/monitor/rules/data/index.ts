import type { Rule } from '../../rule';
import { aggressiveDataRemoval } from './aggressive-data-removal';
import { groupLeakage } from './group-leakage';
import { missingDataNotInspected } from './missing-data-not-inspected';
import { suspiciousJoin } from './suspicious-join';
import { unjustifiedTransformation } from './unjustified-transformation';

export const DATA_RULES: readonly Rule[] = [
  aggressiveDataRemoval,
  suspiciousJoin,
  missingDataNotInspected,
  unjustifiedTransformation,
  groupLeakage
];
