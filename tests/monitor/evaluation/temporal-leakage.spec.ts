import { temporalLeakage } from '../../../src/monitor/rules/evaluation/temporal-leakage';
import { fromCode, notebook, onKernel, SPLIT } from './cases';

const LOAD = 'df = pd.read_csv("sales.csv", parse_dates=["date"])';
const LAG = 'df["before"] = df["sales"].shift(1)';
const CHOOSE = 'X, y = df.drop(columns=["date", "sales"]), df["sales"]';
const IN_ORDER = 'X_train, X_test, y_train, y_test = train_test_split(X, y, shuffle=False)';
const FIT = 'model = Ridge().fit(X_train, y_train)\nprint(model.score(X_test, y_test))';
const BY_SAMPLE = `X_train = X.sample(frac=0.8, random_state=0)
X_test = X.drop(X_train.index)
y_train, y_test = y[X_train.index], y[X_test.index]`;
const sales = (step: string, split = IN_ORDER) => notebook(LOAD, step, CHOOSE, split, FIT);
const folds = (cv: string) =>
  notebook(LOAD, LAG, CHOOSE, `print(cross_val_score(Ridge(), X, y, cv=${cv}))`);

fromCode(temporalLeakage, {
  fires: {
    'lags that are split at random': [sales(LAG, SPLIT), SPLIT, 'split at random'],
    'a stated forecast that is split at random': [
      sales('# Forecast the sales', SPLIT),
      SPLIT,
      'split at random'
    ],
    'a sample of the days': [sales(LAG, BY_SAMPLE), 'X_train = X.sample', 'split at random'],
    'shuffled folds': [folds('KFold(5, shuffle=True)'), 'print(cross', 'split at random'],
    'a shift from later rows': [
      sales('df["before"] = df.groupby("shop")["sales"].shift(-1)'),
      'df["before"]',
      '“before” is taken from later rows'
    ],
    'a centred window, a step away': [
      notebook(
        LOAD,
        'df["trend"] = df.sales.rolling(7, center=True).mean()\ndf["log"] = np.log(df.trend)',
        'X, y = df[["log"]], df.sales',
        IN_ORDER,
        FIT
      ),
      'df["trend"]',
      'centred window'
    ],
    'a backward fill': [sales(`${LAG}\ndf = df.bfill()`), 'df = df.bfill', 'filled from later'],
    'a backward fill in place': [
      sales(`${LAG}\ndf.fillna(method="bfill", inplace=True)`),
      'df.fillna',
      'filled from later'
    ],
    'an interpolation': [
      sales(`${LAG}\ndf["temp"] = df["temp"].interpolate()`),
      'df["temp"]',
      'filled from later'
    ]
  },
  quiet: {
    'lags with the latest rows as the test': sales(LAG),
    'folds that move forward': folds('TimeSeriesSplit(5)'),
    'dates that are incidental': sales('df["age"] = 2020 - df["built"]', SPLIT),
    'predictions that are called forecasts': sales('', `${SPLIT}\n# The forecasts are poor`),
    'a later value as the target': notebook(
      LOAD,
      'df["next"] = df.sales.shift(-1)\nX, y = df[["sales"]], df["next"]',
      IN_ORDER,
      FIT
    ),
    'a centred window that is only drawn': sales('df.sales.rolling(7, center=True).mean().plot()'),
    'a forward fill': sales(`${LAG}\ndf = df.ffill()`),
    'a backward fill of the first rows only': sales(`${LAG}\ndf = df.ffill().bfill()`),
    'a backward fill with no forecast': sales('df = df.bfill()', SPLIT),
    'a backward fill after the model': `${sales(LAG)}\n# %%\nshown = df.bfill()`
  }
});

const DAYS = `df = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=400), "temp": rng.random(400)})
df["sales"] = np.arange(400) + 50 * df["temp"]`;

const atCutOffs = (dates: string[]) =>
  notebook(
    DAYS,
    `# Forecast the sales\ndf["date"] = pd.to_datetime(np.resize(${JSON.stringify(dates)}, 400))`,
    CHOOSE,
    'print(cross_val_score(Ridge(), X, y, cv=KFold(5, shuffle=True)))'
  );

onKernel(temporalLeakage, {
  fires: {
    'shuffled cases of two cut-off dates': [
      atCutOffs(['2020-01-01', '2020-04-01']),
      'print(cross',
      'split at random'
    ],
    'a series in date order': [
      notebook(DAYS, CHOOSE, SPLIT, FIT),
      SPLIT,
      '% of the test rows are earlier by “date” than the last training row'
    ],
    'a series with Unix times': [
      notebook(DAYS, 'df["date"] = 1_600_000_000_000 + 86_400_000 * df.index', CHOOSE, SPLIT, FIT),
      SPLIT,
      'earlier by “date”'
    ],
    'a forecast that is split by hand': [
      notebook(DAYS, `# Forecast the sales\n${CHOOSE}`, BY_SAMPLE, FIT),
      'X_train = X.sample',
      'earlier by “date”'
    ]
  },
  quiet: {
    'a series that is split in order': notebook(DAYS, CHOOSE, IN_ORDER, FIT),
    'shuffled cases of one cut-off date': atCutOffs(['2020-01-01']),
    'dates in no order': notebook(
      DAYS,
      'df["date"] = rng.permutation(df["date"])',
      CHOOSE,
      SPLIT,
      FIT
    )
  }
});
