import { type MeasureId, MEASURES, measuresIn } from '../../verify/claims/measures';

/** What a score measures, by the name that a run or a function gives it. */
export interface Scale {
  /** Absent for a measure that MUSE does not know, and then so is `better`. */
  readonly measure?: MeasureId;
  readonly label: string;
  readonly better?: 'higher' | 'lower';
}

/** Any other word beside a measure's name, as in `mae_log`, makes it another measure. */
const PLAIN = /^(|neg|test|score|cohen|corrcoef)$/i;

export function scaleOf(name: string): Scale {
  const [only, second] = measuresIn(name);
  const rest = only && `${name.slice(0, only.start)} ${name.slice(only.end)}`;
  if (!only || second || rest!.split(/[\s_]+/).some(word => !PLAIN.test(word)))
    return { label: name.replaceAll('_', ' ') };
  const { label, lowerIsBetter } = MEASURES[only.id];
  return { measure: only.id, label, better: lowerIsBetter ? 'lower' : 'higher' };
}

/** scikit-learn's scorers give an error with a minus sign, which no error has. */
export const onScale = ({ better }: Scale, value: number): number =>
  better === 'lower' ? Math.abs(value) : value;
