// With no key: the built-in analyst, and what MUSE does with bad input.
import fs from 'node:fs';
import { STAGES } from '../src/trace/stages';
import { audit, picture, setWidth } from './support/audit';
import { expect, test } from './support/fixtures';
import { code, GOAL, RUN } from './support/lab';
import { fromMenu, selectText } from './support/pointer';
import { openExported } from './support/report';

test('a file goes through seven stages, told at five levels, and can be corrected', async ({
  lab,
  page
}) => {
  // The analysis runs twice, and is replayed for its checks.
  test.slow();
  lab.writeExampleData();
  await lab.open();
  await lab.button(/Choose data files/).click();
  await page.locator('.jp-Dialog').getByText('subscribers.csv').dblclick();
  await lab.panel.getByRole('textbox', { name: 'Goal' }).fill(GOAL);
  await page.keyboard.press('Enter');
  await lab.finished();
  await expect(lab.cards.getByRole('heading', { level: 4 })).toHaveText(
    STAGES.map(stage => stage.title)
  );
  await expect(lab.panel.getByRole('progressbar')).toHaveAttribute('aria-valuenow', '7');
  const metrics = () => JSON.parse(lab.read('subscribers.muse/baseline_metrics.json'));
  expect(metrics().features).toContain('late_deliveries');
  await audit(lab, 'run-finished');
  await lab.card('Baseline Modeling').getByRole('link').nth(1).focus();
  await picture(lab, 'cards-model-chart');

  const card = lab.card('Exploratory Data Analysis');
  await test.step('each level adds its own part', async () => {
    const parts = ['h4', '.muse-Card-summary', '.muse-Step', '.muse-Call', '.muse-Cell'];
    for (const level of [1, 2, 3, 4, 5]) {
      await lab.setLevel(level);
      await expect(card.locator(parts[level - 1]).first()).toBeAttached();
      if (level < 5) await expect(card.locator(parts[level])).toHaveCount(0);
    }
    await card.locator('.muse-Cell').nth(1).scrollIntoViewIfNeeded();
    await expect(card.locator('.muse-Output img').first()).toBeAttached();
    await audit(lab, 'cards-level-5');
    await lab.setLevel(3);
    await card.getByRole('button', { name: 'More detail' }).click();
    await expect(lab.panel.locator('article[data-level="4"]')).toHaveCount(1);
    await picture(lab, 'cards-levels-3-and-4');
  });

  const result = lab.panel.getByRole('region', { name: 'Result', exact: true });
  await test.step('the overview has the result and the rows, and cards have pictures', async () => {
    await expect(result).toContainText(
      new RegExp(`^Better than.* ${Math.round(100 * metrics().test.roc_auc)}% .*Not verified`)
    );
    const tested = lab.read('subscribers.muse/predictions.csv').trim().split('\n').length - 1;
    await lab.button(new RegExp(`rows read: .* ${tested} test$`)).click();
    await expect(lab.panel.getByRole('link', { name: 'Read from subscribers.csv' })).toBeVisible();
    await lab.button(/rows read: /).click();
    const { cv, recommended } = metrics();
    await expect(
      lab.card('Baseline Modeling').getByRole('listitem').filter({ hasText: ' chosen ' })
    ).toContainText(cv[recommended].mean.toFixed(3));
    const thumbnail = card.getByRole('button', { name: /^Plot: / }).last();
    await thumbnail.press('Enter');
    const plot = lab.notebook.locator('.jp-mod-active .jp-RenderedImage img');
    await expect(plot).toBeInViewport({ ratio: 0.9 });
    await expect(thumbnail.locator('img')).toHaveAttribute(
      'src',
      (await plot.getAttribute('src'))!
    );
  });

  await test.step('a call leads to its line, and a report opens rendered', async () => {
    await card.locator('.muse-Call', { hasText: 'value_counts' }).first().click();
    await expect(card).toHaveAttribute('aria-current', 'true');
    await expect(async () => {
      const { cells, activeId, selection } = await lab.state();
      const lines = cells.find(cell => cell.id === activeId).source.split('\n');
      expect(lines[selection.start.line]).toContain('value_counts');
      expect(selection.end.column).toBeGreaterThan(0);
    }).toPass({ timeout: 30_000 });
    await lab.button('Open report').click();
    await expect(page.locator('.jp-MarkdownViewer h1')).toContainText('Final Report');
  });

  await test.step('the report is verified, and an edit to it is caught', async () => {
    await lab.button('Verify everything').click();
    await expect(lab.button('Allow')).toBeVisible();
    await picture(lab, 'verify-approval');
    await lab.command('muse:refuse-request');
    await expect(lab.chat).toContainText('The cells were not run again');
    await picture(lab, 'verify-refused');
    await lab.button('Verify everything').click();
    await lab.button('Waiting for you').click();
    await lab.command('muse:allow-request');
    await expect(lab.chat.getByRole('group', { name: /^Run the cells again/ })).toBeFocused();
    await lab.command('muse:allow-request');
    const everything = lab.chat.getByRole('listitem', { name: 'Verify everything' }).last();
    await expect(everything.locator('.muse-Tally')).toHaveText(/^Passed: \d+$/, RUN);
    await expect(lab.cards.getByRole('list', { name: 'Checks' }).first()).toHaveText(/^Passed/);
    await expect(result).toContainText('Score verified');
    await audit(lab, 'verify-everything');
    const width = await setWidth(page, 250);
    await lab.panel.locator('.muse-Scroll').evaluate(cards => cards.scrollTo(0, 0));
    await expect(lab.cards.getByRole('heading').first()).toBeInViewport({ ratio: 1 });
    await setWidth(page, width);

    const score = metrics().test.roc_auc.toFixed(3);
    await fromMenu('Help Me Verify', page.locator('.jp-MarkdownViewer p').first(), /0\.\d+/);
    await expect(lab.chat).toContainText(new RegExp(`Choose how to check: ROC AUC.* ${score}`));

    const path = `${lab.folder}/subscribers.muse/final_report.md`;
    await lab.command('docmanager:open', { path, factory: 'Editor' });
    const line = page.locator('.jp-FileEditor .cm-line', { hasText: score }).first();
    await selectText(line, /0\.\d+/);
    await page.keyboard.type('0.991');
    await lab.command('docmanager:save');
    await expect(everything.locator('.muse-Tally')).toHaveText(/^Out of date: \d+$/);
    await expect(result).toContainText('Not verified');
    for (let left = 0; left < 5; left++) await page.keyboard.press('Shift+ArrowLeft');
    await page.keyboard.press('Alt+Shift+V');
    const edited = lab.chat.getByRole('listitem', { name: 'Help me verify' }).nth(1);
    await edited.locator('.muse-Plans > button').first().click();
    const failed = lab.chat.getByRole('region', { name: /^Failed/ });
    await expect(failed.getByRole('definition').first()).toHaveText('0.991', RUN);
    await expect(result).toContainText('Check failed');
    await picture(lab, 'verdict-failed');
  });

  await test.step('the exported report has the edit, and what the checks made of it', async () => {
    const report = await openExported(page, () => lab.button('Export report').click());
    await expect(report.getByRole('region', { name: 'Findings' })).toContainText('0.991');
    await expect(report.getByRole('region', { name: 'Checks' })).toContainText(
      /Failed.*0\.991.*Out of date/
    );
    await expect(report.getByRole('main')).not.toContainText('Passed');
    await expect(report.getByRole('img', { name: /^Plot/ }).first()).toBeVisible();
    await report.close();
  });

  await test.step('the scoring cell is folded to the line that names a file', async () => {
    await lab.setLevel(3);
    await lab.cards.last().getByRole('link', { name: 'Score a new file' }).first().click();
    const cell = page.locator('.jp-Notebook .jp-Cell.jp-mod-active');
    const folded = cell.locator('.jp-InputPlaceholder');
    await expect(folded).toContainText('NEW_FILE = None');
    await folded.getByText('NEW_FILE').click();
    await expect(cell.locator('.cm-line').first()).toHaveText(/^NEW_FILE = None/);
  });

  await test.step('a new file is scored, and one that lacks a column is refused', async () => {
    const rows = lab.read('subscribers.csv').split('\n').slice(0, 4).join('\n');
    fs.writeFileSync(lab.file('new.csv'), rows);
    fs.writeFileSync(lab.file('odd.csv'), rows.replace('late_deliveries', 'late'));
    const dialog = page.locator('.jp-Dialog');
    const score = async (name: string) => {
      await lab.button('Score a new file…').click();
      await dialog.getByText(name).dblclick();
    };
    await score('odd.csv');
    await expect(dialog).toContainText(/lacks columns.*“late_deliveries”/, RUN);
    await dialog.getByRole('button', { name: 'Close' }).last().click();
    await score('new.csv');
    await expect(dialog).toContainText('(3 in all)', RUN);
    const saved = page.waitForEvent('download');
    await dialog.getByRole('button', { name: 'Download' }).click();
    expect(fs.readFileSync(await (await saved).path(), 'utf8')).toBe(
      lab.read('subscribers.muse/scored_new.csv')
    );
    await score('new.csv');
    await dialog.getByRole('button', { name: 'Open the predictions' }).click();
    await expect(page.getByRole('tab', { name: 'scored_new.csv' })).toBeVisible();
  });

  await test.step('a correction does the analysis again', async () => {
    await lab.button('Change').click();
    await lab.panel.getByRole('checkbox', { name: 'late_deliveries' }).check();
    await audit(lab, 'setup-change');
    await lab.button('Redo the analysis').click();
    await expect(lab.panel.getByRole('region', { name: 'Setup' })).toContainText(
      /Leaves out.*late_deliveries/,
      RUN
    );
    await lab.finished();
    expect(metrics().features).not.toContain('late_deliveries');
    await expect(lab.cards).toHaveCount(7);
  });

  await test.step('a request is told that it needs a model', async () => {
    await lab.request('Why do they cancel?');
    await expect(lab.panel.getByRole('log')).toContainText('needs a model');
    await picture(lab, 'chat-needs-model');
    await lab.box.fill('Why do they cancel?');
    await lab.box.press('Enter');
    await expect(lab.chat.locator('.muse-Answer')).toContainText(
      /analysis found:.*relies most on/s
    );
  });
});

