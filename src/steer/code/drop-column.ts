import type { Expression } from '../../dataflow/ast';
import { itemsIn, selection } from '../../monitor/rules/code/syntax';
import { holds, isWrite } from '../../monitor/rules/code/variables';
import { columnsSetBy, makingOf } from '../../monitor/rules/evaluation/selection';
import {
  argumentOf,
  calledName,
  enclosing,
  type NodeOf,
  receiverOf,
  rootName,
  type Site
} from '../../monitor/rules/walk';
import type { Subject } from '../../monitor/subject';
import { list, quote } from '../../summary/words';
import { type Case, commentOut, type Patch, refuse, type Rewrite, unlessRefused } from './patch';
import { names, type Pick, Picks } from './picks';
import {
  callsIn,
  columnsIn,
  type Found,
  isByPosition,
  type Line,
  lineAt,
  programOf,
  resolved
} from './program';

const FEEDS = /^(fit|predict\w*|score|decision_function|cross_val\w+|cross_validate)$/;
const TRANSFORMERS = /^(ColumnTransformer|make_column_transformer)$/;
/** The probes' names for an array's column, a numbered one, and one whose name they cut short. */
const UNNAMED = /^(column )?\d+$|^…/;

const inputsOf = (call: NodeOf<'call'>): Expression | undefined =>
  argumentOf(call, calledName(call).startsWith('cross_val') ? 1 : 0, 'X');

const attempt = (picks: Picks, found: Found): Pick | undefined =>
  unlessRefused(() => picks.behind(found));

/** The picks behind all that this model is given, and behind other models of the same table. */
function picksFor(subject: Subject, picks: Picks, training: Line): Pick[] {
  const feeds = callsIn(training, FEEDS).map(({ node }) => node);
  // One of the notebook's functions may do the training.
  const given =
    feeds.length > 0
      ? feeds.flatMap(call => inputsOf(call) ?? [])
      : callsIn(training, /./).flatMap(({ node }) => node.args);
  const own = given
    .flatMap(node => attempt(picks, { line: training, node }) ?? [])
    .filter(({ patches, whole }) => patches.length > 0 && (feeds.length > 0 || !whole));
  if (own.length === 0) refuse();
  const models = new Set([
    ...feeds.map(call => rootName(receiverOf(call))),
    ...training.touches.filter(isWrite).map(({ name }) => name)
  ]);
  const others = programOf(subject).flatMap(line =>
    callsIn(line, FEEDS).flatMap(site => {
      const node = inputsOf(site.node);
      const pick = node && attempt(picks, { line, node });
      const isOwn = line.at >= training.at && models.has(rootName(receiverOf(site.node)) ?? '');
      if (pick) return isOwn || own.some(({ table }) => table === pick.table) ? pick : [];
      // A function's parameter is one side or the other of the split.
      const isSide = enclosing(site, 'function') && own.every(one => one.beforeSplit);
      return isOwn && !isSide ? refuse() : [];
    })
  );
  return [...own, ...others].filter(({ patches }) => patches.length > 0);
}

/** A column transformer fails on a column that it names and is not given. */
function transformerPatches(subject: Subject, picks: Picks): Patch[] {
  return programOf(subject).flatMap(line =>
    callsIn(line, TRANSFORMERS).flatMap(({ node }) => {
      const listed =
        calledName(node) === 'ColumnTransformer' && argumentOf(node, 0, 'transformers');
      const steps = listed ? resolved(subject, { line, node: listed }) : undefined;
      return (steps ? itemsIn(steps.node) : node.args).flatMap(step => {
        const columns = resolved(subject, {
          line: steps?.line ?? line,
          node: itemsIn(step).at(-1)!
        });
        if (step.kind !== 'tuple') refuse();
        // A choice by type adapts to the table, if it is made after the columns have gone.
        const isByType = columns.line.sites.some(one => /select/.test(calledName(one.node)));
        return isByType ? [] : picks.removeFrom(columns);
      });
    })
  );
}

