import { writeFiles } from '../../agent/artifacts';
import { isUntouched, removeCell } from '../../agent/cells';
import type { Desk } from '../../agent/desk';
import { progressFiles } from '../../agent/progress';
import { type Code, nearestSnapshot } from '../../steer/way-back';
import type { Card } from '../../summary/card';
import { list } from '../../summary/words';
import { hashText } from '../../trace/hash';
import { pipelineStage } from '../../trace/stages';
import { hasFailed } from '../../verify/checks/states';
import type { Snapshot } from '../../verify/scratch';
import { type Cell, sourceHash } from '../../workspace/notebook';
import { type WayBack, goBack } from './going-back';
import { type KeptCell, type Version, putCellsBack, putFilesBack } from './versions';
import type { Workshop } from './workshop';

/** A stage's own work begins with one of these. */
const WORK = [
  'conversation',
  'prompt',
  'reply',
  'thought',
  'call',
  'question',
  'framing',
  'stop',
  'status'
];

const hasRunWell = (cell: Cell): boolean => cell.executionCount !== null && !hasFailed(cell);

function codeOf(
  { around }: Workshop,
  cells: readonly Pick<Cell, 'id' | 'type' | 'source'>[]
): Code[] {
  return cells
    .filter(({ type }) => type === 'code')
    .map(({ id, source }) => ({ id, source, module: around.host.parser.parse(source) }));
}

function snapshotsOf({ around, signal }: Workshop): Promise<Snapshot[]> {
  return around.host.scratchpad.snapshots(signal).catch(() => []);
}

/** The cells of this card and of those below it. */
export function cellsFrom({ around }: Workshop, card: Card): Cell[] {
  const cards = around.cards();
  const ids = new Set(
    cards.slice(cards.findIndex(({ id }) => id === card.id)).flatMap(({ cellIds }) => cellIds)
  );
  return around.host.notebook.cells().filter(({ id }) => ids.has(id));
}

/** The agent's cells from this card's stage on, as it wrote them. A person may have deleted some. */
function writtenFrom({ desks }: Workshop, card: Card): Pick<Cell, 'id' | 'type' | 'source'>[] {
  const state = desks.find(desk => desk.state().id === card.run)?.state();
  const stages = state?.stages.map(({ id }) => id) ?? [];
  return [...(state?.cells.values() ?? [])].filter(
    ({ tag }) => tag.role !== 'setup' && stages.indexOf(tag.stage) >= stages.indexOf(card.stage!)
  );
}

/** The way to the variables as they were before these cells of a card, and those below, ran. */
export async function wayBefore(
  shop: Workshop,
  card: Card,
  cells: readonly Cell[]
): Promise<WayBack> {
  const { monitor, host } = shop.around;
  const deleted = writtenFrom(shop, card).filter(({ id }) => !host.notebook.cell(id));
  const later = codeOf(shop, [...cells, ...deleted]);
  const above = monitor
    .subject()
    .code.filter(cell => hasRunWell(cell) && !later.some(({ id }) => id === cell.id));
  return { covers: 0, ...nearestSnapshot(await snapshotsOf(shop), above, later), above, later };
}

/** The last event before a stage's own work. A follow-up's begins with the user's request. */
function startOf(desk: Desk, stageId: string): number | undefined {
  const stage = desk.state().stages.find(({ id }) => id === stageId);
  const { line } = desk.log;
  if (!stage) return undefined;
  if (!pipelineStage(stageId)) {
    const at = line.findLastIndex(
      ({ type, seq }) => seq < stage.seq && (type === 'message' || type === 'revised')
    );
    return line[at - 1]?.seq ?? 0;
  }
  const at = line.findIndex(({ type, seq }) => seq > stage.seq && WORK.includes(type));
  return (line[at - 1] ?? line.at(-1)!).seq;
}

