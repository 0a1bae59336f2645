import * as z from 'zod';

// A measurement goes into the trace, so every list and text in it is bounded, and it holds no data
// rows. A list with nothing in it is left out. The limits are those of `probe_report.py`.
const label = z.string().max(200);
const count = z.number().int().nonnegative();
const share = z.number().min(0).max(1);
type List<T extends z.ZodType> = z.ZodOptional<z.ZodArray<T>>;
const few = <T extends z.ZodType>(item: T): List<T> => z.array(item).max(8).optional();
const some = <T extends z.ZodType>(item: T): List<T> => z.array(item).max(16).optional();

/** The cell's line, from 1. For code in a function, the line of the cell that called it. */
const line = z.number().int().positive();

/** Only the first of the same calls from one line is measured. */
const call = {
  line,
  /** How often the line made this call, if more than once. */
  times: count.optional(),
  /** The library function that made the call, such as `cross_val_score`. Then the rows are a fold's. */
  within: label.optional()
};

const columnType = z.enum(['number', 'boolean', 'date', 'category', 'text', 'other']);

const shapeSchema = z.object({
  rows: count,
  columns: count,
  /** How many columns there are of each type. */
  types: z.partialRecord(columnType, count),
  /** Empty cells in the whole frame. */
  nulls: count
});

/** What one top-level statement did to a frame. Its `line` is the statement's first. */
const frameSchema = z.object({
  line,
  /** The variable. */
  name: label,
  /** The variable that `before` describes: `name` itself, or the frame that it was derived from. */
  from: label.optional(),
  before: shapeSchema.optional(),
  after: shapeSchema,
  /** Counts of cells are scaled up from a sample. Counts of rows and columns are always exact. */
  estimated: z.literal(true).optional(),
  added: few(label),
  dropped: few(label),
  retyped: few(z.object({ column: label, from: columnType, to: columnType })),
  /** Columns that now hold a code for each of `levels` labels, whose own order means nothing. */
  coded: few(z.object({ column: label, levels: count })),
  /** The columns with the most empty cells afterwards, where that is news. */
  gaps: few(z.object({ column: label, count })),
  /** Values such as -999 or "?" that stand for a missing one. Looked for in frames with no `from`. */
  sentinels: few(z.object({ column: label, value: label, count })),
  /** Present if it has fewer rows of mostly the same columns, and is no split, sample or head. */
  subset: z
    .object({
      /** The number columns whose means moved most, by `effect` standard deviations. */
      shifted: few(
        z.object({ column: label, before: z.number(), after: z.number(), effect: z.number() })
      ),
      /** Groups of which no row is left, with an estimate of the rows that they had. */
      wiped: few(z.object({ column: label, value: label, about: count }))
    })
    .optional()
});

/** Values that a statement turned into nulls or infinities, as a coercion, a map or a log can. */
const spoiltSchema = z.object({
  line,
  /** The variable, and its column if it is a frame. */
  name: label,
  column: label.optional(),
  rows: count,
  nulls: count,
  infinite: count
});

const joinSideSchema = z.object({
  rows: count,
  /** Rows whose key the other side lacks. */
  unmatched: count,
  /** Rows that came out more than once, because the other side has their key more than once. */
  repeated: count
});

const joinSchema = z.object({
  ...call,
  how: label,
  /** The left side's keys. Absent for a join on the index. */
  keys: few(label),
  validate: label.optional(),
  left: joinSideSchema,
  right: joinSideSchema,
  /** Rows of the result. */
  rows: count,
  /** Some key is duplicated on both sides. */
  manyToMany: z.boolean()
});

const targetSchema = z.object({
  name: label.optional(),
  /** The commonest classes, largest first, and how many there are. Absent for a quantity. */
  classes: few(z.object({ label, share })),
  classCount: count.optional()
});

