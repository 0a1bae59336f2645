import type { CachingParser } from '../dataflow/parser';
import { Checker, isPython } from '../monitor/checker';
import type { Severity } from '../monitor/rule';
import type { CheckResult } from '../monitor/warning';
import { messageOf } from '../trace/errors';
import type { Cell } from '../workspace/notebook';
import type { ScriptCell } from '../workspace/script';
import type { Executor } from './execute';
import { readSource } from './sources';

/** `cell` counts all cells from 0. `line` counts from 1: in the cell, the script, or `file`. */
export interface Place {
  readonly cell: number;
  readonly line: number;
  readonly file?: string;
}

export interface Entry {
  readonly path: string;
  readonly warnings?: readonly (Place & { rule: string; severity: Severity; message: string })[];
  readonly unchecked?: readonly (Partial<Place> & { rule?: string; message: string })[];
  readonly error?: string;
}

function toEntry(path: string, cells: readonly Cell[], result: CheckResult): Entry {
  const positions = new Map(cells.map(({ id }, index) => [id, index]));
  const place = (cellId: string, line: number, file?: string): Place => {
    const cell = positions.get(cellId) ?? 0;
    const { firstLine = 1 } = (cells[cell] ?? {}) as Partial<ScriptCell>;
    return { cell, line: firstLine + line - 1, file };
  };
  const whole = result.unchecked.find(({ rule, cellId }) => !rule && !cellId);
  if (whole) return { path, error: whole.message };
  const warnings = result.warnings
    .filter(({ dismissed }) => dismissed === undefined)
    .map(({ rule, severity, cellId, line, file, message }) => ({
      rule,
      severity,
      ...place(cellId, line, file),
      message
    }));
  const unchecked = result.unchecked.map(({ rule, cellId, message }) => ({
    rule,
    ...(cellId && place(cellId, 1)),
    message
  }));
  return { path, warnings, unchecked: unchecked.length > 0 ? unchecked : undefined };
}

/** Whatever keeps a file from being checked is that entry's `error`. */
export async function checkFile(
  path: string,
  parser: CachingParser,
  executor?: Executor
): Promise<Entry> {
  try {
    let source = await readSource(path);
    if (executor && isPython(source.language)) source = await executor.execute(path, source);
    return toEntry(path, source.cells, new Checker(parser).check(source));
  } catch (error) {
    return { path, error: messageOf(error) };
  } finally {
    // Trees that are dropped young cost the garbage collector nothing.
    parser.forget();
  }
}
