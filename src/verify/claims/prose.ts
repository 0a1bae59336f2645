import { claimsIn } from '../../monitor/rules/code/claims';
import { plain } from '../../summary/notes';
import { type Figure, figures } from '../../summary/numbers';
import { type Claim, marked, QUALIFIED, type Reading, rowsIn, type Said, SPREAD } from './claim';
import { type Mention, measuresIn, PHRASES } from './measures';
import { MODEL_WORDS } from './models';
import { claimsOfRow } from './tables';

const MODEL = new RegExp(`(?<![\\p{L}_])${MODEL_WORDS}(?!\\p{L})`, 'iu');
/** "… for the guess", straight after a number. */
const OWNER =
  /^\s*(?:\p{L}+ ){0,3}?(?:for|by|from|with) ((?:(?! and | against | on )[^,;:.()])+)/iu;
/** A rival that is named in passing: "better than a constant guess: its R² is". */
const RIVAL = new RegExp(
  `\\b(?:than|beats?|beating|outperform\\w*|ahead of|above|over) (?:[\\p{L}-]+ ){0,4}?${MODEL_WORDS}(?: (?:${MODEL_WORDS}|regression))*(?![\\p{L}’']| ?\\(| of\\b|,? (?:which|whose))`,
  'giu'
);
const CONTRAST = /\b(?:against|versus|vs\.?|compared (?:with|to)|while|whereas|than)\s/i;
/** A gloss between a measure and its value: "R² (the share of variation explained) is". */
const GLOSS = /\([^()\d]*\)|, (?:which|a|the|how|meaning) [^,\d]*,|[—–] [^—–\d]* [—–]/g;
const ROUGH = /(?:about|around|approx\w*\.?|roughly|nearly|almost|~|≈)\s*[$€£]?$/i;
/** A number that explains a scale, or is a difference, a setting or another quantity. */
const NO_VALUE =
  /^ ?(?:(?:is|means|being|=|for|by) (?:\w+ ){0,2}(?:perfect|chance|random|coin|best|worst)|(?:\w+ )?(?:points?|lower|higher|better|worse|more|less|above|below|times)\b|-?\s?folds?\b|(?:\w+ )?(?:rows|samples|records|features|columns|trees|epochs|classes)\b)/i;
const NO_LINK =
  /\b(?:by|from|between|to|over|under|above|below|where|least|most|scale of)\s*[$€£]?$/i;
