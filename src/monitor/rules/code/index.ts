import type { Rule } from '../../rule';
import { categoricalInteraction } from './categorical-interaction';
import { executionError } from './execution-error';
import { inefficientProcessing } from './inefficient-processing';
import { inventedData } from './invented-data';
import { lostCategoricalSemantics } from './lost-categorical-semantics';
import { magicNumbers } from './magic-numbers';
import { overwritingRawData } from './overwriting-raw-data';
import { redundantOperations } from './redundant-operations';
import { staleResult } from './stale-result';
import { unsupportedClaim } from './unsupported-claim';
import { unverifiedSchema } from './unverified-schema';

export const CODE_RULES: readonly Rule[] = [
  overwritingRawData,
  magicNumbers,
  lostCategoricalSemantics,
  inefficientProcessing,
  redundantOperations,
  unverifiedSchema,
  categoricalInteraction,
  unsupportedClaim,
  inventedData,
  staleResult,
  executionError
];
