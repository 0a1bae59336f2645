import type { Content, GenerateContentParameters, Part as GeminiPart } from '@google/genai';
import { EMPTY_REPLY, jsonSchemaOf, resultsOf, textsOf, type Request } from './adapter';
import type { Image, Part, Turn } from './model';

interface Abilities {
  readonly id: string;
  readonly thinks: boolean;
  /** Older models take an image only beside a function's response. */
  readonly imagesInResults: boolean;
}

/** Gemini caches a repeated prefix by itself, so nothing is marked. */
export function toParams(
  { system, tools, turns, format }: Request,
  { id, thinks, imagesInResults }: Abilities,
  abortSignal: AbortSignal
): GenerateContentParameters {
  const functionDeclarations = tools.map(({ name, description, input }) => ({
    name,
    description,
    parametersJsonSchema: jsonSchemaOf(input)
  }));
  return {
    model: id,
    contents: turns.map((turn, index) =>
      turn.role === 'user'
        ? { role: 'user', parts: userParts(turn.parts, turns[index - 1], imagesInResults) }
        : { role: 'model', parts: modelParts(turn.raw) }
    ),
    config: {
      abortSignal,
      store: false,
      automaticFunctionCalling: { disable: true },
      systemInstruction: system || undefined,
      tools: tools.length ? [{ functionDeclarations }] : undefined,
      ...(format
        ? { responseMimeType: 'application/json', responseJsonSchema: jsonSchemaOf(format) }
        : { thinkingConfig: thinks ? { includeThoughts: true } : undefined })
    }
  };
}

function modelParts(raw: unknown): GeminiPart[] {
  const { parts = [] } = raw as Content;
  const answered = parts.some(part => part.functionCall || (part.text && !part.thought));
  return answered ? parts : [...parts, { text: EMPTY_REPLY }];
}

function userParts(
  parts: readonly Part[],
  before: Turn | undefined,
  imagesInResults: boolean
): GeminiPart[] {
  const calls = (before?.role === 'assistant' ? modelParts(before.raw) : []).flatMap(
    part => part.functionCall ?? []
  );
  const results = resultsOf(parts);
  return [
    ...results.map(({ position, text, images, isError }) => ({
      functionResponse: {
        id: calls[position]!.id,
        name: calls[position]!.name,
        response: isError ? { error: text } : { output: text },
        parts: imagesInResults && images.length ? images.map(inline) : undefined
      }
    })),
    ...(imagesInResults ? [] : results.flatMap(result => result.images.map(inline))),
    ...parts.filter(part => part.type === 'image').map(inline),
    ...textsOf(parts).map(text => ({ text }))
  ];
}

function inline({ mime, data }: Image): Pick<GeminiPart, 'inlineData'> {
  return { inlineData: { mimeType: mime, data } };
}
