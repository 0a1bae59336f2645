/** A number that is not part of a name such as `R2`, with its sign and what scales it. */
const NUMBER =
  /(?<![\p{L}\d_.])([-−]?)(\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.(\d+))?(?:e([-+]?\d+))?( ?%| per ?cent| percentage| points?\b|k\b|m\b| thousand| million| billion)?/giu;

const SCALES = new Map(
  Object.entries({ k: 1e3, thousand: 1e3, m: 1e6, million: 1e6, billion: 1e9 })
);

interface Figure {
  readonly value: number;
  /** The size of its last digit: what rounding may have hidden. */
  readonly unit: number;
  readonly negative: boolean;
  readonly percent: boolean;
}

function figures(text: string): Figure[] {
  return [...text.matchAll(NUMBER)].map(([, sign, whole = '', fraction = '', exponent, suffix]) => {
    const word = suffix?.trim().toLowerCase();
    const scale = 10 ** Number(exponent ?? 0) * (SCALES.get(word ?? '') ?? 1);
    const digits = whole.replaceAll(',', '');
    // "7,000" may be rounded to the thousand, but "10" is not 6 and "80%" is not 76%.
    const zeros =
      digits.length > 2 && !word ? Math.min(/0*$/.exec(digits)![0].length, digits.length - 2) : 0;
    return {
      value: Number(`${digits || 0}.${fraction || 0}`) * scale,
      unit: 10 ** (fraction ? -fraction.length : zeros) * scale,
      negative: sign !== '',
      percent: word !== undefined && !SCALES.has(word)
    };
  });
}

/**
 * Makes the test of whether each number in a claim is in the evidence, as it stands, rounded, or as
 * a percentage. A claim may leave out a minus sign, as in "falls by 3", but not add one.
 */
export function numberCheck(evidence: string): (claim: string) => boolean {
  // A comma may join thousands or separate two numbers.
  const known = [...figures(evidence), ...figures(evidence.replaceAll(',', ' '))];
  return claim =>
    figures(claim).every(({ value, unit, negative, percent }) => {
      const near = (other: number): boolean => Math.abs(other - value) <= unit * 0.500001;
      return known.some(
        one =>
          (one.negative || !negative) &&
          (near(one.value) ||
            (percent && !one.percent && near(one.value * 100)) ||
            (!percent && one.percent && unit < 1 && near(one.value / 100)))
      );
    });
}
