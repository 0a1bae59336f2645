import type { Expression } from '../../../dataflow/ast';
import { argument, type Operation } from '../../../dataflow/operations';
import { textOf } from '../../../dataflow/values';
import { count, list, quote } from '../../../summary/words';
import type { MeasuredJoin } from '../../../trace/measurement';
import { factAt } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import type { CodeCell, Subject } from '../../subject';
import { chainOf } from '../code/syntax';
import { scenesOf } from '../code/tables';
import {
  argumentOf,
  calledName,
  codeOf,
  type Node,
  receiverOf,
  remembered,
  rootName,
  sitesOf
} from '../walk';
import { partOf } from './counts';
import { type Act, actAt, callIn, hasReason } from './statements';

const JOINS = /^(merge|join)$/;
const TOPIC = /join|merg|match|combin|pair/i;
/** A smaller share of the rows is only worth a note. */
const MATERIAL = { multiplied: 0.01, lost: 0.05 };

type Fault = Pick<Alarm, 'severity' | 'message' | 'repairs'>;

/** The two tables of `a.merge(b)` or `pd.merge(a, b)`. */
function tablesOf(call: Node | undefined): (Expression | undefined)[] {
  if (call?.kind !== 'call') return [];
  const receiver = receiverOf(call);
  if (receiver && !/^(pd|pandas)$/.test(receiver.kind === 'name' ? receiver.id : '')) {
    return [receiver, argumentOf(call, 0, 'right')];
  }
  return [argumentOf(call, 0, 'left'), argumentOf(call, 1, 'right')];
}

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
  addsColumns: boolean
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
  return {
    severity: 'high',
    message: `Joining these tables drops ${partOf(main.unmatched, main.rows, 'row')} that have no match, so the results leave them out without saying so.`,
    repairs: ['Keep the rows without a match, with a left join.', CHECK_KEYS]
  };
}

/** For each variable that is read, whether only its number of rows ever is. */
const onlyCounted = remembered(({ code }: Subject) => {
  const counted = new Map<string, boolean>();
  for (const { node, parent } of code.flatMap(({ module }) => sitesOf(module, 'name'))) {
    const outer = parent?.node;
    if (outer?.kind === 'assign' && outer.value !== node) continue;
    const counts =
      calledName(outer) === 'len' || (outer?.kind === 'attribute' && outer.name === 'shape');
    counted.set(node.id, counts && counted.get(node.id) !== false);
  }
  return counted;
});

function faultOf(subject: Subject, join: MeasuredJoin, act: Act): Fault | undefined {
  if (join.how === 'cross') return undefined;
  const call = callIn(act, JOINS);
  const [left, right] = tablesOf(call);
  const withItself =
    left && right && codeOf(act.cell.module, left) === codeOf(act.cell.module, right);
  const isFlagged = call?.kind === 'call' && argumentOf(call, undefined, 'indicator');
  const frame = act.cell.measured?.frames?.find(({ line }) => line === act.line);
  const addsColumns = !frame?.before || frame.added !== undefined;
  // To count the rows that match is to ask how many do.
  const isCount = frame && onlyCounted(subject).get(frame.name);
  // Of several matches, the cell goes on to choose one.
  const isNarrowed = sitesOf(act.cell.module, 'call').some(
    ({ node }) =>
      node.line >= act.line &&
      calledName(node) === 'drop_duplicates' &&
      argumentOf(node, 0, 'subset') &&
      (rootName(node) === frame?.name || chainOf(node).includes(call as Expression))
  );
  return (
    (join.validate || withItself || isNarrowed ? undefined : multiplied(join)) ??
    (isFlagged || isCount || hasReason(subject, act, TOPIC)
      ? undefined
      : unmatched(join, addsColumns))
  );
}

function measuredAlarms(subject: Subject, cell: CodeCell): Alarm[] {
  return (cell.measured?.joins ?? []).flatMap(join => {
    const act = actAt(cell, join.line);
    // A join that is only looked at changes no result.
    if (!act || (act.statement.kind === 'expression' && !callIn(act, /^(sum|mean|agg|to_\w+)$/))) {
      return [];
    }
    const fault = faultOf(subject, join, act);
    const { line, keys, left, right } = join;
    const on = keys ? list(keys.map(quote)) : 'the index';
    const evidence = [
      `${count(left.rows, 'row')} were joined to ${count(right.rows, 'row')} on ${on}, which gave ${count(join.rows, 'row')}`,
      `Without a match: ${count(left.unmatched, 'row')} of the first table and ${count(right.unmatched, 'row')} of the second`
    ].map(text => factAt(cell, line, text));
    return fault ? [{ ...fault, cellId: cell.id, line, evidence }] : [];
  });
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
    'A join repeated rows because of duplicate keys, dropped a twentieth or more of the rows, or matched nothing. Before a run, it is a note on the first merge that nothing checks.',
  quietWhen:
    'Each row is looked up once, most rows have several matches by design, repeats are declared with “validate” or narrowed to one match, a loss is explained, or it only picks rows by a list.',
  examples: {
    fires: { run: true, notebook: example(`[('basic', 5), ('plus', 9), ('plus', 12)]`) },
    quiet: { run: true, notebook: example(`[('basic', 5), ('plus', 9)]`) }
  },
  check(subject) {
    const measured = subject.code.flatMap(cell => measuredAlarms(subject, cell));
    const unchecked = uncheckedMerge(subject);
    return unchecked ? [...measured, unchecked] : measured;
  }
};
