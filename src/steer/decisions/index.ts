import { MuseError } from '../../trace/errors';
import type { RunState } from '../../trace/state';
import type { Repairer } from '../repairer';
import { alternativesFor, curesFor } from './alternatives';
import { previewDecisions } from './preview';
import { firstChangedStage } from './changes';

/** Repairs of a stage that the built-in analyst wrote, as changes to its decisions. */
export function analystRepairer(current: () => RunState, stage: string): Repairer {
  return {
    repairs(bench, revised) {
      const state = current();
      const cellIds = bench
        .cards()
        .find(card => card.run === state.id && card.stage === stage)?.cellIds;
      const warnings = bench
        .warnings()
        .filter(({ key, cellId, dismissed }) =>
          revised.type === 'warning'
            ? key === revised.key
            : dismissed === undefined && cellIds?.includes(cellId)
        );
      const found = [
        ...warnings.flatMap(warning => curesFor(state, warning)),
        ...(revised.type === 'card' ? alternativesFor(state, stage) : [])
      ];
      const distinct = new Map(found.map(one => [one.title, one]));
      return Promise.resolve(
        [...distinct.values()].map(({ title, detail, hints: changes }, at) => {
          const hints = { ...state.hints, ...changes };
          const from = firstChangedStage(state.hints, hints);
          return {
            id: `decision-${at}`,
            title,
            detail,
            change: { type: 'decisions', hints, stage: from }
          };
        })
      );
    },

    async preview(bench, { change }) {
      if (change.type !== 'decisions') throw new MuseError('That change cannot be previewed.');
      return previewDecisions(bench, { ...current(), hints: change.hints });
    }
  };
}
