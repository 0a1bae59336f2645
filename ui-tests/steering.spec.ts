// Revising, previewing, undoing and rewinding, with no key and with a model.
import fs from 'node:fs';
import path from 'node:path';
import type { Script } from '../tests/support/provider-server';
import { addCell, scriptedAnalysis } from '../tests/support/scripted-analysis';
import { audit, picture } from './support/audit';
import { expect, test } from './support/fixtures';
import { RUN, type Lab } from './support/lab';
import { fromMenu } from './support/pointer';
import { checkout } from './support/server';

const sources = async (lab: Lab) => (await lab.state()).cells.map(cell => cell.source as string);

test('a leak is previewed, repaired and undone with no key', async ({ lab }) => {
  const name = 'house-prices.ipynb';
  fs.copyFileSync(path.join(checkout, 'examples', name), lab.file(name));
  await lab.open(name);
  await expect(lab.card('Score')).toBeVisible();
  await lab.command('notebook:run-all-cells');
  const output = lab.notebook.locator('.jp-OutputArea-output', { hasText: 'R² on the test rows' });
  const printed = async () => {
    const { cells } = await lab.state();
    return /: (0\.\d+)/.exec(String(cells.at(-1).outputs[0]?.text))?.[1];
  };
  const [flattering, flawed] = [await printed(), await sources(lab)];
  expect(Number(flattering)).toBeGreaterThan(0.95);
  const badge = lab.panel.locator('.muse-Badge[aria-expanded]', { hasText: /serious/i });
  const revision = lab.panel.getByRole('region', { name: 'Revision' });
  const repair = revision.getByRole('group', { name: 'Leave out “price_per_m2”' });
  const score = revision.getByRole('definition').first();
  let honest = '';
  const result = lab.panel.getByRole('region', { name: 'Result', exact: true });
  const explains = (printed = '') => `Explains ${Math.round(100 * Number(printed))}`;
  await expect(result).toContainText(
    new RegExp(`${explains(flattering)}.*serious warning is open`)
  );

  await test.step('the preview shows the honest score, and changes nothing', async () => {
    await badge.click();
    const warning = lab.panel.getByRole('region', { name: 'An input gives the answer away' });
    await warning.getByRole('button', { name: 'Revise' }).click();
    await expect(revision).toBeFocused();
    await picture(lab, 'revise-offers');
    await lab.fromPalette('Preview This MUSE Repair');
    await expect(score).toHaveText(new RegExp(`^${flattering} → 0\\.\\d\\d$`), RUN);
    honest = (await score.innerText()).slice(-4);
    expect(Number(honest)).toBeLessThan(0.85);
    await expect(revision.getByRole('definition').last()).toHaveText('800 → 800');
    await repair.getByText('Changes to the code').click();
    await expect(repair.getByRole('deletion').first()).toContainText('price_per_m2');
    await audit(lab, 'revise-preview');
    expect([await printed(), await sources(lab)]).toEqual([flattering, flawed]);
  });

  await test.step('Apply gives that score, once it is in sight, and the warning goes', async () => {
    await lab.page.getByRole('tab', { name: 'MUSE' }).click();
    await lab.fromPalette('Apply This MUSE Repair');
    await expect(repair).toBeFocused();
    await expect(revision).toHaveAttribute('data-status', 'choosing');
    await expect(repair).toHaveAccessibleDescription(/^Nothing is done yet/);
    await picture(lab, 'command-waits');
    await lab.fromPalette('Apply This MUSE Repair');
    await expect(revision).toContainText('The warning is gone.', RUN);
    await expect(revision).toBeFocused();
    await expect(score).toHaveText(`${flattering} → ${honest}`);
    await expect(badge).toHaveCount(0);
    await expect(result).toContainText(
      new RegExp(`${explains(honest)}%.*guess explains none\\.Not verified`)
    );
    await audit(lab, 'revise-applied');
    expect(await printed()).toBe(honest);
    expect(await sources(lab)).toHaveLength(flawed.length);
  });

  await test.step('Undo brings back the code, the score and the warning', async () => {
    await lab.fromPalette('Undo the Last MUSE Revision');
    await expect(revision).toContainText('Revision undone', RUN);
    await picture(lab, 'revise-undone');
    await expect(badge).toHaveCount(1);
    await expect(result).toContainText(explains(flattering));
    expect([await printed(), await sources(lab)]).toEqual([flattering, flawed]);
    await expect(lab.notebook.locator('.jp-Cell.jp-mod-dirty')).toHaveCount(0);
  });

  await test.step('a rewind clears the later outputs, and a version brings them back', async () => {
    await fromMenu('Rewind to Before This Stage', lab.card('Model').getByRole('heading'));
    const moving = lab.panel.getByRole('region', { name: 'Going back' });
    await expect(moving).toContainText('Went back to just before “Model”.', RUN);
    await picture(lab, 'rewind-done');
    await expect(output).toHaveCount(0);
    await expect(result).toHaveCount(0);
    expect(await printed()).toBeUndefined();
    await lab.fromPalette('Show Earlier MUSE Versions');
    await expect(lab.panel.getByText('3 earlier versions')).toBeFocused();
    const versions = lab.panel.locator('.muse-Versions').getByRole('listitem');
    await expect
      .soft(versions)
      .toContainText([flattering!, honest, flattering!], { timeout: 3000 });
    const repaired = versions.nth(1);
    await repaired.getByText('What has changed since').click();
    await expect(repaired.getByRole('insertion').first()).toContainText('price_per_m2');
    await audit(lab, 'versions');
    await repaired.getByRole('button', { name: 'Go back to this' }).click();
    await expect(revision).toContainText('The warning is gone.', RUN);
    expect(await printed()).toBe(honest);
  });

  await test.step('a rewind is undone from the palette', async () => {
    await fromMenu('Rewind to Before This Stage', lab.card('Score').getByRole('heading'));
    await expect(lab.panel).toContainText('Went back to just before “Score”.', RUN);
    expect(await printed()).toBeUndefined();
    await lab.fromPalette('Undo the MUSE Rewind');
    await expect.poll(printed, RUN).toBe(honest);
    await expect(result).toContainText(explains(honest));
  });
});

