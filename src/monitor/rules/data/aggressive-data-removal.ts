import { amount, percent } from '../../../agent/analyst/words';
import type { Line } from '../../../summary/card';
import { count, list, quote } from '../../../summary/words';
import { factAt } from '../../evidence';
import type { Alarm, Rule, Severity } from '../../rule';
import type { CodeCell, Subject } from '../../subject';
import { numberIn, stringIn, stringsIn } from '../code/syntax';
import { argumentOf, calledName, codeOf, receiverOf, remembered, rootName, sitesOf } from '../walk';
import { partOf } from './counts';
import { hasGrounds } from './grounds';
import { shortHistory } from './history';
import { hasLeadIn, hasRemark } from './remarks';
import { choosesRows, DROPS, type Removal, removalsIn } from './removals';
import { type Act, actAt, callIn, hasReason, lineOf } from './statements';

const MANY_ROWS = 0.1;
const MANY_COLUMNS = 0.25;
/** In standard deviations. */
const NOTABLE_SHIFT = 0.2;
const TOPIC =
  /remov|drop|exclu|filter|delet|discard|keep|kept|leave out|left out|only|restrict|outlier/i;

const REPAIRS = [
  'Say why these rows do not belong in the analysis.',
  'Keep the rows, and fill in or cap the values that are at fault.',
  'Check that the result holds with the rows put back.'
];

const HISTORY_REPAIRS = [
  'Keep rows with partial history, and let the model allow for their gaps.',
  'Look back over a shorter period, so that fewer rows are lost.',
  'Say why these rows do not belong in the analysis.'
];

const targetsOf = remembered(
  ({ code }: Subject) =>
    new Set(code.flatMap(({ measured }) => measured?.fits ?? []).map(fit => fit.target?.name))
);

/** A row without the answer is of no use to a model. */
function dropsUnlabelled(subject: Subject, act: Act): boolean {
  const call = callIn(act, /^dropna$/);
  const subset = call?.kind === 'call' ? argumentOf(call, undefined, 'subset') : undefined;
  if (subset) {
    const named = stringsIn(subset)?.every(column => targetsOf(subject).has(column));
    return named === true || /^\W*(target|label)\w*\W*$/i.test(codeOf(act.cell.module, subset));
  }
  const columns = act.nodes.flatMap(node => stringIn(node) ?? []);
  const test = callIn(act, /^(notna|notnull|isna|isnull)$/);
  const tested = receiverOf(test);
  if (tested?.kind === 'attribute') columns.push(tested.name);
  return test !== undefined && columns.length === 1 && targetsOf(subject).has(columns[0]);
}

/** What the removal did besides, worst first. */
function sideEffects(subject: Subject, { act, frame, rowsBefore }: Removal): string[] {
  const { shifted = [], wiped = [] } = frame.subset!;
  const isLarge = 1 - frame.after.rows / rowsBefore > MANY_ROWS;
  const written = codeOf(act.cell.module, act.statement);
  return [
    ...wiped
      // To name a small group, such as a mistyped label, is to know that it goes.
      .filter(group => isLarge || !written.includes(group.column))
      .filter(group => group.about >= Math.max(10, rowsBefore / 100))
      .map(({ column, value }) => `leaves no row whose ${quote(column)} is ${quote(value)}`),
    ...shifted
      .filter(({ column, effect }) => effect >= NOTABLE_SHIFT && targetsOf(subject).has(column))
      .map(
        ({ column, before, after }) =>
          `moves the average ${quote(column)} from about ${amount(before)} to ${amount(after)}`
      )
  ];
}

/** Filters that follow one another in a cell are one removal. */
function chainsOf(removals: readonly Removal[]): Removal[][] {
  const chains: Removal[][] = [];
  for (const removal of removals) {
    const chain = chains.find(links => links.at(-1)!.frame.name === removal.frame.from);
    if (chain) chain.push(removal);
    else chains.push([removal]);
  }
  return chains;
}

function rowAlarm(subject: Subject, cell: CodeCell): Alarm | undefined {
  const open = removalsIn(subject, cell).filter(
    removal =>
      !hasReason(subject, removal.act, TOPIC) &&
      !dropsUnlabelled(subject, removal.act) &&
      !hasGrounds(subject, removal)
  );
  // Whoever writes a condition knows which rows go, as is not so with every row that has a gap.
  const isRemarked = ({ act }: Removal): boolean =>
    choosesRows(act.nodes) &&
    !callIn(act, /^(dropna|drop_nulls)$/) &&
    (hasRemark(subject, act) || hasLeadIn(subject, act));
  const bare = open.filter(removal => !isRemarked(removal));
  return lossAlarm(subject, cell, bare, 'medium') ?? lossAlarm(subject, cell, open, 'note');
}

