import type { Operation } from '../../../dataflow/operations';
import { textsOf } from '../../../dataflow/values';
import type { CodeCell, Subject } from '../../subject';
import { stringIn, stringsIn } from '../code/syntax';
import { holds, isRead, isWrite, type Step, stepsOf } from '../code/variables';
import { commentsAt, proseAround, sentencesAbout } from '../code/wording';
import { calledName, codeOf, type Node, nodesIn, remembered, rootName, sitesOf } from '../walk';

/** A statement at the top of a cell, which is the unit that the probes measure. */
export interface Act extends Step {
  readonly cell: CodeCell;
  readonly line: number;
  readonly lastLine: number;
  /** With those of the notebook's functions that it calls. */
  readonly operations: readonly Operation[];
  readonly nodes: readonly Node[];
}

/** The statement that holds a line. Of several, as in a timed cell, the first to write `name`. */
export function actAt(cell: CodeCell, line: number, name?: string): Act | undefined {
  const steps = stepsOf(cell.module);
  const writes = (step: Step): boolean =>
    step.touches.some(touch => touch.name === name && isWrite(touch));
  const step =
    steps.find(one => one.statement.line === line && writes(one)) ??
    steps.findLast(one => one.statement.line <= line);
  if (!step) return undefined;
  const first = step.statement.line;
  const lastLine = first + codeOf(cell.module, step.statement).split('\n').length - 1;
  const operations = cell.facts.operations.filter(one => one.line >= first && one.line <= lastLine);
  const called = operations.flatMap(one => (one.inFunction && one.node) || []);
  const nodes = nodesIn(step.statement, ...called);
  return { ...step, cell, line: first, lastLine, operations, nodes };
}

export const callIn = ({ nodes }: Act, name: RegExp): Node | undefined =>
  nodes.find(node => name.test(calledName(node)));

/** The line of the statement's first call of this kind, or else its own. */
export const lineOf = (act: Act, name: RegExp): number =>
  act.operations.find(one => name.test(one.name))?.line ?? act.line;

