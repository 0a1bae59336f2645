import { singleSplitEvaluation } from '../../../src/monitor/rules/evaluation/single-split-evaluation';
import { fromCode, notebook, onKernel, SPLIT } from './cases';

const LOAD = 'df = pd.read_csv("homes.csv")\nX, y = df[["rooms"]], df["price"]';
const FIT = 'model = Ridge().fit(X_train, y_train)\nprint(model.score(X_test, y_test))';
const BY_HAND = 'X_train, X_test, y_train, y_test = X[:150], X[150:], y[:150], y[150:]';

fromCode(singleSplitEvaluation, {
  fires: {
    'one split': [notebook(LOAD, SPLIT, FIT), SPLIT, 'rests on one set of test rows, so'],
    'one split under two models': [notebook(LOAD, SPLIT, FIT, FIT), SPLIT, 'one set'],
    slices: [notebook(LOAD, BY_HAND, FIT), BY_HAND, 'one set'],
    'a few test rows': [
      notebook(LOAD, SPLIT.replace('random_state=0', 'test_size=30'), FIT),
      'X_train,',
      'only 30 test rows',
      'medium'
    ]
  },
  quiet: {
    'cross-validation too': notebook(
      LOAD,
      SPLIT,
      'cross_val_score(Ridge(), X_train, y_train)',
      FIT
    ),
    'a search': notebook(LOAD, SPLIT, FIT.replace('Ridge()', 'GridSearchCV(Ridge(), grid)')),
    'a split in a loop': notebook(
      LOAD,
      `for seed in seeds:\n    ${SPLIT}\n    ${FIT.replace('\n', '; ')}`
    ),
    'validation rows too': notebook(
      LOAD,
      SPLIT,
      'X_train, X_valid, y_train, y_valid = train_test_split(X_train, y_train)',
      FIT,
      'print(model.score(X_valid, y_valid))'
    ),
    'a model that is not scored': notebook(LOAD, SPLIT, 'Ridge().fit(X_train, y_train)')
  }
});

const made = (rows: number) =>
  `X = pd.DataFrame({"rooms": rng.random(${rows})})\ny = X["rooms"] + rng.random(${rows})`;

onKernel(singleSplitEvaluation, {
  fires: {
    'a small test set': [notebook(made(200), SPLIT, FIT), SPLIT, 'only 50 test rows', 'medium'],
    'a small slice': [notebook(made(200), BY_HAND, FIT), BY_HAND, 'only 50 test rows', 'medium'],
    'a large test set': [notebook(made(4000), SPLIT, FIT), SPLIT, 'set of 1,000 test rows']
  },
  quiet: {
    'a small test set beside folds': notebook(
      made(200),
      SPLIT,
      FIT,
      'cross_val_score(Ridge(), X_train, y_train)'
    )
  }
});
