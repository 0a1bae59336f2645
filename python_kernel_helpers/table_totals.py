"""Finds the rows of a table that add up other rows. A label only suggests one: the sums decide."""

from __future__ import annotations

import contextlib
import math
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import product
from typing import Any

from .table_rows import Cells, Row, Text, filled

# A column, and a decimal mark. The file's own is not known yet, so both are tried.
Key = tuple[int, str]
Numbers = dict[Key, float]
# Row numbers, each with whether it is surely a total. Chance or meaning may have made the others.
Found = dict[int, bool]

_NUMBER = re.compile(r"\D{0,6}?(\d[\d.,'\u2019\s]*)\D{0,6}")
# Totals are often taken of values that are shown rounded.
_TOLERANCE = 1e-4
# How many subtotals back a total of subtotals may start, unless it starts at the top.
_REACH = 100
# The most rows that a subtotal with no label may add up.
_GROUP = 200
# Counts below this often add up by chance.
_SMALL = 10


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


def find_totals(table: Text | Cells, start: int, stop: int, header: list[Any], words: str) -> Found:
    pattern = re.compile(rf"(?<![^\W\d])(?:{words})(?![^\W\d])", re.IGNORECASE)

    def label_of(cells: list[Any]) -> str | None:
        texts = (cell for cell in cells[:5] if isinstance(cell, str) and len(cell) <= 60)
        return next(filter(pattern.search, texts), None)

    def rows(whole: bool) -> Iterator[Row]:
        return ((n, row) for n, row in table.rows(whole) if n >= start and filled(row))

    sample = [(number, cells) for number, cells in rows(False) if cells != header]
    inside = [cells for number, cells in sample if number < stop]
    if len(inside) < 3:
        return {}
    every = range(len(inside[1]))
    peaks: Numbers = {}
    for cells in [cells for cells in inside[1:-1][:50] if not label_of(cells)]:
        _raise(peaks, _numbers(cells, every))
    # Adding up a large file is slow, so it is done only for a row that stands out.
    suspects = [_above(_numbers(cells, every), peaks) for cells in (inside[0], inside[-1])]
    for values in (_numbers(cells, every) for _, cells in sample if label_of(cells)):
        suspects.append(_above(values, peaks) if table.sampled else values)
    columns = sorted({at for values in suspects for at, _ in values})[-8:]
    body = ((n, row, label_of(row)) for n, row in rows(True) if n < stop and row != header)
    found = _add_up(body, stop, columns, pattern) if columns else {}
    if table.sampled:
        return found
    rest = [row for row in sample if row[0] < stop and not found.get(row[0])]
    return found | _subtotals(rest, sorted({at for at, _ in peaks})[-6:], label_of)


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
    starts: deque[tuple[Numbers, Counter[Key]]] = deque(maxlen=_REACH)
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


def _groups(order: range, value_at: Callable[[int], float]) -> dict[int, int]:
    """Cuts the rows into groups that each end with their sum, if all of them can be cut so.

    Gives each sum's position, with its count of terms.
    """
    # Each way to cut the rows so far: where its open group began, that group's sum and terms, by
    # how many its groups of several terms outnumber the others, and its cuts as a linked list.
    ways: list[tuple[int, float, int, int, Any]] = [(0, 0, 0, 0, None)]
    ending: list[tuple[int, float, int, int, Any]] = []
    for step, at in enumerate(order):
        value = value_at(at)
        ending = [
            (step, 0.0, 0, lead + (1 if terms > 1 else -1), (at, terms, cuts))
            for _, total, terms, lead, cuts in ways
            if value and lead > -5 and math.isclose(value, total, rel_tol=_TOLERANCE)
        ][:1]
        ways = [
            (began, total + value, terms + bool(value), lead, cuts)
            for began, total, terms, lead, cuts in ways[-4:]
            if step - began <= _GROUP
        ] + ending
        if not ways:
            return {}
    sums = {}
    cuts = ending[0][4] if ending else None
    while cuts:
        at, terms, cuts = cuts
        sums[at] = terms
    return sums


def _subtotals(
    rows: list[Row], columns: list[int], label_of: Callable[[list[Any]], str | None]
) -> Found:
    """The totals of a table in which every row has its group's sum below it, or every row above."""
    numbers = cache(lambda at: _numbers(rows[at][1], columns))
    every = range(len(rows))
    # A sum of all may stand at either end.
    parts: list[tuple[range, list[int]]] = [(every, []), (every[1:], [0])]
    parts.append((every[:-1], [len(rows) - 1]))
    support: dict[tuple[int, ...], dict[int, list[int]]] = {}
    for column, mark, (part, ends), step in product(columns, ".,", parts, (1, -1)):

        def value_at(at: int, key: Key = (column, mark)) -> float:
            return numbers(at).get(key, 0)

        sums = _groups(part[::step], value_at)
        sizes = [terms for terms in sums.values() if terms > 1]
        whole = sum(map(value_at, sums))
        fits = all(math.isclose(value_at(end), whole, rel_tol=_TOLERANCE) for end in ends)
        if fits and len(sizes) >= max(2, len(sums) / 2):
            support.setdefault(tuple(sorted([*sums, *ends])), {})[column] = sizes
    if not support:
        return {}
    places = max(support, key=lambda each: sum(map(len, support[each].values())))
    sizes = [size for each in support[places].values() for size in each]
    fullest = max(_fill(cells) for _, cells in rows[:50])
    marked = all(label_of(rows[at][1]) or _fill(rows[at][1]) < fullest for at in places)
    # Groups of one size may be measures, such as revenue above its cost and profit.
    sure = marked or (
        len(sizes) > 3 and any(len(set(each)) > 1 for each in support[places].values())
    )
    return {rows[at][0]: sure for at in places}
