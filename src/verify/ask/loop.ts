import { NOT_RUN } from '../../agent/loop';
import { type Tool, type ToolResult, runTool } from '../../agent/tools/tool';
import type { Image, Model, Part, Reply, Turn } from '../../llm/model';
import { MuseError } from '../../trace/errors';
import { type Bench, Declined } from '../bench';

/** The most replies of a model for one question or plan, and the most tool calls run for each. */
export const MOST_TURNS = 10;
const MOST_CALLS = 6;

export type Speaker = Pick<Model, 'info' | 'reply'>;

export interface Errand<Context> {
  readonly system: string;
  readonly opening: readonly string[];
  readonly images?: readonly Image[];
  readonly tools: readonly Tool<unknown, Context>[];
  readonly context: Context;
  /** What the model is told when it has one turn left, or has ended a turn with nothing done. */
  readonly urge: string;
  /** Called with the text of the current reply so far. */
  onText?(text: string): void;
  /** Asked after each reply's calls have run. */
  isDone(reply: Reply): boolean;
}

/** Talks with a model whose tools change nothing. Its conversation is its own, and is not kept. */
export async function converse<Context>(
  bench: Bench,
  speaker: Speaker,
  errand: Errand<Context>
): Promise<void> {
  const { system, tools, context, urge } = errand;
  const { signal } = bench;
  const { name } = speaker.info;
  const text = (text: string): Part => ({ type: 'text', text });
  const refusal = (error: unknown): ToolResult => {
    if (signal.aborted || !(error instanceof MuseError || error instanceof Declined)) throw error;
    return { text: error.message, isError: true };
  };
  const images = (errand.images ?? []).map((image): Part => ({ type: 'image', ...image }));
  const turns: Turn[] = [{ role: 'user', parts: [...images, ...errand.opening.map(text)] }];

  for (let turn = 1; turn <= MOST_TURNS; turn++) {
    bench.show('Thinking');
    const reply = await speaker.reply(
      { system, tools, turns: [...turns] },
      { signal, onProgress: said => errand.onText?.(said.text) }
    );
    if (reply.stop === 'refusal')
      throw new MuseError(`${name} declined to answer. Reword it, or choose another model.`);
    if (reply.stop === 'overflow')
      throw new MuseError(`That is more than ${name} can take in. Ask about less at a time.`);
    const complaint = NOT_RUN[reply.stop];
    const parts: Part[] = [];
    for (const [index, call] of reply.calls.entries()) {
      const skip =
        complaint ??
        (index >= MOST_CALLS && `Not run: make at most ${MOST_CALLS} calls in a turn.`);
      const result = skip
        ? { text: skip, isError: true }
        : await runTool(tools, context, call).catch(refusal);
      parts.push({
        type: 'result',
        callId: call.id,
        name: call.name,
        images: [],
        isError: false,
        ...result
      });
    }
    if (reply.stop === 'end' && errand.isDone(reply)) return;
    if (turn === MOST_TURNS - 1) parts.push(text(`This is your last turn. ${urge}`));
    if (parts.length === 0) parts.push(text(complaint ?? urge));
    turns.push({ role: 'assistant', raw: reply.raw }, { role: 'user', parts });
  }
  errand.onText?.('');
  throw new MuseError(
    `${name} had not finished after ${MOST_TURNS} turns, and was stopped. Ask something narrower, or choose another model.`
  );
}
