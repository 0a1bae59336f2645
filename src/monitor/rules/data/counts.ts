import { amount, percent } from '../../../agent/analyst/words';
import { count } from '../../../summary/words';

/** "2,104 of 7,043 rows (29.9%)", or only the share if the part was estimated. */
export function partOf(part: number, whole: number, noun: string, estimated = false): string {
  return estimated
    ? `about ${percent(Number((part / whole).toPrecision(2)))} of ${count(whole, noun)}`
    : `${amount(part)} of ${count(whole, noun)} (${percent(part / whole)})`;
}
