// A real JupyterLab under a URL prefix, with folders of its own and nothing from the machine's setup.
import { execFileSync, spawn } from 'node:child_process';
import { randomInt, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect } from '@playwright/test';
import { NO_PROVIDERS } from '../../tests/support/provider-server';

export const checkout = path.join(__dirname, '..', '..');
/** A program of a Python environment. */
export const toolOf = (environment: string, name: string) =>
  path.join(environment, process.platform === 'win32' ? 'Scripts' : 'bin', name);
export const venv = path.join(checkout, '.venv');
const python = toolOf(venv, 'python');

/** `python -m`, less an optional import of jsonschema's that is half of a server's start. */
const LAUNCH =
  'import runpy, sys; sys.modules["rfc3987_syntax"] = None; runpy.run_module(sys.argv.pop(1), run_name="__main__")';

export const runPython = (...args: string[]) => execFileSync(python, args);

export function writeJson(file: string, value: unknown) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(value));
}

export type LabServer = Awaited<ReturnType<typeof startLab>>;

export async function startLab(
  extraEnv: NodeJS.ProcessEnv = {},
  { environment = venv, app = 'jupyterlab' as 'jupyterlab' | 'notebook' } = {}
) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'muse-ui-'));
  const [root, runtime, settings, data] = ['root', 'runtime', 'settings', 'data'].map(name =>
    path.join(home, name)
  );
  fs.mkdirSync(root);
  writeJson(
    path.join(settings, '@jupyterlab/apputils-extension/notification.jupyterlab-settings'),
    {
      fetchNews: 'false',
      checkForUpdates: false
    }
  );
  // R need not be installed: the echo kernel stands in under its name.
  for (const [name, display_name, language] of [
    ['echo', 'Echo', 'echo'],
    ['ir', 'R', 'R']
  ]) {
    writeJson(path.join(data, 'kernels', name, 'kernel.json'), {
      argv: [python, path.join(__dirname, 'echo_kernel.py'), '-f', '{connection_file}'],
      display_name,
      language
    });
  }
  const token = randomUUID();
  const log = path.join(home, 'server.log');
  const output = fs.openSync(log, 'w');
  const server = spawn(
    toolOf(environment, 'python'),
    [
      ...['-c', LAUNCH, app, '--no-browser', '--allow-root', '--ip=127.0.0.1'],
      // It tries others if this one is taken. Older servers never say which port 0 gave them.
      `--port=${randomInt(20_000, 30_000)}`,
      '--ServerApp.base_url=/user/test/',
      '--LabApp.expose_app_in_browser=True',
      '--JupyterNotebookApp.expose_app_in_browser=True',
      '--LabApp.extension_manager=readonly',
      '--LabApp.news_url=None',
      // Each page would start Node, to learn whether JupyterLab itself needs building.
      `--ServerApp.tornado_settings={'page_config_data': {'buildCheck': False}}`,
      '--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate'
    ],
    {
      cwd: root,
      stdio: ['ignore', output, output],
      env: {
        ...process.env,
        ...NO_PROVIDERS,
        PATH: toolOf(environment, '') + path.delimiter + process.env.PATH,
        // Boosting's threads spin while they wait, and crawl when the browser needs the cores.
        OMP_NUM_THREADS: '1',
        // uv compiles nothing, so each server and kernel would compile all that it imports.
        PYTHONDONTWRITEBYTECODE: undefined,
        JUPYTER_TOKEN: token,
        JUPYTER_CONFIG_DIR: path.join(home, 'config'),
        JUPYTER_DATA_DIR: data,
        JUPYTER_RUNTIME_DIR: runtime,
        JUPYTERLAB_SETTINGS_DIR: settings,
        // Where the example keeps its layout.
        JUPYTERLAB_WORKSPACES_DIR: path.join(root, '.layouts'),
        IPYTHONDIR: path.join(home, 'ipython'),
        ...extraEnv
      }
    }
  );
  const exited = once(server, 'exit');

  let url = '';
  const api = (route: string, method = 'GET', body?: unknown) =>
    fetch(url + route, {
      method,
      headers: { authorization: `token ${token}` },
      body: JSON.stringify(body)
    });
  await expect(async () => {
    const info = fs.readdirSync(runtime).find(name => /^jpserver-\d+\.json$/.test(name));
    url = JSON.parse(fs.readFileSync(path.join(runtime, info!), 'utf8')).url;
    expect((await api('api/status')).ok).toBe(true);
  })
    .toPass({ timeout: 90_000, intervals: [200] })
    .catch(() => {
      server.kill();
      throw new Error(`JupyterLab did not start:\n${fs.readFileSync(log, 'utf8')}`);
    });

  return {
    url,
    token,
    root,
    api,
    async stopKernels() {
      const sessions = await (await api('api/sessions')).json();
      await Promise.all(sessions.map(({ id }: any) => api(`api/sessions/${id}`, 'DELETE')));
    },
    async stop() {
      server.kill();
      await exited;
      fs.closeSync(output);
      fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    }
  };
}
