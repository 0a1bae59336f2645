/** A number that is not part of a name such as `R2`, with its sign and what scales it. */
const NUMBER =
  /(?<![\p{L}\d_.])([-−]?)(\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.(\d+))?(?:e([-+]?\d+))?( ?%| per ?cent| percentage| points?\b|k\b|m\b| thousand| million| billion)?/giu;

const SCALES = new Map(
  Object.entries({ k: 1e3, thousand: 1e3, m: 1e6, million: 1e6, billion: 1e9 })
);

export interface Figure {
  /** As written, and where. */
  readonly text: string;
  readonly index: number;
  readonly value: number;
  /** The size of its last digit: what rounding may have hidden. */
  readonly unit: number;
  readonly negative: boolean;
  readonly percent: boolean;
}

export function figures(text: string): Figure[] {
  return [...text.matchAll(NUMBER)].map(match => {
    const [, sign, whole = '', fraction = '', exponent, suffix] = match;
    const word = suffix?.trim().toLowerCase();
    const scale = 10 ** Number(exponent ?? 0) * (SCALES.get(word ?? '') ?? 1);
    const digits = whole.replaceAll(',', '');
    // "7,000" may be rounded to the thousand, but "10" is not 6 and "80%" is not 76%.
    const zeros =
      digits.length > 2 && !word ? Math.min(/0*$/.exec(digits)![0].length, digits.length - 2) : 0;
    return {
      text: match[0],
      index: match.index,
      value: Number(`${digits || 0}.${fraction || 0}`) * scale,
      unit: 10 ** (fraction ? -fraction.length : zeros) * scale,
      negative: sign !== '',
      percent: word !== undefined && !SCALES.has(word)
    };
  });
}

/** Signed numbers in rising order. Those that were written as percentages are apart. */
export interface Known {
  readonly plain: Float64Array;
  readonly percents: Float64Array;
}

export const signed = ({ value, negative }: Figure): number => (negative ? -value : value);

export function knownIn(evidence: string): Known {
  // A comma may join thousands or separate two numbers.
  const joined = figures(evidence);
  const parted = joined.flatMap(({ text }) =>
    text.includes(',') ? figures(text.replaceAll(',', ' ')) : []
  );
  const all = [...joined, ...parted];
  const sorted = (percent: boolean): Float64Array =>
    Float64Array.from(
      all.filter(one => one.percent === percent),
      signed
    ).sort();
  return { plain: sorted(false), percents: sorted(true) };
}

function anyBetween(sorted: Float64Array, low: number, high: number): boolean {
  let [from, to] = [0, sorted.length];
  while (from < to) {
    const middle = (from + to) >> 1;
    if (sorted[middle]! < low) from = middle + 1;
    else to = middle;
  }
  return from < sorted.length && sorted[from]! <= high;
}

/**
 * Whether a figure is a known number as it stands, rounded, or as a percentage. It may leave out a
 * minus sign, as in "falls by 3", but not add one.
 */
export function isKnown({ value, unit, negative, percent }: Figure, known: Known): boolean {
  const near = (sorted: Float64Array, scale = 1): boolean => {
    const [low, high] = [(value - unit * 0.500001) * scale, (value + unit * 0.500001) * scale];
    return anyBetween(sorted, -high, -low) || (!negative && anyBetween(sorted, low, high));
  };
  return (
    near(known.plain) ||
    near(known.percents) ||
    (percent ? near(known.plain, 0.01) : unit < 1 && near(known.percents, 100))
  );
}

/** Makes the test of whether each number in a claim is in the evidence. */
export function numberCheck(evidence: string): (claim: string) => boolean {
  const known = knownIn(evidence);
  return claim => figures(claim).every(figure => isKnown(figure, known));
}
