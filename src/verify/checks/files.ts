import * as z from 'zod';
import { literal } from '../../agent/python';
import { factInFile } from '../../monitor/evidence';
import { count, numeral } from '../../summary/words';
import { agrees, type Claim, isNear, likeClaim, SOLVER_NOISE } from '../claims/claim';
import { MEASURE_IDS, MEASURES, measuresIn } from '../claims/measures';
import type { Bound, Case } from './case';
import { type Finding, inconclusive, subjectOf } from './outcome';
import { checkScore, choose, evidenceOf } from './scores';
import { binding, isTrained, usualQuantity, withImports } from './trials';

/** A claim of the chosen model's headline score, for a check that needs a model and has no number. */
export function headlineOf({ origin }: Case): Claim {
  const measure = measuresIn(origin.run?.state.metrics?.metric ?? '')[0]?.id;
  const figure = { text: '', index: 0, value: NaN, unit: 0.001, negative: false, percent: false };
  return {
    kind: 'score',
    measure,
    rows: 'test',
    model: '',
    figure,
    around: '#',
    line: 0,
    offset: 0
  };
}

const freshResults = z.object({ metric: z.string(), interval: z.tuple([z.number(), z.number()]) });

/**
 * An interval depends on how it was drawn, so only the run's own method can give it again. It passes
 * only if the score inside it comes from the model.
 */
