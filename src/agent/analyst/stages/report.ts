import type { Finding } from '../../../trace/events';
import type { StageId } from '../../../trace/stages';
import { escapeMarkdown } from '../../markdown';
import { lines } from '../code';
import { describeDoubts, describeExcluded, describeMetric } from '../framing';
import type { Plan } from '../plan';
import { shownBy, textsOf, type StageWriter } from '../stage';
import { bullets, count, quoteAll, section } from '../words';
import {
  beatsDummy,
  describeDrivers,
  describeInstability,
  headline,
  IMPORTANCE_FIGURE,
  inPractice,
  readResults,
  scoreTable,
  type Results
} from './results';
import { scoringStep } from './scoring';

const SMALL_TEST = 200;

export const writeReport: StageWriter = async (bench, plan) => {
  const looks = bench.state().testLooks;
  const cellId = await bench.step(
    'Show the headline result',
    lines(
      'low, high = interval["model"]',
      'score, guess = scores.loc[results["metric"]]',
      'print(f"{results[\'metric\']} of the {recommended} model on {len(test):,} test rows")',
      'print(f"{score:.4f} (95% interval {low:.4f} to {high:.4f}); the dummy has {guess:.4f}")',
      looks > 0 && `print("Earlier looks at the test rows, in previews and revisions: ${looks}")`
    )
  );
  await bench.step(...scoringStep(plan));
  const results = await readResults(bench);
  const earlier = (id: StageId): { summary: string; findings: readonly Finding[] } =>
    bench.state().stages.find(stage => stage.id === id)!;
  const [cleaning, eda] = [earlier('cleaning'), earlier('eda')];
  const practical = inPractice(plan, results);
  const drivers = describeDrivers(results);
  const instability = describeInstability(plan, results);
  const cautions = [
    ...describeDoubts(plan),
    ...plan.split.caveats,
    ...(looks > 0
      ? [
          `The test rows had already been consulted ${count(looks, 'time')}, in previews and earlier versions. If choices were made by those scores, this one is too good.`
        ]
      : []),
    ...(instability ? [instability] : [])
  ];
  const repeated = [practical[0], drivers, instability];
  const advice = nextStep(plan, results);
  return {
    summary: [headline(plan, results), plan.inputs.doubtful.length > 0 ? advice : '']
      .join(' ')
      .trim(),
    findings: [
      ...earlier('modeling').findings.filter(({ text }) => repeated.includes(text)),
      ...eda.findings.slice(0, 1),
      ...shownBy(cellId, plan.inputs.doubtful.length === 0 && advice)
    ],
    report: [
      section(
        'What that means',
        bullets([...practical, describeMetric(plan)]),
        scoreTable(results)
      ),
      section(
        'What to do next',
        escapeMarkdown(advice),
        beatsDummy(results)
          ? 'The model is saved. The notebook’s last step, “Score a new file”, applies it to new rows.'
          : ''
      ),
      section(
        'What the data shows',
        bullets([eda.summary, ...textsOf(eda.findings), ...(drivers ? [drivers] : [])]),
        drivers ? `![What the model relies on](${IMPORTANCE_FIGURE})` : ''
      ),
      section('Keep in mind', bullets([...cautions, ...limits(plan, results)])),
      section(
        'How it was done',
        bullets([
          cleaning.summary,
          ...textsOf(cleaning.findings),
          ...describeExcluded(plan, true),
          ...describeExcluded(plan, false),
          `The model was chosen by cross-validation on the training rows, and then scored on the test rows${looks > 0 ? '' : ' once'}.`
        ])
      )
    ]
  };
};

function nextStep({ target, inputs }: Plan, results: Results): string {
  if (!beatsDummy(results)) {
    return 'Do not base decisions on these predictions. More rows, or columns that bear on the outcome, are more likely to help than another model.';
  }
  if (inputs.doubtful.length > 0) {
    const names = quoteAll(inputs.doubtful.map(({ column }) => column));
    return `This holds only if you know ${names} when the prediction is made: check that first.`;
  }
  const score = results.scores.data[0]![0]!;
  const isWeak =
    target.metric === 'roc_auc' ? score < 0.65 : target.metric.startsWith('r2') && score < 0.3;
  return isWeak
    ? 'The gain is real but the model is weak: most of the outcome is left unexplained. Use it as a rough guide at most, and look for better inputs.'
    : 'Check that every input is known when the prediction is made, then try the model on new cases before relying on it.';
}

function limits({ split, target }: Plan, results: Results): string[] {
  return [
    results.testRows < SMALL_TEST &&
      'The test is small, so the score on other rows could differ a good deal.',
    split.kind === 'time' &&
      'The predictions are for the test period. They use no recent values of the target, and no forecast beyond the last date was made.',
    target.log &&
      'The model aims at the typical value, so a sum of its predictions will fall short of the real total.',
    'The links above do not show that one thing causes another. Inputs that overlap, or that change slowly over time, can matter more than the model’s ranking shows.',
    'The data cannot show when each column is filled in. One that is only known afterwards makes the score too good.'
  ].filter(text => text !== false);
}
