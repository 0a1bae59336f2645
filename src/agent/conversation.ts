import type { Image, Part, Turn } from '../llm/model';
import type { EventOf, ToolCall, TraceEvent } from '../trace/events';
import type { TraceLog } from '../trace/log';

/**
 * A conversation with a model, read from the trace. It only ever grows, since providers cache its
 * prefix and bind thinking to what came before it.
 */
export class Transcript {
  private readonly images = new Map<string, Promise<Image>>();

  constructor(private readonly log: TraceLog) {}

  /** The event that opened the conversation, unless work has gone on without it since. */
  opening(): EventOf<'conversation'> | undefined {
    const last = this.log.line.findLast(
      event =>
        ['conversation', 'correction', 'stage-reopened', 'repaired', 'thought'].includes(
          event.type
        ) ||
        (event.type === 'revised' && event.stage)
    );
    return last?.type === 'conversation' ? last : undefined;
  }

  private since(first?: TraceEvent): readonly TraceEvent[] {
    return first ? this.log.line.filter(({ seq }) => seq >= first.seq) : [];
  }

  private events(): readonly TraceEvent[] {
    return this.since(this.opening());
  }

  lastReply(): EventOf<'reply'> | undefined {
    return this.events().findLast(event => event.type === 'reply');
  }

  /** Whether the model spoke last, so that a new turn needs a prompt first. */
  endsWithReply(): boolean {
    const last = this.events().findLast(({ type }) => ['reply', 'result', 'prompt'].includes(type));
    return last?.type === 'reply';
  }

  /** The calls of the last reply that have no result yet. */
  openCalls(): ToolCall[] {
    const reply = this.lastReply();
    const later = this.since(reply);
    const answered = new Set(later.map(event => event.type === 'result' && event.callId));
    return reply?.calls.filter(call => !answered.has(call.id)) ?? [];
  }

  /** Whether a call of the last reply has failed. */
  hasFailedCall(): boolean {
    return this.since(this.lastReply()).some(event => event.type === 'result' && event.isError);
  }

  /** The start of each result that the model has not yet replied to. */
  unreadResults(): string {
    return this.since(this.lastReply())
      .flatMap(event =>
        event.type === 'result' ? `${event.name}: ${event.text.slice(0, 1500)}` : []
      )
      .join('\n');
  }

  async turns(): Promise<Turn[]> {
    const turns: Turn[] = [];
    let parts: Part[] = [];
    let called = new Set<string>();
    for (const event of this.events()) {
      if (event.type === 'conversation') parts.push({ type: 'text', text: event.briefing });
      if (event.type === 'prompt') parts.push({ type: 'text', text: event.text });
      if (event.type === 'result' && called.has(event.callId)) {
        const { callId, name, text, isError } = event;
        const images = await Promise.all(event.images.map(image => this.image(image)));
        parts.push({ type: 'result', callId, name, text, images, isError });
      }
      if (event.type === 'reply') {
        turns.push({ role: 'user', parts }, { role: 'assistant', raw: event.raw });
        parts = [];
        called = new Set(event.calls.map(call => call.id));
      }
    }
    return [...turns, { role: 'user', parts }];
  }

  private image({ mime, blob }: { mime: string; blob: string }): Promise<Image> {
    if (!this.images.has(blob)) {
      const stored = this.log.getBlob<Record<string, string>>(blob);
      this.images.set(
        blob,
        stored.then(bundle => ({ mime, data: bundle[mime]! }))
      );
    }
    return this.images.get(blob)!;
  }
}
