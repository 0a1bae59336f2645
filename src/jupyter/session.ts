import type { Host, Server } from '../run/host';
import { NotebookSession } from '../run/session';
import { kernelFiles } from './files';
import { JupyterKernel, type KernelSource } from './kernel';

export { probeNextCell } from './probing';
export { connect } from './server';
export type { Server };

/** MUSE for a notebook whose kernel runs on a Jupyter server. */
export function openSession(
  options: Omit<Host, 'kernel' | 'files'> & { kernel: KernelSource }
): NotebookSession {
  const kernel = new JupyterKernel(options.kernel);
  return new NotebookSession({ ...options, kernel, files: signal => kernelFiles(kernel, signal) });
}
