// Makes a checkout ready to run: npm packages, .venv, and a build linked into that environment.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { python, root, run, venv, windows } from './environment.mjs';

/** Calls `install` unless each stamp says that it already ran for this version of `manifest`. */
function unlessCurrent(manifest, stamps, install) {
  const version = createHash('sha256').update(root).update(fs.readFileSync(manifest)).digest('hex');
  if (stamps.every(at => fs.existsSync(at) && fs.readFileSync(at, 'utf8') === version)) return;
  install();
  for (const stamp of stamps) fs.writeFileSync(stamp, version);
}

/** Installs and builds. `extras` are those of pyproject.toml. */
export function install(...extras) {
  const built = path.join(root, 'jupyterlab_muse', 'labextension');
  const installed = path.join(venv, 'share', 'jupyter', 'labextensions', 'jupyterlab-muse');

  unlessCurrent('package-lock.json', ['node_modules/.muse-installed'], () => run('npm', 'ci'));
  const stamps = extras.map(extra => path.join(venv, `.muse-installed-${extra}`));
  unlessCurrent('pyproject.toml', stamps, () => {
    console.log(
      'Installing the Python packages in .venv. The first time, this takes a minute or more.'
    );
    if (!fs.existsSync(python)) run(windows ? 'python' : 'python3', '-m', 'venv', '.venv');
    // pip must not uninstall or install through the link into the build.
    fs.rmSync(installed, { recursive: true, force: true });
    fs.mkdirSync(built, { recursive: true });
    run(python, '-m', 'pip', 'install', '--quiet', '--editable', `.[${extras}]`);
  });
  fs.rmSync(installed, { recursive: true, force: true });
  fs.mkdirSync(path.dirname(installed), { recursive: true });
  fs.symlinkSync(built, installed, 'junction');
  run(process.execPath, 'scripts/build.mjs');
}
