import type { Warning } from '../../monitor/warning';
import type { Card, Link } from '../../summary/card';

/** Stands for a card's id when a warning's cell is on no card. */
export const NO_CARD = '';

export function isOpen({ dismissed }: Warning): boolean {
  return dismissed === undefined;
}

/** Whether it gets a badge and a mark. */
export function isFlagged(warning: Warning): boolean {
  return isOpen(warning) && warning.severity !== 'note';
}

export function worst(flagged: readonly Warning[]): 'high' | 'medium' {
  return flagged.some(({ severity }) => severity === 'high') ? 'high' : 'medium';
}

export function placeOf({ file, cellId, line }: Warning): Link {
  return file ? { type: 'file', path: file } : { type: 'cell', cellId, line };
}

export function cardsByCell(cards: readonly Card[]): Map<string, Card> {
  return new Map(cards.flatMap(card => card.cellIds.map(id => [id, card] as const)));
}

export { groupBy } from '../../trace/groups';
