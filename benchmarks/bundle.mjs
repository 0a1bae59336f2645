// The checker's TypeScript, bundled for a benchmark.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const outdir = fs.mkdtempSync(path.join(os.tmpdir(), 'muse-benchmark-'));
process.on('exit', () => fs.rmSync(outdir, { recursive: true }));
await build({
  stdin: {
    resolveDir: path.join(import.meta.dirname, '../src'),
    contents: `export { readSource } from './cli/sources';
      export { loadParser } from './dataflow/parser';
      export { Checker } from './monitor/checker';
      export { LEAKAGE_RULES } from './monitor/rules/leakage';
      export { scriptCells } from './workspace/script';`
  },
  outfile: path.join(outdir, 'muse.mjs'),
  bundle: true,
  platform: 'node',
  format: 'esm',
  loader: { '.py': 'text', '.md': 'text', '.wasm': 'file' }
});

export const muse = await import(pathToFileURL(path.join(outdir, 'muse.mjs')));
export const parser = await muse.loadParser(asset => path.join(outdir, asset));
