import { targetLeakage } from '../../../src/monitor/rules/evaluation/target-leakage';
import type { RunState } from '../../../src/trace/state';
import { scriptCells } from '../../../src/workspace/script';
import { warningsOf } from '../../support/rules';
import { fromCode, notebook, onKernel, SPLIT } from './cases';

const FIT = 'model = Ridge().fit(X_train, y_train)\nprint(model.score(X_test, y_test))';
const OTHERS = 'X, y = df.drop(columns="price"), df["price"]';
const homes = (...cells: string[]) =>
  notebook('df = pd.read_csv("homes.csv")', ...cells, SPLIT, FIT);
const RATIO = 'df["per_room"] = df["price"] / df["rooms"]';

fromCode(targetLeakage, {
  fires: {
    'a target that is not dropped': [
      homes('X = df.drop(columns="id")', 'y = df["price"]'),
      'X = df.drop',
      'is given “price”, the very column'
    ],
    'a drop whose result is lost': [
      homes('df.drop(columns="price")\nX, y = df, df.price'),
      'model =',
      'is given “price”'
    ],
    'a target in the list of inputs': [
      homes('inputs = ["rooms", "price"]', 'X, y = df[inputs], df["price"]'),
      'inputs =',
      'is given “price”'
    ],
    'a ratio of the target': [homes(RATIO, OTHERS), RATIO, '“per_room” is computed from “price”'],
    'a ratio made by assign': [
      homes('T = "price"\ndf = df.assign(age=2020 - df.built, dear=lambda d: d[T] > 9)', OTHERS),
      'df = df.assign',
      '“dear” is computed'
    ],
    'a column two steps from the target': [
      homes(RATIO, 'df["log"] = np.log(df.per_room)', 'X, y = df[["log"]], df.price'),
      RATIO,
      '“log” is computed'
    ],
    'two inputs with one cause': [
      homes(RATIO, 'df["log"] = np.log(df.per_room)', OTHERS),
      RATIO,
      'is computed from “price”'
    ],
    'the column that the target restates': [
      homes('df["dear"] = (df.price > 9).astype(int)', 'X, y = df.drop(columns="dear"), df.dear'),
      'X, y =',
      'is given “price”, from which its target “dear” is computed'
    ],
    'a window that holds the value to predict': [
      homes('df["trend"] = df["price"].rolling(7).mean()', OTHERS),
      'df["trend"]',
      '“trend” is computed'
    ],
    'such a window on one line with a lag': [
      homes('df["trend"] = df.price.rolling(7).mean(); df["last"] = df.price.shift(1)', OTHERS),
      'df["trend"]',
      '“trend” is computed'
    ],
    'a running total that holds the value to predict': [
      homes('df["so_far"] = df.price.cumsum() - df["rooms"]', OTHERS),
      'df["so_far"]',
      '“so_far” is computed'
    ],
    'one leak under two models': [
      homes(RATIO, OTHERS, 'print(cross_val_score(Ridge(), X, y))'),
      RATIO,
      '“per_room”'
    ]
  },
  quiet: {
    'a dropped target': homes(OTHERS),
    'a target left out by a set difference': homes(
      'X, y = df[df.columns.difference(["price"])], df.price'
    ),
    'a column chosen at run time': homes('X, y = df[df.columns[0]].values, df.price'),
    'a model of one series': homes(
      OTHERS,
      'print(ExponentialSmoothing(df["price"]).fit().forecast(7))'
    ),
    'a popped target': homes('y = df.pop("price")\nX = df'),
    'a deleted target': homes('y = df["price"]\ndel df["price"]\nX = df'),
    'columns chosen by position': homes('X, y = df.iloc[:, :-1], df["price"]'),
    'columns chosen by a comprehension': homes(
      'X, y = df[[c for c in df if c != "price"]], df.price'
    ),
    'a ratio that is only explored': homes(RATIO, 'X, y = df[["rooms"]], df["price"]'),
    'a lag of the target': homes('df["before"] = df["price"].shift(1).rolling(7).mean()', OTHERS),
    'a running mean of the earlier rows': homes(
      'g = df.groupby("town").price\ndf["usual"] = (g.cumsum() - df.price) / df.earlier',
      OTHERS
    ),
    'arithmetic on a lag': homes(
      'before = df.price.shift(1)\ndf["lag"] = before * 2\ndf["rate"] = df.lag / df.rooms',
      OTHERS
    ),
    'a mean by group, which is preprocessing leakage': homes(
      'df["usual"] = df.groupby("town")["price"].transform("mean")',
      OTHERS
    ),
    'a later value as the target': homes(
      'df["next"] = df.price.shift(-1)',
      'X, y = df.drop(columns="next"), df["next"]'
    ),
    'an unnamed later value as the target': homes('X, y = df[["price"]], df["price"].shift(-1)'),
    'a target that is a ratio, with one of its parts': homes(
      RATIO,
      'X, y = df[["rooms"]], df.per_room'
    ),
    'columns converted together': homes(
      'df[["rooms", "price"]] = df[["rooms", "price"]] * 1.0',
      OTHERS
    )
  }
});

