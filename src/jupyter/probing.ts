import type { Kernel } from '@jupyterlab/services';
import { PROBES } from '../monitor/probes';
import { callFirst } from './kernel';

const probed = new WeakSet<Kernel.IKernelConnection>();

/** Call this just before a person's Python cell is sent, and the kernel measures that cell too. */
export function probeNextCell(kernel: Kernel.IKernelConnection): void {
  if (probed.has(kernel)) return;
  probed.add(kernel);
  const forget = (_: unknown, status: Kernel.Status): void => {
    if (!['restarting', 'autorestarting', 'dead'].includes(status)) return;
    probed.delete(kernel);
    kernel.statusChanged.disconnect(forget);
  };
  kernel.statusChanged.connect(forget);
  callFirst(kernel, PROBES, 'attach');
}
