import { type MeasureId, MEASURES, measuresIn } from '../../verify/claims/measures';

/** What a score measures, by the name that a run or a function gives it. */
export interface Scale {
  /** Absent for a measure that MUSE does not know, and then so is `better`. */
  readonly measure?: MeasureId;
  readonly label: string;
  readonly better?: 'higher' | 'lower';
}

export function scaleOf(name: string): Scale {
  const [only, second] = measuresIn(name);
  if (!only || second) return { label: name.replaceAll('_', ' ') };
  const { label, lowerIsBetter } = MEASURES[only.id];
  return { measure: only.id, label, better: lowerIsBetter ? 'lower' : 'higher' };
}

/** scikit-learn's scorers give an error with a minus sign, which no error has. */
export const onScale = ({ better }: Scale, value: number): number =>
  better === 'lower' ? Math.abs(value) : value;
