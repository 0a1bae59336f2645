import fs from 'node:fs';
import { gzipSync } from 'node:zlib';
import { candidateEncodings } from '../../src/agent/reader/encodings';
import { MuseError } from '../../src/trace/errors';
import { questionOf, useReader } from './support';

const reader = useReader();
const { csv, plan, read, workbook } = reader;
const lines = (...rows: string[]) => `${rows.join('\n')}\n`;

describe('the call', () => {
  test('is bare for a clean file, with nothing to explain', async () => {
    const { call, decisions } = await csv(lines('name,age', 'Ann,31', 'Bo,45'));
    expect({ call, decisions }).toEqual({ call: 'pd.read_csv("data.csv")', decisions: [] });
  });

  test('spells out what was decided for a German export', async () => {
    const text = lines(
      'Umsatz;;',
      ';;',
      'Tag;Stadt;Preis',
      '31.01.2024;Köln;1.234,5',
      '01.02.2024;Ulm;2,5'
    );
    const { call, decisions } = await csv(Buffer.from(text, 'latin1'));
    expect(call).toBe(`pd.read_csv(
    "data.csv",
    sep=";",
    encoding="cp1252",
    skiprows=2,
    parse_dates=["Tag"],
    date_format="%d.%m.%Y",
    decimal=",",
    thousands=".",
)`);
    expect(decisions).toEqual([
      'The values are separated by semicolons.',
      'The text is read as Windows Western European (cp1252). If "Köln" looks wrong, save the file as "CSV UTF-8" and start again.',
      'Skipped 2 rows above the table, starting with "Umsatz".',
      'Dates in "Tag" are written as day, month, year: "31.01.2024" is read as 31 January 2024.',
      'Numbers in "Preis" have a decimal comma: "2,5" is read as 2.5.',
      'Numbers in "Preis" have a mark between thousands: "1.234,5" is read as 1234.5.'
    ]);
  });

  test('keeps file and column names as data, and leaves no names in the kernel', async () => {
    const path = `it's "odd"\n).csv`;
    reader
      .workspace()
      .write(
        path,
        lines(
          '"a"")\nb",n',
          '2024-01-31,1',
          '2024-02-01,2',
          '2024-02-02,3',
          '2024-02-03,3',
          'soon,4'
        )
      );
    const names = () => reader.workspace().python('sorted(n for n in globals() if n[0] != "_")');
    const before = await names();
    const { frame } = await read(path);
    expect(frame[0]!.slice(0, 2)).toEqual(['a")\nb', 'date']);
    expect(await names()).toBe(before);
  });
});

const TABLE = { name: ['Ann', 'Bo', 'Cy'], age: [31, 45, 7], pay: [1.5, 2, 3] };
const [HEADER, ANN, BO, CY] = ['name,age,pay', 'Ann,31,1.5', 'Bo,45,2', 'Cy,7,3'] as const;

