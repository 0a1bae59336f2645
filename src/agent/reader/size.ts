import processes from '../../../python_kernel_helpers/scratch_processes.py';
import wire from '../../../python_kernel_helpers/scratch_wire.py';
import source from '../../../python_kernel_helpers/table_size.py';
import { MuseError } from '../../trace/errors';
import { inBytes, LIMITS } from '../../trace/limits';
import type { Helper } from '../../workspace/kernel';
import type { Format } from './formats';
import { counted, quoted } from './words';

export const SIZE: Helper = {
  name: 'table_size',
  source,
  imports: [
    { name: 'scratch_wire', source: wire },
    { name: 'scratch_processes', source: processes }
  ]
};

export interface Size {
  /** Of the table, unpacked. */
  readonly bytes: number;
  readonly cells: number;
  /** The memory that the kernel may still take, and that it has taken. */
  readonly free: number;
  readonly held: number;
  /** It changes with the file, and with the kernel, whose libraries may be others. */
  readonly stamp: string;
}

/** Peak memory, from the runs in docs/limits.md. A workbook's cells are read as Python objects. */
const LIBRARIES = 250e6;
const PER_BYTE = 3;
const PER_CELL = { analysis: 130, text: 32, parquet: 32, xlsx: 130 };

/** The file is within MUSE's limits, but not within this kernel's. */
export class OutOfMemory extends MuseError {}

/** `underWay` says that what the kernel holds is this analysis' own, and so part of its need. */
export function expectRoom(path: string, format: Format, size: Size, underWay: boolean): void {
  const { bytes, cells, free, held } = size;
  if (bytes > LIMITS.fileBytes) {
    throw new MuseError(
      `${quoted(path)} holds about ${inBytes(bytes)} of data, and MUSE reads up to ` +
        `${inBytes(LIMITS.fileBytes)}. Export fewer rows or columns.`
    );
  }
  const own = underWay ? held : Math.min(held, LIBRARIES);
  const need =
    PER_BYTE * bytes +
    Math.max(PER_CELL[format] * cells, LIBRARIES + PER_CELL.analysis * cells - own);
  // With a small file, the estimate is less sure than simply trying.
  if (need <= free || PER_BYTE * bytes + PER_CELL.analysis * cells < LIBRARIES / 10) return;
  throw new OutOfMemory(
    `${quoted(path)} is too large for this notebook's memory: analysing it takes about ` +
      `${inBytes(need)}, and ${inBytes(free)} is free. Nothing was loaded. Export fewer rows or ` +
      'columns, shut down other notebooks, or use a server with more memory.'
  );
}

export function expectColumns(path: string, count: number): void {
  if (count <= LIMITS.columns) return;
  throw new MuseError(
    `${quoted(path)} has ${counted(count, 'column')}, and MUSE reads up to ` +
      `${LIMITS.columns.toLocaleString('en')}. Export fewer, or swap its rows and columns.`
  );
}
