// Drag and ask: each way of pointing at something, and the answers with and without a model.
import fs from 'node:fs';
import { audit, picture } from './support/audit';
import { expect, test } from './support/fixtures';
import { code } from './support/lab';
import { dragOnto, fromMenu, selectText } from './support/pointer';
import { SALES_CELLS, writeSales } from './support/sales';

test('anything can be dragged into the chat, and is explained with no model', async ({
  lab,
  page
}) => {
  writeSales(lab, [
    ...SALES_CELLS,
    code('print(r2_score(c, fitted.predict(a)), "on the test set")\nsales.to_csv("sales.csv")')
  ]);
  fs.writeFileSync(lab.file('notes.py'), 'one = 1\ntwo = 2\nthree = 3\n');
  await lab.open('sales.ipynb');
  const before = await lab.state();
  const cell = lab.notebook.locator('.jp-CodeCell').nth(1);
  const expectChip = async (label: string | RegExp) => {
    await expect(lab.chips).toHaveText([label]);
    await expect(lab.box).toBeFocused();
    await lab.chips.getByRole('button', { name: 'Remove' }).click();
    await expect(lab.chips).toHaveCount(0);
  };

  await test.step('a cell gets a grounded answer, whose citation leads to a cell', async () => {
    await dragOnto(cell.locator('.jp-InputPrompt'), lab.box);
    await expect(lab.chips).toHaveText([/train_test_split/]);
    await page.keyboard.type('What does this do?');
    await page.keyboard.press('Enter');
    await expect(lab.chat).toContainText('Answered from the facts');
    await expect(lab.chat.locator('.muse-Answer')).toContainText(/linear ?regression/i);
    await audit(lab, 'chat-answer-from-facts');
    await lab.notebook.locator('.jp-MarkdownCell').first().click();
    await lab.chat.locator('a[href^="#muse-cite"]').first().click();
    await expect.poll(async () => (await lab.state()).activeId).toBe('cell-3');
  });

  await test.step('a card, a line, a warning and a file are dragged', async () => {
    await dragOnto(lab.card('Load').getByRole('heading'), lab.box);
    await expectChip('Load');
    const summary = lab.card('Load').locator('.muse-Card-summary');
    await dragOnto(summary, lab.box);
    await expectChip(/sales\.csv/);
    await lab.panel.locator('.muse-Badge').click();
    const warning = lab.panel.getByRole('region', { name: 'The original data is overwritten' });
    await dragOnto(warning, lab.box);
    await expectChip('The original data is overwritten');
    await dragOnto(page.locator('.jp-DirListing-item', { hasText: 'sales.csv' }), lab.box);
    await expectChip('sales.csv');
  });

  await test.step('the menu, the keyboard and @ do the same', async () => {
    await fromMenu('Ask MUSE About This', cell.locator('.jp-InputPrompt'));
    await expectChip(/train_test_split/);
    await lab.card('Load').getByRole('link').first().focus();
    await page.keyboard.press('Alt+Shift+A');
    await expectChip('Load');
    await page.keyboard.type('@card mod');
    await expect(lab.panel.getByRole('listbox').getByRole('option')).toHaveText(['Model']);
    await audit(lab, 'chat-mentions');
    await page.keyboard.press('Enter');
    await expect(lab.box).toHaveValue('');
    await expectChip('Model');
  });

  await test.step('lines are selected in a cell and in a file', async () => {
    await cell.locator('.cm-line').last().click();
    for (const key of ['End', 'Shift+Home', 'Shift+ArrowUp', 'Alt+Shift+A']) {
      await page.keyboard.press(key);
    }
    await expectChip(/^Lines 3–4 of Cell/);
    expect(await lab.state()).toMatchObject({ cells: before.cells, dirty: before.dirty });
    await lab.command('docmanager:open', { path: `${lab.folder}/notes.py` });
    await selectText(page.locator('.jp-FileEditor .cm-content'), /two/);
    await lab.fromPalette('Ask MUSE About This');
    await expectChip('“two”');
  });
});

test('a model answers about a dragged cell from a scratch cell, after consent', async ({
  modelLab: lab,
  provider,
  page
}) => {
  const scratch = { title: 'Count the stores', code: 'print(sales["store"].nunique(), "stores")' };
  provider.script = ({ turns }) => {
    const last = turns.at(-1)!;
    if (last.text.includes('And by price?')) return { fault: 'silent' };
    if (last.results.length === 0) {
      const handOver = { name: 'propose_change', input: { request: 'Add the store.' } };
      return { calls: [{ name: 'run_scratch', input: scratch }, handOver] };
    }
    const found = /\d+ stores/.exec(last.results[0].text)?.[0];
    return { text: `There are ${found}, which [the split](cell:cell-3#L3) leaves out.` };
  };
  writeSales(lab);
  await lab.open('sales.ipynb');
  await expect(lab.cards).toHaveCount(2);
  await lab.command('notebook:run-all-cells');
  const before = await lab.state();

  await dragOnto(lab.notebook.locator('.jp-CodeCell .jp-InputPrompt').nth(1), lab.card('Load'));
  await expect(lab.chips).toHaveCount(1);
  await page.keyboard.type('Is this the same in every store?\n');
  await expect(lab.chat.getByRole('group', { name: 'Before anything is sent' })).toContainText(
    '127.0.0.1'
  );
  expect(provider.requests).toEqual([]);
  await audit(lab, 'chat-consent');
  await lab.button('Allow').click();
  await expect(lab.chat.locator('.muse-Answer')).toContainText('There are 2 stores');
  await expect(lab.chat.getByRole('region', { name: scratch.title })).toContainText('2 stores');
  expect(provider.requests[0].turns[0].text).toContain('LinearRegression().fit(a, c)');
  await expect(lab.button('Send this to the agent')).toBeVisible();
  await audit(lab, 'chat-answer-from-model');
  await lab.chat.getByRole('link', { name: 'the split' }).click();
  await expect.poll(async () => (await lab.state()).selection.start.line).toBe(2);

  await lab.box.fill('And by price?');
  await lab.box.press('Enter');
  await expect(lab.chat).toContainText('This reply will not be finished');
  await lab.button('Cancel').click();
  await expect(lab.chat.locator('.muse-Exchange').last()).toHaveAttribute('data-status', 'stopped');
  await picture(lab, 'chat-stopped');
  expect((await lab.state()).cells).toEqual(before.cells);
});
