import { claimsIn } from '../../monitor/rules/code/claims';
import { type Figure, figures } from '../../summary/numbers';
import {
  type Claim,
  marked,
  NARROWED,
  QUALIFIED,
  rowsIn,
  rowsOfTitle,
  type Said,
  SPREAD
} from './claim';
import { type Mention, measuresIn, PHRASES } from './measures';
import { MODEL_WORDS } from './models';

const MODEL = new RegExp(`(?<![\\p{L}_])${MODEL_WORDS}(?!\\p{L})`, 'iu');
/** "… for the guess", straight after a number. */
const OWNER =
  /^\s*(?:(?!and |but )\p{L}+ ){0,4}?(?:for|by|from|with) ((?:(?! and | against | on | than )[^,;:.()])+)/iu;
/** A rival that is named in passing: "better than a constant guess: its R² is". */
const RIVAL = new RegExp(
  `\\b(?:than|beats?|beating|outperform\\w*|ahead of|above|over|unlike) (?:[\\p{L}-]+ ){0,4}?${MODEL_WORDS}(?:[ -](?:${MODEL_WORDS}|regression|class))*(?![\\p{L}’']| ?\\(| of\\b|,? (?:which|whose)|[ -]${MODEL_WORDS})`,
  'giu'
);
const CONTRAST = /\b(?:against|versus|vs\.?|compared (?:with|to)|while|whereas|than)\s/i;
/** A gloss between a measure and its value: "R² (the share of variation explained) is". */
const GLOSS = /\([^()\d]*\)|, (?:which|a|the|how|meaning) [^,\d]*,|[—–] [^—–\d]* [—–]/g;
const ROUGH = /(?:about|around|approx\w*\.?|roughly|nearly|almost|~|≈)\s*[$€£]?$/i;
/** A number that explains a scale, or is a difference, a setting or another quantity. */
const NO_VALUE =
  /^ ?(?:(?:is|means|being|=|would be) (?:\w+ ){0,2}(?:perfect|chance|random|coin|best|worst)|(?:\w+ )?(?:points?|lower|higher|better|worse|more|less|above|below|times)\b|-?\s?folds?\b|(?:\w+ )?(?:rows|samples|records|features|columns|trees|epochs|classes)\b)/i;
const NO_LINK =
  /\b(?:by|from|between|to|over|under|above|below|where|least|most|scale of)\s*[$€£]?$/i;
