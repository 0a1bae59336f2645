import { recordFiles } from '../../agent/artifacts';
import { findCell, isUntouched, removeCell, replaceCell } from '../../agent/cells';
import type { Desk } from '../../agent/desk';
import { readMetrics } from '../../agent/progress';
import type { CodeCell } from '../../monitor/subject';
import { type Rerun, rerunFor, withEdits } from '../../steer/dependents';
import { pipelineStage } from '../../trace/stages';
import type { Edit } from '../../trace/steering';
import { type WayBack, goBack } from './going-back';
import type { Workshop } from './workshop';

/** What a repair of cells does on the live kernel. It runs what its preview ran. */
export interface CellPlan {
  readonly way: WayBack;
  /** From the first edited cell down, with their new sources. */
  readonly cells: readonly CodeCell[];
  readonly needed: Rerun['needed'];
}

/** Changes nothing. Throws a MuseError if the edits were made for other text. */
export async function planEdits(
  { around, signal }: Workshop,
  edits: readonly Edit[]
): Promise<CellPlan> {
  const { notebook, parser, scratchpad } = around.host;
  const subject = around.monitor.subject();
  const bench = { parser, scratchpad, signal, subject: () => subject };
  const { from, above, cells, needed } = await rerunFor(bench, withEdits(notebook.cells(), edits));
  const place = (id?: string): number => subject.code.findIndex(cell => cell.id === id);
  const first = Math.min(...edits.map(({ cellId }) => place(cellId)));
  const gap = cells.filter(({ id }) => place(id) < first);
  const later = subject.code.slice(first);
  return {
    way: { from, covers: above.length, above: [...above, ...gap], later },
    cells: cells.slice(gap.length),
    needed
  };
}

/** Withdraws what the agent wrote about these cells' stages and the later ones. Gives the reports. */
async function outdate(desk: Desk, cellIds: readonly string[], text: string): Promise<string[]> {
  const { stages: all, cells, files } = desk.state();
  const first = all.findIndex(({ id }) => cellIds.some(one => cells.get(one)?.tag.stage === id));
  if (first < 0) return [];
  const stages = all.slice(first).map(({ id }) => id);
  desk.record('user', { type: 'repaired', text, stages });
  for (const stage of stages) {
    const findings = findCell(desk, { stage, role: 'findings' });
    if (findings && isUntouched(desk, findings.id)) removeCell(desk, 'muse', findings.id);
  }
  const reports = [...files.values()]
    .filter(({ name, stage }) =>
      stages.some(
        id => pipelineStage(id)?.report === name || (id === stage && name.endsWith('.md'))
      )
    )
    .map(({ name }) => name);
  await desk.files.retire(desk.runDir, reports);
  await recordFiles(desk, 'muse');
  return reports;
}

export async function applyEdits(
  shop: Workshop,
  title: string,
  edits: readonly Edit[],
  { way, cells, needed }: CellPlan
): Promise<void> {
  const { notebook } = shop.around.host;
  const outdated = cells.map(({ id }) => id).filter(id => needed.has(id));
  // A person may have typed since the plan was made.
  withEdits(notebook.cells(), edits);
  for (const { cellId, source } of edits) {
    const desk = shop.desks.findLast(one => isUntouched(one, cellId));
    if (desk) replaceCell(desk, 'user', cellId, { ...desk.state().cells.get(cellId)!, source });
    else notebook.update(cellId, source);
  }
  const scored = shop.desks.filter(desk => desk.state().metrics);
  for (const desk of shop.desks) {
    if ((await outdate(desk, outdated, `I applied a repair: ${title}`)).length === 0) continue;
    const message =
      'The repair made the reports out of date, so they were moved to the history. Resume has the agent write them again.';
    desk.record('muse', { type: 'status', status: 'paused', message });
  }
  await notebook.save();
  await goBack(shop, way);
  await shop.run(cells, ({ id }) => !needed.has(id));
  for (const desk of shop.desks) await recordFiles(desk, 'muse');
  for (const desk of scored.filter(one => !one.state().metrics)) {
    const metrics = await readMetrics(desk).catch(() => undefined);
    if (metrics) desk.record('muse', { type: 'metrics', metrics });
  }
}
