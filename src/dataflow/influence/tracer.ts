import type { Expression, Statement, StatementOf } from '../ast';
import { FITS, READERS, SHOWS, VALIDATION, WRITERS } from '../flow/libraries';
import { Machine } from '../flow/machine';
import { keyOf } from '../flow/rows';
import type { FlowCell } from '../flow/types';
import {
  argumentsOf,
  type Call,
  type Closure,
  given,
  leavesOf,
  type Scope,
  textOf,
  textsOf,
  type Value
} from '../flow/value';
import type { PythonParser } from '../parser';
import { Copies, type ShownLine } from './copies';
import { inherited, type Read, roleOf } from './expressions';
import { deciding, type Influences, inField, isWide, Ledger, type Reading } from './influence';
import { type Scoring, scoringOf } from './scoring';

const CHANGES = /^(append|add|extend|insert|update|setdefault|set_params|sort)$/;
/** Calls that take many scores. */
const SWEEPS = /_curve$|^(fit|permutation_importance)$/;
const STOPS_EARLY = /^early_?stopping/i;

/** What has been worked out so far inside one expression or statement. */
interface Frame {
  readonly parts: Value[];
  call?: Call;
  /** Whether it ran a function of the notebook. */
  followed?: boolean;
}

const isShow = (node: Expression): boolean =>
  node.kind === 'call' && node.callee.kind === 'name' && SHOWS.has(node.callee.id);

function asAssignment({ target, operator, value, ...span }: StatementOf<'update'>): Statement {
  const sum: Expression = { ...span, kind: 'binary', operator, left: target, right: value };
  return { ...span, kind: 'assign', targets: [target], value: sum };
}

/**
 * Follows rows as its parent does, and also what is read from them: through calculations, stores,
 * conditions, loops and functions. Whatever might have shaped a value counts as having done so.
 */
export class Tracer extends Machine {
  readonly scorings: Scoring[] = [];
  private readonly ledger = new Ledger();
  private readonly copies = new Copies();
  /** The running cell's last statement, whose value is displayed. */
  private last?: Statement;
  private readonly readings = new Map<string, Reading>();
  private readonly files = new Map<string, Influences>();
  /** Models, and callbacks, that end the training when a score stops improving. */
  private readonly stoppers = new WeakSet<object>();
  private frame: Frame = { parts: [] };
  /** The test of the `if` that is running, and what decided it and those around it. */
  private test?: Expression;
  private control: Influences = [];
  private branching = false;
  /** What names take from the container that they are being unpacked from. */
  private carried: Influences = [];
  /** The variables that the current loop has set, and what cut its rounds short. */
  private loop?: { readonly bound: [Scope, string][]; exits: Influences };
  private returned?: Influences;
  /** The columns of the last `groupby`. */
  private grouping: readonly string[] = [];

  private readonly read: Read = (value, kind) => {
    const { recorder, readings, ledger, frame } = this;
    const { rows, columns } = value;
    const role = ledger.roles.get(value);
    const shape = [keyOf(rows), role, columns?.rest, columns?.named, columns?.dropped];
    const key = [recorder.cellId, recorder.line, frame.call?.name, kind, ...shape].join(' ');
    const wide = isWide(value);
    if (!readings.has(key))
      readings.set(key, { place: recorder.place(), rows, columns, role, wide, kind, times: 0 });
    const reading = readings.get(key)!;
    const sweeps = recorder.loops > 0 || SWEEPS.test(frame.call?.name ?? '');
    reading.times += sweeps ? Infinity : 1;
    return reading;
  };

  constructor(
    parser: PythonParser,
    private readonly shownBy: (cellId: string) => readonly ShownLine[]
  ) {
    super(parser);
  }

  override runCell(cell: FlowCell): void {
    this.last = cell.module.body.at(-1);
    super.runCell(cell);
    this.copies.endCell(this.shownBy(cell.id));
  }

  private framed<T>(work: (frame: Frame) => T): T {
    const outer = this.frame;
    const result = work((this.frame = { parts: [] }));
    this.frame = outer;
    return result;
  }

