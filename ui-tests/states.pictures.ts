// The states of the panel that no test passes through.
import fs from 'node:fs';
import path from 'node:path';
import type { Script } from '../tests/support/provider-server';
import { addCell } from '../tests/support/scripted-analysis';
import { audit, SHOTS } from './support/audit';
import { expect, test } from './support/fixtures';
import { code, Lab, markdown } from './support/lab';
import { fromMenu } from './support/pointer';
import { openExported } from './support/report';
import { checkout, startLab, writeJson } from './support/server';

const show = (lab: Lab, name: string) =>
  lab.command('docmanager:open', { path: `${lab.folder}/${name}` });

async function closeNotebook(lab: Lab) {
  await lab.command('docmanager:save');
  await lab.command('application:close');
  await expect(lab.notebook).toHaveCount(0);
}

test("the built-in analyst's questions and refusals", async ({ lab }) => {
  const table = (columns: string[], cell: (row: number, column: number) => unknown, rows = 60) =>
    [
      columns,
      ...Array.from({ length: rows }, (_, row) => columns.map((_, at) => cell(row, at)))
    ].join('\n');
  const names = (count: number) => Array.from({ length: count }, (_, at) => `measure_${at + 1}`);
  const number = (row: number, at: number) => (row * row * (at + 3)) % 47;
  const cases = {
    'question-target-buttons': table(['visits', 'price', 'revenue'], number),
    'question-target-list': table(names(12), number),
    'question-dates': table(['day', 'revenue'], (row, at) =>
      at ? number(row, at) : `0${1 + ((row * 5) % 9)}/0${1 + (row % 7)}/2024`
    ),
    'limit-columns': table(names(20_001), number, 2)
  };
  await lab.open();
  for (const [state, text] of Object.entries(cases)) {
    fs.writeFileSync(lab.file(`${state}.csv`), text);
    lab.writeNotebook(`${state}.ipynb`, { inputs: [`${state}.csv`], goal: 'What comes next?' });
    await show(lab, `${state}.ipynb`);
    await expect(lab.panel.locator('.muse-Files')).toContainText(state);
    await lab.button('Start').click();
    await expect(lab.panel).toContainText(state.startsWith('limit') ? '20,000' : 'A question');
    await audit(lab, state);
  }
});

test('columns in doubt, and a run that is slow to load', async ({ lab, page }) => {
  const day = (count: number) => new Date(Date.UTC(2024, 0, count)).toISOString().slice(0, 10);
  const rows = Array.from({ length: 300 }, (_, row) => {
    const [opened, seats] = [(row * 37) % 300, 1 + ((row * 11) % 40)];
    const revenue = 100 * seats + ((row * row * 53) % 1500);
    const commission = Math.round(revenue / 10) + ((row * 29) % 90);
    return [day(opened), day(opened + 5 + (row % 30)), seats, commission, revenue];
  });
  const table = ['opened,invoiced,seats,commission,revenue', ...rows];
  fs.writeFileSync(lab.file('deals.csv'), table.join('\n'));
  lab.writeNotebook('deals.ipynb', {
    inputs: ['deals.csv'],
    goal: 'Predict the revenue of a deal'
  });
  await lab.open('deals.ipynb');
  await lab.button('Start').click();
  await lab.finished();
  await expect(lab.panel).toContainText('Would you know these when you predict?');
  await audit(lab, 'setup-doubts');
  await lab.button('Change').click();
  await lab.panel.locator('[data-doubtful=true] input').first().focus();
  await audit(lab, 'setup-change-doubts');

  await closeNotebook(lab);
  let release = () => {};
  const released = new Promise<void>(resolve => (release = resolve));
  await page.route(/muse\/run\/trace/, route => released.then(() => route.continue()));
  await show(lab, 'deals.ipynb');
  await expect(lab.panel).toContainText('Reading the notebook');
  await audit(lab, 'loading');
  release();
  await lab.finished();
});

