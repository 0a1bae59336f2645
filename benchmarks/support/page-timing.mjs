// Times as the page itself sees them.
import assert from 'node:assert/strict';

/** Gives each document `onScreen(holds)`: the time at which a frame that meets the condition is drawn. */
export function watchScreen(page) {
  return page.addInitScript(() => {
    const { requestAnimationFrame } = globalThis;
    const drawn = () =>
      new Promise(resolve => {
        // A message that is sent from a frame's callback arrives once that frame has been painted.
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = resolve;
        requestAnimationFrame(() => port2.postMessage(null));
      });
    globalThis.onScreen = async holds => {
      const deadline = Date.now() + 120_000;
      do {
        await drawn();
        if (Date.now() > deadline) throw new Error(`It never came to be that ${holds}`);
      } while (!holds());
      return performance.timeOrigin + performance.now();
    };
  });
}

/** The longest task of the page's main thread during `work`, in milliseconds. */
export async function longestTask(page, work) {
  const browser = page.context().browser();
  const mark = name => page.evaluate(name => void performance.mark(name), name);
  const categories = ['disabled-by-default-devtools.timeline', 'blink.user_timing'];
  await browser.startTracing(page, { categories });
  await mark('from');
  await work();
  await mark('to');
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  const [from, to] = ['from', 'to'].map(mark => traceEvents.findLast(({ name }) => name === mark));
  const tasks = traceEvents.filter(
    ({ name, pid, tid, ts, dur }) =>
      name === 'RunTask' &&
      pid === from.pid &&
      tid === from.tid &&
      dur &&
      ts > from.ts &&
      ts < to.ts
  );
  assert(tasks.length > 0);
  return tasks.reduce((most, { dur }) => Math.max(most, dur), 0) / 1000;
}
