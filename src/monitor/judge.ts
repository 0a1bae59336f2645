import * as z from 'zod';
import type { Model } from '../llm/model';
import type { Card } from '../summary/card';
import { cellsOf, clip, ownSource } from '../summary/content';
import { numberCheck } from '../summary/numbers';
import type { Hints, Opinion, Usage } from '../trace/events';
import type { Measurement } from '../trace/measurement';
import { type Cell, sourceHash } from '../workspace/notebook';
import { outputText } from '../workspace/outputs';
import { measuredForJudge } from './judge-measured';
import { JUDGED_RULES, JUDGE_SYSTEM } from './judge-prompt';
import type { Warning } from './warning';

/** Characters of the chunk, and of the code before it, in one request. */
const BUDGET = { chunk: 30_000, earlier: 10_000 };
const MOST_CELLS = 60;
const MOST_OPINIONS = 4;
/** A shorter quote would be found in any chunk. */
const SHORTEST_QUOTE = 4;

const answerSchema = z.object({
  faults: z.array(
    z.object({
      rule: z.string(),
      cellId: z.string(),
      quote: z.string(),
      message: z.string(),
      repairs: z.array(z.string())
    })
  )
});

export interface Chunk {
  readonly card: Card;
  /** The whole notebook. */
  readonly cells: readonly Cell[];
  /** Empty for a notebook that a person wrote. */
  readonly goal: string;
  readonly hints?: Hints;
  /** The instructions that the agent had for this stage. */
  readonly skill?: string;
  /** The stage's report. */
  readonly report?: string;
  readonly measured: (cell: Cell) => Measurement | undefined;
  /** What the rules have found. */
  readonly known: readonly Warning[];
}

const squeeze = (text: string): string => text.replace(/\s+/g, ' ').trim();

function reasoningOf({ steps, reasoning }: Card): string[] {
  return [...steps.flatMap(step => step.reasoning), ...reasoning];
}

function recordOf({ card, cells, goal, hints, skill, report, measured, known }: Chunk): string {
  const own = cellsOf(card, cells).slice(-MOST_CELLS);
  const share = BUDGET.chunk / own.length;
  const earlier = cells.slice(0, cells.indexOf(own[0]!)).filter(cell => cell.type === 'code');
  return JSON.stringify({
    goal: clip(goal, 2000) || undefined,
    settledByUser: hints,
    instructions: skill,
    earlierCode: clip(earlier.map(ownSource).join('\n\n'), BUDGET.earlier),
    stage: card.title.text,
    cells: own.map(cell => ({
      id: cell.id,
      type: cell.type,
      title: cell.muse?.role === 'step' ? cell.muse.title : undefined,
      source: clip(ownSource(cell), share * 0.6),
      output: clip(outputText(cell.outputs), share * 0.4) || undefined,
      measured: measuredForJudge(measured(cell))
    })),
    reasoning: clip(reasoningOf(card).join('\n'), BUDGET.earlier) || undefined,
    report: report && clip(report, BUDGET.earlier),
    alreadyFound: known
      .filter(({ cellId }) => card.cellIds.includes(cellId))
      .map(({ rule, message }) => `${rule}: ${message}`)
  });
}

/** The line of the source on which the quote starts, or 0 if it is not there. */
function lineOf(source: string, quote: string): number {
  const words = quote.split(' ').map(word => word.replace(/[^\w]/g, '\\$&'));
  const at = source.search(new RegExp(words.join('\\s+')));
  return at < 0 ? 0 : source.slice(0, at).split('\n').length;
}

/** Asks a model about one chunk, and keeps the faults that the chunk bears out. */
export async function judgeChunk(
  model: Model,
  chunk: Chunk,
  signal: AbortSignal
): Promise<{ opinions: Opinion[]; usage: Usage }> {
  const prompt = recordOf(chunk);
  const { value, usage } = await model.json(
    { system: JUDGE_SYSTEM, prompt, schema: answerSchema },
    signal
  );
  const own = cellsOf(chunk.card, chunk.cells);
  const supported = numberCheck(prompt.replaceAll('\\n', '\n'));
  const opinions = value.faults.flatMap(({ rule, cellId, message, repairs, ...fault }) => {
    const quote = squeeze(fault.quote);
    if (quote.length < SHORTEST_QUOTE || quote.length > 400 || !supported(message)) return [];
    const named = own.find(cell => cell.id === cellId);
    // Where the quote really is counts for more than the cell that the model named.
    const cell = [named, ...own].find(cell => cell && lineOf(cell.source, quote)) ?? named;
    if (!cell || !JUDGED_RULES.some(({ id }) => id === rule)) return [];
    const line = lineOf(cell.source, quote);
    const elsewhere = [
      outputText(cell.outputs),
      cell.muse?.title ?? '',
      chunk.report ?? '',
      ...reasoningOf(chunk.card)
    ];
    if (!line && !elsewhere.some(text => squeeze(text).includes(quote))) return [];
    return {
      rule,
      cellId: cell.id,
      hash: sourceHash(cell),
      line: line || 1,
      quote,
      message: squeeze(message).slice(0, 400),
      repairs: repairs.slice(0, 3).map(repair => squeeze(repair).slice(0, 240))
    };
  });
  return { opinions: opinions.slice(0, MOST_OPINIONS), usage };
}
