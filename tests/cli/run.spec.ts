import { execFileSync } from 'node:child_process';
import { STAGES } from '../../src/trace/stages';
import { columnsOf, expectSamePredictions, scoreElsewhere } from '../analyst/scoring';
import { CUSTOMERS, until } from '../support/agent';
import { startProviderServer } from '../support/provider-server';
import { scriptedAnalysis, stageOf } from '../support/scripted-analysis';
import { PYTHON } from '../support/workspace';
import { useCommand } from './command';
import { CLEAN, EXPORT, workbook } from './orders';

jest.setTimeout(180_000);
const { muse, start, write, read, exists, home } = useCommand();
beforeAll(() => write('customers.csv', CUSTOMERS));
const run = (out: string, ...more: string[]) => [
  'run',
  'customers.csv',
  '--goal',
  'Who has left?',
  '--out',
  out,
  ...more
];
const stepsIn = (out: string) =>
  JSON.parse(read(`${out}/analysis.ipynb`))
    .cells.filter((cell: any) => cell.metadata.muse.role === 'step')
    .map((cell: any) => cell.metadata.muse.title);

const analyse = (file: string, out: string, target = 'profit') =>
  muse(
    'run',
    file,
    '--goal',
    'What pays?',
    '--out',
    out,
    '--target',
    target,
    '--exclude',
    'balance'
  );
let cleanRun: ReturnType<typeof muse> | undefined;
const clean = () => (cleanRun ??= analyse('orders.csv', 'a'));
beforeAll(() => write('orders.csv', CLEAN));

it('names an unknown target, and does the analysis in the same folder once that is mended', async () => {
  // A user's file must not be imported in place of a library.
  write('secrets.py', 'raise SystemExit');
  expect(await analyse('orders.csv', 'a', 'proft')).toMatchObject({
    status: 2,
    err: expect.stringMatching(/proft.*profit/s)
  });

  const { status, out, err } = await clean();
  expect([status, err]).toEqual([0, '']);
  expect(out.match(/^\[\d\/7\].*/gm)).toEqual(
    STAGES.map(({ title }, index) => `[${index + 1}/7] ${title}`)
  );
  expect(JSON.parse(read('a/analysis.muse/baseline_metrics.json'))).toMatchObject({
    target: 'profit',
    features: ['revenue', 'city', 'day']
  });
  expect(
    STAGES.flatMap(stage => [stage.report, ...stage.files]).filter(
      name => !exists(`a/analysis.muse/${name}`)
    )
  ).toEqual([]);
  expect(new Set(stepsIn('a')).size).toBe(stepsIn('a').length);
  expect((await muse('check', 'a/analysis.ipynb')).status).toBe(0);
});

it.each([
  ['a CSV export', 'export.txt', () => write('export.txt', EXPORT)],
  [
    'a workbook that is named like a CSV file',
    'book.csv',
    () => execFileSync(PYTHON, ['-'], { input: workbook('book.csv'), cwd: home })
  ]
])('concludes the same from %s as from the clean file', async (_, file, save) => {
  save();
  const { status, out, err } = await analyse(file, `${file}.out`);
  expect([status, err, out.match(/^Warning.*/gm)]).toEqual([0, '', null]);
  await clean();
  for (const name of ['data_cleaned.csv', 'predictions.csv', 'baseline_metrics.json']) {
    expect(read(`${file}.out/analysis.muse/${name}`)).toBe(read(`a/analysis.muse/${name}`));
  }

  // Totals and repeated headers get a prediction too, so the orders are found by their ids.
  const scored = scoreElsewhere(
    `${home}/${file}.out/analysis.ipynb`,
    `print(score_file("../${file}")[["order", "prediction"]].to_json(orient="values"))`
  );
  const byOrder = new Map<string, number>(
    scored.map(([order, value]: any) => [`${order}`.replace(/[="]/g, ''), value])
  );
  const orders = columnsOf(CLEAN, 'order').flat();
  const tested = columnsOf(read('a/analysis.muse/predictions.csv'), 'row', 'y_pred');
  expect(orders.filter(order => !byOrder.has(order))).toEqual([]);
  expectSamePredictions(
    tested.map(([row]) => [`${byOrder.get(orders[+row])}`]),
    tested.map(([, prediction]) => [prediction])
  );
});

it('uses a model when one is set up, says what goes where, and goes on after Ctrl+C', async () => {
  const analysis = scriptedAnalysis('left');
  const provider = await startProviderServer(request =>
    stageOf(request) === 'eda' ? { fault: 'silent' } : analysis(request)
  );
  try {
    const first = start(run('b'), provider.env);
    await until(() => provider.requests.some(request => stageOf(request) === 'eda'));
    first.child.kill('SIGINT');
    expect(await first.ended).toMatchObject({
      status: 2,
      out: expect.stringMatching(/will be sent to .* at 127\.0\.0\.1/),
      err: expect.stringContaining('Run the same command again')
    });

    provider.script = analysis;
    expect(await start(run('b'), provider.env).ended).toMatchObject({
      status: 0,
      out: expect.stringContaining('Tokens used')
    });
    expect(stepsIn('b')).toHaveLength(7);
    expect(provider.violations).toEqual([]);
  } finally {
    await provider.close();
  }
});

it('turns a question into the option that answers it, on another computer too', async () => {
  write(
    'dates.csv',
    `day,sold\n${Array.from({ length: 120 }, (_, i) => `${(i % 12) + 1}/${Math.floor(i / 12) + 1}/2020,${i}`).join('\n')}`
  );
  const { status, err } = await muse(
    'run',
    'dates.csv',
    '--goal',
    'Predict sold',
    '--out',
    'c',
    '--answer',
    'date-order=misspelt'
  );
  expect(status).toBe(2);
  expect(err).toContain('--answer "date-order=day-first"');

  // A container may start each time with a new home, and so with a new secret.
  const trace = read('c/analysis.muse/trace.jsonl');
  const args = ['run', 'dates.csv', '--goal', 'Predict sold', '--out', 'c'];
  expect(await start(args, { JUPYTER_DATA_DIR: `${home}/another` }).ended).toMatchObject({
    out: expect.stringContaining('this run gets a new folder'),
    err: expect.stringContaining('--answer "date-order=day-first"')
  });
  expect(read('c/analysis.muse/trace.jsonl')).toBe(trace);
});

it.each([
  [
    'a missing file',
    ['run', 'absent.csv', '--goal', 'x', '--out', 'd'],
    /absent.csv does not exist/
  ],
  ['an empty file', ['run', 'empty.csv', '--goal', 'x', '--out', 'd'], /empty.csv is empty/],
  ['a missing option', ['run', 'customers.csv', '--out', 'd'], /--goal/],
  ['a model that is not set up', run('d', '--model', 'some-model'), /set up/],
  ['a damaged notebook', run('.'), /analysis.ipynb was left as it is.*not valid JSON/]
])('exits with 2 for %s', async (_, args, message) => {
  write('empty.csv', '');
  write('analysis.ipynb', '{');
  expect(await muse(...args)).toMatchObject({ status: 2, err: expect.stringMatching(message) });
  expect(read('analysis.ipynb')).toBe('{');
});
