"""Checks a new file, and saves it with a run's predictions.

The `new_rows*` modules are pasted into the scoring cell, and so have to work without MUSE.
"""

import json
from pathlib import Path
from typing import Any, Callable, NamedTuple

import pandas as pd

from .new_rows_cases import are_cases
from .new_rows_file import read_new_rows, with_names
from .new_rows_result import result_path, save_result
from .new_rows_values import (
    Input,
    as_original,
    check_kinds,
    check_scale,
    gaps_in,
    needed_as_text,
    read_values,
    usual_spelling,
    with_decimal_points,
    with_types,
)


class Original(NamedTuple):
    """The file that the model learnt from."""

    inputs: dict[str, Input]
    encoding: str
    layout: list[list[str]]  # the names of its columns, if it has no header
    marks: list[str]  # for a missing value
    total_words: str


def checked_rows(
    path: Path, original: Original, learnt: Any
) -> tuple[Any, Any, Callable[[Any], list[str]]]:
    """All rows as they are written, the inputs of those that are cases, and notes on some."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no file “{path}”. Check its name and folder.")
    inputs, seen = original.inputs, learnt["categories"]
    percents = [name for name, how in inputs.items() if how.percent]
    rows = read_new_rows(path, [*inputs], original.encoding, original.layout, percents)
    rows = with_names(rows, [*inputs])
    texts = needed_as_text(rows, inputs, original.marks, seen)
    plain = with_decimal_points(texts, rows, inputs)
    data = read_values(plain, inputs)
    check_kinds(texts, data, inputs)
    for name in (name for name in seen if inputs[name].kind == "text"):
        data[name] = usual_spelling(data[name], seen[name], original.encoding)
    cases = are_cases(rows, data, seen, original.total_words)
    texts, read, data = texts[cases], data[cases], data[cases].copy()
    check_kinds(texts, data, inputs)
    for name, how in inputs.items():
        if how.sentinels:
            data[name] = data[name].mask(data[name].isin(how.sentinels))
        if how.kind == "number" and name in learnt["ranges"]:
            given = (texts[name], data[name], rows[name][cases], learnt["ranges"][name])
            check_scale(*given, how.whole, how.percent)
    typed = data.copy()
    for name, kind in learnt.get("types", {}).items():
        if inputs[name].kind == "number":
            forms = (rows[name][cases], plain[name][cases], data[name])
            typed[name] = as_original(*forms, inputs[name], kind)

    def notes_on(some: Any) -> list[str]:
        return gaps_in(texts.loc[some], read.loc[some]) + unfamiliar(data.loc[some], learnt)

    return rows, typed, notes_on


def shown(value: Any) -> str:
    return f"“{value:.15g}”" if isinstance(value, float) else f"“{value}”"


def some_of(rows: Any) -> str:
    return f"{len(rows):,} of the rows (such as row {rows[0] + 1})"


def unfamiliar(data: Any, learnt: Any) -> list[str]:
    """A note on each input that has values unlike any that the model learnt from."""
    slack = 0.1
    notes = []
    for name, values in data.items():
        if name in learnt["ranges"]:
            low, high = learnt["ranges"][name]
            margin = (high - low) * slack
            values = values.dt.year if values.dtype.kind == "M" else values
            known = values.between(low - margin, high + margin)
        else:
            known = values.isin(learnt["categories"].get(name, values))
        new = values[values.notna() & ~known]
        if len(new) > 0:
            rows = f"{len(new):,} of the rows (such as {shown(new.iloc[0])})"
            notes.append(f"“{name}” is unlike anything that the model learnt from in {rows}.")
    return notes


def check_labels(
    data: Any, seen: dict[str, Any], predict: Callable[[Any], Any], tested: Path
) -> None:
    """Refuses a column that has only new labels, if known ones would change the predictions."""
    for name, known in seen.items():
        new = data[name].dropna().unique()
        if len(new) == 0 or len(known) == 0 or data[name].isin(known).any():
            continue
        earlier = pd.read_csv(tested)
        answers = predict(data)
        scored = "probability" in answers and "y_score" in earlier
        ours, theirs = ("probability", "y_score") if scored else ("prediction", "y_pred")
        moves = []
        for turn in range(min(len(known), 5)):
            swap = {label: known[(at + turn) % len(known)] for at, label in enumerate(new)}
            other = predict(data.assign(**{name: data[name].map(swap)}))[ours].to_numpy()
            same = answers[ours].to_numpy()
            if len(other) != len(same):
                moves.append(1.0)
            elif earlier[theirs].dtype.kind in "iuf":
                moves.append(abs(other - same).mean() / (earlier[theirs].std() or 1e-9))
            else:
                moves.append((other != same).mean())
        # A tenth of how much the predictions for the test rows vary.
        if not all(move <= 0.1 for move in moves):
            examples = ", ".join(map(shown, known[:3]))
            raise ValueError(
                f"The model depends on “{name}”, but knows none of its labels in this file, such as"
                f" {shown(new[0])}. It learnt from {examples}{' and others' * (len(known) > 3)}."
                " Use those, or do the analysis again with such rows or without that column."
            )


def score_rows(
    path: Path,
    run_dir: Path,
    original: Original,
    predict_rows: Callable[[Any], Any],
    events: bool,
    renamed: dict[str, str],
    legend: str,
) -> Any:
    """Rows that are `events` add up to the cases, so their result is what `predict_rows` gives."""
    learnt = json.loads((run_dir / "model_inputs.json").read_text())
    for name, labels in learnt["categories"].items():
        if original.inputs[name].kind != "text":
            labels[:] = [int(label) if isinstance(label, int) else float(label) for label in labels]
    rows, data, notes_on = checked_rows(path, original, learnt)

    def predict(table: Any) -> Any:
        answers = predict_rows(with_types(table, learnt.get("types", {})).reset_index(drop=True))
        if "prediction" not in getattr(answers, "columns", []):
            raise TypeError("predict_rows must return a table with the column “prediction”.")
        if not events and not answers.index.sort_values().equals(pd.RangeIndex(len(table))):
            raise TypeError("predict_rows must return every row once, under the index that it had.")
        return answers if events else answers.sort_index().set_axis(table.index)

    check_labels(data, learnt["categories"], predict, run_dir / "predictions.csv")
    scored = answers = predict(data)
    made = answers["prediction"].notna()
    if not events:
        answers = answers.filter(["prediction", "probability"]).rename(columns=renamed)
        scored = rows.rename(columns={name: f"{name} (earlier)" for name in answers})
        scored = scored.join(answers.astype(object))
    elif any(answers.index.names):
        scored = answers.reset_index(drop=set(answers.index.names) <= set(answers))
    out = result_path(run_dir, path)
    save_result(scored, out)
    print(f"The predictions for “{path.name}” ({made.sum():,} in all) are in {out}.")
    left = rows.index.difference(data.index)
    if len(left) > 0:
        which = (
            f"They leave out {some_of(left)}" if events else f"There is none for {some_of(left)}"
        )
        print(f"{which}: totals, or rows with nothing that the model can use.")
    if not made.all():
        which = f"{(~made).sum():,} of the cases" if events else some_of(made.index[~made])
        print(f"The model gave none for {which}.")
    if legend:
        print(legend)
    if notes := notes_on(data.index if events else made.index[made]):
        # What becomes of an event with a gap is up to `predict_rows`.
        doubt = "The model may have left out or misjudged some rows:"
        print(doubt if events else "Some of the predictions are less sure:", *notes, sep="\n- ")
    return scored.infer_objects()
