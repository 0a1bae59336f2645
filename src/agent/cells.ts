import { MuseError } from '../trace/errors';
import type { Actor, CellTag } from '../trace/events';
import { hashText, randomId } from '../trace/hash';
import { STAGES } from '../trace/stages';
import { type CellState, runningStage } from '../trace/state';
import type { Cell } from '../workspace/notebook';
import type { Desk } from './desk';
import { inertMarkdown } from './markdown';

/** The person chose to keep their version of a cell. */
export class KeptByUser extends MuseError {}

export function existingCell(desk: Desk, id: string): Cell {
  const cell = desk.notebook.cell(id);
  if (!cell) throw new MuseError(`There is no cell ${id}. The user may have deleted it.`);
  return cell;
}

/** The run's cells that are in the notebook, in its order. A copy that a person made is not one. */
export function ownCells(desk: Desk): CellState[] {
  const { cells } = desk.state();
  return desk.notebook.cells().flatMap(cell => cells.get(cell.id) ?? []);
}

export function findCell(desk: Desk, tag: Partial<CellTag>): CellState | undefined {
  const wanted = Object.entries(tag) as [keyof CellTag, string][];
  return ownCells(desk).find(cell => wanted.every(([key, value]) => cell.tag[key] === value));
}

/** A stage's new cell follows its others and precedes its findings. A new stage goes at the end. */
function defaultPlace(desk: Desk, stage: string): string | null {
  const rank = (id: string): number => STAGES.findIndex(other => other.id === id);
  const own = ownCells(desk).filter(cell => desk.notebook.cell(cell.id)?.muse);
  const before =
    own.findLast(cell => cell.tag.stage === stage && cell.tag.role !== 'findings') ??
    // A stage that is done again goes back between its neighbours.
    (rank(stage) >= 0 && own.some(cell => rank(cell.tag.stage) > rank(stage))
      ? own.findLast(cell => rank(cell.tag.stage) >= 0 && rank(cell.tag.stage) < rank(stage))
      : undefined);
  return (before ?? desk.notebook.cells().findLast(cell => cell.source.trim()))?.id ?? null;
}

interface Writing {
  readonly type: 'code' | 'markdown';
  readonly source: string;
  readonly tag: CellTag;
  readonly callId?: string;
}

function sourceOf({ type, source }: Writing): string {
  return type === 'markdown' ? inertMarkdown(source) : source;
}

function cellAbove({ notebook }: Desk, id: string): string | null {
  const cells = notebook.cells();
  return cells[cells.findIndex(other => other.id === id) - 1]?.id ?? null;
}

/** This very cell, if the notebook was saved with it and the page closed before the trace was. */
function unrecorded(desk: Desk, cell: Writing): Cell | undefined {
  const { id: run, seen } = desk.state();
  return desk.notebook
    .cells()
    .find(
      ({ id, source, muse }) =>
        muse?.run === run &&
        muse.stage === cell.tag.stage &&
        muse.title === cell.tag.title &&
        source === sourceOf(cell) &&
        !seen.has(id)
    );
}

function recordWriting(
  desk: Desk,
  actor: Actor,
  id: string,
  after: string | null,
  cell: Writing
): string {
  const { type: cellType, tag, callId } = cell;
  const source = sourceOf(cell);
  desk.record(actor, { type: 'cell-written', cellId: id, cellType, source, tag, after, callId });
  return source;
}

/** The running stage's steps from an earlier revision that have been neither written nor run since. */
export function leftovers(desk: Desk): CellState[] {
  const state = desk.state();
  const stage = runningStage(state);
  return ownCells(desk).filter(
    ({ id, tag, seq }) =>
      tag.stage === stage?.id &&
      tag.role === 'step' &&
      Math.max(seq, state.executions.get(id)?.seq ?? 0) < stage.seq
  );
}

