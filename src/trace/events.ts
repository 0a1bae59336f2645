import * as z from 'zod';
import { GUARDING_PAYLOADS } from './guarding';
import { type Hints, hintsSchema as hints } from './hints';
import { INQUIRY_PAYLOADS, blob } from './inquiry';
import { measurementSchema } from './measurement';
import { STEERING_PAYLOADS } from './steering';

/** The version of `trace.jsonl`, written in its first event. */
export const TRACE_FORMAT = 1;

const provider = z.enum(['anthropic', 'gemini']);
export type ProviderId = z.infer<typeof provider>;

const modelRef = z.object({ provider, id: z.string() });
export type ModelRef = z.infer<typeof modelRef>;

/** Who does the analysis: the built-in analyst or a model. */
const driver = z.union([z.literal('builtin'), modelRef]);
export type Driver = z.infer<typeof driver>;

export type { Hints };

/** How the agent understood the task. The panel shows it for the user to correct. */
export const framingSchema = z.object({
  target: z.string(),
  task: z.enum(['regression', 'classification']),
  metric: z.string(),
  split: z.enum(['time', 'group', 'stratified', 'random']),
  time: z.string().nullable(),
  group: z.string().nullable(),
  /** `leak` marks a column left out because it would not be known at prediction time. */
  excluded: z.array(z.object({ column: z.string(), reason: z.string(), leak: z.boolean() })),
  /** Columns that are used, but may not be known at prediction time. */
  doubtful: z.array(z.object({ column: z.string(), reason: z.string() })),
  /** What the user can choose from. */
  columns: z.array(z.string()),
  metrics: z.array(z.string()),
  /** From the built-in analyst: the inputs that have missing values, and extreme ones. */
  patchy: z.array(z.string()).optional(),
  extreme: z.array(z.string()).optional()
});
export type Framing = z.infer<typeof framingSchema>;

const question = z.object({
  /** Answers are filed under this key, so a resumed run finds them. */
  key: z.string(),
  topic: z.enum(['analysis', 'approval', 'consent', 'skills', 'budget']),
  text: z.string(),
  /** Why it is asked, what is affected and what follows, as plain text. */
  details: z.array(z.string()).optional(),
  /** The code that waits for approval. */
  code: z.string().optional(),
  /** With no options, the answer is free text. */
  options: z.array(z.object({ value: z.string(), label: z.string() }))
});
export type Question = z.infer<typeof question>;

/** `input` counts only the tokens that were neither read from nor written to the cache. */
const usage = z.object({
  input: z.number(),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number()
});
export type Usage = z.infer<typeof usage>;

const toolCall = z.object({ id: z.string(), name: z.string(), input: z.unknown() });
export type ToolCall = z.infer<typeof toolCall>;

/** Something that a stage found, and the cell that shows it. */
const finding = z.object({ text: z.string(), cellId: z.string().optional() });
export type Finding = z.infer<typeof finding>;

/** A model's wording for a card. */
const prose = z.object({
  summary: z.string(),
  findings: z.array(finding),
  steps: z.array(z.object({ text: z.string(), cellIds: z.array(z.string()) }))
});
export type Prose = z.infer<typeof prose>;

/** A fault that a model sees in a cell with this hash. `quote` was found in the chunk. */
const opinion = z.object({
  rule: z.string(),
  cellId: z.string(),
  hash: z.string(),
  line: z.number(),
  quote: z.string(),
  message: z.string(),
  repairs: z.array(z.string())
});
export type Opinion = z.infer<typeof opinion>;

const scores = z.record(z.string(), z.number().nullable());
const range = z.tuple([z.number(), z.number()]).optional().catch(undefined);

