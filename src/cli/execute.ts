import path from 'node:path';
import { JupyterKernel } from '../jupyter/kernel';
import { measureCells } from '../monitor/measure';
import { MuseError } from '../trace/errors';
import { KernelLost } from '../workspace/kernel';
import { type PrivateServer, startServer } from './server';
import type { Source } from './sources';

/** Runs files for `check --execute`, each in a fresh kernel in its own folder. */
export class Executor {
  private current?: { folder: string; server: PrivateServer };

  async execute(file: string, source: Source): Promise<Source> {
    const folder = path.dirname(path.resolve(file));
    if (this.current?.folder !== folder) {
      await this.stop();
      this.current = { folder, server: await startServer(folder) };
    }
    const connection = await this.current.server.startKernel(source.kernelName);
    try {
      return {
        ...source,
        ...(await measureCells(new JupyterKernel(async () => connection), source.cells))
      };
    } catch (error) {
      throw error instanceof KernelLost
        ? new MuseError('The kernel died while running this file, or is not an IPython kernel.')
        : error;
    } finally {
      await connection.shutdown().catch(() => undefined);
    }
  }

  async stop(): Promise<void> {
    await this.current?.server.stop();
    this.current = undefined;
  }
}
