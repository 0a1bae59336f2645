// `pip install git+file://…`, beside the oldest JupyterLab and server that MUSE allows.
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { STAGES } from '../src/trace/stages';
import { scriptedAnalysis } from '../tests/support/scripted-analysis';
import { expect, test } from './support/fixtures';
import { expectSkills, INSTALLING_MS, Site } from './support/installing';
import { GOAL, Lab } from './support/lab';
import { startLab, toolOf, type LabServer } from './support/server';

let site: Site;
let server: LabServer | undefined;

test.beforeAll(() => void (site = new Site()));
test.afterAll(async () => {
  await server?.stop();
  site.remove();
});

test('pip builds and installs MUSE from a git repository', async ({ page, provider }) => {
  test.setTimeout(INSTALLING_MS);
  const environment = await site.environment('environment', '--seed');

  await test.step('pip installs it, and the extra adds the libraries', async () => {
    const cwd = site.copyProject('repository');
    const git = ['git', '-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
    await site.run([...git, 'init'], { cwd });
    await site.run([...git, 'add', '--all'], { cwd });
    await site.run([...git, 'commit', '--no-gpg-sign', '--no-verify', '-m', 'Test'], { cwd });
    // uv fetches the dependencies, in a tenth of pip's time.
    await site.run([
      toolOf(environment, 'pip'),
      'install',
      '--no-deps',
      `git+${pathToFileURL(cwd)}`
    ]);
    fs.rmSync(cwd, { recursive: true });
    const own = (await site.requirements(environment)).filter(name => !/^ipykernel/.test(name));
    await site.installOldest(environment, own);
    await site.install(environment, ...(await site.requirements(environment, 'analysis')));
    await site.run([toolOf(environment, 'pip'), 'check']);
  });

  server = await startLab({ JUPYTER_PATH: undefined }, { environment });
  const lab = new Lab(page, server);

  await test.step('the command line runs an analysis with a model and its skills', async () => {
    provider.script = scriptedAnalysis('cancelled');
    provider.requests.length = provider.violations.length = 0;
    lab.writeExampleData();
    const muse = [toolOf(environment, 'jupyter'), 'muse'];
    await site.run([...muse, 'run', 'subscribers.csv', '--goal', GOAL, '--out', '.'], {
      cwd: lab.file(''),
      env: provider.env
    });
    expectSkills(provider);
    expect(fs.existsSync(lab.file('analysis.muse/final_report.md'))).toBe(true);
  });

  await test.step('JupyterLab shows that run, from the trace that its server reads', async () => {
    await lab.open('analysis.ipynb');
    await lab.finished();
    await expect(lab.cards.getByRole('heading', { level: 4 })).toHaveText(
      STAGES.map(stage => stage.title)
    );
  });

  await test.step('the command ran with another home, so its run has to be trusted', async () => {
    await lab.button('I trust it').click();
    await expect(lab.panel).not.toContainText('made by someone else');
  });
});
