import type { Warning } from '../../monitor/warning';
import { list, quote } from '../../summary/words';
import type { Hints } from '../../trace/hints';
import type { RunState } from '../../trace/state';

export interface Alternative {
  readonly title: string;
  readonly detail: string;
  readonly hints: Hints;
}

function leaveOut({ hints }: RunState, columns: readonly string[], why: string): Alternative {
  return {
    title: `Leave out ${list(columns.map(quote))}`,
    detail: `${why} Without it the score shows what can be predicted in advance.`,
    hints: {
      exclude: [...new Set([...(hints.exclude ?? []), ...columns])],
      keep: hints.keep?.filter(name => !columns.includes(name))
    }
  };
}

function doubtful(state: RunState): Alternative[] {
  return (state.framing?.doubtful ?? []).map(({ column, reason }) =>
    leaveOut(state, [column], reason)
  );
}

function missing({ hints, framing }: RunState): Alternative[] {
  const names = list((framing?.patchy ?? []).map(quote));
  if (!names) return [];
  return [
    hints.missing === 'drop'
      ? {
          title: 'Keep the rows that lack an input',
          detail: `The models deal with the gaps in ${names}, and no row is lost for them.`,
          hints: { missing: 'median' }
        }
      : {
          title: 'Remove the rows that lack an input',
          detail: `Rows with a gap in ${names} are left out, so the score says nothing about such rows.`,
          hints: { missing: 'drop' }
        }
  ];
}

function outliers({ hints, framing }: RunState): Alternative[] {
  const names = list((framing?.extreme ?? []).map(quote));
  if (!names || hints.models?.includes('linear') === false) return [];
  return [
    hints.outliers === 'keep'
      ? {
          title: 'Tame the extreme values',
          detail: `The linear model sees only the rank of ${names}.`,
          hints: { outliers: 'rank' }
        }
      : {
          title: 'Use the extreme values as they are',
          detail: `The linear model sees the real values of ${names}, and not their rank.`,
          hints: { outliers: 'keep' }
        }
  ];
}

function models({ hints, metrics }: RunState): Alternative[] {
  if (hints.models?.length === 1) {
    const detail = 'Cross-validation chooses between the linear model and the boosted trees.';
    return [{ title: 'Compare both models', detail, hints: { models: ['linear', 'boosting'] } }];
  }
  return [
    metrics?.recommended === 'linear'
      ? {
          title: 'Use the boosted trees',
          detail: 'They can follow curves, but did no better in cross-validation.',
          hints: { models: ['boosting'] }
        }
      : {
          title: 'Use the linear model',
          detail: 'It is easier to explain, and may be less accurate.',
          hints: { models: ['linear'] }
        }
  ];
}

const BY_STAGE: Readonly<Record<string, readonly ((state: RunState) => Alternative[])[]>> = {
  objective: [doubtful],
  issues: [doubtful, missing],
  cleaning: [missing],
  eda: [doubtful, outliers],
  features: [doubtful, outliers, missing],
  modeling: [doubtful, models],
  report: [doubtful, models]
};

/** The other ways in which the analyst could have done a stage. */
export function alternativesFor(state: RunState, stage: string): Alternative[] {
  return (BY_STAGE[stage] ?? []).flatMap(find => find(state));
}

/** The decisions that would mend a warning. */
export function curesFor(state: RunState, { fault }: Warning): Alternative[] {
  if (fault?.kind === 'removed-rows') return state.hints.missing === 'drop' ? missing(state) : [];
  if (fault?.kind !== 'leaking-columns') return [];
  const columns = fault.columns.filter(name => state.framing?.columns.includes(name));
  return columns.length > 0 ? [leaveOut(state, columns, 'This gives the answer away.')] : [];
}
