// The tools that MUSE is compared with, each in an environment of its own under .venv/peers/.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { checkout } from './bundle.mjs';

const tool = (environment, name) =>
  path.join(environment, process.platform === 'win32' ? 'Scripts' : 'bin', name);

/** Installs these packages once, and returns their Python. Throws if they will not install. */
export function installPeer(name, packages) {
  const venv = path.join(checkout, '.venv');
  const environment = path.join(venv, 'peers', name);
  const [python, installed] = [tool(environment, 'python'), path.join(environment, 'installed')];
  if (fs.existsSync(installed) && fs.readFileSync(installed, 'utf8') === packages.join(' '))
    return python;
  const uv = (...args) =>
    execFileSync(tool(venv, 'uv'), ['--quiet', ...args], { stdio: 'inherit' });
  uv('venv', '--clear', '--python', tool(venv, 'python'), environment);
  uv('pip', 'install', '--compile-bytecode', '--python', python, ...packages);
  fs.writeFileSync(installed, packages.join(' '));
  return python;
}
