const LEAST_REST_MS = 50;
/** The work gets at most a tenth of the time, however slow it becomes. */
const REST_PER_MS_OF_WORK = 9;

/**
 * Does the work at once if it is rested, and else once for all that ask meanwhile. Showing a cell's
 * outputs takes longer as they grow, so doing it for each message would take their square.
 */
export function paced(work: () => void): { ask(): void; finish: () => void } {
  let resting: ReturnType<typeof setTimeout> | undefined;
  let due = false;
  const run = (): void => {
    resting = undefined;
    if (!due) return;
    due = false;
    const start = performance.now();
    work();
    resting = setTimeout(run, LEAST_REST_MS + REST_PER_MS_OF_WORK * (performance.now() - start));
  };
  return {
    ask() {
      due = true;
      if (resting === undefined) run();
    },
    finish() {
      clearTimeout(resting);
      if (due) work();
    }
  };
}
