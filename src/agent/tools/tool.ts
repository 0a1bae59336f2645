import * as z from 'zod';
import type { Image, ToolSpec } from '../../llm/model';
import { MuseError } from '../../trace/errors';
import type { ToolCall } from '../../trace/events';
import type { Desk } from '../desk';

export interface ToolResult {
  readonly text: string;
  readonly images?: readonly Image[];
  readonly isError?: boolean;
}

export interface Tool<Input = unknown, Context = Desk> extends ToolSpec {
  readonly input: z.ZodType<Input>;
  /**
   * Throws a MuseError to refuse. After a reload it may be called again with the same `callId`,
   * and must then not repeat what it had done.
   */
  run(context: Context, input: Input, callId: string): Promise<ToolResult> | ToolResult;
}

export function tool<Input, Context = Desk>(
  definition: Tool<Input, Context>
): Tool<unknown, Context> {
  return definition;
}

/** Runs a call with one of these tools. Throws a MuseError if there is none, or the input is wrong. */
export async function runTool<Context>(
  tools: readonly Tool<unknown, Context>[],
  context: Context,
  call: ToolCall
): Promise<ToolResult> {
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) throw new MuseError(`There is no tool "${call.name}".`);
  const input = tool.input.safeParse(call.input);
  if (!input.success) throw new MuseError(`Invalid input:\n${z.prettifyError(input.error)}`);
  return tool.run(context, input.data, call.id);
}