describe('the table among the rows', () => {
  test.each<[string, string, RegExp?]>([
    ['old Mac line ends', ['Staff', '', HEADER, ANN, BO, CY].join('\r')],
    ['export details', lines('Made,2024-01-01', 'Rows,3', HEADER, ANN, BO, CY), /2 rows above/],
    ['comments', lines('# staff, pay', '# v2', HEADER, ANN, BO, CY), /2 rows above/],
    ['a row of groups', lines('Who,,Money', HEADER, ANN, BO, CY), /1 row above/],
    ['a row of units', lines(HEADER, ',years,EUR', ANN, BO, CY), /units/],
    ['a total', lines(HEADER, ANN, BO, CY, 'Total,83,6.5'), /totals or notes.*"Total"/],
    ['a total and a note', lines(HEADER, ANN, '', BO, CY, 'Total,,6.5', ',,', 'By HR,,'), /2 rows/],
    ['a total without values', lines(HEADER, ANN, BO, CY, 'Total,,')],
    [
      'subtotals',
      lines(HEADER, ANN, BO, 'Sales total,76,3.5', CY, 'HR total,7,3', 'Grand Total,83,6.5'),
      /2 rows of totals \(rows 4, 6\)/
    ],
    ['a header on each page', lines(HEADER, ANN, ...Array(30).fill(HEADER), BO, CY), /30 repeats/],
    ['names under a merged cell', lines('name,Figures,', ',age,pay', ANN, BO, CY)],
    [
      'each row in one cell',
      lines('', `"${HEADER}"`, `"${ANN.replace('Ann', '""Ann""')}"`, '', `"${BO}"`, `"${CY}"`),
      /one cell/
    ],
    ['an end-of-file mark', `${lines(HEADER, ANN, BO, CY)}\x1a`],
    ['a code fence', lines('```csv', HEADER, ANN, BO, CY, '```')],
    ['a repeated header', lines(HEADER, ANN, HEADER, BO, CY), /1 repeat/],
    ['many empty rows', lines(HEADER, ANN, ...Array(30).fill(',,'), BO, CY), /30 empty rows/],
    ['a delimiter after each value', lines(HEADER, `${ANN},`, `${BO},`, `${CY},`)],
    [
      'an empty first column',
      lines(...[HEADER, ANN, BO, CY].map(row => `,${row}`)),
      /empty column.*"column 1"/
    ],
    [
      'aligned columns',
      lines('name | age | pay', 'Ann  | 31  | 1.5', 'Bo   | 45  | 2', 'Cy   | 7   | 3')
    ]
  ])('is found despite %s', async (...[, text, decision]) => {
    const { columns, frame, decisions } = await csv(text);
    expect(columns).toEqual(TABLE);
    expect(frame.map(([, type]) => type)).toEqual(['text', 'int', 'float']);
    if (decision) expect(decisions).toContainEqual(expect.stringMatching(decision));
  });

  test.each<[string, string, object]>([
    ['one column', lines('sales', '1', '2'), { sales: [1, 2] }],
    [
      'one column with decimal commas',
      lines('price', '1,5', '2,25', '3'),
      { price: [1.5, 2.25, 3] }
    ],
    [
      'one column of names',
      lines('name', 'Ann', 'Lee, Bo', 'Cy'),
      { name: ['Ann', 'Lee, Bo', 'Cy'] }
    ],
    ['one row', lines('a,b', '1,x'), { a: [1], b: ['x'] }],
    ['only text', lines('a,b', 'x,y', 'z,w'), { a: ['x', 'z'], b: ['y', 'w'] }],
    ['no header', lines('5\tx', '9\ty'), { column_1: [5, 9], column_2: ['x', 'y'] }],
    [
      'years as names',
      lines('land,2020,2021', 'DE,1,2', 'FR,3,4'),
      { land: ['DE', 'FR'], 2020: [1, 3], 2021: [2, 4] }
    ],
    ['a saved index', lines(',v', '0,a', '1,b'), { 'Unnamed: 0': [0, 1], v: ['a', 'b'] }],
    [
      'row names',
      lines('a,b', 'x,1,2', 'y,3,4'),
      { 'Unnamed: 0': ['x', 'y'], a: [1, 3], b: [2, 4] }
    ],
    ['repeated names', lines('a,a ,b', '1,2,3'), { a: [1], 'a.1': [2], b: [3] }],
    [
      'grouped names',
      lines(',2023,,2024,', 'shop,in,out,in,out', 'A,1,2,3,4', 'B,1,2,3,4'),
      {
        shop: ['A', 'B'],
        '2023 in': [1, 1],
        '2023 out': [2, 2],
        '2024 in': [3, 3],
        '2024 out': [4, 4]
      }
    ],
    [
      'short rows',
      lines('a,b,c', 'x,1', 'y,2,3', 'z,4,5', 'w'),
      { a: ['x', 'y', 'z', 'w'], b: [1, 2, 4, null], c: [null, 3, 5, null] }
    ],
    [
      'a word in the first row',
      lines('a,b', 'x,unknown', 'y,2', 'z,3'),
      { a: ['x', 'y', 'z'], b: ['unknown', '2', '3'] }
    ],
    [
      'lists in every row',
      lines('id,tags', '1,a|b', '2,c|d'),
      { id: [1, 2], tags: ['a|b', 'c|d'] }
    ],
    [
      'a firm named Total',
      lines('firm,n', 'Total,1', 'BP,2', 'Total,3'),
      { firm: ['Total', 'BP', 'Total'], n: [1, 2, 3] }
    ]
  ])('may have %s', async (_, text, expected) => {
    expect((await csv(text)).columns).toEqual(expected);
  });

  test('an empty column that is left out is named, also without a header', async () => {
    const { frame, decisions } = await csv(lines('5,,x', '9,,y'));
    expect(frame.map(([name]) => name)).toEqual(['column_1', 'column_3']);
    expect(decisions).toContain('Left out 1 empty column ("column_2").');
  });

  describe('a row at either end', () => {
    const rows = Array.from({ length: 8 }, (_, n) => `shop ${n},${n + 1},"1,00${n}.5"`);
    const shops = async (...body: string[]) =>
      (await csv(lines('shop,staff,sales', ...body))).columns.shop!.length;

    test('is left out if it is the sum of the others, whatever its label', async () => {
      expect(await shops(...rows, ',36,"8,032.0"')).toBe(8);
      expect(await shops('All shops,36,"8,032.0"', ...rows)).toBe(8);
      expect(await shops('All,36,"8,032.0"', ...rows, 'All,36,"8,032.0"')).toBe(8);
    });

    test('stays if it is only large, or only has the word in its name', async () => {
      expect(await shops(...rows, 'Mall,36,"9,000.0"')).toBe(9);
      expect(await shops(...rows.with(2, 'Total Sports,3,"1,002.5"'))).toBe(8);
    });
  });

  describe('sums inside the table', () => {
    const names = async (rows: string[], options?: Parameters<typeof csv>[1]) =>
      (await csv(lines(...rows), options)).frame[0]![2].join('');
    const groups = [
      ['North,9,61.5', 'a,4,20.5', 'b,5,41'],
      ['West,2,8', 'c,2,8'],
      ['South,13,45', 'd,3,10', 'e,3,10', 'f,7,25']
    ];
    const above = groups.flat();
    const below = groups.flatMap(([sum, ...rows]) => [...rows, sum!]);

    test.each([
      ['above their rows', above],
      ['below their rows', below],
      ['above, with a sum of all below', [...above, 'All,24,114.5']],
      ['below, with a sum of all below', [...below, ',24,114.5']]
    ])('are left out with no word for it: %s', async (_, rows) => {
      expect(await names(['shop,staff,sales', ...rows])).toBe('abcdef');
    });

    test('are left out of a single column of numbers', async () => {
      const rows = ['a,4', 'b,5', 'North total,9', 'c,3', 'd,8', 'South total,11'];
      expect(await names(['shop,staff', ...rows])).toBe('abcd');
    });

    test('are not seen in a name, where rows share a year and a month', async () => {
      const rows = [1, 2, 3, 4].flatMap(n => [
        `B,2024,${n},${70 + n}`,
        `Total Wine,2024,${n},9${n}`
      ]);
      expect(await names(['shop,year,month,sales', ...rows])).toBe('BTotal Wine'.repeat(4));
    });

    test.each([
      [['a,1,2', 'b,2,3', 'Total Wine,3,5', 'c,9,1'], 'abTotal Winec', 'abc'],
      [['a,1,7', 'b,2,7', 'c,3,7', 'd,2,7', 'e,2,7', 'f,4,7'], 'abcdef', 'abde'],
      [[...[...'abcdefg'].map(name => `${name},5,1`), 'h,35,1'], 'abcdefgh', 'abcdefg']
    ])('are asked about where chance may have made them: %j', async (body, all, fewer) => {
      const rows = ['shop,staff,floors', ...body];
      expect(await names(rows, { answers: { totals: 'keep' } })).toBe(all);
      expect(await names(rows, { answers: { totals: 'skip' } })).toBe(fewer);
    });
  });

  test('rows with too many values are the choice of the user', async () => {
    const text = lines(HEADER, 'Lee, Di,50,4', ANN, BO, CY);
    expect((await questionOf(csv(text))).text).toMatch(/1 row with more values.*\(row 2\)/);
    expect((await csv(text, { answers: { 'long-rows': 'skip' } })).columns).toEqual(TABLE);
    const { columns } = await csv(text, { answers: { 'long-rows': 'keep' } });
    expect(columns['Unnamed: 3']).toEqual([4, null, null, null]);
  });
});

