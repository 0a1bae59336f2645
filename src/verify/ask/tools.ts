import * as z from 'zod';
import { PAGE, page, plots } from '../../agent/observation';
import { type Tool, tool } from '../../agent/tools/tool';
import { clip } from '../../summary/content';
import { shorten } from '../../summary/words';
import { MuseError } from '../../trace/errors';
import type { Cell } from '../../workspace/notebook';
import { outputText } from '../../workspace/outputs';
import type { Bench } from '../bench';
import { namesIn } from '../checks/states';
import type { ScratchResult } from '../scratch';
import type { AskBench } from './bench';
import { IMAGE_FILE, imageIn, maskedIfAble } from './briefing';
import { cellLine } from './focus';

/** What the tools of one question work with, and what they leave behind. */
export interface Reading {
  readonly bench: AskBench;
  handOver?: string;
}

const offset = z.int().nonnegative().optional().describe('Where to go on from, for the next page.');

export const SCRATCH_INPUT = {
  title: z.string().min(1).describe('What it does, in a few plain words. The user sees this.'),
  code: z.string().min(1).describe('Python.')
};

export function cellById(bench: Bench, id: string): Cell {
  const cell = bench.notebook.cell(id);
  if (!cell) throw new MuseError(`There is no cell "${id}".`);
  return cell;
}

export function shownBy({ status, reason, outputs }: ScratchResult): string {
  const ending = status === 'ok' ? '' : `\n[It did not finish. ${reason ?? ''}]`;
  return (clip(outputText(outputs), PAGE) || '(no output)') + ending;
}

export const QUESTION_TOOLS: readonly Tool<unknown, Reading>[] = [
  tool({
    name: 'list_cells',
    description: "Lists all of the notebook's cells with their ids and first words.",
    input: z.object({ offset }),
    async run({ bench }: Reading, { offset = 0 }) {
      const lines = bench.notebook
        .cells()
        .map(
          cell =>
            `${cell.id} (${cell.type}): ${cellLine(bench, cell).text}: ${cell.source.slice(0, 100).replace(/\S*$|\s+/g, ' ')}`
        );
      return { text: page(await maskedIfAble(bench, lines.join('\n')), offset, 'list_cells') };
    }
  }),
  tool({
    name: 'read_cell',
    description: "Returns a cell's source with line numbers, its output and its plots.",
    input: z.object({ cell_id: z.string(), offset }),
    async run({ bench }: Reading, { cell_id: id, offset = 0 }) {
      const cell = cellById(bench, id);
      bench.show(`Reading “${cellLine(bench, cell).text}”`);
      const source = cell.source.split('\n').map((line, index) => `${index + 1}| ${line}`);
      const all = `Source:\n${source.join('\n')}\n\nOutput:\n${outputText(cell.outputs) || '(none)'}`;
      const { images, note } = await plots(bench, offset > 0 ? [] : cell.outputs);
      return { text: page(await maskedIfAble(bench, all), offset, 'read_cell') + note, images };
    }
  }),
  tool({
    name: 'read_file',
    description: 'Returns a page from the start of a text file, or shows a PNG or JPEG image.',
    input: z.object({ path: z.string().describe("A path from the notebook's folder."), offset }),
    async run({ bench }: Reading, { path, offset = 0 }) {
      bench.show(`Reading ${shorten(path, 60)}`);
      const missing = new MuseError(`There is no file ${path}.`);
      if (IMAGE_FILE.test(path)) {
        const images = await imageIn(bench, path);
        if (!images) throw missing;
        return { text: images.length > 0 ? path : `${path} cannot be shown.`, images };
      }
      const { content, more } = await bench.peek('start', path);
      if (content === undefined) throw missing;
      const rest = more ? '\n[The file goes on. A scratch cell can read all of it.]' : '';
      return {
        text: page((await maskedIfAble(bench, content)) + rest, offset, 'read_file') || '(empty)'
      };
    }
  }),
  tool({
    name: 'run_scratch',
    description:
      "Runs Python on a throwaway copy of the notebook's variables and files, and returns what it " +
      'shows, plots too. Each call starts from a fresh copy, so nothing carries over.',
    input: z.object(SCRATCH_INPUT),
    async run({ bench }: Reading, { title, code }) {
      bench.show(shorten(title, 80));
      const snapshot = await bench.snapshot();
      if (!snapshot) {
        throw new MuseError(
          'No code can run now: the kernel is busy, and no copy of its variables was kept before that.'
        );
      }
      const needs = namesIn(bench, code);
      const result = await bench.run(snapshot, {
        title: shorten(title, 80),
        code,
        author: 'model',
        needs
      });
      const { images } = await plots(bench, result.outputs);
      const text = `[The variables as they were ${bench.moment(snapshot)}]\n${shownBy(result)}`;
      return { text, images, isError: result.status !== 'ok' };
    }
  }),
  tool({
    name: 'propose_change',
    description:
      'Offers the user a button that hands a request to the data-science agent, which alone can ' +
      'change the notebook. Nothing happens unless the user presses it.',
    input: z.object({
      request: z
        .string()
        .min(1)
        .max(1000)
        .describe("The change, in the user's voice, with the step and the reason.")
    }),
    run(reading: Reading, { request }) {
      reading.handOver = request;
      return { text: 'The button will be shown under your answer. Nothing has changed.' };
    }
  })
];
