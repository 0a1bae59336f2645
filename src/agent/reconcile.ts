import { hashText } from '../trace/hash';
import type { TraceLog } from '../trace/log';
import { type Notebook, type Output, sourceHash } from '../workspace/notebook';

/**
 * Brings a notebook that was saved at event `from` up to the end of the trace, as after a reload.
 * A cell that a person has changed since is left as it is.
 */
export async function reconcile(notebook: Notebook, log: TraceLog, from: number): Promise<void> {
  /** The hash of each cell's source when the agent last read or wrote it. */
  const seen = new Map(log.stateAt(from)?.seen);
  for (const event of log.line.filter(({ seq }) => seq > from)) {
    if (event.type === 'cell-read') seen.set(event.cellId, event.hash);
    if (event.type !== 'cell-written' && event.type !== 'cell-deleted') continue;
    const id = event.cellId;
    const present = notebook.cell(id);
    if (present && sourceHash(present) === seen.get(id)) {
      if (event.type === 'cell-deleted') notebook.remove(id);
      else notebook.update(id, event.source);
    } else if (!present && !seen.has(id) && event.type === 'cell-written') {
      const { cellType: type, source, tag } = event;
      const anchored = event.after === null || notebook.cell(event.after);
      const after = anchored ? event.after : (notebook.cells().at(-1)?.id ?? null);
      notebook.insert({ id, type, source, muse: { run: log.id, ...tag } }, after);
    }
    if (event.type === 'cell-written') seen.set(id, hashText(event.source));
  }
  for (const [id, { seq, status, hash, outputs, count }] of log.state?.executions ?? []) {
    const cell = notebook.cell(id);
    if (seq <= from || status === 'running' || !cell || sourceHash(cell) !== hash) continue;
    notebook.setOutputs(id, outputs ? await log.getBlob<Output[]>(outputs) : [], count);
  }
}
