import { KernelMessage, type Kernel as Services } from '@jupyterlab/services';
import masking from '../../python_kernel_helpers/masking.py';
import runtime from '../../python_kernel_helpers/runtime.py';
import { literal } from '../agent/python';
import { Outage } from '../trace/errors';
import { hashText } from '../trace/hash';
import { HISTORY } from '../verify/scratch-helpers';
import { untilAborted } from '../workspace/abort';
import {
  ABANDONED,
  type ExecuteOptions,
  type Execution,
  type Helper,
  HelperError,
  KernelLost,
  type Kernel
} from '../workspace/kernel';
import { OutputCollector } from '../workspace/outputs';
import { paced } from './paced';

export type KernelSource = () => Promise<Services.IKernelConnection | null>;

type Request = KernelMessage.IExecuteRequestMsg['content'];
type Reply = KernelMessage.IExecuteReplyMsg['content'];
/** Empty if the kernel does not have the helper yet. */
type HelperReply = { value?: unknown; ename?: string; message?: string };
type Evaluated = { data?: { 'text/plain': string }; ename?: string; evalue?: string };

interface Batch {
  readonly expressions: Record<string, string>;
  readonly signal?: AbortSignal;
  readonly done: Promise<Reply | undefined>;
}

const PACKAGE = literal(`_muse_${hashText(runtime + masking).slice(0, 8)}`);
const MODULES = '__import__("sys").modules';
const INSTALL =
  `(lambda package: __import__("builtins").exec(${literal(runtime)}, package.__dict__))` +
  `(${MODULES}.setdefault(${PACKAGE}, __import__("types").ModuleType(${PACKAGE})))`;
const MASKING: Helper = { name: 'masking', source: masking };

/** A kernel ignores an interrupt that comes just before a cell starts, and some code swallows one. */
const INTERRUPTS = { count: 5, everyMs: 1000 };

const LATE_OUTPUTS_MS = 10_000;

const versions = new Map<string, string>();
function identify({ name, source }: Helper): string {
  if (!versions.has(source)) versions.set(source, hashText(source));
  return `${literal(name)}, ${literal(versions.get(source)!)}`;
}

function loading(helper: Helper): string[] {
  const load = `${MODULES}[${PACKAGE}].load(${identify(helper)}, ${literal(helper.source)})`;
  return [...(helper.imports ?? []).flatMap(loading), load];
}

function calling(helper: Helper, name: string, args: object): string {
  return `${MODULES}[${PACKAGE}].call(${identify(helper)}, ${literal(name)}, ${literal(JSON.stringify(args))})`;
}

function afterLoading(helper: Helper, call: string): string {
  const install = `${PACKAGE} in ${MODULES} or ${INSTALL}`;
  return `(${[install, ...loading(MASKING), ...loading(helper), call].join(', ')})[-1]`;
}

function ifInstalled(call: string): string {
  return `${call} if ${PACKAGE} in ${MODULES} else {}`;
}

const queued = new WeakMap<Services.IKernelConnection, Set<Helper>>();

/** The helpers that `callFirst` has sent since the last restart that this page heard of. */
function sentTo(kernel: Services.IKernelConnection): Set<Helper> {
  if (!queued.has(kernel)) {
    queued.set(kernel, new Set());
    kernel.statusChanged.connect((_, status) => {
      if (['restarting', 'autorestarting', 'dead'].includes(status)) queued.get(kernel)!.clear();
    });
  }
  return queued.get(kernel)!;
}

/** Queues a call at once, ahead of any request made after this returns, and ignores its result. */
export function callFirst(kernel: Services.IKernelConnection, helper: Helper, name: string): void {
  const sent = sentTo(kernel);
  const call = calling(helper, name, {});
  const isSent = sent.has(helper);
  const reply = isSent ? ifInstalled(call) : afterLoading(helper, call);
  sent.add(helper);
  const request = { code: '', silent: true, stop_on_error: false, user_expressions: { reply } };
  const future = kernel.requestExecute(request);
  future.done.catch(() => undefined);
  future.onReply = ({ content }) => {
    // The kernel lacks the helper if it dropped the first call, or another page restarted it.
    if (!isSent || resultOf(content, 'reply').data?.['text/plain'] !== '{}') return;
    sent.delete(helper);
    callFirst(kernel, helper, name);
  };
}

