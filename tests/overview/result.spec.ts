// The headline, its verdict and the comparison of models, from a run's state.
import * as React from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { comparisonOf, isEditedSince, overviewOf, verdictOf } from '../../src/run/overview';
import { scaleOf } from '../../src/run/overview/measure';
import { axisOf, ComparisonChart } from '../../src/ui/pictures/comparison-chart';
import { leadText, resultText } from '../../src/ui/pictures/words';
import { generator } from '../analyst/tables';

const fill = (text: string, ...values: unknown[]) =>
  text.replace(/%(\d)/g, (_, at) => String(values[at - 1]));
const trans = { __: fill } as any;

const FIT = { id: 'fit', type: 'code', source: 'fit()', tag: { stage: 'modeling', role: 'step' } };
const state = (metric: string, score: number, guess: number, more = {}, changes = {}): any => ({
  driver: 'builtin',
  stages: [{ id: 'modeling', status: 'done' }],
  files: new Map(),
  cells: new Map([['fit', FIT]]),
  metrics: {
    target: 'sales',
    metric,
    test: { [metric]: score },
    dummy: { [metric]: guess },
    ...more
  },
  ...changes
});
const headlineOf = (run: any, stale: string[] = []) => overviewOf(run, {}, stale).headline;

it.each([
  [
    state('r2', 0.69, -0.2, { gain: [0.1, 1] }),
    /^Better.* 69% of the variation in “sales”\. The guess explains none/
  ],
  [state('r2', -0.1, -0.5), /^Ahead.* R² is −0\.100, against −0\.500/],
  [state('r2', -0.3, 0), /^No better/],
  [
    state('mae', 12.34, 20, { interval: [11, 13] }),
    /^Better.* Off by 12\.3 on average, against 20 /
  ],
  [state('mae', 19, 20, { interval: [17, 21] }), /^Not clearly better/],
  [state('mae', 19, 20, { interval: [17, 21], gain: [0.5, 1.5] }), /^Better/],
  [state('rmse', 21, 20), /^No better/],
  [state('neg_mean_absolute_error', -12, -20), /^Ahead.* Off by 12 on average/],
  [
    state('roc_auc', 0.55, 0.5, { gain: [-0.01, 0.1] }),
    /^Not clearly.* 55% of the time, against 50%/
  ],
  [state('accuracy', 0.9996, 0.731), /Right in 99\.9% .* against 73%/],
  [state('accuracy', 0.734, 0.731), /Right in 73\.4% .* against 73\.1%/],
  [state('pinball', 3, 5), /^Result Pinball is 3, against 5/]
])('words a result (%#)', (run, words) => {
  const headline = headlineOf(run)!;
  expect(`${leadText(trans, headline)} ${resultText(trans, headline)}`).toMatch(words);
});

it('takes a name for a known measure only if nothing qualifies it', () => {
  const known = `r2 r2_log r2_score rmse mae neg_mean_absolute_error root_mean_squared_error accuracy_score
    balanced_accuracy roc_auc_score f1 average_precision_score log_loss matthews_corrcoef
    cohen_kappa_score explained_variance_score mean_absolute_percentage_error`;
  expect(known.split(/\s+/).filter(name => !scaleOf(name).measure)).toEqual([]);
  expect(['mae_log', 'top_3_accuracy'].map(scaleOf)).toEqual([
    { label: 'mae log' },
    { label: 'top 3 accuracy' }
  ]);
});

it('has no result once the modelling is to be done again, outdated or replaced', () => {
  const rewritten = new Map([['baseline_metrics.json', { stage: 'follow-up-1' }]]);
  const pending = [{ id: 'modeling', status: 'pending' }];
  expect(headlineOf(state('r2', 0.7, 0, {}, { stages: pending }))).toBeUndefined();
  expect(headlineOf(state('r2', 0.7, 0, {}, { files: rewritten }))).toBeUndefined();
  expect(headlineOf(state('r2', 0.7, 0), ['fit'])).toBeUndefined();
  expect(isEditedSince(state('r2', 0.7, 0), () => FIT as any)).toBe(false);
  expect(isEditedSince(state('r2', 0.7, 0), () => ({ source: 'other()' }) as any)).toBe(true);
});

it('does not stand by a result that the agent has since worked over', () => {
  const rewritten = new Map([['baseline_metrics.json', { stage: 'report' }]]);
  expect(headlineOf(state('r2', 0.7, 0, {}, { files: rewritten }))).toBeUndefined();
  const isEdited = (modeling: number, written: number) => {
    const stages = [
      { id: 'modeling', status: 'done', seq: modeling },
      { id: 'follow-up-1', status: 'done', seq: 50 }
    ];
    const cells = new Map([['fit', { ...FIT, seq: written }]]);
    return isEditedSince(state('r2', 0.7, 0, {}, { stages, cells }), () => FIT as any);
  };
  expect([isEdited(10, 20), isEdited(10, 60), isEdited(70, 80)]).toEqual([false, true, false]);
});

const scored = (value: number, more = {}) => ({ measure: 'r2', value, heldOut: true, ...more });
const PASS = {
  verdict: 'passed',
  claimed: '0.69',
  score: scored(0.6912),
  doubts: [],
  cellIds: ['fit']
};
const FAIL = { ...PASS, verdict: 'failed' };

