import type { Expression } from '../../../dataflow/ast';
import { argument, type Operation } from '../../../dataflow/operations';
import { textOf } from '../../../dataflow/values';
import { count, list, quote } from '../../../summary/words';
import type { MeasuredJoin } from '../../../trace/measurement';
import { factAt } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import type { CodeCell, Subject } from '../../subject';
import { shownBy } from '../code/shown';
import { chainOf, stringsIn } from '../code/syntax';
import { scenesOf } from '../code/tables';
import { argumentOf, calledName, remembered, type Site, sitesOf } from '../walk';
import { rowsBeforeChoice } from './chosen';
import { partOf } from './counts';
import { saysWhoLacks } from './grounds';
import { isResampling, joinsOf, pairsOnPurpose, tablesOf, type WrittenJoin } from './pairing';
import { hasLeadIn } from './remarks';
import { type Act, actAt, callIn, hasReason } from './statements';

const TOPIC = /join|merg|match|combin|pair/i;
/** A smaller share of the rows is only worth a note. */
const MATERIAL = { multiplied: 0.01, lost: 0.05 };

type Fault = Pick<Alarm, 'severity' | 'message' | 'repairs'>;

function multiplied({ left, right, rows, how, manyToMany }: MeasuredJoin): Fault | undefined {
  const matched = left.rows - left.unmatched;
  // One customer has many orders. But when only a few rows repeat, the key was taken to be unique.
  const isLookup = left.repeated > 0 && left.repeated <= matched / 4 && how !== 'right';
  if (!manyToMany && !isLookup) return undefined;
  // A few stray copies in a table that is looked up repeat some rows of the long one.
  const main =
    manyToMany && right.repeated > left.repeated && right.rows > left.rows ? right : left;
  return {
    severity: main.repeated / main.rows < MATERIAL.multiplied ? 'note' : 'high',
    message: `Joining these tables repeats ${partOf(main.repeated, main.rows, 'row')} and leaves ${count(rows, 'row')}, so totals and averages count some of them more than once.`,
    repairs: [
      'Keep one row for each key in the table that is looked up.',
      'Join on all the columns that identify a row.',
      'Make the join fail if a key repeats, with its “validate” option.'
    ]
  };
}

const CHECK_KEYS = 'Check that the keys are spelt and typed the same way in both tables.';

function unmatched(
  { left, right, how, manyToMany }: MeasuredJoin,
  addsColumns: boolean,
  chosenFrom: (side: 0 | 1) => number | undefined,
  isTold: (rows: number) => boolean
): Fault | undefined {
  if (left.rows === 0 || right.rows === 0) return undefined;
  if (left.unmatched === left.rows && how !== 'outer') {
    return {
      severity: 'high',
      message: `None of the ${count(left.rows, 'row')} found a match in the other table, so the join brings in nothing.`,
      repairs: [CHECK_KEYS]
    };
  }
  const [main, other] =
    left.repeated > right.repeated && !manyToMany ? [right, left] : [left, right];
  const share = main.unmatched / main.rows;
  // Joining to a short list, or to nothing but keys, is a way to pick rows.
  const picks = !addsColumns || (share > 0.5 && other.unmatched === 0);
  if (how !== 'inner' || picks || share < MATERIAL.lost) return undefined;
  // The lines of cancelled orders go with those orders, so about as many go as were left out.
  const leftOut = 1 - other.rows / (chosenFrom(other === left ? 0 : 1) ?? other.rows);
  if (share < 2 * leftOut && leftOut < 2 * share) return undefined;
  const told = isTold(main.rows);
  return {
    severity: told ? 'note' : 'high',
    message: `Joining these tables drops ${partOf(main.unmatched, main.rows, 'row')} that have no match, so the results leave them out${told ? '' : ' without saying so'}.`,
    repairs: ['Keep the rows without a match, with a left join.', CHECK_KEYS]
  };
}

