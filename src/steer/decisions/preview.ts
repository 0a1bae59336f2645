import { OPTIONAL_STEP, decidingSteps, stepName } from '../../agent/analyst/deciding';
import { type Plan, makePlan } from '../../agent/analyst/plan';
import { Checker } from '../../monitor/checker';
import { MuseError } from '../../trace/errors';
import { randomId } from '../../trace/hash';
import type { RunState } from '../../trace/state';
import type { Preview } from '../../trace/steering';
import type { Bench } from '../../verify/bench';
import type { Helper } from '../../workspace/kernel';
import type { Cell } from '../../workspace/notebook';
import { whatIf } from '../what-if';

/** The plan that the analyst would make, measured in forks so that the kernel may be busy. */
async function planInFork({ scratchpad, signal }: Bench, state: RunState): Promise<Plan> {
  // A helper may count on what an earlier call loaded, so each call starts where the last ended.
  const chain = [await scratchpad.latest(signal)];
  async function call<T>(helper: Helper, name: string, args?: object): Promise<T> {
    const { snapshot, cells } = await scratchpad.rebuild(
      { from: chain.at(-1), cells: [{ id: name, source: '' }] },
      { signal, prepare: { helper, name, args }, needs: [] }
    );
    if (!snapshot) throw new MuseError(`The data cannot be read. ${cells[0]?.reason}`);
    chain.push(snapshot);
    return cells[0]!.prepared as T;
  }
  return makePlan({
    kernel: { call },
    signal,
    state: () => state,
    ask({ key, text }) {
      const answer = state.answers.get(key);
      if (answer !== undefined) return answer;
      throw new MuseError(`There is no preview, because the analyst would have to ask: ${text}`);
    }
  }).finally(async () => {
    for (const snapshot of chain.slice(1).reverse()) await scratchpad.release(snapshot);
  });
}

/** Runs the steps that the scores rest on, as they are and as `revised` would have them. */
export async function previewDecisions(bench: Bench, revised: RunState): Promise<Preview> {
  bench.show('Working out the new plan');
  const steps = decidingSteps(await planInFork(bench, revised));
  const names = [...steps.map(({ title }) => stepName(title)), OPTIONAL_STEP];
  const { code } = bench.subject();
  const nameOf = ({ muse }: Cell): string =>
    muse?.run === revised.id && muse.role === 'step' ? stepName(muse.title) : '';
  const present = code.filter(cell => names.includes(nameOf(cell)));
  const cells = steps.map(({ stage, title, source }): Cell => {
    const twin = present.find(cell => nameOf(cell) === stepName(title));
    const muse = { run: revised.id, stage, role: 'step', title } as const;
    const blank = { id: randomId(), type: 'code', outputs: [], executionCount: null } as const;
    return { ...(twin ?? blank), source, muse };
  });
  const now = new Checker(bench.parser).subjectOf({
    cells: present,
    measured: ({ id }) => present.find(cell => cell.id === id)?.measured
  });
  return whatIf({ ...bench, subject: () => now }, cells);
}
