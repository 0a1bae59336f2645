// A notebook that is open twice, copied, or saved from a tab that is behind.
import fs from 'node:fs';
import path from 'node:path';
import { renameInTrace } from '../../src/run/renaming';
import { inTurn, until, useAgent } from '../support/agent';
import { addCell } from '../support/scripted-analysis';

const { agent, play } = useAgent();
const mark = addCell('Mark', 'with open(RUN_DIR / "marks.txt", "a") as marks: marks.write("x")');
const ran = async (name: string) => play(inTurn({ calls: [mark] }), [], await agent.open(name));
const rename = (from: string, to: string) =>
  fs.renameSync(path.join(agent.dir, from), path.join(agent.dir, to));

it('tells a renamed notebook from its copy, whichever is opened or renamed first', async () => {
  const [run] = (await ran('a.ipynb')).notebook.metadata()!.runs;
  const apart = async (name: string) => (await agent.open(name)).session.view.apart;
  rename('a.ipynb', 'b.ipynb');
  agent.write('b-Copy1.ipynb', agent.read('b.ipynb'));
  expect(await apart('b-Copy1.ipynb')).toEqual({ original: 'b.ipynb' });

  await renameInTrace(agent.server, run, 'a.ipynb', 'b.ipynb');
  rename('b-Copy1.ipynb', 'c.ipynb');
  await renameInTrace(agent.server, run, 'b-Copy1.ipynb', 'c.ipynb');
  expect([await apart('c.ipynb'), await apart('b.ipynb')]).toEqual([
    { original: 'b.ipynb' },
    undefined
  ]);
});

it("keeps a copy's cells out of the original's folder once MUSE has worked on it", async () => {
  await ran('first.ipynb');
  agent.write('second.ipynb', agent.read('first.ipynb'));
  const { session, notebook } = await agent.open('second.ipynb');
  expect(notebook.serialize()).toBe(agent.read('first.ipynb'));
  await session.steering.rewind(session.view.cards[0].id);
  const { versions } = session.steering.view;
  for (const { type, source } of notebook.cells()) if (type === 'code') await agent.python(source);
  expect(versions).toHaveLength(1);
  expect(['first', 'second.first'].map(name => agent.read(`${name}.muse/marks.txt`))).toEqual([
    'x',
    'x'
  ]);
});

it('names the folder that is missing, and finds the run once it is back', async () => {
  await ran('away.ipynb');
  rename('away.muse', 'aside');
  const { session, run } = await agent.open('away.ipynb');
  expect(session.view.apart).toEqual({ dir: 'away.muse' });
  rename('aside', 'away.muse');
  await session.look();
  expect([session.view.apart, run().status]).toEqual([undefined, 'finished']);
});

it('follows work that another tab takes up later, and stays still otherwise', async () => {
  const page = await ran('both.ipynb');
  const other = await agent.open('both.ipynb');
  const { view } = other.session;
  await other.session.look();
  expect(other.session.view).toBe(view);

  agent.provider.script = () => ({ fault: 'silent' });
  void page.session.send('More', agent.claude);
  await until(() => page.run().activity?.text);
  await other.session.look();
  expect(other.run().status).toBe('elsewhere');
  await page.session.stop();
  await until(() => other.run().status === 'stopped');
});

it('puts back cells and outputs when an earlier save is loaded as the run ends', async () => {
  const page = await agent.open('back.ipynb');
  const { notebook } = page;
  const save = notebook.save.bind(notebook);
  let loaded = false;
  notebook.save = async () => {
    if (loaded || notebook.cells().at(-1)?.muse?.role !== 'findings') return save();
    loaded = true;
    for (const { id } of notebook.cells()) notebook.remove(id);
    notebook.setMetadata({ runs: [] });
  };
  await play(inTurn({ calls: [addCell('Answer', 'print(6 * 7, "in all")')] }), [], page);
  expect(loaded).toBe(true);
  expect(agent.read('back.ipynb')).toContain('42 in all');
});