/** For each variable that is read, whether it is only ever read in this way. */
const onlyRead = (isSo: (site: Site) => boolean): ((subject: Subject) => Map<string, boolean>) =>
  remembered(({ code }: Subject) => {
    const found = new Map<string, boolean>();
    for (const site of code.flatMap(({ module }) => sitesOf(module, 'name'))) {
      const { node, parent } = site;
      if (parent?.node.kind === 'assign' && parent.node.value !== node) continue;
      found.set(node.id, isSo(site) && found.get(node.id) !== false);
    }
    return found;
  });

const onlyCounted = onlyRead(
  ({ parent }) =>
    calledName(parent?.node) === 'len' ||
    (parent?.node.kind === 'attribute' && parent.node.name === 'shape')
);

/** Whether a chain that starts here lists or counts distinct values, which repeats do not change. */
function endsDistinct({ node, parent }: Site): boolean {
  if (/^n?unique$/.test(calledName(node))) return true;
  const outer = parent?.node;
  const inner = outer?.kind === 'call' ? outer.callee : outer && 'object' in outer && outer.object;
  return inner === node && /^(groupby)?$/.test(calledName(node)) && endsDistinct(parent!);
}

const onlyDistinct = onlyRead(endsDistinct);

/** Of a statement's joins, those that can be the one that was measured. */
function candidatesFor({ keys, validate }: MeasuredJoin, written: WrittenJoin[]): WrittenJoin[] {
  return written.filter(({ call }) => {
    const named = stringsIn(
      argumentOf(call, undefined, 'on') ?? argumentOf(call, undefined, 'left_on')
    );
    const isValidated = argumentOf(call, undefined, 'validate')?.kind === 'constant';
    return (validate || !isValidated) && (!named || !keys || named.includes(keys[0]!));
  });
}

function faultOf(
  subject: Subject,
  join: MeasuredJoin,
  act: Act,
  written: readonly WrittenJoin[]
): Fault | undefined {
  if (join.how === 'cross' || written.some(one => isResampling(one, join))) return undefined;
  const isFlagged = written.some(({ call }) => argumentOf(call, undefined, 'indicator'));
  const frame = act.cell.measured?.frames?.find(({ line }) => line === act.line);
  const isMeant =
    join.validate ||
    written.some(one => pairsOnPurpose(one, join)) ||
    (frame && onlyDistinct(subject).get(frame.name));
  const addsColumns = !frame?.before || frame.added !== undefined;
  // To count the rows that match is to ask how many do.
  const isCount = frame && onlyCounted(subject).get(frame.name);
  const chosenFrom = (side: 0 | 1): number | undefined => {
    const table = tablesOf(written[0]?.call)[side];
    return table && rowsBeforeChoice(subject, act, table);
  };
  // Text that leads in may not expect a loss, unless the cell shows the rows before and after.
  const isTold = (rows: number): boolean =>
    hasLeadIn(subject, act) &&
    [rows, join.rows].every(one => shownBy(act.cell.outputs).plain.includes(one));
  return (
    (isMeant ? undefined : multiplied(join)) ??
    (isFlagged || isCount || hasReason(subject, act, TOPIC) || saysWhoLacks(subject, act)
      ? undefined
      : unmatched(join, addsColumns, chosenFrom, isTold))
  );
}

/** A join in a function is one cause, however often the function is called. */
function measuredAlarms(subject: Subject): Alarm[] {
  const causes = new Map<unknown, Alarm>();
  for (const cell of subject.code) {
    for (const join of cell.measured?.joins ?? []) {
      const act = actAt(cell, join.line);
      // A join that is only looked at changes no result.
      if (!act || (act.statement.kind === 'expression' && !callIn(act, /^(sum|mean|agg|to_\w+)$/)))
        continue;
      const written = candidatesFor(join, joinsOf(subject, act));
      const fault = faultOf(subject, join, act, written);
      const cause = written.length === 1 ? written[0]!.call : join;
      if (!fault || causes.get(cause)?.severity === 'high') continue;
      const { line, keys, left, right } = join;
      const on = keys ? list(keys.map(quote)) : 'the index';
      const evidence = [
        `${count(left.rows, 'row')} were joined to ${count(right.rows, 'row')} on ${on}, which gave ${count(join.rows, 'row')}`,
        `Without a match: ${count(left.unmatched, 'row')} of the first table and ${count(right.unmatched, 'row')} of the second`
      ].map(text => factAt(cell, line, text));
      causes.set(cause, { ...fault, cellId: cell.id, line, evidence });
    }
  }
  return [...causes.values()];
}

