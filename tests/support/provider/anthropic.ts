import * as z from 'zod';
import { CLAUDE_MODELS, LOCAL_MODELS } from './models';
import {
  checkTurnsAndTools,
  digest,
  HttpError,
  jsonSchema,
  parse,
  pieces,
  rule,
  textOf,
  toolSchema,
  type Dialect,
  type ScriptReply,
  type ScriptRequest,
  type ScriptTurn,
  type Tokens
} from './script';

const cache_control = z.strictObject({ type: z.literal('ephemeral') }).optional();
const block = (type: string, shape: z.ZodRawShape) =>
  z.strictObject({ type: z.literal(type), cache_control, ...shape });
const text = block('text', { text: z.string().regex(/\S/, 'Text blocks must be non-empty') });
const image = block('image', {
  source: z.strictObject({
    type: z.literal('base64'),
    media_type: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']),
    data: z.base64()
  })
});
const result = block('tool_result', {
  tool_use_id: z.string(),
  is_error: z.boolean().optional(),
  content: z.array(z.discriminatedUnion('type', [text, image]))
});
const call = block('tool_use', {
  id: z.string().regex(/^[\w-]+$/),
  name: z.string(),
  input: z.record(z.string(), z.unknown()),
  caller: z.unknown().optional()
});
const thought = block('thinking', { thinking: z.string(), signature: z.string() });
const message = (role: string, blocks: any) =>
  z.strictObject({
    role: z.literal(role),
    content: z.array(z.discriminatedUnion('type', blocks)).min(1)
  });

const BODY: z.ZodType<any> = z.strictObject({
  model: z.string(),
  max_tokens: z.int().positive(),
  stream: z.literal(true),
  cache_control,
  system: z.array(text).optional(),
  tools: z
    .array(
      z.strictObject({
        name: z.string().regex(/^[\w-]{1,64}$/),
        description: z.string(),
        input_schema: toolSchema.refine(
          schema => !(schema.anyOf ?? schema.oneOf ?? schema.allOf),
          'input_schema does not support oneOf, allOf, or anyOf at the top level'
        )
      })
    )
    .optional(),
  messages: z
    .array(
      z.discriminatedUnion('role', [
        message('user', [text, image, result]),
        message('assistant', [text, thought, call])
      ])
    )
    .min(1),
  thinking: z
    .union([
      z.strictObject({ type: z.literal('adaptive'), display: z.literal('summarized').optional() }),
      z.strictObject({ type: z.literal('enabled'), budget_tokens: z.int().min(1024) })
    ])
    .optional(),
  output_config: z
    .strictObject({
      effort: z.enum(['low', 'medium', 'high']).optional(),
      format: z.strictObject({ type: z.literal('json_schema'), schema: jsonSchema }).optional()
    })
    .optional()
});

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error'
};

const STOPS: Record<string, string> = {
  pause: 'pause_turn',
  length: 'max_tokens',
  invalid: 'schema_enforcement_failed',
  overflow: 'model_context_window_exceeded'
};

const all = (message: any, type: string): any[] =>
  (message?.content ?? []).filter((block: any) => block.type === type);
const textIn = (message: any) =>
  all(message, 'text')
    .map(block => block.text)
    .join('\n');
const imagesIn = (message: any) =>
  all(message, 'image').map(({ source }) => ({ mime: source.media_type, data: source.data }));
