"""Finds the rows of a table that add up other rows. A label only suggests one: the sums decide."""

from __future__ import annotations

import math
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from .table_groups import REACH, TOLERANCE
from .table_rows import Cells, Row, Text, filled
from .table_strays import find_strays
from .table_subtotals import Figures, Found, number_in, readings

# A column, and a decimal mark. The file's own is not known yet, so both are tried.
Key = tuple[int, str]
Numbers = dict[Key, float]

# How many rows at each end of a large file are searched for the start of subtotals.
_WINDOW = 1500
# How many of the first columns may hold a total's label.
_LABELS = 5
# Counts below this often add up by chance.
_SMALL = 10


def _numbers(cells: list[Any], columns: Iterable[int]) -> Numbers:
    read = {(at, m): number_in(cells[at], m) for at in columns if at < len(cells) for m in ".,"}
    return {key: value for key, value in read.items() if not math.isnan(value)}


def _fill(cells: list[Any]) -> int:
    return sum(bool(str(cell).strip()) for cell in cells)


def _agreeing(values: Numbers, sums: Numbers, before: Numbers) -> set[int]:
    """The columns whose value is what the sums have grown by."""
    return {
        key[0]
        for key, value in values.items()
        if value and math.isclose(value, sums.get(key, 0) - before.get(key, 0), rel_tol=TOLERANCE)
    }


def _above(values: Numbers, peaks: Numbers) -> Numbers:
    return {key: value for key, value in values.items() if abs(value) > 1.5 * peaks.get(key, 0)}


def _raise(peaks: Numbers, values: Numbers) -> None:
    for key, value in values.items():
        peaks[key] = max(peaks.get(key, 0), abs(value))


def find_totals(table: Text | Cells, start: int, stop: int, header: list[Any], words: str) -> Found:
    pattern = re.compile(rf"(?<![^\W\d])(?:{words})(?![^\W\d])", re.IGNORECASE)

    def label_of(cells: list[Any]) -> str | None:
        texts = (cell for cell in cells[:_LABELS] if isinstance(cell, str) and len(cell) <= 60)
        return next(filter(pattern.search, texts), None)

    def rows(whole: bool) -> Iterator[Row]:
        return ((n, row) for n, row in table.rows(whole) if n >= start and filled(row))

    sample = [(number, cells) for number, cells in rows(False) if cells != header]
    inside = [cells for number, cells in sample if number < stop]
    if len(inside) < 3:
        return {}
    every = range(len(inside[1]))
    peaks: Numbers = {}
    # A sorted column is highest at one end, and its last row is no total for that.
    middle = inside[1:-1]
    for cells in middle[:50] + (middle[-20:] if table.sampled else []):
        if not label_of(cells):
            _raise(peaks, _numbers(cells, every))
    # Adding up a large file is slow, so it is done only for a row that stands out.
    suspects = [_above(_numbers(cells, every), peaks) for cells in (inside[0], inside[-1])]
    for values in (_numbers(cells, every) for _, cells in sample if label_of(cells)):
        suspects.append(_above(values, peaks) if table.sampled else values)
    columns = sorted({at for values in suspects for at, _ in values})[-8:]
    body = ((n, row, label_of(row)) for n, row in rows(True) if n < stop and row != header)
    found = _add_up(body, stop, columns, pattern) if columns else {}

    numeric = sorted({at for at, _ in peaks})[-6:]

    def figures(rows: Iterable[Row]) -> Figures:
        rest = (
            (n, row)
            for n, row in rows
            if start <= n < stop and filled(row) and row != header and not found.get(n)
        )
        return Figures(rest, numeric, words)

    is_grouped = True
    if isinstance(table, Text) and table.sampled:
        ends = (islice(table.rows(True), start + _WINDOW), table.last_rows()[::-1][:_WINDOW])
        is_grouped = any(figures(end).may_start_groups() for end in ends)
    found |= figures(table.rows(True)).subtotals() if is_grouped else {}
    if not numeric:
        return found
    frame = _frame(table, start, stop, sorted({*every[:_LABELS], *numeric}))
    rest = frame.drop(index=list(found), errors="ignore").dropna(how="all")
    return dict.fromkeys(_strays(rest, numeric, len(found)), False) | found


