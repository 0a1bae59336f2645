import { describeChoices, firstChangedStage } from '../../steer/decisions/changes';
import { MuseError, messageOf } from '../../trace/errors';
import type { Driver, Hints } from '../../trace/events';
import { randomId } from '../../trace/hash';
import { rebased, withHints } from '../../trace/revisions';
import type { Repair, Revised } from '../../trace/steering';
import type { Bench } from '../../verify/bench';
import { untilAborted } from '../../workspace/abort';
import { openBench } from '../inquiry/bench';
import { Task } from '../inquiry/task';
import type { QuestionView } from '../inquiry-view';
import type { RevisionView } from '../steering-view';
import { requireTrust } from '../trust';
import { type Means, record } from './means';
import { type Target, handOffFor, lastRun, requestFor, targetOf } from './offers';

const MOST_REPAIRS = 3;
const NO_REPAIR = {
  model: 'MUSE has no ready repair for this. Say in your own words what should change.',
  builtin:
    'MUSE has no repair that it can make safely here. With a model set up, you can ask for a change in your own words.'
};

/** A revision of this page, until the trace has its end. */
export class Revision {
  view: RevisionView;
  /** Absent if what the user chose was gone by then. */
  target?: Target;
  /** Takes the answer to a question that Apply has put. */
  asking?: (agreed: boolean) => void;
  private task?: Task;
  /** The run's hints when each repair was offered. */
  private readonly bases = new Map<string, Hints>();

  constructor(
    revised: Revised,
    private readonly around: Means,
    private readonly onChange: () => void
  ) {
    const cardId = revised.type === 'card' ? revised.cardId : '';
    const about = { id: randomId(), time: Date.now(), revised, cardId, text: '' };
    this.view = { ...about, status: 'choosing', repairs: [] };
  }

  set(changes: Partial<RevisionView>): void {
    this.view = { ...this.view, ...changes };
    this.onChange();
  }

  /** Finds what the user chose. */
  aim(): void {
    try {
      const { card, warning } = (this.target = targetOf(this.around, this.view.revised));
      this.set({ cardId: card.id, text: warning?.message ?? card.title.text });
    } catch (error) {
      this.set({ status: 'failed', message: messageOf(error) });
    }
  }

  async offer(driver: Driver): Promise<void> {
    const { target } = this;
    if (!target) return;
    await this.onBench('choosing', async bench => {
      const ready = await target.repairer.repairs(bench, this.view.revised);
      const intents = driver === 'builtin' ? [] : (target.warning?.repairs ?? []);
      const requests = intents.map((intent, at) =>
        requestFor(`request-${at}`, intent.replace(/\.$/, ''))
      );
      this.list([...ready, ...requests].slice(0, MOST_REPAIRS));
    });
    const { repairs, message } = this.view;
    if (repairs.length === 0 && !message) {
      this.set({ message: NO_REPAIR[driver === 'builtin' ? driver : 'model'] });
    }
  }

  propose(own: { intent: string } | { hints: Hints }): void {
    if (this.view.status !== 'choosing' || !this.target) return;
    const { repairs } = this.view;
    const state = lastRun(this.around)?.log.state;
    const repairId = `own-${repairs.length}`;
    let repair: Repair;
    if ('intent' in own) {
      if (!own.intent.trim()) return this.set({ message: 'Say what should change.' });
      repair = requestFor(repairId, own.intent.trim());
    } else if (state && this.target.stage) {
      const hints = withHints(state, own.hints);
      const stage = firstChangedStage(state.hints, hints);
      const change = { type: 'decisions', hints, stage } as const;
      repair = {
        id: repairId,
        title: 'Your own choices',
        detail: describeChoices(state.hints, hints),
        change
      };
    } else {
      return this.set({
        message: 'These choices apply only to the stages of the latest analysis.'
      });
    }
    this.list([...repairs, repair]);
    this.set({ message: undefined });
  }

  async preview(repairId: string): Promise<void> {
    const offered = this.view.repairs.find(repair => repair.id === repairId);
    if (this.view.status !== 'choosing' || !offered?.canPreview) return;
    const { title, detail, change } = this.current(repairId);
    const repair = { id: repairId, title, detail, change };
    await this.onBench('previewing', async bench => {
      const { archive, host } = this.around;
      for (const log of archive.logs()) requireTrust(log, host.notebook);
      const preview = await this.target!.repairer.preview(bench, repair);
      bench.signal.throwIfAborted();
      await record(this.around, { type: 'previewed', id: this.view.id, repair, preview });
      this.list(this.view.repairs.map(one => (one.id === repairId ? { ...one, preview } : one)));
    });
  }

  /** A change of decisions must keep those that another revision has made since it was offered. */
  current(repairId: string): RevisionView['repairs'][number] {
    const repair = this.view.repairs.find(({ id }) => id === repairId)!;
    const [base, now] = [this.bases.get(repairId)!, this.hints()];
    if (repair.change.type !== 'decisions' || JSON.stringify(base) === JSON.stringify(now))
      return repair;
    const hints = rebased(base, repair.change.hints, now);
    const change = { ...repair.change, hints, stage: firstChangedStage(now, hints) };
    const handOff = handOffFor(this.around, this.target!, { ...repair, change });
    return { ...repair, change, handOff };
  }

  /** Returns only if the user lets Apply do this. */
  async ask(text: string, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const answer = new Promise<boolean>(resolve => (this.asking = resolve));
    this.set({ status: 'waiting', approval: { topic: 'files', text } });
    const agreed = await untilAborted(answer, signal).finally(() => (this.asking = undefined));
    if (!agreed) throw new MuseError('The repair was not applied, since that was not agreed to.');
    this.set({ status: 'applying', approval: undefined });
  }

  private hints(): Hints {
    return lastRun(this.around)?.log.state?.hints ?? {};
  }

  private list(repairs: readonly Repair[]): void {
    for (const { id } of repairs) if (!this.bases.has(id)) this.bases.set(id, this.hints());
    this.set({
      repairs: repairs.map(repair => {
        const handOff = handOffFor(this.around, this.target!, repair);
        return { ...repair, handOff, canPreview: handOff === undefined };
      })
    });
  }

  /** Works beside the kernel as a check does, with its approvals. A failure becomes the message. */
  private async onBench(
    status: RevisionView['status'],
    work: (bench: Bench) => Promise<void>
  ): Promise<void> {
    const { around } = this;
    const { id, time, text } = this.view;
    const blank = { text, anchors: [], answer: '', citations: [], cells: [] };
    const view: QuestionView = { ...blank, id, time, kind: 'question', status: 'working' };
    const task: Task = new Task(view, around.archive, around.host.attended, () => {
      if (this.task !== task) return;
      const { status: now, message, approval } = task.view;
      const shown = now === 'waiting' ? now : now === 'working' ? status : 'choosing';
      this.set({ status: shown, message, approval });
    });
    this.task = task;
    await task.perform(() => work(openBench(around, around.archive, task)));
    if (this.task === task) this.task = undefined;
  }

  answer(agreed: boolean): void {
    this.task?.answer(agreed);
    this.asking?.(agreed);
  }

  /** Ends the work on the bench, which then no longer changes the view. */
  leaveBench(): void {
    const { task } = this;
    this.task = undefined;
    task?.cancel();
  }
}
