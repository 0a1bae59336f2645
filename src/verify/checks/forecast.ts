import * as z from 'zod';
import { literal } from '../../agent/python';
import { factInFile } from '../../monitor/evidence';
import { count } from '../../summary/words';
import { agrees, type Claim, isNear, likeClaim, SOLVER_NOISE } from '../claims/claim';
import type { ForecastFigure } from '../claims/forecast';
import type { Case } from './case';
import { type Finding, inconclusive } from './outcome';

const FILE = 'forecast.csv';

const figuresSchema = z.object({
  rows: z.number(),
  total: z.number().optional(),
  flagged: z.number().optional()
});

const SAYS: Record<ForecastFigure, string> = {
  total: 'adds up to',
  flagged: 'flags',
  rows: 'has a row count of'
};

const codeFor = (path: string, started: number): string => `from pathlib import Path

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
    return { ...base, verdict: 'passed', summary };
  }
  const summary = `${found}, not ${claimed}.`;
  const isSlight = isNear(own, value, SOLVER_NOISE);
  const difference = await work.replayer.difference(replayed, maker.id, run, isSlight);
  return difference
    ? inconclusive(`${summary} ${difference}`, base)
    : { ...base, verdict: 'failed', summary };
}
