// The README's screenshot: the example, finished and verified.
import path from 'node:path';
import { setWidth, SHOTS } from './support/audit';
import { expect, test } from './support/fixtures';
import { Lab, RUN } from './support/lab';

test("the README's screenshot", async ({ page, lab: { server } }) => {
  const lab = new Lab(page, server, 'analyses');
  await page.setViewportSize({ width: 1440, height: 960 });
  await lab.open();
  await lab.button('Try the example').click();
  await expect(lab.panel.locator('.muse-Files')).toBeVisible();
  await lab.button('Start').click();
  await lab.finished();
  await lab.button('Verify everything').click();
  await lab.button('Allow').click();
  await expect(lab.chat.locator('.muse-Tally')).toHaveText(/^Passed: \d+$/, RUN);
  await lab.panel.getByRole('button', { name: /^Chat/ }).click();
  await lab.command('application:toggle-left-area');
  await setWidth(page, 600);

  await lab.setLevel(1);
  const card = lab.card('Exploratory Data Analysis');
  await card.getByRole('button', { name: 'More detail' }).click();
  await card
    .getByRole('button', { name: /^Plot: / })
    .last()
    .click();
  await expect(card).toHaveAttribute('aria-current', 'true');
  await lab.notebook.locator('.jp-Cell.jp-mod-active').evaluate(cell => cell.scrollIntoView());
  await lab.panel.locator('.muse-Scroll').evaluate(cards => cards.scrollTo(0, 0));
  await page.mouse.move(0, 0);
  await expect(lab.notebook.locator('.jp-OutputArea img').first()).toBeVisible();
  expect(await page.locator('body').innerText()).not.toContain(server.root);
  await page.screenshot({ path: path.join(SHOTS!, 'muse.png') });
});