/** Like `callFirst` with the helper's `attach`, but only once between restarts. */
export function attachFirst(kernel: Services.IKernelConnection, helper: Helper): void {
  if (!sentTo(kernel).has(helper)) callFirst(kernel, helper, 'attach');
}

/** An expression's value or error, or else what kept the request from getting that far. */
function resultOf(reply: Reply | undefined, key: string | number): Evaluated {
  return ((reply?.status === 'ok' ? reply.user_expressions[key] : reply) ?? {}) as Evaluated;
}

/** The notebook's kernel, over the Jupyter protocol. It follows a change of kernel. */
export class JupyterKernel implements Kernel {
  /** The request that is about to be sent. */
  private batch?: Batch;

  constructor(private readonly source: KernelSource) {}

  async ready(): Promise<void> {
    const kernel = await this.connection();
    // A kernel says nothing of itself to a new page until its running cell has ended.
    if ((await kernel.spec.catch(() => undefined))?.language === 'python') return;
    const { language_info: language } = await kernel.info;
    if (language.name !== 'python') {
      throw new KernelLost(
        `MUSE writes Python, but this notebook's kernel runs ${language.name}. ` +
          'Choose a Python kernel under Kernel > Change Kernel, then try again.'
      );
    }
  }

  async execute(source: string, options: ExecuteOptions): Promise<Execution> {
    const { cellId, signal, onOutputs, afterwards } = options;
    const collector = new OutputCollector();
    const showing = paced(() => onOutputs(collector.outputs));
    const request = { code: source, user_expressions: {} };
    const replied = this.request(request, { cellId }, signal, message => {
      const content = message.content as Record<string, unknown>;
      if (collector.add({ type: message.header.msg_type, content })) showing.ask();
    });
    if (afterwards) {
      const expressions = request.user_expressions;
      // The kernel evaluates nothing after a cell that fails.
      const done = replied.then(reply =>
        reply?.status === 'ok' ? reply : this.requestValues(expressions, signal)
      );
      done.catch(() => undefined);
      this.batch = { expressions, signal, done };
      afterwards();
      this.batch = undefined;
    }
    const reply = await replied.finally(showing.finish);
    const interrupted = !reply || (reply.status === 'error' && reply.ename === 'KeyboardInterrupt');
    return {
      status: interrupted ? 'interrupted' : reply.status === 'ok' ? 'ok' : 'error',
      count: reply?.execution_count ?? null,
      outputs: collector.outputs
    };
  }

  async call<T>(helper: Helper, name: string, args = {}, signal?: AbortSignal): Promise<T> {
    const attempt = calling(helper, name, args);
    let reply = await this.evaluate(ifInstalled(attempt), signal);
    if (!('value' in reply || reply.ename)) {
      reply = await this.evaluate(afterLoading(helper, attempt), signal);
    }
    if (reply.ename) throw new HelperError(reply.ename, reply.message ?? '');
    return reply.value as T;
  }

  /** An expression leaves no trace in the kernel's history, names or execution count. */
  private async evaluate(expression: string, signal?: AbortSignal): Promise<HelperReply> {
    signal?.throwIfAborted();
    const { expressions, done } = this.batchFor(signal);
    const key = Object.keys(expressions).length;
    expressions[key] = expression;
    const result = resultOf(await (signal ? untilAborted(done, signal) : done), key);
    if (result.data) return JSON.parse(result.data['text/plain']) as HelperReply;
    if (result.ename === 'KeyboardInterrupt') throw new KernelLost('The kernel was interrupted.');
    throw new KernelLost(
      `MUSE needs an IPython kernel on Python 3.9 or newer, and this one could not run its code ` +
        `(${result.ename}: ${result.evalue}). Choose another under Kernel > Change Kernel.`
    );
  }

  /** Calls that are made together share a request, which costs more than most of them do. */
  private batchFor(signal?: AbortSignal): Batch {
    if (this.batch && this.batch.signal === signal) return this.batch;
    // This comes before the request has its connection.
    queueMicrotask(() => (this.batch = undefined));
    const expressions = {};
    const done = this.requestValues(expressions, signal);
    return (this.batch = { expressions, signal, done });
  }

  private requestValues(expressions: Batch['expressions'], signal?: AbortSignal): Batch['done'] {
    return this.request({ code: '', silent: true, user_expressions: expressions }, {}, signal);
  }

