/** Long work, which yields wherever it can be put down for a moment. */
export type Work<T> = Generator<void, T, void>;

/** Resolves once a page has had its turn to take keys and to draw. */
export type Breathe = () => Promise<void>;

/** With the step that overruns it, this stays well under the 50 ms at which typing is felt to lag. */
const SLICE_MS = 12;

export function finish<T>(work: Work<T>): T {
  let step = work.next();
  while (!step.done) step = work.next();
  return step.value;
}

/** Does as much of the work as fits in one slice. */
export function slice<T>(work: Work<T>): IteratorResult<void, T> {
  const end = performance.now() + SLICE_MS;
  let step = work.next();
  while (!step.done && performance.now() < end) step = work.next();
  return step;
}

/** With no page to breathe for, the work is done in one go. */
export async function inSlices<T>(work: Work<T>, breathe?: Breathe): Promise<T> {
  if (!breathe) return finish(work);
  for (;;) {
    const step = slice(work);
    if (step.done) return step.value;
    await breathe();
  }
}
