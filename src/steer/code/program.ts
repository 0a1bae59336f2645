import type { Expression } from '../../dataflow/ast';
import { itemsIn, stringIn } from '../../monitor/rules/code/syntax';
import { holds, type Step, stepsOf } from '../../monitor/rules/code/variables';
import type { Spot } from '../../monitor/rules/evaluation/places';
import { allSites, calledName, type NodeOf, remembered, type Site } from '../../monitor/rules/walk';
import type { CodeCell, Subject } from '../../monitor/subject';
import { refuse } from './patch';

/** A statement at the top of a cell, with its position among all of the notebook's. */
export interface Line extends Step {
  readonly cell: CodeCell;
  readonly at: number;
  readonly sites: readonly Site[];
}

/** An expression, and the statement in which it is worked out. */
export interface Found {
  readonly line: Line;
  readonly node: Expression;
}

export const programOf = remembered(({ code }: Subject): readonly Line[] =>
  code
    .flatMap(cell =>
      stepsOf(cell.module).map(step => ({
        ...step,
        cell,
        sites: allSites(cell.module).filter(({ node }) => holds(step.statement, node))
      }))
    )
    .map((line, at) => ({ ...line, at }))
);

export const lineAt = (subject: Subject, { cellId, line }: Spot): Line =>
  programOf(subject).findLast(one => one.cell.id === cellId && one.statement.line <= line) ??
  refuse();

export const callsIn = ({ sites }: Line, name: RegExp): Site<NodeOf<'call'>>[] =>
  sites.filter(
    (site): site is Site<NodeOf<'call'>> =>
      site.node.kind === 'call' && name.test(calledName(site.node))
  );

/** The last statement before this one that sets a variable or changes it in place. */
export const lastWrite = (subject: Subject, name: string, before: Line): Line | undefined =>
  programOf(subject).findLast(
    ({ at, touches }) =>
      at < before.at &&
      touches.some(one => one.name === name && (one.kind === 'binds' || one.kind === 'changes'))
  );

export const isSplit = (node: Expression): node is Expression & NodeOf<'call'> =>
  calledName(node) === 'train_test_split';

/** What a statement plainly sets a variable to. For a side of a split, that is what was split. */
export function valueSet({ statement }: Line, name: string): Expression | undefined {
  if (statement.kind !== 'assign' || statement.targets.length > 1) return undefined;
  const { value } = statement;
  const targets = itemsIn(statement.targets[0]!);
  const at = targets.findIndex(target => target.kind === 'name' && target.id === name);
  if (at < 0 || targets.length === 1) return at < 0 ? undefined : value;
  if (isSplit(value)) return value.args[Math.floor(at / 2)];
  return value.kind === 'tuple' && value.items.length === targets.length
    ? value.items[at]
    : undefined;
}

/** The expression that a variable stands for, if nothing has changed it since. Else the node itself. */
export function resolved(subject: Subject, found: Found): Found {
  if (found.node.kind !== 'name') return found;
  const line = lastWrite(subject, found.node.id, found.line);
  const node = line && valueSet(line, found.node.id);
  return node ? resolved(subject, { line, node }) : found;
}

/** The terms of a sum of lists, such as `numeric + ["age"]`. */
export function termsOf(subject: Subject, found: Found): Found[] {
  const { line, node } = resolved(subject, found);
  if (node.kind !== 'binary' || node.operator !== '+') return [{ line, node }];
  return [node.left, node.right].flatMap(part => termsOf(subject, { line, node: part }));
}

/** The columns that an expression names, if the code spells all of them out. */
export function columnsIn(subject: Subject, found: Found): string[] | undefined {
  const names = termsOf(subject, found).flatMap(({ line, node }) =>
    itemsIn(node).map(item => stringIn(resolved(subject, { line, node: item }).node))
  );
  return names.every(name => name !== undefined) ? names : undefined;
}

/** Whether a node takes columns by their position, which shifts when one goes. */
export function isByPosition({ node }: Site): boolean {
  if (node.kind !== 'subscript' || node.index.kind !== 'tuple') return false;
  const { object } = node;
  // The columns of a model's answers are its classes.
  if (/proba|pred|score/i.test(object.kind === 'name' ? object.id : calledName(object)))
    return false;
  return !(object.kind === 'attribute' && /^(loc|at)$/.test(object.name));
}

/** A name for a new variable that the notebook has nowhere. */
export function freshName({ code }: Subject, wish: string, taken: readonly string[] = []): string {
  const words = new Set([...taken, ...code.flatMap(({ source }) => source.split(/\W+/))]);
  let name = wish;
  for (let number = 2; words.has(name); number++) name = `${wish}_${number}`;
  return name;
}
