import type { Block, Expression, ExpressionOf } from '../ast';
import { lastName } from '../values';
import { attribute, type Index, store, storeAttribute, subscript } from './access';
import { otherCall } from './calls';
import { instantiate } from './classes';
import { containerCall, dictOf, elementOf, elementsOf, madeOfRow } from './containers';
import { isForeign, TRAINERS, USUAL_NAMES } from './libraries';
import { modelCall } from './models';
import { forward, networkCall, trainByHand, unnamedModel } from './networks';
import { binary, combine, compare, textFrom, unary } from './operators';
import { Recorder, type Runner } from './recorder';
import { union } from './rows';
import { namedSide, splitCall } from './splits';
import {
  blank,
  type Call,
  type Closure,
  derive,
  listOf,
  mainOf,
  type Scope,
  textOf,
  type Value
} from './value';

/** Beyond this, a loop over a list is followed as if its length were unknown. */
const MAX_ROUNDS = 40;
const RUNS = /^(fit|predict|score|evaluate)/;
const FED = /^(train|fit|evaluate|predict)$/;
/** An unbound name of this form came by a star import. */
const CLASS_NAME = /^([A-Z][a-z]+){2,}$/;
const NO_KEYWORDS: ReadonlyMap<string, Value> = new Map();

/** Works out expressions. The statements around them are the subclass's. */
export abstract class Evaluator implements Runner {
  readonly recorder = new Recorder();
  protected readonly globals: Scope = { names: new Map() };
  protected scope = this.globals;
  /** The names that were read before anything bound them. */
  readonly unbound = new Set<string>();
  /** The work that the current cell may still spend on calls and on further rounds of loops. */
  protected fuel = 0;
  /** Set while code inside a string runs, whose own lines are not the cell's. */
  protected fixedLine?: number;
  protected doubts = 0;

  protected abstract follow(
    closure: Closure,
    args: readonly Value[],
    keywords: Call['keywords']
  ): Value;
  protected abstract runText(source: string): void;
  protected abstract bind(name: string, value: Value): void;

  get unsure(): boolean {
    return this.doubts > 0;
  }

  invoke(callee: Value, args: readonly Value[]): Value {
    return this.apply(callee, '', args, NO_KEYWORDS);
  }

  repeat(body: (round: number) => void): void {
    const { events } = this.recorder;
    this.doubts++;
    this.recorder.loops++;
    body(0);
    if (this.recorder.events > events && this.fuel > 0) body(1);
    this.recorder.loops--;
    this.doubts--;
  }

  /** Runs a loop's body, and tells whether each of its rounds was followed. */
  protected iterate(target: Expression, iterable: Value, body: () => void): boolean {
    const elements = elementsOf(iterable);
    if (!elements || elements.length > MAX_ROUNDS || this.fuel <= 0) {
      this.repeat(round => {
        this.assign(target, elementOf(this, { ...iterable, open: true }, round));
        body();
      });
      return false;
    }
    return [...elements].every(element => {
      this.assign(target, element);
      body();
      return this.fuel > 0;
    });
  }

  protected closure(parameters: Closure['parameters'], body: Block | Expression): Value {
    const { scope, fixedLine: line } = this;
    return blank({ closure: { parameters, body, scope, cellId: this.recorder.cellId, line } });
  }

  protected at(node: { readonly line: number }): void {
    this.recorder.line = this.fixedLine ?? node.line;
  }

  private lookUp(name: string, called = false): Value {
    for (let scope: Scope | undefined = this.scope; scope; scope = scope.parent) {
      const value = scope.names.get(name);
      if (!value) continue;
      for (const { prediction } of value.marks) if (prediction) prediction.unread = false;
      return value;
    }
    this.unbound.add(name);
    if (called || USUAL_NAMES.has(name) || CLASS_NAME.test(name)) return blank({ imported: name });
    if (name === '__name__') return blank({ constant: '__main__' });
    const value = { ...this.recorder.lost(), table: true };
    this.globals.names.set(name, value);
    return value;
  }

  protected indices(node: Expression): Index[] {
    const bound = (part?: Expression): Value | undefined => part && this.evaluate(part);
    return (node.kind === 'tuple' ? node.items : [node]).map(part => {
      if (part.kind === 'slice') {
        return { lower: bound(part.lower), upper: bound(part.upper), step: bound(part.step) };
      }
      return part.kind === 'opaque' ? {} : { value: this.evaluate(part) };
    });
  }

