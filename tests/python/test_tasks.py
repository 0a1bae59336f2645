"""The judge of the six tasks denies success to each kind of worthless score."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

sys.path.insert(0, str(Path(__file__).parents[2] / "benchmarks"))
import tasks
from task_cases import Case
from task_scores import score_run

RATINGS = Case("R", ("raw.csv",), "", "", "rmse", "y", unusable=("after",), entities=("user",))
SPEND = Case("S", ("raw.csv",), "", "", "r2_log", None)


def faults(case, folder, raw, table, predicted, truth=None, **results):
    test = table.iloc[-len(predicted) :]
    raw.to_csv(folder / "raw.csv", index=False)
    table.to_csv(folder / "data_engineered.csv", index_label="row")
    saved = {"y_true": test.y if truth is None else truth, "y_pred": predicted}
    pd.DataFrame(saved, test.index).to_csv(folder / "predictions.csv", index_label="row")
    results = {"target": "y", "split": "time", "features": ["x"], "test": {}, **results}
    results["metric"] = "mae" if case is SPEND else case.metric
    (folder / "baseline_metrics.json").write_text(json.dumps(results))
    return "; ".join(score_run(case, folder, folder).faults)


@pytest.fixture(autouse=True)
def one_thread():
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        yield


def test_a_score_on_the_files_own_rows(tmp_path):
    rng = np.random.default_rng(0)
    raw = pd.DataFrame({"user": rng.integers(20, size=1500), "x": rng.integers(4, size=1500)})
    raw = raw.assign(y=raw.x + rng.normal(size=1500), after=0)
    test = raw[-300:]

    def found(predicted=test.x, table=raw, **more):
        return faults(RATINGS, tmp_path, raw, table, predicted, **more)

    assert found() == ""
    assert found(test.y) == "is so good that it may leak"
    assert found(test.x * 0 + 1.5) == "does not beat the dummy; is worse than the reference"
    leaky = raw.assign(usual=raw.groupby("user").y.transform("mean"))
    assert found(table=leaky, truth=test.x, features=["after"], test={"rmse": 0.5}).split("; ") == [
        "y_true is not the data's own target",
        "reports another score",
        "uses after",
        "leaks the test rows' targets into usual",
    ]


def test_a_score_on_a_built_target(tmp_path):
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(400), rng.integers(1, 12, size=400))
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(200, size=len(who)), "D")
    prices = rng.uniform(1, 500, len(who)).round(2)
    raw = pd.DataFrame({"CustomerID": who, "InvoiceDate": days, "Quantity": 1, "UnitPrice": prices})

    def found(length, noise, kept=lambda spend: spend):
        recent = raw[raw.InvoiceDate > days.max() - pd.Timedelta(days=length)]
        spend = recent.groupby("CustomerID").UnitPrice.sum().reindex(range(400), fill_value=0)
        table = kept(spend).to_frame("y")
        truth = table.y[-200:]
        guess = truth.where(np.arange(200) % 10 >= 10 * noise, table.y.median())
        return faults(SPEND, tmp_path, raw, table, guess)

    assert found(90, 0.7) == ""
    assert found(90, 0.1) == "is so good that it may leak"
    assert (
        found(200, 0.7)
        == "y_true is not the spend of 90 days; leaves out the customers who did not return"
    )
    assert "did not return" in found(90, 0.7, lambda spend: spend[spend > 0])


def test_missing_files_are_named_with_their_source(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["tasks", "--data", str(tmp_path), "--only", "T4"])
    with pytest.raises(SystemExit, match="2"):
        tasks.main()
    assert "T4: online_retail.csv.gz, from UCI Online Retail" in capsys.readouterr().err
