// Warnings as a person meets them: on cards, on cells and lines, and as their own cells run.
import { scriptedAnalysis } from '../tests/support/scripted-analysis';
import { audit, picture } from './support/audit';
import { expect, test } from './support/fixtures';
import { code, markdown, type Lab } from './support/lab';

const OVERWRITE = 'The original data is overwritten';
const FLAWED = [
  markdown('## Load'),
  code('import pandas as pd\nsales = pd.read_csv("sales.csv")'),
  markdown('## Tidy'),
  code('sales["price"] = sales["price"].round()\nsales.to_csv("sales.csv", index=False)')
];

const badge = (lab: Lab) => lab.panel.locator('.muse-Badge');
const warning = (lab: Lab, name: string) => lab.panel.getByRole('region', { name });
const cellMarks = (lab: Lab) => lab.notebook.locator('.muse-CellMark');
const lineMarks = (lab: Lab) => lab.notebook.locator('.muse-LineMark');

function setSource(lab: Lab, index: number, source: string) {
  return lab.page.evaluate(
    ([index, source]) =>
      (window as any).jupyterapp.shell.currentWidget.model.sharedModel
        .getCell(index)
        .setSource(source),
    [index, source]
  );
}

test('a flawed notebook gets a badge and marks, which explain and lead to each other', async ({
  lab,
  page
}) => {
  lab.writeNotebook('flawed.ipynb', { cells: FLAWED });
  await lab.goto('flawed.ipynb');
  // JupyterLab itself writes the kernel's details into a notebook that lacks them.
  await expect(async () => {
    await lab.command('docmanager:save');
    expect(lab.read('flawed.ipynb')).toContain('pygments_lexer');
    expect((await lab.state()).dirty).toBe(false);
  }).toPass({ timeout: 30_000 });
  const { cells } = await lab.state();
  await expect(cellMarks(lab)).toHaveCount(0);
  await lab.showPanel();
  await lab.setLevel(1);
  await expect(badge(lab)).toHaveText(['1 serious warning']);
  await expect(lineMarks(lab)).toHaveText(['sales.to_csv("sales.csv", index=False)']);
  await expect(lineMarks(lab)).toHaveAttribute('title', /sales\.csv/);
  expect(await lab.state()).toMatchObject({ cells, dirty: false, activeId: 'cell-0' });

  const popup = warning(lab, OVERWRITE);
  await test.step('hover', async () => {
    await lab.card('Tidy').locator('.muse-Badge').hover();
    await popup.hover();
    await page.waitForTimeout(500);
    await expect(popup).toContainText('sales.csv');
    await page.keyboard.press('Escape');
    await expect(popup).toBeHidden();
    await badge(lab).hover();
    await expect(popup).toBeVisible();
    await page.mouse.move(0, 0);
    await expect(popup).toBeHidden();
  });

  await test.step('keyboard', async () => {
    await lab.card('Tidy').getByRole('button', { name: 'More detail' }).focus();
    await page.keyboard.press('Tab');
    await picture(lab, 'warning-peek');
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await expect(popup).toContainText('What you can do');
    await audit(lab, 'warning-why');
    await page.keyboard.press('Escape');
    await expect(popup).toBeHidden();
    await expect(badge(lab)).toBeFocused();
  });

  await test.step('from the card to the line', async () => {
    await badge(lab).click();
    await popup.getByRole('link', { name: 'Show the line' }).click();
    await expect
      .poll(() => lab.state())
      .toMatchObject({ activeId: 'cell-3', selection: { start: { line: 1 } } });
    await popup.getByRole('button', { name: 'Why this warning?' }).click();
    await popup.getByRole('listitem').getByRole('link').first().click();
    await expect.poll(async () => (await lab.state()).activeId).toBe('cell-1');
    await lab.button('Close').click();
  });

  await test.step('from the cell to the hidden panel, and by command', async () => {
    await page.getByRole('tab', { name: 'MUSE' }).click();
    await cellMarks(lab).click();
    await expect(popup).toBeFocused();
    await page.keyboard.press('Escape');
    await page.keyboard.press('Alt+Shift+W');
    await expect(popup).toBeFocused();
  });
  expect(await lab.state()).toMatchObject({ cells, dirty: false });

  await test.step('a review needs a model', async () => {
    await lab.button('Ask a model to review this notebook').click();
    await expect(page.getByRole('dialog')).toContainText('No model is set up');
    await page.keyboard.press('Escape');
  });

  await test.step('a dismissal outlasts a check, and a reload', async () => {
    await popup.getByRole('button', { name: 'Dismiss…' }).click();
    await lab.button('Cancel').click();
    await lab.fromPalette('Dismiss This MUSE Warning');
    await expect(popup.getByRole('textbox')).toBeFocused();
    await page.keyboard.type('I have');
    await setSource(lab, 1, `${FLAWED[1].source}\nprint((`);
    await expect(warning(lab, 'Not checked')).toContainText('In “Load”: A cell is not valid');
    await page.keyboard.type(' a copy');
    await audit(lab, 'warning-dismissing');
    await page.keyboard.press('Enter');
    await expect(badge(lab)).toHaveCount(0);
    await expect(lineMarks(lab)).toHaveCount(0);
    await lab.command('docmanager:save');
    await lab.open('flawed.ipynb');
    await lab.panel.getByText('1 dismissed warning').click();
    await expect(popup).toContainText('Reason: I have a copy');
    await audit(lab, 'warning-dismissed');
    await expect(badge(lab)).toHaveCount(0);
    await lab.button('Restore').click();
    await expect(badge(lab)).toHaveCount(1);
    await expect(cellMarks(lab)).toHaveCount(1);
  });

  await test.step('a rule is switched off, and on again', async () => {
    await lab.command('settingeditor:open', { query: 'MUSE' });
    const box = page.getByRole('checkbox', { name: OVERWRITE });
    await box.check();
    await expect(badge(lab)).toHaveCount(0);
    await expect(warning(lab, 'Not checked')).toContainText('1 rule is switched off');
    await box.uncheck();
    await expect(badge(lab)).toHaveCount(1);
  });
});

