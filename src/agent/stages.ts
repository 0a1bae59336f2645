import { MuseError } from '../trace/errors';
import type { CellTag, Finding } from '../trace/events';
import { hashText } from '../trace/hash';
import { STAGES, pipelineStage } from '../trace/stages';
import { type CellState, type StageState, runningStage } from '../trace/state';
import { recordFiles, writeFiles } from './artifacts';
import {
  addCell,
  findCell,
  isUntouched,
  keepNotebookCopy,
  leftovers,
  ownCells,
  removeCell,
  replaceCell
} from './cells';
import type { Desk } from './desk';
import { incarnation, presumedKernel, rebuildVariables, runCell } from './execution';
import { escapeMarkdown } from './markdown';
import { nextStage, outputFaults, progressFiles, readMetrics } from './progress';
import { setupSource } from './python';
import { stateFailures } from './reports';

export interface Conclusion {
  readonly summary: string;
  readonly findings: readonly Finding[];
  readonly unneeded?: boolean;
}

/** Starts the next pipeline stage, if none is running and one is left. */
export function advance(desk: Desk): void {
  const next = nextStage(desk.state());
  if (!next || runningStage(desk.state())) return;
  desk.record('muse', { type: 'stage-started', stage: next.id, title: next.title });
}

/** Writes one of the cells that frame a stage, unless a person has made it their own. */
function frame(desk: Desk, type: 'code' | 'markdown', source: string, tag: CellTag): string {
  const earlier = findCell(
    desk,
    tag.role === 'setup' ? { role: 'setup' } : { stage: tag.stage, role: tag.role }
  );
  if (!earlier) return addCell(desk, 'muse', { type, source, tag });
  if (earlier.source !== source && isUntouched(desk, earlier.id)) {
    replaceCell(desk, 'muse', earlier.id, { type, source, tag: earlier.tag });
  }
  return earlier.id;
}

function latestRequest(desk: Desk): string {
  const request = desk.log.line.findLast(
    event => event.type === 'message' || event.type === 'revised'
  );
  const line = (request?.text ?? desk.state().goal).trim().replace(/\s+/g, ' ');
  return line.length > 70 ? `${line.slice(0, 69).trimEnd()}…` : line;
}

/**
 * The stage that new work belongs to, with its heading in place and `RUN_DIR` defined. Work after
 * the pipeline starts a follow-up stage. Nothing is added before there is work, so bad input leaves
 * the notebook as it was.
 */
export async function stageForWork(desk: Desk): Promise<StageState> {
  if (!runningStage(desk.state())) {
    const number = desk.state().stages.filter(({ id }) => !pipelineStage(id)).length + 1;
    const title = latestRequest(desk);
    desk.record('muse', { type: 'stage-started', stage: `follow-up-${number}`, title });
  }
  const running = runningStage(desk.state())!;
  const { id: stage, title } = running;
  const position = STAGES.findIndex(({ id }) => id === stage) + 1;
  const heading = position > 0 ? `${position}. ${title}` : escapeMarkdown(title);
  frame(desk, 'markdown', `## ${heading}`, { stage, role: 'heading', title });

  const setup = frame(desk, 'code', setupSource(desk.runDir), {
    stage,
    role: 'setup',
    title: 'Choose the folder for the results'
  });
  // In a new kernel this runs the cell too, in its place among the others.
  const current = await presumedKernel(desk);
  if (!(await ranHere(desk, setup, 0, current))) {
    const { status, error } = await runCell(desk, setup);
    if (status !== 'ok') throw new MuseError(`The folder for the results cannot be made: ${error}`);
  }
  return running;
}

/** Whether this kernel ran the cell well, as it now stands, after event `since`. */
export async function ranHere(
  desk: Desk,
  cellId: string,
  since: number,
  current?: string
): Promise<boolean> {
  const last = desk.state().executions.get(cellId);
  return (
    last?.status === 'ok' &&
    last.seq > since &&
    last.hash === hashText(desk.notebook.cell(cellId)?.source ?? '') &&
    last.incarnation === (current ?? (await incarnation(desk)))
  );
}

