import fc from 'fast-check';
import type { Framing } from '../../src/trace/events';
import { choicesOf, correction } from '../../src/ui/framing/correction';

const framing: Framing = {
  target: 'churn',
  task: 'classification',
  metric: 'roc_auc',
  split: 'time',
  time: 'day',
  group: null,
  excluded: [
    { column: 'id', reason: 'An id', leak: false },
    { column: 'refund', reason: 'Gives it away', leak: true }
  ],
  doubtful: [{ column: 'calls', reason: 'May come later' }],
  columns: ['id', 'day', 'refund', 'calls', 'price', 'churn'],
  metrics: ['roc_auc', 'accuracy']
};
const correct = (changes: object, earlier = {}) =>
  correction(framing, earlier, { ...choicesOf(framing), ...changes });

it.each([
  [{}, {}],
  [{ metric: 'accuracy' }, { metric: 'accuracy' }],
  [{ target: 'price', metric: 'accuracy' }, { target: 'price' }],
  [
    { time: null, group: 'id' },
    { time: null, group: 'id' }
  ],
  [{ unknown: ['refund', 'calls'] }, { exclude: ['calls'], keep: [] }],
  [{ unknown: [] }, { exclude: [], keep: ['refund'] }]
])('turns the changes %j into the hints %j', (changes, hints) => {
  expect(correct(changes)).toEqual(hints);
});

it('no longer excludes a column that becomes the target', () => {
  expect(correct({ target: 'refund' }, { exclude: ['refund'] })).toMatchObject({ exclude: [] });
});

it('never both keeps and excludes a column', () => {
  const columns = fc.subarray(framing.columns.slice(0, -1));
  fc.assert(
    fc.property(columns, columns, columns, (unknown, exclude, kept) => {
      const earlier = { exclude, keep: kept.filter(column => !exclude.includes(column)) };
      const hints = { ...earlier, ...correct({ unknown }, earlier) };
      expect(hints.keep.filter(column => hints.exclude.includes(column))).toEqual([]);
      expect(hints.exclude).toEqual(expect.arrayContaining(unknown.filter(c => c !== 'refund')));
    }),
    { seed: 1 }
  );
});
