// Tabs that close, reload or share a notebook, and a kernel that is changed, in the middle of a cell.
import fs from 'node:fs';
import { picture } from './support/audit';
import { expect, test } from './support/fixtures';
import { code, Lab, RUN } from './support/lab';
import { dialogButton, savedOutputs, scriptSteps, start } from './support/steps';

/** Calls a method of the shown notebook's document, and does not wait for a dialog that it opens. */
const onContext = (lab: Lab, call: string) =>
  lab.page.evaluate(`void jupyterapp.shell.currentWidget.context.${call}.catch(() => {})`);

test('a run outlasts a reload, closed tabs, a second view and another kernel', async ({
  modelLab: first,
  provider,
  page
}) => {
  const steps = scriptSteps(first, provider, 5);
  const resume = async (lab: Lab) => {
    await expect(lab.panel).toContainText('The run paused when its tab closed');
    await lab.button('Resume').click();
    await expect(lab.status).toHaveText('Working');
  };
  first.writeNotebook('a.ipynb', { cells: [code('a = 1')] });
  await first.open('a.ipynb');
  await first.button(/^New analysis/).click();
  await start(first);

  await steps.begun(first, 1);
  await page.reload();
  await first.restored();
  await expect(first.status).toHaveText('Paused');
  await resume(first);
  steps.end(1);

  await steps.begun(first, 2);
  await first.command('application:close');
  await dialogButton(first, /Discard/).click();
  await expect(first.notebook).toHaveCount(0);
  await first.command('docmanager:open', { path: `${first.folder}/a.ipynb` });
  await resume(first);
  steps.end(2);

  await steps.begun(first, 3);
  const lab = new Lab(await page.context().newPage(), first.server, first.folder);
  await page.close({ runBeforeUnload: true });
  steps.end(3);
  await lab.open('a.ipynb');
  await resume(lab);

  await steps.begun(lab, 4);
  await lab.command('docmanager:clone');
  await expect(lab.notebook).toHaveCount(2);
  await lab.page.getByRole('tab', { name: 'a.ipynb' }).first().click({ button: 'middle' });
  await expect(lab.notebook).toHaveCount(1);
  await expect(lab.status).toHaveText('Working');
  steps.end(4);

  await steps.begun(lab, 5);
  expect(lab.read('a.muse/marks.txt')).toBe('12345');
  await onContext(lab, 'sessionContext.changeKernel({ name: "ir" })');
  await expect(lab.panel.locator('.muse-Run')).toContainText(/kernel.*Resume/);
  await lab.kernelIdle();
  await lab.button('Resume').click();
  await expect(lab.panel).toContainText('Choose a Python kernel');
  await lab.page.evaluate(
    'jupyterapp.shell.currentWidget.sessionContext.changeKernel({ name: "python3" }).then(() => {})'
  );
  steps.end(5);
  await lab.button('Resume').click();
  await expect(lab.status).toHaveText('Finished', RUN);
  // A new kernel has no variables, so the cells run once more. The model is not asked again.
  expect(lab.read('a.muse/marks.txt')).toBe('1234512345');
  expect(provider.requests.filter(({ schema }) => !schema)).toHaveLength(6);
  await expect.poll(() => savedOutputs(lab, 'a.ipynb')).toEqual(steps.outputs);
});

test('a second tab follows a run that starts later, and cannot save over it unnoticed', async ({
  modelLab: lab,
  provider,
  page
}) => {
  const steps = scriptSteps(lab, provider, 2);
  const toast = (of: Lab) => of.page.locator('.jp-toast-message');
  const type = (of: Lab) =>
    of.page.evaluate(
      'jupyterapp.shell.currentWidget.model.sharedModel.cells[0].setSource("# mine")'
    );
  lab.writeNotebook('a.ipynb', { cells: [code('a = 1')] });
  await lab.open('a.ipynb');
  await lab.command('docmanager:save');
  const other = new Lab(await page.context().newPage(), lab.server, lab.folder);
  await other.open('a.ipynb');
  await lab.button(/^New analysis/).click();
  await start(lab);
  await steps.begun(lab, 1);
  await expect(other.panel).toContainText('Another tab is running this analysis');
  await lab.command('docmanager:save');
  await steps.begun(other, 1);

  await type(other);
  steps.end(1);
  await steps.begun(lab, 2);
  await lab.command('docmanager:save');
  await expect(toast(other)).toContainText('has a newer version from another tab');
  const saved = lab.read('a.ipynb');
  // This is the call that autosave makes.
  await onContext(other, 'save()');
  await expect(dialogButton(other, 'Overwrite')).toBeVisible();
  expect(lab.read('a.ipynb')).toBe(saved);
  await dialogButton(other, 'Overwrite').click();
  await expect.poll(() => savedOutputs(lab, 'a.ipynb')).toHaveLength(1);
  const stale = lab.read('a.ipynb');

  steps.end(2);
  await dialogButton(lab, /Reload from Disk|Revert/).click();
  await lab.finished();
  await expect.poll(() => savedOutputs(lab, 'a.ipynb')).toEqual(steps.outputs);
  expect(lab.read('a.ipynb')).toContain('# mine');
  await expect(other.status).toHaveText('Finished');

  await other.page.close();
  fs.writeFileSync(lab.file('a.ipynb'), stale);
  await expect(toast(lab)).toContainText('saved elsewhere without part of the analysis');
  await onContext(lab, 'revert()');
  await expect(lab.panel).toContainText('saved without the last steps');
  await picture(lab, 'run-bring-them-back');
  await expect(lab.button('Bring them back')).toBeVisible();
  await lab.fromPalette('Bring Back the Last MUSE Steps');
  await expect.poll(() => savedOutputs(lab, 'a.ipynb')).toEqual(steps.outputs);
  await expect(lab.panel).not.toContainText('saved without the last steps');
  expect(lab.read('a.muse/marks.txt')).toBe('12');
});
