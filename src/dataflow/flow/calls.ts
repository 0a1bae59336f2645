// Reading, showing, scoring, and the default for any call that nothing else knows.
import { absorb, choices, lengthOf } from './access';
import { joinColumns, keepColumns, setColumns } from './columns';
import * as known from './libraries';
import { EXPRESSION, joinCall, tableMethod } from './frames';
import { estimatorOf } from './models';
import { backward } from './networks';
import { asLabels, blend, combine, score, textFrom } from './operators';
import { type Recorder, type Runner } from './recorder';
import { hasRows, shareSource } from './rows';
import { pickRows } from './splits';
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
  mainOf,
  marksOf,
  symbolOf,
  textOf,
  textsOf,
  type Value
} from './value';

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
  if (name === 'permutation' && args[0]) value.range = { upper: args[0] };
  if (known.RANDOM.has(name)) value.rows = { ...value.rows, shuffled: true };
  return { ...value, table, single: known.ITEM_READERS.test(path || name) };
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
    return main.single || name === 'open' || !main.rows.parts[0]!.source.stored
      ? load(recorder, call)
      : derive(main, { table: /^read_/.test(name) });
  }
  if (known.BLANKS.has(name) && /_like$/.test(name)) return blank();
  const sampler = call.keywords.get('sampler');
  const fixedBands = name === 'cut' && given(call, 1, 'bins')?.items?.some(edge => edge.constant);
  const others =
    known.BLENDS.has(name) && !fixedBands
      ? inputs
      : inputs.filter(
          input => input === main || (shareSource(input.rows, main.rows) && !input.mask)
        );
  const value = others.length > 1 ? combine(others) : derive(main);
  if (sampler && hasRows(sampler)) value.rows = pickRows(value.rows, sampler.rows);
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
  const asksByName = !main.table && call.args.some(arg => textOf(arg) !== undefined);
  if (
    subject
      ? asksByName && name !== 'astype'
      : path.includes('.') && !known.KNOWN_MODULES.test(path)
  ) {
    value.rows = { ...value.rows, gathered: true };
  }
  const columns = table ? textsOf(call.keywords.get('columns')) : undefined;
  if (columns)
    value.marks = value.marks.map(mark => (mark.prediction ? { ...mark, columns } : mark));
  if (/^(ravel|flatten)$/.test(name)) value.series = true;
  if (table) Object.assign(value, { table, series: name === 'Series', single: false });
  else if (
    isClass ||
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
