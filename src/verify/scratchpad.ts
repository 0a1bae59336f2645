import { hashText } from '../trace/hash';
import { inertOutputs } from '../workspace/inert';
import type { Helper } from '../workspace/kernel';
import { OutputCollector } from '../workspace/outputs';
import type {
  Preparation,
  Rebuilt,
  Replay,
  ScratchOptions,
  Scratchpad,
  ScratchResult,
  Snapshot
} from './scratch';
import { Keeper, type KeeperEvent, type ScratchLink } from './scratch-link';
import { type Confinement, isolationOf, reasonOf } from './scratch-wording';

/** The time limit of one cell. A replayed cell may be a long training, run on one thread. */
const SECONDS = { run: 120, rebuild: 1800 };
/** How long an idle kernel is given to answer. */
const PATIENCE_MS = 250;
const LIST = { kind: 'list' } as const;

type Described = Omit<Snapshot, 'isolation'> & Confinement;
interface Listed {
  readonly snapshots: readonly Described[];
  /** Whether a cell is running. The kernel's own status is also busy during a helper's call. */
  readonly busy: boolean;
}
interface Worked {
  readonly snapshot?: Described;
  /** Variables that a snapshot which is no fork has not saved yet. Nothing was run. */
  readonly large?: readonly string[];
}
interface Cell {
  readonly source: string;
  readonly id?: string;
  readonly hash?: string;
}

function snapshotOf({ level, filtered, ...rest }: Described): Snapshot {
  return { ...rest, isolation: isolationOf({ level, filtered }) };
}

function helpersOf({ name, source, imports = [] }: Helper): object[] {
  return [...imports.flatMap(helpersOf), { name, version: hashText(source), source }];
}

function preparing({ helper, name, args = {} }: Preparation): object {
  return { helpers: helpersOf(helper), name, args };
}

/** The work's result, or undefined if that takes a while. */
function briefly<T>(work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, PATIENCE_MS);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

class KernelScratchpad implements Scratchpad {
  private readonly keeper: Keeper;
  /** What a kernel on another machine last listed, since it cannot answer while it is busy. */
  private remote: readonly Described[] = [];
  private listing?: Promise<unknown>;

  constructor(private readonly link: ScratchLink) {
    this.keeper = new Keeper(link);
  }

  async mark(): Promise<void> {
    await this.link.mark().catch(() => undefined);
  }

  async isBusy(signal: AbortSignal): Promise<boolean> {
    const listed = await this.keeper.direct<Listed>(LIST, signal);
    return listed?.busy ?? !((await this.link.seemsIdle()) || (await this.listByKernel(signal)));
  }

  lull(): Promise<object | undefined> {
    return this.link.lull();
  }

  async snapshots(signal: AbortSignal): Promise<Snapshot[]> {
    const listed = await this.keeper.direct<Listed>(LIST, signal);
    if (!listed) await this.listByKernel(signal);
    return (listed?.snapshots ?? this.remote).map(snapshotOf);
  }

  /** Returns whether the kernel answered. */
  private async listByKernel(signal: AbortSignal): Promise<boolean> {
    this.listing ??= this.keeper
      .call<Described[]>('taken', {}, new AbortController().signal)
      .then(taken => (this.remote = taken))
      .finally(() => (this.listing = undefined));
    const taken = await briefly(this.listing);
    signal.throwIfAborted();
    return taken !== undefined;
  }

  async latest(signal: AbortSignal): Promise<Snapshot> {
    let taking: Promise<Described> | undefined;
    // A cell may start just ahead of the request for a snapshot, so this keeps looking.
    for (let idle = await this.link.seemsIdle(); ; idle = false) {
      const listed = idle ? undefined : await this.keeper.direct<Listed>(LIST, signal);
      const last = listed?.snapshots.at(-1);
      if (listed?.busy && last) return snapshotOf(last);
      const taken = await briefly((taking ??= this.keeper.call<Described>('take', {}, signal)));
      if (taken) return snapshotOf(taken);
    }
  }

  async expect(snapshot: Snapshot, signal: AbortSignal): Promise<void> {
    await this.keeper.direct({ kind: 'expect', snapshot: snapshot.id }, signal);
  }

  async run(snapshot: Snapshot, code: string, options: ScratchOptions): Promise<ScratchResult> {
    return (await this.work('run', snapshot, [{ source: code }], options)).results[0]!;
  }

  async rebuild(replay: Replay, options: Omit<ScratchOptions, 'onOutputs'>): Promise<Rebuilt> {
    const cells = replay.cells.map(({ id, source }) => ({ id, source, hash: hashText(source) }));
    const { results, snapshot } = await this.work(
      'rebuild',
      replay.from,
      cells.length > 0 ? cells : [{ source: '' }],
      options,
      index => cells[index] && replay.onCell?.(cells[index].id)
    );
    return {
      ...(snapshot && { snapshot: snapshotOf(snapshot) }),
      cells: results.slice(0, cells.length).map((one, index) => ({ ...one, id: cells[index]!.id }))
    };
  }

  async release(snapshot: Snapshot): Promise<void> {
    const request = { kind: 'release', snapshot: snapshot.id } as const;
    // It may be gone already, with its kernel.
    await this.keeper.ask(request, new AbortController().signal).catch(() => undefined);
  }

  private async work(
    kind: 'run' | 'rebuild',
    from: Snapshot | undefined,
    [first, ...others]: readonly Cell[],
    { signal, prepare, needs, network, seconds = SECONDS[kind], onOutputs }: ScratchOptions,
    onBegin?: (index: number) => void
  ): Promise<Worked & { results: ScratchResult[] }> {
    signal.throwIfAborted();
    const results: ScratchResult[] = [];
    let collector = new OutputCollector();
    const onEvent = (event: KeeperEvent): void => {
      if (event.type === 'begin') {
        // After a fork has hung, the cells start again in a new process.
        results.length = event.index;
        onBegin?.(event.index);
      } else if (event.type === 'output') {
        if (collector.add(event.output)) onOutputs?.(inertOutputs(collector.outputs));
      } else if (event.type === 'cell') {
        const { status, value, prepared } = event.result;
        const outputs = inertOutputs(collector.outputs);
        results.push({ status, reason: reasonOf(event.result), outputs, value, prepared });
        collector = new OutputCollector();
      }
    };
    const cells = [{ ...first, prepare: prepare && preparing(prepare) }, ...others];
    const request = { kind, snapshot: from?.id, cells, needs, network, seconds };
    let worked = await this.keeper.ask<Worked>(request, signal, onEvent);
    if (worked.large) {
      // A cell that is running makes the variables differ from the snapshot's.
      if (!(await this.isBusy(signal))) {
        await this.keeper.call('supply', { snapshot: from?.id, names: worked.large }, signal);
      }
      worked = await this.keeper.ask<Worked>({ ...request, supplied: true }, signal, onEvent);
    }
    return { ...worked, results };
  }
}

export function createScratchpad(link: ScratchLink): Scratchpad {
  return new KernelScratchpad(link);
}
