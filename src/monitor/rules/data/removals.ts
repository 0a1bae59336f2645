import type { Expression } from '../../../dataflow/ast';
import type { MeasuredFrame } from '../../../trace/measurement';
import type { CodeCell, Subject } from '../../subject';
import { numberIn, selection, stringIn } from '../code/syntax';
import { positionOf } from '../evaluation/places';
import { argumentOf, calledName, type Node, type NodeOf, nodesIn, remembered } from '../walk';
import { type Act, actAt, callIn, usesOf } from './statements';

/** A statement that took rows out of the table that the analysis goes on with. */
export interface Removal {
  readonly act: Act;
  readonly frame: MeasuredFrame;
  readonly rowsBefore: number;
}

export const DROPS = /^(dropna|drop_nulls|drop_duplicates|drop|query|filter|remove)$/;
const RESHAPES =
  /^(merge|join|concat|pivot\w*|crosstab|melt|resample|agg|aggregate|value_counts|nlargest|nsmallest|unique|corr|diff|shift|rolling|pct_change)$/;
const SAMPLES = /^(rand|random|randint|uniform|choice|permutation|arange|range|argsort)$/;
const SIDE =
  /train|test|(?<![a-z])(val|dev|eval)(?![a-z])|(?<!in)valid(ation|_?(df|set|data)|$)|hold|fold/i;

const CONDITION = /^(compare|unary|binary|call)$/;

const rowsOf = (index: Expression): Expression =>
  index.kind === 'tuple' ? (index.items[0] ?? index) : index;

/** The conditions by which a statement picks rows. */
export function conditionsIn(nodes: readonly Node[]): Expression[] {
  return nodes.flatMap(node => {
    if (node.kind !== 'subscript') return [];
    const rows = rowsOf(node.index);
    const isMask = rows.kind === 'name' && /mask|keep|filter|cond|outlier|ok$|^is_/i.test(rows.id);
    return isMask || CONDITION.test(rows.kind) ? [rows] : [];
  });
}

/** pandas' `filter` takes names of columns instead. */
const isPolarsFilter = (node: Node): boolean =>
  node.kind === 'call' && calledName(node) === 'filter' && CONDITION.test(node.args[0]?.kind ?? '');

/** Whether this code chooses rows by a condition, unlike dropping those with gaps or copies. */
export const choosesRows = (nodes: readonly Node[]): boolean =>
  conditionsIn(nodes).length > 0 ||
  nodes.some(node => calledName(node) === 'query' || isPolarsFilter(node));

/** `age`, for `df.age` or `df['age']`. */
export const columnOf = (node: Node): string | undefined =>
  node.kind === 'attribute' ? node.name : stringIn(selection(node)?.index);

const TIMES = /^(Timestamp|Timedelta|DateOffset|timedelta|datetime|date)$/;

/** A date that is written out, or reckoned from another. */
const isDate = (node: Node): boolean =>
  /^\d{4}-\d\d\b/.test(stringIn(node) ?? '') ||
  (node.kind === 'binary' && nodesIn(node).some(part => TIMES.test(calledName(part)))) ||
  /^(Timestamp|datetime|date)$/.test(calledName(node));

const DATE_COLUMN = /(^|[ _])(date|datetime|timestamp|DATE)$|Date$|_at$/;

/** A date column against a limit. Two columns against each other test whether a row makes sense. */
const limitsDate = ({ operands: [column, limit] }: NodeOf<'compare'>): boolean =>
  DATE_COLUMN.test(columnOf(column!) ?? '') && columnOf(limit!) === undefined;

const namesGroup = (node: Node): boolean =>
  node.kind === 'binary'
    ? node.operator === '&' && [node.left, node.right].some(namesGroup)
    : node.kind === 'compare' && node.operators[0] === '==' && !!stringIn(node.operands[1]);

/** `country == 'UK'` or `day >= '2016-01'` says what the analysis is about, which needs no other reason. */
function namesScope(node: Node): boolean {
  if (node.kind === 'binary') {
    const sides = [node.left, node.right];
    // What a further condition takes from one group cannot be told from the size of the group.
    return sides.every(namesScope) || (node.operator === '&' && sides.some(namesGroup));
  }
  if (node.kind === 'compare')
    return node.operators[0] === '==' || node.operands.some(isDate) || limitsDate(node);
  if (node.kind === 'call' && /^(query|filter)$/.test(calledName(node)) && node.args[0]) {
    const text = stringIn(node.args[0]);
    return text === undefined ? namesScope(node.args[0]) : !/[<>~]|!=|\bnot\b/.test(text);
  }
  if (node.kind === 'call' && /^(is_)?between$/.test(calledName(node)))
    return node.args.some(isDate);
  return /^(isin|is_in|eq|contains|startswith)$/.test(calledName(node));
}

function dropsColumns(call: NodeOf<'call'>): boolean {
  const axis = argumentOf(call, 1, 'axis');
  if (axis) return numberIn(axis) === 1 || stringIn(axis) === 'columns';
  return argumentOf(call, undefined, 'columns') !== undefined;
}

