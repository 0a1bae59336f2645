import { preprocessingLeakage as rule } from '../../../src/monitor/rules/leakage/preprocessing-leakage';
import { warningsOf } from '../../support/rules';
import { checkCases, FILES, LOAD, SCORE, SPLIT } from './cases';

const before = (code: string) => `${LOAD}\n${code}\n# %%\n${SPLIT}\n${SCORE}`;
const after = (code: string) => `${LOAD}\n${SPLIT}\n# %%\n${code}\n${SCORE}`;

describe('fires', () =>
  checkCases(rule, {
    scaler: before('X = StandardScaler().fit_transform(X) # <-'),
    'scaler fitted early, applied late': `${LOAD}
sc = MinMaxScaler().fit(X) # <-
${SPLIT}
X_train, X_test = sc.transform(X_train), sc.transform(X_test)
${SCORE}`,
    'an alias of a function': before('from sklearn.preprocessing import scale as z\nX = z(X) # <-'),
    'many steps, one cause': before(
      'X["a"] = X["a"].fillna(X["a"].mean()) # <-\nX["b"] = X.b.fillna(X.b.median())\nX = PCA(3).fit_transform(X)'
    ),
    'fill in place': before('X["a"].fillna(X["a"].mode()[0], inplace=True) # <-'),
    'fill through an alias': before('other = X\nother.fillna(other.mean(), inplace=True) # <-'),
    'fill by a dict': before('X = X.fillna({"a": X.a.median()}) # <-'),
    'fill by a mask': before('X.loc[X.a.isnull(), "a"] = np.nanmean(X.a) # <-'),
    'fill by a chained store': before('X.a[X.a == 0] = X.a.mean() # <-'),
    'fill by group': before(
      'X["a"] = X.groupby("g")["a"].transform(lambda s: s.fillna(s.median())) # <-'
    ),
    'fill in a loop': before('for c in X.columns:\n    X[c] = X[c].fillna(X[c].mean()) # <-'),
    'fill by a row function': before(`typical = X.groupby("g").a.mean() # <-
def fill(row):
    if pd.isnull(row.a):
        return typical[row.g]
    return row.a
X["a"] = X.apply(fill, axis=1)`),
    'fill by a model': before(`known, unknown = X[X.a.notnull()], X[X.a.isnull()]
filler = RandomForestRegressor().fit(known[["b"]], known.a) # <-
X.loc[X.a.isnull(), "a"] = filler.predict(unknown[["b"]])`),
    'scaling by hand': before('X = (X - X.min()) / (X.max() - X.min()) # <-'),
    'a table that holds predictions': before(
      'X["p"] = Ridge().fit(other, other.y).predict(X)\nX = scale(X) # <-'
    ),
    'scaling in place': before('X = X.values\nX -= X.mean(axis=0) # <-'),
    'scaling by apply': before('X = X.apply(lambda c: (c - c.mean()) / c.std()) # <-'),
    'a library function by apply': before(
      'from scipy.stats import zscore\nX = X.apply(zscore) # <-'
    ),
    'a helper that changes its argument': before(
      'def clean(d):\n    d["a"] = d["a"].fillna(d["a"].mean()) # <-\n# %%\nclean(X)'
    ),
    'a class of the notebook': before(`class Prep:
    def __init__(self, data):
        self.data = data
    def run(self):
        self.data = StandardScaler().fit_transform(self.data) # <-
        return self.data
X = Prep(X).run()`),
    'an imputer into an array': before(
      'X = X.values\nimp = Imputer().fit(X[:, 1:3]) # <-\nX[:, 1:3] = imp.transform(X[:, 1:3])'
    ),
    'a column transformer': before(
      'X = ColumnTransformer([("c", OneHotEncoder(), ["g"]), ("n", StandardScaler(), ["a"])]).fit_transform(X) # <-'
    ),
    'a vectoriser on a cleaned corpus': before(`corpus = []
for i in range(0, 1000):
    words = re.sub("[^a-z]", " ", df["text"][i]).split()
    corpus.append(" ".join([stem(w) for w in words]))
X = CountVectorizer().fit_transform(corpus).toarray() # <-`),
    'a tokenizer': before(
      't = Tokenizer()\nt.fit_on_texts(df.text) # <-\nX = pad_sequences(t.texts_to_sequences(df.text))'
    ),
    'text beside numbers': before(
      'words = TfidfVectorizer().fit_transform(df.text) # <-\nX = scipy.sparse.hstack([X[["a"]], words])'
    ),
    'scaled columns joined back': before(
      'z = pd.DataFrame(StandardScaler().fit_transform(X[["a"]]), columns=["z"]) # <-\nX = pd.concat([X, z], axis=1)'
    ),
    'columns of length one': before('X = X / np.linalg.norm(X, axis=0) # <-'),
    'fill by set_value': before('X.set_value(X.a.isnull(), "a", X.a.median()) # <-'),
    ranks: before('X = X.rank() # <-'),
    'quantile bands': before('X["band"] = pd.qcut(X.a, 4, labels=False) # <-'),
    'clusters as a feature': before('X["c"] = KMeans(3).fit(X).labels_ # <-'),
    'columns chosen by a selector': before(
      's = RFE(Ridge()).fit(X, y) # <-\nX = X[X.columns[s.support_]]'
    ),
    'columns named by a selector': before(
      's = SelectKBest().fit(X, y) # <-\nX = X[list(s.get_feature_names_out())]'
    ),
    'group means joined on': before(
      'X = X.merge(df.groupby("g").a.mean().reset_index(), on="g") # <-'
    ),
    'columns chosen by correlation': before(
      'c = df.corr()["y"].abs() # <-\nX = df[c[c > 0.3].index]'
    ),
    'refitted on the test rows': after(
      'sc = StandardScaler()\nX_train = sc.fit_transform(X_train)\nX_test = sc.fit_transform(X_test) # <-'
    ),
    'fitted on both sides': after(
      'v = TfidfVectorizer().fit(list(X_train.t) + list(X_test.t)) # <-\nX_train, X_test = v.transform(X_train), v.transform(X_test)'
    ),
    'a second test of unknown origin': `${before('X = scale(X) # <-')}\nmodel.score(elsewhere(), y)`,
    'cross-validation only': `${LOAD}\nX = scale(X) # <-\ncross_val_score(SVC(), X, y)`,
    'a split that is never scored': `${LOAD}\nX = scale(X) # <-\n${SPLIT}\nSVC().fit(X_train, y_train)`,
    'two files joined and cut apart': `${FILES}
both = pd.concat([train, test])
both = both.fillna(both.mean()) # <-
a, b = both[:len(train)], both[len(train):]
Ridge().fit(a, train.y).predict(b)`,
    'windows of a scaled series': `${LOAD}
data = MinMaxScaler().fit_transform(df[["y"]].values) # <-
size = int(len(data) * 0.7)
def windows(d):
    xs, ys = [], []
    for i in range(len(d) - 5):
        xs.append(d[i:i + 4, 0])
        ys.append(d[i + 4, 0])
    return np.array(xs), np.array(ys)
a, b = windows(data[0:size, :])
c, d = windows(data[size:len(data), :])
model = Sequential()
model.fit(a, b, epochs=9)
mean_squared_error(d, model.predict(c))`,
    'a model written by hand': `${LOAD}
X = (X - np.min(X)) / (np.max(X) - np.min(X)) # <-
${SPLIT}
def logistic_regression(a, b, c, d):
    return np.dot(a.T, b)
logistic_regression(X_train, y_train, X_test, y_test)`,
    statsmodels: `${LOAD}
df["a"] = df.a.fillna(df.a.mean()) # <-
part = df.sample(frac=0.8)
rest = df.drop(part.index)
fit = smf.ols("y ~ a", data=part).fit()
r2_score(rest.y, fit.predict(rest))`,
    polars: `import polars as pl
df = pl.read_csv("data.csv")
df = df.with_columns(pl.col("a").fill_null(pl.col("a").mean())) # <-
X, y = df.drop("y"), df["y"]
${SPLIT}\n${SCORE}`,
    'Python 2 and a timed cell': `from sklearn.cross_validation import *
${LOAD}
print "rows", len(X)
get_ipython().run_cell_magic('time', '', 'X = scale(X)\\nprint(1)') # <-
${SPLIT}\n${SCORE}`,
    'a file written and read back': `${LOAD}
df.fillna(df.mean()).to_csv("clean.csv") # <-
X = pd.read_csv("clean.csv")
${SPLIT}\n${SCORE}`
  }));

