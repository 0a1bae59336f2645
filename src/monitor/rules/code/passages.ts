import { STAGES } from '../../../trace/stages';
import type { Cell } from '../../../workspace/notebook';
import type { RunRecord, Subject } from '../../subject';
import { remembered } from '../walk';
import { type Claim, claimsIn } from './claims';
import { isInHand } from './runs';

/** A text that may state results: a Markdown cell, a report or an agent's message. */
export interface Passage {
  readonly claims: readonly Claim[];
  /** The cell that holds it, or else the last cell of the work that it is about, and its place. */
  readonly cell: Cell;
  readonly place: number;
  readonly origin: 'person' | 'findings' | 'report' | 'message';
  /** A report's path from the notebook's folder. */
  readonly file?: string;
}

const claimsOfCell = remembered(({ source }: Cell) => claimsIn(source));
const claimsOfMessage = remembered(({ text }: { text: string }) => claimsIn(text));
const claimsOfStage = remembered(
  ({ summary, findings }: { summary: string; findings: readonly { text: string }[] }) =>
    claimsIn([summary, ...findings.map(({ text }) => text)].join('\n'))
);
const claimsOfReports = remembered((reports: RunRecord['reports']) =>
  [...reports].map(([name, text]) => ({ name, text, claims: claimsIn(text) }))
);

function passagesOfRun(subject: Subject, { dir, state, reports }: RunRecord): Passage[] {
  const { cells } = subject;
  const endOf = (stage?: string): number =>
    cells.findLastIndex(({ muse }) => muse?.run === state.id && (!stage || muse.stage === stage));
  const at = (place: number, rest: Omit<Passage, 'cell' | 'place'>): Passage[] =>
    place < 0 ? [] : [{ ...rest, cell: cells[place]!, place }];
  const inReports = claimsOfReports(reports).flatMap(({ name, text, claims }) => {
    const { stage, cellId } = state.files.get(name) ?? {};
    // What a cell works out and writes is an output. Only the numbers typed into it are claims.
    const writer = state.reports.get(name) === text && cells.find(({ id }) => id === cellId);
    const typed = claims.filter(({ figure }) => !writer || writer.source.includes(figure.text));
    return at(endOf(stage), { claims: typed, origin: 'report', file: `${dir}/${name}` });
  });
  // What was said before a stage was done again is about outputs that have been replaced.
  const redone = Math.max(0, ...state.stages.slice(0, STAGES.length).map(({ seq }) => seq));
  const messages = state.chat.filter(({ from, seq }) => from === 'agent' && seq > redone);
  const said = new Map([[endOf(), messages.flatMap(claimsOfMessage)]]);
  for (const stage of state.stages.filter(({ status }) => status === 'done')) {
    const place = endOf(stage.id);
    said.set(place, [...claimsOfStage(stage), ...(said.get(place) ?? [])]);
  }
  return [
    ...inReports,
    ...[...said].flatMap(([place, claims]) => at(place, { claims, origin: 'message' }))
  ];
}

/** The texts that have claims. Cells come first, since a claim there can be shown in place. */
export function passagesOf(subject: Subject): Passage[] {
  const inCells = subject.cells.flatMap((cell, place): Passage[] =>
    cell.type === 'markdown'
      ? [{ claims: claimsOfCell(cell), cell, place, origin: cell.muse ? 'findings' : 'person' }]
      : []
  );
  return [...inCells, ...subject.runs.flatMap(run => passagesOfRun(subject, run))].filter(
    ({ claims, cell }) => claims.length > 0 && !isInHand(subject, cell)
  );
}
