// Reading, showing, scoring, and the default for any call that nothing else knows.
import { absorb, choices, lengthOf } from './access';
import { joinColumns, keepColumns, setColumns } from './columns';
import { estimatorOf } from './estimators';
import * as known from './libraries';
import { EXPRESSION, joinCall, tableMethod } from './frames';
import { backward } from './networks';
import { asLabels, blend, combine, meet, score, textFrom } from './operators';
import { type Recorder, type Runner } from './recorder';
import { hasRows, shareSource } from './rows';
import { askedSide, pickRows } from './splits';
import { statisticCall } from './statistics';
import {
  addMarks,
  argumentsOf,
  blank,
  type Call,
  derive,
  type Estimator,
  given,
  isPredicted,
  leavesOf,
  mainOf,
  marksOf,
  symbolOf,
  textOf,
  textsOf,
  type Value
} from './value';

/** The same for calls that surely give the same rows. */
function identityOf(call: Call, file: string | undefined): string | undefined {
  const { name, keywords } = call;
  if (file) {
    const inParts =
      /excel|hdf|Folder/.test(name) || ['skiprows', 'classes'].some(key => keywords.has(key));
    return inParts ? undefined : file;
  }
  const settings = argumentsOf(call);
  const fixed = /^(load|fetch)_/.test(name) && settings.every(arg => arg.constant !== undefined);
  return fixed ? name + settings.map(symbolOf).join() : undefined;
}

/** New data, from a file, a library's collection or a generator. */
function load(recorder: Recorder, call: Call): Value {
  const { name, path, args } = call;
  const reads = known.READERS.test(name) || known.FOLDERS.test(name);
  const file = reads ? textOf(given(call, 0, 'directory') ?? argumentsOf(call)[0]) : undefined;
  const written = recorder.files.get(file ?? '');
  if (written) return derive(written, { estimator: written.estimator });
  const single = known.ITEM_READERS.test(path || name);
  const stored = known.STORES.test(name) && !single;
  const key = identityOf(call, file);
  const lost = !key && !stored && !single && known.isForeign(path) && !known.TOOLS.test(path);
  const value = lost ? recorder.lost() : recorder.source(key, file, stored);
  if (name === 'permutation' && args[0]) value.range = { upper: args[0] };
  if (known.RANDOM.has(name)) value.rows = { ...value.rows, shuffled: true };
  const archive = known.ARCHIVES.test(path);
  const table = /^(pandas|polars|pd|seaborn)\b/.test(path) || /^read_(csv|table|excel)$/.test(name);
  return { ...value, table: table || known.TABLES.has(name), single, archive };
}

/** A call that is given no rows makes an object, a number, room for data, or new data. */
function make(
  recorder: Recorder,
  call: Call,
  inputs: readonly Value[],
  estimator?: Estimator
): Value {
  const { name, subject, args } = call;
  const [first] = inputs;
  if (/^(int|round|floor|ceil)$/.test(name) && first) {
    return { ...first, constant: undefined, symbol: `${name}(${symbolOf(first)})` };
  }
  const marks = marksOf(inputs);
  const table = known.TABLES.has(name);
  if (first?.labels && !table && !estimator) return blank({ marks, labels: true });
  const isEmpty = known.BLANKS.has(name) || marks.length > 0 || (table && !args[0]);
  return isEmpty || estimator || textOf(subject) !== undefined
    ? blank({ marks, estimator, table })
    : load(recorder, call);
}

/** A table that is made of other data, whose columns may be named by a dict or by `columns`. */
function tableOf(recorder: Recorder, call: Call, data: Value): Value {
  const table = derive(data, { table: true, series: call.name === 'Series', single: false });
  const { items, keys } = data;
  if (items?.length) table.columns = joinColumns(items);
  if (items && keys) {
    Object.assign(table, { rows: (mainOf(items) ?? data).rows, marks: [] });
    items.forEach((item, at) => {
      const key = textOf(keys[at]);
      if (key === undefined) table.marks = addMarks(table.marks, item.marks);
      else setColumns(table, [key], item, true, recorder.place());
    });
  }
  const columns = textsOf(call.keywords.get('columns'));
  if (columns)
    table.marks = table.marks.map(mark => (mark.prediction ? { ...mark, columns } : mark));
  return table;
}

/** Whether a call that nothing here knows may have picked some of the rows. */
function mayPick({ name, path, subject, args }: Call, data: Value): boolean {
  if (!subject) return known.isForeign(path);
  return !data.table && name !== 'astype' && args.some(arg => textOf(arg) !== undefined);
}

const isStored = ({ rows }: Value): boolean => rows.parts.some(part => part.source.stored);

