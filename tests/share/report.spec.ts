import { nullTranslator } from '@jupyterlab/translation/lib/base';
import fc from 'fast-check';
import { DomUtils, parseDocument } from 'htmlparser2';
import { escapeMarkdown } from '../../src/agent/markdown';
import { withoutPaths } from '../../src/run/discretion';
import type { Dossier } from '../../src/run/dossier';
import { reportPage } from '../../src/ui/share';
import { startWorkspace, type Workspace } from '../support/workspace';
import { textOf } from './reading';

const SECRET = `Zq81&mk2-${'Lw09x'.repeat(30)}`;
const LEAK = `import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
df = pd.read_csv("/home/ann/sales/deals.csv")
X = StandardScaler().fit_transform(df[["a", "b"]])
X_train, X_test, y_train, y_test = train_test_split(X, df["y"])
print(Ridge().fit(X_train, y_train).score(X_test, y_test))`;

let space: Workspace;
beforeAll(async () => (space = await startWorkspace({ SHOP_API_KEY: SECRET })));
afterAll(() => space.stop());

const page = (dossier: Dossier) => reportPage(nullTranslator.load(''), dossier);
const shown = (data: object) => ({ output_type: 'display_data', data, metadata: {} });
const code = (source: string, ...outputs: object[]) => ({
  cell_type: 'code',
  source,
  outputs,
  execution_count: 1
});

let opened = 0;
function open(...cells: object[]) {
  const name = `own${++opened}.ipynb`;
  const all = cells.map((cell, at) => ({ id: `c${at}`, metadata: {}, ...cell }));
  space.write(name, JSON.stringify({ nbformat: 4, nbformat_minor: 5, metadata: {}, cells: all }));
  return space.open(name);
}

test('a person’s notebook is told without running it, with no key or path, and with its warnings', async () => {
  const traceback = [`File \x1b[32m${space.dir}/tools.py:3\x1b[39m`];
  const { session } = await open(
    code(LEAK, { output_type: 'stream', name: 'stdout', text: `key ${SECRET}` }),
    code(`open("ran", "w")\nkey = "sk-ant-${'a'.repeat(30)}"`, {
      output_type: 'error',
      ename: 'E',
      evalue: '',
      traceback
    }),
    // A card cuts a long value short.
    code(`shop = "${SECRET}"`),
    code(`more = pd.read_csv("more.csv", storage_options={"token": "${SECRET}"})`)
  );
  const warning = session.view.checks.warnings.find(one => one.rule === 'preprocessing-leakage')!;
  const text = textOf(page(await session.dossier()));
  expect(text).toMatch(/Open: .*key \[secret\].*key = "\[secret\]".*…\/tools\.py:3/s);
  expect(text).toContain(warning.message);
  expect(text).not.toMatch(/Zq81|sk-ant|\/home|ann\/|Passed/);
  expect(text).not.toContain(space.home);
  expect(space.exists('ran')).toBe(false);

  session.dismiss(warning.key, 'The scale is fixed by law');
  expect(textOf(page(await session.dossier()))).toMatch(/Dismissed: .*The scale is fixed by law/s);
  await expect((await open()).session.dossier()).rejects.toThrow(/empty/);
});