const INTERVAL =
  /(?:interval|\bci\b|range)\W*(?:(?:of|is|from|runs from|between)\s+)*[[(]?[$€£]?$/i;
const UNITS =
  '(?:rows?|records|samples|observations|examples|cases|customers|patients|orders|days)';
const COUNTS: readonly (readonly [RegExp, Said['rows']])[] = [
  [
    new RegExp(`(?<!its )# (?:held-out|unseen|test)(?: test| set)? ${UNITS}(?! right)`, 'i'),
    'test'
  ],
  [/# (?:rows )?set aside for the (?:final )?test/i, 'test'],
  [new RegExp(`# (?:training ${UNITS}|(?:rows )?to learn from)`, 'i'), 'train'],
  [/^kept (?:all )?#(?: of [\d,]+)? rows/i, 'all']
];

/** Names of columns and values, which may be any word or number, are blanked out. */
const withoutNames = (text: string): string =>
  text.replace(/“[^“”]*”/g, name => `“${'x'.repeat(name.length - 2)}”`);

/** Whether a number is given as a fact, going by its own clause. */
function isFact(sentence: string, { index, text }: Figure): boolean {
  const lead = sentence
    .slice(0, index)
    .replace(GLOSS, '')
    .split(/[;:(](?=.*\p{L})/u)
    .at(-1)!;
  const tail = /^[^,;()]*?(?= (?:so|which|and|but) |[,;()]|$)/.exec(
    sentence.slice(index + text.length)
  )![0];
  // It leaves out years, and a score may look like one.
  const stand = /^\d{4}$/.test(text) && measuresIn(lead).length > 0 ? '1.5' : text;
  const clause = `x ${lead}${stand}${tail}`;
  return claimsIn(clause).some(
    ({ figure }) => figure.text.replace(/^[-−]/, '') === stand.replace(/^[-−]/, '')
  );
}

function ownerOf(lead: string, tail: string): string | undefined {
  const after = OWNER.exec(tail)?.[1];
  if (after && MODEL.test(after)) return after;
  const clauses = lead.replace(RIVAL, ' ').split(CONTRAST);
  return clauses.findLast(clause => MODEL.test(clause)) ?? (clauses.length > 1 ? after : undefined);
}

function claimsOfSentence(shown: string, heading: string): Omit<Claim, 'line' | 'offset'>[] {
  const sentence = withoutNames(shown);
  // In "0.83-0.87" the dash is no minus sign, and `figures` already reads it so.
  const all = figures(sentence);
  const mentions = measuresIn(sentence);
  const claims: Omit<Claim, 'line' | 'offset'>[] = [];
  let score: Said | undefined;
  let [from, taken] = [0, undefined as Mention | undefined];
  for (const [at, figure] of all.entries()) {
    const end = figure.index + figure.text.length;
    const lead = sentence.slice(from, figure.index);
    const tail = sentence.slice(end, all[at + 1]?.index);
    const around = marked(sentence, figure);
    const add = (said: Said): void => {
      claims.push({ ...said, figure, around: marked(shown, figure), rough: ROUGH.test(lead) });
      from = end;
    };
    const last = claims.at(-1);
    const counted = COUNTS.find(([pattern]) => pattern.test(around));
    const phrase = PHRASES.find(([pattern]) => pattern.test(around))?.[1];
    if (score && INTERVAL.test(lead)) add({ ...score, kind: 'interval', end: 0 });
    else if (last?.end === 0 && /^\s*(?:to|and|[-–—,])\s*[$€£]?$/.test(lead))
      add({ ...last, end: 1 });
    else if (counted) add({ kind: 'rows', rows: counted[1], model: '' });
    else if (phrase)
      add({ kind: 'score', measure: phrase, rows: 'test', model: ownerOf(lead, '') ?? '' });
    else if (isFact(sentence, figure)) {
      const after = mentions.find(
        ({ start }) =>
          start > end &&
          /^ (?:(?:test|validation|training|overall) )?$/i.test(sentence.slice(end, start))
      );
      const before = mentions.findLast(
        one => one.start >= from && one.end <= figure.index && one !== taken
      );
      const owner = ownerOf(lead, tail);
      const goesOn = score && (owner !== undefined || SPREAD.test(lead) || rowsIn(lead + tail));
      const measure = (after ?? before)?.id ?? (goesOn ? score!.measure : undefined);
      const link =
        before && !after ? sentence.slice(before.end, figure.index).replace(GLOSS, '') : '';
      const isValue =
        !NO_VALUE.test(tail) && !NO_LINK.test(lead.replace(/\b(?:rose|fell|\w+e[ds]) to\s*$/, ''));
      if (!measure || !isValue || link.split(' ').length > 14) {
        claims.push({
          kind: 'number',
          model: '',
          figure,
          around: marked(shown, figure),
          rough: ROUGH.test(lead)
        });
        continue;
      }
      // What follows a comma or a conjunction belongs to the next number.
      const [near = ''] = tail.split(/[,;(]| and | but | against | versus | vs| compared | while /);
      const own = last?.kind === 'score' ? lead.replace(/^.*?(?:[,;(]| and | but )/, '') : lead;
      const rows = rowsIn(near, 'first') ?? rowsIn(own) ?? score?.rows ?? rowsIn(heading);
      const unnamed = sentence.slice(before?.end ?? figure.index, figure.index).replace(GLOSS, '');
      score = {
        kind: 'score',
        measure,
        rows,
        model: owner ?? score?.model ?? own.replace(RIVAL, ' ') + heading,
        spread: SPREAD.test(lead),
        qualified:
          QUALIFIED.test(
            `${sentence.slice(Math.max(from, (before?.start ?? from) - 16), before?.start ?? from)} ${unnamed} ${after ? '' : near}`
          ) ||
          (!owner && !after && !before && !rowsIn(lead + near) && !SPREAD.test(lead)) ||
          (/^ (?:for|in|among) /.test(near) && !owner && !rowsIn(near))
      };
      taken = after;
      add(score);
    }
  }
  return claims;
}

/** The numbers that Markdown states. With `isPlain`, the text has no markup. */
export function readProse(source: string, isPlain = false): Reading {
  const lines: string[] = [];
  const claims: Claim[] = [];
  let header: string[] = [];
  let heading = '';
  let fenced = false;
  // A paragraph's lines are one text, since a sentence may run over several.
  const blocks = source
    .replace(/\r/g, '')
    .split(/\n(?=\s*(?:$|[#|>]|[-*+] |\d+[.)] |```))|(?<=^(?:\s*(?:#|\||```).*|.* {2}|\s*))\n/m);
  for (const block of blocks) {
    if (/^\s*```/.test(block)) fenced = !fenced;
    const isRow = !isPlain && /^\s*\|/.test(block);
    const cells = isRow
      ? block
          .trim()
          .split(/(?<!\\)\|/)
          .slice(1, -1)
          .map(plain)
      : [];
    const text = isPlain
      ? block
      : plain(block.replace(/^\s*(?:#+|>|[-*+]|\d+[.)]) /, '').replace(/\$R\^\{?2\}?\$/g, 'R²'));
    const line = lines.push(isRow ? cells.join('\t') : text) - 1;
    if (/^\s*#/.test(block)) heading = ` | ${text}`;
    if (!isRow) header = [];
    if (fenced) continue;
    if (isRow && header.length === 0) header = cells;
    else if (isRow) claims.push(...claimsOfRow(cells, header, line, heading));
    else {
      let start = 0;
      for (const sentence of text.split(/(?<=[.!?] )(?<!(?:e\.g|i\.e|vs|approx)\. )(?![^“”]*”)/)) {
        for (const claim of claimsOfSentence(sentence, heading)) {
          claims.push({ ...claim, line, offset: start + claim.figure.index });
        }
        start += sentence.length;
      }
    }
  }
  return { lines, claims };
}
