import type Anthropic from '@anthropic-ai/sdk';
import { transformJSONSchema } from '@anthropic-ai/sdk/lib/transform-json-schema';
import type * as z from 'zod';
import { EMPTY_REPLY, jsonSchemaOf, resultsOf, textsOf, type Request } from './adapter';
import type { Image, Part, Turn } from './model';

export interface Abilities {
  readonly id: string;
  readonly maxTokens: number;
  /** Empty for a server that does not say. */
  readonly listed: Partial<Anthropic.ModelCapabilities>;
}

type Params = Anthropic.MessageCreateParamsStreaming;
type Block = Anthropic.ContentBlockParam;

const CACHED = { type: 'ephemeral' } as const;
const LEAST_THINKING = 1024;

export function toParams(request: Request, abilities: Abilities): Params {
  const { system, tools, turns, format } = request;
  const params: Params = {
    model: abilities.id,
    max_tokens: abilities.maxTokens,
    stream: true,
    tools: tools.length
      ? tools.map(({ name, description, input }) => ({
          name,
          description,
          input_schema: { ...jsonSchemaOf(input), type: 'object' }
        }))
      : undefined,
    // Marked apart from the turns, so that it stays cached when a conversation is compacted.
    system: system ? [{ ...text(system), cache_control: CACHED }] : undefined,
    messages: turns.map((turn, index) => ({
      role: turn.role,
      content:
        turn.role === 'user'
          ? userContent(turn.parts, turns[index - 1], abilities)
          : assistantContent(turn.raw)
    }))
  };
  return format
    ? withFormat(params, format, abilities)
    : { ...params, thinking: thinkingFor(abilities), cache_control: CACHED };
}

function thinkingFor({ listed, maxTokens }: Abilities): Params['thinking'] {
  const types = listed.thinking?.types;
  if (types?.adaptive.supported) return { type: 'adaptive', display: 'summarized' };
  const budget = Math.floor(maxTokens / 4);
  return types?.enabled.supported && budget >= LEAST_THINKING
    ? { type: 'enabled', budget_tokens: budget }
    : undefined;
}

/** Where it is unknown whether the server holds a model to a format, the model is told as well. */
function withFormat(params: Params, format: z.ZodType, { listed }: Abilities): Params {
  const schema = jsonSchemaOf(format);
  const enforced = listed.structured_outputs?.supported;
  const instruction = `Answer with JSON only, matching this JSON Schema: ${JSON.stringify(schema)}`;
  return {
    ...params,
    system: enforced
      ? params.system
      : [...((params.system ?? []) as Anthropic.TextBlockParam[]), text(instruction)],
    output_config: {
      effort: listed.effort?.low.supported ? 'low' : undefined,
      format:
        enforced === false
          ? undefined
          : { type: 'json_schema', schema: transformJSONSchema(schema) }
    }
  };
}

/** The blocks as received, less what a reply may end with but a request may not hold. */
function assistantContent(raw: unknown): Block[] {
  const blocks = (raw as { content: Block[] }).content.filter(
    block => block.type !== 'text' || block.text.trim()
  );
  const last = blocks.at(-1);
  // Thinking that was cut off has no signature.
  if (last?.type === 'thinking' && !last.signature) blocks.pop();
  const type = blocks.at(-1)?.type;
  return type === undefined || type === 'thinking' || type === 'redacted_thinking'
    ? [...blocks, text(EMPTY_REPLY)]
    : blocks;
}

function userContent(parts: readonly Part[], before: Turn | undefined, model: Abilities): Block[] {
  const calls = (before?.role === 'assistant' ? assistantContent(before.raw) : []).filter(
    block => block.type === 'tool_use'
  );
  const sees = model.listed.image_input?.supported;
  const results = resultsOf(parts);
  return [
    ...results.map((result): Block => ({
      type: 'tool_result',
      tool_use_id: calls[result.position]!.id,
      is_error: result.isError,
      content: [
        text(result.text.trim() ? result.text : '(no text)'),
        ...(result.isError ? [] : result.images).map(each =>
          sees === false ? leftOut() : image(each)
        )
      ]
    })),
    // An error result may hold only text, so its images follow the results. llama.cpp without
    // vision skips an image in a result, but fails on one here.
    ...results
      .flatMap(result => (result.isError ? result.images : []))
      .map<Block>(sees ? image : leftOut),
    ...parts.filter(part => part.type === 'image').map<Block>(sees ? image : leftOut),
    ...textsOf(parts).map(text)
  ];
}

function text(text: string): Anthropic.TextBlockParam {
  return { type: 'text', text };
}

function leftOut(): Anthropic.TextBlockParam {
  return text('(An image is left out, because you cannot be shown it.)');
}

function image({ mime, data }: Image): Anthropic.ImageBlockParam {
  const type = mime as Anthropic.Base64ImageSource['media_type'];
  return { type: 'image', source: { type: 'base64', media_type: type, data } };
}
