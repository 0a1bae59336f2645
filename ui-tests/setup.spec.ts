// A user hands their own server a key. Every address here is the loopback provider's.
import fs from 'node:fs';
import path from 'node:path';
import { audit, picture } from './support/audit';
import { expect, test } from './support/fixtures';

test('a key is handed over by keyboard, tested, used, replaced and removed', async ({
  lab,
  provider,
  page
}) => {
  const address = provider.env.MUSE_ANTHROPIC_BASE_URL;
  const key = provider.keys.anthropic;
  const answers: Promise<string>[] = [];
  page.on('response', response => {
    if (response.url().includes('/muse/')) answers.push(response.text().catch(() => ''));
  });
  const claude = lab.panel.getByRole('region', { name: 'Claude, or a local model' });
  const result = claude.getByRole('status');
  const { keyboard } = page;
  /** From the section's heading, which has the keyboard after each change. */
  async function press(name: string, tabs: number) {
    for (let tab = 0; tab < tabs; tab++) await keyboard.press('Tab');
    await expect(claude.getByRole('button', { name })).toBeFocused();
    await keyboard.press('Enter');
  }
  async function enter(text: string) {
    await keyboard.press('Tab');
    await keyboard.insertText(text);
    expect(await page.content()).not.toContain(text);
    await keyboard.press('Enter');
  }
  provider.requests.length = 0;
  provider.script = () => ({ text: 'OK' });
  lab.writeNotebook('mine.ipynb', { inputs: ['sales.csv'] });
  fs.writeFileSync(lab.file('sales.csv'), 'a,b\n1,2\n');
  await lab.open('mine.ipynb');

  try {
    await lab.button('Set up a model').click();
    await expect(claude).toContainText('Not set up.');
    await picture(lab, 'setup-none');
    await press('Use a local server', 3);
    await keyboard.insertText(address.replace('http://', ''));
    await enter('a-mistaken-key');
    await expect(claude.getByRole('alert')).toContainText('must be an address such as');
    await audit(lab, 'setup-bad-address');
    await claude.getByLabel('Address').fill(address);
    await keyboard.press('Enter');
    await expect(result).toContainText('rejected the key');
    await expect(claude).toContainText(`Your own key. Requests go to ${address}`);
    await picture(lab, 'setup-key-rejected');

    await keyboard.press('Escape');
    await lab.panel.getByRole('textbox', { name: 'Goal' }).click();
    const rejected = lab.panel.getByRole('alert').filter({ hasText: 'rejected the key' });
    await rejected.getByRole('button', { name: 'Set up a model' }).click();
    await expect(claude).toBeVisible();
    await press('Change address or key', 3);
    await expect(claude.getByLabel('Key')).toHaveValue('');
    await enter(key);
    await expect(result).toContainText('It works');
    await audit(lab, 'setup-works');

    await lab.button('Done').click();
    await lab.button('Start').click();
    await expect(lab.panel.getByRole('form', { name: 'Before anything is sent' })).toContainText(
      new URL(address).host
    );

    await lab.fromPalette('Set Up a Model for MUSE');
    await claude.getByRole('button', { name: 'Remove' }).click();
    await expect(claude).toContainText('Not set up.');
    await lab.button('Done').click();
    await lab.button('Continue').click();
    await expect(lab.panel.getByRole('alert')).toContainText('has no key for this model');
    await picture(lab, 'run-failed-no-key');
    await expect(lab.button('Set up a model')).toBeVisible();
    expect(provider.requests.map(({ turns }) => turns[0].text)).toEqual([
      'Reply with the one word OK.'
    ]);

    const home = path.dirname(lab.server.root);
    expect(fs.readdirSync(path.join(home, 'data/muse-keys/anthropic'))).toEqual([]);
    const log = fs.readFileSync(path.join(home, 'server.log'), 'utf8');
    const kept = [log, lab.read('mine.muse/trace.jsonl'), await page.content()];
    const stored = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
    const everything = [...kept, stored, ...(await Promise.all(answers))].join('\n');
    expect(everything).not.toMatch(new RegExp(`${key}|a-mistaken-key`));
  } finally {
    await lab.server.api('muse/setup/anthropic', 'DELETE');
    provider.violations.length = 0;
  }
});
