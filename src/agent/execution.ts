import { MuseError, Outage, diskFault } from '../trace/errors';
import type { ExecutionStatus } from '../trace/events';
import type { Act } from '../trace/guarding';
import { hashText, randomId } from '../trace/hash';
import { LIMITS } from '../trace/limits';
import type { Measurement } from '../trace/measurement';
import { pipelineStage } from '../trace/stages';
import type { RunState } from '../trace/state';
import type { FileVersion } from '../workspace/files';
import { inertOutputs } from '../workspace/inert';
import { type Execution, KernelLost } from '../workspace/kernel';
import type { Cell, Output } from '../workspace/notebook';
import { OutputCollector, type OutputMessage, outputText } from '../workspace/outputs';
import { approvedActs, stopsOf } from './approval';
import { recordFiles } from './artifacts';
import { existingCell, isUntouched } from './cells';
import type { Desk } from './desk';
import { EXECUTIONS } from './executions-helper';

interface Outcome extends Omit<Execution, 'outputs'> {
  readonly notices: readonly string[];
  /** What the guard kept the cell from doing. */
  readonly stopped: Act[];
  readonly messages: readonly OutputMessage[] | null;
}

export interface CellRun {
  readonly status: ExecutionStatus;
  readonly error?: string;
  readonly outputs: readonly Output[];
  readonly measured?: Measurement;
  /** The run's files that the cell wrote. */
  readonly files: readonly string[];
  /** Whether its start ran twice, since the guard had stopped it part of the way. */
  readonly repeated?: boolean;
}

const RESTARTED =
  'The kernel restarted while MUSE was running earlier cells again. The notebook is intact. Resume to go on.';

export function incarnation(desk: Desk): Promise<string> {
  return desk.kernel.call(EXECUTIONS, 'incarnation', {}, desk.signal);
}

function outcomeOf(desk: Desk, id: string, withOutputs: boolean): Promise<Outcome | null> {
  const args = { execution_id: id, with_outputs: withOutputs };
  return desk.kernel.call(EXECUTIONS, 'outcome', args, desk.signal);
}

type Aftermath = Promise<[Outcome | null, Measurement | undefined, FileVersion[] | undefined]>;

/** Nobody waits for it if the cell is lost. */
function aftermathOf(desk: Desk, id: string, cell: Cell): Aftermath {
  const asked = Promise.all([
    outcomeOf(desk, id, false),
    desk.probes.take(cell),
    // What went wrong shows when the files are listed again, after a look at the disk.
    desk.files.snapshot(desk.runDir).catch(() => undefined)
  ]);
  asked.catch(() => undefined);
  return asked;
}

/** What the kernel saw overrides what the page saw. */
function withOutcome(
  seen: Omit<CellRun, 'files'>,
  outcome: Outcome | null
): Omit<CellRun, 'files'> {
  if (!outcome) return seen;
  const collector = new OutputCollector();
  for (const message of outcome.messages ?? []) collector.add(message);
  const refusals = outcome.notices.map((evalue): Output => ({
    output_type: 'error',
    ename: 'PermissionError',
    evalue,
    traceback: [`PermissionError: ${evalue}`]
  }));
  return {
    status: refusals.length > 0 ? 'error' : outcome.status,
    outputs: [...(outcome.messages ? collector.outputs : seen.outputs), ...refusals]
  };
}

/** Records that the guard stopped the cell before something that has not been asked about. */
function recordStop(desk: Desk, hash: string, outcome: Outcome | null): boolean {
  if (!outcome || outcome.stopped.length === 0 || outcome.notices.length > 0) return false;
  const { stopped: acts } = outcome;
  // An approved act that is stopped again, as when its target was masked, is an ordinary failure.
  if (stopsOf(desk, hash).some(stop => JSON.stringify(stop) === JSON.stringify(acts))) return false;
  desk.record('muse', { type: 'cell-stopped', hash, acts });
  return true;
}

