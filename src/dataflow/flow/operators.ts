// Arithmetic and comparisons, and the scores that are made of them.
import type { Constant } from '../ast';
import { joinColumns, spread } from './columns';
import type { Recorder } from './recorder';
import { hasRows, shareSource, union, within } from './rows';
import {
  blank,
  derive,
  isPredicted,
  listOf,
  mainOf,
  type Mark,
  marksOf,
  type Mask,
  numberOf,
  symbolOf,
  textOf,
  type Value
} from './value';

/** A longer text is no path or name, and a cell could otherwise double one without end. */
const MAX_TEXT = 512;

export function textFrom(parts: readonly Value[]): Value {
  const known = parts.every(part => part.constant !== undefined);
  const text = known ? parts.map(part => part.constant).join('') : '';
  return blank(known && text.length <= MAX_TEXT ? { constant: text } : {});
}

/** Records that the predictions in `predicted` were compared with the true values. */
export function score(recorder: Recorder, metric: string, predicted: Value, truth?: Value): void {
  const members = predicted.marks.flatMap(mark => mark.prediction ?? []);
  const isBlend = members.length > 1 && members.every(member => member.blended);
  const blend = isBlend ? members.map(({ fit }) => fit.place.step).join() : undefined;
  for (const { prediction, given } of predicted.marks) {
    if (!prediction) continue;
    // A model may predict all rows and be scored on some, or forecast rows that it is not given.
    let { rows } = prediction.x;
    for (const value of [predicted, truth]) {
      if (value && (rows.parts.length === 0 || within(value.rows, rows))) {
        rows = { ...value.rows, resampled: rows.resampled ?? value.rows.resampled };
      }
    }
    if (!hasRows(prediction.x) && !(truth && shareSource(truth.rows, rows))) continue;
    const how = { metric, given, blend };
    recorder.evaluate(prediction.fit, { ...prediction.x, rows }, how, prediction);
  }
}

/** Notes the predictions among these values, if true values are among them too. */
export function meet(values: readonly Value[]): void {
  if (!values.some(value => hasRows(value) && !isPredicted(value))) return;
  for (const { prediction } of marksOf(values)) if (prediction) prediction.compared = true;
}

/** Scores become labels when they are rounded, or compared with a threshold. */
export const asLabels = (marks: readonly Mark[]): readonly Mark[] =>
  marks.some(mark => mark.given === 'scores')
    ? marks.map(mark => (mark.given ? { ...mark, given: 'labels' } : mark))
    : marks;

/** Notes that the predictions of several models were averaged into one. */
export function blend(marks: readonly Mark[]): void {
  const predictions = marks.flatMap(mark => mark.prediction ?? []);
  if (predictions.length > 1) for (const prediction of predictions) prediction.blended = true;
}

/** A value that is computed, row by row, from all of these. */
export function combine(values: readonly Value[]): Value {
  const main = mainOf(values);
  const marks = marksOf(values);
  if (!main) return blank({ marks, residual: values.some(value => value.residual) });
  const data = values.filter(hasRows);
  return derive(main, {
    marks: marks === main.marks || !main.series ? marks : spread(marks),
    columns: joinColumns(data) ?? (main.columns?.rest ? main.columns : undefined),
    single: data.every(value => value.single),
    residual: values.some(value => value.residual)
  });
}

function calculate(operator: string, a: number, b: number): number | undefined {
  const results: Record<string, number> = { '+': a + b, '-': a - b, '*': a * b, '/': a / b };
  return results[operator];
}

function joinMasks(operator: string, a: Mask, b: Mask): Mask {
  const key = `${a.negated}${a.key}${operator}${b.negated}${b.key}`.slice(0, MAX_TEXT);
  return { axis: a.axis, key, missing: a.missing ?? b.missing, random: a.random };
}

