"""Plants faults in correct analyses of real data, and counts how many `jupyter muse check` finds.

    python benchmarks/planted.py DATA_DIR [--only RULE]... [--out DIR]

docs/planted-faults.md describes the method, and the files in benchmarks/planted/.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomllib
from nbclient import NotebookClient
from nbformat import NotebookNode
from task_cases import CASES, JUPYTER

HERE = Path(__file__).with_suffix("")
RULES = sorted(path.stem for path in (HERE / "faults").glob("*.toml"))
MARKDOWN = "%%markdown\n"
REQUIRED_SHARE = 0.9
#: The rules whose plants are meant to raise an exception.
FAILING = {"execution-error", "invented-data"}
OVERWRITING = "overwriting-raw-data"

Finding = dict[str, Any]


@dataclass(frozen=True)
class Analysis:
    files: list[str]
    #: Each cell's source by its name, in order.
    cells: dict[str, str]


@dataclass(frozen=True)
class Plant:
    rule: str
    name: str
    analysis: str
    #: The cells in which the fault can be mended.
    at: list[str]
    cells: dict[str, str | dict[str, str]]
    #: If given, the correct analysis runs first, and then only these cells, as edited.
    rerun: list[str] = field(default_factory=list)
    #: It was written from the rule's definition, without reading its code.
    blind: bool = False


def read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


ANALYSES = {path.stem: Analysis(**read(path)) for path in sorted(HERE.glob("analyses/*.toml"))}


def edited(plant: Plant) -> dict[str, str]:
    correct = ANALYSES[plant.analysis].cells
    cells = {name + added: "" for name in correct for added in ("", "+", "++")} | correct
    for name, edit in plant.cells.items():
        if name not in cells or (isinstance(edit, dict) and cells[name].count(edit["old"]) != 1):
            raise SystemExit(f"The plant “{plant.name}” does not fit the cell “{name}”.")
        cells[name] = (
            edit if isinstance(edit, str) else cells[name].replace(edit["old"], edit["new"])
        )
    return {name: source for name, source in cells.items() if source}


def notebook(cells: dict[str, str]) -> dict[str, Any]:
    def cell(index: int, source: str) -> dict[str, Any]:
        common = {"id": f"cell-{index}", "metadata": {}, "source": source.removeprefix(MARKDOWN)}
        if source.startswith(MARKDOWN):
            return common | {"cell_type": "markdown"}
        return common | {"cell_type": "code", "execution_count": None, "outputs": []}

    return {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": {"name": "python3", "display_name": "", "language": "python"}},
        "cells": [cell(index, source) for index, source in enumerate(cells.values())],
    }


def write(path: Path, data: Path, analysis: Analysis, cells: dict[str, str]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    for name in analysis.files:
        shutil.copyfile(data / name, path.with_name(name))
    path.write_text(json.dumps(notebook(cells)), encoding="utf-8")
    return path


def save_outputs(path: Path, edits: dict[int, str]) -> None:
    """Runs the notebook and then the edited cells in one kernel, and saves it as a person would."""
    saved = json.loads(path.read_text(encoding="utf-8"))
    cells = saved["cells"]
    steps = [*enumerate(cell["source"] for cell in cells), *edits.items()]
    session = NotebookNode(saved | {"metadata": NotebookNode(), "cells": []})
    session.cells = [
        NotebookNode(cells[index] | {"source": source, "metadata": NotebookNode()})
        for index, source in steps
    ]
    NotebookClient(session, record_timing=False).execute(
        cwd=str(path.parent), stderr=subprocess.DEVNULL
    )
    for (index, _), cell in zip(steps, session.cells, strict=True):
        cells[index] = cell
    path.write_text(json.dumps(saved), encoding="utf-8")


def check(paths: list[Path], *options: str) -> list[list[Finding]]:
    if not paths:
        return []
    command = [JUPYTER, "muse", "check", *map(str, paths), "--format", "json", *options]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode not in (0, 1) or not done.stdout:
        raise SystemExit(f"A notebook could not be checked:\n{done.stdout}{done.stderr}")
    return [entry["warnings"] for entry in json.loads(done.stdout)]


def named(warnings: list[Finding], cells: dict[str, str]) -> list[Finding]:
    return [warning | {"cell": list(cells)[warning["cell"]]} for warning in warnings]


def badges(label: str, warnings: list[Finding]) -> list[str]:
    return [
        f"{label}: {each['rule']} in cell {each['cell']}: {each['message']}"
        for each in warnings
        if each["severity"] != "note"
    ]


def check_correct(names: list[str], data: Path, folder: Path) -> dict[str, list[Finding]]:
    """The warnings with measured facts, and those from the saved notebook alone."""
    paths = [write(folder / f"{n}.ipynb", data, ANALYSES[n], ANALYSES[n].cells) for n in names]
    measured = check(paths, "--execute")
    for path in paths:
        save_outputs(path, {})
    return {
        name: named(run + [each for each in saved if each not in run], ANALYSES[name].cells)
        for name, run, saved in zip(names, measured, check(paths), strict=True)
    }


def check_plants(plants: list[Plant], data: Path, out: Path) -> list[list[Finding]]:
    """The warnings on each of one rule's plants."""
    paths = []
    for number, plant in enumerate(plants, 1):
        analysis, cells = ANALYSES[plant.analysis], edited(plant)
        # Notebooks in one folder share a server and a copy of the data, unless they spoil it.
        folder = out / (f"{plant.rule}-{number}" if plant.rule == OVERWRITING else plant.rule)
        path = folder / f"{plant.rule}-{number}.ipynb"
        paths.append(write(path, data, analysis, analysis.cells if plant.rerun else cells))
        if plant.rerun:
            save_outputs(path, {list(cells).index(name): cells[name] for name in plant.rerun})
    found = check(paths) if any(plant.rerun for plant in plants) else check(paths, "--execute")
    return [named(each, edited(plant)) for plant, each in zip(plants, found, strict=True)]


