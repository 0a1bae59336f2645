// A page of JupyterLab, and the things that a user does in it.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, type Page } from '@playwright/test';
import { runPython, writeJson, type LabServer } from './server';

export const GOAL = 'Predict which subscribers will cancel';
/** A whole analysis on a slow, busy machine. */
export const RUN = { timeout: 150_000 };

export const code = (source: string, outputs: object[] = []) => ({
  cell_type: 'code',
  source,
  outputs,
  execution_count: outputs.length > 0 ? 1 : null
});
export const markdown = (source: string) => ({ cell_type: 'markdown', source });

export class Lab {
  readonly panel;
  readonly cards;
  readonly status;
  readonly notebook;
  readonly box;
  readonly chat;
  readonly chips;
  readonly plans;

  /** Each test has a folder of its own, below the server's root. */
  constructor(
    readonly page: Page,
    readonly server: LabServer,
    readonly folder = `work ${randomUUID().slice(0, 8)}`
  ) {
    fs.mkdirSync(this.file(''), { recursive: true });
    this.panel = page.locator('#muse-panel');
    this.cards = this.panel.getByRole('article');
    this.status = this.panel.locator('.muse-Run').getByRole('status');
    this.notebook = page.locator('.jp-NotebookPanel:visible');
    this.box = this.panel.getByRole('combobox', { name: 'Message' });
    this.chat = this.panel.getByRole('log');
    this.chips = this.panel.locator('.muse-Composer').getByRole('list').getByRole('listitem');
    this.plans = this.chat.locator('[data-status=choosing] .muse-Plans > button');
    page.on('dialog', dialog => void dialog.accept());
  }

  file(name: string) {
    return path.join(this.server.root, this.folder, name);
  }

  /** Jupyter rewrites a notebook in place, so one that is being saved is read again. */
  read(name: string) {
    const deadline = Date.now() + 10_000;
    for (;;) {
      const text = fs.readFileSync(this.file(name), 'utf8');
      try {
        if (name.endsWith('.ipynb')) JSON.parse(text);
        return text;
      } catch (error) {
        if (Date.now() > deadline) throw error;
      }
    }
  }

  writeExampleData() {
    runPython('-m', 'jupyterlab_muse.example', this.file(''), 'subscribers.csv');
  }

  /** With `inputs`, the notebook proposes a goal, so that the form is filled in. */
  writeNotebook(
    name: string,
    {
      cells = [code('')] as object[],
      inputs = [] as string[],
      goal = GOAL,
      kernel = 'python3'
    } = {}
  ) {
    writeJson(this.file(name), {
      cells: cells.map((cell, index) => ({ id: `cell-${index}`, metadata: {}, ...cell })),
      metadata: {
        kernelspec: { name: kernel, display_name: kernel },
        ...(inputs.length > 0 && { muse_goal: { text: goal, inputs } })
      },
      nbformat: 4,
      nbformat_minor: 5
    });
  }

  /** Loads JupyterLab on a file, or on the test's folder, in a new workspace. */
  async goto(name = '') {
    const { url, token } = this.server;
    const target = encodeURI(path.posix.join(this.folder, name));
    await this.page.goto(`${url}lab/workspaces/${randomUUID()}/tree/${target}?token=${token}`);
    await this.restored();
    await expect(this.page.locator('#filebrowser .jp-BreadCrumbs')).toContainText(this.folder);
    if (name) await this.kernelIdle();
  }

  async open(name = '') {
    await this.goto(name);
    await this.showPanel();
  }

  async restored() {
    await this.page.waitForFunction(() => 'jupyterapp' in window);
    await this.page.evaluate(() => (window as any).jupyterapp.restored.then(() => undefined));
    await expect(this.page.locator('#jupyterlab-splash')).toHaveCount(0);
  }

  async kernelIdle() {
    // The toolbar's indicator says idle before there is a kernel too, and Run All then runs nothing.
    await this.page.waitForFunction(
      () =>
        [...(window as any).jupyterapp.shell.widgets('main')].some(
          panel => panel.isVisible && panel.sessionContext?.session?.kernel?.status === 'idle'
        ),
      undefined,
      { timeout: 60_000 }
    );
  }

  async showPanel() {
    await this.page.getByRole('tab', { name: 'MUSE' }).click();
    await expect(this.panel.getByRole('heading', { name: 'MUSE' })).toBeVisible();
  }

  command(id: string, args: object = {}) {
    return this.page.evaluate(
      ([id, args]) => (window as any).jupyterapp.commands.execute(id, args).then(() => undefined),
      [id, args]
    );
  }

  async fromPalette(label: string) {
    await this.page.keyboard.press('ControlOrMeta+Shift+C');
    await this.page.locator('.lm-CommandPalette-input').fill(label);
    await expect(this.page.locator('.lm-CommandPalette-item.lm-mod-active')).toContainText(label);
    await this.page.keyboard.press('Enter');
  }

  button(name: string | RegExp) {
    return this.panel.getByRole('button', { name, exact: true });
  }

  card(title: string) {
    return this.panel.getByRole('article', { name: title });
  }

  async setLevel(level: number) {
    await this.panel.getByRole('slider').fill(String(level));
  }

  async request(text: string) {
    await this.box.fill(text);
    await this.button('Send to the agent').click();
  }

  async finished() {
    await expect(this.status).toHaveText(/^(Finished|Could not)/, RUN);
    await expect(this.panel.getByRole('alert')).toHaveText([]);
    await expect(this.status).toHaveText('Finished');
  }

  /** The current notebook, as its model and its view have it. */
  state() {
    return this.page.evaluate(() => {
      const { content, model } = [...(window as any).jupyterapp.shell.widgets('main')].find(
        panel => panel.isVisible && panel.content?.activeCell
      );
      return {
        dirty: model.dirty as boolean,
        cells: model.sharedModel.toJSON().cells as any[],
        mode: content.mode as string,
        activeId: content.activeCell.model.id as string,
        selection: content.activeCell.editor?.getSelection()
      };
    });
  }
}
