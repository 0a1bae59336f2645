import { MuseError } from '../../trace/errors';
import { literal } from '../python';
import { filled, kindOf, present, textOf, total } from './cells';
import {
  assign,
  call,
  list,
  prefixed,
  suffixed,
  type Code,
  type Column,
  type Draft
} from './draft';
import { emptyFile } from './formats';
import { findLayout, type Layout } from './layout';
import type { Census, Ends, LoadedSheet, OddRows, Totals } from './measures';
import { counted, listed, quoted } from './words';

export interface Surveyor {
  census(layout: Layout, skip: readonly number[]): Promise<Census>;
  totals(layout: Layout): Promise<Totals>;
}

/** Makes the draft read just the table among a file's rows, and returns its columns. */
export async function planGrid(
  draft: Draft,
  ends: Ends & Partial<LoadedSheet>,
  take: Surveyor
): Promise<Column[]> {
  let layout = findLayout(ends);
  if (!layout) throw emptyFile(draft.path);
  if (layout.stop <= layout.start) throw emptyFile(draft.path, 'has a header but no rows of data');

  expectValues(draft.path, ends, layout);

  const totals = chooseTotals(draft, await take.totals(layout));
  let skip = totals;
  let census = await take.census(layout, skip);
  draft.sampled = census.sampled;
  let rowNames = false;
  if (census.long.count > 0) {
    draft.needAllRows();
    rowNames = census.long.count === census.columns[0]!.count && census.widest === layout.width + 1;
    const what = rowNames || !layout.header ? 'keep' : askAboutLongRows(draft, layout, census.long);
    if (what === 'skip') skip = [...totals, ...census.long.rows];
    else layout = { ...layout, width: census.widest };
    census = await take.census(layout, skip);
  }
  planRows(draft, ends, layout, census, skip);
  if (totals.length > 0) {
    const rows = rowNumbers({ count: totals.length, rows: totals });
    draft.decisions.push(`Left out ${counted(totals.length, 'row')} of totals (${rows}).`);
  }
  const columns = planNames(draft, layout, census, rowNames);
  planEmptyRows(draft, columns, census.empty);
  planMerged(draft, columns);
  return columns;
}

/** Throws where the table's cells do not hold its values. */
function expectValues(
  path: string,
  { uncomputed = [] }: Partial<LoadedSheet>,
  { header, start, stop }: Layout
): void {
  const nameOf = (at: number): string => (header ? textOf(header[at]) : `column_${at + 1}`);
  const [column] = uncomputed.find(([at, row]) => row >= start && row < stop && nameOf(at)) ?? [];
  if (column === undefined) return;
  throw new MuseError(
    `${quoted(path)} has formulas in column ${quoted(nameOf(column))} whose results were never ` +
      'saved. Open it in a spreadsheet program, recalculate and save it, and try again.'
  );
}

function chooseTotals(draft: Draft, { sure, doubtful }: Totals): readonly number[] {
  if (doubtful.length === 0) return sure;
  const count = doubtful.length;
  const rows = `${counted(count, 'row')} with the sums or averages of other rows (${rowNumbers({ count, rows: doubtful })})`;
  const answer = draft.ask(
    'totals',
    `${quoted(draft.path)} has ${rows}. Totals would count those figures twice. What are they?`,
    [
      ['skip', 'Totals: leave them out'],
      ['keep', 'Data like the other rows: keep them']
    ]
  );
  if (answer === 'skip') return [...sure, ...doubtful].sort((a, b) => a - b);
  draft.decisions.push(`Kept ${rows}.`);
  return sure;
}

function rowNumbers({ count, rows }: OddRows): string {
  const shown = rows.slice(0, 3).map(row => row + 1);
  return `${count === 1 ? 'row' : 'rows'} ${shown.join(', ')}${count > 3 ? ', ...' : ''}`;
}

