import * as z from 'zod';
import { literal } from '../../agent/python';
import { fact, factInFile } from '../../monitor/evidence';
import { count } from '../../summary/words';
import { agrees, type Claim, isNear, likeClaim, SOLVER_NOISE } from '../claims/claim';
import type { ForecastFigure } from '../claims/forecast';
import type { Case } from './case';
import { type Finding, inconclusive } from './outcome';

const FILE = 'forecast.csv';

const IN_LOGS =
  'The model predicts logarithms, and these predictions seem not to have been turned back into real amounts.';

const figuresSchema = z.object({
  rows: z.number(),
  total: z.number().optional(),
  flagged: z.number().optional(),
  /** The predictions are as small as the logarithms of the true values. */
  small: z.boolean().optional()
});

const SAYS: Record<ForecastFigure, string> = {
  total: 'adds up to',
  flagged: 'flags',
  rows: 'has a row count of'
};

const codeFor = (path: string, started: number): string => `from pathlib import Path

import numpy as np
import pandas as pd

# What the notebook's own code has just written, in this copy of its folder.
file = Path(${literal(path)})
figures = {}
if file.exists() and file.stat().st_mtime >= ${Math.floor(started)}:
    forecast = pd.read_csv(file)
    figures["rows"] = len(forecast)
    predicted = forecast.get("prediction", pd.Series(dtype=object))
    if "probability" in forecast and predicted.nunique() == 2:
        chances = forecast["probability"]
        flagged = predicted == predicted[chances.idxmax()]
        # Otherwise these are not the chances of one class, and do not say which is flagged.
        if chances[flagged].min() >= chances[~flagged].max():
            figures["flagged"] = int(flagged.sum())
    elif "probability" not in forecast and predicted.dtype.kind in "if" and predicted.notna().all():
        figures["total"] = float(predicted.sum())
        tested = file.with_name("predictions.csv")
        true = pd.read_csv(tested).get("y_true") if tested.exists() else None
        if true is not None and true.dtype.kind in "if" and true.max() > 0:
            figures["small"] = bool(predicted.max() <= 1.2 * np.log1p(true.max()) < true.mean() / 2)
figures`;

/** Makes a run's forecast again from the raw data, and takes the figure from that. */
export async function checkForecast(
  work: Case,
  claim: Claim,
  figure: ForecastFigure
): Promise<Finding> {
  const { run } = work.origin;
  const claimed = claim.figure.text;
  const maker = work.scope().findLast(({ source }) => source.includes(FILE));
  if (!run || !maker) return inconclusive(`MUSE found no cell that makes ${FILE}.`, { claimed });
  const path = `${run.dir}/${FILE}`;
  const replayed = await work.replay('A forecast can be checked only by making it again.');
  const code = codeFor(path, replayed.started);
  const figures = figuresSchema.safeParse(
    await work.value(replayed.snapshot, { title: 'Read the forecast that was made again', code })
  ).data;
  const value = figures?.[figure];
  if (value === undefined) {
    const lack = figures ? `has no predictions from which to work this out` : 'was not written';
    return inconclusive(`When the notebook ran again, ${FILE} ${lack}.`, { claimed });
  }

  const own: Claim = figure === 'total' ? claim : { ...claim, kind: 'rows' };
  const recomputed = likeClaim(claim, value);
  const evidence = [factInFile(`The forecast has ${count(figures!.rows, 'row')}.`, path)];
  const base = { claimed, recomputed, evidence, cellIds: [maker.id] };
  const found = `Made again from the raw data, the forecast ${SAYS[figure]} ${recomputed}`;
  if (agrees(own, value)) {
    const summary = `${found}, as claimed. Only the test score says how far to trust it.`;
    const isLogged = replayed.trials.some(({ calls }) =>
      calls.some(({ response }) => /np\.exp(m1)?\(model/.test(response ?? ''))
    );
    const isInLogs = figure === 'total' && isLogged && figures!.small;
    const doubts = isInLogs ? [fact(IN_LOGS, { cellId: maker.id })] : [];
    return { ...base, verdict: 'passed', summary, doubts };
  }
  const summary = `${found}, not ${claimed}.`;
  const isSlight = isNear(own, value, SOLVER_NOISE);
  const difference = await work.replayer.difference(replayed, maker.id, run, isSlight);
  return difference
    ? inconclusive(`${summary} ${difference}`, base)
    : { ...base, verdict: 'failed', summary };
}
