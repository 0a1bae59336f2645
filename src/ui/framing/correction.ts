import type { Framing, Hints } from '../../trace/events';

/** The parts of a framing that the user can change. */
export interface Choices {
  readonly target: string;
  readonly metric: string;
  readonly time: string | null;
  readonly group: string | null;
  /** The columns not known at prediction time. */
  readonly unknown: readonly string[];
}

export function choicesOf({ target, metric, time, group, excluded }: Framing): Choices {
  const unknown = excluded.filter(({ leak }) => leak).map(({ column }) => column);
  return { target, metric, time, group, unknown };
}

/**
 * The hints that turn a framing into these choices: only what the user changed, so that the agent
 * still decides the rest. `exclude` and `keep` are complete, and never share a column.
 */
export function correction(framing: Framing, earlier: Hints, choices: Choices): Hints {
  const before = choicesOf(framing);
  const hints: Hints = {};
  if (choices.target !== before.target) hints.target = choices.target;
  // The metrics on offer are those of the old target.
  else if (choices.metric !== before.metric) hints.metric = choices.metric;
  if (choices.time !== before.time) hints.time = choices.time;
  if (choices.group !== before.group) hints.group = choices.group;

  const without = (columns: readonly string[], others: readonly string[]): string[] =>
    columns.filter(column => !others.includes(column));
  const added = without(choices.unknown, [...before.unknown, choices.target]);
  const removed = without(before.unknown, choices.unknown);
  if (added.length + removed.length > 0 || earlier.exclude?.includes(choices.target)) {
    const stillExcluded = without(earlier.exclude ?? [], [...added, ...removed, choices.target]);
    hints.exclude = [...stillExcluded, ...added];
    hints.keep = [...without(earlier.keep ?? [], [...added, ...removed]), ...removed];
  }
  return hints;
}

export type Treatments = Required<Pick<Hints, 'missing' | 'outliers' | 'models'>>;

/** What the built-in analyst does under these hints. */
export function treatmentsOf({ missing = 'median', outliers = 'rank', models }: Hints): Treatments {
  return { missing, outliers, models: models?.length === 1 ? models : ['linear', 'boosting'] };
}

/** The treatments among `edits` that differ from those in force. */
export function newTreatments(earlier: Hints, edits: Hints): Hints {
  const before: Record<string, unknown> = treatmentsOf(earlier);
  return Object.fromEntries(
    Object.entries(edits).filter(([name, value]) => String(value) !== String(before[name]))
  );
}
