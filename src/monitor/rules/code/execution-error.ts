import { shorten } from '../../../summary/words';
import { outputText } from '../../../workspace/outputs';
import { factAt } from '../../evidence';
import type { Alarm, Rule } from '../../rule';
import type { CodeCell, Subject } from '../../subject';
import { hiddenFailure } from './hidden-failures';
import { standInsOf } from './invented-data';
import { errorOf, isInHand, recordedExecution } from './runs';
import { isRead, stepsOf, type Touch, touchesOf } from './variables';
import { commentsAt, linesOf, proseAround } from './wording';

interface Failure {
  readonly cell: CodeCell;
  readonly line: number;
  readonly error: string;
  /** The variables that the cell did not get to set. */
  readonly unset: readonly string[];
  /** What the failed statement did. A later cell that does all of it is a repair. */
  readonly deeds: readonly string[];
  /** The cells that failed because of this one. */
  readonly casualties: CodeCell[];
}

/** Text that shows an error on purpose says so. */
const EXPECTED =
  /\b(raise|throw|give|get|cause|produce|result|lead|see|expect)\w*( in| to)? (an|this|the following) (error|exception)\b(?! (of|rate))|\b(will|should) (fail|not work)|\bwon.t work/i;
const NEGATION = /\b(not|cannot|can.t|error|fails?)\b/i;

/** The cell's own line in the traceback. An error with none came from showing the result. */
function failedLine(cell: CodeCell): number {
  const traceback = outputText(cell.outputs.filter(({ output_type }) => output_type === 'error'));
  const frame = /(?:In ?\[\d*\]|ipython-input|ipykernel_)(?:.*, line (\d+)|[^]*?^-+> *(\d+))/m;
  const line = Number(frame.exec(traceback)?.slice(1).find(Boolean));
  return line >= 1 && line <= linesOf(cell).length ? line : (cell.module.body.at(-1)?.line ?? 1);
}

const deedOf = ({ name, columns = [] }: Touch): string => [name, ...columns].join('\n');

/** The variables that a cell sets, and the calls that it makes, on these lines. */
function deedsOf(cell: CodeCell, from = 1, to = Infinity): { sets: Touch[]; calls: string[] } {
  const within = ({ line }: { line: number }): boolean => line >= from && line <= to;
  const touches = touchesOf(cell.module).filter(within);
  const calls = cell.facts.operations.filter(op => op.kind === 'call' && within(op));
  return {
    sets: touches.filter(touch => !isRead(touch)),
    calls: [
      ...calls.map(({ name }) => `${name}()`),
      ...touches.filter(isRead).map(({ name }) => `<${name}`)
    ]
  };
}

function failureOf(subject: Subject, cell: CodeCell): Failure | undefined {
  const shown = errorOf(cell);
  const died = recordedExecution(subject, cell)?.status === 'lost';
  if (shown && cell.meantToFail) return undefined;
  if (shown ? /^(KeyboardInterrupt|SystemExit)$/.test(shown.ename) : !died) return undefined;
  const line = failedLine(cell);
  const starts = stepsOf(cell.module).map(({ statement }) => statement.line);
  const from = starts.findLast(start => start <= line) ?? line;
  const { sets, calls } = deedsOf(cell, from, (starts.find(start => start > line) ?? Infinity) - 1);
  return {
    cell,
    line,
    error: shown ? shorten(`${shown.ename}: ${shown.evalue}`, 120) : 'the kernel stopped',
    unset: deedsOf(cell, from).sets.map(({ name }) => name),
    deeds: sets.length > 0 ? sets.map(deedOf) : calls,
    casualties: []
  };
}

/** The failures that no later cell made good, without those that only follow from another. */
function unrepaired(subject: Subject): Failure[] {
  const failures: Failure[] = [];
  const causes = new Map<string, Failure>();
  /** The place of the last cell that did each thing and ran well. */
  const lastDone = new Map<string, number>();
  const places = new Map<Failure, number>();
  subject.code.forEach((cell, place) => {
    const failure = failureOf(subject, cell);
    if (!failure) {
      if (failures.length === 0 || cell.executionCount === null) return;
      const { sets, calls } = deedsOf(cell);
      for (const deed of [...sets.map(deedOf), ...calls]) lastDone.set(deed, place);
      for (const { name } of sets) causes.delete(name);
      return;
    }
    const cause =
      touchesOf(cell.module)
        .map(touch => isRead(touch) && causes.get(touch.name))
        .find(Boolean) ||
      (failures.at(-1)?.error === failure.error && failures.at(-1));
    for (const name of failure.unset) causes.set(name, cause || failure);
    if (cause) cause.casualties.push(cell);
    else failures.push(failure);
    places.set(cause || failure, place);
  });
  return failures.filter(
    failure =>
      failure.deeds.length === 0 ||
      !failure.deeds.every(deed => (lastDone.get(deed) ?? -1) > places.get(failure)!)
  );
}

function isShownOnPurpose(subject: Subject, { cell, line }: Failure): boolean {
  const words = `${commentsAt(cell, line)}\n${proseAround(subject, cell)}`;
  const name = errorOf(cell)?.ename;
  if (cell.muse || !name) return false;
  // A lesson on the language itself calls nothing and names no column.
  const lesson = !/\w\(|['"]/.test(cell.source) && name !== 'NameError' && NEGATION.test(words);
  return lesson || EXPECTED.test(words) || words.includes(name);
}

function alarm({ cell, line, error, casualties }: Failure): Alarm {
  return {
    severity: 'high',
    cellId: cell.id,
    line,
    message: `This step failed (${error}) and nothing repaired it, so its work is missing from the results.`,
    evidence: [
      factAt(cell, line, 'The step stopped here.'),
      ...casualties
        .slice(0, 4)
        .map(other => factAt(other, 1, 'This step failed for the same reason.'))
    ],
    repairs: [
      'Mend the step, and run it and the ones after it again.',
      'Remove it if it is not needed.'
    ]
  };
}

export const executionError: Rule = {
  id: 'execution-error',
  title: 'A step failed',
  severities: ['high'],
  sources: ['code', 'run'],
  why: 'A step that fails leaves its work undone, and the later steps carry on with old or incomplete data. Code that catches the error and says nothing does the same, without a sign.',
  firesWhen:
    'A cell shows an error and no later cell does its work, or an `except` passes over a failure to load, prepare, train, score or save.',
  quietWhen:
    'The cell was interrupted, or shows the error on purpose (in words, or by the tag `raises-exception`), or the agent is still working on its stage; or the `except` is for a missing package, tests a column’s type, or does the work another way.',
  examples: {
    fires: {
      notebook: `try:
    model.fit(X, y)
except Exception:
    pass`
    },
    quiet: {
      notebook: `try:
    import seaborn
except ImportError:
    pass`
    }
  },
  check(subject) {
    const failed = unrepaired(subject).filter(failure => !isShownOnPurpose(subject, failure));
    // Made-up data in place of a failed load has its own warning.
    const covered = new Set([...standInsOf(subject), ...failed].map(({ cell }) => cell));
    const hidden = subject.code.filter(cell => !covered.has(cell) && !isInHand(subject, cell));
    return [
      ...failed.filter(({ cell }) => !isInHand(subject, cell)).map(alarm),
      ...hidden.flatMap(cell => hiddenFailure(cell) ?? [])
    ];
  }
};
