import fc from 'fast-check';
import { CardBuilder } from '../../src/summary/cards';
import type { Cell } from '../../src/workspace/notebook';
import { analysis, build, code, note, parser, raised, Run, texts, titles } from './fixtures';

test('a stage has five levels from its trace', () => {
  const { run, load, clean } = analysis();
  const [card] = build(run.cells, run);
  expect(card).toMatchObject({
    run: 'r',
    stage: 'cleaning',
    status: 'done',
    startedAt: run.state.stages[0]!.startedAt,
    endedAt: run.state.stages[0]!.endedAt,
    title: { text: 'Data Cleaning' },
    summary: { text: 'Removed 11 rows.' },
    findings: [{ text: '7,032 rows remain.', links: [{ cellId: clean.id }] }],
    steps: [
      { text: 'Load the table', cellIds: [load.id], reasoning: ['Blank charges cannot be used.'] },
      { text: 'Drop blank rows', status: 'done', reasoning: [] }
    ],
    files: [{ links: [{ type: 'file', path: 'a.muse/data_cleaning_report.md' }] }]
  });
  expect(texts(card!.steps.flatMap(step => step.details))).toEqual([
    'Reads a.csv (values separated by “;”)',
    'Looks at the data’s size',
    'Leaves out rows with missing values',
    'Saves data_cleaned.csv'
  ]);
});

test('without its folder, a notebook shows the same text, whatever markup the text holds', () => {
  const alphabet = fc.constantFrom(...'ab1 _*`[]()<>&#$|~\\!-.é'.split(''));
  const text = fc.string({ unit: alphabet }).map(rest => `A${rest}z`.replace(/ +/g, ' '));
  fc.assert(
    fc.property(text, text, (summary, finding) => {
      const { run } = analysis();
      run.start('more', 'A follow-up').end(summary, [{ text: finding }]);
      const levels = (...runs: Run[]) =>
        build(run.cells, ...runs).map(card => [
          card.id,
          card.status,
          texts([card.title, card.summary, ...card.findings, ...card.steps])
        ]);
      expect(levels()).toEqual(levels(run));
    }),
    { seed: 1, numRuns: 200 }
  );
});

test('a running stage has its card before any cell, and keeps its id', () => {
  const { run } = analysis();
  const mine = code('x = 1');
  const early = build([...run.cells, mine], run.start('features', 'Features', false))[2]!;
  expect(early).toMatchObject({ status: 'running', cellIds: [], title: { text: 'Features' } });
  run.step('One', code('a = 1'));
  run.step('Two', code('b = 1'), 'running');
  const later = build(run.cells, run)[2]!;
  expect(later).toMatchObject({ id: early.id, summary: { text: '1 step done so far.' } });
  expect(later.steps.map(step => step.status)).toEqual(['done', 'running']);
  const stopped = build(run.cells, run.record({ type: 'stop' }))[2]!;
  expect(stopped.steps[1]!.status).toBe('not-run');
});

test('a stage that is to be redone shows nothing that it found', () => {
  const { run } = analysis();
  const cards = build(run.cells, run.record({ type: 'correction', hints: {} }));
  expect(cards[0]).toMatchObject({ status: 'pending', findings: [], files: [] });
  expect(JSON.stringify(cards)).not.toMatch(/Removed 11|7,032/);
});

test('a step that failed says so, until a person runs it well', () => {
  const run = new Run().start('eda', 'EDA');
  const cell = run.step('Chart', code('f()', raised), 'error');
  const status = (now: Cell) => build([now], run)[0]!.steps[0]!.status;
  expect(status(cell)).toBe('failed');
  expect(status({ ...cell, outputs: [], executionCount: 2 })).toBe('done');
});

test("a person's cell joins the stage that it is inside, and no other", () => {
  const { run } = analysis();
  const cells = run.cells
    .toSpliced(4, 0, code('SVC().fit(X, y)'))
    .toSpliced(2, 0, code('df.head()'));
  const cards = build(cells, run);
  expect(titles(cards)).toEqual(['Data Cleaning', 'Building models', 'Exploratory Data Analysis']);
  expect(texts(cards[0]!.steps)).toEqual([
    'Load the table',
    'Looks at the data’s first rows',
    'Drop blank rows'
  ]);
});

