import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import type { Hints } from '../../src/trace/events';
import { STAGES } from '../../src/trace/stages';
import { outputText } from '../../src/workspace/outputs';
import { startWorkspace, type Workspace } from '../support/workspace';
import { expectTestRowsScored, scoreElsewhere } from './scoring';
import { csv, day, plain, rentals, visits } from './tables';

let space: Workspace;
let runs = 0;
beforeAll(async () => (space = await startWorkspace()));
afterAll(() => space.stop());

/** With `stopAt`, the run is stopped once a cell holds that text. */
async function start(table: string, hints: Hints = {}, text = 'Predict y', stopAt?: string) {
  const name = `run${++runs}`;
  space.write(`${name}.csv`, table);
  const opened = await space.open(`${name}.ipynb`);
  const unsubscribe = opened.session.subscribe(() => {
    if (!stopAt || !opened.notebook.cells().some(cell => cell.source.includes(stopAt))) return;
    unsubscribe();
    void opened.session.stop();
  });
  await opened.session.start({ text, inputs: [`${name}.csv`], driver: 'builtin', hints });
  return {
    ...opened,
    table,
    dir: space.dir,
    name,
    file: (file: string) => space.read(`${name}.muse/${file}`)
  };
}
type Started = Awaited<ReturnType<typeof start>>;

const numbersIn = (text: string) => text.match(/\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]\d+)?/g) ?? [];
const valueOf = (text: string) => Number(text.replaceAll(',', ''));

