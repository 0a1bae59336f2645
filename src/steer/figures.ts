import type { Evaluation } from '../dataflow/flow';
import { pathOf } from '../dataflow/flow/rows';
import { removalsIn } from '../monitor/rules/data/removals';
import { cellAt, type Measured, measuredIn } from '../monitor/rules/evaluation/places';
import type { Subject } from '../monitor/subject';
import { modelsIn } from '../summary/estimators';
import { groupBy } from '../trace/groups';
import { type Figure, FIGURE_KINDS } from '../trace/steering';
import { MEASURES } from '../verify/claims/measures';

type Metric = Measured<'metrics'>;

interface Score {
  readonly kind: Figure['kind'];
  readonly name: string;
  readonly model?: string;
  readonly value: number;
  /** How it was arrived at, as the end of its label. */
  readonly how: string;
  /** The predictions were a constant guess's. */
  readonly isGuess?: boolean;
}

const NAMED_VALIDATION = /(?<![a-z])val(id|idation)?(?![a-z])/i;
const FOLDS = /^cross_val(_score|idate)$/;

const labelOf = (name: string): string =>
  Object.values(MEASURES).find(measure => measure.function === name)?.label ??
  name.replaceAll('_', ' ');

/** Rows that were split off the training rows are there to choose by. */
const isValidation = ({ rows }: Evaluation): boolean =>
  rows.parts.some(part => pathOf(part).length > 1 && pathOf(part)[0]!.side === 0);

/** The code tells which rows a line scores. Where it scores several kinds, their number does. */
function kindOf(subject: Subject, metric: Metric, seen: Evaluation[]): Figure['kind'] | undefined {
  const held = seen.filter(({ heldOut }) => heldOut);
  const fits = measuredIn(subject.code, 'fits').filter(fit => fit.predicts && !fit.within);
  if (seen.length + fits.length === 0) return undefined;
  const isClear = seen.length > 0 && (held.length === 0 || held.length === seen.length);
  if (isClear ? held.length === 0 : fits.some(({ rows }) => rows === metric.rows))
    return 'training';
  const code = cellAt(subject, metric).source.split('\n')[metric.line - 1] ?? '';
  const isNamed = NAMED_VALIDATION.test(code) && !/test/i.test(code);
  return isNamed || (held.length > 0 && held.every(isValidation)) ? 'validation' : 'test';
}

/** The mean over a model's folds. The probes keep folds of different sizes apart. */
function meanOf(subject: Subject, folds: readonly Metric[]): number {
  // A fold's training rows may be scored too, after its own.
  const scoresBoth = /return_train_score\s*=\s*True/.test(cellAt(subject, folds[0]!).source);
  const held = folds.filter(({ rows }) => !scoresBoth || rows <= folds[0]!.rows + 1);
  const sum = (part: (fold: Metric) => number): number =>
    held.reduce((total, fold) => total + (fold.times ?? 1) * part(fold), 0);
  return sum(({ mean, value }) => mean ?? value) / sum(() => 1);
}

function scoresOf(subject: Subject): Score[] {
  const scores: Score[] = [];
  const groups = groupBy(measuredIn(subject.code, 'metrics'), one =>
    [one.cellId, one.line, one.name, one.model, one.within].join()
  );
  for (const group of groups.values()) {
    const { cellId, line, name, within, estimator, model: latest } = group[0]!;
    const seen = subject.flow.evaluations.filter(
      ({ place: { caller } }) => caller.cellId === cellId && caller.line === line
    );
    const plain = seen.filter(({ crossValidated }) => !crossValidated);
    const [only, other] = new Set(seen.map(({ fit }) => fit.model));
    const isFolded = within !== undefined || (seen.length > 0 && plain.length === 0);
    // Predictions that were made earlier need not be those of the model that was used last.
    const model = isFolded || estimator ? latest : other ? undefined : only;
    if (model?.startsWith('Dummy') || (within && !FOLDS.test(within))) continue;
    if (isFolded) {
      const value = meanOf(subject, group);
      scores.push({ kind: 'validation', name, model, value, how: 'in cross-validation' });
      continue;
    }
    for (const metric of group) {
      const kind = kindOf(subject, metric, plain);
      // A line that repeats a score which is already known, as a bootstrap does, adds no figure.
      if (!kind || (metric.times && scores.some(one => one.kind === kind && one.name === name)))
        continue;
      const isGuess = latest?.startsWith('Dummy');
      scores.push({ kind, name, model, value: metric.value, how: `on the ${kind} rows`, isGuess });
    }
  }
  // A model that gives one answer for all cannot be told from a guess, so a lone guess stays.
  return scores.filter(
    ({ isGuess, kind, name }) =>
      !isGuess || !scores.some(one => !one.isGuess && one.kind === kind && one.name === name)
  );
}

/** The rows that were split for a model, or else those that the cleaning left. */
function rowsOf(subject: Subject): number | undefined {
  const split = measuredIn(subject.code, 'splits').find(({ within }) => !within);
  if (split) return split.trainRows + split.testRows;
  const fit = measuredIn(subject.code, 'fits').findLast(one => one.predicts && !one.within);
  const removal = subject.code.flatMap(cell => removalsIn(subject, cell)).at(-1);
  const sizes = subject.code.flatMap(cell => cell.measured?.frames ?? []).map(f => f.after.rows);
  return (
    fit?.rows ?? removal?.frame.after.rows ?? (sizes.length > 0 ? Math.max(...sizes) : undefined)
  );
}

/**
 * A notebook's headline numbers, validation scores first. A key holds no cell and no line, so it
 * outlasts an edit, and is the same in the live kernel and in a fork.
 */
export function figuresOf(subject: Subject): Figure[] {
  const scores = scoresOf(subject);
  const figures = scores.map((score): Figure => {
    const { kind, name, model, value, how } = score;
    const alike = scores.filter(one => one.kind === kind && one.name === name);
    const place = alike.indexOf(score) + 1;
    const isOnly = alike.filter(one => one.model === model).length === 1;
    const whose = (isOnly && model && modelsIn([model])[0]) || `score ${place} of ${alike.length}`;
    const label = `${labelOf(name)} ${how}${alike.length > 1 ? ` (${whose})` : ''}`;
    // Candidates are compared one by one. The model that is tested is whichever of them won.
    const which = kind === 'validation' && isOnly ? (model ?? place) : place;
    return { key: `${kind} ${name} ${which}`, label, kind, value };
  });
  const rows = rowsOf(subject);
  if (rows !== undefined) figures.push({ key: 'rows', label: 'rows', kind: 'rows', value: rows });
  return figures.sort((a, b) => FIGURE_KINDS.indexOf(a.kind) - FIGURE_KINDS.indexOf(b.kind));
}
