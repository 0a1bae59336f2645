import { MuseError, Outage } from '../trace/errors';
import type { ToolCall } from '../trace/events';
import { HelperError } from '../workspace/kernel';
import type { Desk } from './desk';
import { Interrupted } from './execution';
import { ASKING_TOOLS } from './tools/asking';
import { PIPELINE_TOOLS } from './tools/pipeline';
import { READING_TOOLS } from './tools/reading';
import { REVISING_TOOLS } from './tools/revising';
import { SCORING_TOOLS } from './tools/scoring';
import { type Tool, type ToolResult, runTool } from './tools/tool';
import { WRITING_TOOLS } from './tools/writing';

export const TOOLS: readonly Tool[] = [
  ...WRITING_TOOLS,
  ...SCORING_TOOLS,
  ...READING_TOOLS,
  ...PIPELINE_TOOLS,
  ...ASKING_TOOLS,
  ...REVISING_TOOLS
];

export function recordResult(desk: Desk, call: ToolCall, result: ToolResult): void {
  const { text, isError = false } = result;
  const images = (result.images ?? []).map(({ mime, data }) => ({
    mime,
    blob: desk.log.putBlob({ [mime]: data })
  }));
  desk.record('muse', { type: 'result', callId: call.id, name: call.name, text, images, isError });
}

/**
 * Every tool call of every agent passes here. A refusal is a result for the agent to act on. What
 * the agent cannot mend (a stop, a question, an outage) is thrown, and leaves the
 * call open for the resumed run to finish.
 */
export async function callTool(desk: Desk, call: ToolCall): Promise<ToolResult> {
  // A call that has had effects must be found again, so what asked for it is stored first. A new
  // cell needs no more than that, since all that went before is stored with the intent to run it.
  if (call.name !== 'add_cell' || desk.log.isUnstored('reply')) await desk.log.flush();
  desk.signal.throwIfAborted();
  desk.record('agent', { type: 'call', call });
  desk.show({ doing: 'tool', subject: call.name });
  const result = await runTool(TOOLS, desk, call).catch((error: unknown): ToolResult => {
    const mendable =
      error instanceof MuseError && !(error instanceof Outage || error instanceof Interrupted);
    if (!mendable || desk.signal.aborted) throw error;
    const cause = error instanceof HelperError ? `${error.ename}: ` : '';
    return { text: cause + error.message, isError: true };
  });
  recordResult(desk, call, result);
  return result;
}
