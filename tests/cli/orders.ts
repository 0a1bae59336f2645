// One seeded table: clean, and with many of the forms in which people save it stacked in one file.
import { generator, day } from '../analyst/tables';
import { type Value, workbookSource } from '../reader/support';

const NAMES = ['order', 'day', 'city', 'revenue', 'balance', 'profit'];
const { int, pick, normal } = generator(3);
const cents = (value: number) => Math.round(value * 100) / 100;
const ORDERS = Array.from({ length: 90 }, (_, at) => {
  const revenue = 200 + int(2_000_000) / 100;
  return {
    order: `A-${1000 + ((at * 37) % 90)}`,
    day: day(int(600)),
    city: at % 13 === 5 ? null : ['Köln', 'São Paulo', 'Zürich'][Math.floor(at / 3) % 3],
    revenue: cents(revenue),
    balance: pick([null, ...Array(9).fill(cents(900 * normal()))]) as number | null,
    profit: cents(revenue / 5 - 1000 + 500 * normal())
  };
});

function sums(orders: typeof ORDERS) {
  return (['revenue', 'balance', 'profit'] as const).map(name =>
    cents(orders.reduce((sum, order) => sum + (order[name] ?? 0), 0))
  );
}
const text = (rows: Value[][], mark: string, end: string) =>
  rows.map(row => row.join(mark) + end).join('');

export const CLEAN = text([NAMES, ...ORDERS.map(Object.values)], ',', '\n');

const german = (value: number | null) =>
  value === null
    ? '—'
    : `${Math.abs(value).toLocaleString('de', { minimumFractionDigits: 2 })}${value < 0 ? '-' : ''}`;
const half = (orders: typeof ORDERS): Value[][] => [
  NAMES.map(name => `${name} `),
  ...orders.map(({ order, day, city, revenue, balance, profit }) => [
    `"=""${order}"""`,
    day.split('-').reverse().join('.'),
    city,
    `${german(revenue)} €`,
    german(balance),
    german(profit)
  ]),
  ['Zwischensumme', '', '', ...sums(orders).map(german)],
  []
];

/** UTF-16, a `sep=` line, a title, two pages with subtotals, and German numbers and dates. */
export const EXPORT = Buffer.from(
  text(
    [
      ['\ufeffsep=', ''],
      ['Aufträge'],
      [],
      ...half(ORDERS.slice(0, 40)),
      ...half(ORDERS.slice(40)),
      ['Summe', '', '', ...sums(ORDERS).map(german)]
    ],
    ';',
    '\r\n'
  ),
  'utf16le'
);

/** Hidden and notes sheets, a merged header, merged cells, numbers as text, and a bare total. */
export function workbook(path: string) {
  const runs = ORDERS.flatMap(({ city }, at) =>
    at % 3 === 0 && city && ORDERS[at + 1].city ? `D${at + 5}:D${at + 6}` : []
  );
  const rows = ORDERS.map(({ order, day, city, revenue, balance, profit }, at) => [
    order,
    at % 2 ? `@${day}` : day,
    city,
    at % 4 ? revenue : revenue.toLocaleString('en'),
    balance ?? '#N/A',
    profit < 0 ? `\u2212${-profit}` : profit
  ]);
  const table: Value[][] = [
    ['order', 'day', 'city', 'Amounts'],
    [null, null, null, 'revenue', 'balance', 'profit'],
    ...rows,
    [null, null, null, ...sums(ORDERS)]
  ];
  return workbookSource(
    path,
    {
      Notes: [['Read me'], ['Made by sales']],
      '.Old': [NAMES, ...rows.slice(0, 9)],
      Orders: [['Orders'], [], ...table.map(row => [null, ...row])]
    },
    ['B3:B4', 'C3:C4', 'D3:D4', 'E3:G3', ...runs]
  );
}
