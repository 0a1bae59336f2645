import { literal } from '../python';
import { groupsOf, kindOf, MISSING_MARKS, present, total } from './cells';
import { dict, type Column, type Draft } from './draft';
import type { Group } from './measures';
import { listed, quoted } from './words';

type Mark = 'point' | 'comma';

/** Each matches a number that has that decimal mark, and captures its thousands separator. */
const WRITTEN: Record<Mark, RegExp> = {
  point: /^[-+]?(?:[1-9]\d{0,2}([,'’\s])(?:\d{2,3}\1)*\d{3}|\d*)(?:\.\d*)?(?:e[-+]?\d+)?$/i,
  comma: /^[-+]?(?:[1-9]\d{0,2}([.'’\s])(?:\d{3}\1)*\d{3}|\d*)(?:,\d+)?(?:e[-+]?\d+)?$/i
};
/** What may stand around a number: a currency, a unit, and a minus in any of its forms. */
const AROUND =
  /^[-−–(]?\s*(?:[A-Z]{0,2}\p{Sc}|[A-Z]{3}\s|R[spM]\.?)\s*[−–(]?|^[−–(]|(?<=\d)[-)]?\s*(?:[\p{Sc}%]|[\p{L}°][\p{L}/²³.]{0,7})?[-)]?$/gu;

/** A column that mostly holds numbers, perhaps with a currency sign or a unit. */
interface Numbers {
  readonly column: Column;
  /** The groups that are stored as text, each with one value's digits and marks. */
  readonly written: readonly { readonly group: Group; readonly digits: string }[];
  /** The decimal marks under which all of them are numbers. */
  readonly marks: readonly Mark[];
  /** Whether every value is a bare number, or missing. */
  readonly pure: boolean;
}

function numbersIn(column: Column): Numbers | undefined {
  const all = column.groups
    .map(group => ({ group, digits: group.low.trim().replace(AROUND, '') }))
    .filter(({ digits }) => kindOf(digits) === 'number');
  const fits = (digits: string, mark: Mark): boolean =>
    WRITTEN[mark].test(digits) || /inf/i.test(digits);
  const written = all.filter(({ group }) => !group.native);
  const marks = (['point', 'comma'] as const).filter(mark =>
    written.every(({ digits }) => fits(digits, mark))
  );
  const count = total(all.map(({ group }) => group));
  if (marks.length === 0 || count <= present(column) / 2) return undefined;
  const missing = total(column.groups.filter(({ low }) => MISSING_MARKS.has(low)));
  const pure = total(groupsOf(column, 'number')) + missing === column.count;
  const dollars = written.some(({ group }) => /^\s*[$£]/.test(group.low));
  return { column, written, marks: dollars ? marks.slice(0, 1) : marks, pure };
}

/** A value such as 1.234, which is a different number under each decimal mark. */
function doubtful({ written, marks }: Numbers): string | undefined {
  return marks.length > 1 ? written.find(({ digits }) => /[.,]/.test(digits))?.digits : undefined;
}

/** The decimal mark of the columns that cannot tell their own. */
function commonMark(draft: Draft, all: readonly Numbers[], commaSeparated: boolean): Mark {
  const shown = new Set(all.flatMap(({ marks }) => (marks.length === 1 ? marks : [])));
  if (shown.size === 1) return [...shown][0]!;
  // A file with commas between its values does not use points between thousands.
  const open = all.find(numbers => doubtful(numbers)?.match(commaSeparated ? /,/ : /[.,]/));
  if (!open) return 'point';
  const value = doubtful(open)!;
  const small = `A number with decimals (${value.replace(',', '.').replace(/0+$/, '')})`;
  const large = `A whole number (${value.replace(/[.,]/, '')})`;
  return draft.ask(
    'decimal',
    `In ${quoted(draft.path)}, column ${quoted(open.column.name)} has numbers such as ` +
      `${quoted(value)}, and nothing shows whether the mark stands before decimals or between ` +
      'thousands. Which is it?',
    [
      ['point', value.includes('.') ? small : large],
      ['comma', value.includes('.') ? large : small]
    ]
  ) as Mark;
}

interface Style extends Numbers {
  readonly mark: Mark;
  /** Values with a decimal comma, and with thousands separators. */
  readonly commas: readonly string[];
  readonly grouped: readonly string[];
  readonly separators: readonly string[];
}

function styleOf(numbers: Numbers, common: Mark): Style {
  const mark = numbers.marks.length === 1 ? numbers.marks[0]! : common;
  const values = numbers.written.map(({ digits }) => digits);
  const separator = (value: string): string | undefined => WRITTEN[mark].exec(value)?.[1];
  return {
    ...numbers,
    mark,
    commas: values.filter(value => mark === 'comma' && value.includes(',')),
    grouped: values.filter(separator),
    separators: [...new Set(values.flatMap(value => separator(value) ?? []))]
  };
}

/** Rewrites a column's numbers the plain way, where `decimal` and `thousands` cannot. */
function rewrite(draft: Draft, { column, commas, separators, pure, mark }: Style): void {
  draft.needAllRows();
  const rules: [string, string][] = [];
  const separator = `[${separators.join('')}]`;
  if (separators.length > 0) rules.push([pure ? separator : `(?<=[0-9])${separator}(?=[0-9])`, '']);
  if (commas.length > 0) rules.push([pure ? ',' : '(?<=[0-9]),(?=[0-9])', '.']);
  draft.replacements.set(column.name, dict(rules.map(([from, to]) => [from, literal(to)])));
  // Left to itself, pandas would read the text 1.200 as 1.2. A cell that holds 1.2 must stay so.
  if (column.groups.some(({ native }) => native)) draft.asStored.add(column.key);
  else if (pure && separators.includes('.')) draft.asText.add(column.key);
  if (!pure) return;
  const fraction = mark === 'comma' ? /[,e]/i : /[.e]/i;
  const whole = column.groups.every(
    ({ low, native }) => kindOf(low) === 'number' && native !== 'fraction' && !fraction.test(low)
  );
  draft.types.set(column.name, whole ? 'int' : 'float');
}

/** Makes numbers come out as numbers, however their decimals and thousands are marked. */
export function planNumbers(draft: Draft, columns: readonly Column[], delimiter?: string): void {
  const all = columns.flatMap(column => numbersIn(column) ?? []);
  const common = commonMark(draft, all, delimiter === ',');
  const styles = all.map(numbers => styleOf(numbers, common));
  draft.style.commas = styles.flatMap(({ mark, column }) => (mark === 'comma' ? column.name : []));
  // Text such as "$1,200" is the same in a clean file, so it is left for cleaning.
  const unusual = styles.filter(
    ({ commas, grouped, mark, pure, written }) =>
      commas.length + grouped.length > 0 &&
      (mark === 'comma' || pure || written.every(({ group, digits }) => group.low === digits))
  );
  const [first] = unusual;
  if (!first) return;

  const separators = [...new Set(unusual.flatMap(style => style.separators))];
  const uniform =
    draft.reader === 'read_csv' &&
    styles.every(({ mark }) => mark === first.mark) &&
    /^[ -~]?$/.test(separators.join(''));
  if (uniform) {
    if (first.mark === 'comma') draft.options.set('decimal', '","');
    if (separators[0]) draft.options.set('thousands', literal(separators[0]));
    // With `thousands`, pandas would read a version such as 1.2.3 as 123.
    for (const column of columns) {
      const digitsOnly = column.groups.every(
        ({ low }) => !/\p{L}/u.test(low) || kindOf(low) === 'missing'
      );
      const marked = column.groups.some(({ low }) => separators.some(mark => low.includes(mark)));
      if (digitsOnly && marked && !all.some(numbers => numbers.column === column)) {
        draft.asText.add(column.key);
      }
    }
  }
  for (const style of unusual) if (!uniform || !style.pure) rewrite(draft, style);

  const say = (what: string, pick: (style: Style) => readonly string[]): void => {
    const affected = unusual.filter(style => pick(style).length > 0);
    if (affected.length === 0) return;
    const value = pick(affected[0]!)[0]!;
    const digits = value.replace(affected[0]!.mark === 'comma' ? /[.'’\s]/g : /[,'’\s]/g, '');
    draft.decisions.push(
      `Numbers in ${listed(affected.map(({ column }) => column.name))} have ${what}: ` +
        `${quoted(value)} is read as ${digits.replace(',', '.')}.`
    );
  };
  say('a decimal comma', style => style.commas);
  say('a mark between thousands', style => style.grouped);
}
