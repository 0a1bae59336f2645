import source from '../../../python_kernel_helpers/forgetting.py';
import { recordFiles } from '../../agent/artifacts';
import { isUntouched } from '../../agent/cells';
import type { Desk } from '../../agent/desk';
import { execute, incarnation, settleExecutions } from '../../agent/execution';
import { attachProbes } from '../../monitor/probes';
import type { CodeCell } from '../../monitor/subject';
import { type Lasting, lastingOf } from '../../steer/lasting';
import { list } from '../../summary/words';
import { MuseError } from '../../trace/errors';
import type { Measurement } from '../../trace/measurement';
import { ABANDONED } from '../../workspace/kernel';
import type { Cell, Output } from '../../workspace/notebook';
import { openDesk } from '../desk';
import type { Surroundings } from '../inquiry/archive';
import type { Run } from '../run';
import type { Means } from './means';

export const FORGETTING = { name: 'forgetting', source };

/** The live notebook, kernel and runs, while a revision or a rewind has them to itself. */
export class Workshop {
  /** What the user should know of how it went. */
  readonly remarks: string[] = [];
  /** Puts a question to the user, and throws unless they agree. Going back has no such means. */
  ask?: (text: string) => Promise<void>;
  /** The cells that the user has been asked about, or that were left out. */
  readonly settled = new Set<string>();
  private lastCard?: string;
  /** While variables are being made again, a snapshot would hold less than its history says. */
  mending = false;

  private constructor(
    readonly around: Surroundings,
    readonly signal: AbortSignal,
    readonly show: (doing: string) => void,
    /** One for each run, oldest first. */
    readonly desks: readonly Desk[]
  ) {}

  /** The caller holds the lease of these runs. It waits for a cell that is running. */
  static async open(
    around: Surroundings,
    runs: readonly Run[],
    signal: AbortSignal,
    show: (doing: string) => void
  ): Promise<Workshop> {
    const { host, monitor } = around;
    await host.files(signal).home();
    const desks: Desk[] = [];
    for (const { log, dir } of runs) {
      const idle = (): void => undefined;
      const isAbandoned = (): boolean => signal.reason === ABANDONED;
      const options = { host, monitor, log, dir, signal, show: idle, revise: idle, isAbandoned };
      const desk = await openDesk(options);
      await settleExecutions(desk);
      await recordFiles(desk, 'muse');
      desks.push(desk);
    }
    await monitor.measurements.collect(signal).catch(() => undefined);
    monitor.refresh();
    return new Workshop(around, signal, show, desks);
  }

  placeOf(id: string): number {
    return this.around.host.notebook.cells().findIndex(cell => cell.id === id) + 1;
  }

  /** What a cell does that no version takes back, unless this user approved it as the agent's. */
  lastingOf(cell: CodeCell): Lasting[] {
    const isAgents = this.around.host.notebook.cell(cell.id)?.muse;
    const own = this.desks.filter(({ log }) => !log.foreign);
    if (isAgents && own.some(desk => isUntouched(desk, cell.id))) return [];
    return lastingOf(this.around.monitor.subject(), cell);
  }

  /** Asks before cells repeat what lasts. The `changing` ones may write other contents this time. */
  async clear(repeated: readonly CodeCell[], changing: readonly CodeCell[] = []): Promise<void> {
    const files = this.around.host.files(this.signal);
    const acts = new Set<string>();
    for (const cell of [...repeated, ...changing].filter(({ id }) => !this.settled.has(id))) {
      this.settled.add(cell.id);
      for (const { does, rewrites } of this.lastingOf(cell)) {
        const isHarmless =
          rewrites &&
          (!changing.includes(cell) || (rewrites.path && !(await files.exists(rewrites.path))));
        if (!isHarmless) acts.add(`cell ${this.placeOf(cell.id)} ${does}`);
      }
    }
    if (acts.size === 0) return;
    await this.ask!(
      `The repair runs some of your cells again, and Undo cannot take this back: ${list([...acts], 8)}.`
    );
  }

  /** Makes these the cells' measurements. The kernel keeps them, so that a reload finds them too. */
  async setMeasured(
    cells: readonly { id: string; hash?: string; measured?: Measurement }[]
  ): Promise<void> {
    const { host, monitor } = this.around;
    const entries = cells.map(({ id, hash, measured }) => ({
      cellId: id,
      hash: (measured && hash) ?? '',
      measurement: measured ?? {}
    }));
    await attachProbes(host.kernel);
    await host.kernel.call(FORGETTING, 'set_measured', { entries }, this.signal);
    await monitor.measurements.collect(this.signal);
    monitor.refresh();
  }

