import type { Warning } from '../../monitor/warning';
import type { Outcome } from '../../trace/inquiry';
import { isStale } from '../../verify/basis';
import type { Exchange } from '../inquiry-view';
import type { Archive, Surroundings } from './archive';

/** The `high` warnings on an outcome's cells that it does not name, since they came later. */
function laterDoubts(
  { doubts, basis, cellIds }: Outcome,
  warnings: readonly Warning[]
): Outcome['doubts'] {
  const rests = new Set([...cellIds, ...basis.cells.map(({ id }) => id)]);
  return warnings
    .filter(({ severity, cellId }) => severity === 'high' && rests.has(cellId))
    .filter(({ message }) => !doubts.some(({ text }) => text.includes(message)))
    .map(({ message, cellId, line, file }) => ({
      text: message,
      links: [{ type: 'cell', cellId, line: file ? undefined : line }]
    }));
}

/** How the results stand against the notebook, its files and its warnings as they are now. */
export class Standing {
  private readonly files = new Map<string, string>();
  private readonly shown = new WeakMap<Exchange, { key: string; view: Exchange }>();
  private looking: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly around: Surroundings,
    private readonly archive: Archive,
    /** The cells that a revision has outdated, though they have not changed yet. */
    private readonly outdated: () => readonly string[]
  ) {}

  /** One look at a time, so that a slow answer cannot replace a newer one. */
  look(outcomes: readonly Outcome[]): Promise<unknown> {
    const paths = new Set(outcomes.flatMap(({ basis }) => basis.files.map(({ path }) => path)));
    const read = async (path: string): Promise<unknown> =>
      this.files.set(path, await this.archive.hashOf(path));
    return (this.looking = this.looking.then(() => Promise.all([...paths].map(read))));
  }

  /** The same object for as long as nothing about it changes. */
  of(exchange: Exchange, warnings = () => this.around.monitor.everyWarning): Exchange {
    if (exchange.kind === 'question' || exchange.outcomes.length === 0) return exchange;
    const { host } = this.around;
    const outdated = this.outdated();
    const outcomes = exchange.outcomes.map(outcome => ({
      ...outcome,
      stale:
        outcome.foreign ||
        isStale(
          outcome.basis,
          id => (outdated.includes(id) ? undefined : host.notebook.cell(id)),
          path => this.files.get(path)
        ),
      doubts: [...outcome.doubts, ...laterDoubts(outcome, warnings())]
    }));
    const key = JSON.stringify(outcomes.map(({ stale, doubts }) => [stale, doubts]));
    if (this.shown.get(exchange)?.key !== key)
      this.shown.set(exchange, { key, view: { ...exchange, outcomes } });
    return this.shown.get(exchange)!.view;
  }
}
