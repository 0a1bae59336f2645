// What pandas, NumPy and polars do to rows and columns, and the default for any other call.
import { absorb, choices, lengthOf } from './access';
import { dropColumns, joinColumns, keepColumns, setColumns, spread } from './columns';
import * as known from './libraries';
import { estimatorOf } from './models';
import { backward } from './networks';
import { asLabels, blend, combine, condition, score, textFrom } from './operators';
import type { Recorder, Runner } from './recorder';
import { hasRows, keyOf, relate, shareSource, union } from './rows';
import { maskRows, otherRows } from './splits';
import { statisticCall } from './statistics';
import {
  addMarks,
  argumentsOf,
  blank,
  type Call,
  derive,
  given,
  isPredicted,
  leavesOf,
  listOf,
  mainOf,
  marksOf,
  symbolOf,
  textOf,
  textsOf,
  type Value
} from './value';

const isColumnAxis = (axis: Value | undefined): boolean =>
  [1, -1, 2, 'columns', 'horizontal'].includes(axis?.constant as number | string);

function endToEnd(runner: Runner, pieces: readonly Value[], name: string): Value {
  const data = pieces.filter(hasRows);
  const rows = union(data.map(piece => piece.rows));
  const [first, ...others] = data;
  // Arrays of the very same rows are mostly features, stacked to be transposed.
  const repeats = (piece: Value): boolean =>
    !piece.single &&
    !piece.series &&
    !isPredicted(piece) &&
    relate(first!.rows, piece.rows) === 'nested' &&
    (!!piece.table || name === 'concatenate' || keyOf(piece.rows) !== keyOf(first!.rows));
  const copied =
    rows.copied ?? (!runner.unsure && others.some(repeats) ? runner.recorder.place() : undefined);
  return derive(first ?? blank(), {
    rows: copied === rows.copied ? rows : { ...rows, copied },
    marks: marksOf(pieces),
    single: false
  });
}

function joinCall(runner: Runner, call: Call): Value | undefined {
  const { name, subject, args } = call;
  const sideways = known.SIDE_BY_SIDE.has(name);
  if (!sideways && !known.END_TO_END.has(name)) return undefined;
  if (subject && !hasRows(subject) && !subject.table) return undefined;
  const inputs = [...(subject ? [subject] : []), ...args, ...call.keywords.values()];
  const pieces = inputs
    .flatMap(input => (input.items?.length && !input.items[0]!.single ? input.items : [input]))
    .filter(piece => hasRows(piece) || piece.marks.length > 0);
  const axis = given(call, name === 'append' ? 2 : 1, 'axis', 'dim', 'how');
  const value = sideways || isColumnAxis(axis) ? combine(pieces) : endToEnd(runner, pieces, name);
  const table = value.table || call.path.startsWith('pandas');
  return sideways || isColumnAxis(axis)
    ? { ...value, table, series: false, marks: marksOf(pieces) }
    : { ...value, table };
}

function drop(data: Value, call: Call): Value {
  const labels = given(call, 0, 'labels', 'columns', 'index');
  if (!labels) return derive(data);
  const byColumn = call.keywords.has('columns') || isColumnAxis(given(call, 1, 'axis'));
  const names = textsOf(labels);
  if (names) return dropColumns(data, call.args.flatMap(arg => textsOf(arg) ?? []).concat(names));
  if (!byColumn && hasRows(labels))
    return derive(data, { rows: otherRows(data.rows, labels.rows) });
  if (!byColumn) return derive(data);
  return derive(data, { columns: undefined, marks: addMarks(data.marks, choices(labels)) });
}

/** Runs a function of the notebook on each row, column or group. */
function apply(runner: Runner, data: Value, call: Call): Value | undefined {
  const [callee, ...more] = call.args;
  if (!callee?.closure && !callee?.imported && !callee?.estimator) return undefined;
  const { name } = call;
  const byRow = isColumnAxis(given(call, 1, 'axis')) || /map$/.test(name);
  const single = name !== 'pipe' && data.by !== 'groups' && (byRow || !!data.series || !!data.by);
  const extra = name === 'pipe' ? more : (call.keywords.get('args')?.items ?? []);
  const result = runner.invoke(callee, [derive(data, { single, by: undefined }), ...extra]);
  if (name === 'pipe') return result;
  if (!single && !hasRows(result) && name !== 'transform') return result;
  const narrowed = byRow && hasRows(result) && !data.series;
  return derive(data, {
    marks: narrowed ? result.marks : addMarks(data.marks, result.marks),
    columns: narrowed ? result.columns : data.columns,
    series: data.series || byRow,
    by: undefined
  });
}

