import type { Host, Server } from '../run/host';
import { NotebookSession } from '../run/session';
import { kernelFiles } from './files';
import { JupyterKernel, type KernelSource } from './kernel';
import { openScratchpad } from './scratchpad';

export { markNext, probeNextCell } from './probing';
export { connect } from './server';
export type { Server };

/** MUSE for a notebook whose kernel runs on a Jupyter server. */
export function openSession(
  options: Omit<Host, 'kernel' | 'files' | 'scratchpad'> & { kernel: KernelSource }
): NotebookSession {
  const kernel = new JupyterKernel(options.kernel);
  const scratchpad = openScratchpad(kernel, options.server);
  const files: Host['files'] = signal => kernelFiles(kernel, signal);
  return new NotebookSession({ ...options, kernel, files, scratchpad });
}
