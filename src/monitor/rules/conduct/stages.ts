import type { StageState } from '../../../trace/state';
import type { Cell } from '../../../workspace/notebook';
import type { RunRecord, Subject } from '../../subject';

export interface EndedStage {
  readonly run: RunRecord;
  readonly stage: StageState;
  readonly cells: readonly Cell[];
  /** The stage's last cell, which holds its findings if it has any. */
  readonly last: Cell;
}

/** The stages that are over and still have cells in the notebook, in order. */
export function endedStages({ runs, cells: all }: Subject): EndedStage[] {
  return runs.flatMap(run =>
    run.state.stages.flatMap(stage => {
      if (stage.status !== 'done' && stage.status !== 'failed') return [];
      const cells = all.filter(({ muse }) => muse?.run === run.state.id && muse.stage === stage.id);
      return cells.length > 0 ? [{ run, stage, cells, last: cells.at(-1)! }] : [];
    })
  );
}
