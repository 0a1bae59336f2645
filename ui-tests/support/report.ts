// The exported report, opened from a file as its reader would.
import { pathToFileURL } from 'node:url';
import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Page, test } from '@playwright/test';

/** Opens what `start` downloads on a phone's width, and tries its slider and its policy. */
export async function openExported(lab: Page, start: () => Promise<unknown>) {
  const [download] = await Promise.all([lab.waitForEvent('download'), start()]);
  const file = test.info().outputPath(download.suggestedFilename());
  await download.saveAs(file);
  const page = await lab.context().newPage();
  const faults: string[] = [];
  page.on('console', message => faults.push(message.text()));
  page.on('request', request => /^(file|data):/.test(request.url()) || faults.push(request.url()));
  await page.setViewportSize({ width: 360, height: 700 });
  await page.goto(pathToFileURL(file).href);

  const slider = page.getByRole('slider', { name: 'Level of detail' });
  const parts = ['.card h3', '.card .l2', '.steps', '.details', '.source'];
  for (const level of [1, 2, 3, 4, 5]) {
    await slider.press(level === 1 ? 'Home' : 'ArrowRight');
    await expect(slider).toHaveAttribute('aria-valuetext', new RegExp(`^L${level} `));
    await expect(page.locator(parts[level - 1]).first()).toBeVisible();
    if (level < 5) await expect(page.locator(parts[level]).first()).toBeHidden();
  }
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  expect(faults).toEqual([]);
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
  }
  const injected = await page.evaluate(() => {
    document.body.append(Object.assign(document.createElement('script'), { text: 'var ran' }));
    return 'ran' in window;
  });
  expect(injected).toBe(false);
  return page;
}
