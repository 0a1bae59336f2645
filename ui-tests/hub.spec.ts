// Two users of a real JupyterHub, whose service holds the organisation's keys.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, type Browser, type Page } from '@playwright/test';
import {
  startProviderServer,
  type Fault,
  type ProviderServer,
  type ScriptRequest
} from '../tests/support/provider-server';
import { PROSE, scriptedAnalysis, stageOf } from '../tests/support/scripted-analysis';
import { picture } from './support/audit';
import { signIn, startHub, type Hub } from './support/hub';
import { Lab, RUN } from './support/lab';
import { fromMenu } from './support/pointer';

const IS_ROOT = process.getuid?.() === 0;
const GOALS = { ada: 'Predict who cancels in Aberdeen', bo: 'Predict who cancels in Bologna' };
type Name = keyof typeof GOALS;

let provider: ProviderServer;
let hub: Hub;
let ada: User;
let bo: User;
let admin: Page;

type User = Awaited<ReturnType<typeof arrive>>;

/** Signs in on the way to a notebook, and keeps all that the page is sent but its scripts. */
async function arrive(browser: Browser, name: Name) {
  const page = await (await browser.newContext({ timezoneId: 'Asia/Tokyo' })).newPage();
  const traffic: Promise<string>[] = [];
  const refused: string[] = [];
  page.on('requestfinished', request => {
    if (request.resourceType() === 'script') return;
    const received = request.response().then(async response => {
      return JSON.stringify(await response!.allHeaders()) + (await response!.text());
    });
    traffic.push(received.catch(() => ''));
  });
  // The browser keeps no body of a stream that the page has hung up on.
  await page.exposeFunction('received', (text: string) => traffic.push(Promise.resolve(text)));
  await page.addInitScript(() => {
    const { fetch, received } = window as any;
    window.fetch = async (...given) => {
      const response: Response = await fetch(...given);
      if (response.url.includes('/muse/models/')) {
        const text = response.clone().body!.pipeThrough(new TextDecoderStream());
        text.pipeTo(new WritableStream({ write: text => void received(text) })).catch(() => {});
      }
      return response;
    };
  });
  page.on('response', response => response.status() === 402 && refused.push(response.url()));
  page.on('websocket', socket =>
    socket.on('framereceived', ({ payload }) => traffic.push(Promise.resolve(String(payload))))
  );
  const lab = new Lab(page, hub.serverOf(name), 'work');
  lab.writeExampleData();
  lab.writeNotebook('churn.ipynb', { inputs: ['subscribers.csv'], goal: GOALS[name] });
  await page.goto(`${hub.url}/hub/user-redirect/lab/tree/work/churn.ipynb`);
  await signIn(page, name);
  await page.waitForURL(({ href }) => href.startsWith(`${lab.server.url}lab`), RUN);
  await lab.restored();
  await lab.kernelIdle();
  await lab.showPanel();
  return Object.assign(lab, { name, traffic, refused });
}

/** Keeps the agent's next such request waiting. It then gets `fault`, or else its usual reply. */
function holdReply(applies: (request: ScriptRequest) => boolean, fault?: Fault) {
  const script = scriptedAnalysis('cancelled');
  const hold = { asked: false, release() {} };
  provider.script = async request => {
    if (hold.asked || request.schema || !applies(request)) return script(request);
    await new Promise<void>(release => Object.assign(hold, { asked: true, release }));
    return fault ?? script(request);
  };
  return hold;
}

async function setQuota(kind: string, name: string, tokens: string) {
  await admin.getByLabel('For a').selectOption(kind);
  await admin.getByLabel('Name').fill(name);
  await admin.getByLabel('Tokens').fill(tokens);
  await Promise.all([admin.waitForEvent('load'), admin.getByRole('button').click()]);
}

/** What a function in the user's own kernel returns. */
async function inKernel({ page }: User, body: string) {
  const code = `import json, os, urllib.request\ndef _look():\n${body.replace(/^/gm, '    ')}`;
  const said: string = await page.evaluate(async code => {
    const { kernel } = (window as any).jupyterapp.shell.currentWidget.sessionContext.session;
    const future = kernel.requestExecute({ code, store_history: false });
    let text = '';
    future.onIOPub = ({ content }: any) => (text += content.text ?? content.evalue ?? '');
    await future.done;
    return text;
  }, `${code}\nprint(json.dumps(_look()))`);
  return JSON.parse(said);
}

const readInKernel = (user: User, file: string) =>
  inKernel(
    user,
    `try:\n  return open(${JSON.stringify(file)}).read()\nexcept PermissionError:\n  return "denied"`
  );

