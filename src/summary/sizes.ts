import type { MeasuredFrame, Measurement } from '../trace/measurement';
import type { Reading } from './reading';
import { count, numeral } from './words';

const change = (before: number, after: number, noun: string): string[] =>
  before === after ? [] : [`${numeral(before)} → ${count(after, noun)}`];

function describe({ before, after, estimated }: MeasuredFrame): string {
  if (!before) return `${count(after.rows, 'row')}, ${count(after.columns, 'column')}`;
  const size = [
    ...change(before.rows, after.rows, 'row'),
    ...change(before.columns, after.columns, 'column')
  ];
  const gaps = estimated ? [] : change(before.nulls, after.nulls, 'missing value');
  return (size.length > 0 ? size : gaps).join(', ');
}

/** What the kernel measured of the work on one line, or nothing if that is not one thing. */
export function sizeAt({ frames = [], splits = [], fits = [] }: Measurement, line: number): string {
  const only = <T extends { line: number; within?: string }>(events: T[]): T | undefined => {
    const here = events.filter(event => event.line === line);
    return here.length === 1 && !here[0]!.within ? here[0] : undefined;
  };
  const [split, fit, frame] = [only(splits), only(fits), only(frames)];
  if (split?.by === 'train_test_split') {
    return `${count(split.trainRows, 'row')} to train on, ${count(split.testRows, 'row')} held out`;
  }
  if (fit) return `learnt from ${count(fit.rows, 'row')}`;
  return frame ? describe(frame) : '';
}

/** A table that gained or lost rows, over one or more statements. */
export interface RowChange {
  readonly name: string;
  readonly text: string;
  readonly cellId: string;
}

/** Parts and totals that get a name of their own leave the table as it was, and are not among these. */
export function rowChanges(readings: readonly Reading[]): RowChange[] {
  const tables = new Map<string, { first: number; last: number; cellId: string }>();
  for (const { cell, measured, actions } of readings) {
    for (const { name, from = name, before, after, line, subset } of measured?.frames ?? []) {
      // A function may drop rows on its way to totals, which have other columns and are no subset.
      const cleans =
        subset &&
        actions.some(
          ({ operation }) => operation?.line === line && /^drop(na|_\w+)$/.test(operation.name)
        );
      if (!before || before.rows === after.rows || (from !== name && !cleans)) continue;
      const earlier = tables.get(from);
      const first = earlier?.last === before.rows ? earlier.first : before.rows;
      tables.delete(from);
      tables.set(name, { first, last: after.rows, cellId: cell.id });
    }
  }
  return [...tables].flatMap(([name, { first, last, cellId }]) =>
    change(first, last, 'row').map(text => ({ name, text, cellId }))
  );
}
