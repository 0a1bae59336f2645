import {
  type Block,
  blocksOf,
  type Expression,
  type Module,
  type Statement
} from '../../dataflow/ast';
import {
  argumentOf,
  calledName,
  type Node,
  type NodeOf,
  nodesIn,
  receiverOf,
  rootName
} from '../../monitor/rules/walk';

/** An expression, with what each of its names meant when it ran. */
export interface Term {
  readonly node: Expression;
  readonly source: string;
  readonly names: ReadonlyMap<string, Version>;
}

/** A variable between two changes. Steps count the statements at the top of the cells. */
export interface Version {
  readonly name: string;
  readonly from: number;
  /** The step that replaced it or changed it. */
  until?: number;
  /** What it was set to, if that is certain. */
  readonly value?: Term;
  /** After a change in place: the version before, and what was stored into it. */
  readonly before?: Version;
  readonly stored?: Term;
  /** What it was last trained on. `on` is the part that was: `models["tree"]`. */
  readonly fit?: { readonly on: string; readonly X: Term; readonly y: Term };
  /** It lives only while a function runs. */
  readonly local?: boolean;
  readonly function?: { readonly node: NodeOf<'function'>; readonly source: string };
  /** The names of variables that may share a model with it, and of those that are the same thing. */
  kin: Set<string>;
  twins: Set<string>;
}

/** One execution. Without a module, its code is not known. */
export interface Chapter {
  readonly cellId?: string;
  readonly module?: Module;
  /** It failed somewhere, so any of its statements may not have run. */
  readonly partial?: boolean;
}

/** A call, or an expression that a cell ends with. */
export interface Happening extends Term {
  readonly chapter: Chapter;
  readonly step: number;
  readonly line: number;
  /** It is in a loop or a branch, so it ran any number of times. */
  readonly uncertain: boolean;
  readonly isLast?: boolean;
}

export interface Story {
  readonly happenings: readonly Happening[];
  /** Each step's chapter, and where in its source the step starts. */
  readonly steps: readonly { readonly chapter: Chapter; readonly start: number }[];
  /** The steps at which variables were set or changed. */
  readonly changes: readonly { readonly name: string; readonly at: number }[];
}

const CHANGES =
  /^(fit\w*|partial_fit|set_params|append|extend|insert|update|remove|pop|sort|fill|shuffle)$/;
const CHANGES_GIVEN = /^(shuffle|copyto|put|putmask|place|setattr)$/;
const HOLDS_MODELS =
  /^([A-Z]|make_|fit$|set_params$|items$|values$|zip$|enumerate$|dict$|list$|m(ax|in)$)/;
/** These run code that cannot be read from here. */
const HIDES_CODE = /^%%?(run|reset|xdel|store|load)\b/;
const MOST_CALLS = 2000;

export const part = (term: Term, node: Expression): Term => ({ ...term, node });
export const textOf = ({ node, source }: Term): string => source.slice(node.start, node.end);

/** The variables whose own objects an expression may hand on. */
function handedOn(node: Node | undefined): string[] {
  if (node?.kind === 'name') return [node.id];
  if (node?.kind === 'attribute' || node?.kind === 'subscript') return handedOn(node.object);
  if (node?.kind === 'list' || node?.kind === 'tuple') return node.items.flatMap(handedOn);
  if (node?.kind === 'dict') return node.entries.flatMap(({ value }) => handedOn(value));
  if (node?.kind !== 'call' || !HOLDS_MODELS.test(calledName(node))) return [];
  const given = [...node.args, ...node.keywords.map(({ value }) => value)];
  const isMethod = /^(fit|set_params|items|values)$/.test(calledName(node));
  return (isMethod ? [receiverOf(node)] : given).flatMap(handedOn);
}

