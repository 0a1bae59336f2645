"""Runs the built-in analyst on real data sets, and checks its speed, score and notebooks.

    python benchmarks/analyst.py DATA_DIR [--only NAME]... [--out DIR]

docs/analyst.md describes the method and the files that DATA_DIR must hold.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

JUPYTER = str(Path(sys.executable).with_name("jupyter"))
TOLERANCE = 0.03
LARGE_GAIN = 0.1

Score = Callable[[Any, Any], float]
SCORES: dict[str, Score] = {
    "r2": metrics.r2_score,
    "r2_log": lambda y, p: metrics.r2_score(np.log1p(y), np.log1p(np.maximum(p, 0))),
    "roc_auc": metrics.roc_auc_score,
    "accuracy": metrics.accuracy_score,
}


@dataclass(frozen=True)
class Case:
    name: str
    file: str
    goal: str
    target: str
    metric: str
    #: Identifiers, free text and leaks: neither model may use them.
    unusable: tuple[str, ...] = ()
    #: The column that the test rows must be the latest by.
    time: str | None = None
    dates: tuple[str, ...] = ()
    #: Numbers that are labels.
    codes: tuple[str, ...] = ()
    seconds: int = 30


CASES = [
    Case(
        "T1", "Food_Delivery_Times.csv", "predict delivery time", "Delivery_Time_min", "r2",
        unusable=("Order_ID",),
    ),
    Case(
        "T2", "store_demand.csv", "Forecast sales", "sales", "r2",
        time="date", dates=("date",), codes=("store", "item"), seconds=90,
    ),
    Case(
        "T3", "telco_churn.csv", "Which customers will churn?", "Churn", "roc_auc",
        unusable=("customerID",),
    ),
    Case(
        "T6", "online_news.csv", "How many shares will an article get?", "shares", "r2_log",
        time="url", dates=("url",),
    ),
    Case(
        "housing", "california_housing.csv", "predict the median house value",
        "median_house_value", "r2",
    ),
    Case(
        "bike", "bike_sharing_day.csv", "Predict cnt, the number of bikes rented", "cnt", "r2",
        unusable=("instant", "casual", "registered"), time="dteday", dates=("dteday",),
    ),
    Case(
        "penguins", "penguins_raw.csv", "Which species is this penguin?", "Species", "accuracy",
        unusable=("Sample Number", "Individual ID", "Comments"), dates=("Date Egg",),
    ),
]  # fmt: skip


def read(case: Case, path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, na_values=" ").rename(columns=str.strip)
    for name in case.dates:
        found = table[name].str.extract(r"(\d{4}[-/]\d\d[-/]\d\d)", expand=False)
        table[name] = pd.to_datetime(found)
    return table


def reference(case: Case, table: pd.DataFrame, is_test: Any) -> Any:
    """What default boosted trees predict for the test rows, from all the other rows."""
    x = table.drop(columns=[case.target, *case.unusable, *case.dates])
    for name in case.dates:
        for part in ("year", "month", "day", "day_of_week", "day_of_year"):
            x[f"{name} {part}"] = getattr(table[name].dt, part)
    labels = [*case.codes, *x.select_dtypes(exclude="number")]
    x[labels] = x[labels].astype("category")
    y = table.loc[~is_test, case.target]
    if case.metric in ("roc_auc", "accuracy"):
        model = HistGradientBoostingClassifier(random_state=0).fit(x[~is_test], y)
        if case.metric == "accuracy":
            return model.predict(x[is_test])
        return model.predict_proba(x[is_test])[:, 1]
    is_log = case.metric == "r2_log"
    model = HistGradientBoostingRegressor(random_state=0)
    predicted = model.fit(x[~is_test], np.log1p(y) if is_log else y).predict(x[is_test])
    return np.expm1(predicted) if is_log else predicted


def paired_margin(score: Score, truth: Any, ours: Any, theirs: Any) -> float:
    """Half the width of the 95% bootstrap interval of the difference in score."""
    rng = np.random.default_rng(0)
    samples = (rng.integers(len(truth), size=len(truth)) for _ in range(300))
    gaps = [score(truth[rows], ours[rows]) - score(truth[rows], theirs[rows]) for rows in samples]
    low, high = np.quantile(gaps, [0.025, 0.975])
    return float(high - low) / 2


def rerun_problems(out: Path) -> list[str]:
    """Runs the notebook in a fresh kernel, which must write the same predictions again."""
    saved = out / "analysis.muse" / "predictions.csv"
    before = pd.read_csv(saved)
    saved.unlink()
    command = [JUPYTER, "execute", "analysis.ipynb", "--output", "rerun.ipynb"]
    rerun = subprocess.run(command, cwd=out, capture_output=True, text=True)
    if rerun.returncode != 0:
        return [f"the notebook fails in a fresh kernel: {rerun.stderr[-500:]}"]
    cells = json.loads((out / "rerun.ipynb").read_text(encoding="utf-8"))["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    problems = [f"a cell warns: {each['text']}" for each in outputs if each.get("name") == "stderr"]
    try:
        pd.testing.assert_frame_equal(pd.read_csv(saved), before)
    except AssertionError:
        problems.append("a fresh kernel gives other predictions")
    return problems


def check(case: Case, data: Path, out: Path) -> tuple[str, list[str]]:
    """A row of the results table, and what fell short."""
    path = data / case.file
    command = [JUPYTER, "muse", "run", str(path), "--goal", case.goal, "--out", str(out)]
    start = time.perf_counter()
    run = subprocess.run([*command, "--model", "builtin"], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if run.returncode != 0:
        return f"| {case.name} | failed |", [(run.stdout + run.stderr)[-500:]]

    results = json.loads((out / "analysis.muse" / "baseline_metrics.json").read_text())
    if (results["target"], results["metric"]) != (case.target, case.metric):
        return f"| {case.name} | failed |", [f"scored {results['metric']} of {results['target']}"]
    predictions = pd.read_csv(out / "analysis.muse" / "predictions.csv").sort_values("row")
    table = read(case, path)
    is_test = table.index.isin(predictions["row"])
    truth = table.loc[is_test, case.target].to_numpy()
    is_same_truth = np.array_equal(truth, predictions["y_true"])
    if case.metric == "roc_auc":
        truth = truth == max(truth)
    ours = predictions["y_score" if case.metric == "roc_auc" else "y_pred"].to_numpy()
    theirs = reference(case, table, is_test)
    score = SCORES[case.metric]
    our_score, their_score = score(truth, ours), score(truth, theirs)
    margin = max(TOLERANCE, paired_margin(score, truth, ours, theirs))

    used = sorted(set(results["features"]) & set(case.unusable))
    is_latest = case.time is None or (
        results["split"] == "time"
        and table[case.time][~is_test].max() < table[case.time][is_test].min()
    )
    faults = {
        f"took over {case.seconds} s": seconds > case.seconds,
        "y_true is not the file's target": not is_same_truth,
        "reports another score": abs(results["test"][case.metric] - our_score) > 1e-6,
        "is worse than the reference": our_score < their_score - margin,
        "gains so much that it may leak": our_score > their_score + max(LARGE_GAIN, margin),
        f"uses {used}": bool(used),
        f"is not split by {case.time}": not is_latest,
    }
    figures = [results["dummy"][case.metric], our_score, their_score, margin]
    cells = [case.name, f"{seconds:.1f}", results["split"], results["recommended"], case.metric]
    row = " | ".join([*cells, *(f"{figure:.3f}" for figure in figures)])
    return f"| {row} |", [fault for fault, found in faults.items() if found] + rerun_problems(out)


def main() -> int:
    parser = argparse.ArgumentParser(description="Benchmarks the built-in analyst.")
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("--only", action="append", choices=[case.name for case in CASES])
    parser.add_argument("--out", type=Path, help="a new folder in which to keep the runs")
    args = parser.parse_args()
    cases = [case for case in CASES if not args.only or case.name in args.only]
    absent = [case.file for case in cases if not (args.data / case.file).exists()]
    if absent:
        parser.error(f"{args.data} lacks {', '.join(absent)}")

    print("| Data | Seconds | Split | Model | Metric | Dummy | Analyst | Reference | Margin |")
    print("|---" * 9 + "|", flush=True)
    failures = []
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases:
            out = (args.out or Path(scratch)).resolve() / case.name
            row, problems = check(case, args.data.resolve(), out)
            print(row, flush=True)
            failures += [f"{case.name}: {problem}" for problem in problems]
    print("", *failures or ["All checks passed."], sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
