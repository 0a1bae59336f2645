import * as z from 'zod';
import { GEMINI_MODELS } from './models';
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

const record = z.record(z.string(), z.unknown());
const id = z.string().optional();
const thoughtSignature = z.string().optional();
const image = z.strictObject({
  inlineData: z.strictObject({
    mimeType: z.enum(['image/png', 'image/jpeg', 'image/webp']),
    data: z.base64()
  })
});
const text = z
  .strictObject({ text: z.string(), thought: z.boolean().optional(), thoughtSignature })
  .refine(part => part.text || part.thoughtSignature, 'A text part must not be empty');
const call = z.strictObject({
  functionCall: z.strictObject({ id, name: z.string(), args: record }),
  thoughtSignature
});
const result = z.strictObject({
  functionResponse: z.strictObject({
    id,
    name: z.string(),
    response: record,
    parts: z.array(image).optional()
  })
});
const content = (role: string, parts: z.ZodType[]) =>
  z.strictObject({ role: z.literal(role), parts: z.array(z.union(parts)).min(1) });
const declaration = z.strictObject({
  name: z.string().regex(/^[a-zA-Z_][\w.:-]{0,127}$/),
  description: z.string(),
  parametersJsonSchema: toolSchema
});

const BODY: z.ZodType<any> = z.strictObject({
  contents: z
    .array(
      z.discriminatedUnion('role', [
        content('user', [text, image, result]),
        content('model', [text, call])
      ])
    )
    .min(1),
  systemInstruction: content('user', [text]).optional(),
  tools: z.array(z.strictObject({ functionDeclarations: z.array(declaration).min(1) })).optional(),
  // The API takes `true` as well, but MUSE promises that nothing is stored.
  store: z.literal(false),
  generationConfig: z.strictObject({
    thinkingConfig: z.strictObject({ includeThoughts: z.boolean() }).optional(),
    responseMimeType: z.literal('application/json').optional(),
    responseJsonSchema: jsonSchema.optional()
  })
});

const STATUSES: Record<number, string> = {
  400: 'INVALID_ARGUMENT',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  503: 'UNAVAILABLE'
};

const STOPS: Record<string, string> = {
  end: 'STOP',
  pause: 'STOP',
  length: 'MAX_TOKENS',
  overflow: 'MAX_TOKENS',
  invalid: 'MALFORMED_FUNCTION_CALL',
  refusal: 'SAFETY'
};

const all = (content: any, field: string): any[] =>
  (content?.parts ?? []).flatMap((part: any) => part[field] ?? []);
const textIn = (content: any) =>
  (content?.parts ?? []).flatMap((part: any) => (part.thought ? [] : part.text || [])).join('\n');
const imagesIn = (content: any) =>
  all(content, 'inlineData').map(({ mimeType, data }) => ({ mime: mimeType, data }));
const event = (data: object) => `data: ${JSON.stringify(data)}\r\n\r\n`;
const errorBody = ({ status, message, details }: HttpError) => ({
  error: { code: status, message, status: STATUSES[status] ?? 'INTERNAL', details }
});

type Model = (typeof GEMINI_MODELS)[number];

/** Binds a reply to the model and to everything before it. */
const sign = (model: Model, body: any, index: number) =>
  digest(model.name, body.systemInstruction, body.tools, body.contents.slice(0, index));

function checkContent(model: Model, body: any, index: number) {
  const content = body.contents[index];
  const at = `contents[${index}]`;
  if (content.role === 'user') {
    const labels = (parts: any[]) => String(parts.map(part => `${part.id} ${part.name}`));
    const results = all(content, 'functionResponse');
    rule(
      labels(results) === labels(all(body.contents[index - 1], 'functionCall')),
      `${at}: the function responses must match the function calls of the turn before, in order`
    );
    rule(
      model.thinking || results.every(result => !result.parts),
      'Multimodal function responses are not supported for this model'
    );
    return;
  }
  for (const signature of all(content, 'thoughtSignature')) {
    rule(signature === sign(model, body, index), `${at}: Corrupted thought signature`);
  }
  const first = content.parts.find((part: any) => part.functionCall);
  rule(
    !first || !model.thinking || first.thoughtSignature,
    `${at}: Function call is missing a thought_signature in functionCall parts`
  );
}

