import type { Block, Expression, Statement, StatementOf } from '../ast';
import type { PythonParser } from '../parser';
import { lastName } from '../values';
import { remove } from './access';
import { dictOf } from './containers';
import { Evaluator } from './evaluator';
import { sideNamed } from './libraries';
import { binary } from './operators';
import { hasRows } from './rows';
import type { FlowCell, Source } from './types';
import {
  addMarks,
  blank,
  type Call,
  type Closure,
  derive,
  listOf,
  type Scope,
  type Value
} from './value';

/** Each cell may spend this much beyond running once through, so time is linear in the notebook. */
const FUEL = 20_000;
const MAX_CALL_DEPTH = 6;

const weight = (value: Value): number =>
  Number(hasRows(value)) +
  Number(!!(value.estimator ?? value.items)) +
  Number(value.marks.length > 0);

/** Runs a notebook's statements on what is known of their values. */
export class Machine extends Evaluator {
  /** The names that were read before the cell that binds them had run. */
  readonly early = new Set<string>();
  private readonly calls: { readonly closure: Closure; readonly doubts: number; result?: Value }[] =
    [];
  /** Whether the rest of a function or of a loop's round is skipped. */
  private leaving?: 'return' | 'round';
  /** The side that each source was first named for. */
  private readonly sides = new Map<Source, number>();

  constructor(private readonly parser: PythonParser) {
    super();
  }

  runCell({ id, module }: FlowCell): void {
    this.fuel = FUEL;
    this.recorder.cellId = id;
    for (const statement of module.body) {
      this.leaving = undefined;
      this.execute(statement);
    }
  }

  protected runText(source: string): void {
    if (this.fixedLine !== undefined) return;
    this.fixedLine = this.recorder.line;
    this.run(this.parser.parse(source).body);
    this.fixedLine = undefined;
  }

  /** Where an assignment to this name goes. */
  protected scopeOf(name: string): Scope {
    return this.scope.globals?.includes(name) ? this.globals : this.scope;
  }

  protected bind(name: string, value: Value): void {
    const scope = this.scopeOf(name);
    if (scope === this.globals && this.unbound.has(name)) this.early.add(name);
    const before = scope.names.get(name);
    // A number or a flag that may or may not have changed decides no later condition.
    const doubtful = this.doubts > (this.calls.at(-1)?.doubts ?? 0) && value.constant !== undefined;
    if (
      doubtful &&
      before &&
      before.constant !== value.constant &&
      typeof value.constant !== 'string'
    ) {
      scope.names.set(name, before.constant === undefined ? before : blank());
    } else {
      scope.names.set(name, this.named(name, value));
    }
  }

  /** Tables that were joined and are parted by a condition go back to the files that they came from. */
  private named(name: string, value: Value): Value {
    const side = hasRows(value) ? sideNamed(name) : undefined;
    if (side === undefined) return value;
    const { parts } = value.rows;
    const [first] = parts;
    if (parts.length === 1 && !first!.split && !this.sides.has(first!.source)) {
      this.sides.set(first!.source, side);
    }
    const cut = first!.split;
    if (!cut || cut.random || !/^(mask|slice|name|index)$/.test(cut.by)) return value;
    const own = parts.filter(part => this.sides.get(part.source) === side);
    const mixed = parts.some(part => (this.sides.get(part.source) ?? side) !== side);
    return own.length > 0 && mixed ? derive(value, { rows: { ...value.rows, parts: own } }) : value;
  }

  protected follow(closure: Closure, args: readonly Value[], keywords: Call['keywords']): Value {
    const { recorder, scope, fixedLine, calls } = this;
    const recurs = calls.some(call => call.closure === closure);
    if (recurs || calls.length >= MAX_CALL_DEPTH || this.fuel <= 0) {
      return derive(args.find(hasRows) ?? blank());
    }
    const { cellId, line } = recorder;
    const names = new Map<string, Value>();
    this.scope = { names, parent: closure.scope };
    closure.parameters.forEach(({ name, star, default: fallback }, at) => {
      let value = keywords.get(name) ?? args[at];
      if (star === '*') value = listOf(args.slice(at));
      if (star === '**') {
        value = dictOf(
          [...keywords.keys()].map(constant => blank({ constant })),
          [...keywords.values()]
        );
      }
      names.set(name, value ?? (fallback ? this.evaluate(fallback) : blank()));
    });
    calls.push({ closure, doubts: this.doubts });
    recorder.cellId = closure.cellId;
    this.fixedLine = closure.line;
    if (Array.isArray(closure.body)) this.run(closure.body);
    else calls.at(-1)!.result = this.evaluate(closure.body as Expression);
    Object.assign(recorder, { cellId, line });
    this.scope = scope;
    this.fixedLine = fixedLine;
    this.leaving = undefined;
    return calls.pop()!.result ?? blank();
  }

