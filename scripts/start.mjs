// Sets the checkout up, and opens JupyterLab on the example. Arguments go to JupyterLab.
import { spawn } from 'node:child_process';
import path from 'node:path';
import { prepareExample } from '../examples/prepare.mjs';
import { python, root } from './environment.mjs';
import { install } from './install.mjs';

await install('analysis');

const workspace = path.join(root, 'workspace');
const args = process.argv.slice(2);
// JupyterLab refuses to run as root unless told to, and a container often has no other user.
if (process.getuid?.() === 0 && !args.includes('--allow-root')) args.push('--allow-root');

const lab = spawn(python, ['-m', 'jupyterlab', ...args], {
  cwd: workspace,
  env: { ...process.env, ...prepareExample(workspace) },
  stdio: 'inherit'
});
// Ctrl+C reaches JupyterLab too, which asks before it shuts down.
process.on('SIGINT', () => undefined);
process.on('SIGTERM', () => lab.kill());
lab.on('exit', status => process.exit(status ?? 1));
