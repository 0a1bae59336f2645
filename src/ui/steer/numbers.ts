import { type Figure, FIGURE_KINDS } from '../../trace/steering';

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

/** Each figure of either version, by kind and then in the order of `after`. */
export function movements(before: readonly Figure[], after: readonly Figure[]): Movement[] {
  const gone = before.filter(({ key }) => !after.some(figure => figure.key === key));
  return [...after, ...gone]
    .sort((a, b) => FIGURE_KINDS.indexOf(a.kind) - FIGURE_KINDS.indexOf(b.kind))
    .map(({ key, label }) => {
      const [old, now] = [before, after].map(side => side.find(figure => figure.key === key));
      const texts = formatValues([old, now].flatMap(figure => figure?.value ?? []));
      // A label names its model only where there are several, which may be so on one side alone.
      const fuller = old?.label.startsWith(label) ? old.label : label;
      return { key, label: fuller, before: old && texts[0], after: now && texts.at(-1) };
    });
}
