import source from '../../python_kernel_helpers/what_if.py';
import { literal } from '../agent/python';
import { PROBES } from '../monitor/probes';
import { MuseError } from '../trace/errors';
import { type Measurement, measurementSchema } from '../trace/measurement';
import type { Bench } from '../verify/bench';
import type { Rebuilt, Snapshot } from '../verify/scratch';
import type { Cell, Output } from '../workspace/notebook';

const MEASURE = '_muse_measure';
const PREPARE = {
  helper: { name: 'what_if', source, imports: [PROBES] },
  name: 'install',
  args: { name: MEASURE }
};

/** What some cells did in a fork. `snapshot` is the state after them. */
export interface Trial {
  readonly ran: ReadonlyMap<string, { outputs: readonly Output[]; measured?: Measurement }>;
  readonly snapshot?: Snapshot;
  readonly failure?: Rebuilt['cells'][number];
}

/** Runs a notebook's cells in forks with the probes measuring, and frees what it made. */
export class Forks {
  private readonly made = new Set<Snapshot>();
  private network = false;

  constructor(private readonly bench: Bench) {}

  /** The notebook's own code runs unasked only where the host confines it. */
  async ask(known: Snapshot | undefined): Promise<void> {
    const { scratchpad, signal } = this.bench;
    const { isolation } =
      known ?? (await scratchpad.snapshots(signal))[0] ?? (await scratchpad.latest(signal));
    if (isolation.files && isolation.network) return;
    const text = `A preview runs the notebook’s cells again, in a copy. ${isolation.text} Go ahead?`;
    await this.bench.approve({ topic: 'replay', text });
  }

  /** Asks once. Returns false if the network was open already. */
  async openNetwork(): Promise<boolean> {
    if (this.network) return false;
    const text =
      'A cell reaches the network, where it could send your data or change something. Let the preview run it?';
    await this.bench.approve({ topic: 'network', text });
    return (this.network = true);
  }

  async run(from: Snapshot | undefined, cells: readonly Cell[], doing: string): Promise<Trial> {
    if (cells.length === 0) return { ran: new Map(), snapshot: from };
    const rebuilt = await this.attempt(from, cells, doing);
    const ran = new Map(
      rebuilt.cells.map(({ id, outputs, value }) => [
        id,
        { outputs, measured: measurementSchema.safeParse(value).data }
      ])
    );
    const { snapshot } = rebuilt;
    if (snapshot) this.made.add(snapshot);
    else if (rebuilt.cells.every(({ status }) => status === 'ok')) {
      throw new MuseError('The copy of the notebook ended before the preview did. Try again.');
    }
    return snapshot ? { ran, snapshot } : { ran, failure: rebuilt.cells.at(-1) };
  }

  private attempt(
    from: Snapshot | undefined,
    cells: readonly Cell[],
    doing: string
  ): Promise<Rebuilt> {
    const { scratchpad, signal } = this.bench;
    return scratchpad.rebuild(
      {
        from,
        cells: cells.map(cell => ({ id: cell.id, source: `${MEASURE}(${literal(cell.source)});` })),
        onCell: id => {
          const at = cells.findIndex(cell => cell.id === id);
          this.bench.show(`${doing}: cell ${at + 1} of ${cells.length}`);
        }
      },
      { signal, network: this.network, prepare: PREPARE }
    );
  }

  async release(snapshot: Snapshot | undefined): Promise<void> {
    if (snapshot && this.made.delete(snapshot)) await this.bench.scratchpad.release(snapshot);
  }

  async dispose(): Promise<void> {
    for (const snapshot of [...this.made].reverse()) await this.release(snapshot);
  }
}
