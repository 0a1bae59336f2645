import type { Expression } from '../../dataflow/ast';
import { itemsIn, selection } from '../../monitor/rules/code/syntax';
import { isRead, type Touch } from '../../monitor/rules/code/variables';
import { calledName, codeOf, receiverOf, rootName } from '../../monitor/rules/walk';
import type { Subject } from '../../monitor/subject';
import { type Learning, learningIn } from './learning';
import {
  type Case,
  linesAfter,
  type Patch,
  refuse,
  removeStatement,
  replace,
  type Rewrite
} from './patch';
import { droppedBy } from './picks';
import {
  callsIn,
  columnsIn,
  freshName,
  isSplit,
  lastWrite,
  type Line,
  lineAt,
  programOf,
  valueSet
} from './program';

/** `scaler.fit_transform(X_test)` becomes `scaler.transform(X_test)`. */
function reuse(subject: Subject, line: Line): Patch {
  const [site, another] = callsIn(line, /^fit_transform$/).toReversed();
  const call = site?.node ?? refuse();
  const step = receiverOf(call);
  if (step?.kind !== 'name' || call.args.length !== 1 || call.keywords.length > 0) refuse();
  // One object that is fitted in turn to several columns remembers only the last.
  const fitted = another ? line : (lastWrite(subject, step.id, line) ?? refuse());
  const fits = callsIn(fitted, /^fit(_transform)?$/).filter(({ node }) => node !== call);
  const shape = (data: Expression | undefined, where: Line): string =>
    data?.kind === 'subscript' ? codeOf(where.cell.module, data.index) : '';
  const [first] = fits;
  const isFlat = [line, fitted].every(({ statement }) => !('body' in statement));
  if (!isFlat || fits.length !== 1 || rootName(first!.node.args[0]) === rootName(call.args[0]))
    refuse();
  if (shape(first!.node.args[0], fitted) !== shape(call.args[0], line)) refuse();
  const { end } = call.callee;
  return { cell: line.cell, start: end - 'fit_transform'.length, end, text: 'transform' };
}

interface Picked {
  /** The statement and its variable, if the pick is given a name. */
  readonly sets?: readonly [Line, string];
  keeps(column: string): boolean;
}

/** The table that a statement picks columns from, and whether it keeps a column. */
function pickIn(
  subject: Subject,
  line: Line,
  value: Expression
): { table: Expression | undefined; keeps(column: string): boolean } {
  const dropped = value.kind === 'call' && calledName(value) === 'drop' && droppedBy(value);
  const node = dropped || (selection(value)?.index ?? refuse());
  const named = columnsIn(subject, { line, node }) ?? refuse();
  const table = dropped ? receiverOf(value) : selection(value)!.table;
  return { table, keeps: column => named.includes(column) === !dropped };
}

/** The steps from the first early one to the split, in order, with the picks between them. */
function stepsBefore(
  subject: Subject,
  split: Line,
  data: Expression,
  early: readonly Line[]
): { steps: Learning[]; picks: Picked[] } {
  const steps: Learning[] = [];
  const picks: Picked[] = [];
  let [line, node]: [Line, Expression | undefined] = [split, data];
  while (!early.every(one => steps.some(step => step.line === one))) {
    if (node && node.kind !== 'name') {
      const pick = pickIn(subject, line, node);
      picks.push({ keeps: pick.keeps });
      node = pick.table;
    }
    const name: string = node?.kind === 'name' ? node.id : refuse();
    line = lastWrite(subject, name, line) ?? refuse();
    const step = learningIn(subject, line);
    if (step) {
      const survives = picks.every(({ keeps }) => step.columns?.every(keeps));
      steps.unshift(survives ? step : refuse());
      node = step.data;
    } else {
      const pick = pickIn(subject, line, valueSet(line, name) ?? refuse());
      picks.push({ sets: [line, name], keeps: pick.keeps });
      node = pick.table;
    }
  }
  return { steps, picks };
}