export function binary(recorder: Recorder, operator: string, left: Value, right: Value): Value {
  const [a, b] = [numberOf(left), numberOf(right)];
  if (a !== undefined && b !== undefined) return blank({ constant: calculate(operator, a, b) });
  if (textOf(left) !== undefined) {
    if (operator === '%') recorder.use([right]);
    if (operator === '+' && !hasRows(right)) return textFrom([left, right]);
    if (operator === '/') return textFrom([left, blank({ constant: '/' }), right]);
    if (operator === '%') return blank();
  }
  if (operator === '+' && left.items && right.items) {
    const list = listOf([...left.items, ...right.items], left.open || right.open);
    return { ...list, rows: union([left.rows, right.rows]), marks: marksOf([left, right]) };
  }
  if (operator === '*' && left.items && !hasRows(right)) {
    const copied = left.items.some(item => item.table) ? recorder.place() : undefined;
    const rows = copied && { ...left.rows, copied, resampled: copied };
    return {
      ...listOf(
        left.items.map(item => (rows ? derive(item, { rows }) : item)),
        true
      )
    };
  }
  const value = combine([left, right]);
  if (left.mask && right.mask)
    return { ...value, mask: joinMasks(operator, left.mask, right.mask) };
  const [predicted, truth] = isPredicted(left) ? [left, right] : [right, left];
  if (operator === '+' && isPredicted(left) && isPredicted(right) && !value.residual)
    blend(value.marks);
  if (operator === '-' && isPredicted(predicted) && !isPredicted(truth) && hasRows(truth)) {
    meet([left, right]);
    const narrower = within(truth.rows, predicted.rows) || !hasRows(predicted);
    return { ...value, rows: narrower ? truth.rows : predicted.rows, residual: true };
  }
  if (hasRows(value)) return value;
  const counter = left.counter ?? right.counter;
  const shifts = operator === '+' || operator === '-';
  return {
    ...value,
    symbol: `(${symbolOf(left)}${operator}${symbolOf(right)})`,
    lengthOf: shifts && !right.lengthOf ? left.lengthOf : undefined,
    counter: counter && (shifts ? counter : { ...counter, blocks: true })
  };
}

export function unary(operator: string, operand: Value): Value {
  const { mask, constant } = operand;
  if (operator === 'not' && constant !== undefined) return blank({ constant: !constant });
  if (mask) return derive(operand, { mask: { ...mask, negated: !mask.negated } });
  if (hasRows(operand)) return derive(operand);
  const symbol = `${operator}${symbolOf(operand)}`;
  return derive(operand, { symbol, lengthOf: operand.lengthOf });
}

/** A condition on a value, which selects rows. */
export function condition(value: Value, test: string, more?: Partial<Mask>): Mask {
  const named = value.columns?.rest === false ? value.columns.named.join() : undefined;
  const axis = named ?? (value.rows.shuffled && !value.table ? symbolOf(value) : 'values');
  return { axis, key: `${axis} ${test}`, random: !named && value.rows.shuffled, ...more };
}

const OPPOSITES: Readonly<Record<string, string>> = { '!=': '==', '>=': '<', '>': '<=' };

function decide(operator: string, left: Value, right: Value): Constant | undefined {
  const same = /^(==|is)$/.test(operator);
  if (!same && !/^(!=|is not)$/.test(operator)) return undefined;
  if (left.constant !== undefined && right.constant !== undefined) {
    return (left.constant === right.constant) === same;
  }
  const exists = hasRows(left) || !!(left.estimator ?? left.items);
  return right.constant === null && exists && operator.startsWith('is') ? !same : undefined;
}

export function compare(recorder: Recorder, operator: string, left: Value, right: Value): Value {
  const constant = decide(operator, left, right);
  if (constant !== undefined) return blank({ constant });
  const [predicted, truth] = isPredicted(left) ? [left, right] : [right, left];
  // A table's column that is compared with one value is being filtered.
  const filters = predicted.table && !predicted.single && truth.single;
  if (/^[=!]=$/.test(operator) && !isPredicted(truth) && hasRows(truth) && !filters) {
    score(recorder, 'by hand', predicted, truth);
  }
  const value = combine([left, right]);
  if (left.mask && typeof right.constant === 'boolean') {
    return (operator === '==') === right.constant ? left : unary('~', left);
  }
  const opposite = OPPOSITES[operator];
  const [data, bound] = hasRows(left) || !hasRows(right) ? [left, right] : [right, left];
  const test = `${opposite ?? operator} ${symbolOf(bound)}`;
  return {
    ...value,
    marks: asLabels(value.marks),
    mask: condition(data, test, { negated: !!opposite })
  };
}
