import { MuseError } from '../../trace/errors';
import type { Framing, Hints } from '../../trace/events';
import { asksForForecast } from './goal';
import type { Column, Entity, Relations, Timeline } from './profile';
import type { TargetPlan } from './target';
import { quote } from './words';

const FEWEST_ENTITIES = 10;

export interface SplitPlan {
  readonly kind: Framing['split'];
  readonly time: string | null;
  /** With a split by time, rows of one entity may still be on both sides. */
  readonly group: string | null;
  /** The columns that tell one series from another. */
  readonly seriesKeys: readonly string[];
  readonly folds: number;
  /** What the user should know about this choice. */
  readonly caveats: readonly string[];
}

export function holdsYears(column: Column): boolean {
  return column.type === 'number' && column.integer && column.min >= 1900 && column.max <= 2100;
}

export function mightBeTime(column: Column, rows: number, goal: string): boolean {
  const isTime = column.type === 'date' || (holdsYears(column) && asksForForecast(goal));
  return isTime && column.distinct >= 5 && column.filled >= 0.9 * rows;
}

/** Many values with a few rows each. A category has few values with many rows each. */
export function mightBeEntity(column: Column): boolean {
  const rowsEach = column.filled / column.distinct;
  if (column.distinct < 2 * FEWEST_ENTITIES || rowsEach < 1.1) return false;
  if (column.type === 'text') return column.words <= 4 && rowsEach <= (column.coded ? 200 : 20);
  if (column.type === 'date' || !column.integer || holdsYears(column)) return false;
  const isDense = column.distinct >= 0.5 * (column.max - column.min + 1);
  const isLongCode = column.min >= 1000 && `${column.min}`.length === `${column.max}`.length;
  return rowsEach <= 200 && (isDense || isLongCode);
}

/** Why the latest rows cannot serve as the test rows, if they cannot. */
function obstacle({ lateShare, everyPeriodVaries }: Timeline): string | undefined {
  if (lateShare < 0.05 || lateShare > 0.5) return 'it has too few different values';
  return everyPeriodVaries ? undefined : 'some periods have only one outcome';
}

function canSeparate(entity: Entity, column: Column): boolean {
  const perClass = entity.fewestPerClass ?? Infinity;
  return column.distinct >= FEWEST_ENTITIES && perClass >= FEWEST_ENTITIES / 2;
}

export function planSplit(
  columns: ReadonlyMap<string, Column>,
  relations: Relations,
  target: TargetPlan,
  goal: string,
  hints: Hints
): SplitPlan {
  const caveats: string[] = [];
  const timeline = chooseTimeline(columns, relations, goal, hints, caveats);
  const entity = chooseEntity(columns, relations, hints);
  const plain = target.task === 'regression' ? 'random' : 'stratified';
  // Boosting grows one tree for each class in each round.
  const { filled, distinct } = columns.get(target.name)!;
  const isCostly = filled * columns.size * (target.task === 'multiclass' ? distinct : 1) > 1e6;
  const base = { time: null, group: null, seriesKeys: [], folds: isCostly ? 3 : 5, caveats };

  if (timeline) {
    const seriesKeys = timeline.seriesKeys ?? [];
    const group = hints.group ?? null;
    const recurring = group ?? (timeline.seriesKeys || !entity ? null : entity.name);
    if (recurring !== null && columns.get(recurring)!.type === 'text') {
      caveats.push(
        `The same ${quote(recurring)} can be in both the earlier and the later rows, so the ` +
          'score may be lower for ones never seen before.'
      );
    }
    // With three folds, each looks as far ahead as the test does.
    return { ...base, kind: 'time', time: timeline.name, group, seriesKeys, folds: 3 };
  }
  if (!entity) return { ...base, kind: plain };
  if (canSeparate(entity, columns.get(entity.name)!)) {
    const folds = (entity.fewestPerClass ?? Infinity) < FEWEST_ENTITIES ? 3 : base.folds;
    return { ...base, kind: 'group', group: entity.name, folds };
  }
  const tooFew = `${quote(entity.name)} has too few different values, overall or for one outcome,`;
  if (hints.group) {
    throw new MuseError(
      `${tooFew} to keep some aside for testing. Choose another entity, or none.`
    );
  }
  caveats.push(
    `${tooFew} to keep some aside for testing, so the score may be too high for new ones.`
  );
  return { ...base, kind: plain };
}

function chooseTimeline(
  columns: ReadonlyMap<string, Column>,
  { times, durations }: Relations,
  goal: string,
  hints: Hints,
  caveats: string[]
): Timeline | undefined {
  if (hints.time !== undefined) {
    const timeline = times.find(({ name }) => name === hints.time);
    const problem = timeline && obstacle(timeline);
    if (problem) {
      throw new MuseError(
        `The rows cannot be split by ${quote(timeline.name)}: ${problem}. Choose another time column, or none.`
      );
    }
    return timeline;
  }
  // A user who names an entity and no time wants the entities kept apart.
  if (hints.group && !asksForForecast(goal)) return undefined;

  const dateOf = ({ name }: Timeline): { middle: number; days: number } => {
    const column = columns.get(name)!;
    return column.type === 'date' ? column : { middle: Infinity, days: Infinity };
  };
  // Dates that spread over decades and follow no order are facts such as birthdays.
  const isRecent = (time: Timeline): boolean => dateOf(time).days < 20 * 365;
  const evidence = (time: Timeline): number => {
    if (time.seriesKeys || time.order > 0.9) return 3;
    if (isRecent(time) && (time.drift > 0.2 || asksForForecast(goal))) return 2;
    return asksForForecast(goal) ? 1 : 0;
  };
  const [best] = times
    .filter(({ name }) => !durations.some(([, end]) => end === name))
    .sort((a, b) => evidence(b) - evidence(a) || dateOf(a).middle - dateOf(b).middle || 0);

  if (!best) {
    if (asksForForecast(goal)) {
      caveats.push(
        'No column gives the date of each row, so the test does not show how well the model ' +
          'predicts the future. If one does, name it as the time column.'
      );
    }
    return undefined;
  }
  const problem = obstacle(best);
  if (evidence(best) > 0 && !problem) return best;
  caveats.push(
    evidence(best) > 0
      ? `The rows could not be split by ${quote(best.name)}, because ${problem}. The score may be too high for future rows.`
      : `${quote(best.name)} was not taken as a timeline, because the rows do not follow it. To test on the latest rows, name it as the time column.`
  );
  return undefined;
}

function chooseEntity(
  columns: ReadonlyMap<string, Column>,
  { entities }: Relations,
  hints: Hints
): Entity | undefined {
  if (hints.group !== undefined) return entities.find(({ name }) => name === hints.group);
  const size = ({ name }: Entity): number => columns.get(name)!.distinct;
  return entities
    .filter(entity => {
      const column = columns.get(entity.name)!;
      const sharesOutcome = entity.targetLikeness > 0.3 + 2 / Math.sqrt(entity.repeats);
      const hasTraits = entity.fixedTraits > 0;
      const isCode = column.type !== 'text' || column.coded;
      return isCode ? sharesOutcome || hasTraits : sharesOutcome && hasTraits;
    })
    .sort((a, b) => size(b) - size(a))[0];
}
