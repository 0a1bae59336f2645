import * as z from 'zod';

/**
 * Something that a cell may do only with the user's approval. The target is a path, command, list
 * of packages, host or variable. It is empty if it could be any, and a folder's ends in a slash.
 */
const act = z.object({
  kind: z.enum(['write', 'delete', 'process', 'install', 'network', 'credentials', 'secret']),
  target: z.string()
});
export type Act = z.infer<typeof act>;

export const GUARDING_PAYLOADS = {
  /** The user trusts the earlier events, which came from elsewhere. */
  trusted: {},
  /** The guard in the kernel stopped a cell with the source of this hash before these acts. */
  'cell-stopped': { hash: z.string(), acts: z.array(act) },
  /** The model knows of these cells, in this order, with the hashes of their sources. */
  'cells-known': { cells: z.array(z.tuple([z.string(), z.string()])) },
  /** The model was told of a `high` warning on its own work. */
  'alarm-told': { key: z.string(), rule: z.string(), cellId: z.string(), message: z.string() },
  /** The warning is gone, or the model has given its reason for leaving the work as it is. */
  'alarm-settled': { key: z.string(), reason: z.string().optional() }
} as const;
