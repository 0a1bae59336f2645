// A run through its questions and rests: by keyboard, and for a user who is elsewhere.
import fs from 'node:fs';
import type { Fault, ScriptReply } from '../tests/support/provider-server';
import { addCell } from '../tests/support/scripted-analysis';
import { audit, picture } from './support/audit';
import { expect, test } from './support/fixtures';
import { code, markdown } from './support/lab';

const QUESTION = {
  question: 'Should the 1,204 rows with no price be removed?',
  why: 'The goal does not say whether returns count as sales.',
  affected: '1,204 of 5,000 rows (24%), all of them returns.',
  consequence: 'Without them, the forecast is of gross sales.',
  safe_option: 'Keep the rows',
  other_options: ['Remove them', 'Fill in the usual price of each product']
};

test('a run that rests out of sight says so, and the keyboard keeps its place', async ({
  modelLab: lab,
  provider,
  page
}) => {
  const waiting: ((reply: ScriptReply | Fault) => void)[] = [];
  provider.script = ({ schema }) =>
    schema
      ? {
          json: {
            summary: '',
            findings: [],
            steps: [],
            ...(schema.properties.faults && { faults: [] })
          }
        }
      : new Promise(resolve => waiting.push(resolve));
  const reply = async (given: ScriptReply | Fault) => {
    await expect.poll(() => waiting.length).toBe(1);
    waiting.pop()!(given);
  };
  const toast = page.locator('.Toastify__toast');
  const focusInPanel = () => expect(lab.panel.locator(':focus')).toHaveCount(1);
  const notices = () => page.locator('.jp-Notification-Status-Text');
  /** Playwright keeps every page visible. */
  const hideTab = (hidden: boolean) =>
    page.evaluate(hidden => {
      Object.defineProperty(document, 'hidden', { value: hidden, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, hidden);
  lab.writeNotebook('mine.ipynb', { cells: [markdown('## Prices'), code('price = 1')] });
  fs.writeFileSync(lab.file('other.ipynb'), lab.read('mine.ipynb'));
  await lab.open('mine.ipynb');

  await test.step('no notification for one who is looking', async () => {
    await page.keyboard.press('Alt+Shift+G');
    await expect(lab.panel.getByRole('textbox', { name: 'Goal' })).toBeFocused();
    await page.keyboard.type('Tidy the prices\n');
    await expect(lab.status).toHaveText('Waiting for your answer');
    await focusInPanel();
    await audit(lab, 'question-consent');
    await expect(notices()).toHaveText('0');
    await lab.fromPalette('Answer the Question from MUSE');
    await expect(lab.panel.getByRole('alert')).toBeFocused();
    for (const key of ['Tab', 'Enter']) await page.keyboard.press(key);
    await expect(lab.status).toHaveText('Working');
    await focusInPanel();
  });

  await test.step('a question, while the panel is closed', async () => {
    await page.getByRole('tab', { name: 'MUSE' }).click();
    await reply({ calls: [{ name: 'ask_user', input: QUESTION }] });
    await expect(toast).toContainText('MUSE: Waiting for your answer (mine.ipynb)');
    await toast.getByRole('button', { name: 'Answer' }).click();
    await expect(lab.panel.getByRole('alert')).toBeFocused();
    await expect(notices()).toHaveText('0');
    await audit(lab, 'question-agent');
    await page.keyboard.press('Tab');
    await expect(lab.button('Keep the rows (safest)')).toBeFocused();
    await page.keyboard.press('Enter');
    await reply({ calls: [addCell('Save a copy', 'open("copy.csv", "w").write("price")')] });
    await lab.panel.getByText('The code').click();
    await audit(lab, 'question-approval');
    await lab.command('muse:write-goal');
    await lab.command('muse:allow-request');
    await expect(lab.panel.getByRole('form', { name: /needs your approval/ })).toBeFocused();
    await expect(lab.status).toHaveText('Waiting for your answer');
    await lab.fromPalette('Allow What MUSE Asks');
    await expect(lab.status).toHaveText('Working');
    await expect(lab.chat).toContainText(/rows with no price be removed\?Your answerKeep the rows/);
    await picture(lab, 'chat-answered');
  });

  await test.step('a failure, while another notebook is in front', async () => {
    await lab.command('docmanager:open', { path: `${lab.folder}/other.ipynb` });
    await expect(lab.panel).toContainText('other.ipynb');
    await reply({ fault: 'status', status: 400, message: 'Your credit balance is too low.' });
    await toast
      .filter({ hasText: 'Could not go on' })
      .getByRole('button', { name: 'Show' })
      .click();
    await expect(lab.panel.getByRole('alert')).toContainText('credit balance');
    await audit(lab, 'run-failed-provider');
  });

  await test.step('the end, while the tab is hidden', async () => {
    await lab.fromPalette('Resume MUSE');
    await hideTab(true);
    await reply({ text: 'The prices are tidy.' });
    await expect(toast.last()).toContainText('MUSE: Finished (mine.ipynb)');
    await expect(page).toHaveTitle(/^● /);
    await hideTab(false);
    await expect(page).not.toHaveTitle(/●/);
    await expect(notices()).toHaveText('0');
  });

  await test.step("a colleague's run is trusted from the palette", async () => {
    await lab.command('docmanager:save');
    await lab.command('application:close');
    const trace = 'mine.muse/trace.jsonl';
    fs.writeFileSync(lab.file(trace), lab.read(trace).replaceAll('Tidy the', 'Mend the'));
    await lab.command('docmanager:open', { path: `${lab.folder}/mine.ipynb` });
    await expect(lab.button('I trust it')).toBeVisible();
    await audit(lab, 'run-untrusted');
    await lab.fromPalette('Trust This MUSE Analysis');
    await expect(lab.button('I trust it')).toHaveCount(0);
    await lab.fromPalette('Enlarge the MUSE Chat');
    await expect(lab.cards).toHaveCount(0);
  });
});
