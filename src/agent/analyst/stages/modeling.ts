import { describeMetric } from '../framing';
import { formatScore, METRICS } from '../metrics';
import type { ModelId, Plan } from '../plan';
import { readVariable } from '../profile';
import { shownBy, textsOf, type StageWriter, type Step } from '../stage';
import { bullets, joinWords, section, table } from '../words';
import { comparisonSource, importanceSource, modelsSource } from './models-source';
import {
  describeDrivers,
  describeInstability,
  headline,
  IMPORTANCE_FIGURE,
  inPractice,
  MODEL_NAMES,
  readResults,
  scoreTable
} from './results';
import { intervalSource, practiceSource, saveSource, testSource } from './test-source';

export const writeModeling: StageWriter = async (bench, plan) => {
  const { metric } = plan.target;
  await bench.step(...modelsStep(plan));
  const compared = await bench.step(...comparisonStep(plan));
  const explained =
    (await readVariable<ModelId>(bench, 'recommended')) === 'dummy'
      ? compared
      : await bench.step(
          'Find the inputs that the best model relies on',
          importanceSource(plan, IMPORTANCE_FIGURE)
        );
  await bench.step(...testStep(plan));
  await bench.step('Measure how much the score depends on luck', intervalSource(plan));
  const applied = await bench.step('Put the result in practical terms', practiceSource(plan));
  await bench.step('Save the model, predictions and scores', saveSource(plan));

  const results = await readResults(bench);
  const trials = results.cv.data.map((row, at) => [
    MODEL_NAMES[results.cv.index[at] as ModelId],
    ...row.map(value => formatScore(metric, value))
  ]);
  const { label } = METRICS[metric];
  const comparison = `In cross-validation, ${label} was ${joinWords(
    trials.toReversed().map(([name, mean]) => `${mean} for the ${name}`)
  )}.`;
  const practical = shownBy(applied, ...inPractice(plan, results));
  const instability = describeInstability(plan, results);
  const drivers = describeDrivers(results);
  return {
    summary: headline(plan, results),
    findings: [
      ...practical,
      ...shownBy(explained, drivers),
      ...shownBy(compared, comparison, instability)
    ],
    report: [
      section(
        'Choosing the model',
        bullets([
          describeMetric(plan),
          'Each model was trained on part of the training rows and scored on the rest, several times over.'
        ]),
        table(['Model', `Mean ${label}`, 'Standard deviation between folds'], trials),
        bullets(instability ? [instability] : [])
      ),
      section('On the test rows', scoreTable(results), bullets(textsOf(practical))),
      drivers
        ? section(
            'What the model relies on',
            bullets([drivers]),
            `![What the model relies on](${IMPORTANCE_FIGURE})`
          )
        : ''
    ]
  };
};

export function modelsStep(plan: Plan): Step {
  return [
    'Define the models to compare',
    modelsSource(plan),
    'The dummy gives every row the same answer. A model is only useful if it beats that.'
  ];
}

export function comparisonStep(plan: Plan): Step {
  return [
    'Compare the models by cross-validation',
    comparisonSource(plan),
    'The choice is made on the training rows alone, in folds that are split as the test rows were.'
  ];
}

export function testStep(plan: Plan): Step {
  return ['Score the best model on the test rows, once', testSource(plan)];
}
