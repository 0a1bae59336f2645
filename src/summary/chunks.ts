import { pipelineStage } from '../trace/stages';
import type { RunState, StageState } from '../trace/state';
import type { Reading } from './reading';
import { splitSections } from './sections';

/** A run's trace, and its folder from the notebook's. */
export interface RunSource {
  readonly dir: string;
  readonly state: RunState;
}

/** The cells of one card. */
export interface Chunk {
  readonly id: string;
  readonly title: string;
  readonly readings: readonly Reading[];
  /** For a stage that MUSE wrote. */
  readonly origin?: { readonly run: string; readonly stage: string };
  /** For a stage whose trace is at hand. */
  readonly trace?: RunSource & { readonly stage: StageState };
}

const stageId = (origin: { run: string; stage: string }): string =>
  `stage:${JSON.stringify([origin.run, origin.stage])}`;

/**
 * One chunk for each stage, wherever its cells now are, placed at its heading. A person's cells
 * between two of a stage's join it, and other stretches are chunked by themselves.
 */
function chunkCells(readings: readonly Reading[]): Chunk[] {
  const placed: { at: number; chunk: Chunk }[] = [];
  const stages = new Map<
    string,
    { at: number; headed: boolean; chunk: Chunk & { readings: Reading[] } }
  >();
  let stretch: Reading[] = [];
  const closeStretch = (at: number): void => {
    for (const section of splitSections(stretch)) {
      placed.push({
        at: at - 0.5,
        chunk: { id: `cell:${section.readings[0]!.cell.id}`, ...section }
      });
    }
  };

  readings.forEach((reading, at) => {
    const { muse } = reading.cell;
    if (!muse) return void stretch.push(reading);
    const id = stageId(muse);
    let entry = stages.get(id);
    if (!entry) {
      const title = pipelineStage(muse.stage)?.title ?? muse.title;
      const origin = { run: muse.run, stage: muse.stage };
      entry = { at, headed: false, chunk: { id, title, origin, readings: [] } };
      stages.set(id, entry);
    }
    if (muse.role === 'heading' && !entry.headed) {
      Object.assign(entry, { at, headed: true, chunk: { ...entry.chunk, title: muse.title } });
    }
    const before = readings[at - stretch.length - 1]?.cell.muse;
    const inside = before?.run === muse.run && before.stage === muse.stage;
    if (inside && before.role !== 'findings' && muse.role !== 'heading') {
      entry.chunk.readings.push(...stretch);
    } else {
      closeStretch(at);
    }
    entry.chunk.readings.push(reading);
    stretch = [];
  });
  closeStretch(readings.length);
  return [...placed, ...stages.values()].sort((a, b) => a.at - b.at).map(({ chunk }) => chunk);
}

/** The notebook's chunks in order, with the stages that the traces know but that have no cell. */
export function chunkNotebook(readings: readonly Reading[], runs: readonly RunSource[]): Chunk[] {
  const chunks = chunkCells(readings);
  for (const source of runs) {
    const run = source.state.id;
    const first = chunks.findIndex(({ origin }) => origin?.run === run);
    let next = first < 0 ? chunks.length : first;
    for (const stage of source.state.stages) {
      const origin = { run, stage: stage.id };
      const id = stageId(origin);
      const at = chunks.findIndex(chunk => chunk.id === id);
      const readings = chunks[at]?.readings ?? [];
      const chunk = { id, title: stage.title, readings, origin, trace: { ...source, stage } };
      if (at < 0) chunks.splice(next, 0, chunk);
      else chunks[at] = chunk;
      next = (at < 0 ? next : at) + 1;
    }
  }
  return chunks;
}
