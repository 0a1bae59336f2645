import type { Fit } from '../../dataflow/flow';
import { columnsAt, isLoad, stringIn } from '../../monitor/rules/code/syntax';
import { gapsBefore } from '../../monitor/rules/data/removals';
import { measuredIn } from '../../monitor/rules/evaluation/places';
import { holds } from '../../monitor/rules/evaluation/recipes';
import { calledName, enclosing, type NodeOf, receiverOf } from '../../monitor/rules/walk';
import type { Subject } from '../../monitor/subject';
import { list, quote } from '../../summary/words';
import {
  type Case,
  insert,
  linesBefore,
  type Patch,
  quotedList,
  refuse,
  type Rewrite
} from './patch';
import { droppedBy, names } from './picks';
import { callsIn, isByPosition, type Line, lineAt, programOf } from './program';

/** A column is given up for the sake of its rows only if it lacks this share of them. */
const PATCHY = 0.1;
/** After these, a column's name no longer tells that the table had it. */
const RENAMES = /^(rename|merge|join|concat|get_dummies|assign|set_axis|pivot\w*|melt|agg)$/;

/** Whether no model can be given this column, nor one that is computed from it. */
function isUnused(subject: Subject, later: readonly Line[], column: string): boolean {
  const { fits } = subject.flow;
  const measured = measuredIn(subject.code, 'fits').filter(({ within }) => !within);
  const widest = Math.max(0, ...measured.filter(fit => fit.predicts).map(fit => fit.columns));
  const fitsOthers =
    fits.length === 0
      ? later.some(line => callsIn(line, /^fit/).length > 0)
      : measured.some(({ columns }) => columns > widest);
  const isDropped = (line: Line): boolean =>
    line.sites.every(site => {
      if (!names({ ...line, sites: [site] }, column)) return true;
      const call = enclosing(site, 'call')?.node;
      return call && calledName(call) === 'drop' && droppedBy(call) !== undefined;
    });
  const lacks = ({ x, y }: Fit): boolean =>
    [x, y ?? x].every(({ columns }) => columns && !holds(columns, column));
  return !fitsOthers && fits.every(lacks) && later.every(isDropped);
}

/** The columns of the loaded table that the later code takes by name, if it takes no others. */
function usedColumns(subject: Subject, later: readonly Line[], table: string): string[] {
  const sides = subject.flow.fits.flatMap(({ x, y }) => [x.columns, y?.columns]);
  if (sides.length === 0 || later.some(line => callsIn(line, RENAMES).length > 0)) refuse();
  const used = new Set<string>();
  const made = new Set<string>();
  for (const line of later) {
    for (const { kind, name, columns = [] } of line.touches) {
      if (kind === 'changes' && name === table && columns.length === 0) refuse();
    }
    const target = line.statement.kind === 'assign' ? line.statement.targets[0] : undefined;
    for (const site of line.sites) {
      if (site.node.kind !== 'name' || site.node.id !== table) continue;
      for (const column of columnsAt(site) ?? []) {
        if (site.parent!.node === target && !used.has(column)) made.add(column);
        if (!made.has(column)) used.add(column);
      }
    }
  }
  for (const columns of sides) {
    if (!columns || columns.rest) refuse();
    for (const name of columns.named) {
      for (const origin of [name, ...(columns.derived.get(name)?.from ?? [])]) {
        if (!columns.derived.has(origin) && !made.has(origin)) used.add(origin);
      }
    }
  }
  return [...used];
}

function withSubset({ cell }: Line, call: NodeOf<'call'>, subset: string): Patch {
  const opening = cell.source.indexOf('(', call.callee.end) + 1;
  return insert(cell, opening, `subset=${subset}${call.keywords.length > 0 ? ', ' : ''}`);
}

/** Keeps the rows whose only gaps are in columns that the later steps can do without. */
export function narrowDropna({ subject, warning, fault }: Case<'removed-rows'>): Rewrite {
  const line = lineAt(subject, warning);
  const { cell, statement } = line;
  const [site, another] = callsIn(line, /^dropna$/);
  const call = site?.node ?? refuse();
  const isPlain = call.keywords.every(
    ({ name, value }) =>
      /^(inplace|ignore_index)$/.test(name ?? '') ||
      (name === 'how' && stringIn(value) === 'any') ||
      (name === 'axis' && value.kind === 'constant' && [0, 'index'].includes(value.value as 0))
  );
  if (another || !isPlain || call.args.length > 0 || 'body' in statement) refuse();
  const frame =
    cell.measured?.frames?.find(one => one.line === statement.line && one.name === fault.table) ??
    refuse();
  const { rows, nulls, columns: width } = frame.before ?? refuse();
  const later = programOf(subject).slice(line.at + 1);
  const table = receiverOf(call)!;
  // A whole table cannot be turned into whole numbers while it has a gap.
  const converts = (one: Line): boolean =>
    callsIn(one, /^astype$/).some(({ node }) => receiverOf(node)?.kind !== 'subscript');
  const keepsGaps = ![line, ...later].some(converts);

  if (table.kind !== 'name') {
    const used = isLoad(table) && keepsGaps ? usedColumns(subject, later, fault.table) : refuse();
    if (used.length >= width) refuse();
    return {
      title: 'Remove only the rows that lack a needed value',
      detail: `A row goes only if it has a gap in ${list(used.map(quote), 6)}, which the later steps use.`,
      patches: [withSubset(line, call, quotedList(cell, used))]
    };
  }

  const gaps = gapsBefore(subject, frame);
  const helps = (columns: readonly string[]): boolean =>
    columns.length > 0 &&
    columns.reduce((left, column) => left - gaps.get(column)!, nulls) < rows - frame.after.rows;
  const candidates = [...gaps.keys()].filter(column => !/^\d+$|^…/.test(column));
  const unused = candidates.filter(column => isUnused(subject, later, column));
  if (keepsGaps && helps(unused)) {
    const subset = `${table.id}.columns.difference(${quotedList(cell, unused)})`;
    return {
      title: 'Remove only the rows that lack a needed value',
      detail: `Keeps the rows whose only gaps are in ${list(unused.map(quote))}, which the later steps do not use.`,
      patches: [withSubset(line, call, subset)]
    };
  }

  const targets = measuredIn(subject.code, 'fits').map(fit => fit.target?.name);
  const patchy = candidates.filter(
    column =>
      gaps.get(column)! > PATCHY * rows &&
      !targets.includes(column) &&
      !programOf(subject).some(one => names(one, column))
  );
  if (!helps(patchy) || later.some(({ sites }) => sites.some(isByPosition))) refuse();
  const columns = `columns=${quotedList(cell, patchy)}`;
  const named = list(patchy.map(quote));
  return {
    title: `Keep the rows, and leave out ${named}`,
    detail: `Most of the rows go because of gaps in ${named}. This keeps them, and the later steps do without ${patchy.length > 1 ? 'those columns' : 'that column'}.`,
    patches: [
      statement.kind === 'expression'
        ? linesBefore(cell, statement, [`${table.id}.drop(${columns}, inplace=True)`])
        : insert(cell, table.end, `.drop(${columns})`)
    ]
  };
}
