import { NAMES_SCORE } from '../../monitor/rules/code/claims';
import { figures } from '../../summary/numbers';
import { type Claim, marked, type Reading } from './claim';
import { measuresIn } from './measures';
import { sentencesOf } from './prose';
import { OF_TARGET, withoutNames } from './sentences';

const JUDGES =
  /\b(?:(?:in)?correct(?:ly)?|right|wrong(?:ly)?|explain(?:s|ed)|catch(?:es)?|caught|detect(?:s|ed)|miss(?:es|ed)|mistakes?|errors?|off by|scor(?:es?|ed)(?! (?:an? |the )?new\b)|false (?:alarm|positive|negative)s?|lift|interval)\b/i;
const OF_MODEL = /\b(?:model|classifier|forecast|prediction|predict|guess|baseline)(?:s|es)?\b/i;
const MONTH =
  '(?:January|February|March|April|May|June|July|August|September|October|November|December)';
/** A level of confidence, a setting, a point of a scale, a date or a reference, with `#` for it. */
const NO_RESULT = [
  /#[ -](?:\w+ )?(?:interval|confidence|ci)\b/i,
  /#[ -]?(?:folds?|features?|inputs?|columns?|trees|epochs|classes|models|resamples|periods|earlier attempts?)\b/i,
  /# (?:is|means|being|=|would be) (?:\w+ ){0,2}(?:perfect|chance|random|coin|best|worst)/i,
  /\b(?:figure|table|section|step|stage|version|cell|seed|threshold|cut.?off)(?: of)? #/i,
  /\d{4}-(?:\d\d-)?#|#-\d\d-\d\d|\d:#|#:\d/,
  new RegExp(`# ${MONTH}\\b|\\b${MONTH} #,? (?:19|20)\\d\\d\\b`),
  OF_TARGET
];

const isJudging = (words: string): boolean =>
  measuresIn(words).length > 0 || NAMES_SCORE.test(words) || JUDGES.test(words);

/** A headline number whose words MUSE does not understand. */
export interface Unread extends Claim {
  /** It says how good a model is, so no figure about the data can bear it out. */
  readonly judges: boolean;
}

/**
 * What else a reader takes for a headline number: one in the opening paragraph, in a table of
 * scores, or in a sentence that says how good a model is.
 */
export function unreadIn({ lines, claims, opening = -1 }: Reading): Unread[] {
  const read = claims.filter(({ kind }) => kind !== 'number');
  const tableOf = (line: number): number =>
    lines.findLastIndex((text, at) => at <= line && !text.includes('\t'));
  const scoreTables = new Set(read.filter(({ row }) => row).map(({ line }) => tableOf(line)));
  return lines.flatMap((text, line) => {
    const isScoreRow = text.includes('\t') && scoreTables.has(tableOf(line));
    let end = 0;
    return sentencesOf(text).flatMap(shown => {
      const start = end;
      end += shown.length;
      const sentence = withoutNames(shown);
      return figures(sentence).flatMap((figure): Unread[] => {
        const offset = start + figure.index;
        const isNoResult =
          /^(?:19|20)\d\d$/.test(figure.text) ||
          NO_RESULT.some(pattern => pattern.test(marked(sentence, figure)));
        if (isNoResult || read.some(one => one.line === line && one.offset === offset)) return [];
        const isShare = figure.percent || figure.unit < 1;
        const judges = isScoreRow || isJudging(sentence) || (isShare && OF_MODEL.test(sentence));
        const around = marked(shown, figure).replaceAll('\t', ' | ').trim();
        return judges || line <= opening
          ? [{ kind: 'number', model: '', figure, around, line, offset, judges }]
          : [];
      });
    });
  });
}
