// What a user does with the mouse, by real presses and moves.
import type { Locator } from '@playwright/test';

export async function dragOnto(source: Locator, target: Locator) {
  const { mouse } = source.page();
  await source.hover({ position: { x: 12, y: 9 } });
  await mouse.down();
  const { x, y, width, height } = (await target.boundingBox())!;
  await mouse.move(x + width / 2, y + height / 2, { steps: 8 });
  await mouse.up();
}

/** Selects the first match of a pattern in an element, and gives the middle of it. */
export async function selectText(within: Locator, pattern: RegExp) {
  await within.scrollIntoViewIfNeeded();
  const { left, right, y } = await within.evaluate((root, source) => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const found = new RegExp(source).exec(walker.currentNode.textContent!);
      if (!found) continue;
      const range = new Range();
      range.setStart(walker.currentNode, found.index);
      range.setEnd(walker.currentNode, found.index + found[0].length);
      const { left, right, top, height } = range.getBoundingClientRect();
      return { left, right, y: top + height / 2 };
    }
    throw new Error(`Nothing matches ${source} in: ${root.textContent}`);
  }, pattern.source);
  const { mouse } = within.page();
  // A press on text that is selected already would drag it.
  await within.evaluate(() => getSelection()!.removeAllRanges());
  await mouse.move(left + 1, y);
  await mouse.down();
  await mouse.move(right - 1, y, { steps: 3 });
  await mouse.up();
  return { x: (left + right) / 2, y };
}

/** Right-clicks an element, or the text in it that a pattern selects, and chooses from the menu. */
export async function fromMenu(item: string, target: Locator, pattern?: RegExp) {
  const page = target.page();
  if (pattern) {
    const { x, y } = await selectText(target, pattern);
    await page.mouse.click(x, y, { button: 'right' });
  } else {
    await target.click({ button: 'right' });
  }
  await page.getByRole('menuitem', { name: item }).click();
}