test('whatever the data, the outputs and the models say stays text', async () => {
  const fragments = [
    ...[
      '<script>alert(1)</script>',
      '<img src=x onerror=alert(1)>',
      '</style>',
      '</title>',
      '<!--'
    ],
    ...[
      '"',
      "'",
      '&lt;',
      '&',
      '$',
      '%1',
      '|',
      '`',
      '\\',
      '</pre>',
      '<svg onload=a>',
      '<base href=x>'
    ],
    ...['![a](http://example.test/a.png)', '[a](javascript:alert(1))', '<a href="//example.test">']
  ];
  const hostile = fc.shuffledSubarray(fragments, { minLength: 5 }).map(all => `a${all.join('')}z`);
  const { session } = await open(code(LEAK));
  const own = await session.dossier();
  const count = (text: string, part: string) => text.split(part).length - 1;

  fc.assert(
    fc.property(hostile, text => {
      const line = { text, links: [] };
      const picture = { mime: 'image/png', base64: text };
      const cell = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
      const outcome = {
        claim: text,
        verdict: 'failed',
        summary: text,
        doubts: [line],
        cellIds: []
      };
      const figures = [{ key: 'k', label: `_${text}`, kind: 'test', value: 1 }];
      const [card] = own.cards;
      const step = { ...line, status: 'done', details: [line], reasoning: [text] };
      const html = page({
        ...own,
        run: { goal: text, inputs: [], driver: 'builtin', status: 'finished', failedStages: [] },
        findings: { markdown: `${escapeMarkdown(text)}\n\n${text}\n\n## ${text}`, pictures: [] },
        cards: [
          {
            ...card,
            ...{ title: line, summary: line, findings: [line] },
            plots: [{ ...picture, title: text }],
            steps: [{ ...step, cellIds: ['code', 'words'] }]
          }
        ],
        cells: [
          {
            ...{ id: 'code', type: 'code', source: text },
            outputs: [
              { text, html: text },
              { text: '', html: `<table onclick="a"><tr><td style="a">${cell}</td></tr></table>` }
            ]
          },
          { id: 'words', type: 'markdown', source: text, outputs: [] }
        ],
        warnings: [{ ...own.warnings[0], message: text, dismissed: text, answer: text }],
        repaired: [{ message: text, repair: text }],
        verifications: [{ kind: 'verification', time: 0, outcomes: [outcome] }],
        revisions: [{ id: 'r', time: 0, text, result: { before: figures, after: figures } }]
      } as any);

      const elements = DomUtils.getElementsByTagName(() => true, parseDocument(html));
      const named = (pattern: RegExp) => elements.filter(({ name }) => pattern.test(name));
      expect(named(/^(script|style|img|svg|base|link|iframe)$/).map(({ name }) => name)).toEqual([
        'style',
        'img',
        'script'
      ]);
      const active = elements
        .flatMap(({ attribs }) => Object.entries(attribs))
        .filter(([name]) => /^(on|src|href|style)/.test(name));
      expect(active.filter(([, value]) => !/^(#\w+$|data:image\/png;)/.test(value))).toEqual([]);
      // Once for each place above, other than Markdown that was not escaped.
      expect(count(textOf(html), text)).toBeGreaterThanOrEqual(21);
    }),
    { seed: 8, numRuns: 40 }
  );

  const outputs = [{ 'image/svg+xml': '<svg onload=a>' }, { 'text/html': '<img src=//a.test>' }];
  const rich = await open(code('show()', ...outputs.map(shown)));
  expect(page(await rich.session.dossier())).not.toMatch(/<svg|onload=|a\.test/);
});

test('an SVG plot is an image with no key in it, and an interactive plot is shown or named', async () => {
  const plotly = { 'application/vnd.plotly.v1+json': { data: [] } };
  const { session } = await open(
    code(
      'plt.show()',
      shown({
        'image/svg+xml': ['<svg onload="a()">', `<text>€ sk-ant-${'a'.repeat(30)}</text></svg>`],
        'text/plain': '<Figure size 640x480>'
      }),
      shown({ ...plotly, 'image/png': 'iVBORw0KGg\n' }),
      shown(plotly),
      shown({ 'text/html': '<div></div><script>vegaEmbed("#a", spec)</script>' }),
      shown({ 'application/pdf': 'JVBER', 'text/plain': '<Figure size 640x480>' }),
      shown({ 'text/html': '<script>require.config({plotly: "a"})</script>' }),
      shown({ 'application/vnd.jupyter.widget-view+json': {}, 'text/plain': '0%| | 0/9' })
    )
  );
  const html = page(await session.dossier());
  const elements = (name: string) => DomUtils.getElementsByTagName(name, parseDocument(html));
  expect(elements('img').map(({ attribs }) => decodeURIComponent(attribs.src))).toEqual([
    'data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg" onload="a()"><text>€ [secret]</text></svg>',
    'data:image/png;base64,iVBORw0KGg'
  ]);
  expect([elements('svg').length, elements('script').length]).toEqual([0, 1]);
  expect(textOf(html)).toMatch(/3 plots of this part are not in this file.*Plotly, Altair and PDF/);
});

test.each([
  ['read_csv("/Users/Ann Lee/My data/a.csv")', 'read_csv("…/a.csv")'],
  ['in /opt/conda/lib/x.py:3 and /tmp/a/b, or x/y', 'in …/x.py:3 and …/b, or x/y'],
  ['C:\\Users\\Ann Lee\\a.csv or "D:\\\\x\\\\b.csv"', '…/a.csv or "…/b.csv"'],
  ['\\\\server\\share\\a.csv', '…/a.csv'],
  ['file:///anywhere/a, ~/x/b, ../../../tmp/data/c', '…/a, …/b, …/c'],
  ['/projects/q3/a.parquet in /home/ann', '…/a.parquet in …'],
  ...[
    'https://example.test/home/a.csv',
    'a / b / c',
    '1/2/2024',
    '/shop/shoes',
    'a.muse/b/c.png',
    '<b>a</b></td>',
    'r"\\\\d+\\\\s"',
    'km/h/kg'
  ].map(text => [text, text])
])('%s is shared as %s', (text, expected) => expect(withoutPaths(text)).toBe(expected));
