import { Checker } from '../monitor/checker';
import type { CodeCell, Subject } from '../monitor/subject';
import { signed } from '../summary/numbers';
import { capitalise, list } from '../summary/words';
import { MuseError } from '../trace/errors';
import type { Diff, Figure, Preview } from '../trace/steering';
import type { Bench } from '../verify/bench';
import { readOutputs } from '../verify/claims/outputs';
import type { Snapshot } from '../verify/scratch';
import type { Cell, Output } from '../workspace/notebook';
import { firstDifference, type Rerun, rerunFor } from './dependents';
import { figuresOf } from './figures';
import { Forks, type Trial } from './forks';

const CHANCE =
  'It may use random numbers with no fixed seed, or its cells or data may have changed since it ran. So applying the change may give other numbers than these.';
const ONLY_TEST =
  'These scores come from the test rows. Trying many changes and keeping the best makes the final score look better than it is.';

/** Sums come out a little differently on one thread than on several. */
export const isSame = (a: number, b: number): boolean =>
  Math.abs(a - b) <= 1e-6 * Math.max(Math.abs(a), Math.abs(b));

const placeOf = (cells: readonly Cell[], id: string): string =>
  `cell ${cells.findIndex(cell => cell.id === id) + 1}`;

function diffsOf(now: Subject, next: readonly Cell[]): Diff[] {
  const code = next.filter(({ type }) => type === 'code');
  const gone = now.code.filter(({ id }) => !code.some(cell => cell.id === id));
  return [...code, ...gone]
    .map(({ id, muse }) => {
      const after = code.find(cell => cell.id === id);
      const title = muse?.title ?? capitalise(placeOf(after ? next : now.cells, id));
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

/** A cell was stopped in a copy of a snapshot, as it is when a variable that it needs cannot be copied. */
class CopyFailed extends Error {}

/** The control and the change, run one after the other from one state. */
class Comparison {
  /** The cells that the change has nothing to do with, and that cannot run in a fork. */
  readonly skipped = new Set<string>();

  constructor(
    private readonly forks: Forks,
    private readonly rerun: Rerun,
    private readonly now: Subject,
    private readonly next: readonly Cell[]
  ) {}

  async both(): Promise<[control: Trial, changed: Trial]> {
    const { from, above, cells } = this.rerun;
    const ids = new Set(cells.map(({ id }) => id));
    const isGone = (id: string): boolean =>
      !this.next.some(cell => cell.id === id && /\S/.test(cell.source));
    const unchanged = this.now.code.filter(({ id }) => ids.has(id) || isGone(id));
    const shared = firstDifference(cells, unchanged);
    try {
      const start = await this.run(from, unchanged.slice(0, shared), false);
      return await this.branch(start, unchanged.slice(shared), cells.slice(shared));
    } catch (error) {
      if (!(error instanceof CopyFailed)) throw error;
      return this.branch({ ran: new Map() }, [...above, ...unchanged], [...above, ...cells]);
    }
  }

  private async branch(
    start: Trial,
    unchanged: readonly Cell[],
    cells: readonly Cell[]
  ): Promise<[Trial, Trial]> {
    const side = async (some: readonly Cell[], isChanged: boolean): Promise<Trial> => {
      const { ran, snapshot } = await this.run(start.snapshot, some, isChanged);
      if (snapshot !== start.snapshot) await this.forks.release(snapshot);
      return { ran: new Map([...start.ran, ...ran]) };
    };
    return [await side(unchanged, false), await side(cells, true)];
  }

  private async run(
    from: Snapshot | undefined,
    cells: readonly Cell[],
    isChanged: boolean
  ): Promise<Trial> {
    const kept = cells.filter(({ id }) => !this.skipped.has(id));
    const doing = isChanged ? 'Trying the change' : 'Running without the change';
    const trial = await this.forks.run(from, kept, doing);
    if (!trial.failure) return trial;
    const { id, status, reason = '' } = trial.failure;
    if (!isChanged && !this.rerun.needed.has(id)) {
      this.skipped.add(id);
    } else if (status === 'stopped' && from && !isChanged) {
      throw new CopyFailed();
    } else if (status !== 'blocked' || !(await this.forks.openNetwork())) {
      throw new MuseError(
        isChanged
          ? `With this change, ${placeOf(this.next, id)} fails. ${reason}`
          : `There is no preview, because ${placeOf(this.now.cells, id)} fails in a copy of the notebook even without the change. ${reason}`
      );
    }
    return this.run(from, cells, isChanged);
  }
}

/**
 * Runs the notebook as it would be with `cells` beside an unchanged control, both in forks. Throws
 * a MuseError if either fails there, and `Declined` if the user does not let it run.
 */
export async function whatIf(bench: Bench, cells: readonly Cell[]): Promise<Preview> {
  const now = bench.subject();
  const rerun = await rerunFor(bench, cells);
  const forks = new Forks(bench);
  await forks.ask(rerun.from);
  const comparison = new Comparison(forks, rerun, now, cells);
  const [control, changed] = await comparison.both().finally(() => forks.dispose());

  const reached = now.code.findIndex(({ id }) => id === rerun.above.at(-1)?.id) + 1;
  const figuresIn = (all: readonly Cell[], { ran }: Trial): Figure[] => {
    // The cells that a snapshot stands for were measured when the kernel ran them.
    const measured = ({ id }: Cell): CodeCell['measured'] =>
      (ran.get(id) ?? now.code.slice(0, reached).find(cell => cell.id === id))?.measured;
    // The cells ran from top to bottom, whatever their counts say.
    const inOrder = all.map(cell => ({ ...cell, executionCount: null }));
    return figuresOf(new Checker(bench.parser).subjectOf({ cells: inOrder, measured }));
  };
  const [before, after] = [figuresIn(now.cells, control), figuresIn(cells, changed)];
  const cautions = controlCautions(now, control, before);
  if (comparison.skipped.size > 0) {
    const places = list([...comparison.skipped].map(id => placeOf(now.cells, id)));
    cautions.push(`The preview leaves out ${places}, which could not run in a copy.`);
  }
  if (after[0]?.kind === 'test') cautions.push(ONLY_TEST);
  return { diffs: diffsOf(now, cells), before, after, cautions };
}