test('the first cell that a person runs is measured, and mending it clears the warning', async ({
  lab,
  page
}) => {
  const source = `import pandas as pd
people = pd.DataFrame({"id": range(1000), "age": [30, None, 50, None, 41] * 200})
people = people.dropna()`;
  lab.writeNotebook('mine.ipynb', { cells: [code(source)] });
  const sent: string[] = [];
  page.on('websocket', socket => socket.on('framesent', ({ payload }) => sent.push(`${payload}`)));
  await lab.open('mine.ipynb');
  await expect(lab.cards).toHaveCount(1);
  expect(sent.filter(frame => frame.includes('execute_request'))).toEqual([]);
  await expect(badge(lab)).toHaveCount(0);

  const editor = lab.notebook.locator('.cm-content');
  await editor.click();
  await page.keyboard.press('Control+Enter');
  await expect(lineMarks(lab)).toHaveText(['people = people.dropna()']);
  await badge(lab).hover();
  await expect(warning(lab, 'Much of the data was removed')).toContainText('400 of 1,000 rows');

  await page.getByRole('tab', { name: 'MUSE' }).click();
  await editor.click();
  await page.keyboard.press('Control+End');
  for (let left = 0; left < 'dropna()'.length; left++) await page.keyboard.press('Backspace');
  await page.keyboard.type('copy');
  await expect(cellMarks(lab)).toHaveCount(0);
  await expect(lineMarks(lab)).toHaveCount(0);
  await page.keyboard.type('()');
  await expect(editor).toContainText('people = people.copy()');
});