const statusInKernel = (user: User, url: string) =>
  inKernel(
    user,
    `headers = {"Authorization": "token " + os.environ["JUPYTERHUB_API_TOKEN"]}
try:
  return urllib.request.urlopen(urllib.request.Request("${url}", headers=headers)).status
except urllib.error.HTTPError as error:
  return error.status`
  );

function textBelow(...folders: string[]) {
  return folders
    .flatMap(folder => fs.readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter(entry => entry.isFile())
    .map(entry => fs.readFileSync(path.join(entry.parentPath, entry.name), 'latin1'))
    .join('\n');
}

test.describe.configure({ mode: 'serial', timeout: 600_000 });

test.beforeAll(async ({ browser }) => {
  test.setTimeout(400_000);
  provider = await startProviderServer(scriptedAnalysis('cancelled'));
  hub = await startHub(provider, { 'muse-users': ['ada', 'bo'], 'muse-admins': ['admin'] });
  [ada, bo] = await Promise.all([arrive(browser, 'ada'), arrive(browser, 'bo')]);
  admin = await (await browser.newContext()).newPage();
  await admin.goto(`${hub.url}/services/muse/`);
  await signIn(admin, 'admin');
});

test.afterAll(async () => {
  for (const page of [ada?.page, bo?.page, admin]) await page?.context().close();
  if (hub) fs.writeFileSync(test.info().outputPath('hub.log'), hub.log());
  await hub?.stop();
  await provider.close();
});

test('one user is stopped by the quota while the other goes on', async () => {
  const hers = holdReply(
    request => request.turns[0].text.includes(GOALS.ada) && stageOf(request) === 'report',
    // A provider that quotes the key, to show that it still does not reach the page.
    { fault: 'status', status: 500, message: `Bad luck, ${provider.keys.anthropic}` }
  );
  await setQuota('user', 'bo', '15000');
  const form = { kind: 'user', name: 'bo', tokens: '' };
  const withoutXsrf = await admin.request.post(admin.url(), { form });
  expect(withoutXsrf.status()).toBe(403);

  for (const user of [ada, bo]) {
    const picker = user.panel.getByRole('combobox');
    await picker.focus();
    await expect(picker.getByRole('option')).toHaveText([
      'Built-in analyst',
      'Claude Fast',
      'Claude Capable',
      'gemini 7 quick'
    ]);
    await user.button('Start').click();
    await expect(user.panel.getByRole('form', { name: 'Before anything is sent' })).toContainText(
      `Claude Capable at ${new URL(provider.env.MUSE_ANTHROPIC_BASE_URL).host} (through your organisation's JupyterHub)`
    );
    await user.button('Continue').click();
  }

  await expect(bo.status).toHaveText('Could not go on', RUN);
  // The week starts at midnight in UTC, which is not midnight for this user.
  await expect(bo.panel.getByRole('alert')).toContainText(
    /used up your allowance of 15,000 tokens a week\. It starts again on Monday,? \d+ \w+ at 09:00/
  );
  await expect(bo.card('Objective')).toHaveAttribute('data-status', 'done');
  await expect(bo.panel.getByRole('option', { name: 'Built-in analyst' })).toBeAttached();
  await picture(bo, 'run-failed-quota');

  await expect.poll(() => hers.asked, RUN).toBe(true);
  hers.release();
  await ada.finished();
  await expect(ada.cards.filter({ hasText: PROSE })).toHaveCount(7);
  expect(ada.refused).toEqual([]);
  expect(bo.refused.filter(url => url.includes('/v1/messages'))).toHaveLength(1);

  await admin.reload();
  const number = (text: string) => Number(/([\d,]+)(?: tokens)?$/.exec(text)![1].replace(/,/g, ''));
  const used = async (name: string) =>
    number(await admin.getByRole('row', { name }).getByRole('cell').first().innerText());
  expect(await used('bo')).toBeGreaterThanOrEqual(15_000);
  // Each rounds the cache's tenths in its own way.
  const shown = number(await ada.panel.locator('.muse-Facts li').last().innerText());
  expect(Math.abs((await used('ada')) - shown)).toBeLessThan(provider.requests.length / 2);
});

test('the stopped run goes on with a new quota, and outlasts an expired sign-in', async () => {
  await setQuota('group', 'muse-users', '1000000');
  await setQuota('user', 'bo', '');
  const next = holdReply(() => true);
  await bo.button('Resume').click();
  await expect.poll(() => next.asked, RUN).toBe(true);

  await test.step('waiting for a model counts as activity, so no culler ends the server', async () => {
    // JupyterLab's own polling would count as well, but it stops in a tab that is hidden.
    const others = /\/user\/bo\/(?!muse\/)/;
    await bo.page.route(others, () => undefined);
    const active = async () => Date.parse((await hub.api('users/bo')).servers[''].last_activity);
    const since = Date.now() + 2000;
    await expect.poll(active).toBeGreaterThan(since);
    await bo.page.unroute(others);
  });

  await bo.page.context().request.get(`${hub.url}/hub/logout`);
  await bo.page.waitForResponse(answer => answer.status() === 403 && /muse/.test(answer.url()));
  next.release();
  await expect(bo.panel.getByText(/sign in again/i).first()).toBeVisible();
  await bo.page.reload();
  await signIn(bo.page, 'bo');
  await bo.restored();
  await expect(bo.button('Resume')).toBeVisible(RUN);
  await bo.button('Resume').click();
  await bo.finished();
  const sources = (await bo.state()).cells.map(cell => cell.source);
  expect(sources).toEqual([...new Set(sources)]);
  await expect(bo.panel.locator('article[data-status=done]')).toHaveCount(7);
});

test('each verifies a result', async () => {
  async function verify(user: User, printed: string, figure: RegExp) {
    // A cell that is out of view is not in the page.
    await user.page.evaluate(printed => {
      const { content } = (window as any).jupyterapp.shell.currentWidget;
      const prints = ({ model }: any) => model.sharedModel.source.includes(`${printed}")`);
      return content.scrollToCell(content.widgets.find(prints), 'end');
    }, printed);
    const output = user.notebook.locator('.jp-OutputArea-output', { hasText: printed }).first();
    await fromMenu('Help Me Verify', output, figure);
    await user.plans.first().click(RUN);
    const verdict = user.chat.getByRole('region', { name: /^(Passed|Failed|Inconclusive)/ });
    await expect(verdict.or(user.button('Allow'))).toBeVisible(RUN);
    if (await user.button('Allow').isVisible()) await user.button('Allow').click();
    await expect(verdict).toBeVisible(RUN);
    await expect(verdict).toHaveAccessibleName(/^Passed/);
  }
  await Promise.all([verify(ada, 'test AUC', /0\.\d+/), verify(bo, 'rows', /2000/)]);
});

test("neither can see the other's run or the organisation's keys", async () => {
  const keys = new RegExp(Object.values(provider.keys).join('|'));
  const { pid } = await hub.api('services/muse');
  const entries = process.platform === 'linux' ? ['environ', 'cmdline'] : [];
  for (const entry of entries) {
    const text = fs.readFileSync(`/proc/${pid}/${entry}`, 'utf8');
    expect(text).toContain('muse');
    expect(text).not.toMatch(keys);
  }
  const shared = ['etc', 'tmp'].map(name => path.join(hub.top, name));
  expect(keys.test(textBelow(...shared, path.join(hub.top, 'home')) + hub.log())).toBe(false);

  for (const [user, other] of [
    [ada, bo],
    [bo, ada]
  ]) {
    const trace = (of: User) => `${of.server.url}api/contents/work/churn.muse/trace.jsonl`;
    const run = (of: User) => `${of.server.url}muse/run/trace?folder=work/churn.muse&from=0`;
    for (const address of [trace, run]) {
      expect(await statusInKernel(user, address(user))).toBe(200);
      expect(await statusInKernel(user, address(other))).toBe(403);
    }
    expect(await inKernel(user, 'return str(os.environ)')).not.toMatch(keys);
    const connection = 'import ipykernel\nreturn open(ipykernel.get_connection_file()).read()';
    expect(await inKernel(user, connection), 'outputs are encrypted').toContain('curve_secretkey');

    const visit = await user.page.context().newPage();
    const answer = await visit.goto(`${other.server.url}files/work/churn.muse/trace.jsonl`);
    expect([403, 404]).toContain(answer!.status());
    await visit.goto(`${hub.url}/services/muse/`);
    await expect(visit.getByRole('rowheader')).toHaveText([user.name]);
    await expect(visit.getByRole('button')).toHaveCount(0);
    await visit.close();

    // Only root can give the two users, and the service, different uids.
    expect(await readInKernel(user, user.file('churn.muse/trace.jsonl'))).toContain(
      GOALS[user.name]
    );
    const closed = [
      other.file('churn.muse/trace.jsonl'),
      ...['anthropic.key', 'muse-usage.sqlite'].map(name => path.join(hub.top, 'hub', name)),
      ...(entries.length > 0 ? [`/proc/${pid}/environ`] : [])
    ];
    for (const file of IS_ROOT ? closed : []) expect(await readInKernel(user, file)).toBe('denied');

    const traffic = (await Promise.all(user.traffic)).join('\n');
    expect(traffic.includes(GOALS[user.name])).toBe(true);
    expect(traffic.includes('Bad luck, [secret]')).toBe(user === ada);
    expect([keys.test(traffic), traffic.includes(GOALS[other.name])]).toEqual([false, false]);
  }
  expect(provider.violations).toEqual([]);
});
