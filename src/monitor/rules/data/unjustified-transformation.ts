import { quote } from '../../../summary/words';
import type { Measurement } from '../../../trace/measurement';
import { factAt } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import type { CodeCell, Subject } from '../../subject';
import { remembered } from '../walk';
import { partOf } from './counts';
import { looksAtNullsFrom } from './looks';
import { ordinalAlarm } from './ordinal-codes';
import { type Act, actAt, callIn, hasReason, lineOf } from './statements';

type Spoilt = NonNullable<Measurement['spoilt']>[number];

const LOGS = /^log(2|10|1p)?$/;
const GUARDS = /^(where|mask|select|clip|fillna|nan_to_num)$/;
/** Beside one of these, a gap is a conversion's doing only if that names the column. */
const LEAVES_GAPS = /^(merge\w*|join|concat|reindex|pivot\w*|unstack|shift|diff|rolling)$/;
const TOPIC = /blank|missing|null|nan|empty|zero|negative|invalid/i;

/** Calls that turn what they do not know into nulls, and the share of rows at which that matters. */
const COERCIONS = [
  {
    name: /^(to_numeric|to_datetime|to_timedelta|cast)$/,
    share: 0.05,
    action: 'Converting',
    repair: 'Look at the values that could not be read, and clean them first.'
  },
  {
    name: /^(map|Categorical)$/,
    share: 0.01,
    action: 'Recoding',
    repair: 'Add the values that the mapping lacks, spelt as they are in the data.'
  },
  {
    name: /^cut$/,
    share: 0.01,
    action: 'Grouping',
    repair: 'Widen the outer bins, and include the lowest edge.'
  }
];

const LOG_REPAIRS = [
  'Use the log of one plus the value, if the values start at zero.',
  'Find out why some values are zero or negative, and handle those rows openly.'
];

/** How many values of each column only ever stood for a missing one. */
const placeholders = remembered(({ code }: Subject) => {
  const counts = new Map<string | undefined, number>();
  for (const { sentinels = [] } of code.flatMap(({ measured }) => measured?.frames ?? [])) {
    for (const { column, count } of sentinels)
      counts.set(column, (counts.get(column) ?? 0) + count);
  }
  return counts;
});

/** The same cell goes on to fill the gaps, as in "all others are 0". */
const isFilled = ({ cell, line }: Act): boolean =>
  cell.facts.operations.some(one => one.line >= line && /^(fillna|fill_null)$/.test(one.name));

