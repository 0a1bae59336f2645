// Where the checkout's tools are, and how the other scripts run them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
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

const running = new Set();

/** Runs a command. If it fails, this script ends with its status, and so do its other commands. */
export async function run(command, ...args) {
  // On Windows, npm's tools are batch files, which only a shell starts.
  const shell = windows && !path.isAbsolute(command);
  const child = spawn(command, args, { stdio: 'inherit', shell });
  running.add(child);
  const [status, error] = await once(child, 'exit').catch(error => [null, error.message]);
  running.delete(child);
  if (status === 0) return;
  console.error(`Failed: ${command} ${args.join(' ')}${error ? ` (${error})` : ''}`);
  for (const other of running) other.kill();
  process.exit(status ?? 1);
}
