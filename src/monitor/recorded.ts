import type { Opinion } from '../trace/events';
import type { ExecutionState, RunState } from '../trace/state';
import { type Cell, sourceHash } from '../workspace/notebook';
import type { CheckInput } from './checker';
import { fact } from './evidence';
import { RULES } from './rules';

/** A model's opinions as alarms. One lapses when its cell changes or goes. */
export function judgedAlarms(
  cells: readonly Cell[],
  judgedBy: string,
  opinions: readonly Opinion[]
): NonNullable<CheckInput['judged']> {
  return opinions.flatMap(({ rule, cellId, hash, line, quote, message, repairs }) => {
    const severity = RULES.find(({ id }) => id === rule)?.severities[0];
    if (!severity || !cells.some(cell => cell.id === cellId && sourceHash(cell) === hash))
      return [];
    const evidence = [fact(`“${quote}”`, { cellId, line })];
    return [{ rule, severity, cellId, line, message, repairs, evidence, judgedBy }];
  });
}

export function lastExecution(
  runs: readonly { readonly state: RunState }[],
  { id }: Cell
): ExecutionState | undefined {
  return runs.findLast(({ state }) => state.executions.has(id))?.state.executions.get(id);
}

/** What the traces hold about the cells as they now stand: measurements, and a model's opinions. */
export function recordedFacts(
  cells: readonly Cell[],
  runs: readonly { readonly state: RunState }[]
): Required<Pick<CheckInput, 'measured' | 'judged'>> {
  return {
    measured(cell) {
      const last = lastExecution(runs, cell);
      return last?.hash === sourceHash(cell) ? last.measured : undefined;
    },
    judged: runs.flatMap(({ state }) =>
      state.stages.flatMap(({ status, judgement }) =>
        status === 'done' && judgement
          ? judgedAlarms(cells, judgement.model.id, judgement.opinions)
          : []
      )
    )
  };
}
