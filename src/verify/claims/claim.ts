import { type Figure, signed } from '../../summary/numbers';
import { MEASURES, type MeasureId } from './measures';

/** What a number is said to be, by the words around it. Its value plays no part in this. */
export interface Said {
  /** `number` is one that the words do not explain. Its code may. */
  readonly kind: 'score' | 'interval' | 'rows' | 'number';
  readonly measure?: MeasureId;
  readonly rows?: 'test' | 'validation' | 'train' | 'folds' | 'all';
  /** The words that may name its model. */
  readonly model: string;
  /** A title further off, which may name it too, but may be about something else. */
  readonly hint?: string;
  /** Whether it is the spread of the folds' scores, and not their mean. */
  readonly spread?: boolean;
  /** Which end of an interval. */
  readonly end?: 0 | 1;
  /** Words that may make it something other than the plain score, such as "adjusted". */
  readonly qualified?: boolean;
  /** The words that do make it something else, so that the plain score does not bear it out. */
  readonly narrowed?: string;
}

export interface Claim extends Said {
  readonly figure: Figure;
  /** It is given as rough: "about 40%". */
  readonly rough?: boolean;
  /** Its text says somewhere that amounts are logarithms, or are standardised. */
  readonly rescaled?: boolean;
  /** Its sentence or its line of output, with `#` in its place. */
  readonly around: string;
  /** In a table: its row's label and its column's heading. */
  readonly row?: string;
  readonly column?: string;
  /** Its line's position in the text, and where it starts in that line as it is shown. */
  readonly line: number;
  readonly offset: number;
}

/** A text as it is shown, and the numbers that it states. */
export interface Reading {
  readonly lines: readonly string[];
  readonly claims: readonly Claim[];
  /** The line of a text's first paragraph. */
  readonly opening?: number;
}

/** Sums taken in another order, or in single precision, differ by this much. */
const NOISE = 2e-7;
/** Training again with another number of threads can move a score by this much. */
export const SOLVER_NOISE = 1e-3;

const isAtMostOne = (measure?: MeasureId): boolean =>
  measure !== undefined && (MEASURES[measure].share ?? /^(r2|explained)/.test(measure));

/** 100 for a percentage, which may have lost its sign. */
function scaleOf({ figure, measure }: Claim, value: number): number {
  const isPercent =
    measure === 'mape' ? figure.value > 10 * value : isAtMostOne(measure) && signed(figure) > 1;
  return figure.percent || isPercent ? 100 : 1;
}

/** The size of the last digit. "7,000" may be rounded, unless it is a count or a program wrote it. */
function unitOf({ figure, rough, kind, measure }: Claim, exact: boolean): number {
  // "An R² of 1" says that it is perfect, and not that it is over a half.
  if (isAtMostOne(measure) && figure.unit >= 1 && !figure.percent && !figure.negative)
    return figure.value > 1 ? 1 : 0.01;
  const isCount = kind === 'rows' || (measure !== undefined && MEASURES[measure].counts);
  const isScaled = /[a-z]/i.test(figure.text);
  return (exact || isCount) && !rough && !isScaled ? Math.min(figure.unit, 1) : figure.unit;
}

/** Whether a value, rounded as the claim is, gives the claim. */
export function agrees(claim: Claim, value: number, exact = false): boolean {
  const scaled = value * scaleOf(claim, value);
  const gap = Math.abs(scaled - signed(claim.figure));
  return gap <= unitOf(claim, exact) / 2 + Math.abs(scaled) * NOISE;
}

/** Whether a value misses the claim by no more than this share of its size. */
export function isNear(claim: Claim, value: number, share: number): boolean {
  // A score near zero is a difference of two larger numbers, and carries their noise.
  const size =
    claim.measure && MEASURES[claim.measure].lowerIsBetter ? value : Math.max(1, Math.abs(value));
  const scale = scaleOf(claim, value);
  const gap = Math.abs(value - signed(claim.figure) / scale);
  return gap <= unitOf(claim, true) / 2 / scale + Math.abs(size) * share;
}

export const isClose = (a: number, b: number): boolean =>
  Math.abs(a - b) <= 1e-9 + 1e-6 * Math.abs(b);

/** A value in the claim's units and with its digits, so that the two can be read side by side. */
export function likeClaim(claim: Claim, value: number): string {
  const { text, percent } = claim.figure;
  const unit = Math.min(claim.figure.unit, unitOf(claim, false));
  const scaled = value * scaleOf(claim, value);
  const digits = Math.min(17, Math.max(0, Math.round(-Math.log10(unit))));
  const mantissa = /^\D?\d*\.?(\d*)e/i.exec(text)?.[1];
  if (mantissa !== undefined) return scaled.toExponential(Math.min(mantissa.length, 17));
  const shown = scaled.toLocaleString('en-US', {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    useGrouping: text.includes(',')
  });
  return `${shown.replace(/^-(?=[0.]*$)/, '')}${percent ? '%' : ''}`;
}

const ROWS: readonly (readonly [RegExp, Said['rows']])[] = [
  [/cross.?val|\bcv\b|\bfolds?\b|\bk-?fold|in earlier periods/gi, 'folds'],
  [/\btest(?:ing)?\b|held.out|hold.?out|unseen|out.of.sample/gi, 'test'],
  [/(?<!cross.?)\bval(?:id(?:ation)?)?\b/gi, 'validation'],
  [/\btrain(?:ing)?\b|in.sample/gi, 'train']
];

/** The rows that these words name. In a sentence, `pick` says which name is nearest the number. */
export function rowsIn(words: string, pick?: 'first' | 'last'): Said['rows'] {
  const spaced = words.replaceAll('_', ' ');
  const named = ROWS.flatMap(([pattern, rows]) =>
    [...spaced.matchAll(pattern)].map(({ index }) => ({ index, rows }))
  ).sort((a, b) => a.index - b.index);
  const nearest = named.at(pick === 'first' ? 0 : -1)?.rows;
  // Cross-validation takes place on the training rows, and a program calls each fold a test.
  const isOfFolds = named.some(({ rows }) => rows === 'folds') && !(pick && nearest === 'test');
  return isOfFolds ? 'folds' : nearest;
}

const TITLE =
  /^\W*(?:(?:results?|scores?|metrics|performance|evaluation|report|classification|on|the|for)\W+)*(?:test|train|validation|cross.validation|cv)(?:\W+(?:set|rows|data|results?|scores?|metrics|performance|report))*\W*$/i;

/** The rows that a title such as "Test set" names. "Training the model" names none. */
export const rowsOfTitle = (title: string): Said['rows'] =>
  TITLE.test(title.replace(/(?<=test|train)ing(?= \w)/i, '')) ? rowsIn(title) : undefined;

export const SPREAD = /(?:\b(?:std|sd|stdev|standard deviation)\b|±|\+\/-)/i;
export const QUALIFIED =
  /\b(?:adj(?:usted)?|gap|diff\w*|gain|improve\w*|change|delta|drop|ratio|oob|out.of.bag|top.\d|per|each|among|where|segment|subgroup|class|without|before|threshold|cut.?off|weighted|micro|macro)\b/i;
/** Of those, the words that leave no doubt. */
export const NARROWED =
  /\b(?:adj(?:usted)?|gap|difference|gain|improvement|oob|out.of.bag|top.\d|among|where|segment|subgroup|bound|(?:worst|best).case|weighted|micro|macro)\b/i;

export const marked = (text: string, { index, text: own }: Figure): string =>
  `${text.slice(0, index)}#${text.slice(index + own.length)}`;
