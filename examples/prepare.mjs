// Lays the example out in a folder. Whatever is already there is left as it is.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { python, root } from '../scripts/environment.mjs';

const example = name => path.join(root, 'examples', name);

/** Returns the environment in which JupyterLab opens the example, with the panel showing. */
export function prepareExample(folder) {
  const layouts = path.join(folder, '.layouts');
  const env = { JUPYTERLAB_WORKSPACES_DIR: layouts };
  const inPython = (...args) => execFileSync(python, args, { env: { ...process.env, ...env } });
  const unlessThere = (name, make) => fs.existsSync(name) || make(name);

  fs.mkdirSync(folder, { recursive: true });
  inPython('-m', 'jupyterlab_muse.example', folder);
  const flawed = 'house-prices.ipynb';
  unlessThere(path.join(folder, flawed), to => fs.copyFileSync(example(flawed), to));
  unlessThere(layouts, () =>
    inPython('-m', 'jupyterlab', 'workspaces', 'import', example('layout.json'))
  );
  return env;
}
