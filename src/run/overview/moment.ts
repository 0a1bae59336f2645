import { isWrite, type Step, stepsOf } from '../../monitor/rules/code/variables';
import { type Act, actAt } from '../../monitor/rules/data/statements';
import type { CodeCell } from '../../monitor/subject';
import type { MeasuredFrame } from '../../trace/measurement';
import type { FlowStep, Table } from './table';

/** What is known of a variable's rows. */
export interface Held {
  /** A frame has exactly the rows of its one table. Anything else was only made from these. */
  readonly tables: readonly Table[];
  readonly isFrame?: boolean;
  readonly isGrouped?: boolean;
  /** It comes from rows that were not measured. */
  readonly isUnknown?: boolean;
}

/** One statement, with what the kernel measured while it ran and what its variables held before. */
export class Moment {
  private known?: Act;

  constructor(
    readonly cell: CodeCell,
    readonly step: Step,
    private readonly nextLine: number,
    readonly read: ReadonlyMap<string, Held>
  ) {}

  get act(): Act {
    return (this.known ??= actAt(this.cell, this.step.statement.line, this.binds[0])!);
  }

  get binds(): string[] {
    return this.step.touches.filter(({ kind }) => kind === 'binds').map(({ name }) => name);
  }

  get link(): FlowStep['link'] {
    return { type: 'cell', cellId: this.cell.id, line: this.step.statement.line };
  }

  get tables(): Table[] {
    return [...new Set([...this.read.values()].flatMap(({ tables }) => tables))];
  }

  /** Of statements that share a line, each has the frames that it writes. */
  get frames(): MeasuredFrame[] {
    const { statement, touches } = this.step;
    const isAlone = (): boolean =>
      stepsOf(this.cell.module).filter(one => one.statement.line === statement.line).length === 1;
    return this.own(this.cell.measured!.frames).filter(
      ({ name }) => touches.some(touch => touch.name === name && isWrite(touch)) || isAlone()
    );
  }

  /** Those of this statement, without the folds of a cross-validation. */
  own<T extends { line: number; within?: string }>(events: readonly T[] = []): T[] {
    const first = this.step.statement.line;
    return events.filter(({ line, within }) => !within && line >= first && line < this.nextLine);
  }

  /** The table read here that has this many rows, if only one has. */
  sized(rows: number): Table | undefined {
    const all = [...this.read.values()];
    for (const among of [all.filter(({ isFrame }) => isFrame), all]) {
      const found = new Set(among.flatMap(one => one.tables).filter(t => t.step.rows === rows));
      if (found.size === 1) return [...found][0];
    }
    return undefined;
  }
}