  /** Of a function's several results, the one that says most stands for all. */
  private give(value: Value): void {
    const call = this.calls.at(-1);
    if (!call) return;
    const { result } = call;
    const [best, other] =
      result && weight(result) > weight(value) ? [result, value] : [value, result];
    if (!other || best.items || best.estimator) call.result = best;
    else call.result = derive(best, { marks: addMarks(best.marks, other.marks) });
  }

  private run(block: Block): void {
    for (const statement of block) {
      if (this.leaving) return;
      this.execute(statement);
    }
  }

  private branch({ test, body, otherwise }: StatementOf<'if' | 'while'>): void {
    const { constant } = this.evaluate(test);
    if (constant !== undefined) return this.run(constant ? body : otherwise);
    this.either([body, otherwise]);
  }

  /** All the blocks take effect, but only one trains a model, since only one of them runs. */
  private either(blocks: readonly Block[]): void {
    const { fits } = this.recorder;
    const before = fits.length;
    this.doubts++;
    for (const block of blocks) {
      if (fits.length === before) this.run(block);
      this.leaving = undefined;
    }
    this.doubts--;
  }

  private round(body: Block): void {
    this.run(body);
    if (this.leaving === 'round') this.leaving = undefined;
  }

  private define({ name, bases, body }: StatementOf<'class'>): void {
    const parents = bases.map(base => this.evaluate(base));
    const fields = new Map(parents.flatMap(parent => [...(parent.fields ?? [])]));
    const outer = this.scope;
    for (const statement of body) {
      // Methods see the names around the class, and not its members.
      if (statement.kind === 'function') {
        fields.set(statement.name, this.closure(statement.parameters, statement.body));
      } else {
        this.scope = { names: fields, parent: outer };
        this.execute(statement);
        this.scope = outer;
      }
    }
    const inherited = parents.flatMap(
      parent => parent.lineage?.[1] ?? lastName(parent.imported ?? '')
    );
    this.bind(name, blank({ fields, lineage: [name, ...inherited] }));
  }

  protected execute(statement: Statement): void {
    const { recorder } = this;
    this.at(statement);
    if (this.calls.length === 0) recorder.caller = { cellId: recorder.cellId, line: recorder.line };
    switch (statement.kind) {
      case 'expression': {
        const { value } = statement;
        if (value.kind !== 'yield') return recorder.use([this.evaluate(value)]);
        return value.value && this.give(listOf([this.evaluate(value.value)], true));
      }
      case 'assign': {
        const value = this.evaluate(statement.value);
        if (statement.targets.every(({ kind }) => kind === 'name')) {
          for (const { prediction } of value.marks) if (prediction) prediction.unread ??= true;
        }
        return statement.targets.forEach(target => this.assign(target, value));
      }
      case 'update': {
        const { target, operator } = statement;
        const before = this.evaluate(target);
        const after = binary(recorder, operator, before, this.evaluate(statement.value));
        if (after.residual) recorder.use([after]);
        if (after.items && this.unsure) after.open = true;
        // Arrays and tables change in place, for all their names.
        if (hasRows(before) && !before.view) before.marks = after.marks;
        return void this.assign(target, after);
      }
      case 'import':
        return statement.names.forEach(({ local, path }) => {
          this.bind(local, blank({ imported: path }));
        });
      case 'delete':
        return statement.targets.forEach(target => {
          if (target.kind !== 'subscript') return;
          remove(this.evaluate(target.object), this.indices(target.index)[0]);
        });
      case 'return':
        if (statement.value) this.give(this.evaluate(statement.value));
        this.leaving = 'return';
        return;
      case 'break':
      case 'continue':
        this.leaving = 'round';
        return;
      case 'global':
        this.scope.globals = [...(this.scope.globals ?? []), ...statement.names];
        return;
      case 'if':
        return this.branch(statement);
      case 'match':
        return this.either(statement.cases);
      case 'while':
        return this.repeat(() => this.round(statement.body));
      case 'for':
        this.iterate(statement.target, this.evaluate(statement.iterable), () =>
          this.round(statement.body)
        );
        return this.run(statement.otherwise);
      case 'with':
        for (const { value, target } of statement.items) {
          const context = this.evaluate(value);
          if (target) this.assign(target, context);
        }
        return this.run(statement.body);
      case 'try':
        return [statement.body, statement.otherwise, statement.final].forEach(block =>
          this.run(block)
        );
      case 'function':
        return this.bind(statement.name, this.closure(statement.parameters, statement.body));
      case 'class':
        return this.define(statement);
      default:
    }
  }
}