test("a changed cell does not pass for the agent's step", () => {
  const { run, clean } = analysis();
  const changed = { ...clean, source: 'df = df.fillna(0)' };
  const steps = (cells: Cell[]) => texts(build(cells, run)[0]!.steps).slice(1);
  expect(steps(run.cells.with(2, changed))).toEqual(['Drop blank rows (edited since)']);
  expect(steps(run.cells.toSpliced(2, 0, { ...changed, id: 'copy' }))).toEqual([
    'Fills in missing values',
    'Drop blank rows'
  ]);
});

test('after any edits, each cell is on one card, links lead somewhere, and memory changes nothing', () => {
  const { run } = analysis();
  const others = [
    note('# A'),
    note('text'),
    code('df = 1'),
    code('df["a"] = 2'),
    code('('),
    code('# [STEP_COMPLETE: a]'),
    code('import a')
  ];
  const edit = fc.tuple(fc.constantFrom('move', 'copy', 'delete', 'add'), fc.nat(), fc.nat());
  fc.assert(
    fc.property(fc.array(edit, { maxLength: 20 }), fc.boolean(), (edits, traced) => {
      const builder = new CardBuilder(parser);
      const runs = traced ? [run] : [];
      const cells = [...run.cells];
      edits.forEach(([kind, from, to], n) => {
        const at = from % cells.length;
        const cell = kind === 'add' ? others[from % others.length] : cells[at];
        if (kind === 'move' || kind === 'delete') cells.splice(at, 1);
        if (cell && kind !== 'delete')
          cells.splice(to % (cells.length + 1), 0, {
            ...cell,
            id: kind === 'move' ? cell.id : `n${n}`
          });
        builder.build(cells, runs);
      });
      const cards = builder.build(cells, runs);
      const ids = cells.map(({ id }) => id);
      expect(cards).toEqual(build(cells, ...runs));
      expect(cards.flatMap(card => card.cellIds).sort()).toEqual(ids.toSorted());
      expect(new Set(cards.map(card => card.id)).size).toBe(cards.length);
      const steps = cards.flatMap(card => card.steps);
      const code = cells.filter(({ type }) => type === 'code').map(({ id }) => id);
      expect(steps.flatMap(step => step.cellIds)).toEqual(expect.arrayContaining(code));
      const lines = cards.flatMap(card => [
        card.title,
        card.summary,
        ...card.findings,
        ...card.files
      ]);
      for (const { text, links } of [...lines, ...steps, ...steps.flatMap(step => step.details)]) {
        expect(text).toMatch(/\w/);
        expect(links).not.toEqual([]);
        expect(links.filter(link => link.type === 'cell' && !ids.includes(link.cellId))).toEqual(
          []
        );
      }
    }),
    { seed: 1, numRuns: 300 }
  );
});

test('a keystroke parses one cell and renews one card; an event renews only its own', () => {
  const { run } = analysis();
  const parse = jest.fn(parser.parse);
  const builder = new CardBuilder({ parse });
  const mine = Array.from({ length: 1000 }, (_, n) =>
    n % 5 ? code(`df = df.fillna(${n})`) : note(`# Part ${n}`)
  );
  const first = builder.build([...run.cells, ...mine], [run]);
  parse.mockClear();
  const cells = [...run.cells, ...mine.with(501, { ...mine[501]!, source: 'df = df.fillna(-1)' })];
  const second = builder.build(cells, [run]);
  expect(parse).toHaveBeenCalledTimes(1);
  expect(titles(second.filter((card, at) => card !== first[at]))).toEqual(['Part 500']);
  const third = builder.build(cells, [
    run.record({ type: 'stop' }).start('features', 'Features', false)
  ]);
  expect(titles(third.filter(card => !second.includes(card)))).toEqual(['Features']);
});
