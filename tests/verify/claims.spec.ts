import fs from 'node:fs';
import fc from 'fast-check';
import { figures } from '../../src/summary/numbers';
import { agrees, type Claim, isNear, likeClaim, SOLVER_NOISE } from '../../src/verify/claims/claim';
import { namesDummy } from '../../src/verify/claims/models';
import { readMetrics, readOutputs } from '../../src/verify/claims/outputs';
import { readProse } from '../../src/verify/claims/prose';
import { statementOf } from '../../src/verify/claims/statements';
import { unreadIn } from '../../src/verify/claims/unread';
import { uncheckableIn } from '../../src/verify/proofread';

/** "0.7 r2 test dummy": each understood number with what it is said to be. */
const told = (claims: readonly Claim[]) =>
  claims
    .filter(({ kind }) => kind !== 'number')
    .map(({ figure, kind, measure, rows, model, end, spread, qualified }) =>
      [
        figure.text,
        kind === 'interval' ? ['low', 'high'][end!] : kind === 'rows' ? 'rows' : measure,
        rows,
        namesDummy(model) && 'dummy',
        spread && 'spread',
        qualified && 'unsure'
      ]
        .filter(Boolean)
        .join(' ')
    );
const printed = (text: string) =>
  readOutputs([{ output_type: 'stream', name: 'stdout', text }]).claims;

const HEADLINE =
  'The linear model predicts the value of “test 2 range” better than a constant guess: its R² is 0.712 (95% interval 0.507 to 0.816) on 1,409 test rows, against -0.866 for the guess.';

// prettier-ignore
test.each([
  [HEADLINE, ['0.712 r2 test', '0.507 low test', '0.816 high test', '1,409 rows test', '-0.866 r2 test dummy']],
  ['No model beats a constant guess. The guess’s RMSE is 20,717 on 2,000 test rows.', ['20,717 rmse test dummy', '2,000 rows test']],
  ['The output says: 0.853 test AUC.', ['0.853 roc_auc test']],
  ['Its AUC is 1.00 on unseen rows, against 0.50 for a naive guess.', ['1.00 roc_auc test', '0.50 roc_auc test dummy']],
  ['It reaches 0.85 AUC against 0.50 for the dummy.', ['0.85 roc_auc', '0.50 roc_auc dummy']],
  ['On held-out data the model reaches an **AUC of 0.85** (95% CI 0.83–0.87), compared with 0.50 for a naive guess.', ['0.85 roc_auc test', '0.83 low test', '0.87 high test', '0.50 roc_auc test dummy']],
  ['The model beats the baseline with an accuracy of 80.5%, so it should be useful.', ['80.5% accuracy']],
  ['Its accuracy is 81%, better than the dummy (73%).', ['81% accuracy', '73% accuracy dummy']],
  ['Compared with the naive guess, the model has an R² of 0.7.', ['0.7 r2']],
  ['R² (the share of variation explained) is 0.69, and RMSE is $1,006.', ['0.69 r2', '1,006 rmse']],
  ['Predictions are off by about 6.8 minutes on average, against 19.6 for the naive guess.', ['6.8 mae test', '19.6 mae test dummy']],
  ['Accuracy is 0.99 on the training rows and 0.81 on the test rows.', ['0.99 accuracy train', '0.81 accuracy test']],
  ['Accuracy on the 225 test rows is 77.8%.', ['225 rows test', '77.8% accuracy test']],
  ['After training, the accuracy is 0.81.', ['0.81 accuracy']],
  ['The model chosen by cross-validation has a test AUC of 0.85.', ['0.85 roc_auc test']],
  ['Cross-validated AUC was 0.84 ± 0.01.', ['0.84 roc_auc folds', '0.01 roc_auc folds spread']],
  ['In cross-validation, ROC AUC was 0.834 for the boosted-tree model and 0.500 for the constant guess.', ['0.834 roc_auc folds', '0.500 roc_auc folds dummy']],
  ['The AUC is 0.85, and the model catches 56% of churners.', ['0.85 roc_auc']],
  ['The AUC is 0.85 (0.5 is chance, 1 is perfect).', ['0.85 roc_auc']],
  ['It was trained on 5,634 customers and tested on 1,409 customers.', ['5,634 rows train', '1,409 rows test']],
  ['AUC is 0.85 on 1,409 customers that it had never seen.', ['0.85 roc_auc test', '1,409 rows test']],
  ['It was tested on 300 customers who left.', []],
  ['R² of the 90-day forecast is 0.3.', ['0.3 r2']],
  ['Accuracy is misleading since the churn rate is 26.5%.', []],
  ['An R² of 0.9 would be better. R² rose by 0.05 in 2024.', []],
  ['The adjusted R² is 0.65. Accuracy for new customers is 61%.', ['0.65 r2 unsure', '61% accuracy unsure']],
  ['The mean squared error\nis 1.2e-3, and R² is −0.4.', ['1.2e-3 mse', '−0.4 r2']],
  ['## Baseline results\n\nR² is 0.7.\n\n```\nR² is 0.1\n```', ['0.7 r2']],
  ['| Measure | Chosen model | Constant guess |\n| --- | --- | --- |\n| macro F1 | 0.98 | 0.20 |', ['0.98 f1_macro', '0.20 f1_macro dummy']],
  ['| Model | Mean R² | Standard deviation between folds |\n|-|-|-|\n| linear model | \\-1.4 | 1.3 |', ['-1.4 r2 folds', '1.3 r2 folds spread']]
])('reads %s', (text, expected) => expect(told(readProse(text).claims)).toEqual(expected));