test('an empty file is explained, and the notebook keeps its cells', async ({ lab }) => {
  fs.writeFileSync(lab.file('blank.csv'), '');
  lab.writeNotebook('mine.ipynb', { cells: [code('mine = 1')], inputs: ['blank.csv'] });
  await lab.open('mine.ipynb');
  await lab.button('Start').click();
  await expect(lab.panel.getByRole('alert')).toContainText(/blank\.csv.*empty/);
  await picture(lab, 'run-failed-empty-file');
  expect((await lab.state()).cells[0].source).toBe('mine = 1');
});

test('a kernel that is not Python is explained, and the goal is kept', async ({ lab }) => {
  lab.writeExampleData();
  lab.writeNotebook('echo.ipynb', { inputs: ['subscribers.csv'], kernel: 'echo' });
  await lab.open('echo.ipynb');
  await lab.button('Start').click();
  await expect(lab.panel.getByRole('alert')).toContainText('Python');
  await picture(lab, 'start-kernel-not-python');
  await expect(lab.panel.getByRole('textbox', { name: 'Goal' })).toHaveValue(GOAL);
  expect((await lab.state()).cells).toHaveLength(1);
});

test('files are dropped from the file browser and the desktop', async ({ lab, page }) => {
  fs.writeFileSync(lab.file('old.csv'), 'kept');
  await lab.open();
  const listed = lab.panel.locator('.muse-Files li');
  const item = page.locator('.jp-DirListing-item', { hasText: 'old.csv' });
  await item.hover();
  await page.mouse.down();
  const box = (await lab.panel.boundingBox())!;
  await page.mouse.move(box.x + 100, box.y + 150, { steps: 8 });
  await page.mouse.up();
  await expect(listed).toHaveText(['old.csv']);

  const drop = async (name: string) => {
    const dataTransfer = await page.evaluateHandle(name => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(['a,b\n1,2\n'], name));
      return transfer;
    }, name);
    await lab.panel.locator('.muse-App').dispatchEvent('drop', { dataTransfer });
  };
  await drop('new.csv');
  await expect(listed).toHaveText(['old.csv', 'new.csv']);
  expect(lab.read('new.csv')).toBe('a,b\n1,2\n');

  await drop('old.csv');
  await page.locator('.jp-Dialog').getByRole('button', { name: 'Cancel' }).click();
  await expect(lab.button('Start')).toBeEnabled();
  await expect(lab.panel.getByRole('alert')).toHaveCount(0);
  expect(lab.read('old.csv')).toBe('kept');
});
