// Subscripts and attributes, read and stored.
import { dropColumns, keepColumns, setColumns, spread } from './columns';
import { anyOf, putItem } from './containers';
import { ARRAYS, DESCRIPTIONS } from './libraries';
import { modelAttribute } from './models';
import type { Recorder } from './recorder';
import { hasRows, isLost, keyOf, MIDDLE, shareSource, sideOf, union } from './rows';
import { indexSplit, maskRows, namedSide, pickRows, sliceRows } from './splits';
import type { Rows } from './types';
import {
  addMarks,
  blank,
  type Counter,
  derive,
  listOf,
  type Mark,
  marksOf,
  numberOf,
  oneOf,
  symbolOf,
  textOf,
  textsOf,
  type Value
} from './value';

/** One dimension of a subscript: a value, or the bounds of a slice. */
export interface Index {
  readonly value?: Value;
  readonly lower?: Value;
  readonly upper?: Value;
  readonly step?: Value;
}

export const lengthOf = ({ rows }: Value): Value =>
  blank(rows.parts.length > 0 ? { lengthOf: rows, symbol: `len(${keyOf(rows)})` } : {});

/** The lessons by which columns were chosen. */
export const choices = (value: Value | undefined): readonly Mark[] =>
  value?.table && !value.summary && hasRows(value)
    ? []
    : spread(value?.marks.filter(mark => mark.lesson?.kind === 'selection') ?? []);

/** The rows that a loop visits, one at a time. */
function visited(recorder: Recorder, rows: Rows, { lower, upper }: Counter): Rows {
  const counted = upper.lengthOf;
  const toEnd = counted && (keyOf(counted) === keyOf(rows) || !shareSource(counted, rows));
  // A loop that starts a few rows in leaves room for a window, and holds nothing out.
  const from = lower?.constant === undefined ? lower : undefined;
  return sliceRows(recorder, rows, from, toEnd ? undefined : upper);
}

function selectRows(recorder: Recorder, object: Value, index: Index): Value {
  const { value, lower, upper, step } = index;
  const { rows } = object;
  if (!hasRows(object)) return derive(object);
  const counter = (value ?? lower ?? upper)?.counter ?? upper?.counter;
  if (object.single && (counter ?? value?.constant !== undefined)) return derive(object);
  if (value && object.pieces) return derive(object, { rows: object.pieces });
  const window = lower && upper && !counter?.blocks;
  if (counter && (value ?? window))
    return oneOf(derive(object, { rows: visited(recorder, rows, counter) }));
  if ((numberOf(step) ?? 1) > 1 && !upper && (!lower || lower.constant !== undefined)) {
    const key = `every ${symbolOf(step)} from ${symbolOf(lower) || 0}`;
    return derive(object, { rows: maskRows(recorder, rows, { axis: 'step', key }) });
  }
  if (!value) return derive(object, { rows: sliceRows(recorder, rows, lower, upper) });
  if (value.mask) return derive(object, { rows: maskRows(recorder, rows, value.mask) });
  const shuffled = value.rows.shuffled ?? rows.shuffled;
  if (value.range) {
    const taken = value.rows.shuffled
      ? rows
      : sliceRows(recorder, rows, value.range.lower, value.range.upper);
    const place = value.rows.shuffled ? recorder.place() : rows.taken;
    return derive(object, { rows: { ...taken, shuffled, taken: place } });
  }
  if (shareSource(rows, value.rows) || value.rows.parts[0]?.split) {
    const picked = derive(object, { rows: pickRows(rows, value.rows) });
    return value.single ? oneOf(picked) : picked;
  }
  if (value.single) return oneOf(object);
  if (textOf(value) !== undefined && !object.table) return derive(object);
  return derive(object, {
    rows: { ...sideOf(rows, indexSplit(recorder, rows, value), MIDDLE), shuffled },
    single: numberOf(value) !== undefined
  });
}

