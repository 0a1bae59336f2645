import type { RunState } from '../../trace/state';
import type { RunView, SessionView } from '../view';
import { type Comparison, notebookComparison } from './comparison';
import { type Headline, notebookHeadline, runHeadline } from './headline';
import type { RowFlow } from './row-flow';
import type { Unmeasured } from './unmeasured';

export { type Candidate, type Comparison, comparisonOf } from './comparison';
export { type Headline, isEditedSince } from './headline';
export type { FlowPart, FlowStep, RowFlow } from './row-flow';
export type { Unmeasured };
export { type HeadlineVerdict, verdictOf } from './verdict';

export interface Overview {
  readonly headline?: Headline;
  readonly rows?: RowFlow;
  /** The models that a person's cells test. A run's are on its card. */
  readonly tested?: Comparison;
  /** Why a person's cells have no result. */
  readonly unmeasured?: Unmeasured;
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
  { rows, unmeasured }: Pick<SessionView, 'rows' | 'unmeasured'>,
  staleCellIds: readonly string[]
): Overview {
  const stale = new Set(staleCellIds);
  const links = rows && [...rows.steps, ...rows.parts.flatMap(part => [part, ...part.steps])];
  const cellIds = links?.map(({ link }) => link.cellId) ?? [];
  // Until a new goal has rows of its own, those of an earlier one are not its rows.
  const isOwn = !state || cellIds.some(id => state.cells.has(id));
  const current = isOwn && !cellIds.some(id => stale.has(id)) ? rows : undefined;
  if (state) {
    const headline = runHeadline(state);
    const isStale = (id: string): boolean =>
      stale.has(id) && state.cells.get(id)?.tag.stage === 'modeling';
    return { headline: headline?.cellIds.some(isStale) ? undefined : headline, rows: current };
  }
  // Without an edited cell's scores, an earlier model would pass for the last.
  const isWithheld = unmeasured && unmeasured.cause !== 'unseen';
  const headline = current && !isWithheld ? notebookHeadline(current) : undefined;
  if (!headline) {
    // The cards of a revision say for themselves that they are out of date.
    return { rows: current, unmeasured: stale.size > 0 ? undefined : unmeasured };
  }
  if (stale.has(headline.link.cellId)) return { rows: current };
  const isWhole = !current!.scores.some(({ cellId }) => stale.has(cellId));
  return { headline, rows: current, tested: isWhole ? notebookComparison(current!) : undefined };
}
