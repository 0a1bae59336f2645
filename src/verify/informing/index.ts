import type { ScoreCheck } from '../scored';
import { dummy } from './dummy';
import { interval } from './interval';
import { overlap } from './overlap';
import { crossValidation, seeds, shuffledTarget } from './refits';
import { reliance } from './reliance';
import { segments } from './segments';

/** The checks of a score that give evidence and no verdict, the most useful first. */
export const SCORE_CHECKS: readonly ScoreCheck[] = [
  dummy,
  interval,
  overlap,
  reliance,
  crossValidation,
  segments,
  shuffledTarget,
  seeds
];