function finish(
  desk: Desk,
  ids: { executionId: string; cellId: string },
  run: Omit<CellRun, 'files'>,
  count: number | null
): Omit<CellRun, 'files'> {
  const { status, measured } = run;
  const outputs = inertOutputs(run.outputs);
  const failure = outputs.findLast(output => output.output_type === 'error');
  const error =
    status === 'error' && failure ? `${failure.ename}: ${failure.evalue}`.slice(0, 500) : undefined;
  const blob = outputs.length > 0 ? desk.log.putBlob(outputs) : undefined;
  desk.record('muse', {
    type: 'execution-finished',
    ...ids,
    status,
    count,
    error,
    outputs: blob,
    digest: blob && hashText(JSON.stringify(outputs.map(one => ({ ...one, execution_count: 0 })))),
    measured
  });
  desk.notebook.setOutputs(ids.cellId, outputs, count);
  return { status, error, outputs };
}

/** Runs a cell once all that it does is approved. One that is `trusted` has the user's word. */
export async function execute(
  desk: Desk,
  cell: Cell,
  {
    trusted,
    ...origin
  }: { incarnation: string; callId?: string; replay?: boolean; trusted?: boolean }
): Promise<CellRun> {
  const isAnalysts =
    desk.state().driver === 'builtin' && !desk.log.foreign && isUntouched(desk, cell.id);
  const approved = trusted || isAnalysts ? null : await approvedActs(desk, cell);
  const { kernel, notebook, signal, runDir } = desk;
  const ids = { executionId: randomId(8), cellId: cell.id };
  const { source } = cell;
  const hash = hashText(source);
  const last = desk.state().executions.get(cell.id);
  const repeated =
    last?.status === 'interrupted' &&
    last.incarnation === origin.incarnation &&
    stopsOf(desk, hash).length > 0;
  const subject = cell.muse?.title ?? '';
  desk.show({ doing: origin.replay ? 'replaying' : 'running', subject, cellId: cell.id });
  const expected = {
    execution_id: ids.executionId,
    source,
    run_dir: runDir,
    inputs: desk.state().inputs,
    approved,
    // The kernel counts more loosely, and must keep enough for the page to see the cut.
    most_characters: 2 * LIMITS.outputCharacters
  };
  const [, actual] = await Promise.all([
    desk.probes.attach(),
    kernel.call<string>(EXECUTIONS, 'expect', expected, signal)
  ]);
  if (actual !== origin.incarnation) {
    if (origin.replay) throw new KernelLost(RESTARTED);
    return execute(desk, cell, { ...origin, trusted, incarnation: await rebuildVariables(desk) });
  }
  desk.record('agent', { type: 'execution-started', ...ids, ...origin, hash });
  // This stores the end of the last cell too, which the kernel forgets when this one starts.
  await desk.log.flush();

  let shown: readonly Output[] = [];
  const onOutputs = (outputs: readonly Output[]): void => {
    shown = outputs;
    notebook.setOutputs(cell.id, inertOutputs(outputs), 'running');
  };
  onOutputs(shown);
  let execution: Execution | undefined;
  let run: Omit<CellRun, 'files'>;
  let stopped: boolean;
  let files: string[];
  try {
    let aftermath!: Aftermath;
    const afterwards = (): void => void (aftermath = aftermathOf(desk, ids.executionId, cell));
    execution = await kernel.execute(source, { cellId: cell.id, signal, onOutputs, afterwards });
    const [outcome, measured, listed] = await aftermath;
    run = { ...withOutcome(execution, outcome), measured };
    if (run.status === 'error' && diskFault(outputText(run.outputs))) {
      // If the fault is the disk's and not the cell's, this throws, and Resume runs the cell again.
      execution = { ...execution, status: 'interrupted' };
      await desk.files.writeText(`${runDir}/history/.room`, ' '.repeat(4096));
    }
    // An execution is finished only with its files, which would otherwise pass for a person's.
    files = await recordFiles(desk, origin.replay ? 'muse' : 'agent', cell.id, { listed });
    stopped = run.status !== 'interrupted' && recordStop(desk, hash, outcome);
  } catch (error) {
    const isOpen = error instanceof Outage && execution?.status !== 'interrupted';
    const { status = 'lost', outputs = shown, count = null } = execution ?? {};
    finish(desk, ids, { status: isOpen ? 'lost' : status, outputs }, count);
    throw error;
  }
  run = finish(desk, ids, stopped ? { ...run, status: 'interrupted' } : run, execution.count);
  if (run.status === 'interrupted' && !stopped) throw new Interrupted();
  return stopped ? execute(desk, cell, origin) : { ...run, files, repeated };
}

