import { trainTestOverlap as rule } from '../../../src/monitor/rules/leakage/train-test-overlap';
import { checkCases, FILES, LOAD, SCORE, SPLIT } from './cases';

const loaded = (cases: Record<string, string>) =>
  Object.fromEntries(Object.entries(cases).map(([name, code]) => [name, `${LOAD}\n${code}`]));
const FIT = 'model = Ridge().fit(X, y)';

describe('fires', () =>
  checkCases(rule, {
    ...loaded({
      'its own score': `${FIT}\nmodel.score(X, y) # <-`,
      'a metric': `${FIT}\nguess = model.predict(X)\nprint(np.sqrt(mean_squared_error(y, guess))) # <-`,
      'arithmetic on errors': `${FIT}\nnp.mean((model.predict(X) - y) ** 2) # <-`,
      'a count of hits': `${FIT}\nprint((model.predict(X) == y).sum()) # <-`,
      'predictions kept in the table': `${FIT}\ndf["guess"] = model.predict(X)\nr2_score(df.y, df.guess) # <-`,
      'many models, one cause': `for model in [Ridge(), Lasso()]:\n    model.fit(X, y).score(X, y) # <-\nSVR().fit(X, y).score(X, y)`,
      'the test side is forgotten': `${SPLIT}\nRidge().fit(X_train, y_train).score(X_train, y_train) # <-`,
      'the test side is predicted and never scored': `${SPLIT}
model = Ridge().fit(X_train, y_train)\nguess = model.predict(X_test)\nmodel.score(X_train, y_train) # <-`,
      'the same folder read twice': `a, b = [ImageDataGenerator().flow_from_directory("pictures") for _ in [0, 1]]
Sequential().fit(a, validation_data=b) # <-`,
      'fitted before the split': `${FIT} # <-\n${SPLIT}\nmodel.score(X_test, y_test)`,
      'a search on all rows': `${SPLIT}\ng = GridSearchCV(SVC(), grid).fit(X, y) # <-\ng.best_estimator_.score(X_test, y_test)`,
      'a tail of its training rows': `${FIT} # <-\nmodel.score(X[-100:], y[-100:])`,
      'the first rows twice': 'Ridge().fit(X[:80], y[:80]).score(X[:20], y[:20]) # <-',
      'all of a permutation':
        'at = np.random.permutation(len(X))\nm = Ridge().fit(X.iloc[at], y) # <-\nm.score(X.iloc[at[80:]], y)',
      'a split whose training side takes every row': `at = np.random.permutation(len(df))
a = df.iloc[at] # <-\nb = df.iloc[at[80:]]\n# %%\nRidge().fit(a, a.y).score(b, b.y)`,
      'shuffled, split, and fitted on all': `df = df.iloc[np.random.permutation(len(df))]
a, b = df[:80], df[80:]\nm = Ridge().fit(df, df.y) # <-\nm.score(b, b.y)`,
      'split again after training': `${SPLIT}\nmodel = Ridge().fit(X_train, y_train) # <-
X_train, X_test, y_train, y_test = train_test_split(X, y)\nmodel.score(X_test, y_test)`,
      'the same file read twice': `${FIT}\nagain = pd.read_csv("data.csv")\nmodel.score(again, again.y) # <-`,
      SMOTE: `X, y = SMOTE().fit_resample(X, y) # <-\n${SPLIT}\n${SCORE}`,
      'SMOTE before cross-validation': `X, y = SMOTE().fit_sample(X, y) # <-\ncross_val_score(SVC(), X, y)`,
      'SMOTE on all rows after the split': `${SPLIT}\na, b = SMOTE().fit_resample(X, y)\nSVC().fit(a, b).score(X_test, y_test) # <-`,
      'a class drawn with replacement': `more = resample(df[df.y == 1], n_samples=900) # <-
X = pd.concat([df[df.y == 0], more])\n${SPLIT}\n${SCORE}`,
      'a class repeated': `X = pd.concat([df] + [df[df.y == 1]] * 5) # <-\n${SPLIT}\n${SCORE}`,
      'a class appended': `X = df.append(df[df.y == 1]) # <-\n${SPLIT}\n${SCORE}`,
      'flipped copies': `X = np.concatenate([X.values, np.fliplr(X.values)]) # <-\n${SPLIT}\n${SCORE}`,
      'two samples of one table': `a, b = df.sample(frac=0.8), df.sample(frac=0.2)\nRidge().fit(a, a.y).score(b, b.y) # <-`,
      Keras: `model = Sequential()\nmodel.fit(X, y, epochs=5)\nmodel.evaluate(X, y) # <-`,
      statsmodels: `fit = sm.Logit(y, sm.add_constant(X)).fit()\nroc_auc_score(y, fit.predict()) # <-`,
      PyTorch: `loader, model = DataLoader(TensorDataset(X, y)), nn.Linear(3, 2)
for a, b in loader:
    F.mse_loss(model(a), b).backward()
for a, b in loader:
    hits += (model(a).argmax(1) == b).sum() # <-`,
      xgboost: `import xgboost as xgb\nd = xgb.DMatrix(X, label=y)\nr2_score(y, xgb.train({}, d).predict(d)) # <-`,
      'a model class of the notebook': `class Mine:
    def fit(self, X, y):
        self.w = np.linalg.solve(X, y)
    def predict(self, X):
        return X @ self.w
m = Mine()\nm.fit(X, y)\naccuracy_score(y, m.predict(X)) # <-`
    }),
    'a test file that is only predicted': `${FILES}
model = SVC().fit(train, train.y)\nmodel.predict(test)\nmodel.score(train, train.y) # <-`
  }));

