import type { RunState } from '../../trace/state';
import type { RunView } from '../view';
import { type Headline, notebookHeadline, runHeadline } from './headline';
import type { RowFlow } from './row-flow';

export { type Candidate, type Comparison, comparisonOf } from './comparison';
export { type Headline, isEditedSince } from './headline';
export type { FlowPart, FlowStep, RowFlow } from './row-flow';
export { type HeadlineVerdict, verdictOf } from './verdict';

export interface Overview {
  readonly headline?: Headline;
  readonly rows?: RowFlow;
}

/** The last run that went through the stages, as a request about the notebook does not. */
export const analysisIn = (runs: readonly RunView[]): RunState | undefined =>
  runs.findLast(({ state }) => state.inputs.length > 0)?.state;

/**
 * The result and the rows of an analysis, or else of a person's cells. Whatever rests on a cell that a revision
 * has outdated is left out.
 */
export function overviewOf(
  state: RunState | undefined,
  rows: RowFlow | undefined,
  staleCellIds: readonly string[]
): Overview {
  const stale = new Set(staleCellIds);
  const links = rows && [...rows.steps, ...rows.parts.flatMap(part => [part, ...part.steps])];
  const cellIds = links?.map(({ link }) => link.cellId) ?? [];
  // Until a new goal has rows of its own, those of an earlier one are not its rows.
  const isOwn = !state || cellIds.some(id => state.cells.has(id));
  const current = isOwn && !cellIds.some(id => stale.has(id)) ? rows : undefined;
  const headline = state ? runHeadline(state) : current && notebookHeadline(current);
  const isStale = (id: string): boolean =>
    stale.has(id) && (!state || state.cells.get(id)?.tag.stage === 'modeling');
  return { headline: headline?.cellIds.some(isStale) ? undefined : headline, rows: current };
}
