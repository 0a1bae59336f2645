// The usage scenario of the MUSE paper (section 5): a sales manager has demand forecast. Only the
// model's replies are scripted.
import fs from 'node:fs';
import { DEMAND, DROPNA, ENOUGH, ROWS, SERIES } from './support/demand';
import { expect, test } from './support/fixtures';
import { forecaster, questionIn } from './support/forecaster';
import { RUN } from './support/lab';
import { dragOnto, fromMenu } from './support/pointer';

const GOAL = "Forecast next week's sales for each store and item";
/** No series has last year's sales in its first year. */
const LOST = SERIES * 52;
const figure = (count: number) => count.toLocaleString('en-US');

test('a sales manager follows, questions, revises and verifies a forecast', async ({
  modelLab: lab,
  provider,
  page
}) => {
  const table = (name: string) => {
    const [header, ...rows] = lab.read(`demand.muse/${name}`).trim().split(/\r?\n/);
    const columns = header.split(',');
    return rows.map(row => Object.fromEntries(row.split(',').map((v, at) => [columns[at], v])));
  };
  const notebookText = async () => JSON.stringify((await lab.state()).cells);
  const lastQuestion = () => provider.requests.flatMap(one => questionIn(one) ?? []).at(-1)!;
  const answer = lab.chat.locator('.muse-Answer').last();
  const exploration = lab.card('Exploratory Data Analysis');
  const features = lab.card('Feature Engineering');
  const warning = features.getByRole('region', { name: 'Much of the data was removed' });
  const revision = features.getByRole('region', { name: 'Revision' });
  const flow = lab.panel.getByRole('region', { name: 'Where the rows went' });
  const report = page.locator('.jp-MarkdownViewer');
  const stillModelling = async () => {
    await expect(lab.status).toHaveText('Stage 6 of 7: Baseline Modeling');
    expect(await notebookText()).toContain('Training began');
    expect(fs.existsSync(lab.file('demand.muse/predictions.csv'))).toBe(false);
  };

  await test.step('he starts a forecast', async () => {
    provider.script = forecaster;
    fs.writeFileSync(lab.file('demand.csv'), DEMAND);
    await lab.goto();
    await fromMenu('Analyse with MUSE', page.locator('.jp-DirListing-item'));
    await lab.panel.getByRole('textbox', { name: 'Goal' }).fill(GOAL);
    await expect(lab.panel.getByRole('combobox')).toHaveValue(/^anthropic\//);
    await lab.button('Start').click();
    await lab.button('Continue').click();
    await expect(exploration).toHaveAttribute('data-status', 'done', RUN);
    await expect.poll(notebookText, RUN).toContain('Training began');
    expect(provider.requests[0].turns[0].text).toContain(GOAL);
  });

  await test.step('he moves the slider, and stays at the summaries', async () => {
    const added = [
      'Exploratory Data Analysis',
      'strong yearly season',
      'Plot the sales by month',
      'groupby',
      'import matplotlib.pyplot'
    ];
    await lab.setLevel(1);
    for (const [at, text] of added.entries()) {
      await exploration.scrollIntoViewIfNeeded();
      await expect(exploration).toContainText(text);
      if (added[at + 1]) await expect(exploration).not.toContainText(added[at + 1]);
      await lab.panel.getByRole('slider').press('ArrowRight');
    }
    await lab.setLevel(2);
    await expect(exploration).toContainText(`${SERIES} store-item pairs`);
  });

  await test.step('he drags the summary of the exploration into the chat, and asks', async () => {
    await dragOnto(exploration.locator('.muse-Card-summary'), lab.box);
    await expect(lab.chips).toHaveText([/strong yearly season/]);
    await page.keyboard.type('Is this seasonal pattern consistent across all store-item groups?\n');
    await lab.button('Allow').click();
    await expect(answer).toContainText('clear in 9 series, but the 3 for batteries', RUN);
    await expect(lab.chat.getByRole('region', { name: /^Measure the season/ })).toContainText(
      'Not seasonal: 3 batteries'
    );
    const { record } = lastQuestion();
    expect(JSON.stringify(record.pointedAt)).toContain('strong yearly season');
    expect(JSON.stringify(record.cells)).toContain('by_month.plot.bar');
    expect(record.attachedImages).toHaveLength(1);
    expect(await notebookText()).not.toContain('Not seasonal');
  });

  await test.step('he opens the warning while modelling runs', async () => {
    expect(LOST / ROWS).toBeGreaterThan(1 / 5);
    expect(table('data_engineered.csv')).toHaveLength(ROWS - LOST);
    await expect(flow).toContainText(`${LOST} lost (25%)`);
    await expect(lab.panel.locator('.muse-Badge')).toHaveCount(1);
    await features.locator('.muse-Badge').click();
    await expect(warning).toContainText(`${figure(LOST)} of ${figure(ROWS)} rows (25%)`);
    await stillModelling();
  });

  await test.step('he asks why', async () => {
    await warning.getByRole('button', { name: 'Why this warning?' }).click();
    await expect(warning).toContainText(`from ${figure(ROWS)} rows to ${figure(ROWS - LOST)} rows`);
    await expect(warning).toContainText(
      `“last_year” is worked out from earlier rows, so it is empty in ${LOST} rows`
    );
    await expect(warning.getByRole('listitem').last()).toBeInViewport();
    await expect(warning).not.toContainText('opinion of the model');
  });

  await test.step('he jumps to the line, and asks about it', async () => {
    await warning.getByRole('link', { name: 'Show the line' }).click();
    const line = lab.notebook.locator('.muse-LineMark');
    await expect(line).toHaveText(DROPNA);
    await expect(line).toBeInViewport();
    await fromMenu('Ask MUSE About This', line);
    await expect(lab.chips).toHaveCount(1);
    await page.keyboard.type('What does this line do?\n');
    await expect(answer).toContainText('removes every row that has an empty value');
    const { record } = lastQuestion();
    expect(JSON.stringify(record.pointedAt)).toContain(`⟦${DROPNA}⟧`);
    expect(record.warnings[0].message).toContain(`${figure(LOST)} of ${figure(ROWS)} rows`);
    await stillModelling();
  });

  const keep = revision.getByRole('group', { name: /^Keep rows with partial history/ });
  await test.step('he is offered three revisions', async () => {
    await warning.getByRole('button', { name: 'Revise' }).click();
    await expect(revision.locator('.muse-Repair')).toHaveCount(3);
    await expect(keep).toBeInViewport();
    await stillModelling();
  });

  await test.step('he keeps the rows with partial history', async () => {
    const asked = provider.requests.length;
    await keep.getByRole('button', { name: 'Apply' }).click();
    await expect.poll(notebookText, RUN).not.toContain(DROPNA);
    fs.writeFileSync(lab.file(ENOUGH), '');
    await expect(revision).toContainText('The warning is gone.', RUN);
    await lab.finished();
    await expect(revision).toContainText(`${figure(ROWS - LOST)} → ${figure(ROWS)}`);
    await expect(lab.panel.locator('.muse-Badge')).toHaveCount(0);
    await expect(lab.cards).toHaveCount(7);
    await expect(flow).toContainText(`${figure(ROWS)} rows read: none lost`);
    const rows = table('data_engineered.csv');
    expect(rows).toHaveLength(ROWS);
    expect(rows.filter(row => row.last_year === '')).toHaveLength(LOST);
    const told = provider.requests.slice(asked).find(({ tools }) => tools.length > 0)!;
    expect(told.turns.at(-1)!.text).toMatch(
      /"Feature Engineering".*624 of 2,496 rows.*last_year.*What I want: Keep rows with partial history/s
    );
  });

  const pairs = table('predictions.csv').map(row => [+row.y_true, +row.y_pred]);
  const sum = (term: (pair: number[]) => number) => pairs.reduce((all, one) => all + term(one), 0);
  const mean = sum(([truth]) => truth) / pairs.length;
  const r2 = 1 - sum(([y, guess]) => (y - guess) ** 2) / sum(([y]) => (y - mean) ** 2);
  const score = r2.toFixed(4);

  await test.step('he opens the final report', async () => {
    await lab.button('Open report').click();
    await expect(page.getByRole('tab', { name: 'final_report.md' })).toBeVisible();
    await expect(report).toContainText(`recommended, with an R² of ${score}`);
  });

  await test.step('he asks what R² means', async () => {
    await lab.box.fill('What does R² mean, and why does it matter here?');
    await lab.box.press('Enter');
    await expect(answer).toContainText('share of the ups and downs');
    await expect(answer.getByRole('link', { name: 'The report' })).toBeVisible();
    expect(JSON.stringify(lastQuestion().record.cards)).toContain(score);
  });

  await test.step('he selects it, and is offered ways to check it', async () => {
    await fromMenu('Help Me Verify', report.locator('p').first(), /0\.\d+/);
    await expect(lab.chat).toContainText(new RegExp(`Choose how to check: R².* ${score}`));
    expect(await lab.plans.count()).toBeGreaterThan(1);
  });

  const result = lab.chat.locator('.muse-Result').last();
  await test.step('he has it recomputed, which needs no model', async () => {
    const asked = provider.requests.filter(({ schema }) => !schema).length;
    await lab.plans.first().click();
    await expect(result).toHaveAttribute('data-standing', 'passed', RUN);
    await expect(result.getByRole('definition')).toHaveText([score, score]);
    await expect(result).toContainText(
      `trained on ${figure(ROWS - pairs.length)} rows, is scored on ${pairs.length} rows`
    );
    await expect(lab.panel.getByRole('region', { name: 'Result' })).toContainText('Score verified');
    const check = lab.chat.locator('.muse-Scratch').last();
    expect(Number(await check.locator('.muse-Output').innerText())).toBeCloseTo(r2, 10);
    await check.getByRole('button', { name: 'Show the code' }).click();
    await expect(check.locator('.muse-Code')).toContainText('.predict(');
    await expect(check.locator('.muse-Code')).not.toContainText(score);
    expect(provider.requests.filter(({ schema }) => !schema)).toHaveLength(asked);
  });

  await test.step('the earlier version can be brought back, and the pass does not go with it', async () => {
    await revision.getByRole('button', { name: 'Undo' }).click();
    await expect(revision).toContainText('Revision undone', RUN);
    await expect(page.getByRole('tab', { name: 'final_report.md' })).toHaveCount(0);
    await page.getByRole('tab', { name: 'demand.ipynb' }).click();
    expect(await notebookText()).toContain(DROPNA);
    expect(table('data_engineered.csv')).toHaveLength(ROWS - LOST);
    await expect(features.locator('.muse-Badge')).toHaveCount(1);
    await expect(lab.card('Baseline Modeling')).toContainText(/Out of date.*R²/);
    await expect(lab.panel).not.toContainText(/Passed|Score verified/);
  });
});
