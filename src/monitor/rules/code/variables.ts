import type { Module, Statement } from '../../../dataflow/ast';
import type { Subject } from '../../subject';
import { allSites, argumentOf, type Node, remembered, type Site, sitesOf } from '../walk';
import { columnsAt } from './syntax';

/** One thing that a statement does with a variable of the notebook. */
export interface Touch {
  /** `shares` hands the object itself on, after which anything may change it. */
  readonly kind: 'reads' | 'shares' | 'binds' | 'changes' | 'imports';
  readonly name: string;
  /** Present if it touches only these columns. */
  readonly columns?: readonly string[];
  readonly line: number;
}

/** A statement at the top of a cell. For a function, `later` is what it touches when called. */
export interface Step {
  readonly statement: Statement;
  readonly touches: readonly Touch[];
  readonly later: readonly Touch[];
}

const MUTATORS =
  /^(fit|fit_transform|partial_fit|fit_generator|fit_on_texts|set_params|load_weights|append|extend|insert|update|remove|pop|sort|add)$/;

function isTarget({ node, parent }: Site): boolean {
  const outer = parent?.node;
  switch (outer?.kind) {
    case 'tuple':
    case 'list':
    case 'starred':
      return isTarget(parent!);
    case 'assign':
    case 'delete':
      return outer.targets.some(target => target === node);
    case 'for':
    case 'update':
    case 'walrus':
      return outer.target === node;
    case 'with':
      return outer.items.some(({ target }) => target === node);
    case 'comprehension':
      return outer.loops.some(({ target }) => target === node);
    default:
      return false;
  }
}

/** The whole of `df.loc[rows, 'a']`, given its `df`. */
function chainFrom(site: Site): Site {
  const outer = site.parent?.node;
  const leads = outer?.kind === 'attribute' || outer?.kind === 'subscript';
  return leads && outer.object === site.node ? chainFrom(site.parent!) : site;
}

function changesInPlace({ node, parent }: Site): boolean {
  const call = parent?.node;
  if (node.kind !== 'attribute' || call?.kind !== 'call' || call.callee !== node) return false;
  const inPlace = argumentOf(call, undefined, 'inplace');
  if (inPlace?.kind === 'constant' && inPlace.value === true) return true;
  // `df.add(other)` and `df.append(other)` make a new table when their result is used.
  return (
    MUTATORS.test(node.name) &&
    (/^(fit|pop)/.test(node.name) || parent!.parent?.node.kind === 'expression')
  );
}

function isShared({ parent }: Site): boolean {
  const outer = parent?.node;
  if (outer?.kind !== 'call') return /^(assign|list|tuple|dict)$/.test(outer?.kind ?? '');
  return outer.callee.kind === 'name' && !/^(print|display|len|type)$/.test(outer.callee.id);
}

function kindsOf(site: Site): Touch['kind'][] {
  if (isTarget(site)) return site.parent!.node.kind === 'update' ? ['reads', 'binds'] : ['binds'];
  const chain = chainFrom(site);
  if (isTarget(chain) || changesInPlace(chain)) return ['reads', 'changes'];
  return [isShared(site) ? 'shares' : 'reads'];
}

const SCOPES = new Set<Node['kind']>(['function', 'class', 'lambda', 'comprehension']);

/** What each statement of a cell does with variables, in order, leaving out local ones. */
export const stepsOf = remembered((module: Module): readonly Step[] => {
  const steps: { statement: Statement; touches: Touch[]; later: Touch[] }[] = [];
  const scopes: { node: Node; locals: Set<string> }[] = [];
  let bound = new Set<string>();
  const touch = (one: Touch): void => {
    if (one.kind === 'binds' || one.kind === 'imports') scopes.at(-1)?.locals.add(one.name);
    if (scopes.some(({ locals }) => locals.has(one.name))) return;
    const deferred = scopes.some(({ node }) => node.kind === 'function');
    // A loop that reads its own variable takes nothing from the statements before it.
    if (isRead(one) && bound.has(one.name)) return;
    if (one.kind === 'binds') bound.add(one.name);
    steps.at(-1)![deferred ? 'later' : 'touches'].push(one);
  };
  for (const site of allSites(module)) {
    const { node } = site;
    const { line } = node;
    while (scopes.length > 0 && !holds(scopes.at(-1)!.node, node)) scopes.pop();
    if (!site.parent) {
      steps.push({ statement: node as Statement, touches: [], later: [] });
      bound = new Set();
    }
    if (node.kind === 'name') {
      const columns = columnsAt(site);
      for (const kind of kindsOf(site)) touch({ kind, name: node.id, columns, line });
    } else if (node.kind === 'import') {
      for (const { local } of node.names) touch({ kind: 'imports', name: local, line });
    } else if (node.kind === 'function' || node.kind === 'class') {
      touch({ kind: 'binds', name: node.name, line });
    }
    if (SCOPES.has(node.kind)) {
      const parameters = 'parameters' in node ? node.parameters : [];
      scopes.push({ node, locals: new Set(parameters.map(({ name }) => name)) });
    }
  }
  return steps;
});

/** The bodies of the notebook's functions, by name. */
export const functionsOf = remembered(
  ({ code }: Subject) =>
    new Map(
      code.flatMap(({ module }) =>
        sitesOf(module, 'function').map(({ node }) => [node.name, node.body] as const)
      )
    )
);

export const holds = (outer: Node, inner: Node): boolean =>
  outer.start <= inner.start && inner.end <= outer.end;

export const touchesOf = remembered((module: Module): readonly Touch[] =>
  stepsOf(module).flatMap(step => step.touches)
);

export const isRead = ({ kind }: Touch): boolean => kind === 'reads' || kind === 'shares';
export const isWrite = ({ kind }: Touch): boolean => kind === 'binds' || kind === 'changes';