/** A step that a revision writes again takes the place of its earlier self. */
export function addCell(desk: Desk, actor: Actor, cell: Writing, place?: string): string {
  const isStep = cell.tag.role === 'step';
  const earlier = leftovers(desk).find(
    ({ type, tag }) => isStep && type === cell.type && tag.title === cell.tag.title
  );
  if (earlier) {
    if (!isUntouched(desk, earlier.id) && desk.notebook.cell(earlier.id)!.source !== cell.source) {
      throw new MuseError(
        `Refused: that step is cell ${earlier.id}, which the user has edited. Read it, then use run_cell or edit_cell.`
      );
    }
    replaceCell(desk, actor, earlier.id, cell);
    return earlier.id;
  }
  const saved = unrecorded(desk, cell);
  const after = saved
    ? cellAbove(desk, saved.id)
    : place
      ? existingCell(desk, place).id
      : defaultPlace(desk, cell.tag.stage);
  const id = saved?.id ?? randomId();
  const source = recordWriting(desk, actor, id, after, cell);
  const muse = { run: desk.state().id, ...cell.tag };
  if (!saved) desk.notebook.insert({ id, type: cell.type, source, muse }, after);
  return id;
}

export function replaceCell(desk: Desk, actor: Actor, id: string, cell: Writing): void {
  const source = recordWriting(desk, actor, id, cellAbove(desk, id), cell);
  // A cell that a person wrote stays theirs.
  const { id: run } = desk.state();
  desk.notebook.update(
    id,
    source,
    desk.notebook.cell(id)?.muse?.run === run ? { run, ...cell.tag } : undefined
  );
}

export function removeCell(desk: Desk, actor: Actor, id: string): void {
  desk.record(actor, { type: 'cell-deleted', cellId: id });
  desk.notebook.remove(id);
}

/** Whether the cell holds just what this run wrote in it. */
export function isUntouched(desk: Desk, id: string): boolean {
  const written = desk.state().cells.get(id);
  return written !== undefined && written.source === desk.notebook.cell(id)?.source;
}

export function markRead(desk: Desk, cell: Cell): void {
  const hash = hashText(cell.source);
  if (desk.state().seen.get(cell.id) === hash) return;
  desk.record('agent', { type: 'cell-read', cellId: cell.id, hash });
}

/** Refuses a change to text that the agent has not seen, and asks before one to a person's text. */
export function clearToChange(desk: Desk, cell: Cell, verb: 'replace' | 'delete'): void {
  if (isUntouched(desk, cell.id)) return;
  const hash = hashText(cell.source);
  if (desk.state().seen.get(cell.id) !== hash) {
    throw new MuseError(
      `Refused: cell ${cell.id} has changed since you last read it, or you have not read it. Read it first.`
    );
  }
  const position = desk.notebook.cells().findIndex(other => other.id === cell.id) + 1;
  const name = cell.muse?.title ?? cell.source.trim().split('\n')[0]!.slice(0, 60);
  const what = `cell ${position} (“${name}”)`;
  askLeave(desk, verb, what, `${cell.id}-${hash}`);
  keepNotebookCopy(desk);
}

/** Returns only if the user lets the agent change this `version` of something that they wrote. */
export function askLeave(
  desk: Desk,
  verb: 'replace' | 'delete',
  what: string,
  version: string
): void {
  const answer =
    desk.attended &&
    desk.ask({
      key: `${verb}-${version}-${desk.state().revision}`,
      topic: 'analysis',
      text: `The agent wants to ${verb} ${what}, which you wrote or edited. May it? A copy is kept in the run's history folder.`,
      options: [
        { value: 'yes', label: `Yes, ${verb} it` },
        { value: 'no', label: 'No, keep my version' }
      ]
    });
  if (answer !== 'yes') throw new KeptByUser(`Refused: the user keeps their version of ${what}.`);
}

/** Keeps the notebook as it now stands, unless it is empty. */
export function keepNotebookCopy(desk: Pick<Desk, 'notebook' | 'log'>): void {
  if (!desk.notebook.cells().some(cell => cell.source.trim())) return;
  const name = `history/notebook_${desk.log.events.length}.ipynb`;
  desk.log.putFile(name, desk.notebook.serialize());
  desk.log.append('muse', { type: 'notebook-copy', name });
}
