import type { TranslationBundle } from '@jupyterlab/translation';
import type { Level } from '../summary/card';

export const LEVELS: readonly Level[] = [1, 2, 3, 4, 5];

export function levelName(trans: TranslationBundle, level: Level): string {
  return {
    1: trans.__('Titles'),
    2: trans.__('Summaries'),
    3: trans.__('Steps'),
    4: trans.__('Files and calls'),
    5: trans.__('Code and outputs')
  }[level];
}

export function duration(trans: TranslationBundle, milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return trans.__('%1 s', seconds);
  if (minutes < 60) return trans.__('%1 min %2 s', minutes, seconds % 60);
  return trans.__('%1 h %2 min', Math.floor(minutes / 60), minutes % 60);
}
