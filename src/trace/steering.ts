import * as z from 'zod';
import { hintsSchema } from './hints';
import { blob } from './inquiry';

/** In the order in which they are shown. */
export const FIGURE_KINDS = ['validation', 'test', 'training', 'rows'] as const;

/** What the user wants changed. */
const revisedSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('warning'), key: z.string() }),
  z.object({ type: z.literal('card'), cardId: z.string() })
]);
export type Revised = z.infer<typeof revisedSchema>;

/** A code cell's new source. It applies only while the cell's `sourceHash` is still `hash`. */
const edit = z.object({ cellId: z.string(), hash: z.string(), source: z.string() });
export type Edit = z.infer<typeof edit>;

const change = z.discriminatedUnion('type', [
  z.object({ type: z.literal('cells'), edits: z.array(edit).readonly() }),
  /** For the built-in analyst: all its hints from now on, and the first stage that they change. */
  z.object({ type: z.literal('decisions'), hints: hintsSchema, stage: z.string() }),
  /** For a model to carry out. */
  z.object({ type: z.literal('request'), intent: z.string() })
]);
export type Change = z.infer<typeof change>;

/** `title` and `detail` are in plain words. */
const repairSchema = z.object({
  id: z.string(),
  title: z.string(),
  detail: z.string(),
  change
});
export type Repair = z.infer<typeof repairSchema>;

/** A headline number. Figures of two versions are the same figure if their `key` is. */
const figureSchema = z.object({
  key: z.string(),
  /** Such as "R²" or "rows". */
  label: z.string(),
  kind: z.enum(FIGURE_KINDS),
  value: z.number()
});
export type Figure = z.infer<typeof figureSchema>;

/** A cell's source in two versions. It is empty where the cell does not exist. */
const diffSchema = z.object({ title: z.string(), before: z.string(), after: z.string() });
export type Diff = z.infer<typeof diffSchema>;

const previewSchema = z.object({
  diffs: z.array(diffSchema).readonly(),
  /** From the unchanged control, and from the repair. Validation scores come first. */
  before: z.array(figureSchema).readonly(),
  after: z.array(figureSchema).readonly(),
  /** In plain words, such as that the control did not reproduce the live result. */
  cautions: z.array(z.string()).readonly()
});
export type Preview = z.infer<typeof previewSchema>;

const figures = z.array(figureSchema).readonly();
const result = z.object({ warningGone: z.boolean().optional(), before: figures, after: figures });

/** The record of versions and revisions. A rewind undoes none of it. */
export const STEERING_PAYLOADS = {
  'version-kept': {
    version: z.string(),
    title: z.string(),
    figures,
    /** The cells with their outputs. */
    cells: blob,
    /** Each run's last event by then, which gives its files and its conversation. */
    runs: z.array(z.object({ id: z.string(), seq: z.int().nonnegative() })),
    snapshot: z.string().optional(),
    /** Whether a new attempt follows, and not a return to an earlier one. */
    superseded: z.boolean()
  },
  previewed: { id: z.string(), repair: repairSchema, preview: previewSchema },
  'revision-started': {
    id: z.string(),
    began: z.number(),
    revised: revisedSchema,
    cardId: z.string(),
    text: z.string(),
    repair: repairSchema,
    handOff: z.string().optional(),
    undo: z.string(),
    /** The cells that it outdates, with their execution counts at the time. */
    stale: z.array(z.object({ id: z.string(), count: z.number().nullable() })),
    /** A warning's key changes with the text of its line, so it is known by what it is not. */
    warning: z
      .object({
        rule: z.string(),
        others: z.array(z.string()),
        /** The cells that it may rest on, and whether each had been measured. */
        cells: z.array(z.object({ id: z.string(), measured: z.boolean() })),
        /** If a model and no rule raised it, the stage that the model has to review again. */
        judgedIn: z.string().optional()
      })
      .optional()
  },
  /** From here on the agent carries it out, and it ends when the run finishes. */
  'revision-handed-off': { id: z.string(), message: z.string().optional() },
  'revision-ended': {
    id: z.string(),
    status: z.enum(['applied', 'stopped', 'failed']),
    message: z.string().optional(),
    result: result.optional(),
    /** The cells that it outdated and did not run again. */
    left: z.array(z.string()).optional()
  },
  /** A rewind, or with `to` a return to that version. */
  moved: {
    status: z.enum(['working', 'done', 'failed']),
    message: z.string(),
    undo: z.string(),
    to: z.string().optional()
  }
} as const;