/** A stage's code cells that have not run well since it started. */
function unsettledCells(desk: Desk, stage: StageState): string[] {
  const { executions } = desk.state();
  return ownCells(desk)
    .filter(({ tag, type }) => tag.stage === stage.id && tag.role === 'step' && type === 'code')
    .filter(({ id }) => executions.get(id)?.status !== 'ok' || executions.get(id)!.seq < stage.seq)
    .map(({ id }) => id);
}

async function endStage(
  desk: Desk,
  stage: StageState,
  type: 'stage-completed' | 'stage-failed',
  { summary, findings, unneeded }: Conclusion
): Promise<void> {
  const known = findings.map(({ text, cellId }) =>
    cellId && desk.notebook.cell(cellId) ? { text, cellId } : { text }
  );
  const lead = type === 'stage-failed' ? `This stage failed. ${summary}` : summary;
  const bullets = known.map(({ text }) => `- ${escapeMarkdown(text)}`).join('\n');
  const source = `${escapeMarkdown(lead)}\n\n${bullets}`.trim();
  if (source) {
    if (pipelineStage(stage.id)) {
      await stageForWork(desk);
      // The stage's snapshot must hold its variables.
      await rebuildVariables(desk);
    }
    frame(desk, 'markdown', source, { stage: stage.id, role: 'findings', title: stage.title });
  }
  desk.record('agent', {
    type,
    stage: stage.id,
    summary,
    findings: known,
    ...(unneeded && { unneeded })
  });
  advance(desk);
  try {
    if (pipelineStage(stage.id)) await writeProgress(desk);
  } finally {
    // It comes last, so that the kernel takes it while the model thinks.
    desk.probes.mark();
  }
  await desk.log.flush();
  await desk.notebook.save();
}

async function writeProgress(desk: Desk): Promise<void> {
  if (!nextStage(desk.state())) await stateFailures(desk);
  await writeFiles(desk, 'muse', progressFiles(desk.state(), []));
}

/** Writes the files that follow a stage's end, if the last drive was cut off before them. */
export async function finishEnding(desk: Desk): Promise<void> {
  const ended = desk.log.line.findLast(
    event => event.type === 'stage-completed' || event.type === 'stage-failed'
  );
  const isCutOff = desk.log.isCutOffAfter('stage-completed', 'stage-failed');
  if (isCutOff && pipelineStage(ended!.stage)) await writeProgress(desk);
}

export function whatIsNext(desk: Desk): string {
  const next = nextStage(desk.state());
  return next
    ? `Next is stage "${next.id}" (${next.title}), with the skill ${next.skill}.`
    : 'No stage is left. Tell the user the result in a few plain sentences, and call no tool.';
}

/** A stage gets one retry. After that it has failed, and the run goes on. Returns what to do now. */
export async function failAttempt(desk: Desk, reason: string): Promise<string> {
  const stage = runningStage(desk.state())!;
  // A call that is carried out again after an outage is still the first attempt.
  if (!stage.retried || desk.log.isCutOffAfter('stage-retried')) {
    desk.record('muse', { type: 'stage-retried', stage: stage.id, reason });
    return `This attempt at the stage failed: ${reason}\nYou have one retry.`;
  }
  await endStage(desk, stage, 'stage-failed', { summary: reason, findings: [] });
  return `The stage failed again, and is closed as failed: ${reason}\nThe final report must say so. ${whatIsNext(desk)}`;
}

/** An agent that wrote new cells for a revised stage has replaced those that it left alone. */
function removeReplaced(desk: Desk, stage: StageState): void {
  const earlier = desk.log.stateAt(stage.seq)!.cells;
  const isNew = ({ id, tag }: CellState): boolean => tag.role === 'step' && !earlier.has(id);
  if (!ownCells(desk).some(isNew)) return;
  for (const { id } of leftovers(desk)) if (isUntouched(desk, id)) removeCell(desk, 'muse', id);
}

