// Made-up weekly sales, and the cells with which a scripted model forecasts them.
import { csv, day } from '../../tests/analyst/tables';

const STORES = ['Harbour', 'Market', 'Station'];
/** Each item's usual sales, the size of its yearly swing, and its noise. */
const ITEMS = [
  ['ice cream', 120, 0.5, 0.06],
  ['lemonade', 90, 0.4, 0.06],
  ['salad', 60, 0.25, 0.08],
  ['batteries', 30, 0, 0.3]
] as const;
export const SERIES = STORES.length * ITEMS.length;
export const ROWS = SERIES * 4 * 52;

/** Four years. Batteries alone have no season. */
export const DEMAND = csv(ROWS, ({ normal }, at) => {
  const [week, store] = [Math.floor(at / SERIES), at % STORES.length];
  const [item, usual, swing, noise] = ITEMS[Math.floor(at / STORES.length) % ITEMS.length];
  const season = 1 - swing * Math.cos((2 * Math.PI * week) / 52);
  const sales = usual * (1 + store / 4) * (1 + week / 2000) * season * (1 + noise * normal());
  return { week: day(7 * week), store: STORES[store], item, sales: Math.max(0, Math.round(sales)) };
});

export const DROPNA = 'table = table.dropna()';
/** Training lasts until this file is there. */
export const ENOUGH = 'enough';

const OBJECTIVE = `import numpy as np
import pandas as pd

raw = pd.read_csv("demand.csv", parse_dates=["week"])
print("Rows:", len(raw))
print("Series:", raw.groupby(["store", "item"]).ngroups)
raw.head()`;

const ISSUES = `print("Missing values:", raw.isna().sum().sum())
print("Repeated weeks:", raw.duplicated(["week", "store", "item"]).sum())`;

const CLEANING = `test_weeks = 26
cutoff = raw["week"].max() - pd.Timedelta(weeks=test_weeks)
clean = raw.assign(row=raw.index, split=np.where(raw["week"] > cutoff, "test", "train"))
clean.to_csv(RUN_DIR / "data_cleaned.csv", index=False)
print("Test weeks:", test_weeks)
print("Test rows:", (clean["split"] == "test").sum())`;

const EDA = `import matplotlib.pyplot as plt

past = clean[clean["split"] == "train"]
by_month = past.groupby(past["week"].dt.month)["sales"].mean()
by_month.plot.bar(title="Average weekly sales by month", xlabel="Month", ylabel="Units", figsize=(6, 3))
plt.savefig(RUN_DIR / "eda_season.png", bbox_inches="tight")
plt.show()
print("Best month:", round(by_month.max()))
print("Worst month:", round(by_month.min()))
print("Series:", past.groupby(["store", "item"]).ngroups)`;

const FEATURES = `table = clean.copy()
history = table.groupby(["store", "item"])["sales"]
table["last_week"] = history.shift(1)
table["last_year"] = history.shift(52)
table["month"] = table["week"].dt.month
${DROPNA}
features = ["last_week", "last_year", "month"]
table.to_csv(RUN_DIR / "data_engineered.csv", index=False)
print("Rows:", len(table))`;

const MODELING = `import json
import os
import time

import joblib
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import r2_score
from sklearn.model_selection import TimeSeriesSplit, cross_val_score

train, test = table[table["split"] == "train"], table[table["split"] == "test"]
model = RandomForestRegressor(n_estimators=20, min_samples_leaf=5, random_state=0)
print("Training", "began", flush=True)
while not os.path.exists("${ENOUGH}"):
    time.sleep(0.05)
cv = cross_val_score(model, train[features], train["sales"], cv=TimeSeriesSplit(3), scoring="r2")
model.fit(train[features], train["sales"])
dummy = DummyRegressor().fit(train[features], train["sales"])
y_pred = model.predict(test[features])
r2 = r2_score(test["sales"], y_pred)
dummy_r2 = r2_score(test["sales"], dummy.predict(test[features]))
print(f"Test R²: {r2:.4f}")
print(f"Dummy R²: {dummy_r2:.4f}")

joblib.dump(model, RUN_DIR / "model.joblib")
test[["row"]].assign(y_true=test["sales"], y_pred=y_pred).to_csv(RUN_DIR / "predictions.csv", index=False)
results = dict(
    target="sales", task="regression", split="time", features=features, excluded={},
    recommended="random forest", metric="r2", test={"r2": r2}, dummy={"r2": dummy_r2},
    cv={"random forest": {"mean": cv.mean(), "std": cv.std()}},
)
(RUN_DIR / "baseline_metrics.json").write_text(json.dumps(results));`;

const SCORING = `from pathlib import Path

NEW_FILE = None


def score_file(path):
    new = pd.read_csv(path)
    if missing := [name for name in features if name not in new]:
        raise ValueError(f"The file lacks these columns: {missing}")
    new["prediction"] = joblib.load(RUN_DIR / "model.joblib").predict(new[features])
    new.to_csv(RUN_DIR / f"scored_{Path(path).stem}.csv", index=False)
    return new


if NEW_FILE:
    score_file(NEW_FILE)
else:
    print("To forecast other weeks, set NEW_FILE and run this cell.")`;

/** The latest number that a cell printed after this label. */
export type Shown = (label: string) => string;

interface Work {
  title: string;
  source: string;
  summary(shown: Shown): string;
}

export const WORK: Record<string, Work> = {
  objective: {
    title: 'Read the sales',
    source: OBJECTIVE,
    summary: shown => `The aim is to forecast next week's sales, from ${shown('Rows')} weekly rows.`
  },
  issues: {
    title: 'Look for gaps and repeats',
    source: ISSUES,
    summary: shown =>
      `There are ${shown('Missing values')} missing values and ${shown('Repeated weeks')} repeated weeks.`
  },
  cleaning: {
    title: 'Set the latest weeks aside',
    source: CLEANING,
    summary: shown => `The last ${shown('Test weeks')} weeks are set aside to test the forecast.`
  },
  eda: {
    title: 'Plot the sales by month',
    source: EDA,
    summary: shown =>
      `Sales have a strong yearly season, from ${shown('Worst month')} a week in winter to ${shown('Best month')} in summer. ` +
      `There are ${shown('Series')} store-item pairs, each a series of its own.`
  },
  features: {
    title: 'Add earlier sales',
    source: FEATURES,
    summary: shown =>
      `Added last week's sales, last year's and the month. The table has ${shown('Rows')} rows.`
  },
  modeling: {
    title: 'Train and score a random forest',
    source: MODELING,
    summary: shown => `The random forest has an R² of ${shown('Test R²')} on the test rows.`
  },
  report: {
    title: 'Score a new file',
    source: SCORING,
    summary: shown =>
      `The random forest is recommended, with an R² of ${shown('Test R²')} on the test rows. It forecasts one week ahead.`
  }
};
