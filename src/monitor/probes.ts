import files from '../../python_kernel_helpers/probe_files.py';
import frames from '../../python_kernel_helpers/probe_frames.py';
import guesses from '../../python_kernel_helpers/probe_guesses.py';
import joins from '../../python_kernel_helpers/probe_joins.py';
import models from '../../python_kernel_helpers/probe_models.py';
import report from '../../python_kernel_helpers/probe_report.py';
import rows from '../../python_kernel_helpers/probe_rows.py';
import snapshots from '../../python_kernel_helpers/probe_snapshots.py';
import spies from '../../python_kernel_helpers/probe_spies.py';
import splits from '../../python_kernel_helpers/probe_splits.py';
import statements from '../../python_kernel_helpers/probe_statements.py';
import tables from '../../python_kernel_helpers/probe_tables.py';
import targets from '../../python_kernel_helpers/probe_targets.py';
import source from '../../python_kernel_helpers/probes.py';
import profiling from '../../python_kernel_helpers/profiling.py';
import relations from '../../python_kernel_helpers/relations.py';
import { type Measurement, measurementSchema } from '../trace/measurement';
import type { Helper, Kernel } from '../workspace/kernel';

/** Each after those that it imports. */
const PARTS = {
  profiling,
  relations,
  probe_report: report,
  probe_spies: spies,
  probe_tables: tables,
  probe_statements: statements,
  probe_snapshots: snapshots,
  probe_frames: frames,
  probe_joins: joins,
  probe_files: files,
  probe_rows: rows,
  probe_targets: targets,
  probe_splits: splits,
  probe_guesses: guesses,
  probe_models: models
};
export const PROBES: Helper = {
  name: 'probes',
  source,
  imports: Object.entries(PARTS).map(([name, part]) => ({ name, source: part }))
};

export interface Taken {
  /** From the `cellId` metadata of the request that ran the cell. */
  readonly cellId: string | null;
  /** `hashText` of the source that ran. */
  readonly hash: string;
  readonly measurement: Measurement;
}

/** From now on the kernel measures every cell, whoever runs it. Attaching again changes nothing. */
export async function attachProbes(kernel: Kernel, signal?: AbortSignal): Promise<void> {
  await kernel.call(PROBES, 'attach', {}, signal);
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
