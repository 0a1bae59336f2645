import { MuseError } from '../../trace/errors';
import type { Driver } from '../../trace/events';
import { randomId } from '../../trace/hash';
import type { Anchor, Outcome, Plan } from '../../trace/inquiry';
import { answerWithModel } from '../../verify/ask/answer';
import { authorOf } from '../../verify/ask/author';
import type { AskBench } from '../../verify/ask/bench';
import { answerFromFacts } from '../../verify/ask/facts';
import { createVerifier } from '../../verify/checks';
import { ABANDONED } from '../../workspace/kernel';
import type { Exchange, Inquiry, QuestionView, VerificationView } from '../inquiry-view';
import { Archive, type Surroundings } from './archive';
import { openBench } from './bench';
import { checkFiles } from './check-files';
import { History } from './history';
import { recollect } from './recollection';
import { Speakers } from './speakers';
import { Standing } from './standing';
import { Task } from './task';

type Subject = Pick<VerificationView, 'anchor' | 'text' | 'plans'>;

export class Inquiries implements Inquiry {
  private readonly tasks = new Map<string, Task>();
  private readonly listeners = new Set<() => void>();
  private readonly history = new History();
  private readonly verifier = createVerifier();
  readonly archive: Archive;
  private readonly standing: Standing;
  private readonly speakers: Speakers;
  private list: readonly Exchange[] = [];
  private outdated = false;
  private reading: Promise<void> = Promise.resolve();
  /** Calls off what is being made ready for the latest offer. */
  private preparation = new AbortController();
  /** The last run's files when the results were last compared with them. */
  private runFiles?: object;

  constructor(
    private readonly around: Surroundings,
    outdatedCells: () => readonly string[]
  ) {
    this.archive = new Archive(around);
    this.standing = new Standing(around, this.archive, outdatedCells);
    this.speakers = new Speakers(around.host);
  }

