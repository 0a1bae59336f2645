"""Finds the sums and averages that stand below every group of rows, or above, without any label."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from .table_groups import Column, Search, unit_of
from .table_rows import Row

# Row numbers, each with whether it is surely a total. Chance or meaning may have made the others.
Found = dict[int, bool]

_NUMBER = re.compile(r"\D{0,6}?(\d[\d.,'\u2019\s]*)\D{0,6}")
_PLAIN = re.compile(r"-?\d+(?:\.\d+)?")
_OTHER_MARK = re.compile(r",\d|(?<!\d{4})\.\d{3}(?!\d)")
_AVERAGES = "averages?|avg|mean|durchschnitt|mittelwert|moyenne|promedio|média|media|平均"
# The scores that it takes to ask the user, to leave rows out unasked, and to ask though the
# groups do not take in every row.
_LIKELY, _SURE, _PARTLY = 7, 14, 25


def number_in(cell: Any, mark: str) -> float:
    """A cell's number, read with this decimal mark. NaN if it has none."""
    if type(cell) in (int, float):
        return float(cell)
    if mark == "." and isinstance(cell, str) and _PLAIN.fullmatch(cell):
        return float(cell)
    match = isinstance(cell, str) and _NUMBER.fullmatch(cell)
    if not match:
        return math.nan
    try:
        digits = float(re.sub(rf"[^\d{mark}]", "", match[1]).replace(",", "."))
    except ValueError:
        return math.nan
    return -digits if re.search(r"[-\u2212(]", cell) else digits


def readings(cells: list[Any]) -> Iterator[Any]:
    """A column's numbers by each decimal mark that it may have. The file's is not known yet."""
    import numpy as np

    distinct = set(cells)
    other = _OTHER_MARK.search(" ".join(map(str, cells[:200] + cells[-200:])))
    for mark in ".," if other else ".":
        read = {cell: number_in(cell, mark) for cell in distinct}
        values = np.array([read[cell] for cell in cells], float)
        values[np.isinf(values)] = math.nan
        yield values


class _Grouping(NamedTuple):
    score: float
    # Each group's count of rows, where that is more than one.
    sizes: list[int]
    averages: bool
    whole: bool
    # The score that it takes to be worth a question.
    least: float


class Figures:
    """The numbers in some columns of a run of rows, and which rows look unlike data."""

    def __init__(self, rows: Iterable[Row], columns: list[int], words: str) -> None:
        import numpy as np

        label = re.compile(rf"\b(?:{words}|{_AVERAGES})\b", re.IGNORECASE)
        is_label = lru_cache(4096)(lambda cell: isinstance(cell, str) and label.search(cell))
        is_blank = {"", " "}.__contains__
        self.numbers: list[int] = []
        # For each row: whether it has a total's label, then which of its cells are blank.
        self._shapes: list[tuple[bool, ...]] = []
        shapes: dict[tuple[bool, ...], tuple[bool, ...]] = {}
        cells: list[list[Any]] = [[] for _ in columns]
        for number, row in rows:
            shape = (any(map(is_label, row[:3])), *map(is_blank, row))
            self.numbers.append(number)
            self._shapes.append(shapes.setdefault(shape, shape))
            for at, column in zip(columns, cells):
                column.append(row[at] if at < len(row) else "")
        fullest = max((shape[1:].count(False) for shape in shapes), default=0)
        odd = {shape for shape in shapes if shape[0] or shape[1:].count(False) < fullest}
        self._marked = np.array([shape in odd for shape in self._shapes])
        self._columns: list[tuple[int, Column]] = []
        for at, column in zip(columns, cells):
            for values in readings(column):
                if (values == values).sum() > 3:
                    self._columns.append((at, Column(values)))

    def may_start_groups(self) -> bool:
        """Whether a table that starts with these rows may have subtotals, below or above."""
        near = slice(5, 60)
        first, others = self._shapes[0], set(self._shapes[near])
        if any(
            odd and not any(any(o[at : at + 1]) for o in others) for at, odd in enumerate(first)
        ):
            return True
        for _, column in self._columns:
            value, rest = column.values[:1], column.values[near]
            rest = abs(rest[(rest == rest) & (rest != 0)])
            if len(rest) > 10 and (
                abs(value[0]) > min(3 * rest.max(), rest.sum()) or unit_of(value) < unit_of(rest)
            ):
                return True
        return any(grouping.score > _LIKELY for _, _, grouping in self._groupings([1]))

    def subtotals(self) -> Found:
        support: dict[tuple[int, ...], dict[int, _Grouping]] = {}
        for at, places, grouping in self._groupings([1, -1]):
            columns = support.setdefault(places, {})
            columns[at] = max(grouping, columns.get(at, grouping))
        scores = {
            places: (score, all(each.whole for each in columns.values()))
            for places, columns in support.items()
            if (score := sum(each.score for each in columns.values()))
            >= min(each.least for each in columns.values())
        }
        if not scores:
            return {}
        places = max(scores, key=lambda each: scores[each][0] + _PARTLY * scores[each][1])
        (score, whole), groupings = scores[places], support[places].values()
        marked = bool(self._marked[list(places)].all())
        if marked and not whole:
            shapes = {self._shapes[at] for at in places}
            places = tuple(at for at, shape in enumerate(self._shapes) if shape in shapes)
        if any(each.averages for each in groupings):
            sure = marked and score >= _SURE
        else:
            # Groups of one size may be measures, such as revenue above its cost and profit.
            uneven = any(len(set(each.sizes)) > 1 for each in groupings)
            many = sum(len(each.sizes) for each in groupings) > 3
            labelled = all(self._shapes[at][0] for at in places)
            sure = labelled or (score >= _LIKELY and (marked or (uneven and many)))
        return {self.numbers[at]: sure and whole for at in places}

    def _groupings(self, steps: list[int]) -> Iterator[tuple[int, tuple[int, ...], _Grouping]]:
        """Each column's positions of totals, by each way of reading that finds some."""
        every = self._marked | True
        choices = [every, self._marked] if 0 < self._marked.sum() < len(every) else [every]
        order = range(len(every))
        for (at, column), step, allowed in product(self._columns, steps, choices):
            for averages in (False, True) if column.spread else (False,):
                for rounded in (False, True):
                    search = Search(column, allowed, step, averages, rounded)
                    if rounded and not search.is_loose:
                        break
                    way, whole = search.best()
                    totals = way.totals()
                    counts = [size for size in totals.values() if size is not None]
                    sizes = [size for size in counts if size > 1]
                    if len(sizes) < max(1 if averages else 2, len(counts) / 2):
                        continue
                    # In 1, 2, 3, 1, 2, 3 and so on, no 3 is a total.
                    cycle = column.values[::step][way.start : way.stop]
                    period = len(cycle) // len(totals)
                    if len(sizes) > 3 and (cycle[period:] == cycle[:-period]).all():
                        continue
                    ends = [0] if way.start and whole else []
                    places = tuple(sorted(order[::step][each] for each in [*totals, *ends]))
                    least = _PARTLY if not whole else 0 if search.is_plain else _LIKELY
                    yield at, places, _Grouping(way.score, sizes, averages, whole, least)
                    if whole:
                        break
