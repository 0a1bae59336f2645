import { URLExt } from '@jupyterlab/coreutils';
import { ServerConnection } from '@jupyterlab/services';
import type { Proxy } from '../llm/model';
import { MuseError } from '../trace/errors';

/** An SDK's other headers are of no use to the proxy, and its `Authorization` would hide ours. */
const HEADERS = ['content-type', 'anthropic-version'];

/** In Node, a Request stops following its signal once it is garbage-collected. */
export function abortable(
  settings: ServerConnection.ISettings,
  signal?: AbortSignal | null
): ServerConnection.ISettings {
  return { ...settings, fetch: request => settings.fetch.call(null, request, { signal }) };
}

export function createProxy(settings: ServerConnection.ISettings): Proxy {
  const root = URLExt.join(settings.baseUrl, 'muse');

  const authenticated: typeof fetch = (url, { method, body, headers, signal } = {}) =>
    ServerConnection.makeRequest(
      String(url),
      {
        method,
        body,
        headers: [...new Headers(headers)].filter(([name]) => HEADERS.includes(name)),
        // With the default, `no-store`, a timestamp is appended to the query.
        cache: 'no-cache'
      },
      abortable(settings, signal)
    );

  async function ask<T>(path: string, method = 'GET', body?: object): Promise<T> {
    const init = { method, body: JSON.stringify(body) };
    const response = await authenticated(URLExt.join(root, path), init).catch(() => undefined);
    const answer = await response?.json().catch(() => undefined);
    if (response?.ok && answer) return answer;
    if (response?.status === 422 && answer?.message) throw new MuseError(answer.message);
    throw new MuseError(
      response?.status === 404
        ? 'MUSE\'s server extension is not running. Enable it with "jupyter server extension enable jupyterlab_muse" and restart Jupyter.'
        : response?.status === 403
          ? 'The Jupyter server refused the request. Reload the page and sign in again. If that does not help, ask its administrator whether you may use models.'
          : 'The Jupyter server cannot be reached. Check that it is running, then try again.'
    );
  }

  return {
    fetch: authenticated,
    baseUrl: provider => URLExt.join(root, 'models', provider),
    providers: () => ask('providers'),
    setup: {
      policy: () => ask('policy'),
      describe: () => ask('setup'),
      handOver: (provider, given) => ask(`setup/${provider}`, 'PUT', given),
      remove: provider => ask(`setup/${provider}`, 'DELETE')
    }
  };
}
