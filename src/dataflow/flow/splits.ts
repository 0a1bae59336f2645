import { sideNamed, SPLITTERS } from './libraries';
import type { Recorder } from './recorder';
import { hasRows, keyOf, MIDDLE, pathOf, POSITION, shareSource, sideOf } from './rows';
import type { Rows, Split } from './types';
import {
  blank,
  type Call,
  derive,
  given,
  listOf,
  type Mask,
  numberOf,
  type Splitter,
  symbolOf,
  textOf,
  type Value
} from './value';

const onSide = (value: Value, split: Split, side: number): Value =>
  derive(value, { rows: sideOf(value.rows, split, side) });

/** Rows from `lower` up to `upper`. */
export function sliceRows(recorder: Recorder, rows: Rows, lower?: Value, upper?: Value): Rows {
  const from = lower?.constant === 0 || lower?.constant === null ? undefined : lower;
  const whole = upper?.constant === null || upper?.symbol === `len(${keyOf(rows)})`;
  const to = whole ? undefined : upper;
  if (!from && !to) return rows;
  // Tables that were put end to end are cut apart where they were joined.
  if (rows.parts.length > 1 && !rows.shuffled && !rows.copied && !(from && to)) {
    const [first] = rows.parts;
    const other = rows.parts.findIndex(part => part.source !== first!.source);
    const joint = other > 0 ? other : rows.parts.length - 1;
    const { constant, symbol = '' } = (from ?? to)!;
    const isShare = /[*/]/.test(symbol);
    if (symbol.includes('len(') ? !isShare : constant !== undefined && other > 0) {
      return { ...rows, parts: from ? rows.parts.slice(joint) : rows.parts.slice(0, joint) };
    }
  }
  const key = from && to ? `${symbolOf(from)}:${symbolOf(to)}` : symbolOf(from ?? to);
  const last = numberOf(from ?? to) ?? 0;
  const split = recorder.split(
    rows,
    {
      by: 'slice',
      axis: POSITION,
      random: rows.shuffled,
      folds: !!(from?.counter ?? to?.counter),
      testSize: last < 0 ? -last : undefined
    },
    `slice ${key} of ${keyOf(rows)}`
  );
  return sideOf(rows, split, from && to ? MIDDLE : from ? 1 : 0);
}

/** The rows that are not among `others`, which were taken from them. */
export function otherRows(rows: Rows, others: Rows): Rows {
  const [part] = others.parts;
  const rest = rows.parts.filter(known => !others.parts.includes(known));
  if (rest.length > 0 && rest.length < rows.parts.length) return { ...rows, parts: rest };
  return part?.split ? sideOf(rows, part.split, part.side === 0 ? 1 : 0) : rows;
}

/** Parts the rows at some positions, whatever they are, from the others. */
export const indexSplit = (recorder: Recorder, rows: Rows, index: Value): Split =>
  recorder.split(rows, { by: 'index', axis: POSITION }, `index ${symbolOf(index)}`);

/** The rows that are left when those at these positions or labels are removed. */
export function withoutRows(recorder: Recorder, rows: Rows, index: Value): Rows {
  const followed = shareSource(rows, index.rows) || index.rows.parts[0]?.split;
  if (followed) return otherRows(rows, index.rows);
  return sideOf(rows, indexSplit(recorder, rows, index), 0);
}

export function maskRows(recorder: Recorder, rows: Rows, mask: Mask): Rows {
  if (mask.members) {
    return mask.negated ? otherRows(rows, mask.members) : pickRows(rows, mask.members);
  }
  const how = { by: 'mask', axis: `where ${mask.axis}`, random: mask.random };
  return sideOf(rows, recorder.split(rows, how, `mask ${mask.key}`), mask.negated ? 1 : 0);
}

