import type { Server } from '../run/host';
import type { Scratchpad } from '../verify/scratch';
import { createScratchpad } from '../verify/scratchpad';
import type { JupyterKernel } from './kernel';
import { markNext } from './probing';

/** Opening it sends no request. */
export function openScratchpad(kernel: JupyterKernel, server: Pick<Server, 'relay'>): Scratchpad {
  return createScratchpad({
    kernel,
    mark: async () => markNext(await kernel.connection()),
    seemsIdle: async () => (await kernel.connection()).status === 'idle',
    async *relay(request, signal) {
      yield* server.relay((await kernel.connection()).id, request, signal);
    }
  });
}
