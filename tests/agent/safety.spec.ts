import fs from 'node:fs';
import path from 'node:path';
import { CUSTOMERS, allowAll, call, inTurn, notebookWith, useAgent } from '../support/agent';
import { addCell } from '../support/scripted-analysis';

const SECRET = 'hunter2-correct-horse';
const USUAL_KEY = 'usual-anthropic-key-1234';
const { agent, play } = useAgent({ DB_PASSWORD: SECRET, ANTHROPIC_API_KEY: USUAL_KEY });

function everythingIn(folder: string) {
  return fs
    .readdirSync(path.join(agent.dir, folder), { recursive: true, withFileTypes: true })
    .filter(entry => entry.isFile())
    .map(entry => fs.readFileSync(path.join(entry.parentPath, entry.name), 'utf8'))
    .join('\n');
}

describe('an input file', () => {
  it.each([
    ['pandas', 'import pandas as pd\npd.DataFrame({"a": [1]}).to_csv("customers.csv")'],
    ['appending', 'open("./sub/../customers.csv", "a").write("x")'],
    ['deleting', 'import os\nos.remove("customers.csv")'],
    ['moving', 'import shutil\nshutil.move("customers.csv", RUN_DIR / "moved.csv")'],
    [
      'a link',
      'import os\nos.symlink("../customers.csv", RUN_DIR / "link")\nopen(RUN_DIR / "link", "w")'
    ],
    [
      'native code',
      'import pyarrow as pa, pyarrow.csv\npa.csv.write_csv(pa.table({"a": [1]}), "customers.csv")'
    ],
    ['a subprocess', '!echo gone > customers.csv'],
    ['a subprocess that deletes', '!rm customers.csv']
  ])('survives %s, even if approved, and the model is told', async (_, source) => {
    await allowAll(await play(inTurn({ calls: [addCell('Write', source)] })));
    expect(agent.results()[0]).toMatchObject({
      isError: true,
      text: expect.stringMatching(/PermissionError.*[Ii]nput file/)
    });
    expect(agent.read('customers.csv')).toBe(CUSTOMERS);
  });

  it("can still be changed by the user's own code", async () => {
    agent.write('mine.csv', CUSTOMERS);
    await play(inTurn({ calls: [addCell('Look', '1')] }), ['mine.csv']);
    await agent.python('open("mine.csv", "w").close()');
    expect(agent.read('mine.csv')).toBe('');
  });
});

it("keeps the agent's files in the run's folder, with every version", async () => {
  const write = (target: string, text: string) => ({
    calls: [addCell('Write', `${target}.write_text("${text}")`)]
  });
  const { run } = await play(
    inTurn(
      write('(RUN_DIR / "trace.jsonl")', 'x'),
      write('(RUN_DIR / "a.txt")', 'first version'),
      write('(RUN_DIR / "a.txt")', 'second version'),
      { calls: [call('write_report', { name: '../out.md', markdown: 'x' })] }
    ),
    []
  );
  expect(agent.results().map(result => result.isError)).toEqual([true, false, false, true]);
  expect(agent.exists('out.md')).toBe(false);
  expect(agent.read(`${run().dir}/history/versions/${run().state.files.get('a.txt')!.hash}`)).toBe(
    'second version'
  );
  expect(everythingIn(`${run().dir}/history/versions`)).toContain('first version');
});

it("keeps MUSE's keys from the kernel, and leaves it the providers' usual ones", async () => {
  expect(
    await agent.python(
      'import os\nprint([name for name in os.environ if name.endswith("API_KEY") and os.environ[name]])'
    )
  ).toBe("['ANTHROPIC_API_KEY']");
  expect(await agent.python('print(os.environ["ANTHROPIC_API_KEY"])')).toBe(USUAL_KEY);
});

