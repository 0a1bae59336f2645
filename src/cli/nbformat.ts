import * as z from 'zod';
import { MuseError } from '../trace/errors';
import { randomId } from '../trace/hash';

const text = z.union([z.string(), z.array(z.string())]);
const named = z.looseObject({ name: z.string().nullish(), language: z.string().nullish() });

const cellSchema = z.looseObject({
  id: z.string().catch(() => randomId()),
  cell_type: z.enum(['code', 'markdown', 'raw']),
  source: text.default(''),
  metadata: z.record(z.string(), z.unknown()).catch({}),
  outputs: z.array(z.unknown()).readonly().nullish(),
  execution_count: z.number().nullish().catch(null)
});

const version4 = z.looseObject({
  nbformat: z.literal(4),
  metadata: z
    .looseObject({ kernelspec: named.nullish(), language_info: named.nullish() })
    .catch({}),
  cells: z.array(cellSchema)
});

export type StoredCell = z.infer<typeof cellSchema>;
export type StoredNotebook = z.infer<typeof version4>;

const oldCell = z.looseObject({
  cell_type: z.string(),
  input: text.optional(),
  source: text.optional(),
  level: z.number().optional(),
  language: z.string().optional(),
  prompt_number: z.unknown().optional(),
  outputs: z.array(z.record(z.string(), z.unknown())).default([])
});
const version3 = z.object({
  nbformat: z.literal(3),
  metadata: z.looseObject({ language: z.string().optional() }).catch({}),
  worksheets: z.array(z.object({ cells: z.array(oldCell) }))
});

const OLD_FORMS = { text: 'text/plain', html: 'text/html', png: 'image/png', jpeg: 'image/jpeg' };

function upgradeOutput(output: Record<string, unknown>): unknown {
  if (output.output_type === 'pyerr') return { ...output, output_type: 'error' };
  if (output.output_type === 'stream') return { ...output, name: output.stream ?? 'stdout' };
  const forms = Object.entries(OLD_FORMS).filter(([old]) => old in output);
  const data = Object.fromEntries(forms.map(([old, mime]) => [mime, output[old]]));
  return { output_type: 'display_data', data, metadata: {} };
}

function upgrade({ metadata, worksheets }: z.infer<typeof version3>): unknown {
  const old = worksheets.flatMap(sheet => sheet.cells);
  const cells = old.map(({ cell_type: type, input, source = '', level = 1, ...cell }) => {
    if (type === 'heading') {
      return { cell_type: 'markdown', source: `${'#'.repeat(level)} ${[source].flat().join('')}` };
    }
    if (type !== 'code') return { cell_type: type === 'raw' ? 'raw' : 'markdown', source };
    const outputs = cell.outputs.map(upgradeOutput);
    return { cell_type: type, source: input, outputs, execution_count: cell.prompt_number };
  });
  const name = metadata.language ?? old.find(cell => cell.language)?.language;
  return { nbformat: 4, metadata: { language_info: { name }, ...metadata }, cells };
}

/** A notebook in nbformat 3 or 4, as nbformat 4 with an id of its own on every cell. */
export function parseNotebook(json: string): StoredNotebook {
  if (!json.trim()) throw new MuseError('The file is empty.');
  let data: { nbformat?: unknown } | null;
  try {
    data = JSON.parse(json) as typeof data;
  } catch (error) {
    const cause = /^<{7} /m.test(json)
      ? 'it has unresolved merge conflicts'
      : (error as Error).message;
    throw new MuseError(`The file is not valid JSON, as a notebook must be: ${cause}.`);
  }
  if (data?.nbformat !== 3 && data?.nbformat !== 4) {
    throw new MuseError('The file is not a notebook in nbformat 3 or 4.');
  }
  try {
    const notebook = version4.parse(data.nbformat === 3 ? upgrade(version3.parse(data)) : data);
    const ids = new Set<string>();
    for (const cell of notebook.cells) {
      if (ids.has(cell.id)) cell.id = randomId();
      ids.add(cell.id);
    }
    return notebook;
  } catch (error) {
    const [{ path, message }] = (error as z.ZodError).issues as [z.core.$ZodIssue];
    throw new MuseError(`The notebook is damaged at ${path.join('.')}: ${message}.`);
  }
}
