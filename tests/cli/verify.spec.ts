import fs from 'node:fs';
import { textOf } from '../share/reading';
import { CUSTOMERS } from '../support/agent';
import { startProviderServer } from '../support/provider-server';
import { scriptedAnalysis } from '../support/scripted-analysis';
import { useCommand } from './command';

jest.setTimeout(240_000);
const { muse, start, write, read, exists, home } = useCommand();
const [NOTEBOOK, REPORT] = ['a/analysis.ipynb', 'a/analysis.muse/final_report.md'];

beforeAll(async () => {
  write('customers.csv', CUSTOMERS);
  const provider = await startProviderServer(scriptedAnalysis('left'));
  const run = ['run', 'customers.csv', '--goal', 'Who has left?', '--out', 'a'];
  const { status } = await start(run, provider.env).ended;
  await provider.close();
  expect(status).toBe(0);
}, 240_000);

async function verify() {
  const { status, out } = await muse('verify', NOTEBOOK, '--format', 'json');
  return { status, entries: JSON.parse(out) };
}

it('passes a report that a model worded, and changes none of its files', async () => {
  const files = [NOTEBOOK, REPORT, 'a/analysis.muse/predictions.csv', 'customers.csv'];
  const before = files.map(read);
  expect(await verify()).toEqual({
    status: 0,
    entries: [
      {
        claim: expect.stringMatching(/^ROC AUC on the test rows is/),
        verdict: 'passed',
        evidence: expect.stringContaining('anew')
      }
    ]
  });
  expect(files.map(read)).toEqual(before);
  expect(exists('a/analysis.muse/verify')).toBe(true);
});

it('exports verdicts that pass only while they are current, and the user’s own', async () => {
  const exported = async (notebook: string, env = {}) => {
    const { status, err } = await start(['report', notebook, '--out', 'out/r.html'], env).ended;
    expect([status, err]).toEqual([0, '']);
    expect(read('out/r.html')).not.toContain(home);
    return textOf(read('out/r.html'));
  };
  const files = [NOTEBOOK, REPORT, 'a/analysis.muse/trace.jsonl'];
  const before = files.map(read);
  const own = await exported(NOTEBOOK);
  expect(own).toMatch(/Who has left\?.*Score check: Passed.*Findings.*Passed ROC AUC/s);
  expect(read('out/r.html')).toContain('<img src="data:image/png;base64,iVBOR');

  const foreign = await exported(NOTEBOOK, { JUPYTER_DATA_DIR: `${home}/colleague` });
  expect(foreign).toMatch(/made by someone else.*Someone else ran this check/s);
  expect(files.map(read)).toEqual(before);

  write(REPORT, before[1].replace(/0\.\d+/, '0.999'));
  const edited = await exported(NOTEBOOK);
  write(REPORT, before[1]);
  expect(edited).toMatch(/Not verified.*was edited after.*0\.999.*Out of date ROC AUC/s);

  fs.copyFileSync(`${home}/${NOTEBOOK}`, `${home}/alone.ipynb`);
  const alone = await exported('alone.ipynb');
  expect(alone).toMatch(/without its folder.*Findings.*Baseline Modeling/s);
  for (const text of [foreign, edited, alone]) expect(text).not.toContain('Passed');
});

it('exports nothing from bad input, and over no other file', async () => {
  write('broken.ipynb', '{');
  write('page.html', '<table></table>');
  fs.symlinkSync(NOTEBOOK, `${home}/link.html`);
  const before = [NOTEBOOK, 'page.html'].map(read);
  for (const [notebook, out, reason] of [
    ['gone.ipynb', 'x.html', /gone.ipynb.*does not exist/],
    ['broken.ipynb', 'x.html', /broken.ipynb.*not valid JSON/],
    [NOTEBOOK, 'customers.csv', /must end in .html/],
    [NOTEBOOK, 'page.html', /left as it is/],
    [NOTEBOOK, 'link.html', /left as it is/]
  ] as const) {
    expect(await muse('report', notebook, '--out', out)).toMatchObject({
      status: 2,
      err: expect.stringMatching(reason)
    });
  }
  expect([exists('x.html'), ...[NOTEBOOK, 'page.html'].map(read)]).toEqual([false, ...before]);
});

it('fails an edited number, and gives no plain pass to one that rests on a leak', async () => {
  const notebook = JSON.parse(read(NOTEBOOK));
  const cell = notebook.cells.find((one: any) =>
    [one.source].flat().join('').includes('train_test_split')
  );
  // Choosing both columns leaves the predictions as they are.
  const leak = `from sklearn.feature_selection import SelectKBest
raw[["months", "spend"]] = SelectKBest(k=2).fit_transform(raw[["months", "spend"]], raw[TARGET])
`;
  cell.source = [leak, cell.source].flat().join('');
  write(NOTEBOOK, JSON.stringify(notebook));
  write(REPORT, `${read(REPORT)}\n\nA naive guess has an AUC of 0.123.`);
  const { status, entries } = await verify();
  expect([status, ...entries.map((entry: any) => entry.verdict)]).toEqual([
    1,
    'inconclusive',
    'failed'
  ]);
  expect(entries[0].evidence).toContain('should not be relied on');
});

it('says why there is nothing to check', async () => {
  write(REPORT, '# Report\n\nAll is well.');
  write('own.ipynb', JSON.stringify({ nbformat: 4, nbformat_minor: 5, metadata: {}, cells: [] }));
  const reasons = {
    [NOTEBOOK]: 'states no score',
    'own.ipynb': 'no analysis by MUSE',
    'gone.ipynb': 'does not exist'
  };
  for (const [file, reason] of Object.entries(reasons)) {
    expect(await muse('verify', file)).toMatchObject({
      status: 2,
      err: expect.stringContaining(reason)
    });
  }
});
