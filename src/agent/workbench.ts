import { MuseError } from '../trace/errors';
import { randomId } from '../trace/hash';
import type { TraceLog } from '../trace/log';
import { runningStage } from '../trace/state';
import {
  KeptByUser,
  clearToChange,
  existingCell,
  findCell,
  isUntouched,
  markRead,
  ownCells
} from './cells';
import type { Workbench } from './context';
import type { Desk } from './desk';
import { callTool } from './gate';
import { nextStage } from './progress';
import { ranHere } from './stages';
import type { ToolResult } from './tools/tool';

/** It outlasts a drive, so that a revision or Resume does not read an unchanged file again. */
const measured = new WeakMap<TraceLog, Map<string, string>>();

/** The tools as the built-in analyst uses them. */
export function workbench(desk: Desk): Workbench {
  const call = (name: string, input: object): Promise<ToolResult> =>
    callTool(desk, { id: randomId(8), name, input });
  const mustCall = async (name: string, input: object): Promise<void> => {
    const { text, isError } = await call(name, input);
    if (isError) throw new MuseError(text);
  };
  /** The cells of the current stage's steps so far. */
  const steps = new Set<string>();

  /** The reports describe the plan, so they would be false if another version of a step ran. */
  function clearToReplace(id: string, title: string): void {
    const cell = existingCell(desk, id);
    markRead(desk, cell);
    try {
      clearToChange(desk, cell, 'replace');
    } catch (error) {
      if (!(error instanceof KeptByUser)) throw error;
      throw new MuseError(
        `The step “${title}” has to change, but its cell holds your edit, which was kept. Undo the edit or delete the cell, then resume.`
      );
    }
  }

  async function step(title: string, source: string, why?: string): Promise<string> {
    const stage = runningStage(desk.state())!;
    const tag = { stage: stage.id, role: 'step', title } as const;
    const earlier = findCell(desk, tag);
    const replace = earlier && earlier.source !== source;
    if (replace && existingCell(desk, earlier.id).source !== source)
      clearToReplace(earlier.id, title);
    if (earlier && !replace && (await ranHere(desk, earlier.id, stage.seq))) {
      steps.add(earlier.id);
      return earlier.id;
    }
    if (why) desk.record('agent', { type: 'thought', text: why });
    const after = [...steps].findLast(id => desk.notebook.cell(id)) ?? firstPlace(stage.id);
    const result = await (!earlier
      ? call('add_cell', { title, source, after })
      : replace || isUntouched(desk, earlier.id)
        ? call('edit_cell', { cell_id: earlier.id, source })
        : call('run_cell', { cell_id: earlier.id }));
    const id = findCell(desk, tag)?.id;
    if (result.isError || !id) {
      const cause = desk.state().executions.get(id ?? '')?.error ?? result.text;
      throw new MuseError(
        `The step “${title}” failed (${cause}). Its cell shows the details. Change the setup, or mend the cell and resume.`
      );
    }
    steps.add(id);
    return id;
  }

  /** A new first step goes before the steps that an earlier revision left. */
  function firstPlace(stage: string): string | undefined {
    const framing = ownCells(desk).filter(
      ({ tag }) => tag.stage === stage && tag.role !== 'findings'
    );
    const firstStep = framing.findIndex(({ tag }) => tag.role === 'step');
    return firstStep > 0 ? framing[firstStep - 1]!.id : undefined;
  }

  if (!measured.has(desk.log)) measured.set(desk.log, new Map());
  return {
    ...desk,
    measured: measured.get(desk.log),
    stage: () => nextStage(desk.state())?.id,
    step,
    report: (name, markdown) => mustCall('write_report', { name, markdown }),
    async complete(summary, found) {
      const stage = runningStage(desk.state())!.id;
      for (const { id, tag } of ownCells(desk)) {
        if (tag.stage === stage && tag.role === 'step' && !steps.has(id) && isUntouched(desk, id)) {
          await mustCall('delete_cell', { cell_id: id });
        }
      }
      const findings = found.map(({ text, cellId }) => ({ text, cell_id: cellId }));
      await mustCall('complete_stage', { stage, summary, findings });
      steps.clear();
    }
  };
}