/** The content of `baseline_metrics.json`. */
export const metricsSchema = z.object({
  target: z.string(),
  task: framingSchema.shape.task,
  split: framingSchema.shape.split,
  features: z.array(z.string()).min(1),
  excluded: z.record(z.string(), z.string()),
  recommended: z.string(),
  metric: z.string(),
  test: scores,
  dummy: scores,
  /** The 95% intervals of the headline score, and of its gain over the dummy's. */
  interval: range,
  gain: range,
  cv: z.record(z.string(), z.unknown())
});
export type Metrics = z.infer<typeof metricsSchema>;

/** `stage` is a pipeline stage's id or a follow-up's. `title` names the cell's step in plain words. */
const cellTag = z.object({
  stage: z.string(),
  role: z.enum(['heading', 'setup', 'step', 'findings']),
  title: z.string()
});
export type CellTag = z.infer<typeof cellTag>;

const status = z.enum(['running', 'waiting', 'paused', 'stopped', 'failed', 'finished']);
export type RunStatus = z.infer<typeof status>;

const executionStatus = z.enum(['ok', 'error', 'interrupted', 'lost']);
export type ExecutionStatus = z.infer<typeof executionStatus>;

const stageEnd = { stage: z.string(), summary: z.string(), findings: z.array(finding) };

/** Every type of event, by kind. `docs/formats.md` describes them. */
const PAYLOADS = {
  user: {
    /** The first event. With no inputs, the goal is a request about the cells already there. */
    goal: {
      format: z.literal(TRACE_FORMAT),
      text: z.string(),
      inputs: z.array(z.string()),
      driver,
      hints
    },
    message: { text: z.string(), driver },
    answer: { key: z.string(), value: z.string() },
    /** Starts the pipeline again as a new revision. These hints replace the earlier ones. */
    correction: { hints },
    /** The agent is to work again from `stage`, if that is one of the pipeline's. */
    revised: {
      text: z.string(),
      driver,
      stage: z.string().optional(),
      hints: hints.optional(),
      handOff: z.string().optional()
    },
    /** A repair changes cells without the agent, so what it said of these stages no longer holds. */
    repaired: { text: z.string(), stages: z.array(z.string()) },
    /**
     * The run is again as it was after event `to`. With `undone`, the cells stay as they now are, and
     * only the executions of these are taken back.
     */
    rewound: { to: z.int().nonnegative(), undone: z.array(z.string()).optional() },
    resume: { driver },
    stop: {}
  },
  reasoning: {
    /** Everything before this event is replaced, for the model, by the briefing. `system` is a hash. */
    conversation: { model: modelRef, system: z.string(), briefing: z.string() },
    /** `raw` is the provider's message as received. */
    reply: {
      raw: z.unknown(),
      text: z.string(),
      thinking: z.string(),
      calls: z.array(toolCall),
      usage
    },
    /** Text put to the model in the user's turn. */
    prompt: { text: z.string() },
    /** Why the built-in analyst takes its next step. */
    thought: { text: z.string() },
    /** A chat message from the built-in analyst or from MUSE. */
    note: { text: z.string() }
  },
  tool: {
    call: { call: toolCall },
    result: {
      callId: z.string(),
      name: z.string(),
      text: z.string(),
      images: z.array(z.object({ mime: z.string(), blob })),
      isError: z.boolean()
    }
  },
  code: {
    'cell-written': {
      cellId: z.string(),
      cellType: z.enum(['code', 'markdown']),
      source: z.string(),
      tag: cellTag,
      /** The cell that it was placed after, or null at the top. */
      after: z.string().nullable(),
      /** The tool call that wrote it. */
      callId: z.string().optional()
    },
    'cell-deleted': { cellId: z.string() },
    /** The agent saw this version of a cell, and so may edit it. */
    'cell-read': { cellId: z.string(), hash: z.string() },
    /** Recorded before the kernel is asked. */
    'execution-started': {
      executionId: z.string(),
      cellId: z.string(),
      hash: z.string(),
      incarnation: z.string(),
      /** Run again only to rebuild the variables of a new kernel. */
      replay: z.boolean().optional(),
      callId: z.string().optional()
    },
    'execution-finished': {
      executionId: z.string(),
      cellId: z.string(),
      status: executionStatus,
      count: z.number().nullable(),
      error: z.string().optional(),
      outputs: blob.optional(),
      /** The same for outputs that differ in nothing but their execution count. */
      digest: z.string().optional(),
      measured: measurementSchema.optional().catch(undefined)
    }
  },
  signal: {
    status: { status, message: z.string().optional() },
    'stage-started': { stage: z.string(), title: z.string() },
    /** An attempt failed, and the stage gets its one retry. */
    'stage-retried': { stage: z.string(), reason: z.string() },
    /** `unneeded` is a stage that the goal has no use for, and that leaves no files. */
    'stage-completed': { ...stageEnd, unneeded: z.boolean().optional() },
    'stage-failed': stageEnd,
    /** This stage and the later ones are to be done again. */
    'stage-reopened': { stage: z.string(), reason: z.string() },
    question: { question },
    /** The name of the notebook that the run belongs to, from here on. */
    notebook: { name: z.string() }
  },
  artifact: {
    /** A version of a file in the run's folder. A null hash means that it was deleted. */
    file: {
      name: z.string(),
      hash: z.string().nullable(),
      size: z.number(),
      /** A report's Markdown, so that its claims can be checked without the kernel. */
      text: z.string().optional(),
      cellId: z.string().optional()
    },
    'notebook-copy': { name: z.string() },
    framing: { framing: framingSchema },
    metrics: { metrics: metricsSchema },
    /** `failure` says why the model's judgement is missing. */
    judgement: {
      stage: z.string(),
      digest: z.string(),
      model: modelRef,
      opinions: z.array(opinion),
      usage,
      failure: z.string().optional()
    },
    /** `digest` identifies the chunk's content, so that prose for other content is not shown. */
    prose: { stage: z.string(), digest: z.string(), model: modelRef, prose, usage }
  },
  inquiry: {
    /** The first event of a trace that holds questions and checks, and no run. */
    'checks-opened': { format: z.literal(TRACE_FORMAT) },
    ...INQUIRY_PAYLOADS
  },
  guarding: GUARDING_PAYLOADS,
  steering: STEERING_PAYLOADS
} as const;

