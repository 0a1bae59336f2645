// Runs small notebooks, written as scripts with `# %%` between the cells, on a kernel with probes.
import type { CheckInput } from '../../src/monitor/checker';
import { attachProbes, takeMeasurements } from '../../src/monitor/probes';
import type { Measurement } from '../../src/trace/measurement';
import type { Kernel } from '../../src/workspace/kernel';
import type { Cell } from '../../src/workspace/notebook';
import { outputText } from '../../src/workspace/outputs';
import { scriptCells } from '../../src/workspace/script';

export type Measured = CheckInput & Required<Pick<CheckInput, 'measured'>>;

/**
 * Runs the notebook from top to bottom in a cleared namespace. Pass a `startWorkspace()`. Throws if
 * a cell fails, unless `mayFail`, so that a broken fixture cannot pass for a quiet one.
 */
export async function runMeasured(
  { kernel }: { kernel: Kernel },
  notebook: string,
  { mayFail = false } = {}
): Promise<Measured> {
  const { signal } = new AbortController();
  const run = (source: string, cellId: string) =>
    kernel.execute(source, { cellId, signal, onOutputs() {} });
  await attachProbes(kernel);
  // `%reset` takes a third of a second, most of it to collect garbage.
  await run(
    '[globals().pop(n) for n in [*globals()] if n not in get_ipython().user_ns_hidden];',
    ''
  );
  const { cursor } = await takeMeasurements(kernel, 0);
  const cells: Cell[] = [];
  for (const cell of scriptCells(notebook)) {
    if (cell.type !== 'code') {
      cells.push(cell);
      continue;
    }
    const { status, count, outputs } = await run(cell.source, cell.id);
    if (status !== 'ok' && !mayFail) throw new Error(`${cell.id} failed: ${outputText(outputs)}`);
    cells.push({ ...cell, outputs, executionCount: count });
  }
  const { taken } = await takeMeasurements(kernel, cursor);
  const byId = new Map<string | null, Measurement>(taken.map(one => [one.cellId, one.measurement]));
  return { cells, measured: cell => byId.get(cell.id) };
}
