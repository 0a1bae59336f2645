import { isWrite } from '../../monitor/rules/code/variables';
import type { CodeCell } from '../../monitor/subject';
import { dependentsOf } from '../../steer/dependents';
import { createRestorer } from '../../steer/restore';
import { type Code, hasRun, namesOf, remakers } from '../../steer/way-back';
import { capitalise, list, quote } from '../../summary/words';
import { MuseError, Outage } from '../../trace/errors';
import type { Snapshot } from '../../verify/scratch';
import { FORGETTING, type Workshop } from './workshop';

/** The way to the state after the cells `above`, from one in which the `later` ones have run too. */
export interface WayBack {
  readonly from?: Snapshot;
  /** How many of the cells above the snapshot stands for. */
  readonly covers: number;
  readonly above: readonly CodeCell[];
  readonly later: readonly Code[];
}

/** Takes the variables back, and says which cells had to run again for that. */
export async function goBack(shop: Workshop, way: WayBack): Promise<void> {
  const { from, covers, above } = way;
  const { signal } = shop;
  shop.show('Taking the variables back');
  const restored =
    from &&
    (await createRestorer(shop.around.host)
      .restore(from, signal)
      .catch((error: unknown) => {
        if (signal.aborted || error instanceof Outage || !(error instanceof MuseError)) throw error;
      }));
  if (!restored) {
    const cells = await replayWithoutSnapshot(shop, way);
    return mend(shop, cells, 'MUSE had no copy of the variables from that moment');
  }
  const names = restored.missing.map(({ name }) => name);
  if (names.length > 0) {
    const cells = remakers(above.slice(0, covers), names, false);
    const made = namesOf(cells, ({ kind }) => kind === 'binds' || kind === 'imports');
    const named = (isMade: boolean): string =>
      list(names.filter(name => made.has(name) === isMade).map(quote), 8);
    await mend(shop, cells, `MUSE could not restore ${named(true)} from its copy`);
    if (names.some(name => !made.has(name))) {
      shop.remarks.push(`MUSE could not restore ${named(false)}, which no cell above makes.`);
    }
  }
  await replay(shop, above.slice(covers), 'The nearest copy of the variables was an earlier one');
}

/** Unbinds what the later cells made, and gives the cells that make what they may have changed. */
async function replayWithoutSnapshot(
  shop: Workshop,
  { above, later }: WayBack
): Promise<CodeCell[]> {
  const { kernel, scratchpad } = shop.around.host;
  const { history } = await scratchpad.latest(shop.signal).catch(() => ({ history: [] }));
  const unrun = above.filter(cell => !hasRun(history, cell));
  const felt = later.length + unrun.length > 0;
  const touched = namesOf([...later, ...unrun], () => true);
  const again = new Set([...unrun, ...(felt ? remakers(above, touched, true) : [])]);
  const imported = namesOf(above, ({ kind }) => kind === 'imports');
  const names = [...namesOf(later, touch => touch.kind === 'binds' || touch.kind === 'imports')];
  const rebound = namesOf(later, isWrite);
  for (const cell of above) {
    const own = namesOf([cell], ({ kind }) => kind === 'imports');
    if ([...own].some(name => rebound.has(name))) again.add(cell);
  }
  const gone = names.filter(name => !imported.has(name));
  await kernel.call(FORGETTING, 'forget', { names: gone }, shop.signal);
  return above.filter(cell => again.has(cell));
}

async function mend(shop: Workshop, cells: readonly CodeCell[], reason: string): Promise<void> {
  shop.mending = true;
  await replay(shop, cells, reason);
  shop.mending = false;
}

/** Leaves out the cells that would repeat what lasts, and those that need them. */
function spare(shop: Workshop, cells: readonly CodeCell[]): CodeCell[] {
  const acts = cells.flatMap(cell => {
    const act = shop.lastingOf(cell).find(({ rewrites }) => !rewrites);
    return act ? { id: cell.id, text: `cell ${shop.placeOf(cell.id)} ${act.does}` } : [];
  });
  const sources = [...shop.settled, ...acts.map(({ id }) => id)];
  const needing = dependentsOf(shop.around.monitor.subject(), sources).map(({ id }) => id);
  const left = cells.filter(({ id }) => needing.includes(id));
  if (left.length === 0) return [...cells];
  for (const { id } of left) shop.settled.add(id);
  const cause = list(acts.map(({ text }) => text)) || 'an earlier cell was left out';
  const places = list(
    left.map(({ id }) => `cell ${shop.placeOf(id)}`),
    12
  );
  shop.remarks.push(
    `${capitalise(cause)}, so MUSE did not run ${places} again. The variables made there may be missing or out of date until you do.`
  );
  return cells.filter(cell => !left.includes(cell));
}

async function replay(shop: Workshop, wanted: readonly CodeCell[], reason: string): Promise<void> {
  if (shop.ask) await shop.clear(wanted);
  const cells = shop.ask ? wanted : spare(shop, wanted);
  if (cells.length === 0) return;
  const places = list(
    cells.map(({ id }) => String(shop.placeOf(id))),
    12
  );
  shop.remarks.push(`${reason}, so it ran ${cells.length > 1 ? 'cells' : 'cell'} ${places} again.`);
  await shop.run(cells);
}