it('masks secrets in the notebook, the trace and the requests', async () => {
  const wellKnown = `ghp_${'a1'.repeat(18)}`;
  agent.write('.env', `TOKEN=${wellKnown}\nDB=postgres://me:${SECRET}@db/x\n`);
  await agent.python('import os\nos.environ["LATE_TOKEN"] = "set-after" + "-the-start"');
  const sources = [
    'import os\nprint(dict(os.environ))',
    'os.environ["DB_PASSWORD"]',
    'for letter in os.environ["LATE_TOKEN"]: print(letter, end="", flush=True)',
    'for letter in os.environ["LATE_TOKEN"]: print(end="", flush=True); print(letter, end="")',
    '!env',
    'kept = os.environ["ANTHROPIC_API_KEY"]'
  ];
  const { session, run, notebook } = await play(
    inTurn({
      calls: [
        ...sources.map(source => addCell('Show', source)),
        call('inspect_variable', { name: 'kept' }),
        call('read_file', { path: '.env' }),
        addCell('Fail', 'raise ValueError(kept)')
      ]
    }),
    []
  );
  await allowAll({ session, run, notebook });
  await session.send(`My key is ${agent.provider.keys.gemini}`, agent.claude);
  expect(agent.results()).toHaveLength(9);
  for (const { text } of agent.results().slice(2, 4)) expect(text).toMatch(/ran\.\n\[secret\]$/);
  const kept = [
    agent.read(notebook.path),
    everythingIn(run().dir),
    ...agent.provider.requests.map(request => request.body)
  ];
  for (const secret of [
    SECRET,
    USUAL_KEY,
    wellKnown,
    'set-after-the-start',
    ...Object.values(agent.provider.keys)
  ]) {
    expect(kept.filter(text => text.includes(secret))).toEqual([]);
  }
});

