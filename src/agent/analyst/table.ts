import { literal } from '../python';
import type { Style } from '../reader/draft';
import { column, lines, wrapped } from './code';
import type { Column, Profile, Repair } from './profile';
import { quote, quoteAll } from './words';

/** How the file becomes a clean table. */
export interface TablePlan extends Profile {
  readonly path: string;
  readonly call: string;
  /** What the reader decided about the file's format. */
  readonly decisions: readonly string[];
  readonly style: Style;
  readonly dropDuplicates: boolean;
  /** Whether some rows lack the target. */
  readonly dropUnlabelled: boolean;
  /** The inputs without which a row is removed, if the user asked for that. */
  readonly required: readonly string[];
}

export function loadSource({ call, nested }: TablePlan): string {
  return lines(
    `raw = ${call}`,
    nested.length > 0 && wrapped('raw = raw.drop(columns=', nested, ')  # lists and records')
  );
}

export function repairSource(name: string, repair: Repair): string {
  const values = column('data', name);
  switch (repair.kind) {
    case 'retype':
      return `${values} = ${values}.astype(${literal(repair.to)})`;
    case 'blanks':
    case 'sentinels':
      return `${values} = ${values}.mask(${values}.isin(${literal(repair.values)}))`;
    case 'infinite':
      return `${values} = ${values}.mask(np.isinf(${values}))`;
    case 'spellings':
      return wrapped(`${values} = ${values}.replace(`, new Map(repair.variants), ')');
    case 'seconds':
      return `${values} = ${values}.dt.total_seconds()`;
    case 'fold':
      return `${values} = ${values}.str.normalize("NFC").str.split().str.join(" ").str.lower()`;
    case 'innerDate':
      return lines(
        `dates = ${values}.str.extract(r"${repair.pattern}", expand=False)`,
        `${values} = pd.to_datetime(dates.str.replace("/", "-"), format="%Y-%m-%d", errors="coerce")`
      );
    case 'number': {
      const steps = [
        repair.wide ? '.str.normalize("NFKC")' : '',
        ...repair.steps.map(
          ([from, to]) => `.str.replace(${literal(from)}, ${literal(to)}, regex=True)`
        )
      ].join('');
      return lines(
        steps !== '' && `digits = ${values}${steps}`,
        `${values} = pd.to_numeric(${steps ? 'digits' : values}, errors="coerce").astype(float)`
      );
    }
  }
}

/** What is wrong with a column and what is done about it. A change of type alone is not news. */
export function describeRepair(name: string, repair: Repair): [fault: string, cure: string] | null {
  const it = quote(name);
  switch (repair.kind) {
    case 'retype':
      return null;
    case 'blanks': {
      const marks = repair.values.filter(value => value.trim() !== '');
      const what = marks.length > 0 ? quoteAll(marks) : 'blank text';
      return [`${it} has ${what} where it has no value.`, `Marked ${what} in ${it} as missing.`];
    }
    case 'sentinels': {
      const codes = quoteAll(repair.values);
      return [
        `${it} has ${codes}, which stands apart from its other values and looks like a code for “unknown”.`,
        `Marked ${codes} in ${it} as missing.`
      ];
    }
    case 'infinite':
      return [`${it} has infinite values.`, `Marked the infinite values of ${it} as missing.`];
    case 'spellings': {
      const example = repair.variants[0]!.map(quote).join(' and ');
      return [
        `${it} spells one category in several ways, such as ${example}.`,
        `Gave each category of ${it} its commonest spelling.`
      ];
    }
    case 'fold':
      return [
        `${it} spells many categories in several ways.`,
        `Put ${it} in lower case, without stray spaces.`
      ];
    case 'seconds':
      return [`${it} holds lengths of time.`, `Turned ${it} into seconds.`];
    case 'innerDate':
      return [`${it} is text with a date inside it.`, `Replaced ${it} by the date inside it.`];
    case 'number':
      return [`${it} holds numbers stored as text.`, `Turned ${it} into numbers.`];
  }
}

export function repairedColumns(table: TablePlan): Column[] {
  return table.columns.filter(({ repairs }) => repairs.length > 0);
}

export function repairsSource(table: TablePlan): string {
  return lines(
    'data = raw.copy()',
    repairedColumns(table).map(({ name, repairs }) => repairs.map(each => repairSource(name, each)))
  );
}

/** Expects the name of the target in `target`. */
export function removalsSource(table: TablePlan): string {
  return lines(
    table.dropDuplicates && [
      '# A copy of a training row among the test rows would flatter the score.',
      'data = data[~raw.duplicated()].copy()'
    ],
    table.dropUnlabelled && [
      '# A row without the answer can neither teach a model nor test it.',
      'data = data.dropna(subset=[target]).copy()'
    ],
    table.required.length > 0 && wrapped('data = data.dropna(subset=', table.required, ').copy()')
  );
}

/** The notebook's own loading and cleaning, so that the plan rests on the table that it will use. */
export function cleanedTableSource(table: TablePlan, target: string): string {
  return lines(
    `target = ${literal(target)}`,
    loadSource(table),
    repairsSource(table),
    removalsSource(table)
  );
}
