import type * as z from 'zod';
import { MuseError } from '../trace/errors';
import type { ModelRef, ProviderId, ToolCall, Usage } from '../trace/events';
import type { Setup } from './setup';

/** `data` is base64. */
export interface Image {
  readonly mime: string;
  readonly data: string;
}

export type Part =
  | { readonly type: 'text'; readonly text: string }
  | ({ readonly type: 'image' } & Image)
  | {
      readonly type: 'result';
      readonly callId: string;
      readonly name: string;
      readonly text: string;
      readonly images: readonly Image[];
      readonly isError: boolean;
    };

/** Turns alternate. In a user turn, the tool results come first. */
export type Turn =
  | { readonly role: 'user'; readonly parts: readonly Part[] }
  | { readonly role: 'assistant'; readonly raw: unknown };

export interface ToolSpec {
  readonly name: string;
  readonly description: string;
  readonly input: z.ZodType;
}

export interface Conversation {
  readonly system: string;
  readonly tools: readonly ToolSpec[];
  readonly turns: readonly Turn[];
}

export interface Reply {
  /** The provider's message as received, as JSON data. It is sent back unchanged. */
  readonly raw: unknown;
  readonly text: string;
  readonly thinking: string;
  /** Each must be answered, but may be run only if `stop` is `end`. */
  readonly calls: readonly ToolCall[];
  /** `length`: cut off at the output limit. `invalid`: the provider rejected its own tool call. */
  readonly stop: 'end' | 'pause' | 'length' | 'invalid' | 'refusal' | 'overflow';
  readonly usage: Usage;
}

export interface StreamOptions {
  readonly signal: AbortSignal;
  /** Called with all the text and thinking so far. A retry starts again from nothing. */
  onProgress?(progress: { text: string; thinking: string }): void;
}

/**
 * A request that failed for good, after any retries. After `overflow`, and after `history` (the
 * provider refuses an earlier turn's thinking or image), a new conversation may succeed.
 */
export class ModelError extends MuseError {
  constructor(
    readonly reason: 'key' | 'overflow' | 'history' | 'unavailable' | 'rejected' | 'malformed',
    message: string
  ) {
    super(message);
  }
}

export interface ModelInfo extends ModelRef {
  readonly name: string;
  /** The most input tokens, if the provider says. */
  readonly contextWindow?: number;
}

export interface Model {
  readonly info: ModelInfo;
  /** The next turn. Throws a ModelError, or the signal's reason once it is aborted. */
  reply(conversation: Conversation, options: StreamOptions): Promise<Reply>;
  /** One answer that satisfies a schema. */
  json<T>(
    request: { system: string; prompt: string; schema: z.ZodType<T> },
    signal: AbortSignal
  ): Promise<{ value: T; usage: Usage }>;
}

/** A provider that the server is set up for. */
export interface ProviderSetup {
  readonly provider: ProviderId;
  /** Where the server sends the requests, to tell the user. */
  readonly endpoint: string;
  /** Whether they go by way of the hub's service, which holds the organisation's key. */
  readonly hub?: boolean;
}

/** The server's key proxy. */
export interface Proxy {
  providers(): Promise<ProviderSetup[]>;
  readonly setup: Setup;
  baseUrl(provider: ProviderId): string;
  /** Authenticates to the Jupyter server, which adds the provider's key. */
  readonly fetch: typeof fetch;
}

export interface Catalog {
  providers(): Promise<ProviderSetup[]>;
  readonly setup: Setup;
  /** Has one of the provider's models answer a greeting, and gives it. Throws a ModelError. */
  test(provider: ProviderId, signal: AbortSignal): Promise<ModelInfo>;
  /** The models that can hold a conversation, newest first. Throws a ModelError. */
  list(provider: ProviderId): Promise<ModelInfo[]>;
  /**
   * The default for a role, or undefined if no provider is set up: the administrator's if it is
   * listed, or else Claude first for the agent and Gemini first for summaries.
   */
  preferred(role: 'agent' | 'summary'): Promise<ModelInfo | undefined>;
  /** Finds `id` or `provider/id` among the listed models. Throws a MuseError that lists them. */
  find(name: string): Promise<ModelInfo>;
  open(model: ModelRef): Promise<Model>;
}
