import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import {
  type Kernel,
  KernelAPI,
  KernelConnection,
  KernelSpecAPI,
  ServerConnection
} from '@jupyterlab/services';
import { MuseError } from '../trace/errors';

// Unlike `python -m`, this keeps the user's files from being imported in place of a library.
const LAUNCH =
  'import sys; sys.path = [*filter(None, sys.path)]; from jupyterlab_muse.headless import main; main()';

/** The library leaves its own requests unhandled if the kernel dies or is let go, which would end Node. */
class Connection extends KernelConnection {
  override requestKernelInfo(): ReturnType<KernelConnection['requestKernelInfo']> {
    return super.requestKernelInfo().catch(() => undefined);
  }

  override reconnect(): Promise<void> {
    // Whoever waits for the kernel learns of a failure from the connection's status.
    return super.reconnect().catch(() => undefined);
  }
}

/** A Jupyter server on loopback, with MUSE's extension and nothing else. */
export interface PrivateServer {
  readonly settings: ServerConnection.ISettings;
  /** Starts that kernel in the server's root folder, or Python's own if it is not installed. */
  startKernel(name?: string): Promise<Kernel.IKernelConnection>;
  stop(): Promise<void>;
}

export async function startServer(
  root: string,
  env: NodeJS.ProcessEnv = process.env
): Promise<PrivateServer> {
  // In a process group of its own, so that Ctrl+C reaches MUSE first and the run is recorded as stopped.
  const child = spawn(env.MUSE_PYTHON ?? 'python3', ['-c', LAUNCH], {
    env,
    cwd: root,
    detached: true,
    windowsHide: true
  });
  let log = '';
  child.stderr.on('data', chunk => (log = (log + chunk).slice(-2000)));
  const exited = once(child, 'exit');
  const [line] = await Promise.race([
    once(createInterface(child.stdout), 'line'),
    exited.then(() => [])
  ]);
  if (!line) throw new MuseError(`MUSE's Jupyter server did not start:\n${log}`);

  const { url, token } = JSON.parse(line) as { url: string; token: string };
  const settings = ServerConnection.makeSettings({
    baseUrl: url,
    wsUrl: url.replace('http', 'ws'),
    token,
    appendToken: true
  });
  const kernels: Kernel.IKernelConnection[] = [];
  return {
    settings,
    async startKernel(wanted) {
      const installed = wanted && wanted in (await KernelSpecAPI.getSpecs(settings)).kernelspecs;
      const name = installed ? wanted : 'python3';
      const model = await KernelAPI.startNew({ name }, settings).catch((error: Error) => {
        throw new MuseError(
          `The kernel "${name}" did not start (${error.message}). Install ipykernel.`
        );
      });
      kernels.push(new Connection({ model, serverSettings: settings, handleComms: false }));
      return kernels.at(-1)!;
    },
    async stop() {
      for (const kernel of kernels) kernel.dispose();
      child.stdin.end();
      await exited;
    }
  };
}