/** The cells above stay as they are, and so does all text that a person wrote. */
export async function rewindTo(shop: Workshop, card: Card): Promise<void> {
  const { notebook } = shop.around.host;
  const cells = cellsFrom(shop, card);
  const cards = shop.around.cards();
  const below = cards.slice(cards.findIndex(({ id }) => id === card.id));
  const way = await wayBefore(shop, card, cells);
  const undone = [...cells, ...way.later].map(({ id }) => id);
  for (const desk of shop.desks) {
    const { id, files, stages } = desk.state();
    const first = stages.find(stage => below.some(one => one.run === id && one.stage === stage.id));
    if (!first) continue;
    // A stage that waits to be done again has no work to take back.
    const to = first.status === 'pending' ? desk.state().seq : startOf(desk, first.id)!;
    for (const cellId of new Set(undone)) {
      const isGone = desk.state().cells.has(cellId) && !notebook.cell(cellId);
      const isAgents = notebook.cell(cellId)?.muse && isUntouched(desk, cellId);
      if (isGone || isAgents) removeCell(desk, 'muse', cellId);
    }
    desk.record('user', { type: 'rewound', to, undone });
    await putFilesBack(shop, desk, files);
    const state = desk.state();
    if (state.inputs.length > 0) await writeFiles(desk, 'muse', progressFiles(state, []));
  }
  for (const { id, type } of cells) if (type === 'code') notebook.setOutputs(id, [], null);
  await notebook.save();
  await shop.setMeasured(cells.filter(({ type }) => type === 'code').map(({ id }) => ({ id })));
  await goBack(shop, way);
}

/** A cell that a person has added since stays, without its output. */
export async function returnTo(
  shop: Workshop,
  version: Version,
  cells: readonly KeptCell[]
): Promise<void> {
  const { host, monitor } = shop.around;
  const { notebook } = host;
  const kept = new Map(cells.map(cell => [cell.id, cell]));
  const differing = notebook.cells().filter(cell => {
    const then = kept.get(cell.id);
    return then?.hash !== sourceHash(cell) || then.executionCount !== cell.executionCount;
  });
  const lasting = monitor
    .subject()
    .code.filter(cell => cell.executionCount !== null && differing.some(({ id }) => id === cell.id))
    .flatMap(cell => shop.lastingOf(cell).map(({ does }) => does));
  if (lasting.length > 0) {
    const acts = list([...new Set(lasting)]);
    shop.remarks.push(`Code that has run since ${acts}, and that was not taken back.`);
  }
  for (const { id, type, muse } of differing.filter(({ id }) => !kept.has(id))) {
    if (muse && shop.desks.some(desk => isUntouched(desk, id))) notebook.remove(id);
    else if (type === 'code') notebook.setOutputs(id, [], null);
  }
  putCellsBack(notebook, cells);
  const masked = cells.filter(({ id, hash }) => hashText(notebook.cell(id)!.source) !== hash);
  if (masked.length > 0) {
    const places = list(masked.map(({ id }) => `cell ${shop.placeOf(id)}`));
    shop.remarks.push(`MUSE stores no secrets, so type the one in ${places} again.`);
  }
  const present = shop.desks.map(desk => desk.state().files);
  for (const desk of shop.desks) {
    const { id, seq } = desk.state();
    const to = version.runs.find(run => run.id === id)?.seq ?? 0;
    desk.record('user', { type: 'rewound', to: Math.min(to, seq) });
  }
  await notebook.save();
  for (const [at, desk] of shop.desks.entries()) await putFilesBack(shop, desk, present[at]!);

  const remeasured = monitor
    .subject()
    .code.filter(
      ({ id, measured }) => JSON.stringify(measured) !== JSON.stringify(kept.get(id)?.measured)
    );
  await shop.setMeasured(remeasured.map(({ id }) => kept.get(id) ?? { id }));
  const above = monitor.subject().code.filter(hasRunWell);
  const later = codeOf(shop, differing);
  const snapshots = await snapshotsOf(shop);
  const from = snapshots.find(({ id }) => id === version.snapshot);
  const added = later.filter(({ id }) => !above.some(cell => cell.id === id));
  const start = from ? { from, covers: above.length } : nearestSnapshot(snapshots, above, added);
  await goBack(shop, { covers: 0, ...start, above, later });
}