const CHECKS = /^(shape|len|height|duplicated|is_unique|nunique|info|count|isna|isnull)$/;
const ONE_PER_KEY =
  /^(groupby|group_by|drop_duplicates|pivot_table|value_counts|unique|DataFrame)$/;

/** The first merge that has not been run, and that nothing around it checks. */
function uncheckedMerge(subject: Subject): Alarm | undefined {
  const isChecked = (cell: CodeCell | undefined): boolean =>
    cell?.facts.operations.some(({ name }) => CHECKS.test(name)) ?? false;
  const isBare = (merge: Operation): boolean =>
    merge.name === 'merge' &&
    merge.kept &&
    (merge.subject?.table ?? merge.imported === 'pandas.merge') &&
    !argument(merge, undefined, 'validate', 'indicator') &&
    // Index to index lays tables side by side.
    !['left_index', 'right_index'].every(side => argument(merge, undefined, side)) &&
    textOf(argument(merge, undefined, 'how')) !== 'cross';

  for (const [position, cell] of subject.code.entries()) {
    const merges = cell.measured ? [] : cell.facts.operations.filter(isBare);
    if (merges.length === 0 || isChecked(cell) || isChecked(subject.code[position + 1])) continue;
    const { held } = scenesOf(subject)[position]!;
    const hasOneRowPerKey = (table: Expression | undefined): boolean => {
      const links = table ? chainOf(table) : [];
      const made = held(links.at(-1))?.value;
      return [...links, ...(made ? chainOf(made) : [])].some(one =>
        ONE_PER_KEY.test(calledName(one))
      );
    };
    const merge = merges.find(({ node }) => !tablesOf(node).some(hasOneRowPerKey));
    if (!merge) continue;
    return {
      severity: 'note',
      cellId: cell.id,
      line: merge.line,
      message:
        'Nothing checks how the rows of these two tables match up, so joining them could repeat or drop rows without anyone noticing.',
      evidence: [factAt(cell, merge.line, 'The rows are not counted after the join')],
      repairs: [
        'Make the join fail if a key repeats, with its “validate” option.',
        'Compare the number of rows before and after.'
      ]
    };
  }
  return undefined;
}

const example = (plans: string): string => `import pandas as pd
orders = pd.DataFrame({'plan': ['basic', 'plus'] * 50, 'amount': range(100)})
plans = pd.DataFrame(${plans}, columns=['plan', 'fee'])
orders = orders.merge(plans, on='plan', how='left')`;

export const suspiciousJoin: Rule = {
  id: 'suspicious-join',
  title: 'A join repeats or drops rows',
  severities: ['high', 'note'],
  sources: ['code', 'run'],
  why: 'A join matches the rows of two tables by a key. A key that appears twice repeats the rows that match it, and one that is missing can drop them. Neither raises an error, and every total afterwards is wrong.',
  firesWhen:
    'A join repeated rows because of duplicate keys, dropped a twentieth or more of the rows, or matched nothing. A loss that a person introduces and counts is a note. Before a run, it is a note on the first merge that nothing checks.',
  quietWhen:
    'Each row is looked up once, most rows have several matches by design, repeats are declared with “validate”, drawn for a bootstrap, narrowed to one match or cut down to a range of time, a loss is explained, or it only picks rows by a list or by a table that was filtered.',
  examples: {
    fires: { run: true, notebook: example(`[('basic', 5), ('plus', 9), ('plus', 12)]`) },
    quiet: { run: true, notebook: example(`[('basic', 5), ('plus', 9)]`) }
  },
  check(subject) {
    const measured = measuredAlarms(subject);
    const unchecked = uncheckedMerge(subject);
    return unchecked ? [...measured, unchecked] : measured;
  }
};
