import { mkdir, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { PythonParser } from '../dataflow/parser';
import { type Server, connect, openSession } from '../jupyter/session';
import type { NotebookSession } from '../run/session';
import { DEFAULT_SETTINGS, type Goal, type RunView } from '../run/view';
import { MuseError, messageOf } from '../trace/errors';
import type { Driver, Hints, Question } from '../trace/events';
import { budgetedTokens } from '../trace/state';
import { IpynbNotebook } from './ipynb';
import { printable, progressPrinter } from './progress';
import { startServer } from './server';

export interface RunOptions extends Hints {
  readonly goal: string;
  readonly out: string;
  readonly model?: string;
  readonly answer?: Readonly<Record<string, string>>;
  readonly budget: number;
}

async function existingFile(file: string): Promise<string> {
  const found = await stat(file).catch(() => undefined);
  if (!found)
    throw new MuseError(`The data file ${file} does not exist. Check its name and folder.`);
  if (!found.isFile()) throw new MuseError(`${file} is a folder. Name the data files in it.`);
  if (found.size === 0) throw new MuseError(`The data file ${file} is empty. Export it again.`);
  return path.join(await realpath(path.dirname(file)), path.basename(file));
}

async function chooseDriver({ catalog }: Server, name?: string): Promise<Driver> {
  if (name === 'builtin') return name;
  const model = await (name ? catalog.find(name) : catalog.preferred('agent'));
  return model ? { provider: model.provider, id: model.id } : 'builtin';
}

/** Such a run could never end here. A pause for a serious warning may not come, so it is tried. */
async function refuseIfNeedsPerson({ catalog }: Server, driver: Driver): Promise<void> {
  const { requiredApprovals: required } = await catalog.setup.policy();
  const when = required.includes('stage')
    ? 'after each stage'
    : required.includes('cell') && driver !== 'builtin' && 'before each step that a model runs';
  if (!when) return;
  throw new MuseError(
    `Your administrator requires your approval ${when}, and this command cannot ask for it. Run the analysis in JupyterLab.`
  );
}

/**
 * The same goal on the same files takes up the earlier run. Another goal is another run, and so is
 * one whose earlier run came from elsewhere, since nobody is there to trust that.
 */
function begin(session: NotebookSession, goal: Goal, last?: RunView): Promise<void> {
  if (last?.state.goal !== goal.text || !isDeepStrictEqual(last.state.inputs, goal.inputs)) {
    return session.start(goal);
  }
  if (session.inquiry.archive.logs().some(log => log.id === last.state.id && log.foreign)) {
    console.log(
      `${last.dir} was made by someone else or on another computer. It stays as it is, and this run gets a new folder.`
    );
    return session.start(goal);
  }
  // Only a model's unfinished work is worth more than making sure that it reflects the files.
  const goOn =
    goal.driver !== 'builtin' &&
    last.status !== 'finished' &&
    isDeepStrictEqual(last.state.hints, goal.hints);
  return session.rerun(goal, !goOn);
}

function howToAnswer({ key, topic, text, options }: Question): string {
  if (topic === 'budget') return `${text} Run the command again with a larger --budget to go on.`;
  const flag = (value: string): string =>
    key === 'target'
      ? `--target ${JSON.stringify(value)}`
      : `--answer ${JSON.stringify(`${key}=${value}`)}`;
  const choices = options.map(
    ({ value, label }) => `  ${flag(value)}${label === value ? '' : `  (${label})`}`
  );
  return `${text}\nRun the command again with:\n${choices.join('\n') || `  ${flag('…')}`}`;
}

/** `jupyter muse run`. Throws a MuseError unless every stage was completed. */
export async function run(
  data: readonly string[],
  { goal: text, out, model, answer: answers, budget: tokenBudget, ...hints }: RunOptions,
  parser: Promise<PythonParser>
): Promise<void> {
  const files = await Promise.all(data.map(existingFile));
  await mkdir(out, { recursive: true }).catch(error => {
    throw new MuseError(
      `The folder ${out} cannot be made (${messageOf(error)}). Choose another --out.`
    );
  });
  const root = await realpath(out);
  const inputs = files.map(file => path.relative(root, file).replaceAll(path.sep, '/'));
  const notebook = await IpynbNotebook.open(path.join(out, 'analysis.ipynb'));
  const jupyter = await startServer(root);
  let session: NotebookSession | undefined;
  try {
    const server = connect(jupyter.settings);
    const [kernel, driver] = await Promise.all([
      jupyter.startKernel(),
      chooseDriver(server, model)
    ]);
    await refuseIfNeedsPerson(server, driver);
    session = openSession({
      server,
      notebook,
      kernel: async () => kernel,
      parser: await parser,
      settings: () => ({ ...DEFAULT_SETTINGS, tokenBudget }),
      attended: false
    });
    await session.load();
    await follow(session, { text, inputs, driver, hints, answers }, out);
  } finally {
    session?.dispose();
    await jupyter.stop();
  }
}

async function follow(session: NotebookSession, goal: Goal, out: string): Promise<void> {
  const earlier = session.runViews.at(-1);
  const printers = new Map<string, (run: RunView) => void>();
  session.subscribe(() => {
    const run = session.runViews.at(-1);
    if (!run) return;
    const from = run.dir === earlier?.dir ? earlier.state.seq : -1;
    if (!printers.has(run.dir)) printers.set(run.dir, progressPrinter(console.log, from));
    printers.get(run.dir)!(run);
  });
  process.once('SIGINT', () => void session.stop());
  console.log(
    `Working with ${goal.driver === 'builtin' ? 'the built-in analyst' : goal.driver.id}.`
  );
  await begin(session, goal, earlier);

  const { problem, runs } = session.view;
  if (problem) throw new MuseError(problem);
  const { dir, state } = runs.at(-1)!;
  for (const { severity, message, rule, dismissed } of session.view.checks.warnings) {
    if (severity === 'note' || dismissed !== undefined) continue;
    console.log(printable(`\nWarning (${severity}): ${message} [${rule}]`));
  }
  const tokens = budgetedTokens(state.usage);
  if (tokens > 0) console.log(`\nTokens used: ${tokens.toLocaleString('en')}`);
  if (state.question) throw new MuseError(howToAnswer(state.question));
  if (state.status === 'finished') {
    console.log(`\nNotebook: ${path.join(out, 'analysis.ipynb')}`);
    console.log(`Report:   ${path.join(out, dir, 'final_report.md')}`);
    if (!state.statusMessage) return;
  }
  if (state.status === 'paused' && state.statusMessage) {
    throw new MuseError(
      `${state.statusMessage}\nTo go on, open the notebook in JupyterLab and press Resume.`
    );
  }
  throw new MuseError(state.statusMessage ?? 'Stopped. Run the same command again to go on.');
}