/** Someone pressed the kernel's own stop button. */
export class Interrupted extends MuseError {
  constructor() {
    super('The kernel was interrupted. Resume to run that step again.');
  }
}

/** Whether a cell that ran at event `seq` belongs to work that has since been started again. */
export function isSuperseded({ cells, stages }: RunState, cellId: string, seq: number): boolean {
  const tag = cells.get(cellId)?.tag;
  if (!tag || tag.role === 'setup') return false;
  // A follow-up rests on the whole pipeline.
  const basis = stages.filter(
    ({ id }) => id === tag.stage || (!pipelineStage(tag.stage) && pipelineStage(id))
  );
  return basis.some(stage => stage.status === 'pending' || stage.seq > seq);
}

/**
 * In a kernel that the run has not used, runs again the cells that had run well, so that their
 * variables are back. It is tried once, so that the agent can repair a cell that now fails.
 */
export async function rebuildVariables(desk: Desk): Promise<string> {
  const current = await incarnation(desk);
  if (desk.rebuilt.has(current)) return current;
  desk.rebuilt.add(current);
  const { executions } = desk.state();
  for (const cell of desk.notebook.cells()) {
    const last = executions.get(cell.id);
    if (!last || cell.type !== 'code' || !cell.source.trim()) continue;
    if (isSuperseded(desk.state(), cell.id, last.seq)) continue;
    const needed = last.status === 'ok' ? last.incarnation !== current : last.replay;
    if (!needed) continue;
    const origin = { incarnation: current, replay: true, callId: last.callId };
    const { status, error } = await execute(desk, cell, origin);
    if (status !== 'ok') {
      throw new MuseError(
        `The kernel is new, and rebuilding its variables failed at “${cell.muse?.title ?? cell.id}” (${error}). Mend that cell, and run it and the ones after it.`
      );
    }
  }
  return current;
}

/** Like `rebuildVariables`, but takes the kernel to be the last one. `execute` finds out if it is not. */
export async function presumedKernel(desk: Desk): Promise<string> {
  return [...desk.rebuilt].at(-1) ?? rebuildVariables(desk);
}

/** Runs a cell as it now stands. A tool call that was already carried out is not repeated. */
export async function runCell(desk: Desk, cellId: string, callId?: string): Promise<CellRun> {
  const done = desk.state().executions.get(cellId);
  if (callId && done?.callId === callId && (done.status === 'ok' || done.status === 'error')) {
    const outputs = done.outputs ? await desk.log.getBlob<Output[]>(done.outputs) : [];
    return { status: done.status, error: done.error, outputs, files: [] };
  }
  const current = await presumedKernel(desk);
  const cell = existingCell(desk, cellId);
  if (cell.type !== 'code' || !cell.source.trim())
    throw new MuseError(`Cell ${cellId} holds no code.`);
  return execute(desk, cell, { incarnation: current, callId });
}

/** Finds out how a cell ended that a closed page or an outage lost sight of. Waits if it still runs. */
export async function settleExecutions(desk: Desk): Promise<void> {
  const latest = desk.log.line.findLast(({ type }) => ['execution-started', 'call'].includes(type));
  for (const [cellId, { id, status, replay, hash, seq }] of desk.state().executions) {
    if (status !== 'running' && !(status === 'lost' && seq > latest!.seq)) continue;
    desk.show({ doing: 'running', subject: desk.state().cells.get(cellId)?.tag.title, cellId });
    const outcome = await outcomeOf(desk, id, true);
    await recordFiles(desk, replay ? 'muse' : 'agent', cellId, { late: true });
    if (!outcome && status === 'lost') continue;
    const cell = desk.notebook.cell(cellId);
    const measured = outcome && cell ? await desk.probes.take(cell) : undefined;
    const run = { ...withOutcome({ status: 'lost', outputs: [] }, outcome), measured };
    const ending = recordStop(desk, hash, outcome) ? 'interrupted' : run.status;
    finish(desk, { executionId: id, cellId }, { ...run, status: ending }, outcome?.count ?? null);
  }
}
