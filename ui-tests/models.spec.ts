// Each provider's SDK, in the page, through the server's proxy to a loopback provider.
import {
  FINAL_ANSWER,
  FOLLOW_UP_ANSWER,
  PROSE,
  scriptedAnalysis,
  stageOf
} from '../tests/support/scripted-analysis';
import { audit, picture } from './support/audit';
import { expect, test } from './support/fixtures';
import { Lab, RUN } from './support/lab';

async function openExample(lab: Lab) {
  lab.writeExampleData();
  lab.writeNotebook('churn.ipynb', { inputs: ['subscribers.csv'] });
  await lab.open('churn.ipynb');
}

for (const [name, id] of [
  ['Claude', 'anthropic'],
  ['Gemini', 'gemini']
]) {
  test(`${name} does the stages and a follow-up, after consent`, async ({
    modelLab: lab,
    provider
  }) => {
    provider.script = scriptedAnalysis('cancelled');
    await openExample(lab);
    if (id === 'gemini') {
      const picker = lab.panel.getByRole('combobox');
      await picker.focus();
      const first = picker.locator('optgroup[label=Gemini] option').first();
      await picker.selectOption(await first.getAttribute('value'));
    }
    await lab.button('Start').click();
    await expect(lab.panel.getByRole('form', { name: 'Before anything is sent' })).toContainText(
      '127.0.0.1'
    );
    expect(provider.requests).toEqual([]);
    await lab.button('Continue').click();
    await lab.finished();

    await expect(lab.cards.filter({ hasText: PROSE })).toHaveCount(7);
    await expect(lab.button('2,000 rows read: none lost 1,600 training 400 test')).toBeVisible();
    await expect(lab.panel.locator('.muse-Facts')).toContainText(/[\d,]+ tokens/);
    await expect(lab.panel.locator('.muse-Chat')).toContainText(FINAL_ANSWER);
    const providers = (prose: boolean) =>
      new Set(
        provider.requests.filter(({ schema }) => !!schema === prose).map(each => each.provider)
      );
    expect([providers(false), providers(true)]).toEqual([new Set([id]), new Set(['gemini'])]);

    await lab.request('How many rows are there?');
    await expect(lab.panel.getByRole('log')).toContainText(FOLLOW_UP_ANSWER);
    await expect(lab.cards).toHaveCount(8);
    await expect(lab.notebook.locator('.jp-OutputArea', { hasText: '2000 rows' })).toHaveCount(2);
  });
}

test('a second tab watches, and a reload pauses the run until Resume', async ({
  modelLab: lab,
  provider,
  page
}) => {
  const script = scriptedAnalysis('cancelled');
  let held = false;
  provider.script = request => {
    if (held || request.schema || stageOf(request) !== 'cleaning') return script(request);
    held = true;
    return { fault: 'silent' };
  };
  await openExample(lab);
  await lab.button('Start').click();
  await lab.button('Continue').click();
  await expect(lab.card('Data Cleaning')).toContainText('This reply will not be finished', RUN);
  await lab.request('Keep it simple.');

  const other = new Lab(await page.context().newPage(), lab.server, lab.folder);
  await other.open('churn.ipynb');
  await expect(other.panel).toContainText('Another tab is running this analysis');
  await expect(other.status).toHaveText('Stage 3 of 7: Data Cleaning');
  await expect(other.button(/Stop|Resume/)).toHaveCount(0);
  await audit(other, 'run-in-another-tab');

  await page.reload();
  await lab.restored();
  await expect(lab.status).toHaveText('Paused');
  await expect(lab.card('Detect Data Issues')).toHaveAttribute('data-status', 'done');
  await lab.button(/^Chat/).click();
  await expect(lab.chat).toContainText('Keep it simple.');
  await picture(lab, 'run-paused-tab-closed');
  await other.page.close();
  await lab.button('Resume').click();
  await lab.finished();
  const sources = (await lab.state()).cells.map(cell => cell.source);
  expect(sources).toEqual([...new Set(sources)]);
  await expect(lab.panel.locator('article[data-status=done]')).toHaveCount(7);
});

test('models are listed only once the form is used, and a rejected key says so', async ({
  modelLab: lab,
  provider,
  page
}) => {
  const { anthropic } = provider.keys;
  provider.keys.anthropic = 'another key';
  const listings: string[] = [];
  page.on('request', request => request.url().includes('/models') && listings.push(request.url()));
  try {
    await lab.open();
    await expect(lab.panel.locator('optgroup')).toHaveCount(2);
    expect(listings).toEqual([]);
    await lab.panel.getByRole('textbox', { name: 'Goal' }).click();
    await expect(lab.panel.getByRole('alert')).toContainText(/key/);
    await expect(lab.panel.getByRole('combobox')).toHaveValue('builtin');
    await picture(lab, 'start-key-rejected');
  } finally {
    provider.keys.anthropic = anthropic;
  }
  expect(provider.violations.splice(0)).not.toEqual([]);
  await lab.button('Try again').click();
  await expect(lab.panel.getByRole('combobox')).toHaveValue(/^anthropic\//);
});
