import { isRead, type Step, stepsOf } from '../../monitor/rules/code/variables';
import { callIn } from '../../monitor/rules/data/statements';
import type { CodeCell } from '../../monitor/subject';
import { fileName } from '../../summary/words';
import type { MeasuredFrame, MeasuredSplit } from '../../trace/measurement';
import { rowsIn } from '../../verify/claims/claim';
import { causeOf, changed, groupsRows, STACKS } from './changes';
import { type Held, Moment } from './moment';
import { firstTable, markUsed, newTable, resized, type Role, type Table, takeSide } from './table';

const UNKNOWN: Held = { tables: [], isUnknown: true };
const MOST_TABLES = 8;

function roleOf(name: string): Role | undefined {
  const role = rowsIn(name);
  return role === 'folds' || role === 'all' ? undefined : role;
}

/**
 * Follows measured rows through a notebook's statements. A link between two tables needs both the
 * code and the counts to agree, so cells that were edited or run out of order end the trail.
 */
export class Lineage {
  /** In the order in which they were made. */
  readonly tables = new Set<Table>();
  /** The latest table that a variable was changed to in place. */
  readonly reworked = new Map<Table, Table>();
  private readonly held = new Map<string, Held>();
  private readonly functions = new Map<string, Step>();
  private readonly written = new Map<string, readonly Table[]>();

  follow(cell: CodeCell): void {
    if (!cell.measured && cell.executionCount === null) return;
    const steps = stepsOf(cell.module);
    for (const [at, step] of steps.entries()) {
      const { statement, touches } = step;
      if (statement.kind === 'function') {
        this.functions.set(statement.name, step);
        continue;
      }
      const read = this.readBy(step);
      const nextLine = Math.max(steps[at + 1]?.statement.line ?? Infinity, statement.line + 1);
      if (cell.measured) this.measured(new Moment(cell, step, nextLine, read));
      else {
        for (const { kind, name } of touches) {
          if (kind === 'binds' || (kind === 'changes' && read.has(name)))
            this.held.set(name, UNKNOWN);
        }
      }
    }
  }

  /** With the variables that the notebook's functions read, however deep the calls go. */
  private readBy({ touches }: Step): Map<string, Held> {
    const names = new Set(touches.filter(isRead).map(({ name }) => name));
    const read = new Map<string, Held>();
    for (const name of names) {
      for (const touch of this.functions.get(name)?.later ?? [])
        if (isRead(touch)) names.add(touch.name);
      if (this.held.has(name)) read.set(name, this.held.get(name)!);
    }
    return read;
  }

  private measured(now: Moment): void {
    const { splits, files, fits, metrics } = now.cell.measured!;
    const split = now.own(splits).find(({ by, times }) => by === 'train_test_split' && !times);
    const sides = split ? this.split(now, split) : [];
    this.carry(now, sides);
    for (const frame of now.frames) {
      // The parts come in pairs, and only their order tells two halves apart.
      const inTurn = now.binds.indexOf(frame.name) % 2 ? sides.toReversed() : sides;
      const side = inTurn.find(({ step }) => step.rows === frame.after.rows);
      this.hold(now, frame, side ?? this.tableOf(now, frame));
    }
    for (const { path, access } of now.own(files)) {
      if (access === 'writes') this.written.set(path, now.tables);
    }
    for (const { predicts, rows } of now.own(fits)) {
      const table = predicts && now.sized(rows);
      if (table) this.use(now, table, 'train');
    }
    for (const metric of now.own(metrics)) {
      const table = now.sized(metric.rows);
      table?.scores.push({ ...metric, cellId: now.cell.id });
      if (table) this.use(now, table, 'test');
    }
  }

  /** What a statement makes that is no measured frame: a column, an array, a grouping. */
  private carry(now: Moment, sides: readonly Table[]): void {
    const sources = [...now.read.values()];
    const tables = sides.length > 0 ? sides : now.tables.slice(0, MOST_TABLES);
    const isUnknown = sides.length === 0 && sources.some(one => one.isUnknown && one.isFrame);
    for (const name of now.binds) {
      // A frame that keeps its name and its shape is not reported.
      if (now.read.get(name)?.isFrame && sides.length === 0) continue;
      if (tables.length === 0 && !sources.some(one => one.isUnknown)) this.held.delete(name);
      else if (tables.length === 0 || isUnknown) this.held.set(name, UNKNOWN);
      else {
        const isGrouped = sources.some(one => one.isGrouped) || groupsRows(now.act);
        this.held.set(name, { tables, isGrouped });
      }
    }
  }

