import fc from 'fast-check';
import { readProse } from '../../src/verify/claims/prose';
import { unreadIn } from '../../src/verify/claims/unread';
import { csv, plain } from '../analyst/tables';
import { startWorkspace, type Workspace } from '../support/workspace';
import { answering, selectionIn, verify } from './verifying';

jest.setTimeout(240_000);

let space: Workspace;
beforeAll(async () => (space = await startWorkspace()));
afterAll(() => space.stop());

async function analyse(name: string, table: string) {
  space.write(`${name}.csv`, table);
  const opened = await space.open(`${name}.ipynb`);
  const { session } = opened;
  await session.start({ text: 'Predict y', inputs: [`${name}.csv`], driver: 'builtin', hints: {} });
  const path = (file: string) => `${name}.muse/${file}`;
  return {
    ...opened,
    path,
    file: (file: string, selection?: ReturnType<typeof selectionIn>) =>
      verify(session, { type: 'file', path: path(file), label: file, selection }),
    everything: () => answering(session, () => session.inquiry.verifyEverything())
  };
}

describe('a run with two classes', () => {
  let run: Awaited<ReturnType<typeof analyse>>;
  let report: string;
  beforeAll(async () => {
    const table = csv(240, ({ normal, pick }) => {
      const size = normal();
      return { size, colour: pick(['red', 'blue']), y: size + normal() > 0.3 ? 'won' : 'lost' };
    });
    run = await analyse('deals', table);
    report = space.read(run.path('final_report.md'));
  });
  afterEach(() => space.write(run.path('final_report.md'), report));

  test('its card, its report and its predictions are checked unasked', async () => {
    const card = run.session.view.cards.find(({ stage }) => stage === 'modeling')!;
    const selection = selectionIn(card.summary.text, 'ROC AUC is');
    const line = {
      type: 'line',
      cardId: card.id,
      line: card.summary,
      label: '',
      selection
    } as const;
    const results = [
      await verify(run.session, line),
      await run.file('final_report.md', selectionIn(report, /“y” is “won” in (\S+) of rows where/)),
      await run.file('predictions.csv')
    ];
    for (const result of results) expect(result).toMatchObject({ verdicts: ['passed'], asked: [] });

    const edited = report.replace(`is ${selection.text}`, 'is 0.500');
    space.write(run.path('final_report.md'), edited);
    const { outcome, asked } = await run.file('final_report.md', selectionIn(edited, 'ROC AUC is'));
    expect([outcome.verdict, outcome.recomputed, asked]).toEqual(['failed', selection.text, []]);
  });

  test('exactly the numbers that were edited fail, also if they became others of the report', async () => {
    const claims = readProse(report).claims.filter(({ kind }) => kind !== 'number');
    const scores = claims.filter(({ figure }) => /^0\.\d{3}$/.test(figure.text));
    expect(claims.length).toBeGreaterThan(20);
    const edits = fc.array(fc.option(fc.nat(), { freq: 2 }), { minLength: 40, maxLength: 40 });
    await fc.assert(
      fc.asyncProperty(edits, async choices => {
        const lines = [...readProse(report).lines];
        const changed = new Set<string>();
        for (const [at, { figure, line, offset }] of [...claims.entries()].reverse()) {
          const choice = choices[at];
          if (choice === null) continue;
          const text = scores.includes(claims[at])
            ? scores[choice % scores.length].figure.text
            : figure.text.replace(/\d+/, digits => `${Number(digits) + 1 + (choice % 9)}`);
          if (text === figure.text) continue;
          lines[line] =
            lines[line].slice(0, offset) + text + lines[line].slice(offset + figure.text.length);
          changed.add(`${line} ${at}`);
        }
        const rows = lines.map(line =>
          line.includes('\t') ? `| ${line.replaceAll('\t', ' | ')} |` : `\n${line}\n`
        );
        space.write(run.path('final_report.md'), rows.join('\n'));
        const { verdicts } = await run.file('final_report.md');
        const decided = readProse(rows.join('\n')).claims.filter(({ kind }) => kind !== 'number');
        expect(decided).toHaveLength(claims.length);
        expect(verdicts.filter(verdict => verdict === 'failed')).toHaveLength(changed.size);
        expect(verdicts).not.toContain('inconclusive');
      }),
      { seed: 4, numRuns: 2, endOnFailure: true }
    );
  });

  test('no headline number is left unread, and an interval is not taken for one at another level', async () => {
    expect(unreadIn(readProse(report))).toEqual([]);
    const edited = report.replace('95% interval', '99% interval');
    space.write(run.path('final_report.md'), edited);
    const result = await run.file('final_report.md', selectionIn(edited, '99% interval'));
    expect(result).toMatchObject({ verdicts: ['inconclusive'], asked: [] });
  });

  test('files that were forged to agree with each other fail', async () => {
    const perfect = space
      .read(run.path('predictions.csv'))
      .replace(/^(\d+),(\w+),.*/gm, (_, row, y) => `${row},${y},${y},${Number(y === 'won')}`);
    const metrics = JSON.parse(space.read(run.path('baseline_metrics.json')));
    space.write(run.path('predictions.csv'), perfect);
    space.write(
      run.path('baseline_metrics.json'),
      JSON.stringify({ ...metrics, test: { roc_auc: 1 } })
    );
    space.write(
      run.path('final_report.md'),
      'It ranks well, with an **AUC of 1.00** on unseen rows, against 0.50 for a naive guess. It gets 99% right.'
    );
    const { outcomes } = await run.everything();
    expect(outcomes.map(({ claim, verdict }) => [claim, verdict])).toEqual([
      ['ROC AUC on the test rows is 1.00', 'failed'],
      ['ROC AUC of the constant guess on the test rows is 0.50', 'passed'],
      ['It gets 99% right.', 'inconclusive'],
      ['ROC AUC on the test rows is 1, in baseline_metrics.json', 'failed'],
      ['The saved predictions are the model’s own', 'failed']
    ]);
    expect(space.read(run.path('predictions.csv'))).toBe(perfect);
  });
});

