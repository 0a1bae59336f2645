import { literal } from '../python';
import { groupsOf, kindOf, MISSING_MARKS, present, total } from './cells';
import { call, dict, flat, list, type Code, type Column, type Draft } from './draft';
import type { DateGroup, DateOrder, DateReading } from './measures';
import { counted, listed, quoted } from './words';

/** A column holds dates if at least this share of its values are dates. */
const MOSTLY = 0.8;
/** Bare numbers are dates only in a column whose name says so. */
const DATE_NAME =
  /(?<!\p{L})(?:date|fecha|dob)(?!\p{L})|(?<!candi|man|vali)date$|^day$|datum|timestamp/iu;
const ORDERS: Record<DateOrder, string> = {
  'day-first': 'day, month, year',
  'month-first': 'month, day, year',
  'year-first': 'year, month, day'
};

interface Dates {
  readonly column: Column;
  readonly groups: readonly DateGroup[];
  /** The orders that the values allow. Empty if their layout leaves nothing to choose. */
  readonly orders: readonly DateOrder[];
}

/** The readings that make dates of a group under an order: two where months are short and long. */
function readingsOf(group: DateGroup, order?: DateOrder): DateReading[] {
  const usable = group.readings
    .filter(reading => reading.years && (reading.order === 'fixed' || reading.order === order))
    .sort((a, b) => a.failed - b.failed);
  return usable[0]?.failed === 0 ? usable.slice(0, 1) : usable;
}

function parsed(groups: readonly DateGroup[], order?: DateOrder): number {
  const counts = groups.map(group => {
    const read = readingsOf(group, order).map(({ failed }) => ({ count: group.count - failed }));
    return { count: Math.min(group.count, total(read)) };
  });
  return total(counts);
}

function yearsOf(groups: readonly DateGroup[], order?: DateOrder): [number, number] {
  const years = groups.flatMap(group => readingsOf(group, order).flatMap(({ years }) => years!));
  return [Math.min(...years), Math.max(...years)];
}

function datesIn(draft: Draft, column: Column): Dates | undefined {
  const named = DATE_NAME.test(column.name);
  const groups = column.dates.filter(({ example }) => named || !/^\d+$/.test(example));
  const native = total(column.groups.filter(group => group.native === 'date'));
  const enough = (count: number): boolean => count + native >= MOSTLY * present(column);
  if (total(groups) + native === 0 || !enough(total(groups))) return undefined;
  const open = groups.filter(({ readings }) => readings[0]!.order !== 'fixed');
  if (open.length === 0) return enough(parsed(groups)) ? { column, groups, orders: [] } : undefined;
  // Versions and section numbers, such as 1.2.10, are no dates.
  const padded = column.groups.every(({ low }) => !/^\d\.\d\d?\.\d\d$|^\d\d\.\d\.\d\d$/.test(low));
  if (!padded && !named) return undefined;

  const all = Object.keys(ORDERS) as DateOrder[];
  const best = Math.max(...all.map(order => parsed(groups, order)));
  const orders = all.filter(order => parsed(groups, order) === best);
  // A value that only a rejected order can read shows that the column mixes orders.
  const rivals = open.flatMap(({ readings }) => {
    const failure = readings.find(({ order }) => order === orders[0])?.failure;
    const swapped = /^\s*(\d\d?)\D+(\d\d?)\D/.exec(failure ?? '');
    const [day, month] = orders[0] === 'day-first' ? [2, 1] : [1, 2];
    const valid =
      swapped && +swapped[day!]! > 12 && +swapped[day!]! <= 31 && +swapped[month!]! <= 12;
    return valid && orders[0] !== 'year-first' ? [failure!] : [];
  });
  if (rivals[0]) {
    draft.decisions.push(
      `Column ${quoted(column.name)} stays text, because some of its dates have the day first ` +
        `and some the month (see ${quoted(rivals[0])}). Correct them in the file to use them.`
    );
    return undefined;
  }
  if (!enough(best)) return undefined;
  // 24/01/31 can be read from either end. Year first is the rare way, and stays in the running only
  // if it puts the dates closer together.
  const span = (order: DateOrder): number => yearsOf(open, order).reduce((from, to) => to - from);
  const likely = orders.filter(
    order => order !== 'year-first' || orders.length === 1 || span(order) < span(orders[0]!)
  );
  const matters = likely.includes('year-first') || open.some(({ telling }) => telling);
  if (!matters) draft.needAllRows();
  return { column, groups, orders: matters ? likely : likely.slice(0, 1) };
}

