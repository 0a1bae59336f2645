import {
  blocksOf,
  type Block,
  type Expression,
  type ExpressionOf,
  type Module,
  type Span,
  type Statement,
  type StatementOf
} from './ast';
import { argument, type Argument, type Operation } from './operations';
import { attributeResult, callResult, subscriptResult } from './results';
import {
  concatenate,
  either,
  holding,
  joinPaths,
  lastName,
  textOf,
  textsOf,
  UNKNOWN,
  type Value
} from './values';

export interface CellFacts {
  /** In the order in which they would run. A function's are there once it is called. */
  readonly operations: readonly Operation[];
  /** The names that the cell binds, with their values at its end. */
  readonly defines: ReadonlyMap<string, Value>;
  /** The names that it takes from outside, with the values that these facts rest on. */
  readonly uses: ReadonlyMap<string, Value | undefined>;
  readonly hasError: boolean;
}

/** What these names mean when a star import or `%run` hides where they came from. */
const USUAL_ALIASES = new Map(
  Object.entries({ pd: 'pandas', np: 'numpy', plt: 'matplotlib.pyplot', sns: 'seaborn' })
);

/** Bounds on following the notebook's own functions, which may recurse. */
const MAX_CALL_DEPTH = 3;
const MAX_CALLS = 200;
const MAX_ITEMS = 200;

