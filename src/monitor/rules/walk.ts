import {
  blocksOf,
  type Expression,
  type Module,
  type Parameter,
  type Statement
} from '../../dataflow/ast';

export type Node = Expression | Statement;
export type NodeOf<K extends Node['kind']> = Node & { kind: K };

/** A node, and where it stands in its cell. */
export interface Site<N extends Node = Node> {
  readonly node: N;
  readonly parent?: Site;
}

const defaults = (parameters: readonly Parameter[]): (Expression | undefined)[] =>
  parameters.map(parameter => parameter.default);

function partsOf(node: Node): readonly (Node | undefined)[] {
  switch (node.kind) {
    case 'template':
    case 'opaque':
      return node.parts;
    case 'attribute':
      return [node.object];
    case 'subscript':
      return [node.object, node.index];
    case 'slice':
      return [node.lower, node.upper, node.step];
    case 'call':
      return [node.callee, ...node.args, ...node.keywords.map(keyword => keyword.value)];
    case 'unary':
      return [node.operand];
    case 'binary':
      return [node.left, node.right];
    case 'compare':
      return node.operands;
    case 'conditional':
      return [node.test, node.body, node.otherwise];
    case 'list':
    case 'tuple':
    case 'set':
      return node.items;
    case 'dict':
      return node.entries.flatMap(({ key, value }) => [key, value]);
    case 'comprehension':
      return [
        ...node.loops.flatMap(loop => [loop.iterable, loop.target, ...loop.conditions]),
        node.key,
        node.element
      ];
    case 'lambda':
      return [...defaults(node.parameters), node.body];
    case 'starred':
    case 'yield':
    case 'expression':
    case 'return':
      return [node.value];
    case 'walrus':
    case 'update':
      return [node.value, node.target];
    case 'assign':
      return [node.value, ...node.targets];
    case 'delete':
      return node.targets;
    case 'assert':
    case 'raise':
      return node.values;
    case 'if':
    case 'while':
      return [node.test, ...blocksOf(node).flat()];
    case 'for':
      return [node.iterable, node.target, ...blocksOf(node).flat()];
    case 'with':
      return [...node.items.flatMap(({ value, target }) => [value, target]), ...node.body];
    case 'try':
      return blocksOf(node).flat();
    case 'match':
      return [node.subject, ...node.cases.flat()];
    case 'function':
      return [...defaults(node.parameters), ...node.body];
    case 'class':
      return [...node.bases, ...node.body];
    default:
      return [];
  }
}

function visit(nodes: readonly (Node | undefined)[], into: Site[], parent?: Site): Site[] {
  for (const node of nodes) {
    if (!node) continue;
    const site = { node, parent };
    into.push(site);
    if (node.kind !== 'name' && node.kind !== 'constant') visit(partsOf(node), into, site);
  }
  return into;
}

/** These nodes and all those inside them. */
export function nodesIn(...nodes: readonly Node[]): Node[] {
  return visit(nodes, []).map(site => site.node);
}

/** A subclass's `this` is the object that it was given, which so gains the subclass's fields. */
class Given {
  constructor(object: object) {
    return object;
  }
}

/**
 * Results are kept in a private field of the object that they are about. A WeakMap would do the
 * same, but its values outlive every quick collection, and with them each notebook's whole tree.
 */
class Results extends Given {
  readonly #byWork = new Map<unknown, unknown>();

  static of(object: object): Map<unknown, unknown> {
    return (#byWork in object ? object : new Results(object)).#byWork;
  }
}

/** Makes a function work only once for each object, such as a cell's module or facts. */
export function remembered<K extends object, V>(work: (key: K) => V): (key: K) => V {
  return key => {
    const results = Results.of(key);
    let result = results.get(work);
    if (result === undefined && !results.has(work)) results.set(work, (result = work(key)));
    return result as V;
  };
}

/** Every node of a cell, each before its parts, and a value before the target that it goes to. */
export const allSites = remembered((module: Module): readonly Site[] => visit(module.body, []));

const sitesByKind = remembered((module: Module) => {
  const kinds = new Map<Node['kind'], Site[]>();
  for (const site of allSites(module)) {
    const sites = kinds.get(site.node.kind);
    if (sites) sites.push(site);
    else kinds.set(site.node.kind, [site]);
  }
  return kinds;
});

/** A cell's nodes of one kind, those in functions included. A source is walked once for all rules. */
export function sitesOf<K extends Node['kind']>(
  module: Module,
  kind: K
): readonly Site<NodeOf<K>>[] {
  return (sitesByKind(module).get(kind) ?? []) as Site<NodeOf<K>>[];
}

/** The nearest node of one of these kinds that holds the site. */
export function enclosing<K extends Node['kind']>(
  site: Site,
  ...kinds: readonly K[]
): Site<NodeOf<K>> | undefined {
  let outer = site.parent;
  while (outer && !kinds.includes(outer.node.kind as K)) outer = outer.parent;
  return outer as Site<NodeOf<K>> | undefined;
}

/** The last part of the name that a node calls, as written: `fit` for `model.fit(X)`. */
export function calledName(node: Node | undefined): string {
  if (node?.kind !== 'call') return '';
  const { callee } = node;
  return callee.kind === 'name' ? callee.id : callee.kind === 'attribute' ? callee.name : '';
}

/** The object whose method a node calls. */
export function receiverOf(node: Node | undefined): Expression | undefined {
  return node?.kind === 'call' && node.callee.kind === 'attribute' ? node.callee.object : undefined;
}

/** A call's argument with this keyword, or else at this position. */
export function argumentOf(
  call: NodeOf<'call'>,
  position: number | undefined,
  keyword?: string
): Expression | undefined {
  const named = keyword && call.keywords.find(({ name }) => name === keyword);
  return named ? named.value : position === undefined ? undefined : call.args[position];
}

/** The variable at the start of a chain: `df` for `df.loc[rows].mean()`. */
export function rootName(node: Node | undefined): string | undefined {
  if (node?.kind === 'attribute' || node?.kind === 'subscript') return rootName(node.object);
  if (node?.kind === 'call') return rootName(receiverOf(node));
  return node?.kind === 'name' ? node.id : undefined;
}

export const codeOf = (module: Module, node: Node): string =>
  module.source.slice(node.start, node.end);
