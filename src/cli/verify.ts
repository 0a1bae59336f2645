import { realpath } from 'node:fs/promises';
import path from 'node:path';
import type { PythonParser } from '../dataflow/parser';
import { connect, openSession } from '../jupyter/session';
import type { Inquiry, VerificationView } from '../run/inquiry-view';
import type { NotebookSession } from '../run/session';
import { DEFAULT_SETTINGS } from '../run/view';
import { MuseError } from '../trace/errors';
import type { Outcome } from '../trace/inquiry';
import { IpynbNotebook } from './ipynb';
import { printable } from './progress';
import { startServer } from './server';
import { readSource } from './sources';

export interface VerifyOptions {
  readonly format: 'text' | 'json';
}

interface Entry {
  readonly claim: string;
  readonly verdict: NonNullable<Outcome['verdict']>;
  readonly evidence: string;
}

/** There are only three verdicts here, so a pass with doubts is no pass. */
function toEntry({ claim, verdict = 'inconclusive', summary, doubts }: Outcome): Entry {
  const isDoubted = verdict === 'passed' && doubts.length > 0;
  const reasons = isDoubted
    ? ['But it should not be relied on:', ...doubts.map(({ text }) => text)]
    : [];
  return {
    claim,
    verdict: isDoubted ? 'inconclusive' : verdict,
    evidence: [summary, ...reasons].join(' ')
  };
}

/** Running the command is the user's word for a replay, and for nothing else. */
async function verifyEverything(inquiry: Inquiry): Promise<VerificationView> {
  const earlier = new Set(inquiry.exchanges.map(({ id }) => id));
  const own = (): VerificationView =>
    inquiry.exchanges.find(({ id }) => !earlier.has(id)) as VerificationView;
  inquiry.subscribe(() => {
    const { id, approval } = own() ?? {};
    if (approval) queueMicrotask(() => inquiry.approve(id, approval.topic === 'replay'));
  });
  process.once('SIGINT', () => inquiry.cancel(own().id));
  await inquiry.verifyEverything();
  return own();
}

/** `jupyter muse verify`. Returns the exit status. */
export async function verify(
  file: string,
  { format }: VerifyOptions,
  parser: Promise<PythonParser>
): Promise<number> {
  if (!/\.ipynb$/i.test(file)) throw new MuseError('Name the .ipynb file of an analysis by MUSE.');
  const { runs, kernelName } = await readSource(file).catch((error: Error) => {
    throw new MuseError(`${file}: ${error.message}`);
  });
  if (!runs?.length) {
    throw new MuseError(
      `${file} has no analysis by MUSE beside it, so there is no final report to check.`
    );
  }
  const notebook = await IpynbNotebook.open(file);
  const jupyter = await startServer(await realpath(path.dirname(file)));
  let session: NotebookSession | undefined;
  let view: VerificationView;
  try {
    const kernel = await jupyter.startKernel(kernelName);
    session = openSession({
      server: connect(jupyter.settings),
      notebook,
      kernel: async () => kernel,
      parser: await parser,
      settings: () => DEFAULT_SETTINGS,
      attended: false
    });
    await session.load();
    view = await verifyEverything(session.inquiry);
    await session.inquiry.stored();
  } finally {
    session?.dispose();
    await jupyter.stop();
  }
  const entries = view.outcomes.map(toEntry);
  const tally = (wanted: Entry['verdict']): number =>
    entries.filter(({ verdict }) => verdict === wanted).length;
  if (format === 'json') console.log(JSON.stringify(entries, null, 2));
  if (entries.length === 0) throw new MuseError(view.message ?? 'The check was stopped.');
  if (format === 'text') {
    for (const { claim, verdict, evidence } of entries)
      console.log(printable(`${verdict}: ${claim}\n  ${evidence}`));
    console.log(
      `\n${tally('passed')} passed, ${tally('failed')} failed, ${tally('inconclusive')} inconclusive.`
    );
  }
  return tally('failed') > 0 ? 1 : tally('inconclusive') > 0 ? 2 : 0;
}
