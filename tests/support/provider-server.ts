// A loopback stand-in for Claude's and Gemini's APIs. It answers from a script, and rejects a
// request that breaks a provider's rules.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { anthropic } from './provider/anthropic';
import { gemini } from './provider/gemini';
import {
  digest,
  HttpError,
  rule,
  type Accepted,
  type Dialect,
  type Provider,
  type Script,
  type ScriptReply,
  type ScriptRequest,
  type Tokens
} from './provider/script';

export type {
  Fault,
  Provider,
  Script,
  ScriptReply,
  ScriptRequest,
  ScriptTurn
} from './provider/script';

export interface Recorded extends ScriptRequest {
  /** As it arrived. */
  body: string;
  /** Input tokens, at four bytes each. */
  tokens: Omit<Tokens, 'output'>;
  /** Resolves when the reply has ended, or its client has gone. */
  closed: Promise<unknown>;
}

export interface ProviderServer {
  /** May be replaced at any time. */
  script: Script;
  /** The keys that it accepts. Change one to have the Jupyter server's rejected. */
  readonly keys: Record<Provider, string>;
  /** The requests for a reply that kept the rules. */
  readonly requests: Recorded[];
  /** Broken rules, wrong keys, and errors that the script threw. A test should expect none. */
  readonly violations: string[];
  /** Points a Jupyter server here, and away from any provider in the developer's environment. */
  readonly env: Record<string, string>;
  close(): Promise<void>;
}

export interface ProviderOptions {
  /** The providers that `env` sets up. Both by default. */
  providers?: Provider[];
  /** Serves the Messages API as llama.cpp and Ollama do, with no key. */
  local?: boolean;
}

/** An empty variable counts as unset. */
export const NO_PROVIDERS = Object.fromEntries(
  [
    ...['MUSE_ANTHROPIC', 'MUSE_GEMINI', 'ANTHROPIC'].flatMap(prefix => [
      `${prefix}_API_KEY`,
      `${prefix}_BASE_URL`
    ]),
    ...['ANTHROPIC_AUTH_TOKEN', 'GEMINI_API_KEY', 'GOOGLE_API_KEY', 'GOOGLE_GEMINI_BASE_URL']
  ].map(name => [name, ''])
);

const tokensIn = (data: unknown) => Math.ceil(JSON.stringify(data).length / 4);

export async function startProviderServer(
  script: Script,
  {
    local = false,
    providers = local ? ['anthropic'] : ['anthropic', 'gemini']
  }: ProviderOptions = {}
): Promise<ProviderServer> {
  const dialects: Record<Provider, Dialect> = { anthropic: anthropic(local), gemini };
  const cache = new Set<string>();

  function count({ pieces, marks }: Accepted['prompt']) {
    let prefix = '';
    const prefixes = pieces.map(piece => (prefix = digest(prefix, piece)));
    const read = prefixes.findLastIndex(each => cache.has(each)) + 1;
    const written = Math.max(read, ...marks);
    for (const mark of marks) cache.add(prefixes[mark - 1]);
    const sum = (from: number, to?: number) =>
      pieces.slice(from, to).reduce<number>((total, piece) => total + tokensIn(piece), 0);
    return { cacheRead: sum(0, read), cacheWrite: sum(read, written), input: sum(written) };
  }

  async function answer(provider: Provider, url: URL, from: IncomingMessage, to: ServerResponse) {
    const dialect = dialects[provider];
    const closed = once(to, 'close');
    const body = await readText(from);
    const key = dialect.keyOf(from.headers) ?? '';
    if (key !== self.keys[provider]) throw dialect.badKey(key);
    rule(!from.headers.cookie && !from.headers['x-xsrftoken'], "Jupyter's login was forwarded");
    if (from.method === 'GET') {
      rule(url.pathname === '/v1/models', 'Not found', 404);
      return sendJson(to, 200, dialect.list(url.searchParams));
    }

    const { request, prompt, events } = dialect.accept(url, from.headers, JSON.parse(body));
    const tokens = count(prompt);
    self.requests.push({ ...request, body, tokens, closed });
    const reply = await self.script(request);
    const fault = 'fault' in reply ? reply : undefined;
    if (fault?.fault === 'overflow') return sendJson(to, 400, dialect.errorBody(dialect.overflow));
    if (fault?.fault === 'status') {
      const { status, message = 'Injected fault', details, retryAfter } = fault;
      if (retryAfter !== undefined) to.setHeader('retry-after', retryAfter);
      return sendJson(to, status, dialect.errorBody(new HttpError(status, message, details)));
    }

    const said: ScriptReply =
      'fault' in reply ? { text: 'This reply will not be finished.' } : reply;
    const { content, ending } = events(said, { ...tokens, output: tokensIn(said) });
    to.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of content) {
      if (said.trickle) await sleep(said.trickle.pauseMs);
      await new Promise(resolve => to.write(event, resolve));
    }
    if (!fault) to.end(ending.join(''));
    else if (fault.fault === 'error') to.end(dialect.errorEvent);
    else if (fault.fault === 'cut') to.end();
    else if (fault.fault === 'garbled') to.end(ending.join('').replace('{', '{,'));
    else if (fault.fault === 'reset') to.destroy();
  }

  const server = createServer((from, to) => {
    const [, name, path] = /^\/(anthropic|gemini)(\/.*)/.exec(from.url!) ?? [];
    if (!name) return void to.writeHead(404).end();
    const provider = name as Provider;
    answer(provider, new URL(path, origin), from, to).catch(error => {
      if (from.readableAborted) return;
      self.violations.push(
        `${provider}: ${error instanceof HttpError ? error.message : error.stack}`
      );
      const refusal = error instanceof HttpError ? error : new HttpError(400, error.message);
      sendJson(to, refusal.status, dialects[provider].errorBody(refusal));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const keys = { anthropic: local ? '' : 'test-key-for-claude', gemini: 'test-key-for-gemini' };
  const env = { ...NO_PROVIDERS };
  for (const provider of providers) {
    env[`MUSE_${provider.toUpperCase()}_API_KEY`] = keys[provider];
    env[`MUSE_${provider.toUpperCase()}_BASE_URL`] = `${origin}/${provider}`;
  }
  const self: ProviderServer = {
    script,
    keys,
    requests: [],
    violations: [],
    env,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    }
  };
  return self;
}

function sendJson(response: ServerResponse, status: number, body: unknown) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}