describe('stays quiet', () =>
  checkCases(rule, {
    'fitted on the training rows': after(
      'sc = StandardScaler()\nX_train = sc.fit_transform(X_train)\nX_test = sc.transform(X_test)'
    ),
    'a training mean for both sides': after(
      'm = X_train.a.mean()\nfor d in [X_train, X_test]:\n    d["a"] = d.a.fillna(m)'
    ),
    'a pipeline in cross-validation': `${LOAD}\ncross_val_score(make_pipeline(StandardScaler(), SVC()), X, y)`,
    categories: before(
      'X["g"] = LabelEncoder().fit_transform(X.g)\nX = OneHotEncoder().fit_transform(pd.get_dummies(X))'
    ),
    'row by row': before(
      'X["m"] = X[["a", "b"]].mean(axis=1)\nX["n"] = X.t.apply(lambda t: np.mean([len(w) for w in t.split()]))\nX = Normalizer().fit_transform(np.log1p(X) / 255)'
    ),
    'the words of each text': before(
      'X["n"] = X.t.apply(lambda t: np.mean([1 for w in t.split()]))'
    ),
    'each image by its own maximum': before('X = np.array([row / row.max() for row in X.values])'),
    'each image file by its own mean': before(`X = []
for n in range(100):
    image = cv2.imread(f"{n}.png")
    X.append(image - image.mean())`),
    'the mean of two columns': before('X["m"] = np.mean([X.a, X.b], axis=0)'),
    'bands that end at the largest value': before('X["band"] = pd.cut(X.a, [0, 10, X.a.max()])'),
    constants: before('X = SimpleImputer(strategy="constant").fit_transform(X.fillna(0))'),
    'a vocabulary that is given': before(
      'X = CountVectorizer(vocabulary=["a"]).fit_transform(df.t)'
    ),
    'the number of classes': before('y = np.eye(y.max() + 1)[y]'),
    'fixed bands': before('X["band"] = pd.cut(X.a, [0, 10, 20])'),
    'a rolling mean': before('X["m"] = X.a.shift().rolling(7).mean()'),
    'days since the first date': before('X["age"] = (X.date - X.date.min()).dt.days'),
    'a column that is dropped again': before(
      'X["band"] = pd.qcut(X.a, 4)\nX = X.drop("band", axis=1)'
    ),
    'a column that is not chosen': before('X["z"] = X.a / X.a.max()\nX = X[["a", "b"]]'),
    'a copy for a plot': before(
      'Z = X.copy()\nZ["a"] = scale(Z.a)\nplt.scatter(*PCA(2).fit_transform(Z).T)'
    ),
    'a result that is thrown away': before('X.fillna(X.mean())\nprint(X.describe())'),
    ...Object.fromEntries(
      ['pd.json_normalize(json.load(open("a.json")))', 'warehouse.read_orders("2024")'].map(
        source => [
          `a date at which to split, in a table from ${source}`,
          `import json, warehouse, numpy as np, pandas as pd
from sklearn.linear_model import Ridge
t = ${source}
t["split"] = np.where(t.day < t.day.quantile(0.8), "train", "test")
train, test = t[t.split == "train"], t[t.split == "test"]
Ridge().fit(train[["a"]], train.y).score(test[["a"]], test.y)`
        ]
      )
    ),
    'rows filtered by a statistic': before('X = X[X.a < X.a.quantile(0.99)]'),
    'columns dropped for their gaps': before('X = X.loc[:, X.isnull().mean() < 0.5]'),
    'a table of one row for each group': before('X = df.groupby("customer").mean()'),
    'groups joined to their names': before(
      'X = df.groupby("customer").mean().merge(df[["customer", "name"]])'
    ),
    'names joined to their groups': before(
      'X = df[["customer"]].drop_duplicates().merge(df.groupby("customer").mean())'
    ),
    'statistics of another table': before(
      'X = X.merge(pd.read_csv("shops.csv").groupby("g").mean(), on="g")'
    ),
    'folds beside a clean test': after(
      'sc = StandardScaler().fit(X_train)\nX_train, X_test = sc.transform(X_train), sc.transform(X_test)\nGridSearchCV(SVC(), grid).fit(X_train, y_train)'
    ),
    'fitted inside each fold': `${LOAD}
for a, b in KFold(5).split(X):
    sc = StandardScaler().fit(X.iloc[a])
    Ridge().fit(sc.transform(X.iloc[a]), y[a]).score(sc.transform(X.iloc[b]), y[b])`,
    'refitted on all rows at the end': `${after('')}\nRidge().fit(scale(X), y)`,
    'joined only to list categories': `${FILES}
both = pd.get_dummies(pd.concat([train, test]))
train, test = both[both.y.notnull()], both[both.y.isnull()]
sc = StandardScaler().fit(train)
Ridge().fit(sc.transform(train), train.y).predict(sc.transform(test))`,
    'rows with and without answers': `${LOAD}
known, unknown = df.dropna(subset=["y"]), df[df.y.isnull()]
sc = StandardScaler().fit(known)
Ridge().fit(sc.transform(known), known.y).predict(sc.transform(unknown))`,
    'a switch that is off': before(
      'def prepare(d, scaled=False):\n    if scaled:\n        d = scale(d)\n    return d\nX = prepare(X)'
    ),
    'test windows that start in the training rows': `${LOAD}
past, future = df[:800], df[800:]
sc = MinMaxScaler().fit(past)
model = Ridge().fit(sc.transform(past), past.y)
total = pd.concat([past, future])
model.predict(sc.transform(total[len(total) - len(future) - 60:]))`
  }));

test.each([
  ['X = SelectKBest(k=3).fit_transform(X, y)', 'high'],
  ['X["rate"] = df.g.map(df.groupby("g")["y"].mean())', 'high'],
  ['X["rate"] = df.groupby("g")["y"].transform("mean")', 'high'],
  ['X = TargetEncoder().fit_transform(X, y)', 'high'],
  ['X["rate"] = df.groupby("g")["a"].transform("mean")', 'medium'],
  ['X = StandardScaler().fit_transform(X, y)', 'medium']
])('%s is %s', async (code, severity) => {
  expect(await warningsOf(rule, before(code))).toMatchObject([{ severity }]);
});
