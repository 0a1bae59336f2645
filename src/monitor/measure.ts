import { MuseError } from '../trace/errors';
import type { Measurement } from '../trace/measurement';
import type { Kernel } from '../workspace/kernel';
import { type Cell, sourceHash } from '../workspace/notebook';
import type { CheckInput } from './checker';
import { attachProbes, takeMeasurements } from './probes';

/** What the probes have measured in one notebook's kernel. */
export class Measurements {
  private readonly latest = new Map<string, { hash: string; measurement: Measurement }>();
  private cursor = 0;

  constructor(private readonly kernel: Kernel) {}

  /** Fetches what is new from the kernel. */
  async collect(signal?: AbortSignal): Promise<void> {
    const { cursor, taken } = await takeMeasurements(this.kernel, this.cursor, signal);
    this.cursor = cursor;
    for (const entry of taken) if (entry.cellId) this.latest.set(entry.cellId, entry);
  }

  /** The cell's last measurement, whatever its source was then. */
  last({ id }: Cell): Measurement | undefined {
    return this.latest.get(id)?.measurement;
  }

  /** The cell's last measurement, unless its source has changed since. */
  of(cell: Cell): Measurement | undefined {
    const entry = this.latest.get(cell.id);
    return entry && entry.hash === sourceHash(cell) ? entry.measurement : undefined;
  }
}

/** Runs the cells from top to bottom with the probes attached, also past a cell that fails. */
export async function measureCells(
  kernel: Kernel,
  cells: readonly Cell[]
): Promise<Required<Pick<CheckInput, 'cells' | 'measured'>>> {
  await attachProbes(kernel);
  const measurements = new Measurements(kernel);
  const { signal } = new AbortController();
  const ran: Cell[] = [];
  for (const cell of cells) {
    if (cell.type !== 'code' || !cell.source.trim()) {
      ran.push(cell);
      continue;
    }
    const { outputs, count } = await kernel.execute(cell.source, {
      cellId: cell.id,
      signal,
      onOutputs: () => undefined
    });
    // Nobody is there to answer, which is no fault of the notebook's.
    if (outputs.some(one => 'ename' in one && one.ename === 'StdinNotImplementedError')) {
      throw new MuseError(
        `Cell ${ran.length + 1} waits for typed input, so it cannot be run unattended.`
      );
    }
    ran.push({ ...cell, outputs, executionCount: count });
    await measurements.collect();
  }
  return { cells: ran, measured: cell => measurements.of(cell) };
}
