"""Finds subtotals that only some groups have, or that their numbers alone do not give away.

Rows with something in common, such as a blank label or a great size, are tried as a set against
the rows next to each. Its score is the logarithm of how unlikely chance is to fit it so well.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from .table_groups import TOLERANCE, unit_of

# The score that it takes: less for blank labels, and in a table that has other subtotals.
_ENOUGH, _ENOUGH_IF_LIKELY = 14, 9
_LEVELS = 8


class _Set(NamedTuple):
    """Rows that may be totals of those before them, the likeliest first."""

    rows: Any
    # Where each one's group may start at the earliest.
    starts: Any
    # Whether the rows were chosen by their size, which then says nothing more.
    large: bool = False
    # Whether they share a label, and so are all of one kind.
    alike: bool = False
    enough: float = _ENOUGH


def find_strays(amounts: Any, labels: list[Any], known: int) -> list[int]:
    """The positions of totals besides the `known`. `labels` are codes, with -1 for a blank."""
    import numpy as np

    left = np.arange(len(amounts))
    found: list[int] = []
    for _ in range(_LEVELS):
        enough = _ENOUGH_IF_LIKELY if known + len(found) > 1 else _ENOUGH
        tried = [
            (score, left[::step][rows])
            for step in (1, -1)
            for score, rows in _Search(amounts[::step]).totals(
                [each[::step] for each in labels], enough
            )
        ]
        if not tried:
            break
        rows = max(tried, key=lambda each: each[0])[1]
        found += rows.tolist()
        kept = ~np.isin(left, rows)
        left, amounts, labels = left[kept], amounts[kept], [each[kept] for each in labels]
    return found


def _grain(values: Any) -> float:
    """How far apart a column's possible values seem to be, going by how often they repeat."""
    import numpy as np

    values = values[values != 0]
    if len(values) < 2:
        return 0
    counts = np.unique(values, return_counts=True)[1]
    repeats = (counts * (counts - 1)).sum() / (len(values) * (len(values) - 1))
    low, high = np.quantile(values, [0.1, 0.9])
    return float(repeats * (high - low))