function selectColumns(object: Value, { value, lower, upper }: Index): Value {
  if (!value && !lower && !upper) return object;
  const names = textsOf(value);
  if (names) return keepColumns(object, names, !value!.items);
  return derive(object, {
    // Predictions kept in a column are only ever taken out by name.
    marks: addMarks(
      object.marks.filter(mark => !mark.prediction || !mark.columns),
      choices(value)
    ),
    columns: undefined,
    series: value && (value.single ?? value.constant !== undefined),
    view: { of: object }
  });
}

function itemAt(object: Value, { value, lower, upper }: Index): Value | undefined {
  const { items = [], keys, open } = object;
  if (keys) {
    const at = keys.findIndex(key => symbolOf(key) === symbolOf(value));
    const item = items[at] ?? anyOf(items, value);
    // A row's value that is looked up in a table of codes stays with its row.
    if (
      at < 0 &&
      value?.single &&
      hasRows(value) &&
      !item?.estimator &&
      !item?.items &&
      !(item && hasRows(item))
    ) {
      return derive(value, { marks: marksOf([value, object]) });
    }
    return item && (at >= 0 || item.constant === undefined) ? item : blank({ marks: object.marks });
  }
  // A list that was filled row by row is data like any other.
  if (items.length === 0 || items.some(item => item.single && hasRows(item))) return undefined;
  if (!value) {
    const known = [lower, upper].every(bound => !bound || numberOf(bound) !== undefined);
    if (known && !open) return listOf(items.slice(numberOf(lower), numberOf(upper)));
    return hasRows(object) ? undefined : listOf(items, true);
  }
  const at = numberOf(value);
  if (at !== undefined && !open) return items.at(at);
  if (hasRows(object) && open && !items[0]!.items && !items[0]!.table) return undefined;
  const item = anyOf(items, value)!;
  return item.constant === undefined ? item : blank({ single: true });
}

/** Whether a lone subscript of this object names columns. */
function namesColumns(object: Value, { value }: Index): boolean {
  if (object.indexer || !value || value.mask) return false;
  if (textsOf(value)) return !object.series;
  if (!object.table || object.series) return false;
  return !hasRows(value) || !!value.summary || !!value.single;
}

export function subscript(recorder: Recorder, object: Value, indices: readonly Index[]): Value {
  const [first = {}, second] = indices;
  if (object.items && !second) {
    const item = itemAt(object, first);
    if (item) return item;
  }
  if (object.estimator && !hasRows(object) && object.marks.length === 0) return object;
  const key = textOf(first.value);
  if (key && object.archive)
    return recorder.source(`${key} of ${keyOf(object.rows)}`, undefined, true);
  const side = key && (!object.table || object.indexer) && namedSide(recorder, object, key);
  if (side) return side;
  if (!hasRows(object) || object.summary) {
    // A look-up in a table of statistics gives what the table learnt.
    if (
      first.value &&
      hasRows(first.value) &&
      !first.value.mask &&
      !shareSource(first.value.rows, object.rows)
    ) {
      return derive(first.value, { marks: addMarks(first.value.marks, spread(object.marks)) });
    }
    if (!hasRows(object))
      return blank({ marks: addMarks(object.marks, choices(first.value)), labels: object.labels });
  }
  if (!second && namesColumns(object, first)) return selectColumns(object, first);
  const base = object.indexer ? object.view!.of : object;
  if (base.transposed && !first.value && (second?.lower ?? second?.upper))
    return selectRows(recorder, base, second!);
  const selected = selectRows(recorder, base, first);
  return second ? selectColumns(selected, second) : selected;
}

/** Adds what went into a value to an object, and to the objects that it is a view of. */
export function absorb(recorder: Recorder, object: Value, value: Value): void {
  object.marks = addMarks(object.marks, spread(value.marks));
  const { of, columns } = object.view ?? {};
  if (of && columns) setColumns(of, columns, value, false, recorder.place());
  else if (of) absorb(recorder, of, value);
}