  private hold(now: Moment, { name, from }: MeasuredFrame, found: Table | undefined): void {
    if (!found) return void this.held.set(name, { ...UNKNOWN, isFrame: true });
    const role = now.step.statement.kind === 'for' ? undefined : roleOf(name);
    const table = role ? takeSide(found, role) : found;
    const [earlier] = now.read.get(name)?.tables ?? [];
    if (from === name && earlier && earlier !== table) this.reworked.set(earlier, table);
    this.held.set(name, { tables: [table], isFrame: true });
    this.tables.add(table);
  }

  /** Sides that their names do not tell apart show by what a model does with them. */
  private use(now: Moment, table: Table, role: Role): void {
    markUsed(table);
    const { train, test, validation } = table.parent?.sides ?? {};
    const isOpen = role === 'train' ? !train : train && !test && !validation;
    if (isOpen && now.step.statement.kind !== 'for') takeSide(table, role);
  }

  /** The rows that a statement reads from files, unless it only adds them to a table. */
  private loaded(now: Moment, { from, before, after }: MeasuredFrame): Table | undefined {
    const { files, joins } = now.cell.measured!;
    const paths = now.own(files).flatMap(({ path, access }) => (access === 'reads' ? path : []));
    if (paths.length === 0) return undefined;
    const left = now.own(joins)[0]?.left.rows;
    const isAdded = left === undefined ? callIn(now.act, STACKS) : now.sized(left);
    if (from !== undefined && isAdded) return undefined;
    const rows = left ?? (from === undefined ? before?.rows : undefined) ?? after.rows;
    // Of files that are joined here, the first is the left side.
    const own = left === undefined ? paths : paths.slice(0, 1);
    const saved = this.written.get(own[0]!)?.find(({ step }) => step.rows === rows);
    const first =
      own.length === 1 && saved ? saved : firstTable('read', own.map(fileName), rows, now.link);
    this.tables.add(first);
    return first;
  }

  private tableOf(now: Moment, frame: MeasuredFrame): Table | undefined {
    const { name, from, before, after } = frame;
    const first = this.loaded(now, frame);
    if (first) return changed(now.act, frame, first, now.tables, false);
    const held = from === undefined ? undefined : now.read.get(from);
    if (held?.isFrame) {
      const [source] = held.tables;
      if (!source || source.step.rows !== before?.rows) return undefined;
      // The kernel names the source by its columns, which the two sides of a split share.
      const twin = from !== name && now.own(now.cell.measured!.joins).length === 0;
      return changed(now.act, frame, (twin && now.sized(after.rows)) || source, now.tables, false);
    }
    const sources = [...now.read.values()];
    if (sources.some(one => one.isUnknown)) return undefined;
    const { tables } = now;
    if (tables.length === 0) {
      return from === undefined ? firstTable('made', [name], after.rows, now.link) : undefined;
    }
    const isGrouped = sources.some(one => one.isGrouped && !one.isFrame);
    const source = now.sized(after.rows) ?? (tables.length === 1 ? tables[0] : undefined);
    return source && changed(now.act, frame, source, tables, isGrouped);
  }

  /** The two tables that `train_test_split` makes, or none if its rows cannot be traced. */
  private split(now: Moment, { trainRows, testRows }: MeasuredSplit): Table[] {
    const rows = trainRows + testRows;
    const [frame] = now.frames;
    const named = frame?.from === undefined ? undefined : now.read.get(frame.from);
    if (named?.isFrame && named.tables[0]?.step.rows !== frame!.before?.rows) return [];
    const source = now.sized(rows) ?? (named?.isFrame ? named.tables[0] : undefined);
    if (!source) return [];
    const { link, binds } = now;
    const whole = resized(source, rows, {
      kind: causeOf(now.act, source.step.rows, rows, true),
      link
    });
    const sides = [trainRows, testRows].map(own =>
      newTable({ kind: 'sampled', names: [], rows: own, lost: rows - own, gained: 0, link }, whole)
    );
    const [first, second] = [0, 1].map(side => binds.filter((_, at) => at % 2 === side));
    // With its second part thrown away, it only draws a sample.
    if (second!.length > 0 && second!.every(name => name.startsWith('_'))) return sides;
    const [one, other] = [first!, second!].map(names => names.map(roleOf).find(Boolean));
    const roles: [Role, Role] =
      one && other && one !== other
        ? [one, other]
        : ['train', other === 'validation' ? other : 'test'];
    whole.sides = { [roles[0]]: sides[0], [roles[1]]: sides[1] };
    this.tables.add(whole);
    return sides;
  }
}
