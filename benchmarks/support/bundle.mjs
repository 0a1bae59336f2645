// Lets a benchmark use the project's TypeScript.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { build } from 'esbuild';

export const checkout = path.join(import.meta.dirname, '..', '..');

/** A folder that is removed when the process ends. */
export function temporaryFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'muse-benchmark-')));
  process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Playwright refuses to be loaded twice, and cannot be bundled. */
const SHARED_PLAYWRIGHT = {
  name: 'playwright',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^@playwright\/test$/ }, found => ({
      path: createRequire(import.meta.url).resolve(found.path),
      external: true
    }))
};

/** All that these modules export. Their paths start at the checkout, as in `src/cli/server`. */
export async function load(...modules) {
  const folder = temporaryFolder();
  const outfile = path.join(folder, 'muse.cjs');
  await build({
    stdin: {
      resolveDir: checkout,
      contents: modules.map(name => `export * from './${name}';`).join('\n')
    },
    outfile,
    publicPath: folder,
    bundle: true,
    platform: 'node',
    logLevel: 'error',
    plugins: [SHARED_PLAYWRIGHT],
    define: {
      __dirname: JSON.stringify(path.join(checkout, 'tests', 'support')),
      'import.meta.url': '__filename'
    },
    loader: { '.py': 'text', '.md': 'text', '.wasm': 'file' }
  });
  return createRequire(outfile)(outfile);
}