// prettier-ignore
test.each([
  ['Train R2: 0.9 Test R2: 0.7', ['0.9 r2 train', '0.7 r2 test']],
  ['R2 train 0.9, test 0.7', ['0.9 r2 train', '0.7 r2 test']],
  ['F1 at 0.3: 0.62', ['0.62 f1']],
  ['r2 of the model on 147 test rows', ['147 rows test']],
  ['Accuracy over 5 folds', []],
  ['R2 0.71 (95% interval 0.51 to 0.82)', ['0.71 r2', '0.51 low', '0.82 high']],
  ['accuracy 0.81 with alpha 0.5', ['0.81 accuracy']],
  ['Test set:\nRMSE  3.2\nWall time: 3.1 s', ['3.2 rmse test']],
  ['Training the model...\nR2: 0.7', ['0.7 r2']],
  ['            model    dummy\nroc_auc  0.851699 0.500000', ['0.851699 roc_auc', '0.500000 roc_auc dummy']],
  ['          precision    recall\n\n       1       0.78      0.74\naccuracy                 0.75', ['0.78 precision', '0.74 recall', '0.75 accuracy']]
])('reads the output %j', (text, expected) => expect(told(printed(text))).toEqual(expected));

// prettier-ignore
test.each([
  ['The lower bound of the AUC is 0.85.', 'bound'], ['R² is not 0.7.', 'not'],
  ['The R² in the north is 0.7.', 'in the north'], ['The weighted F1 is 0.7.', 'weighted'],
  ['For comparison, the dummy has an R² of 0.0.', undefined], ['R² is 0.7 for the test period.', undefined],
  ['For the chosen model, R² improved to 0.7.', undefined], [HEADLINE, undefined]
])('%s is made another figure by %j', (text, words) => expect(readProse(text).claims[0].narrowed).toBe(words));

test('reads saved metrics by their keys', () => {
  const saved = {
    metric: 'r2',
    test: { r2: 0.7 },
    dummy: { r2: -0.1 },
    interval: [0.6, 0.8],
    cv: { a: { mean: 0.65 } }
  };
  expect(told(readMetrics(JSON.stringify(saved)).claims)).toEqual([
    '0.7 r2 test',
    '-0.1 r2 test dummy',
    '0.6 low test',
    '0.8 high test',
    '0.65 r2 folds'
  ]);
});

