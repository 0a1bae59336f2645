import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { ServerConnection } from '@jupyterlab/services';
import * as z from 'zod';
import { createProxy } from '../../src/jupyter/proxy';
import { createCatalog } from '../../src/llm/catalog';
import type { Catalog, Conversation, Part, Reply, Turn } from '../../src/llm/model';
import {
  startProviderServer,
  type Fault,
  type ProviderOptions,
  type ProviderServer,
  type ScriptReply
} from '../support/provider-server';
import { isolatedEnv, PYTHON } from '../support/workspace';

/** An ordinary server, which finds the extension by itself, under a URL prefix. */
async function startJupyter(env: Record<string, string>) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'muse-'));
  const token = 'token-of-jupyter';
  const options = ['--allow-root', '--ip=127.0.0.1', '--port=0', '--ServerApp.base_url=/user/ada/'];
  const child = spawn(PYTHON, ['-m', 'jupyter_server', ...options], {
    cwd: home,
    env: isolatedEnv(home, { ...env, JUPYTER_TOKEN: token })
  });
  const exited = once(child, 'exit');
  let log = '';
  child.stderr.on('data', data => (log += data));
  const address = () => /http:\/\/127\.0\.0\.1:[1-9]\d*\/user\/ada\//.exec(log)?.[0];
  // It logs its address before it listens.
  while (!address() || !(await fetch(`${address()}api`).catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error(log);
    await setTimeout(50);
  }
  return {
    settings: ServerConnection.makeSettings({ baseUrl: address(), token }),
    async stop() {
      child.kill();
      await exited;
      fs.rmSync(home, { recursive: true, force: true });
    }
  };
}

export const QUICK = { waits: [1, 1, 1], silence: 60_000 };

/** The real SDKs, through a real Jupyter server, to the test provider, for a file's tests. */
export function useStack(options?: ProviderOptions) {
  let stop: () => Promise<void>;
  const stack = {
    provider: undefined as unknown as ProviderServer,
    settings: undefined as unknown as ServerConnection.ISettings,
    catalog: undefined as unknown as Catalog,
    /** Gives these answers in order, and the last one from then on. */
    answer(...answers: (ScriptReply | Fault)[]) {
      stack.provider.script = () => (answers.length > 1 ? answers.shift()! : answers[0]);
    },
    last: () => stack.provider.requests.at(-1)!,
    open: async (name: string, catalog?: Catalog) =>
      (catalog ?? stack.catalog).open(await stack.catalog.find(name))
  };
  beforeAll(async () => {
    stack.provider = await startProviderServer(() => ({}), options);
    const jupyter = await startJupyter(stack.provider.env);
    stop = jupyter.stop;
    stack.settings = jupyter.settings;
    stack.catalog = createCatalog(createProxy(stack.settings), QUICK);
  });
  afterEach(() => {
    stack.provider.requests.length = 0;
    expect(stack.provider.violations.splice(0)).toEqual([]);
  });
  afterAll(async () => {
    await stop();
    await stack.provider.close();
  });
  return stack;
}

export const { signal } = new AbortController();

export const PLOT = { mime: 'image/png', data: 'iVBORw0KGgo=' };

export const say = (text: string): Turn => ({ role: 'user', parts: [{ type: 'text', text }] });

export const chat = (...turns: Turn[]): Conversation => ({
  system: 'You analyse data.',
  tools: [
    { name: 'run', description: 'Runs code.', input: z.object({ code: z.string() }) },
    { name: 'page', description: 'Reads on.', input: z.object({ from: z.int().default(0) }) }
  ],
  turns: [say('Begin.'), ...turns]
});

/** The reply as the trace gives it back, and a turn that answers its calls, last call first. */
export function answered(reply: Reply, result: object = {}, text = 'Go on.'): Turn[] {
  const results = reply.calls.map(({ id, name, input }): Part => ({
    type: 'result',
    callId: id,
    name,
    text: `Did ${JSON.stringify(input)}`,
    images: [],
    isError: false,
    ...result
  }));
  return [
    { role: 'assistant', raw: JSON.parse(JSON.stringify(reply.raw)) },
    { role: 'user', parts: [...results.reverse(), { type: 'text', text }] }
  ];
}
