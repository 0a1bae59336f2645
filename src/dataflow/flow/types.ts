import type { Module } from '../ast';

export interface FlowCell {
  readonly id: string;
  readonly module: Module;
  readonly executionCount: number | null;
}

/** Where code is written, which for a function's body is not where the function is called. */
export interface Place {
  readonly cellId: string;
  readonly line: number;
  /** Orders places by when they ran. */
  readonly step: number;
  /** The cell that was running, and its line. It differs from the above inside a function. */
  readonly caller: { readonly cellId: string; readonly line: number };
}

/** Where rows come from. One file is one source, however often it is read. */
export interface Source {
  readonly place: Place;
  /** As the code gives it. Absent for data that is made, fetched or not followed. */
  readonly path?: string;
  /** Whether the rows are read from files. */
  readonly stored: boolean;
  /** Whether they come from code that the notebook does not show, and so may be any rows. */
  readonly lost?: boolean;
}

/** A source's rows, or those of a larger part that a split put on one side. */
export interface Part {
  readonly source: Source;
  readonly parent?: Part;
  readonly split?: Split;
  /** 0 is the first side: the training rows of a library's split. */
  readonly side?: number;
  /** Where the rows had been copied before the split, which then put copies on both sides. */
  readonly copied?: Place;
}

export interface Rows {
  /** Empty if the value holds no rows that could be followed. */
  readonly parts: readonly Part[];
  /** Where rows were last added or removed to even out the classes. */
  readonly resampled?: Place;
  /** Where some of them were copied, or blended into new ones. */
  readonly copied?: Place;
  readonly shuffled?: boolean;
  /** Where all of them were taken by their positions, in a random order. */
  readonly taken?: Place;
  /** Whether they passed through a loop or an unknown function, which may have left any out. */
  readonly gathered?: boolean;
}

export interface Split {
  readonly place: Place;
  /** The function or class that splits (`train_test_split`, `KFold`), or `slice`, `mask`, `sample`. */
  readonly by: string;
  readonly random: boolean;
  readonly grouped: boolean;
  /** Whether it is repeated, so that each row is held out in turn. */
  readonly folds: boolean;
  /** A share below 1, or a number of rows, if the code states it. */
  readonly testSize?: number;
  /** The rows that were split. */
  readonly rows: Rows;
  /** What it cuts along: a position, a seed, or the columns of a condition. */
  readonly axis: string;
}

/** Something worked out from many rows, such as a mean, a vocabulary or a choice of columns. */
export interface Lesson {
  readonly place: Place;
  readonly kind: 'statistic' | 'groups' | 'transformer' | 'selection';
  /** The function or class that learnt it. */
  readonly by: string;
  readonly rows: Rows;
  /** The columns that it was learnt from, if the code names them. */
  readonly columns: readonly string[];
  /** Whether it was given the target. */
  readonly supervised: boolean;
}

/** A column that the code computes. */
export interface Derivation {
  readonly place: Place;
  /** The columns that it is computed from, directly or through other computed columns. */
  readonly from: readonly string[];
  readonly shift?: Columns['shift'];
}

/** What the code shows of a value's columns. */
export interface Columns {
  /** Whether it holds all of its source's columns, but for the `dropped` ones. */
  readonly rest: boolean;
  readonly dropped: readonly string[];
  /** The columns that it is known to hold by name, the computed ones among them. */
  readonly named: readonly string[];
  readonly derived: ReadonlyMap<string, Derivation>;
  /** The same for columns that were moved by the same number of rows. */
  readonly shift?: string;
}

export interface Data {
  readonly rows: Rows;
  /** Absent once columns are chosen by position, or by names that the code does not show. */
  readonly columns?: Columns;
  /** What went into its values. */
  readonly lessons: readonly Lesson[];
}

/** The training of a model that predicts. Transformers and clusterings are not among these. */
export interface Fit {
  readonly place: Place;
  /** The class's short name, such as `Ridge`: a pipeline's last step, or what a search tunes. */
  readonly model: string;
  /** Whether it predicts a constant. */
  readonly baseline: boolean;
  /** Whether it runs a search of its own for its settings. */
  readonly tuned: boolean;
  /** The quantile of the target that it predicts, if the code gives one. */
  readonly quantile?: number;
  /** The features, and so the rows that it trained on. */
  readonly x: Data;
  readonly y?: Data;
  /** Whether its output or its coefficients went anywhere other than a plot. */
  readonly used: boolean;
  /** Whether it predicted any rows. */
  readonly predicted: boolean;
  /** The same for all fits of one object, and for the copies that cross-validation makes of it. */
  readonly estimator: object;
}

/** A trained model is run on rows, whether or not the result is then scored. */
export interface Prediction {
  readonly place: Place;
  readonly fit: Fit;
  readonly x: Data;
  /** Whether it was averaged with other models' predictions. */
  readonly blended: boolean;
  readonly scored: boolean;
  /** Whether it was given a name that no code went on to read. */
  readonly unread?: boolean;
  /** Whether it met true values in a calculation, which may be a score of an unknown kind. */
  readonly compared?: boolean;
  /** Where it was first written to a file. */
  readonly written?: Place;
}

export interface Evaluation {
  readonly place: Place;
  readonly fit: Fit;
  /** The rows that were scored. */
  readonly rows: Rows;
  /** Whether none of them is known to be among those that the model trained on. */
  readonly heldOut: boolean;
  /**
   * The function's name (`accuracy_score`), a `scoring` text (`roc_auc`), `score` or `evaluate` for
   * the model's own method, `validation` during training, or `by hand` for arithmetic.
   */
  readonly metric: string;
  /** `labels` is the output of `predict`, `scores` that of `predict_proba` and the like. */
  readonly given?: 'labels' | 'scores';
  /** Whether it is one of several folds, of a library's cross-validation, a search or a loop. */
  readonly crossValidated: boolean;
  /** What makes this one call score many trained models. */
  readonly repeated?: 'folds' | 'search' | 'epochs';
  /** The same for the models whose predictions were averaged, and scored as one. */
  readonly blend?: string;
  /** What went into the features that were scored. */
  readonly lessons: readonly Lesson[];
}

/** Each list is in the order of execution. Code in a loop may appear once for each round followed. */
export interface Flow {
  /** Those whose sides were used to train or to score. */
  readonly splits: readonly Split[];
  readonly fits: readonly Fit[];
  readonly predictions: readonly Prediction[];
  readonly evaluations: readonly Evaluation[];
}
