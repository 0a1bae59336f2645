import source from '../../python_kernel_helpers/probes.py';
import { type Measurement, measurementSchema } from '../trace/measurement';
import type { Helper, Kernel } from '../workspace/kernel';

export const PROBES: Helper = { name: 'probes', source };

export interface Taken {
  /** From the `cellId` metadata of the request that ran the cell. */
  readonly cellId: string | null;
  /** `hashText` of the source that ran. */
  readonly hash: string;
  readonly measurement: Measurement;
}

/** From now on the kernel measures every cell, whoever runs it. Attaching again changes nothing. */
export async function attachProbes(kernel: Kernel): Promise<void> {
  await kernel.call(PROBES, 'attach');
}

/**
 * The latest cells that were measured since the cursor `after`, oldest first. Start with 0. A cursor
 * stays valid when the kernel restarts, but the probes have to be attached again.
 */
export async function takeMeasurements(
  kernel: Kernel,
  after: number,
  signal?: AbortSignal
): Promise<{ cursor: number; taken: Taken[] }> {
  const cells = await kernel.call<(Taken & { cursor: number })[]>(
    PROBES,
    'take',
    { after },
    signal
  );
  return {
    cursor: cells.at(-1)?.cursor ?? after,
    taken: cells.flatMap(({ cellId, hash, measurement }) => {
      // A cell can reach the probes' records, and the trace must stay readable whatever it does.
      const { data } = measurementSchema.safeParse(measurement);
      return data ? [{ cellId, hash, measurement: data }] : [];
    })
  };
}
