import { plain } from '../../../summary/notes';
import { type Figure, figures } from '../../../summary/numbers';

/** A number that a text gives as a fact. */
export interface Claim {
  readonly figure: Figure;
  readonly line: number;
  readonly sentence: string;
  /**
   * `score` is a model's or a test's ("accuracy is 0.93"), `statistic` is the data's ("the mean is
   * 41.7", "7,043 rows"), and `other` is any other number.
   */
  readonly kind: 'score' | 'statistic' | 'other';
  /** It is given as rough: "about 40%". */
  readonly rough: boolean;
  /** The other numbers of its line, from which it may be worked out. */
  readonly beside: readonly Figure[];
}

const SCORE =
  '(?:accuracy|accurate|(?:roc[ -_])?auc|auroc|r2|r²|r\\^2|r[ -]squared?|rmsl?e|mse|mae|mape|f1|f-score|precision|recall|sensitivity|specificity|log[ -]?loss|silhouette|p-value|(?:squared|absolute|test|validation|training) error|error rate|(?:test|validation|cv) score)';
const STATISTIC =
  '(?:mean|average|median|correlation|coefficient|standard deviation|variance|skewness|rate|total|maximum|minimum)';
const UNITS = '(?:rows|records|observations|entries|duplicates|(?:missing|null) values)';
/** What may stand between a measure and its value: "accuracy on the test set is about". */
const LINK =
  '(?:(?:\\s+[\\p{L}“”"\'’_()-]+){0,6}?\\s+(?:is|was|are|were|of|at|reache[sd]|equals|(?:rose|fell|\\w+ed|\\w+es) to)|(?:\\s+(?:score|value))?\\s*[:=≈]?)(?:\\s+(?:only|just|now|about|around|approximately|roughly|nearly|almost))?\\s*[~$€£]?$';
const before = (measure: string): RegExp => new RegExp(`(?<!\\p{L})${measure}${LINK}`, 'iu');
const after = (measure: string): RegExp =>
  new RegExp(`^ (?:(?:test|validation|training|overall) )?${measure}(?!\\p{L})`, 'iu');
const KINDS = [
  ['score', before(SCORE), after(SCORE)],
  ['statistic', before(STATISTIC), after(`(?:${UNITS}|of (?:the|them|all|our))`)]
] as const;
/** An error in plain words: "the forecast is off by". */
const MISSES_BY =
  /\b(?:model|forecast|prediction|estimate)s?\b.*\b(?:off|wrong|miss(?:es|ed)?) by (?:only |just |about |around |roughly )?[$€£]?$/i;
const ANY_SCORE = before('score');
export const NAMES_SCORE = new RegExp(`(?<!\\p{L})${SCORE}(?!\\p{L})`, 'iu');

/** A supposition, an aim, an instruction or a citation states no result of the notebook's. */
const NO_RESULT =
  /\b(if|suppose|say|imagine|assum\w+|would|could|can (?!see|observe|note|conclude|tell)\w+|should|might|will|e\.g|for (example|instance)|aim|goal|target of|try|want|needs?|at least|usually|typically|generally|often|according to|et al|and (others|colleagues)|authors?|paper|literature|stud(y|ies)|published|reported|state.of.the.art|leaderboard|public|private|kaggle|submi\w+|lb|previous(ly)?|originally?|indicates? (a )?perfect|means (a )?perfect|ranges?)\b|https?:/i;
const MONTH = '(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?';
/** Code, formulas, dates, times, versions, references and names that hold digits. */
const NOT_PROSE = new RegExp(
  [
    '\\$\\$.*?\\$\\$|\\$(?![\\d.,]+[\\skKmM.,)])[^$]+\\$|<!--.*?-->|`[^`]*[a-z][^`]*`',
    '\\d{1,4}([-/.])\\d{1,2}\\1\\d{1,4}|\\d{4}-\\d\\d\\b|\\d+:\\d\\d(?::\\d\\d)?',
    `\\b${MONTH} \\d{1,2}\\b(?![.,]\\d|%)|\\b\\d{1,2} ${MONTH}\\b`,
    '\\b(?:fig(?:ure)?|table|section|chapter|step|stage|equation|version|python|page|cell|id)\\.? #?\\d[\\d.-]*',
    '^[\\s#>*]*\\d+(?:\\.\\d+)*[.)]\\s|^#+\\s*\\d[\\d.]*'
  ].join('|'),
  'gi'
);
const ROUGH = /(?:about|around|approx\w*\.?|roughly|nearly|almost|close to|some|~|≈)\s*[$€£]?$/i;
/** A bound, a setting or a label. */
const NOT_A_VALUE =
  /(?:\b(?:over|under|above|below|than|up to|within|top|first|last|every|threshold(?: of)?|level(?: of)?|alpha(?: of)?)|[<>≤≥#@]=?|\p{L}-)\s*[$€£]?$/iu;
const DIFFERENCE =
  /^ (?:\w+ )?(?:lower|higher|better|worse|more|less|fewer|above|below|improvement|increase|decrease|gain|drop)/i;
const NOT_A_COUNT =
  /^(?:\p{L}|-\p{L}|\+| ?(?:interval|confidence|ci\b|percentile|quantile|level))/iu;

function claimsOfLine(markdown: string, line: number, header: readonly string[]): Claim[] {
  const cited = /\]\(https?:/.test(markdown);
  const text = plain(markdown.replace(NOT_PROSE, ' … '));
  const beside = figures(text);
  const parts = header.length > 0 ? text.split('|') : text.split(/(?<=[.!?])(?<!e\.g\.|vs\.)\s+/);
  return parts.flatMap((part, column) => {
    if (cited || NO_RESULT.test(part) || part.endsWith('?')) return [];
    const tabled = header.length > 0 && NAMES_SCORE.test(`${header[column]} ${parts[1]}`);
    return figures(part).flatMap((figure): Claim[] => {
      const lead = part.slice(Math.max(0, figure.index - 90), figure.index);
      const tail = part.slice(figure.index + figure.text.length);
      const year = /^(19|20)\d\d$/.test(figure.text);
      if (year || NOT_A_VALUE.test(lead) || NOT_A_COUNT.test(tail)) return [];
      const named = KINDS.find(([, first, second]) => first.test(lead) || second.test(tail));
      // A bare "score" may be a match's or an exam's, unless it is a fraction.
      const scored = (figure.value < 1 && ANY_SCORE.test(lead)) || MISSES_BY.test(lead);
      const level = scored || (tabled && !/\p{L}/u.test(part)) ? 'score' : named?.[0];
      const kind = (!DIFFERENCE.test(tail) && level) || 'other';
      const sentence = header.length > 0 ? text : part;
      return [{ figure, line, sentence, kind, rough: ROUGH.test(lead), beside }];
    });
  });
}

/** The numbers that a Markdown text gives as facts. */
export function claimsIn(markdown: string): Claim[] {
  let fenced = false;
  let header: readonly string[] = [];
  return markdown.split('\n').flatMap((text, index) => {
    if (/^\s*(```|~~~)/.test(text) || text.split('$$').length === 2) fenced = !fenced;
    if (!/^\s*\|/.test(text)) header = [];
    else if (header.length === 0) header = text.split('|');
    if (fenced || !/\d/.test(text) || /^\s*>|\\(begin|frac)/.test(text)) return [];
    return claimsOfLine(text, index + 1, header);
  });
}