it('leaves an input alone that the user confirmed', async () => {
  const keeping = (...keep: string[]) =>
    warningsOf(targetLeakage, {
      cells: scriptCells(homes(RATIO, OTHERS)),
      runs: [{ dir: 'a.muse', reports: new Map(), state: { hints: { keep } } as RunState }]
    });
  expect(await keeping('rooms')).toHaveLength(1);
  expect(await keeping('per_room')).toEqual([]);
});

const DAYS = `df = pd.DataFrame(rng.integers(10, 900, (600, 3)), columns=["casual", "registered", "temp"])
df.eval("cnt = casual + registered", inplace=True)
df.eval("takings = 3 * cnt + 5", inplace=True)
df.eval("busy = cnt > 900", inplace=True)
df.to_csv("days.csv", index=False)`;
const days = (choice: string, fit = FIT) =>
  notebook(DAYS, 'days = pd.read_csv("days.csv")', choice, SPLIT, fit);
const BANDS = 'days["band"] = pd.qcut(days["cnt"], 3, labels=False)';
const picked = (test: string) => `X, y = days[[c for c in days if ${test}]], days.cnt`;
const piped = (columns: string) => `from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
model = make_pipeline(make_column_transformer(("passthrough", ${columns}), Ridge())
model.fit(X_train, y_train).score(X_test, y_test)`;
const WHOLE = `${BANDS}\nX, y = days, days.cnt`;
const CLASSIFY = FIT.replace('Ridge()', 'DecisionTreeClassifier()');
const iris = (target: string) =>
  notebook(
    'from sklearn.datasets import load_iris\nX, kind = load_iris(return_X_y=True, as_frame=True)',
    `y = ${target}`,
    SPLIT,
    CLASSIFY
  );

onKernel(targetLeakage, {
  fires: {
    'two inputs that add up to the target': [
      days('X, y = days.drop(columns=["cnt", "takings", "busy"]), days.cnt'),
      'X, y =',
      '“casual” and “registered” give away “cnt”, which equals casual + registered'
    ],
    'an input that is the target in other units': [
      days('inputs = ["temp", "takings"]\nX, y = days[inputs], days.cnt'),
      'inputs =',
      '“takings” alone gives away “cnt”'
    ],
    'an input that is computed before the columns are lost to view': [
      days('days = days.assign(rate=days.cnt / days.temp)\nX, y = days.iloc[:, [2, 6]], days.cnt'),
      'days = days.assign',
      'give away “cnt”'
    ],
    'a coarse copy of the target, among columns that only the run shows': [
      days(`${BANDS}\n${picked('c in ("temp", "band")')}`),
      BANDS,
      '“band” is computed from “cnt”'
    ],
    'a copy of the target that the pipeline picks': [
      days(WHOLE, piped('["temp", "band"])')),
      BANDS,
      '“band” is computed'
    ],
    'a target that the pipeline passes through with the rest': [
      days('X, y = days[["temp", "cnt"]], days.cnt', piped('["temp"]), remainder="passthrough"')),
      'X, y =',
      'the very column'
    ],
    'an input that decides the class': [
      days('X, y = days[["temp", "cnt"]], days.busy', CLASSIFY),
      'X, y =',
      '“cnt” alone gives away “busy”'
    ],
    'a leak that both the code and the run show, in an array': [
      days('X, y = days[["temp", "cnt"]].values, days.cnt'),
      'X, y =',
      'the very column'
    ]
  },
  quiet: {
    'one part of a sum': days('X, y = days[["temp", "registered"]], days.cnt'),
    'a line through one input': days('X, y = days[["takings"]], days.cnt'),
    'a copy of the target that the run shows to be left out': days(
      `${BANDS}\n${picked('c in ("temp", "casual")')}`
    ),
    'a copy of the target that is then lagged': days(
      `${BANDS}\ndays["band"] = days["band"].shift(1, fill_value=0)\n${picked('c in ("temp", "band")')}`
    ),
    'a whole table, of which the pipeline picks honest columns': days(WHOLE, piped('["temp"])')),
    iris: iris('kind'),
    'the iris that one petal tells apart': iris('kind == 0')
  }
});