/** A stray delimiter shifts values into the wrong columns, and only the user knows which. */
function askAboutLongRows(draft: Draft, { width }: Layout, long: OddRows): string {
  const rows = `${counted(long.count, 'row')} with more values than the ${width} in the header`;
  const options: [string, string][] = [['keep', 'Keep them, with the extra values in new columns']];
  if (allListed(long)) options.unshift(['skip', 'Leave these rows out']);
  const answer = draft.ask(
    'long-rows',
    `${quoted(draft.path)} has ${rows} (${rowNumbers(long)}), so some values may be in the wrong ` +
      'column. Correct the file, or choose what to do with these rows.',
    options
  );
  draft.decisions.push(`${answer === 'skip' ? 'Left out' : 'Kept'} ${rows} (${rowNumbers(long)}).`);
  return answer;
}

function allListed({ count, rows }: OddRows): boolean {
  return count === rows.length;
}

function planRows(
  draft: Draft,
  ends: Ends,
  { top, start, stop, units, footer, header: names, width }: Layout,
  { blank, empty, header, short, after }: Census,
  left: readonly number[]
): void {
  const inside = [...left, ...header.rows, ...(allListed(empty) ? empty.rows : [])];
  // pandas rejects a header that is shorter than `names`.
  const above = names && names.length < width ? top + 1 : top;
  const skipped = [...Array(above).keys(), ...(units ? [top + 1] : []), ...inside];
  skipped.sort((a, b) => a - b);
  if (skipped.length > above) draft.options.set('skiprows', list(skipped));
  else if (above > 0) draft.options.set('skiprows', `${above}`);
  if (after > 0 && draft.reader === 'read_excel') draft.options.set('skipfooter', `${after}`);
  else if (after > 0) draft.options.set('nrows', `${stop - start - blank.count - inside.length}`);

  const title = ends.head.slice(0, top).flatMap(filled)[0];
  const say = (needed: unknown, sentence: () => string): void => {
    if (needed) draft.decisions.push(sentence());
  };
  say(
    title && !title.startsWith('sep='),
    () => `Skipped ${counted(top, 'row')} above the table, starting with ${quoted(title!)}.`
  );
  say(units, () => `Skipped the row of units below the header (${listed(filled(units!))}).`);
  say(header.count, () => `Skipped ${counted(header.count, 'repeat')} of the header row.`);
  say(empty.count, () => `Skipped ${counted(empty.count, 'empty row')}.`);
  say(
    footer.length,
    () =>
      `Left out ${counted(footer.length, 'row')} of totals or notes below the table ` +
      `(${listed(footer.map(row => filled(row)[0]!))}).`
  );
  say(after && !footer.length, () => `Left out ${counted(after, 'empty row')} below the table.`);
  say(
    short.count,
    () =>
      `Kept ${counted(short.count, 'row')} with too few values (${rowNumbers(short)}). ` +
      'The last columns count as missing there.'
  );
}

/** Names that repeat, or are left out, get the name of the group above them. */
function groupedNames({ header = [], groups }: Layout): string[] {
  const names = header.map(textOf);
  const last = new Map(names.map((name, at) => [name, at]));
  const shared = new Set(names.filter((name, at) => last.get(name) !== at));
  let group = '';
  return names.map((name, at) => {
    group = textOf(groups?.[at]) || group;
    if (name === '') return textOf(groups?.[at]);
    return !shared.has(name) ? name : `${group} ${name}`.trim();
  });
}

