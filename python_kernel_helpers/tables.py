"""Measures a data file, so that MUSE can write the call that reads it."""

from __future__ import annotations


def iso_dates(path: str) -> list[str]:
    import pandas as pd

    head = pd.read_csv(path, nrows=1000, dtype=str)
    return [name for name in head if head[name].str.match(r"\d{4}-\d\d-\d\d").all()]
