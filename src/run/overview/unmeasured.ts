import type { Measurement } from '../../trace/measurement';
import type { Cell } from '../../workspace/notebook';

/** Why the result or the rows of a person's cells are not known. */
export interface Unmeasured {
  /**
   * An `unseen` cell has outputs from before the page, or the panel, was opened. What was measured
   * of an `awaited` one cannot be fetched while later cells run.
   */
  readonly cause: 'edited' | 'unseen' | 'awaited';
  readonly cellId: string;
}

/** The calls that the overview would tell of. */
const TOLD_OF = /(?:train_test_split|\.score|_score|_error|\.dropna|\.drop_duplicates|\.merge)\(/;

const shapesResult = ({ frames, splits, fits, metrics }: Measurement): boolean =>
  [frames, splits, fits, metrics].some(Boolean);

/**
 * `last` is what a cell did when it last ran, whatever its source was then. Half-typed code does not
 * say whether it scores a model, and that does.
 */
export function unmeasuredIn(
  cells: readonly Cell[],
  measured: (cell: Cell) => Measurement | undefined,
  last: (cell: Cell) => Measurement | undefined
): Unmeasured | undefined {
  const code = cells.filter(({ type, source }) => type === 'code' && source.trim());
  const end = code.findLastIndex(cell => last(cell)?.metrics);
  const edited = code
    .slice(0, end + 1 || undefined)
    .find(cell => last(cell) && shapesResult(last(cell)!) && !measured(cell));
  if (edited) return { cause: 'edited', cellId: edited.id };
  const unseen = code.find(
    cell => cell.executionCount !== null && !last(cell) && TOLD_OF.test(cell.source)
  );
  return unseen && { cause: 'unseen', cellId: unseen.id };
}