  /** Runs cells in order with the probes on. Only one that `mayFail` does not end the work. */
  async run(wanted: readonly Cell[], mayFail?: (cell: Cell) => boolean): Promise<void> {
    const { host, monitor, cards } = this.around;
    const cardOf = new Map(cards().flatMap(card => card.cellIds.map(id => [id, card.id])));
    const cells = wanted.filter(cell => !this.isUnsettled(cell));
    for (const [at, { id, source }] of cells.entries()) {
      const cell = host.notebook.cell(id);
      if (cell?.source !== source) {
        throw new MuseError('A cell was edited or deleted before its turn came, so MUSE stopped.');
      }
      this.show(`Running cell ${at + 1} of ${cells.length}`);
      const isNewCard = cardOf.get(id) !== this.lastCard;
      if (isNewCard && host.attended && !this.mending) await host.scratchpad.mark();
      this.lastCard = cardOf.get(id);
      const failure = (await this.runCell(cell)).findLast(one => one.output_type === 'error');
      monitor.refresh();
      this.signal.throwIfAborted();
      if (!failure) continue;
      const failed = `Cell ${this.placeOf(id)} failed (${failure.ename}: ${failure.evalue.slice(0, 300)}).`;
      if (failure.ename === 'KeyboardInterrupt' || !mayFail?.(cell)) throw new MuseError(failed);
      this.remarks.push(failed);
    }
  }

  private deskOf({ id }: Cell): Desk | undefined {
    return this.desks.findLast(
      desk => desk.state().executions.has(id) || desk.state().cells.has(id)
    );
  }

  /** An agent's cell that has never run well may be waiting for approval, so it is left to the agent. */
  private isUnsettled(cell: Cell): boolean {
    const desk = this.deskOf(cell);
    const last = desk?.state().executions.get(cell.id);
    const isAgents = desk?.state().cells.has(cell.id) === true;
    const byPerson = cell.executionCount !== null && cell.executionCount !== last?.count;
    return isAgents && last?.status !== 'ok' && !last?.replay && !byPerson;
  }

  /** The agent's cells are recorded in their run, and cannot change its input files. */
  private async runCell(cell: Cell): Promise<readonly Output[]> {
    const { signal } = this;
    const { kernel, notebook } = this.around.host;
    const desk = this.deskOf(cell);
    if (desk) {
      const origin = { incarnation: await incarnation(desk), replay: true, trusted: true };
      return (await execute(desk, cell, origin)).outputs;
    }
    await attachProbes(kernel);
    let shown: readonly Output[] = [];
    let count: number | null = null;
    const onOutputs = (outputs: readonly Output[]): void =>
      notebook.setOutputs(cell.id, (shown = outputs), 'running');
    onOutputs([]);
    try {
      ({ count } = await kernel.execute(cell.source, { cellId: cell.id, signal, onOutputs }));
    } finally {
      notebook.setOutputs(cell.id, shown, count);
    }
    await this.around.monitor.measurements.collect(signal).catch(() => undefined);
    return shown;
  }
}

/** Stops the agent, and does the work while this page holds every run. Resolves once they rest. */
export async function holdingRuns(
  around: Means,
  signal: AbortSignal,
  show: (doing: string) => void,
  work: (shop: Workshop) => Promise<void>
): Promise<void> {
  await around.host.kernel.ready();
  around.setApart();
  const runs = around.runs().filter(({ log }) => log.state);
  // The last run is held outermost, so that it is driven only once the others are let go.
  const hold = async ([run, ...others]: readonly Run[]): Promise<void> => {
    signal.throwIfAborted();
    if (!run) return work(await Workshop.open(around, runs, signal, show));
    let failure: { error: unknown } | undefined;
    await run.act({
      interrupts: true,
      record: async log => {
        if (log.state?.status === 'running') log.append('user', { type: 'stop' });
        // The notebook is saved with its trace however the work ends.
        await hold(others).catch((error: unknown) => (failure = { error }));
      }
    });
    if (failure) throw failure.error;
  };
  await (runs.length > 0 ? hold(runs.toReversed()) : around.archive.hold(() => hold([])));
}
