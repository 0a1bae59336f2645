import type { Finding } from '../../../trace/events';
import type { Workbench } from '../../context';
import { literal } from '../../python';
import { column, lines, wrapped } from '../code';
import { describeSplit } from '../framing';
import { freeName } from '../inputs';
import type { Plan } from '../plan';
import { readVariable, type Frame } from '../profile';
import { shownBy, textsOf, type StageWriter, type Step } from '../stage';
import { describeRepair, removalsSource, repairedColumns, repairsSource } from '../table';
import { amount, bullets, count, joinWords, percent, quote, quoteAll, section } from '../words';

/** The names, in the saved tables, of each row's position in the file and its side of the split. */
export function bookkeeping({ table }: Plan): { row: string; split: string } {
  const taken = table.columns.map(({ name }) => name);
  return { row: freeName('row', taken), split: freeName('split', taken) };
}

export const writeCleaning: StageWriter = async (bench, plan) => {
  const repairs = await repair(bench, plan);
  const removals = await removeRows(bench, plan);

  const splitCell = await bench.step(...splitStep(plan));
  const sizes = await readVariable<{ train: number; test: number }>(bench, 'sizes');
  const { row, split } = bookkeeping(plan);
  await bench.step(
    'Save the cleaned table',
    lines(
      `${column('data', split)} = np.where(data.index.isin(test.index), "test", "train")`,
      `data.to_csv(RUN_DIR / "data_cleaned.csv", index_label=${literal(row)})`
    )
  );

  const { rareClasses } = plan.target;
  const splitting = shownBy(
    splitCell,
    describeSplit(plan),
    rareClasses.length > 0 && `Too few rows to judge the model on: ${quoteAll(rareClasses)}.`
  );
  const total = sizes.train + sizes.test;
  const kept =
    total === plan.table.rows
      ? `all ${count(total, 'row')}`
      : `${amount(total)} of ${count(plan.table.rows, 'row')}`;
  return {
    summary: `Kept ${kept}: ${amount(sizes.train)} to learn from, and ${amount(sizes.test)} set aside for the final test.`,
    findings: [...removals, ...repairs, ...splitting],
    report: [
      section('Repairs', bullets(textsOf(repairs))),
      section('Rows removed', bullets(textsOf(removals))),
      section('The test rows', bullets(textsOf(splitting))),
      section(
        'The saved table',
        bullets([
          `data_cleaned.csv gives each row’s position in the file as ${quote(row)} and its side of the test as ${quote(split)}.`,
          'Missing values stay missing there. Filling them in is something learnt, so it happens inside the models.'
        ])
      )
    ]
  };
};

export function repairStep({ table }: Plan): Step {
  const names = repairedColumns(table).map(({ name }) => name);
  if (names.length === 0) return ['Work on a copy of the table', repairsSource(table)];
  return [
    'Repair the values',
    lines(
      repairsSource(table),
      '',
      wrapped('repaired = ', names),
      'blanked = raw[repaired].count() - data[repaired].count()',
      'print(blanked.to_frame("values now marked as missing").to_string())'
    ),
    'Each repair looks at one value at a time, so it is safe before the split.'
  ];
}

async function repair(bench: Workbench, plan: Plan): Promise<Finding[]> {
  const cellId = await bench.step(...repairStep(plan));
  const columns = repairedColumns(plan.table);
  if (columns.length === 0) return [];
  const blanked = await readVariable<Frame>(bench, 'blanked');
  return columns.flatMap(({ name, repairs }, at) => {
    const cures = repairs.flatMap(each => describeRepair(name, each)?.[1] ?? []);
    const lost = blanked.data[at]![0]!;
    if (lost > 0) cures.push(`That empties it in ${count(lost, 'row')}.`);
    return shownBy(cellId, cures.join(' '));
  });
}

function removedKinds({ table, target }: Plan): string {
  const kinds = [
    table.dropDuplicates && 'duplicates',
    table.dropUnlabelled && `rows without ${quote(target.name)}`,
    table.required.length > 0 && 'rows that lack an input'
  ];
  return joinWords(kinds.filter(kind => kind !== false));
}

export function removalStep(plan: Plan): Step | undefined {
  const kinds = removedKinds(plan);
  if (!kinds) return undefined;
  return [
    `Remove ${kinds}`,
    lines(
      removalsSource(plan.table),
      'removed = len(raw) - len(data)',
      'print(f"Removed {removed:,} of {len(raw):,} rows ({removed / len(raw):.3%})")'
    )
  ];
}

async function removeRows(bench: Workbench, plan: Plan): Promise<Finding[]> {
  const step = removalStep(plan);
  if (!step) return [];
  const cellId = await bench.step(...step);
  const removed = await readVariable<number>(bench, 'removed');
  const { rows } = plan.table;
  return shownBy(
    cellId,
    `Removed ${amount(removed)} of ${count(rows, 'row')} (${percent(removed / rows)}): ${removedKinds(plan)}.`
  );
}

function splitSource(plan: Plan): string {
  const { split, target } = plan;
  const hasRareClasses = target.rareClasses.length > 0;
  if (split.kind === 'time') {
    const time = column('data', split.time!);
    return lines(
      `data = data.sort_values(${literal(split.time!)}, kind="stable", na_position="first")`,
      `cutoff = ${time}.quantile(0.8, interpolation="higher")  # the latest fifth`,
      `is_test = ${time} >= cutoff`,
      'train, test = data[~is_test], data[is_test]',
      'print(f"The test starts at {cutoff}")'
    );
  }
  if (split.kind === 'group') {
    const [splitter, parts] =
      target.task === 'regression' || hasRareClasses
        ? ['GroupShuffleSplit', 'n_splits=1, test_size=0.2']
        : ['StratifiedGroupKFold', 'n_splits=5, shuffle=True'];
    return lines(
      `from sklearn.model_selection import ${splitter}`,
      '',
      `groups = data.groupby(${literal(split.group!)}, dropna=False).ngroup()`,
      `splitter = ${splitter}(${parts}, random_state=0)`,
      'train_rows, test_rows = next(splitter.split(data, data[target], groups))',
      'train, test = data.iloc[train_rows], data.iloc[test_rows]'
    );
  }
  if (hasRareClasses) {
    return lines(
      '# A fifth of each class. The rarest classes may have no test row.',
      'test = data.groupby(target).sample(frac=0.2, random_state=0)',
      'train = data.drop(index=test.index)'
    );
  }
  const stratify = split.kind === 'stratified' ? ' stratify=data[target],' : '';
  return lines(
    'from sklearn.model_selection import train_test_split',
    '',
    `train, test = train_test_split(data, test_size=0.2,${stratify} random_state=0)`
  );
}

export function splitStep(plan: Plan): Step {
  return [
    'Set the test rows aside',
    lines(
      splitSource(plan),
      'sizes = {"train": len(train), "test": len(test)}',
      'print(f"{len(data):,} rows: {len(train):,} to learn from, {len(test):,} for the test")'
    ),
    'This comes before exploring, so that nothing seen in the test rows can shape the model.'
  ];
}
