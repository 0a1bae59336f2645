// What was read of some rows, and the values that it went on to shape.
import { hasRows, within } from '../flow/rows';
import type { Columns, Place, Rows, Split } from '../flow/types';
import { isPredicted, leavesOf, type Value } from '../flow/value';

/** What a value is known to hold, whatever its columns are called. */
export type Role = 'answers' | 'other';

/** A line that takes something from the values of some rows. */
export interface Reading {
  readonly place: Place;
  readonly rows: Rows;
  readonly columns?: Columns;
  readonly role?: Role;
  /** Whether it reads a whole table. */
  readonly wide: boolean;
  /**
   * `metric` is a library's score, and `error` any other meeting with predictions. `guess` reads
   * the predictions themselves, to pick rows.
   */
  readonly kind: 'metric' | 'error' | 'guess' | 'plain';
  /** How often it ran, which is infinite if the code does not say. */
  times: number;
}

export interface Influence {
  readonly reading: Reading;
  /** It went into a model, or into the choice of rows, and not straight into the values. */
  readonly into?: 'model' | 'rows';
  /** It chose or ranked the value, so it bears on all of its parts. */
  readonly decides?: boolean;
  /** It lies in one field of a record, or with no `others` in one column of a table. */
  readonly field?: { readonly key: string; readonly others?: readonly string[] };
}

export type Influences = readonly Influence[];

const keyOf = ({ reading, into, decides, field }: Influence): string =>
  [reading.place.step, into, decides, field?.key].join();

export const isWide = ({ table, series }: Value): boolean => !!table && !series;

export const deciding = (influences: Influences): Influences =>
  influences.map(one => ({ ...one, decides: true }));

export const inField = (influences: Influences, field: Influence['field']): Influences =>
  influences.map(one => ({ ...one, field: one.field ?? field }));

/** What a model's output takes from it, and from the scores by which its inputs were chosen. */
export function ofModel(ledger: Ledger, model?: Value, inputs?: Value): Influences {
  const choices = ledger
    .of(inputs)
    .filter(one => one.reading.kind === 'metric' && one.into !== 'rows');
  return [...ledger.of(model), ...choices].map(one => ({ ...one, into: 'model' }));
}

/** Naming a field brings out what lies in it. To `take` it leaves the other fields behind. */
export function naming(
  influences: Influences,
  names: readonly string[],
  take: boolean
): Influences {
  return influences.flatMap(one => {
    const { key, others } = one.field ?? {};
    if (key === undefined) return one;
    if (names.includes(key)) return take && names.length > 1 ? one : { ...one, field: undefined };
    return take && names.some(name => others?.includes(name) ?? true) ? [] : one;
  });
}

/** Cleaning the data by its own statistics is a matter for the rules on leakage. */
function isCleaning({ reading, field, into }: Influence, value: Value): boolean {
  if (reading.kind !== 'plain' || (field ?? into) || !hasRows(value) || value.summary) return false;
  if (reading.wide && isWide(value)) return true;
  return (
    !isPredicted(value) && within(value.rows, reading.rows) && !within(reading.rows, value.rows)
  );
}

/** The influences on each value. Aliases share a value, and so what is added in place. */
export class Ledger {
  readonly roles = new WeakMap<Value, Role | undefined>();
  /** For a draw of so many rows from each group: the columns that make the groups. */
  readonly strata = new WeakMap<Split, readonly string[]>();
  private readonly influences = new WeakMap<Value, Influences>();

  of(value: Value | undefined): Influences {
    return (value && this.influences.get(value)) ?? [];
  }

  add(value: Value, more: Influences): Value {
    const all = [...this.of(value), ...more.filter(one => !isCleaning(one, value))];
    this.influences.set(value, [...new Map(all.map(one => [keyOf(one), one])).values()]);
    return value;
  }

  /** The value with these influences too, which its other holders do not get. */
  with(value: Value, more: Influences): Value {
    if (more.length === 0) return value;
    const own = this.of(value);
    const copy = this.add({ ...value }, [...own, ...more]);
    this.roles.set(copy, this.roles.get(value));
    return this.of(copy).length > own.length ? copy : value;
  }

  /** What any item of a container takes from it: all but what lies in particular items. */
  shared(container: Value): Influences {
    if (container.open || !container.items?.length) return this.of(container);
    const items = [...container.items, ...leavesOf(container)];
    const own = new Set(items.flatMap(item => this.of(item)).map(keyOf));
    return this.of(container).filter(one => !own.has(keyOf(one)));
  }
}
