import { numeral } from './words';

const MB = 1_000_000;

/** The most that MUSE takes on. docs/limits.md says what happens past each. */
export const LIMITS = {
  /** Of a data file, once unpacked. The kernel's memory may allow less. */
  fileBytes: 10_000 * MB,
  columns: 20_000,
  notebookCells: 5000,
  /** What one run of a cell shows: text and encoded images, and separate outputs. */
  outputCharacters: 20 * MB,
  outputs: 5000,
  /** Of trace.jsonl. Outputs are kept beside it, and do not count. */
  traceBytes: 100 * MB
} as const;

/** A run stops only after the step that takes it past the limit, and must still open. */
export const LARGEST_TRACE = 2 * LIMITS.traceBytes;

export function inBytes(bytes: number): string {
  return bytes < 1000 * MB
    ? `${Math.max(0, Math.round(bytes / MB))} MB`
    : `${numeral(+(bytes / 1000 / MB).toFixed(1))} GB`;
}

/** Why a notebook of so many cells is refused, if it is. */
export function tooManyCells(count: number): string | undefined {
  if (count <= LIMITS.notebookCells) return undefined;
  return (
    `This notebook has ${numeral(count)} cells, and MUSE works with up to ` +
    `${numeral(LIMITS.notebookCells)}. Split it into smaller notebooks.`
  );
}

export const OUTPUT_CUT =
  `MUSE shows up to ${inBytes(LIMITS.outputCharacters)} of a cell's output, in up to ` +
  `${numeral(LIMITS.outputs)} parts, and has left out the rest. The cell itself was not stopped. ` +
  'To keep all of it, write it to a file.';

export const TRACE_FULL =
  `The record of this analysis has passed ${inBytes(LIMITS.traceBytes)}, which is MUSE's limit. ` +
  'The notebook and its results are intact. Start a new analysis to go on.';
