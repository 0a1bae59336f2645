import type { TraceLog } from '../trace/log';
import type { Notebook, Output } from '../workspace/notebook';

/**
 * Brings a notebook that was saved at event `from` up to the end of the trace, as after a reload.
 * A cell that a person has changed since is left as it is.
 */
export async function reconcile(notebook: Notebook, log: TraceLog, from: number): Promise<void> {
  const written = new Map<string, string>();
  const touched = new Set<string>();
  for (const event of log.events) {
    if (event.type !== 'cell-written' && event.type !== 'cell-deleted') {
      if (event.type === 'execution-finished' && event.seq > from) touched.add(event.cellId);
      continue;
    }
    const id = event.cellId;
    const present = notebook.cell(id);
    const untouched = present !== undefined && present.source === written.get(id);
    if (event.type === 'cell-deleted') {
      if (event.seq > from && untouched) notebook.remove(id);
      continue;
    }
    if (event.seq > from && untouched) notebook.update(id, event.source);
    if (event.seq > from && !present && !written.has(id)) {
      const { cellType: type, source, tag } = event;
      const anchored = event.after === null || notebook.cell(event.after);
      const after = anchored ? event.after : (notebook.cells().at(-1)?.id ?? null);
      notebook.insert({ id, type, source, muse: { run: log.id, ...tag } }, after);
    }
    written.set(id, event.source);
  }
  for (const id of touched) {
    const execution = log.state?.executions.get(id);
    if (!execution || execution.status === 'running') continue;
    const outputs = execution.outputs ? await log.getBlob<Output[]>(execution.outputs) : [];
    notebook.setOutputs(id, outputs, execution.count);
  }
}
