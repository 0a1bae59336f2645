import * as z from 'zod';

/** What the user has fixed about the analysis. Absent means "decide"; null means "none". */
export const hintsSchema = z.object({
  target: z.string().optional(),
  metric: z.string().optional(),
  time: z.string().nullable().optional(),
  group: z.string().nullable().optional(),
  /** Columns not known at prediction time. */
  exclude: z.array(z.string()).optional(),
  /** Columns that are known at prediction time, even if they look as if they were not. */
  keep: z.array(z.string()).optional(),
  /** How the linear model fills in a missing number, or `drop` to remove rows that lack an input. */
  missing: z.enum(['median', 'mean', 'drop']).optional(),
  /** Whether the linear model sees extreme inputs as ranks, or as they are. */
  outliers: z.enum(['rank', 'keep']).optional(),
  /** The models to compare with the dummy. */
  models: z
    .array(z.enum(['linear', 'boosting']))
    .min(1)
    .optional(),
  encoding: z.string().optional()
});
export type Hints = z.infer<typeof hintsSchema>;
