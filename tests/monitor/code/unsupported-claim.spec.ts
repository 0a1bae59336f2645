import { unsupportedClaim } from '../../../src/monitor/rules/code/unsupported-claim';
import { warningsOf } from '../../support/rules';
import { asRun, cases, saved } from './notebook';

const OUTPUTS = [
  'print(df.shape, df.charge.mean()) => (7043, 21) 64.7617',
  'df.left.value_counts() => no 5174\nyes 1869',
  'print(model.score(X, y), dummy.score(X, y)) => accuracy 0.8127 baseline 0.7346'
];
const says = (text: string) => saved(...OUTPUTS, `md: ${text}`);

cases(
  unsupportedClaim,
  {
    ...Object.fromEntries(
      [
        'The accuracy is 0.93.',
        'We reach **93%** accuracy.',
        'Accuracy on the test set was about 0.93.',
        'AUC: `0.912`',
        'We can see that the F1 score is 0.55.',
        'Accuracy is 0.81 and recall is 0.64.',
        'The model is off by $31,870 on average.',
        'Of 7,043 customers, 1,312 of them left.',
        'The data has 7,143 rows.',
        'The mean charge is $71.35.',
        '31.4% of the customers left.'
      ].map(text => [text, [says(text), text]])
    ),
    'a table': [says('| Model | Accuracy |\n|---|---|\n| Tree | 0.93 |'), 'Tree'],
    'a summary at the top': [saved('md: Our accuracy is 0.93.', ...OUTPUTS), '0.93'],
    'a number that only the code has': [
      saved('split(X, size=0.93)', ...OUTPUTS, 'md: Accuracy is 0.93.'),
      '0.93'
    ],
    'a number that only a row of data has': [
      saved('df.head() => 0 0.93', ...OUTPUTS, 'md: Accuracy is 0.93.'),
      '0.93'
    ],
    'a sum of other scores': [
      saved('model.score(X, y) => accuracy 0.81 gap 0.12', 'md: Accuracy is 0.93.'),
      '0.93'
    ],
    'many texts about another run': [
      saved(...OUTPUTS, ...[1, 2, 3, 4].map(last => `md: Accuracy is 0.93${last}.`)),
      '0.931'
    ],
    'a printed score after a labelled plot': [
      saved('sns.heatmap(df.corr(), annot=True) => PLOT', ...OUTPUTS, 'md: Accuracy is 0.93.'),
      '0.93'
    ],
    'a figure that is repeated': [
      saved(...OUTPUTS, 'md: Accuracy is 0.93.', 'md: So, 93% accuracy.'),
      '0.93'
    ]
  },
  {
    'a text about a cell that failed': saved(
      ...OUTPUTS,
      'recall(y, guess) => ! NameError: guess',
      'md: Recall is 0.64.'
    ),
    ...Object.fromEntries(
      [
        'The old scale was off by 12.5 grams.',
        'The authors of the data set got an AUC of 0.912.',
        'The accuracy is 0.81.',
        'We reach 81.3% accuracy.',
        'Accuracy is 81.2%.',
        'Accuracy is about 80%.',
        'The error rate is 18.7%.',
        'The data has 7,043 rows, or about 7,000 rows.',
        '26.5% of the customers left.',
        'Accuracy is 7.8% higher than the baseline.',
        'The data is from 2019-03-14 to March 15, 2021.',
        '1. Accuracy\n2. Recall',
        '### 3.25 Accuracy',
        'If accuracy is 0.99, suspect a leak.',
        'We want an AUC of 0.95.',
        'Good taggers can reach 97% accuracy.',
        'The paper reports an accuracy of 0.97.',
        'Accuracy is above 0.75.',
        'The firm has 12,345 staff.',
        '```\naccuracy = 0.93\n```',
        'With $accuracy = 0.93$ in the formula.',
        'Precision at a threshold of 0.35 matters.'
      ].map(text => [text, says(text)])
    ),
    'no outputs': 'model.score(X, y)\n# %% [markdown]\n# The accuracy is 0.93.',
    'outputs that were cleared': saved(
      ...OUTPUTS,
      '[] other.score(X, y)',
      'md: The accuracy is 0.93.'
    ),
    'a description of the data': saved('md: The full set has 284,807 rows.', ...OUTPUTS),
    'a reading from a plot': saved(
      ...OUTPUTS,
      'plt.plot(scores) => PLOT',
      'md: Accuracy is 0.85 at its peak, and the median is 42.5.'
    ),
    'a score written on a plot': saved(
      ...OUTPUTS,
      'RocCurveDisplay.from_estimator(m, X, y) => PLOT',
      'md: The AUC is 0.912.'
    ),
    'a confusion matrix': saved(
      'confusion_matrix(y, model.predict(X)) => [[90 10]\n [15 85]]',
      'md: Accuracy is 87.5% and precision is 89.5%.'
    ),
    'the mean of folds': saved(
      'cross_val_score(m, X, y) => [0.712 0.834 0.905]',
      'md: The accuracy is 0.817.'
    ),
    'a number that only just rounds up': saved(
      'model.score(X, y) => rmse 10.550435',
      'md: The RMSE is 10.6.'
    ),
    'the score of a match': says('The final score: 147.'),
    'a root': saved('mean_squared_error(y, p) => 28.07', 'md: The RMSE is 5.30.'),
    'a stage in progress': asRun(
      says('The accuracy is 0.93.'),
      { status: 'running' },
      { stage: { status: 'running' } }
    )
  }
);

describe('in a run', () => {
  const run = (changes = {}, more = {}) =>
    warningsOf(unsupportedClaim, asRun(saved(...OUTPUTS), changes, more));

  test('leads to the line of a report', async () => {
    const reports = {
      'final_report.md': '# Report\n\nAccuracy is 0.81.\nThey spend 412.50 a year.'
    };
    expect(await run({}, { reports })).toMatchObject([
      { file: 'nb.muse/final_report.md', line: 4, message: expect.stringContaining('412.50') }
    ]);
  });

  test('checks summaries and messages, and reports a figure once', async () => {
    const chat = [
      { seq: 5, from: 'agent', text: 'Accuracy is 93%.' },
      { seq: 6, from: 'agent', text: 'AUC is 0.99.' },
      { seq: 7, from: 'user', text: 'Recall is 0.11.' }
    ];
    const warnings = await run({ chat }, { stage: { summary: 'Accuracy is 0.93.' } });
    expect(warnings).toHaveLength(1);
    expect(warnings[0].evidence.map(({ text }) => text).join()).toMatch(/0\.93.*0\.99/);
  });

  test('takes what a cell calculated and wrote as an output', async () => {
    const reports = { 'r.md': 'They spend 412.50 a year.' };
    const files = new Map([['r.md', { cellId: 'cell-0' }]]);
    expect(await run({ files, reports: new Map(Object.entries(reports)) }, { reports })).toEqual(
      []
    );
  });
});

test('arithmetic explains few of the wrong scores', async () => {
  const wrong = Array.from({ length: 50 }, (_, at) => (50 + at) / 100).filter(
    score => score < 0.72 || score > 0.82
  );
  const caught = await Promise.all(
    wrong.map(score => warningsOf(unsupportedClaim, says(`Accuracy is ${score.toFixed(2)}.`)))
  );
  expect(caught.flat().length).toBeGreaterThan(wrong.length * 0.9);
});
