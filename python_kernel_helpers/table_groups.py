"""Cuts a column into groups that each end with their sum or their average, at any number of levels.

A cut scores the logarithm of how unlikely chance is to have made it, less the cost of having tried
each row for it. Chance then reaches a score of s about once in e^s columns.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

# Totals are often taken of values that are shown rounded.
TOLERANCE = 1e-4
# How many subtotals back a total of subtotals may start, unless it starts at the top.
REACH = 100
_LEVELS = 8
_HOPELESS = -5


class _Open(NamedTuple):
    """A stack of the totals that no higher one covers. Each has the figures of all up to it."""

    total: float = 0
    terms: int = 0
    shown: float = 0
    height: int = 0
    below: Any = None

    def plus(self, total: float, terms: int, shown: float) -> _Open:
        return _Open(
            self.total + total, self.terms + terms, self.shown + shown, self.height + 1, self
        )


class Cutting(NamedTuple):
    """One way to cut the rows from `start` up to `stop`."""

    start: int
    stop: int
    score: float = 0
    # A linked list, latest first, of each total's position and its count of rows. A total of
    # totals has None for a count.
    cuts: Any = None
    size: int = 0
    level: int = 0
    open: _Open = _Open()

    def totals(self) -> dict[int, int | None]:
        found, cuts = {}, self.cuts
        while cuts:
            at, found[at], cuts = cuts
        return found

    def then(self, at: int, terms: int | None, gain: float, level: int, stack: _Open) -> Cutting:
        cuts = (at, terms, self.cuts)
        return Cutting(self.start, at + 1, self.score + gain, cuts, self.size + 1, level, stack)


def unit_of(values: Any) -> float:
    """The last decimal place that these numbers use."""
    for digits in range(6):
        scaled = values * 10**digits
        if not (abs(scaled - scaled.round()) > 1e-6 + 1e-14 * abs(scaled)).any():
            return 10.0**-digits
    return 1e-6


class Column:
    """An array of numbers, with NaN for a blank, and how its values are spread."""

    def __init__(self, values: Any) -> None:
        import numpy as np

        self.values = values
        known = values[values == values]
        self.sorted = np.sort(known)
        self.unit = unit_of(known)
        self.spread = 2 * float(np.median(abs(np.diff(known))))
        self.middle = float(self.sorted[len(known) // 2])
        # A sum of such values soon outgrows them, so chance cannot cut a long column.
        self.grows = min((known < 0).mean(), (known > 0).mean()) < 0.1

    def chance(self, value: float, margin: float) -> float:
        """How likely any one row is to lie so near to this value."""
        low, high = self.sorted.searchsorted([value - margin, value + margin])
        spread = max(self.spread, self.unit)
        smooth = 2 * margin * spread / (spread + abs(value - self.middle)) ** 2
        return max(float(high - low - 1) / len(self.sorted), smooth)


class Search:
    """Looks, among the `allowed` rows, for totals that follow their rows in the order `step`."""

    def __init__(
        self, column: Column, allowed: Any, step: int, averages: bool, rounded: bool
    ) -> None:
        import numpy as np

        self._column, self.averages = column, averages
        self._values = column.values[::step]
        self._is_any = bool(allowed.all())
        # Only its look can tell a total of nothing.
        self._allowed = self._values != 0 if self._is_any else allowed[::step]
        self._known = self._values == self._values
        self._terms = np.where(self._known, self._values, 0)
        self._sizes = 1 + math.log(allowed.sum())
        self._unit = unit_of(self._terms[-1:]) if averages and rounded else column.unit
        self._relative = TOLERANCE if rounded and not averages else 1e-10
        largest = abs(column.sorted[[0, -1]]).max()
        self.is_loose = self._margin(largest) > 0.51 * column.unit
        self._largest = largest
        self.is_plain = column.grows and not averages

    def best(self) -> tuple[Cutting, bool]:
        """The likeliest cutting, and whether it takes in every row."""
        # A total of all may stand at the end where the groups have none.
        best, order = Cutting(0, 0), count()
        queue = [(0.0, next(order), Cutting(start, start), 0) for start in (0, 1)]
        for tries in count():
            if not queue or tries > 24 + 12 * best.size:
                break
            _, _, way, seen = heapq.heappop(queue)
            if way.stop >= len(self._values):
                if way.size and (not way.start or self._covers(0, way.open, _Open())):
                    return way, True
                continue
            reach = max(64, 4 * seen)
            found, goes_on = self._groups(way, seen, reach)
            later = math.log(reach) - way.score
            # An average of several groups also fits them with their own averages among the rows,
            # so the nearest end has its turn before the others.
            ranked = [(-each.score, each) for each in [*found[:1], *self._higher(way, seen)]]
            for rank, longer in ranked + [(later + 1, each) for each in found[1:]]:
                if longer.score > _HOPELESS:
                    best = longer if longer.score > best.score else best
                    heapq.heappush(queue, (rank, next(order), longer, 0))
            if goes_on:
                heapq.heappush(queue, (later, next(order), way, reach))
        return best, False

    def _margin(self, value: Any) -> Any:
        return self._unit / 2 + self._relative * abs(value)

    def _gain(self, value: float, tries: float, group: Any) -> float:
        margin = self._margin(value)
        chance = self._column.chance(value, margin)
        # Where neighbours are alike, as coordinates are, any row is near their average.
        if self.averages:
            chance = max(chance, margin / (margin + 2 * float(abs(group - value).max())))
        gain = -math.log(chance * tries)
        return max(gain, 1) if self.is_plain else gain

    def _groups(self, way: Cutting, seen: int, reach: int) -> tuple[list[Cutting], bool]:
        """The next group's ends from `seen` up to `reach` rows on, and whether to look further."""
        rows = slice(way.stop, way.stop + reach)
        values, terms, allowed = self._values[rows], self._terms[rows], self._allowed[rows]
        sums, counts = terms.cumsum() - terms, self._known[rows].cumsum() - self._known[rows]
        wanted = sums / counts.clip(1) if self.averages else sums
        fits = (abs(values - wanted) <= self._margin(values)) & allowed & (counts > 0)
        found = []
        for at in (fits[seen:].nonzero()[0][:4] + seen).tolist():
            value, group = float(values[at]), values[:at][self._known[rows][:at]]
            # A row that repeats the only value of its group shows nothing.
            size = int((group != 0).sum())
            size = 1 if self.averages and (group == group[0]).all() else size
            tries = allowed[: at + 1].sum() * self._sizes
            gain = self._gain(value, tries, group) if size > 1 else -1
            stack = way.open.plus(float(sums[at]), len(group), value)
            found.append(way.then(way.stop + at, size, gain, 1, stack))
        column = self._column
        if self.averages:
            odds = self._unit / column.spread * allowed.sum() * self._sizes
            spent = math.log(odds or 1e-9) > way.score - _HOPELESS
        else:
            spent = column.grows and abs(sums[-1]) > 2 * self._largest
        return found, rows.stop < len(self._values) and not spent

    def _covers(self, at: int, top: _Open, below: _Open) -> bool:
        """Whether a row totals the stacked groups above `below`."""
        value, total = self._values[at], top.total - below.total
        height, mean = top.height - below.height, total / (top.terms - below.terms)
        wanted = [mean, (top.shown - below.shown) / height] if self.averages else [total]
        # A group may have both its sum and its average, if they are set off from it.
        both = [total, mean] if height == 1 and not self._is_any else []
        return any(abs(value - each) <= self._margin(value) for each in wanted + both)

    def _higher(self, way: Cutting, seen: int) -> Iterator[Cutting]:
        """The cuttings in which the next row totals some of the last groups."""
        at, top = way.stop, way.open
        if seen or not 0 < way.level < _LEVELS or not self._allowed[at]:
            return
        value, below = float(self._values[at]), top.below
        while below is not None:
            height = top.height - below.height
            total, terms = top.total - below.total, top.terms - below.terms
            if self._covers(at, top, below):
                repeats = value == self._values[at - 1]
                group = self._terms[max(at - terms - height, 0) : at]
                gain = -0.01 if repeats else self._gain(value, height * self._sizes, group)
                yield way.then(at, None, gain, way.level + 1, below.plus(total, terms, value))
            if self.averages or abs(total) > 2 * abs(value):
                far = height >= (1 if self.is_plain else REACH) and below.height
                if far and (self._is_any or not self.averages):
                    below = _Open()
                    continue
            below = below.below
