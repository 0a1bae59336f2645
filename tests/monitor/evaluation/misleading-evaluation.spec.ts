import { misleadingEvaluation } from '../../../src/monitor/rules/evaluation/misleading-evaluation';
import { scriptCells } from '../../../src/workspace/script';
import { warningsOf } from '../../support/rules';
import { fromCode, notebook, onKernel, SPLIT } from './cases';

const LOAD = 'df = pd.read_csv("users.csv")\nX, y = df[["age", "visits"]], df["left"]';
const FIT = 'model = LogisticRegression().fit(X_train, y_train)';
const ACCURACY = 'print(accuracy_score(y_test, model.predict(X_test)))';
const AUC_OF_LABELS = 'print(roc_auc_score(y_test, model.predict(X_test)))';
const users = (...cells: string[]) => notebook(LOAD, SPLIT, FIT, ...cells);
const saying = (cells: string, text: string) => `${cells}\n# %% [markdown]\n# ${text}`;

fromCode(misleadingEvaluation, {
  fires: {
    'a saved model with no score': [
      users('joblib.dump(model, "m.pkl")'),
      FIT,
      'without ever being scored'
    ],
    'saved predictions with no score': [
      users('pd.DataFrame({"left": model.predict(X_test)}).to_csv("out.csv")'),
      FIT,
      'without ever being scored'
    ],
    'a praised model with no score': [
      saying(users('print(model.predict(X_test))'), 'The model performs well.'),
      FIT,
      'without ever being scored'
    ],
    'AUC from labels': [users(AUC_OF_LABELS, AUC_OF_LABELS), AUC_OF_LABELS, 'yes-or-no answers'],
    'a curve from labels': [
      users('guess = model.predict(X_test)\nfpr, tpr, _ = roc_curve(y_test, guess)'),
      'fpr,',
      'yes-or-no answers'
    ],
    'undersampling before the split': [
      notebook(LOAD, 'X, y = RandomUnderSampler().fit_resample(X, y)', SPLIT, FIT, ACCURACY),
      'X, y = Random',
      'classes were evened out'
    ],
    'oversampled test rows after honest folds': [
      users(
        'print(cross_val_score(LogisticRegression(), X_train, y_train))',
        'X_test, y_test = SMOTE().fit_resample(X_test, y_test)',
        ACCURACY
      ),
      'X_test, y_test = SMOTE',
      'classes were evened out'
    ],
    'oversampled test rows': [
      users('X_test, y_test = SMOTE().fit_resample(X_test, y_test)', ACCURACY),
      'X_test, y_test = SMOTE',
      'classes were evened out'
    ]
  },
  quiet: {
    'a saved model with a score': users(ACCURACY, 'joblib.dump(model, "m.pkl")'),
    'a model whose score may be next': users('guess = model.predict(X_test)'),
    'a score made by hand': users(
      'guess = model.predict(X_test)\n(guess == y_test).mean()',
      'joblib.dump(model, "m.pkl")'
    ),
    'a model that only draws a line': notebook(
      LOAD,
      'plt.plot(X, Ridge().fit(X, y).predict(X))\ndf.to_csv("clean.csv")'
    ),
    'AUC from probabilities': users(
      'print(roc_auc_score(y_test, model.predict_proba(X_test)[:, 1]))'
    ),
    'AUC from a network': notebook(
      LOAD,
      SPLIT,
      'model = Sequential()\nmodel.fit(X_train, y_train)',
      AUC_OF_LABELS
    ),
    'resampled training rows': notebook(
      LOAD,
      SPLIT,
      'X_train, y_train = SMOTE().fit_resample(X_train, y_train)',
      FIT,
      ACCURACY
    ),
    'oversampling before the split, which is overlap': notebook(
      LOAD,
      'X, y = SMOTE().fit_resample(X, y)',
      SPLIT,
      FIT,
      ACCURACY
    ),
    'accuracy on classes of unknown size': users(ACCURACY)
  }
});

it.each([
  ['left\n0    900\n1    100\nName: count, dtype: int64', ['90%']],
  ['No     0.8\nYes    0.2\nName: left, dtype: float64', ['80%']],
  ['left\n0    550\n1    450\nName: count, dtype: int64', []],
  ['plan\n0    900\n1    100\nName: count, dtype: int64', []]
])('reads the size of the classes from the saved output %j', async (text, shares) => {
  const outputs = [{ output_type: 'stream', name: 'stdout', text }] as const;
  const cells = scriptCells(users('print(y.value_counts())', ACCURACY)).map(cell =>
    cell.source.includes('value_counts') ? { ...cell, outputs } : cell
  );
  const warnings = await warningsOf(misleadingEvaluation, { cells });
  expect(warnings.map(({ message }) => /\d+%/.exec(message)?.[0])).toEqual(shares);
});

const made = (target: string, ...cells: string[]) =>
  notebook(
    `X = pd.DataFrame(rng.normal(size=(2000, 2)), columns=["age", "visits"])
y = pd.Series(${target}, name="left").astype(int)`,
    SPLIT,
    FIT,
    ...cells
  );
const [RARE, EVEN] = ['X.age + rng.normal(size=2000) > 2', 'X.age + rng.normal(size=2000) > 0'];
const UNRELATED = 'rng.random(2000) < 0.2';

onKernel(misleadingEvaluation, {
  fires: {
    'accuracy alone on a rare class': [
      made(RARE, ACCURACY),
      ACCURACY,
      'commonest answer would get 9'
    ],
    "the model's own score on a rare class": [
      made(RARE, 'model.score(X_test, y_test)'),
      'model.score',
      'is the only score'
    ],
    'accuracy by hand on a rare class': [
      made(RARE, 'print((model.predict(X_test) == y_test).mean())'),
      'print((model',
      'is the only score'
    ],
    'praise for a guess': [
      saying(made(UNRELATED, ACCURACY), 'The model is very accurate.'),
      'The model is',
      'no better than guessing'
    ],
    'AUC from probabilities that were cut': [
      made(
        EVEN,
        'cut = [int(guess) for guess in model.predict(X_test)]\nprint(roc_auc_score(y_test, cut))'
      ),
      'print(roc',
      'yes-or-no answers'
    ]
  },
  quiet: {
    'accuracy on even classes, with praise': saying(
      made(EVEN, ACCURACY),
      'The model performs well.'
    ),
    'accuracy with recall': made(RARE, ACCURACY, 'recall_score(y_test, model.predict(X_test))'),
    'accuracy with a baseline': made(
      RARE,
      ACCURACY,
      'DummyClassifier().fit(X_train, y_train).score(X_test, y_test)'
    ),
    'a guess that is called one': saying(
      made(UNRELATED, ACCURACY, 'pd.crosstab(y_test, model.predict(X_test))'),
      'The model is not accurate.'
    ),
    "a deep tree's probabilities": made(
      EVEN,
      'tree = DecisionTreeClassifier().fit(X_train, y_train)\nroc_auc_score(y_test, tree.predict_proba(X_test)[:, 1])'
    )
  }
});
