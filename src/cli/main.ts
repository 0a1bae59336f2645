import { setMaxListeners } from 'node:events';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { loadParser } from '../dataflow/parser';
import { SEVERITIES } from '../monitor/rule';
import { DEFAULT_SETTINGS } from '../run/view';
import { messageOf } from '../trace/errors';
import { locate } from './assets';
import type { CheckOptions } from './check';
import { printable } from './progress';
import type { ReportOptions } from './report';
import type { RunOptions } from './run';
import type { VerifyOptions } from './verify';

const COULD_NOT_BE_DONE = 2;

function addAnswer(pair: string, answers: Record<string, string> = {}): Record<string, string> {
  const [, key, value] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
  if (!key || !value) throw new InvalidArgumentError('Write it as KEY=VALUE.');
  return { ...answers, [key]: value };
}

function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

const program = new Command('jupyter muse').description('MUSE without a browser.').exitOverride();

program
  .command('run')
  .description('analyse data files in seven stages, and write DIR/analysis.ipynb')
  .argument('<data...>', 'CSV, TSV, gzip, Parquet or xlsx files')
  .requiredOption('--goal <text>', 'what you want to find out')
  .requiredOption('--out <dir>', 'the folder for the notebook and its results')
  .option(
    '--model <id>',
    '"builtin", or a model that a provider lists (default: a model if one is set up)'
  )
  .option('--target <column>', 'the column to predict')
  .option(
    '--exclude <column>',
    'a column that is not known at prediction time; can be repeated',
    (column: string, columns: string[] = []) => [...columns, column]
  )
  .option(
    '--keep <column>',
    'a column that is known at prediction time, though it looks like a leak; can be repeated',
    (column: string, columns: string[] = []) => [...columns, column]
  )
  .option('--time <column>', 'the column that orders the rows in time')
  .option('--group <column>', 'the column that names an entity with several rows')
  .option('--metric <name>', 'the headline score, such as r2, rmse, roc_auc or accuracy')
  .option('--encoding <name>', 'the text encoding of the files, such as cp1250')
  .option(
    '--answer <key=value>',
    'the answer to a question that MUSE asked; can be repeated',
    addAnswer
  )
  .option(
    '--budget <tokens>',
    'stop once a model has used this many',
    positiveInteger,
    DEFAULT_SETTINGS.tokenBudget
  )
  .action(async (data: string[], options: RunOptions) => {
    const { run } = await import('./run');
    await run(data, options, loadParser(locate));
  });

program
  .command('check')
  .description('warn about silent mistakes in notebooks and scripts')
  .argument('<files...>', '.ipynb or .py files')
  .addOption(new Option('--format <format>').choices(['text', 'json']).default('text'))
  .option(
    '--execute',
    'run each file in a fresh kernel, with its side effects, to add measured facts'
  )
  .addOption(
    new Option('--fail-on <severity>', 'exit with 1 for a warning this severe or worse')
      .choices(SEVERITIES)
      .default('medium')
  )
  .action(async (files: string[], options: CheckOptions) => {
    const { check } = await import('./check');
    process.exitCode = await check(files, options);
  });

program
  .command('verify')
  .description('recompute the headline numbers of a final report from the raw data')
  .argument('<notebook>', 'the .ipynb file of an analysis by MUSE')
  .addOption(new Option('--format <format>').choices(['text', 'json']).default('text'))
  .action(async (notebook: string, options: VerifyOptions) => {
    const { verify } = await import('./verify');
    process.exitCode = await verify(notebook, options, loadParser(locate));
  });

program
  .command('report')
  .description('write one HTML file for a reader who has no Jupyter')
  .argument('<notebook>', 'an .ipynb file, by MUSE or by a person')
  .requiredOption('--out <file>', 'the .html file to write')
  .action(async (notebook: string, options: ReportOptions) => {
    const { report } = await import('./report');
    await report(notebook, options, loadParser(locate));
  });

// Each of a run's requests listens for Stop, and they are many at once.
setMaxListeners(100);
// Jupyter's client library logs each connection.
console.debug = console.warn = () => undefined;

void program
  .parseAsync()
  .catch((error: unknown) => {
    const known = error instanceof CommanderError;
    if (!known) console.error(`\nError: ${printable(messageOf(error))}`);
    process.exitCode = known && error.exitCode === 0 ? 0 : COULD_NOT_BE_DONE;
  })
  // Timers of the kernel connection would linger, and a pipe must be drained before the exit.
  .then(() => process.stdout.write('', () => process.exit()));
