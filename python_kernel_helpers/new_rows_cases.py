"""Tells which rows of a new file call for a prediction."""

from typing import Any

import numpy as np
import pandas as pd


def add_up(amounts: Any, marked: Any, groups: Any, set_off: bool) -> Any:
    """Which `marked` rows hold only the sums or averages of the other rows of their group."""
    others = amounts.mask(marked, axis=0).groupby(groups)
    own, keys = amounts[marked], groups[marked]
    sums, means, terms, spread = (
        others.agg(how).loc[keys].to_numpy() for how in ("sum", "mean", "count", "std")
    )
    values = own.to_numpy()
    is_sum = np.isclose(values, sums, rtol=1e-9) | (values == sums.round(2))
    is_mean = np.isclose(values, means, rtol=1e-6) | (values == means.round(2))
    # Chance makes one number fit now and then, so a row that looks like the others needs more.
    telling = (values != 0) & (terms > 1) & (is_sum | is_mean)
    # Nor does one tell that another row of its group has too.
    for at, name in enumerate(amounts):
        ordinary = set(zip(groups[~marked], amounts[name][~marked]))
        telling[:, at] &= [pair not in ordinary for pair in zip(keys, own[name])]
    towers = telling & is_sum & (abs(sums) > abs(means) + 2 * spread)
    evidence = telling.sum(axis=1) + towers.sum(axis=1) + (towers & (terms > 5)).sum(axis=1)
    fits = (is_sum | is_mean | np.isnan(values)).all(axis=1)
    return own.index[fits & (evidence >= (1 if set_off else 3))]


def unlabelled_totals(amounts: Any, labels: Any) -> Any:
    """Rows that add up others, and stand first or last, or leave one of the `labels` blank."""
    found = amounts.index[:0]
    if amounts.shape[1] == 0 or len(amounts) < 3:
        return found
    blank = labels.iloc[:, :8].astype("string").fillna("").eq("").astype(bool)
    marks = [blank.iloc[:, at] for at in range(blank.shape[1])]
    ends = [pd.Series(amounts.index == amounts.index[at], amounts.index) for at in (-1, 0)]
    for marked in [*(mark for mark in marks if 0 < mark.mean() <= 1 / 2), *ends]:
        rest, marked = amounts.drop(found), marked.drop(found)
        if not marked.any():
            continue
        set_off = bool((blank.loc[marked.index[marked]].all() & (blank.mean() <= 1 / 2)).any())
        # A total stands below its rows, or above them, or is of them all.
        below, above = marked[::-1].cumsum()[::-1], marked.cumsum()
        totals = found[:0]
        for groups in (below, above, above * 0):
            totals = totals.union(add_up(rest, marked, groups, set_off))
        # Where most such rows are data, the others fit by chance.
        if 2 * len(totals) > marked.sum():
            found = found.union(totals)
    return found


def are_cases(rows: Any, data: Any, seen: dict[str, Any], total_words: str) -> Any:
    """Which rows call for a prediction: not totals, nor notes and others without a usable input."""
    usable = data.notna()
    for name in data.columns.intersection(list(seen)):
        usable[name] &= data[name].isin(seen[name]) | (data[name].dtype.kind == "f")
    cases = usable.any(axis=1)
    # A word that the model learnt is data, and so is one that a complete row above the last has.
    ordinary = usable.all(axis=1) & (cases.cumsum() < cases.sum())
    for name in rows:
        words = rows[name].astype("string[python]").str.strip(" :")
        says_total = words.str.fullmatch(f"(?:{total_words})", case=False, na=False)
        if not (says_total & usable.get(name, ordinary)).any():
            cases &= ~says_total
    amounts = data.select_dtypes(float).drop(columns=list(seen), errors="ignore")
    labels = rows.drop(columns=amounts.columns)
    cases[unlabelled_totals(amounts[cases], labels[cases])] = False
    if not cases.any():
        raise ValueError("No row has a value that the model can use.")
    return cases