  /**
   * Sends a request. Aborting interrupts the kernel only while it works on this request, never
   * during a person's cell. Resolves with nothing if the kernel will not be interrupted.
   */
  private async request(
    content: Request,
    metadata: Record<string, string>,
    signal?: AbortSignal,
    onMessage?: (message: KernelMessage.IIOPubMessage) => void
  ): Promise<Reply | undefined> {
    // A later call must not pass this request.
    this.batch = undefined;
    const kernel = await this.connection();
    signal?.throwIfAborted();
    if (!content.silent) attachFirst(kernel, HISTORY);
    const options = { allow_stdin: false, stop_on_error: false, store_history: !content.silent };
    const future = kernel.requestExecute({ ...options, ...content }, true, metadata);
    let running = false;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let lateOutputs: typeof timer;
    let giveUp: (nothing?: undefined) => void;
    const interrupt = (left = INTERRUPTS.count): void => {
      if (!running || !signal?.aborted) return;
      if (left === 0 || signal.reason === ABANDONED) return giveUp();
      kernel.interrupt().catch(() => giveUp());
      timer = setTimeout(interrupt, INTERRUPTS.everyMs, left - 1);
    };
    const onAbort = (): void => interrupt();
    signal?.addEventListener('abort', onAbort);
    future.onIOPub = message => {
      if (!KernelMessage.isStatusMsg(message)) return onMessage?.(message);
      running = message.content.execution_state === 'busy';
      interrupt();
    };
    // Messages that were on their way when the connection dropped are gone, and a reply may be one.
    let sent = kernel.connectionStatus === 'connected' && !kernel.status.endsWith('restarting');
    let fail: (error: Error) => void;
    const onConnection = (_: unknown, status: Services.ConnectionStatus): void => {
      if (status === 'connected') sent = true;
      else if (kernel.isDisposed) fail(new KernelLost(KERNEL_CHANGED));
      else if (!future.isDisposed && (sent || status === 'disconnected'))
        fail(new Outage(CONNECTION_LOST));
    };
    kernel.connectionStatusChanged.connect(onConnection);
    try {
      const reply = await new Promise<KernelMessage.IExecuteReplyMsg | undefined>(
        (resolve, reject) => {
          giveUp = resolve;
          fail = reject;
          // A kernel that has just restarted can lose the `idle` that `done` waits for. Only a cell
          // has outputs that may still be on their way.
          future.onReply = message => {
            if (content.silent) resolve(message);
            else lateOutputs = setTimeout(resolve, LATE_OUTPUTS_MS, message);
          };
          future.done.then(resolve, () => reject(new KernelLost(KERNEL_LOST)));
        }
      );
      // When a person's cell fails, the kernel drops whatever was queued behind it.
      const dropped = reply?.content.status.startsWith('abort');
      return dropped ? await this.request(content, metadata, signal, onMessage) : reply?.content;
    } finally {
      running = false;
      clearTimeout(timer);
      clearTimeout(lateOutputs);
      future.onIOPub = future.onReply = () => undefined;
      kernel.connectionStatusChanged.disconnect(onConnection);
      signal?.removeEventListener('abort', onAbort);
    }
  }

  /** Throws a MuseError if there is none. */
  async connection(): Promise<Services.IKernelConnection> {
    const kernel = await this.source();
    if (!kernel || kernel.isDisposed || kernel.status === 'dead') {
      throw new KernelLost(
        'This notebook has no running kernel. Choose a Python kernel under Kernel > Change Kernel, then try again.'
      );
    }
    // The library gives up after some minutes without a network.
    if (kernel.connectionStatus === 'disconnected') kernel.reconnect().catch(() => undefined);
    return kernel;
  }
}

const CONNECTION_LOST =
  'The connection to Jupyter was lost. The notebook is intact, and a step that was running may ' +
  'still finish. Resume once the connection is back.';

const KERNEL_CHANGED =
  'The kernel was changed or shut down while MUSE was using it. The notebook is intact. ' +
  'Resume with a Python kernel to rebuild the variables and go on.';

const KERNEL_LOST =
  'The kernel stopped or restarted while MUSE was using it, which can mean that it ran out of ' +
  'memory. The notebook is intact. Resume to rebuild its variables and go on.';
