import { KernelMessage, type Kernel as Services } from '@jupyterlab/services';
import { ASIDE } from '../verify/scratch-helpers';
import { untilAborted } from '../workspace/abort';
import { HelperError, KernelLost } from '../workspace/kernel';
import { attachFirst } from './kernel';

const LOST = 'The kernel restarted, or the connection to it was lost. Try again.';

interface Reply {
  readonly value?: unknown;
  readonly ename?: string;
  readonly message?: string;
}

/**
 * Calls a function of `aside.py` on the control channel, which is served while a cell runs.
 * Undefined if the kernel has not been idle since MUSE met it, and so cannot answer there yet.
 */
export async function callAside<T>(
  kernel: Services.IKernelConnection,
  name: string,
  args: object,
  signal: AbortSignal
): Promise<T | undefined> {
  signal.throwIfAborted();
  attachFirst(kernel, ASIDE);
  const message = KernelMessage.createMessage({
    // The library's types know only the protocol's own messages.
    msgType: 'muse_request' as 'debug_request',
    channel: 'control',
    session: kernel.clientId,
    content: { name, arguments: JSON.stringify(args) } as never
  }) as KernelMessage.IControlMessage;
  const future = kernel.sendControlMessage(message, true);
  let lost = (): void => undefined;
  // A reply that was on its way when the connection dropped is gone.
  const onConnection = (_: unknown, status: Services.ConnectionStatus): void => {
    if (status !== 'connected') lost();
  };
  kernel.connectionStatusChanged.connect(onConnection);
  const answered = new Promise<Reply>((resolve, reject) => {
    lost = () => reject(new KernelLost(LOST));
    future.onReply = ({ content }) => resolve(content as Reply);
    // Only a request that the kernel does not know is followed by a status.
    future.onIOPub = status => {
      if (KernelMessage.isStatusMsg(status) && status.content.execution_state === 'idle')
        resolve({});
    };
    future.done.catch(lost);
  });
  const reply = await untilAborted(answered, signal).finally(() => {
    kernel.connectionStatusChanged.disconnect(onConnection);
    future.dispose();
  });
  if (reply.ename) throw new HelperError(reply.ename, reply.message ?? '');
  return reply.value as T | undefined;
}