/** Mends the later statements that ask the inputs for these columns, or refuses. */
function laterPatches(
  subject: Subject,
  columns: readonly string[],
  picks: Picks,
  chosen: readonly Pick[]
): Patch[] {
  const narrowed = new Set<string | undefined>();
  const patches: Patch[] = [];
  for (const line of programOf(subject)) {
    const reads = [...line.touches, ...line.later].some(({ name }) => narrowed.has(name));
    const isPick = chosen.some(pick => pick.line === line);
    if (reads && !isPick) {
      const settled: Expression[] = [];
      for (const site of line.sites) {
        const { node } = site;
        const isNarrowed = narrowed.has(rootName(node));
        if (isNarrowed && isByPosition(site)) refuse();
        // The table's own list of columns would no longer match the model's.
        const isTables = chosen.some(({ table }) => table === rootName(node));
        if (node.kind === 'attribute' && node.name === 'columns' && isTables && !isNarrowed)
          refuse();
        const index = selection(node)?.index;
        const named = index && columnsIn(subject, { line, node: index });
        if (!index || !named?.some(name => columns.includes(name))) continue;
        if (isNarrowed) patches.push(...picks.removeFrom({ line, node: index }));
        settled.push(index);
      }
      const sites = line.sites.filter(({ node }) => !settled.some(index => holds(index, node)));
      const isNamed = columns.some(column => names({ ...line, sites }, column));
      if (isNamed && callsIn(line, TRANSFORMERS).length === 0) refuse();
    }
    if (!reads && !isPick) continue;
    for (const { name } of line.touches.filter(isWrite)) narrowed.add(name);
  }
  return patches;
}

/** Leaves the columns out where the inputs are picked. The table itself keeps them. */
function unpicked(subject: Subject, columns: readonly string[], training: Line): Patch[] {
  const picks = new Picks(subject, columns);
  const chosen = picksFor(subject, picks, training);
  return [
    ...chosen.flatMap(({ patches }) => patches),
    ...transformerPatches(subject, picks),
    ...laterPatches(subject, columns, picks, chosen)
  ];
}

/** Switches off the statement that makes a column, if no other code knows of the column. */
function unmade(subject: Subject, column: string): Patch {
  const program = programOf(subject);
  const sets = ({ statement }: Line): string[] =>
    statement.kind === 'assign' ? columnsSetBy(statement) : [];
  const [line, other] = program.filter(one => names(one, column) || sets(one).includes(column));
  if (other || line?.statement.kind !== 'assign' || sets(line).join() !== column) refuse();
  const { cell, statement, at } = line;
  const [target, second] = statement.targets;
  const table = receiverOf(statement.value);
  const addsOnly = target!.kind !== 'name' || (table?.kind === 'name' && table.id === target!.id);
  const frames = cell.measured?.frames ?? [];
  const isNew = !cell.measured || frames.some(({ added }) => added?.includes(column));
  const countsColumns = (one: Line): boolean =>
    one.sites.some(site => isByPosition(site) || (site.node.kind === 'list' && isFed(site)));
  if (second || !addsOnly || !isNew || program.slice(at).some(countsColumns)) refuse();
  return commentOut(cell, statement);
}

/** Whether a node is what a model is given. */
const isFed = ({ parent }: Site): boolean => FEEDS.test(calledName(parent?.node));

export function dropColumn({ subject, fault }: Case<'leaking-columns'>): Rewrite {
  // Where a computed input and an honest one give the answer away together, the first is at fault.
  const made = fault.columns.filter(column => makingOf(subject, fault.training, [column]));
  const columns = made.length > 0 ? made : fault.columns;
  if (columns.some(column => UNNAMED.test(column))) refuse();
  const named = list(columns.map(quote));
  return {
    title: `Leave out ${named}`,
    detail: `Trains the model again without ${named}. The score will probably fall, and be closer to what new cases would give.`,
    patches:
      unlessRefused(() => unpicked(subject, columns, lineAt(subject, fault.training))) ??
      columns.map(column => unmade(subject, column))
  };
}