function lossAlarm(
  subject: Subject,
  cell: CodeCell,
  removals: readonly Removal[],
  severity: Severity
): Alarm | undefined {
  const lost = ({ rowsBefore, frame }: Removal): number => rowsBefore - frame.after.rows;
  const factsOf = (removal: Removal): Line[] =>
    [
      `${quote(removal.frame.name)} went from ${count(removal.rowsBefore, 'row')} to ${count(removal.frame.after.rows, 'row')}`,
      ...sideEffects(subject, removal).map(text => `This ${text}`)
    ].map(text => factAt(cell, lineOf(removal.act, DROPS), text));
  for (const chain of chainsOf(removals)) {
    const rows = chain[0]!.rowsBefore;
    const gone = chain.reduce((sum, removal) => sum + lost(removal), 0);
    const [effect] = chain.flatMap(removal => sideEffects(subject, removal));
    if (gone / rows <= MANY_ROWS && !effect) continue;
    const worst = chain.reduce((a, b) => (lost(b) > lost(a) ? b : a));
    const history = shortHistory(subject, worst);
    const [unsaid, advice] =
      severity === 'note'
        ? ['', ': check that the words beside it say why']
        : [' with no reason given', ''];
    const which = history ? ', mostly for having too little history,' : unsaid;
    return {
      severity,
      cellId: cell.id,
      line: lineOf(worst.act, DROPS),
      message: `Removing ${partOf(gone, rows, 'row')}${which} ${effect ? `${effect}, so the results may not hold for all the data` : 'may make the results unlike those for all the data'}${advice}.`,
      evidence: [...chain.flatMap(factsOf), ...(history ? [history] : [])],
      repairs: history ? HISTORY_REPAIRS : REPAIRS,
      fault: { kind: 'removed-rows', table: worst.frame.name }
    };
  }
  return undefined;
}

/** With no threshold, `dropna(axis=1)` drops a column for a single gap. */
function columnAlarm(subject: Subject, cell: CodeCell): Alarm | undefined {
  for (const { line, name, from, before, after, dropped = [] } of cell.measured?.frames ?? []) {
    const gone = (before?.columns ?? 0) - after.columns;
    if (!before || gone < 3 || gone / before.columns < MANY_COLUMNS) continue;
    const act = actAt(cell, line, name);
    const call = act?.statement.kind === 'assign' ? act.statement.value : act?.nodes[1];
    if (!act || call?.kind !== 'call' || calledName(call) !== 'dropna') continue;
    const isDirect = call.callee.kind === 'attribute' && call.callee.object.kind === 'name';
    const hasLimit = call.keywords.some(({ name }) => name === 'thresh' || name === 'how');
    if ((from && !isDirect) || hasLimit || hasReason(subject, act, TOPIC)) continue;
    return {
      severity: 'medium',
      cellId: cell.id,
      line,
      message: `Dropping every column that has a gap removes ${partOf(gone, before.columns, 'column')}, along with all the values that they do hold.`,
      evidence: [factAt(cell, line, `Among those dropped: ${list(dropped.map(quote), 8)}`)],
      repairs: ['Drop only the columns that are mostly empty.', 'Fill in the gaps instead.']
    };
  }
  return undefined;
}

/** Before a run, the code itself tells the share only of a cut at a quantile. */
function quantileAlarm(subject: Subject, cell: CodeCell): Alarm | undefined {
  for (const { node, parent } of sitesOf(cell.module, 'compare')) {
    const [operator = '', limit, filter] = [node.operators[0], node.operands[1], parent];
    if (limit?.kind !== 'call' || calledName(limit) !== 'quantile') continue;
    const level = numberIn(argumentOf(limit, 0, 'q'));
    const assignment = filter?.node.kind === 'subscript' ? filter.parent : undefined;
    if (level === undefined || assignment?.node.kind !== 'assign' || assignment.parent) continue;
    const [target] = assignment.node.targets;
    const share = operator.startsWith('<') ? 1 - level : operator.startsWith('>') ? level : 0;
    if (target?.kind !== 'name' || target.id !== rootName(filter!.node)) continue;
    // Keeping the top tenth is a choice of subject, and no trimming.
    if (share < MANY_ROWS + 1e-9 || share >= 0.5) continue;
    if (hasReason(subject, actAt(cell, node.line)!, TOPIC)) continue;
    return {
      severity: 'medium',
      cellId: cell.id,
      line: node.line,
      message: `Cutting off about ${percent(share)} of the rows with no reason given may make the results unlike those for all the data.`,
      evidence: [factAt(cell, node.line, `The cut is at the ${percent(level)} mark of a column`)],
      repairs: REPAIRS
    };
  }
  return undefined;
}

const CUSTOMERS = `import pandas as pd
customers = pd.DataFrame({'months': range(1000), 'spend': [50, 80, 65, 90] * 250})
# %%`;

export const aggressiveDataRemoval: Rule = {
  id: 'aggressive-data-removal',
  title: 'Much of the data was removed',
  severities: ['medium', 'note'],
  sources: ['code', 'run'],
  why: 'Rows are seldom missing or unusual at random. When many are removed, or all of one kind, the results describe only those that are left, and nothing in them says so.',
  firesWhen:
    'With no reason given, over a tenth of the rows go, a removal shifts the target or wipes out a group, or a quarter of the columns go for having gaps. It is a note if a person chose the rows by a condition, beside words that may be a reason.',
  quietWhen:
    'A comment, a docstring or the text beside the cell gives a reason; the rows are copies or blank, are labelled as bots or the like, or lack the target; rows are sorted to keep one for each key; the filter names what the analysis is about; or the part is a side of a split, a sample, a total, or only looked at.',
  examples: {
    fires: {
      run: true,
      notebook: `${CUSTOMERS}\ncustomers = customers[customers['months'] > 300]`
    },
    quiet: { run: true, notebook: `${CUSTOMERS}\ncustomers = customers[customers['months'] > 10]` }
  },
  check: subject =>
    subject.code.flatMap(
      cell =>
        (cell.measured
          ? (rowAlarm(subject, cell) ?? columnAlarm(subject, cell))
          : quantileAlarm(subject, cell)) ?? []
    )
};
