import * as z from 'zod';
import { MuseError } from '../../trace/errors';
import { stepMarker } from '../../trace/stages';
import { runningStage } from '../../trace/state';
import type { Cell } from '../../workspace/notebook';
import { outputText } from '../../workspace/outputs';
import { concludeStage } from '../alarms';
import { recordFiles } from '../artifacts';
import { addCell, askLeave, clearToChange, existingCell, removeCell, replaceCell } from '../cells';
import type { Desk } from '../desk';
import { rebuildVariables, runCell } from '../execution';
import { abridge, plots } from '../observation';
import { reportText, writeReport } from '../reports';
import { failAttempt, stageForWork } from '../stages';
import { type ToolResult, tool } from './tool';

/** After this many failing cells in a row, the attempt at the stage has failed. */
const MOST_ERRORS = 4;

const cellId = z.string().describe('The id of the cell.');
const source = z.string().regex(/\S/, 'must not be blank');
const title = z
  .string()
  .min(1)
  .describe('What the step does, in a few plain words for a reader who cannot read code.');

/** What the end of a cell means for its stage, if anything. */
async function consequence(desk: Desk, id: string, error?: string): Promise<Partial<ToolResult>> {
  const stage = runningStage(desk.state());
  if (!stage) return {};
  if (stage.errorsInARow >= MOST_ERRORS) {
    return { text: await failAttempt(desk, `The code kept failing, last with ${error}`) };
  }
  const written = desk.state().cells.get(id);
  const ends = !error && written?.tag.stage === stage.id && stepMarker(written.source);
  return ends ? concludeStage(desk, { summary: '', findings: [] }) : {};
}

export async function runAndShow(desk: Desk, id: string, callId: string): Promise<ToolResult> {
  const { status, error, outputs, files, repeated } = await runCell(desk, id, callId);
  const { images, note } =
    desk.state().driver === 'builtin' ? { images: [], note: '' } : await plots(desk, outputs);
  const after = await consequence(desk, id, status === 'ok' ? undefined : (error ?? status));
  const lines = [
    status === 'ok'
      ? `Cell ${id} ran.`
      : `Cell ${id} failed. Mend it with edit_cell, or delete it.`,
    abridge(outputText(outputs), 'read_cell') + note,
    files.length > 0 && `Files written: ${files.slice(0, 30).join(', ')}`,
    repeated &&
      'It had been stopped for approval, so its first lines ran twice. Check whatever they change in place.',
    after.text
  ];
  return {
    text: lines.filter(Boolean).join('\n'),
    images,
    isError: status !== 'ok' || after.isError
  };
}

function writtenBy(desk: Desk, callId: string): string | undefined {
  return [...desk.state().cells.values()].find(cell => cell.callId === callId)?.id;
}

export const WRITING_TOOLS = [
  tool({
    name: 'add_cell',
    description:
      'Adds a cell to the notebook and, if it is code, runs it. Returns its id, output and plots.',
    input: z.object({
      title,
      source,
      type: z.enum(['code', 'markdown']).optional().describe('Code unless given.'),
      after: z.string().optional().describe('A cell id. By default it ends the current stage.')
    }),
    async run(desk, { title, source, type = 'code', after }, callId) {
      const id =
        writtenBy(desk, callId) ??
        addCell(
          desk,
          'agent',
          {
            type,
            source,
            callId,
            tag: { stage: (await stageForWork(desk)).id, role: 'step', title }
          },
          after
        );
      return type === 'code' ? runAndShow(desk, id, callId) : { text: `Added cell ${id}.` };
    }
  }),
  tool({
    name: 'edit_cell',
    description:
      "Replaces a cell's whole source and, if it is code, runs it. Refused if the cell changed " +
      'since you read it. The user is asked before their own text is replaced.',
    input: z.object({ cell_id: cellId, source, title: title.optional() }),
    async run(desk, { cell_id: id, source, title }, callId) {
      if (!writtenBy(desk, callId)) {
        // A cell that already holds this text loses nothing.
        const cleared = (): Cell => {
          const cell = existingCell(desk, id);
          if (cell.source !== source) clearToChange(desk, cell, 'replace');
          return cell;
        };
        cleared();
        const stage = await stageForWork(desk);
        // A new kernel needs what the cell did as it stood.
        await rebuildVariables(desk);
        // The person may have typed while the stage was being prepared.
        const cell = cleared();
        if (cell.type === 'raw') throw new MuseError(`Cell ${id} is a raw cell.`);
        const earlier = desk.state().cells.get(id)?.tag;
        const tag = earlier ?? { stage: stage.id, role: 'step', title: 'Edit a cell' };
        replaceCell(desk, 'agent', id, {
          type: cell.type,
          source,
          callId,
          tag: { ...tag, title: title ?? tag.title }
        });
      }
      const isCode = existingCell(desk, id).type === 'code';
      return isCode ? runAndShow(desk, id, callId) : { text: `Edited cell ${id}.` };
    }
  }),
  tool({
    name: 'run_cell',
    description: 'Runs a cell that is already in the notebook. Returns its output and plots.',
    input: z.object({ cell_id: cellId }),
    run: (desk, { cell_id: id }, callId) => runAndShow(desk, id, callId)
  }),
  tool({
    name: 'delete_cell',
    description: 'Deletes a cell. Its variables stay in the kernel.',
    input: z.object({ cell_id: cellId }),
    run(desk, { cell_id: id }) {
      const isGone = desk.state().seen.has(id) && !desk.notebook.cell(id);
      if (!isGone) clearToChange(desk, existingCell(desk, id), 'delete');
      removeCell(desk, 'agent', id);
      return { text: `Deleted cell ${id}.` };
    }
  }),
  tool({
    name: 'write_report',
    description:
      "Writes a Markdown file in the run's folder. It can show a saved figure as ![what it shows](eda_name.png).",
    input: z.object({
      name: z.string().regex(/^[\w-]+\.md$/, 'must be a plain file name that ends in .md'),
      markdown: source
    }),
    async run(desk, { name, markdown }) {
      await recordFiles(desk, 'muse');
      const earlier = desk.state().files.get(name);
      // It may be this call's own, written just before an outage.
      const isSame = desk.state().reports.get(name) === reportText(desk, name, markdown);
      if (earlier?.foreign && !isSame) askLeave(desk, 'replace', name, earlier.hash);
      await writeReport(desk, name, markdown);
      return { text: `Wrote ${name}.` };
    }
  })
];
