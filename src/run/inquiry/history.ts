import type { TraceLog } from '../../trace/log';
import { inertOutputs } from '../../workspace/inert';
import type { Output } from '../../workspace/notebook';
import { joinOutput } from '../../workspace/outputs';
import { inertAnswer } from '../../verify/ask/citations';
import type { Exchange } from '../inquiry-view';
import { type InquiryEvent, isInquiry } from './archive';

/** An exchange after one more of its events. One whose end is never recorded was cut off. */
function apply(
  before: Exchange | undefined,
  event: InquiryEvent,
  outputs: readonly Output[],
  foreign: boolean
): Exchange | undefined {
  if (event.type === 'asked' || event.type === 'check-started') {
    const common = {
      id: event.exchange,
      time: event.began,
      text: event.text,
      status: 'stopped',
      cells: []
    } as const;
    if (event.type === 'asked') {
      return { ...common, kind: 'question', anchors: event.anchors, answer: '', citations: [] };
    }
    const { anchor, plans, chosen } = event;
    return { ...common, kind: 'verification', anchor, plans, chosen, outcomes: [] };
  }
  if (!before) return undefined;
  switch (event.type) {
    case 'scratch': {
      const { title, code, status, reason, moment, isolation } = event;
      const cell = { title, code, status, reason, moment, isolation, outputs };
      return { ...before, cells: [...before.cells, cell] };
    }
    case 'answered': {
      const { answer, citations, answeredBy, handOver } = event;
      if (before.kind !== 'question') return before;
      return { ...before, answer: inertAnswer(answer), citations, answeredBy, handOver };
    }
    case 'checked':
      if (before.kind !== 'verification') return before;
      return {
        ...before,
        outcomes: event.outcomes.map(outcome => ({
          ...outcome,
          stale: foreign,
          ...(foreign && { foreign })
        }))
      };
    case 'exchange-ended':
      return { ...before, status: event.status, message: event.message, tokens: event.tokens };
  }
}

/** A trace may have come from anywhere, so what it holds is made inert again. */
async function outputsIn(log: TraceLog, blob: string): Promise<Output[]> {
  try {
    return inertOutputs((await log.getBlob<unknown[]>(blob)).map(joinOutput));
  } catch {
    return [{ output_type: 'stream', name: 'stderr', text: 'This output is no longer stored.' }];
  }
}

/** The exchanges of earlier pages and other tabs, as the traces have them. */
export class History {
  readonly exchanges = new Map<string, Exchange>();
  private readonly read = new WeakMap<TraceLog, number>();

  isBehind(logs: readonly TraceLog[]): boolean {
    return logs.some(log => log.events.slice(this.read.get(log)).some(isInquiry));
  }

  /** Takes in the new events, other than those of this page's own exchanges. One call at a time. */
  async catchUp(logs: readonly TraceLog[], isOwn: (id: string) => boolean): Promise<void> {
    for (const log of logs) {
      const events = log.events
        .slice(this.read.get(log))
        .filter(isInquiry)
        .filter(event => !isOwn(event.exchange));
      this.read.set(log, log.events.length);
      const outputs = await Promise.all(
        events.map(event => (event.type === 'scratch' ? outputsIn(log, event.outputs) : []))
      );
      events.forEach((event, index) => {
        const foreign = event.seq < (log.foreign?.lines ?? 0);
        const after = apply(this.exchanges.get(event.exchange), event, outputs[index]!, foreign);
        if (after) this.exchanges.set(event.exchange, after);
      });
    }
  }
}
