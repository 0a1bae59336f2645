// A real Jupyter server, kernel and session in a temporary folder.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { IpynbNotebook } from '../../src/cli/ipynb';
import { startServer } from '../../src/cli/server';
import { loadParser } from '../../src/dataflow/parser';
import { JupyterKernel } from '../../src/jupyter/kernel';
import { openScratchpad } from '../../src/jupyter/scratchpad';
import { connect, openSession } from '../../src/jupyter/session';
import type { NotebookSession } from '../../src/run/session';
import { DEFAULT_SETTINGS, type Settings } from '../../src/run/view';
import type { Breathe } from '../../src/trace/slices';
import { outputText } from '../../src/workspace/outputs';

export const VENV_TOOLS = path.resolve(
  __dirname,
  '../../.venv',
  process.platform === 'win32' ? 'Scripts' : 'bin'
);
export const PYTHON = path.join(VENV_TOOLS, 'python');

/** The environment without this machine's provider keys and Jupyter settings. */
export function isolatedEnv(home: string, extra: NodeJS.ProcessEnv = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/ANTHROPIC|GEMINI|GOOGLE|^JUPYTER/.test(name)
  );
  return {
    ...Object.fromEntries(inherited),
    MUSE_PYTHON: PYTHON,
    // Waiting threads spin, and take the core that the other test file needs.
    OMP_NUM_THREADS: '1',
    JUPYTER_CONFIG_DIR: path.join(home, 'config'),
    JUPYTER_DATA_DIR: path.join(home, 'data'),
    JUPYTER_RUNTIME_DIR: path.join(home, 'runtime'),
    IPYTHONDIR: path.join(home, 'ipython'),
    ...extra
  };
}

export type Workspace = Awaited<ReturnType<typeof startWorkspace>>;

/** Start one for each test file, and `stop` it afterwards. All its notebooks share one kernel. */
export async function startWorkspace(env: NodeJS.ProcessEnv = {}) {
  console.debug = () => undefined;
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'muse-')));
  const dir = path.join(home, 'work');
  fs.mkdirSync(dir);
  // IPython draws a tip from the cells' own random numbers whenever a client connects.
  const profile = path.join(home, 'ipython', 'profile_default');
  fs.mkdirSync(profile, { recursive: true });
  fs.writeFileSync(
    path.join(profile, 'ipython_config.json'),
    JSON.stringify({ InteractiveShell: { enable_tip: false } })
  );
  const jupyter = await startServer(dir, isolatedEnv(home, env));
  const connection = await jupyter.startKernel();
  const kernel = new JupyterKernel(async () => connection);
  const server = connect(jupyter.settings);
  const sessions: NotebookSession[] = [];
  return {
    home,
    /** The server's root and the kernel's working directory. */
    dir,
    connection,
    kernel,
    server,
    scratchpad: openScratchpad(kernel, server),
    serverSettings: jupyter.settings,
    write: (name: string, content: string | Uint8Array) =>
      fs.writeFileSync(path.join(dir, name), content),
    read: (name: string) => fs.readFileSync(path.join(dir, name), 'utf8'),
    exists: (name: string) => fs.existsSync(path.join(dir, name)),

    /** Runs code as a person's cell would, and returns what it shows. Throws if it fails. */
    async python(source: string) {
      const { signal } = new AbortController();
      const { status, outputs } = await kernel.execute(source, {
        cellId: '',
        signal,
        onOutputs() {}
      });
      if (status !== 'ok') throw new Error(outputText(outputs));
      return outputText(outputs);
    },

    /** Opens a notebook from disk, as a new page would. It need not exist yet. */
    async open(
      name: string,
      options: { attended?: boolean; settings?: Partial<Settings>; breathe?: Breathe } = {}
    ) {
      const notebook = await IpynbNotebook.open(path.join(dir, name));
      const session = openSession({
        server,
        notebook,
        kernel: async () => connection,
        parser: await loadParser(),
        settings: () => ({ ...DEFAULT_SETTINGS, ...options.settings }),
        attended: options.attended ?? true,
        breathe: options.breathe
      });
      sessions.push(session);
      await session.load();
      return { notebook, session, run: () => session.view.runs.at(-1)! };
    },

    async stop() {
      for (const session of sessions) session.dispose();
      await jupyter.stop();
      fs.rmSync(home, { recursive: true, force: true });
    }
  };
}