def analyst_alarms(data: Path, out: Path) -> list[str]:
    used = {name for analysis in ANALYSES.values() for name in analysis.files}
    alarms = []
    for case in (case for case in CASES if case.files[0] in used and not case.needs_model):
        folder = out / f"analyst-{case.name}"
        folder.mkdir(parents=True)
        copy = shutil.copyfile(data / case.files[0], folder / case.files[0])
        command = [JUPYTER, "muse", "run", str(copy), "--goal", case.goal, "--out", str(folder)]
        subprocess.run([*command, "--model", "builtin"], stdout=subprocess.DEVNULL, check=True)
        alarms += badges(folder.name, check([folder / "analysis.ipynb"], "--execute")[0])
    return alarms


def benchmark(data: Path, out: Path, parts: list[str]) -> bool:
    plants = [
        Plant(rule, **plant)
        for rule in RULES
        if rule in parts
        for plant in read(HERE / "faults" / f"{rule}.toml")["plant"]
    ]
    needed = {plant.analysis for plant in plants}
    names = [name for name in ANALYSES if "correct" in parts or name in needed]
    correct = check_correct(names, data, out / "correct")
    alarms = [alarm for name, warnings in correct.items() for alarm in badges(name, warnings)]

    print("| Rule | Planted | Caught | On another cell |", "|---" * 4 + "|", sep="\n", flush=True)
    missed, broken, others = [], [], []
    caught_blind = 0
    for rule in (rule for rule in RULES if rule in parts):
        own = [plant for plant in plants if plant.rule == rule]
        caught = misplaced = 0
        for number, (plant, found) in enumerate(
            zip(own, check_plants(own, data, out), strict=True), 1
        ):
            label = f"{rule}-{number} ({plant.name})"
            # A note that the correct analysis gets too is no catch.
            usual = {(each["rule"], each["cell"]) for each in correct[plant.analysis]}
            found = [each for each in found if (each["rule"], each["cell"]) not in usual]
            cells = [each["cell"] for each in found if each["rule"] == rule]
            others += badges(label, [each for each in found if each["rule"] != rule])
            if rule not in FAILING and any(each["rule"] == "execution-error" for each in found):
                broken.append(label)
            if set(cells) & set(plant.at):
                caught += 1
                caught_blind += plant.blind
            else:
                misplaced += bool(cells)
                missed.append(label + "".join(f", found in {cell}" for cell in cells))
        print(f"| {rule} | {len(own)} | {caught} | {misplaced} |", flush=True)
    if "analyst" in parts:
        alarms += analyst_alarms(data, out)

    for title, lines in {
        "Missed": missed,
        "Plants that did not run": broken,
        "High or medium warnings of other rules on the plants": others,
        "High or medium warnings on correct analyses": alarms,
    }.items():
        print(f"\n{title}: {len(lines)}", *lines, sep="\n  ")
    total = len(plants) - len(missed)
    print(f"\nCaught {total} of {len(plants)} on the right cell.")
    print(f"Of the {sum(plant.blind for plant in plants)} written blind: {caught_blind}.")
    return total >= REQUIRED_SHARE * len(plants) and not alarms and not broken


def main() -> int:
    parts = [*RULES, "correct", "analyst"]
    parser = argparse.ArgumentParser(description="Benchmarks the warnings on planted faults.")
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("--only", action="append", choices=parts, metavar="RULE|correct|analyst")
    parser.add_argument("--out", type=Path, help="a new folder in which to keep the notebooks")
    args = parser.parse_args()
    needed = sorted({name for analysis in ANALYSES.values() for name in analysis.files})
    absent = [name for name in needed if not (args.data / name).exists()]
    if absent:
        parser.error(f"{args.data} lacks {', '.join(absent)}")
    if args.out and args.out.exists():
        parser.error(f"{args.out} exists already; name a new folder")
    with tempfile.TemporaryDirectory() as scratch:
        out = (args.out or Path(scratch)).resolve()
        return 0 if benchmark(args.data.resolve(), out, args.only or parts) else 1


if __name__ == "__main__":
    sys.exit(main())
