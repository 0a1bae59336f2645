// Makes a checkout ready to run: npm packages, .venv, and a build linked into that environment.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { python, root, run, venv, windows } from './environment.mjs';

/** Runs `install` unless it already ran for this version of `manifest`. */
function unlessCurrent(manifest, folder, install) {
  const stamp = path.join(folder, '.muse-installed');
  const version = createHash('sha256').update(root).update(fs.readFileSync(manifest)).digest('hex');
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === version) return;
  install();
  fs.writeFileSync(stamp, version);
}

const built = path.join(root, 'jupyterlab_muse', 'labextension');
const installed = path.join(venv, 'share', 'jupyter', 'labextensions', 'jupyterlab-muse');

unlessCurrent('package-lock.json', 'node_modules', () => run('npm', 'ci'));
unlessCurrent('pyproject.toml', venv, () => {
  if (!fs.existsSync(python)) run(windows ? 'python' : 'python3', '-m', 'venv', '.venv');
  // pip must not uninstall or install through the link into the build.
  fs.rmSync(installed, { recursive: true, force: true });
  fs.mkdirSync(built, { recursive: true });
  run(python, '-m', 'pip', 'install', '--quiet', '--editable', '.[analysis,dev]');
});
fs.rmSync(installed, { recursive: true, force: true });
fs.mkdirSync(path.dirname(installed), { recursive: true });
fs.symlinkSync(built, installed, 'junction');
run(process.execPath, 'scripts/build.mjs');
