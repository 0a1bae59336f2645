import { figuresOf } from '../../steer/figures';
import { quote, shorten } from '../../summary/words';
import { MuseError } from '../../trace/errors';
import type { Driver, EventOf } from '../../trace/events';
import type { Figure } from '../../trace/steering';
import type { Cell } from '../../workspace/notebook';
import type { RevisionView } from '../steering-view';
import { applyEdits, planEdits } from './changes';
import { goBack } from './going-back';
import { type Means, record } from './means';
import { cellsFrom, wayBefore } from './moves';
import { type Target, lastRun, startOf } from './offers';
import { endOf, watch } from './result';
import type { Revision } from './revision';
import type { Versions } from './versions';
import { type Workshop, holdingRuns } from './workshop';

type Offered = RevisionView['repairs'][number];

/** Applies one repair, up to its end or to the agent's coming to rest. */
export class Application {
  private readonly target: Target;
  private warning: EventOf<'revision-started'>['warning'];

  constructor(
    private readonly means: Means,
    private readonly versions: Versions,
    private readonly revision: Revision,
    private readonly repair: Offered,
    private readonly signal: AbortSignal
  ) {
    this.target = revision.target!;
  }

  async run(driver: Driver): Promise<void> {
    const { means, revision, signal } = this;
    const { change, title, handOff = '' } = this.repair;
    const hold = (work: (shop: Workshop) => Promise<void>): Promise<void> =>
      holdingRuns(
        means,
        signal,
        message => revision.set({ message }),
        shop => {
          shop.ask = text => revision.ask(text, signal);
          return work(shop);
        }
      );
    if (change.type === 'cells') {
      const run = lastRun(means);
      const wasWorking = run?.working;
      await hold(async shop => {
        const plan = await planEdits(shop, change.edits);
        await shop.clear(plan.way.above.slice(plan.way.covers), plan.cells);
        const before = await this.begin(shop, plan.cells);
        await applyEdits(shop, title, change.edits, plan);
        const started = { warning: this.warning, time: revision.view.time };
        const { preview } = this.repair;
        const ending = endOf(means, { started, before, preview, remarks: shop.remarks });
        await means.host.notebook.save();
        await record(means, { type: 'revision-ended', id: revision.view.id, ...ending });
      });
      if (!wasWorking || signal.aborted) return;
      return run.act({
        recheck: true,
        record: log => log.append('user', { type: 'resume', driver: log.state!.driver })
      });
    }
    const byAnalyst = change.type === 'decisions' && this.target.byAnalyst;
    if (driver === 'builtin' && !byAnalyst) {
      throw new MuseError('That change needs a model to carry it out. Set one up, and try again.');
    }
    const hints = change.type === 'decisions' ? change.hints : undefined;
    await hold(async shop => {
      const { card, stage } =
        change.type === 'decisions' ? startOf(means, this.target, change.stage) : this.target;
      if (!means.cards().some(({ id }) => id === card.id)) {
        throw new MuseError('That step is no longer there.');
      }
      // No stage writes the cell that defines RUN_DIR again.
      const cells = cellsFrom(shop, card).filter(({ muse }) => muse?.role !== 'setup');
      const way = await wayBefore(shop, card, cells);
      await shop.clear(way.above.slice(way.covers));
      await this.begin(shop, cells);
      await goBack(shop, way);
      signal.throwIfAborted();
      const handedOff = {
        type: 'revision-handed-off',
        id: revision.view.id,
        message: shop.remarks.join(' ') || undefined
      } as const;
      const text = `Revise ${quote(card.title.text)}: ${title}`;
      const revised = {
        text,
        stage,
        hints,
        handOff,
        driver: byAnalyst ? 'builtin' : driver
      } as const;
      const desk = shop.desks.at(-1);
      if (desk) {
        // These are stored together. With the first alone, the untouched run would pass for revised.
        desk.record('muse', handedOff);
        desk.record('user', { type: 'revised', ...revised });
      } else {
        await record(means, handedOff);
      }
      revision.set({ message: undefined });
    });
    if (!lastRun(means)) await means.start({ text: handOff, inputs: [], driver });
  }

  /** Keeps the version and records the intent, before anything changes. Gives the figures. */
  private async begin(shop: Workshop, outdated: readonly Cell[]): Promise<Figure[]> {
    const { means, revision, target } = this;
    const { id, time: began, revised, cardId, text } = revision.view;
    const { handOff, title, detail, change } = this.repair;
    const undo = await this.versions.keep(shop, `Before “${shorten(title, 80)}”`, true);
    this.warning = target.warning && watch(means, target.warning);
    await record(means, {
      type: 'revision-started',
      ...{ id, began, revised, cardId, text, handOff, undo, warning: this.warning },
      repair: { id: this.repair.id, title, detail, change },
      stale: outdated.map(cell => ({ id: cell.id, count: cell.executionCount }))
    });
    revision.set({ undo });
    return figuresOf(means.monitor.subject());
  }
}
