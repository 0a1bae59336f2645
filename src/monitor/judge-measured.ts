import type { Measurement } from '../trace/measurement';

/** What a reader could not tell from the names in `measuredForJudge`. */
export const MEASURED_TERMS = `Terms under "measured". Figures named "rows" are exact. Others may come from a sample, and then yield to what a cell printed.
- from: the table that a new one most resembles. wiped: groups that a filter left out wholly, wanted or not. shifted: means that a filter moved, by "effect" standard deviations. spoilt: gaps that a table did not have before, wanted or not.
- repeated: rows of one side of a join that matched several of the other, as is normal for a lookup table.
- interleaved: the share of test rows that are earlier than the latest training row, which is high too if each entity's latest rows are tested. entity: how far rows that share a key are alike, which is no fault if those same entities are to be predicted later.
- overlap: "seen" is the share of rows equal to a training row, and "chance" is what a clean split would give.
- times: a line made this call so often, as in resampling. Its "value" is the first call's, and no result.
- baseline: the score of the best constant for those very rows, so it may beat the notebook's dummy.`;

/**
 * The cell's own calls. A library's calls for each fold or shuffle are many, and some look like
 * faults, as when permutation importance scores training rows. How the folds were split is kept.
 */
export function measuredForJudge(measurement: Measurement = {}): object | undefined {
  const lists = Object.entries(measurement).flatMap(([name, value]): [string, unknown][] => {
    if (!Array.isArray(value) || name === 'splits') return [[name, value]];
    const own = value.filter(item => !('within' in item));
    return own.length > 0 ? [[name, own]] : [];
  });
  return lists.length > 0 ? Object.fromEntries(lists) : undefined;
}
