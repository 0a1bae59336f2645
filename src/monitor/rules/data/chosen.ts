import type { Expression } from '../../../dataflow/ast';
import type { Subject } from '../../subject';
import { nodesIn, rootName } from '../walk';
import { choosesRows } from './removals';
import { type Act, actAt } from './statements';

/** The rows that a table in this statement had before conditions chose among them, if any did. */
export function rowsBeforeChoice(
  { code }: Subject,
  act: Act,
  table: Expression
): number | undefined {
  let name = rootName(table);
  let rows: number | undefined;
  for (const cell of code.slice(0, code.indexOf(act.cell) + 1).reverse()) {
    for (const frame of (cell.measured?.frames ?? []).toReversed()) {
      if (frame.name !== name || (cell === act.cell && frame.line >= act.line)) continue;
      if (choosesRows(nodesIn(table))) rows ??= frame.after.rows;
      const step = frame.subset && actAt(cell, frame.line, name);
      if (step && choosesRows(step.nodes)) rows = frame.before!.rows;
      else if (frame.before?.rows !== frame.after.rows) return rows;
      name = frame.from;
    }
  }
  return rows;
}
