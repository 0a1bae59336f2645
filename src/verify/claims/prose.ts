import { plain } from '../../summary/notes';
import type { Claim, Reading } from './claim';
import { claimsOfSentence } from './sentences';
import { claimsOfRow } from './tables';

const RESCALED =
  /(?<!\p{L})log(?:s|ged|arithm\w*)?(?!\p{L}|[ -]loss)|standard(?:i[sz]ed| deviations)|z.score/iu;

export const sentencesOf = (text: string): string[] =>
  text.split(/(?<=[.!?] )(?<!(?:e\.g|i\.e|vs|approx)\. )(?![^“”]*”)/);

/** The numbers that Markdown states. With `isPlain`, the text has no markup. */
export function readProse(source: string, isPlain = false): Reading {
  const lines: string[] = [];
  const claims: Claim[] = [];
  let header: string[] = [];
  let heading = '';
  let fenced = false;
  let opening: number | undefined;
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
    if (/^\s*#/.test(block)) heading = text;
    // A question only leads up to the answer.
    else if (/[.!]["”)]?\s*$/.test(text)) opening ??= line;
    if (!isRow) header = [];
    if (fenced) continue;
    if (isRow && header.length === 0) header = cells;
    else if (isRow) claims.push(...claimsOfRow(cells, header, line, heading));
    else {
      let start = 0;
      for (const sentence of sentencesOf(text)) {
        for (const claim of claimsOfSentence(sentence, heading)) {
          claims.push({ ...claim, line, offset: start + claim.figure.index });
        }
        start += sentence.length;
      }
    }
  }
  const rescaled = RESCALED.test(source) || undefined;
  return { lines, claims: claims.map(claim => ({ ...claim, rescaled })), opening };
}
