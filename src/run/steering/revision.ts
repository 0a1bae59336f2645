import { randomId } from '../../trace/hash';
import type { Revised } from '../../trace/steering';
import type { Bench } from '../../verify/bench';
import type { Archive, Surroundings } from '../inquiry/archive';
import { openBench } from '../inquiry/bench';
import { Task } from '../inquiry/task';
import type { QuestionView } from '../inquiry-view';
import type { RevisionView } from '../steering-view';
import type { Target } from './offers';

/** A revision of this page, until the trace has its end. */
export class Revision {
  view: RevisionView;
  /** Absent if what the user chose was gone by then. */
  target?: Target;
  private task?: Task;

  constructor(
    revised: Revised,
    private readonly around: Surroundings & { readonly archive: Archive },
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

  /** Works beside the kernel as a check does, with its approvals. A failure becomes the message. */
  async onBench(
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
  }

  /** Ends the work on the bench, which then no longer changes the view. */
  leaveBench(): void {
    const { task } = this;
    this.task = undefined;
    task?.cancel();
  }
}
