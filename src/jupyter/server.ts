import { URLExt } from '@jupyterlab/coreutils';
import { ServerConnection } from '@jupyterlab/services';
import { createCatalog } from '../llm/catalog';
import type { Server } from '../run/host';
import { Outage, cannotWrite } from '../trace/errors';
import { randomId } from '../trace/hash';
import { LARGEST_TRACE, TRACE_FULL } from '../trace/limits';
import type { TraceStore } from '../trace/store';
import type { KeeperEvent } from '../verify/scratch-link';
import { notebookMetadataSchema } from '../workspace/notebook';
import { abortable, createProxy } from './proxy';

class ServerError extends Outage {
  constructor(
    readonly status: number,
    message: string
  ) {
    super(message);
  }
}

const UNREACHABLE = 'The Jupyter server cannot be reached. Try again once it is back.';

async function explain(response: Response): Promise<string> {
  const { message } = await ServerConnection.ResponseError.create(response);
  if (response.status === 409 || response.status === 410) return message;
  if (response.status === 413 && message === 'trace') return TRACE_FULL;
  if (response.status === 507) return cannotWrite(message).message;
  if (response.status === 401 || response.status === 403) {
    return `The Jupyter server refused MUSE's request (${response.status}: ${message}). Reload the page and sign in again.`;
  }
  // A hub or a proxy answers so for a server that has stopped.
  if ([424, 502, 503, 504].includes(response.status)) return UNREACHABLE;
  if (response.status === 404 && !response.headers.get('content-type')?.includes('json')) {
    return "MUSE's server extension is not running. Restart Jupyter after installing MUSE.";
  }
  return `The Jupyter server refused MUSE's request (${response.status}: ${message}).`;
}

function unreachable(): never {
  throw new Outage(UNREACHABLE);
}

export async function request(
  settings: ServerConnection.ISettings,
  path: string,
  query: Record<string, string> = {},
  init: RequestInit = {}
): Promise<Response> {
  const url = `${URLExt.join(settings.baseUrl, 'muse', path)}?${new URLSearchParams(query)}`;
  const response = await ServerConnection.makeRequest(url, init, settings).catch(unreachable);
  if (!response.ok) throw new ServerError(response.status, await explain(response));
  return response;
}

function traceStore(settings: ServerConnection.ISettings, folder: () => string): TraceStore {
  const writer = randomId(8);
  const send = async (path: string, init: RequestInit, query = {}): Promise<string> =>
    (await request(settings, `run/${path}`, { folder: folder(), writer, ...query }, init))
      .text()
      .catch(unreachable);
  return {
    async read(from) {
      const lines = (await send('trace', {}, { from, most: LARGEST_TRACE })).split('\n');
      return { ...JSON.parse(lines[0]!), lines: lines.slice(1, -1) };
    },
    append: async (from, lines) =>
      void (await send('trace', { method: 'POST', body: lines.join('\n') }, { from })),
    acquire: () =>
      send('lease', { method: 'PUT' }).then(
        () => true,
        (error: unknown) => {
          if (error instanceof ServerError && error.status === 409) return false;
          throw error;
        }
      ),
    // The request has to outlive a page that is closing.
    release: async () => void (await send('lease', { method: 'DELETE', keepalive: true })),
    put: async (name, body) => void (await send(name, { method: 'PUT', body })),
    get: name => send(name, {})
  };
}

async function namesRun(
  settings: ServerConnection.ISettings,
  path: string,
  run: string
): Promise<boolean> {
  const url = URLExt.join(settings.baseUrl, 'api/contents', URLExt.encodeParts(path));
  const response = await ServerConnection.makeRequest(url, {}, settings).catch(unreachable);
  if (response.status === 404) return false;
  if (!response.ok) throw new ServerError(response.status, await explain(response));
  const { content } = (await response.json()) as { content?: { metadata?: { muse?: unknown } } };
  const runs = notebookMetadataSchema.safeParse(content?.metadata?.muse).data?.runs ?? [];
  return runs.some(({ id }) => id === run);
}

async function* relay(
  settings: ServerConnection.ISettings,
  kernelId: string,
  message: object,
  signal: AbortSignal
): AsyncIterable<KeeperEvent> {
  try {
    const init = { method: 'POST', body: JSON.stringify(message) };
    const response = await request(abortable(settings, signal), `scratch/${kernelId}`, {}, init);
    const reader = response.body!.getReader();
    const decoder = new TextDecoder();
    let rest = '';
    for (;;) {
      const { done, value } = await reader.read().catch(unreachable);
      if (done) return;
      const lines = (rest + decoder.decode(value, { stream: true })).split('\n');
      rest = lines.pop()!;
      for (const line of lines) yield JSON.parse(line) as KeeperEvent;
    }
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  }
}

/** MUSE's server extension. Connecting sends no request. */
export function connect(settings: ServerConnection.ISettings): Server {
  return {
    catalog: createCatalog(createProxy(settings)),
    store: folder => traceStore(settings, folder),
    namesRun: (path, run) => namesRun(settings, path, run),
    async mask(texts) {
      const init = { method: 'POST', body: JSON.stringify({ texts }) };
      const response = await request(settings, 'run/mask', {}, init);
      return ((await response.json()) as { texts: string[] }).texts;
    },
    relay: (kernelId, message, signal) => relay(settings, kernelId, message, signal),
    skills: async folder => (await request(settings, 'skills', { folder })).json()
  };
}