test("a person's models, notes and plots, and a renderer that fails", async ({ lab, page }) => {
  const notebook = JSON.parse(fs.readFileSync(`${checkout}/examples/house-prices.ipynb`, 'utf8'));
  const more = [
    markdown('## Other models'),
    code(`from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor
for other in (DecisionTreeRegressor(max_depth=2), RandomForestRegressor(10, random_state=0)):
    print(other.fit(X_train, y_train).score(X_test, y_test))`),
    markdown('## A last look'),
    code(`%config InlineBackend.figure_formats = ["svg"]
homes.drop_duplicates()
homes.plot.scatter("area_m2", "price");`)
  ];
  notebook.cells.push(...more.map((cell, at) => ({ id: `more-${at}`, metadata: {}, ...cell })));
  writeJson(lab.file('houses.ipynb'), notebook);
  await lab.open('houses.ipynb');
  await expect(lab.card('Score')).toBeVisible();
  await lab.command('notebook:run-all-cells');
  await lab.panel.getByText('Compare 3 models').click();
  await audit(lab, 'notebook-models');
  await lab.setLevel(4);
  await lab.card('A last look').getByRole('button', { name: 'Why this warning?' }).focus();
  await expect(lab.card('A last look').getByRole('img', { name: /^Plot/ })).toBeVisible();
  await audit(lab, 'notes-level-4');

  const report = await openExported(page, () => lab.command('muse:export-report'));
  const plot = report.getByRole('img', { name: /^Plot/ });
  expect(await plot.evaluate((image: HTMLImageElement) => image.naturalWidth)).toBeGreaterThan(0);
  await report.setViewportSize({ width: 900, height: 700 });
  await report.getByRole('slider').fill('2');
  await report.evaluate(() => scrollTo(0, 0));
  await report.screenshot({ path: path.join(SHOTS!, 'page-report.png'), fullPage: true });
  await report.close();
  await expect(page.locator('.Toastify__toast')).toHaveCount(0);

  await lab.setLevel(2);
  await lab.card('Other models').getByRole('heading').getByRole('link').click();
  await lab.notebook.locator('.cm-line', { hasText: 'print(other' }).click();
  await page.keyboard.type(' # (');
  await expect(lab.panel).toContainText('A cell has been edited');
  await lab.panel.getByRole('link', { name: /^A cell has been edited/ }).focus();
  await audit(lab, 'notebook-edited');

  // As another extension's renderer might.
  await page.evaluate(() => {
    const createRenderer = () => {
      throw new Error('The renderer is not installed');
    };
    const { rendermime } = (window as any).jupyterapp.shell.currentWidget.content;
    rendermime.addFactory({ safe: true, mimeTypes: ['text/markdown'], createRenderer }, 0);
  });
  await lab.setLevel(5);
  await expect(lab.panel.getByRole('alert')).toContainText('not installed');
  await audit(lab, 'drawing-fault');
  await lab.setLevel(2);
  await lab.button('Try again').press('Enter');
  await expect(lab.card('Score')).toBeVisible();
});

test('a damaged key', async ({ lab }) => {
  const file = path.join(lab.server.root, '../data/muse-keys/gemini/credentials.json');
  writeJson(file, 'damaged');
  await lab.open();
  await lab.command('muse:set-up-model');
  await expect(lab.panel)
    .toContainText('cannot be read')
    .finally(() => fs.rmSync(file));
  await audit(lab, 'setup-damaged-key');
});

test('a run that pauses, stops, costs too much and loses its notebook', async ({
  modelLab: lab,
  provider
}) => {
  const settings = 'lab/api/settings/jupyterlab-muse:plugin';
  await lab.server.api(settings, 'PUT', { raw: '{"tokenBudget": 25000}' });
  const waits = 'import os, time\nwhile not os.path.exists("go"): time.sleep(0.05)';
  const replies: ReturnType<Script>[] = [
    { text: 'I will add up the sales first.', calls: [addCell('Add up the sales', waits)] },
    { fault: 'silent' },
    { thinking: 'Let me see. '.repeat(9000), calls: [addCell('Count them', 'print(2)')] }
  ];
  provider.script = ({ schema }) =>
    schema ? { json: { summary: '', findings: [], steps: [] } } : replies.shift()!;
  fs.mkdirSync(lab.file('skills/house-style'), { recursive: true });
  fs.writeFileSync(
    lab.file('skills/house-style/SKILL.md'),
    '---\nname: house-style\ndescription: How we report.\n---\nGive money in euros.'
  );
  lab.writeNotebook('sales.ipynb', { cells: [markdown('## Sales'), code('sales = [1, 2]')] });
  await lab.open('sales.ipynb');
  await lab.server.api(settings, 'PUT', { raw: '{}' });
  await lab.command('muse:write-goal');
  await lab.panel.getByRole('textbox', { name: 'Goal' }).fill('Add up the sales of each store');
  await expect(lab.panel.getByRole('combobox')).toHaveValue(/^anthropic/);
  await audit(lab, 'start-request-with-model');
  await lab.button('Start').click();
  await lab.button('Continue').click();
  await lab.panel.getByText('Read them').click();
  await audit(lab, 'question-skills');
  await lab.button('Use them').click();
  await expect(lab.panel.locator('.muse-Activity')).toContainText('Add up the sales');
  await lab.box.fill('Leave out returns');
  await audit(lab, 'run-working-with-message');
  await lab.box.fill('');
  await lab.command('muse:write-goal');
  await audit(lab, 'start-blocked');
  await lab.button('Cancel').click();
  await lab.button('Pause').click();
  await audit(lab, 'run-pausing');
  fs.writeFileSync(lab.file('go'), '');
  await expect(lab.status).toHaveText('Paused');
  await audit(lab, 'run-paused');
  await lab.button('Resume').click();
  await expect(lab.panel).toContainText('This reply will not be finished');
  await audit(lab, 'run-streaming');
  await lab.button('Stop').click();
  await expect(lab.status).toHaveText('Stopped');
  await audit(lab, 'run-stopped');
  await lab.button('Resume').click();
  await expect(lab.button(/^Go on for/)).toBeVisible();
  await audit(lab, 'question-budget');

  await closeNotebook(lab);
  fs.copyFileSync(lab.file('sales.ipynb'), lab.file('copy.ipynb'));
  await show(lab, 'copy.ipynb');
  await expect(lab.panel).toContainText('This is a copy');
  await audit(lab, 'run-copy');
  await closeNotebook(lab);
  fs.renameSync(lab.file('sales.muse'), lab.file('elsewhere'));
  await show(lab, 'sales.ipynb');
  await expect(lab.panel).toContainText('is not beside the notebook');
  await audit(lab, 'run-folder-missing');
});

