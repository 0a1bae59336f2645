// The memory of a process with all that it started. It needs Linux.
import fs from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

/** A process may end at any time. */
const read = path => fs.readFile(path, 'utf8').catch(() => '');

async function family(pid) {
  const threads = await fs.readdir(`/proc/${pid}/task`).catch(() => []);
  const lists = await Promise.all(threads.map(id => read(`/proc/${pid}/task/${id}/children`)));
  const children = lists.join(' ').match(/\d+/g) ?? [];
  return [pid, ...(await Promise.all(children.map(family))).flat()];
}

async function share(pid) {
  return Number(/^Pss:\s+(\d+)/m.exec(await read(`/proc/${pid}/smaps_rollup`))?.[1] ?? 0) / 1024;
}

/** The peak of the family's proportional set size during `work`, in MB. Looking slows the work. */
export async function peakMemory(pid, work) {
  let peak = 0;
  let isWorking = true;
  const watch = async () => {
    while (isWorking) {
      const members = await family(pid);
      const shares = await Promise.all(members.map(share));
      // A fork or an exit between two readings would count the shared pages twice.
      const isSteady = `${members}` === `${await family(pid)}`;
      if (isSteady)
        peak = Math.max(
          peak,
          shares.reduce((a, b) => a + b)
        );
      await sleep(10);
    }
  };
  await Promise.all([watch(), work().finally(() => (isWorking = false))]);
  return peak;
}
