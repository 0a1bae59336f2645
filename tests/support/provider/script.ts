import { createHash } from 'node:crypto';
import * as z from 'zod';

export type Provider = 'anthropic' | 'gemini';

export interface Picture {
  mime: string;
  data: string;
}

/** A turn, whichever API carried it. Only a user's has results, and only an assistant's calls. */
export interface ScriptTurn {
  role: 'user' | 'assistant';
  text: string;
  calls: { name: string; input: any }[];
  results: { name: string; text: string; images: Picture[]; isError: boolean }[];
  /** Those that are not inside a result. */
  images: Picture[];
}

export interface ScriptRequest {
  provider: Provider;
  model: string;
  system: string;
  turns: ScriptTurn[];
  tools: { name: string; description: string; schema: any }[];
  /** Present if the reply is to be JSON. */
  schema?: any;
}

export interface ScriptReply {
  thinking?: string;
  text?: string;
  calls?: { name: string; input: unknown }[];
  json?: unknown;
  /** Claude's text comes in so many pieces, each after a pause. */
  trickle?: { pieces: number; pauseMs: number };
  /** `length` also cuts off the last call or thought. Any other word is sent as the reason. */
  stop?: 'end' | 'pause' | 'length' | 'invalid' | 'refusal' | 'overflow' | (string & {});
}

export type Fault =
  /** An HTTP error. With `retryAfter: 0`, MUSE retries at once. */
  | { fault: 'status'; status: number; message?: string; retryAfter?: number; details?: unknown }
  /** The provider's own error for a prompt that is too long. */
  | { fault: 'overflow' }
  /** After some text, the stream reports an error, ends, sends broken JSON, loses its socket, or stays open. */
  | { fault: 'error' | 'cut' | 'garbled' | 'reset' | 'silent' };

export type Script = (request: ScriptRequest) => ScriptReply | Fault | Promise<ScriptReply | Fault>;

export interface Tokens {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** A request that keeps the rules, and the means to answer it. */
export interface Accepted {
  request: ScriptRequest;
  /** The prompt in the order in which it is cached, and the lengths at which it may be. */
  prompt: { pieces: unknown[]; marks: number[] };
  /** Server-sent events. The last ones say that the reply is complete. */
  events(reply: ScriptReply, tokens: Tokens): { content: string[]; ending: string[] };
}

/** One provider's API. */
export interface Dialect {
  keyOf(headers: Record<string, any>): string | undefined;
  badKey(key: string): HttpError;
  overflow: HttpError;
  errorBody(error: HttpError): unknown;
  errorEvent: string;
  list(query: URLSearchParams): unknown;
  /** Throws an HttpError if the request breaks a rule. */
  accept(url: URL, headers: Record<string, any>, body: unknown): Accepted;
}

export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly details?: unknown
  ) {
    super(message);
  }
}

export function rule(kept: unknown, message: string, status = 400): asserts kept {
  if (!kept) throw new HttpError(status, message);
}

export function parse<T>(schema: z.ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body);
  rule(result.success, result.error ? z.prettifyError(result.error) : '');
  return result.data;
}

export const jsonSchema = z.record(z.string(), z.any()).refine(schema => {
  try {
    return Boolean(z.fromJSONSchema(schema));
  } catch {
    return false;
  }
}, 'JSON schema is invalid');

export const toolSchema = jsonSchema.refine(schema => schema.type === 'object', 'Not an object');

export function checkTurnsAndTools({ turns, tools }: ScriptRequest) {
  turns.forEach((turn, index) =>
    rule(turn.role === (index % 2 ? 'assistant' : 'user'), `Turn ${index}: roles must alternate`)
  );
  rule(new Set(tools.map(tool => tool.name)).size === tools.length, 'Tool names must be unique');
}

/** Cache marks may move, so they are no part of what is signed or cached. */
export function digest(...values: unknown[]) {
  const json = JSON.stringify(values, (key, value) =>
    key === 'cache_control' ? undefined : value
  );
  return createHash('sha256').update(json).digest('base64');
}

/** A text in a few pieces, as a stream delivers it. */
export function pieces(text: string, count = 3) {
  const characters = [...text];
  const size = Math.ceil(characters.length / count);
  return Array.from({ length: count }, (_, n) =>
    characters.slice(n * size, (n + 1) * size).join('')
  ).filter(Boolean);
}

export function textOf(reply: ScriptReply) {
  return reply.json === undefined ? (reply.text ?? '') : JSON.stringify(reply.json);
}
