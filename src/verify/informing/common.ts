import type * as z from 'zod';
import { amount } from '../../agent/analyst/words';
import type { ScoreCheck, Scored } from '../scored';

type Reading = ReturnType<ScoreCheck['read']>;

/** A check whose value has to fit a schema before it is put into words. */
export function scoreCheck<T>(
  check: Omit<ScoreCheck, 'read'> & {
    readonly value: z.ZodType<T>;
    read(value: T, scored: Scored): Reading;
  }
): ScoreCheck {
  return {
    ...check,
    read(value, scored) {
      const { data } = check.value.safeParse(value);
      return data === undefined
        ? {
            summary: `${scored.metric} could not be worked out for the rows that this check needs.`
          }
        : check.read(data, scored);
    }
  };
}

export function isBetter(score: number, other: number, { higherIsBetter }: Scored): boolean {
  return higherIsBetter ? score > other : score < other;
}

export function range(values: readonly number[]): string {
  const [low, high] = [Math.min(...values), Math.max(...values)].map(amount);
  return low === high ? low! : `${low} to ${high}`;
}

/** Python for picking rows by position from a frame, an array, a sparse matrix or a list. */
export const TAKE = `def take(data, rows):
    if isinstance(data, list):
        return [data[row] for row in rows]
    return data.iloc[rows] if hasattr(data, "iloc") else data[rows]`;

/** Python for a model that has predicted the test rows once, and is then given their positions. */
export const ANSWERS = `class Answers:
    """The model's predictions for the test rows, looked up by position."""

    def __getattr__(self, name):
        if name not in ("predict", "predict_proba", "decision_function"):
            return getattr(model, name)
        predicted = np.asarray(getattr(model, name)(X_test))
        setattr(self, name, lambda rows: predicted[rows])
        return getattr(self, name)`;

/** Python for the test rows' inputs as a frame, which is empty if they are no table. */
export const INPUTS = `is_table = len(getattr(X_test, "shape", ())) == 2 and not hasattr(X_test, "tocsr")
inputs = pd.DataFrame(X_test if is_table else None).reset_index(drop=True)
names = list(getattr(X_test, "columns", [f"column {n + 1}" for n in range(inputs.shape[1])]))`;
