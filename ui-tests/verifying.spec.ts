// Help me verify, in a person's own notebook and with no model.
import fs from 'node:fs';
import { audit, picture } from './support/audit';
import { expect, test } from './support/fixtures';
import { code, markdown, RUN } from './support/lab';
import { fromMenu } from './support/pointer';
import { SALES_CELLS, writeSales } from './support/sales';

const TRAINING = `import os
print("Training", "began", flush=True)
while not os.path.exists("enough"):
    fitted.fit(a[:5], c[:5])`;

test('an R² is verified, also while a cell trains, until an edit makes it stale', async ({
  lab,
  page
}) => {
  writeSales(lab, [...SALES_CELLS, markdown('## Train more'), code(TRAINING)]);
  await lab.open('sales.ipynb');
  await expect(lab.cards).toHaveCount(3);
  // The command ends only when the training does.
  await page.evaluate(
    () => void (window as any).jupyterapp.commands.execute('notebook:run-all-cells')
  );
  const training = lab.notebook.locator('.jp-CodeCell').last();
  await expect(training).toContainText('Training began', RUN);
  const output = lab.notebook.locator('.jp-OutputArea-output', { hasText: 'Test R²' });
  const score = /0\.\d+/.exec(await output.innerText())![0];
  await expect(lab.panel).toContainText('The result follows once the cells have ended.');
  const verdicts = lab.card('Model').getByRole('list', { name: 'Checks' });

  await test.step('it passes on the model as it was before the training', async () => {
    await page.getByRole('tab', { name: 'MUSE' }).click();
    await expect(lab.panel).toBeHidden();
    await fromMenu('Help Me Verify', output, /0\.\d+/);
    await expect(lab.chat.getByRole('list', { name: 'About' })).toHaveText(`“Test R²: ${score}”`);
    await lab.plans.first().click();
    const result = lab.chat.getByRole('region', { name: /^Passed/ });
    await expect(result.getByRole('definition').first()).toHaveText(score, RUN);
    expect(Number(await result.getByRole('definition').last().innerText())).toBeCloseTo(+score, 3);
    await expect(verdicts).toHaveText(/^Passed/);
    await audit(lab, 'verdict-passed');
    await expect(training.locator('.jp-InputPrompt')).toHaveText('[*]:');
  });

  await test.step('a scratch cell is copied, and not run', async () => {
    fs.writeFileSync(lab.file('enough'), '');
    await lab.kernelIdle();
    await lab.button('Copy into the notebook').last().click();
    await expect.poll(async () => (await lab.state()).cells.length).toBe(8);
    expect((await lab.state()).cells[7]).toMatchObject({
      source: expect.stringContaining('predict'),
      execution_count: null
    });
  });

  await test.step('the verdict outlasts a reload, and an edit turns it stale', async () => {
    await expect.poll(() => lab.read('sales.checks.muse/trace.jsonl')).toContain('exchange-ended');
    await lab.command('docmanager:save');
    await page.reload();
    await lab.restored();
    await expect(verdicts).toHaveText(/^Passed/);
    await expect(lab.panel).toContainText('has not seen these run');
    await expect(lab.chat).toBeHidden();
    await picture(lab, 'notebook-reloaded');
    await verdicts.getByRole('button').click();
    await lab.notebook.locator('.cm-line', { hasText: 'fitted = Linear' }).first().click();
    await page.keyboard.press('End');
    await page.keyboard.type('.fit(b, d)');
    await expect(verdicts).toHaveText(/^Out of date/);
    await expect(lab.chat.getByRole('region', { name: /^Out of date/ })).toBeVisible();
    await audit(lab, 'verdict-stale');
    await expect(lab.panel).not.toContainText('Passed');
  });
});
