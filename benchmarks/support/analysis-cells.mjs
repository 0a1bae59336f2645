// A seven-stage analysis of a table of orders, as a careful analyst would write it at any size.
//
// Reading, checking, cleaning, joining, splitting, exploring and the linear model take all rows.
// The CSV files, the cross-validation and the boosted trees take a sample of at most 100,000.

/** Python that writes the table. It has gaps, a placeholder, two spellings and repeated rows. */
export const tableSource = (file, rows, seed) => `
import numpy as np, pyarrow as pa, pyarrow.csv, pyarrow.parquet
rng, rows = np.random.default_rng(${seed}), ${rows}
plan, items = rng.integers(0, 4, rows), rng.poisson(3, rows) + 1
distance, weight = rng.gamma(2, 5, rows).round(2), rng.lognormal(0, 0.5, rows).round(3)
regions = pa.array(["north", "south", "east", "west", "North "])
order = np.arange(rows)
order[500::1000] -= 1
table = pa.table({
    "order_id": np.arange(rows),
    "day": np.datetime64("2024-01-01") + rng.integers(0, 730, rows),
    "region": regions.take(rng.choice(5, rows, p=[0.24, 0.25, 0.25, 0.25, 0.01])),
    "plan_code": plan,
    "items": items,
    "distance": np.where(rng.random(rows) < 0.01, -999, distance),
    "weight": pa.array(weight, mask=rng.random(rows) < 0.02),
    "hours": (20 + 0.8 * distance + 2 * weight + items - 3 * plan + rng.normal(0, 4, rows)).round(1),
}).take(order)
${file.endsWith('.csv') ? 'pyarrow.csv.write_csv' : 'pyarrow.parquet.write_table'}(table, ${JSON.stringify(file)})
`;

const plot = (file, drawing) => `${drawing}
plt.savefig(RUN_DIR / "${file}")
plt.show()`;

/** For each stage, its cells' sources by their titles. */
export const analysisCells = file => ({
  objective: {
    'Read the orders': `import numpy as np
import pandas as pd

raw = pd.read_${file.endsWith('.csv') ? 'csv' : 'parquet'}(${JSON.stringify(file)}${file.endsWith('.csv') ? ', parse_dates=["day"]' : ', to_pandas_kwargs={"date_as_object": False}'})
print(len(raw), "rows")
raw.head()`,
    'List the columns': 'print(raw.dtypes)',
    'Describe the target': 'TARGET = "hours"\nprint(raw[TARGET].describe())'
  },
  issues: {
    'Count the gaps': 'print(raw.isna().sum())',
    'Count repeated orders': 'print(raw["order_id"].duplicated().sum(), "repeated")',
    'Look for placeholders': 'print(raw[["items", "distance", "weight"]].agg(["min", "max"]))',
    'List the regions': 'print(raw["region"].value_counts())'
  },
  cleaning: {
    'Remove repeated orders': `clean = raw.drop_duplicates("order_id").reset_index(names="row")
print(len(raw) - len(clean), "of", len(raw), "rows removed")`,
    'Repair the values': `clean["distance"] = clean["distance"].mask(clean["distance"] < 0)
clean["region"] = clean["region"].str.strip().str.lower().astype("category")
print(clean.isna().sum())`,
    'Add the plans': `plans = pd.DataFrame({"plan_code": [0, 1, 2, 3], "fee": [0.0, 4.0, 9.0, 19.0]})
clean = clean.merge(plans, on="plan_code", how="left", validate="many_to_one")
print(len(clean), "rows")`,
    'Set the test rows aside': `from sklearn.model_selection import train_test_split

train, test = train_test_split(clean, test_size=0.2, random_state=0)
print(len(train), "training rows and", len(test), "test rows")`,
    'Save the cleaned table': `clean.to_parquet(RUN_DIR / "data_cleaned.parquet")
share = min(1, 100_000 / len(clean))
some_train, some_test = (part.head(int(share * len(part))) for part in (train, test))
some = pd.concat([some_train.assign(split="train"), some_test.assign(split="test")])
some.to_csv(RUN_DIR / "data_cleaned.csv", index=False)
print(len(some), "rows in the sample")`
  },
  eda: {
    'Plot the target': plot(
      'eda_target.png',
      'import matplotlib.pyplot as plt\n\nplt.hist(train[TARGET], bins=40)'
    ),
    'Plot the trend': plot('eda_trend.png', 'train.groupby("day")[TARGET].mean().plot()'),
    'Compare the regions': 'print(train.groupby("region")[TARGET].agg(["mean", "std"]))',
    'Find what goes with the target': `numeric = ["items", "distance", "weight", "fee"]
print(train[numeric].corrwith(train[TARGET]))`
  },
  features: {
    'Build the inputs': `def inputs(orders):
    return orders[numeric].assign(load=orders["weight"] * orders["items"])


X_train, y_train = inputs(train), train[TARGET]
X_test, y_test = inputs(test), test[TARGET]
print(X_train.shape)`,
    'Save the inputs': `engineered = pd.concat([some[["row", "split", TARGET]], inputs(some)], axis=1)
engineered.to_csv(RUN_DIR / "data_engineered.csv", index=False)`
  },
  modeling: {
    'Define the models': `from sklearn.dummy import DummyRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

models = {
    "linear": make_pipeline(SimpleImputer(), StandardScaler(), Ridge()),
    "boosting": HistGradientBoostingRegressor(max_iter=50, random_state=0),
}`,
    'Compare the models': `cv = {
    name: cross_val_score(model, inputs(some_train), some_train[TARGET], cv=3).mean()
    for name, model in models.items()
}
print(pd.Series(cv))`,
    'Fit the linear model': `model = models["linear"].fit(X_train, y_train)
dummy = DummyRegressor().fit(X_train, y_train)`,
    'Score the test rows': `predicted = model.predict(X_test)
score, floor = r2_score(y_test, predicted), r2_score(y_test, dummy.predict(X_test))
print(f"R2 is {score:.4f}, and {floor:.4f} for the dummy")`,
    'Save the results': `import json

import joblib

joblib.dump(model, RUN_DIR / "model.joblib")
predictions = pd.DataFrame({"row": test["row"], "y_true": y_test, "y_pred": predicted})
predictions.head(len(some_test)).to_csv(RUN_DIR / "predictions.csv", index=False)
results = dict(
    target=TARGET, task="regression", split="random", features=numeric, excluded={},
    recommended="linear", metric="r2", test={"r2": score}, dummy={"r2": floor},
    cv={name: {"mean": mean} for name, mean in cv.items()},
)
(RUN_DIR / "baseline_metrics.json").write_text(json.dumps(results));`
  },
  report: {
    'Show the typical miss': `def score_file(path):
    return model.predict(inputs(pd.read_csv(path)))

print(f"{np.median(np.abs(y_test - predicted)):.2f} hours")`
  }
});
