import * as z from 'zod';
import { hintsSchema } from './hints';

/** What the user wants changed. */
export const revisedSchema = z.discriminatedUnion('type', [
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
export const repairSchema = z.object({
  id: z.string(),
  title: z.string(),
  detail: z.string(),
  change
});
export type Repair = z.infer<typeof repairSchema>;

/** A headline number. Figures of two versions are the same figure if their `key` is. */
export const figureSchema = z.object({
  key: z.string(),
  /** Such as "R²" or "rows". */
  label: z.string(),
  kind: z.enum(['validation', 'test', 'training', 'rows']),
  value: z.number()
});
export type Figure = z.infer<typeof figureSchema>;

/** A cell's source in two versions. It is empty where the cell does not exist. */
export const diffSchema = z.object({ title: z.string(), before: z.string(), after: z.string() });
export type Diff = z.infer<typeof diffSchema>;

export const previewSchema = z.object({
  diffs: z.array(diffSchema).readonly(),
  /** From the unchanged control, and from the repair. Validation scores come first. */
  before: z.array(figureSchema).readonly(),
  after: z.array(figureSchema).readonly(),
  /** In plain words, such as that the control did not reproduce the live result. */
  cautions: z.array(z.string()).readonly()
});
export type Preview = z.infer<typeof previewSchema>;
