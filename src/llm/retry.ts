import type { Connection } from './adapter';
import { explain, Failure } from './failure';
import type { ProviderSetup, Proxy } from './model';

/** In milliseconds. */
export interface Patience {
  /** The waits before the second and later attempts, unless the provider asks for another. */
  readonly waits: readonly number[];
  /** The proxy writes to an idle stream every 15 s, so a longer silence is a dead connection. */
  readonly silence: number;
}

export const PATIENCE: Patience = { waits: [1000, 2000, 4000, 8000, 16_000], silence: 90_000 };

/** The user would rather be told than wait longer than this. */
const LONGEST_WAIT = 120_000;

export interface Route {
  readonly proxy: Proxy;
  readonly setup: ProviderSetup;
  readonly patience: Patience;
}

type Work<T> = (connection: Connection) => Promise<T>;

/** Does `work` until it succeeds. Throws a ModelError, or the signal's reason. */
export async function withRetries<T>(route: Route, signal: AbortSignal, work: Work<T>): Promise<T> {
  for (let retry = 0; ; retry++) {
    signal.throwIfAborted();
    try {
      return await attempt(route, signal, work);
    } catch (failure) {
      signal.throwIfAborted();
      if (!(failure instanceof Failure)) throw failure;
      const error = explain(failure, route.setup);
      const usual = route.patience.waits[retry];
      if (error.reason !== 'unavailable' || usual === undefined) throw error;
      const wait = failure.wait ?? usual * (0.75 + Math.random() / 2);
      if (wait > LONGEST_WAIT) throw error;
      await sleep(wait, signal);
    }
  }
}

async function attempt<T>(route: Route, outer: AbortSignal, work: Work<T>): Promise<T> {
  const { proxy, setup, patience } = route;
  const controller = new AbortController();
  const { signal } = controller;
  const abort = (): void => controller.abort(Failure.ofConnection());
  // Set once a request is sent. An error before that is a bug, and no retry would mend it.
  let watchdog: ReturnType<typeof setTimeout> | undefined;
  const stillAlive = (): void => {
    clearTimeout(watchdog);
    if (!signal.aborted) watchdog = setTimeout(abort, patience.silence);
  };

  const watchedFetch: typeof fetch = async (url, init) => {
    stillAlive();
    // The server sends nothing if its endpoint is no longer the one that the user agreed to.
    const bound = `${url}${String(url).includes('?') ? '&' : '?'}endpoint=${encodeURIComponent(setup.endpoint)}`;
    const response = await proxy.fetch(bound, { ...init, signal });
    if (!response.ok) {
      // The SDKs wrap or swallow what fetch throws, so the signal carries the reason.
      controller.abort(await Failure.ofResponse(response));
      signal.throwIfAborted();
    }
    const watch = new TransformStream({
      transform(chunk, stream) {
        stillAlive();
        stream.enqueue(chunk);
      }
    });
    return new Response(response.body?.pipeThrough(watch), response);
  };

  outer.addEventListener('abort', abort);
  try {
    return await work({ baseUrl: proxy.baseUrl(setup.provider), fetch: watchedFetch, signal });
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof Failure || watchdog === undefined ? error : Failure.ofConnection();
  } finally {
    outer.removeEventListener('abort', abort);
    clearTimeout(watchdog);
    abort();
  }
}

/** Ends early if the signal is aborted. */
function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise(resolve => {
    const wake = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, milliseconds);
    signal.addEventListener('abort', wake);
  });
}