/** The rows at the positions or labels that another value holds. */
export function pickRows(rows: Rows, index: Rows): Rows {
  const { resampled = rows.resampled, copied = rows.copied } = index;
  if (shareSource(rows, index)) return { ...index, resampled, copied };
  const steps = pathOf(index.parts[0]!);
  const picked = steps.reduce((taken, step) => sideOf(taken, step.split!, step.side!), rows);
  return { ...picked, copied, shuffled: rows.shuffled ?? index.shuffled };
}

/** The side that a name such as `X_test` speaks of, for data whose split is not in the notebook. */
export function namedSide(
  recorder: Recorder,
  value: Value,
  name: string,
  otherwise?: number
): Value | undefined {
  const side = sideNamed(name) ?? otherwise;
  if (side === undefined || !hasRows(value)) return undefined;
  return onSide(
    value,
    recorder.split(value.rows, { by: 'name' }, `name ${keyOf(value.rows)}`),
    side
  );
}

/** The side that a loader is asked for, as by `subset="validation"` or `train=False`. */
export function askedSide(recorder: Recorder, value: Value, call: Call): Value | undefined {
  const flag = call.keywords.get('train')?.constant;
  const asked = textOf(given(call, undefined, 'subset', 'split'));
  const side = typeof flag === 'boolean' ? (flag ? 'train' : 'test') : asked;
  // In pandas a subset names columns.
  const ofColumns = call.subject?.table;
  return side && !ofColumns ? namedSide(recorder, value, side) : undefined;
}

function sizeOf(call: Call): number | undefined {
  const train = numberOf(given(call, undefined, 'train_size'));
  const rest = train !== undefined && train < 1 ? Number((1 - train).toFixed(6)) : undefined;
  return numberOf(given(call, undefined, 'test_size')) ?? rest;
}

function trainTestSplit(recorder: Recorder, call: Call): Value {
  const arrays = call.args.map(array => recorder.withRows(array));
  const rows = arrays[0]?.rows;
  if (!rows) return blank();
  const random = call.keywords.get('shuffle')?.constant !== false;
  const seed = given(call, undefined, 'random_state');
  const sized = given(call, undefined, 'test_size', 'train_size');
  // One seed shuffles the same rows in the same way, whatever their columns.
  const axis = random ? seed && `seed ${symbolOf(seed)} ${rows.copied?.step}` : POSITION;
  const testSize = sized ? sizeOf(call) : 0.25;
  const split = recorder.split(
    rows,
    { by: call.name, random: random || rows.shuffled, axis, testSize },
    axis && `${axis} ${testSize ?? symbolOf(sized)} ${keyOf(rows)}`
  );
  return listOf(arrays.flatMap(array => [onSide(array, split, 0), onSide(array, split, 1)]));
}

/** A split into folds, as cross-validation makes it. */
export function foldsOf(recorder: Recorder, rows: Rows, by: string, splitter?: Splitter): Split {
  return recorder.split(rows, splitter ?? { by, folds: true, random: rows.shuffled });
}

/** The pairs of positions that a splitter gives. */
export function foldPairs(recorder: Recorder, splitter: Splitter, data = blank()): Value {
  const { rows } = recorder.withRows(data);
  const split = foldsOf(recorder, rows, splitter.by, splitter);
  const pair = listOf([0, 1].map(side => blank({ rows: sideOf(rows, split, side) })));
  return listOf([pair], splitter.folds);
}

function splitterOf(call: Call): Splitter {
  const { name } = call;
  const shuffles = /Shuffle|Repeated/.test(name);
  const count = shuffles ? given(call, 0, 'n_splits', 'n_iter') : undefined;
  return {
    by: name,
    random: shuffles || call.keywords.get('shuffle')?.constant === true,
    grouped: /Group|Label/.test(name),
    folds: count?.constant !== 1,
    testSize: sizeOf(call)
  };
}