const event = (type: string, data: object = {}) =>
  `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;
const errorBody = ({ status, message, details }: HttpError) => ({
  type: 'error',
  error: { type: ERROR_TYPES[status] ?? 'api_error', message, details }
});

/** Binds thinking to the model and to everything before its message. */
const sign = (body: any, index: number, thinking: string) =>
  digest(body.model, body.system, body.tools, body.messages.slice(0, index), thinking);

/** A `local` server lists no abilities, signs nothing, counts little and reuses call ids. */
export function anthropic(local: boolean): Dialect {
  /** Call id to the signature of the thinking that led to it. */
  const issued = new Map<string, string | undefined>();
  /** The histories whose reply was paused, and so may be sent back as the last message. */
  const paused = new Set<string>();

  function checkAbilities(body: any) {
    const model: any = (local ? LOCAL_MODELS : CLAUDE_MODELS).find(each => each.id === body.model);
    rule(model && model.lifecycle !== 'retired', `model: ${body.model}`, 404);
    if (local) return;
    const { thinking, output_config: output } = body;
    const able = model.capabilities;
    rule(body.max_tokens <= model.max_tokens, 'max_tokens is above the maximum for this model');
    rule(!thinking || able.thinking.types[thinking.type].supported, 'thinking.type is unsupported');
    rule(
      (thinking?.budget_tokens ?? 0) < body.max_tokens,
      'budget_tokens must be below max_tokens'
    );
    rule(!output?.effort || able.effort.supported, 'This model does not support effort');
    rule(!output?.format || able.structured_outputs.supported, 'format is unsupported');
    rule(
      !/"(minimum|maximum|minLength|maxLength|maxItems)":-?\d/.test(JSON.stringify(output ?? {})),
      'output_config.format.schema: numeric constraints are not supported'
    );
    rule(
      able.image_input.supported || !JSON.stringify(body).includes('"type":"image"'),
      'This model does not support image input'
    );
  }

  function checkMessage(body: any, index: number) {
    const [before, message] = [body.messages[index - 1], body.messages[index]];
    const at = `messages.${index}`;
    if (message.role === 'user') {
      const asked = all(before, 'tool_use').map(block => block.id);
      const results = all(message, 'tool_result');
      rule(
        String(results.map(block => block.tool_use_id).sort()) === String(asked.sort()),
        `${at}: each tool_use must have one tool_result in the next message, and no other may`
      );
      rule(
        results.every((block, position) => message.content[position] === block),
        `${at}: tool_result blocks must come first`
      );
      rule(
        results.every(block => !block.is_error || imagesIn(block).length === 0),
        `${at}: all content must be type text if is_error is true`
      );
      return;
    }
    rule(message.content.at(-1).type !== 'thinking', `${at}: the final block cannot be thinking`);
    if (local) return;
    for (const { thinking, signature } of all(message, 'thinking')) {
      rule(signature === sign(body, index, thinking), `${at}: Invalid signature in thinking block`);
    }
    for (const { id } of all(message, 'tool_use')) {
      rule(issued.has(id), `${at}: tool_use id ${id} was never issued`);
      rule(message.content[0].signature === issued.get(id), `${at}: must start with its thinking`);
    }
  }

  function events(body: any, reply: ScriptReply, tokens: Tokens) {
    const { calls = [], stop = 'end', thinking = '' } = reply;
    const text = textOf(reply);
    const blocks: [start: object, deltas: object[]][] = [];
    if (stop === 'pause') paused.add(digest(body.messages));
    const cutOff = stop === 'length';
    const signature = body.thinking && sign(body, body.messages.length, thinking);
    if (body.thinking || (local && thinking)) {
      const deltas: object[] = pieces(thinking).map(thinking => ({
        type: 'thinking_delta',
        thinking
      }));
      const finished = !cutOff || text || calls.length > 0;
      if (signature && finished) deltas.push({ type: 'signature_delta', signature });
      blocks.push([{ type: 'thinking', thinking: '', signature: '' }, deltas]);
    }
    if (text) {
      blocks.push([
        { type: 'text', text: '' },
        pieces(text, reply.trickle?.pieces).map(text => ({ type: 'text_delta', text }))
      ]);
    }
    calls.forEach(({ name, input }, position) => {
      const id = local ? `call_${position}` : `toolu_${issued.size}`;
      issued.set(id, signature);
      // A string stands for the JSON that the model wrote, which may be broken.
      const json = pieces(typeof input === 'string' ? input : JSON.stringify(input));
      if (cutOff && position === calls.length - 1) json.pop();
      const deltas = json.map(partial_json => ({ type: 'input_json_delta', partial_json }));
      blocks.push([{ type: 'tool_use', id, name, input: {} }, deltas]);
    });
    const usage = local
      ? undefined
      : {
          input_tokens: tokens.input,
          cache_read_input_tokens: tokens.cacheRead,
          cache_creation_input_tokens: tokens.cacheWrite,
          output_tokens: 1
        };
    const message = { id: 'msg_1', type: 'message', role: 'assistant', model: body.model };
    const natural = calls.length ? 'tool_use' : 'end_turn';
    return {
      content: [
        event('message_start', { message: { ...message, content: [], stop_reason: null, usage } }),
        event('ping'),
        ...blocks.flatMap(([content_block, deltas], index) => [
          event('content_block_start', { index, content_block }),
          ...deltas.map(delta => event('content_block_delta', { index, delta })),
          event('content_block_stop', { index })
        ])
      ],
      ending: [
        event('message_delta', {
          delta: { stop_reason: stop === 'end' ? natural : (STOPS[stop] ?? stop) },
          usage: { input_tokens: null, output_tokens: tokens.output }
        }),
        event('message_stop')
      ]
    };
  }

  return {
    keyOf: headers => headers['x-api-key'] ?? headers.authorization?.replace(/^Bearer /, ''),
    badKey: key => new HttpError(401, `Invalid API key: ${key}`),
    overflow: new HttpError(400, 'prompt is too long: 215023 tokens > 200000 maximum'),
    errorBody,
    errorEvent: event('error', errorBody(new HttpError(529, 'Overloaded'))),

    list(query) {
      if (local) return { object: 'list', data: LOCAL_MODELS };
      const start = CLAUDE_MODELS.findIndex(model => model.id === query.get('after_id')) + 1;
      const data = CLAUDE_MODELS.slice(start, start + 3);
      const has_more = start + 3 < CLAUDE_MODELS.length;
      return { data, has_more, first_id: data[0].id, last_id: data.at(-1)!.id };
    },

    accept(url, headers, body: any) {
      rule(url.pathname + url.search === '/v1/messages', 'Not found', 404);
      rule(/^\d{4}-\d\d-\d\d$/.test(headers['anthropic-version']), 'anthropic-version is required');
      parse(BODY, body);
      checkAbilities(body);
      const { messages, system = [], tools = [] } = body;
      messages.forEach((_: unknown, index: number) => checkMessage(body, index));
      const last = messages.at(-1);
      rule(
        all(last, 'tool_use').length === 0,
        'tool_use ids were found without tool_result blocks'
      );
      rule(
        last.role === 'user' || paused.has(digest(messages.slice(0, -1))),
        'This model does not support assistant message prefill'
      );
      const request: ScriptRequest = {
        provider: 'anthropic',
        model: body.model,
        system: textIn({ content: system }),
        turns: messages.map((message: any, index: number) => toTurn(message, messages[index - 1])),
        tools: tools.map(({ input_schema, ...tool }: any) => ({ ...tool, schema: input_schema })),
        schema: body.output_config?.format?.schema
      };
      checkTurnsAndTools(request);
      const prompt = [[body.model, tools], ...system, ...messages];
      const marks = prompt.flatMap((piece, index) => (piece.cache_control ? [index + 1] : []));
      if (body.cache_control) marks.push(prompt.length);
      return {
        request,
        prompt: { pieces: prompt, marks },
        events: (reply, tokens) => events(body, reply, tokens)
      };
    }
  };
}

function toTurn(message: any, before: any): ScriptTurn {
  return {
    role: message.role,
    text: textIn(message),
    calls: all(message, 'tool_use').map(({ name, input }) => ({ name, input })),
    results: all(message, 'tool_result').map(result => ({
      name: all(before, 'tool_use').find(call => call.id === result.tool_use_id).name,
      text: textIn(result),
      images: imagesIn(result),
      isError: result.is_error ?? false
    })),
    images: imagesIn(message)
  };
}
