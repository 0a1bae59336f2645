// Runs the installed `jupyter muse`, as a user would. It uses the last build.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { VENV_TOOLS, isolatedEnv } from '../support/workspace';

export function useCommand() {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'muse-cli-'));
  afterAll(() => fs.rmSync(home, { recursive: true, force: true }));

  function start(args: string[], env: NodeJS.ProcessEnv = {}) {
    const child = spawn(path.join(VENV_TOOLS, 'jupyter'), ['muse', ...args], {
      cwd: home,
      env: isolatedEnv(home, env)
    });
    const said = { out: '', err: '' };
    child.stdout.on('data', chunk => (said.out += chunk));
    child.stderr.on('data', chunk => (said.err += chunk));
    return { child, said, ended: once(child, 'close').then(([status]) => ({ ...said, status })) };
  }
  return {
    home,
    start,
    muse: (...args: string[]) => start(args).ended,
    write: (name: string, content: string | Uint8Array) =>
      fs.writeFileSync(path.join(home, name), content),
    read: (name: string) => fs.readFileSync(path.join(home, name), 'utf8'),
    exists: (name: string) => fs.existsSync(path.join(home, name))
  };
}