/** Anything not known to do otherwise works row by row on its first data. */
function anyCall(recorder: Recorder, call: Call, inputs: readonly Value[]): Value {
  const { name, path, subject } = call;
  if (known.FOLDERS.test(name)) return load(recorder, call);
  const isClass = /^[A-Z]/.test(name) && !subject;
  const holdsData = !isClass || known.DATASETS.test(path) || known.DATASETS.test(name);
  const estimator = holdsData ? undefined : estimatorOf(call);
  // An object of unknown origin that is handed data from a file, as a tokenizer is, is a tool.
  const handed = subject && !isStored(subject) && call.args.some(isStored);
  const isTool = subject && !subject.table && (handed || known.TRANSFORMS.has(name));
  const main = mainOf(isTool ? call.args : inputs);
  // Room for data holds nothing of the numbers that gave its size.
  if (/^(zeros|ones|empty|eye|identity)(_like)?$/.test(name)) return blank();
  if (!main) return make(recorder, call, inputs, estimator);
  if (/^full(_like)?$/.test(name)) return blank();
  if (known.TABLES.has(name)) return tableOf(recorder, call, main);
  if (known.EMBEDDINGS.has(name)) {
    return blank({ marks: [{ lesson: recorder.learn('transformer', name, main) }] });
  }
  if (known.READERS.test(name) && !subject) {
    const isOpenFile = !main.single && name !== 'open' && isStored(main);
    return isOpenFile ? derive(main, { table: name.startsWith('read_') }) : load(recorder, call);
  }
  const fixedBands = name === 'cut' && given(call, 1, 'bins')?.items?.some(edge => edge.constant);
  const blends = known.BLENDS.has(name) && !fixedBands;
  const used = inputs.filter(
    input =>
      blends || input === main || (!subject && shareSource(input.rows, main.rows) && !input.mask)
  );
  const value = used.length > 1 ? combine(used) : derive(main);
  const sampler = call.keywords.get('sampler');
  if (sampler && hasRows(sampler)) value.rows = pickRows(value.rows, sampler.rows);
  if (mayPick(call, main)) value.rows = { ...value.rows, gathered: true };
  if (isClass || known.ARRAYS.has(name)) value.table = false;
  if (/^(ravel|flatten)$/.test(name)) value.series = true;
  if (/^(argmax|round|rint|around|astype)$/.test(name)) value.marks = asLabels(value.marks);
  if (/^(astype|copy|to_numpy|array|ravel|flatten|fillna)$/.test(name)) value.mask = main.mask;
  value.estimator = estimator;
  return value;
}

function dataCall(runner: Runner, call: Call, inputs: readonly Value[]): Value {
  const { recorder } = runner;
  const { name, subject } = call;
  const data = subject ?? call.args[0] ?? given(call, undefined, 'x', 'X', 'a', 'data');
  const joined = joinCall(runner, call);
  if (joined) return joined;
  if (!known.TABLES.has(name) && !subject?.table) meet(inputs);
  const result =
    (data && statisticCall(recorder, data, call)) ??
    (data && hasRows(data) ? tableMethod(runner, data, call) : undefined);
  if (result) return result;
  if (known.DESCRIPTIONS.has(name) && data) return blank({ marks: choices(data) });
  const value = anyCall(recorder, call, inputs);
  return askedSide(recorder, value, call) ?? value;
}

/** The result of any call that is not about containers, splits or estimators. */
export function otherCall(runner: Runner, call: Call): Value {
  const { recorder } = runner;
  const { name, path, subject, args } = call;
  const inputs = subject ? [subject, ...argumentsOf(call)] : argumentsOf(call);
  if (/^(polars|pl)\.(col|all)$/.test(path)) {
    const all = recorder.source(EXPRESSION, EXPRESSION);
    return keepColumns(
      all,
      args.flatMap(arg => textsOf(arg) ?? []),
      true
    );
  }
  if (known.GENERATORS.has(name)) return blank({ imported: 'numpy.random' });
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
    const saved = inputs.find(input => hasRows(input) || input.estimator || isPredicted(input));
    if (saved?.estimator?.fit && name === 'dump') saved.estimator.fit.used = true;
    if (known.WRITERS.test(name) && saved && !saved.estimator) recorder.write(saved);
    if (file && saved) recorder.files.set(file, derive(saved, { estimator: saved.estimator }));
    return blank();
  }
  if (known.OPTIMISERS.has(name)) {
    const objective = inputs.flatMap(input => leavesOf(input)).find(input => input.closure);
    if (objective) runner.repeat(() => runner.invoke(objective, []));
    return blank();
  }
  if (/^(mean|average|sum|mode)$/.test(name) && !inputs.some(input => input.residual || input.mask))
    blend(marksOf(inputs));
  const result = dataCall(runner, call, inputs);
  if (subject && call.keywords.get('inplace')?.constant === true) {
    if (subject.view) absorb(recorder, subject, result);
    else Object.assign(subject, derive(result));
  }
  return result;
}
