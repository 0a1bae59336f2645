import type { Server } from '../run/host';
import type { Scratchpad } from '../verify/scratch';
import { throughKernel } from '../verify/scratch-link';
import { createScratchpad } from '../verify/scratchpad';
import { activityOf } from './activity';
import { callAside } from './aside';
import type { Gateway } from './gateway';
import type { JupyterKernel } from './kernel';
import { markNext } from './probing';

/** Opening it sends no request. */
export function openScratchpad(
  kernel: JupyterKernel,
  server: Pick<Server, 'relay'> & { readonly gateway: Gateway }
): Scratchpad {
  return createScratchpad({
    kernel,
    mark: async () => markNext(await kernel.connection()),
    seemsIdle: async () => (await kernel.connection().then(activityOf)).seemsIdle,
    lull: async () => (await kernel.connection().then(activityOf)).lull,
    async *relay(request, signal) {
      const connection = await kernel.connection();
      yield* (await server.gateway.isInUse())
        ? throughKernel((...call) => callAside(connection, ...call), request, signal)
        : server.relay(connection.id, request, signal);
    }
  });
}