/** A model that fills in missing values is an imputer. */
function asFilling(recorder: Recorder, value: Value): Value {
  const marks = value.marks.map(({ prediction, ...mark }): Mark => {
    if (!prediction) return mark;
    const { model, x, place } = prediction.fit;
    const lesson = recorder.learn('transformer', model, blank({ rows: x.rows }));
    recorder.retract(prediction);
    return { lesson: { ...lesson, place } };
  });
  return derive(value, { marks });
}

const isMade = ({ rows }: Value): boolean =>
  rows.parts.every(({ source, split }) => !source.stored && !source.lost && !split);

export function store(
  recorder: Recorder,
  object: Value,
  indices: readonly Index[],
  stored: Value
): void {
  const [first = {}, second] = indices;
  if (object.items && first.value && !second) return putItem(object, first.value, stored);
  const target = object.indexer ? object.view!.of : object;
  const fills = first.value?.mask?.missing && !first.value.mask.negated;
  const value = fills ? asFilling(recorder, stored) : stored;
  if (target.table) recorder.use([value]);
  if (!target.table) target.rows = union([target.rows, value.rows]);
  else if (!hasRows(target) || (isMade(target) && isLost(value.rows))) target.rows = value.rows;
  if (!hasRows(target)) {
    // Rows that are written out as positions, as words are in a bag of words, are still those rows.
    const row = second?.value;
    if (row?.single) Object.assign(target, { rows: row.rows, marks: marksOf([target, row]) });
  }
  const names = textsOf(second ? second.value : object.indexer ? undefined : first.value);
  if (!names) return absorb(recorder, target, value);
  const whole = !second || !(first.value ?? first.lower ?? first.upper);
  setColumns(target, names, value, whole, recorder.place());
}

export function remove(object: Value, index: Index | undefined): void {
  const names = textsOf(index?.value);
  if (names && !object.items) Object.assign(object, dropColumns(object, names));
}

const INDEXERS = /^(i?loc|i?at|ix)$/;
const ACCESSORS = /^(str|dt|cat|data|target|days|A|wv)$/;

export function attribute(recorder: Recorder, object: Value, name: string): Value {
  if (object.imported) return blank({ imported: `${object.imported}.${name}` });
  const field = object.fields?.get(name) ?? object.instanceOf?.fields?.get(name);
  if (field) return field;
  const learnt = object.estimator && modelAttribute(recorder, object, name);
  if (learnt) return learnt;
  if (name === 'shape') return listOf([lengthOf(object), blank(), blank(), blank()]);
  if (name === 'size') return lengthOf(object);
  if (INDEXERS.test(name)) return derive(object, { indexer: true, view: { of: object } });
  if (!hasRows(object)) return blank({ marks: object.marks, labels: object.labels });
  if (name === 'index') {
    return blank(object.summary ? { marks: object.marks } : { rows: object.rows });
  }
  if (name === 'T') return derive(object, { transposed: !object.transposed });
  if (DESCRIPTIONS.has(name)) return blank({ marks: choices(object), labels: name === 'columns' });
  if (ARRAYS.has(name)) return derive(object, { table: false, mask: object.mask });
  // What had columns set by name is a table, wherever it came from.
  const isTable = object.table || object.marks.some(mark => mark.columns);
  if (!isTable) return namedSide(recorder, object, name) ?? derive(object);
  return object.series || ACCESSORS.test(name) ? derive(object) : keepColumns(object, [name], true);
}

export function storeAttribute(
  recorder: Recorder,
  object: Value,
  name: string,
  value: Value
): void {
  if (object.estimator) object.estimator.recipe = undefined;
  if (!object.table || object.instanceOf) (object.fields ??= new Map()).set(name, value);
  else if (name === 'columns')
    Object.assign(object, { columns: undefined, marks: spread(object.marks) });
  else if (name !== 'index') setColumns(object, [name], value, true, recorder.place());
}
