import { testSetReuse as rule } from '../../../src/monitor/rules/leakage/test-set-reuse';
import { checkCases, FILES, LOAD, SCORE, SPLIT } from './cases';

const split = (cases: Record<string, string>) =>
  Object.fromEntries(
    Object.entries(cases).map(([name, code]) => [name, `${LOAD}\n${SPLIT}\n# %%\n${code}`])
  );
const SECOND = 'Lasso().fit(X_train, y_train).score(X_test, y_test)';
const VALIDATE = 'X_fit, X_val, y_fit, y_val = train_test_split(X_train, y_train)';
const BLEND = `a, b = [m.fit(X_train, y_train).predict(X_test) for m in [Ridge(), Lasso()]]
r2_score(y_test, (a + b) / 2)`;
const network = (each: string, last: string) => `class Net(nn.Module):
    def forward(self, x):
        return self.layer(x)
net, criterion = Net().to(device), nn.CrossEntropyLoss()
loaders = {"train": DataLoader(TensorDataset(X_train, y_train)), "test": DataLoader(TensorDataset(X_test, y_test))}
def test():
    for data, target in loaders["test"]:
        _, guess = torch.max(net(data.to(device)), 1)
        hits = guess.eq(target.view_as(guess)).sum().item()${each ? ' # <-' : ''}
for epoch in range(1, epochs + 1):
    for i, (data, target) in enumerate(loaders["train"]):
        loss = criterion(net(data), target)
        loss.backward()
    ${each}
${last}`;
const session = (
  each: string,
  last: string
) => `from tensorflow.examples.tutorials.mnist import input_data
mnist = input_data.read_data_sets("mnist")
step = tf.train.AdamOptimizer().minimize(cost)
with tf.Session() as sess:
    for i in range(1000):
        xs, ys = mnist.train.next_batch(100)
        sess.run(step, feed_dict={x: xs, y: ys})
        ${each}
    ${last}`;
const TRIED = `${FILES}
for m in [SVC(), Ridge()]:\n    cross_val_score(m, train, train.y)`;
const FINAL = 'final = Ridge().fit(train, train.y)';
const THREE = 'a, b, c = [m.fit(train, train.y).predict(test) for m in [Ridge(), Lasso(), SVR()]]';
const submit = (guess: string) => `pd.DataFrame({"y": ${guess}}).to_csv("submission.csv")`;
const each = (name: string, forms: string[], notebook: (form: string) => string) =>
  Object.fromEntries(forms.map(form => [`${name}: ${form}`, notebook(form)]));
const NESTED = `for a, b in KFold().split(X):
    GridSearchCV(Ridge(), grid).fit(X.iloc[a], y[a]).score(X.iloc[b], y[b])`;
const REFIT = 'final = GridSearchCV(Ridge(), grid).fit(X, y)';
const horizons = (steps: string, mark = '') => `for h, alpha in zip(${steps}, (1, 2)):
    a, b = train_test_split(df.assign(later=df.y.shift(-h)), shuffle=False)
    Ridge(alpha).fit(a[["y"]], a.later).score(b[["y"]], b.later)${mark}`;
const SESSION_TEST = 'accuracy.eval({x: mnist.test.images, y: mnist.test.labels})';