/** Refuses if any other code counts on a step having been done where it was. */
function checkReaders(
  subject: Subject,
  step: Learning,
  split: Line,
  chain: ReadonlyMap<Line, string>
): void {
  const changed = new Set([step.target]);
  for (const line of programOf(subject).slice(step.line.at + 1)) {
    const touches = [...line.touches, ...line.later];
    const disturbs = (one: Touch): boolean =>
      one.name === step.fitted || (step.needs.includes(one.name) && !isRead(one));
    if (line.at < split.at && touches.some(disturbs)) refuse();
    const next = chain.get(line);
    if (next) changed.add(next);
    if (next !== undefined) continue;
    const isLook =
      line.statement.kind === 'expression' &&
      callsIn(line, /fit|pred|score|cross_val|^to_/).length === 0;
    for (const { node, parent } of line.sites) {
      if (node.kind !== 'name' || !changed.has(node.id)) continue;
      if (
        line.touches.every(one => one.name !== node.id || one.kind === 'binds') &&
        line.later.length === 0
      )
        continue;
      const outer = parent!.node;
      const index = selection(outer)?.index;
      const named = index && columnsIn(subject, { line, node: index });
      const isLayout = outer.kind === 'attribute' && /^(columns|shape|index)$/.test(outer.name);
      const isApart = named?.every(column => !step.columns?.includes(column));
      if (!step.columns || !(isLook || isLayout || isApart)) refuse();
    }
    for (const { kind, name } of line.touches) if (kind === 'binds') changed.delete(name);
  }
}

/** Moves the steps to just after the split, where they learn from its training side. */
function afterSplit(subject: Subject, early: readonly Line[]): Patch[] {
  const later = programOf(subject).slice(Math.max(...early.map(({ at }) => at)));
  const split = later.find(line => callsIn(line, /^train_test_split$/).length > 0) ?? refuse();
  const { statement, cell } = split;
  if (statement.kind !== 'assign' || !isSplit(statement.value)) refuse();
  const [data = refuse(), answers] = statement.value.args;
  const [train, test, trainAnswers] = itemsIn(statement.targets[0]!).map(side =>
    side.kind === 'name' ? side.id : refuse()
  );
  if (!train || !test) refuse();
  const { steps, picks } = stepsBefore(subject, split, data, early);
  const chain = new Map([
    ...steps.map(({ line, target }) => [line, target] as const),
    ...picks.flatMap(({ sets }) => (sets ? [sets] : [])),
    [split, ''] as const
  ]);
  const taken: string[] = [];
  const fresh = (wish: string): string => taken[taken.push(freshName(subject, wish, taken)) - 1]!;
  const lines = steps.flatMap(step => {
    checkReaders(subject, step, split, chain);
    const isSame = answers && step.answers === codeOf(cell.module, answers);
    if (step.answers && !isSame) refuse();
    return step.lines({ train, test, answers: trainAnswers, fresh });
  });
  if (steps[0]!.columns) lines.unshift(`${train}, ${test} = ${train}.copy(), ${test}.copy()`);
  const removals = steps.map(({ line, target, data: given, value }) =>
    given.kind === 'name' && given.id === target
      ? removeStatement(line.cell, line.statement)
      : replace(line.cell, value, codeOf(line.cell.module, given))
  );
  return [...removals, linesAfter(cell, statement, lines)];
}

export function fitOnTraining({ subject, fault }: Case<'early-fit'>): Rewrite {
  const early = [...new Set(fault.lessons.map(spot => lineAt(subject, spot)))];
  return {
    title: 'Learn from the training rows only',
    detail: fault.apart
      ? 'Prepares the test rows with what was learnt from the training rows, as new data would be.'
      : 'Moves this preparation to after the split. It learns from the training rows, and is then applied to the test rows.',
    patches: fault.apart ? early.map(line => reuse(subject, line)) : afterSplit(subject, early)
  };
}
