"""Finds the rows of a table that add up other rows. A label only suggests one: the sums decide."""

from __future__ import annotations

import contextlib
import math
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from .table_rows import Cells, Row, Text, filled

# A column, and a decimal mark. The file's own is not known yet, so both are tried.
Key = tuple[int, str]
Numbers = dict[Key, float]

_NUMBER = re.compile(r"\D{0,6}?(\d[\d.,'\u2019\s]*)\D{0,6}")
# Totals are often taken of values that are shown rounded.
_TOLERANCE = 1e-4
# How many subtotals back a total of subtotals may start, unless it starts at the top.
_REACH = 100


def _numbers(cells: list[Any], columns: Iterable[int]) -> Numbers:
    found: Numbers = {}
    for at in columns:
        cell: Any = cells[at] if at < len(cells) else ""
        if type(cell) in (int, float):
            found[at, "."] = found[at, ","] = cell
        elif isinstance(cell, str) and (match := _NUMBER.fullmatch(cell)):
            sign = -1 if re.search(r"[-\u2212(]", cell) else 1
            for mark in ".,":
                with contextlib.suppress(ValueError):
                    digits = re.sub(rf"[^\d{mark}]", "", match[1]).replace(",", ".")
                    found[at, mark] = sign * float(digits)
    return found


def _fill(cells: list[Any]) -> int:
    return sum(bool(str(cell).strip()) for cell in cells)


def _agreeing(values: Numbers, sums: Numbers, before: Numbers) -> set[int]:
    """The columns whose value is what the sums have grown by."""
    return {
        key[0]
        for key, value in values.items()
        if value and math.isclose(value, sums.get(key, 0) - before.get(key, 0), rel_tol=_TOLERANCE)
    }


def _above(values: Numbers, peaks: Numbers) -> Numbers:
    return {key: value for key, value in values.items() if abs(value) > 1.5 * peaks.get(key, 0)}


def _raise(peaks: Numbers, values: Numbers) -> None:
    for key, value in values.items():
        peaks[key] = max(peaks.get(key, 0), abs(value))


def find_totals(
    table: Text | Cells, start: int, stop: int, header: list[Any], words: str
) -> list[int]:
    pattern = re.compile(rf"(?<![^\W\d])(?:{words})(?![^\W\d])", re.IGNORECASE)

    def label_of(cells: list[Any]) -> str | None:
        texts = (cell for cell in cells[:5] if isinstance(cell, str) and len(cell) <= 60)
        return next(filter(pattern.search, texts), None)

    def rows(whole: bool) -> Iterator[Row]:
        return ((n, row) for n, row in table.rows(whole) if n >= start and filled(row))

    sample = [(number, cells) for number, cells in rows(False) if cells != header]
    inside = [cells for number, cells in sample if number < stop]
    if len(inside) < 3:
        return []
    every = range(len(inside[1]))
    peaks: Numbers = {}
    for cells in [cells for cells in inside[1:-1][:50] if not label_of(cells)]:
        _raise(peaks, _numbers(cells, every))
    # Adding up a large file is slow, so it is done only for a row that stands out.
    suspects = [_above(_numbers(cells, every), peaks) for cells in (inside[0], inside[-1])]
    for values in (_numbers(cells, every) for _, cells in sample if label_of(cells)):
        suspects.append(_above(values, peaks) if table.sampled else values)
    columns = sorted({at for values in suspects for at, _ in values})[-8:]
    if not columns:
        return []
    body = (row for row in rows(True) if row[0] < stop and row[1] != header)
    return _add_up(((number, cells, label_of(cells)) for number, cells in body), stop, columns)


def _add_up(
    rows: Iterable[tuple[int, list[Any], str | None]], stop: int, columns: list[int]
) -> list[int]:
    sums: Numbers = {}
    peaks: Numbers = {}
    # The sums as they were wherever a stretch of rows may have begun.
    starts: deque[Numbers] = deque(maxlen=_REACH)
    labels: dict[int, str] = {}
    found: list[int] = []
    ends: list[tuple[int, list[Any], Numbers]] = []
    previous: list[Any] = []
    added = 0
    for number, cells, label in rows:
        values = _numbers(cells, columns)
        if label is not None and ends:
            labels[number] = label
            agree = max(len(_agreeing(values, sums, before)) for before in [{}, *starts])
            if agree > 1 or (agree and _fill(cells) < _fill(previous)):
                found.append(number)
                starts.append(dict(sums))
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
        if label is not None or added == 1:
            starts.append(dict(sums))

    # A product may be called Total, and match by chance now and then.
    known = {labels[number] for number in found} if 2 * len(found) >= len(labels) else set()
    totals = {number for number, label in labels.items() if label in known}
    # The first and the last row need no label, if they are sums of all the others.
    top: Numbers = {}
    for number, cells, values in ends if added > 5 else []:
        is_last = number == stop - 1
        last = {} if is_last or len(ends) < 2 else ends[1][2]
        others = {key: value + last.get(key, 0) for key, value in sums.items()}
        high = _above(values, peaks)
        before = top if is_last else values
        agree = max(len(_agreeing(high, each, before)) for each in (sums, others))
        if agree > 1 or (agree and _fill(cells) < _fill(previous)):
            totals.add(number)
            top = values
    return sorted(totals)
