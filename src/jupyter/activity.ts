import { type Kernel, KernelMessage } from '@jupyterlab/services';

/**
 * Whether a kernel is running a cell. Its `status` cannot tell: a request on the control channel,
 * which the server makes for each new connection, ends in "idle" while the cell goes on.
 */
class Activity {
  private isFree?: boolean;
  private current = {};

  constructor(private readonly kernel: Kernel.IKernelConnection) {
    // A cell that began before this page connected holds up the kernel's first answer.
    kernel.info.then(() => (this.isFree ??= true)).catch(() => undefined);
    kernel.statusChanged.connect((_, status) => {
      // The end of a cell may never be heard of.
      if (status.endsWith('starting') || status === 'unknown') this.isFree = true;
    });
    kernel.anyMessage.connect((_, { direction, msg }) => {
      const parent: Partial<KernelMessage.IHeader> = msg.parent_header;
      const isHarmless =
        direction === 'send'
          ? 'silent' in msg.content && msg.content.silent
          : parent.session === kernel.clientId;
      if (!isHarmless) this.current = {};
      const isOfCell = parent.msg_type === 'execute_request' && !parent.subshell_id;
      if (isOfCell && KernelMessage.isStatusMsg(msg))
        this.isFree = msg.content.execution_state === 'idle';
    });
  }

  get seemsIdle(): boolean {
    return this.kernel.status === 'idle' && this.isFree === true;
  }

  /** It lasts until this page sends more than a helper's call, or another client is heard from. */
  get lull(): object | undefined {
    const isConnected = this.kernel.connectionStatus === 'connected';
    return this.seemsIdle && isConnected ? this.current : undefined;
  }
}

const watched = new WeakMap<Kernel.IKernelConnection, Activity>();

/** The first call starts the watch. An answer that the kernel has given counts once this resolves. */
export async function activityOf(kernel: Kernel.IKernelConnection): Promise<Activity> {
  if (!watched.has(kernel)) watched.set(kernel, new Activity(kernel));
  return watched.get(kernel)!;
}