function planNames(draft: Draft, layout: Layout, census: Census, rowNames: boolean): Column[] {
  const { header, width } = layout;
  const given = [...(rowNames ? [''] : []), ...groupedNames(layout)];
  const taken = new Set(given);
  const repeated = new Set<string>();
  const seen = new Set<string>();
  const names = census.columns.map((_, at) => {
    const name = given[at];
    if (!name) return header ? `Unnamed: ${at}` : `column_${at + 1}`;
    if (!seen.has(name) && seen.add(name)) return name;
    let copy = 1;
    while (taken.has(`${name}.${copy}`)) copy++;
    taken.add(`${name}.${copy}`);
    repeated.add(name);
    return `${name}.${copy}`;
  });
  // What pandas calls each column by itself. Where trimming that is not enough, they are named.
  const keys = names.map((_, at) => (header?.[at] === '' ? `Unnamed: ${at}` : header?.[at]));
  const trimmable = keys.every(
    (key, at) => typeof key === 'string' && key.trim() === names[at] && kindOf(key) !== 'date'
  );
  if (!trimmable) {
    draft.options.set('header', header?.length === width ? '0' : 'None').set('names', list(names));
  } else if (keys.some((key, at) => key !== names[at])) {
    draft.methods.push('.rename(columns=str.strip)');
  }
  if (census.widest > width) {
    draft.needAllRows();
    draft.options.set('usecols', `range(${width})`).set('index_col', 'False');
  }

  if (!header) {
    draft.style.headless = true;
    draft.decisions.push('There is no header row, so the columns are named column_1 and so on.');
  }
  if (header?.some(cell => textOf(cell) !== '' && textOf(cell) !== `${cell}`)) {
    draft.decisions.push('Removed the spaces around column names.');
  }
  if (repeated.size > 0) {
    draft.decisions.push(`Numbered the columns that share a name (${listed([...repeated])}).`);
  }
  const columns = census.columns.map((column, at) => ({
    ...column,
    name: names[at]!,
    key: trimmable ? (keys[at] as string) : names[at]!
  }));
  const isEmpty = (column: Column): boolean => column.groups.every(({ high }) => !high.trim());
  const unused = columns.filter((column, at) => !given[at] && isEmpty(column));
  if (unused.length === 0) return columns;
  const which = header
    ? `without a name (${listed(unused.map(column => `column ${columns.indexOf(column) + 1}`))})`
    : `(${listed(unused.map(({ name }) => name))})`;
  draft.decisions.push(`Left out ${counted(unused.length, 'empty column')} ${which}.`);
  const blanks = unused.some(column => column.groups.some(({ high }) => high !== ''));
  if (blanks || columns.some(column => !unused.includes(column) && present(column) === 0)) {
    draft.needAllRows();
    draft.methods.push(call('.drop', prefixed('columns=', list(unused.map(({ name }) => name)))));
  } else draft.methods.push('.dropna(axis="columns", how="all")');
  return columns.filter(column => !unused.includes(column));
}

/** Dropping empty rows after the read leaves the types that their missing values forced. */
function planEmptyRows(draft: Draft, columns: readonly Column[], empty: OddRows): void {
  if (allListed(empty)) return;
  draft.needAllRows();
  draft.methods.push('.dropna(how="all", ignore_index=True)');
  for (const column of columns) restoreType(draft, column);
}

function restoreType(draft: Draft, column: Column): void {
  const all = (pattern: RegExp): boolean =>
    total(column.groups.filter(({ low }) => pattern.test(low.trim()))) === column.count;
  if (all(/^[-+]?(?:0|[1-9]\d{0,14})$/)) draft.types.set(column.name, 'int');
  if (all(/^(?:true|false)$/i)) draft.types.set(column.name, 'bool');
}

/** A workbook keeps a merged cell's value in its first row only. */
function planMerged(draft: Draft, columns: readonly Column[]): void {
  const merged = columns.filter(column => column.merged.length > 0);
  if (merged.length === 0) return;
  const fills = merged.map((column): [string, Code] => {
    const cells = `d[${literal(column.name)}]`;
    restoreType(draft, column);
    // Each merged cell is a group of its own, so one that is empty or missing stays so.
    const groups = suffixed(call('(~d.index.isin', list(column.merged)), ').cumsum()');
    const fill =
      present(column) === column.count
        ? `${cells}.ffill()`
        : suffixed(call(`${cells}.groupby`, groups), '.ffill()');
    return [column.name, fill];
  });
  draft.methods.push(assign(fills));
  const names = listed(merged.map(({ name }) => name));
  draft.decisions.push(`A merged cell in ${names} counts for each row that it covers.`);
}
