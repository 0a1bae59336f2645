// A real JupyterHub with its proxy, set up from examples/jupyterhub as the docs say.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, type Page } from '@playwright/test';
import { freePorts } from '../../tests/support/ports';
import type { ProviderServer } from '../../tests/support/provider-server';
import { checkout, toolOf, venv, writeJson, type LabServer } from './server';

const PASSWORD = randomUUID();

/** An example's file with the test's own values in it, and `more` after it. */
function install(name: string, folder: string, values: Record<string, string>, more: string) {
  let text = fs.readFileSync(path.join(checkout, 'examples/jupyterhub', name), 'utf8');
  for (const [usual, ours] of Object.entries(values)) {
    expect(text).toContain(usual);
    text = text.replaceAll(usual, ours);
  }
  fs.writeFileSync(path.join(folder, name), text + more);
}

export type Hub = Awaited<ReturnType<typeof startHub>>;

export async function startHub(provider: ProviderServer, groups: Record<string, string[]>) {
  const top = fs.mkdtempSync(path.join(os.tmpdir(), 'muse-hub-'));
  const folder = (name: string, mode: number) => {
    fs.mkdirSync(path.join(top, name), { recursive: true });
    fs.chmodSync(path.join(top, name), mode);
    return path.join(top, name);
  };
  const [own, etc] = [folder('hub', 0o700), folder('etc', 0o755)];
  for (const name of ['', 'home', 'software']) folder(name, 0o755);
  folder('tmp', 0o1777);
  for (const [name, key] of Object.entries(provider.keys)) {
    fs.writeFileSync(path.join(own, `${name}.key`), `${key}\n`, { mode: 0o600 });
  }

  const [url, hubUrl, proxyUrl, serviceUrl] = (await freePorts(4)).map(
    port => `http://127.0.0.1:${port}`
  );
  const token = randomUUID();
  const addresses = {
    'http://127.0.0.1:10101': serviceUrl,
    'https://api.anthropic.com': provider.env.MUSE_ANTHROPIC_BASE_URL,
    'https://generativelanguage.googleapis.com': provider.env.MUSE_GEMINI_BASE_URL
  };
  const py = JSON.stringify;
  install(
    'jupyterhub_config.py',
    own,
    {
      ...addresses,
      'http://127.0.0.1:8000': url,
      'claude-sonnet-*': 'claude-capa*',
      'claude-haiku-*': 'claude-fast',
      'gemini-*-flash': 'gemini-*-quick'
    },
    `
sys.path += ${py([__dirname, path.join(checkout, 'tests/support')])}
c.JupyterHub.hub_bind_url = ${py(hubUrl)}
c.ConfigurableHTTPProxy.api_url = ${py(proxyUrl)}
c.JupyterHub.spawner_class = "hub_spawner.FolderSpawner"
c.Spawner.http_timeout = c.Spawner.start_timeout = 120
c.JupyterHub.authenticator_class = "dummy"
c.DummyAuthenticator.password = ${py(PASSWORD)}
c.JupyterHub.load_groups = {name: {"users": users} for name, users in ${py(groups)}.items()}
c.JupyterHub.services.append({"name": "test", "api_token": ${py(token)}, "admin": True})
`
  );
  install(
    'jupyter_server_config.py',
    etc,
    addresses,
    `
c.LabApp.expose_app_in_browser = True
c.LabApp.extension_manager = "readonly"
c.LabApp.news_url = None
c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
c.JupyterHubSingleUser.hub_activity_interval = 1
c.HubAuth.cache_max_age = 1
`
  );

  const logFile = path.join(own, 'hub.log');
  const output = fs.openSync(logFile, 'w');
  const tools = [toolOf(venv, ''), path.join(checkout, 'node_modules/.bin'), process.env.PATH];
  const hub = spawn(toolOf(venv, 'python'), ['-m', 'jupyterhub'], {
    cwd: own,
    stdio: ['ignore', output, output],
    env: {
      PATH: tools.join(path.delimiter),
      JUPYTER_PATH: process.env.JUPYTER_PATH,
      // Where an administrator may have left them. The example passes them on to nobody.
      MUSE_ANTHROPIC_API_KEY: provider.keys.anthropic,
      GEMINI_API_KEY: provider.keys.gemini
    }
  });
  const exited = once(hub, 'exit');
  const log = () => fs.readFileSync(logFile, 'utf8');
  const api = async (route: string, method = 'GET') => {
    const headers = { authorization: `token ${token}` };
    const response = await fetch(`${url}/hub/api/${route}`, { method, headers });
    expect(response.ok, route).toBe(true);
    return response.json().catch(() => undefined);
  };
  async function stop() {
    // The hub ends the servers, the service and the proxy.
    hub.kill();
    await exited;
    fs.closeSync(output);
    fs.rmSync(top, { recursive: true, force: true, maxRetries: 5 });
  }
  await expect(() => expect(log()).toContain('JupyterHub is now running'))
    .toPass({ timeout: 120_000, intervals: [200] })
    .catch(async () => {
      const said = log();
      await stop();
      throw new Error(`JupyterHub did not start:\n${said}`);
    });

  return {
    url,
    top,
    api,
    log,
    stop,
    /** Its files are to be written before it starts, which is when they become the user's. */
    serverOf(name: string) {
      const root = path.join(top, 'home', name);
      writeJson(
        path.join(
          root,
          '.jupyter/lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings'
        ),
        { fetchNews: 'false', checkForUpdates: false }
      );
      return { url: `${url}/user/${name}/`, token: '', root } as LabServer;
    }
  };
}

/** Fills in the hub's form, to which the page has been sent. */
export async function signIn(page: Page, name: string) {
  await page.getByLabel('Username').fill(name);
  await page.getByLabel('Password').fill(PASSWORD);
  await page.getByRole('button', { name: 'Sign in' }).click({ timeout: 120_000 });
}
