import type { ServerConnection } from '@jupyterlab/services';
import type { Host } from '../run/host';
import { NotebookSession } from '../run/session';
import { connectGateway, type Gateway, reachKernel } from './gateway';
import type { KernelSource } from './kernel';
import { openScratchpad } from './scratchpad';
import { connect as connectExtension } from './server';

export { markNext, probeNextCell } from './probing';

export type Server = Host['server'] & { readonly gateway: Gateway };

/** Connecting sends no request. */
export function connect(settings: ServerConnection.ISettings): Server {
  return { ...connectExtension(settings), gateway: connectGateway(settings) };
}

/** MUSE for a notebook whose kernel runs on a Jupyter server. */
export function openSession(
  options: Omit<Host, 'kernel' | 'files' | 'remote' | 'scratchpad'> & {
    kernel: KernelSource;
    server: Server;
  }
): NotebookSession {
  const reached = reachKernel(options.server.gateway, options.kernel, options.notebook);
  const scratchpad = openScratchpad(reached.kernel, options.server);
  return new NotebookSession({ ...options, ...reached, scratchpad });
}
