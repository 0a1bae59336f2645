import type { RunRecord } from '../../monitor/subject';
import { plain } from '../../summary/notes';
import { MuseError } from '../../trace/errors';
import type { Anchor, Selection } from '../../trace/inquiry';
import type { Cell } from '../../workspace/notebook';
import type { Bench } from '../bench';
import type { Claim, Reading } from './claim';
import { measuresIn } from './measures';
import { readMetrics, readOutputs } from './outputs';
import { readProse } from './prose';
import { claimsOfRow } from './tables';

/** Where claims were made. */
export interface Origin {
  /** Whether code printed them. They are then bound to that code, and otherwise by their words. */
  readonly printed: boolean;
  /** The cell that holds them, or that their card line leads to. */
  readonly cell?: Cell;
  readonly file?: string;
  /** The run that they speak of. */
  readonly run?: RunRecord;
}

export interface Selected extends Origin {
  readonly claims: readonly Claim[];
}

/** Rendering changes spaces and signs, but leaves letters and digits as they are. */
const squashed = (text: string): string => text.replace(/[^\p{L}\d]/gu, '');

/** The claims that a selection touches, or undefined if its text is not there. */
function touched(
  { lines, claims }: Reading,
  { before, text, after }: Selection
): Claim[] | undefined {
  const starts = [0];
  for (const line of lines) starts.push(starts.at(-1)! + squashed(line).length);
  const whole = lines.map(squashed).join('');
  const wanted = squashed(before + text + after);
  const aligned = starts.filter(start => whole.startsWith(wanted, start));
  const found =
    aligned.find(start => starts.includes(start + wanted.length)) ??
    aligned[0] ??
    whole.indexOf(wanted);
  if (found < 0) return undefined;
  const from = found + squashed(before).length;
  const to = from + squashed(text).length;
  const startOf = ({ line, offset }: Claim): number =>
    starts[line]! + squashed(lines[line]!.slice(0, offset)).length;
  const inside = claims.filter(
    claim => startOf(claim) < to && from < startOf(claim) + squashed(claim.figure.text).length
  );
  // Selecting "R²" points at the number that it labels.
  const [named] = measuresIn(text);
  if (inside.length > 0 || !named) return inside;
  const labelled = (claim: Claim): boolean =>
    claim.measure === named.id && startOf(claim) >= from && startOf(claim) < found + wanted.length;
  return claims.filter(labelled).slice(0, 1);
}

function within(reading: Reading, selection: Selection | undefined): readonly Claim[] {
  if (!selection) return reading.claims;
  const { before, text, after, column } = selection;
  const rendered = {
    before: plain(before.replace(/^\s*\d+[.)] /, '')),
    text: plain(text),
    after: plain(after)
  };
  const found = touched(reading, selection) ?? touched(reading, rendered);
  if (found) return found;
  // An editor may hold text that has not been saved.
  const line = before + text + after;
  const cells = line.split('\t');
  const alone =
    column === undefined
      ? readProse(line)
      : {
          lines: [line],
          claims: claimsOfRow(
            cells,
            cells.map(() => column),
            0
          )
        };
  return touched(alone, selection) ?? [];
}

export const isPredictions = (path = ''): boolean => /(?:^|\/)predictions\.csv$/.test(path);

export async function readFile(bench: Bench, path: string): Promise<Reading> {
  const isMetrics = /(?:^|\/)baseline_metrics\.json$/.test(path);
  if (!isMetrics && !/\.(md|markdown|txt)$/i.test(path)) return { lines: [], claims: [] };
  const text = await bench.readText(path);
  if (text === undefined) throw new MuseError(`The file ${path} does not exist.`);
  return isMetrics ? readMetrics(text) : readProse(text);
}

/** The claims that the user points at. */
export async function select(bench: Bench, anchor: Anchor): Promise<Selected> {
  const { runs } = bench.subject();
  const runOf = (id?: string): RunRecord | undefined => runs.find(({ state }) => state.id === id);
  const ofCell = (id: string | undefined, selection?: Selection): Selected => {
    const cell = bench.notebook.cell(id ?? '');
    if (!cell) throw new MuseError('That cell is no longer in the notebook.');
    const printed = cell.type === 'code';
    const reading = printed ? readOutputs(cell.outputs) : readProse(cell.source);
    return { printed, cell, run: runOf(cell.muse?.run), claims: within(reading, selection) };
  };
  switch (anchor.type) {
    case 'output':
      return ofCell(anchor.cellId, anchor.selection);
    case 'cell': {
      const isCode = bench.notebook.cell(anchor.cellId)?.type === 'code';
      return ofCell(anchor.cellId, isCode ? undefined : anchor.selection);
    }
    case 'warning':
      return ofCell(bench.warnings().find(({ key }) => key === anchor.key)?.cellId);
    case 'file': {
      const run = runs.find(({ dir }) => anchor.path.startsWith(`${dir}/`));
      const claims = within(await readFile(bench, anchor.path), anchor.selection);
      return { printed: false, file: anchor.path, run, claims };
    }
    default: {
      const card = bench.cards().find(({ id }) => id === anchor.cardId);
      const lines =
        anchor.type === 'line' ? [anchor.line] : card ? [card.summary, ...card.findings] : [];
      const reading = readProse(lines.map(({ text }) => text).join('\n\n'), true);
      const link = lines.flatMap(({ links }) => links).find(one => one.type === 'cell');
      const cell = bench.notebook.cell(link?.cellId ?? card?.cellIds.at(-1) ?? '');
      const claims = within(reading, anchor.selection);
      // A person's card quotes a line of output, which is then bound as that output is.
      const quoted = readOutputs(card?.run ? [] : (cell?.outputs ?? [])).claims;
      const sources = claims.flatMap(({ around, figure }) =>
        quoted
          .filter(
            one =>
              one.figure.text === figure.text && squashed(around).includes(squashed(one.around))
          )
          .slice(0, 1)
      );
      const printed = sources.length > 0 && sources.length === claims.length;
      return { printed, cell, run: runOf(card?.run), claims: printed ? sources : claims };
    }
  }
}
