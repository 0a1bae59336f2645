// The user's notebook: what looking at it, and working in it beside the agent, must not disturb.
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { addCell } from '../tests/support/scripted-analysis';
import type { Script, ScriptReply } from '../tests/support/provider-server';
import { expect, test } from './support/fixtures';
import { code, markdown, type Lab } from './support/lab';

/** One reply for each of the model's turns. The cards keep their own words. */
const inTurn =
  (...replies: (ScriptReply | Promise<ScriptReply>)[]): Script =>
  ({ schema, turns }) =>
    schema ? { json: { summary: '', findings: [], steps: [] } } : replies[(turns.length - 1) / 2];

async function startRequest(lab: Lab) {
  await lab.button('New analysis or request…').click();
  await lab.panel.getByRole('textbox', { name: 'Goal' }).fill('Do something');
  await lab.button('Start').click();
  await lab.button('Continue').click();
}

test('a notebook by someone else is chunked, and not modified', async ({ lab, page }) => {
  const cells = [
    markdown('## Load'),
    code('import pandas as pd\ndf = pd.read_csv("a.csv")'),
    markdown('## Tidy'),
    code('df = df.dropna()')
  ];
  lab.writeNotebook('theirs.ipynb', { cells });
  const loaded: string[] = [];
  page.on('request', request => loaded.push(request.url()));
  await lab.goto('theirs.ipynb');
  const before = await lab.state();
  const onDisk = lab.read('theirs.ipynb');
  expect(loaded.filter(url => /\.wasm|\/muse\//.test(url))).toEqual([]);

  await page.keyboard.press('Alt+Shift+M');
  await expect(lab.cards.getByRole('heading')).toHaveText(['Load', 'Tidy']);
  await lab.setLevel(5);
  await expect(lab.card('Tidy').locator('.muse-Code')).toHaveText('df = df.dropna()');
  await lab.notebook.locator('.jp-CodeCell .jp-InputPrompt').last().click();
  await expect(lab.card('Tidy')).toHaveAttribute('aria-current', 'true');
  await expect(lab.card('Load')).toHaveAttribute('aria-current', 'false');
  expect(await lab.state()).toMatchObject({ cells: before.cells, dirty: before.dirty });
  expect(lab.read('theirs.ipynb')).toBe(onDisk);
  expect(fs.existsSync(lab.file('theirs.muse'))).toBe(false);
});

test('a run leaves the cursor alone, and outlasts a switch of notebooks', async ({
  modelLab: lab,
  provider,
  page
}) => {
  const release: ((reply: ScriptReply) => void)[] = [];
  const held = () => new Promise<ScriptReply>(resolve => release.push(resolve));
  provider.script = inTurn(held(), held(), { text: 'All done.' });
  const filler = code('# filler\n'.repeat(60));
  lab.writeNotebook('mine.ipynb', { cells: [code('a = 1'), filler, code('# start'), filler] });
  lab.writeNotebook('other.ipynb');
  await lab.open('mine.ipynb');
  await startRequest(lab);

  const mine = lab.notebook.locator('.jp-Cell', { hasText: '# start' });
  await expect(lab.panel.locator('.muse-Activity')).toContainText('Thinking');
  await mine.scrollIntoViewIfNeeded();
  await mine.locator('.cm-content').click();
  await page.keyboard.type(' one three');
  for (let left = 0; left < 6; left++) await page.keyboard.press('ArrowLeft');
  const { y } = (await mine.boundingBox())!;
  const above = { title: 'Print', source: 'print("line\\n" * 30)', after: 'cell-0' };
  release[0]({ calls: [{ name: 'add_cell', input: above }] });
  await expect
    .poll(async () => (await lab.state()).cells.some(cell => cell.outputs?.length))
    .toBe(true);
  await page.keyboard.type(' two');
  await expect(mine.locator('.cm-content')).toHaveText('# start one two three');
  expect(await lab.state()).toMatchObject({ mode: 'edit', activeId: 'cell-2' });
  expect(Math.abs((await mine.boundingBox())!.y - y)).toBeLessThan(5);

  await lab.command('docmanager:open', { path: `${lab.folder}/other.ipynb` });
  await expect(lab.button('Start')).toBeVisible();
  release[1]({ calls: [addCell('Add up', 'print(40 + 2, "in all")')] });
  await expect(() => expect(lab.read('mine.ipynb')).toContain('42 in all')).toPass({
    timeout: 30_000
  });
  expect((await lab.state()).cells).toHaveLength(1);
  await page.getByRole('tab', { name: 'mine.ipynb' }).click();
  await lab.finished();
});

test('Stop interrupts the cell that is running', async ({ modelLab: lab, provider }) => {
  const source = 'import time\nprint("slept", 0, flush=True)\ntime.sleep(600)';
  provider.script = inTurn({ calls: [addCell('Wait a long time', source)] });
  lab.writeNotebook('mine.ipynb', { cells: [code('a = 1')] });
  await lab.open('mine.ipynb');
  await startRequest(lab);
  const cell = lab.notebook.locator('.jp-CodeCell', { hasText: 'slept 0' });
  await expect(cell.locator('.jp-InputPrompt')).toHaveText('[*]:');
  await expect(lab.panel.locator('.muse-Activity')).toContainText(/Wait a long time\d+ s/);
  await lab.button('Stop').click();
  await expect(lab.status).toHaveText('Stopped');
  await expect(cell).toContainText('KeyboardInterrupt');
  await expect(lab.button('Resume')).toBeVisible();
});

test('markup from a model or an output runs and loads nothing', async ({
  modelLab: lab,
  provider,
  page
}) => {
  const fetched: string[] = [];
  const remote = createServer((request, response) =>
    response.end(String(fetched.push(request.url!)))
  );
  await once(remote.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(remote.address() as AddressInfo).port}`;
  const markup = `<img src="${url}/tag" onerror="window.ran=1"><script>window.ran=1</script> ![x](${url}/markdown.png)`;
  const source = `from IPython.display import HTML, Javascript, Markdown
text = ${JSON.stringify(markup)}
display(HTML(text), Markdown(text), Javascript("window.ran=1"))
print("shown", 1)`;
  provider.script = inTurn(
    {
      text: markup,
      calls: [
        addCell(markup, source),
        { name: 'add_cell', input: { title: 'Note', type: 'markdown', source: markup } }
      ]
    },
    { text: `${markup} The end.` }
  );
  try {
    lab.writeNotebook('mine.ipynb', { cells: [code('a = 1')] });
    await lab.open('mine.ipynb');
    await startRequest(lab);
    await lab.finished();
    await lab.setLevel(5);
    await expect(lab.panel.getByRole('log')).toContainText('The end.');
    await lab.panel.locator('.muse-Cell').last().scrollIntoViewIfNeeded();
    await expect(lab.panel.locator('.muse-Output', { hasText: 'shown 1' })).toBeAttached();
    await expect(page.locator(`img[src^="${url}"]`)).toHaveCount(0);
    expect(await page.evaluate(() => 'ran' in window)).toBe(false);
    // This one shows that the page could have reached the server.
    await page.evaluate(url => fetch(`${url}/control`, { mode: 'no-cors' }).then(() => null), url);
    expect(fetched).toEqual(['/control']);
  } finally {
    remote.close();
    remote.closeAllConnections();
  }
});
