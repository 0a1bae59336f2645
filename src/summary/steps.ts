import { sentence } from './actions';
import type { Step } from './card';
import { cellLink, detailsOf } from './details';
import { isCode, type Reading } from './reading';
import { rowChanges } from './sizes';
import { shorten } from './words';

/** The most code cells that one step stands for. */
const MAX_CELLS = 5;

/** Whether a cell ran, as far as the notebook shows. */
function statusOf({ cell, facts }: Reading): Step['status'] {
  if (cell.outputs.some(output => output.output_type === 'error')) return 'failed';
  const nothingToRun =
    !facts || (!facts.hasError && facts.operations.length + facts.defines.size === 0);
  return nothingToRun || cell.executionCount !== null || cell.outputs.length > 0
    ? 'done'
    : 'not-run';
}

/** The status of several steps or cells together. */
export function overall(statuses: readonly Step['status'][]): Step['status'] {
  return (['running', 'failed', 'not-run'] as const).find(one => statuses.includes(one)) ?? 'done';
}

/** The author's own words, marked as such, since nothing checks them. */
export function quoteNotes(readings: readonly Reading[], length: number): string {
  const texts = readings.flatMap(({ notes }) => [...notes.paragraphs, ...notes.bullets]);
  const text = texts.find(one => one.length > 30) ?? texts[0];
  return text ? `Notes: “${shorten(text, length)}”` : 'No text or code.';
}

/** A step for some cells, worded from what they do unless it has a title. */
export function stepOf(readings: readonly Reading[], title?: string): Step {
  const code = readings.filter(isCode);
  const actions = code.flatMap(reading => reading.actions);
  const text = title ?? (code.length > 0 ? sentence(actions, 3) : quoteNotes(readings, 100));
  const changes = rowChanges(code);
  return {
    text: changes.length === 1 ? `${text} (${changes[0]!.text})` : text,
    links: (code.length > 0 ? code : readings).map(({ cell }) => cellLink(cell.id)),
    status: overall(code.map(statusOf)),
    details: detailsOf(code),
    cellIds: readings.map(({ cell }) => cell.id),
    reasoning: []
  };
}

const wordings = (readings: readonly Reading[]): Set<string> =>
  new Set(
    readings.flatMap(({ actions }) =>
      actions.filter(one => one.weight >= 2).map(one => one.wording)
    )
  );

/** Whether a code cell carries on what these cells do, so that one line can say it all. */
function continues(code: readonly Reading[], next: Reading): boolean {
  const main = code.findLast(reading => reading.main)?.main;
  if (code.length >= MAX_CELLS || wordings([...code, next]).size > 3) return false;
  if (statusOf(code[0]!) !== statusOf(next)) return false;
  if (!main || !next.main) return true;
  return main.activity === next.main.activity || next.main.weight <= 1;
}

/** L3 for a person's cells: runs of cells that do one thing. Notes go with the code after them. */
export function groupSteps(readings: readonly Reading[]): Step[] {
  const groups: Reading[][] = [];
  let code: Reading[] = [];
  let notes: Reading[] = [];
  for (const reading of readings) {
    if (!isCode(reading)) {
      notes.push(reading);
      continue;
    }
    const headed = notes.some(one => one.notes.headings.length > 0);
    if (code.length === 0 || headed || !continues(code, reading)) {
      groups.push([]);
      code = [];
    }
    groups.at(-1)!.push(...notes, reading);
    code.push(reading);
    notes = [];
  }
  if (groups.length === 0) return notes.map(reading => stepOf([reading], noteTitle(reading)));
  groups.at(-1)!.push(...notes);
  return groups.map(group => stepOf(group));
}

function noteTitle({ notes }: Reading): string | undefined {
  return notes.paragraphs.length + notes.bullets.length > 0 ? undefined : notes.headings[0]?.text;
}
