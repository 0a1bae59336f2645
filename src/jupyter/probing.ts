import type { Kernel } from '@jupyterlab/services';
import { PROBES } from '../monitor/probes';
import { HISTORY, SNAPSHOTS } from '../verify/scratch-helpers';
import { activityOf } from './activity';
import { attachFirst, callFirst } from './kernel';

/** Call this just before a person's Python cell is sent, and the kernel measures that cell too. */
export function probeNextCell(kernel: Kernel.IKernelConnection): void {
  void activityOf(kernel);
  attachFirst(kernel, PROBES);
  attachFirst(kernel, HISTORY);
}

/** Queues a snapshot behind what the kernel has been sent, and ahead of what is sent next. */
export function markNext(kernel: Kernel.IKernelConnection): void {
  void activityOf(kernel);
  callFirst(kernel, SNAPSHOTS, 'mark');
}