/** Ends the running stage if the progress check finds nothing wrong, and returns its answer. */
export async function completeStage(
  desk: Desk,
  conclusion: Conclusion
): Promise<{ text: string; isError: boolean }> {
  const stage = runningStage(desk.state())!;
  await recordFiles(desk, 'muse');
  removeReplaced(desk, stage);
  const unsettled = unsettledCells(desk, stage).map(
    id => `the cell “${desk.state().cells.get(id)!.tag.title}” (${id}) has not run without an error`
  );
  const expected = conclusion.unneeded ? undefined : pipelineStage(stage.id);
  const faults = [...unsettled, ...(expected ? await outputFaults(desk, expected) : [])];
  if (faults.length > 0) {
    if (expected) await writeFiles(desk, 'muse', progressFiles(desk.state(), faults));
    return { text: await failAttempt(desk, `${faults.join('; ')}.`), isError: true };
  }
  if (expected?.id === 'modeling')
    desk.record('muse', { type: 'metrics', metrics: await readMetrics(desk) });
  await endStage(desk, stage, 'stage-completed', conclusion);
  return { text: `Stage "${stage.id}" is complete. ${whatIsNext(desk)}`, isError: false };
}

/** Ends a follow-up stage when the agent has given its answer, which is the stage's summary. */
export async function endFollowUp(desk: Desk, answer: string): Promise<void> {
  const stage = runningStage(desk.state());
  if (!stage) return;
  const type = unsettledCells(desk, stage).length > 0 ? 'stage-failed' : 'stage-completed';
  const summary = answer
    .trim()
    .split(/\n\s*\n/)[0]!
    .replace(/\*\*|`/g, '')
    .slice(0, 600);
  await endStage(desk, stage, type, { summary, findings: [] });
}

/** Reopens the first completed stage whose outputs are now missing or invalid, or that failed. */
export async function reopenIfIncomplete(desk: Desk): Promise<void> {
  const { stages } = desk.state();
  const over = !nextStage(desk.state());
  const request = desk.log.line.findLast(
    event => (event.type === 'message' && event.driver !== 'builtin') || event.type === 'repaired'
  );
  const report = stages.find(({ id }) => id === 'report');
  // A follow-up may change the outputs as the user likes, and resuming one is about that request.
  if (over && request?.type === 'message' && report && request.seq > report.seq) return;
  for (const { id, status, unneeded } of stages) {
    const stage = unneeded ? undefined : pipelineStage(id);
    // While the pipeline goes on, a failed stage has had its retry.
    if (!stage || (status !== 'done' && !(over && status === 'failed'))) continue;
    const faults = await outputFaults(desk, stage);
    if (faults.length > 0) {
      return desk.record('muse', { type: 'stage-reopened', stage: id, reason: faults.join('; ') });
    }
  }
}

/** The built-in analyst cannot build on a model's variables, so it starts such a pipeline again. */
export function reopenForAnalyst(desk: Desk): void {
  const state = desk.state();
  const first = state.stages.find(({ id, status }) => id === STAGES[0].id && status !== 'pending');
  const reply = desk.log.line.findLast(({ type }) => type === 'reply');
  if (state.driver !== 'builtin' || !nextStage(state) || !first || !reply || reply.seq < first.seq)
    return;
  keepNotebookCopy(desk);
  desk.record('muse', {
    type: 'stage-reopened',
    stage: first.id,
    reason: 'The built-in analyst takes over.'
  });
}

/** Removes the findings of stages that are to be done again, since they no longer hold. */
export function withdrawStaleFindings(desk: Desk): void {
  for (const { id: stage, status } of desk.state().stages) {
    const cell = status === 'pending' && findCell(desk, { stage, role: 'findings' });
    if (cell && isUntouched(desk, cell.id)) removeCell(desk, 'muse', cell.id);
  }
}
