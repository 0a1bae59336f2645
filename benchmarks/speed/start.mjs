// What MUSE and three other assistants add to JupyterLab's first start, with their panels closed.
/* global jupyterapp */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import path from 'node:path';
import { temporaryFolder } from '../support/bundle.mjs';
import { startBrowser, ui } from '../support/lab.mjs';
import { installPeer } from '../support/peers.mjs';
import { median } from '../support/timing.mjs';

const PEERS = ['jupyter-ai', 'notebook-intelligence', 'jupyterlite-ai'];
const MOST_KB = 50;
/** Every installed extension but the one that comes with JupyterLab. */
const ADDED = /\/lab\/extensions\/(?!jupyterlab_pygments\/).*\.m?js(\?|$)/;

/** Stands where a proxy and Ollama would, refuses everything, and notes what was asked for. */
async function startDeadEnd() {
  const asked = [];
  const server = createServer((from, to) => (asked.push(from.url), to.writeHead(404).end()));
  server.on('connect', (from, socket) => (asked.push(from.url), socket.destroy()));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, asked };
}

/** A server with an empty home, no other tool on its path, and nothing that calls out. */
function startQuiet(environment, deadEnd) {
  const home = temporaryFolder();
  // Notebook Intelligence would otherwise start with GitHub Copilot, and try to log in.
  const none = { provider: 'none', model: 'none' };
  ui.writeJson(path.join(home, '.jupyter', 'nbi', 'config.json'), {
    chat_model: none,
    inline_completion_model: none
  });
  // Jupyter AI would otherwise listen on a fixed port.
  ui.writeJson(path.join(home, 'jupyter_server_config.json'), { MCPExtensionApp: { mcp_port: 0 } });
  const ask = ['-c', 'import sysconfig; print(sysconfig.get_path("purelib"), end="")'];
  const packages = String(execFileSync(ui.toolOf(environment, 'python'), ask));
  const env = {
    HOME: home,
    USERPROFILE: home,
    JUPYTER_CONFIG_DIR: home,
    PATH: ui.toolOf(environment, ''),
    FASTMCP_CHECK_FOR_UPDATES: 'off',
    LITELLM_LOCAL_MODEL_COST_MAP: 'true',
    // Notebook Intelligence would start the Claude Code that comes with it, and fetch a tokenizer.
    NBI_CLAUDE_CLI_PATH: path.join(home, 'absent'),
    TIKTOKEN_CACHE_DIR: path.join(packages, 'litellm', 'litellm_core_utils', 'tokenizers'),
    OTEL_SDK_DISABLED: 'true',
    OLLAMA_HOST: deadEnd.url,
    http_proxy: deadEnd.url,
    https_proxy: deadEnd.url,
    no_proxy: '127.0.0.1,localhost'
  };
  return ui.startLab(env, { environment });
}

/** The milliseconds in which an added script was on the stack: loading, activating or calling back. */
function timeInAdded({ nodes, samples, timeDeltas }) {
  const byId = new Map(nodes.map(node => [node.id, node]));
  const added = new Set();
  const visit = (id, isInside) => {
    const { callFrame, children = [] } = byId.get(id);
    if (isInside || ADDED.test(callFrame.url)) added.add(id);
    for (const child of children) visit(child, added.has(id));
  };
  visit(nodes[0].id, false);
  return samples.reduce((sum, id, at) => sum + (added.has(id) ? timeDeltas[at] : 0), 0) / 1000;
}

/** One start, with an empty cache and a new workspace. */
async function start(browser, { url, token }) {
  const page = await browser.newPage();
  // The profiler does not follow the page into another process.
  await page.goto(`${url}api`);
  const profiler = await page.context().newCDPSession(page);
  await profiler.send('Profiler.enable');
  await profiler.send('Profiler.setSamplingInterval', { interval: 500 });
  await profiler.send('Profiler.start');
  await page.addInitScript(() => performance.setResourceTimingBufferSize(10_000));
  await page.goto(`${url}lab/workspaces/${randomUUID()}?token=${token}`);
  await page.waitForFunction(() => 'jupyterapp' in globalThis);
  const { ready, plugins, files } = await page.evaluate(async () => {
    await jupyterapp.restored;
    const ready = performance.now();
    await jupyterapp.allPluginsActivated;
    await new Promise(resolve => setTimeout(resolve, 300));
    return {
      ready,
      plugins: jupyterapp.listPlugins().filter(id => jupyterapp.isPluginActivated(id)),
      files: performance.getEntriesByType('resource').map(file => file.toJSON())
    };
  });
  const { profile } = await profiler.send('Profiler.stop');
  await page.close();
  const scripts = files.filter(({ name }) => ADDED.test(name));
  const kb = scripts.reduce((sum, { decodedBodySize }) => sum + decodedBodySize, 0) / 1000;
  return { ready, plugins, kb, script: timeInAdded(profile) };
}

