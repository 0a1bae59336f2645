import type { Kernel } from '@jupyterlab/services';
import type { Server } from '../run/host';
import type { Scratchpad } from '../verify/scratch';
import { throughKernel } from '../verify/scratch-link';
import { createScratchpad } from '../verify/scratchpad';
import { callAside } from './aside';
import type { Gateway } from './gateway';
import type { JupyterKernel } from './kernel';
import { markNext } from './probing';

const lulls = new WeakMap<Kernel.IKernelConnection, object>();

/** It lasts until this page sends more than a helper's call, or another client is heard from. */
function lullOf(kernel: Kernel.IKernelConnection): object | undefined {
  if (!lulls.has(kernel)) {
    lulls.set(kernel, {});
    kernel.anyMessage.connect((_, { direction, msg }) => {
      const isHarmless =
        direction === 'send'
          ? 'silent' in msg.content && msg.content.silent
          : 'session' in msg.parent_header && msg.parent_header.session === kernel.clientId;
      if (!isHarmless) lulls.set(kernel, {});
    });
  }
  const isIdle = kernel.status === 'idle' && kernel.connectionStatus === 'connected';
  return isIdle ? lulls.get(kernel) : undefined;
}

/** Opening it sends no request. */
export function openScratchpad(
  kernel: JupyterKernel,
  server: Pick<Server, 'relay'> & { readonly gateway: Gateway }
): Scratchpad {
  return createScratchpad({
    kernel,
    mark: async () => markNext(await kernel.connection()),
    seemsIdle: async () => (await kernel.connection()).status === 'idle',
    lull: async () => lullOf(await kernel.connection()),
    async *relay(request, signal) {
      const connection = await kernel.connection();
      yield* (await server.gateway.isInUse())
        ? throughKernel((...call) => callAside(connection, ...call), request, signal)
        : server.relay(connection.id, request, signal);
    }
  });
}