describe('fires', () =>
  checkCases(rule, {
    ...split({
      'the winner of a search is cross-validated, which nests nothing': `g = GridSearchCV(Ridge(), grid).fit(X, y) # <-
cross_val_score(g.best_estimator_, X, y)`,
      'two candidates': `${SCORE}\n${SECOND} # <-\nSVR().fit(X_train, y_train).score(X_test, y_test)`,
      'one object refitted': `${SCORE}\nmodel.set_params(alpha=2).fit(X_train, y_train)\nr2_score(y_test, model.predict(X_test)) # <-`,
      'a tuning loop': `for k in range(1, 40):
    guess = KNeighborsClassifier(k).fit(X_train, y_train).predict(X_test)
    errors.append(np.mean(guess != y_test)) # <-`,
      'a while loop': `while depth < 9:\n    ${SECOND} # <-\n    depth += 1`,
      'a comprehension': `[Ridge(a).fit(X_train, y_train).score(X_test, y_test) for a in np.logspace(0, 3)] # <-`,
      'a dict of models': `for name, m in {"a": Ridge(), "b": Lasso()}.items():
    m.fit(X_train, y_train)\n    print(name, m.score(X_test, y_test)) # <-`,
      'a list that is built up': `models = []\nmodels.append(("a", Ridge()))\nmodels.append(("b", Lasso()))
for i in range(len(models)):\n    models[i][1].fit(X_train, y_train).score(X_test, y_test) # <-`,
      'trained first, scored later': `models = [Ridge(a).fit(X_train, y_train) for a in alphas]
for m in models:\n    m.score(X_test, y_test) # <-`,
      'a helper': `def attempt(m):\n    return m.fit(X_train, y_train).score(X_test, y_test) # <-\n# %%\nattempt(Ridge())\nattempt(Lasso())`,
      'an optimiser': `def objective(trial):\n    return ${SECOND} # <-\nstudy.optimize(objective)`,
      'other features, the same seed': `${SCORE}\na, b, c, d = train_test_split(X[["a"]], y, random_state=0)\nRidge().fit(a, c).score(b, d) # <-`,
      'cross-validation on all rows': `cross_val_score(Ridge(), X, y) # <-`,
      'folds cut by hand': `n = len(X) // 5
for i in range(5):
    rest = np.concatenate([X.values[:i * n], X.values[(i + 1) * n:]])
    Ridge().fit(rest, y).score(X.values[i * n:(i + 1) * n], y) # <-`,
      'a search that includes the test rows': `GridSearchCV(Ridge(), grid).fit(X, y) # <-\n${SCORE}`,
      'a search that the nested folds did not test': `${NESTED}\nGridSearchCV(SVR(), grid).fit(X, y) # <-`,
      'two models of one quantile': `for depth in [2, 3]:
    m = GradientBoostingRegressor(loss="quantile", alpha=0.9, max_depth=depth)
    m.fit(X_train, y_train).score(X_test, y_test) # <-`,
      'two models of one horizon': horizons('(7, 7)', ' # <-'),
      'the tuned model and the first': `${SCORE}\nGridSearchCV(Ridge(), grid).fit(X_train, y_train).score(X_test, y_test) # <-`,
      'Keras validates on the test rows': `m = Sequential()\nm.fit(X_train, y_train, epochs=9, validation_data=(X_test, y_test)) # <-\nm.evaluate(X_test, y_test)`,
      'early stopping on the test rows': `XGBRegressor().fit(X_train, y_train, eval_set=[(X_train, y_train), (X_test, y_test)]) # <-`,
      Spark: `a, b = df.randomSplit([0.8, 0.2])
for m in [LogisticRegression(), GBTClassifier()]:
    BinaryClassificationEvaluator().evaluate(m.fit(a).transform(b)) # <-`,
      'a model written by hand': `def knn(a, b, c, d, k):
    return np.sort(a - c)[:k]
for k in range(9):
    knn(X_train, y_train, X_test, y_test, k) # <-`,
      'a scorer from another file': `import tools
for m in [Ridge(), Lasso()]:
    tools.evaluate_model(m.fit(X_train, y_train), X_test, y_test) # <-`,
      NLTK: `import nltk
for kind in [nltk.NaiveBayesClassifier, nltk.MaxentClassifier]:
    nltk.classify.accuracy(kind.train(X_train), X_test) # <-`,
      'NLTK around scikit-learn': `import nltk
for m in [SVC(), MultinomialNB()]:
    wrapped = SklearnClassifier(m)
    wrapped.train(X_train)
    nltk.classify.accuracy(wrapped, X_test) # <-`,
      'features made row by row in a comprehension': `${SCORE}
a, b = [np.array([np.mean([vectors[w] for w in t.split()], axis=0) for t in s.text]) for s in (X_train, X_test)]
Lasso().fit(a, y_train).score(b, y_test) # <-`,
      'the target and its logarithm': `${SCORE}\ndf["log"] = np.log(df.y)
a, b = train_test_split(df, random_state=0)\nRidge().fit(a, a["log"]).score(b, b["log"]) # <-`,
      'scored by correlation':
        'for m in [Ridge(), Lasso()]:\n    np.corrcoef(y_test, m.fit(X_train, y_train).predict(X_test)) # <-',
      lightgbm: `import lightgbm as lgb\nlgb.train({}, lgb.Dataset(X_train, y_train), valid_sets=[lgb.Dataset(X_test, y_test)]) # <-`,
      'an example typed in is no final test': `${SCORE}\n${SECOND} # <-\nmodel.predict(np.array([[1, 2]]))`,
      'a setting changed on the object': `${SCORE}\nmodel.alpha = 2\nmodel.fit(X_train, y_train).score(X_test, y_test) # <-`,
      'a column added in place': `${SCORE}\nX_train["b"] = X_train.a ** 2\nmodel.fit(X_train, y_train).score(X_test, y_test) # <-`,
      'a blend and one of its members': `${BLEND}\nr2_score(y_test, b) # <-`,
      'the stages of boosting': `m = GradientBoostingRegressor().fit(X_train, y_train)
errors = [loss(y_test, p) for p in m.staged_predict(X_test)] # <-`,
      'out-of-bag rows are no final test': `${SCORE}\n${SECOND} # <-
RandomForestRegressor(oob_score=True).fit(X_train, y_train).oob_score_`,
      'parallel jobs': `def attempt(a):\n    return ${SECOND} # <-\nParallel()(delayed(attempt)(a) for a in range(9))`,
      'a trainer from another file': `from tools import train_and_score
for m in [Ridge(), Lasso()]:\n    train_and_score(m, X_train, y_train, X_test, y_test) # <-`,
      'TensorFlow estimators': `for units in [8, 16]:
    m = tf.estimator.DNNClassifier(units)
    m.train(input_fn=lambda: feed(X_train, y_train))
    m.evaluate(input_fn=lambda: feed(X_test, y_test)) # <-`,
      TFLearn: 'DNN(net).fit(X, y, n_epoch=9, validation_set=0.1) # <-',
      ...each(
        'picked by a key',
        ['max(models, _)', 'min(models, _)', 'sorted(models, _)', 'models.sort(_)'],
        form => `models = [Ridge(a).fit(X_train, y_train) for a in (1, 2)]
${form.replace('_', 'key=lambda m: m.score(X_test, y_test)')} # <-`
      ),
      'a setting picked by a key': `max(range(9), key=lambda a: ${SECOND}) # <-`,
      'a score from another file': `import tools
for m in [Ridge(), Lasso()]:\n    tools.judge(y_test, m.fit(X_train, y_train).predict(X_test)) # <-`,
      ...each(
        'no final test',
        [
          'print(model.predict(pd.DataFrame({"a": [1]})))',
          'print(model.predict(words.transform([re.sub("!", "", "Buy now!")])))',
          'print(model.predict(np.linspace(0, 1).reshape(-1, 1)))',
          submit('model.predict(X)'),
          submit('model.predict(X_test)')
        ],
        form => `import re\nwords = HashingVectorizer()\n${SCORE}\n${SECOND} # <-\n${form}`
      ),
      'PyTorch tests every epoch': network('test()', '')
    }),
    'TensorFlow 1 tests every step': session(`${SESSION_TEST} # <-`, ''),
    'folders of images': `gen = ImageDataGenerator()
a, b = gen.flow_from_directory("train"), gen.flow_from_directory("test")
m = Sequential()\nm.fit_generator(a, epochs=9, validation_data=b) # <-`,
    'a helper runs every candidate on the test file': `${FILES}
def attempt(m):
    cross_val_score(m, train, train.y) # <-
    return m.fit(train, train.y).predict(test)
attempt(SVC())\nattempt(Ridge())`,
    'every candidate is submitted': `${TRIED} # <-\n${THREE}\n${submit('a')}\n${submit('b')}`,
    'the test file belongs to another task': `${TRIED} # <-
other = pd.read_csv("other.csv")\nRidge().fit(other, other.price).predict(test)`,
    'every candidate predicts the test file': `${FILES}
cross_val_score(SVC(), train, train.y) # <-
SVC().fit(train, train.y).predict(test)\nRidge().fit(train, train.y).predict(test)`
  }));

