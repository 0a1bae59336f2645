import { count, quote } from '../../../summary/words';
import { hashText } from '../../../trace/hash';

import { factAt } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import type { CodeCell, Subject } from '../../subject';
import { remembered } from '../walk';
import { errorOf, isInHand, recordedExecution } from './runs';
import { isRead, isWrite, stepsOf, type Touch } from './variables';
import { linesOf } from './wording';

/** A cell's last change to a variable. */
interface Change {
  readonly cell: CodeCell;
  readonly touch: Touch;
  /** The cell's execution count, or Infinity if it was edited since. */
  readonly time: number;
  /** The change that led to this one: a cell above that was run again before this one was. */
  readonly cause?: Change;
}

/** The latest change among all that a variable's value rests on: to all of it, or to one column. */
interface History {
  whole?: Change;
  any?: Change;
  readonly columns: Map<string, Change | undefined>;
}

const later = (a: Change | undefined, b: Change | undefined): Change | undefined =>
  !a || (b && b.time > a.time) ? b : a;

const hashOf = remembered(({ source }: { source: string }) => hashText(source));

/** Comments and spacing change no result. */
const bare = (source: string): string =>
  source
    .replace(/^\s*#.*|\s+#[^'"\n]*$|\s+$/gm, '')
    .replace(/\n+/g, '\n')
    .trim();

/** The line from which a cell differs from the source that a run executed, if it does. */
function editedAt(subject: Subject, cell: CodeCell): number | undefined {
  const execution = cell.executionCount === null ? undefined : recordedExecution(subject, cell);
  if (!execution || execution.hash === hashOf(cell.module)) return undefined;
  const written = subject.runs.map(({ state }) => state.cells.get(cell.id)).findLast(Boolean);
  if (!written || hashOf(written) !== execution.hash) return 1;
  if (bare(written.source) === bare(cell.source)) return undefined;
  return Math.max(1, linesOf(cell).findIndex((line, at) => line !== linesOf(written)[at]) + 1);
}

/** Makes the test of whether a cell ran in the same kernel session as another that has a higher count. */
function sessionTest(
  subject: Subject,
  counts: readonly number[]
): (early: CodeCell, late: CodeCell) => boolean {
  const used = new Set(counts);
  let firstGap = 1;
  while (used.has(firstGap)) firstGap++;
  const incarnation = (cell: CodeCell): string | undefined =>
    recordedExecution(subject, cell)?.incarnation;
  return (early, late) => {
    const [one, other] = [incarnation(early), incarnation(late)];
    if (one && other) return one === other;
    // A count that comes twice shows two sessions. In a single one, the late cell had also run
    // before the early one, under a count that is now missing.
    return used.size === counts.length && firstGap < early.executionCount!;
  };
}

/** For each cell with a result, the latest change that the result rests on. */
function latestChanges(subject: Subject): Map<CodeCell, Change | undefined> {
  const histories = new Map<string, History>();
  const functions = new Map<string, readonly Touch[]>();
  const latest = new Map<CodeCell, Change | undefined>();
  const seen = ({ name, columns }: Touch): Change | undefined => {
    const history = histories.get(name);
    if (!history || !columns) return history?.any;
    return columns.map(column => history.columns.get(column)).reduce(later, history.whole);
  };
  // A cell that ran after one below it was run again, or out of turn.
  const lowestBelow = new Map<CodeCell, number>();
  subject.code.reduceRight((lowest, cell) => {
    lowestBelow.set(cell, lowest);
    return Math.min(lowest, cell.executionCount ?? Infinity);
  }, Infinity);

  for (const cell of subject.code) {
    if (cell.executionCount === null || errorOf(cell)) continue;
    const time = editedAt(subject, cell) ? Infinity : cell.executionCount;
    let needs: Change | undefined;
    for (const { touches, later: deferred, statement } of stepsOf(cell.module)) {
      const reads = touches
        .filter(isRead)
        .flatMap(read => [read, ...(functions.get(read.name) ?? [])]);
      const input = reads.map(seen).reduce(later, undefined);
      needs = later(needs, input);
      const rerun = needs && needs.cell !== cell && needs.time > lowestBelow.get(needs.cell)!;
      const cause = rerun ? (needs!.cause ?? needs) : needs?.cause;
      for (const touch of touches) {
        if (touch.kind === 'imports') histories.delete(touch.name);
        if (!isWrite(touch)) continue;
        const change = later({ cell, touch, time, cause }, input);
        const history = histories.get(touch.name);
        if (touch.kind === 'binds') {
          histories.set(touch.name, { whole: change, any: change, columns: new Map() });
          functions.set(touch.name, statement.kind === 'function' ? deferred.filter(isRead) : []);
        } else if (history) {
          history.any = later(history.any, change);
          if (!touch.columns) history.whole = later(history.whole, change);
          for (const column of touch.columns ?? []) history.columns.set(column, change);
        }
      }
    }
    if (cell.outputs.some(output => !('name' in output) || output.name !== 'stderr')) {
      latest.set(cell, needs);
    }
  }
  return latest;
}

const REPAIRS = ['Run the notebook again from the top.'];
const results = (cells: readonly CodeCell[]): string =>
  cells.length > 1 ? `This result and ${count(cells.length - 1, 'other')} are` : 'This result is';

export const staleResult: Rule = {
  id: 'stale-result',
  title: 'A result is out of date',
  severities: ['medium'],
  sources: ['code', 'run'],
  why: 'A notebook keeps showing a result after the steps that it came from have changed. What you read may not be what the code gives now.',
  firesWhen:
    'A cell that sets something was run again after the results that rest on it, or was edited after the agent ran it.',
  quietWhen:
    'The cell only imports or displays, or sets nothing that the results use, or the execution counts come from different kernel sessions.',
  check(subject) {
    const counts = subject.code.flatMap(cell => cell.executionCount ?? []);
    const inOrder = counts.every((one, at) => at === 0 || one > counts[at - 1]!);
    if (inOrder && !subject.code.some(cell => editedAt(subject, cell))) return [];
    const sameSession = sessionTest(subject, counts);
    const stale = new Map<CodeCell, { change?: Change; cells: CodeCell[] }>();
    const add = (root: CodeCell, cell: CodeCell, change?: Change): void => {
      if (!stale.has(root)) stale.set(root, { change, cells: [] });
      stale.get(root)!.cells.push(cell);
    };
    for (const [cell, change] of latestChanges(subject)) {
      if (isInHand(subject, cell)) continue;
      const isAfter = (one: Change | undefined): one is Change =>
        !!one &&
        one.time > cell.executionCount! &&
        (one.time === Infinity || sameSession(cell, one.cell));
      if (isAfter(change)) {
        const root = isAfter(change.cause) ? change.cause : change;
        if (!isInHand(subject, root.cell)) add(root.cell, cell, root);
      } else if (editedAt(subject, cell)) {
        add(cell, cell);
      }
    }
    return [...stale].map(([root, { change, cells }]): Alarm => {
      const edited = editedAt(subject, root);
      const shown = cells
        .slice(0, 4)
        .map(cell => factAt(cell, 1, 'This result is from before that.'));
      if (edited || !change) {
        return {
          severity: 'medium',
          cellId: root.id,
          line: edited ?? 1,
          message: `This step was edited after it ran, so ${count(cells.length, 'result')} may no longer be what the code gives.`,
          evidence: [factAt(root, edited ?? 1, 'The code was changed here.'), ...shown],
          repairs: REPAIRS
        };
      }
      const { name, line } = change.touch;
      return {
        severity: 'medium',
        cellId: cells[0]!.id,
        line: 1,
        message: `${results(cells)} older than the last run of the step that sets ${quote(name)}, so what is shown may no longer be what the code gives.`,
        evidence: [
          factAt(root, line, `This step set ${quote(name)} in execution ${change.time}.`),
          ...shown
        ],
        repairs: REPAIRS
      };
    });
  }
};
