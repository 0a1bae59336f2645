import type { CachingParser } from '../dataflow/parser';
import { Checker, isPython } from '../monitor/checker';
import { SEVERITIES, type Severity } from '../monitor/rule';
import type { CheckResult } from '../monitor/warning';
import { messageOf } from '../trace/errors';
import type { Cell } from '../workspace/notebook';
import type { ScriptCell } from '../workspace/script';
import type { Executor } from './execute';
import { printable } from './progress';
import { readSource } from './sources';

export interface CheckOptions {
  readonly format: 'text' | 'json';
  readonly execute?: boolean;
  readonly failOn: Severity;
}

/** `cell` counts all cells from 0. `line` counts from 1: in the cell, the script, or `file`. */
interface Place {
  readonly cell: number;
  readonly line: number;
  readonly file?: string;
}

interface Entry {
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

function toLines({ path, warnings = [], unchecked = [], error }: Entry): string[] {
  const at = ({ cell, line, file }: Partial<Place>): string => {
    if (cell === undefined) return path;
    if (file) return `${path}: ${file}:${line}`;
    return /\.py$/i.test(path) ? `${path}:${line}` : `${path}:cell ${cell + 1}:${line}`;
  };
  return [
    ...(error ? [`${path}: error: ${error}`] : []),
    ...warnings.map(found => `${at(found)}: ${found.severity}: ${found.message} [${found.rule}]`),
    ...unchecked.map(gap => `${at(gap)}: not checked: ${gap.message}`)
  ];
}

function tally(entries: readonly Entry[]): string {
  const warnings = entries.flatMap(entry => entry.warnings ?? []);
  const counts = SEVERITIES.map(
    severity => `${warnings.filter(found => found.severity === severity).length} ${severity}`
  );
  const failed = entries.filter(entry => entry.error).length;
  const partly = entries.filter(entry => entry.unchecked).length;
  const checked = entries.length - failed;
  return [
    `Checked ${checked} ${checked === 1 ? 'file' : 'files'}${checked > 0 ? `: ${counts.join(', ')}` : ''}.`,
    partly > 0 && `${partly} could be checked only in part.`,
    failed > 0 && `${failed} could not be checked.`
  ]
    .filter(Boolean)
    .join(' ');
}

/** `jupyter muse check`. Returns the exit status. */
export async function check(
  files: readonly string[],
  options: CheckOptions,
  parser: CachingParser
): Promise<number> {
  const executor: Executor | undefined = options.execute
    ? new (await import('./execute')).Executor()
    : undefined;
  const entries: Entry[] = [];
  for (const path of files) {
    let entry: Entry;
    try {
      let source = await readSource(path);
      if (executor && isPython(source.language)) source = await executor.execute(path, source);
      entry = toEntry(path, source.cells, new Checker(parser).check(source));
    } catch (error) {
      entry = { path, error: messageOf(error) };
    }
    // Trees that are dropped young cost the garbage collector nothing.
    parser.forget();
    entries.push(entry);
    if (options.format === 'text') for (const line of toLines(entry)) console.log(printable(line));
  }
  await executor?.stop();
  console.log(options.format === 'json' ? JSON.stringify(entries, null, 2) : tally(entries));

  if (entries.some(({ error, unchecked }) => error || unchecked?.some(gap => gap.rule))) return 2;
  const failing = SEVERITIES.slice(0, SEVERITIES.indexOf(options.failOn) + 1);
  return entries.some(({ warnings }) => warnings?.some(found => failing.includes(found.severity)))
    ? 1
    : 0;
}