/** One pass over a cell's code, given the values that the cells before it left. */
export function interpret(module: Module, outer: ReadonlyMap<string, Value>): CellFacts {
  const operations: Operation[] = [];
  const uses = new Map<string, Value | undefined>();
  /** The cell's own names, then those of each function or comprehension being followed. */
  const scopes = [new Map<string, Value>()];
  let frame: { source: string; depth: number; line?: number; result?: Value } = {
    source: module.source,
    depth: 0
  };
  let calls = 0;
  let kept = false;

  function lookup(name: string): Value | undefined {
    const local = scopes.findLast(scope => scope.has(name));
    if (local) return local.get(name);
    uses.set(name, outer.get(name));
    const imported = USUAL_ALIASES.get(name);
    return outer.get(name) ?? (imported === undefined ? undefined : { imported });
  }

  const bind = (name: string, value: Value): void => void scopes.at(-1)!.set(name, value);

  function scoped<T>(run: () => T): [T, Map<string, Value>] {
    scopes.push(new Map());
    return [run(), scopes.pop()!];
  }

  function record(
    kind: Operation['kind'],
    name: string,
    at: Expression | Statement,
    more?: Partial<Operation>
  ): Operation {
    const code = frame.source.slice(at.start, at.end);
    const [line, inFunction] = [frame.line ?? at.line, frame.depth > 0];
    const operation = { kind, name, args: [], line, inFunction, code, kept, node: at, ...more };
    operations.push(operation);
    return operation;
  }

  function evaluate(node: Expression | undefined): Value {
    switch (node?.kind) {
      case 'name':
        return lookup(node.id) ?? UNKNOWN;
      case 'constant':
        return { constant: node.value };
      case 'template':
        return concatenate(node.parts.map(evaluate));
      case 'attribute': {
        const subject = evaluate(node.object);
        if (!subject.imported) record('attribute', node.name, node, { subject });
        return attributeResult(subject, node.name);
      }
      case 'subscript': {
        const [subject, index] = [evaluate(node.object), evaluate(node.index)];
        const rows = index.items?.[0] ?? index;
        if (subject.table && rows.mask)
          record('filter', '', node, { subject, args: [{ value: rows }] });
        return subscriptResult(subject, index);
      }
      case 'call':
        return call(node);
      case 'unary': {
        const { table, mask, columns } = evaluate(node.operand);
        return { table, mask, columns };
      }
      case 'binary':
        return combine(node.operator, evaluate(node.left), evaluate(node.right));
      case 'compare': {
        const [{ table, columns } = UNKNOWN] = node.operands.map(evaluate);
        return { table, columns, mask: true };
      }
      case 'conditional':
        evaluate(node.test);
        return either(evaluate(node.body), evaluate(node.otherwise));
      case 'list':
      case 'tuple':
      case 'set': {
        const values = node.items.map(evaluate);
        if (values.length > MAX_ITEMS || node.items.some(item => item.kind === 'starred')) {
          return holding(values);
        }
        // Lists of lists of lists are cut, since `a = [a, a]` would double with each line.
        const items = values.map(item => (item.items?.some(inner => inner.items) ? UNKNOWN : item));
        return { ...holding(values), items };
      }
      case 'dict':
        return holding(node.entries.flatMap(({ key, value }) => [evaluate(key), evaluate(value)]));
      case 'comprehension':
        return scoped(() => {
          for (const loop of node.loops) {
            assign(loop.target, holding([evaluate(loop.iterable)]));
            loop.conditions.forEach(evaluate);
          }
          return holding([evaluate(node.key), evaluate(node.element)]);
        })[0];
      case 'walrus':
        return assign(node.target, evaluate(node.value));
      case 'starred':
      case 'yield':
        return holding([evaluate(node.value)]);
      case 'slice':
        [node.lower, node.upper, node.step].forEach(evaluate);
        return UNKNOWN;
      case 'opaque':
        node.parts.forEach(evaluate);
        return UNKNOWN;
      default:
        return UNKNOWN;
    }
  }

  function combine(operator: string, left: Value, right: Value): Value {
    if (textOf(left) !== undefined && textOf(right) !== undefined) {
      if (operator === '+') return concatenate([left, right]);
      if (operator === '/') return joinPaths([left, right]);
    }
    const table = left.table ?? right.table;
    if (!left.mask || !right.mask) return { ...holding([left, right]), table };
    const columns = left.columns &&
      right.columns && [...new Set([...left.columns, ...right.columns])];
    return { table, columns, mask: true };
  }

  function call(node: ExpressionOf<'call'>): Value {
    const { callee } = node;
    const method = callee.kind === 'attribute' ? callee : undefined;
    const object = evaluate(method?.object ?? callee);
    const imported = method ? attributeResult(object, method.name).imported : object.imported;
    const name = lastName(imported ?? method?.name ?? (callee.kind === 'name' ? callee.id : ''));
    const outside = kept;
    kept ||= !/^(print|pprint|display|len|round|list|format)$/.test(name);
    const args: Argument[] = [
      ...node.args.map(arg => ({ value: evaluate(arg) })),
      ...node.keywords.map(({ name = '**', value }) => ({ keyword: name, value: evaluate(value) }))
    ];
    kept = outside;
    if (!method && object.definition) return follow(object, args, node);

    const subject = method && !imported ? object : undefined;
    const lasts = kept || argument({ args }, undefined, 'inplace')?.constant === true;
    const operation = record('call', name, node, { imported, subject, args, kept: lasts });
    if (subject && /^(append|extend|insert|add|update|remove|pop)$/.test(name)) {
      changed(
        method!.object,
        subject,
        args.map(arg => arg.value)
      );
    }
    return callResult(operation);
  }

  /** A list or dict that is changed in place no longer has the items that were written out. */
  function changed(node: Expression, container: Value, added: readonly Value[]): void {
    if (node.kind === 'name' && !container.table && !container.imported) {
      bind(node.id, holding([container, ...added]));
    }
  }

  function follow({ definition, source }: Value, args: readonly Argument[], at: Span): Value {
    if (frame.depth >= MAX_CALL_DEPTH || ++calls > MAX_CALLS) return UNKNOWN;
    const caller = { frame, kept, locals: scopes.splice(1) };
    frame = { source: source!, depth: frame.depth + 1, line: frame.line ?? at.line };
    const hidden = args.some(arg => arg.keyword === '**');
    scoped(() => {
      definition!.parameters.forEach(({ name, star, default: fallback }, position) => {
        const given = star ? UNKNOWN : argument({ args }, position, name);
        bind(name, given ?? (hidden ? UNKNOWN : evaluate(fallback)));
      });
      run(definition!.body);
    });
    const result = frame.result ?? UNKNOWN;
    ({ frame, kept } = caller);
    scopes.push(...caller.locals);
    return result;
  }

  function assign(
    target: Expression,
    value: Value,
    statement: Expression | Statement = target
  ): Value {
    if (target.kind === 'name') {
      bind(target.id, value);
      if (value.constant !== undefined || textsOf(value))
        record('set', target.id, statement, { subject: value });
    } else if (target.kind === 'starred') {
      assign(target.value, UNKNOWN);
    } else if (target.kind === 'tuple' || target.kind === 'list') {
      const items = value.items?.length === target.items.length ? value.items : undefined;
      target.items.forEach((item, at) => assign(item, items?.[at] ?? holding([value]), statement));
    } else if (target.kind === 'subscript') {
      const object = evaluate(target.object);
      const subject = subscriptResult(object, evaluate(target.index));
      if (object.table) record('store', '', statement, { subject, args: [{ value }] });
      changed(target.object, object, [value]);
    } else if (target.kind === 'attribute') {
      const subject = attributeResult(evaluate(target.object), target.name);
      if (subject.table) record('store', '', statement, { subject, args: [{ value }] });
    }
    return value;
  }

  /** Runs each block from the same start, and keeps what is true whichever of them ran. */
  function branch(blocks: readonly Block[]): void {
    const results = blocks.map(block => scoped(() => run(block))[1]);
    for (const name of new Set(results.flatMap(result => [...result.keys()]))) {
      const values = results.map(result => result.get(name) ?? lookup(name));
      bind(name, values.reduce(either)!);
    }
  }

  /** A constant that a loop sets has that value in the first round only. */
  function forgetConstants(block: Block): void {
    for (const statement of block) {
      blocksOf(statement).forEach(forgetConstants);
      if (statement.kind !== 'assign' && statement.kind !== 'update') continue;
      for (const target of statement.kind === 'assign' ? statement.targets : [statement.target]) {
        if (target.kind === 'name' && lookup(target.id)?.constant !== undefined) {
          bind(target.id, UNKNOWN);
        }
      }
    }
  }

  function loop(statement: StatementOf<'for'>): void {
    kept = true;
    assign(statement.target, holding([evaluate(statement.iterable)]));
    forgetConstants(statement.body);
    run(statement.body);
    // In the loop its variable stood for each model in turn, but afterwards for the last only.
    assign(statement.target, UNKNOWN);
    run(statement.otherwise);
  }

  function execute(statement: Statement): void {
    kept =
      statement.kind === 'assign' || statement.kind === 'update' || statement.kind === 'return';
    switch (statement.kind) {
      case 'expression': {
        const subject = evaluate(statement.value);
        const shows =
          statement.value.kind === 'call' ? subject.table : subject.constant === undefined;
        if (shows && statement === module.body.at(-1)) record('show', '', statement, { subject });
        return;
      }
      case 'assign': {
        const value = evaluate(statement.value);
        return statement.targets.forEach(target => assign(target, value, statement));
      }
      case 'update': {
        const { operator, target, value } = statement;
        return void assign(target, combine(operator, evaluate(target), evaluate(value)), statement);
      }
      case 'import':
        return statement.names.forEach(({ local, path }) => {
          record('import', path.split('.')[0]!, statement, { imported: path });
          if (local !== '*') bind(local, { imported: path });
        });
      case 'delete':
        return statement.targets.forEach(target => {
          if (target.kind === 'name') return bind(target.id, UNKNOWN);
          const subject = evaluate(target);
          if (subject.table && subject.columns)
            record('call', 'del', statement, { subject, kept: true });
        });
      case 'return':
        frame.result = either(frame.result, evaluate(statement.value));
        return;
      case 'assert':
      case 'raise':
        return statement.values.forEach(evaluate);
      case 'if':
        evaluate(statement.test);
        return branch(blocksOf(statement));
      case 'match':
        evaluate(statement.subject);
        return branch([...statement.cases, []]);
      case 'while':
        forgetConstants(statement.body);
        evaluate(statement.test);
        return blocksOf(statement).forEach(run);
      case 'for':
        return loop(statement);
      case 'with':
        for (const { value, target } of statement.items) {
          const context = evaluate(value);
          if (target) assign(target, context);
        }
        return run(statement.body);
      case 'try':
        branch([
          [...statement.body, ...statement.otherwise],
          ...statement.handlers.map(handler => handler.body)
        ]);
        return run(statement.final);
      case 'function':
      case 'class':
        if (frame.depth === 0) record('define', statement.name, statement);
        return bind(
          statement.name,
          statement.kind === 'class' ? UNKNOWN : { definition: statement, source: frame.source }
        );
      default:
    }
  }

  const run = (block: Block): void => block.forEach(execute);

  for (const { line, text } of module.magics) {
    const name = /[\w.]+/.exec(text)?.[0] ?? '';
    operations.push({ kind: 'magic', name, args: [], line, inFunction: false, code: text, kept });
  }
  run(module.body);
  return { operations, defines: scopes[0]!, uses, hasError: module.hasError };
}
