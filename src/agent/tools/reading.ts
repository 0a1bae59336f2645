import * as z from 'zod';
import { MuseError } from '../../trace/errors';
import { STAGES } from '../../trace/stages';
import { outputText } from '../../workspace/outputs';
import { clearToRead } from '../approval';
import { existingCell, markRead } from '../cells';
import type { Desk } from '../desk';
import { rebuildVariables } from '../execution';
import { INSPECTION, PAGE, masked, page, plots, scaled } from '../observation';
import { outline } from '../outline';
import { planRead } from '../reader';
import { OutOfMemory } from '../reader/size';
import { NotATable } from '../reader/formats';
import { tool } from './tool';

const offset = z.int().nonnegative().optional().describe('Where to go on from, for the next page.');
const path = z.string().describe("A path from the kernel's working directory.");

/** A revision takes the later stages' reports away, and their caveats may still hold. */
function withdrawnReport({ log, state }: Desk, name: string): string | undefined {
  if (state().files.has(name) || !STAGES.some(({ report }) => report === name)) return undefined;
  const texts = log.events.map(event => event.type === 'file' && event.name === name && event.text);
  const text = texts.findLast(Boolean);
  return text
    ? `This is from an earlier attempt, and has to be written again.\n\n${text}`
    : undefined;
}

export const READING_TOOLS = [
  tool({
    name: 'list_cells',
    description: "Lists the notebook's cells with their ids and first lines.",
    input: z.object({ offset }),
    run: async (desk, { offset = 0 }) => ({ text: page(await outline(desk), offset, 'list_cells') })
  }),
  tool({
    name: 'read_cell',
    description: "Returns a cell's source, output and plots. The offset pages through the output.",
    input: z.object({ cell_id: z.string(), offset }),
    async run(desk, { cell_id: id, offset = 0 }) {
      const cell = existingCell(desk, id);
      const output = page(await masked(desk, outputText(cell.outputs)), offset, 'read_cell');
      if (offset > 0) return { text: output };
      // The agent may replace only what it has seen whole.
      const whole = cell.source.length <= 4 * PAGE;
      if (whole) markRead(desk, cell);
      const safe = await masked(desk, cell.source);
      const source = whole ? safe : `${safe.slice(0, PAGE)}\n[too long to show or edit]`;
      const { images, note } = await plots(desk, cell.outputs);
      return { text: `Source:\n${source}\n\nOutput:\n${output || '(none)'}${note}`, images };
    }
  }),
  tool({
    name: 'inspect_variable',
    description:
      'Describes a variable in the kernel without adding a cell: for a data frame, the type, ' +
      'missing values and examples of each column. With no name, lists all variables.',
    input: z.object({ name: z.string().optional(), offset }),
    async run(desk, { name, offset = 0 }) {
      await rebuildVariables(desk);
      const [helper, args] = name ? ['describe', { name }] : ['list_variables', {}];
      const text = await desk.kernel.call<string>(INSPECTION, helper, args, desk.signal);
      return { text: page(text || 'There are no variables.', offset, 'inspect_variable') };
    }
  }),
  tool({
    name: 'inspect_file',
    description:
      "Works out a data file's encoding, delimiter, header, number and date formats, and returns " +
      'the pandas call that reads it correctly.',
    input: z.object({ path }),
    async run(desk, { path }) {
      await clearToRead(desk, path);
      const { call, decisions } = await planRead(desk, path).catch((error: unknown) => {
        if (error instanceof NotATable) {
          throw new MuseError(
            `${error.message}\nThat advice is for the user. If Python can read this format, read it in a cell yourself.`
          );
        }
        if (!(error instanceof OutOfMemory)) throw error;
        throw new MuseError(
          `${error.message} Do not read it whole with pandas: load the skill ds-large-data.`
        );
      });
      return { text: [`Read it with:\n${call}`, ...decisions].join('\n\n') };
    }
  }),
  tool({
    name: 'read_file',
    description:
      "Returns a page of a text file, or shows a PNG or JPEG image. The run's files are found by name alone.",
    input: z.object({ path, offset }),
    async run(desk, { path: name, offset = 0 }) {
      const earlier = withdrawnReport(desk, name);
      if (earlier) return { text: page(earlier, offset, 'read_file') };
      const path = desk.state().files.has(name) ? `${desk.runDir}/${name}` : name;
      await clearToRead(desk, path);
      if (/\.(png|jpe?g)$/i.test(path)) {
        const mime = /png$/i.test(path) ? 'image/png' : 'image/jpeg';
        const images = await scaled(desk, { mime, data: await desk.files.readBase64(path) });
        return { text: images.length > 0 ? name : `${name} cannot be shown.`, images };
      }
      const { text, size, next } = await desk.files.readText(path, offset, PAGE);
      if (text.includes('\0')) return { text: `${name} is not UTF-8 text.`, isError: true };
      const more =
        next === null ? '' : `\n[${size - next} more bytes: read_file with offset ${next}]`;
      return { text: text + more || '(empty)' };
    }
  })
];
