import { argument, type Operation } from '../../../dataflow/operations';
import { quote } from '../../../summary/words';
import type { MeasuredFrame } from '../../../trace/measurement';
import { factAt } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import type { CodeCell, Subject } from '../../subject';
import { commentsAt, linesOf, sentencesAbout } from '../code/wording';
import { holds } from '../evaluation/recipes';
import { calledName, enclosing, receiverOf, remembered, sitesOf } from '../walk';
import { partOf } from './counts';
import { everLooksAtNulls } from './looks';
import { actAt, usesOf } from './statements';

/** A code such as -999 is averaged as a number, so far fewer of them do harm. */
const MATERIAL = { nulls: 0.05, codes: 0.01 };
const FILLS = /^(fillna|fill_null|interpolate|ffill|bfill|nan_to_num|\w*Imputer)$/;
const DROPS = /^(dropna|drop_nulls)$/;
const REPLACES = /^(to_numeric|replace|mask|where|clip)$/;
const SHOWS_VALUES = /^(describe|value_counts|unique|min|max|hist|histplot|boxplot)$/;
const ANALYSES =
  /^(fit|fit_transform|cross_val\w+|groupby|group_by|pivot_table|crosstab|mean|median|sum|std|corr|agg)$/;

/** What the whole notebook's code does and names. */
const codeOf = remembered(({ code }: Subject) => {
  const operations = code.flatMap(({ facts }) => facts.operations);
  const constants = new Set<string>();
  const columns = new Set<string>();
  for (const { module } of code) {
    for (const site of sitesOf(module, 'constant')) {
      constants.add(String(site.node.value));
      if (calledName(enclosing(site, 'call')?.node) !== 'drop')
        columns.add(String(site.node.value));
    }
    for (const { node } of sitesOf(module, 'attribute')) columns.add(node.name);
  }
  const does = (name: RegExp): boolean => operations.some(one => name.test(one.name));
  const repairs = operations.filter(({ kind, name }) => kind === 'filter' || REPLACES.test(name));
  const repaired = repairs.flatMap(({ subject, args }) =>
    [subject, args[0]?.value].flatMap(value => value?.columns ?? [])
  );
  return {
    constants,
    columns,
    repaired: new Set(repaired),
    handles: does(FILLS) || does(DROPS),
    showsValues: does(SHOWS_VALUES),
    analyses: does(ANALYSES)
  };
});

/** Undefined if a model is trained on the table, but the code does not show on which columns. */
function isAnalysed(
  subject: Subject,
  cell: CodeCell,
  frame: MeasuredFrame,
  column: string
): boolean | undefined {
  const code = codeOf(subject);
  if (!code.analyses || code.columns.has(column)) return code.analyses;
  const load = actAt(cell, frame.line, frame.name)?.statement;
  if (!load || !usesOf(subject).trains.get(load)?.has(frame.name)) return false;
  const { fits } = subject.flow;
  if (fits.some(({ x }) => x.columns && holds(x.columns, column))) return true;
  return fits.some(({ x }) => !x.columns) && !code.constants.has(column) ? undefined : false;
}

const ADMITS_GAPS =
  /\b(missing|empty|blank|nulls?|nans?|(exists?|known|recorded|set|filled|defined) only|only (exists?|known|recorded|set|filled|defined))\b/i;

const proseOf = remembered(({ cells }: Subject) =>
  cells
    .flatMap(cell =>
      cell.type === 'code' ? commentsAt(cell, 1, linesOf(cell).length) : cell.source
    )
    .join('\n')
);

/** Whoever writes that a column has gaps has seen them. */
const isAdmitted = (subject: Subject, column: string): boolean =>
  sentencesAbout(proseOf(subject), [column]).some(
    sentence => ADMITS_GAPS.test(sentence) && !/\b(no|not|never|none)\b/i.test(sentence)
  );

