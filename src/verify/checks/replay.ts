import * as z from 'zod';
import source from '../../../python_kernel_helpers/check_watch.py';
import { literal } from '../../agent/python';
import type { CodeCell, RunRecord, Subject } from '../../monitor/subject';
import { signed } from '../../summary/numbers';
import { count } from '../../summary/words';
import { MuseError } from '../../trace/errors';
import { type Output, sourceHash } from '../../workspace/notebook';
import type { Bench } from '../bench';
import { METRIC_FUNCTIONS } from '../claims/measures';
import { readOutputs } from '../claims/outputs';
import type { Rebuilt, Snapshot } from '../scratch';
import { hasFailed, upstream } from './states';
import { TRIALS, trialSchema } from './trials';

const WATCH = { name: 'check_watch', source, imports: [...TRIALS.imports!, TRIALS] };
/** A replay trains every model again, on one core. */
export const LONG_SECONDS = 3600;

export const SLIGHT =
  'Training on another number of cores can change a result this little, so the difference proves nothing.';

const findingsSchema = z.object({
  trials: z.array(trialSchema),
  /** The tables that were read from files. `made` is one that the replay itself wrote. */
  reads: z.array(
    z.object({
      path: z.string(),
      rows: z.number(),
      changedAt: z.number(),
      made: z.boolean(),
      cellId: z.string()
    })
  ),
  /** The rows of each table after each cell. */
  tables: z.array(z.object({ cellId: z.string(), rows: z.record(z.string(), z.number()) })),
  /** A model drew from NumPy's shared random numbers. */
  unseeded: z.boolean(),
  partial: z.boolean(),
  started: z.number()
});

export interface Replayed extends z.infer<typeof findingsSchema> {
  readonly snapshot: Snapshot;
  readonly cells: readonly CodeCell[];
  readonly outputs: ReadonlyMap<string, readonly Output[]>;
}

/** Runs a notebook's cells again for one check, asking once, and frees what it made. */
export class Replayer {
  private readonly made: Snapshot[] = [];
  private readonly done = new Map<string, Promise<Replayed>>();
  private approval?: Promise<void>;

  constructor(
    private readonly bench: Bench,
    private readonly subject: Subject,
    private readonly sourceOf: (cell: CodeCell) => string
  ) {}

  /** The cells that have run, down to the last of these. */
  through(ids: readonly string[]): CodeCell[] {
    const { code } = this.subject;
    const above = code.slice(0, code.findLastIndex(({ id }) => ids.includes(id)) + 1);
    const needed = upstream(this.subject, ids);
    const isCleared = above.every(({ executionCount }) => executionCount === null);
    return above.filter(
      cell =>
        needed.includes(cell) || (!hasFailed(cell) && (isCleared || cell.executionCount !== null))
    );
  }

  /** `reason` says why, to the user. `prelude` is MUSE's own code, to run before the cells. */
  replay(cells: readonly CodeCell[], reason: string, prelude = ''): Promise<Replayed> {
    const key = JSON.stringify([prelude, ...cells.map(({ source }) => source)]);
    if (!this.done.has(key)) this.done.set(key, this.afresh(cells, reason, prelude));
    return this.done.get(key)!;
  }

