import source from '../../python_kernel_helpers/files.py';
import { cannotWrite, diskFault, messageOf } from '../trace/errors';
import type { Files } from '../workspace/files';
import type { Kernel } from '../workspace/kernel';

const FILES = { name: 'files', source };

/** Files through the kernel, which may share no disk with the server. */
export function kernelFiles(kernel: Kernel, signal: AbortSignal): Files {
  const call = <T>(name: string, args?: object): Promise<T> =>
    kernel.call<T>(FILES, name, args, signal);
  const write = <T>(name: string, args: object): Promise<T> =>
    call<T>(name, args).catch((error: unknown) => {
      const cause = diskFault(messageOf(error));
      throw cause ? cannotWrite(cause) : error;
    });
  return {
    home: run => call('home', { run }),
    exists: path => call('exists', { path }),
    readText: (path, offset, limit) => call('read_text', { path, offset, limit }),
    readBase64: path => call('read_base64', { path }),
    writeText: (path, text) => write('write_text', { path, text }),
    snapshot: runDir => write('snapshot', { run_dir: runDir }),
    retire: (runDir, names) => write('retire', { run_dir: runDir, names }),
    bringBack: (runDir, files) => write('bring_back', { run_dir: runDir, files })
  };
}