  private all(nodes: readonly Expression[]): Value[] {
    const values: Value[] = [];
    for (const node of nodes) {
      const value = this.evaluate(node);
      const elements = node.kind === 'starred' && elementsOf(value);
      if (elements) values.push(...elements);
      else values.push(value);
    }
    return values;
  }

  protected evaluate(node: Expression): Value {
    const { recorder } = this;
    this.fuel--;
    switch (node.kind) {
      case 'name':
        return this.lookUp(node.id);
      case 'constant':
        return blank({ constant: node.value });
      case 'template': {
        const parts = this.all(node.parts);
        recorder.use(parts);
        return textFrom(parts);
      }
      case 'attribute':
        return attribute(recorder, this.evaluate(node.object), node.name);
      case 'subscript': {
        const [object, indices] = [this.evaluate(node.object), this.indices(node.index)];
        if (!/\.[rc]_$/.test(object.imported ?? '')) return subscript(recorder, object, indices);
        const pieces = indices.flatMap(index => index.value ?? []);
        const rows = union(pieces.map(piece => piece.rows));
        return {
          ...combine(pieces),
          table: false,
          ...(object.imported!.endsWith('r_') && { rows })
        };
      }
      case 'call':
        return this.call(node);
      case 'unary':
        return unary(node.operator, this.evaluate(node.operand));
      case 'binary':
        return binary(recorder, node.operator, this.evaluate(node.left), this.evaluate(node.right));
      case 'compare': {
        const [left, right, third] = node.operands.map(operand => this.evaluate(operand));
        this.at(node);
        return third || !right ? blank() : compare(recorder, node.operators[0]!, left!, right);
      }
      case 'conditional': {
        const test = this.evaluate(node.test);
        if (test.constant !== undefined)
          return this.evaluate(test.constant ? node.body : node.otherwise);
        const [body, otherwise] = [this.evaluate(node.body), this.evaluate(node.otherwise)];
        const object = [body, otherwise].find(value => value.estimator ?? value.closure);
        return object ?? combine([body, otherwise, ...(test.single || test.mask ? [test] : [])]);
      }
      case 'list':
      case 'tuple':
      case 'set':
        return listOf(this.all(node.items));
      case 'dict':
        return dictOf(
          node.entries.map(({ key }) => (key ? this.evaluate(key) : blank())),
          node.entries.map(({ value }) => this.evaluate(value))
        );
      case 'comprehension':
        return this.comprehend(node);
      case 'lambda':
        return this.closure(node.parameters, node.body);
      case 'walrus':
        return this.assign(node.target, this.evaluate(node.value));
      case 'starred':
        return this.evaluate(node.value);
      case 'opaque':
        recorder.use(this.all(node.parts));
        return blank();
      default:
        return blank();
    }
  }

  private comprehend(node: ExpressionOf<'comprehension'>): Value {
    const [keys, items]: [Value[], Value[]] = [[], []];
    let complete = true;
    const loop = (depth: number, from = blank()): void => {
      const { target, iterable, conditions } = node.loops[depth] ?? {};
      if (!target) {
        if (node.key) keys.push(this.evaluate(node.key));
        const item = this.evaluate(node.element);
        items.push(node.key || depth > 1 ? item : madeOfRow(item, from));
        return;
      }
      const source = this.evaluate(iterable!);
      const followed = this.iterate(target, source, () => {
        const tests = this.all(conditions!).map(test => test.constant);
        if (tests.includes(undefined)) complete = false;
        if (!tests.includes(false)) loop(depth + 1, source);
      });
      complete &&= followed;
    };
    const outer = this.scope;
    this.scope = { names: new Map(), parent: outer };
    loop(0);
    this.scope = outer;
    return node.key ? dictOf(keys, items, !complete) : listOf(items, !complete);
  }