// prettier-ignore
test.each([
  ['The average monthly charge is $64.76.', { statistic: 'mean', column: 'monthly charge', complete: true }],
  ['The mean age is 41.7 among those who left.', { statistic: 'mean', complete: false }],
  ['The data has 7,043 rows.', { statistic: 'rows', complete: true }],
  ['The data covers 7,043 customers.', { statistic: 'distinct', column: 'customer' }],
  ['Of the 7,043 customers, many left.', { statistic: 'distinct', column: 'customer' }],
  ['We removed 11 rows.', { statistic: 'rows', complete: false }],
  ['“Churn” is “Yes” in 42.6% of rows where “Plan” is “A”.', { statistic: 'share', value: 'Yes', where: { column: 'Plan', value: '“A”' } }]
])('understands %s', (text, expected) => expect(statementOf(readProse(text).claims[0])).toMatchObject(expected));

// prettier-ignore
test.each([
  ['It explains 95% of the variation.', ['95%']],
  ['The model will be 99% accurate, and gets 98 of 100 right.', ['99%', '98', '100']],
  ['R² is above 0.95, as reported. Its specificity is 0.99.', ['0.95', '0.99']],
  ['The model finds 90% of the churners.', ['90%']],
  ['```\nR2 = 0.99\n```', ['0.99']],
  ['| Measure | Model |\n|-|-|\n| R² | 0.7 |\n| hit rate | 0.9 |', ['0.9']],
  ['The AUC is 0.85 (0.5 is chance, 1 is perfect) in 5-fold cross-validation.', []],
  ['The model scores spend in the next 90 days from 9 September 2011, on a 1 to 5 scale.', []],
  ['The model scores a 12-point gain, and may be right for 3 days.', ['12', '3']],
  ['The model is wrong by a 0.7-star margin, with a 3-day average miss.', ['0.7', '3']],
  ['The test rows were scored in 1 earlier attempt.', []],
  ['The model has 12 inputs, and was scored on rows from 2024-03-01. “error 5” is empty in 11 rows.', []]
])('does not lose the headline numbers of %j', (text, expected) => {
  const unread = unreadIn(readProse(`# Report\n\n${HEADLINE}\n\n${text}`));
  expect(unread.map(({ figure }) => figure.text)).toEqual(expected);
});

test.each(['The data has 1,869 customers who left.', 'We can keep 400 customers.'])(
  '%s is no count of all',
  text => expect(statementOf(unreadIn(readProse(text))[0])).toBeUndefined()
);

describe('before a run ends', () => {
  const state: any = {
    framing: { columns: ['customerID', 'Churn'] },
    metrics: { test: { r2_log: 0.312, mae: 41.2 }, dummy: { r2_log: -0.07 } }
  };
  const skill = fs.readFileSync('skills/ds-pipeline/SKILL.md', 'utf8');
  const GOOD =
    'The data covers 7,043 customers. R² on a log scale is 0.31, against -0.07 for the guess.';

  test('the forms that the skill recommends can be read', () => {
    const forms = [...skill.matchAll(/^- "(.*\.)"$/gm)].map(([, form]) => form);
    expect(forms.length).toBeGreaterThan(2);
    expect(uncheckableIn(forms.join(' '), state)).toEqual([]);
    expect(uncheckableIn(GOOD, state)).toEqual([]);
    const later = 'The last cell scores a new file, which needs 120 days of readings.';
    expect(uncheckableIn(`${GOOD}\n\n${later}`, state)).toEqual([]);
  });

  // prettier-ignore
  test.each([
    ['We looked at 12 shops.', /^12 in "We looked at 12 shops.": the words do not/],
    ['The model is 40% better than the guess.', /^40% in .*the words do not/],
    ['The average error is 14.2.', /^14.2 in .*has 41.2/],
    ['R² on a log scale is 0.2 for a naive rule.', /constant guess.*has -0.07/],
    ['Among new customers, R² is 0.1.', /not the plain score/]
  ])('%s is found', (text, reason) =>
    expect(uncheckableIn(`${GOOD} ${text}`, state)).toEqual([expect.stringMatching(reason)]));
});

