// Tells a join that pairs rows on purpose from one that repeats them by mistake.
import type { Expression, Module } from '../../../dataflow/ast';
import type { MeasuredJoin } from '../../../trace/measurement';
import type { Subject } from '../../subject';
import { chainOf, selection, stringIn } from '../code/syntax';
import {
  allSites,
  argumentOf,
  calledName,
  codeOf,
  enclosing,
  type Node,
  type NodeOf,
  nodesIn,
  receiverOf,
  rootName,
  sitesOf
} from '../walk';
import type { Act } from './statements';

/** A join as it is written, which may be in a function of an earlier cell. */
export interface WrittenJoin {
  readonly module: Module;
  readonly call: NodeOf<'call'>;
  /** The variable that takes its result. */
  readonly name?: string;
  /** The loop or function that it is in. */
  readonly block?: Node;
  /** The rest of its function, or else of its cell and the next two. */
  readonly sequel: readonly { readonly module: Module; readonly node: Node }[];
}

const JOINS = /^(merge|join)$/;

/** The joins that a statement makes. */
export function joinsOf({ code }: Subject, act: Act): WrittenJoin[] {
  const upToAct = code.slice(0, code.indexOf(act.cell) + 1);
  return act.operations.flatMap(({ name, node, code: text }) => {
    if (!node || !JOINS.test(name)) return [];
    const at = upToAct.findLastIndex(({ module }) => codeOf(module, node) === text);
    const module = code[at]?.module;
    const site =
      module &&
      sitesOf(module, 'call').find(
        one => one.node.start === node.start && one.node.end === node.end
      );
    if (!site) return [];
    const [statement, scope] = [enclosing(site, 'assign')?.node, enclosing(site, 'function')?.node];
    const after = (
      from: Module | undefined,
      start: number,
      end = Infinity
    ): WrittenJoin['sequel'] =>
      (from ? allSites(from) : [])
        .filter(one => one.node.start >= start && one.node.end <= end)
        .map(one => ({ module: from!, node: one.node }));
    const sequel = [
      ...after(module, node.start, scope?.end),
      ...(scope ? [] : code.slice(at + 1, at + 3)).flatMap(next => after(next.module, 0))
    ];
    const block = enclosing(site, 'for', 'comprehension', 'function')?.node;
    return [{ module, call: site.node, name: rootName(statement?.targets[0]), block, sequel }];
  });
}

/** The two tables of `a.merge(b)` or `pd.merge(a, b)`. */
export function tablesOf(call: Node | undefined): (Expression | undefined)[] {
  if (call?.kind !== 'call') return [];
  const receiver = receiverOf(call);
  if (receiver && !/^(pd|pandas)$/.test(receiver.kind === 'name' ? receiver.id : '')) {
    return [receiver, argumentOf(call, 0, 'right')];
  }
  return [argumentOf(call, 0, 'left'), argumentOf(call, 1, 'right')];
}

const isFrom = ({ name, call }: WrittenJoin, node: NodeOf<'call'>): boolean =>
  (name !== undefined && rootName(node) === name) || chainOf(node).includes(call);

function isWithItself({ module, call }: WrittenJoin): boolean {
  const [left, right] = tablesOf(call);
  if (!left || !right) return false;
  // To name the two sides is to expect rows of the same kind on both.
  const isNamed = rootName(left) === rootName(right) && argumentOf(call, undefined, 'suffixes');
  return Boolean(isNamed) || codeOf(module, left) === codeOf(module, right);
}

/** `sample(replace=True)`, or a table of nothing but keys that are drawn at random. */
function isDraw(node: Node): boolean {
  if (node.kind !== 'call') return false;
  const replace = argumentOf(node, undefined, 'replace');
  if (replace?.kind === 'constant') return replace.value === true;
  const [data] = /^(DataFrame|Series)$/.test(calledName(node)) ? node.args : [];
  const columns = data?.kind === 'dict' ? data.entries.map(({ value }) => value) : [data];
  return columns.length === 1 && /^(choices?|integers|randint)$/.test(calledName(columns[0]));
}

