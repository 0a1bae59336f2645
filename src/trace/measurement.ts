import * as z from 'zod';

/** What the kernel's probes measured while one cell ran. */
export const measurementSchema = z.object({});
export type Measurement = z.infer<typeof measurementSchema>;
