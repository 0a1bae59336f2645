import type { TranslationBundle } from '@jupyterlab/translation';
import type { SessionView } from '../../run/view';
import type { Anchor } from '../../trace/inquiry';
import type { Cell } from '../../workspace/notebook';
import { addAnchors, cardAnchor, cellAnchor, fileAnchor, warningAnchor } from '../anchors';
import { isOpen } from '../warnings/select';

const MOST_OFFERED = 40;

/** What has been typed from an `@` up to the caret. The `@` of an address starts nothing. */
export function mentionAt(text: string, caret: number): { at: number; query: string } | undefined {
  const found = /(?<=^|\s)@([^\s@][^\n@]{0,40})?$/.exec(text.slice(0, caret));
  return found ? { at: found.index, query: found[1] ?? '' } : undefined;
}

/** The cards, warnings, files and cells whose names hold every word of the query. */
export function mentionable(
  trans: TranslationBundle,
  { cards, checks }: SessionView,
  cells: readonly Cell[],
  query: string
): Anchor[] {
  const files = cards
    .flatMap(card => [...card.files, ...card.steps.flatMap(step => step.details)])
    .flatMap(({ links }) => links.flatMap(link => (link.type === 'file' ? link.path : [])));
  const words = query.toLowerCase().split(' ');
  const matching = [
    ...cards.map(cardAnchor),
    ...checks.warnings.filter(isOpen).map(warningAnchor),
    ...files.map(fileAnchor),
    ...cells.filter(cell => cell.source.trim()).map(cell => cellAnchor(trans, cell))
  ].filter(({ type, label }) =>
    words.every(word => `${type} ${label}`.toLowerCase().includes(word))
  );
  return addAnchors([], matching).slice(0, MOST_OFFERED);
}
