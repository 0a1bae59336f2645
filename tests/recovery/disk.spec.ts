// The server's folder is a small disk of its own, in a private mount namespace, which needs no root.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { ContentsManager } from '@jupyterlab/services';
import { IpynbNotebook } from '../../src/cli/ipynb';
import { kernelFiles } from '../../src/jupyter/files';
import { inTurn, notebookWith, useAgent } from '../support/agent';
import { PYTHON } from '../support/workspace';
import { TABLE_SIZE, UNDISTURBED, shortRun, steps } from './short-run';
import { execFileSync } from 'node:child_process';

const tools = fs.mkdtempSync(path.join(os.tmpdir(), 'muse-disk-'));
const launcher = path.join(tools, 'python');
const { agent } = useAgent({ MUSE_PYTHON: launcher });
fs.writeFileSync(
  launcher,
  `#!/bin/sh
echo $$ > "$0.pid"
exec unshare -Urm sh -c 'mount -t tmpfs -o size=2m disk "$PWD" && cd "$PWD" && exec "$@"' - '${PYTHON}' "$@"
`,
  { mode: 0o755 }
);
afterAll(() => fs.rmSync(tools, { recursive: true }));

const server = () => fs.readFileSync(`${launcher}.pid`, 'utf8').trim();
const onDisk = (name: string) => `/proc/${server()}/cwd/${name}`;
const read = (name: string) => fs.readFileSync(onDisk(name), 'utf8');
const remount = (mode: string) =>
  void execFileSync('nsenter', [
    ...['-t', server(), '-U', '-m', '--preserve-credentials'],
    ...['mount', '-o', `remount,bind,${mode}`, agent.dir]
  ]);

describe.each([
  {
    disk: 'full',
    cause: /no space left/i,
    spoil: () =>
      expect(() => fs.writeFileSync(onDisk('filler'), Buffer.alloc(3e6))).toThrow('ENOSPC'),
    mend: () => fs.rmSync(onDisk('filler'), { force: true })
  },
  { disk: 'read-only', cause: /read-only/i, spoil: () => remount('ro'), mend: () => remount('rw') }
])('a $disk disk', ({ disk, cause, spoil, mend }) => {
  afterEach(mend);

  it.each(['trace', 'notebook', 'files'])(
    'stops the run when it meets the %s, and Resume goes on',
    async what => {
      const name = `${disk}-${what}`;
      const page = await agent.open(path.relative(agent.dir, onDisk(`${name}.ipynb`)));
      const { replies, atGate, openGate } = shortRun(agent.home);
      let saved = '';
      const strike = () => {
        saved = read(`${name}.ipynb`);
        spoil();
      };
      agent.provider.script = inTurn(
        replies[0],
        () => (what === 'trace' && strike(), replies[1]),
        replies[2]
      );
      const { rested } = await agent.begin(page, []);
      await atGate(page.notebook);
      if (what === 'files') strike();
      if (what === 'notebook') {
        const save = page.notebook.save.bind(page.notebook);
        jest.spyOn(page.notebook, 'save').mockImplementationOnce(() => (strike(), save()));
      }
      openGate();
      await rested;

      const { status, state } = page.run();
      expect([status, state.statusMessage]).toEqual(['failed', expect.stringMatching(cause)]);
      expect(state.statusMessage).toMatch(
        what === 'notebook' ? /^The notebook could not be saved/ : /^MUSE cannot write/
      );
      expect(agent.provider.requests).toHaveLength({ files: 1, trace: 2, notebook: 3 }[what]!);
      expect(read(`${name}.ipynb`)).toBe(saved);

      mend();
      await page.session.resume();
      expect(agent.provider.requests).toHaveLength(3);
      const reopened = await agent.open(path.relative(agent.dir, onDisk(`${name}.ipynb`)));
      expect(reopened.run().status).toBe('finished');
      expect(steps(reopened.notebook)).toEqual(UNDISTURBED);
      const table = reopened.run().state.files.get('table.csv')!;
      expect(table).toMatchObject({ size: TABLE_SIZE, foreign: false });
      expect(read(`${name}.muse/history/versions/${table.hash}`)).toHaveLength(TABLE_SIZE);
    }
  );

  it('cuts short no report, kept version, stored output or notebook that was there', async () => {
    const files = kernelFiles(agent.kernel, new AbortController().signal);
    const store = agent.server.store(() => `${disk}.muse`);
    const contents = new ContentsManager({ serverSettings: agent.serverSettings });
    const [long, blob, notebook] = [
      'x'.repeat(TABLE_SIZE),
      `blobs/${'0'.repeat(32)}`,
      `${disk}.ipynb`
    ];
    await files.writeText(`${disk}.muse/report.md`, long);
    await store.put(blob, '"short"');
    fs.writeFileSync(onDisk(notebook), notebookWith('short'));
    spoil();
    await expect(files.writeText(`${disk}.muse/report.md`, long + long)).rejects.toThrow(cause);
    await expect(files.snapshot(`${disk}.muse`)).rejects.toThrow(cause);
    await expect(store.put(blob, `"${long}"`)).rejects.toThrow(cause);
    // JupyterLab saves this way.
    const content = JSON.parse(notebookWith(long));
    await expect(contents.save(notebook, { type: 'notebook', content })).rejects.toThrow();
    mend();
    expect((await IpynbNotebook.open(onDisk(notebook))).cells()[0].source).toBe('short');
    expect(await store.get(blob)).toBe('"short"');
    const [{ hash }] = await files.snapshot(`${disk}.muse`);
    expect(read(`${disk}.muse/history/versions/${hash}`)).toBe(long);
  });
});
