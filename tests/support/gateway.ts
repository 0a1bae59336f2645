// A real Jupyter Kernel Gateway on loopback, with folders of its own.
import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { freePorts } from './ports';

const CHECKOUT = path.resolve(__dirname, '../..');
const PYTHON = path.join(CHECKOUT, '.venv/bin/python');

/** Where the host allows it, the gateway has a temporary folder that no other process sees. */
export async function startGateway() {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'muse-gateway-')));
  const unshare = ['--user', '--map-root-user', '--mount', 'sh', '-c'];
  // The checkout may lie in the folder that is covered.
  const mount = `cd "$CHECKOUT" && mount -t tmpfs tmpfs "$COVERED" &&
    mkdir -p "$CHECKOUT" && mount --no-canonicalize --rbind . "$CHECKOUT"`;
  const [port] = await freePorts(1);
  const token = randomUUID();
  const env = {
    PATH: process.env.PATH,
    CHECKOUT,
    COVERED: path.dirname(home),
    HOME: home,
    TMPDIR: home,
    OMP_NUM_THREADS: '1',
    KG_AUTH_TOKEN: token
  };
  const hidden = spawnSync('unshare', [...unshare, mount], { env }).status === 0;
  const start = 'mkdir -p "$HOME/work" && cd "$HOME/work" && exec "$0" "$@"';
  const command = [
    ...[PYTHON, '-m', 'kernel_gateway', '--KernelGatewayApp.ip=127.0.0.1'],
    ...[`--KernelGatewayApp.port=${port}`, '--KernelGatewayApp.port_retries=0'],
    '--JupyterWebsocketPersonality.list_kernels=True'
  ];
  const child = hidden
    ? spawn('unshare', [...unshare, `${mount} && ${start}`, ...command], { env })
    : spawn('sh', ['-c', start, ...command], { env });
  const exited = once(child, 'exit');
  let log = '';
  await new Promise<void>((resolve, reject) => {
    child.stdout.resume();
    child.stderr.on('data', chunk => /is available at/.test((log += chunk)) && resolve());
    void exited.then(() => reject(new Error(`The gateway did not start:\n${log}`)));
  });
  return {
    home,
    hidden,
    async kernels() {
      const headers = { authorization: `token ${token}` };
      return (await fetch(`http://127.0.0.1:${port}/api/kernels`, { headers })).json();
    },
    /** For a Jupyter server, the same as `--gateway-url` and the token. */
    env: { JUPYTER_GATEWAY_URL: `http://127.0.0.1:${port}`, JUPYTER_GATEWAY_AUTH_TOKEN: token },
    async stop() {
      child.kill();
      await exited;
      fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    }
  };
}
