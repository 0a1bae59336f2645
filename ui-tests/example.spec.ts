// What `npm start` opens.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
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
