// `jupyter muse check` against tree-sitter alone, and against Jupyter's own start.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { parseBare } from '../support/bare-parser.mjs';
import { checkout, load, temporaryFolder } from '../support/bundle.mjs';
import { inTurns, median, timed } from '../support/timing.mjs';

const TIMES_PARSING = 4;
const MORE_MS = 300;
const SMALL = path.join(checkout, 'examples', 'house-prices.ipynb');

const muse = await load(
  'src/cli/sources',
  'src/dataflow/parser',
  'src/monitor/checker',
  'tests/support/workspace'
);
const home = temporaryFolder();

/** Notebooks of three of the planted analyses each, in which no two cells are the same. */
function standIns(count) {
  const folder = path.join(checkout, 'benchmarks', 'planted', 'analyses');
  const analyses = fs.readdirSync(folder).map(name => {
    const table = fs.readFileSync(path.join(folder, name), 'utf8');
    return [...table.matchAll(/'''\n(.*?)'''/gs)].map(([, code]) => code);
  });
  return Array.from({ length: count }, (_, at) => {
    const file = path.join(home, `${at}.ipynb`);
    const cells = [0, 1, 2]
      .flatMap(step => analyses[(at + step) % analyses.length])
      .map((code, place) => ({ cell_type: 'code', source: `${code}\n# ${at}.${place}` }));
    fs.writeFileSync(file, JSON.stringify({ nbformat: 4, metadata: {}, cells }));
    return file;
  });
}

/** Times a whole process, and then has `verify` look at what it printed. */
async function timedProcess(command, args, verify) {
  let done;
  const options = { env: muse.isolatedEnv(home), encoding: 'utf8', maxBuffer: Infinity };
  const time = await timed(() => (done = spawnSync(command, args, options)));
  assert.ifError(done.error);
  assert.equal(done.stderr, '');
  verify(done.stdout);
  return time;
}

const jupyter = (args, verify) => timedProcess(path.join(muse.VENV_TOOLS, 'jupyter'), args, verify);

/** The command must give just the warnings that the checker gives in this process. */
const checking = (files, expected) => () =>
  jupyter(['muse', 'check', '--format', 'json', ...files], printed =>
    assert.deepEqual(
      JSON.parse(printed).map(({ warnings = [] }) => warnings.map(({ message }) => message)),
      expected
    )
  );

const parsing = files => () =>
  timedProcess(
    process.execPath,
    [path.join(import.meta.dirname, '../support/parse-files.mjs'), ...files],
    printed => assert.equal(JSON.parse(printed).length, files.length)
  );

let edits = 0;
/** The same cell with text that no cache has seen. */
const edited = cell => ({ ...cell, source: `${cell.source}\n# ${edits++}` });

async function inProcess(parser, source) {
  const cells = source.cells.map(edited);
  const code = cells.filter(cell => cell.type === 'code');
  const after = cells.map(cell => (cell === code[0] ? edited(cell) : cell));
  const checker = new muse.Checker(parser);
  return {
    bare: await timed(() => code.forEach(cell => parseBare(cell.source))),
    first: await timed(() => checker.check({ ...source, cells })),
    again: await timed(() => checker.check({ ...source, cells: after }))
  };
}

async function* manyNotebooks(parser, files, sources, expected, { notebooks, quick }) {
  const which = `${files.length} ${notebooks ? 'notebooks' : 'generated notebooks'}`;
  const whole = await inTurns(quick ? 1 : 3, {
    value: checking(files, expected),
    baseline: parsing(files)
  });
  let met = whole.value <= TIMES_PARSING * whole.baseline;
  const row = (name, value, baseline) => ({ name, value, baseline, unit: 'ms', met });
  const against = 'against tree-sitter alone';
  yield row(`check: ${which}, whole process, ${against}`, whole.value, whole.baseline);

  const empty = path.join(home, 'empty.py');
  fs.writeFileSync(empty, '');
  const fixed = await inTurns(quick ? 1 : 5, {
    value: checking([empty], [[]]),
    baseline: parsing([empty])
  });
  yield row('check: the fixed cost of each side, on an empty file', fixed.value, fixed.baseline);

  const times = [];
  for (const source of sources) times.push(await inProcess(parser, source));
  const total = key => times.reduce((sum, time) => sum + time[key], 0);
  met = total('first') <= TIMES_PARSING * total('bare');
  yield row(`check: ${which}, in a warm process, ${against}`, total('first'), total('bare'));
  const middle = key => median(times.map(time => time[key]));
  yield row(
    `check: the median of ${which} after an edit, against its first check`,
    middle('again'),
    middle('first')
  );

  // One stretch is repeated, so that both lengths hold the same kind of code.
  const stretch = sources.flatMap(source => source.cells).slice(0, 250);
  const joined = length => async () => {
    const cells = Array.from({ length }, (_, at) => ({
      ...stretch[at % stretch.length],
      id: `${at}`
    }));
    return (await inProcess(parser, { cells })).first;
  };
  const growth = await inTurns(quick ? 1 : 3, { long: joined(2000), short: joined(250) });
  yield row('check: 2,000 cells in a warm process, against 250', growth.long, growth.short);
}

async function* oneNotebook(expected, { quick }) {
  const { value, version, launcher } = await inTurns(quick ? 1 : 5, {
    value: checking([SMALL], [expected]),
    version: () => jupyter(['--version'], printed => assert.match(printed, /jupyter_core/)),
    launcher: () => jupyter(['--config-dir'], printed => assert.match(printed, /config/))
  });
  const row = { value, unit: 'ms', met: value <= version + MORE_MS };
  const name = 'check: one small notebook, whole process, against';
  yield { ...row, name: `${name} jupyter --version`, baseline: version };
  // `--version` imports each Jupyter package that is installed, and this imports none.
  yield { ...row, name: `${name} jupyter --config-dir`, baseline: launcher };
}

export default async function* (options) {
  const { notebooks, quick } = options;
  const all = notebooks
    ? fs
        .readdirSync(notebooks)
        .filter(name => /\.(py|ipynb)$/.test(name))
        .map(name => path.join(notebooks, name))
    : standIns(250);
  assert(all.length > 0, `${notebooks} holds no .ipynb or .py file.`);
  const files = quick ? all.slice(0, 20) : all;
  const parser = await muse.loadParser();
  const messagesOf = source =>
    new muse.Checker(parser)
      .check(source)
      .warnings.filter(({ dismissed }) => dismissed === undefined)
      .map(({ message }) => message);
  const sources = await Promise.all(files.map(file => muse.readSource(file)));

  // These two passes also warm this process.
  const expected = sources.map(messagesOf);
  for (const { cells } of sources) for (const { source } of cells) parseBare(source);

  yield* manyNotebooks(parser, files, sources, expected, options);
  yield* oneNotebook(messagesOf(await muse.readSource(SMALL)), options);
}