describe('values', () => {
  const column = (values: string[]) =>
    lines('id;v', ...values.map((value, at) => `r${at};${value}`));

  test.each<[string[], unknown[]]>([
    [
      ['NA', 'DE', 'FR', ''],
      ['NA', 'DE', 'FR', null]
    ],
    [
      ['NA', 'MALE', 'FEMALE'],
      [null, 'MALE', 'FEMALE']
    ],
    [
      ['None', 'Mild', 'N/A'],
      ['None', 'Mild', null]
    ],
    [
      ['None', '1', '2'],
      [null, 1, 2]
    ],
    [
      ['00501', '10001'],
      ['00501', '10001']
    ],
    [
      ['1234567890123456789012', '1'],
      ['1234567890123456789012', '1']
    ],
    [
      ['1.234', '0.125'],
      [1.234, 0.125]
    ],
    [
      ['1.234', '1.234.567'],
      [1234, 1234567]
    ],
    [
      ["1'234.5", '2'],
      [1234.5, 2]
    ],
    [
      ['1.200', '2,5', ' '],
      ['1200', '2.5', ' ']
    ],
    [
      ['2,5 €', '1.200,75 €'],
      ['2.5 €', '1200.75 €']
    ],
    [
      ['$1,200', '$3'],
      ['$1,200', '$3']
    ],
    [
      ['1.2.10', '1.3.11'],
      ['1.2.10', '1.3.11']
    ],
    [
      ['1/2/2024 3:05 PM', '1/13/2024 11:00 AM'],
      ['2024-01-02T15:05:00', '2024-01-13T11:00:00']
    ],
    [
      ['31/01/2024', '01/02/2024 10:30'],
      ['2024-01-31', '2024-02-01T10:30:00']
    ],
    [
      ['5 May 2024', '6 June 2024', '7 Jan 2024'],
      ['2024-05-05', '2024-06-06', '2024-01-07']
    ],
    [
      ['"Jan 5, 2024"', '"Feb 6, 2024"'],
      ['2024-01-05', '2024-02-06']
    ],
    [
      ['Monday, January 1, 2024', 'Sat, Feb 3, 2024', '22nd March 2024'],
      ['2024-01-01', '2024-02-03', '2024-03-22']
    ],
    [
      ['2024年1月31日', '2024. 2. 1.'],
      ['2024-01-31', '2024-02-01']
    ],
    [
      ['="007"', '="012"'],
      ['007', '012']
    ],
    [
      ['1.200-', '(2,5)', 'EUR 3.000'],
      ['1200-', '(2.5)', 'EUR 3000']
    ],
    [
      ['01/01/2023', '01/01/2024'],
      ['2023-01-01', '2024-01-01']
    ],
    [
      ['2024-01-01T10:00+01:00', '2024-07-01T10:00+02:00'],
      ['2024-01-01T09:00:00+00:00', '2024-07-01T08:00:00+00:00']
    ],
    [
      ['13/01/2024', '01/14/2024'],
      ['13/01/2024', '01/14/2024']
    ],
    [
      ['20240131', '20240201'],
      [20240131, 20240201]
    ]
  ])('%j are read as %j', async (values, expected) => {
    expect((await csv(column(values))).columns.v).toEqual(expected);
  });

  test('each column may have its own decimal mark, and versions stay text', async () => {
    const mixed = await csv(lines('a;b', '1.5;1,5', '2.25;2,25'));
    expect(mixed.columns).toEqual({ a: [1.5, 2.25], b: [1.5, 2.25] });
    const grouped = await csv(lines('a;b', '1.000,5;1.2.3', '2;1.10.0'));
    expect(grouped.columns).toEqual({ a: [1000.5, 2], b: ['1.2.3', '1.10.0'] });
  });

  test('numbers are dates in a column that is named so', async () => {
    const { columns } = await csv(
      lines('order_date,ShipDate,Day,candidate', '20240131,45322,45322,45322')
    );
    expect(columns).toEqual({
      order_date: ['2024-01-31'],
      ShipDate: ['2024-01-31'],
      Day: ['2024-01-31'],
      candidate: [45322]
    });
  });

  test('an impossible date counts as missing, and is named', async () => {
    const dates = ['13', '14', '15', '16', '31'].map(day => `${day}/02/2024`);
    const { columns, decisions } = await csv(column(dates));
    expect(columns.v!.slice(3)).toEqual(['2024-02-16', null]);
    expect(decisions).toContainEqual(expect.stringMatching(/1 value in "v".*"31\/02\/2024"/));
  });

  test.each<[string[], string, Record<string, unknown>]>([
    [
      ['01/02/2024', '01/03/2024'],
      'date-order',
      { 'day-first': '2024-02-01', 'month-first': '2024-01-02' }
    ],
    [
      ['24/01/31', '24/02/03'],
      'date-order',
      { 'day-first': '2031-01-24', 'year-first': '2024-01-31' }
    ],
    [['31/01/65', '01/02/90'], 'century', { past: '1965-01-31', future: '2065-01-31' }],
    [['1.234', '12'], 'decimal', { point: 1.234, comma: 1234 }],
    [['1,234', '12'], 'decimal', { point: 1234, comma: 1.234 }]
  ])('%j raise the question %s', async (values, key, outcomes) => {
    const question = await questionOf(csv(column(values)));
    expect(question.key).toBe(key);
    expect(question.text).toContain('"v"');
    expect(question.options.map(({ value }) => value)).toEqual(Object.keys(outcomes));
    for (const [answer, first] of Object.entries(outcomes)) {
      const { columns } = await csv(column(values), { answers: { [key]: answer } });
      expect(columns.v![0]).toBe(first);
    }
  });

  test('other columns settle what one leaves open', async () => {
    const { columns } = await csv(lines('from;to;n;m', '01/02/2024;13/02/2024;1.234;0,5'));
    expect(columns).toMatchObject({ from: ['2024-02-01'], n: [1234] });
  });

  test('an answer about one file says nothing about another', async () => {
    const inputs = ['data.csv', 'other.csv'];
    const answers = { 'date-order': 'day-first', 'date-order:other.csv': 'day-first' };
    const question = await questionOf(csv(column(['01/02/2024']), { inputs, answers }));
    expect(question.key).toBe('date-order:data.csv');
  });
});

