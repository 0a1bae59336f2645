import { quote } from '../../summary/words';
import { messageOf } from '../../trace/errors';
import type { Driver, Hints } from '../../trace/events';
import type { Diff, Revised } from '../../trace/steering';
import { ABANDONED } from '../../workspace/kernel';
import type { Steering, SteeringView } from '../steering-view';
import { Application } from './applying';
import { type Means, record } from './means';
import { type Ledger, readLedger } from './ledger';
import { returnTo, rewindTo } from './moves';
import { lastRun, targetOf } from './offers';
import { overview } from './overview';
import { agentsEnding } from './result';
import { Revision } from './revision';
import { Versions } from './versions';
import { Workshop, holdingRuns } from './workshop';

const STOPPED = 'It was stopped half way. Undo brings the earlier version back.';

export class Steerer implements Steering {
  private readonly own = new Map<string, Revision>();
  private readonly listeners = new Set<() => void>();
  private readonly versions: Versions;
  /** The work that is under way or waits its turn, each with the id of its revision. */
  private readonly turns = new Map<AbortController, string | undefined>();
  private queue: Promise<void> = Promise.resolve();
  private requested?: { stage: string; intent: string };
  private moving?: SteeringView['moving'];
  private shown?: SteeringView;
  private outdated = true;

  constructor(private readonly means: Means) {
    this.versions = new Versions(means, means.archive);
  }

  get view(): SteeringView {
    if (this.outdated) {
      const own = [...this.own.values()].map(({ view }) => view);
      const now = overview(this.means, this.ledger(), own, this.moving);
      if (JSON.stringify(now) !== JSON.stringify(this.shown)) this.shown = now;
      this.outdated = false;
    }
    return this.shown!;
  }