const CAUSE =
  /\b(because|since|so that|so we|due to|as (they|these|it|we)|otherwise|in order to|(needed|required|necessary) (for|to|by)|to (avoid|prevent|focus)|focus\w*|only (want|need|care|interested)|scope|on purpose|deliberate\w*|cannot|can't|would|invalid|impossible|irrelevant|not relevant|(relevant|matters?) (for|to|here)|unreliable)\b/i;
/** "Trials are free" says something of the data. "Trials are removed" says only what the code does. */
const STATEMENT =
  /\w\s+(?:is|are|was|were|has|have|lacks?|needs(?! to)|requires|means?|belongs?|do(?:es)?\s?n[o']t)\s+(?!(?:been |then |now )?(?:removed|dropped|deleted|filtered|excluded|kept|converted|merged|joined))\w/i;
/** "Many lines have no customer" is on the topic of a step that names that column. */
const GAPS = /\b(no|without|lacks?|missing|empty|blank|null|need\w*|requir\w+)\b/i;
const RELATIVE = /\b(that|which|who|where|when|if|whose)\b.*/gi;

/** Whether a text gives a cause, or states a fact. */
export const gives = (text: string): boolean =>
  CAUSE.test(text) || STATEMENT.test(text.replace(RELATIVE, ''));

/** The comments on a statement, and on those of its cell that work out its condition. */
function ownComments(act: Act): string[] {
  const { cell } = act;
  const masks = act.nodes.flatMap(node =>
    node.kind === 'subscript'
      ? nodesIn(node.index).flatMap(one => (one.kind === 'name' ? one.id : []))
      : []
  );
  const made = stepsOf(cell.module).filter(
    ({ statement, touches }) =>
      statement.line < act.line &&
      touches.some(
        ({ kind, name }) =>
          kind === 'binds' &&
          masks.includes(name) &&
          !act.nodes.some(node => node.kind === 'subscript' && rootName(node) === name)
      )
  );
  return [
    commentsAt(cell, act.line, act.lastLine),
    ...made.map(({ statement }) => commentsAt(cell, statement.line))
  ];
}

/** Whether a function that the statement calls has a cause in its docstring, or a reason at the step. */
function explainsInside({ code }: Subject, act: Act, topic: RegExp): boolean {
  const steps = act.operations.filter(
    ({ inFunction, kind, name }) => inFunction && (kind === 'filter' || topic.test(name))
  );
  return steps.some(({ node, code: text }) => {
    const cell = node && code.findLast(({ module }) => codeOf(module, node) === text);
    if (!cell) return false;
    const [first] =
      sitesOf(cell.module, 'function').find(one => holds(one.node, node))?.node.body ?? [];
    const docstring = first?.kind === 'expression' ? stringIn(first.value) : undefined;
    return CAUSE.test(docstring ?? '') || gives(commentsAt(cell, node.line));
  });
}

/** Whether a comment gives a reason, or the text beside the cell gives one and is on the topic. */
export function hasReason(subject: Subject, act: Act, topic: RegExp): boolean {
  const columns = act.operations.flatMap(({ subject, args }) =>
    [subject, ...args.map(({ value }) => value)].flatMap(
      value => value?.columns ?? textsOf(value) ?? []
    )
  );
  const aboutColumns = (text: string): string[] =>
    sentencesAbout(text, columns).filter(sentence => GAPS.test(sentence));
  // "Cancelled orders were never shipped" is on the topic of a step that names that group.
  const groups = act.nodes
    .flatMap(node =>
      node.kind === 'compare'
        ? node.operands
        : node.kind === 'call' && calledName(node) === 'isin'
          ? node.args
          : []
    )
    .flatMap(operand => stringsIn(operand) ?? []);
  const opening = stepsOf(act.cell.module)[0]!.statement.line;
  const heading = commentsAt(act.cell, opening);
  return (
    ownComments(act).some(gives) ||
    explainsInside(subject, act, topic) ||
    [heading, proseAround(subject, act.cell)].some(
      text =>
        (topic.test(text) && gives(text)) ||
        [...aboutColumns(text), ...sentencesAbout(text, groups)].some(gives)
    )
  );
}

const TRAINS =
  /^(fit|fit_resample|train_test_split|cross_val\w+|cross_validate|OLS|Logit|DMatrix)$/;

interface Uses {
  /** For each statement, the variables that it writes and that go on to train a model. */
  readonly trains: ReadonlyMap<Node, ReadonlySet<string>>;
  /** The position of the last code cell that reads each variable. */
  readonly lastRead: ReadonlyMap<string, number>;
}

/** Worked out backwards, from the models to the variables that they rest on. */
export const usesOf = remembered(({ code }: Subject): Uses => {
  const functions = new Map<string, Step>();
  for (const step of code.flatMap(cell => stepsOf(cell.module))) {
    if (step.statement.kind === 'function') functions.set(step.statement.name, step);
  }
  const trains = new Map<Node, Set<string>>();
  const lastRead = new Map<string, number>();
  const needed = new Set<string>();
  for (let position = code.length - 1; position >= 0; position--) {
    const { module, facts } = code[position]!;
    const lines = facts.operations.filter(({ name }) => TRAINS.test(name)).map(({ line }) => line);
    for (const { statement, touches: own } of stepsOf(module).toReversed()) {
      const touches = own.flatMap(touch => [touch, ...(functions.get(touch.name)?.later ?? [])]);
      const written = touches.filter(touch => isWrite(touch) && needed.has(touch.name));
      trains.set(statement, new Set(written.map(({ name }) => name)));
      let matters = written.length > 0;
      for (; lines.at(-1)! >= statement.line; lines.pop()) matters = true;
      for (const { kind, name } of written) {
        if (kind === 'binds' && statement.kind === 'assign') needed.delete(name);
      }
      for (const { name } of touches.filter(isRead)) {
        if (matters) needed.add(name);
        if (!lastRead.has(name)) lastRead.set(name, position);
      }
    }
  }
  return { trains, lastRead };
});
