// What an expression's value takes from its parts.
import type { Expression } from '../ast';
import { keepColumns } from '../flow/columns';
import { DESCRIPTIONS, FITS, METRICS, PREDICTIONS, SCORES } from '../flow/libraries';
import { hasRows, keyOf, shareSource } from '../flow/rows';
import { type Call, given, isPredicted, textOf, textsOf, type Value } from '../flow/value';
import {
  deciding,
  type Influences,
  inField,
  isWide,
  type Ledger,
  naming,
  ofModel,
  type Reading,
  type Role
} from './influence';

/** An expression that has been worked out, or with no node a change in place. */
export interface Step {
  readonly node?: Expression;
  readonly value: Value;
  /** The values of the expressions in it, in order, and of the functions that it ran. */
  readonly parts: readonly Value[];
  /** Present if it calls a library. */
  readonly call?: Call;
}

export type Read = (value: Value, kind: Reading['kind']) => Reading;

/** These tell the size of data or the names of its classes, and nothing of its rows. */
const OUTLINES = /^(len|shape|size|index|set|isinstance|type|(zeros|ones|empty)_like)$/;
const RANKS = /^(max|min|sorted|sort|sort_values)$/;
/** These pick rows by the columns that a text names. */
const FILTERS = /^(query|nlargest|nsmallest)$/;
const HOLDERS = /^(list|tuple|set|dict|starred|walrus|comprehension)$/;

export const isScore = ({ name, subject }: Call): boolean =>
  subject && SCORES.has(name) ? true : METRICS.test(name) && !name.startsWith('cross_val');

const nameOf = ({ node, call }: Step): string =>
  call?.name ?? (node?.kind === 'attribute' ? node.name : '');

const isOutline = (step: Step): boolean =>
  OUTLINES.test(nameOf(step)) || DESCRIPTIONS.has(nameOf(step));

/** What is made of one kind of data is of that kind. */
export function roleOf(ledger: Ledger, step: Step): Role | undefined {
  if (isOutline(step) || step.value.mask?.missing) return 'other';
  const isPick = step.node?.kind === 'subscript';
  const parts = step.parts.slice(0, isPick ? 1 : undefined).filter(hasRows);
  const [role, ...others] = new Set(parts.map(part => ledger.roles.get(part)));
  return others.length === 0 ? role : undefined;
}

const isData = (value: Value): boolean => hasRows(value) && (isWide(value) || !isPredicted(value));

/** The parts whose values are summed up, or are mixed into predictions. */
function readings({ node, value, parts, call }: Step, read: Read): Influences {
  if (HOLDERS.test(node?.kind ?? '') || value.items) return [];
  const meets = parts.some(part => isPredicted(part) && !isWide(part));
  const kind =
    call && (isScore(call) || call.name === 'permutation_importance')
      ? 'metric'
      : meets
        ? 'error'
        : 'plain';
  const isMixed = (meets || isPredicted(value)) && !isWide(value);
  return parts
    .filter(isData)
    .filter(
      part => kind === 'metric' || !shareSource(part.rows, value.rows) || (isMixed && !isWide(part))
    )
    .map(part => ({ reading: read(part, kind) }));
}

/** For a selection or a split: the parts that say which rows to take. */
function choosers({ value, parts }: Step): readonly Value[] | undefined {
  const main = parts.find(hasRows);
  if (!main || !shareSource(main.rows, value.rows) || keyOf(main.rows) === keyOf(value.rows))
    return undefined;
  return parts.filter(part => part !== main && !(value.items && shareSource(part.rows, main.rows)));
}

const intoRows = (influences: Influences): Influences =>
  influences.map(one => ({ ...one, into: 'rows' }));

/** What rows take from the condition, or the positions, by which they are picked. */
function picking(ledger: Ledger, chooser: Value, read: Read): Influences {
  const kind = isData(chooser) ? chooser.mask && 'plain' : hasRows(chooser) && 'guess';
  const own = kind && !chooser.mask?.missing ? [{ reading: read(chooser, kind) }] : [];
  return intoRows([...ledger.of(chooser), ...own]);
}

function filtering(ledger: Ledger, table: Value, texts: readonly string[], read: Read): Influences {
  const words = texts.flatMap(text => [text, ...(text.match(/[\p{L}\d_]+/gu) ?? [])]);
  const named = { ...keepColumns(table, words, true), mask: { axis: '', key: '' } };
  return picking(ledger, ledger.add(named, naming(ledger.of(table), words, false)), read);
}

function fieldsOf(ledger: Ledger, keys: readonly string[], items: readonly Value[]): Influences {
  return keys.flatMap((key, at) => inField(ledger.of(items[at]), { key, others: keys }));
}

/** What a subscript or an attribute takes from its object. */
function taken(ledger: Ledger, { node, value, parts: [object, ...indices] }: Step): Influences {
  if (object!.items?.includes(value) && !object!.keys) return ledger.shared(object!);
  const names =
    node?.kind === 'attribute' ? [node.name] : indices.flatMap(index => textsOf(index) ?? []);
  const own = ledger.of(object);
  if (node?.kind === 'subscript' || (isWide(object!) && value.series))
    return naming(own, names, true);
  return own.flatMap(one => (one.field?.others ? naming([one], names, true) : one));
}

export function inherited(ledger: Ledger, step: Step, read: Read): Influences {
  const { node, value, parts, call } = step;
  const name = nameOf(step);
  // What went into the inputs of a model is a matter for the rules on leakage.
  if (call?.subject && FITS.has(name)) return [];
  if (name === 'cross_val_predict') return ofModel(ledger, call?.args[0], call?.args[1]);
  if (PREDICTIONS.has(name) && call) return ofModel(ledger, call.subject, given(call, 0, 'X'));
  const keys = node?.kind === 'dict' ? value.keys!.map(textOf) : [undefined];
  if (keys.every(key => key !== undefined)) return fieldsOf(ledger, keys, value.items!);
  if (call && /^(dict|assign)$/.test(name) && call.args.length === 0) {
    const fields = fieldsOf(ledger, [...call.keywords.keys()], [...call.keywords.values()]);
    return [...ledger.of(call.subject), ...fields];
  }

  const picks = choosers(step);
  const isAccess = node?.kind === 'subscript' || node?.kind === 'attribute';
  const passed = parts.flatMap((part, at): Influences => {
    if (isAccess && at === 0) return taken(ledger, step);
    if (picks?.includes(part)) return picking(ledger, part, read);
    return isAccess ? deciding(ledger.of(part)) : ledger.of(part);
  });
  const names = call ? parts.flatMap(part => textsOf(part) ?? []) : [];
  const all = [...naming(passed, names, false), ...(isOutline(step) ? [] : readings(step, read))];
  const table = call?.subject ?? parts[0];
  if (table && FILTERS.test(name)) all.push(...filtering(ledger, table, names, read));
  // The first rows of a sorted table are picked by what it was sorted by.
  if (picks) all.push(...intoRows(ledger.of(table).filter(one => one.decides)));
  return RANKS.test(name) ? deciding(all) : all;
}
