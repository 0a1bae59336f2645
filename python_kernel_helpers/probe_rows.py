"""Tells by their content whether rows are among those that an estimator was fitted on.

Two samples taken by position would share almost no rows. So a row is sampled if the hash of a few
of its columns is small, and equal rows are then in both samples or in neither.
"""

from __future__ import annotations

from typing import Any

from .probe_report import Entry
from .probe_tables import columns_of, is_a, kind_of, pick, spread

_KEPT = 1000
_COLUMNS = 24
# How many cells may be read to choose the sample from the fitted rows, and from the others.
_FITTED_CELLS = 10_000_000
_OTHER_CELLS = 200_000
_CHUNK = 32_768
_ODD = 0x9E3779B97F4A7C15


def _columns(data: Any) -> list[Any]:
    import numpy as np

    if is_a(data, "scipy.sparse", "spmatrix", "sparray"):
        data = data @ np.sqrt(np.arange(2, data.shape[1] + 2))
    return list(columns_of(data, _COLUMNS).values())


def _hash(columns: list[Any], positions: Any) -> Any:
    import numpy as np

    hashes = np.uint64(1)
    for column in columns:
        values = pick(column, positions)
        if values.dtype == object:
            values = np.fromiter(map(hash, values), np.int64, len(values))
        mixed = values.view(np.uint64) ^ hashes
        # A round number has only high bits, which multiplying alone would not spread.
        mixed ^= mixed >> np.uint64(32)
        mixed *= np.uint64(_ODD)
        hashes = mixed
    return hashes


class FittedRows:
    def __init__(self, data: Any, rows: int) -> None:
        import numpy as np

        columns = _columns(data)
        self._width = len(columns)
        self._limit = np.uint64((2**64 - 1) * _KEPT // max(rows, _KEPT))
        self._keys = _varied(columns, rows) if rows > _KEPT else []
        self._hashes: Any = None
        if rows <= _KEPT or self._keys:
            self._hashes = self._sample(columns, rows, None)

    def _sample(self, columns: list[Any], rows: int, among: Any) -> Any:
        import numpy as np

        keys = [columns[at] for at in self._keys]
        if not keys:
            chosen = spread(rows, _KEPT)
        elif among is not None:
            chosen = among[_hash(keys, among) <= self._limit]
        else:
            # In pieces that stay in the processor's cache.
            chosen = np.concatenate(
                [
                    at + np.flatnonzero(_hash(keys, slice(at, at + _CHUNK)) <= self._limit)
                    for at in range(0, rows, _CHUNK)
                ]
            )
        return np.sort(_hash(columns, chosen)) if 0 < len(chosen) <= 10 * _KEPT else None

    def overlap(self, data: Any, rows: int) -> Entry | None:
        import numpy as np

        columns = _columns(data)
        if self._hashes is None or len(columns) != self._width or not rows:
            return None
        most = _OTHER_CELLS // max(len(self._keys), 1)
        hashes = self._sample(columns, rows, spread(rows, most // 4) if rows > most else None)
        if hashes is None or len(hashes) < min(rows, 5):
            return None
        nearest = np.searchsorted(self._hashes, hashes).clip(max=len(self._hashes) - 1)
        copies = np.unique(self._hashes, return_counts=True)[1]
        return {
            "seen": (self._hashes[nearest] == hashes).mean(),
            "chance": copies[copies > 1].sum() / len(self._hashes),
        }


def _varied(columns: list[Any], rows: int) -> list[int]:
    """The fewest columns that tell most rows apart, as far as there is time to read them."""
    positions = spread(rows, 128)
    costs = {
        at: rows * (1 if kind_of(column.dtype) in ("number", "boolean") else 1000)
        for at, column in enumerate(columns)
    }
    cheap = [at for at, cost in costs.items() if cost == rows] or list(costs)
    cheap.sort(key=lambda at: -len(set(_hash([columns[at]], positions).tolist())))
    keys: list[int] = []
    for at in cheap:
        if sum(costs[key] for key in [*keys, at]) > _FITTED_CELLS:
            break
        keys.append(at)
        if len(set(_hash([columns[key] for key in keys], positions).tolist())) > 100:
            break
    return keys
