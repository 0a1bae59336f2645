import { hashText } from '../trace/hash';
import type { Desk } from './desk';

/** Cell ids in order, each with the hash of its source. */
type Layout = [id: string, hash: string][];

const BLANK = hashText('');

/** The notebook as the model takes it to be: as it was last told, with the run's changes since. */
function knownLayout({ log: { line } }: Desk): Layout | undefined {
  let layout: Layout | undefined;
  for (const event of line) {
    if (event.type === 'cells-known') layout = [...event.cells];
    // Cells that a revision kept or rewrote are no edits of a person's.
    if (event.type === 'repaired' || (event.type === 'rewound' && event.undone)) layout = undefined;
    if (!layout || (event.type !== 'cell-written' && event.type !== 'cell-deleted')) continue;
    const at = layout.findIndex(([id]) => id === event.cellId);
    if (at >= 0) layout.splice(at, 1);
    if (event.type === 'cell-deleted') continue;
    const after = layout.findIndex(([id]) => id === event.after);
    // After a cell that it has not yet heard of, the place is not known, and the end is likeliest.
    const place = at >= 0 ? at : after >= 0 || event.after === null ? after + 1 : layout.length;
    layout.splice(place, 0, [event.cellId, hashText(event.source)]);
  }
  return layout;
}

/** The cells to take out so that two orders of them agree, the farthest moved first. */
export function movedCells(before: readonly string[], now: readonly string[]): string[] {
  const distances = before.map((id, at) => (id === now[at] ? 0 : Math.abs(now.indexOf(id) - at)));
  const farthest = Math.max(0, ...distances);
  if (farthest === 0) return [];
  const moved = before[distances.indexOf(farthest)]!;
  const without = (ids: readonly string[]): string[] => ids.filter(id => id !== moved);
  return [moved, ...movedCells(without(before), without(now))];
}

/** What a person has done to the cells since the model was last told. From here on it counts as told. */
export function newsOfEdits(desk: Desk): string | undefined {
  const cells: Layout = desk.notebook
    .cells()
    .map(({ id, source }) => [id, source.trim() ? hashText(source) : BLANK]);
  const known = knownLayout(desk);
  if (JSON.stringify(known) === JSON.stringify(cells)) return undefined;
  desk.record('muse', { type: 'cells-known', cells });
  if (!known) return undefined;

  const filled = (layout: Layout): Map<string, string> =>
    new Map(layout.filter(([, hash]) => hash !== BLANK));
  const [before, now] = [filled(known), filled(cells)];
  const name = (id: string): string => {
    const title = desk.state().cells.get(id)?.tag.title;
    return title ? `cell ${id} (${JSON.stringify(title)})` : `cell ${id}`;
  };
  const order = [...now.keys()];
  const place = (id: string): string => {
    const above = order[order.indexOf(id) - 1];
    return above ? `after cell ${above}` : 'at the top';
  };
  const stayed = [...before.keys()].filter(id => now.has(id));
  const changes = [
    ...[...before.keys()].filter(id => !now.has(id)).map(id => `deleted ${name(id)}`),
    ...stayed.filter(id => before.get(id) !== now.get(id)).map(id => `edited ${name(id)}`),
    ...movedCells(
      stayed,
      order.filter(id => before.has(id))
    ).map(id => `moved ${name(id)}, which is now ${place(id)}`),
    ...order.filter(id => !before.has(id)).map(id => `added ${name(id)} ${place(id)}`)
  ];
  if (changes.length === 0) return undefined;
  return [
    'The user has changed the notebook. They:',
    ...changes.map(change => `- ${change}`),
    'Read a changed cell before you rely on it, and do not undo their changes. The variables may not reflect them yet.'
  ].join('\n');
}