/** Some of the rows, drawn at random. */
function sample(recorder: Recorder, data: Value, call: Call, replaces: boolean): Value {
  const share = numberOf(given(call, undefined, 'frac', 'fraction'));
  const rows = { ...data.rows, shuffled: true };
  if (share === 1 && !replaces) return derive(data, { rows });
  const testSize = share && share < 1 ? Number((1 - share).toFixed(6)) : undefined;
  const split = recorder.split(rows, { by: 'sample', random: true, testSize });
  const drawn = sideOf(rows, split, 0);
  // Drawing from one class at a time is how classes are evened out by hand.
  const evens = replaces || (call.name === 'resample' && rows.parts[0]?.split?.by === 'mask');
  return derive(data, {
    rows: {
      ...drawn,
      resampled: evens ? split.place : rows.resampled,
      copied: replaces ? split.place : rows.copied
    }
  });
}

function cutAt(recorder: Recorder, data: Value, bounds: readonly Value[]): Value {
  const piece = (lower?: Value, upper?: Value): Value =>
    derive(data, { rows: sliceRows(recorder, data.rows, lower, upper) });
  return listOf([...bounds.map((upper, at) => piece(bounds[at - 1], upper)), piece(bounds.at(-1))]);
}

function equalPieces(recorder: Recorder, data: Value, by: string): Value {
  const split = recorder.split(data.rows, { by, folds: true }, `pieces ${keyOf(data.rows)}`);
  return { ...onSide(data, split, 0), table: false, pieces: sideOf(data.rows, split, 1) };
}

/** The result of a call that splits, draws or shuffles rows, if it is one. */
export function splitCall(recorder: Recorder, call: Call): Value | undefined {
  const { name, subject, args } = call;
  if (subject?.splitter) {
    return name === 'split' ? foldPairs(recorder, subject.splitter, given(call, 0, 'X')) : blank();
  }
  if (name === 'train_test_split' && !subject) return trainTestSplit(recorder, call);
  if (!subject && SPLITTERS.test(name)) return blank({ splitter: splitterOf(call) });
  const data = subject && hasRows(subject) ? subject : args[0];
  if (!data || !hasRows(data) || data.single) return undefined;
  const replace = call.keywords.get('replace') ?? call.keywords.get('with_replacement');
  switch (name) {
    case 'sample':
    case 'choice':
      return sample(recorder, data, call, replace?.constant === true);
    case 'resample': {
      if (subject) return undefined;
      const { rows } = sample(recorder, data, call, replace?.constant !== false);
      const drawn = args.map(array => derive(array, { rows }));
      return drawn.length > 1 ? listOf(drawn) : drawn[0];
    }
    case 'shuffle':
    case 'permutation': {
      const rows = { ...data.rows, shuffled: true };
      if (call.path.endsWith('random.shuffle')) data.rows = rows;
      if (subject || args.length === 1) return derive(data, { rows });
      return listOf(args.map(array => derive(array, { rows: { ...array.rows, shuffled: true } })));
    }
    case 'head':
    case 'take':
    case 'limit':
    case 'skip':
    case 'tail': {
      const [count = blank({ constant: 5 })] = subject ? args : args.slice(1);
      if (hasRows(count)) return derive(data, { rows: pickRows(data.rows, count.rows) });
      return cutAt(recorder, data, [count]).items![name === 'tail' || name === 'skip' ? 1 : 0];
    }
    case 'Subset':
      return args[1] && hasRows(args[1])
        ? derive(data, { rows: pickRows(data.rows, args[1].rows) })
        : undefined;
    case 'split':
    case 'array_split':
    case 'vsplit':
      if (subject || given(call, 2, 'axis')?.constant) return undefined;
      return args[1]?.items
        ? cutAt(recorder, data, args[1].items)
        : equalPieces(recorder, data, name);
    case 'random_split':
    case 'randomSplit': {
      const split = recorder.split(data.rows, { by: name, random: true });
      const sizes = args.at(-1)?.items ?? [data, data];
      return listOf(sizes.map((_, side) => onSide(data, split, side)));
    }
    default:
      return undefined;
  }
}
