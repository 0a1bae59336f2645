import { groupsOf, kindOf, MISSING_MARKS, present, total } from './cells';
import { dict, list, type Column, type Draft } from './draft';
import { listed, quoted } from './words';

/** pandas guesses types anew for every so many cells of a CSV file, and warns if they differ. */
const CELLS_PER_GUESS = 2 ** 19;

function isText(column: Column): boolean {
  const isBoolean = column.groups.every(
    ({ low }) => /^(?:true|false)$/i.test(low) || kindOf(low) === 'missing'
  );
  const typed = total([...groupsOf(column, 'number'), ...groupsOf(column, 'date')]);
  return !isBoolean && typed < present(column) / 2;
}

/** Short codes in capitals, like those of countries and regions. */
function isCodes(column: Column): boolean {
  const codes = groupsOf(column, 'word');
  return (
    codes.length >= 2 &&
    codes.every(({ low }) => /^[A-Z]{2,5}$/.test(low) && !/^(?:YES|MALE|LOW|TRUE)$/.test(low))
  );
}

/** Keeps "None" as a category and "NA" as a code, unless the file uses them for missing numbers. */
export function planMissing(draft: Draft, columns: readonly Column[]): void {
  const holding = (mark: string): Column[] =>
    columns.filter(column => column.groups.some(({ low }) => low === mark));
  const tests = { None: isText, NA: isCodes };
  const kept = Object.entries(tests)
    .filter(([mark, test]) => holding(mark).some(test) && holding(mark).every(isText))
    .map(([mark]) => mark);
  if (kept.length === 0) return;
  draft.needAllRows();
  const marks = [...MISSING_MARKS].filter(
    mark => mark === '' || (!kept.includes(mark) && holding(mark).length > 0)
  );
  draft.options.set('keep_default_na', 'False').set('na_values', list(marks));
  for (const mark of kept) {
    const names = listed(holding(mark).map(({ name }) => name));
    draft.decisions.push(`${quoted(mark)} in ${names} is read as a value, not as a missing one.`);
  }
}

/** Digits that a number would not keep: leading zeros, or more of them than fit. */
function lostDigits(column: Column): string | undefined {
  const values = column.groups.filter(({ low }) => kindOf(low) !== 'missing');
  if (!values.every(({ low }) => /^\d+$/.test(low.trim()))) return undefined;
  const gaps = present(column) < column.count;
  const long = gaps ? /^\d{16}/ : /^\d{19}/;
  return values.map(({ low }) => low.trim()).find(low => /^0\d\d/.test(low) || long.test(low));
}

/** Keeps text as text. Returns the columns that may still hold numbers. */
export function planTexts(draft: Draft, columns: readonly Column[], cells: number): Column[] {
  const codes = columns.filter(lostDigits);
  for (const column of codes) draft.asText.add(column.key);
  if (codes[0]) {
    draft.decisions.push(
      `The codes in ${listed(codes.map(({ name }) => name))} are kept as text, so that ` +
        `${quoted(lostDigits(codes[0])!)} keeps all its digits.`
    );
  }
  for (const column of columns) {
    const words = groupsOf(column, 'word');
    const blanks = column.groups.some(({ low }) => low !== '' && low.trim() === '');
    const numbers = groupsOf(column, 'number');
    if (draft.reader === 'read_excel') {
      const mixed = numbers.some(({ native }) => native) && (blanks || words.length > 0);
      if (mixed) draft.asText.add(column.key);
    } else if (cells > CELLS_PER_GUESS && (blanks || words.length > 0)) {
      if (numbers.length > 0 || present(column) < column.count / 2) {
        draft.options.set('low_memory', 'False');
      }
    }
    // Exports write ="007" to keep a spreadsheet from making a number of it.
    if (words.length > 0 && words.every(({ low }) => /^=".*"$/.test(low))) {
      draft.replacements.set(column.name, dict([['^="|"$', '""']]));
    }
    // Padding that most values have belongs to the file's layout, not to the values.
    if (total(words.filter(({ low }) => low !== low.trim())) > total(words) / 2 && isText(column)) {
      draft.replacements.set(column.name, dict([['^ +| +$', '""']]));
    }
  }
  return columns.filter(column => !codes.includes(column));
}
