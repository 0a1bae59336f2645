import { escapeMarkdown } from '../../markdown';
import { literal } from '../../python';
import { lines } from '../code';
import {
  describeDoubts,
  describeExcluded,
  describeMetric,
  describeSplit,
  describeTask
} from '../framing';
import { METRICS, metricsFor } from '../metrics';
import type { Plan } from '../plan';
import { say, shownBy, textsOf, type StageWriter, type Step } from '../stage';
import { loadSource } from '../table';
import { bullets, count, quote, quoteAll, section, table as markdownTable } from '../words';

const KINDS = { number: 'Numbers', text: 'Text', date: 'Dates' } as const;

export const writeObjective: StageWriter = async (bench, plan) => {
  const { table, target, split } = plan;
  const read = await bench.step(...readStep(plan));
  await bench.step(
    'List the columns',
    'pd.DataFrame({"type": raw.dtypes.astype(str), "different values": raw.nunique()})'
  );
  const framed = await bench.step(...targetStep(plan));

  const file = table.path.split(/[\\/]/).at(-1)!;
  const size = `${count(table.rows, 'row')} and ${count(table.columns.length, 'column')}`;
  const reading = shownBy(
    read,
    ...table.decisions,
    table.nested.length > 0 &&
      `Skipped ${quoteAll(table.nested)}: lists and records cannot be used.`
  );
  const framing = shownBy(
    framed,
    describeMetric(plan),
    ...targetNotes(plan),
    describeSplit(plan),
    ...split.caveats
  );
  const summary = `The aim is to predict ${describeTask(plan)}, from the ${size} of ${quote(file)}.`;
  say(
    bench,
    [
      escapeMarkdown(
        `I will predict ${describeTask(plan)} and score it by ${METRICS[target.metric].label}. If I have misunderstood anything, change the setup.`
      ),
      bullets([
        ...textsOf(reading),
        describeSplit(plan),
        ...split.caveats,
        ...describeExcluded(plan, true),
        ...describeDoubts(plan)
      ])
    ].join('\n\n')
  );

  const kinds = Object.entries(KINDS).flatMap(([type, label]) => {
    const names = table.columns.filter(each => each.type === type).map(({ name }) => name);
    return names.length > 0 ? [[label, quoteAll(names, 60)]] : [];
  });
  return {
    summary,
    findings: [...framing, ...reading],
    report: [
      section('Goal', escapeMarkdown(quote(plan.goal))),
      section('How it will be judged', bullets(textsOf(framing))),
      section('The data', bullets(textsOf(reading)), markdownTable(['Kind', 'Columns'], kinds))
    ]
  };
};

function targetNotes({ target }: Plan): (string | false)[] {
  const name = quote(target.name);
  const couldBeAmount = metricsFor('regression').some(id => target.choices.includes(id));
  return [
    target.heavyTail &&
      `A few values of ${name} are far from the rest` +
        (target.log
          ? ', so the models learn its logarithm.'
          : ', and they weigh heavily in any average.'),
    target.task === 'multiclass' &&
      couldBeAmount &&
      `${name} has only a few whole-number values, which are taken as classes. If it is an amount, choose the metric r2.`
  ];
}

export function readStep(plan: Plan): Step {
  const { table } = plan;
  return [
    'Read the file',
    lines(
      'import numpy as np',
      'import pandas as pd',
      '',
      loadSource(table),
      'print(f"{len(raw):,} rows, {raw.shape[1]:,} columns")',
      // The reports repeat these, and their figures must be found among the outputs.
      table.decisions.map(decision => `print(${literal(decision)})`),
      'raw.head()'
    ),
    table.decisions.join(' ') || undefined
  ];
}

export function targetStep(plan: Plan): Step {
  const { target } = plan;
  return [
    `Set the target to ${quote(target.name)}`,
    lines(
      `target = ${literal(target.name)}`,
      'print(f"{target} is filled in for {raw[target].count():,} rows")'
    ),
    describeMetric(plan)
  ];
}