test("verdicts that are in doubt, inconclusive or a colleague's", async ({ lab }) => {
  const notebook = JSON.parse(fs.readFileSync(`${checkout}/examples/house-prices.ipynb`, 'utf8'));
  notebook.cells.push({
    id: 'claim',
    metadata: {},
    ...markdown('The precision of last year was 0.83.')
  });
  writeJson(lab.file('houses.ipynb'), notebook);
  await lab.open('houses.ipynb');
  await expect(lab.card('Score')).toBeVisible();
  await lab.command('notebook:run-all-cells');
  const output = lab.notebook.locator('.jp-OutputArea-output', { hasText: 'R² on the test' });
  await fromMenu('Help Me Verify', output, /0\.\d+/);
  await expect(lab.plans.first()).toBeVisible();
  await audit(lab, 'verify-plans');
  await lab.plans.first().click();
  await expect(lab.chat.getByRole('region', { name: /^Matches, but/ })).toBeVisible();
  await audit(lab, 'verdict-doubted');
  await lab.chat.getByText('Check it another way').click();
  await lab.chat.locator('.muse-Plans > button').last().click();
  await expect(lab.chat.locator('.muse-Exchange').nth(1)).toHaveAttribute('data-status', 'done');
  await lab.button('Enlarge').click();
  await audit(lab, 'verify-evidence-enlarged');
  await lab.button('Show cards').click();
  await fromMenu('Help Me Verify', lab.notebook.getByText('The precision of last').last(), /0\.83/);
  await lab.plans.first().click();
  await lab.page.addLocatorHandler(lab.button('Allow'), button => button.click());
  await expect(lab.chat.locator('.muse-Exchange').nth(2)).toHaveAttribute('data-status', 'done');
  await audit(lab, 'verdict-inconclusive');

  const trace = 'houses.checks.muse/trace.jsonl';
  await expect.poll(() => lab.read(trace).split('exchange-ended').length).toBe(4);
  await closeNotebook(lab);
  fs.writeFileSync(lab.file(trace), lab.read(trace).replace(/,"seal":"[^"]+"/g, ''));
  await show(lab, 'houses.ipynb');
  await expect(lab.chat).toContainText('This check came with the notebook');
  await audit(lab, 'verdict-colleague');
});

test("an organisation's set-up, and too long a notebook", async ({ page, provider }) => {
  const config = test.info().outputPath('config');
  const address = provider.env.MUSE_ANTHROPIC_BASE_URL;
  writeJson(path.join(config, 'jupyter_server_config.json'), {
    MUSE: {
      providers: { anthropic: { endpoint: address }, gemini: { endpoint: address } },
      hub_service: address,
      allowed_models: ['claude-*', 'gemini-*-flash'],
      required_approvals: ['serious-warning'],
      snapshot_memory_mb: 2000
    }
  });
  const server = await startLab({ JUPYTER_CONFIG_DIR: config, JUPYTERHUB_API_TOKEN: 'a-token' });
  try {
    const lab = new Lab(page, server);
    await lab.open();
    await expect(lab.panel).toContainText('Your administrator requires');
    await audit(lab, 'start-administered');
    await lab.command('muse:set-up-model');
    await expect(lab.panel).toContainText('kept by JupyterHub');
    await audit(lab, 'setup-hub-key');
    await lab.button('Done').click();
    lab.writeNotebook('long.ipynb', { cells: Array(5001).fill({ cell_type: 'raw', source: 'a' }) });
    await show(lab, 'long.ipynb');
    await expect(lab.panel.getByRole('alert')).toContainText('5,001 cells');
    await audit(lab, 'limit-cells');
  } finally {
    await page.close();
    await server.stop();
  }
});

test('work that fails, and what is outside the panel', async ({
  modelLab: lab,
  provider,
  page
}) => {
  const whole = (name: string) => page.screenshot({ path: path.join(SHOTS!, `${name}.png`) });
  await lab.open();
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([''], 'sales.csv'));
    return transfer;
  });
  await whole('page-launcher');
  await lab.panel.locator('.muse-App').dispatchEvent('dragover', { dataTransfer });
  await whole('page-dropping');
  await lab.panel.locator('.muse-App').dispatchEvent('dragleave');

  const notebook = JSON.parse(fs.readFileSync(`${checkout}/examples/house-prices.ipynb`, 'utf8'));
  notebook.cells.push({
    id: 'last',
    metadata: {},
    ...code('assert X.shape[1] == 4, "Four inputs"')
  });
  writeJson(lab.file('houses.ipynb'), notebook);
  await show(lab, 'houses.ipynb');
  await lab.kernelIdle();
  await expect(lab.card('Score')).toBeVisible();
  await lab.command('notebook:run-all-cells');
  await lab.panel.locator('.muse-Badge', { hasText: 'serious' }).click();
  await lab.panel.locator('.muse-Warning').getByRole('button', { name: 'Revise' }).click();
  const revision = lab.panel.getByRole('region', { name: 'Revision' });
  await revision.getByRole('button', { name: 'Preview' }).first().click();
  await expect(revision).toContainText('Four inputs');
  await audit(lab, 'revise-preview-failed');
  await revision.getByRole('button', { name: 'Apply' }).first().click();
  await expect(revision).toHaveAttribute('data-status', /failed|stopped/);
  await audit(lab, 'revise-failed');

  provider.script = ({ schema, turns }) =>
    schema
      ? { json: { summary: '', findings: [], steps: [] } }
      : turns.length === 1
        ? { calls: [addCell('Count the garages', 'homes["garage"].sum()')] }
        : { text: 'The data says nothing about garages.' };
  await lab.command('muse:write-goal');
  await lab.panel.getByRole('textbox', { name: 'Goal' }).fill('How many homes have a garage?');
  await lab.button('Start').click();
  await lab.button('Continue').click();
  await page.getByRole('tab', { name: 'MUSE' }).click();
  await expect(page.locator('.Toastify__toast')).toBeInViewport({ ratio: 1 });
  await whole('page-notification');
  await page.locator('.Toastify__toast').getByRole('button', { name: 'Show' }).click();
  await expect(lab.status).toContainText('1 stage failed');
  await audit(lab, 'run-finished-with-failure');
});

