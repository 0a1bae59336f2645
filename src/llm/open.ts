import type * as z from 'zod';
import type { Offer, Request } from './adapter';
import { ModelError, type Model, type Reply, type StreamOptions } from './model';
import { withRetries, type Route } from './retry';

export function openModel(offer: Offer, route: Route): Model {
  const send = (request: Request, options: StreamOptions): Promise<Reply> => {
    let shown = false;
    return withRetries(route, options.signal, connection => {
      if (shown) options.onProgress?.({ text: '', thinking: '' });
      return offer.send(request, connection, progress => {
        shown = true;
        options.onProgress?.(progress);
      });
    });
  };
  return {
    info: offer.info,
    reply: send,
    async json({ system, prompt, schema }, signal) {
      const turns = [{ role: 'user', parts: [{ type: 'text', text: prompt }] }] as const;
      const reply = await send({ system, tools: [], turns, format: schema }, { signal });
      return { value: valueOf(reply, schema, offer.info.name), usage: reply.usage };
    }
  };
}

function valueOf<T>({ stop, text }: Reply, schema: z.ZodType<T>, name: string): T {
  const next = 'Try again, or choose another model.';
  if (stop === 'refusal') throw new ModelError('rejected', `${name} declined to answer. ${next}`);
  if (stop === 'length' || stop === 'overflow') {
    throw new ModelError(
      stop === 'length' ? 'malformed' : 'overflow',
      `${name} ran out of room before its answer was complete. ${next}`
    );
  }
  const result = stop === 'end' ? schema.safeParse(jsonIn(text)) : undefined;
  if (result?.success) return result.data;
  throw new ModelError('malformed', `${name} did not answer in the form that MUSE needs. ${next}`);
}

/** A model that is not held to the format tends to put a sentence or a code fence around it. */
function jsonIn(text: string): unknown {
  for (const candidate of [text, /\{.*\}/s.exec(text)?.[0], /\[.*\]/s.exec(text)?.[0]]) {
    try {
      return JSON.parse(candidate ?? '');
    } catch {
      continue;
    }
  }
  return undefined;
}