type Payloads = typeof PAYLOADS;
export type EventKind = keyof Payloads;

type Fields<Shape> = keyof Shape extends never
  ? unknown
  : Shape extends z.ZodRawShape
    ? z.infer<z.ZodObject<Shape>>
    : never;

/** An event before the log numbers it. */
export type EventBody = {
  [K in EventKind]: {
    [T in keyof Payloads[K]]: { type: T } & Fields<Payloads[K][T]>;
  }[keyof Payloads[K]];
}[EventKind];

const envelope = z.object({
  seq: z.int().nonnegative(),
  /** Milliseconds since the epoch. */
  time: z.number(),
  run: z.string(),
  revision: z.int().nonnegative(),
  actor: z.enum(['user', 'agent', 'muse']),
  kind: z.enum(Object.keys(PAYLOADS) as EventKind[])
});

export type Actor = z.infer<typeof envelope>['actor'];
export type TraceEvent = z.infer<typeof envelope> & EventBody;
export type EventOf<T extends EventBody['type']> = Extract<TraceEvent, { type: T }>;

const TYPES = new Map(
  Object.entries(PAYLOADS).flatMap(([kind, types]) =>
    Object.entries<z.ZodRawShape>(types).map(
      ([type, shape]) =>
        [
          type,
          { kind: kind as EventKind, schema: envelope.extend({ ...shape, type: z.literal(type) }) }
        ] as const
    )
  )
);

export function kindOf(type: EventBody['type']): EventKind {
  return TYPES.get(type)!.kind;
}

/** The event in a parsed line of the trace, or undefined if it holds none. */
export function toEvent(value: unknown): TraceEvent | undefined {
  const type = (value as { type?: string } | null)?.type ?? '';
  return TYPES.get(type)?.schema.safeParse(value).data as TraceEvent | undefined;
}