test('a question that needs no model', async ({ modelLab: lab, provider }) => {
  const end = (stage: string, summary: string, unneeded?: boolean) => ({
    name: 'complete_stage',
    input: { stage, summary, findings: [], unneeded }
  });
  const report = (name: string, markdown = 'Fine.') => ({
    name: 'write_report',
    input: { name: `${name}_report.md`, markdown }
  });
  const answer = 'Monthly subscribers cancel more often.';
  const plot = `import matplotlib.pyplot as plt
df.cancelled.eq("Yes").groupby(df.plan).mean().plot.barh()
plt.savefig(RUN_DIR / "eda_plans.png")`;
  const turns = [
    [addCell('Read the file', 'import pandas as pd\ndf = pd.read_csv("subscribers.csv")')],
    [
      ...[report('objective_dataset'), end('objective', 'The question is about the plans.')],
      ...[report('data_issue'), end('issues', 'Nothing needs mending.')],
      addCell('Save the rows', 'df.to_csv(RUN_DIR / "data_cleaned.csv", index=False)'),
      ...[report('data_cleaning'), end('cleaning', 'All rows were kept.')],
      addCell('Compare the plans', plot)
    ],
    [
      ...[report('eda'), end('eda', answer)],
      ...['features', 'modeling'].map(stage => end(stage, 'The question needs no model.', true)),
      ...[report('final', answer), end('report', answer)]
    ]
  ];
  provider.script = ({ schema }) =>
    schema
      ? { json: { summary: '', findings: [], steps: [], faults: [] } }
      : turns.length > 0
        ? { calls: turns.shift() }
        : { text: answer };
  lab.writeExampleData();
  lab.writeNotebook('plans.ipynb', { inputs: ['subscribers.csv'], goal: 'Do the plans differ?' });
  await lab.open('plans.ipynb');
  await lab.button('Start').click();
  await lab.button('Continue').click();
  await lab.finished();
  await audit(lab, 'run-no-model');
  await lab.card('Final Report').scrollIntoViewIfNeeded();
  await audit(lab, 'cards-unneeded');
});