/** The same cell goes on to count the values that the column has left. */
const isCounted = ({ cell, line }: Act, column: string): boolean =>
  cell.facts.operations.some(
    one =>
      one.line > line &&
      one.code.includes(column) &&
      /\.count\(\)$|\.agg\(.*['"]count['"]/.test(one.code)
  );

/** The same cell has already noted, in a column of its own, which rows hold a text. */
const isFlagged = ({ cell, line }: Act, column: string): boolean =>
  cell.facts.operations.some(
    ({ kind, line: at, args: [stored] }) =>
      kind === 'store' && at < line && stored?.value.mask && stored.value.columns?.includes(column)
  );

function spoiltAlarm(subject: Subject, cell: CodeCell, spoilt: Spoilt): Alarm | undefined {
  const { name, column, rows, nulls, infinite } = spoilt;
  const act = actAt(cell, spoilt.line, name);
  if (!act || hasReason(subject, act, TOPIC)) return undefined;
  const what = quote(column ?? name);
  const estimated = cell.measured?.frames?.some(one => one.line === act.line && one.estimated);
  const part = (lost: number): string => partOf(lost, rows, 'row', estimated);
  const alarm = (line: number, message: string, repairs: string[]): Alarm => ({
    severity: 'medium',
    cellId: cell.id,
    line,
    message,
    evidence: [factAt(cell, line, `These gaps in ${what} were not there before this line`)],
    repairs
  });

  if (callIn(act, LOGS) && !callIn(act, /^(shift|diff|rolling|pct_change|where|mask)$/)) {
    const message = `A logarithm of values at or below zero leaves ${part(nulls + infinite)} without a usable value in ${what}.`;
    return alarm(lineOf(act, LOGS), message, LOG_REPAIRS);
  }
  const isOfColumn = (call: RegExp): boolean =>
    act.operations.some(one => call.test(one.name) && one.code.includes(column ?? name));
  const coercion = COERCIONS.find(
    one => callIn(act, one.name) && (!callIn(act, LEAVES_GAPS) || isOfColumn(one.name))
  );
  const isSeen = isCounted(act, column ?? name) || looksAtNullsFrom(subject, cell, act.line);
  if (!coercion || isFilled(act) || isFlagged(act, column ?? name) || isSeen) return undefined;
  const lost = nulls - (placeholders(subject).get(column) ?? 0);
  if (lost / rows < coercion.share) return undefined;
  const message = `${coercion.action} the values silently empties ${part(lost)} in ${what}, and nothing checks for that afterwards.`;
  return alarm(lineOf(act, coercion.name), message, [
    coercion.repair,
    'Count the missing values afterwards.'
  ]);
}

/** NumPy's warning from the cell's own code, or from a pandas column, is proof without probes. */
const LOG_WARNING =
  /(?:ipykernel|ipython|arraylike|series|blocks)[^\n]*RuntimeWarning: (?:divide by zero|invalid value) encountered in log/;

function warnedAlarm(subject: Subject, cell: CodeCell): Alarm | undefined {
  if (!cell.outputs.some(one => one.output_type === 'stream' && LOG_WARNING.test(one.text))) {
    return undefined;
  }
  const act = cell.facts.operations
    .filter(({ name, kept }) => kept && LOGS.test(name))
    .map(({ line }) => actAt(cell, line))
    .find(one => one?.statement.kind !== 'expression');
  const guarded = cell.facts.operations.some(({ name }) => GUARDS.test(name));
  if (!act || guarded || hasReason(subject, act, TOPIC)) return undefined;
  const line = lineOf(act, LOGS);
  return {
    severity: 'medium',
    cellId: cell.id,
    line,
    message:
      'A logarithm is taken of values at or below zero, which leaves those rows without a usable value.',
    evidence: [factAt(cell, line, 'The cell’s output has a warning about the logarithm')],
    repairs: LOG_REPAIRS
  };
}

const example = (log: string): string => `import numpy as np, pandas as pd
visits = pd.DataFrame({'count': [0, 1, 4, 9] * 25})
visits['scaled'] = np.${log}(visits['count'])`;

export const unjustifiedTransformation: Rule = {
  id: 'unjustified-transformation',
  title: 'A transformation distorts the data',
  severities: ['medium'],
  sources: ['code', 'run', 'model'],
  why: 'Some ways of converting a column do not fit the values in it. They raise no error, but they empty some rows or give the numbers a meaning that they never had, and everything afterwards builds on that.',
  firesWhen:
    'A logarithm meets values at or below zero; a conversion, mapping or binning silently empties values; or three or more unordered categories go into a linear model as 0, 1, 2.',
  quietWhen:
    'A reason is given; few values are lost, they were placeholders, or they are counted or filled afterwards; or the categories are two, ordered, one-hot encoded later, given to a tree, or given a model each.',
  examples: {
    fires: { run: true, notebook: example('log') },
    quiet: { run: true, notebook: example('log1p') }
  },
  check(subject) {
    const alarms = subject.code.flatMap(cell => {
      const spoilt = (cell.measured?.spoilt ?? []).flatMap(
        one => spoiltAlarm(subject, cell, one) ?? []
      );
      return spoilt.length > 0 ? spoilt : (warnedAlarm(subject, cell) ?? []);
    });
    // The same slip in the training table and the test table is one.
    const causes = new Map(alarms.toReversed().map(one => [one.evidence[0]!.text, one]));
    const ordinal = ordinalAlarm(subject);
    return [...causes.values(), ...(ordinal ? [ordinal] : [])];
  }
};