function tableMethod(runner: Runner, data: Value, call: Call): Value | undefined {
  const { recorder } = runner;
  const { name, args, keywords } = call;
  const [first] = call.subject ? args : args.slice(1);
  switch (name) {
    case 'drop':
      return drop(data, call);
    case 'pop': {
      const names = textsOf(first);
      const column = names && keepColumns(data, names, true);
      if (names) Object.assign(data, dropColumns(data, names));
      return column && derive(column);
    }
    case 'select':
    case 'get':
    case 'filter':
    case 'query': {
      const names = name === 'query' ? undefined : textsOf(first);
      if (names) return keepColumns(data, names, name === 'get');
      if (name !== 'query' && !first?.mask) return derive(data, { columns: undefined });
      const axis = /\w+/.exec(textOf(first) ?? '')?.[0] ?? 'values';
      const mask = first?.mask ?? { axis, key: symbolOf(first) };
      return derive(data, { rows: maskRows(recorder, data.rows, mask) });
    }
    case 'assign':
    case 'insert': {
      const table = name === 'assign' ? derive(data) : data;
      const column = textOf(args[1]);
      const columns = column && args[2] ? [[column, args[2]] as const] : keywords;
      for (const [key, value] of columns) {
        const computed = value.closure ? runner.invoke(value, [table]) : value;
        setColumns(table, [key], computed, true, recorder.place());
      }
      return table;
    }
    case 'isnull':
    case 'isna':
    case 'isnan':
    case 'is_null':
    case 'notnull':
    case 'notna': {
      const negated = name.startsWith('not');
      return derive(data, { mask: condition(data, 'missing', { negated, missing: true }) });
    }
    case 'isin':
    case 'in1d':
    case 'between':
    case 'contains':
    case 'startswith':
    case 'duplicated': {
      const members =
        first && hasRows(first) && first.rows.parts[0]!.split ? first.rows : undefined;
      return derive(data, { mask: condition(data, args.map(symbolOf).join(), { members }) });
    }
    case 'where':
    case 'nonzero':
    case 'flatnonzero':
      if (!data.mask || first) return undefined;
      return blank({ rows: maskRows(recorder, data.rows, data.mask), items: [], open: true });
    case 'setdiff1d':
    case 'difference':
    case 'delete':
      if (!first || !hasRows(first) || isColumnAxis(given(call, 2, 'axis'))) return undefined;
      return derive(data, { rows: otherRows(data.rows, first.rows) });
    case 'align':
      return first && listOf([derive(data), derive(first)]);
    case 'groupby':
    case 'group_by':
      return derive(data, { by: 'groups' });
    case 'rename':
    case 'select_dtypes':
      return derive(data, {
        columns: undefined,
        marks: name === 'rename' ? spread(data.marks) : data.marks
      });
    case 'get_dummies':
      return derive(data, { marks: spread(data.marks), series: false, table: true });
    case 'apply':
    case 'progress_apply':
    case 'applymap':
    case 'map':
    case 'transform':
    case 'pipe':
      return call.subject && apply(runner, data, call);
    default:
      return known.WINDOWS.has(name) ? derive(data, { by: 'window' }) : undefined;
  }
}

/** New data, from a file, a library's collection or a generator. */
function load(recorder: Recorder, call: Call): Value {
  const { name, path, args, keywords } = call;
  const file = known.READERS.test(name) ? textOf(args[0] ?? [...keywords.values()][0]) : undefined;
  const written = recorder.files.get(file ?? '');
  if (written) return derive(written, { estimator: written.estimator });
  const settings = [...args, ...keywords.values()];
  const table = /^(pandas|polars|pd|seaborn)\b/.test(path) || /^read_(csv|table|excel)$/.test(name);
  const parts = ['sheet_name', 'skiprows', 'key'].some(keyword => keywords.has(keyword));
  const repeatable =
    /^(load|fetch)_/.test(name) && settings.every(arg => arg.constant !== undefined);
  const key =
    file && !parts && !/excel|hdf/.test(name)
      ? file
      : repeatable
        ? name + settings.map(symbolOf).join()
        : undefined;
  const value = recorder.source(key, file, known.STORES.test(name) && !path.startsWith('PIL'));
  if (known.RANDOM.has(name)) value.rows = { ...value.rows, shuffled: true };
  return { ...value, table };
}