class _Search:
    """Looks for totals that follow their rows."""

    def __init__(self, amounts: Any) -> None:
        import numpy as np

        self._values = amounts
        glance = amounts[:: 1 + len(amounts) // 5000]
        self._units = np.array([unit_of(each[each == each]) for each in glance.T])
        self._grains = [_grain(each[each == each]) for each in glance.T]

    def totals(self, labels: list[Any], enough: float) -> Iterator[tuple[float, Any]]:
        for each in [*self._large(), *self._placed(labels)]:
            needed = min(enough, each.enough)
            for averages in (False,) if each.large else (False, True):
                # A long set is given up unless its first rows show promise.
                if all(
                    len(each.rows) <= count or self._judge(each, averages, count)[0] > least
                    for count, least in ((16, 2), (128, needed))
                ):
                    score, rows = self._judge(each, averages, len(each.rows))
                    if score > needed:
                        yield score, rows

    def _large(self) -> Iterator[_Set]:
        """For each column, the rows that tower over the two before them."""
        import numpy as np

        for column in self._values.T:
            sizes = np.nan_to_num(abs(column))
            rows = np.flatnonzero(sizes[2:] > 0.999 * (sizes[1:-1] + sizes[:-2])) + 2
            rows = rows[np.argsort(-sizes[rows], kind="stable")]
            # Values of both signs cancel, so their group may be far longer.
            reach = 3 if min((column < 0).mean(), (column > 0).mean()) < 0.1 else 30
            passed = sizes.cumsum()
            starts = passed.searchsorted(passed[rows] - (reach + 1) * sizes[rows])
            if len(rows):
                yield _Set(rows, starts, large=True)

    def _placed(self, labels: list[Any]) -> Iterator[_Set]:
        """Rows with one label, rows that end a run of labels, and fractions among whole numbers."""
        import numpy as np

        def spaced(marked: Any, alike: bool, enough: float = _ENOUGH) -> Iterator[_Set]:
            rows = np.flatnonzero(marked)
            starts = np.append(0, rows[:-1] + 1)[: len(rows)]
            if 2 * (rows - starts > 1).sum() >= len(rows) > 0:
                order = np.random.default_rng(0).permutation(len(rows))
                yield _Set(rows[order], starts[order], alike=alike, enough=enough)

        for codes in labels:
            yield from spaced(codes < 0, True, _ENOUGH_IF_LIKELY)
            ends = np.append(codes[1:] != codes[:-1], True)
            alone = ends & np.append(True, ends[:-1])
            yield from spaced(ends, False)
            yield from spaced(alone, False)
            counts = np.bincount(codes[alone & (codes >= 0)])
            for code in np.argsort(-counts)[:3]:
                yield from spaced(codes == code, True) if counts[code] > 1 else ()
        for column in self._values.T:
            yield from spaced(abs(column - column.round()) > 0, False)

    def _judge(self, each: _Set, averages: bool, count: int) -> tuple[float, Any]:
        """The score of the first `count` rows of a set, and those of them that are totals."""
        import numpy as np

        rows = each.rows[:count]
        shown = [unit_of(column[column == column]) for column in self._values[rows].T]
        units = np.array(shown) if averages else np.minimum(shown, self._units)
        seen: set[tuple[int, bytes]] = set()
        fits = [
            self._fit(row, start, averages, each.large, units, seen)
            for row, start in zip(rows, each.starts)
        ]
        gains, costs = np.array([gain for gain, _ in fits]), np.array([cost for _, cost in fits])
        best, hits = -math.inf, rows[:0]
        # A total need not fit in every column, since some are years or codes.
        order = np.argsort(-np.maximum(gains, 0).sum(axis=0))
        for used in range(1, len(order) + 1):
            own = gains[:, order[:used]].sum(axis=1) - costs
            ranked = np.argsort(-own)
            taken = np.arange(1, len(rows) + 1)
            # Having chosen which rows fit has its price. The largest rows are the ones to expect.
            among = np.maximum.accumulate(ranked + 1) if each.large else len(rows)
            factorials = np.append(0, np.log(taken).cumsum())
            price = factorials[among] - factorials[taken] - factorials[among - taken]
            scores = own[ranked].cumsum() - price - np.log(among) - used / 2
            if scores.max() > best:
                most = int(scores.argmax()) + 1
                whole = each.alike and 2 * most > len(rows)
                best, hits = scores.max(), rows if whole else rows[ranked[:most]]
        return best, hits

    def _fit(
        self, row: int, start: int, averages: bool, large: bool, units: Any, seen: set[Any]
    ) -> tuple[Any, float]:
        """For a row's likeliest group: each column's gain, and the cost of finding its start."""
        import numpy as np

        value, before = self._values[row], self._values[start:row][::-1]
        gains = np.where(value == value, -math.inf, 0)
        known = before == before
        wanted = np.where(known, before, 0).cumsum(axis=0)
        wanted = wanted / known.cumsum(axis=0).clip(1) if averages else wanted
        loose = TOLERANCE * (self._units < 1) * (not averages) + 1e-10
        margins = 0.501 * units + loose * abs(value)
        fits = (abs(wanted - value) <= margins)[1:]
        agreeing = (fits & (value != 0)).sum(axis=1)
        if not agreeing.any():
            return gains, math.inf
        is_whole = not large and agreeing[-1] > 0 and agreeing[-1] >= agreeing.max() - averages
        size = len(before) if is_whole else int(agreeing.argmax()) + 2
        cost = 0 if is_whole else math.log(size) + 2 * averages
        shapes: list[Any] = []
        for at in np.flatnonzero(fits[size - 2]).tolist():
            gains[at] = 0
            group = before[:size, at]
            terms = group[group == group]
            # A weekday comes round again, and a price times a count adds up as the count does.
            key = (at, np.sort(terms - averages * value[at]).tobytes())
            shape = np.nan_to_num(group) / (value[at] or 1)
            is_known = key in seen or any(np.allclose(shape, each, 0.01, 0) for each in shapes)
            seen.add(key)
            shapes.append(shape)
            if is_known or (terms != 0).sum() < 2:
                continue
            step = max(self._step(at, np.append(terms, value[at])), 2 * margins[at])
            if averages:
                gains[at] = _average_gain(terms, value[at], step, margins[at])
                continue
            spread = math.sqrt(len(terms)) * terms.std()
            gains[at] = math.log1p(spread / step)
            if large:
                cost = min(cost, math.log1p(spread / (abs(terms.mean()) or 1e-9)))
            elif abs(value[at]) > abs(terms).max() and len(shapes) == 1:
                gains[at] += math.log(size + 1)
        return gains, cost

    def _step(self, at: int, values: Any) -> float:
        """The step between these values of a column, such as 12 if all are dozens."""
        import numpy as np

        whole = (values / self._units[at]).clip(-1e18, 1e18).round().astype("int64")
        return max(float(np.gcd.reduce(whole) * self._units[at]), self._grains[at])


def _average_gain(terms: Any, value: float, step: float, margin: float) -> float:
    """`terms` starts with the nearest."""
    import numpy as np

    moves = np.diff(np.append(value, terms))
    # In a sorted column, such as of ids, a value is an average only by rounding.
    if (moves >= 0).all() or (moves <= 0).all():
        return 0
    near = (abs(terms - value) <= margin).mean()
    return -math.log(max(near, step / (step + 2.5 * terms.std())))
