// A page of Notebook 7, which shows one notebook or the list of files.
import path from 'node:path';
import { expect } from '@playwright/test';
import { Lab } from './lab';
import { runPython } from './server';

const READ = `import json, sys, nbformat
notebook = nbformat.reader.reads(open(sys.argv[1], encoding="utf-8").read())
nbformat.validate(notebook)
print(json.dumps(notebook))`;

/** Whether a cell is trusted is never saved. */
const untrusted = (cells: any[]) =>
  cells.map(cell => ({ ...cell, metadata: { ...cell.metadata, trusted: undefined } }));

export class NotebookPage extends Lab {
  override async goto(name = '') {
    const { url, token } = this.server;
    const target = encodeURI(path.posix.join(name ? 'notebooks' : 'tree', this.folder, name));
    await this.page.goto(`${url}${target}?token=${token}`);
    await this.restored();
    if (name) await this.kernelIdle();
  }

  override async kernelIdle() {
    await this.restored();
    await super.kernelIdle();
  }

  override async showPanel() {
    await this.page.getByRole('menuitem', { name: 'View' }).click();
    await this.page.getByRole('menuitem', { name: 'Show MUSE' }).click();
    await expect(this.panel.getByRole('heading', { name: 'MUSE' })).toBeVisible();
  }

  async shared() {
    const collaborative = await this.page.evaluate(
      () => (window as any).jupyterapp.shell.currentWidget.model.collaborative
    );
    return { collaborative, cells: untrusted((await this.state()).cells) };
  }

  /** A notebook's file, which must be valid. */
  saved(name: string) {
    const { cells, metadata } = JSON.parse(runPython('-c', READ, this.file(name)).toString());
    return { cells: untrusted(cells), metadata };
  }

  /** What code prints in the kernel, without a cell. */
  python(code: string) {
    return this.page.evaluate(async code => {
      const { kernel } = (window as any).jupyterapp.shell.currentWidget.sessionContext.session;
      const future = kernel.requestExecute({ code, store_history: false });
      let printed = '';
      future.onIOPub = ({ content }: any) => (printed += content.text ?? content.evalue ?? '');
      await future.done;
      return printed.trim();
    }, code);
  }
}
