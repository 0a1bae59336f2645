import type { Evaluation, Fit, Flow, Lesson, Place, Rows, Source } from '../../../dataflow/flow';
import { hasRows, overlaps, splitBetween } from '../../../dataflow/flow/rows';
import { groupBy } from '../../../trace/groups';
import { remembered } from '../walk';

/** A trained model meets rows: it is scored on them, or only predicts them. */
export interface Look {
  readonly place: Place;
  readonly fit: Fit;
  readonly rows: Rows;
  /** What went into the features that it was given. */
  readonly lessons: readonly Lesson[];
  readonly heldOut: boolean;
  readonly evaluation?: Evaluation;
  /** Whether the rows' true values are at hand, as they are not in a competition's test file. */
  readonly labelled: boolean;
  readonly blended?: boolean;
  readonly unread?: boolean;
  readonly compared?: boolean;
  readonly written?: Place;
}

/** In the order of execution. */
export const looksOf = remembered((flow: Flow): readonly Look[] =>
  [
    ...flow.evaluations.map((evaluation): Look => ({
      ...evaluation,
      evaluation,
      labelled: true
    })),
    ...flow.predictions
      .filter(({ scored, x }) => !scored && hasRows(x))
      .map(({ place, fit, x: { rows, lessons }, blended, unread, compared, written }): Look => {
        const split = splitBetween(fit.x.rows, rows);
        const labelled = !!split && split.by !== 'mask';
        const heldOut = !overlaps(fit.x.rows, rows);
        return { place, fit, rows, lessons, heldOut, labelled, blended, unread, compared, written };
      })
  ].sort((a, b) => a.place.step - b.place.step)
);

/** The data set that a model is about. */
export const sourceOf = (fit: Fit): Source | undefined => fit.x.rows.parts[0]?.source;

/** One of each line, for code that ran more than once. */
export function distinctLines<T extends { readonly place: Place }>(items: readonly T[]): T[] {
  const lines = groupBy(items, ({ place }) => `${place.cellId}:${place.line}`);
  return [...lines.values()].map(([first]) => first!);
}
