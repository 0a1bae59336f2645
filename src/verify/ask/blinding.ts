import { type Figure, figures, isKnown, knownIn, signed } from '../../summary/numbers';
import type { Anchor } from '../../trace/inquiry';
import { outputText } from '../../workspace/outputs';
import type { Bench } from '../bench';
import { focusOn } from './focus';

export const HIDDEN = '[the number]';

/**
 * Text with every number hidden. Hiding only those near the claim would give it away, since the
 * gap in a printed range of numbers would show where it is.
 */
export function withoutNumbers(text: string): string {
  return text.replace(/(?<![\p{L}\d])\d[\d,.]*(?:e[-+]?\d+)?|(?<=\p{L})(?:\d*\.\d+|\d{3,})/gu, '#');
}

/** The text that holds whatever an anchor claims. */
export async function claimedText(bench: Bench, anchor: Anchor): Promise<string> {
  const { selection } = anchor;
  if (selection && /\d/.test(selection.text)) {
    // A selection may begin or end inside a number.
    return (
      /[\d.,]*$/.exec(selection.before)![0] +
      selection.text +
      /^[\d.,]*( ?%)?/.exec(selection.after)![0]
    );
  }
  if (selection) return `${selection.before}${selection.text}${selection.after}`;
  if (anchor.type === 'line') return anchor.line.text;
  if (anchor.type === 'file') return (await bench.readText(anchor.path).catch(() => '')) ?? '';
  const { cells, warnings } = focusOn(bench, anchor);
  const shown = cells.map(cell => (cell.type === 'code' ? outputText(cell.outputs) : cell.source));
  return [
    ...shown,
    ...(anchor.type === 'warning' ? warnings.map(({ message }) => message) : [])
  ].join('\n');
}

/** Hides a text's claimed numbers, however they are rounded or scaled, and leaves the others. */
export function hiding(claimed: string): (text: string) => string {
  const claims = figures(claimed);
  const known = knownIn(claimed);
  const rounds = (figure: Figure, to: typeof known): boolean =>
    // The 1 of "class 1" is no rounding of 0.69.
    figure.value < 10 && figure.unit >= 1 && !figure.percent
      ? to.plain.includes(signed(figure))
      : isKnown(figure, to) || isKnown({ ...figure, percent: true }, to);
  return text =>
    figures(text).reduceRight((rest, figure) => {
      const alone = knownIn(figure.text);
      const hidden = rounds(figure, known) || claims.some(claim => rounds(claim, alone));
      return hidden
        ? rest.slice(0, figure.index) + HIDDEN + rest.slice(figure.index + figure.text.length)
        : rest;
    }, text);
}
