import { type Breathe, type Work, finish, inSlices, slice } from '../trace/slices';

/**
 * A value for the panel that may take long to work out. If one slice is not enough, the earlier
 * value stands until the new one is ready. Work that is overtaken by a change is finished first,
 * so that a stream of changes cannot keep everything from showing.
 */
export class Showing<T> {
  private value?: T;
  private outdated = true;
  private working?: Promise<void>;
  private failed = false;

  constructor(
    private readonly work: () => Work<T>,
    private readonly onReady: () => void,
    private readonly breathe?: Breathe
  ) {}

  /** Undefined until the first is ready. */
  get latest(): T | undefined {
    if (!this.outdated || this.working) return this.value;
    const work = this.work();
    const { breathe } = this;
    // A failure in the background has nobody to reach, so the next reader meets it in one go.
    if (!breathe || this.failed) this.value = finish(work);
    else {
      const step = slice(work);
      if (step.done) this.value = step.value;
      else this.working = this.goOn(work, breathe);
    }
    this.outdated = this.failed = false;
    return this.value;
  }

  /** Resolves once the value holds every change made before this call. */
  async caughtUp(): Promise<void> {
    if (!this.breathe) return;
    await this.working;
    void this.latest;
    await this.working;
  }

  outdate(): void {
    this.outdated = true;
  }

  private async goOn(work: Work<T>, breathe: Breathe): Promise<void> {
    try {
      await breathe();
      this.value = await inSlices(work, breathe);
    } catch {
      this.outdated = this.failed = true;
    }
    this.working = undefined;
    this.onReady();
  }
}