const fitSchema = z.object({
  ...call,
  /** The class, and a number that tells this fit from the kernel's others. */
  estimator: label,
  fit: count,
  /** It predicts. Otherwise it only transforms. */
  predicts: z.boolean(),
  /** It predicts, and was given no answers, as a clustering is. */
  unsupervised: z.literal(true).optional(),
  rows: count,
  columns: count,
  /** Its columns that have the name of one that was `coded`. */
  coded: few(label),
  target: targetSchema.optional(),
  /**
   * Features that determine the target almost exactly: one, or several by a `formula` such as
   * `price * quantity`. `score` is 0 for chance and 1 for exact. An array's columns are `column 3`.
   */
  determinedBy: few(
    z.object({ features: z.array(label).max(8), formula: label.optional(), score: z.number() })
  )
});

/** A fitted estimator was given rows to predict, score or transform. */
const useSchema = z.object({
  ...call,
  estimator: label,
  /** The `fit` of the fit that it rests on, which may be another cell's. */
  fit: count,
  method: label,
  rows: count,
  fittedRows: count,
  /**
   * `seen` is the share of these rows that equal a fitted row. `chance` is the share of fitted rows
   * that equal another fitted row, which is what `seen` would be for a clean split.
   */
  overlap: z.object({ seen: share, chance: share }).optional()
});

const splitSchema = z.object({
  ...call,
  /** `fit` is a split that showed, or showed its target, only when a model was given other rows. */
  by: z.enum(['train_test_split', 'fit']),
  trainRows: count,
  testRows: count,
  /** Of the test rows. */
  target: targetSchema.optional(),
  /** A date column of the rows, or of the frame that they came from. */
  time: z
    .object({
      column: label,
      /** The rows were in its order before the split. */
      ordered: z.boolean(),
      /** The share of test rows that are earlier than the latest training row. */
      interleaved: share
    })
    .optional(),
  /** The date columns, there too, that have one value on both sides. */
  sameDates: some(label),
  /** The column, there too, that best names who or what a row is about, with several rows each. */
  entity: z
    .object({
      column: label,
      rowsEach: z.number(),
      /** The share of test rows whose entity also has training rows. */
      shared: share,
      /** The share of the target's variance that lies between entities, beyond chance. */
      targetLikeness: z.number(),
      /** How many other columns never vary within an entity. */
      fixedTraits: count
    })
    .optional()
});

const metricSchema = z.object({
  ...call,
  /** The function, such as `roc_auc_score`. An estimator's `score` is `accuracy_score` or `r2_score`. */
  name: label,
  /** Present if it came from this estimator's `score`. */
  estimator: label.optional(),
  /** The class of the estimator whose predictions were scored, or of the model inside it. */
  model: label.optional(),
  value: z.number(),
  /** Of all its `times`. */
  mean: z.number().optional(),
  rows: count,
  /** Of the true values. */
  target: targetSchema.optional(),
  /** The predictions were class labels rather than scores. Absent for a quantity, and for `score`. */
  hardLabels: z.boolean().optional(),
  /** What the best constant guess would score on these rows. */
  baseline: z.number().optional()
});

/** `path` is from the kernel's working directory, if it is inside it. */
const fileSchema = z.object({ line, path: label, access: z.enum(['reads', 'writes']) });

/** What the kernel's probes measured while one cell ran. Each list is in the order of events. */
export const measurementSchema = z.object({
  frames: some(frameSchema),
  spoilt: some(spoiltSchema),
  joins: some(joinSchema),
  splits: some(splitSchema),
  fits: some(fitSchema),
  uses: some(useSchema),
  metrics: some(metricSchema),
  files: some(fileSchema),
  /** Something was left out, for lack of time or room, so an absence proves nothing. */
  partial: z.literal(true).optional()
});

export type Measurement = z.infer<typeof measurementSchema>;
export type MeasuredFrame = z.infer<typeof frameSchema>;
export type MeasuredJoin = z.infer<typeof joinSchema>;
export type MeasuredSplit = z.infer<typeof splitSchema>;
export type MeasuredFit = z.infer<typeof fitSchema>;
export type MeasuredMetric = z.infer<typeof metricSchema>;
