import type { Helpers } from '../../agent/observation';
import type { RunStatus } from '../../trace/events';
import type { Peeked } from '../../trace/peek';
import type { Bench } from '../bench';
import type { Snapshot } from '../scratch';

/** What a question works with, beyond what a check does. */
export interface AskBench extends Bench {
  /** The last run's, as the panel shows it. */
  runStatus(): RunStatus | 'elsewhere' | 'paused' | undefined;
  peek(what: 'hash' | 'start' | 'image', path: string): Promise<Peeked>;
  /** The latest variables, or undefined if the kernel is busy and none were kept before that. */
  snapshot(): Promise<Snapshot | undefined>;
  /** The moment that a snapshot shows, in plain words. */
  moment(snapshot: Snapshot): string;
  /** Calls helpers in a snapshot. A call fails if there is none. */
  readonly kernel: Helpers['kernel'];
}