function tellingValue({ groups }: Dates): string {
  const open = groups.filter(({ readings }) => readings[0]!.order !== 'fixed');
  return open.find(({ telling }) => telling)?.telling ?? open[0]!.example;
}

function spelt(value: string, order: DateOrder): string {
  const [a = 0, b = 0, c = 0] = value.match(/\d+/g)!.map(Number);
  const parts = {
    'day-first': [a, b, c],
    'month-first': [b, a, c],
    'year-first': [c, b, a]
  } as const;
  const [day, month, year] = parts[order];
  const name = new Date(2000, month - 1).toLocaleString('en', { month: 'long' });
  return `${day} ${name} ${year < 100 ? `'${`${year}`.padStart(2, '0')}` : year}`;
}

function chooseOrder(draft: Draft, dates: Dates, all: readonly Dates[]): DateOrder | undefined {
  if (dates.orders.length <= 1) return dates.orders[0];
  draft.needAllRows();
  const proven = all.filter(
    other => other.orders.length === 1 && other.groups.some(g => g.telling)
  );
  const [shown, ...others] = new Set(proven.map(({ orders }) => orders[0]!));
  if (shown && others.length === 0 && dates.orders.includes(shown)) return shown;
  const value = tellingValue(dates);
  // Columns that leave the same choice share one answer.
  const first = all.find(({ orders }) => orders.length > 1)!;
  return draft.ask(
    first.orders.join() === dates.orders.join()
      ? 'date-order'
      : `date-order-${all.indexOf(dates) + 1}`,
    `In ${quoted(draft.path)}, the dates in column ${quoted(dates.column.name)} can be read in ` +
      `more than one way. Which date is ${quoted(value)}?`,
    dates.orders.map(order => [order, `${spelt(value, order)} (${ORDERS[order]})`])
  ) as DateOrder;
}

/** pandas puts two-digit years in 1969 to 2068, which is wrong for dates of birth. */
function lastYear(draft: Draft, { column, groups }: Dates, order?: DateOrder): number | undefined {
  const short = groups.filter(group => readingsOf(group, order)[0]?.format.includes('%y'));
  if (short.length === 0) return undefined;
  const [first, last] = yearsOf(short, order);
  const now = new Date().getFullYear();
  const past =
    last > now + 10 &&
    draft.ask(
      'century',
      `In ${quoted(draft.path)}, column ${quoted(column.name)} has two-digit years, such as ` +
        `"${last % 100}". Which year is that?`,
      [
        ['past', `${last - 100} (no date is in the future)`],
        ['future', `${last}`]
      ]
    ) === 'past';
  const range = past ? `${now} or earlier` : first === last ? first : `${first} to ${last}`;
  draft.decisions.push(`The two-digit years in ${quoted(column.name)} are read as ${range}.`);
  return past ? now : undefined;
}

