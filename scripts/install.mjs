// Makes a checkout ready to run: npm packages, .venv, and a build linked into that environment.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { python, root, run, venv, windows } from './environment.mjs';

/** Calls `install` unless each stamp says that it already ran for this version of `manifest`. */
async function unlessCurrent(manifest, stamps, install) {
  const version = createHash('sha256').update(root).update(fs.readFileSync(manifest)).digest('hex');
  if (stamps.every(at => fs.existsSync(at) && fs.readFileSync(at, 'utf8') === version)) return;
  await install();
  for (const stamp of stamps) fs.writeFileSync(stamp, version);
}

const built = path.join(root, 'jupyterlab_muse', 'labextension');
const installed = path.join(venv, 'share', 'jupyter', 'labextensions', 'jupyterlab-muse');

/** pip would use one core, and spend half of its time on the libraries' own tests. */
const COMPILE = String.raw`import compileall, re, sysconfig
tests = re.compile(r"site-packages.*[/\\]tests[/\\]")
compileall.compile_dir(sysconfig.get_path("purelib"), quiet=2, rx=tests, workers=0)`;

async function installPython(extras) {
  console.log(
    'Installing the Python packages in .venv. The first time, this takes a minute or more.'
  );
  if (!fs.existsSync(python)) await run(windows ? 'python' : 'python3', '-m', 'venv', '.venv');
  // pip must not uninstall or install through the link into the build.
  fs.rmSync(installed, { recursive: true, force: true });
  fs.mkdirSync(built, { recursive: true });
  await run(python, '-m', 'pip', 'install', '--quiet', '--no-compile', '-e', `.[${extras}]`);
  await run(python, '-c', COMPILE);
}

/** Installs and builds. `extras` are those of pyproject.toml. */
export async function install(...extras) {
  const stamps = extras.map(extra => path.join(venv, `.muse-installed-${extra}`));
  await Promise.all([
    unlessCurrent('package-lock.json', ['node_modules/.muse-installed'], () =>
      run('npm', 'ci', '--no-audit', '--no-fund')
    ),
    unlessCurrent('pyproject.toml', stamps, () => installPython(extras))
  ]);
  fs.rmSync(installed, { recursive: true, force: true });
  fs.mkdirSync(path.dirname(installed), { recursive: true });
  fs.symlinkSync(built, installed, 'junction');
  await run(process.execPath, 'scripts/build.mjs');
}
