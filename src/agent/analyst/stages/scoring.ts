import { literal } from '../../python';
import { indented, learntSource, SCORING_TITLE, scoringSource } from '../../scoring';
import { lines, wrapped } from '../code';
import { dateSources } from '../inputs';
import { columnOf, type Plan } from '../plan';
import type { Step } from '../stage';
import { featureNames, featuresFunction } from './features';

/** Saves the tested model, and what the scoring cell has to know of its training rows. */
export function saveModelSource(plan: Plan): string {
  const { numeric, categorical, dateFeatures } = plan.inputs;
  const years = dateFeatures.filter(({ part }) => part === 'year').map(({ source }) => source);
  const ranges = [...numeric, ...years].map(name => columnOf(plan, name));
  return lines(
    'joblib.dump(model, RUN_DIR / "model.joblib")',
    learntSource('train', ranges, categorical)
  );
}

function predictSource(plan: Plan): string {
  const { labels } = plan.target;
  const { numeric, categorical } = featureNames(plan);
  const body = lines(
    wrapped('numeric = ', numeric),
    wrapped('categorical = ', categorical),
    '',
    featuresFunction(plan),
    '',
    'model, features = joblib.load(RUN_DIR / "model.joblib"), make_features(rows)',
    'return pd.DataFrame({',
    labels
      ? [
          `    "prediction": np.where(model.predict(features) == 1, ${labels.toReversed().map(literal).join(', ')}),`,
          '    "probability": model.predict_proba(features)[:, 1],'
        ]
      : '    "prediction": model.predict(features),',
    '})'
  );
  return lines(
    ['import joblib', 'import numpy as np', 'import pandas as pd', '', ''],
    'def predict_rows(rows):',
    indented(body)
  );
}

/** It needs nothing of the earlier cells but `RUN_DIR`, so new rows never call for new training. */
export function scoringStep(plan: Plan): Step {
  const { table, inputs, target } = plan;
  const needed = [...inputs.numeric, ...inputs.categorical, ...dateSources(inputs)];
  return [
    SCORING_TITLE,
    scoringSource({
      table,
      used: needed.map(name => columnOf(plan, name)),
      target: target.name,
      positive: target.labels ? `${target.labels[1]}` : undefined,
      predict: predictSource(plan)
    })
  ];
}