describe('a large file', () => {
  const ROWS = 50_000;
  const large = (changes: Record<number, string>) =>
    Array.from(
      { length: ROWS + 1 },
      (_, at) => changes[at] ?? `${at},01/02/2024,${at % 2 ? 'DE' : 'FR'},filler`
    )
      .with(0, 'n,day,land,note')
      .join('\n');

  test('may have a header that is longer than all its rows', async () => {
    const { columns } = await csv(large({ 1: '1,13/02/2024,DE,x' }).replace('note', 'note,spare'));
    expect([columns.n!.length, columns.spare![0]]).toEqual([ROWS, null]);
  });

  test('is not judged by a sample where single rows matter', async () => {
    const text = large({
      12_345: '1,02/13/2024,DE,x',
      20_001: ',,,',
      25_001: 'n,day,land,note',
      30_001: '2,01/02/2024,NA,"Café\nbar"',
      35_001: '',
      [ROWS]: 'Total,,,5'
    });
    const { frame, columns } = await csv(gzipSync(Buffer.from(text, 'latin1')));
    expect(frame.map(([, type, values]) => [type, values.length])).toEqual(
      ['int', 'date', 'text', 'text'].map(type => [type, ROWS - 4])
    );
    expect(columns.day![0]).toBe('2024-01-02');
    expect([columns.land![29_998], columns.note![29_998]]).toEqual(['NA', 'Café\nbar']);
  });

  test('has its subtotals found', async () => {
    const sum = (from: number, to: number) => ((from + to) * (to - from + 1)) / 2;
    const text = large({
      1: '1,13/02/2024,DE,x',
      20_000: `${sum(1, 19_999)},,Subtotal,`,
      [ROWS - 1]: `${sum(20_001, ROWS - 2)},,Subtotal,`,
      [ROWS]: `${sum(1, ROWS - 2) - 20_000},,Total,`
    });
    expect((await csv(text)).columns.n).toHaveLength(ROWS - 3);
  });

  test('has its long rows found', async () => {
    const question = await questionOf(csv(large({ 33_333: '1,01/02/2024,DE,a,b' })));
    expect(question.text).toContain('(row 33334)');
  });
});

