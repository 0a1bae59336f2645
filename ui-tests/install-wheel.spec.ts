// The wheel, in Notebook 7 with collaboration and no Node. The kernel is in another environment,
// which has no MUSE, and the oldest ipykernel and analysis libraries that MUSE allows.
import fs from 'node:fs';
import { STAGES } from '../src/trace/stages';
import { scriptedAnalysis } from '../tests/support/scripted-analysis';
import { expect, test } from './support/fixtures';
import { expectSkills, INSTALLING_MS, Site } from './support/installing';
import { code, GOAL, markdown, RUN } from './support/lab';
import { NotebookPage } from './support/notebook-page';
import { fromMenu } from './support/pointer';
import { SALES_CELLS, writeSales } from './support/sales';
import { checkout, startLab, toolOf, type LabServer } from './support/server';

let site: Site;
let project: string;
let environment: string;
let server: LabServer;

const withoutNode = () => ({ PATH: toolOf(environment, ''), JUPYTER_PATH: undefined });
const muse = (...args: string[]) => [toolOf(environment, 'jupyter'), 'muse', ...args];
const built = (ending: string) =>
  site.path(
    'dist',
    fs.readdirSync(site.path('dist')).find(name => name.endsWith(ending))!
  );

test.beforeAll(async () => {
  test.setTimeout(INSTALLING_MS);
  site = new Site();
  environment = await site.environment('server');
  const kernel = await site.environment('kernel');
  project = site.copyProject('project');
  fs.symlinkSync(`${checkout}/node_modules`, `${project}/node_modules`, 'junction');
  await site.uv(['build', '--sdist', '--out-dir=dist', project]);
  await site.uv(['build', '--wheel', '--out-dir=dist', built('.tar.gz')], { env: withoutNode() });
  await site.install(environment, built('.whl'), 'notebook>=7,<8', 'jupyter-collaboration');
  const own = await site.requirements(environment);
  await site.installOldest(kernel, [
    ...own.filter(name => name.startsWith('ipykernel')),
    ...(await site.requirements(environment, 'analysis'))
  ]);
  const env = { ...withoutNode(), JUPYTER_PATH: site.kernelIn(kernel) };
  server = await startLab(env, { environment, app: 'notebook' });
});
test.afterEach(async ({ context }) => {
  for (const page of context.pages()) await page.close();
  await server.stopKernels();
});
test.afterAll(async () => {
  await server?.stop();
  site.remove();
});

test('a build without Node, and the command line without it, say what is missing', async () => {
  const env = withoutNode();
  await expect(site.uv(['build', '--wheel', project], { env })).rejects.toThrow(
    /Building MUSE needs Node\.js [\d.]+ or newer, and none is on the PATH/
  );
  expect(await site.attempt(muse('check', 'any.ipynb'), { env })).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/^jupyter muse needs Node\.js .* none is on the PATH.*\n$/)
  });
});

test('the command line has its skills, and names the libraries that it lacks', async ({
  provider
}) => {
  fs.writeFileSync(site.path('sales.csv'), 'price,sold\n1,2\n3,4\n');
  const run = muse('run', 'sales.csv', '--goal', 'Predict sold');
  const builtIn = await site.attempt([...run, '--out', 'built-in']);
  expect(builtIn.stderr).toContain('pip install pandas scikit-learn matplotlib');
  expect(builtIn.status).toBe(2);

  const analysis = scriptedAnalysis('sold');
  provider.script = request => (request.turns.length > 1 ? { stop: 'refusal' } : analysis(request));
  provider.requests.length = provider.violations.length = 0;
  await site.attempt([...run, '--out', 'model'], { env: provider.env });
  expectSkills(provider);
  const inspected = provider.requests.at(-1)!.turns.at(-1)!.results[1];
  expect(inspected.text).toMatch(/pip install pandas/);
});

test('the wheel has the example', async ({ page, context }) => {
  const list = new NotebookPage(page, server);
  await list.goto();
  await list.showPanel();
  const opening = context.waitForEvent('page');
  await list.button('Try the example').click();
  const lab = new NotebookPage(await opening, server, list.folder);
  await expect(lab.notebook).toContainText('The data is made up');
  await expect(lab.panel.getByRole('textbox', { name: 'Goal' })).toHaveValue(GOAL);
  expect(lab.read('muse-example/subscribers.csv')).toContain('S02000');
  await lab.kernelIdle();
});

