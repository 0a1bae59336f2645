import type { Finding } from '../../../trace/events';
import type { Workbench } from '../../context';
import { literal } from '../../python';
import { lines } from '../code';
import { columnOf, type Plan } from '../plan';
import { readVariable, type Frame, type Label } from '../profile';
import type { StageWriter } from '../stage';
import { amount, bullets, percent, quote, quoteAll, section } from '../words';
import * as source from './eda-source';

/** One plot for each. With the three general plots and the model's one, that makes at most eight. */
const ORDINALS = ['strongest', 'second', 'third', 'fourth'];
/** A column that accounts for less of the target's variation than this gets no plot. */
const WORTH_A_PLOT = 0.005;

interface Figure {
  readonly heading: string;
  readonly file: string;
  readonly finding: Finding;
}

export const writeEda: StageWriter = async (bench, plan) => {
  await bench.step(
    'Set up the plots',
    source.plotting(plan),
    'Only the training rows are explored.'
  );
  const overview = await plotTarget(bench, plan);
  const trend = plan.split.time === null ? [] : [await plotTrend(bench, plan, plan.split.time)];
  const links = await plotLinks(bench, plan);
  const figures = [overview, ...trend, ...links];
  return {
    summary: [overview, ...links.slice(0, 1)].map(({ finding }) => finding.text).join(' '),
    findings: [...links.slice(1), ...trend].map(({ finding }) => finding),
    report: [
      'These figures use the training rows only. They show what goes together, not what causes what.',
      ...figures.map(({ heading, file, finding }) =>
        section(heading, bullets([finding.text]), `![${heading}](${file})`)
      )
    ]
  };
};

async function plotTarget(bench: Workbench, plan: Plan): Promise<Figure> {
  const { target } = plan;
  const file = 'eda_target.png';
  const cellId = await bench.step(`Plot ${quote(target.name)}`, source.target(plan, file));
  const { index, data } = await readVariable<Frame>(bench, 'spread');
  const values = data.map(([value]) => value!);
  const name = quote(target.name);
  let text: string;
  if (target.task === 'regression') {
    const [low, middle, high, top] = values.map(amount);
    text = `${name} is typically ${middle}, and mostly between ${low} and ${high}`;
    text += target.heavyTail && values[3]! > values[2]! ? `, but it reaches ${top}.` : '.';
  } else if (target.labels) {
    const share = values[index.indexOf(target.labels[1])]!;
    text = `${name} is ${quote(target.labels[1])} in ${percent(share)} of the training rows.`;
  } else {
    const [first, last] = [0, values.length - 1].map(
      at => `${quote(index[at]!)} (${percent(values[at]!)})`
    );
    text = `The classes of ${name} range from ${first} to ${last}.`;
  }
  return { heading: 'The target', file, finding: { text, cellId } };
}

/** The start of a sentence about an average of `outcome`, and how to write further values. */
function outcomeWords(
  { target }: Plan,
  label: Label,
  value: number
): [start: string, format: (value: number) => string] {
  const name = quote(target.name);
  return target.task === 'regression'
    ? [`${name} ${target.heavyTail ? 'is typically' : 'averages'} ${amount(value)} in`, amount]
    : [`${name} is ${quote(target.labels?.[1] ?? label)} in ${percent(value)} of`, percent];
}

/** The column of a table of outcomes that varies most. Only a multiclass target has several. */
function widest({ columns, data }: Frame): { label: Label; values: number[] } {
  const range = (values: number[]): number => Math.max(...values) - Math.min(...values);
  return columns
    .map((label, at) => ({ label, values: data.map(row => row[at]!) }))
    .reduce((best, next) => (range(next.values) > range(best.values) ? next : best));
}

async function plotTrend(bench: Workbench, plan: Plan, time: string): Promise<Figure> {
  const file = 'eda_time.png';
  const cellId = await bench.step(
    `Plot ${quote(plan.target.name)} over time`,
    source.trend(plan, time, file)
  );
  const { label, values } = widest(await readVariable<Frame>(bench, 'halves'));
  const [start, format] = outcomeWords(plan, label, values[1]!);
  const text = `${start} the later half of the training rows, against ${format(values[0]!)} in the earlier half.`;
  return { heading: 'Over time', file, finding: { text, cellId } };
}

async function plotLinks(bench: Workbench, plan: Plan): Promise<Figure[]> {
  if (plan.inputs.numeric.length + plan.inputs.categorical.length === 0) return [];
  await bench.step('Define how rows are grouped for comparison', source.grouping(plan));
  const file = 'eda_links.png';
  const name = quote(plan.target.name);
  const cellId = await bench.step(
    `Rank the columns by their link to ${name}`,
    source.ranking(plan, file)
  );
  const strength = await readVariable<Frame>(bench, 'strength');
  const linked = strength.index
    .filter((_, at) => strength.data[at]![0]! >= WORTH_A_PLOT)
    .map(String);
  const text =
    linked.length > 0
      ? `It is most closely linked to ${quoteAll(linked.slice(0, 3))}.`
      : 'No single column shows a clear link to it.';
  const figures = [{ heading: 'Which columns matter', file, finding: { text, cellId } }];

  for (const [at, other] of linked.slice(0, ORDINALS.length).entries()) {
    if (at === 0) await bench.step('Define the comparison plot', source.comparison(plan));
    const file = `eda_column_${at + 1}.png`;
    // A resumed stage skips the cells that have run, so each must keep its own result.
    const variable = `by_group_${at + 1}`;
    const cellId = await bench.step(
      `Compare ${name} across ${quote(other)}`,
      lines(
        `${variable} = compare(${literal(other)}, ${literal(file)})`,
        `print(${variable}.to_string())`
      )
    );
    const groups = await readVariable<Frame>(bench, variable);
    const finding = { text: contrast(plan, other, groups), cellId };
    figures.push({ heading: `The ${ORDINALS[at]} link`, file, finding });
  }
  return figures;
}

function contrast(plan: Plan, other: string, groups: Frame): string {
  const { label, values } = widest(groups);
  const [high, low] = [Math.max(...values), Math.min(...values)];
  const [start, format] = outcomeWords(plan, label, high);
  if (high === low) return `${start} each large group of ${quote(other)}.`;
  const where = (value: number): string => {
    const group = `${groups.index[values.indexOf(value)]}`;
    if (group === source.MISSING) return 'missing';
    return columnOf(plan, other).type === 'text' ? quote(group) : group;
  };
  return `${start} rows where ${quote(other)} is ${where(high)}, against ${format(low)} where it is ${where(low)}.`;
}