test.each(['', '?', '.', '\n\nIs it worth it?'])(
  'every number of a report’s opening is a headline number, after a title%j',
  end => {
    const report =
      '# Save $2 million' + end + '\n\nWe can keep 400 customers.\n\nThe mean age is 41.';
    expect(unreadIn(readProse(report)).map(({ figure }) => figure.text)).toEqual([
      '2 million',
      '400'
    ]);
  }
);

const claimOf = (text: string, more = {}) =>
  ({
    kind: 'score',
    model: '',
    around: '#',
    line: 0,
    offset: 0,
    figure: figures(text)[0],
    ...more
  }) as Claim;

// prettier-ignore
test.each([
  ['0.69', 0.6949, true], ['0.69', 0.6951, false], ['0.69', -0.69, false], ['−0.69', -0.69, true],
  ['69%', 0.694, true], ['69.0%', 0.694, false], ['1,006', 1005.6, true], ['1.2e-3', 0.00124, true],
  ['1.2e-3', 0.00126, false], ['0.000', -0.0004, true], ['48,000', 48210, true]
])('%s against %d is %s', (text, value, expected) => expect(agrees(claimOf(text), value)).toBe(expected));

test('the noise of training again is told from an edit', () => {
  expect(isNear(claimOf('0.000501344', { measure: 'r2' }), 0.00050099, SOLVER_NOISE)).toBe(true);
  expect(isNear(claimOf('10.65031', { measure: 'mae' }), 10.65066, SOLVER_NOISE)).toBe(true);
  expect(isNear(claimOf('0.0120', { measure: 'mae' }), 0.0124, SOLVER_NOISE)).toBe(false);
  expect(isNear(claimOf('85.6%', { measure: 'accuracy' }), 0.852, SOLVER_NOISE)).toBe(false);
});

// prettier-ignore
test.each([
  ['r2', '1', 0.69, false], ['r2', '1', 0.999, true], ['r2', '0', 0.4, false], ['r2', '68.7', 0.687, true],
  ['r2', '-1.4', -1.4, true], ['accuracy', '100', 0.96, false], ['mape', '12.3', 0.123, true],
  ['mape', '1.23', 1.23, true], ['mae', '1', 0.69, true], ['mae', '69', 0.69, false]
])('a %s of %s against %d is %s', (measure, text, value, expected) =>
  expect(agrees(claimOf(text, { measure }), value)).toBe(expected));

test('a count is not rounded', () => {
  expect(agrees(claimOf('150', { kind: 'rows' }), 147)).toBe(false);
  expect(agrees(claimOf('150', { kind: 'rows', rough: true }), 147)).toBe(true);
});

test('a value agrees with its own rounding, and not with the next one', () => {
  const values = fc.double({ min: -99, max: 99, noNaN: true });
  fc.assert(
    fc.property(values, fc.integer({ min: 1, max: 4 }), (value, digits) => {
      const claim = claimOf(value.toFixed(digits));
      expect(agrees(claim, value)).toBe(true);
      expect(agrees(claim, value + 1.3 * 10 ** -digits)).toBe(false);
      expect(agrees(claimOf(likeClaim(claim, value)), value)).toBe(true);
    }),
    { seed: 4 }
  );
});

test('what a number is said to be never depends on its value', () => {
  const { claims } = readProse(HEADLINE);
  const meaning = (text: string) =>
    told(readProse(text).claims).map(one => one.replace(/^\S+/, ''));
  const numbers = fc.oneof(
    fc.integer({ min: 0, max: 3000 }).map(String),
    fc.double({ min: -2000, max: 2000, noNaN: true }).map(value => value.toFixed(3)),
    fc.constantFrom('95%', '1999', '1,000,000', '1e-3')
  );
  fc.assert(
    fc.property(fc.constantFrom(...claims), numbers, ({ around }, number) => {
      expect(meaning(around.replace('#', number))).toEqual(meaning(HEADLINE));
    }),
    { seed: 4 }
  );
});
