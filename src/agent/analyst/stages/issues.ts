import type { Finding } from '../../../trace/events';
import type { Workbench } from '../../context';
import type { PythonValue } from '../../python';
import { lines, wrapped } from '../code';
import { describeDoubts, describeExcluded } from '../framing';
import type { Plan } from '../plan';
import { readVariable, type Column, type Frame } from '../profile';
import { MOST_ROWS, shownBy, textsOf, type StageWriter } from '../stage';
import { describeRepair, repairedColumns } from '../table';
import {
  amount,
  bullets,
  count,
  joinWords,
  percent,
  quote,
  quoteAll,
  section,
  table
} from '../words';

export const writeIssues: StageWriter = async (bench, plan) => {
  const { duplicates, dropDuplicates } = plan.table;
  const counted = await bench.step(
    'Count missing values and duplicate rows',
    lines(
      'gaps = pd.DataFrame({"missing": raw.isna().sum(), "share": raw.isna().mean()})',
      `gaps = gaps[gaps["missing"] > 0].nlargest(${MOST_ROWS}, "missing")`,
      'print(f"{raw.duplicated().sum():,} duplicate rows")',
      'print(gaps.to_string() if len(gaps) else "No empty values")'
    )
  );
  const gaps = await readVariable<Frame>(bench, 'gaps');
  const gapRows = gaps.data.map(([rows, share], at) => [
    `${gaps.index[at]}`,
    amount(rows!),
    percent(share!)
  ]);
  const worst = gapRows
    .slice(0, 3)
    .map(([name, rows, share]) => `${quote(name!)} in ${rows} (${share})`);
  const counts = shownBy(
    counted,
    worst.length > 0 &&
      `Rows that lack a value: ${joinWords(worst)}${gapRows.length > 3 ? '; other columns have as many or fewer' : ''}.`,
    duplicates > 0 &&
      `An earlier row is repeated exactly in ${count(duplicates, 'row')}.` +
        (dropDuplicates
          ? ''
          : ' With so few different values that happens by chance, so they stay.')
  );
  const faults = await showFaults(bench, plan);

  const { excluded, doubtful } = plan.inputs;
  const listed = await bench.step(
    'List the columns that a model must not use',
    lines(
      wrapped('excluded = ', new Map(excluded.map(({ column, reason }) => [column, reason]))),
      excluded.length > 0
        ? [
            'for name, reason in excluded.items():',
            '    print(f"{name} ({raw[name].nunique():,} different values): {reason}")'
          ]
        : 'print(f"{len(excluded)} columns are left out")'
    ),
    'Each column was tested for giving the target away, alone or by arithmetic with others.'
  );
  const leaks = shownBy(listed, ...describeExcluded(plan, true), ...describeDoubts(plan));
  const useless = shownBy(listed, ...describeExcluded(plan, false));

  const leaking = excluded.filter(({ leak }) => leak).map(({ column }) => column);
  const unusable = excluded.filter(({ leak }) => !leak).map(({ column }) => column);
  const faulty = repairedColumns(plan.table).filter(each => faultsOf(each).length > 0);
  const found = [
    leaking.length > 0 && `Not known in advance: ${quoteAll(leaking, 3)}.`,
    doubtful.length > 0 &&
      `Possibly not known in advance: ${quoteAll(
        doubtful.map(({ column }) => column),
        3
      )}.`,
    faulty.length > 0 &&
      `Values need repair in ${quoteAll(
        faulty.map(({ name }) => name),
        3
      )}.`,
    gapRows.length > 0 && `Values are missing in ${quoteAll(gaps.index, 3)}.`,
    dropDuplicates && `The file has ${count(duplicates, 'duplicate row')}.`,
    unusable.length > 0 && `Of no use to a model: ${quoteAll(unusable, 3)}.`
  ].filter(Boolean);
  return {
    summary:
      found.join(' ') ||
      'Nothing needs repair: no value is missing or malformed, and no column gives the answer away.',
    findings: [...leaks, ...faults, ...counts, ...useless],
    report: [
      section('Columns that may give the answer away', bullets(textsOf(leaks))),
      section('Values that need repair', bullets(textsOf(faults))),
      section(
        'Missing values and duplicates',
        bullets(textsOf(counts)),
        table(['Column', 'Rows without a value', 'Share'], gapRows)
      ),
      section('Columns of no use to a model', bullets(textsOf(useless)))
    ]
  };
};

function faultsOf({ name, repairs }: Column): string[] {
  return repairs.flatMap(repair => describeRepair(name, repair)?.[0] ?? []);
}

/** The wrong values, as they stand in the file. */
function oddValues({ repairs }: Column): PythonValue[] {
  const wasText = repairs.some(({ kind }) => kind === 'number');
  return repairs.flatMap((repair): PythonValue[] => {
    if (repair.kind === 'spellings') return repair.variants.map(([variant]) => variant);
    if (repair.kind === 'infinite') return [Infinity, -Infinity];
    return repair.kind === 'blanks' || (repair.kind === 'sentinels' && !wasText)
      ? repair.values
      : [];
  });
}

async function showFaults(bench: Workbench, plan: Plan): Promise<Finding[]> {
  const faulty = plan.table.columns.filter(each => faultsOf(each).length > 0);
  if (faulty.length === 0) return [];
  const odd = faulty.filter(each => oddValues(each).length > 0);
  const cellId = await bench.step(
    'Look at the values that need repair',
    lines(
      odd.length > 0 && [
        wrapped('odd_values = ', new Map(odd.map(each => [each.name, oddValues(each)]))),
        'for name, values in odd_values.items():',
        '    print(f"{name}: {values} in {raw[name].isin(values).sum():,} rows")'
      ],
      wrapped(
        'raw[',
        faulty.map(({ name }) => name),
        '].head()'
      )
    )
  );
  return shownBy(cellId, ...faulty.flatMap(faultsOf));
}