/** What stands last between a measure and its value. */
const LINK =
  /(?:^|[:=≈(]|\b(?:is|was|are|of|at|has|had|gets|got|(?:reach|scor|achiev|equal|averag)\w*|(?:rose|fell|came|\w+e[ds]) to))\W*(?:(?:only|just|now|about|around|approximately|roughly|nearly|almost|score|value)\W*)*$/i;
const OTHER_CLAUSE = /\b(?:because|since|so|but|as|when|if|given|although|though)\b|;/i;
/** All that may stand between two values of one measure, apart from the words for a model. */
const CONNECTING = new RegExp(
  `(?:[\\p{L}-]+ ){0,2}${MODEL_WORDS}(?:[’']s)?|\\b(?:against|versus|vs|compared|with|to|and|but|while|whereas|for|the|an?|on|in|of|only|just|about|gets|scores|reaches|has|had|was|is|rows|set|data|unseen|held-out|well|far|above|below|better|worse|than|regression|test|training|validation|cross|std|standard deviation)\\b`,
  'giu'
);
/** Words that name rows, and do not say where a score was taken. */
const NO_ROWS =
  /\b(?:after|before|during|for|to|we|by) train(?:ing)?\b(?! (?:rows|set|data))|\b(?:trained|fitted|learnt) (?:on|from) the training \w+|\b(?:chosen|selected|picked|tuned) \w+ (?:\S+ )?cross.?validation(?: on the training \w+)?/gi;
/** "… for new customers", but not "for the model", "in the test rows" or "for this data". */
const GROUP =
  /\b(?:for|in|among) (?!(?:(?:the|this|our|all|a) )*(?:data|notebook|analysis|evaluation|task|problem|total|end|predicting|rows|comparison|reference|context|short|summary|dollars|euros|pounds)|(?:its |the )?own units)[^,;:.()]*/gi;
const INTERVAL =
  /(?:interval|\bci\b|range)\W*(?:(?:of|is|from|runs from|between)\s+)*[[(]?[$€£]?$/i;
const UNITS =
  '(?:rows?|records|samples|observations|examples|cases|customers|patients|orders|days)';
const ON_ROWS = /^ (?:on|for|over|across) (?:the |all |these )*$/;
const COUNTS: readonly (readonly [RegExp, Said['rows']])[] = [
  [
    new RegExp(`(?<!of (?:its|the) )# (?:held-out|unseen|test)(?: test| set)? ${UNITS}`, 'i'),
    'test'
  ],
  [
    new RegExp(
      `\\btested on # ${UNITS}(?:[,.;]|$)|\\bon # ${UNITS} (?:that |which |whom )?(?:it|the model) (?:had|has) (?:not|never) seen`,
      'i'
    ),
    'test'
  ],
  [/# (?:rows )?set aside for the (?:final )?test/i, 'test'],
  [new RegExp(`# (?:training ${UNITS}|(?:rows )?to learn from)`, 'i'), 'train'],
  [new RegExp(`\\btrained on # ${UNITS}(?:[,.;]| and |$)`, 'i'), 'train'],
  [/^kept (?:all )?#(?: of [\d,]+)? rows.* to learn from/i, 'all']
];

/** The period that a target covers, or the scale that it is on, with `#` for the number. */
export const OF_TARGET =
  /\b(?:next|following|coming|last|past|previous) # (?:hour|day|week|month|year)s\b|#-(?:hour|day|week|month|year|star|point scale)\b(?! (?:(?:average|mean|median|typical|absolute) )*(?:error|miss|margin|gap|gain|lead|improvement|difference)\b)|#[ -]to[ -]\d+[ -](?:stars?[ -])?scale|\d[ -]to[ -]#[ -](?:stars?[ -])?scale|scale (?:of|from) (?:# to|\d+ to #)/i;

/** Names of columns and values, which may be any word or number, are blanked out. */
export const withoutNames = (text: string): string =>
  text.replace(/“[^“”]*”/g, name => `“${'x'.repeat(name.length - 2)}”`);

/** Whether a number is given as a fact, going by its own clause. */
function isFact(sentence: string, { index, text }: Figure): boolean {
  const lead = sentence.slice(0, index).replace(GLOSS, '');
  const clause = lead.split(/[;:(](?=.*\p{L})/u).at(-1)!;
  const [tail] = sentence.slice(index + text.length).split(/ (?:so|which|and|but|on|for) |[,;()]/);
  // The words decide, so a stand-in keeps a score that looks like a year from being passed over.
  return claimsIn(`x ${clause}123.456${tail}`).some(({ figure }) => figure.value === 123.456);
}

function ownerOf(lead: string, tail: string): string | undefined {
  const after = OWNER.exec(tail)?.[1];
  if (after && MODEL.test(after)) return after;
  const clauses = lead.replace(RIVAL, ' ').split(CONTRAST);
  // "Compared with the guess, the model's R² is" speaks of the model.
  const parts = clauses.at(-1)!.split(/, (?=the |our |its )/);
  return [...clauses.slice(0, -1), ...parts].findLast(clause => MODEL.test(clause));
}

const isConnecting = (words: string): boolean => !/\p{L}/u.test(words.replace(CONNECTING, ''));

interface Context {
  /** The words since the last number that was understood, and those up to the next number. */
  readonly lead: string;
  readonly tail: string;
  /** The measure that is named in the lead, with positions in that. */
  readonly before?: Mention;
  /** The sentence's score so far. */
  readonly earlier?: Said;
  readonly heading: string;
}

/** A number as the value of a measure that is named behind it, before it, or earlier on. */
function scoreIn({ lead, tail, before, earlier, heading }: Context): Said | undefined {
  const after = measuresIn(tail).find(({ start }) =>
    /^ (?:(?:test|validation|training|overall) )?$/i.test(tail.slice(0, start))
  );
  // What follows a comma or a conjunction belongs to the next number.
  const [near = ''] = tail.split(/[,;(]| and | but | against | versus | vs| compared | while /);
  const own = (earlier ? lead.replace(/^(?:(?!\p{Lu})[^,;(])*?(?:[,;(]| and | but )/u, '') : lead)
    .replace(/^ training rows/, '')
    .replace(NO_ROWS, '');
  const owner = ownerOf(lead, tail);
  const rows = rowsIn(near, 'first') ?? rowsIn(own, 'last');
  const spread = SPREAD.test(lead);
  const goesOn =
    (owner !== undefined || rows !== undefined || spread) &&
    isConnecting(lead.split(',').at(-1)!) &&
    !/^ of /.test(tail);
  const measure = (after ?? before)?.id ?? (goesOn ? earlier?.measure : undefined);
  const link = before && !after ? lead.slice(before.end).replace(GLOSS, '') : '';
  const isLinked = LINK.test(link);
  const isOther =
    NO_VALUE.test(tail) || OTHER_CLAUSE.test(link) || (NO_LINK.test(lead) && !(link && isLinked));
  if (
    !measure ||
    isOther ||
    (!isLinked && (/^ of /.test(tail) || /\d/.test(link) || link.split(' ').length > 8))
  ) {
    return undefined;
  }
  const adjective = lead.slice(0, before?.start ?? 0).slice(-16);
  const beside = `${adjective} ${link} ${after || owner ? '' : near}`;
  const opening = /^(?:for|among) [^,]*(?=,)/i.exec(lead)?.[0] ?? '';
  const group = [opening, link, /^ (?:for|in|among) .*/.exec(near)?.[0] ?? '']
    .flatMap(words => words.match(GROUP) ?? [])
    .find(words => !MODEL.test(words) && !rowsIn(words));
  const narrowed =
    (NARROWED.exec(beside) ?? /\bnot\b/.exec(link))?.[0] ??
    group?.replace(/ (?:is|was|of)\W*$/, '').trim();
  return {
    kind: 'score',
    measure,
    rows: rows ?? (spread ? 'folds' : undefined) ?? earlier?.rows ?? rowsOfTitle(heading),
    model: owner ?? earlier?.model ?? own.replace(RIVAL, ' '),
    hint: heading,
    spread,
    narrowed: narrowed ?? (before || after ? undefined : earlier?.narrowed),
    qualified:
      narrowed !== undefined ||
      !isLinked ||
      (!after && !before && !isConnecting(lead)) ||
      QUALIFIED.test(beside) ||
      (/\b(?:for|in|among) /.test(`${link} ${near.slice(0, 7)}`) && !owner && !rows)
  };
}

/** The numbers of one sentence, each with what the sentence says that it is. */
export function claimsOfSentence(shown: string, heading: string): Omit<Claim, 'line' | 'offset'>[] {
  const sentence = withoutNames(shown);
  const all = figures(sentence);
  const claims: Omit<Claim, 'line' | 'offset'>[] = [];
  let earlier: Said | undefined;
  let from = 0;
  for (const [at, figure] of all.entries()) {
    const end = figure.index + figure.text.length;
    const lead = sentence.slice(from, figure.index);
    const tail = sentence.slice(end, all[at + 1]?.index);
    const around = marked(sentence, figure);
    if (OF_TARGET.test(around)) continue;
    const last = claims.at(-1);
    const counted = COUNTS.find(([pattern]) => pattern.test(around))?.[1];
    const phrase = PHRASES.find(([pattern]) => pattern.test(around))?.[1];
    let said: Said | undefined;
    if (earlier && INTERVAL.test(lead) && !/^ ?(?:interval|confidence|ci\b)/i.test(tail)) {
      said = { ...earlier, kind: 'interval', end: 0 };
    } else if (last?.end === 0 && /^\s*(?:to|and|[-–—,])\s*[$€£]?$/.test(lead)) {
      said = { ...last, end: 1 };
    } else if (counted) {
      said = { kind: 'rows', rows: counted, model: '' };
      if (earlier && !earlier.rows && /^\W*(?:on|for) (?:the )?$/.test(lead)) {
        // "R² is 0.7 (…) on 147 test rows" says where the scores before it were taken.
        earlier = { ...earlier, rows: counted };
        for (const [place, one] of claims.entries()) {
          if (one.measure) claims[place] = { ...one, rows: one.rows ?? counted };
        }
      }
    } else if (phrase) {
      const model = ownerOf(lead, tail) ?? '';
      said = { kind: 'score', measure: phrase, rows: rowsIn(lead, 'last') ?? 'test', model };
      if (phrase === 'mae') earlier = said;
    } else if (isFact(sentence, figure)) {
      // In "0.85 AUC against 0.5", the name is the first number's.
      const before = measuresIn(lead).findLast(
        ({ start }) => !earlier || start > 12 || /[,;(]|and/.test(lead.slice(0, start))
      );
      said = scoreIn({
        lead: before || !earlier ? lead : withoutMeasure(lead),
        tail,
        before,
        earlier,
        heading
      });
      if (!said) {
        claims.push({
          kind: 'number',
          model: '',
          figure,
          around: marked(shown, figure),
          rough: ROUGH.test(lead)
        });
      }
      earlier = said ?? earlier;
    }
    if (!said) continue;
    claims.push({ ...said, figure, around: marked(shown, figure), rough: ROUGH.test(lead) });
    // In "accuracy on the 225 test rows is", the measure still waits for its value.
    const isInside = counted && measuresIn(lead).some(({ end }) => ON_ROWS.test(lead.slice(end)));
    if (!isInside) from = end;
  }
  return claims;
}

/** Also without a unit that opens it, as in "6.8 minutes, against". */
function withoutMeasure(lead: string): string {
  return lead
    .slice(measuresIn(lead)[0]?.end ?? 0)
    .replace(/^ \p{L}+(?: on average)?(?=,| against| versus| compared)/u, '');
}
