/** What is known of a score once its model and rows have been found. */
export interface Scored {
  /**
   * Python that binds these names from the notebook's variables, for a check to add its own code:
   * `model` (fitted), `X_train` and `y_train` (what it was fitted on), `X_test` and `y_test` (what
   * it was scored on), and `score(model, X, y)`, which gives the metric in the printed units.
   */
  readonly setup: string;
  /** In plain words, such as "R²". */
  readonly metric: string;
  readonly higherIsBetter: boolean;
  readonly task: 'regression' | 'classification';
  /** How the rows were split, if the code shows it. */
  readonly split?: 'time' | 'group' | 'random';
}

/** A check of a score that gives evidence and no verdict. */
export interface ScoreCheck {
  readonly id: string;
  readonly title: string;
  readonly detail: string;
  /** Python to follow `setup`. Its last expression is the value that `read` is given. */
  code(scored: Scored): string;
  /** `doubt` says why the score should not be relied on, if the value shows that. */
  read(value: unknown, scored: Scored): { readonly summary: string; readonly doubt?: string };
}
