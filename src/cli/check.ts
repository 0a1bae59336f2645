import { loadParser } from '../dataflow/parser';
import { SEVERITIES, type Severity } from '../monitor/rule';
import { locate } from './assets';
import { type Entry, type Place, checkFile } from './check-file';
import { checkInThreads, optimiseLess, threadsFor } from './check-threads';
import { printable } from './progress';

export interface CheckOptions {
  readonly format: 'text' | 'json';
  readonly execute?: boolean;
  readonly failOn: Severity;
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

/** Each file's entry, in their order. */
async function* entriesOf(files: readonly string[], execute = false): AsyncIterable<Entry> {
  const threads = threadsFor(files.length);
  // Files that are run may depend on what earlier ones wrote.
  if (threads > 1 && !execute) return yield* checkInThreads(files, threads);
  const parser = await loadParser(locate);
  const executor = execute ? new (await import('./execute')).Executor() : undefined;
  for (const path of files) yield checkFile(path, parser, executor);
  await executor?.stop();
}

/** `jupyter muse check`. Returns the exit status. */
export async function check(files: readonly string[], options: CheckOptions): Promise<number> {
  optimiseLess();
  const entries: Entry[] = [];
  for await (const entry of entriesOf(files, options.execute)) {
    entries.push(entry);
    if (options.format === 'text') for (const line of toLines(entry)) console.log(printable(line));
  }
  console.log(options.format === 'json' ? JSON.stringify(entries, null, 2) : tally(entries));

  if (entries.some(({ error, unchecked }) => error || unchecked?.some(gap => gap.rule))) return 2;
  const failing = SEVERITIES.slice(0, SEVERITIES.indexOf(options.failOn) + 1);
  return entries.some(({ warnings }) => warnings?.some(found => failing.includes(found.severity)))
    ? 1
    : 0;
}