  get busy(): boolean {
    return this.turns.size > 0;
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  async offer(revised: Revised, driver: Driver): Promise<void> {
    for (const { view } of this.own.values()) {
      const isSame = JSON.stringify(view.revised) === JSON.stringify(revised);
      if (isSame && view.status === 'choosing') this.cancel(view.id);
    }
    await this.add(revised).offer(driver);
  }

  async propose(id: string, own: { intent: string } | { hints: Hints }): Promise<void> {
    this.own.get(id)?.propose(own);
  }

  async preview(id: string, repairId: string): Promise<void> {
    await this.own.get(id)?.preview(repairId);
  }

  async apply(id: string, repairId: string, driver: Driver): Promise<void> {
    const revision = this.own.get(id);
    if (!revision?.view.repairs.some(one => one.id === repairId)) return;
    if (revision.asking || ['queued', 'applying'].includes(revision.view.status)) return;
    revision.leaveBench();
    const waiting = { chosen: repairId, message: undefined, approval: undefined };
    revision.set({ ...waiting, status: this.busy || this.ledger().open ? 'queued' : 'applying' });
    await this.inTurn(id, async signal => {
      try {
        if (this.ledger().open) await lastRun(this.means)?.rested();
        await this.conclude();
        signal.throwIfAborted();
        revision.set({ status: 'applying' });
        const repair = revision.current(repairId);
        await new Application(this.means, this.versions, revision, repair, signal).run(driver);
        await this.conclude();
      } catch (error) {
        if (signal.reason === ABANDONED) return;
        const status = signal.aborted ? 'stopped' : 'failed';
        const message = signal.aborted ? STOPPED : messageOf(error);
        if (!revision.view.undo) {
          return revision.set({
            status: 'choosing',
            chosen: undefined,
            approval: undefined,
            message: signal.aborted ? undefined : message
          });
        }
        revision.set({ status, message, approval: undefined });
        const { ended, open } = this.ledger();
        // One that the agent has taken up goes on with its run.
        if (ended.has(id) || (open?.view.id === id && lastRun(this.means))) return;
        await this.means.host.notebook.save();
        await record(this.means, { type: 'revision-ended', id, status, message });
      }
      this.own.delete(id);
    });
    await this.settle();
  }

  approve(id: string, agreed: boolean): void {
    this.own.get(id)?.answer(agreed);
  }

  cancel(id: string): void {
    const revision = this.own.get(id);
    const status = revision?.view.status;
    revision?.leaveBench();
    if (status === 'previewing' || status === 'waiting') {
      revision!.set({ status: 'choosing', message: undefined, approval: undefined });
    } else if (status !== 'applying') {
      this.own.delete(id);
    }
    for (const [control, owner] of this.turns) if (owner === id) control.abort();
    if (this.ledger().open?.view.id === id) this.stopAgent();
    this.changed();
  }

  rewind(cardId: string): Promise<void> {
    return this.move(async () => {
      const { card } = targetOf(this.means, { type: 'card', cardId });
      const where = `just before ${quote(card.title.text)}`;
      return { where, go: shop => rewindTo(shop, card) };
    });
  }

  goTo(to: string): Promise<void> {
    return this.move(async () => {
      const { version, cells } = await this.versions.read(to);
      const where = `the version ${version.title.replace(/^B/, 'b')}`;
      return { to, where, go: shop => returnTo(shop, version, cells) };
    });
  }

  diff(versionId: string): Promise<readonly Diff[]> {
    return this.versions.diff(versionId).catch(() => []);
  }

  /** Keeps a version for an action that holds the last run. */
  async keepVersion(title: string): Promise<void> {
    const { signal } = new AbortController();
    const runs = [lastRun(this.means)!];
    await this.versions.keep(
      await Workshop.open(this.means, runs, signal, () => undefined),
      title,
      true
    );
  }

  /** The agent passes on what the user typed. It is carried out when the run has come to rest. */
  request(stage: string, intent: string): void {
    this.requested = { stage, intent };
  }

  /** To be called when the run has come to rest. */
  async settle(): Promise<void> {
    await this.conclude().catch(() => undefined);
    const { requested } = this;
    const { id: run, driver, status } = lastRun(this.means)?.log.state ?? {};
    this.requested = undefined;
    const card = this.means.cards().find(one => one.run === run && one.stage === requested?.stage);
    if (!requested || !card || status !== 'paused') return;
    const { id } = this.add({ type: 'card', cardId: card.id }).view;
    await this.propose(id, requested);
    await this.apply(id, 'own-0', driver!);
  }

  stop(reason?: unknown): void {
    for (const control of this.turns.keys()) control.abort(reason);
  }

  changed(): void {
    this.outdated = true;
    for (const listener of this.listeners) listener();
  }

  dispose(): void {
    this.listeners.clear();
    this.stop(ABANDONED);
    for (const revision of this.own.values()) revision.leaveBench();
  }

  private add(revised: Revised): Revision {
    const revision = new Revision(revised, this.means, () => this.changed());
    this.own.set(revision.view.id, revision);
    revision.aim();
    return revision;
  }

  /** Records the end of the agent's revision, if its run has finished. */
  private async conclude(): Promise<void> {
    const ledger = this.ledger();
    const ending = agentsEnding(this.means, ledger);
    if (!ending) return;
    await record(this.means, { type: 'revision-ended', id: ledger.open!.view.id, ...ending });
  }

  /** Going back does not wait for a revision, since it is the way out of one. */
  private move(
    prepare: () => Promise<{ to?: string; where: string; go(shop: Workshop): Promise<void> }>
  ): Promise<void> {
    const show = (message: string): void => {
      this.moving = { status: 'working', message };
      this.changed();
    };
    if (this.moving?.status !== 'working' && this.busy) {
      this.stop();
      this.stopAgent();
    }
    show('Going back');
    return this.inTurn(undefined, async signal => {
      let begun: { type: 'moved'; undo: string; to?: string } | undefined;
      try {
        const { to, where, go } = await prepare();
        await holdingRuns(this.means, signal, show, async shop => {
          const undo = await this.versions.keep(
            shop,
            to ? 'Before going back to a version' : `Before rewinding to ${where}`,
            !to
          );
          begun = { type: 'moved', undo, to };
          // Nothing may come between keeping the text and changing it, so this is not waited for.
          const noted = record(this.means, { ...begun, status: 'working', message: '' });
          await Promise.all([go(shop), noted.catch(() => undefined)]);
          await this.means.host.notebook.save();
          const message = [`Went back to ${where}.`, ...shop.remarks].join(' ');
          await record(this.means, { ...begun, status: 'done', message });
        });
        this.moving = undefined;
      } catch (error) {
        if (signal.reason === ABANDONED) return;
        const message = !signal.aborted
          ? messageOf(error)
          : begun
            ? STOPPED
            : 'It was stopped, and nothing was changed.';
        this.moving = { status: 'failed', message, undo: begun?.undo };
        if (begun) await record(this.means, { ...begun, status: 'failed', message });
      }
    });
  }

  private inTurn(
    owner: string | undefined,
    work: (signal: AbortSignal) => Promise<void>
  ): Promise<void> {
    const control = new AbortController();
    this.turns.set(control, owner);
    if (this.moving?.status === 'failed') this.moving = undefined;
    // What cannot be recorded of a failure is in the view already.
    return (this.queue = this.queue
      .then(() => work(control.signal))
      .catch(() => undefined)
      .finally(() => {
        this.turns.delete(control);
        this.changed();
      }));
  }

  private stopAgent(): void {
    lastRun(this.means)
      ?.stop()
      .catch(() => undefined);
  }

  private ledger(): Ledger {
    const { archive } = this.means;
    return readLedger(archive.logs(), archive.elsewhere);
  }
}
