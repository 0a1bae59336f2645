"""Takes the paper's six tasks from their raw files to a verified report, and judges the result.

    npm run tasks -- --data FOLDER [--model ID] [--only NAME]... [--json FILE] [--out DIR]

docs/tasks.md describes the method and the files that FOLDER must hold.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from task_cases import CASES, JUPYTER, TASKS, Case
from task_scores import score_run

NOTEBOOK, RUN = "analysis.ipynb", "analysis.muse"
SUCCESS, FAILURE, NEEDS_MODEL = "success", "failure", "needs a model"
CALLS = {"reply": "agent", "prose": "wording", "judgement": "judging"}
VERDICTS = ("passed", "failed", "inconclusive")
HEADINGS = (
    *("Task", "Result", "Split", "Metric", "Score", "Dummy", "Reference"),
    *("Passed / failed / inconclusive", "Warnings", "Calls + wording and judging", "Tokens", "s"),
)


@dataclass
class Result:
    task: str
    metric: str
    outcome: str = FAILURE
    model: str = ""
    seconds: float = 0
    split: str | None = None
    score: float | None = None
    dummy: float | None = None
    reference: float | None = None
    verdicts: list[dict[str, str]] = field(default_factory=list)
    warnings: list[dict[str, Any]] = field(default_factory=list)
    calls: dict[str, int] = field(default_factory=dict)
    tokens: dict[str, int] = field(default_factory=dict)
    #: Each denies success.
    faults: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def jupyter(*arguments: object) -> subprocess.CompletedProcess[str]:
    command = [JUPYTER, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL)


def ending(text: str) -> str:
    return " ".join(re.sub(r"\x1b\[[\d;]*m", "", text).split())[-500:]


def add_costs(result: Result, out: Path) -> None:
    trace = out / RUN / "trace.jsonl"
    lines = trace.read_bytes().splitlines() if trace.exists() else []
    paid = [event for event in map(json.loads, lines) if event["type"] in CALLS]
    paid = [event for event in paid if "failure" not in event]
    result.calls = {name: sum(one["type"] == kind for one in paid) for kind, name in CALLS.items()}
    result.tokens = dict(sum((Counter(event["usage"]) for event in paid), Counter()))


def add_verdicts(result: Result, out: Path) -> None:
    verified = jupyter("muse", "verify", out / NOTEBOOK, "--format", "json")
    result.verdicts = json.loads(verified.stdout or "[]")
    result.faults += [
        f"{one['verdict']}: {one['claim']} ({one['evidence']})"
        for one in result.verdicts
        if one["verdict"] != "passed"
    ]
    if not result.verdicts:
        result.faults.append(f"nothing was verified: {ending(verified.stderr)}")


def add_warnings(result: Result, out: Path) -> None:
    [checked] = json.loads(jupyter("muse", "check", out / NOTEBOOK, "--format", "json").stdout)
    if "error" in checked:
        result.faults.append(f"the notebook cannot be checked: {checked['error']}")
    result.warnings = checked.get("warnings", [])
    for one in result.warnings:
        kept = result.faults if one["severity"] == "high" else result.remarks
        kept.append(f"warning ({one['severity']}): {one['message']} [{one['rule']}]")


def add_rerun(result: Result, out: Path, scored: Path) -> None:
    """Without MUSE, a copy of the notebook must predict the same, and score a file."""
    # Beside the original, since the notebook names its data by a relative path.
    with tempfile.TemporaryDirectory(dir=out.parent) as folder:
        copy = Path(shutil.copyfile(out / NOTEBOOK, Path(folder, NOTEBOOK)))
        notebook = nbformat.read(copy, as_version=4)
        notebook.cells.append(nbformat.v4.new_code_cell(f"score_file({str(scored)!r});"))
        nbformat.write(notebook, copy)
        rerun = jupyter("execute", copy, "--inplace")
        if rerun.returncode != 0:
            result.faults.append(f"the notebook fails in a fresh kernel: {ending(rerun.stderr)}")
            return
        result.remarks += [
            f"a cell warns: {ending(output.text)}"
            for cell in nbformat.read(copy, as_version=4).cells
            for output in cell.get("outputs", [])
            if output.get("name") == "stderr"
        ]
        try:
            again, first = (
                pd.read_csv(Path(each, RUN, "predictions.csv")) for each in (folder, out)
            )
            pd.testing.assert_frame_equal(again, first)
        except (AssertionError, OSError):
            result.faults.append("a fresh kernel gives other predictions")
        name = Path(scored.name.removesuffix(".gz")).stem
        saved = Path(folder, RUN, f"scored_{name}.csv")
        answers = pd.read_csv(saved).get("prediction") if saved.exists() else None
        if answers is None or answers.empty or answers.isna().any():
            result.faults.append(f"the last cell leaves no complete {saved.name}")


def judge(result: Result, case: Case, data: Path, out: Path) -> None:
    """Fills in the result of a run that has finished."""
    try:
        for name, value in asdict(score_run(case, data, out / RUN)).items():
            setattr(result, name, value)
    except (KeyError, ValueError, TypeError) as error:
        result.faults.append(f"its files cannot be scored: {error!r}")
    add_verdicts(result, out)
    add_warnings(result, out)
    add_rerun(result, out, data / case.files[0])
    result.outcome = FAILURE if result.faults else SUCCESS


def attempt(case: Case, data: Path, out: Path, model: str | None) -> Result:
    result = Result(case.name, case.metric)
    options = ["--goal", case.goal, "--out", out, *(["--model", model] if model else [])]
    start = time.perf_counter()
    run = jupyter("muse", "run", *(data / name for name in case.files), *options)
    result.seconds = round(time.perf_counter() - start, 1)
    result.model = run.stdout.partition("\n")[0].removeprefix("Working with ").removesuffix(".")
    is_built_in = result.model == "the built-in analyst"
    add_costs(result, out)
    if run.returncode == 0:
        judge(result, case, data, out)
    elif is_built_in and case.needs_model:
        result.outcome = NEEDS_MODEL
        result.remarks.append(ending(run.stderr))
    else:
        result.faults.append(f"the run did not finish: {ending(run.stderr)}")
    if is_built_in and result.seconds > case.seconds:
        result.remarks.append(f"took over {case.seconds} s")
    return result


def row(result: Result) -> str:
    verdicts = Counter(one["verdict"] for one in result.verdicts)
    warnings = Counter(one["severity"] for one in result.warnings)
    figures = (result.score, result.dummy, result.reference)
    cells = (
        *(result.task, result.outcome, result.split or "", result.metric),
        *("" if figure is None else f"{figure:.3f}" for figure in figures),
        " / ".join(str(verdicts[name]) for name in VERDICTS),
        ", ".join(f"{number} {severity}" for severity, number in warnings.items()) or "0",
        f"{result.calls['agent']} + {result.calls['wording'] + result.calls['judging']}",
        f"{sum(result.tokens.values()):,}",
        f"{result.seconds:.0f}",
    )
    return f"| {' | '.join(cells)} |"


def main() -> int:
    # npm starts a script in the checkout, wherever the user is.
    def path(text: str) -> Path:
        return Path(os.environ.get("INIT_CWD", "."), text).resolve()

    parser = argparse.ArgumentParser("npm run tasks --", description="Runs the six tasks.")
    parser.add_argument("--data", type=path, required=True, help="the folder of the data sets")
    parser.add_argument("--model", help="as for jupyter muse run (default: whatever is set up)")
    parser.add_argument("--only", action="append", choices=[case.name for case in CASES])
    parser.add_argument("--json", type=path, help="a file for every figure, verdict and warning")
    parser.add_argument("--out", type=path, help="a new folder in which to keep the runs")
    args = parser.parse_args()
    cases = [case for case in CASES if case.name in args.only] if args.only else TASKS
    absent = [
        f"\n  {case.name}: {', '.join(names)}, from {case.source}"
        for case in cases
        if (names := [name for name in case.files if not (args.data / name).is_file()])
    ]
    if absent:
        parser.error(f"{args.data} lacks these. Get them, or use --only:{''.join(absent)}")
    if args.out and args.out.exists():
        parser.error(f"{args.out} exists already; name a new folder")
    if args.json and (args.json.is_dir() or not args.json.parent.is_dir()):
        parser.error(f"{args.json} cannot be written; name a file in a folder that exists")

    print(f"| {' | '.join(HEADINGS)} |", "|---" * len(HEADINGS) + "|", sep="\n", flush=True)
    results: list[Result] = []
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases:
            out = (args.out or Path(scratch).resolve()) / case.name
            results.append(attempt(case, args.data, out, args.model))
            print(row(results[-1]), flush=True)
            # After each task, since a model's runs take long and cost money.
            if args.json:
                text = json.dumps([asdict(result) for result in results], indent=2)
                args.json.write_text(text + "\n", encoding="utf-8")
    outcomes = Counter(result.outcome for result in results)
    models = ", ".join({result.model: None for result in results if result.model})
    print(f"\n{outcomes[SUCCESS]} of {len(results)} succeeded, with {models or 'no model'}.")
    for result in results:
        print(*(f"{result.task} fails: {text}\n" for text in result.faults), sep="", end="")
        print(*(f"{result.task}: {text}\n" for text in result.remarks), sep="", end="")
    return 1 if outcomes[FAILURE] else 0


if __name__ == "__main__":
    sys.exit(main())
