import { type Contents, Drive, type ServerConnection } from '@jupyterlab/services';
import type { Host, Remote } from '../run/host';
import { placeOf } from '../run/place';
import { MuseError } from '../trace/errors';
import type { Peeked } from '../trace/peek';
import { ASIDE } from '../verify/scratch-helpers';
import type { Files } from '../workspace/files';
import { callAside } from './aside';
import { kernelFiles } from './files';
import { attachFirst, JupyterKernel, type KernelSource } from './kernel';
import { request } from './server';
import { TRANSFER, Transfers } from './transfers';

/** How long a file is waited for, if the kernel cannot be asked until its cell has ended. */
const PATIENCE_MS = 10_000;

/** What a server whose kernels may run on another computer says and holds. */
export interface Gateway {
  /** Whether the server gets its kernels from a gateway. It is asked once. */
  isInUse(): Promise<boolean>;
  /** Throws if a link leads out of this run's folder, since `contents` would write through it. */
  requireOwnFolder(folder: string): Promise<void>;
  readonly contents: Contents.IDrive;
}

export function connectGateway(serverSettings: ServerConnection.ISettings): Gateway {
  let known: Promise<boolean> | undefined;
  const ask = async (): Promise<boolean> => {
    const response = await request(serverSettings, 'run/gateway');
    return ((await response.json()) as { inUse: boolean }).inUse;
  };
  return {
    // The request that follows this one says why the server does not answer.
    isInUse: () => (known ??= ask()).catch(() => ((known = undefined), false)),
    requireOwnFolder: async folder => void (await request(serverSettings, 'run/links', { folder })),
    contents: new Drive({ serverSettings })
  };
}

/** A notebook's kernel and files, whether or not they are on the server's computer. */
export function reachKernel(
  gateway: Gateway,
  source: KernelSource,
  notebook: { readonly path: string }
): Pick<Host, 'files' | 'remote'> & { kernel: JupyterKernel } {
  const kernel = new JupyterKernel(async () => {
    const connection = await source();
    if (connection && !connection.isDisposed && (await gateway.isInUse()))
      attachFirst(connection, ASIDE);
    return connection;
  });
  const transfers = new Transfers(kernel, gateway.contents, () => placeOf(notebook.path).parent);

  function files(signal: AbortSignal): Files {
    const own = kernelFiles(kernel, signal);
    const fromHome = async (path: string): Promise<string> => {
      const home = await own.home();
      return home && path.startsWith(`${home}/`) ? path.slice(home.length + 1) : path;
    };
    return {
      ...own,
      async exists(path) {
        if (await gateway.isInUse()) await transfers.toKernel(await fromHome(path), signal);
        return own.exists(path);
      },
      async snapshot(runDir) {
        const found = await own.snapshot(runDir);
        if (!(await gateway.isInUse())) return found;
        const dir = await fromHome(runDir);
        await gateway.requireOwnFolder(placeOf(notebook.path).parent + dir);
        await transfers.toServer(dir, found, signal);
        return found;
      }
    };
  }

  const remote: Remote = {
    claim: dir => kernel.call(TRANSFER, 'claim', { run_dir: dir }),
    async peek(what, path) {
      const [signal, args] = [AbortSignal.timeout(PATIENCE_MS), { what, path }];
      try {
        return (
          (await callAside<Peeked>(await kernel.connection(), 'peek', args, signal)) ??
          (await kernel.call<Peeked>(ASIDE, 'peek', args, signal))
        );
      } catch (error) {
        if (!signal.aborted) throw error;
        throw new MuseError(`${path} cannot be read until the running cell has ended.`);
      }
    }
  };
  return { kernel, files, remote: async () => ((await gateway.isInUse()) ? remote : undefined) };
}
