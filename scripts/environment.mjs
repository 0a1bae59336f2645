// Where the checkout's tools are, and how the other scripts run them.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));
export const windows = process.platform === 'win32';
export const venv = path.join(root, '.venv');
const venvTools = path.join(venv, windows ? 'Scripts' : 'bin');
export const python = path.join(venvTools, windows ? 'python.exe' : 'python');

process.chdir(root);
process.env.PATH = [venvTools, path.join(root, 'node_modules', '.bin'), process.env.PATH].join(
  path.delimiter
);

/** Runs a command, and ends this script with its status if it fails. */
export function run(command, ...args) {
  // On Windows, npm's tools are batch files, which only a shell starts.
  const shell = windows && !path.isAbsolute(command);
  const { status, error } = spawnSync(command, args, { stdio: 'inherit', shell });
  if (status !== 0) {
    console.error(`Failed: ${command} ${args.join(' ')}${error ? ` (${error.message})` : ''}`);
    process.exit(status ?? 1);
  }
}
