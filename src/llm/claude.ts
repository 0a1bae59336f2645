import Anthropic from '@anthropic-ai/sdk';
import { NO_KEY, type Connection, type ListOffers, type Offer } from './adapter';
import { readReply } from './claude-reply';
import { toParams, type Abilities } from './claude-request';
import { Failure } from './failure';

/** A local server lists little more than an id. llama.cpp adds the size of its context. */
type Listed = Partial<Anthropic.ModelInfo> & { id: string; meta?: { n_ctx?: number } };

/** The lines that suit each role, the best last. Any other line is used only if chosen. */
const LINES = { agent: ['opus', 'sonnet'], summary: ['sonnet', 'haiku'] };

/** A local server lists all that it has, and only the name says what a model is for. */
const NOT_FOR_CHAT = /embed|rerank|whisper|tts|diffusion/i;

/** Ample for thinking and a long cell, and it bounds what a runaway reply costs. */
const MOST_OUTPUT = 32_000;
const UNLISTED_OUTPUT = 8192;

function clientFor({ baseUrl, fetch }: Connection): Anthropic {
  return new Anthropic({
    apiKey: NO_KEY,
    baseURL: baseUrl,
    fetch,
    dangerouslyAllowBrowser: true,
    maxRetries: 0,
    streamIdleTimeout: null,
    openTelemetry: false,
    logLevel: 'off'
  });
}

export const listOffers: ListOffers = async connection => {
  const listed: Listed[] = [];
  const pages = clientFor(connection).models.list({ limit: 1000 }, { signal: connection.signal });
  for await (const model of pages) listed.push(model);
  return listed
    .filter(model => model.lifecycle !== 'retired' && !NOT_FOR_CHAT.test(model.id))
    .map(toOffer);
};

function toOffer(model: Listed): Offer {
  const contextWindow = model.max_input_tokens || model.meta?.n_ctx || undefined;
  const abilities: Abilities = {
    id: model.id,
    maxTokens: model.max_tokens
      ? Math.min(model.max_tokens, MOST_OUTPUT)
      : Math.min(UNLISTED_OUTPUT, Math.floor((contextWindow ?? Infinity) / 4)),
    listed: model.capabilities ?? {}
  };
  const fit = (lines: string[]): number[] => [
    Number(model.lifecycle !== 'deprecated'),
    lines.indexOf(model.line ?? '')
  ];
  return {
    info: {
      provider: 'anthropic',
      id: model.id,
      name: model.display_name || model.id,
      contextWindow
    },
    fit: { agent: fit(LINES.agent), summary: fit(LINES.summary) },
    async send(request, connection, onProgress) {
      const params = toParams(request, abilities);
      const { signal } = connection;
      const events = await clientFor(connection).messages.create(params, { signal });
      try {
        return await readReply(events, onProgress);
      } catch (error) {
        throw error instanceof Anthropic.APIError && error.error
          ? Failure.ofProvider(error.error)
          : error;
      }
    }
  };
}