it('lets no script or remote image into the notebook or a report', async () => {
  const markup =
    '![a](http://127.0.0.1:9/a.png) <img src="http://127.0.0.1:9/b.png"><script>1</script> ![b](eda_x.png)';
  const shown = `from IPython.display import *\nimport pandas as pd\ndisplay(HTML('<img src="//127.0.0.1:9/c">'), Javascript("1"), pd.DataFrame({"a": ["<b>"]}))`;
  const { notebook, run } = await play(
    inTurn({
      calls: [
        call('add_cell', { title: 'Note', type: 'markdown', source: markup }),
        addCell('Show', shown),
        addCell('Write', `(RUN_DIR / "by_cell.md").write_text(${JSON.stringify(markup)})`),
        call('write_report', { name: 'note.md', markdown: markup })
      ]
    }),
    []
  );
  const [note, code] = notebook.cells().filter(cell => cell.muse?.role === 'step');
  for (const text of [
    note.source,
    ...['note', 'by_cell'].map(name => agent.read(`${run().dir}/${name}.md`))
  ]) {
    expect(text).not.toMatch(/!\[a|<img|<script/);
    expect(text).toContain('![b](eda_x.png)');
  }
  expect(code.outputs.map(output => Object.keys((output as any).data).sort())).toEqual([
    ['text/plain'],
    ['text/plain'],
    ['text/html', 'text/plain']
  ]);
});

describe("a person's text", () => {
  const edit = { calls: [call('edit_cell', { cell_id: 'mine0', source: 'x = "agent"' })] };
  const read = { calls: [call('read_cell', { cell_id: 'mine0' })] };
  const open = (name: string, attended = true) => {
    agent.write(name, notebookWith('x = "mine"'));
    return agent.open(name, { attended });
  };

  it('is not replaced or deleted unread, or after it changed', async () => {
    const page = await open('a.ipynb');
    const typeThenEdit = () => (page.notebook.update('mine0', 'x = "newer"'), edit);
    await play(
      inTurn({ calls: [call('delete_cell', { cell_id: 'mine0' })] }, read, typeThenEdit),
      [],
      page
    );
    expect(agent.results().map(result => result.text.startsWith('Refused'))).toEqual([
      true,
      false,
      true
    ]);
    expect(page.notebook.cell('mine0')!.source).toBe('x = "newer"');
  });

  it.each([
    ['yes', 'x = "agent"'],
    ['no', 'x = "mine"']
  ])('is replaced only if they say so (%s)', async (answer, source) => {
    const page = await play(inTurn(read, edit), [], await open(`${answer}.ipynb`));
    expect(page.run().state.question!.text).toContain('replace cell 1');
    expect(page.notebook.cell('mine0')!.source).toBe('x = "mine"');
    await page.session.answer(answer);
    expect(page.notebook.cell('mine0')).toMatchObject({ source, muse: undefined });
    expect(page.run().status).toBe('finished');
  });

  it('is kept when nobody is there to ask', async () => {
    agent.provider.script = inTurn(read, edit);
    const page = await open('alone.ipynb', false);
    await page.session.start({ text: 'Go', inputs: [], driver: agent.claude });
    expect(agent.results()[1].isError).toBe(true);
    expect(page.notebook.cell('mine0')!.source).toBe('x = "mine"');
  });

  it("is protected in the agent's own cell too", async () => {
    const page = await agent.open();
    const own = () => page.notebook.cells().at(-1)!;
    const overwrite = () => {
      page.notebook.update(own().id, 'y = 2');
      return { calls: [call('edit_cell', { cell_id: own().id, source: 'y = 3' })] };
    };
    await play(inTurn({ calls: [addCell('Set', 'y = 1')] }, overwrite), [], page);
    expect(agent.results()[1].text).toContain('has changed since you last read it');
    expect(page.notebook.cells().some(cell => cell.source === 'y = 2')).toBe(true);
  });
});

describe("the user's skills", () => {
  const folder = () => path.join(agent.home, 'config/muse/skills');
  const add = (name: string, text: string) => {
    fs.mkdirSync(path.join(folder(), name), { recursive: true });
    fs.writeFileSync(path.join(folder(), name, 'SKILL.md'), text);
  };
  afterEach(() => fs.rmSync(folder(), { recursive: true }));

  it('add to and override the built-in ones, and stay out of the prompt until loaded', async () => {
    add('ds-eda', '---\nname: ds-eda\ndescription: Ours.\n---\nOnly pie charts.');
    add(
      'house-style',
      '\ufeff---\r\nname: house-style\r\ndescription: "Our: style."\r\n---\r\nUse euros.\r\n'
    );
    await play(
      inTurn({ calls: ['ds-eda', 'house-style'].map(name => call('load_skill', { name })) }),
      []
    );
    const { system } = agent.provider.requests[0];
    expect(system).toMatch(/- ds-eda: Ours\.\n.*- ds-modeling: .*- house-style: Our: style\./s);
    expect(system).not.toContain('pie charts');
    expect(agent.results().map(result => result.text)).toEqual(['Only pie charts.', 'Use euros.']);
  });

  it('are named when they are malformed', async () => {
    add('broken', '---\nname: other\n---\n');
    const { run } = await play(inTurn(), []);
    expect(run().state.statusMessage).toMatch(/muse\/skills\/broken.*name: broken/);
  });
});

it("masks a secret that only the kernel knows in the user's own cells and outputs", async () => {
  const late = 'from-a-dotenv-file-42';
  agent.write('dotenv.ipynb', notebookWith(`token = "${late}"`));
  await agent.python(`import os\nos.environ["LOADED_TOKEN"] = "${late}"`);
  const page = await agent.open('dotenv.ipynb', { settings: { summaryModel: '' } });
  page.notebook.setOutputs('mine0', [{ output_type: 'stream', name: 'stdout', text: late }], 1);
  const agentSays = inTurn({
    calls: [call('read_cell', { cell_id: 'mine0' }), call('list_cells', {}), addCell('Add', '1')]
  });
  await play(request => (request.schema ? { json: { faults: [] } } : agentSays(request)), [], page);
  const sent = agent.provider.requests.map(request => request.body);
  expect(
    sent.filter(body => body.includes('earlierCode') && body.includes('[secret]'))
  ).toHaveLength(1);
  expect([...sent, agent.read('dotenv.muse/trace.jsonl')].join()).not.toContain(late);
});

it('asks before it replaces a report that the user edited', async () => {
  const write = (markdown: string) => ({
    calls: [call('write_report', { name: 'note.md', markdown })]
  });
  const { session, run } = await play(inTurn(write('First'), write('Second')), []);
  agent.write(`${run().dir}/note.md`, 'Mine');
  agent.provider.script = inTurn(write('Third'));
  await session.send('Again', agent.claude);
  expect(run().state.question!.text).toContain('replace note.md');
  await session.answer('no');
  expect(agent.read(`${run().dir}/note.md`)).toBe('Mine');
});
