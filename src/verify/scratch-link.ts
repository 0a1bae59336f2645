import { MuseError } from '../trace/errors';
import { randomId } from '../trace/hash';
import { untilAborted } from '../workspace/abort';
import type { Kernel } from '../workspace/kernel';
import type { OutputMessage } from '../workspace/outputs';
import { ASIDE, SNAPSHOTS } from './scratch-helpers';
import type { Ending } from './scratch-wording';

/** What the keeper, the process that owns a kernel's snapshots, sends in answer to a request. */
export type KeeperEvent =
  | { readonly type: 'begin'; readonly index: number }
  | { readonly type: 'output'; readonly output: OutputMessage }
  | { readonly type: 'cell'; readonly result: Ending }
  | { readonly type: 'end'; readonly result: unknown }
  | { readonly type: 'failed'; readonly gone?: boolean; readonly message?: string }
  /** From the server: `absent` says that it finds no keeper, and `waiting` keeps the line open. */
  | { readonly type: 'absent' | 'waiting' };

/** The two ways to one notebook's kernel. */
export interface ScratchLink {
  readonly kernel: Kernel;
  /** Resolves once a snapshot is queued. */
  mark(): Promise<void>;
  /** As the kernel last said, which may be out of date. */
  seemsIdle(): Promise<boolean>;
  /** See `Scratchpad`. */
  lull(): Promise<object | undefined>;
  /** Through the server or the kernel's control channel, which answer while the kernel is busy. */
  relay(request: object, signal: AbortSignal): AsyncIterable<KeeperEvent>;
}

export interface KeeperRequest {
  readonly kind: 'list' | 'expect' | 'run' | 'rebuild' | 'release';
  readonly [field: string]: unknown;
}

const GONE =
  'That copy of your data is gone, because the kernel restarted or memory ran short. Try again.';

export class Keeper {
  constructor(private readonly link: ScratchLink) {}

  /** Aborting stops the wait, and never interrupts the kernel. */
  call<T>(name: string, args: object, signal: AbortSignal, helper = SNAPSHOTS): Promise<T> {
    signal.throwIfAborted();
    return untilAborted(this.link.kernel.call<T>(helper, name, args), signal);
  }

  /** The request's result, or undefined if the server finds no keeper. */
  direct<T>(
    request: KeeperRequest,
    signal: AbortSignal,
    onEvent?: (event: KeeperEvent) => void
  ): Promise<T | undefined> {
    return follow<T>(this.link.relay(request, signal), onEvent);
  }

  /** Goes through the kernel if need be, which starts the keeper or reaches one on another machine. */
  async ask<T>(
    request: KeeperRequest,
    signal: AbortSignal,
    onEvent?: (event: KeeperEvent) => void
  ): Promise<T> {
    const result = await this.direct<T>(request, signal, onEvent);
    if (result) return result;
    await this.call('start', {}, signal);
    const send = <R>(name: string, args: object, until: AbortSignal): Promise<R> =>
      this.call(name, args, until, ASIDE);
    const answer =
      (await this.direct<T>(request, signal, onEvent)) ??
      (await follow<T>(throughKernel(send, request, signal), onEvent));
    if (!answer) throw new MuseError(GONE);
    return answer;
  }
}

/** Passes a request to the keeper by calls of `aside.py`, where the server cannot reach it. */
export async function* throughKernel(
  send: <T>(name: string, args: object, signal: AbortSignal) => Promise<T | undefined>,
  request: object,
  signal: AbortSignal
): AsyncIterable<KeeperEvent> {
  const call = randomId(8);
  try {
    if (!(await send('open_call', { call, request: JSON.stringify(request) }, signal))) {
      return yield { type: 'absent' };
    }
    for (let events; (events = await send<KeeperEvent[]>('read_call', { call }, signal));)
      yield* events;
  } finally {
    if (signal.aborted) send('close_call', { call }, new AbortController().signal).catch(() => {});
  }
}

async function follow<T>(
  events: AsyncIterable<KeeperEvent>,
  onEvent?: (event: KeeperEvent) => void
): Promise<T | undefined> {
  for await (const event of events) {
    if (event.type === 'end') return event.result as T;
    if (event.type === 'absent') return undefined;
    if (event.type === 'failed') {
      throw new MuseError(event.gone ? GONE : `The check could not be run (${event.message}).`);
    }
    onEvent?.(event);
  }
  throw new MuseError(GONE);
}
