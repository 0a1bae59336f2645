import { finish } from '../../trace/slices';
import { type FlowCell, running } from '../flow';
import type { PythonParser } from '../parser';
import type { ShownLine } from './copies';
import type { Scoring } from './scoring';
import { Tracer } from './tracer';

export { type Flaw, MANY_TRIES, type Scoring } from './scoring';

/** Each score that a notebook takes, with what the scored rows' own answers did to it. */
export function traceScores(
  cells: readonly FlowCell[],
  parser: PythonParser,
  shownBy: (cellId: string) => readonly ShownLine[]
): readonly Scoring[] {
  return finish(running(cells, () => new Tracer(parser, shownBy))).scorings;
}
