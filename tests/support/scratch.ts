// A workspace for tests of scratch cells.
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import type { ScratchOptions, Snapshot } from '../../src/verify/scratch';
import { outputText } from '../../src/workspace/outputs';
import { PYTHON, startWorkspace } from './workspace';

export const signal = new AbortController().signal;

export type Scratch = Awaited<ReturnType<typeof startScratch>>;

/** `unprivileged` makes the kernel's user `nobody` if the tests run as root. */
export async function startScratch(env: NodeJS.ProcessEnv = {}, unprivileged = false) {
  const specs = fs.mkdtempSync(path.join(os.tmpdir(), 'muse-specs-'));
  if (unprivileged) {
    const argv = [PYTHON, path.join(__dirname, 'unprivileged.py'), '{connection_file}'];
    fs.mkdirSync(path.join(specs, 'kernels/python3'), { recursive: true });
    fs.writeFileSync(
      path.join(specs, 'kernels/python3/kernel.json'),
      JSON.stringify({ argv, display_name: 'Python', language: 'python' })
    );
  }
  const ws = await startWorkspace({ ...env, JUPYTER_PATH: specs });
  const latest = () => ws.scratchpad.latest(signal);

  /** Runs a scratch cell, from the kernel as it is now unless `from` is given. */
  async function run(code: string, options: Partial<ScratchOptions> & { from?: Snapshot } = {}) {
    const snapshot = options.from ?? (await latest());
    const result = await ws.scratchpad.run(snapshot, code, { signal, ...options });
    return { ...result, text: outputText(result.outputs) };
  }

  return {
    ...ws,
    latest,
    run,
    /** The value of a scratch cell that must run well. */
    async value(...args: Parameters<typeof run>) {
      const { status, reason, text, value } = await run(...args);
      if (status !== 'ok') throw new Error(`${status}: ${reason}\n${text}`);
      return value;
    },
    /** Keeps the kernel busy in a cell that first runs `source`, until the result is called. */
    async occupy(source = '') {
      const [started, go] = ['started', 'go'].map(name => path.join(ws.home, name));
      const cell = ws.python(
        `${source}\nimport os, time\nopen(${JSON.stringify(started)}, 'w').close()\n` +
          `while not os.path.exists(${JSON.stringify(go)}): time.sleep(0.01)`
      );
      await eventually(() => fs.existsSync(started));
      return async () => {
        fs.writeFileSync(go, '');
        await cell;
        for (const flag of [started, go]) fs.rmSync(flag);
      };
    },
    async stop() {
      await ws.stop();
      fs.rmSync(specs, { recursive: true });
    }
  };
}

export async function eventually(condition: () => unknown) {
  const deadline = Date.now() + 40_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Never came true: ${condition}`);
    await new Promise(resolve => setTimeout(resolve, 20));
  }
}

/** A web server on loopback that counts its connections. */
export async function startListener() {
  const server = http.createServer((_, response) => response.end('hello'));
  const listener = {
    connections: 0,
    port: 0,
    stop: () => new Promise(resolve => server.close(resolve))
  };
  server.on('connection', () => listener.connections++);
  await new Promise<void>(resolve => server.listen(0, '127.0.0.1', resolve));
  listener.port = (server.address() as AddressInfo).port;
  return listener;
}