/** Returns the format, if `parse_dates` can do the work. Otherwise the column is assigned. */
function planColumn(draft: Draft, dates: Dates, order?: DateOrder): string | undefined {
  const { column, groups } = dates;
  const readings = groups.flatMap(group => readingsOf(group, order));
  const formats = [...new Set(readings.map(({ format }) => format))];
  const native = total(column.groups.filter(group => group.native === 'date'));
  const lost = present(column) - native - parsed(groups, order);
  const untidy = column.groups.some(({ low }) => low !== low.trim());
  const zoned = groups.some(({ zones }) => zones > 1);
  const latest = lastYear(draft, dates, order);
  draft.style.dates.push({ name: column.name, formats, utc: zoned, lastYear: latest });
  const plain = formats.length <= 1 && lost === 0 && !untidy && !zoned;
  if (plain && formats.length === 0) return undefined;
  if (plain && !latest && draft.reader === 'read_csv') return formats[0];

  if (!plain) draft.needAllRows();
  const cells = `d[${literal(column.name)}]`;
  const text = untidy ? `${cells}.replace(r"^\\s+|\\s+$", "", regex=True)` : cells;
  const extra = [...(plain ? [] : ['errors="coerce"']), ...(zoned ? ['utc=True'] : [])];
  const [parse, ...others] = (formats.length > 0 ? formats : ['ISO8601']).map(format =>
    call('pd.to_datetime', text, `format=${literal(format)}`, ...extra)
  );
  let code = others.reduce<Code>((so, next) => call(`${flat(so)}.fillna`, next), parse!);
  if (latest) {
    const earlier = `lambda t: t.mask(t.dt.year > ${latest}, t - pd.DateOffset(years=100))`;
    code = call(`${flat(code)}.pipe`, earlier);
  }
  draft.assignments.set(column.name, code);
  if (formats.includes('%Y%m%d') && draft.reader !== 'read_parquet') draft.asText.add(column.key);
  if (zoned) {
    draft.decisions.push(
      `The times in ${quoted(column.name)} span time zones, and are read as UTC.`
    );
  }
  if (lost > 0) {
    const word = [...groupsOf(column, 'word'), ...groupsOf(column, 'number')].find(
      ({ low }) => !MISSING_MARKS.has(low) && !/\d\D+\d/.test(low)
    );
    const example = word?.low ?? readings.find(({ failure }) => failure)?.failure;
    draft.decisions.push(
      `Counted ${counted(lost, 'value')} in ${quoted(column.name)} as missing, for not being ` +
        `a date${example ? ` (such as ${quoted(example)})` : ''}.`
    );
  }
  return undefined;
}

/** A spreadsheet counts days from 1900, and shows the count when a cell loses its format. */
function planDayCounts(draft: Draft, column: Column): boolean {
  const values = column.groups.filter(({ low }) => kindOf(low) !== 'missing');
  const isCount = (text: string): boolean => /^[34]\d{4}(?:\.\d+)?$/.test(text);
  const counts =
    values.length > 0 && values.every(({ low, high }) => isCount(low) && isCount(high));
  if (!counts || !DATE_NAME.test(column.name)) return false;
  draft.style.dates.push({ name: column.name, formats: ['days'] });
  const days = `d[${literal(column.name)}]`;
  draft.assignments.set(
    column.name,
    `pd.to_datetime(${days}, unit="D", origin="1899-12-30").dt.round("s").dt.as_unit("us")`
  );
  const example = values[0]!.low;
  const date = new Date(Date.UTC(1899, 11, 30 + Math.floor(+example))).toISOString().slice(0, 10);
  draft.decisions.push(
    `Column ${quoted(column.name)} holds a spreadsheet's day numbers: ${example} is read as ${date}.`
  );
  return true;
}

/** Makes dates come out as dates, by an explicit format. Returns the other columns. */
export function planDates(draft: Draft, columns: readonly Column[]): Column[] {
  const all = columns.flatMap(column => datesIn(draft, column) ?? []);
  const formats = new Map<string, string>();
  const byOrder = new Map<DateOrder, Dates[]>();
  for (const dates of all) {
    const order = chooseOrder(draft, dates, all);
    if (order)
      byOrder
        .set(order, byOrder.get(order) ?? [])
        .get(order)!
        .push(dates);
    const format = planColumn(draft, dates, order);
    if (format) formats.set(dates.column.key, format);
  }
  if (formats.size > 0) {
    const [format, ...others] = new Set(formats.values());
    const each = dict([...formats].map(([key, code]) => [key, literal(code)]));
    draft.options.set('parse_dates', list([...formats.keys()]));
    draft.options.set('date_format', others.length > 0 ? each : literal(format!));
  }
  for (const [order, group] of byOrder) {
    const value = tellingValue(group[0]!);
    draft.decisions.push(
      `Dates in ${listed(group.map(({ column }) => column.name))} are written as ` +
        `${ORDERS[order]}: ${quoted(value)} is read as ${spelt(value, order)}.`
    );
  }
  const dated = new Set(all.map(({ column }) => column));
  return columns.filter(column => !dated.has(column) && !planDayCounts(draft, column));
}