  private async afresh(
    cells: readonly CodeCell[],
    reason: string,
    prelude: string
  ): Promise<Replayed> {
    await (this.approval ??= this.ask(cells, reason));
    let rebuilt = await this.attempt(cells, prelude, false);
    let last = rebuilt.cells.at(-1);
    const needed = upstream(this.subject, [
      cells.at(-1)!.id,
      ...cells.filter(({ source }) => /\bfit\(|score|seed\(/.test(source)).map(({ id }) => id)
    ]);
    if (
      !rebuilt.snapshot &&
      !needed.some(({ id }) => id === last?.id) &&
      cells.some(({ id }) => id === last?.id)
    ) {
      // A cell that the claim does not rest on, such as one that installs a package, may be left out.
      return this.afresh(
        cells.filter(({ id }) => id !== last!.id),
        reason,
        prelude
      );
    }
    if (last?.status === 'blocked') {
      const text =
        'One of the cells reaches the network, where it could send your data or change something. Let it?';
      await this.bench.approve({ topic: 'network', text });
      rebuilt = await this.attempt(cells, prelude, true);
      last = rebuilt.cells.at(-1);
    }
    const { snapshot } = rebuilt;
    if (snapshot) this.made.push(snapshot);
    const findings = findingsSchema.safeParse(last?.value).data;
    if (!snapshot || !findings) {
      const place = this.subject.cells.findIndex(({ id }) => id === last?.id) + 1;
      throw new MuseError(
        `The notebook could not be run again${place ? `, because cell ${place} failed` : ''}. ${last?.reason ?? ''}`.trim()
      );
    }
    return {
      ...findings,
      snapshot,
      cells,
      outputs: new Map(rebuilt.cells.map(({ id, outputs }) => [id, outputs]))
    };
  }

  private async ask(cells: readonly CodeCell[], reason: string): Promise<void> {
    const { scratchpad, signal } = this.bench;
    const [known] = await scratchpad.snapshots(signal).catch(() => []);
    const risk = known?.isolation.files === false ? ` ${known.isolation.text}` : '';
    const text = `${reason} MUSE can run ${count(cells.length, 'cell')} again, in a separate kernel with its own copy of the notebook’s folder. That takes about as long as it first did.${risk} Go ahead?`;
    await this.bench.approve({ topic: 'replay', text });
  }

  private attempt(cells: readonly CodeCell[], prelude: string, network: boolean): Promise<Rebuilt> {
    const { scratchpad, signal } = this.bench;
    const watch = (id: string | null, source = ''): { id: string; source: string } => {
      // IPython does not count the blank lines that a cell starts with.
      const blanks = /^\s*/.exec(source)![0].split('\n').length - 1;
      return { id: `watch ${id}`, source: `_muse_watch(${literal(id)}, ${blanks});` };
    };
    return scratchpad.rebuild(
      {
        cells: [
          { id: 'prelude', source: prelude || 'pass' },
          ...cells.flatMap(cell => [
            watch(cell.id, cell.source),
            { id: cell.id, source: this.sourceOf(cell) }
          ]),
          watch(null)
        ],
        onCell: id => {
          const at = cells.findIndex(cell => cell.id === id);
          if (at >= 0) this.bench.show(`Running cell ${at + 1} of ${cells.length} again`);
        }
      },
      {
        signal,
        network,
        seconds: LONG_SECONDS,
        prepare: { helper: WATCH, name: 'install', args: { metrics: METRIC_FUNCTIONS } }
      }
    );
  }

  /**
   * Why a replay may not be the execution that made a claim, so that a mismatch proves nothing.
   * Undefined if it is known to be the same. `isSlight` is a mismatch that rounding in a solver
   * could cause, which two replays would share.
   */
  async difference(
    replayed: Replayed,
    cellId: string,
    run?: RunRecord,
    isSlight = false
  ): Promise<string | undefined> {
    const { cells, reads, unseeded } = replayed;
    if (showsTheSame(replayed, cellId)) return undefined;
    if (isSlight) return SLIGHT;
    const ran = cells.map(({ id }) => run?.state.executions.get(id));
    const changed = reads.find(
      ({ made, changedAt, cellId: id }) =>
        !made && changedAt > (run?.state.executions.get(id)?.endedAt ?? Infinity)
    );
    if (changed) return `The file ${changed.path} has changed since the notebook ran.`;
    const isChance = unseeded && !cells.some(({ source }) => /random\.seed\(\s*\w/.test(source));
    const chance =
      'The notebook uses random numbers with no fixed seed, so each run gives another result.';
    if (isChance) return chance;
    if (!ran.every((execution, at) => execution?.hash === sourceHash(cells[at]!))) {
      return 'Running the notebook again does not give the outputs that it shows. It may use random numbers with no fixed seed, or its cells or data may have changed since it ran.';
    }
    const digests = ({ trials }: Replayed): string => trials.map(({ digest }) => digest).join();
    return digests(
      await this.replay(cells, '', '# A second time, to see whether the first was chance.')
    ) === digests(replayed)
      ? undefined
      : chance;
  }

  async dispose(): Promise<void> {
    await Promise.allSettled(this.made.map(snapshot => this.bench.scratchpad.release(snapshot)));
  }
}

/** Whether the first cell from this one on that shows numbers showed the same again. */
function showsTheSame({ cells, outputs }: Replayed, cellId: string): boolean {
  const numbers = (shown: readonly Output[] = []): string =>
    readOutputs(shown)
      .claims.map(({ figure }) => signed(figure).toPrecision(7))
      .join();
  const later = cells.slice(cells.findIndex(({ id }) => id === cellId));
  const first = later.find(cell =>
    readOutputs(cell.outputs).claims.some(({ figure }) => figure.unit < 1 || figure.percent)
  );
  return first !== undefined && numbers(first.outputs) === numbers(outputs.get(first.id));
}
