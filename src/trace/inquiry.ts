import * as z from 'zod';

/** Large content is kept beside the trace, and named by its hash. */
export const blob = z.string().regex(/^[0-9a-f]{32}$/);

/** `line` counts from 1; `path` is from the notebook's folder. */
const link = z.discriminatedUnion('type', [
  z.object({ type: z.literal('cell'), cellId: z.string(), line: z.number().optional() }),
  z.object({ type: z.literal('file'), path: z.string() })
]);

/** Plain text, and where it can be seen. */
const line = z.object({ text: z.string(), links: z.array(link).readonly() });

/** Selected text as it is shown, with the rest of its line, paragraph or table row on each side. */
const selection = z.object({
  text: z.string(),
  before: z.string(),
  after: z.string(),
  /** The heading of its column, in a rendered table. */
  column: z.string().optional()
});
export type Selection = z.infer<typeof selection>;

/** `label` is what its chip says. */
const shown = { label: z.string(), selection: selection.optional() };
/** The first and last of the lines selected in an editor, from 1. */
const lines = z.tuple([z.number(), z.number()]).optional();

/** What the user points at. A `line` is any one line of a card. */
export const anchorSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('cell'), cellId: z.string(), lines, ...shown }),
  z.object({ type: z.literal('output'), cellId: z.string(), ...shown }),
  z.object({ type: z.literal('card'), cardId: z.string(), ...shown }),
  z.object({ type: z.literal('line'), cardId: z.string(), line, ...shown }),
  z.object({ type: z.literal('warning'), key: z.string(), ...shown }),
  z.object({ type: z.literal('file'), path: z.string(), lines, ...shown })
]);
export type Anchor = z.infer<typeof anchorSchema>;

/** One way to check something. */
const planSchema = z.object({
  id: z.string(),
  title: z.string(),
  detail: z.string(),
  /** Whether it ends in a verdict. Otherwise it only gives evidence. */
  decides: z.boolean()
});
export type Plan = z.infer<typeof planSchema>;

/** What a result rests on. It is stale once any of this differs. */
const basis = z.object({
  cells: z.array(z.object({ id: z.string(), hash: z.string(), outputs: z.string() })).readonly(),
  files: z.array(z.object({ path: z.string(), hash: z.string() })).readonly()
});
export type Basis = z.infer<typeof basis>;

/** What a check found about one claim. All of it is plain text. */
const outcomeSchema = z.object({
  /** Such as "R² on the test rows is 0.69". */
  claim: z.string(),
  /** Absent for a check that only informs. */
  verdict: z.enum(['passed', 'failed', 'inconclusive']).optional(),
  claimed: z.string().optional(),
  recomputed: z.string().optional(),
  /** For a model's score: its exact value, and whether the model had not seen the rows. */
  score: z.object({ measure: z.string(), value: z.number(), heldOut: z.boolean() }).optional(),
  /** What was found, in a sentence or two. */
  summary: z.string(),
  /** Why the claim should not be relied on, even if it reproduces. Never show a plain pass then. */
  doubts: z.array(line).readonly(),
  evidence: z.array(line).readonly(),
  /** The cells on whose cards it shows. */
  cellIds: z.array(z.string()).readonly(),
  basis
});
export type Outcome = z.infer<typeof outcomeSchema>;

const exchange = z.string();

/** The events of the user's questions and checks. No approval is among them, so none outlives its page. */
export const INQUIRY_PAYLOADS = {
  asked: {
    exchange,
    began: z.number(),
    text: z.string(),
    anchors: z.array(anchorSchema).readonly()
  },
  /** With no anchor, the whole report is checked. */
  'check-started': {
    exchange,
    began: z.number(),
    anchor: anchorSchema.optional(),
    text: z.string(),
    plans: z.array(planSchema).readonly(),
    chosen: planSchema.optional()
  },
  scratch: {
    exchange,
    title: z.string(),
    code: z.string(),
    status: z.enum(['ok', 'error', 'stopped', 'blocked']),
    reason: z.string().optional(),
    outputs: blob,
    moment: z.string(),
    isolation: z.string()
  },
  answered: {
    exchange,
    answer: z.string(),
    citations: z.array(line).readonly(),
    answeredBy: z.string().optional(),
    handOver: z.string().optional()
  },
  checked: { exchange, outcomes: z.array(outcomeSchema).readonly() },
  'exchange-ended': {
    exchange,
    status: z.enum(['done', 'stopped', 'failed']),
    message: z.string().optional(),
    tokens: z.number().optional()
  }
} as const;