  protected override evaluate(node: Expression): Value {
    const { ledger } = this;
    const result = this.framed(frame => {
      const value = super.evaluate(node);
      const { parts, call, followed } = frame;
      if (node.kind === 'constant' && typeof node.value === 'number')
        return ledger.with(value, this.copies.of(node.value));
      if (node.kind === 'name' || (followed && !call)) return value;
      // A change to an item is one to the variable that holds it.
      if (node.kind === 'call' && call?.subject && CHANGES.test(call.name))
        this.change(this.rootOf(node.callee) ?? value, ledger.of(call.subject));
      const step = { node, value, parts, call };
      const scoring = scoringOf(ledger, step, this.recorder, this.globals);
      if (scoring) this.scorings.push(scoring);
      if (!ledger.roles.has(value)) ledger.roles.set(value, roleOf(ledger, step));
      return ledger.with(value, inherited(ledger, step, this.read));
    });
    if (node === this.test) this.control = [...this.control, ...deciding(ledger.of(result))];
    this.frame.parts.push(result);
    return result;
  }

  protected override library(call: Call): Value {
    const { frame, ledger } = this;
    const { name, subject, keywords } = call;
    const inputs = argumentsOf(call);
    frame.call = call;
    const value = super.library(call);
    // An optimiser, say, runs the function that it is given.
    for (const input of frame.followed ? [] : inputs)
      if (input.closure) this.repeat(() => this.invoke(input, []));

    if (name === 'train_test_split' && value.items && value.items.length >= 4) {
      for (const [at, side] of value.items.slice(0, 4).entries())
        ledger.roles.set(side, at < 2 ? 'other' : 'answers');
    }
    if (name === 'groupby') this.grouping = textsOf(given(call, 0, 'by')) ?? [];
    const draw = name === 'sample' && subject?.by === 'groups' && value.rows.parts[0]?.split;
    if (draw) ledger.strata.set(draw, this.grouping);
    if ([name, ...keywords.keys()].some(word => STOPS_EARLY.test(word)))
      this.stoppers.add(value.estimator ?? value);
    if (subject && FITS.has(name)) this.stopEarly(subject, call);
    const inPlace = CHANGES.test(name) || keywords.get('inplace')?.constant === true;
    const changed = inPlace ? subject : keywords.get('out');
    if (changed) this.change(changed, this.stored(changed, frame.parts, call));
    return this.throughFiles(call, value);
  }

  /** What is written to a file comes back when that is read. */
  private throughFiles(call: Call, value: Value): Value {
    const { name, subject, args } = call;
    const { ledger, files } = this;
    if (READERS.test(name)) return ledger.with(value, files.get(textOf(args[0]) ?? '') ?? []);
    if (!WRITERS.test(name) && !/^write(_text)?$/.test(name)) return value;
    const file = name.startsWith('write') ? subject : args[name === 'dump' ? 1 : 0];
    const path = textOf(file) ?? file?.rows.parts[0]?.source.path;
    if (path)
      files.set(
        path,
        [subject, ...args].flatMap(one => ledger.of(one))
      );
    return value;
  }

  /** Training that ends when the last rows that it watches score best is fitted to those rows. */
  private stopEarly(model: Value, call: Call): void {
    const tools = [model, ...argumentsOf(call).flatMap(input => leavesOf(input))];
    const watched = given(call, undefined, ...VALIDATION);
    const answers = watched && leavesOf(watched).at(-1);
    if (answers && tools.some(tool => this.stoppers.has(tool.estimator ?? tool)))
      this.change(model, [{ reading: this.read(answers, 'metric') }]);
  }

  /** What an object takes from the values that are put into it. */
  private stored(value: Value, parts: readonly Value[], call?: Call): Influences {
    return inherited(this.ledger, { value, parts, call }, this.read);
  }

  private change(value: Value, influences: Influences): void {
    for (let one: Value | undefined = value; one; one = one.view?.of)
      this.ledger.add(one, [...influences, ...this.control]);
  }

