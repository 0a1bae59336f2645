// A notebook that is renamed, moved or copied, in the middle of a cell and at rest.
import fs from 'node:fs';
import { expect, test } from './support/fixtures';
import { code, type Lab, RUN } from './support/lab';
import { dialogButton, savedOutputs, scriptSteps, start } from './support/steps';

/** The requests that the file browser makes for Rename, a drag and Duplicate. */
const onFiles = (lab: Lab, method: 'rename' | 'copy', ...names: string[]) =>
  lab.page.evaluate(
    ([method, ...paths]) =>
      (window as any).jupyterapp.serviceManager.contents[method](...paths).then(() => undefined),
    [method, ...names.map(name => `${lab.folder}/${name}`)]
  );
const show = (lab: Lab, name: string) =>
  lab.command('docmanager:open', { path: `${lab.folder}/${name}` });

/** The server fails to list a folder whose files are renamed meanwhile, so the browser leaves it. */
async function open(lab: Lab, name: string) {
  await lab.open(name);
  await lab.command('filebrowser:go-up');
  await expect(lab.page.locator('#filebrowser .jp-BreadCrumbs')).not.toContainText(lab.folder);
}

async function saveAs(lab: Lab, name: string) {
  await lab.command('docmanager:save-as');
  await lab.page.locator('.jp-Dialog input').fill(`${lab.folder}/${name}`);
  await dialogButton(lab, 'Save').click();
}

async function expectCopyOf(lab: Lab, original: string) {
  await expect(lab.panel).toContainText(`This is a copy of ${original}`);
  await expect(lab.button(/Resume|Stop/)).toHaveCount(0);
}

/** Consent is for one folder, so it may be asked again after a move. */
async function resume(lab: Lab, done: () => Promise<void>) {
  await lab.page.addLocatorHandler(lab.button('Continue'), button => button.click());
  await lab.button('Resume').click();
  await done();
  await lab.page.removeLocatorHandler(lab.button('Continue'));
}

