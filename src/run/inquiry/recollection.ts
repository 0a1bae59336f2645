import { clip } from '../../summary/content';
import { withAddresses } from '../../verify/ask/citations';
import type { Earlier } from '../../verify/ask/briefing';
import { outputText } from '../../workspace/outputs';
import type { Exchange } from '../inquiry-view';

/** What a model is told of an exchange that has ended, so that it can answer a follow-up. */
export function recollect(exchange: Exchange): Earlier[] {
  if (exchange.kind === 'question') {
    const { text, anchors, cells, status } = exchange;
    if (status !== 'done') return [];
    const scratchCells = cells
      .filter(({ status }) => status === 'ok')
      .slice(-2)
      .map(({ code, outputs }) => ({
        code: clip(code, 600),
        shown: clip(outputText(outputs), 800)
      }));
    return [
      {
        anchors,
        said: {
          question: clip(text, 1000),
          answer: clip(withAddresses(exchange), 2500),
          scratchCells
        }
      }
    ];
  }
  const { anchor, chosen, outcomes } = exchange;
  const results = outcomes
    .slice(0, 12)
    .map(({ claim, verdict, claimed, recomputed, summary, doubts, stale, cellIds }) => ({
      claim,
      cellIds,
      verdict,
      claimed,
      recomputed,
      summary,
      doubts: doubts.map(({ text }) => text),
      outOfDate: stale
    }));
  return results.length > 0
    ? [{ anchors: anchor ? [anchor] : [], said: { check: chosen?.title, results } }]
    : [];
}
