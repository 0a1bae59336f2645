import type { Finding } from '../trace/events';
import { hashText } from '../trace/hash';
import { pipelineStage } from '../trace/stages';
import type { FileState } from '../trace/state';
import type { Card, Detail, Line, Link, Step } from './card';
import type { Chunk } from './chunks';
import { cellLink, pathOf } from './details';
import { isCode, type Reading } from './reading';
import { summarise } from './section-card';
import { groupSteps, overall, stepOf } from './steps';
import { count, fileName } from './words';

type Trace = NonNullable<Chunk['trace']>;

export function stageFiles({ state, stage }: Trace): FileState[] {
  return [...state.files.values()].filter(file => file.stage === stage.id);
}

function fileDetail(dir: string, { name }: FileState): Detail {
  const kind = /\.md$/.test(name)
    ? 'the report '
    : /\.(png|jpe?g|svg)$/.test(name)
      ? 'the chart '
      : '';
  const links: Link[] = [{ type: 'file', path: `${dir}/${name}` }];
  return { kind: 'writes', text: `Saves ${kind}${fileName(name)}`, links };
}

/** A copy of a cell has its metadata too. Once changed, it is a person's cell and no longer that step. */
function agentsCells({ readings, trace }: Chunk): Set<Reading> {
  const originals = new Map<string, Reading>();
  const key = ({ cell }: Reading): string => `${cell.muse!.role} ${cell.muse!.title}`;
  const tagged = readings.filter(({ cell }) => cell.muse);
  const traced = new Set(tagged.filter(({ cell }) => trace?.state.cells.has(cell.id)));
  for (const reading of [...traced, ...tagged]) {
    if (!originals.has(key(reading))) originals.set(key(reading), reading);
  }
  return new Set(
    tagged.filter(
      one => traced.has(one) || originals.get(key(one))!.cell.source === one.cell.source
    )
  );
}

function tracedStep(step: Step, { cell }: Reading, trace: Trace): Step {
  const { state, stage, dir } = trace;
  const written = state.cells.get(cell.id);
  const execution = state.executions.get(cell.id);
  let { status } = step;
  if (execution?.hash === hashText(cell.source)) {
    // A count that the trace does not know means that a person has run the cell since.
    const rerun = cell.executionCount !== null && cell.executionCount !== execution.count;
    if (execution.status === 'running') status = state.status === 'running' ? 'running' : 'not-run';
    else if (execution.status === 'ok') status = status === 'failed' ? status : 'done';
    else if (!rerun) status = execution.status === 'error' ? 'failed' : 'not-run';
  }
  if (stage.status === 'pending') status = 'not-run';

  const files = stageFiles(trace)
    .filter(file => file.cellId === cell.id)
    .map(file => fileDetail(dir, file));
  // The trace names the files whose paths the code works out as it runs.
  const listed = step.details.filter(
    one => one.kind !== 'writes' || pathOf(one) || files.length === 0
  );
  return {
    ...step,
    text: written && written.source !== cell.source ? `${step.text} (edited since)` : step.text,
    status,
    details: [
      ...listed,
      ...files.filter(
        file => !listed.some(one => one.kind === 'writes' && pathOf(one) === pathOf(file))
      )
    ],
    reasoning: stage.reasoning.filter(({ cellId }) => cellId === cell.id).map(({ text }) => text)
  };
}

function stageSteps(chunk: Chunk, agents: ReadonlySet<Reading>): Step[] {
  const steps: Step[] = [];
  let others: Reading[] = [];
  for (const reading of chunk.readings) {
    const { role, title } = reading.cell.muse ?? {};
    if (!agents.has(reading)) others.push(reading);
    else if (role === 'step' || role === 'setup') {
      const step = stepOf([reading], title || undefined);
      steps.push(
        ...groupSteps(others),
        chunk.trace ? tracedStep(step, reading, chunk.trace) : step
      );
      others = [];
    }
  }
  return [...steps, ...groupSteps(others)];
}

function progress({ state, stage }: Trace, steps: readonly Step[]): string {
  if (stage.status === 'pending') return 'This stage is to be done again.';
  if (state.status === 'waiting') return 'Waiting for your answer.';
  if (state.status !== 'running') return 'This stage has not finished.';
  const done = steps.filter(step => step.status === 'done').length;
  return done > 0 ? `${count(done, 'step')} done so far.` : 'Getting started.';
}

/** The card of a stage that MUSE wrote: from its trace, or without one from its cells alone. */
export function stageCard(chunk: Chunk): Card {
  const { id, origin, readings, trace } = chunk;
  const agents = agentsCells(chunk);
  const steps = stageSteps(chunk, agents);
  const cellIds = readings.map(({ cell }) => cell.id);
  const withRole = (role: string): Reading[] =>
    [...agents].filter(({ cell }) => cell.muse?.role === role);
  const closing = withRole('findings').at(-1);
  const top = withRole('heading')[0] ?? readings[0];
  const home: Link = top
    ? cellLink(top.cell.id)
    : { type: 'file', path: `${trace!.dir}/trace.jsonl` };
  const title = { text: chunk.title, links: [home] };
  const source = closing ? cellLink(closing.cell.id) : home;
  const common = { id, ...origin, cellIds, title, steps };

  if (!trace) {
    const fromCells = summarise(readings, [home]);
    const text = closing?.notes.paragraphs.join(' ');
    const failed = overall(steps.map(step => step.status)) === 'failed';
    return {
      ...common,
      status: failed ? 'failed' : closing ? 'done' : 'pending',
      summary: text ? { text, links: [source] } : fromCells.summary,
      findings:
        closing?.notes.bullets.map(bullet => ({ text: bullet, links: [source] })) ??
        fromCells.findings,
      files: [],
      reasoning: []
    };
  }

  const { stage, dir } = trace;
  const ended = stage.status === 'done' || stage.status === 'failed';
  const files = stageFiles(trace);
  const report = files.find(file => file.name === pipelineStage(stage.id)?.report);
  const sources = [source, ...(ended && report ? fileDetail(dir, report).links : [])];
  const stepCells = new Set(
    readings.filter(one => agents.has(one) && isCode(one)).map(({ cell }) => cell.id)
  );
  const inStep = ({ cellId }: { cellId?: string }): boolean => stepCells.has(cellId ?? '');
  const finding = ({ text, cellId = '' }: Finding): Line => ({
    text,
    links: cellIds.includes(cellId) ? [cellLink(cellId)] : sources
  });
  const running = steps.find(step => step.status === 'running');
  const summary = ended
    ? stage.summary || summarise(readings, sources).summary.text
    : progress(trace, steps);
  return {
    ...common,
    status: stage.status,
    startedAt: stage.status === 'pending' ? undefined : stage.startedAt,
    endedAt: ended ? stage.endedAt : undefined,
    summary: { text: summary, links: ended ? sources : (running?.links ?? [home]) },
    findings: ended ? stage.findings.map(finding) : [],
    files:
      stage.status === 'pending'
        ? []
        : files.filter(file => !inStep(file)).map(file => fileDetail(dir, file)),
    reasoning: stage.reasoning.filter(one => !inStep(one)).map(({ text }) => text)
  };
}