  get exchanges(): readonly Exchange[] {
    if (this.outdated) {
      const now = this.all().map(one => this.standing.of(one, this.around.shownWarnings));
      const { list } = this;
      if (now.length !== list.length || now.some((one, at) => one !== list[at])) this.list = now;
      this.outdated = false;
    }
    return this.list;
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** To be called when the notebook, its warnings or a trace has changed. */
  recheck(): void {
    const files = this.around.runs().at(-1)?.log.state?.files;
    if (files !== this.runFiles || this.history.isBehind(this.archive.logs())) void this.refresh();
    this.runFiles = files;
    if (this.outcomes().length > 0) this.changed();
  }

  refresh(): Promise<void> {
    return (this.reading = this.reading.then(async () => {
      await this.history.catchUp(this.archive.logs(), id => this.tasks.has(id));
      await this.standing.look(this.outcomes());
      this.changed();
    }));
  }

  ask(text: string, anchors: readonly Anchor[], driver: Driver): Promise<void> {
    const earlier = this.exchanges.flatMap(recollect);
    const task = this.add<QuestionView>({
      ...fresh(),
      kind: 'question',
      text,
      anchors,
      answer: '',
      citations: []
    });
    const { id: exchange, time: began } = task.view;
    task.record({ type: 'asked', exchange, began, text, anchors });
    const work = async (): Promise<void> => {
      const bench = this.bench(task);
      if (driver === 'builtin') return task.update(await answerFromFacts(bench, text, anchors));
      const speaker = await this.speakers.open(task, driver);
      task.update({ answeredBy: speaker.info.name });
      await answerWithModel(bench, speaker, { text, anchors, earlier }, said => task.update(said));
    };
    return task.perform(work, () => {
      const { answer, citations, answeredBy, handOver } = task.view;
      task.record({ type: 'answered', exchange, answer, citations, answeredBy, handOver });
    });
  }

  offer(anchor: Anchor): Promise<void> {
    const task = this.addCheck({ anchor, text: anchor.label, plans: [] });
    return task.perform(async () => {
      const { text, plans } = await this.verifier.offer(this.bench(task), anchor);
      task.update({ text, plans });
      if (plans.length === 0) return undefined;
      this.prepare(task, anchor);
      return 'choosing';
    });
  }

  async choose(id: string, planId: string): Promise<void> {
    const offer = this.offered(id);
    const plan = offer?.plans.find(plan => plan.id === planId);
    if (!offer || !plan) return;
    await this.check(this.taskFor(offer), plan, bench =>
      this.verifier.verify(bench, offer.anchor!, plan)
    );
  }

  async chooseOwn(id: string, plan: string, driver: Driver): Promise<void> {
    const offer = this.offered(id);
    if (!offer || !plan.trim()) return;
    const task = this.taskFor(offer);
    const chosen = { id: 'own', title: 'Your own plan', detail: plan, decides: true };
    await this.check(task, chosen, async bench => {
      if (driver === 'builtin') {
        throw new MuseError(
          'Your own plan needs a model to carry it out. Set one up, or choose one of the plans offered.'
        );
      }
      const speaker = await this.speakers.open(task, driver);
      return this.verifier.verifyWith(
        bench,
        offer.anchor!,
        authorOf(bench, speaker, offer.anchor!, plan)
      );
    });
  }

  verifyEverything(): Promise<void> {
    const task = this.addCheck({ text: 'Each headline number of the final report', plans: [] });
    return this.check(task, undefined, bench => this.verifier.verifyReport(bench));
  }

  approve(id: string, agreed: boolean): void {
    this.tasks.get(id)?.answer(agreed);
  }

  cancel(id: string): void {
    this.tasks.get(id)?.cancel();
  }

  stored(): Promise<void> {
    return this.archive.stored();
  }

  dispose(): void {
    this.listeners.clear();
    this.archive.dispose();
    this.preparation.abort();
    for (const task of this.tasks.values()) task.cancel(ABANDONED);
  }

  /** Whatever goes wrong here is met again, and told, by the check that the user chooses. */
  private prepare(task: Task, anchor: Anchor): void {
    this.preparation.abort();
    this.preparation = new AbortController();
    const signal = AbortSignal.any([task.signal, this.preparation.signal]);
    this.verifier.prepare({ ...this.bench(task), signal }, anchor).catch(() => undefined);
  }

  private check(
    task: Task<VerificationView>,
    chosen: Plan | undefined,
    verify: (bench: AskBench) => Promise<Outcome[]>
  ): Promise<void> {
    const { id: exchange, time: began, anchor, text, plans } = task.view;
    this.archive.gather();
    task.record({ type: 'check-started', exchange, began, anchor, text, plans, chosen });
    const { preparation } = this;
    const work = async (): Promise<void> => {
      task.update({ chosen });
      const bench = this.bench(task);
      const outcomes = await verify(bench);
      await this.standing.look(outcomes);
      bench.signal.throwIfAborted();
      task.update({ outcomes: outcomes.map(outcome => ({ ...outcome, stale: false })) });
      task.record({ type: 'checked', exchange, outcomes });
      const files = checkFiles(this.standing.of(task.view) as VerificationView);
      task.keep(async ({ store }) => {
        for (const [name, content] of Object.entries(files)) await store.put(name, content);
      });
    };
    return task.perform(work, () => preparation.abort());
  }

  private offered(id: string): VerificationView | undefined {
    const found = this.all().find(exchange => exchange.id === id);
    return found?.kind === 'verification' && found.anchor ? found : undefined;
  }

  /** The offer itself while it waits for a plan, and afterwards a new check of the same thing. */
  private taskFor({ id, status, anchor, text, plans }: VerificationView): Task<VerificationView> {
    if (status === 'choosing') return this.tasks.get(id) as Task<VerificationView>;
    return this.addCheck({ anchor, text, plans });
  }

  private addCheck(subject: Subject): Task<VerificationView> {
    return this.add<VerificationView>({
      ...fresh(),
      ...subject,
      kind: 'verification',
      outcomes: []
    });
  }

  private add<View extends Exchange>(view: View): Task<View> {
    const task = new Task(view, this.archive, this.around.host.attended, () => this.changed());
    this.tasks.set(view.id, task);
    return task;
  }

  private bench(task: Task): AskBench {
    return openBench(this.around, this.archive, task);
  }

  private all(): Exchange[] {
    const own = [...this.tasks.values()].map(task => task.view);
    return [...this.history.exchanges.values(), ...own].sort((a, b) => a.time - b.time);
  }

  private outcomes(): Outcome[] {
    return this.all().flatMap(one => (one.kind === 'verification' ? one.outcomes : []));
  }

  private changed(): void {
    this.outdated = true;
    for (const listener of this.listeners) listener();
  }
}

function fresh(): Pick<Exchange, 'id' | 'time' | 'status' | 'cells'> {
  return { id: randomId(), time: Date.now(), status: 'working', cells: [] };
}