  protected override follow(
    closure: Closure,
    args: readonly Value[],
    keywords: Call['keywords']
  ): Value {
    const { ledger, returned, branching, loop, carried, test } = this;
    Object.assign(this, { returned: undefined, branching: false, loop: undefined, carried: [] });
    const result = this.framed(({ parts }) => {
      const value = super.follow(closure, args, keywords);
      const ends = Array.isArray(closure.body) ? this.returned : ledger.of(parts.at(-1));
      const unseen = (): Influences =>
        [...args, ...keywords.values()].flatMap(one => ledger.of(one));
      return ledger.with(value, ends ?? unseen());
    });
    Object.assign(this, { returned, branching, loop, carried, test });
    this.frame.followed = true;
    this.frame.parts.push(result);
    return result;
  }

  protected override bind(name: string, value: Value): void {
    const scope = this.scopeOf(name);
    // Of the branches of an `if`, any may be the one that ran.
    const before = this.branching ? this.ledger.of(scope.names.get(name)) : [];
    super.bind(name, value);
    this.shape(scope, name, [
      ...this.ledger.of(value),
      ...before,
      ...this.carried,
      ...this.control
    ]);
    this.loop?.bound.push([scope, name]);
  }

  private shape({ names }: Scope, name: string, influences: Influences): void {
    names.set(name, this.ledger.with(names.get(name)!, influences));
  }

  protected override assign(target: Expression, value: Value): Value {
    const { ledger, carried } = this;
    if (target.kind === 'tuple' || target.kind === 'list')
      this.carried = [...carried, ...ledger.shared(value)];
    this.framed(({ parts }) => {
      super.assign(target, value);
      if (target.kind !== 'subscript' && target.kind !== 'attribute') return;
      const [object, ...indices] = parts as [Value, ...Value[]];
      const [key] = indices.flatMap(index => textsOf(index) ?? []);
      const isColumn = key !== undefined && isWide(object);
      const stored = isColumn
        ? inField(
            [...indices, value].flatMap(part => ledger.of(part)),
            { key }
          )
        : this.stored(object, [...indices, value]);
      for (const changed of [object, this.rootOf(target)])
        if (changed) this.change(changed, [...stored, ...carried]);
    });
    this.carried = carried;
    return value;
  }

  private rootOf(node: Expression): Value | undefined {
    if (node.kind === 'subscript' || node.kind === 'attribute') return this.rootOf(node.object);
    return node.kind === 'name' ? super.evaluate(node) : undefined;
  }

  protected override iterate(target: Expression, iterable: Value, body: () => void): boolean {
    const { carried } = this;
    const shared = (this.carried = this.ledger.shared(iterable));
    const followed = super.iterate(target, iterable, () => {
      this.carried = carried;
      body();
      this.carried = shared;
    });
    this.carried = carried;
    return followed;
  }

  protected override execute(statement: Statement): void {
    const { ledger, control, branching, loop } = this;
    const loops = statement.kind === 'for' || statement.kind === 'while';
    if (loops) this.loop = { bound: [], exits: [] };
    if (statement.kind === 'if') Object.assign(this, { test: statement.test, branching: true });
    this.framed(({ parts }) => {
      super.execute(statement.kind === 'update' ? asAssignment(statement) : statement);
      if (statement.kind === 'expression' && (statement === this.last || isShow(statement.value)))
        this.copies.show(statement.value, ledger.of(parts[0]));
      if (statement.kind === 'return')
        this.returned = [...(this.returned ?? []), ...ledger.of(parts[0]), ...control];
      if (statement.kind === 'while')
        this.loop!.exits = [...this.loop!.exits, ...ledger.of(this.evaluate(statement.test))];
    });
    if (loop && (statement.kind === 'break' || statement.kind === 'continue'))
      loop.exits = [...loop.exits, ...control];
    if (loops) {
      const { bound, exits } = this.loop!;
      for (const [scope, name] of bound) this.shape(scope, name, deciding(exits));
      loop?.bound.push(...bound);
    }
    Object.assign(this, { control, branching, loop });
  }
}