test('the whole report of a run with three classes passes, but not an edited count of one class', async () => {
  const table = csv(150, ({ normal }) => {
    const size = normal();
    const worth = size + normal() / 2;
    return { size, y: worth > 0.5 ? 'big (A+)' : worth > -0.5 ? 'mid (B)' : 'small (C)' };
  });
  const run = await analyse('grades', table);
  const report = space.read(run.path('final_report.md'));
  const edited = /The hardest class.*/.exec(report)![0].replace(/gets \d+/, 'gets 99');
  space.write(run.path('final_report.md'), `${report}\n\n${edited}`);
  // Neither the file that was last scored nor the next one bears on the verdicts.
  const { id, source } = run.notebook.cells().findLast(({ type }) => type === 'code')!;
  run.notebook.update(id, source.replace('NEW_FILE = None', 'NEW_FILE = "gone.csv"'));
  const { outcomes } = await run.everything();
  run.notebook.update(id, source);
  expect((run.session.inquiry.exchanges as any)[0].outcomes[0].stale).toBe(false);
  expect(outcomes.filter(({ claim }) => claim.includes('that class'))).toHaveLength(3);
  expect(outcomes.filter(({ verdict }) => verdict !== 'passed')).toMatchObject([
    { verdict: 'failed', claimed: '99' }
  ]);
});

describe('a run whose cells were tampered with', () => {
  let run: Awaited<ReturnType<typeof analyse>>;
  let scoring: { id: string; source: string };
  beforeAll(async () => {
    run = await analyse('amounts', plain);
    scoring = run.notebook.cells().find(({ source }) => source.includes('def evaluate'))!;
  });

  // prettier-ignore
  test.each([
    ['predictions are the true values', 'scores = ', 'y_pred = y_test.to_numpy() + 0.001\nscores = ', 'not the model’s'],
    ['true values are the predictions', 'scores = ', 'y_test = pd.Series(y_pred + 0.001, y_test.index)\nscores = ', 'made from those predictions']
  ])('fails where the %s', async (_, old, forged, reason) => {
    run.notebook.update(scoring.id, scoring.source.replace(old, forged));
    space.write(run.path('final_report.md'), 'R² is 1.000.');
    expect((await run.everything()).outcome).toMatchObject({ verdict: 'failed', summary: expect.stringContaining(reason) });
  });

  test('a model that is trained in the cell that scores a new file is replayed too', async () => {
    run.notebook.update(scoring.id, scoring.source);
    const { id, source } = run.notebook.cells().findLast(({ type }) => type === 'code')!;
    const late = `from sklearn.neighbors import KNeighborsRegressor
near = KNeighborsRegressor(1).fit(X_train.select_dtypes("number").fillna(0), y_train)
near.score(X_train.select_dtypes("number").fillna(0), y_train)`;
    run.notebook.update(id, `${source.replace('= None', '= "gone.csv"')}\n${late}`);
    space.write(run.path('final_report.md'), 'The KNN model has an R² of 1.000 on the test rows.');
    const { outcome } = await run.everything();
    run.notebook.update(id, source);
    expect(outcome).toMatchObject({
      verdict: 'failed',
      summary: expect.stringContaining('was trained on')
    });
  });

  test('is inconclusive once its data has changed', async () => {
    run.notebook.update(scoring.id, scoring.source);
    space.write(
      run.path('final_report.md'),
      `R² is ${run.run().state.metrics!.test.r2.toFixed(3)}.`
    );
    space.write('amounts.csv', plain.split('\n').slice(0, 150).join('\n'));
    const { outcomes } = await run.everything();
    expect(outcomes).toMatchObject([
      { verdict: 'inconclusive', summary: expect.stringContaining('amounts.csv has changed') }
    ]);
  });
});
