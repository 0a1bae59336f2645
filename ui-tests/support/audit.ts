// Checks the panel as it stands: axe's rules for WCAG 2.1 AA, and that nothing is cut off at the side.
import fs from 'node:fs';
import path from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import { expect, test, type Page } from '@playwright/test';
import { runPython } from './server';

/** With this folder set, each state is checked in every theme and width, and gets a picture there. */
export const SHOTS = process.env.MUSE_SHOTS;
const THEMES = ['light', 'dark', 'dark-high-contrast'];
const WIDTHS = [250, 600];
const APP = '#muse-panel .muse-App';
const INNER_BOXES = `${APP} :is(.muse-Code, .muse-Output, .muse-Markdown, .muse-HandOff, .muse-Columns)`;
const WCAG = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'];
const CONTRAST = 'color-contrast';

const SIDE_BY_SIDE = `import sys
from PIL import Image
parts = [Image.open(name) for name in sys.argv[2:]]
sheet = Image.new("RGB", (sum(part.width + 8 for part in parts), parts[0].height), "gray")
for at, part in enumerate(parts):
    sheet.paste(part, (sum(earlier.width + 8 for earlier in parts[:at]), 0))
sheet.save(sys.argv[1])`;

/** Swaps JupyterLab's own style sheets, since its command covers the page for a second. */
function setTheme(page: Page, theme: string) {
  return page.evaluate(async theme => {
    const sheets = [...document.querySelectorAll<HTMLLinkElement>('link[href*="/theme-"]')];
    const href = sheets[0].href.replace(/theme-[\w-]+-extension/, `theme-${theme}-extension`);
    if (!sheets.some(sheet => sheet.href === href)) {
      const sheet = Object.assign(document.createElement('link'), { rel: 'stylesheet', href });
      sheets.at(-1)!.after(sheet);
      await new Promise(loaded => (sheet.onload = loaded));
    }
    for (const sheet of sheets) sheet.media = sheet.href === href ? 'all' : 'not all';
    document.documentElement.style.colorScheme = theme === 'light' ? 'light' : 'dark';
    document.body.dataset.jpThemeLight = String(theme === 'light');
  }, theme);
}

/** Drags the side bar's edge, and gives the width that it had. */
export function setWidth(page: Page, width: number) {
  return page.evaluate(async width => {
    const panel = [...(window as any).jupyterapp.shell.widgets('right')].find(
      ({ id }) => id === 'muse-panel'
    );
    const before = panel.node.offsetWidth;
    let side = panel;
    while (side.parent.id !== 'jp-main-split-panel') side = side.parent;
    const split = side.parent;
    const handle = split.widgets.indexOf(side) - 1;
    split.layout.moveHandle(handle, split.handles[handle].offsetLeft + before - width);
    await new Promise(requestAnimationFrame);
    return before as number;
  }, width);
}

/** What reaches past the panel's side, or past that of its card, and cannot be scrolled to. */
function cutOff(page: Page) {
  return page.locator(APP).evaluate(app => {
    const boxes = [
      app,
      ...app.querySelectorAll('.muse-Scroll, .muse-Chat-log, article, section, form')
    ];
    const excess = (box: Element) => box.scrollWidth - box.clientWidth;
    // What is in a closed fold has its old width until it has been measured once.
    boxes.forEach(excess);
    return boxes
      .filter(box => excess(box) > 1 && !box.matches('.muse-Markdown *'))
      .map(box => `${box.className} is ${excess(box)} px too wide`);
  });
}

async function violations(page: Page) {
  // JupyterLab's body has no height, so axe would take all text for clipped and skip its contrast.
  await page.evaluate(() => void (document.body.style.height = '100vh'));
  const axe = async () => {
    // Sending axe to the page takes longer than running it.
    const axeSource = (await page.evaluate(() => 'axe' in window)) ? ';' : undefined;
    return new AxeBuilder({ page, axeSource })
      .setLegacyMode()
      .options({ resultTypes: ['violations'], preload: false, iframes: false })
      .include(APP);
  };
  const others = await (await axe()).withTags(WCAG).disableRules(CONTRAST).analyze();
  // axe gives up on contrast if a scrolling box is half scrolled out of another one.
  const style = await page.addStyleTag({
    content: `${INNER_BOXES} { overflow: hidden !important }`
  });
  const contrast = await (await axe()).withRules(CONTRAST).analyze();
  await style.evaluate(node => node.remove());
  expect(contrast.passes[0]?.nodes[0].html, 'axe measured the text').toMatch(
    /^<(?!input|textarea|select)/
  );
  return [...others.violations, ...contrast.violations].flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 150)} ${failureSummary}`)
  );
}

/** Without MUSE_SHOTS, a state is checked at 250 px in the one theme that its name draws. */
export async function audit({ page }: { page: Page }, state: string) {
  const drawn = THEMES[Buffer.from(state).reduce((sum, byte) => sum + byte) % THEMES.length];
  const [widths, themes] = SHOTS ? [WIDTHS, THEMES] : [[WIDTHS[0]], [drawn]];
  if (SHOTS) test.setTimeout(test.info().timeout + 30_000);
  const pictures: string[] = [];
  let original;
  for (const width of widths) {
    const before = await setWidth(page, width);
    original ??= before;
    await expect(page.locator('#muse-panel')).toHaveJSProperty('offsetWidth', width);
    if (SHOTS) {
      const focused = page.locator(`${APP} .muse-Scroll :focus`);
      await focused.evaluateAll(([node]) => node?.scrollIntoView({ block: 'center' }));
    }
    for (const theme of themes) {
      await setTheme(page, theme);
      const faults = [...(await cutOff(page)), ...(await violations(page))];
      expect.soft(faults, `${state}, at ${width} px in ${theme}`).toEqual([]);
      if (!SHOTS) continue;
      pictures.push(test.info().outputPath(`${state}-${width}-${theme}.png`));
      await page.screenshot({
        path: pictures.at(-1),
        clip: (await page.locator(APP).boundingBox())!
      });
    }
  }
  await setTheme(page, THEMES[0]);
  await setWidth(page, original!);
  if (!SHOTS) return;
  fs.mkdirSync(SHOTS, { recursive: true });
  runPython('-c', SIDE_BY_SIDE, path.join(SHOTS, `${state}.png`), ...pictures);
}

/** For a state that is made of parts which other states have: it is checked only for its picture. */
export async function picture(lab: { page: Page }, state: string) {
  if (SHOTS) await audit(lab, state);
}