/** Follows every variable through executions, in the order in which they ran. */
export function tell(chapters: readonly Chapter[]): Story {
  const happenings: Happening[] = [];
  const steps: { chapter: Chapter; start: number }[] = [];
  const changes: { name: string; at: number }[] = [];
  const globals = new Map<string, Version>();
  /** A parameter that was given a variable of the notebook is another name for it. */
  let locals: Map<string, Version | string> | undefined;
  let declared = new Set<string>();
  let [source, line, depth, calls, uncertain] = ['', 1, 0, 0, false];

  const fresh = (name: string, more: Partial<Version> = {}): Version => ({
    name,
    from: steps.length - 1,
    kin: new Set([name]),
    twins: new Set([name]),
    ...more
  });

  function lookup(name: string): Version {
    const local = locals?.get(name) ?? name;
    if (typeof local !== 'string') return local;
    if (!globals.has(local)) globals.set(local, fresh(local, { from: -1 }));
    return globals.get(local)!;
  }

  function term(node: Expression): Term {
    const used = nodesIn(node).flatMap(one => (one.kind === 'name' ? [one.id] : []));
    return { node, source, names: new Map(used.map(name => [name, lookup(name)])) };
  }

  function replace(old: Version | undefined, next: Version): void {
    if (old) old.until ??= steps.length - 1;
    if (next.local) locals!.set(next.name, next);
    else globals.set(next.name, next);
    if (!next.local) changes.push({ name: next.name, at: next.from });
  }

  function change(old: Version, more: Partial<Version>): void {
    const { name, kin, twins, local } = old;
    replace(old, fresh(name, { before: old, kin, twins, local, ...more }));
  }

  function join(version: Version, group: 'kin' | 'twins', other: Version): void {
    const names = new Set([...version[group], ...other[group]]);
    version[group] = names;
    for (const name of names) {
      const one = globals.get(name);
      if (one && (one[group].has(version.name) || one[group].has(other.name))) one[group] = names;
    }
  }

  function fitOf(call: NodeOf<'call'>): Version['fit'] {
    const [X, y] = [argumentOf(call, 0, 'X'), argumentOf(call, 1, 'y')];
    if (calledName(call) !== 'fit' || !X || !y || uncertain) return undefined;
    return { on: textOf(term(receiverOf(call)!)), X: term(X), y: term(y) };
  }

  function assign(target: Expression, value?: Term, holds?: Expression): void {
    if (target.kind === 'tuple' || target.kind === 'list') {
      const items = value && 'items' in value.node ? value.node.items : [];
      for (const [at, item] of target.items.entries()) {
        const own = items.length === target.items.length ? items[at] : undefined;
        assign(item, own && part(value!, own), own ?? holds);
      }
    } else if (target.kind === 'name') {
      const local = locals !== undefined && !declared.has(target.id);
      const fit = value?.node.kind === 'call' ? fitOf(value.node) : undefined;
      const known = uncertain ? { stored: value } : { value, fit };
      const others = handedOn(holds).map(lookup);
      const version = fresh(target.id, { local, ...known });
      replace(local ? undefined : globals.get(target.id), version);
      for (const other of others) join(version, 'kin', other);
      if (holds?.kind === 'name') join(version, 'twins', others[0]!);
    } else if (target.kind === 'starred') assign(target.value);
    else changeInPlace(rootName(target), { stored: value });
  }

  function changeInPlace(name: string | undefined, more: Partial<Version>): void {
    if (name === undefined) return;
    const version = lookup(name);
    for (const twin of version.twins) {
      const other = globals.get(twin);
      if (other && other !== version && other.twins.has(version.name)) change(other, more);
    }
    change(version, more);
  }

  function train(call: NodeOf<'call'>, name: string): void {
    const fit = fitOf(call);
    const data = (one: Version['fit']): unknown[] =>
      one ? [one.X, one.y].flatMap(each => [textOf(each), ...each.names.values()]) : [{}];
    const own = data(fit);
    const version = lookup(name);
    for (const relative of version.kin) {
      const other = globals.get(relative);
      // Models that share a step, or a dictionary, are often trained in turn on the same rows.
      const isAlike = data(other?.fit).every((each, at) => each === own[at]);
      if (other?.fit && other !== version && other.kin.has(version.name) && !isAlike)
        change(other, {});
    }
    changeInPlace(name, { fit });
  }

  function enter(called: NonNullable<Version['function']>, call: NodeOf<'call'>): void {
    const scope = new Map<string, Version | string>();
    for (const [at, parameter] of called.node.parameters.entries()) {
      const { name } = parameter;
      const given = parameter.star ? undefined : argumentOf(call, at, name);
      const version = given?.kind === 'name' ? lookup(given.id) : undefined;
      const usual = parameter.default?.kind === 'constant' ? parameter.default : undefined;
      const value = given
        ? term(given)
        : usual && { node: usual, source: called.source, names: new Map() };
      scope.set(
        name,
        version && !version.local ? version.name : fresh(name, { local: true, value })
      );
    }
    const outer = { locals, declared, source };
    [locals, declared, source] = [scope, new Set(), called.source];
    depth++;
    run(called.node.body);
    depth--;
    ({ locals, declared, source } = outer);
  }

  function happen(node: Expression, more: Partial<Happening> = {}): void {
    const step = steps.length - 1;
    happenings.push({
      ...term(node),
      chapter: steps[step]!.chapter,
      step,
      line,
      uncertain,
      ...more
    });
  }

  function evaluate(expression: Expression | undefined): void {
    const nodes = expression ? nodesIn(expression) : [];
    const repeated = nodes.filter(({ kind }) => kind === 'comprehension' || kind === 'lambda');
    const certain = uncertain;
    // A call's arguments end before it does.
    for (const node of nodes.toSorted((a, b) => a.end - b.end || b.start - a.start)) {
      if (node.kind === 'walrus') assign(node.target);
      if (node.kind !== 'call') continue;
      uncertain =
        certain || repeated.some(({ start, end }) => start <= node.start && node.end <= end);
      happen(node);
      const [name, root] = [calledName(node), rootName(receiverOf(node))];
      const called = node.callee.kind === 'name' ? lookup(name).function : undefined;
      const inPlace = argumentOf(node, undefined, 'inplace');
      if (called && depth < 4 && calls++ < MOST_CALLS) enter(called, node);
      else if (root && /^(fit|partial_fit)/.test(name)) train(node, root);
      else if (/train|fit|tune/i.test(name) && name !== 'train_test_split') {
        // Code from elsewhere may train the models that it is given.
        const given = node.args.flatMap(handedOn).filter(one => lookup(one).fit);
        for (const one of given) changeInPlace(one, {});
      } else if (CHANGES_GIVEN.test(name) && (root || name === 'setattr'))
        changeInPlace(rootName(node.args[0]), {});
      else if (CHANGES.test(name) || (inPlace?.kind === 'constant' && inPlace.value))
        changeInPlace(root, {});
    }
    uncertain = certain;
  }

  function execute(statement: Statement): void {
    switch (statement.kind) {
      case 'expression':
      case 'return':
        return evaluate(statement.value);
      case 'assign': {
        const value = term(statement.value);
        evaluate(statement.value);
        return statement.targets.forEach(target => assign(target, value, statement.value));
      }
      case 'update':
        evaluate(statement.value);
        return changeInPlace(rootName(statement.target), { stored: term(statement.value) });
      case 'delete':
        return statement.targets.forEach(target => assign(target));
      case 'global':
        return statement.names.forEach(name => declared.add(name));
      case 'function':
      case 'class': {
        const defined = statement.kind === 'function' ? { node: statement, source } : undefined;
        const version = fresh(statement.name, { function: defined, local: locals !== undefined });
        return replace(locals ? undefined : globals.get(statement.name), version);
      }
      case 'with':
        for (const { target } of statement.items) if (target) assign(target);
        return run(statement.body);
      default: {
        const certain = uncertain;
        if ('test' in statement) evaluate(statement.test);
        if (statement.kind === 'for') evaluate(statement.iterable);
        uncertain = true;
        if (statement.kind === 'for') assign(statement.target, undefined, statement.iterable);
        blocksOf(statement).forEach(run);
        uncertain = certain;
      }
    }
  }

  function run(block: Block): void {
    block.forEach(execute);
  }

  for (const chapter of chapters) {
    const { module } = chapter;
    [source, uncertain] = [module?.source ?? '', chapter.partial ?? false];
    for (const statement of module?.body ?? []) {
      steps.push({ chapter, start: statement.start });
      line = statement.line;
      if (statement === module!.body.at(-1) && statement.kind === 'expression') {
        happen(statement.value, { isLast: true });
      }
      execute(statement);
    }
    if (module && !module.magics.some(({ text }) => HIDES_CODE.test(text))) continue;
    steps.push({ chapter, start: 0 });
    for (const version of globals.values())
      replace(version, fresh(version.name, { function: version.function }));
  }
  return { happenings, steps, changes };
}