describe('encodings', () => {
  const cyrillic = Buffer.from([
    ...Buffer.from('city,n\n'),
    0xcc,
    0xee,
    0xf1,
    0xea,
    0xe2,
    0xe0,
    44,
    49
  ]);

  test('the one that the user names is used', async () => {
    expect((await csv(cyrillic, { encoding: 'windows-1251' })).columns.city).toEqual(['Москва']);
    await expect(csv(cyrillic, { encoding: 'utf-8' })).rejects.toThrow(
      /not text in the encoding utf-8/
    );
    await expect(csv(cyrillic, { encoding: 'klingon' })).rejects.toThrow(/encoding klingon/);
    const bare = Buffer.from(lines('first name,last name', 'Ann,Lee'), 'utf16le');
    await expect(csv(bare)).rejects.toThrow(/name its encoding/);
    expect((await csv(bare, { encoding: 'utf-16-le' })).columns['last name']).toEqual(['Lee']);
  });

  test.each([
    ['ru', 'cp1251'],
    ['pl-PL', 'cp1250'],
    ['zh-TW', 'cp950'],
    ['de-CH', 'cp1252']
  ])('the code page for %s is %s', (locale, page) =>
    expect(candidateEncodings(locale).at(-1)).toBe(page)
  );
});

describe('workbooks and Parquet', () => {
  const sheet = [
    ['n', 2024],
    [1, 2.5],
    ['x7', 3],
    [2, 4],
    [3, 5]
  ];

  test('the only sheet with a table is read', async () => {
    await workbook('book.xlsx', { Notes: [['Read me'], ['Thanks']], '.Old': sheet, Data: sheet });
    const { columns, decisions } = await read('book.xlsx');
    expect(columns).toEqual({ n: ['1', 'x7', '2', '3'], 2024: [2.5, 3, 4, 5] });
    expect(decisions).toEqual(['Read the sheet "Data", and not "Notes".']);
  });

  test('the user chooses among several', async () => {
    await workbook('book.xlsx', {
      A: sheet,
      B: [
        ['d', 'v'],
        ['@2024-02-01', 1],
        ['13/02/2024', 2]
      ]
    });
    expect((await questionOf(plan('book.xlsx'))).key).toBe('sheet');
    const { columns } = await read('book.xlsx', { answers: { sheet: 'B' } });
    expect(columns.d).toEqual(['2024-02-01', '2024-02-13']);
  });

  test('numbers typed as text are read beside real ones', async () => {
    const rows = [
      ['a', 'b'],
      ['1.200', '1.200,5'],
      [2.5, 2.5],
      ['1.000.000', 'none'],
      [7, 7]
    ];
    await workbook('book.xlsx', { A: rows });
    const { columns } = await read('book.xlsx');
    expect(columns).toEqual({ a: [1200, 2.5, 1_000_000, 7], b: ['1200.5', 2.5, 'none', 7] });
  });

  test('a merged cell counts for each of its rows, and an empty one stays empty', async () => {
    const rows = [
      ['land', 'year', 'n'],
      ['DE', 2023, 1],
      [null, null, 2],
      [null, 2024, 3],
      ['FR', null, 4]
    ];
    await workbook('book.xlsx', { A: rows }, ['A2:A3', 'B2:B3', 'B4:B5']);
    expect((await read('book.xlsx')).frame.slice(0, 2)).toEqual([
      ['land', 'text', ['DE', 'DE', null, 'FR']],
      ['year', 'int', [2023, 2023, 2024, 2024]]
    ]);
  });

  test('a merged cell that marks a missing value takes none from above', async () => {
    const rows = [
      ['land', 'n'],
      ['DE', 1],
      ['N/A', 2],
      [null, 5]
    ];
    await workbook('book.xlsx', { A: rows }, ['A3:A4']);
    expect((await read('book.xlsx')).columns.land).toEqual(['DE', null, null]);
  });

  test('rows that are one cell each are split', async () => {
    const rows = [['day;city;sales'], ['31.01.2024;"Köln; Süd";1,5'], ['01.02.2024;Ulm;2']];
    await workbook('book.xlsx', { A: rows });
    expect((await read('book.xlsx')).columns).toEqual({
      day: ['2024-01-31', '2024-02-01'],
      city: ['Köln; Süd', 'Ulm'],
      sales: [1.5, 2]
    });
  });

  test('a 0 for each result is refused only where the workbook asks to be calculated', async () => {
    const rows = [
      [null, null, '=TODAY()'],
      [],
      ['shop', 'n', 'rest'],
      ['A', 1, '=B4-1'],
      ['B', 1, '=B5-1']
    ];
    const save = async (calculate: string) => {
      await workbook('draft.xlsx', { A: rows });
      await reader.workspace().python(`
import re, zipfile
with zipfile.ZipFile("draft.xlsx") as old, zipfile.ZipFile("book.xlsx", "w") as new:
    for name in old.namelist():
        xml = re.sub(rb"<v ?/>|<v></v>", b"<v>0</v>", old.read(name))
        new.writestr(name, xml.replace(b'fullCalcOnLoad="1"', b'${calculate}'))`);
    };
    await save('fullCalcOnLoad="1"');
    await expect(plan('book.xlsx')).rejects.toThrow(/formulas in column "rest"/);
    await save('');
    expect((await read('book.xlsx')).columns.rest).toEqual([0, 0]);
  });

  test('formulas without results are refused, unless they are the totals', async () => {
    const rows = [
      ['shop', 'n', 'twice'],
      ['A', 1, 2],
      ['B', 2, 4],
      ['Total', '=SUM(B2:B3)']
    ];
    await workbook('book.xlsx', { A: rows });
    expect((await read('book.xlsx')).columns.n).toEqual([1, 2]);
    await workbook('book.xlsx', { A: rows.with(1, ['A', 1, '=2*B2']) });
    await expect(plan('book.xlsx')).rejects.toThrow(/formulas in column "twice".*save it/);
  });

  test('Parquet keeps its types, and loses its index', async () => {
    await reader.workspace().python(`
import datetime, decimal, pandas
table = pandas.DataFrame({"id": ["007", "008"], " day": ["31/01/2024", "01/02/2024"],
    "born": [datetime.date(2000, 1, 2)] * 2, "pay": [decimal.Decimal("1.5")] * 2})
table.set_index("id").to_parquet("named.parquet")
pandas.DataFrame({"n": [1, 2, 3]}).iloc[[2, 0]].to_parquet("picked.parquet")
pandas.DataFrame({"n": [1]}).to_parquet("clean.parquet")`);
    expect((await read('named.parquet')).frame).toEqual([
      ['id', 'text', ['007', '008']],
      ['day', 'date', ['2024-01-31', '2024-02-01']],
      ['born', 'date', ['2000-01-02', '2000-01-02']],
      ['pay', 'float', [1.5, 1.5]]
    ]);
    expect((await read('picked.parquet')).columns).toEqual({ n: [3, 1] });
    expect((await plan('clean.parquet')).call).toBe('pd.read_parquet("clean.parquet")');
  });
});