it.each<[string, object[], string | undefined]>([
  ['the very score', [PASS], 'passed'],
  ['a pass in doubt', [PASS, { ...PASS, doubts: [{}] }], 'doubted'],
  ['a pass that is out of date', [{ ...PASS, stale: true }], undefined],
  ['another model that rounds alike', [{ ...PASS, score: scored(0.694) }], undefined],
  ['another measure', [{ ...PASS, score: scored(0.6912, { measure: 'mae' }) }], undefined],
  ['the training rows', [{ ...PASS, score: scored(0.6912, { heldOut: false }) }], undefined],
  ["another run's cells", [{ ...PASS, cellIds: ['other'] }], undefined],
  ['a pass of some other number', [{ ...PASS, score: undefined }], undefined],
  ['a pass of the guess alone', [{ ...PASS, claimed: '0.00', score: scored(0) }], undefined],
  ['a claim that does not come out', [PASS, { ...FAIL, score: scored(0.4) }], 'failed'],
  ["the user's own failed check", [PASS, { ...FAIL, score: undefined }], 'failed'],
  ['a wrong score for the guess', [PASS, { ...FAIL, claimed: '0.3', score: scored(0) }], 'failed'],
  ['a failure that is out of date', [PASS, { ...FAIL, stale: true }], 'passed']
])('takes its verdict from %s', (_, outcomes, standing) => {
  const checks = outcomes.map(one => ({ kind: 'verification', anchor: {}, outcomes: [one] }));
  expect(verdictOf(headlineOf(state('r2', 0.6912, 0))!, checks as any)?.standing).toBe(standing);
});

it('says what else a check of the whole report found', () => {
  const count = { verdict: 'failed', claimed: '800', doubts: [], cellIds: ['fit'] };
  const verdict = (...outcomes: object[]) =>
    verdictOf(headlineOf(state('r2', 0.6912, 0))!, [
      { kind: 'verification', status: 'done', outcomes } as any
    ]);
  expect(verdict(PASS, count)).toMatchObject({ standing: 'passed', otherFailures: 1 });
  expect(verdict(count)).toMatchObject({ standing: 'inconclusive', otherFailures: 1 });
  expect(verdict({ ...count, stale: true })).toBeUndefined();
});

it('keeps a failed claim in view after the score alone has passed again', () => {
  const count = { verdict: 'failed', claim: 'Rows', claimed: '800', doubts: [], cellIds: [] };
  const whole = { id: 'whole', kind: 'verification', status: 'done', outcomes: [PASS, count] };
  const alone = { id: 'alone', kind: 'verification', anchor: {}, outcomes: [PASS] };
  expect(verdictOf(headlineOf(state('r2', 0.6912, 0))!, [whole, alone] as any)).toEqual({
    standing: 'passed',
    exchangeId: 'whole',
    otherFailures: 1
  });
});

const compared = (metric: string, cv: object) =>
  comparisonOf(state(metric, 1, 1, { cv, recommended: 'linear' }));

it.each([
  ['r2', { dummy: -0.4, linear: -0.1, boosting: -0.2 }, [-0.1, -0.2, -0.4]],
  ['rmse', { dummy: 9, linear: 4, boosting: 5 }, [4, 5, 9]],
  ['rmse', { dummy: -9, linear: -4, boosting: { mean: -5, std: 1 } }, [4, 5, 9]],
  ['rmse', { dummy: -0.1, linear: 0.6 }, undefined],
  ['r2', { dummy: 0, linear: 0.5, boosting: 'failed' }, undefined],
  ['r2', { linear: 0.5 }, undefined]
])('ranks models by %s, or not at all (%#)', (metric, cv, means) => {
  expect(compared(metric, cv)?.models.map(({ mean }) => mean)).toEqual(means);
});

it('marks the chosen model and the guess in words and by shape', () => {
  const comparison = compared('mae', { dummy: 9, '<b>': 5, linear: { mean: 4, std: 0.5 } })!;
  const page = renderToStaticMarkup(React.createElement(ComparisonChart, { trans, comparison }));
  expect(page).toMatch(
    /Lower is better.*Linear model.*>chosen<.*± 0\.5.*<path.*&lt;b&gt;.*Constant guess/
  );
  expect(page.match(/<path/g)).toHaveLength(1);
  expect(page.match(/muse-Chart-guess/g)).toHaveLength(2);
});

it('keeps every spread on the axis, in order, whatever the signs and sizes', () => {
  const random = generator(8);
  for (let round = 0; round < 200; round++) {
    const size = 10 ** (random.int(12) - 6);
    const models = Array.from({ length: 2 + random.int(4) }, () => ({
      mean: size * random.normal(),
      spread: random.pick([0, size * random.uniform()])
    }));
    const ends = models.flatMap(({ mean, spread }) => [mean - spread, mean + spread]);
    const places = ends.sort((a, b) => a - b).map(axisOf(models as any));
    expect(places).toEqual(places.toSorted((a, b) => a - b));
    expect([places[0], places.at(-1)]).toEqual([4, expect.closeTo(96)]);
  }
});
