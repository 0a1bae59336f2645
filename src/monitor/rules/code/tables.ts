import type { Expression } from '../../../dataflow/ast';
import type { CodeCell, Subject } from '../../subject';
import { allSites, calledName, type Node, remembered, type Site } from '../walk';
import { codesAfterStore, codesAsMeasured, codingOf, type Coding, codesKeptBy } from './codes';
import { chainOf, isLoad, itemsIn, selection } from './syntax';

/** The call that loaded a table. */
export interface Load {
  readonly cell: CodeCell;
  readonly call: Expression;
}

/** What a variable holds at one place in the code. */
export interface Held {
  /** Its rows are those of this load, or a part of unknown size, and not totals or a sample. */
  readonly load?: Load;
  /** As the kernel last counted them. */
  readonly rows?: number;
  /** Its columns that hold category codes, or else the codes that it is. */
  readonly codes?: ReadonlyMap<string, Coding>;
  readonly coding?: Coding;
  /** The expression that was assigned to it. A loop's variable has its list. */
  readonly value?: Expression;
}

/** A cell, with what each name in its code holds. */
export interface Scene {
  readonly cell: CodeCell;
  readonly held: (node: Node | undefined) => Held | undefined;
}

const REDUCERS =
  /^(groupby|group_by|resample|pivot_table|head|tail|sample|nlargest|nsmallest|value_counts|describe|corr|unique|sum|mean|median|count|agg|columns|dtypes|shape|T)$/;
const COMBINERS = /^(concat|merge|get_dummies|DataFrame|train_test_split)$/;

/** Whether a step in a chain gives a summary or a sample of its table. */
export const reduces = (link: Expression): boolean =>
  REDUCERS.test(link.kind === 'attribute' ? link.name : calledName(link)) ||
  (link.kind === 'subscript' && link.index.kind === 'slice');

/** What is known of the table that an expression gives. */
export function tableOf(scene: Scene, node: Expression): Held {
  const chain = chainOf(node);
  const at = chain.findIndex(link => isLoad(link) || COMBINERS.test(calledName(link)));
  const links = at < 0 ? chain : chain.slice(0, at);
  if (links.some(reduces)) return {};
  const start = chain.at(at)!;
  if (isLoad(start)) return { load: { cell: scene.cell, call: start } };
  const root = scene.held(chain.at(-1));
  const first = start.kind === 'call' && start.args[0] && itemsIn(start.args[0])[0];
  const source = first && !root?.load && !root?.codes ? tableOf(scene, first) : root;
  return {
    load: source?.load,
    rows: source?.rows,
    codes: codesKeptBy(scene, chain, source?.codes)
  };
}

function follow(scene: Scene, names: Map<string, Held>, { node, parent }: Site): void {
  const outer = parent?.node;
  if (outer?.kind === 'for' && outer.target === node && node.kind === 'name') {
    const { iterable } = outer;
    names.set(node.id, { value: scene.held(iterable)?.value ?? iterable });
  }
  if (outer?.kind !== 'assign' || outer.value === node) return;
  const { value } = outer;
  const table = node.kind === 'attribute' ? node.object : selection(node)?.table;
  if (table?.kind === 'name') {
    const before = names.get(table.id);
    const codes = codesAfterStore(scene, node as Expression, value, before?.codes);
    if (codes !== before?.codes) names.set(table.id, { ...before, codes });
    return;
  }
  const targets = itemsIn(node as Expression);
  const whole = targets.length === 1 || calledName(value) === 'train_test_split';
  targets.forEach((target, index) => {
    if (target.kind !== 'name') return;
    const coding = index === 0 ? codingOf(scene, value) : undefined;
    names.set(target.id, whole ? { ...tableOf(scene, value), coding, value } : { coding });
  });
}

/** Follows loaded tables and category codes through the notebook, from top to bottom. */
export const scenesOf = remembered((subject: Subject): readonly Scene[] => {
  const names = new Map<string, Held>();
  return subject.code.map(cell => {
    const known = new Map<Node | undefined, Held>();
    // What a function does to its variables stays inside it.
    let inner: { end: number; names: Map<string, Held> } | undefined;
    const now = (node: Node | undefined): Held | undefined =>
      node?.kind === 'name' ? (inner?.names.get(node.id) ?? names.get(node.id)) : undefined;
    const live: Scene = { cell, held: now };
    for (const site of allSites(cell.module)) {
      const { node } = site;
      if (inner && node.start >= inner.end) inner = undefined;
      if (node.kind === 'function') {
        inner ??= { end: node.end, names: new Map() };
        for (const { name } of node.parameters) inner.names.set(name, {});
      }
      const held = now(node);
      if (held) known.set(node, held);
      follow(live, inner?.names ?? names, site);
    }
    for (const frame of cell.measured?.frames ?? []) {
      const before = names.get(frame.name);
      const codes = codesAsMeasured(frame, before?.codes);
      names.set(frame.name, { ...before, codes, rows: frame.after.rows });
    }
    return { cell, held: node => known.get(node) };
  });
});
