import { reconcile } from '../agent/reconcile';
import type { TraceLog } from '../trace/log';
import type { Notebook } from '../workspace/notebook';

/** The events after which the notebook differs. */
const CHANGES_NOTEBOOK = ['cell-written', 'cell-deleted', 'execution-finished', 'rewound'];

/** How much of a run's trace the notebook holds, as its own metadata says. */
export class Reflection {
  /** Resolves once the cells that `keepUp` puts back have their outputs. */
  restoring?: Promise<void>;
  /** Whether the notebook has caught up with the trace, and changes in step with it. */
  private inStep = false;
  /** The last event that this page has marked the notebook as holding. */
  private marked = -1;

  constructor(
    private readonly id: string,
    private readonly dir: string,
    private readonly notebook: Notebook,
    private readonly log: TraceLog
  ) {}

  /** Whether the trace holds changes that the notebook lacks. */
  get lags(): boolean {
    const later = this.log.events.slice(this.reflected() + 1);
    return later.some(({ type }) => CHANGES_NOTEBOOK.includes(type));
  }

  /** Catches the notebook up, and keeps it in step until `leave`. */
  async enter(): Promise<void> {
    if (this.log.state) await reconcile(this.notebook, this.log, this.reflected());
    this.marked = this.reflected();
    this.inStep = true;
  }

  leave(): void {
    this.inStep = false;
  }

  follow(eventType: string): void {
    if (this.inStep && CHANGES_NOTEBOOK.includes(eventType)) this.mark();
  }

  /** Puts back the cells that went when an earlier save was loaded under this page's work. */
  keepUp(): void {
    if (!this.inStep || this.reflected() >= this.marked) return;
    // Each cell that comes back is a change, which must not start this again.
    this.marked = -1;
    // Outputs that cannot be read now are in the trace still.
    this.restoring = reconcile(this.notebook, this.log, this.reflected()).catch(() => undefined);
    this.mark();
  }

  /** Notes in the notebook how much of the trace it holds, so that any save of it can be caught up. */
  mark(): void {
    const { notebook } = this;
    const runs = notebook.metadata()?.runs ?? [];
    this.marked = this.log.events.length - 1;
    const entry = { id: this.id, dir: this.dir, seq: this.marked };
    const updated = runs.map(run => (run.id === this.id ? entry : run));
    notebook.setMetadata({
      ...notebook.metadata(),
      runs: this.entry() ? updated : [...runs, entry]
    });
  }

  private reflected(): number {
    return this.entry()?.seq ?? 0;
  }

  private entry(): { seq: number } | undefined {
    return this.notebook.metadata()?.runs.find(({ id }) => id === this.id);
  }
}
