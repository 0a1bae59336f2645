import type { TraceEvent, Usage } from './events';
import { STAGES } from './stages';
import type { ChatMessage, RunState, StageState } from './state';

type Mutable<T> = { -readonly [K in keyof T]: T[K] };
type MapKey = 'answers' | 'cells' | 'seen' | 'executions' | 'files' | 'reports';
type Writable<K extends MapKey> =
  RunState[K] extends ReadonlyMap<string, infer V> ? Map<string, V> : never;

/** A state being changed. Each collection is copied once, when first written, for a whole batch. */
export class Draft {
  readonly state: Mutable<RunState>;

  constructor(private readonly base: RunState) {
    this.state = { ...base };
  }

  map<K extends MapKey>(key: K): Writable<K> {
    if (this.state[key] === this.base[key]) {
      Object.assign(this.state, { [key]: new Map<string, unknown>(this.base[key]) });
    }
    return this.state[key] as unknown as Writable<K>;
  }

  say({ seq, time }: TraceEvent, from: ChatMessage['from'], text: string, question?: string): void {
    if (this.state.chat === this.base.chat) this.state.chat = [...this.base.chat];
    (this.state.chat as ChatMessage[]).push({
      seq,
      time,
      from,
      text,
      ...(question && { question })
    });
  }

  changeStages(change: (stage: StageState) => Partial<StageState> | false): void {
    this.state.stages = this.state.stages.map(stage => {
      const changes = change(stage);
      return changes ? { ...stage, ...changes } : stage;
    });
  }

  changeRunning(change: (stage: StageState) => Partial<StageState>): void {
    this.changeStages(stage => stage.status === 'running' && change(stage));
  }

  think(text: string): void {
    if (text.trim())
      this.changeRunning(({ reasoning }) => ({ reasoning: [...reasoning, { text }] }));
  }

  spend(more: Usage): void {
    const { usage } = this.state;
    this.state.usage = {
      input: usage.input + more.input,
      output: usage.output + more.output,
      cacheRead: usage.cacheRead + more.cacheRead,
      cacheWrite: usage.cacheWrite + more.cacheWrite
    };
  }

  setStatus(status: RunState['status'], statusMessage?: string): void {
    Object.assign(this.state, { status, statusMessage, question: undefined });
  }

  /** Marks a pipeline stage and the later ones as to be done again, and ends any follow-up. */
  reopen(first: string, time: number): void {
    const from = STAGES.findIndex(stage => stage.id === first);
    this.changeStages(({ id, status }) =>
      STAGES.findIndex(stage => stage.id === id) >= from
        ? { status: 'pending' }
        : status === 'running' && { status: 'done', endedAt: time }
    );
  }
}