test('a run stays with its notebook through renames, copies and moves', async ({
  modelLab: lab,
  provider
}) => {
  const steps = scriptSteps(lab, provider, 6);
  const reaches = (step: number) => async () => {
    steps.end(step - 1);
    await expect(lab.panel.locator('.muse-Run-doing')).toContainText(`Step ${step}`, RUN);
    await steps.begun(lab, step);
  };
  const move = async (from: string, to: string, ...names: string[]) => {
    for (const name of names) await onFiles(lab, 'rename', from + name, to + name);
  };
  fs.mkdirSync(lab.file('sub'));
  fs.writeFileSync(lab.file('data.csv'), 'x,y\n1,2\n');
  lab.writeNotebook('a.ipynb', { inputs: ['data.csv'] });
  await open(lab, 'a.ipynb');
  await start(lab);

  await test.step('renamed and duplicated in mid-cell', async () => {
    await steps.begun(lab, 1);
    await onFiles(lab, 'rename', 'a.ipynb', 'b.ipynb');
    await onFiles(lab, 'copy', 'b.ipynb', '');
    await onFiles(lab, 'rename', 'b-Copy1.ipynb', 'twin.ipynb');
    await show(lab, 'twin.ipynb');
    await expectCopyOf(lab, 'b.ipynb');
    await show(lab, 'b.ipynb');
    await reaches(2)();
  });

  await test.step('saved under another name in mid-cell', async () => {
    await saveAs(lab, 'saved.ipynb');
    await dialogButton(lab, /Discard/).click();
    await expect(lab.page.getByRole('tab', { name: 'b.ipynb' })).toHaveCount(0);
    await show(lab, 'saved.ipynb');
    await expect(lab.panel).toContainText('saved.ipynb');
    await expectCopyOf(lab, 'b.ipynb');
    await show(lab, 'b.ipynb');
    await resume(lab, reaches(3));
  });

  await test.step('moved in mid-cell: alone, then its folder, then its data', async () => {
    await move('', 'sub/', 'b.ipynb');
    await expect(lab.panel).toContainText('a.muse, is not beside the notebook');
    expect(fs.readdirSync(lab.file('sub'))).not.toContain('a.muse');
    steps.end(3);
    await move('', 'sub/', 'a.muse');
    await expect(lab.panel).toContainText('or its notebook moved');
    await lab.button('Resume').click();
    await expect(lab.panel.getByRole('alert')).toContainText('data.csv does not exist');
    await move('', 'sub/', 'data.csv');
    await resume(lab, reaches(4));
  });

  await test.step('moved in mid-cell with all that is beside it', async () => {
    await onFiles(lab, 'rename', 'sub', 'new');
    await resume(lab, reaches(5));
    await lab.button('Pause').click();
    steps.end(5);
    await expect(lab.status).toHaveText('Paused');
    await expect.poll(() => savedOutputs(lab, 'new/b.ipynb')).toEqual(steps.outputs.slice(0, 5));
  });

  await test.step('copied, renamed and moved at rest', async () => {
    await saveAs(lab, 'new/rest.ipynb');
    await expectCopyOf(lab, 'b.ipynb');
    await show(lab, 'new/b.ipynb');
    await lab.kernelIdle();
    await onFiles(lab, 'rename', 'new/b.ipynb', 'new/c.ipynb');
    await expect.poll(() => lab.read('new/a.muse/trace.jsonl')).toContain('c.ipynb');
    const trace = lab.read('new/a.muse/trace.jsonl');
    await onFiles(lab, 'copy', 'new/c.ipynb', 'new');
    await show(lab, 'new/c-Copy1.ipynb');
    await expectCopyOf(lab, 'c.ipynb');
    await lab.kernelIdle();
    await lab.command('notebook:run-all-cells');
    expect(lab.read('new/c-Copy1.a.muse/marks.txt')).toBe('12345');
    expect(lab.read('new/a.muse/trace.jsonl')).toBe(trace);

    await show(lab, 'new/c.ipynb');
    await move('new/', '', 'c.ipynb');
    await expect(lab.panel).toContainText('a.muse, is not beside the notebook');
    await move('new/', '', 'a.muse', 'data.csv');
    await resume(lab, reaches(6));
  });

  await lab.button('Pause').click();
  steps.end(6);
  await expect.poll(() => savedOutputs(lab, 'c.ipynb')).toEqual(steps.outputs);
  expect(lab.read('a.muse/marks.txt')).toBe('123456');
  expect(lab.read('c.ipynb')).not.toContain('../');
  const folders = fs.readdirSync(lab.file(''), { recursive: true }).map(String);
  expect(folders.filter(name => name.endsWith('.muse'))).toHaveLength(2);
  expect(folders).not.toContain('sub');
});

test('the questions on a notebook with no run follow its name', async ({ lab }) => {
  const ask = async (text: string, name: string) => {
    await lab.box.fill(text);
    await lab.box.press('Enter');
    await expect(() => expect(lab.read(`${name}.checks.muse/trace.jsonl`)).toContain(text)).toPass({
      timeout: 30_000
    });
  };
  lab.writeNotebook('a.ipynb', { cells: [code('a = 1')] });
  await open(lab, 'a.ipynb');
  await ask('What is AUC?', 'a');
  await lab.command('docmanager:save');
  await onFiles(lab, 'rename', 'a.ipynb', 'b.ipynb');
  await expect.poll(() => fs.existsSync(lab.file('b.checks.muse'))).toBe(true);
  await ask('What is MAE?', 'b');
  await lab.command('application:close');
  await onFiles(lab, 'rename', 'b.ipynb', 'c.ipynb');
  await show(lab, 'c.ipynb');
  await expect(lab.chat).toContainText(/What is AUC[^]*coin toss[^]*What is MAE/);
});
