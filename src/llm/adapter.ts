import * as z from 'zod';
import { randomId } from '../trace/hash';
import type { ToolCall } from '../trace/events';
import type { Conversation, ModelInfo, Part, Reply, StreamOptions } from './model';

/** The way to the proxy for one attempt at a request. */
export interface Connection {
  readonly baseUrl: string;
  readonly fetch: typeof fetch;
  readonly signal: AbortSignal;
}

export interface Request extends Conversation {
  /** The reply is to be JSON of this shape. */
  readonly format?: z.ZodType;
}

/** A model that a provider lists, bound to the abilities that it is listed with. */
export interface Offer {
  readonly info: ModelInfo;
  /** How well it suits each role. The first number that differs decides, and higher is better. */
  readonly fit: Record<'agent' | 'summary', readonly number[]>;
  /** One attempt. Throws unless the stream reaches its end. */
  send(
    request: Request,
    connection: Connection,
    onProgress?: StreamOptions['onProgress']
  ): Promise<Reply>;
}

/** What each provider's module exports: the models that can hold a conversation, newest first. */
export type ListOffers = (connection: Connection) => Promise<Offer[]>;

/** The SDKs insist on a key. The proxy never forwards this one. */
export const NO_KEY = 'added-by-the-server';

/** Stands in the history for a reply with nothing in it, which both providers would reject. */
export const EMPTY_REPLY = '(no reply)';

export function jsonSchemaOf(schema: z.ZodType): Record<string, unknown> {
  const json = z.toJSONSchema(schema, {
    io: 'input',
    // Zod bounds every integer, which costs tokens and tells a model nothing.
    override: ({ jsonSchema }) => {
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    }
  });
  delete json.$schema;
  return json;
}

/**
 * A provider's ids may be missing or repeat, so each call gets its own. It ends in the call's
 * position, which leads back to the provider's id while the stored message stays as received.
 */
export function identify(calls: readonly Omit<ToolCall, 'id'>[]): ToolCall[] {
  const reply = randomId(8);
  return calls.map(({ name, input }, position) => ({
    id: `call_${reply}_${position}`,
    name,
    input
  }));
}

export type Result = Extract<Part, { type: 'result' }> & { readonly position: number };

/** A user turn's tool results, in the order of the calls that they answer. */
export function resultsOf(parts: readonly Part[]): Result[] {
  return parts
    .filter(part => part.type === 'result')
    .map(part => ({ ...part, position: Number(part.callId.split('_').at(-1)) }))
    .sort((a, b) => a.position - b.position);
}

/** A user turn's texts. Providers reject a blank one. */
export function textsOf(parts: readonly Part[]): string[] {
  return parts.flatMap(part => (part.type === 'text' && part.text.trim() ? [part.text] : []));
}