/** Anything not known to do otherwise works row by row on its first data. */
function anyCall(recorder: Recorder, call: Call, inputs: readonly Value[]): Value {
  const { name, path, subject } = call;
  const isClass = /^[A-Z]/.test(name) && !subject;
  const holdsData = !isClass || known.DATASETS.test(path) || known.DATASETS.test(name);
  const estimator = holdsData ? undefined : estimatorOf(call);
  const main = mainOf(inputs);
  const table = /^(DataFrame|Series|from_dict|from_records)$/.test(name);
  if (!main) {
    const marks = marksOf(inputs);
    const [first] = inputs;
    if (/^(int|round|floor|ceil)$/.test(name) && first) {
      return { ...first, constant: undefined, symbol: `${name}(${symbolOf(first)})` };
    }
    const isEmpty = known.BLANKS.has(name) || marks.length > 0 || (table && !call.args[0]);
    if (isEmpty || !holdsData || textOf(subject) !== undefined)
      return blank({ marks, estimator, table });
    return { ...load(recorder, call), ...(table && { table }) };
  }
  if (known.READERS.test(name) && !subject) {
    // It is given an open file, or else a name that was worked out from other data.
    return main.single || name === 'open'
      ? load(recorder, call)
      : derive(main, { table: /^read_/.test(name) });
  }
  if (known.BLANKS.has(name) && /_like$/.test(name)) return blank();
  const sampler = call.keywords.get('sampler');
  const others = known.BLENDS.has(name)
    ? inputs
    : inputs.filter(input => input === main || (shareSource(input.rows, main.rows) && !input.mask));
  const value = others.length > 1 ? combine(others) : derive(main);
  if (sampler && hasRows(sampler)) value.rows = sampler.rows;
  if (main.items && table) {
    value.rows = main.keys ? (mainOf(main.items) ?? main).rows : main.rows;
    value.columns = joinColumns(main.items);
    value.marks = [];
    main.items.forEach((item, at) => {
      const key = textOf(main.keys?.[at]);
      if (key === undefined) value.marks = addMarks(value.marks, item.marks);
      else setColumns(value, [key], item, true, recorder.place());
    });
    if (main.items.length === 0) value.marks = main.marks;
  }
  const columns = table ? textsOf(call.keywords.get('columns')) : undefined;
  if (columns)
    value.marks = value.marks.map(mark => (mark.prediction ? { ...mark, columns } : mark));
  if (/^(ravel|flatten)$/.test(name)) value.series = true;
  if (table) Object.assign(value, { table, series: name === 'Series', single: false });
  else if (
    known.ARRAYS.has(name) ||
    /^(numpy|np|torch)\.(as|from_)?(array|matrix|numpy|tensor)$/.test(path)
  ) {
    value.table = false;
  }
  if (/^(argmax|round|rint|around|astype|max)$/.test(name)) value.marks = asLabels(value.marks);
  if (/^(astype|copy|to_numpy|array|ravel|flatten|fillna)$/.test(name)) value.mask = main.mask;
  if (known.EMBEDDINGS.has(name)) {
    return blank({ marks: [{ lesson: recorder.learn('transformer', name, main) }] });
  }
  return estimator ? { ...value, estimator } : value;
}

function dataCall(runner: Runner, call: Call, inputs: readonly Value[]): Value {
  const { recorder } = runner;
  const { name, subject } = call;
  const data = subject ?? call.args[0] ?? given(call, undefined, 'x', 'X', 'a', 'data');
  const result =
    joinCall(runner, call) ??
    (data && statisticCall(recorder, data, call)) ??
    (data && hasRows(data) ? tableMethod(runner, data, call) : undefined);
  if (result) return result;
  if (known.DESCRIPTIONS.has(name) && data) return blank({ marks: choices(data) });
  return anyCall(recorder, call, inputs);
}

/** The result of any call that is not about containers, splits or estimators. */
export function frameCall(runner: Runner, call: Call): Value {
  const { recorder } = runner;
  const { name, path, subject, args } = call;
  const inputs = subject ? [subject, ...argumentsOf(call)] : argumentsOf(call);
  if (name === 'len') return lengthOf(args[0] ?? blank());
  if (path === 'os.path.join') {
    return textFrom(args.flatMap((part, at) => (at ? [blank({ constant: '/' }), part] : [part])));
  }
  if (/^(Path|str)$/.test(name) && args[0]?.constant !== undefined) return textFrom(args);
  if (name === 'backward' && subject) backward(recorder, subject);
  if (known.METRICS.test(name) || subject?.estimator?.name.endsWith('Loss')) {
    const predicted = inputs.filter(isPredicted);
    const truth = inputs.find(input => hasRows(input) && !isPredicted(input));
    // Of two columns of one table, the truth may carry the table's marks as well.
    for (const value of truth ? predicted : predicted.slice(-1))
      score(recorder, name, value, truth);
    // A loss keeps its predictions until it is known whether they were a step of training.
    const trains = /loss|criterion|entropy/i.test(name) && !path.startsWith('sklearn');
    if (predicted.length > 0) return blank({ marks: trains ? marksOf(predicted) : [] });
  }
  if (known.PLOTS.test(path || name)) return blank();
  if (known.SHOWS.has(name) || known.WRITERS.test(name) || name === 'format') {
    recorder.use(inputs);
    const file = known.WRITERS.test(name) ? inputs.map(textOf).find(text => text) : undefined;
    const saved = inputs.find(input => hasRows(input) || input.estimator);
    if (saved?.estimator?.fit && name === 'dump') saved.estimator.fit.used = true;
    if (file && saved) recorder.files.set(file, derive(saved, { estimator: saved.estimator }));
    return blank();
  }
  if (known.OPTIMISERS.has(name)) {
    const objective = inputs.flatMap(input => leavesOf(input)).find(input => input.closure);
    if (objective) runner.repeat(() => runner.invoke(objective, []));
    return blank();
  }
  if (/^(mean|average|sum|mode)$/.test(name)) blend(marksOf(inputs));
  const result = dataCall(runner, call, inputs);
  if (subject && call.keywords.get('inplace')?.constant === true) {
    if (subject.view) absorb(recorder, subject, result);
    else Object.assign(subject, derive(result));
  }
  return result;
}