describe('bad input', () => {
  const bytes = (text: string) => Buffer.from(text, 'latin1');
  const prose = lines(
    'The quarter went well, and sales rose in most regions.',
    '',
    'We hired two people and opened a shop in the north.',
    'Costs, however, grew faster than we had planned for them to.'
  );

  test.each<[string, string | Buffer, RegExp]>([
    ['an empty file', '', /is empty\. Export/],
    ['blank lines', '\n ,\n', /is empty/],
    ['a header alone', 'a,b\n', /header but no rows/],
    ['an image', bytes('\x89PNG\r\n\x1a\n\0\0'), /an image/],
    ['a PDF', '%PDF-1.7\n', /PDF/],
    ['an old workbook', bytes('\xd0\xcf\x11\xe0\xa1\xb1'), /\.xls.*save it as an xlsx/],
    ['JSON', '[\n {"a": 1, "b": 2},\n {"a": 3, "b": 4}\n]', /JSON/],
    ['a web page', '<!DOCTYPE html>\n<p>a,b</p>', /HTML/],
    ['prose', prose, /running text/],
    ['columns between spaces', lines('a b c', '1 2 3', '4 5 6'), /no comma, semicolon/],
    [
      'arbitrary bytes',
      Buffer.from(Array.from({ length: 999 }, (_, n) => (n * n + n * 7) % 251)),
      /binary/
    ],
    [
      'rows that are one cell each, but for a late one',
      lines('"a,b,c";', ...Array(70).fill('"1,x,2";'), '"3,y";"z,4"'),
      /Text to Columns/
    ],
    ['an unclosed quote', lines('a,b', '1,x', '2,"y', '3,z'), /never closed, in row 3/],
    ['half a gzip', gzipSync(lines(HEADER, ANN, BO)).subarray(0, 25), /damaged or cut short/],
    ['half a workbook', bytes('PK\x03\x04\x14\0'), /damaged or cut short/]
  ])('%s is refused', async (_, content, message) => {
    const error = await csv(content).catch(error => error);
    expect(error).toBeInstanceOf(MuseError);
    expect(error.message).toMatch(/^"data\.csv" /);
    expect(error.message).toMatch(message);
  });

  test('a missing file, a folder and a zip archive are told apart', async () => {
    fs.mkdirSync(`${reader.workspace().dir}/folder`);
    await reader
      .workspace()
      .python(`import shutil; shutil.make_archive("all", "zip", ".", "folder")`);
    await expect(plan('gone.csv')).rejects.toThrow(/does not exist/);
    await expect(plan('folder')).rejects.toThrow(/is a folder/);
    await expect(plan('all.zip')).rejects.toThrow(/zip archive.*Unpack/);
  });

  test('a missing library is named, with the command that installs it', async () => {
    const { python } = reader.workspace();
    await workbook('book.xlsx', { A: [['a'], [1]] });
    await python('import sys; kept = sys.modules["openpyxl"]; sys.modules["openpyxl"] = None');
    const error = await plan('book.xlsx').catch(error => error);
    await python('sys.modules["openpyxl"] = kept');
    expect(error.message).toContain('%pip install openpyxl');
  });
});