describe('stays quiet', () =>
  checkCases(
    rule,
    loaded({
      'beside a clean score': `${SPLIT}\n${SCORE}\nmodel.score(X_train, y_train), model.score(X, y)`,
      'beside cross-validation': `${FIT}\nmodel.score(X, y)\ncross_val_score(model, X, y)`,
      'refitted after an honest score': `${SPLIT}\n${SCORE}\nmodel.fit(X, y).score(X, y)`,
      'fitted for a picture': `${FIT}\nplt.plot(X, model.predict(X))\nplt.scatter(X, y - model.predict(X))`,
      'fitted for its coefficients': 'print(sm.OLS(y, X).fit().summary())',
      clusters: 'k = KMeans(3).fit(X)\nconfusion_matrix(y, k.predict(X)), k.score(X)',
      'a constant baseline': 'DummyClassifier().fit(X, y).score(X, y)',
      'copies among the validation rows, then a clean test': `${SPLIT}
a, b = SMOTE().fit_resample(X_train, y_train)\nm = Sequential()
m.fit(a, b, epochs=9, validation_split=0.2)\nm.fit(a, b, epochs=9, validation_split=0.2)
m.evaluate(X_test, y_test)`,
      'SMOTE after the split': `${SPLIT}\nX_train, y_train = SMOTE().fit_resample(X_train, y_train)\ncross_val_score(Ridge(), X_train, y_train)\n${SCORE}`,
      'SMOTE in a pipeline': 'cross_val_score(make_pipeline(SMOTE(), SVC()), X, y)',
      undersampling: `X, y = RandomUnderSampler().fit_resample(X, y)\n${SPLIT}\n${SCORE}`,
      'columns side by side': `X = pd.concat([X, pd.get_dummies(X.g)], axis=1)\nX = np.concatenate((X, X ** 2), 1)\n${SPLIT}\n${SCORE}`,
      'the same seed twice': `${SPLIT}\n${SCORE}\n${SPLIT}\nr2_score(y_test, Ridge().fit(X_train, y_train).predict(X_test))`,
      slices: 'n = int(len(X) * 0.8)\nRidge().fit(X.iloc[:n], y[:n]).score(X.iloc[n:], y[n:])',
      'head and tail': 'Ridge().fit(X.head(80), y.head(80)).score(X.tail(20), y.tail(20))',
      'a random mask':
        'm = np.random.rand(len(df)) < 0.8\nRidge().fit(X[m], y[m]).score(X[~m], y[~m])',
      dates:
        'a, b = df[df.day < "2020"], df.query("day >= 2020")\nRidge().fit(a, a.y).score(b, b.y)',
      'a sample and the rest':
        'a = df.sample(frac=0.8)\nb = df.loc[~df.index.isin(a.index)]\nRidge().fit(a, a.y).score(b, b.y)',
      'shuffled positions':
        'at = np.random.permutation(len(X))\nRidge().fit(X.values[at[:80]], y).score(X.values[at[80:]], y)',
      'two years': 'Ridge().fit(X.loc["2019"], y).score(X.loc["2020"], y)',
      'np.split':
        'a, b, c = np.split(df.sample(frac=1), [60, 80])\nRidge().fit(a, a.y).score(c, c.y)',
      'folds cut by hand': `n = len(X) // 5
for i in range(5):
    held = X.values[i * n:(i + 1) * n]
    rest = np.concatenate([X.values[:i * n], X.values[(i + 1) * n:]], axis=0)
    Ridge().fit(rest, y).score(held, y)`,
      'equal pieces': `folds = np.array_split(X, 5)
for i in range(5):
    Ridge().fit(np.concatenate(folds[:i] + folds[i + 1:]), y).score(folds[i], y)`,
      'positions drawn at random': `held = random.sample(range(100), 20)
rest = [i for i in range(100) if i not in held]
Ridge().fit(X.iloc[rest], y).score(X.iloc[held], y)`,
      'the rows that are not duplicates':
        'a = df.sample(50)\nb = pd.concat([df, a]).drop_duplicates(keep=False)\nRidge().fit(a, a.y).score(b, b.y)',
      'cut at a date':
        'Ridge().fit(X.truncate(after="2020"), y).score(X.truncate(before="2020"), y)',
      'samplers of one data set': `data, at = TensorDataset(X, y), list(range(len(X)))
model, n = nn.Linear(3, 2), 20
np.random.shuffle(at)
first = DataLoader(data, sampler=SubsetRandomSampler(at[n:]))
second = DataLoader(data, sampler=SubsetRandomSampler(at[:n]))
for a, b in first:
    F.mse_loss(model(a), b).backward()
for a, b in second:
    F.mse_loss(model(a), b)`,
      'old folds':
        'for a, b in KFold(len(y), n_folds=5):\n    Ridge().fit(X.values[a], y[a]).score(X.values[b], y[b])',
      'out-of-fold predictions': `oof = np.zeros(len(X))
for n, (a, b) in enumerate(KFold().split(X)):
    oof[b] = Ridge().fit(X.iloc[a], y[a]).predict(X.iloc[b])\nr2_score(y, oof)`,
      cross_val_predict: 'confusion_matrix(y, cross_val_predict(SVC(), X, y))',
      'all predicted, the test rows scored': `model = Ridge().fit(X[:80], y[:80])\ndf["guess"] = model.predict(X)\nr2_score(df.y[80:], df.guess[80:])`,
      'rows dealt out one by one': `train, test = [], []
for row in X.values:
    if random.random() < 0.8:
        train.append(row)
    else:
        test.append(row)
Ridge().fit(train, y).score(test, y)`,
      'windows over two ranges': `a, b = [], []
for i in range(60, size):
    a.append(X.values[i - 60:i])
for i in range(size, len(X)):
    b.append(X.values[i - 60:i])
Ridge().fit(a, y).score(b, y)`,
      'a split made elsewhere': `X_train, X_test, y_train, y_test = helpers.prepare(df)\n${SCORE}`,
      'a data set with its own parts': `(a_train, b_train), (a_test, b_test) = mnist.load_data()\nSVC().fit(a_train, b_train).score(a_test, b_test)`,
      'a forecast': 'fit = ARIMA(y[:80]).fit()\nmean_squared_error(y[80:], fit.forecast(20))',
      'a model from a file': `${FIT}\njoblib.load("old.pkl").score(X, y)`,
      'two draws of one generator':
        'r = np.random.RandomState(0)\na, b = r.rand(9), r.rand(9)\nRidge().fit(a, y).score(b, y)',
      'two queries of one database':
        'c = connect()\na, b = pd.read_sql(old, c), pd.read_sql(new, c)\nRidge().fit(a, y).score(b, y)',
      'sides that a module picks':
        'import tools\nX_train = tools.pick(X, 0)\nX_test = tools.pick(X, 1)\nRidge().fit(X_train, y).score(X_test, y)',
      'arrays of one built-in type':
        'a, b = np.array(old(), dtype=float), np.zeros(9, dtype=float)\nRidge().fit(np.ones(9, dtype=float), a).score(b, a)',
      'pairs without telling names':
        '(a, b), (c, d) = mnist.load_data()\nSVC().fit(a, b).score(c, d)',
      'four things without telling names': 'a, b, c, d = prepare()\nSVC().fit(a, b).score(c, d)',
      'rows along the second dimension':
        'a = X.values.T\nRidge().fit(a[:, :80].T, y).score(a[:, 80:].T, y)',
      'one tokenizer for both sides':
        'tool = fetch()\na, b = train_test_split(df)\nRidge().fit(tool.encode(a), y).score(tool.encode(b), y)',
      'the subsets of one generator': `g = ImageDataGenerator(validation_split=0.2)
a, b = [g.flow_from_dataframe(dataframe=df, subset=s) for s in ["training", "validation"]]
Sequential().fit(a, validation_data=b)`,
      'folders under one root': `root, g = download(), ImageDataGenerator()
Sequential().fit(g.flow_from_directory(root / "a"), validation_data=g.flow_from_directory(root / "b"))`,
      'the arrays of one archive':
        'f = np.load("all.npz")\nRidge().fit(f["a"], f["b"]).score(f["c"], f["d"])',
      'every other row': 'Ridge().fit(X[::2], y[::2]).score(X[1::2], y[1::2])',
      'rows deleted by position':
        'at = [0, 50]\nRidge().fit(np.delete(X.values, at, axis=0), y).score(X.values[at], y)',
      'rows dropped by position':
        'at = random.sample(range(100), 20)\nRidge().fit(X.drop(at), y).score(X.iloc[at], y)',
      'a data set that serves some positions': `class Some(Dataset):
    def __init__(self, table, at):
        self.table, self.at = table, at
    def __getitem__(self, i):
        return self.table[self.at[i]]
a, b = train_test_split(np.arange(100))
Sequential().fit(Some(df, a), validation_data=Some(df, b))`,
      'a saved transformer for both sides': `${SPLIT}\nt = joblib.load("t.pkl")
Ridge().fit(t.transform(X_train), y_train).score(t.transform(X_test), y_test)`,
      'totals for each customer at two dates': `last = df.day.max().normalize()
def cases_at(day):
    past = df[df.day < day].groupby("id")
    return pd.DataFrame({"orders": past.no.nunique(), "idle": day - past.day.max()})
X = pd.concat([cases_at(day) for day in (last - pd.Timedelta(days=90), last)])
cross_val_score(Ridge(), X, X.y)`,
      'two columns end to end': `X = pd.concat([df[["a"]], df[["b"]]])\n${SPLIT}\n${SCORE}`,
      'a scorer from another file is given both sides': `import tools\n${SPLIT}
tools.evaluate_model(Ridge().fit(X_train, y_train), X_train, y_train, X_test, y_test)`,
      'a filter on a table that holds predictions': `${FIT}\ndf.loc[:, name] = model.predict(X)
for g in X.g:\n    print(df[df.g == g])`,
      'out of bag':
        'm = RandomForestRegressor(oob_score=True).fit(X, y)\nm.score(X, y), m.oob_score_',
      "a network's running accuracy": `${SPLIT}
net = nn.Sequential(nn.Linear(3, 1))
for epoch in range(9):
    out = net(torch.tensor(X_train))
    loss = F.mse_loss(out, y_train)
    loss.backward()
    print((out == y_train).sum(), accuracy_score(y_train, net(X_train)))
accuracy_score(y_test, net(X_test))`
    })
  ));

describe('a stream', () => {
  const stream = (...body: string[]) => `${LOAD}
m = SGDClassifier().partial_fit(X[:300], y[:300])
for lo in range(300, 3000, 300):
    xb, yb = X[lo:lo + 300], y[lo:lo + 300]
    ${body.join('\n    ')}`;
  checkCases(rule, {
    'each batch is scored, then learnt': stream(
      'print(f1_score(yb, m.predict(xb)))',
      'm.partial_fit(xb, yb)'
    ),
    'each batch is learnt, then scored': stream(
      'm.partial_fit(xb, yb)',
      'print(m.score(xb, yb)) # <-'
    ),
    'all rows are scored before each round': stream(
      'print(m.score(X, y)) # <-',
      'm.partial_fit(X, y)'
    )
  });
});
