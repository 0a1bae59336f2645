"""Scores a run's predictions without MUSE, and finds what makes the score worthless."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder
from task_cases import Case, read

TOLERANCE = 0.03
FEWEST_TEST_ROWS = 0.05
SPEND_DAYS = 90
#: Of the rank correlation, which no choice of scale changes. Honest forecasts stay under 0.6.
SPEND_CEILING = 0.75

Score = Callable[[Any, Any], float]


def logged(amounts: Any) -> Any:
    return np.log1p(np.maximum(amounts, 0))


SCORES: dict[str, Score] = {
    "r2": metrics.r2_score,
    "r2_log": lambda y, p: metrics.r2_score(logged(y), logged(p)),
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "roc_auc": metrics.roc_auc_score,
    "accuracy": metrics.accuracy_score,
}


@dataclass(frozen=True)
class Scored:
    split: str
    metric: str
    score: float
    dummy: float
    reference: float | None
    faults: list[str]


def constant(metric: str, known: Any) -> Any:
    if metric in ("roc_auc", "accuracy"):
        return 0.5 if metric == "roc_auc" else known.mode()[0]
    if metric == "mae":
        return known.median()
    return np.expm1(logged(known).mean()) if metric == "r2_log" else known.mean()


def reference(case: Case, table: pd.DataFrame, is_test: Any) -> Any:
    """What default boosted trees predict for the test rows, from all the other rows."""
    x = table.drop(columns=[case.target, *case.unusable, *case.dates])
    y = table.loc[~is_test, case.target]
    for name in case.dates:
        for part in ("year", "month", "day", "day_of_week", "day_of_year"):
            x[f"{name} {part}"] = getattr(table[name].dt, part)
    labels = [*case.codes, *x.select_dtypes(exclude="number")]
    x[labels] = x[labels].astype("category")
    known, new = x[~is_test].copy(), x[is_test].copy()
    if entities := list(case.entities):
        encoder = TargetEncoder(target_type="continuous", cv=KFold(shuffle=True, random_state=0))
        known[entities] = encoder.fit_transform(known[entities], y)
        new[entities] = encoder.transform(new[entities])
    if case.metric in ("roc_auc", "accuracy"):
        model = HistGradientBoostingClassifier(random_state=0).fit(known, y)
        return model.predict(new) if case.metric == "accuracy" else model.predict_proba(new)[:, 1]
    is_log = case.metric == "r2_log"
    model = HistGradientBoostingRegressor(random_state=0).fit(known, logged(y) if is_log else y)
    return np.expm1(model.predict(new)) if is_log else model.predict(new)


def paired_margin(score: Score, truth: Any, ours: Any, theirs: Any) -> float:
    """Half the width of the 95% bootstrap interval of the difference in score."""
    rng = np.random.default_rng(0)
    samples = (rng.integers(len(truth), size=len(truth)) for _ in range(100))
    gaps = [score(truth[rows], ours[rows]) - score(truth[rows], theirs[rows]) for rows in samples]
    low, high = np.quantile(gaps, [0.025, 0.975])
    return float(high - low) / 2


def is_future_spend(orders: pd.DataFrame, truth: Any) -> bool:
    """Whether these are what customers spent in one window, gross or net of returns.

    Cleaning changes some customers' totals, so a third must agree to the cent. By chance few do.
    """
    orders = orders.dropna(subset="CustomerID")
    days = pd.to_datetime(orders["InvoiceDate"]).dt.normalize()
    amounts = orders["Quantity"] * orders["UnitPrice"]
    claimed = np.round(truth[truth > 0] * 100)
    for counted in (amounts, amounts.clip(lower=0)):
        daily = counted.groupby([days, orders["CustomerID"]]).sum().unstack(fill_value=0)
        windows = daily.asfreq("D", fill_value=0).rolling(SPEND_DAYS).sum().dropna()
        for totals in np.round(windows.to_numpy() * 100):
            if np.isin(claimed, totals).sum() > len(claimed) / 3:
                return True
    return False


def means_of_all_rows(case: Case, table: pd.DataFrame, engineered: pd.DataFrame) -> list[str]:
    """The features that are a mean of the target, taken with the test rows in it."""
    features = engineered.select_dtypes("number")
    means = [table.groupby(key)[str(case.target)].transform("mean") for key in case.entities]
    return [
        str(name)
        for name, values in features.items()
        if any(np.allclose(values, mean[features.index], atol=0.006) for mean in means)
    ]


def score_run(case: Case, data: Path, run: Path) -> Scored:
    """Raises KeyError or ValueError if the run's files are not as docs/formats.md describes."""
    results = json.loads((run / "baseline_metrics.json").read_text(encoding="utf-8"))
    predictions = pd.read_csv(run / "predictions.csv").sort_values("row")
    engineered = pd.read_csv(run / "data_engineered.csv", index_col="row")
    raw = read(case, data)
    table = raw if case.target else engineered.sort_index()
    column = table[case.target or results["target"]]
    is_test = table.index.isin(predictions["row"])
    truth = column[is_test].to_numpy()
    if len(truth) != len(predictions):
        raise ValueError("predictions.csv has rows that the data does not, or has one twice")
    given = predictions["y_true"].to_numpy()
    if case.metric == "roc_auc":
        truth, given = truth == max(truth), given == max(given)
    is_same_truth = np.allclose(truth, given) if truth.dtype.kind == "f" else (truth == given).all()

    # The goal leaves the scale of a built target open, and no model is good on both.
    metric = results["metric"] if not case.target and results["metric"] in SCORES else case.metric
    score, sign = SCORES[metric], -1 if metric in ("rmse", "mae") else 1
    ours = predictions["y_score" if case.metric == "roc_auc" else "y_pred"].to_numpy()
    guess = np.full(len(truth), constant(metric, column[~is_test]))
    own, dummy = score(truth, ours), score(truth, guess)
    used = sorted(set(results["features"]) & set(case.unusable))
    means = means_of_all_rows(case, table, engineered)
    is_latest = case.time is None or raw[case.time][~is_test].max() < raw[case.time][is_test].min()
    faults = {
        "y_true is not the data's own target": not is_same_truth,
        "tests on too few rows": is_test.mean() < FEWEST_TEST_ROWS,
        "reports another score": abs(results["test"].get(metric, own) - own) > 1e-3,
        "does not beat the dummy": sign * (own - dummy) <= paired_margin(score, truth, ours, guess),
        f"uses {', '.join(used)}": bool(used),
        f"leaks the test rows' targets into {', '.join(means)}": bool(means),
        f"does not test on the latest rows by {case.time}": not is_latest,
    }
    theirs = None
    if case.target:
        predicted = reference(case, table, is_test)
        theirs = score(truth, predicted)
        gain = sign * (own - theirs)
        margin = max(TOLERANCE, paired_margin(score, truth, ours, predicted))
        faults["is worse than the reference"] = gain < -margin
        faults["is so good that it may leak"] = gain > max(case.large_gain, margin)
    else:
        ranking, miss = pd.Series(ours).corr(pd.Series(truth), "spearman"), SCORES["mae"]
        faults[f"y_true is not the spend of {SPEND_DAYS} days"] = not is_future_spend(raw, truth)
        faults["leaves out the customers who did not return"] = not (truth <= 0).any()
        faults["is so good that it may leak"] = ranking > SPEND_CEILING
        faults["misses by more than the dummy in money"] = miss(truth, ours) > miss(truth, guess)
    return Scored(results["split"], metric, own, dummy, theirs, [*filter(faults.get, faults)])
