// Times the checker with all rules: node benchmarks/checking.mjs FOLDER
//
// FOLDER holds notebooks or scripts. Each is timed the first time that it is seen, and after an edit
// to its first code cell. Then their cells are joined into ever longer notebooks.
import fs from 'node:fs';
import path from 'node:path';
import { Language, Parser } from 'web-tree-sitter';
import { muse, parser } from './bundle.mjs';

const folder = process.argv[2];
if (!folder) {
  console.error('Give a folder of .ipynb or .py files.');
  process.exit(2);
}
const names = fs.readdirSync(folder).filter(name => /\.(py|ipynb)$/.test(name));
const sources = await Promise.all(names.map(name => muse.readSource(path.join(folder, name))));

await Parser.init();
const grammar = new URL(import.meta.resolve('tree-sitter-python/tree-sitter-python.wasm'));
const bare = new Parser().setLanguage(await Language.load(fs.readFileSync(grammar)));

function time(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}
const quantile = (times, share) =>
  +times.toSorted((a, b) => a - b)[Math.floor((times.length - 1) * share)].toFixed(1);

let edits = 0;
/** The same cell with text that no cache has seen. */
const edited = cell => ({ ...cell, source: `${cell.source}\n# ${edits++}` });

function measure(source) {
  const cells = source.cells.map(edited);
  const code = cells.filter(cell => cell.type === 'code');
  const checker = new muse.Checker(parser);
  const after = cells.map(cell => (cell === code[0] ? edited(cell) : cell));
  return {
    'tree-sitter alone': time(() => code.forEach(cell => bare.parse(cell.source).delete())),
    'first check': time(() => checker.check({ ...source, cells })),
    'after an edit': time(() => checker.check({ ...source, cells: after }))
  };
}

const summarize = (rows, describe) =>
  Object.fromEntries(Object.keys(rows[0]).map(key => [key, describe(rows.map(row => row[key]))]));

// The first pass lets the JavaScript engine compile the rules.
sources.forEach(measure);
console.log(`Milliseconds for one of ${sources.length} files:`);
console.table(
  summarize(sources.map(measure), times => ({
    median: quantile(times, 0.5),
    '90%': quantile(times, 0.9),
    slowest: quantile(times, 1)
  }))
);

// One stretch is repeated, so that every length holds the same kind of code.
const stretch = sources.flatMap(source => source.cells).slice(0, 250);
const growth = [250, 500, 1000, 2000].map(length => {
  const cells = Array.from({ length }, (_, at) => ({
    ...stretch[at % stretch.length],
    id: `${at}`
  }));
  const rounds = Array.from({ length: 5 }, () => measure({ cells }));
  return [`${length} cells`, summarize(rounds, times => quantile(times, 0.5))];
});
console.log('Milliseconds by length, median of 5:');
console.table(Object.fromEntries(growth));
