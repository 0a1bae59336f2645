// Runs the suites of benchmarks/speed/ one after another. docs/performance.md gives their methods.
//
// A suite's default export takes the options, and yields rows of {name, value, baseline, unit, met}.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { Option, program } from 'commander';

const folder = path.join(import.meta.dirname, 'speed');
const suites = fs
  .readdirSync(folder)
  .filter(name => name.endsWith('.mjs'))
  .map(name => path.basename(name, '.mjs'));
// npm runs a script from the checkout, wherever it was called.
const given = file => path.resolve(process.env.INIT_CWD ?? '', file);

const options = program
  .name('npm run bench --')
  .option('--json <file>', 'also write the rows to this file', given)
  .addOption(new Option('--only <suite...>', 'run only these').choices(suites))
  .option('--demand <file>', "T2's store demand CSV; without it, one is generated", given)
  .option(
    '--notebooks <folder>',
    'real notebooks to check; without it, lighter ones are generated',
    given
  )
  .option('--quick', 'small inputs and few rounds, to try the suites out')
  .option('--no-setup', 'use the build as it is')
  .addOption(new Option('--suite <name>').hideHelp())
  .parse()
  .opts();

const round = value => (value === null ? null : Number(value.toPrecision(3)));

async function measure(name) {
  const suite = await import(pathToFileURL(path.join(folder, `${name}.mjs`)));
  for await (const row of suite.default(options))
    await new Promise(resolve => process.send(row, resolve));
  process.exit();
}

async function measureAll() {
  for (const file of [options.demand, options.notebooks]) {
    if (file && !fs.existsSync(file)) program.error(`${file} does not exist.`, { exitCode: 2 });
  }
  if (options.setup) await import('../scripts/setup.mjs');
  const rows = [];
  for (const suite of options.only ?? suites) {
    // A process of its own keeps one suite's heap and compiled code out of the next one's times.
    const child = fork(import.meta.filename, [...process.argv.slice(2), '--suite', suite]);
    child.on('message', ({ name, value, baseline, unit, met }) => {
      const row = { name, value: round(value), baseline: round(baseline), unit, met };
      console.log(
        `${met ? 'met   ' : 'MISSED'} ${name}: ${row.value} against ${row.baseline} ${unit}`
      );
      rows.push(row);
      if (options.json) fs.writeFileSync(options.json, `${JSON.stringify(rows, null, 2)}\n`);
    });
    const [status] = await once(child, 'close');
    if (status === 0) continue;
    console.error(`The suite ${suite} failed.`);
    process.exitCode = 2;
  }
}

await (options.suite ? measure(options.suite) : measureAll());
