"""Times ordinary cells on two real kernels, one with the probes and one without.

    python benchmarks/probes.py [--rows N]... [--repeats N]

Each figure is the least processor time of several runs, which other work hardly moves.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from jupyter_client.manager import start_new_kernel

ROOT = Path(__file__).resolve().parent.parent
ATTACH = "from python_kernel_helpers import probes; probes.attach()"
SETUP = """
import copy, time
import numpy as np, pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

rng = np.random.default_rng(0)
plans = pd.DataFrame({"plan_code": range(4), "name": ["a", "b", "c", "d"], "fee": range(4)})
df = pd.DataFrame(rng.normal(size=(ROWS, 4)), columns=["x1", "x2", "x3", "x4"])
df["user_id"] = np.arange(ROWS) // 5
df["plan_code"] = rng.integers(0, 4, ROWS)
df["plan"] = plans["name"].array.take(df["plan_code"].to_numpy())
df["day"] = pd.Timestamp("2020") + pd.to_timedelta(np.arange(ROWS), "s")
df["y"] = df.x1 + rng.normal(size=ROWS)
df.loc[::50, "x4"] = np.nan
X, y = df[["x1", "x2", "x3"]], df["y"]
"""
CELLS = {
    "No table": "total = sum(range(1000))",
    "Show": "df.head()",
    "New column": "df['ratio'] = df.x1 / df.x2",
    "Drop gaps": "out = df.dropna()",
    "Filter": "out = df[df.x1 > 0]",
    "Total by group": "out = df.groupby('plan').y.mean()",
    "Merge": "out = df.merge(plans, on='plan_code', how='left')",
    "Split": "out = None\nX_train, X_test, y_train, y_test = train_test_split(X, y)",
    "Scale": "out = StandardScaler().fit_transform(X_train)",
    "Fit": "model = LinearRegression().fit(X_train, y_train)",
    "Score": "r2_score(y_test, model.predict(X_test))",
    "Deep copy": "out = copy.deepcopy([[n] for n in range(20_000)])",
}
CLOCK = {"now": "__import__('time').process_time()"}


def run(client: Any, code: str) -> float:
    """Runs a cell, or nothing, and returns the kernel's processor time afterwards."""
    reply = client.execute_interactive(
        code, silent=not code, user_expressions=CLOCK, output_hook=lambda _: None
    )["content"]
    if reply["status"] != "ok":
        raise SystemExit(f"{code} failed: {reply['ename']}: {reply['evalue']}")
    return float(reply["user_expressions"]["now"]["data"]["text/plain"])


def time_cells(rows: int, repeats: int, probed: bool) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        # One thread, since idle threads that spin would count as processor time.
        threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        env = {**os.environ, **threads, "PYTHONPATH": str(ROOT), "IPYTHONDIR": folder}
        manager, client = start_new_kernel(cwd=folder, env=env, stderr=subprocess.DEVNULL)
        try:
            run(client, ATTACH if probed else "")
            run(client, f"ROWS = {rows}\n{SETUP}")
            times = {}
            for name, code in CELLS.items():
                spans = [(run(client, ""), run(client, code)) for _ in range(repeats)]
                times[name] = 1000 * min(end - start for start, end in spans)
            return times
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, action="append")
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    sizes = options.rows or [10_000, 1_000_000, 10_000_000]
    table = {name: [name] for name in CELLS}
    for rows in sizes:
        plain, probed = (time_cells(rows, options.repeats, on) for on in (False, True))
        for name, base in plain.items():
            extra = probed[name] - base
            mark = " (over)" if extra > max(10, 0.05 * base) else ""
            table[name].append(f"{base:,.0f} {extra:+.1f}{mark}")
    heading = ["Cell, in ms", *(f"{rows:,} rows" for rows in sizes)]
    for line in [heading, ["---"] * len(heading), *table.values()]:
        print("|", " | ".join(line), "|")


if __name__ == "__main__":
    main()