def _frame(table: Text | Cells, start: int, stop: int, columns: list[int]) -> Any:
    """Some columns by the rows' numbers, with blanks as missing."""
    import pandas as pd

    if isinstance(table, Text) and table.sampled:
        with suppress(ValueError):
            return table.frame(start, stop, columns)
    rows = {
        number: [row[at] if filled(row[at : at + 1]) else None for at in columns]
        for number, row in table.rows(True)
        if start <= number < stop
    }
    return pd.DataFrame(list(rows.values()), list(rows), columns, dtype=object)


def _strays(frame: Any, numeric: list[int], known: int) -> list[int]:
    """The numbers of the rows that may be totals, though not every group has one."""
    import numpy as np

    amounts = []
    for cells in (frame[at] for at in numeric):
        if cells.dtype.kind in "iuf":
            amounts.append(cells.mask(np.isinf(cells)).to_numpy(float))
        else:
            codes, distinct = cells.factorize()
            amounts += [np.append(each, math.nan)[codes] for each in readings(distinct.tolist())]
    amounts = [each for each in amounts if 2 * (each == each).sum() > len(each)]
    labels = [frame[at].factorize()[0] for at in frame if at < _LABELS]
    places = find_strays(np.array(amounts).T, labels, known) if amounts else []
    return [int(number) for number in frame.index[places]]


def _add_up(
    rows: Iterable[tuple[int, list[Any], str | None]],
    stop: int,
    columns: list[int],
    word: re.Pattern[str],
) -> Found:
    """The totals that have a label, or stand first or last."""
    sums: Numbers = {}
    terms: Counter[Key] = Counter()
    peaks: Numbers = {}
    # The sums and their counts of terms, as they were wherever a stretch of rows may have begun.
    starts: deque[tuple[Numbers, Counter[Key]]] = deque(maxlen=REACH)
    labels: dict[int, str] = {}
    found: list[int] = []
    ends: list[tuple[int, list[Any], Numbers]] = []
    previous: list[Any] = []
    added = evidence = 0
    summed = telling = False

    def support(values: Numbers, before: Numbers, counts: Counter[Key]) -> tuple[bool, int, bool]:
        """Whether a value is a sum of several, how many agree, and whether such a sum is large."""
        agreeing = _agreeing(values, sums, before)
        keys = [key for key in values if key[0] in agreeing and terms[key] > counts[key] + 1]
        return bool(keys), len(agreeing), any(abs(values[key]) >= _SMALL for key in keys)

    for number, cells, label in rows:
        values = _numbers(cells, columns)
        if label is not None and ends:
            labels[number] = label
            several, agree, large = max(
                support(values, *each) for each in [({}, Counter()), *starts]
            )
            # A year or a month may just repeat that of the row before.
            is_copy = agree == len({at for (at, _), value in values.items() if value})
            sparse = _fill(cells) < _fill(previous)
            if (several or summed or is_copy) and (agree > 1 or (agree and sparse)):
                bare = bool(word.fullmatch(label.strip(" :")))
                summed |= several
                telling |= large or (several and bare)
                evidence += agree + sparse + bare
                found.append(number)
                starts.append((dict(sums), terms.copy()))
                continue
        if not ends or number == stop - 1:
            ends.append((number, cells, values))
        else:
            previous = cells
            _raise(peaks, values)
        if number != stop - 1:
            added += 1
            for key, value in values.items():
                sums[key] = sums.get(key, 0) + value
                terms[key] += bool(value)
        if label is not None or added == 1:
            starts.append((dict(sums), terms.copy()))

    # A product may be called Total, and match by chance now and then.
    known = {labels[number] for number in found} if 2 * len(found) >= len(labels) else set()
    totals = {n: telling and evidence > 2 for n, label in labels.items() if label in known}
    # The first and the last row need no label, if they are sums of all the others.
    top: Numbers = {}
    for number, cells, values in ends if added > 5 else []:
        is_last = number == stop - 1
        last = {} if is_last or len(ends) < 2 else ends[1][2]
        others = {key: value + last.get(key, 0) for key, value in sums.items()}
        # In a column that is nearly empty, a value may just repeat another.
        high = {key: value for key, value in _above(values, peaks).items() if terms[key] > 2}
        before = top if is_last else values
        agree = max(len(_agreeing(high, each, before)) for each in (sums, others))
        sure = agree > 1 or _fill(cells) < _fill(previous)
        if agree and (sure or agree == len({at for at, _ in high})):
            large = max(map(abs, high.values())) >= _SMALL
            totals[number] = (sure and large) or any(word.fullmatch(str(cell)) for cell in cells)
            top = values
    return totals