test('a goal from the file list is run and verified, and the server keeps the notebook', async ({
  page,
  context
}) => {
  test.slow();
  // At the root, where collaboration keeps writing a database of its own.
  const list = new NotebookPage(page, server, '');
  list.writeExampleData();
  await list.goto();
  await fromMenu('Analyse with MUSE', page.getByText('subscribers.csv', { exact: true }));
  await list.panel.getByRole('textbox', { name: 'Goal' }).fill(GOAL);
  const opening = context.waitForEvent('page');
  await list.button('Start').click();
  const lab = new NotebookPage(await opening, server, '');
  await expect(page.getByText('subscribers.ipynb opens in a new tab')).toBeAttached();
  await expect(list.panel.getByRole('alert')).toHaveCount(0);
  await page.close();

  await lab.kernelIdle();
  await expect(lab.panel.getByRole('textbox', { name: 'Goal' })).toHaveValue(GOAL);
  await lab.button('Start').click();

  await test.step('it outlasts a reload, and asks nothing about the file', async () => {
    await expect(lab.status).toHaveText(/^Stage [3-6] of 7/, RUN);
    await lab.page.reload();
    await lab.button('Resume').click();
    await lab.finished();
    await expect(lab.page.locator('.jp-Dialog')).toHaveCount(0);
    await expect(lab.cards.getByRole('heading', { level: 4 })).toHaveText(
      STAGES.map(stage => stage.title)
    );
    await expect(lab.panel.locator('.muse-Badge', { hasText: /serious/i })).toHaveCount(0);
  });

  await test.step('the file on disk is valid, and holds what the page shows', async () => {
    const { cells, collaborative } = await lab.shared();
    expect(collaborative).toBe(true);
    await expect.poll(() => lab.saved('subscribers.ipynb').cells).toEqual(cells);
    expect(new Set(cells.map(cell => cell.source)).size).toBe(cells.length);
    const steps = cells.filter(cell => cell.metadata.muse?.role === 'step');
    expect(steps.filter(cell => !cell.execution_count)).toEqual([]);
    expect(JSON.stringify(steps)).toContain('image/png');
    expect(lab.saved('subscribers.ipynb').metadata.muse.runs).toHaveLength(1);
    await expect(lab.notebook.getByText('[*]:')).toHaveCount(0);
  });

  await test.step('the report is verified, and opens in a tab of its own', async () => {
    await lab.button('Verify everything').click();
    await lab.button('Allow').click();
    await expect(lab.chat.locator('.muse-Tally')).toHaveText(/^Passed: \d+$/, RUN);
    const opening = context.waitForEvent('page');
    await lab.button('Open report').click();
    const report = await opening;
    await expect(report.locator('.jp-MarkdownViewer h1')).toContainText('Final Report');
    await fromMenu('Help Me Verify', report.locator('.jp-MarkdownViewer p').first(), /0\.\d+/);
    await expect(report.getByText('This works only beside the notebook')).toBeVisible();
  });
});

const WHERE = `import importlib.util, ipykernel
print("ipykernel", ipykernel.version_info[0], "MUSE", importlib.util.find_spec("jupyterlab_muse"))`;
/** The next snapshot waits as it forks. */
const LINGERING = `import os, time
def linger():
    open("forking", "w").close()
    while not os.path.exists("interrupted"): time.sleep(0.01)
os.register_at_fork(before=linger)`;

test('ipykernel 6 with no MUSE verifies while busy, interrupts and rewinds', async ({ page }) => {
  const lab = new NotebookPage(page, server);
  const training =
    'import time\nfitted.fit(a[:5], c[:5])\nprint("Training", "began", flush=True)\ntime.sleep(3600)';
  writeSales(lab, [...SALES_CELLS, markdown('## Train more'), code(WHERE), code(training)]);
  await lab.open('sales.ipynb');
  await expect(lab.cards).toHaveCount(3);
  await page.evaluate(
    () => void (window as any).jupyterapp.commands.execute('notebook:run-all-cells')
  );
  await expect(lab.notebook).toContainText('Training began', RUN);
  await expect(lab.notebook).toContainText('ipykernel 6 MUSE None');
  const output = lab.notebook.locator('.jp-OutputArea-output', { hasText: 'Test R²' });
  const score = await output.innerText();

  await test.step('a score passes on the snapshot from before the training', async () => {
    await fromMenu('Help Me Verify', output, /0\.\d+/);
    await lab.plans.first().click();
    await expect(lab.chat.getByRole('region', { name: /^Passed/ })).toBeVisible(RUN);
    await lab.command('notebook:interrupt-kernel');
    await expect(lab.notebook).toContainText('KeyboardInterrupt');
  });

  await test.step('a rewind takes the training back', async () => {
    const again = 'print(f"Test R²: {r2_score(d, fitted.predict(b)):.3f}")';
    expect(await lab.python(again)).not.toBe(score.trim());
    await fromMenu('Rewind to Before This Stage', lab.card('Train more').getByRole('heading'));
    await expect(lab.panel).toContainText('Went back to just before “Train more”.', RUN);
    expect(await lab.python(again)).toBe(score.trim());
  });

  await test.step('an interrupt during a snapshot stops the cell behind it', async () => {
    await lab.python(LINGERING);
    await lab.notebook.locator('.cm-line', { hasText: 'import importlib' }).click();
    await page.keyboard.press('ControlOrMeta+Enter');
    await expect.poll(() => fs.existsSync(lab.file('forking'))).toBe(true);
    await lab.command('notebook:interrupt-kernel');
    fs.writeFileSync(lab.file('interrupted'), '');
    await expect(async () => expect(await lab.python('print("idle")')).toBe('idle')).toPass(RUN);
    await expect(lab.notebook.getByText('[*]:')).toHaveCount(0);
    await expect(lab.notebook).not.toContainText('MUSE None');
  });
});
