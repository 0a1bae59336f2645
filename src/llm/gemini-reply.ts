import type { FinishReason, GenerateContentResponse, Part } from '@google/genai';
import { identify } from './adapter';
import { Failure } from './failure';
import type { Reply, StreamOptions } from './model';

const STOPS: Record<FinishReason, Reply['stop']> = {
  STOP: 'end',
  MAX_TOKENS: 'length',
  // The SDK continues such a reply by itself if it can.
  CONTINUATION: 'length',
  MALFORMED_FUNCTION_CALL: 'invalid',
  MALFORMED_RESPONSE: 'invalid',
  UNEXPECTED_TOOL_CALL: 'invalid',
  TOO_MANY_TOOL_CALLS: 'invalid',
  MISSING_THOUGHT_SIGNATURE: 'invalid',
  FINISH_REASON_UNSPECIFIED: 'invalid',
  OTHER: 'invalid',
  NO_IMAGE: 'invalid',
  IMAGE_OTHER: 'invalid',
  SAFETY: 'refusal',
  RECITATION: 'refusal',
  LANGUAGE: 'refusal',
  BLOCKLIST: 'refusal',
  PROHIBITED_CONTENT: 'refusal',
  SPII: 'refusal',
  IMAGE_SAFETY: 'refusal',
  IMAGE_PROHIBITED_CONTENT: 'refusal',
  IMAGE_RECITATION: 'refusal',
  ESCALATION: 'refusal',
  PUP_LIMITED_DISABLED: 'refusal',
  MODEL_ARMOR: 'refusal'
};

export async function readReply(
  chunks: AsyncIterable<GenerateContentResponse>,
  onProgress: StreamOptions['onProgress']
): Promise<Reply> {
  const parts: Part[] = [];
  const progress = { text: '', thinking: '' };
  let stop: Reply['stop'] | undefined;
  let usage: GenerateContentResponse['usageMetadata'];

  for await (const chunk of chunks) {
    const { content, finishReason } = chunk.candidates?.[0] ?? {};
    for (const part of content?.parts ?? []) {
      append(parts, part);
      if (!part.text) continue;
      progress[part.thought ? 'thinking' : 'text'] += part.text;
      onProgress?.({ ...progress });
    }
    stop = finishReason ? (STOPS[finishReason] ?? 'invalid') : stop;
    if (chunk.promptFeedback?.blockReason) stop = 'refusal';
    usage = chunk.usageMetadata ?? usage;
  }
  // The SDK ends a stream that was cut short like any other.
  if (!stop) throw Failure.ofConnection();

  const calls = parts.flatMap(part => part.functionCall ?? []);
  const cacheRead = usage?.cachedContentTokenCount ?? 0;
  return {
    raw: { role: 'model', parts },
    ...progress,
    calls: identify(calls.map(({ name = '', args = {} }) => ({ name, input: args }))),
    stop,
    usage: {
      input: (usage?.promptTokenCount ?? 0) - cacheRead,
      output: (usage?.candidatesTokenCount ?? 0) + (usage?.thoughtsTokenCount ?? 0),
      cacheRead,
      cacheWrite: 0
    }
  };
}

/** Joins the pieces of a streamed text. A signed part stays as it came, even if it is empty. */
function append(parts: Part[], part: Part): void {
  const isPlain = (each?: Part): boolean => each?.text !== undefined && !each.thoughtSignature;
  const last = parts.at(-1);
  if (isPlain(part) && isPlain(last) && last!.thought === part.thought) last!.text! += part.text;
  else if (!isPlain(part) || part.text) parts.push({ ...part });
}
