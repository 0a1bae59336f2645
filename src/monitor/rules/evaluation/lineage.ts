import type { MeasuredFrame } from '../../../trace/measurement';
import type { CodeCell, Subject } from '../../subject';
import { calledName, remembered, sitesOf } from '../walk';
import type { Spot } from './places';

/** The columns that the notebook added to a table, each with the statement that did. */
type Added = ReadonlyMap<string, Spot>;

interface Table {
  readonly shape: MeasuredFrame['after'];
  readonly added: Added;
}

/** A measurement names no more columns than this, so a full list may leave some out. */
const LISTED = 8;

function tableAfter(frame: MeasuredFrame, cellId: string, before: Table | undefined): Table {
  const { line, after, added = [], dropped = [] } = frame;
  const isKnown = dropped.length < LISTED && before?.shape.columns === frame.before?.columns;
  const kept = [...((isKnown && before?.added) || [])].filter(([name]) => !dropped.includes(name));
  const fresh = added.map(name => [name, { cellId, line }] as const);
  return { shape: after, added: new Map([...kept, ...fresh]) };
}

function variableFittedAt({ module }: CodeCell, line: number): string | undefined {
  const given = sitesOf(module, 'call').find(
    ({ node }) => node.line === line && calledName(node) === 'fit'
  )?.node.args[0];
  return given?.kind === 'name' ? given.id : undefined;
}

/**
 * For each measured fit, by its number, the added columns that the kernel saw reach it. This holds
 * however the columns were picked, which the code alone often does not show.
 */
export const addedInputs = remembered(({ code }: Subject): ReadonlyMap<number, Added> => {
  const tables = new Map<string | undefined, Table>();
  const inputs = new Map<number, Added>();
  for (const cell of code) {
    const { frames = [], fits = [], partial } = cell.measured ?? { partial: true };
    if (partial) tables.clear();
    for (const event of [...fits, ...frames].sort((a, b) => a.line - b.line)) {
      if ('name' in event) {
        tables.set(event.name, tableAfter(event, cell.id, tables.get(event.from)));
        continue;
      }
      const table = tables.get(variableFittedAt(cell, event.line));
      const isGiven = table?.shape.rows === event.rows && table.shape.columns === event.columns;
      if (isGiven) inputs.set(event.fit, table.added);
    }
  }
  return inputs;
});
