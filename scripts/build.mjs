// Builds the lab extension and the command line, or just the one named: `lab` or `cli`.
import fs from 'node:fs';
import { build } from 'esbuild';
import { run } from './environment.mjs';

const only = process.argv[2];

if (only !== 'cli') {
  fs.rmSync('lib', { recursive: true, force: true });
  // File by file, as tsc would, in a twentieth of its time. Types are checked by `npm run lint`.
  await build({
    entryPoints: fs
      .readdirSync('src', { recursive: true })
      .filter(name => /(?<!\.d)\.tsx?$/.test(name))
      .map(name => `src/${name}`),
    outdir: 'lib',
    target: 'es2022',
    logLevel: 'warning'
  });
  // Called without its Python wrapper, so that pip can build with nothing but Node.
  await run(
    process.execPath,
    'node_modules/@jupyter/builder/lib/build-labextension.js',
    '--core-package-file=node_modules/@jupyterlab/core-meta/core.package.json',
    '.'
  );
}
if (only !== 'lab') {
  fs.rmSync('jupyterlab_muse/cli', { recursive: true, force: true });
  await build({
    entryPoints: { muse: 'src/cli/main.ts', 'check-worker': 'src/cli/check-worker.ts' },
    outdir: 'jupyterlab_muse/cli',
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    minify: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    loader: { '.py': 'text', '.md': 'text', '.css': 'text', '.wasm': 'file' },
    // Bundled CommonJS packages load Node's own modules with `require`.
    banner: {
      js: "import { createRequire as museRequire } from 'node:module'; const require = museRequire(import.meta.url);"
    },
    logLevel: 'warning'
  });
}
