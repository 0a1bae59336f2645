import { fact } from '../../monitor/evidence';
import type { Line } from '../../summary/card';
import { count, fileName, list, numeral, quote } from '../../summary/words';
import { isDummy } from '../claims/models';
import type { Case } from './case';
import type { Finding } from './outcome';
import type { Replayed } from './replay';
import { tablesOf } from './stated';
import { isTrained } from './trials';

const REASON = 'The rows can be followed only by running the notebook from the top.';

/** Where the number of rows in these tables changed. */
function stepsIn({ tables }: Replayed, names: readonly string[]): Line[] {
  return tables.flatMap(({ cellId, rows }, at) => {
    const before = tables[at - 1]?.rows ?? {};
    const known = new Set(Object.values(before));
    return names.flatMap(name => {
      const [now, then] = [rows[name], before[name]];
      if (now === undefined || now === then || (then === undefined && known.has(now))) return [];
      const change = then === undefined ? 'has' : `goes from ${numeral(then)} to`;
      return [fact(`${quote(name)} ${change} ${count(now, 'row')}.`, { cellId })];
    });
  });
}

/** Follows the number of rows from the raw files to the model, or to the claim if there is none. */
export async function accountForRows(work: Case): Promise<Finding> {
  const { replayed, trials, snapshot } = await work.replayed(REASON);
  const { reads, cells } = replayed!;
  const real = trials.filter(trial => !isDummy(trial));
  const trial =
    real.findLast(one => one.trainRows && !isTrained(one)) ?? real.at(-1) ?? trials.at(-1);
  const last = cells.find(({ id }) => id === trial?.cellId) ?? cells.at(-1)!;
  const files = [
    ...new Map(reads.filter(({ made }) => !made).map(read => [read.path, read])).values()
  ];
  const steps = stepsIn(replayed!, tablesOf(work, last));
  const read =
    files.length > 0
      ? `${list(files.map(({ path, rows }) => `${fileName(path)} has ${count(rows, 'row')}`))}.`
      : 'The notebook reads no table from a file.';
  const base = {
    evidence: [
      ...files.map(({ path, rows, cellId }) =>
        fact(`${count(rows, 'row')} are read from ${fileName(path)}.`, { cellId })
      ),
      ...steps.slice(0, 12)
    ],
    cellIds: [last.id],
    files: files.map(({ path }) => path)
  };
  const { X_train, X_test } = trial?.codes ?? {};
  if (!trial || !X_train) return { ...base, summary: `${read} ${steps.at(-1)?.text ?? ''}`.trim() };

  const isHeld = X_test && !isTrained(trial);
  const code = `import numpy as np\n\n[np.shape(${X_train})[0], ${isHeld ? `np.shape(${X_test})[0]` : 0}]`;
  const [train, test] = (await work.value(snapshot, {
    title: 'Count the rows that reached the model',
    code
  })) as [number, number];
  const used = `The model learnt from ${count(train, 'row')}${test ? ` and was scored on ${count(test, 'other')}` : ''}.`;
  // With several files, the rows of a join belong to none of them.
  if (files.length !== 1) return { ...base, summary: `${read} ${used}` };
  const lost = files[0]!.rows - train - test;
  const share = `${Math.round((100 * Math.abs(lost)) / files[0]!.rows)}%`;
  const balance =
    lost === 0
      ? 'That accounts for every row.'
      : lost > 0
        ? `The other ${count(lost, 'row')} (${share}) were removed, merged or set aside on the way.`
        : `That is ${count(-lost, 'row')} (${share}) more than the file has, so some were copied or made up.`;
  return { ...base, summary: `${read} ${used} ${balance}` };
}
