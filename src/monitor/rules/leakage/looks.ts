import type { Evaluation, Fit, Flow, Lesson, Place, Rows, Source } from '../../../dataflow/flow';
import { hasRows, overlaps, splitBetween } from '../../../dataflow/flow/rows';
import type { Line } from '../../../summary/card';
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
      .map(({ place, fit, x: { rows, lessons }, blended, unread }): Look => {
        const split = splitBetween(fit.x.rows, rows);
        const labelled = !!split && split.by !== 'mask';
        const heldOut = !overlaps(fit.x.rows, rows);
        return { place, fit, rows, lessons, heldOut, labelled, blended, unread };
      })
  ].sort((a, b) => a.place.step - b.place.step)
);

/** Whether the rows can serve as a test, unlike a grid for a plot or an example typed in. */
export const isTest = ({ labelled, rows }: Look): boolean =>
  labelled || rows.parts.some(part => part.source.stored);

export function groupBy<T, K>(items: readonly T[], key: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const group = groups.get(key(item));
    if (group) group.push(item);
    else groups.set(key(item), [item]);
  }
  return groups;
}

/** The data set that a model is about. */
export const sourceOf = (fit: Fit): Source | undefined => fit.x.rows.parts[0]?.source;

export const lineAt = ({ cellId, line }: Pick<Place, 'cellId' | 'line'>, text: string): Line => ({
  text,
  links: [{ type: 'cell', cellId, line }]
});

/** One of each line, for code that ran more than once. */
export function distinctLines<T extends { readonly place: Place }>(items: readonly T[]): T[] {
  const lines = groupBy(items, ({ place }) => `${place.cellId}:${place.line}`);
  return [...lines.values()].map(([first]) => first!);
}