export async function checkInterval(work: Case, said: Claim): Promise<Finding> {
  const claim = { ...said, measure: said.measure ?? headlineOf(work).measure };
  const { run } = work.origin;
  const claimed = claim.figure.text;
  const unknown =
    'An interval depends on how it was drawn, and MUSE cannot tell how this one was. Choose the plan that measures an interval of its own.';
  // A run draws a 95% interval, which says nothing of one at another level.
  const level = /([\d.]+) ?%[ -](?:\w+ )?(?:interval|confidence|ci\b)[^%#]*(?:% to )?#/i.exec(
    claim.around
  );
  if (!run || (level && Number(level[1]) !== 95)) return inconclusive(unknown, { claimed });
  const bound = await work.replayed('An interval can be checked only by drawing it again.');
  const replayed = bound.replayed!;
  const code = `import json
from pathlib import Path

# What the notebook's own code has just worked out, in this copy of its folder.
file = Path(${literal(`${run.dir}/baseline_metrics.json`)})
results = json.loads(file.read_text()) if file.exists() and file.stat().st_mtime >= ${Math.floor(replayed.started)} else {}
{name: results.get(name) for name in ("metric", "interval")}`;
  const fresh = freshResults.safeParse(
    await work.value(bound.snapshot, { title: 'Read the interval that was drawn again', code })
  ).data;
  const [own, chosen] = [claim, { ...claim, model: '' }].map(one =>
    choose(work, { ...one, kind: 'score' }, bound)
  );
  const quantity = typeof own === 'string' ? undefined : own?.[0];
  if (
    !fresh ||
    measuresIn(fresh.metric)[0]?.id !== claim.measure ||
    !quantity ||
    typeof chosen === 'string' ||
    chosen![0]?.trial !== quantity.trial
  ) {
    return inconclusive(unknown, { claimed });
  }
  const value = fresh.interval[claim.end!];
  const { trial, observed } = quantity;
  const recomputed = likeClaim(claim, value);
  const base = { claimed, recomputed, evidence: evidenceOf(trial), cellIds: [trial.cellId] };
  const score = await checkScore(work, {
    ...claim,
    kind: 'score',
    figure: {
      ...claim.figure,
      text: `${observed}`,
      value: Math.abs(observed ?? NaN),
      negative: (observed ?? 0) < 0,
      percent: false,
      unit: 1e-6
    }
  });
  if (score.verdict !== 'passed') {
    return {
      ...base,
      verdict: score.verdict,
      summary: `The interval is drawn around a score that ${score.verdict === 'failed' ? 'does not hold' : 'MUSE could not confirm'}. ${score.summary}`
    };
  }
  if (agrees(claim, value)) {
    return {
      ...base,
      doubts: score.doubts,
      verdict: 'passed',
      summary: `The notebook’s own method, run again from the raw data, gives ${recomputed}, as claimed.`
    };
  }
  const summary = `The notebook’s own method, run again from the raw data, gives ${recomputed} for ${subjectOf(claim)}, not ${claimed}.`;
  const drawing = replayed.cells.filter(({ source }) => /interval|bootstrap|resampl/i.test(source));
  const isDrawnAlike = !drawing.some(({ source }) =>
    /default_rng\(\)|np\.random\.(?!default_rng|RandomState|seed)|resample\((?!.*random_state)/.test(
      source
    )
  );
  const difference = isDrawnAlike
    ? await work.replayer.difference(
        replayed,
        trial.cellId,
        run,
        isNear(claim, value, SOLVER_NOISE)
      )
    : 'It is drawn at random with no fixed seed.';
  return difference
    ? inconclusive(`${summary} ${difference}`, base)
    : { ...base, verdict: 'failed', summary };
}

const read = (path: string): string => `pd.read_csv(${literal(path)}, keep_default_na=False)`;

/** Code to run before a replay, which writes its own copy of the file. */
export const savedPredictions = (path: string): string => `try:
    saved_predictions = __import__("pandas").read_csv(${literal(path)}, keep_default_na=False)
except Exception:
    saved_predictions = None`;

const comparison = z.object({ rows: z.number(), saved: z.number(), differ: z.number().nullable() });

async function compare(work: Case, path: string, bound: Bound): Promise<Finding | undefined> {
  const choice = choose(work, headlineOf(work), bound);
  const trial = typeof choice === 'string' ? undefined : choice[0]?.trial;
  if (!trial || new Set((choice as readonly { trial: unknown }[]).map(one => one.trial)).size > 1) {
    return (
      bound.replayed && inconclusive('MUSE could not tell which model these predictions are from.')
    );
  }
  const { model, X_test, y_test } = trial.codes;
  const { response } = usualQuantity(
    trial,
    MEASURE_IDS.find(
      id => MEASURES[id].function === (trial.classifier ? 'accuracy_score' : 'r2_score')
    )!
  )!;
  const code = `${binding({ model, X: X_test, y: y_test, saved: bound.replayed ? 'saved_predictions' : read(path) })}fresh = pd.DataFrame({"y_true": np.ravel(y), "y_pred": np.ravel(${response})})
${trial.classes === 2 && trial.responses.includes('model.predict_proba(X)') ? 'fresh["y_score"] = model.predict_proba(X)[:, 1]\n' : ''}rows = getattr(X, "index", None)
if isinstance(rows, pd.Index) and "row" in saved and sorted(rows) == sorted(saved["row"]):
    saved = saved.set_index("row").loc[rows].reset_index()
differ = None
if len(saved) == len(fresh):
${
  trial.classifier
    ? `    # The file has the classes' own names, where the model may have codes.
    names = saved["y_true"].groupby(fresh["y_true"]).agg(lambda labels: labels.mode()[0])
    is_named = names.is_unique
    wrong = fresh["y_true"].map(names).ne(saved["y_true"]) | (not is_named)
    wrong |= fresh["y_pred"].map(names).ne(saved["y_pred"]) & fresh["y_pred"].isin(names.index)
    if "y_score" in fresh and "y_score" in saved:
        wrong |= ~np.isclose(saved["y_score"], fresh["y_score"], atol=5e-3)`
    : `    both = ["y_true", "y_pred"]
    # The file has real amounts, where the model may be scored on their logarithms.
    for undo in (np.exp, np.expm1):
        if np.allclose(undo(fresh["y_true"].clip(upper=99)), saved["y_true"], rtol=1e-9):
            fresh = undo(fresh)
    wrong = ~np.isclose(saved[both], fresh[both], atol=fresh["y_true"].std() / 200).all(axis=1)`
}
    differ = int(wrong.sum())
{"rows": len(fresh), "saved": len(saved), "differ": differ}`;
  const value = await work.value(bound.snapshot, {
    title: 'Predict the test rows anew, and compare with the file',
    code: withImports(code)
  });
  const { rows, saved, differ } = comparison.parse(value);
  const base = {
    evidence: [...evidenceOf(trial), factInFile(`The file has ${count(saved, 'row')}.`, path)],
    cellIds: [trial.cellId],
    files: [path]
  };
  if (differ === 0) {
    return isTrained(trial)
      ? {
          ...base,
          verdict: 'failed',
          summary:
            'These are given as predictions for the test rows, but the model was trained on those rows.'
        }
      : {
          ...base,
          verdict: 'passed',
          summary: `Predicting anew gives the same for all ${count(rows, 'row')}.`
        };
  }
  const summary =
    differ === null
      ? `The file has ${count(saved, 'row')}, but the model was tested on ${count(rows, 'row')}.`
      : `In ${numeral(differ)} of ${count(rows, 'row')} the file differs from the model’s own predictions or from the true values.`;
  if (!bound.replayed) return undefined;
  const isBuiltIn = work.origin.run?.state.driver === 'builtin';
  const isUnfollowed =
    !isBuiltIn &&
    (!!trial.scale ||
      trial.calls.some(
        ({ response }) => !trial.responses.some(plain => response?.startsWith(plain))
      ));
  const difference = isUnfollowed
    ? 'But the notebook changes the model’s answers before it uses them.'
    : await work.replayer.difference(
        bound.replayed,
        trial.cellId,
        work.origin.run,
        (differ ?? rows) <= rows / 100
      );
  return difference
    ? inconclusive(`${summary} ${difference}`, base)
    : { ...base, verdict: 'failed', summary };
}

/** Whether a run's `predictions.csv` holds the true values and what its model really predicts. */
export async function checkPredictions(work: Case, path: string): Promise<Finding> {
  const live = await work.live();
  const settled = live && (await compare(work, path, live));
  const reason = live ? 'The file differs from what the notebook’s model now predicts.' : undefined;
  return settled ?? (await compare(work, path, await work.replayed(reason)))!;
}