function frameAlarm(subject: Subject, cell: CodeCell, frame: MeasuredFrame): Alarm | undefined {
  const { line, after, estimated, sentinels = [] } = frame;
  const gaps = everLooksAtNulls(subject)
    ? []
    : (frame.gaps ?? []).filter(({ column }) => !isAdmitted(subject, column));
  if (gaps.length + sentinels.length === 0) return undefined;
  const code = codeOf(subject);
  const found = [
    ...sentinels
      .filter(({ column, value }) => !code.constants.has(value) && !code.repaired.has(column))
      .map(({ column, value, count }) => ({
        column,
        isMaterial:
          !code.showsValues &&
          count / after.rows >= (/\d/.test(value) ? MATERIAL.codes : MATERIAL.nulls),
        text: `${quote(column)} holds ${value.trim() ? quote(value) : 'a blank'} in place of a value in ${partOf(count, after.rows, 'row', after.rows > 200_000)}`,
        risk: 'it is treated as a real value'
      })),
    ...gaps.map(({ column, count }) => ({
      column,
      isMaterial: !code.handles && count / after.rows >= MATERIAL.nulls,
      text: `${quote(column)} is empty in ${partOf(count, after.rows, 'row', estimated)}`,
      risk: code.handles ? 'they are filled or dropped unseen' : 'the results may skip them unseen'
    }))
  ].flatMap(one => {
    const analysed = isAnalysed(subject, cell, frame, one.column);
    return analysed === false ? [] : [{ ...one, isMaterial: one.isMaterial && analysed }];
  });
  const worst = found.find(({ isMaterial }) => isMaterial) ?? found[0];
  return (
    worst && {
      severity: worst.isMaterial ? 'medium' : 'note',
      cellId: cell.id,
      line,
      message: `${worst.text} and nothing deals with that openly, so ${worst.risk}.`,
      evidence: found.slice(0, 5).map(({ text }) => factAt(cell, line, text)),
      repairs: REPAIRS
    }
  );
}

const REPAIRS = [
  'Count the missing values in each column before analysing.',
  'Decide for each column whether to fill, flag or drop them.'
];

/** A call that fills or drops the gaps of all columns at once shows that there are some. */
const isBlanket = (operation: Operation): boolean =>
  /^(dropna|fillna)$/.test(operation.name) &&
  operation.kept &&
  operation.subject?.table === true &&
  !operation.subject.columns &&
  receiverOf(operation.node)?.kind === 'name' &&
  !argument(operation, undefined, 'subset', 'how', 'thresh');

function blanketAlarm(subject: Subject): Alarm | undefined {
  for (const cell of subject.code) {
    const { operations } = cell.facts;
    // Those gaps are the code's own doing, and not the data's.
    if (operations.some(({ name }) => MAKES_GAPS.test(name))) return undefined;
    const blanket = !cell.measured && operations.find(isBlanket);
    if (!blanket) continue;
    const verb = blanket.name === 'dropna' ? 'dropped' : 'filled in';
    return {
      severity: 'note',
      cellId: cell.id,
      line: blanket.line,
      message: `Missing values are ${verb} without ever being counted, so nobody knows how much of the data that changes.`,
      evidence: [factAt(cell, blanket.line, `The gaps of all columns are ${verb} here`)],
      repairs: REPAIRS
    };
  }
  return undefined;
}

const MAKES_GAPS = /^(shift|diff|rolling|pct_change|pivot\w*|unstack|reindex|merge|join)$/;

const example = (look: string): string => `import pandas as pd
sales = pd.DataFrame({'region': ['north', 'south', None, 'west'] * 50, 'amount': range(200)})
# %%${look}
sales.groupby('region')['amount'].sum()`;

export const missingDataNotInspected: Rule = {
  id: 'missing-data-not-inspected',
  title: 'Nobody looked at the missing values',
  severities: ['note', 'medium'],
  sources: ['code', 'run'],
  why: 'Totals and averages skip empty values without a word, and count a placeholder such as -999 as a real number. Unless someone has looked, the results may rest on far less data than it seems, or on wrong data.',
  firesWhen:
    'A column that is analysed has gaps or placeholder values, and nothing counts them. It is medium if nothing handles them either, and they are a twentieth of the rows, or a hundredth for a number such as -999. Before a run, it is a note when all gaps are filled or dropped uncounted.',
  quietWhen:
    'The notebook counts or tests for missing values, says that the column has gaps, names the placeholder, or does not use the column.',
  examples: {
    fires: { run: true, notebook: example('') },
    quiet: { run: true, notebook: example('\nprint(sales.isna().sum())') }
  },
  check(subject) {
    const alarms = subject.code.flatMap(cell =>
      (cell.measured?.frames ?? []).flatMap(
        frame => (frame.from === undefined && frameAlarm(subject, cell, frame)) || []
      )
    );
    // However many tables there are, the cause is one: nobody looked.
    const alarm =
      alarms.find(({ severity }) => severity === 'medium') ??
      alarms[0] ??
      (everLooksAtNulls(subject) ? undefined : blanketAlarm(subject));
    return alarm ? [alarm] : [];
  }
};
