import type { TranslationBundle } from '@jupyterlab/translation';
import type { Warning } from '../monitor/warning';
import type { Card, Line, Link } from '../summary/card';
import { shorten } from '../summary/words';
import type { Anchor, Selection } from '../trace/inquiry';
import type { Cell } from '../workspace/notebook';
import { placeOf } from './warnings/select';

const LABEL = 60;
export const ANCHOR_ATTRIBUTE = 'data-muse-anchor';

/** Props for an element that can be dragged to the chat, asked about and verified. */
export function anchored(anchor: Anchor | undefined): object {
  return { [ANCHOR_ATTRIBUTE]: anchor && JSON.stringify(anchor) };
}

export function cardAnchor({ id, title }: Card): Anchor {
  return { type: 'card', cardId: id, label: shorten(title.text, LABEL) };
}

export function lineAnchor(cardId: string, { text, links }: Line): Anchor {
  return { type: 'line', cardId, line: { text, links }, label: shorten(text, LABEL) };
}

export function warningAnchor({ key, title }: Warning): Anchor {
  return { type: 'warning', key, label: title };
}

export function fileAnchor(path: string): Anchor {
  return { type: 'file', path, label: path.split('/').at(-1)! };
}

/** Its title, or else its first line that says more than what it imports. */
function nameOf({ source, muse }: Cell): string {
  const lines = source.split('\n').filter(line => line.trim());
  const telling = lines.find(line => !/^(import|from) /.test(line)) ?? lines[0] ?? '';
  return shorten(muse?.title || telling.replace(/^#+/, ''), LABEL - 20);
}

export function cellAnchor(trans: TranslationBundle, cell: Cell): Anchor {
  const name = nameOf(cell);
  const label = name ? trans.__('Cell “%1”', name) : trans.__('An empty cell');
  return { type: 'cell', cellId: cell.id, label };
}

export function outputAnchor(trans: TranslationBundle, cell: Cell): Anchor {
  return { type: 'output', cellId: cell.id, label: trans.__('Output of “%1”', nameOf(cell)) };
}

/** Narrows an anchor to some of its text. A few characters are labelled with what is around them. */
export function withSelection(anchor: Anchor, selection: Selection | undefined): Anchor {
  if (!selection) return anchor;
  const { text, before, column } = selection;
  const lead = text.length > 12 ? '' : before.replace(/^.*\s(?=.{20})/s, '…').slice(-32);
  const label = `“${shorten(lead + text, LABEL)}”`;
  return { ...anchor, selection, label: column ? `${label} (${shorten(column, 20)})` : label };
}

export function withLines(
  trans: TranslationBundle,
  anchor: Anchor,
  lines: [number, number],
  selection: Selection
): Anchor {
  if (anchor.type !== 'cell' && anchor.type !== 'file') return anchor;
  if (lines[0] === lines[1]) return withSelection({ ...anchor, lines }, selection);
  return {
    ...anchor,
    lines,
    selection,
    label: trans.__('Lines %1–%2 of %3', ...lines, anchor.label)
  };
}

/** Equal for two anchors that point at the same thing. */
export function keyOf(anchor: Anchor): string {
  const parts = Object.entries(anchor).filter(([name, part]) => name !== 'label' && part);
  return JSON.stringify(parts.sort(([a], [b]) => a.localeCompare(b)));
}

export function addAnchors(held: readonly Anchor[], more: readonly Anchor[]): Anchor[] {
  return [...new Map([...held, ...more].map(anchor => [keyOf(anchor), anchor])).values()];
}

interface Places {
  readonly cards: readonly Card[];
  readonly checks: { readonly warnings: readonly Warning[] };
}

/** Where an anchor can be seen. Empty once its card or warning is gone. */
export function linksOf(anchor: Anchor, { cards, checks }: Places): readonly Link[] {
  switch (anchor.type) {
    case 'cell':
      return [{ type: 'cell', cellId: anchor.cellId, line: anchor.lines?.[0] }];
    case 'output':
      return [{ type: 'cell', cellId: anchor.cellId }];
    case 'file':
      return [{ type: 'file', path: anchor.path }];
    case 'line':
      return anchor.line.links;
    case 'card':
      return cards.find(({ id }) => id === anchor.cardId)?.title.links ?? [];
    case 'warning':
      return checks.warnings.filter(({ key }) => key === anchor.key).map(placeOf);
  }
}

/** A message for the data-science agent, which knows cells by their ids and takes no anchors. */
export function forAgent(text: string, anchors: readonly Anchor[], places: Places): string {
  const about = anchors.map(anchor => {
    const where = linksOf(anchor, places).map(link =>
      link.type === 'cell' ? `cell ${link.cellId}` : link.path
    );
    return `About: ${anchor.label}${where.length > 0 ? ` (${where.join(', ')})` : ''}`;
  });
  return [text, ...about].join('\n');
}