/** A bootstrap of whole groups takes a group's rows as often as its key was drawn, or never. */
export function isResampling({ call, block }: WrittenJoin, { left, right }: MeasuredJoin): boolean {
  if (!block) return false;
  return tablesOf(call).some((table, side) => {
    const drawn = side === 0 ? left : right;
    // A stray copy in a table that is looked up repeats only a few of the drawn rows.
    if (!table || drawn.repeated <= drawn.rows / 2) return false;
    const values = nodesIn(block).flatMap(node =>
      node.kind === 'assign' && rootName(node.targets[0]) === rootName(table) ? node.value : []
    );
    return nodesIn(table, ...values).some(isDraw);
  });
}

/** Of several matches, the code goes on to choose one. */
const isNarrowed = (join: WrittenJoin): boolean =>
  join.sequel.some(
    ({ node }) =>
      node.kind === 'call' &&
      calledName(node) === 'drop_duplicates' &&
      argumentOf(node, 0, 'subset') &&
      isFrom(join, node)
  );

/** How many of a table's columns the code reads, as `table.column` or `table['column']`. */
function columnCount(code: Node, table: string | undefined): number {
  const columns = nodesIn(code).flatMap(node => {
    const taken = selection(node);
    const [from, column] =
      node.kind === 'attribute' ? [node.object, node.name] : [taken?.table, stringIn(taken?.index)];
    return from?.kind === 'name' && from.id === table && column !== 'loc' ? (column ?? []) : [];
  });
  return new Set(columns).size;
}

const ORDERS = /^([<>]=?|between|[lg][te])$/;
const ORDERED_COLUMNS = /(?<![@\w])[a-z_`][\w`]*\s*[<>]=?\s*[a-z_`]/i;
const OF_TIME = /date|time|_at\b|start|_end\b|valid|until|\.dt\b/i;

/** The differences that this code reads from variables, as after `wait = df.end - df.start`. */
function spansIn({ sequel }: WrittenJoin, code: Node): Node[] {
  const names = nodesIn(code).flatMap(node => (node.kind === 'name' ? node.id : []));
  return sequel.flatMap(({ node }) => {
    if (node.kind !== 'assign' || node.value.kind !== 'binary' || node.value.operator !== '-')
      return [];
    const [target] = node.targets;
    return target?.kind === 'name' && names.includes(target.id) ? node.value : [];
  });
}

/** The code that sets two of the result's columns in order. With `spans`, the time between two counts. */
function orderings(join: WrittenJoin, spans: boolean): string[] {
  return join.sequel.flatMap(({ module, node }) => {
    const isQuery =
      node.kind === 'call' &&
      calledName(node) === 'query' &&
      isFrom(join, node) &&
      ORDERED_COLUMNS.test(stringIn(node.args[0]) ?? '');
    const orders =
      node.kind === 'compare'
        ? node.operators.some(operator => ORDERS.test(operator))
        : node.kind === 'attribute'
          ? spans && node.name === 'dt' && node.object.kind === 'binary'
          : ORDERS.test(calledName(node));
    const isOfTwo = (part: Node): boolean => columnCount(part, join.name) > 1;
    return isQuery || (orders && [node, ...spansIn(join, node)].some(isOfTwo))
      ? codeOf(module, node)
      : [];
  });
}

const isMostRows = ({ left, right }: MeasuredJoin): boolean =>
  [left, right].every(side => side.repeated > (side.rows - side.unmatched) / 2);

/** Each row is paired with its candidates, and the best of them is taken. */
const takesBest = (join: WrittenJoin, measured: MeasuredJoin): boolean =>
  isMostRows(measured) &&
  join.sequel.some(
    ({ node }) =>
      node.kind === 'call' &&
      /^idxm(in|ax)$/.test(calledName(node)) &&
      calledName(chainOf(node).at(-2)) === 'groupby' &&
      !chainOf(node)
        .slice(1, -2)
        .some(link => link.kind === 'call') &&
      isFrom(join, node)
  );

/**
 * pandas has no join on a range. So rows are paired by an entity, and the pairs are then cut down to
 * the earlier events, or the price that held on the day. Where few rows repeat, a comparison of two
 * amounts, or the time between two dates, is more likely about something else.
 */
function isOnRange(join: WrittenJoin, measured: MeasuredJoin): boolean {
  const isMost = isMostRows(measured);
  return orderings(join, isMost).some(code => isMost || OF_TIME.test(code));
}

export const pairsOnPurpose = (join: WrittenJoin, measured: MeasuredJoin): boolean =>
  isWithItself(join) || isNarrowed(join) || takesBest(join, measured) || isOnRange(join, measured);
