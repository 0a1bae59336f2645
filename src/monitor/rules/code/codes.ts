import type { Expression } from '../../../dataflow/ast';
import type { MeasuredFrame } from '../../../trace/measurement';
import type { CodeCell } from '../../subject';
import { argumentOf, calledName, nodesIn, receiverOf } from '../walk';
import { chainOf, numberIn, selection, stringIn, stringsIn } from './syntax';
import type { Scene } from './tables';

/** The place where categories were turned into numbers. */
export interface Coding {
  readonly cell: CodeCell;
  readonly line: number;
  /** The column of labels, if it is known. */
  readonly source?: string;
  /** The labels in the order of their codes, if the code spells them out. */
  readonly labels?: readonly string[];
}

type Codes = ReadonlyMap<string, Coding>;

/** Stands for the columns of a loop or a list whose names the code does not give. */
const UNNAMED = '';

/** The columns that `df['a']`, `df.a` or `df[names]` stands for, and their table. */
export function columnsOf(
  { held }: Scene,
  node: Expression
): { table: Expression; names: readonly string[] } | undefined {
  if (node.kind === 'attribute') return { table: node.object, names: [node.name] };
  const taken = selection(node);
  if (!taken) return undefined;
  const { table, index } = taken;
  const names = stringsIn(index) ?? stringsIn(held(index)?.value);
  return names ? { table, names } : index.kind === 'name' ? { table, names: [UNNAMED] } : undefined;
}

/** The labels of a dict that numbers them 0, 1, 2 or 1, 2, 3. Other numbers are quantities. */
function numberedLabels(node: Expression | undefined): string[] | undefined {
  if (node?.kind !== 'dict') return undefined;
  const entries = node.entries
    .map(({ key, value }) => ({ label: stringIn(key), code: numberIn(value) ?? NaN }))
    .sort((a, b) => a.code - b.code);
  const first = entries[0]?.code;
  const numbered = entries.every(({ label, code }, at) => label && code === first! + at);
  return numbered && (first === 0 || first === 1) ? entries.map(({ label }) => label!) : undefined;
}

/** `{label: i for i, label in enumerate(…)}` or `dict(zip(…, range(…)))`, over labels as they come. */
function numbersAsFound(scene: Scene, node: Expression | undefined): boolean {
  if (node?.kind !== 'comprehension' && calledName(node) !== 'dict') return false;
  const calls = nodesIn(node!)
    .flatMap(part => nodesIn(scene.held(part)?.value ?? part))
    .map(calledName);
  return calls.some(name => /^(enumerate|range)$/.test(name)) && calls.includes('unique');
}

const CONTAINERS = /^(Series|array|asarray)$/;
const WRAPPERS = /^(astype|copy|to_numpy|ravel|fillna)$/;

/** Where an expression's value was made category codes, if it is. */
export function codingOf(scene: Scene, node: Expression): Coding | undefined {
  const { cell, held } = scene;
  const from = (labels: Expression | undefined): Coding => {
    const links = labels ? chainOf(labels) : [];
    const inner = links.flatMap(link => (link.kind === 'call' && link.args[0]) || []);
    const source = [links.at(-2), ...inner]
      .map(link => link && columnsOf(scene, link)?.names[0])
      .find(name => name !== undefined);
    return { cell, line: node.line, source };
  };
  if (node.kind === 'name') return held(node)?.coding;
  if (node.kind === 'attribute' && node.name === 'values') return codingOf(scene, node.object);
  if (node.kind === 'attribute' && node.name === 'codes') {
    const { object } = node;
    const categorical = object.kind === 'attribute' && object.name === 'cat';
    const made = calledName(held(object)?.value ?? object) === 'Categorical';
    return categorical || made ? from(object) : undefined;
  }
  if (node.kind === 'subscript' && calledName(node.object) === 'factorize') {
    return numberIn(node.index) === 0 ? codingOf(scene, node.object) : undefined;
  }
  if (node.kind !== 'call') {
    const { table, names = [] } = columnsOf(scene, node) ?? {};
    return names.length === 1 && names[0] ? held(table)?.codes?.get(names[0]) : undefined;
  }
  const [name, receiver, first] = [calledName(node), receiverOf(node), node.args[0]];
  if (name === 'factorize') return from(first ?? receiver);
  if (CONTAINERS.test(name)) return first && codingOf(scene, first);
  if (!receiver) return undefined;
  if (WRAPPERS.test(name)) {
    const type = first?.kind === 'name' ? first.id : stringIn(first);
    const toText = name === 'astype' && /^(str|object|category)/.test(type ?? '');
    return toText ? undefined : codingOf(scene, receiver);
  }
  if (name === 'map' || name === 'replace') {
    const mapping = held(first)?.value ?? first;
    if (numbersAsFound(scene, mapping)) return from(receiver);
    const labels = numberedLabels(mapping);
    return labels && { ...from(receiver), labels };
  }
  const encoder = chainOf(held(receiver)?.value ?? receiver).findLast(link =>
    /^(Label|Ordinal)Encoder$/.test(calledName(link))
  );
  // Categories that are given in an order are ranks.
  if (encoder?.kind !== 'call' || argumentOf(encoder, undefined, 'categories')) return undefined;
  return /^(fit_)?transform$/.test(name) ? from(first) : undefined;
}

/** A table's coded columns after `target = value`. */
export function codesAfterStore(
  scene: Scene,
  target: Expression,
  value: Expression,
  before: Codes | undefined
): Codes | undefined {
  const coding = codingOf(scene, value);
  const names = coding || before ? (columnsOf(scene, target)?.names ?? []) : [];
  if (!coding && !names.some(name => before?.has(name))) return before;
  const codes = new Map(before);
  for (const name of names) {
    if (coding) codes.set(name, names.length > 1 ? { ...coding, source: name } : coding);
    else codes.delete(name);
  }
  return codes;
}

/** Names the columns that a loop coded, from those that the kernel saw turn into numbers. */
export function codesAsMeasured(
  { retyped = [] }: MeasuredFrame,
  codes: Codes | undefined
): Codes | undefined {
  const coding = codes?.get(UNNAMED);
  const coded = retyped.filter(({ from, to }) => /text|category/.test(from) && to === 'number');
  if (!coding || coded.length === 0) return codes;
  const named = coded.map(({ column }) => [column, { ...coding, source: column }] as const);
  return new Map([...codes!, ...named].filter(([name]) => name !== UNNAMED));
}

/** The coded columns that are left after a chain of selections and methods. */
export function codesKeptBy(
  scene: Scene,
  chain: readonly Expression[],
  codes: Codes | undefined
): Codes | undefined {
  if (!codes) return undefined;
  let kept = [...codes];
  for (const link of chain) {
    if (link.kind === 'call') {
      if (/^(get_dummies|replace|map|apply)$/.test(calledName(link))) return undefined;
      const dropped = calledName(link) === 'drop' && stringsIn(argumentOf(link, 0, 'columns'));
      if (!dropped) continue;
      kept = kept
        .filter(([name]) => !dropped.includes(name))
        // With its labels gone, a column of codes is as good as one that replaced them.
        .map(([name, coding]) => [
          name,
          dropped.includes(coding.source!) ? { ...coding, source: name } : coding
        ]);
    } else if (link.kind === 'subscript') {
      const names = columnsOf(scene, link)?.names;
      if (!names || names[0] === UNNAMED) continue;
      kept = kept
        .filter(([name]) => names.includes(name))
        .map(([name, coding]) => [
          name,
          names.includes(coding.source!) ? coding : { ...coding, source: name }
        ]);
    }
  }
  return new Map(kept);
}
