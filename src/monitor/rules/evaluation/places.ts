import type { Place } from '../../../dataflow/flow';
import type { Measurement } from '../../../trace/measurement';
import type { CodeCell, Subject } from '../../subject';
import { type NodeOf, remembered, sitesOf, calledName } from '../walk';

/** A line of a cell. */
export interface Spot {
  readonly cellId: string;
  readonly line: number;
}

export const spotOf = ({ cellId, line }: Spot): Spot => ({ cellId, line });

const positions = remembered(
  ({ code }: Subject) => new Map(code.map(({ id }, position) => [id, position]))
);

/** A code cell's position in `subject.code`. */
export const positionOf = (subject: Subject, { cellId }: Spot): number =>
  positions(subject).get(cellId)!;

export const cellAt = (subject: Subject, spot: Spot): CodeCell =>
  subject.code[positionOf(subject, spot)]!;

type Events = 'splits' | 'fits' | 'metrics';
export type Measured<K extends Events> = NonNullable<Measurement[K]>[number] & Spot;

/** What the kernel measured of one kind, in the notebook's order. */
export function measuredIn<K extends Events>(cells: readonly CodeCell[], kind: K): Measured<K>[] {
  return cells
    .filter(({ measured }) => measured)
    .flatMap(({ id, measured }) =>
      (measured![kind] ?? []).map(event => ({ ...event, cellId: id }))
    );
}

export function measuredAt<K extends Events>(
  subject: Subject,
  { caller }: Place,
  kind: K
): Measured<K>[] {
  return measuredIn([cellAt(subject, caller)], kind).filter(({ line }) => line === caller.line);
}

export interface Call extends Spot {
  readonly name: string;
  readonly node: NodeOf<'call'>;
}

/** Every call that is written in the notebook, whether or not the flow of rows reaches it. */
export const callsOf = remembered(({ code }: Subject): readonly Call[] => {
  const all: Call[] = [];
  for (const { id, module } of code) {
    for (const { node } of sitesOf(module, 'call'))
      all.push({ cellId: id, line: node.line, name: calledName(node), node });
  }
  return all;
});

const namesCalled = remembered((subject: Subject) => [
  ...new Set(callsOf(subject).map(({ name }) => name))
]);

export const calls = (subject: Subject, name: RegExp): boolean =>
  namesCalled(subject).some(called => name.test(called));