/** Half the distance between the least and the most. */
const spread = values => Math.round((Math.max(...values) - Math.min(...values)) / 2);

export default async function* starting({ quick }) {
  const ask = ['-c', 'import jupyterlab; print(jupyterlab.__version__, end="")'];
  const jupyterlab = `jupyterlab==${execFileSync(ui.toolOf(ui.venv, 'python'), ask)}`;
  const environmentOf = (name, ...packages) =>
    path.join(installPeer(name, [jupyterlab, ...packages]), '..', '..');
  const environments = { bare: environmentOf('jupyterlab'), MUSE: ui.venv };
  const leaveOut = (name, error) => console.error(`${name} is left out: ${error.message}`);
  for (const name of PEERS) {
    try {
      environments[name] = environmentOf(name, name);
    } catch (error) {
      leaveOut(name, error);
    }
  }

  const [browser, deadEnd] = await Promise.all([startBrowser(), startDeadEnd()]);
  // No key or token in this shell may reach a peer.
  for (const name of Object.keys(process.env))
    if (!/^(SYSTEMROOT|TMPDIR|TEMP|LANG)$/i.test(name)) delete process.env[name];
  const sides = {};
  try {
    const starting = Object.entries(environments).map(([name, environment]) =>
      startQuiet(environment, deadEnd).then(
        server => (sides[name] = { server, starts: [] }),
        error => leaveOut(name, error)
      )
    );
    await Promise.all(starting);
    for (let round = 0; round < (quick ? 1 : 5); round++) {
      for (const { server, starts } of Object.values(sides))
        starts.push(await start(browser, server));
    }
  } finally {
    await browser.close();
    await Promise.all(Object.values(sides).map(({ server }) => server.stop()));
  }
  const outward = deadEnd.asked.filter(address => !address.startsWith('/'));
  assert.deepEqual(outward, [], 'A server tried to reach another machine.');

  const all = (name, figure) => sides[name].starts.map(start => start[figure]);
  const of = (name, figure) => median(all(name, figure));
  const peers = PEERS.filter(name => name in sides);
  assert(peers.length > 0, 'No peer started.');
  assert.equal(of('bare', 'kb'), 0);
  for (const name of ['MUSE', ...peers]) {
    const [bare] = all('bare', 'plugins');
    assert(
      all(name, 'plugins').every(ids => ids.some(id => !bare.includes(id))),
      `${name} did not load.`
    );
  }
  for (const [figure, what, unit, most] of [
    ['kb', 'JavaScript loaded at start, uncompressed', 'KB', MOST_KB],
    ['script', 'Script time added at start', 'ms', Infinity]
  ]) {
    const [value, lightest] = [
      of('MUSE', figure),
      Math.min(...peers.map(name => of(name, figure)))
    ];
    const met = value <= Math.min(lightest / 2, most);
    const noise = name => (figure === 'kb' ? '' : ` (±${spread(all(name, figure))})`);
    for (const name of peers) {
      const title = `${what}: MUSE${noise('MUSE')} against ${name}${noise(name)}`;
      yield { name: title, value, baseline: of(name, figure), unit, met };
    }
    if (figure !== 'script') continue;
    for (const name of ['MUSE', ...peers]) {
      const title = `Whole start: with ${name} (±${spread(all(name, 'ready'))}) against JupyterLab alone (±${spread(all('bare', 'ready'))})`;
      yield { name: title, value: of(name, 'ready'), baseline: of('bare', 'ready'), unit, met };
    }
  }
}