/** A model that thinks is a recent one: it signs its replies and gives its calls ids. */
function events(model: Model, body: any, reply: ScriptReply, tokens: Tokens) {
  const { stop = 'end', thinking = '' } = reply;
  const index = body.contents.length;
  const signed = model.thinking ? { thoughtSignature: sign(model, body, index) } : {};
  // A call arrives whole or not at all.
  const calls = (reply.calls ?? []).slice(0, stop === 'length' ? -1 : undefined);
  const thoughts = body.generationConfig.thinkingConfig?.includeThoughts ? thinking : '';
  const parts = [
    ...pieces(thoughts).map(text => ({ text, thought: true })),
    ...pieces(textOf(reply)).map(text => ({ text })),
    ...calls.map(({ name, input }, position) => ({
      functionCall: { id: model.thinking ? `f${index}-${position}` : undefined, name, args: input },
      ...(position === 0 && signed)
    }))
  ];
  const chunk = (part: object, finishReason?: string) => ({
    candidates: [{ content: { role: 'model', parts: [part] }, finishReason, index: 0 }]
  });
  const usageMetadata = {
    promptTokenCount: tokens.input + tokens.cacheWrite + tokens.cacheRead,
    cachedContentTokenCount: tokens.cacheRead || undefined,
    candidatesTokenCount: tokens.output - 1,
    thoughtsTokenCount: 1
  };
  const last =
    stop === 'refusal' && parts.length === 0
      ? { promptFeedback: { blockReason: 'PROHIBITED_CONTENT' } }
      : chunk({ text: '', ...(calls.length === 0 && signed) }, STOPS[stop] ?? stop);
  return {
    content: parts.map(part => event(chunk(part))),
    ending: [event({ ...last, usageMetadata })]
  };
}

export const gemini: Dialect = {
  keyOf: headers => headers['x-goog-api-key'],
  badKey: key => new HttpError(400, `API key not valid: ${key}`, [{ reason: 'API_KEY_INVALID' }]),
  overflow: new HttpError(
    400,
    'The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).'
  ),
  errorBody,
  errorEvent: event(errorBody(new HttpError(503, 'The model is overloaded.'))),

  list(query) {
    const start = Number(query.get('pageToken'));
    const nextPageToken = start + 5 < GEMINI_MODELS.length ? String(start + 5) : undefined;
    return { models: GEMINI_MODELS.slice(start, start + 5), nextPageToken };
  },

  accept(url, _headers, body: any) {
    const model = GEMINI_MODELS.find(
      each => url.pathname + url.search === `/v1/${each.name}:streamGenerateContent?alt=sse`
    );
    rule(model, `${url.pathname} is not found`, 404);
    parse(BODY, body);
    const { contents, generationConfig: config } = body;
    rule(model.thinking || !config.thinkingConfig, 'Thinking is not supported by this model');
    rule(!config.responseJsonSchema || config.responseMimeType, 'responseMimeType is required');
    contents.forEach((_: unknown, index: number) => checkContent(model, body, index));
    rule(contents.at(-1).role === 'user', 'The request must end with a user turn');
    const request: ScriptRequest = {
      provider: 'gemini',
      model: model.name.replace('models/', ''),
      system: textIn(body.systemInstruction),
      turns: contents.map(toTurn),
      tools: all({ parts: body.tools }, 'functionDeclarations').map(
        ({ parametersJsonSchema, ...tool }) => ({ ...tool, schema: parametersJsonSchema })
      ),
      schema: config.responseJsonSchema
    };
    checkTurnsAndTools(request);
    const prompt = [[model.name, body.tools, body.systemInstruction], ...contents];
    return {
      request,
      prompt: { pieces: prompt, marks: [1, prompt.length] },
      events: (reply, tokens) => events(model, body, reply, tokens)
    };
  }
};

function toTurn(content: any): ScriptTurn {
  return {
    role: content.role === 'model' ? 'assistant' : 'user',
    text: textIn(content),
    calls: all(content, 'functionCall').map(({ name, args }) => ({ name, input: args })),
    results: all(content, 'functionResponse').map(result => ({
      name: result.name,
      text: result.response.error ?? result.response.output,
      images: imagesIn(result),
      isError: 'error' in result.response
    })),
    images: imagesIn(content)
  };
}
