// Generated tables, saved in random forms, must all read as the table that was generated.
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import type { Question } from '../../src/trace/events';
import { useReader, type Frame, type Value } from './support';

const reader = useReader();

const NAMES = [
  'id',
  'Größe',
  'unit price',
  'say "hi"',
  'two\nlines',
  'a,b',
  'x;y',
  'class',
  "it's"
];
const WORDS = ['red', 'None', 'Café', 'a, b', 'x;y', '5" disk', 'up\ndown', "O'Neil", 'big blue'];
const day = (offset: number) => new Date(Date.UTC(2019, 0, offset)).toISOString().slice(0, 10);
const VALUES: Record<string, [type: string, values: fc.Arbitrary<Value>]> = {
  int: ['int', fc.integer({ min: -500, max: 3_000_000 })],
  float: ['float', fc.integer({ min: -9999, max: 999_999 }).map(n => (n + 0.5) / 4)],
  word: ['text', fc.constantFrom(...WORDS)],
  code: ['text', fc.integer({ min: 0, max: 9999 }).map(n => `${n}`.padStart(5, '0'))],
  date: ['date', fc.integer({ min: 1, max: 1500 }).map(day)]
};

const tables = fc
  .record({
    names: fc.shuffledSubarray(NAMES, { minLength: 3, maxLength: 6 }),
    rows: fc.integer({ min: 5, max: 25 })
  })
  .chain(({ names, rows }) =>
    fc.tuple(
      ...names.map((name, at) =>
        fc.constantFrom(...(at === 0 ? ['int', 'date'] : Object.keys(VALUES))).chain(kind => {
          const [type, value] = VALUES[kind]!;
          const values = at > 1 && type !== 'int' ? fc.option(value, { freq: 8 }) : value;
          return fc
            .tuple(value, fc.array(values, { minLength: rows, maxLength: rows }))
            .map(([first, rest]): Frame[number] => [name, type, [first, ...rest]]);
        })
      )
    )
  );

const forms = fc.record({
  delimiter: fc.constantFrom(',', ';', '\t', '|'),
  decimal: fc.constantFrom('.', ','),
  thousands: fc.constantFrom('', '', 'mark', '\u00a0'),
  date: fc.constantFrom('Y-M-D', 'D/M/Y', 'M/D/Y', 'D.M.Y', 'D/M/y', 'Y/M/D'),
  encoding: fc.constantFrom('utf8', 'bom', 'utf16le', 'latin1'),
  newline: fc.constantFrom('\n', '\r\n'),
  title: fc.constantFrom([], [['Sales, 2024'], []], [['Report'], ['Made by', 'Ann'], []]),
  footer: fc.constantFrom([], [[]], [[], ['Source: our shop']]),
  padded: fc.boolean(),
  quoteAll: fc.boolean(),
  spaced: fc.boolean(),
  sepLine: fc.boolean(),
  emptyRow: fc.boolean(),
  emptyColumn: fc.boolean(),
  paddedNames: fc.boolean(),
  gzip: fc.boolean()
});
type Form = typeof forms extends fc.Arbitrary<infer T> ? T : never;

function spell(type: string, value: Value, form: Form): string {
  if (value === null) return '';
  if (type === 'date') {
    const [Y, M, D] = `${value}`.split('-');
    return form.date.replace(/[YyMD]/g, part => ({ Y, y: Y!.slice(2), M, D })[part]!);
  }
  if (type === 'text') return `${value}`;
  const mark = form.thousands === 'mark' ? (form.decimal === '.' ? ',' : '.') : form.thousands;
  const [whole, ...fraction] = `${value}`.split('.');
  return [whole!.replace(/\B(?=(\d{3})+$)/g, mark), ...fraction].join(form.decimal);
}

function grid(table: Frame, form: Form, cell: (type: string, value: Value) => Value): Value[][] {
  const header = table.map(([name]) => (form.paddedNames ? `${name} ` : name));
  const rows = table[0]![2].map((_, at) =>
    table.map(([, type, values]) => cell(type, values[at]!))
  );
  if (form.emptyRow) rows.splice(2, 0, []);
  const body = [header, ...rows].map(row => (form.emptyColumn && row.length ? [...row, ''] : row));
  const width = body[0]!.length;
  return [...form.title, ...body, ...form.footer].map(row =>
    form.padded ? [...row, ...Array(width - row.length).fill('')] : [...row]
  );
}

function save(table: Frame, form: Form): Buffer {
  const quote = (text: string) =>
    form.quoteAll || /["\n]/.test(text) || text.includes(form.delimiter)
      ? `"${text.replaceAll('"', '""')}"`
      : text;
  const lines = grid(table, form, (type, value) => spell(type, value, form)).map(row =>
    row.map(cell => quote(`${cell}`)).join(form.delimiter + (form.spaced ? ' ' : ''))
  );
  const text = [...(form.sepLine ? [`sep=${form.delimiter}`] : []), ...lines, ''].join(
    form.newline
  );
  const marked = ['bom', 'utf16le'].includes(form.encoding) ? `\ufeff${text}` : text;
  const bytes = Buffer.from(marked, form.encoding === 'bom' ? 'utf8' : form.encoding);
  return form.gzip ? gzipSync(bytes) : bytes;
}

/** Answers truthfully, and fails on a question that the values could have settled. */
const truthful = (table: Frame, form: Form) => (question: Question) => {
  const spelt = (types: string[]) =>
    table
      .filter(([, type]) => types.includes(type))
      .flatMap(([, type, values]) => values.map(value => spell(type, value, form)));
  if (question.key === 'decimal') {
    expect(spelt(['int', 'float']).filter(text => /[.,].*[.,]/.test(text))).toEqual([]);
    return form.decimal === '.' ? 'point' : 'comma';
  }
  expect(question.key).toMatch(/^date-order/);
  const open = (text: string) => text.split(/\D/, 2).every(part => +part <= 12);
  expect(form.date.endsWith('y') || spelt(['date']).every(open)).toBe(true);
  return form.date.startsWith('D') ? 'day-first' : 'month-first';
};

const RUNS = Number(process.env.MUSE_PROPERTY_RUNS ?? 60);

test('a text file in any form gives the clean table', () =>
  fc.assert(
    fc.asyncProperty(tables, forms, async (table, form) => {
      // Nobody separates values by commas while writing thousands with points.
      fc.pre(!(form.delimiter === ',' && form.decimal === ',' && form.thousands === 'mark'));
      const { frame } = await reader.csv(save(table, form), { answers: truthful(table, form) });
      expect(frame).toEqual(table);
    }),
    { seed: 7, numRuns: RUNS, endOnFailure: true }
  ));

test('a workbook in any form gives the clean table', () =>
  fc.assert(
    fc.asyncProperty(tables, forms, fc.boolean(), async (table, form, asText) => {
      const cell = (type: string, value: Value) => {
        if (asText) return spell(type, value, form);
        return type === 'date' && value ? `@${value}` : value;
      };
      await reader.workbook('data.xlsx', { Data: grid(table, form, cell) });
      const { frame } = await reader.read('data.xlsx', { answers: truthful(table, form) });
      expect(frame).toEqual(table);
    }),
    { seed: 7, numRuns: RUNS / 3, endOnFailure: true }
  ));
