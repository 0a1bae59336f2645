import { notebookWith } from '../support/agent';
import { useCommand } from './command';

const { muse, write, read, exists } = useCommand();
const LOAD = 'import pandas as pd\ndf = pd.read_csv("sales.csv")\ndf.info()';
const OVERWRITE = 'print(len(df))\ndf.to_csv("sales.csv")';
const HIGH = {
  rule: 'overwriting-raw-data',
  severity: 'high',
  message: expect.stringContaining('sales.csv')
};

async function check(...args: string[]) {
  const { status, out } = await muse('check', '--format', 'json', ...args);
  const entries = JSON.parse(out);
  for (const entry of entries)
    entry.warnings &&= entry.warnings.filter((found: any) => found.severity !== 'note');
  return { status, entries };
}

const lines = (text: string) => text.split(/(?<=\n)/);
const code = (source: unknown, more = {}) => ({ cell_type: 'code', source, metadata: {}, ...more });
const FORMS: Record<string, string> = {
  'current.ipynb': notebookWith(LOAD, OVERWRITE),
  'marked.ipynb': `\ufeff${notebookWith(LOAD, OVERWRITE.replace('\n', '\r\n'))}`,
  'same-ids.ipynb': notebookWith(LOAD, OVERWRITE).replace('mine1', 'mine0'),
  'colab.ipynb': JSON.stringify({
    nbformat: 4,
    nbformat_minor: 0,
    metadata: {
      colab: { provenance: [] },
      kernelspec: { name: 'python3', display_name: 'Python 3' }
    },
    cells: [LOAD, OVERWRITE].map(source =>
      code(lines(source), { metadata: { id: 'x' }, execution_count: null, outputs: [] })
    )
  }),
  'kaggle.ipynb': JSON.stringify({
    nbformat: 4,
    nbformat_minor: 4,
    metadata: { kaggle: {}, kernelspec: { language: 'python' } },
    cells: [
      code(`${LOAD}\n!ls\n%matplotlib inline`, { metadata: { _uuid: 'a' } }),
      code(OVERWRITE, { outputs: null })
    ]
  }),
  'spark.ipynb': JSON.stringify({
    nbformat: 4,
    metadata: { language_info: { name: 'pyspark' } },
    cells: [code(LOAD), code(OVERWRITE)]
  }),
  'three.ipynb': JSON.stringify({
    nbformat: 3,
    metadata: { name: '' },
    worksheets: [
      {
        cells: [LOAD, OVERWRITE].map((source, index) => ({
          cell_type: 'code',
          language: 'python',
          input: lines(source),
          prompt_number: index + 1,
          outputs: [
            { output_type: 'pyout', text: ['1\n', '2'] },
            { output_type: 'stream', stream: 'stdout', text: ['3'] }
          ]
        }))
      }
    ]
  })
};

it('gives the same warning for a notebook in every form, and changes none', async () => {
  for (const [name, text] of Object.entries(FORMS)) write(name, text);
  const { status, entries } = await check(...Object.keys(FORMS));
  expect(entries).toEqual(
    Object.keys(FORMS).map(path => ({ path, warnings: [{ ...HIGH, cell: 1, line: 2 }] }))
  );
  expect(status).toBe(1);
  for (const [name, text] of Object.entries(FORMS)) expect(read(name)).toBe(text);
});

it("gives a script's own line, with either kind of cell or none", async () => {
  write('percent.py', `# %%\n${LOAD}\n# %% Save\n${OVERWRITE}`);
  write('export.py', `# In[1]:\r\n\r\n${LOAD}\r\n\r\n# In[ ]:\r\n\r\n${OVERWRITE}`);
  write('plain.py', `\n${LOAD}\n${OVERWRITE}`);
  const { entries } = await check('percent.py', 'export.py', 'plain.py');
  expect(entries.map((entry: any) => entry.warnings)).toEqual([
    [{ ...HIGH, cell: 1, line: 7 }],
    [{ ...HIGH, cell: 1, line: 10 }],
    [{ ...HIGH, cell: 0, line: 6 }]
  ]);
  expect((await muse('check', 'plain.py')).out).toMatch(
    /^plain.py:6: high: .* \[overwriting-raw-data\]$/m
  );
});

