import { literal } from '../agent/python';
import type { Host } from './host';
import { placeOf } from './place';
import type { Run } from './run';
import type { Apart } from './view';

const RUN_DIR = /^RUN_DIR = Path\(".*\.muse"\)$/m;

/** The runs that a notebook names, less those that belong to a notebook that it is a copy of. */
export class Roster {
  runs: readonly Run[] = [];
  private named: readonly { id: string; dir: string }[] = [];
  private readonly originals = new Map<string, string>();
  /** The notebook that each run's trace named when it was found to be this one's. */
  private readonly owned = new WeakMap<Run, string | undefined>();
  private readonly missing = new Set<string>();

  constructor(
    private readonly host: Host,
    private readonly create: (id: string, dir: string) => Run,
    private readonly onChange: () => void
  ) {}

  /** Why the last run that the notebook names is not here, if it is not. */
  get apart(): Apart | undefined {
    const { id = '', dir = '' } = this.host.notebook.metadata()?.runs.at(-1) ?? {};
    const original = this.originals.get(id);
    if (original) return { original };
    return this.missing.has(id) ? { dir } : undefined;
  }

  add(run: Run): void {
    this.runs = [...this.runs, run];
  }

  /** Takes in the runs that the notebook now names, and what their traces have gained. */
  async read(): Promise<void> {
    const { runs: before, named: earlier } = this;
    this.named = this.host.notebook.metadata()?.runs ?? [];
    const names = (list: typeof earlier, run: Run): boolean => list.some(({ id }) => id === run.id);
    // A run that is only starting is not named yet.
    const unnamed = before.filter(
      run => !names(this.named, run) && (run.busy || !names(earlier, run))
    );
    const named = this.named
      .filter(({ id }) => !this.originals.has(id))
      .map(({ id, dir }) => before.find(run => run.id === id) ?? this.create(id, dir));
    this.keep([...named, ...unnamed]);
    await Promise.all(named.map(run => this.readRun(run)));
  }

  /** Gives a copy's cells a folder of their own, so that running them spares the original's. */
  setApart(): void {
    if (this.originals.size === 0) return;
    const { notebook } = this.host;
    for (const { id, source, muse } of notebook.cells()) {
      const run = muse?.role === 'setup' && this.named.find(({ id }) => id === muse.run);
      if (!run || !this.originals.has(run.id)) continue;
      const own = literal(`${placeOf(notebook.path).name}.${run.dir}`);
      const changed = source.replace(RUN_DIR, () => `RUN_DIR = Path(${own})`);
      if (changed !== source) notebook.update(id, changed);
    }
  }

  private async readRun(run: Run): Promise<void> {
    await run.watch();
    const { state } = run.log;
    if (!state !== this.missing.has(run.id)) {
      if (state) this.missing.delete(run.id);
      else this.missing.add(run.id);
      this.onChange();
    }
    if (!state || this.owned.get(run) === state.notebook) return;
    const original = await run.original();
    if (!original) return void this.owned.set(run, state.notebook);
    this.originals.set(run.id, original);
    this.keep(this.runs.filter(other => other !== run));
  }

  private keep(runs: readonly Run[]): void {
    const dropped = this.runs.filter(run => !runs.includes(run));
    this.runs = runs;
    for (const run of dropped) run.dispose();
    if (dropped.length > 0) this.onChange();
  }
}
