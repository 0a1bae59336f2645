import * as z from 'zod';
import { MuseError } from '../../trace/errors';
import { lines, wrapped } from '../analyst/code';
import { type Column, measureColumns, type Repair } from '../analyst/profile';
import { repairSource } from '../analyst/table';
import { clearToRead } from '../approval';
import { addCell, clearToChange, existingCell, findCell, replaceCell } from '../cells';
import type { Desk } from '../desk';
import { literal } from '../python';
import { planRead } from '../reader';
import { indented, learntSource, SCORING_TITLE, type Scoring, scoringSource } from '../scoring';
import { stageForWork } from '../stages';
import { type ToolResult, tool } from './tool';
import { runAndShow } from './writing';

const NOTING_TITLE = 'Note what a new file should look like';
/** The repairs that make numbers. Any other is for the model's own code, which chose to make it or not. */
const TO_NUMBERS: readonly Repair['kind'][] = ['retype', 'blanks', 'number', 'seconds', 'infinite'];

type Original = Scoring['table'] & { readonly call: string };

/** Text is checked as numbers only if the model takes it for them: a code may hold a letter. */
function asModelTakesIt(column: Column, isNumber: boolean): Column {
  const has = (kind: Repair['kind']): boolean => column.repairs.some(each => each.kind === kind);
  const text = { type: 'text', words: 1, coded: true, ascii: true } as const;
  if (has('innerDate') || (has('number') && !isNumber)) {
    return { ...column, ...text, repairs: [], classes: [] };
  }
  const isKept = ({ kind }: Repair): boolean =>
    column.type === 'number' && TO_NUMBERS.includes(kind);
  return { ...column, repairs: column.repairs.filter(isKept) };
}

/** The file, with its columns under the model's `names` if it gave any. */
async function measureOriginal(desk: Desk, path: string, names?: string[]): Promise<Original> {
  await clearToRead(desk, path);
  const read = await planRead(desk, path);
  const { rows, columns } = await measureColumns(desk, read);
  if (names && new Set(names).size !== columns.length) {
    throw new MuseError(`"names" needs ${columns.length} different names, one for each column.`);
  }
  const renamed = (name: string): string =>
    names?.[columns.findIndex(each => each.name === name)] ?? name;
  const { style, call } = read;
  return {
    rows,
    call: names ? `${call}.set_axis(${literal(names)}, axis="columns")` : call,
    columns: columns.map(each => ({ ...each, name: renamed(each.name) })),
    style: {
      ...style,
      commas: style.commas.map(renamed),
      dates: style.dates.map(each => ({ ...each, name: renamed(each.name) }))
    }
  };
}

function notingSource(
  { call }: Original,
  used: readonly Column[],
  numbers: readonly string[],
  categories: readonly string[]
): string {
  const names = used.map(({ name }) => name);
  const ranges = used.filter(({ name, type }) => type === 'number' && numbers.includes(name));
  const labelled = used.filter(({ name, type, classes }) =>
    categories.includes(name) ? type !== 'date' : type === 'text' && classes.length > 0
  );
  const body = lines(
    `data = ${call}`,
    wrapped('data = data[', names, '].copy()'),
    'types = data.dtypes.astype(str).to_dict()',
    used.map(({ name, repairs }) => repairs.map(each => repairSource(name, each))),
    learntSource(
      'data',
      ranges,
      labelled.map(({ name }) => name),
      '"types": types'
    )
  );
  return lines(
    ['import json', '', 'import numpy as np', 'import pandas as pd', '', ''],
    'def note_inputs():',
    indented(body),
    ['', '', 'note_inputs()']
  );
}

/** Puts the source in the stage's cell of that title, or in a new one. */
async function write(desk: Desk, title: string, source: string, callId: string): Promise<string> {
  const tag = { stage: (await stageForWork(desk)).id, role: 'step', title } as const;
  const cell = { type: 'code', source, callId, tag } as const;
  const earlier = findCell(desk, tag);
  if (!earlier) return addCell(desk, 'agent', cell);
  if (earlier.callId !== callId) {
    clearToChange(desk, existingCell(desk, earlier.id), 'replace');
    replaceCell(desk, 'agent', earlier.id, cell);
  }
  return earlier.id;
}

const columnNames = z.array(z.string());

export const SCORING_TOOLS = [
  tool({
    name: 'add_scoring_cell',
    description:
      'Adds and runs the cell that scores a new file. MUSE writes score_file(path), which reads ' +
      'and checks the file, calls your predict_rows, and saves the result. Call it again to change the cell.',
    input: z.object({
      path: z.string().describe('The input file that a new one is laid out like.'),
      names: columnNames
        .optional()
        .describe(
          'Your names for all its columns in order, if they are not those of inspect_file.'
        ),
      numbers: columnNames.describe('The amounts that predict_rows needs, also if stored as text.'),
      categories: columnNames.describe(
        'The columns whose labels the model learnt or your code looks up, numeric codes too.'
      ),
      others: columnNames.describe('Any other that it needs: dates, free text, ids to group by.'),
      source: z
        .string()
        .regex(/^def predict_rows\(/m, 'must define predict_rows(rows)')
        .describe('Python that defines predict_rows(rows).'),
      positive: z.string().optional().describe('For two classes, the one that probability is of.'),
      events: z.boolean().optional().describe('True if the cases are built from several rows.')
    }),
    async run(
      desk,
      { path, names, numbers, categories, others, source, positive, events },
      callId
    ) {
      const needed = [...numbers, ...categories, ...others];
      if (needed.length === 0 || new Set(needed).size < needed.length) {
        throw new MuseError('Name each needed column once, in numbers, categories or others.');
      }
      const table = await measureOriginal(desk, path, names);
      const used = needed.map(name => {
        const found = table.columns.find(each => each.name === name);
        if (found) return asModelTakesIt(found, numbers.includes(name));
        const all = table.columns.map(each => each.name).join(', ');
        throw new MuseError(`${path} has no column "${name}". It has: ${all}.`);
      });
      const step = async (title: string, code: string): Promise<ToolResult> =>
        runAndShow(desk, await write(desk, title, code, callId), callId);
      const noted = await step(NOTING_TITLE, notingSource(table, used, numbers, categories));
      if (noted.isError) return noted;
      const target = desk.state().framing?.target;
      const scoring = { table, used, target, positive, events, predict: source };
      return step(SCORING_TITLE, scoringSource(scoring));
    }
  })
];
