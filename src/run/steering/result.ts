import { dependentsOf } from '../../steer/dependents';
import { figuresOf } from '../../steer/figures';
import { isSame } from '../../steer/what-if';
import type { Warning } from '../../monitor/warning';
import { capitalise, list } from '../../summary/words';
import type { EventOf } from '../../trace/events';
import type { Figure, Preview } from '../../trace/steering';
import { hasFailed } from '../../verify/checks/states';
import type { Surroundings } from '../inquiry/archive';
import type { Ledger } from './ledger';
import { lastRun } from './offers';

type Started = EventOf<'revision-started'>;
type Watched = NonNullable<Started['warning']>;

/** What has to be known of a warning now, to tell later whether it is gone. */
export function watch({ monitor, host }: Surroundings, warning: Warning): Watched {
  const { rule, key, cellId, evidence, judgedBy } = warning;
  const linked = evidence
    .flatMap(({ links }) => links)
    .flatMap(link => (link.type === 'cell' ? link.cellId : []));
  return {
    rule,
    others: monitor.everyWarning.flatMap(one =>
      one.rule === rule && one.key !== key ? one.key : []
    ),
    cells: dependentsOf(monitor.subject(), [cellId, ...linked])
      .filter(cell => !hasFailed(cell))
      .map(({ id, measured }) => ({ id, measured: measured !== undefined })),
    judgedIn: judgedBy ? (host.notebook.cell(cellId)?.muse?.stage ?? '') : undefined
  };
}

/** A warning also vanishes when what it rests on was not looked at again, which proves nothing. */
function isGone(
  around: Surroundings,
  { rule, others, cells, judgedIn }: Watched,
  since: number,
  left: readonly string[]
): boolean | undefined {
  const { monitor, host } = around;
  if (monitor.everyWarning.some(one => one.rule === rule && !others.includes(one.key)))
    return false;
  const { code } = monitor.subject();
  const { unchecked } = monitor.checks;
  const silence = new RegExp(`muse:\\s*ignore\\[[^\\]]*${rule}`);
  const isUnseen = cells.some(({ id, measured }) => {
    const cell = code.find(one => one.id === id);
    if (!cell) return false;
    return (
      hasFailed(cell) ||
      cell.module.hasError ||
      silence.test(cell.source) ||
      left.includes(id) ||
      (measured && !cell.measured)
    );
  });
  const { judgement } = lastRun(around)?.log.state?.stages.find(({ id }) => id === judgedIn) ?? {};
  const isUnjudged =
    judgedIn !== undefined && (!judgement || judgement.failure || judgement.time < since);
  const isOff =
    host.settings().rulesOff?.includes(rule) || unchecked.some(one => one.rule === rule);
  return isUnseen || isUnjudged || isOff ? undefined : true;
}

function offPreview(preview: Preview | undefined, after: readonly Figure[]): string[] {
  const differing = (preview?.after ?? []).flatMap(({ key, label, value }) => {
    const now = after.find(figure => figure.key === key)?.value;
    if (now === undefined || isSame(now, value)) return [];
    return `${label} is ${Number(now.toPrecision(6))}, not ${Number(value.toPrecision(6))}`;
  });
  if (differing.length === 0) return [];
  return [
    `The result differs from the preview: ${list(differing, 3)}. The notebook or its data may have changed since, or it uses random numbers with no fixed seed.`
  ];
}

/** The cells that the agent's revision outdated, and that still show what they did before it. */
function leftBy({ host, runs }: Surroundings, { stale, time }: Started): string[] {
  // After a restart, a cell can run again and get the same count.
  const hasRun = (id: string): boolean =>
    runs().some(({ log }) => (log.state?.executions.get(id)?.startedAt ?? 0) >= time);
  return stale
    .filter(({ id, count }) => count !== null && host.notebook.cell(id)?.executionCount === count)
    .flatMap(({ id }) => (hasRun(id) ? [] : id));
}

export interface Course {
  readonly started: Pick<Started, 'warning' | 'time'>;
  readonly before: readonly Figure[];
  readonly preview?: Preview;
  readonly remarks: readonly string[];
  /** The cells that it outdated and that have not run since. */
  readonly left?: readonly string[];
}

/** How a revision that has run to its end has changed things. */
export function endOf(
  around: Surroundings,
  { started: { warning, time }, before, preview, remarks, left = [] }: Course
): Pick<EventOf<'revision-ended'>, 'status' | 'message' | 'result' | 'left'> {
  const subject = around.monitor.subject();
  const code = subject.code.map(cell =>
    left.includes(cell.id) ? { ...cell, measured: undefined } : cell
  );
  const after = figuresOf({ ...subject, code });
  const places = subject.cells.flatMap(({ id }, at) => (left.includes(id) ? `cell ${at + 1}` : []));
  const outdated = `${capitalise(list(places, 8))} did not run again, so the output there is out of date.`;
  const notes = [...remarks, ...(left.length > 0 ? [outdated] : []), ...offPreview(preview, after)];
  return {
    status: 'applied',
    message: notes.join(' ') || undefined,
    left: [...left],
    result: { warningGone: warning && isGone(around, warning, time, left), before, after }
  };
}

/** How the revision that the agent was carrying out has ended, once its run has finished. */
export function agentsEnding(
  around: Surroundings,
  { open, versions, remarks }: Ledger
): ReturnType<typeof endOf> | undefined {
  const state = lastRun(around)?.log.state;
  if (!open || state?.status !== 'finished') return undefined;
  if (state.statusMessage) return { status: 'failed', message: state.statusMessage };
  return endOf(around, {
    started: open.started,
    before: versions.find(({ id }) => id === open.started.undo)?.figures ?? [],
    preview: open.view.repairs[0]?.preview,
    remarks: remarks ? [remarks] : [],
    left: leftBy(around, open.started)
  });
}
