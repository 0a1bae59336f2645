import type * as z from 'zod';
import type { Image, ToolSpec } from '../../llm/model';
import type { Desk } from '../desk';

export interface ToolResult {
  readonly text: string;
  readonly images?: readonly Image[];
  readonly isError?: boolean;
}

export interface Tool<Input = unknown> extends ToolSpec {
  readonly input: z.ZodType<Input>;
  /**
   * Throws a MuseError to refuse. After a reload it may be called again with the same `callId`,
   * and must then not repeat what it had done.
   */
  run(desk: Desk, input: Input, callId: string): Promise<ToolResult> | ToolResult;
}

export function tool<Input>(definition: Tool<Input>): Tool {
  return definition;
}
