// Copies of the project and clean Python environments, in a temporary folder.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from '@playwright/test';
import { NO_PROVIDERS, type ProviderServer } from '../../tests/support/provider-server';
import { checkout, toolOf, venv, writeJson } from './server';

/** Downloads and builds, on a slow machine with empty caches. */
export const INSTALLING_MS = 900_000;

type Options = { cwd?: string; env?: NodeJS.ProcessEnv };

export class Site {
  readonly folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'muse-install-')));

  path(...names: string[]) {
    return path.join(this.folder, ...names);
  }

  /** Runs a program outside the checkout, with none of this machine's keys or Jupyter settings. */
  async attempt([program, ...args]: string[], { cwd = this.folder, env = {} }: Options = {}) {
    // npm puts the checkout's tools on the PATH, which would hide one that an installation lacks.
    const elsewhere = process.env
      .PATH!.split(path.delimiter)
      .filter(at => !at.startsWith(checkout));
    const child = spawn(program, args, {
      cwd,
      stdio: ['ignore', 'pipe', 'pipe'],
      timeout: INSTALLING_MS,
      env: {
        ...process.env,
        ...NO_PROVIDERS,
        PATH: elsewhere.join(path.delimiter),
        OMP_NUM_THREADS: '1',
        PYTHONDONTWRITEBYTECODE: undefined,
        npm_config_audit: 'false',
        npm_config_prefer_offline: 'true',
        UV_SYSTEM_CERTS: '1',
        JUPYTER_PATH: undefined,
        JUPYTER_CONFIG_DIR: this.path('config'),
        JUPYTER_DATA_DIR: this.path('data'),
        JUPYTER_RUNTIME_DIR: this.path('runtime'),
        IPYTHONDIR: this.path('ipython'),
        ...env
      }
    });
    const ended = [once(child, 'close'), text(child.stdout), text(child.stderr)] as const;
    const [[status], stdout, stderr] = await Promise.all(ended);
    return { status, stdout, stderr };
  }

  /** Like `attempt`, for a program that must succeed. Gives what it printed. */
  async run(command: string[], options?: Options) {
    const { status, stdout, stderr } = await this.attempt(command, options);
    if (status !== 0) throw new Error(`Failed: ${command.join(' ')}\n${stdout}\n${stderr}`);
    return stdout;
  }

  uv(args: string[], options?: Options) {
    return this.run([toolOf(venv, 'uv'), ...args], options);
  }

  /** An empty environment. */
  async environment(name: string, ...options: string[]) {
    await this.uv(['venv', '--python', toolOf(venv, 'python'), ...options, this.path(name)]);
    return this.path(name);
  }

  install(environment: string, ...args: string[]) {
    return this.uv(['pip', 'install', '--python', environment, ...args]);
  }

  /** Installs the oldest versions that the requirements allow and that have wheels here. */
  installOldest(environment: string, requirements: string[]) {
    return this.install(
      environment,
      '--resolution=lowest-direct',
      '--only-binary=:all:',
      ...requirements
    );
  }

  /** The working tree without its builds. Building in the checkout would disturb other tests. */
  copyProject(name: string) {
    const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
    const files = execFileSync('git', listing, { cwd: checkout, encoding: 'utf8' }).split('\0');
    for (const file of files.filter(file => file && fs.existsSync(path.join(checkout, file)))) {
      fs.cpSync(path.join(checkout, file), this.path(name, file));
    }
    return this.path(name);
  }

  /** What the MUSE in an environment requires, by itself or for an extra. */
  async requirements(environment: string, extra?: string) {
    const ask = 'from importlib.metadata import *; print(*requires("jupyterlab_muse"), sep="\\n")';
    return (await this.run([toolOf(environment, 'python'), '-c', ask]))
      .trim()
      .split(/\r?\n/)
      .filter(line => /extra == .(\w+)/.exec(line)?.[1] === extra)
      .map(line => line.split(';')[0]);
  }

  /** A folder for JUPYTER_PATH, which puts the default kernel in that environment. */
  kernelIn(environment: string) {
    writeJson(this.path('jupyter/kernels/python3/kernel.json'), {
      argv: [toolOf(environment, 'python'), '-m', 'ipykernel_launcher', '-f', '{connection_file}'],
      display_name: 'Python 3',
      language: 'python'
    });
    return this.path('jupyter');
  }

  remove() {
    fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** The model was offered MUSE's skills, and was given the one that it loaded. */
export function expectSkills({ requests, violations }: ProviderServer) {
  const skills = path.join(checkout, 'skills');
  const [first, second] = requests.filter(({ tools }) => tools.length > 0);
  expect(violations).toEqual([]);
  expect(first.system).toContain('ds-cleaning');
  const written = fs.readFileSync(path.join(skills, 'ds-pipeline/SKILL.md'), 'utf8');
  expect(second.turns.at(-1)!.results[0].text).toContain(written.trim().split('\n').at(-1));
}
