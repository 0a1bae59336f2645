import { literal } from '../../python';
import { column, lines, wrapped } from '../code';
import { dateSources } from '../inputs';
import { METRICS, metricsFor, type MetricId } from '../metrics';
import type { Plan } from '../plan';
import { MANY_ROWS } from './models-source';
import { saveModelSource } from './scoring';

/** A metric of one model's predictions. `prefix` is `y` for the chosen model, or `dummy`. */
function metricCall(id: MetricId, prefix: string, weights = false): string {
  const metric = METRICS[id];
  const args = [
    weights ? 'truth' : 'y_test',
    `${prefix}_${metric.ranks ? 'score' : 'pred'}`,
    metric.arguments,
    weights && 'sample_weight=weights'
  ];
  return `${id === 'r2_log' ? '' : 'metrics.'}${metric.function}(${args.filter(Boolean).join(', ')})`;
}

function reportedMetrics({ target }: Plan): MetricId[] {
  const others = metricsFor(target.task).filter(id => id !== target.metric && id !== 'r2_log');
  return [target.metric, ...others];
}

export function testSource(plan: Plan): string {
  const isBinary = plan.target.task === 'binary';
  const outputs = (prefix: string): string =>
    `${prefix}_pred${isBinary ? `, ${prefix}_score` : ''}`;
  const predict = (prefix: string, model: string): string =>
    `${outputs(prefix)} = ${model}.predict(X_test)${isBinary ? `, ${model}.predict_proba(X_test)[:, 1]` : ''}`;
  return lines(
    'def evaluate(' + outputs('y') + '):',
    '    return {',
    reportedMetrics(plan).map(id => `        ${literal(id)}: ${metricCall(id, 'y')},`),
    '    }',
    '',
    '',
    'model = models[recommended].fit(X_train, y_train)',
    'baseline = models["dummy"].fit(X_train, y_train)',
    predict('y', 'model'),
    predict('dummy', 'baseline'),
    `scores = pd.DataFrame({"model": evaluate(${outputs('y')}), "dummy": evaluate(${outputs('dummy')})})`,
    'print(scores.to_string(float_format="{:.6f}".format))'
  );
}

/** Rows that rise and fall together count as one piece of evidence. */
function unitsSource({ split }: Plan): string {
  if (split.kind === 'group') {
    return 'units = pd.factorize(groups[test.index])[0]  # rows of one entity count as one';
  }
  if (split.kind !== 'time') return 'units = np.arange(len(test))';
  return lines(
    '# Errors close in time are alike, so the test period is weighed in stretches.',
    `moments = ${column('test', split.time!)}.nunique()`,
    'stretches = max(round(moments**0.5), 15)',
    'units = np.arange(len(test)) * stretches // len(test)'
  );
}

export function intervalSource(plan: Plan): string {
  const { metric } = plan.target;
  const draws = plan.table.rows > MANY_ROWS ? 200 : 400;
  const gain = METRICS[metric].kind === 'error' ? 'dummy - model' : 'model - dummy';
  const isProportion = metric === 'accuracy' && plan.split.kind === 'stratified';
  return lines(
    'from scipy import stats',
    '',
    unitsSource(plan),
    'rng = np.random.default_rng(0)',
    'truth, draws = y_test.to_numpy(), []',
    `for _ in range(${draws}):`,
    '    # Random weights in place of resampled rows: a bootstrap that never loses a class.',
    '    weights = rng.exponential(size=units.max() + 1)[units]',
    '    draws.append({',
    `        "model": ${metricCall(metric, 'y', true)},`,
    `        "dummy": ${metric === 'roc_auc' ? '0.5' : metricCall(metric, 'dummy', true)},`,
    '    })',
    '',
    '# A bootstrap of few units is too narrow, so the usual 2.5% tails are moved out to match.',
    'n = len(np.unique(units))',
    'tail = stats.norm.sf(stats.t.isf(0.025, n - 1) * np.sqrt((n + 1) / (n - 1)))',
    `interval = pd.DataFrame(draws).eval("gain = ${gain}").quantile([tail, 1 - tail])`,
    'interval.index = ["low", "high"]',
    isProportion && [
      '# Unlike a bootstrap, this leaves room for errors even if the test rows showed none.',
      'right = int((y_pred == y_test).sum())',
      'interval["model"] = stats.binomtest(right, len(y_test)).proportion_ci(method="wilson")'
    ],
    'print("95% interval", interval.to_string(float_format="{:.6f}".format), sep="\\n")'
  );
}

/** Defines `practice`: the test result in terms that someone could act on. */
export function practiceSource({ target }: Plan): string {
  const show = 'print(practice.to_string(float_format="{:.6f}".format))';
  if (target.task === 'regression') {
    return lines(
      'misses = (y_test - y_pred).abs()',
      'practice = pd.Series({',
      '    "median miss": misses.median(),',
      '    "nine in ten are within": misses.quantile(0.9),',
      '    "average of predicted minus true": (y_pred - y_test).mean(),',
      '})',
      show
    );
  }
  if (target.task === 'multiclass') {
    return lines(
      'practice = (y_test == y_pred).groupby(y_test).agg(right="sum", rows="size")',
      'print(practice.to_string())'
    );
  }
  return lines(
    'likeliest = y_test.iloc[np.argsort(-y_score, kind="stable")[: len(y_test) // 5]]',
    'practice = pd.Series({',
    '    "real cases": y_test.sum(),',
    '    "cases found": y_pred[y_test == 1].sum(),',
    '    "false alarms": y_pred[y_test == 0].sum(),',
    '    "share of cases among all rows": y_test.mean(),',
    '    "share of cases in the likeliest fifth": likeliest.mean(),',
    '})',
    show
  );
}

export function saveSource(plan: Plan): string {
  const { target, split, inputs } = plan;
  const dates = dateSources(inputs);
  return lines(
    'import json',
    '',
    'import joblib',
    '',
    saveModelSource(plan),
    '',
    target.labels
      ? [
          'predictions = pd.DataFrame({',
          '    "y_true": test[target],',
          '    "y_pred": np.where(y_pred == 1, positive, negative),',
          '    "y_score": y_score,',
          '})'
        ]
      : 'predictions = pd.DataFrame({"y_true": y_test, "y_pred": y_pred})',
    'predictions.sort_index().to_csv(RUN_DIR / "predictions.csv", index_label="row")',
    '',
    'results = {',
    '    "target": target,',
    target.labels && '    "positive": positive,',
    `    "task": "${target.task === 'regression' ? 'regression' : 'classification'}",`,
    `    "split": "${split.kind}",`,
    dates.length > 0
      ? wrapped('    "features": ', [...inputs.numeric, ...inputs.categorical, ...dates], ',')
      : '    "features": numeric + categorical,',
    '    "excluded": excluded,',
    '    "recommended": recommended,',
    `    "metric": "${target.metric}",`,
    '    "test": scores["model"].to_dict(),',
    '    "dummy": scores["dummy"].to_dict(),',
    '    "interval": interval["model"].tolist(),',
    '    "gain": interval["gain"].tolist(),',
    '    "cv": cv_scores.to_dict("index"),',
    '}',
    '(RUN_DIR / "baseline_metrics.json").write_text(json.dumps(results, indent=2))',
    'predictions.head()'
  );
}
