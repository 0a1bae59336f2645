import type { Figure } from '../../trace/steering';

const MOST_EXTRA_DIGITS = 3;

/**
 * The values of one figure, all with the fewest decimals that keep them apart. A score just short
 * of 1 is also kept apart from 1, which would read as perfect.
 */
export function formatValues(values: readonly number[]): string[] {
  const size = Math.min(...values.map(Math.abs).filter(value => value > 1e-9), 100);
  const isWhole = values.every(value => Number.isInteger(value)) && size > 1;
  const least = isWhole || size === 100 ? 0 : Math.max(2, 1 - Math.floor(Math.log10(size)));
  const write = (value: number, digits: number): string =>
    (Number(value.toFixed(digits)) || 0).toLocaleString(undefined, {
      minimumFractionDigits: digits,
      maximumFractionDigits: digits
    });
  const distinct = (digits: number): number =>
    new Set([...values, 1].map(value => write(value, digits))).size;
  let digits = least;
  while (distinct(digits) < distinct(least + MOST_EXTRA_DIGITS)) digits++;
  return values.map(value => write(value, digits));
}

export interface Movement {
  readonly key: string;
  readonly label: string;
  /** Absent where that version has no such figure. */
  readonly before?: string;
  readonly after?: string;
}

/** Each figure of either version, in the order of `after`, where validation scores lead. */
export function movements(before: readonly Figure[], after: readonly Figure[]): Movement[] {
  const gone = before.filter(({ key }) => !after.some(figure => figure.key === key));
  const isRows = ({ kind }: Figure): number => Number(kind === 'rows');
  return [...after, ...gone]
    .sort((a, b) => isRows(a) - isRows(b))
    .map(({ key, label }) => {
      const [old, now] = [before, after].map(side => side.find(figure => figure.key === key));
      const texts = formatValues([old, now].flatMap(figure => figure?.value ?? []));
      return { key, label, before: old && texts[0], after: now && texts.at(-1) };
    });
}
