// What pandas, NumPy and polars do to rows and columns.
import { choices } from './access';
import { ALL_COLUMNS, dropColumns, keepColumns, setColumns, spread } from './columns';
import * as known from './libraries';
import { combine, compare, condition } from './operators';
import { type Runner } from './recorder';
import { hasRows, keyOf, relate, union } from './rows';
import { maskRows, otherRows, withoutRows } from './splits';
import {
  addMarks,
  argumentsOf,
  blank,
  type Call,
  derive,
  given,
  isPredicted,
  listOf,
  type Mark,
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
    !(piece.columns?.rest === false && piece.columns.named[0] !== first!.columns?.named[0]) &&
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

export function joinCall(runner: Runner, call: Call): Value | undefined {
  const { name, subject, args } = call;
  const sideways = known.SIDE_BY_SIDE.has(name);
  if (!sideways && !known.END_TO_END.has(name)) return undefined;
  if (subject && !hasRows(subject) && !subject.table) return undefined;
  const inputs = [...(subject ? [subject] : []), ...args, ...call.keywords.values()];
  const pieces = inputs
    .flatMap(input => (input.items?.length && !input.items[0]!.single ? input.items : [input]))
    .filter(piece => hasRows(piece) || piece.marks.length > 0);
  const axis = given(call, name === 'append' ? 2 : 1, 'axis', 'dim', 'how');
  // A join keeps the rows of its left side, even if those are groups.
  if (sideways && pieces[0]?.summary) pieces[0] = derive(pieces[0], { summary: false });
  const value = sideways || isColumnAxis(axis) ? combine(pieces) : endToEnd(runner, pieces, name);
  const table = value.table || call.path.startsWith('pandas');
  return sideways || isColumnAxis(axis)
    ? { ...value, table, series: false, marks: marksOf(pieces) }
    : { ...value, table };
}

function drop({ recorder }: Runner, data: Value, call: Call): Value {
  const labels = given(call, 0, 'labels', 'columns', 'index');
  if (!labels) return derive(data);
  const byColumn = call.keywords.has('columns') || isColumnAxis(given(call, 1, 'axis'));
  const names = textsOf(labels);
  if (names) return dropColumns(data, call.args.flatMap(arg => textsOf(arg) ?? []).concat(names));
  if (!byColumn && hasRows(labels)) {
    return derive(data, { rows: withoutRows(recorder, data.rows, labels) });
  }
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

/** A polars expression stands for the columns of whichever table it is then given to. */
export const EXPRESSION = 'polars expression';

function computedOn({ rows }: Value, expressions: readonly Value[]): Mark[] {
  return marksOf(expressions).map(({ lesson, ...mark }) => ({
    ...mark,
    lesson: lesson?.rows.parts[0]?.source.path === EXPRESSION ? { ...lesson, rows } : lesson
  }));
}

export function tableMethod(runner: Runner, data: Value, call: Call): Value | undefined {
  const { recorder } = runner;
  const { name, args, keywords } = call;
  const [first] = call.subject ? args : args.slice(1);
  switch (name) {
    case 'drop':
      return drop(runner, data, call);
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
    case 'set_value': {
      const names = textsOf(args[1]);
      if (names && args[2]) setColumns(data, names, args[2], false, recorder.place());
      return data;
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
      if (!first || isColumnAxis(given(call, 2, 'axis'))) return undefined;
      if (!hasRows(first) && name !== 'delete') return undefined;
      return derive(data, { rows: withoutRows(recorder, data.rows, first) });
    case 'eq':
    case 'equal':
    case 'ne':
      return first && compare(recorder, name === 'ne' ? '!=' : '==', data, first);
    case 'with_columns':
    case 'with_column':
      return derive(data, { marks: addMarks(data.marks, computedOn(data, argumentsOf(call))) });
    case 'dropna': {
      const needed = textsOf(keywords.get('subset'));
      // Of files that were joined, this may leave out a whole one: that without answers.
      const joined = new Set(data.rows.parts.map(part => part.source)).size > 1;
      const tested = needed ? keepColumns(data, needed, true) : joined ? data : undefined;
      const mask = tested && condition(tested, 'missing', { negated: true });
      return mask && derive(data, { rows: maskRows(recorder, data.rows, mask) });
    }
    case 'truncate':
    case 'between_time':
    case 'get_group':
    case 'xs': {
      const key = [...keywords.keys(), ...argumentsOf(call).map(symbolOf)].join();
      return derive(data, {
        rows: maskRows(recorder, data.rows, { axis: name, key }),
        by: undefined
      });
    }
    case 'drop_duplicates': {
      // A few columns without their repeats list the groups, such as the customers of all orders.
      if (
        data.columns?.rest === false &&
        data.columns.named.length <= 2 &&
        data.marks.length === 0
      ) {
        return derive(data, { rows: recorder.source().rows });
      }
      const [whole, part] = data.rows.parts;
      const unpaired = keywords.get('keep')?.constant === false && whole && part;
      const rows = unpaired ? otherRows({ parts: [whole] }, { parts: [part] }) : data.rows;
      return derive(data, { rows: { ...rows, copied: undefined } });
    }
    case 'shift': {
      const shift = symbolOf(given(call, 0, 'periods'));
      return call.subject && derive(data, { columns: data.columns && { ...data.columns, shift } });
    }
    case 'reset_index':
      // The totals of groups become a table, with a column for each key.
      if (!data.series || !data.summary || keywords.get('drop')?.constant) return undefined;
      return derive(data, { table: true, series: false, columns: ALL_COLUMNS });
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
