"""Reads a few rows of a pandas, polars or NumPy table, as quickly however long it is."""

from __future__ import annotations

import functools
import math
import sys
from typing import Any


def is_a(value: Any, library: str, *classes: str) -> bool:
    """It imports nothing, and asks the value nothing, since a lazy object might act on that."""
    module = sys.modules.get(library)
    return bool(module) and any(
        issubclass(type(value), getattr(module, name, ())) for name in classes
    )


def is_frame(value: Any) -> bool:
    return is_a(value, "pandas", "DataFrame") or is_a(value, "polars", "DataFrame")


def is_series(value: Any) -> bool:
    return is_a(value, "pandas", "Series") or is_a(value, "polars", "Series")


def length(data: Any) -> int | None:
    """The rows of a table that is in memory, and None for anything else."""
    if is_frame(data) or is_series(data) or type(data) in (list, tuple):
        return len(data)
    is_array = is_a(data, "numpy", "ndarray") or is_a(data, "scipy.sparse", "spmatrix", "sparray")
    return int(data.shape[0]) if is_array and data.shape else None


@functools.lru_cache(maxsize=32)
def spread(rows: int, most: int) -> Any:
    """Row positions that are evenly spread but in no order, and follow no period in the data."""
    import numpy as np

    step = max(int(rows * 0.6180339887), 1)
    while math.gcd(step, rows) > 1:
        step += 1
    if rows <= 4 * most:
        return np.arange(min(rows, most)) * step % max(rows, 1)
    return (np.arange(most) * 0.6180339887498949 % 1 * rows).astype(np.intp)


def columns_of(data: Any, most: int) -> dict[str, Any]:
    """Columns by name, not copied. Of a wide table, the first and the last."""
    import numpy as np

    if is_series(data):
        return {str(data.name or ""): data.array if is_a(data, "pandas", "Series") else data}
    if not is_frame(data):
        data = np.asarray(data, None if len(data) and not isinstance(data[0], str) else object)
        data = data.reshape(len(data), -1)
    width = data.shape[1]
    chosen = range(width) if width <= most else [*range(most // 2), *range(-(most // 2), 0)]
    if is_a(data, "pandas", "DataFrame"):
        # Making a Series of each would take ten times as long.
        return {str(data.columns[at]): data._get_column_array(at % width) for at in chosen}
    if is_frame(data):
        return {column.name: column for column in map(data.to_series, chosen)}
    return {f"column {at % width}": data[:, at] for at in chosen}


def kind_of(dtype: Any) -> str:
    if hasattr(dtype, "is_temporal"):
        name = dtype.base_type().__name__
        named = {"Boolean": "boolean", "String": "text", "Date": "date", "Datetime": "date"}
        coded = "category" if name in ("Categorical", "Enum") else "other"
        return "number" if dtype.is_numeric() else named.get(name, coded)
    if type(dtype).__name__ == "CategoricalDtype":
        return "category"
    kinds = {"b": "boolean", "M": "date", "O": "text", "U": "text", "T": "text"}
    return "number" if dtype.kind in "iuf" else kinds.get(dtype.kind, "other")


def pick(column: Any, positions: Any) -> Any:
    """A copy of some values: floats with NaN for numbers, dates, or else objects with None."""
    import numpy as np

    kind = kind_of(column.dtype)
    if is_a(column, "polars", "Series"):
        values = column[positions].to_numpy()
    elif hasattr(column, "_pa_array") and kind == "text":
        return _pick_text(column._pa_array, positions)
    else:
        values = column[positions]
    is_numpy = isinstance(values, np.ndarray)
    if kind in ("number", "boolean"):
        return values.astype(float) if is_numpy else values.to_numpy(float, na_value=np.nan)
    if kind == "date":
        return np.asarray(values if is_numpy else values.to_numpy("M8[us]"), "M8[us]")
    values = np.array(values, object)
    if "pandas" in sys.modules:
        values[sys.modules["pandas"].isna(values)] = None
    return values


def _pick_text(chunked: Any, positions: Any) -> Any:
    """Arrow's own `take` would first join all the chunks."""
    import numpy as np

    if isinstance(positions, slice):
        return chunked[positions].to_numpy()
    if chunked.num_chunks == 1 or len(chunked) < 20 * len(positions):
        return chunked.take(positions).to_numpy()
    chunks = chunked.chunks
    starts = np.cumsum([0, *map(len, chunks)])
    order = np.argsort(positions)
    ordered = positions[order]
    cuts = np.searchsorted(ordered, starts)
    pieces = [
        chunk.take(ordered[low:high] - start)
        for chunk, start, low, high in zip(chunks, starts, cuts, cuts[1:])
        if high > low
    ]
    values = np.empty(len(positions), object)
    values[order] = sys.modules["pyarrow"].chunked_array(pieces, chunked.type).to_numpy()
    return values


def sample_of(data: Any, positions: Any, most: int) -> dict[str, Any]:
    return {name: pick(column, positions) for name, column in columns_of(data, most).items()}


def label_of(value: Any) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)
