// Scores the leakage rules on a folder of labelled scripts: node benchmarks/leakage.mjs FOLDER
//
// FOLDER/labels.csv has a `file` column, and any of `preprocessing`, `overlap` and `reuse` with 0 or
// 1. `--part tuning` and `--part aside` take two thirds and one third of the files, and `--files`
// lists each file's warnings beside its labels. `--labels FILE` reads another table of that form.
// `--built` asks the built command, which also reads notebooks, in place of the source.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { load } from './support/bundle.mjs';

const muse = await load(
  'src/dataflow/parser',
  'src/monitor/checker',
  'src/monitor/rules/leakage',
  'src/workspace/script'
);
const parser = await muse.loadParser();

const RULES = {
  preprocessing: 'preprocessing-leakage',
  overlap: 'train-test-overlap',
  reuse: 'test-set-reuse'
};

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    part: { type: 'string' },
    files: { type: 'boolean' },
    labels: { type: 'string' },
    built: { type: 'boolean' }
  }
});
const [folder] = positionals;
const table = folder && (options.labels ?? path.join(folder, 'labels.csv'));
if (!table || !fs.existsSync(table)) {
  console.error('Give a folder that holds labels.csv and the files that it names.');
  process.exit(2);
}

function readTable(file) {
  const [names, ...rows] = fs
    .readFileSync(file, 'utf8')
    .trim()
    .split(/\r?\n/)
    .map(line => line.split(','));
  return rows.map(row => Object.fromEntries(names.map((name, at) => [name, row[at]])));
}

if (options.part && !['tuning', 'aside'].includes(options.part)) {
  console.error(`--part is tuning or aside, not ${options.part}.`);
  process.exit(2);
}

const partOf = file =>
  createHash('sha256').update(`1:${file}`).digest().readUInt32BE() % 3 === 0 ? 'aside' : 'tuning';

const excluded = new Set(
  readTable(path.join(import.meta.dirname, 'leakage.excluded.csv')).map(
    ({ file, label }) => `${file} ${label}`
  )
);

const times = [];

function checkSource(file) {
  const cells = muse.scriptCells(fs.readFileSync(file, 'utf8'));
  const checker = new muse.Checker(parser, muse.LEAKAGE_RULES);
  checker.check({ cells });
  const start = performance.now();
  const { warnings, unchecked } = checker.check({ cells });
  times.push(performance.now() - start);
  for (const { rule, message } of unchecked) if (rule) console.error(file, message);
  return warnings.map(({ rule, cellId, line }) => ({
    rule,
    at: cells.find(({ id }) => id === cellId).firstLine + line - 1
  }));
}

function checkBuilt(files) {
  const command = path.join(import.meta.dirname, '../.venv/bin/jupyter-muse');
  const { stdout, error } = spawnSync(command, ['check', '--format', 'json', ...files], {
    stdio: ['ignore', 'pipe', 'inherit'],
    maxBuffer: Infinity
  });
  if (error) throw error;
  const reports = JSON.parse(stdout);
  return files.map(file => {
    const { warnings } = reports.find(report => report.path === file) ?? {};
    if (!warnings) throw new Error(`${file} could not be checked.`);
    return warnings.map(({ rule, cell, line }) => ({ rule, at: `${cell}:${line}` }));
  });
}

const chosen = readTable(table).filter(
  ({ file }) => !options.part || partOf(file) === options.part
);
const files = chosen.map(({ file }) => path.join(folder, file));
const results = (options.built ? checkBuilt(files) : files.map(checkSource)).map(
  (warnings, index) => {
    const labels = chosen[index];
    const lines = kind => warnings.filter(({ rule }) => rule === RULES[kind]).map(({ at }) => at);
    if (options.files) {
      const found = Object.keys(RULES).map(
        kind => `${kind}=${labels[kind] ?? '?'}[${lines(kind)}]`
      );
      console.log(labels.file, ...found);
    }
    return { labels, warned: kind => lines(kind).length > 0 };
  }
);

function figures(kinds, leaveOut) {
  const cases = kinds.flatMap(kind =>
    results
      .filter(({ labels }) => labels[kind] && !(leaveOut && excluded.has(`${labels.file} ${kind}`)))
      .map(({ labels, warned }) => ({ real: labels[kind] === '1', warned: warned(kind) }))
  );
  const found = cases.filter(({ real, warned }) => real && warned).length;
  const real = cases.filter(({ real }) => real).length;
  const warned = cases.filter(({ warned }) => warned).length;
  const share = (part, whole) => Number((part / whole).toFixed(3));
  return {
    labelled: real,
    warned,
    found,
    recall: share(found, real),
    precision: share(found, warned),
    F1: share(2 * found, real + warned)
  };
}

const kinds = Object.keys(RULES).filter(kind => results.some(({ labels }) => labels[kind]));
const groups = [...kinds.map(kind => [kind, [kind]]), ['pooled', kinds]];
console.table(
  Object.fromEntries(
    groups.flatMap(([name, some]) => [
      [`${name}, all labels`, figures(some, false)],
      [`${name}, less those excluded`, figures(some, true)]
    ])
  )
);
times.sort((a, b) => a - b);
const at = share => times[Math.floor(share * (times.length - 1))].toFixed(1);
if (times.length > 0)
  console.log(`${times.length} files, once parsed: median ${at(0.5)} ms, slowest ${at(1)} ms`);
