// The ways in: what `npm start` opens, the launcher, the example, and a file's menu.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { audit, picture } from './support/audit';
import { expect, test } from './support/fixtures';
import { GOAL } from './support/lab';
import { checkout } from './support/server';

test("the example opens ready to start, and keeps the user's changes", async ({ lab, page }) => {
  const { root, url, token } = lab.server;
  const script = 'import("./examples/prepare.mjs").then(m => m.prepareExample(process.argv[1]))';
  const prepare = () => execFileSync(process.execPath, ['-e', script, root], { cwd: checkout });
  fs.rmSync(path.join(root, '.layouts'), { recursive: true, force: true });
  prepare();
  await page.goto(`${url}lab?token=${token}`);
  await expect(lab.notebook).toContainText('The data is made up');
  await expect(lab.panel.getByRole('textbox', { name: 'Goal' })).toHaveValue(GOAL);
  await expect(lab.panel.locator('.muse-Files li')).toHaveText(['subscribers.csv']);
  await expect(lab.button('Start')).toBeEnabled();

  const data = path.join(root, 'subscribers.csv');
  fs.writeFileSync(data, 'mine');
  prepare();
  expect(fs.readFileSync(data, 'utf8')).toBe('mine');
});

test("the launcher leads to the example, and a file's menu to a notebook of its own", async ({
  lab,
  page
}) => {
  const goal = lab.panel.getByRole('textbox', { name: 'Goal' });
  const files = lab.panel.locator('.muse-Files li');
  const listed = (name: string) => page.locator('.jp-DirListing-item', { hasText: name });
  fs.mkdirSync(lab.file('muse-example'));
  for (const name of ['muse-example/subscribers.csv', 'notes.md', 'north.csv', 'south.csv']) {
    fs.writeFileSync(lab.file(name), '');
  }
  const scripts: Promise<Buffer>[] = [];
  page.on('response', response => {
    if (/jupyterlab-muse\/static\/.*\.js/.test(response.url())) scripts.push(response.body());
  });
  await lab.goto();
  const atStart = Buffer.concat(await Promise.all(scripts)).length;
  page.removeAllListeners('response');
  expect(atStart).toBeGreaterThan(0);
  expect(atStart, 'bytes of JavaScript that load with the page').toBeLessThan(50_000);

  await test.step('by keyboard, and beside a folder of the same name', async () => {
    await page.locator('.jp-LauncherCard', { hasText: 'Analyse Data with MUSE' }).press('Enter');
    await expect(goal).toBeFocused();
    await picture(lab, 'start-empty');
    await page.keyboard.press('Enter');
    await expect(lab.panel.getByRole('alert')).toHaveText('Choose a data file first.');
    await audit(lab, 'start-no-file');
    await lab.button('Try the example').press('Enter');
    await expect(lab.notebook).toContainText('The data is made up');
    await expect(goal).toHaveValue(GOAL);
    await expect(files).toHaveAttribute('title', /muse-example-2\/subscribers\.csv$/);
    await picture(lab, 'start-example');
    expect(lab.read('muse-example-2/subscribers.csv').trim().split('\n')).toHaveLength(2001);
    expect(lab.read('muse-example/subscribers.csv')).toBe('');
  });

  await test.step('only data is offered, and it stays out of the open notebook', async () => {
    const entry = page.getByRole('menuitem', { name: 'Analyse with MUSE' });
    await listed('notes.md').click({ button: 'right' });
    await expect(page.getByRole('menuitem', { name: 'Rename' })).toBeVisible();
    await expect(entry).toBeHidden();
    await page.keyboard.press('Escape');
    await listed('north.csv').click();
    await listed('south.csv').click({ modifiers: ['Shift'] });
    await listed('south.csv').click({ button: 'right' });
    await entry.click();
    await expect(files).toHaveText(['north.csv', 'south.csv']);
    await expect(goal).toBeFocused();
    await expect(lab.panel.getByRole('checkbox', { name: /new notebook/ })).toBeChecked();
    await page.keyboard.type('Predict sales');
    await audit(lab, 'start-two-files');
    await page.keyboard.press('Enter');
    await expect(page.getByRole('tab', { name: 'north.ipynb' })).toBeVisible();
    await expect(lab.status).toHaveText(/Could not go on|Waiting/);
    await picture(lab, 'run-failed-two-files');
    expect(fs.readdirSync(lab.file('muse-example-2')).join()).not.toContain('.muse');
  });
});