test('a rendered text cell and a cell far from view are marked', async ({ lab }) => {
  const shown = { output_type: 'stream', name: 'stdout', text: 'accuracy 0.81\n' };
  const filler = Array.from({ length: 80 }, (_, index) => code(`step_${index} = 0`));
  const cells = [code('print("accuracy", 0.81)', [shown]), markdown('The accuracy is 0.93.')];
  lab.writeNotebook('long.ipynb', { cells: [...cells, ...filler, ...FLAWED] });
  await lab.open('long.ipynb');
  await expect(lab.notebook.locator('.jp-MarkdownCell .muse-CellMark')).toBeVisible();
  await lab.panel.locator('.muse-Count', { hasText: '1 other' }).click();
  await expect(warning(lab, 'A figure that no output shows')).toBeFocused();
  await lab.panel.locator('.muse-Count', { hasText: '1 serious warning' }).click();
  await expect(warning(lab, OVERWRITE)).toBeFocused();
  await expect(lineMarks(lab).filter({ hasText: 'to_csv' })).toBeInViewport();
});

test('an R notebook gets its stages, and is said not to be checked', async ({ lab, page }) => {
  const cells = [markdown('## Load'), code('sales <- read.csv("sales.csv")')];
  lab.writeNotebook('r.ipynb', { cells, kernel: 'ir' });
  const sent: string[] = [];
  page.on('websocket', socket => socket.on('framesent', ({ payload }) => sent.push(`${payload}`)));
  await lab.open('r.ipynb');
  await expect(lab.cards.getByRole('heading')).toHaveText(['Load']);
  await expect(warning(lab, 'Not checked')).toContainText('This notebook is in R.');
  await picture(lab, 'notebook-in-r');
  await lab.command('notebook:run-all-cells');
  await expect(lab.notebook.locator('.jp-OutputArea')).toContainText('read.csv');
  expect(sent.filter(frame => frame.includes('execute_request'))).toHaveLength(1);
});

/** A judge that faults the chunk that has this text, and otherwise the scripted analysis. */
function judging(quote: string, message: string): ReturnType<typeof scriptedAnalysis> {
  const script = scriptedAnalysis('cancelled');
  const fault = { rule: 'reasoning-action-mismatch', cellId: '', quote, message, repairs: [] };
  return request =>
    request.schema?.properties.faults ? { json: { faults: [fault] } } : script(request);
}

test("a judge's warning in a model's run names the model", async ({ modelLab: lab, provider }) => {
  const message = 'Every numeric column is used, though the plan was to choose among them.';
  provider.script = judging('select_dtypes("number")', message);
  lab.writeExampleData();
  lab.writeNotebook('churn.ipynb', { inputs: ['subscribers.csv'] });
  await lab.open('churn.ipynb');
  await lab.button('Start').click();
  await lab.button('Continue').click();
  await lab.finished();
  await lab.card('Feature Engineering').locator('.muse-Badge').click();
  const popup = warning(lab, 'What was said is not what was done');
  await expect(popup).toContainText(message);
  await popup.getByRole('button', { name: 'Why this warning?' }).click();
  await expect(popup).toContainText(/opinion of the model gemini/);
  await picture(lab, 'warning-from-judge');
});

test('a review sends nothing until its notice is accepted', async ({
  modelLab: lab,
  provider,
  page
}) => {
  provider.script = judging('pd.read_csv("sales.csv")', 'The file is not the one described.');
  lab.writeNotebook('flawed.ipynb', { cells: FLAWED });
  await lab.open('flawed.ipynb');
  const dialog = page.getByRole('dialog');
  await lab.button('Ask a model to review this notebook').click();
  await expect(dialog).toContainText('127.0.0.1');
  await dialog.getByRole('button', { name: 'Cancel' }).click();
  await lab.button('Ask a model to review this notebook').click();
  await expect(dialog).toContainText('127.0.0.1');
  expect(provider.requests).toEqual([]);
  await dialog.getByRole('button', { name: 'Send and Review' }).click();
  await expect(lab.card('Load').locator('.muse-Badge')).toHaveText('1 warning');
});