/** The scripted analysis, with one piece of its code replaced. */
function analysisWith(piece: string, replacement: string): Script {
  const analysis = scriptedAnalysis('cancelled');
  return async request => {
    const reply = await analysis(request);
    const calls = reply.calls?.map(({ name, input }: any) =>
      name === 'add_cell'
        ? addCell(input.title, input.source.replace(piece, replacement))
        : { name, input }
    );
    return { ...reply, calls };
  };
}

const ENDLESS = 'import json, time\nprint("Training", "began", flush=True)\ntime.sleep(3600)\n';

test('Feature Engineering is revised while Baseline Modeling is running', async ({
  modelLab: lab,
  provider
}) => {
  provider.script = analysisWith('import json\n', ENDLESS);
  lab.writeExampleData();
  lab.writeNotebook('churn.ipynb', { inputs: ['subscribers.csv'] });
  await lab.open('churn.ipynb');
  await lab.button('Start').click();
  await lab.button('Continue').click();
  await expect
    .poll(async () => JSON.stringify((await lab.state()).cells), RUN)
    .toContain('Training began');
  await expect(lab.status).toHaveText('Stage 6 of 7: Baseline Modeling');
  await audit(lab, 'run-running');
  const before = (await lab.state()).cells;
  const column = lab.read('churn.muse/data_engineered.csv').split(',')[2];

  const card = lab.card('Feature Engineering');
  const revision = card.getByRole('region', { name: 'Revision' });
  const intent = `Leave out ${column}`;
  await fromMenu('Revise with MUSE', card.getByRole('heading'));
  await revision.getByRole('textbox', { name: 'Your own change' }).fill(intent);
  await lab.page.keyboard.press('Enter');
  const repair = revision.getByRole('group', { name: intent });
  await repair.getByText('What the agent is told').click();
  const handOff = (await repair.locator('.muse-HandOff').textContent())!;
  expect(handOff).toMatch(/Feature Engineering.*stage 5 of 7.*Leave out/s);
  await audit(lab, 'revise-hand-off');

  // The model is held back, so that the outdated cells can be seen.
  const revised = analysisWith('columns=TARGET', `columns=[TARGET, "${column}"]`);
  let release = () => {};
  const released = new Promise<void>(resolve => (release = resolve));
  provider.script = request => released.then(() => revised(request));
  await repair.getByRole('button', { name: 'Apply' }).click();
  await expect(revision).toContainText('The agent is doing the steps again', RUN);
  await expect(card).toContainText('Out of date');
  await audit(lab, 'revise-applying-stale');
  await card.getByRole('heading').getByRole('link').click();
  await expect(lab.notebook.locator('.jp-Cell[data-muse-stale]').first()).toBeVisible();
  await lab.button('Pause').click();
  release();
  await expect(lab.status).toHaveText('Paused', RUN);
  await expect(lab.button('Resume')).toBeFocused();
  await lab.button('Resume').click();
  await expect(revision).toHaveAttribute('data-status', 'applied', RUN);
  await lab.finished();

  expect(provider.requests.some(({ turns }) => turns.at(-1)!.text.includes(handOff))).toBe(true);
  expect(JSON.parse(lab.read('churn.muse/baseline_metrics.json')).features).not.toContain(column);
  const after = (await lab.state()).cells;
  const steps = (cells: any[]) => cells.filter(({ metadata }) => metadata.muse?.role === 'step');
  const stages = steps(after).map(({ metadata }) => metadata.muse.stage);
  expect(stages).toEqual([
    'objective',
    'issues',
    'cleaning',
    'eda',
    'features',
    'modeling',
    'report'
  ]);
  expect(
    steps(after)
      .slice(0, 6)
      .map(({ id }) => id)
  ).toEqual(steps(before).map(({ id }) => id));
  expect(steps(after).slice(0, 4)).toEqual(steps(before).slice(0, 4));
  expect(new Set(await sources(lab)).size).toBe(after.length);
  await expect(lab.cards).toHaveCount(7);
  await expect(lab.chat).toBeHidden();
  await expect(lab.page.locator('[data-muse-stale], .muse-Card[data-stale=true]')).toHaveCount(0);
});
