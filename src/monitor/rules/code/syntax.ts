import type { Expression } from '../../../dataflow/ast';
import { calledName, type Node, receiverOf, type Site } from '../walk';

export const stringIn = (node: Node | undefined): string | undefined =>
  node?.kind === 'constant' && typeof node.value === 'string' ? node.value : undefined;

export const numberIn = (node: Node | undefined): number | undefined =>
  node?.kind === 'constant' && typeof node.value === 'number' ? node.value : undefined;

export const itemsIn = (node: Expression): readonly Expression[] =>
  node.kind === 'list' || node.kind === 'tuple' ? node.items : [node];

/** The texts in `'a'` or `['a', 'b']`. */
export function stringsIn(node: Expression | undefined): string[] | undefined {
  const texts = node ? itemsIn(node).map(stringIn) : [];
  return texts.length > 0 && texts.every(text => text !== undefined) ? texts : undefined;
}

/** The table and the index of its columns in `df[index]` or `df.loc[rows, index]`. */
export function selection(node: Node): { table: Expression; index: Expression } | undefined {
  if (node.kind !== 'subscript') return undefined;
  const { object, index } = node;
  if (object.kind !== 'attribute' || !/^(loc|at)$/.test(object.name))
    return { table: object, index };
  const columns = index.kind === 'tuple' ? index.items[1] : undefined;
  return columns && { table: object.object, index: columns };
}

/** The columns that are taken by name from the table at this site. */
export function columnsAt({ node, parent }: Site): string[] | undefined {
  const outer = parent?.node.kind === 'attribute' ? parent.parent : parent;
  const taken = outer && selection(outer.node);
  return taken?.table === node ? stringsIn(taken.index) : undefined;
}

/** A node and those that it is taken or called from, outermost first. */
export function chainOf(node: Expression): Expression[] {
  const inner = node.kind === 'attribute' || node.kind === 'subscript' ? node.object : undefined;
  const next = inner ?? receiverOf(node);
  return next ? [node, ...chainOf(next)] : [node];
}

/** The columns that `df.assign(a=…)` sets, anywhere in a chain. */
export const assignedBy = (node: Expression): { name: string; value: Expression }[] =>
  chainOf(node)
    .flatMap(link => (link.kind === 'call' && calledName(link) === 'assign' ? link.keywords : []))
    .flatMap(({ name, value }) => (name ? { name, value } : []));

const LOADERS =
  /^((read|scan)_(?!text|bytes|image|file$)\w+|loadtxt|genfromtxt|load_dataset|fetch_\w+|ExcelFile)$/;

/** A call that loads a table from a file, a database or the network. */
export const isLoad = (node: Node): boolean =>
  node.kind === 'call' && LOADERS.test(calledName(node));

/** A test of whether a file is there. */
export const isExistenceTest = (node: Node): boolean =>
  /^(exists|isfile|is_file|access|glob|listdir)$/.test(calledName(node));
