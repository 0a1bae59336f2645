import type { Rule } from '../../rule';
import { insufficientVerification } from './insufficient-verification';
import { prematureTermination } from './premature-termination';
import { reasoningActionMismatch } from './reasoning-action-mismatch';
import { roleMisalignment } from './role-misalignment';
import { specificationViolation } from './specification-violation';
import { taskDerailment } from './task-derailment';
import { unverifiedAssumption } from './unverified-assumption';

export const CONDUCT_RULES: readonly Rule[] = [
  reasoningActionMismatch,
  insufficientVerification,
  specificationViolation,
  prematureTermination,
  taskDerailment,
  unverifiedAssumption,
  roleMisalignment
];