it('gives each file that it cannot check an error, and checks the others', async () => {
  const causes = {
    'cut.ipynb': [FORMS['current.ipynb'].slice(0, 90), /not valid JSON/],
    'conflict.ipynb': ['{\n<<<<<<< HEAD\n', /merge conflicts/],
    'empty.ipynb': ['', /empty/],
    'other.ipynb': ['[1]', /not a notebook/],
    'damaged.ipynb': [
      '{"nbformat": 4, "cells": [{"cell_type": "code", "source": 5}]}',
      /cells.0.source/
    ],
    'r.ipynb': [
      JSON.stringify({
        nbformat: 4,
        metadata: { kernelspec: { language: 'R' } },
        cells: [code('x <- 1')]
      }),
      /in R\..*not checked/
    ],
    'colab-r.ipynb': [
      JSON.stringify({
        nbformat: 4,
        metadata: { kernelspec: { name: 'ir' } },
        cells: [code('x <- 1')]
      }),
      /in R\..*not checked/
    ],
    'no-kernel.ipynb': [
      JSON.stringify({
        nbformat: 4,
        metadata: { kernelspec: null, language_info: { name: 'R' } },
        cells: [code('x <- 1')]
      }),
      /in R\..*not checked/
    ],
    'outputs.ipynb': [
      JSON.stringify({ nbformat: 4, cells: [code('x', { outputs: [null] })] }),
      /outputs are damaged/
    ],
    'wide.ipynb': ['{\0}\0', /not UTF-8/],
    'pointer.ipynb': ['version https://git-lfs.github.com/spec/v1\n', /Git LFS/],
    'notes.txt': ['', /only .ipynb and .py/]
  } as const;
  for (const [name, [text]] of Object.entries(causes)) write(name, text);
  write('good.py', `${LOAD}\n${OVERWRITE}`);
  const { status, entries } = await check(...Object.keys(causes), 'absent.py', 'good.py');
  expect(entries).toEqual([
    ...Object.entries(causes).map(([path, [, cause]]) => ({
      path,
      error: expect.stringMatching(cause)
    })),
    { path: 'absent.py', error: 'The file does not exist.' },
    { path: 'good.py', warnings: [expect.objectContaining(HIGH)] }
  ]);
  expect(status).toBe(2);
});

it('goes on past a cell that does not parse, and says so', async () => {
  write('broken.ipynb', notebookWith(LOAD, 'def (:', OVERWRITE));
  expect((await check('broken.ipynb')).entries).toMatchObject([
    { warnings: [{ ...HIGH, cell: 2 }], unchecked: [{ cell: 1 }] }
  ]);
});

it('silences only the named rule on the line', async () => {
  write(
    'silenced.py',
    `${LOAD}\n${OVERWRITE}  # muse: ignore[magic-numbers, overwriting-raw-data]`
  );
  write(
    'other.py',
    `${LOAD}  # muse: ignore[overwriting-raw-data]\n${OVERWRITE}  # muse: ignore[magic-numbers]`
  );
  expect(
    (await check('silenced.py', 'other.py')).entries.map((entry: any) => entry.warnings.length)
  ).toEqual([0, 1]);
});

it('fails from the severity that is asked for', async () => {
  write('note.py', `${LOAD}\ndf = df[df["price"] < 7431]\ndf.describe()`);
  const statuses = [];
  for (const level of ['note', 'medium'])
    statuses.push((await muse('check', 'note.py', '--fail-on', level)).status);
  expect(statuses).toEqual([1, 0]);
});

it('runs code only with --execute, which adds what the kernel measured', async () => {
  const join = `import pandas as pd
open("ran", "w").close()
orders = pd.DataFrame({"customer": range(200), "amount": range(200)})
visits = pd.DataFrame({"customer": [*range(200)] * 3, "page": range(600)})
visits = pd.concat([visits, visits])
orders = pd.concat([orders, orders.assign(amount=1)])
both = orders.merge(visits, on="customer")
both["amount"].sum()`;
  write('join.ipynb', notebookWith(join));
  const fails = (tags: string[]) => ({
    cells: [code('int("x")', { metadata: { tags } })],
    nbformat: 4
  });
  write('meant.ipynb', JSON.stringify(fails(['raises-exception'])));
  write('unmeant.ipynb', JSON.stringify(fails(['other'])));
  write('meant.py', '# %% tags=["other", "raises-exception"]\nint("x")\n# %%\nfloat("y")');
  write('dies.py', 'import os\nos._exit(1)');
  write('asks.py', 'name = input()');
  expect((await check('join.ipynb')).status).toBe(0);
  expect(exists('ran')).toBe(false);

  expect((await check('--execute', 'dies.py', 'asks.py', 'join.ipynb')).entries).toMatchObject([
    { error: expect.stringContaining('kernel died') },
    { error: expect.stringContaining('Cell 1 waits for typed input') },
    {
      warnings: [
        {
          rule: 'suspicious-join',
          severity: 'high',
          line: 7,
          message: expect.stringContaining('2,400')
        }
      ]
    }
  ]);
  expect(read('join.ipynb')).toBe(notebookWith(join));
  expect(
    (await check('--execute', 'meant.ipynb', 'unmeant.ipynb', 'meant.py')).entries
  ).toMatchObject([
    { warnings: [] },
    { warnings: [{ rule: 'execution-error' }] },
    { warnings: [{ rule: 'execution-error', line: 4 }] }
  ]);
});

it('gives many files, which threads share, the same entries in the same order as a few', async () => {
  const files = Array.from({ length: 42 }, (_, at) => `many-${at}.py`);
  // The first takes longest, so that later ones overtake it, and one is missing.
  for (const [at, file] of files.entries())
    if (at !== 7) write(file, `${'x = 1\n'.repeat(at || 5000)}${LOAD}\n${OVERWRITE}`);
  const all = await check(...files);
  const halves = [await check(...files.slice(0, 21)), await check(...files.slice(21))];
  expect(all).toEqual({ status: 2, entries: halves.flatMap(({ entries }) => entries) });
  expect(all.entries[7].error).toBe('The file does not exist.');
  expect(all.entries[41].warnings).toMatchObject([{ ...HIGH, line: 46 }]);
});
