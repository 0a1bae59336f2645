import { staleResult } from '../../../src/monitor/rules/code/stale-result';
import { warningsOf } from '../../support/rules';
import { asRun, cases, LOAD, saved } from './notebook';

function edited(source: string) {
  const run = asRun(saved(LOAD, 'df.mean() => 3', 'df.max() => 4'));
  return { ...run, cells: run.cells.with(0, { ...run.cells[0], source }) };
}

function twoKernels() {
  const run = asRun(saved(`[9] ${LOAD}`, '[3] df.mean() => 3'));
  Object.assign(run.runs![0].state.executions.get('cell-0')!, { incarnation: 'b' });
  return run;
}

cases(
  staleResult,
  {
    'a loading cell that was run again': [
      saved(
        `[9] ${LOAD}`,
        '[2] df = df.dropna()',
        'df.mean() => 3',
        'df.max() => 4',
        'df.hist() => PLOT'
      ),
      'mean'
    ],
    'two cells that were run again': [
      saved(`[9] ${LOAD}`, '[10] X = df.dropna()', '[3] df.mean() => 3', 'X.max() => 4'),
      'mean'
    ],
    'a setting': [
      saved('[5] DEPTH = 3', '[2] model = Tree(DEPTH)', 'model.score(X, y) => 0.8'),
      'score'
    ],
    'a model that was fitted again': [
      saved('model = Tree()', '[7] model.fit(X, y)', '[3] model.score(X, y) => 0.8'),
      'score'
    ],
    'a column': [saved(LOAD, "[7] df['a'] = 1", "[3] df['a'].sum() => 9"), 'sum'],
    'a setting that a function reads': [
      saved('[7] RATE = 3', '[2] def cost(x):\n    return x * RATE', 'cost(2) => 6'),
      'cost(2)'
    ],
    'an edit after a run': [edited("df = pd.read_csv('other.csv')"), 'other']
  },
  {
    'a run from the top': saved(LOAD, 'df.mean() => 3'),
    'results that were run again too': saved(`[9] ${LOAD}`, 'df.mean() => 3'),
    'an import': saved('[9] import pandas as pd', `[2] ${LOAD}`, 'df.mean() => 3'),
    'a display': saved(
      LOAD,
      '[9] fig, ax = plt.subplots()\ndf.plot(ax=ax) => PLOT',
      '[3] fig, ax = plt.subplots()\ndf.hist(ax=ax) => PLOT'
    ),
    'a loop variable': saved(LOAD, '[9] for c in df: print(c) => a', '[3] [c for c in df] => a'),
    'the same loop twice': saved(
      LOAD,
      '[9] for c in df: print(c) => a',
      '[3] for c in df: print(c) => a'
    ),
    'another column': saved(LOAD, "[7] df['a'] = 1", "[3] df['b'].sum() => 9"),
    'a variable that is set afresh': saved(`[9] ${LOAD}`, `[2] ${LOAD}`, 'df.mean() => 3'),
    'a count that comes twice': saved('[2] a = 1', `[9] ${LOAD}`, '[2] df.mean() => 3'),
    'a session that has no room for the first run': saved(`[9] ${LOAD}`, '[1] df.mean() => 3'),
    'two kernels of a run': twoKernels(),
    'a new comment': edited(`# Load the orders\n${LOAD}`),
    'a cell that never ran': saved(`[] ${LOAD}`, '[3] df.mean() => 3')
  }
);

test('counts the results that one cause left behind', async () => {
  const [{ message }] = await warningsOf(
    staleResult,
    saved(`[9] ${LOAD}`, '[2] df.min() => 1', 'df.mean() => 3', 'df.max() => 4')
  );
  expect(message).toMatch(/^This result and 2 others .* “df”/);
});