/** What holds for every analysis. Returns its saved metrics. */
function expectSound({ run, notebook, file }: Started) {
  const { status, state, dir } = run();
  expect([status, state.statusMessage]).toEqual(['finished', undefined]);
  expect(state.stages.map(stage => stage.status)).toEqual(STAGES.map(() => 'done'));

  const outputs = notebook.cells().flatMap(cell => cell.outputs);
  expect(outputs.filter((output: any) => output.name === 'stderr')).toEqual([]);
  const figures = fs.readdirSync(path.join(space.dir, dir)).filter(name => name.endsWith('.png'));
  expect(figures.length).toBeLessThanOrEqual(8);

  const shown = outputs.flatMap(output => numbersIn(outputText([output]))).map(valueOf);
  for (const { report } of STAGES) {
    const claims = numbersIn(file(report).replace(/“.*?”|\]\(.*?\)|&#36;/g, ''));
    const unsupported = claims.filter(claim => {
      const slack = 0.51 * 10 ** -(claim.split('.')[1]?.length ?? 0);
      const isNear = (value: number) => Math.abs(value - valueOf(claim)) <= slack;
      return !shown.some(value => isNear(value) || isNear(100 * value));
    });
    expect([report, unsupported]).toEqual([report, []]);
  }
  return JSON.parse(file('baseline_metrics.json'));
}

const rowsOf = (text: string) =>
  text
    .trim()
    .split(/\r?\n/)
    .slice(1)
    .map(line => line.split(','));

test('a series with a leak is tested on its latest rows, and the score is theirs', async () => {
  const started = await start(rentals);
  const metrics = expectSound(started);
  expect(metrics).toMatchObject({ split: 'time', features: ['warmth', 'wind', 'when'] });

  const predictions = rowsOf(started.file('predictions.csv')).map(row => row.map(Number));
  const source = rowsOf(rentals);
  expect(predictions.map(([row]) => row)).toEqual(Array.from({ length: 80 }, (_, at) => 320 + at));
  for (const [row, truth] of predictions) expect(truth).toBe(Number(source[row].at(-1)));
  const error = predictions.reduce((sum, [, truth, guess]) => sum + Math.abs(truth - guess), 0);
  expect(metrics.test.mae).toBeCloseTo(error / 80, 6);
  expect(metrics.test.r2).toBeGreaterThan(0.6);
  expect(started.run().state.chat.at(-1)!.text).toContain(metrics.test.r2.toFixed(3));
  await expectTestRowsScored(started, 'y');
});

test('no entity is on both sides of the split', async () => {
  const started = await start(visits);
  expect(expectSound(started).split).toBe('group');
  const rows = rowsOf(started.file('data_cleaned.csv'));
  const on = (side: string) => rows.filter(row => row.at(-1) === side).map(row => row[1]);
  expect(on('test').length).toBeGreaterThan(30);
  expect(on('test').filter(who => on('train').includes(who))).toEqual([]);
});

test('a messy table is repaired, and keeps its row numbers', async () => {
  const table = csv(300, ({ normal, int, pick }, at) => {
    const size = normal();
    return {
      row: pick(['Red', 'Red', 'Red', 'red ', 'Blue', '?']),
      price: at === 0 ? '($1,250.50)' : `$${(2000 + 400 * size).toLocaleString('en-US')}`,
      age: at < 5 ? -999 : 20 + int(50),
      y: at % 50 === 9 ? null : Math.round(Math.exp(6 + size + normal()))
    };
  });
  const started = await start(table + table.split('\n').slice(1, 4).join('\n'));
  expect(expectSound(started).metric).toBe('r2_log');
  const rows = rowsOf(started.file('data_cleaned.csv'));
  expect(started.file('data_cleaned.csv')).toMatch(/^row_,row,price,age,y,split/);
  expect(rows.map(row => Number(row[0]))).toEqual(
    [...Array(300).keys()].filter(at => at % 50 !== 9)
  );
  expect(new Set(rows.map(row => row[1]))).toEqual(new Set(['Red', 'Blue', '']));
  expect(rows[0].slice(2, 4)).toEqual(['-1250.5', '']);
  await expectTestRowsScored(started, 'y');
  messy = started;
});

let messy: Started;
test('its model scores files as people save them, without MUSE, and names what is wrong', async () => {
  const files = {
    'plain.csv': 'row,price,age\nRed,"$1,250.50",30\nBlue,"$2,400",-999\n,,\nGreen,"$2,000",41.5\n',
    'german.csv':
      '\ufeffExport\n\nage;id;price;row\r\n30;a;$1.250,50; RED\r\nn/a;b;$2.400;blue\r\n;c;;?\r\n41,5;d;$2.000;Green\r\n',
    'lacking.csv': 'row,years\nRed,30\n',
    'typed.csv': 'row,price,age\nRed,cheap,young\nRed,dear,30\n',
    'shifted.csv': 'row,price,age\nRed,$1,250,30\n',
    'unclosed.csv': 'row,price,age\nRed,$1,"30\nRed,$2,30\n',
    'header.csv': 'row,price,age\n',
    'empty.csv': ''
  };
  for (const [name, text] of Object.entries(files)) space.write(name, text);
  const found = scoreElsewhere(
    path.join(space.dir, `${messy.name}.ipynb`),
    `rows = [["Red", 1250.5, 30], ["Blue", "$2,400", None], [None] * 3, ["Green", 2000, 41.5]]
pd.DataFrame(rows, columns=["row", "price", "age"]).to_excel("book.xlsx", index=False, startrow=2)
found = {}
for name in ${JSON.stringify([...Object.keys(files), 'book.xlsx', 'absent.csv'])}:
    try:
        found[name] = score_file(name)["prediction"].dropna().tolist()
    except (ValueError, FileNotFoundError) as error:
        found[name] = str(error)
print(json.dumps(found))`
  );
  expect(new Set(found['plain.csv'].filter((value: number) => value > 20)).size).toBe(3);
  expect(found).toEqual({
    'plain.csv': found['plain.csv'],
    'german.csv': found['plain.csv'],
    'book.xlsx': found['plain.csv'],
    'lacking.csv': expect.stringMatching(/lacks columns.*“price”, “age”/),
    'typed.csv': expect.stringMatching(/“price” should hold numbers.*“cheap”.*“age”.*“young”/),
    'shifted.csv': expect.stringMatching(/Row 1 .* 4 values for 3 columns/),
    'unclosed.csv': expect.stringMatching(/quotation mark/),
    'header.csv': expect.stringMatching(/no rows/),
    'empty.csv': expect.stringMatching(/empty/),
    'absent.csv': expect.stringMatching(/no file/)
  });
  for (const [name, text] of Object.entries(files)) expect(space.read(name)).toBe(text);

  expect((await messy.session.score('plain.csv')).said).toMatch(
    /\(3 in all\).*none for 1 .*row 3.*sure:\n- “row” is unlike .*“Green”/s
  );
  expect(messy.file('scored_plain (earlier 1).csv')).toBe(messy.file('scored_plain.csv'));
  await expect(messy.session.score('lacking.csv')).rejects.toThrow(/“price”, “age”/);
  expect(messy.session.view.checks.warnings.filter(({ severity }) => severity !== 'note')).toEqual(
    []
  );
});

test('on noise, the report says that nothing beats the dummy', async () => {
  const started = await start(csv(40, ({ normal }) => ({ x: normal(), y: normal() })));
  expectSound(started);
  expect(started.file('final_report.md')).toMatch(/No model (clearly )?beats a constant guess/);
  expect(started.file('final_report.md')).toContain('Do not base decisions');
});

test('rare classes stay in the data', async () => {
  const started = await start(
    csv(200, ({ normal }, at) => {
      const x = normal();
      return { x, y: at === 0 ? 'lone' : at < 4 ? 'rare' : x + normal() > 0 ? 'high' : 'low' };
    })
  );
  expect(expectSound(started).metric).toBe('f1_macro');
  expect(rowsOf(started.file('data_cleaned.csv'))).toHaveLength(200);
});

test('a true-or-false target with gaps, over time, with many categories', async () => {
  const started = await start(
    csv(900, ({ normal }, at) => {
      const x = normal();
      const y = at % 90 === 0 ? null : x + normal() > 0 ? 'True' : 'False';
      return { when: day(Math.floor(at / 7)), town: `town ${at % 300}`, x, y };
    })
  );
  expect(expectSound(started)).toMatchObject({ split: 'time', positive: 'True' });
  expect(new Set(rowsOf(started.file('predictions.csv')).map(row => row[2]))).toEqual(
    new Set(['True', 'False'])
  );
  await expectTestRowsScored(started, 'y');
});

test('an unclear goal is asked about, and a correction replaces the cells', async () => {
  const started = await start(plain, {}, 'Have a look at this');
  const { session, run, notebook } = started;
  expect(run().state.question!.options.map(({ value }) => value)).toEqual(['y', 'colour', 'size']);
  expect(notebook.cells().filter(cell => cell.source.includes('read_csv'))).toEqual([]);
  await session.answer('y');
  expect(expectSound(started).features).toEqual(['size', 'colour']);

  await expectTestRowsScored(started, 'y');
  const scored = started.file(`scored_${started.name}-new.csv`);
  await session.correct({ exclude: ['colour'], metric: 'mae' });
  expect(started.file(`scored_${started.name}-new.csv`)).toBe(scored);
  expect(expectSound(started)).toMatchObject({ features: ['size'], metric: 'mae' });
  expect(notebook.cells().filter(cell => cell.source.includes('cross_validate('))).toHaveLength(1);
  await expectTestRowsScored(started, 'y');
});

test('names and values stay data in code, plots and reports', async () => {
  const fragments = [
    '"',
    "'''",
    '\n',
    '\\',
    '{x}',
    '$\\frac{$',
    '<img src=x>',
    '![a](b)',
    '|',
    '%s',
    '名',
    '#'
  ];
  const text = (prefix: string) =>
    fc.shuffledSubarray(fragments, { minLength: 6 }).map(parts => `${prefix}${parts.join('')}z`);
  const texts = fc.tuple(...[...'abcdefgh'].map(text));
  const cases = fc.sample(texts, { seed: 1, numRuns: 3 });
  for (const [classes, [target, number, category, date, id, ...values]] of cases.entries()) {
    const table = csv(150, ({ normal, int }, at) => {
      const [x, kind] = [normal(), int(3)];
      const level = x + kind + normal();
      const label = values[Math.max(0, Math.min(classes, Math.floor(level)))];
      return {
        [id]: `k${at}`,
        [date]: day(at),
        [number]: x,
        [category]: values[kind],
        [target]: classes === 0 ? level : label
      };
    });
    const started = await start(table, { target });
    const metrics = expectSound(started);
    expect([metrics.target, metrics.features]).toEqual([target, [number, category, date]]);
    await expectTestRowsScored(started, target);
    for (const { report } of STAGES) {
      expect(started.file(report)).not.toMatch(/(?<!\\)<img|!\[a\]|\$/);
    }
  }
}, 180_000);

test('a run stopped in mid-stage resumes with the same findings', async () => {
  const table = csv(200, ({ normal }) => {
    const [a, b, c] = [normal(), normal(), normal()];
    return { a, b, c, y: 3 * a + 2.5 * b + 2 * c + normal() };
  });
  const whole = await start(table);
  const stopped = await start(table, {}, 'Predict y', 'eda_column_3');
  expect(stopped.run().status).toBe('stopped');
  await stopped.session.resume();
  expectSound(stopped);
  expect(stopped.file('eda_report.md')).toBe(whole.file('eda_report.md'));
});
