import { Checker } from '../monitor/checker';
import type { CodeCell, Subject } from '../monitor/subject';
import { signed } from '../summary/numbers';
import { list } from '../summary/words';
import { MuseError } from '../trace/errors';
import type { Diff, Figure, Preview } from '../trace/steering';
import type { Bench } from '../verify/bench';
import { readOutputs } from '../verify/claims/outputs';
import type { Snapshot } from '../verify/scratch';
import type { Cell, Output } from '../workspace/notebook';
import { firstDifference, rerunFor } from './dependents';
import { figuresOf } from './figures';
import { Forks, type Trial } from './forks';

const CHANCE =
  'It may use random numbers with no fixed seed, or its cells or data may have changed since it ran. So applying the change may give other numbers than these.';
const ONLY_TEST =
  'These scores come from the test rows. Trying many changes and keeping the best makes the final score look better than it is.';

/** Sums come out a little differently on one thread than on several. */
const isSame = (a: number, b: number): boolean =>
  Math.abs(a - b) <= 1e-6 * Math.max(Math.abs(a), Math.abs(b));

const placeOf = (cells: readonly Cell[], id: string): string =>
  `cell ${cells.findIndex(cell => cell.id === id) + 1}`;

function diffsOf(now: Subject, next: readonly Cell[]): Diff[] {
  const code = next.filter(({ type }) => type === 'code');
  const gone = now.code.filter(({ id }) => !code.some(cell => cell.id === id));
  return [...code, ...gone]
    .map(({ id, muse }) => {
      const after = code.find(cell => cell.id === id);
      const title = muse?.title ?? `C${placeOf(after ? next : now.cells, id).slice(1)}`;
      const before = now.cells.find(cell => cell.id === id)?.source ?? '';
      return { title, before, after: after?.source ?? '' };
    })
    .filter(({ before, after }) => before !== after);
}

/** Whether the control gave the live result. A cell that ran unmeasured is judged by what it shows. */
function controlCautions(now: Subject, control: Trial, figures: readonly Figure[]): string[] {
  const live = figuresOf(now);
  const pairs = figures.flatMap(figure => {
    const twin = live.find(({ key }) => key === figure.key);
    return twin ? [{ figure, value: twin.value }] : [];
  });
  const numbers = (outputs: readonly Output[]): number[] =>
    readOutputs(outputs).claims.map(({ figure }) => signed(figure));
  const scoring = now.code.filter(({ id }) => control.ran.get(id)?.measured?.metrics);
  const unmeasured = scoring.filter(cell => !cell.measured);
  const shown = unmeasured.filter(cell => numbers(cell.outputs).length > 0);
  const differing = [
    ...(unmeasured.length > 0 ? [] : pairs)
      .filter(({ figure, value }) => !isSame(figure.value, value))
      .map(({ figure, value }) => {
        const [again, first] = [figure.value, value].map(one => Number(one.toPrecision(6)));
        return `${figure.label} was ${again}, not ${first}`;
      }),
    ...shown
      .filter(({ id, outputs }) => {
        const [first, again] = [numbers(outputs), numbers(control.ran.get(id)!.outputs)];
        return first.length !== again.length || first.some((one, at) => !isSame(one, again[at]!));
      })
      .map(({ id }) => `${placeOf(now.cells, id)} showed other numbers`)
  ];
  if (differing.length > 0) {
    return [
      `Run again without the change, the notebook did not give its present result: ${list(differing, 3)}. ${CHANCE}`
    ];
  }
  return shown.length < unmeasured.length
    ? ['The notebook shows no result to compare with. Both sets of numbers come from this preview.']
    : [];
}

/**
 * Runs the notebook as it would be with `cells` beside an unchanged control, both in forks of one
 * state. Throws a MuseError if either fails there, and `Declined` if the user does not let it run.
 */
export async function whatIf(bench: Bench, cells: readonly Cell[]): Promise<Preview> {
  const now = bench.subject();
  const rerun = await rerunFor(bench, cells);
  const isGone = ({ id }: Cell): boolean => !cells.some(cell => cell.id === id);
  const unchanged = now.code.filter(
    cell => isGone(cell) || rerun.cells.some(c => c.id === cell.id)
  );
  const forks = new Forks(bench);
  const skipped = new Set<string>();

  /** A cell that the change has nothing to do with, such as one that asks for input, may be left out. */
  async function run(
    from: Snapshot | undefined,
    some: readonly CodeCell[],
    isChanged: boolean
  ): Promise<Trial> {
    const kept = some.filter(({ id }) => !skipped.has(id));
    const trial = await forks.run(from, kept, isChanged ? 'Trying the change' : 'Running as it is');
    if (!trial.failure) return trial;
    const { id, reason } = trial.failure;
    if (!isChanged && !rerun.needed.has(id)) {
      skipped.add(id);
      return run(from, some, isChanged);
    }
    throw new MuseError(
      isChanged
        ? `With this change, ${placeOf(cells, id)} fails. ${reason}`
        : `There is no preview, because ${placeOf(now.cells, id)} fails in a copy of the notebook even without the change. ${reason}`
    );
  }

  try {
    await forks.ask(rerun.from);
    const shared = firstDifference(rerun.cells, unchanged);
    const start = await run(rerun.from, unchanged.slice(0, shared), false);
    const branch = async (some: readonly CodeCell[], isChanged: boolean): Promise<Trial> => {
      const trial = await run(start.snapshot, some.slice(shared), isChanged);
      if (trial.snapshot !== start.snapshot) await forks.release(trial.snapshot);
      return { ran: new Map([...start.ran, ...trial.ran]) };
    };
    const control = await branch(unchanged, false);
    const changed = await branch(rerun.cells, true);

    const figuresIn = (all: readonly Cell[], { ran }: Trial): Figure[] => {
      const measured = ({ id, source }: Cell): CodeCell['measured'] =>
        (ran.get(id) ?? now.code.find(cell => cell.id === id && cell.source === source))?.measured;
      // The cells ran from top to bottom, whatever their counts say.
      const inOrder = all.map(cell => ({ ...cell, executionCount: null }));
      return figuresOf(new Checker(bench.parser).subjectOf({ cells: inOrder, measured }));
    };
    const [before, after] = [figuresIn(now.cells, control), figuresIn(cells, changed)];
    const cautions = controlCautions(now, control, before);
    if (skipped.size > 0) {
      const places = list([...skipped].map(id => placeOf(now.cells, id)));
      cautions.push(`The preview leaves out ${places}, which could not run in a copy.`);
    }
    if (after[0]?.kind === 'test') cautions.push(ONLY_TEST);
    return { diffs: diffsOf(now, cells), before, after, cautions };
  } finally {
    await forks.dispose();
  }
}