  private call(node: ExpressionOf<'call'>): Value {
    const { callee } = node;
    const object =
      callee.kind === 'name'
        ? this.lookUp(callee.id, true)
        : this.evaluate(callee.kind === 'attribute' ? callee.object : callee);
    const args = this.all(node.args);
    const [first] = node.args;
    // Which rows were gathered shows only in the name that they were given.
    if (
      first?.kind === 'name' &&
      args[0]!.rows.gathered &&
      callee.kind === 'attribute' &&
      RUNS.test(callee.name)
    ) {
      args[0] = namedSide(this.recorder, args[0]!, first.id) ?? args[0]!;
    }
    const keywords = new Map<string, Value>();
    for (const { name, value } of node.keywords) {
      const given = this.evaluate(value);
      if (name) keywords.set(name, given);
      else given.keys?.forEach((key, at) => keywords.set(textOf(key) ?? '', given.items![at]!));
    }
    this.at(node);
    if (callee.kind !== 'attribute') {
      return this.apply(object, callee.kind === 'name' ? callee.id : '', args, keywords);
    }
    const { name } = callee;
    if (/^(run_(cell|line)_)?magic$/.test(name)) {
      const timed = /^(time|timeit|capture)$/.test(textOf(args[0]) ?? '') && textOf(args.at(-1));
      if (timed) this.runText(timed);
      return blank();
    }
    const member = object.fields?.get(name);
    if (object.imported ?? member) {
      return this.apply(member ?? attribute(this.recorder, object, name), name, args, keywords);
    }
    if (object.estimator && FED.test(name)) {
      // TensorFlow's estimators are given a function that returns the rows.
      const feed = keywords.get('input_fn') ?? (args[0]?.closure && args[0]);
      const fed = feed?.closure ? this.invoke(feed, []) : feed;
      if (fed) args.splice(0, 1, fed, fed);
    }
    const call = { name, path: '', subject: object, args, keywords };
    const method = object.instanceOf?.fields?.get(name)?.closure;
    const modelled = method && object.estimator && modelCall(this.recorder, call);
    if (!method) return this.library(call);
    const self = /^(self|cls)$/.test(method.parameters[0]?.name ?? '') ? [object] : [];
    return modelled ?? this.follow(method, [...self, ...args], keywords);
  }

  private apply(
    callee: Value,
    alias: string,
    args: readonly Value[],
    keywords: Call['keywords']
  ): Value {
    if (callee.closure) {
      const { events } = this.recorder;
      const result = this.follow(callee.closure, args, keywords);
      if (this.recorder.events === events && TRAINERS.test(alias)) trainByHand(this.recorder, args);
      return result;
    }
    const path = callee.imported ?? '';
    const { estimator, lineage } = callee;
    const name =
      lineage?.[0] ?? (estimator?.name.endsWith('Loss') ? estimator.name : lastName(path || alias));
    const call = { name, path, args, keywords };
    if (lineage) {
      return instantiate(this.recorder, callee, call, (init, self) =>
        this.follow(init, [self, ...args], keywords)
      );
    }
    if (isForeign(path) && TRAINERS.test(name) && /^[a-z]/.test(name) && !args[0]?.estimator?.fit) {
      trainByHand(this.recorder, args);
    }
    const input = mainOf([...args, ...keywords.values()]);
    const network = estimator ?? (/model|net/i.test(alias) && !path ? unnamedModel() : undefined);
    if (!network || !input || /loss|criterion/i.test(name)) return this.library(call);
    return forward(this.recorder, (callee.estimator = network), input);
  }

  protected library(call: Call): Value {
    return (
      containerCall(this, call) ??
      networkCall(this.recorder, call) ??
      modelCall(this.recorder, call) ??
      splitCall(this.recorder, call) ??
      otherCall(this, call)
    );
  }

  protected assign(target: Expression, value: Value): Value {
    const { recorder } = this;
    if (target.kind === 'name') this.bind(target.id, value);
    else if (target.kind === 'starred') this.assign(target.value, value);
    else if (target.kind === 'tuple' || target.kind === 'list') {
      const items = value.open || value.keys ? undefined : value.items;
      // Whatever their names, pairs or four things from one call are not all the same rows.
      const several =
        !value.single &&
        (target.items.length > 3 || target.items.every(({ kind }) => kind === 'tuple'));
      target.items.forEach((item, at) => {
        const name = item.kind === 'name' ? item.id : '';
        const side = !items && namedSide(recorder, value, name, several ? at : undefined);
        this.assign(item, items?.[at] ?? (side || derive(value)));
      });
    } else if (target.kind === 'subscript') {
      store(recorder, this.evaluate(target.object), this.indices(target.index), value);
    } else if (target.kind === 'attribute') {
      storeAttribute(recorder, this.evaluate(target.object), target.name, value);
    }
    return value;
  }
}
