import type Anthropic from '@anthropic-ai/sdk';
import { identify } from './adapter';
import { Failure } from './failure';
import type { Reply, StreamOptions } from './model';

const STOPS: Record<Anthropic.StopReason, Reply['stop']> = {
  end_turn: 'end',
  tool_use: 'end',
  stop_sequence: 'end',
  pause_turn: 'pause',
  max_tokens: 'length',
  schema_enforcement_failed: 'invalid',
  refusal: 'refusal',
  model_context_window_exceeded: 'overflow'
};

/**
 * Assembles a streamed message. The SDK's own helper completes a tool call's broken JSON, and
 * half a cell must never pass for a whole one.
 */
export async function readReply(
  events: AsyncIterable<Anthropic.RawMessageStreamEvent>,
  onProgress: StreamOptions['onProgress']
): Promise<Reply> {
  let message: Partial<Anthropic.Message> = {};
  const blocks = new Map<number, Anthropic.ContentBlock>();
  const inputs = new Map<Anthropic.ToolUseBlock, string>();
  const progress = { text: '', thinking: '' };
  const show = (kind: keyof typeof progress, more: string): void => {
    progress[kind] += more;
    onProgress?.({ ...progress });
  };

  for await (const event of events) {
    if (event.type === 'message_start') {
      message = event.message;
    } else if (event.type === 'message_delta') {
      const counted = Object.entries(event.usage ?? {}).filter(([, count]) => count !== null);
      const usage = { ...message.usage, ...Object.fromEntries(counted) } as Anthropic.Usage;
      message = { ...message, ...event.delta, usage };
    } else if (event.type === 'content_block_start') {
      const block = event.content_block;
      blocks.set(event.index, block);
      if ((block.type === 'text' || block.type === 'thinking') && progress[block.type]) {
        progress[block.type] += '\n\n';
      }
    } else if (event.type === 'content_block_delta') {
      const { delta } = event;
      const block = blocks.get(event.index);
      if (block?.type === 'text' && delta.type === 'text_delta') {
        block.text += delta.text;
        show('text', delta.text);
      } else if (block?.type === 'thinking' && delta.type === 'thinking_delta') {
        block.thinking += delta.thinking;
        show('thinking', delta.thinking);
      } else if (block?.type === 'thinking' && delta.type === 'signature_delta') {
        block.signature = delta.signature;
      } else if (block?.type === 'tool_use' && delta.type === 'input_json_delta') {
        inputs.set(block, (inputs.get(block) ?? '') + delta.partial_json);
      }
    }
  }
  if (!message.stop_reason) throw Failure.ofConnection();

  let stop = STOPS[message.stop_reason] ?? 'invalid';
  const content = [...blocks.values()];
  const calls = content.filter(block => block.type === 'tool_use');
  for (const call of calls) {
    const json = inputs.get(call);
    const input = json ? objectIn(json) : (call.input ?? {});
    if (!input && stop === 'end') stop = 'invalid';
    call.input = input ?? {};
  }
  const { usage } = message;
  return {
    raw: { ...message, content },
    ...progress,
    calls: identify(calls),
    stop,
    usage: {
      input: usage?.input_tokens ?? 0,
      output: usage?.output_tokens ?? 0,
      cacheRead: usage?.cache_read_input_tokens ?? 0,
      cacheWrite: usage?.cache_creation_input_tokens ?? 0
    }
  };
}

function objectIn(json: string): object | undefined {
  try {
    return json.trimStart().startsWith('{') ? JSON.parse(json) : undefined;
  } catch {
    return undefined;
  }
}
