// Objects of the notebook's own classes.
import type { Block } from '../ast';
import { estimatorOf } from './estimators';
import type { Recorder } from './recorder';
import { depthOf, hasRows } from './rows';
import { pickRows } from './splits';
import { blank, type Call, type Closure, marksOf, type Value } from './value';

/** A class that fits and predicts is taken at its word, since its arithmetic shows no model. */
export function instantiate(
  recorder: Recorder,
  type: Value,
  call: Call,
  run: (init: Closure, self: Value) => void
): Value {
  const has = (name: string): Closure | undefined => type.fields!.get(name)?.closure;
  const instance = blank({ instanceOf: type, fields: new Map() });
  const fit = has('fit');
  if (((fit ?? has('train')) && has('predict')) ?? has('forward') ?? has('call')) {
    instance.estimator = { name: call.name, role: 'model' };
  } else if (has('transform')) {
    const learns =
      Array.isArray(fit?.body) &&
      (fit.body as Block).some(({ kind }) => kind !== 'return' && kind !== 'expression');
    instance.estimator = { name: call.name, role: learns ? 'transformer' : 'inert' };
  } else if (!has('__init__') && type.lineage![1]) {
    instance.estimator = estimatorOf({ ...call, name: type.lineage![1] });
  }
  if (has('__getitem__')) {
    const data = [...call.args, ...call.keywords.values()].filter(hasRows);
    instance.rows = (data[0] ?? recorder.source()).rows;
    instance.marks = marksOf(data);
  }
  const row = call.args.find(arg => arg.single && hasRows(arg));
  if (row && !hasRows(instance)) Object.assign(instance, { rows: row.rows, single: true });
  const init = has('__init__');
  if (init) run(init, instance);
  // A data set may keep only some of the rows, or the positions of those that it serves.
  const part = [...instance.fields!.values()].find(
    ({ rows }) => depthOf(rows) > depthOf(instance.rows)
  );
  if (part && has('__getitem__')) instance.rows = pickRows(instance.rows, part.rows);
  return instance;
}
