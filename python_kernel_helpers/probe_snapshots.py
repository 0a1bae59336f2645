"""A frame's shape, types, nulls and a sample of its rows, without a hold on the frame."""

from __future__ import annotations

import sys
import weakref
from collections import Counter
from collections.abc import Callable
from typing import Any

from .probe_report import Entry
from .probe_tables import is_a, is_series, kind_of, sample_of, spread

# Cells that can be tested in about a millisecond. A Python object takes as long as 25 numbers.
_CELLS = 1_000_000
_OBJECT = 25
_SAMPLED_FOR_NULLS = 4000
_SAMPLE_ROWS = 1000
SAMPLE_COLUMNS = 40


class Snapshot:
    def __init__(self, frame: Any) -> None:
        self.frame: Callable[[], Any] = weakref.ref(frame)
        self.rows = len(frame)
        self.estimated = False
        self._sample: dict[str, Any] | None = None
        if is_a(frame, "pandas", "DataFrame", "Series"):
            self._measure_pandas(frame)
            return
        columns = [frame] if is_series(frame) else frame.get_columns()
        self.names = [column.name for column in columns]
        self.kinds = [kind_of(column.dtype) for column in columns]
        self.nulls = [column.null_count() for column in columns]
        self.infinite = [0] * len(columns)

    def _measure_pandas(self, frame: Any) -> None:
        """Block by block, since column by column is slow for a wide frame."""
        import numpy as np
        import pandas as pd

        self.names = [str(frame.name)] if frame.ndim == 1 else [*map(str, frame.columns.tolist())]
        kinds = np.empty(len(self.names), object)
        nulls, infinite = np.zeros((2, len(self.names)))
        to_test = []
        for block in frame._mgr.blocks:
            values, at = block.values, block.mgr_locs.indexer if frame.ndim == 2 else slice(1)
            kinds[at] = kind_of(values.dtype)
            if hasattr(values, "_pa_array"):
                nulls[at] = values._pa_array.null_count
            elif not isinstance(values, np.ndarray) or values.dtype.kind not in "iub":
                to_test.append((values, at, _OBJECT if values.dtype.kind == "O" else 1))

        costs: Counter[int] = Counter()
        for values, _, weight in to_test:
            costs[weight] += values.size * weight
        for values, at, weight in to_test:
            if costs[weight] > _CELLS and self.rows > 100:
                self.estimated = True
                # A scattered number takes ten times as long to reach as a neighbour.
                size = self.rows * _CELLS * weight // (costs[weight] * max(weight, 10))
                positions = spread(self.rows, min(max(size, 100), _SAMPLED_FOR_NULLS))
                values = values[:, positions] if values.ndim == 2 else values[positions]
            scale = self.rows / max(values.shape[-1], 1)
            is_float = isinstance(values, np.ndarray) and values.dtype.kind == "f"
            if is_float and np.isfinite(values).all():
                continue
            nulls[at] = scale * _count(pd.isna(values))
            if is_float:
                infinite[at] = scale * _count(np.isinf(values))
        self.kinds = kinds.tolist()
        self.nulls, self.infinite = np.rint([nulls, infinite]).astype(int).tolist()

    def describes(self, frame: Any) -> bool:
        width = 1 if is_series(frame) else frame.shape[1]
        return self.frame() is frame and (self.rows, len(self.names)) == (len(frame), width)

    def sample(self) -> dict[str, Any]:
        """Taken at the first call, which must come while the frame is as it was."""
        if self._sample is None and "numpy" in sys.modules and self.frame() is not None:
            self._sample = sample_of(self.frame(), spread(self.rows, _SAMPLE_ROWS), SAMPLE_COLUMNS)
        return self._sample or {}

    def shape(self) -> Entry:
        return {
            "rows": self.rows,
            "columns": len(self.names),
            "types": dict(Counter(self.kinds)),
            "nulls": sum(self.nulls),
        }


def _count(flags: Any) -> Any:
    """For each column. NumPy counts a whole long array much faster than along an axis."""
    import numpy as np

    flags = np.atleast_2d(np.asarray(flags))
    if flags.shape[1] < 2000:
        return flags.sum(axis=1)
    return np.array([np.count_nonzero(column) for column in flags])