describe('stays quiet', () =>
  checkCases(rule, {
    ...split({
      'several metrics': `${SCORE}\nfor metric in [r2_score, mean_absolute_error]:\n    metric(y_test, model.predict(X_test))`,
      'several thresholds': `${SCORE}\nfor t in np.linspace(0, 1):\n    f1_score(y_test, model.predict_proba(X_test)[:, 1] > t)`,
      'a constant baseline': `${SCORE}\nDummyRegressor().fit(X_train, y_train).score(X_test, y_test)`,
      'the best of a dict, beside its baseline': `models = {"dummy": DummyRegressor(), "a": Ridge(), "b": Lasso()}
scores = {name: cross_val_score(m, X_train, y_train).mean() for name, m in models.items()}
models[max(scores, key=scores.get)].fit(X_train, y_train).score(X_test, y_test)
models["dummy"].fit(X_train, y_train).score(X_test, y_test)`,
      'one fold as the test': `a, b = next(GroupKFold().split(X, y, df.g))
cross_val_score(Ridge(), X.iloc[a], y[a])
Ridge().fit(X.iloc[a], y[a]).score(X.iloc[b], y[b])`,
      'a search that overlaps its test':
        'GridSearchCV(Ridge(), grid).fit(X, y).score(X_test, y_test)',
      'models that are only drawn':
        'for m in [Ridge(), Lasso()]:\n    plt.plot(m.fit(X_train, y_train).predict(X_test))',
      'nested cross-validation': 'cross_val_score(GridSearchCV(Ridge(), grid), X, y)',
      'nested folds in a loop, then the search on all rows': `${NESTED}\n${REFIT}`,
      'nested cross-validation, then the search on all rows': `cross_val_score(GridSearchCV(Ridge(), grid), X, y)\n${REFIT}`,
      ...each(
        'a model for each quantile',
        ['QuantileRegressor(quantile=q)', 'LGBMRegressor(objective="quantile", alpha=q)'],
        form => `for q in (0.1, 0.9):\n    ${form}.fit(X_train, y_train).score(X_test, y_test)`
      ),
      'a model for each horizon': horizons('(1, 7)'),
      'a table of totals is tuned on folds, then tested': `w = df.groupby("week").y.sum().reset_index()
dev, last = w[w.week < 40], w[w.week >= 40]
for a, b in TimeSeriesSplit().split(dev):
    Ridge().fit(dev.iloc[a][["week"]], dev.y[a]).score(dev.iloc[b][["week"]], dev.y[b])
Ridge().fit(dev[["week"]], dev.y).score(last[["week"]], last.y)`,
      'a control on shuffled answers': `${SCORE}\nRidge().fit(X_train, np.random.permutation(y_train)).score(X_test, y_test)`,
      'the parts of a total, and their sum': `a, b = train_test_split(df)
p, q = [Ridge().fit(a[["a"]], a[t]).predict(b[["a"]]) for t in ["p", "q"]]
r2_score(b.p, p), r2_score(b.q, q), r2_score(b.y, p + q)`,
      'the winner of a search is tested, then refitted on all rows': `g = GridSearchCV(Ridge(), grid).fit(X_train, y_train)
g.score(X_test, y_test)
final = clone(g.best_estimator_).fit(X, y)
g.best_estimator_.fit(X, y)`,
      'a search, then one test':
        'g = GridSearchCV(Ridge(), grid).fit(X_train, y_train)\ng.score(X_test, y_test)\ng.best_estimator_.score(X_test, y_test)',
      'a pipeline of fitted steps is tested': `g = GridSearchCV(Ridge(), grid).fit(X_train, y_train)
r2_score(y_test, Pipeline([("scale", scaler), ("model", g)]).predict(X_test))`,
      'a validation set, then one test': `${VALIDATE}\nfor a in [1, 2]:\n    Ridge(a).fit(X_fit, y_fit).score(X_val, y_val)\n${SCORE}`,
      'validation_split, then one test':
        'm = Sequential()\nm.fit(X_train, y_train, epochs=9, validation_split=0.2)\nm.evaluate(X_test, y_test)',
      'the best checkpoint is tested': `${VALIDATE}\nSequential().fit(X_fit, y_fit, epochs=9, validation_data=(X_val, y_val))\nload_model("best.h5").evaluate(X_test, y_test)`,
      'one model or the other': `if fast:\n    ${SECOND}\nelse:\n    Ridge().fit(X_train, y_train).score(X_test, y_test)`,
      'a model for each target': `a, b = train_test_split(df)\nfor t in ["y", "z"]:\n    Ridge().fit(a[["a"]], a[t]).score(b[["a"]], b[t])`,
      'a model for each group': `for g in df.g.unique():\n    a, b = train_test_split(df[df.g == g])\n    Ridge().fit(a, a.y).score(b, b.y)`,
      'the same model fitted again': `${SCORE}\nr2_score(y_test, model.fit(X_train, y_train).predict(X_test))`,
      'a picture of the same model': `from yellowbrick.regressor import ResidualsPlot\n${SCORE}
ResidualsPlot(model).fit(X_train, y_train).score(X_test, y_test)`,
      'one blend with several metrics': `${BLEND}\nmean_absolute_error(y_test, (a + b) / 2)`,
      'predictions that nothing reads': `${SCORE}
other = Lasso().fit(X_train, y_train)\nprint(other.coef_)\nguess = other.predict(X_test)`,
      ...each(
        'shown and never scored',
        ['print(_)', 'pd.DataFrame({"real": y_test, "guess": _}).head()', 'np.c_[y_test, _]'],
        form =>
          `${SCORE}\n${form.replace(/\b_\b/, 'Lasso().fit(X_train, y_train).predict(X_test)')}`
      ),
      'picked by a key on validation rows': `${VALIDATE}
models = [Ridge(a).fit(X_fit, y_fit) for a in (1, 2)]
max(models, key=lambda m: m.score(X_val, y_val)).score(X_test, y_test)`,
      'PyTorch tests once': network('', 'test()')
    }),
    'TensorFlow 1 tests once': session('', SESSION_TEST),
    'each group has its own model for the test file': `${FILES}
for flag in ["a", "b"]:
    own = train[train[flag] == 1]
    cross_val_score(Ridge(), own, own.y)
    Ridge().fit(own, own.y).predict(test[test[flag] == 1])`,
    ...each(
      'one of several predictions is submitted',
      ['b', '(a * b) ** 0.5', 'np.median([a, b, c], axis=0)', '0.3 * a + 0.7 * b'],
      form => `${TRIED}\n${THREE}\nprint(a, b, c)\n${submit(form)}`
    ),
    'the rows without answers are parted from the complete ones': `${FILES}
both = pd.concat([train, test])
known, unknown = both.dropna(), both[both.y.isnull() == True]
cross_val_score(SVC(), known, known.y)\nSVC().fit(known, known.y).predict(unknown)`,
    'rows picked by a condition are submitted': `${LOAD}
known, unknown = df.dropna(), df[df.y.isnull()]
cross_val_score(SVC(), known, known.y)\n${submit('SVC().fit(known, known.y).predict(unknown)')}`,
    'the test rows come through an API': `${TRIED}\n${FINAL}
SVC().fit(train, train.y)
from kaggle.competitions import nflrush
env = nflrush.make_env()
for rows, answer in env.iter_test():
    row = pd.DataFrame(np.zeros((1, 9)))
    row["a"] = rows.a
    guess = final.predict(row)
    answer.iloc[:, int(guess[0])] = 1
    env.predict(answer)`,
    'the origin of the test rows is not in the notebook': `${TRIED}\n${FINAL}\nfinal.predict(later)`,
    'rows that were lost are submitted': `${TRIED}\n${FINAL}\n${submit('final.predict(np.zeros((9, 9)))')}`,
    'the final model trains on another file': `${TRIED}
more = pd.read_csv("more.csv")\nRidge().fit(more, more.y).predict(test)`,
    'one model predicts the test file': `${FILES}
for m in [SVC(), Ridge()]:\n    cross_val_score(m, train, train.y)\nm.fit(train, train.y).predict(test)`,
    'the folds are averaged on the test file': `${FILES}
total = 0
for a, b in KFold().split(train):
    m = Ridge().fit(train.iloc[a], train.y[a])
    m.score(train.iloc[b], train.y[b])
    total += m.predict(test) / 5`,
    'a stack is trained on the folds that were held out': `${FILES}
known, unknown = np.zeros(len(train)), np.zeros(len(test))
for a, b in KFold().split(train):
    cross_val_score(SVC(), train.iloc[a], train.y[a])
    m = SVC().fit(train.iloc[a], train.y[a])
    known[b] = m.predict(train.iloc[b])
    unknown[:] = m.predict(test)
Ridge().fit(known, train.y).predict(unknown)`,
    'words are written out as positions': `from keras.datasets import imdb
(a, b), (c, d) = imdb.load_data()
def bag(texts):
    table = np.zeros((len(texts), 100))
    for i, words in enumerate(texts):
        table[i, words] = 1
    return table
known = bag(a)
Sequential().fit(known[100:], b, epochs=9, validation_data=(known[:100], b))
Sequential().fit(known, b).evaluate(bag(c), d)`,
    'models are stacked on the test file': `${FILES}
cross_val_score(SVC(), train, train.y)
a, b = SVC().fit(train, train.y), Ridge().fit(train, train.y)
top = Lasso().fit(np.c_[a.predict(train), b.predict(train)], train.y)
top.predict(np.c_[a.predict(test), b.predict(test)])`
  }));