function removesRows(act: Act): boolean {
  const grouped = callIn(act, /^group_?by$/) && !callIn(act, /^(transform|filter|over)$/);
  if (grouped || callIn(act, RESHAPES) || callIn(act, SAMPLES)) return false;
  const drops = act.nodes.filter(node => {
    // Rows that are the same in every column, or empty in every column, lose nothing.
    if (node.kind === 'call' && calledName(node) === 'drop_duplicates') {
      return argumentOf(node, 0, 'subset') !== undefined;
    }
    if (node.kind === 'call' && stringIn(argumentOf(node, undefined, 'how')) === 'all') {
      return argumentOf(node, undefined, 'subset') !== undefined;
    }
    const ofColumns = node.kind === 'call' && calledName(node) === 'drop' && dropsColumns(node);
    return DROPS.test(calledName(node)) && !ofColumns;
  });
  const conditions = conditionsIn(act.nodes);
  const filters = conditions.length === 0 && act.operations.some(({ kind }) => kind === 'filter');
  return filters || [...drops, ...conditions].some(node => !namesScope(node));
}

/** The sizes of the parts that were taken from each table. */
const partsOf = remembered(({ code }: Subject) => {
  const parts = new Map<string, Map<number, Set<string>>>();
  for (const { name, from, before, after } of code.flatMap(cell => cell.measured?.frames ?? [])) {
    const sizes = parts.get(`${from} ${before?.rows}`) ?? new Map<number, Set<string>>();
    sizes.set(after.rows, (sizes.get(after.rows) ?? new Set<string>()).add(name));
    parts.set(`${from} ${before?.rows}`, sizes);
  }
  return parts;
});

function isSideOfSplit(subject: Subject, { name, from, before, after }: MeasuredFrame): boolean {
  const parts = partsOf(subject).get(`${from} ${before!.rows}`) ?? new Map<number, Set<string>>();
  const rest = before!.rows - after.rows;
  const isNamedSide = SIDE.test(name) && !SIDE.test(from ?? name);
  // A table that loses the rows which were set aside as outliers has still lost them.
  const isOtherSide = (other: string): boolean =>
    other !== name && (name !== from || SIDE.test(other));
  const sidesOf = (rows: number): string[] => [...(parts.get(rows) ?? [])].filter(isOtherSide);
  const isOneOfThree = [...parts.keys()].some(
    rows =>
      rows > 0 && sidesOf(rows).some(second => sidesOf(rest - rows).some(third => third !== second))
  );
  return isNamedSide || sidesOf(rest).length > 0 || isOneOfThree;
}

/** The variables that hold a table as it was loaded or made, or all of its rows. */
const wholeTables = remembered(({ code }: Subject) => {
  const whole = new Set<string>();
  const found = new Set<MeasuredFrame>();
  for (const frame of code.flatMap(cell => cell.measured?.frames ?? [])) {
    const { name, from, before, after } = frame;
    const isCopy = before?.rows === after.rows && after.columns >= before.columns;
    if (from === undefined || (isCopy && whole.has(from))) whole.add(name);
    else if (from !== name) whole.delete(name);
    if (whole.has(name)) found.add(frame);
  }
  return found;
});

/** A part that is only plotted or looked at takes nothing away from the analysis. */
function carriesOn(subject: Subject, act: Act, frame: MeasuredFrame): boolean {
  const { name, from = name } = frame;
  const { trains, lastRead } = usesOf(subject);
  // Rows that are made unique by a key and set apart are a table to look things up in.
  if (name !== from && callIn(act, /^drop_duplicates$/)) return false;
  if (trains.get(act.statement)?.has(name)) return true;
  if (name === from) return wholeTables(subject).has(frame);
  const position = positionOf(subject, { cellId: act.cell.id, line: act.line });
  const cleans = callIn(act, /^(dropna|drop_nulls)$/) !== undefined || /clean|filter/i.test(name);
  return cleans && (lastRead.get(name) ?? 0) > position && (lastRead.get(from) ?? 0) <= position;
}

/** The empty cells of each column, as last measured in the table that goes into `removal`. */
export function gapsBefore(subject: Subject, removal: MeasuredFrame): Map<string, number> {
  const tables = new Map<string | undefined, Map<string, number>>();
  for (const frame of subject.code.flatMap(cell => cell.measured?.frames ?? [])) {
    if (frame === removal) break;
    const { name, from, before, after, added = [], dropped = [], gaps = [] } = frame;
    // A measurement lists only the first few columns that went.
    const isKnown = before?.columns === after.columns - added.length + dropped.length;
    const kept = [...((isKnown && tables.get(from)) || [])]
      .filter(([column]) => !dropped.includes(column))
      .map(([column, count]) => [column, (count * after.rows) / before!.rows] as const);
    tables.set(name, new Map([...kept, ...gaps.map(gap => [gap.column, gap.count] as const)]));
  }
  return tables.get(removal.from) ?? new Map();
}

export function removalsIn(subject: Subject, cell: CodeCell): Removal[] {
  return (cell.measured?.frames ?? []).flatMap(frame => {
    const act = frame.subset && frame.before && actAt(cell, frame.line, frame.name);
    if (!act || !removesRows(act) || isSideOfSplit(subject, frame)) return [];
    return carriesOn(subject, act, frame) ? [{ act, frame, rowsBefore: frame.before!.rows }] : [];
  });
}
