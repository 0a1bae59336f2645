import type { Framing, Hints } from '../../trace/events';
import type { Column, DatePart, Formula, Relations } from './profile';
import { holdsYears, type SplitPlan } from './split';
import { quote } from './words';

/** The most categories that scikit-learn's boosted trees take in one column. */
export const MOST_CATEGORIES = 255;
const GIVES_AWAY = 0.99;
const SUSPICIOUS = 0.9;

export interface DateFeature {
  readonly name: string;
  readonly source: string;
  readonly part: DatePart;
  readonly categorical: boolean;
}

export interface InputPlan {
  readonly numeric: readonly string[];
  readonly categorical: readonly string[];
  readonly dateFeatures: readonly DateFeature[];
  readonly excluded: Framing['excluded'];
  readonly doubtful: Framing['doubtful'];
  /** The formulas for the target whose columns were left out. */
  readonly formulas: readonly Formula[];
}

export const PART_NAMES: Readonly<Record<DatePart, string>> = {
  year: 'year',
  month: 'month',
  day: 'day of month',
  day_of_week: 'weekday',
  day_of_year: 'day of year',
  hour: 'hour'
};

export function dateSources({ dateFeatures }: InputPlan): string[] {
  return [...new Set(dateFeatures.map(({ source }) => source))];
}

/** A name for a new column that no existing column has. */
export function freeName(wanted: string, taken: readonly string[]): string {
  return taken.includes(wanted) ? freeName(`${wanted}_`, taken) : wanted;
}

export function formulaText(formula: Formula, term: (column: string) => string): string {
  return formula
    .map(([operator, name]) => `${operator} ${term(name)}`)
    .join(' ')
    .replace(/^\+ /, '');
}

/** Why a column can teach a model nothing, whatever the target. */
export function whyUseless(column: Column, rows: number): string | undefined {
  const { filled, distinct } = column;
  if (filled === 0) return 'It is empty.';
  // One value and blanks is a tick box.
  if (distinct === 1 && (filled >= rows || column.type === 'date')) {
    return 'It has the same value in every row.';
  }
  if (filled < Math.min(10, rows / 3)) return 'It is almost empty.';
  if (column.type === 'text') {
    const isVaried = distinct > MOST_CATEGORIES || distinct > 0.1 * filled;
    if (column.words > 4 && isVaried && distinct > 5) return 'It is free text.';
    if (distinct > 0.5 * filled && distinct >= 20) {
      return 'It is an identifier: nearly every row has its own value.';
    }
  }
  if (column.type === 'number' && column.integer && !holdsYears(column) && distinct >= 20) {
    if (column.counting >= 0.9 && distinct > filled / 3) return 'It is a row number.';
    // Measured values that lay this close together would often coincide.
    const expectedTies = filled ** 2 / (2 * (column.max - column.min + 1));
    if (expectedTies > 10 && filled - distinct < Math.min(expectedTies, filled) / 50) {
      return 'It is an identifier: nearly every row has its own value.';
    }
  }
  return undefined;
}

export function planInputs(
  columns: ReadonlyMap<string, Column>,
  rows: number,
  relations: Relations,
  target: string,
  split: SplitPlan,
  hints: Hints
): InputPlan {
  const entity = relations.entities.find(({ name }) => name === split.group);
  const alone = new Map([...relations.alone, ...(entity?.alone ?? [])]);
  const isKept = (name: string): boolean => hints.keep?.includes(name) ?? false;
  const isStructure = (name: string): boolean =>
    name === split.time || split.seriesKeys.includes(name);

  const whyLeaks = (name: string): string | undefined => {
    const formula = relations.formulas.find(terms => terms.some(term => term[1] === name));
    if (formula)
      return `It gives the answer away: ${quote(target)} = ${formulaText(formula, quote)}.`;
    const start = relations.durations.find(([, end]) => end === name)?.[0];
    if (start !== undefined) {
      return `It gives the answer away: ${quote(target)} is the time from ${quote(start)} to it.`;
    }
    if (alone.get(name)! < GIVES_AWAY || isStructure(name)) return undefined;
    return `It gives the answer away: by itself it predicts ${quote(target)} almost perfectly.`;
  };

  const whyDoubtful = (column: Column): string | undefined => {
    const score = alone.get(column.name)!;
    if (score >= SUSPICIOUS) return `By itself it predicts ${quote(target)} unusually well.`;
    if (column.type === 'number' && column.sorted && column.distinct >= 20 && score > 0.2) {
      return split.time === null
        ? `The file is sorted by it and it is closely tied to ${quote(target)}, so it may record how the data was collected.`
        : undefined;
    }
    if (column.type !== 'date') return undefined;
    const earlier = [...columns.values()].find(
      other =>
        other.type === 'date' &&
        other.middle < column.middle &&
        (split.time === null ? column.middle - other.middle < 3.2e7 : other.name === split.time)
    );
    return earlier && `It tends to fall after ${quote(earlier.name)}, so it may be recorded later.`;
  };

  const excluded: Framing['excluded'] = [];
  const doubtful: Framing['doubtful'] = [];
  const used: Column[] = [];
  for (const column of columns.values()) {
    const { name } = column;
    if (name === target) continue;
    const useless =
      name === split.group && split.kind === 'group'
        ? 'It names who or what a row is about, and is used to split the rows.'
        : isStructure(name) || (isKept(name) && column.type === 'number' && column.distinct > 1)
          ? undefined
          : whyUseless(column, rows);
    const leak = hints.exclude?.includes(name)
      ? 'You said that it is not known at prediction time.'
      : useless || isKept(name)
        ? undefined
        : whyLeaks(name);
    const reason = leak ?? useless;
    if (reason !== undefined) {
      excluded.push({ column: name, reason, leak: leak !== undefined });
      continue;
    }
    used.push(column);
    const doubt = isKept(name) || isStructure(name) ? undefined : whyDoubtful(column);
    if (doubt) doubtful.push({ column: name, reason: doubt });
  }

  const isCategory = ({ name, type, distinct }: Column): boolean =>
    type === 'text' ||
    (type === 'number' &&
      distinct <= MOST_CATEGORIES &&
      (split.seriesKeys.includes(name) || name === split.group));
  const namesOf = (chosen: Column[]): string[] => chosen.map(({ name }) => name);
  return {
    numeric: namesOf(used.filter(column => column.type === 'number' && !isCategory(column))),
    categorical: namesOf(used.filter(isCategory)),
    dateFeatures: used.flatMap(column => dateFeatures(column, [...columns.keys()])),
    excluded,
    doubtful,
    formulas: relations.formulas.filter(terms => !terms.every(([, name]) => isKept(name)))
  };
}

function dateFeatures(column: Column, taken: readonly string[]): DateFeature[] {
  if (column.type !== 'date') return [];
  // A month is a category only if the training rows can have seen all twelve.
  const hasSeasons = column.days > 1.5 * 365;
  return column.parts.map(part => ({
    name: freeName(`${column.name} (${PART_NAMES[part]})`, taken),
    source: column.name,
    part,
    categorical: part === 'day_of_week' || part === 'hour' || (part === 'month' && hasSeasons)
  }));
}
