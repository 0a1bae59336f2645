import { type Figure, isKnown } from '../../../summary/numbers';

/** The digits that a figure states: two for 0.93 and for 7,000. */
export const digitsOf = ({ value, unit }: Figure): number =>
  String(Math.round(value / unit)).length;

const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

/** Shares that counts give: parts of a whole, and the scores of a confusion matrix. */
function shares(counts: readonly number[]): number[] {
  const total = sum(counts);
  const side = Math.sqrt(counts.length);
  const diagonal = sum(counts.filter((_, at) => at % (side + 1) === 0));
  return [
    ...counts.map(part => part / total),
    ...(Number.isInteger(side) ? [diagonal / total, 1 - diagonal / total] : []),
    ...counts.flatMap(a =>
      counts.flatMap(b => (a === b ? [] : a < b ? [a / b, a / (a + b)] : a / (a + b)))
    )
  ];
}

/**
 * Whether one step of arithmetic on a few numbers gives the figure. Enough numbers would give any
 * figure, so the fewer digits it has, the fewer may be drawn on. A score is no sum or difference:
 * it comes only from counts, or as the mean, root or complement of other scores.
 */
export function followsFrom(figure: Figure, numbers: readonly number[], isScore: boolean): boolean {
  const operands = [...new Set(numbers)];
  if (operands.length > 3 * digitsOf(figure) ** 1.5 - 3) return false;
  const fractions = numbers.filter(number => !Number.isInteger(number));
  const results = [
    ...shares(numbers.filter(number => Number.isInteger(number) && number > 1)),
    ...fractions.flatMap(a => [
      1 - a,
      100 - a,
      ...(a > 1 || digitsOf(figure) > 2 ? [Math.sqrt(a)] : [])
    ]),
    sum(fractions) / fractions.length,
    ...(isScore
      ? []
      : [
          sum(numbers),
          ...operands.flatMap(a => operands.flatMap(b => [a + b, a - b, a / b, a / b - 1, a * b]))
        ])
  ];
  const plain = Float64Array.from(results.filter(Number.isFinite)).sort();
  return isKnown(figure, { plain, percents: new Float64Array() });
}
