"""Compares and copies the rows that models are given, whatever holds them."""

from __future__ import annotations

import copy
import functools
from collections.abc import Iterator
from typing import Any, Callable


def flat(values: Any) -> Any:
    import numpy as np

    array = np.asarray(values)
    return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array


def same(first: Any, second: Any) -> bool:
    import numpy as np

    a, b = flat(first), flat(second)
    if a.shape != b.shape:
        return False
    if a.dtype.kind in "fiub" and b.dtype.kind in "fiub":
        return bool(np.allclose(a, b, rtol=1e-6, atol=1e-9, equal_nan=True))
    return bool(a.tolist() == b.tolist())


def size(data: Any) -> int:
    shape = getattr(data, "shape", None)
    if isinstance(shape, tuple):
        return int(shape[0]) if shape else 0
    return len(data) if isinstance(data, list) else 0


def columns_in(namespace: dict[str, Any], rows: int) -> Iterator[Any]:
    """The variables that hold one value for each of that many rows."""
    for name, value in list(namespace.items()):
        is_column = not name.startswith("_") and not isinstance(value, type) and size(value) == rows
        if is_column and tuple(getattr(value, "shape", (rows,)))[1:] in ((), (1,)):
            yield value


def row_hashes(data: Any, index: bool = False) -> Any:
    import numpy as np
    import pandas as pd

    if hasattr(data, "tocsr"):
        data = data @ np.sqrt(np.arange(2, data.shape[1] + 2))
    if not isinstance(data, (pd.DataFrame, pd.Series)):
        data = np.asarray(data).reshape(size(data), -1)
    frame = pd.DataFrame(data).infer_objects()
    frame = frame.set_axis(range(frame.shape[1]), axis=1)
    # `fit_transform` and `transform` can differ in the last bits.
    numbers = dict.fromkeys(frame.select_dtypes(["number", "bool"]).columns, float)
    frame = frame.astype(numbers).round(9)
    return pd.util.hash_pandas_object(frame, index=index).to_numpy()


def seen_share(train: Any, test: Any) -> float | None:
    """The share of rows that were trained on, beyond what the data's own repeats explain.

    None if the rows are so alike that their content cannot tell.
    """
    import numpy as np

    fitted, scored = row_hashes(train), row_hashes(test)
    if np.array_equal(fitted, scored):
        return 1.0
    seen = np.isin(scored, fitted).mean()
    is_labelled = hasattr(train, "iloc") and hasattr(test, "iloc")
    if seen == 1 and is_labelled:
        return float(np.isin(row_hashes(test, True), row_hashes(train, True)).all())
    copies = np.unique(fitted, return_counts=True)[1]
    chance = copies[copies > 1].sum() / len(fitted)
    if chance > 0.9:
        return None if seen == 1 else 0.0
    luck = 4 * np.sqrt(chance * (1 - chance) / len(scored))
    return 1.0 if seen == 1 else float((seen - chance) / (1 - chance) * (seen > chance + luck))


def digest(value: Any) -> str:
    import joblib  # type: ignore[import-untyped, unused-ignore]

    return str(joblib.hash(value))


class Copies:
    """One copy of each different table, safe from what later cells do to it."""

    def __init__(self) -> None:
        self._copies: dict[str, Any] = {}

    def keep(self, data: Any) -> Any:
        key = digest(data)
        if key not in self._copies:
            self._copies[key] = copy.deepcopy(data)
        return self._copies[key]

    def namer(self, namespace: dict[str, Any]) -> Callable[[Any], str | None]:
        """Gives a literal, or a variable that still holds the same, so that code can be copied."""
        keys = {id(data): key for key, data in self._copies.items()}

        @functools.cache
        def held_by(name: str) -> str:
            value = namespace[name]
            return digest(value if size(value) else copy.deepcopy(value))

        def name_of(part: Any) -> str | None:
            if part is None or isinstance(part, (str, int)):
                return repr(part)
            wanted = keys.get(id(part)) or digest(part)
            alike = (
                name
                for name, value in namespace.items()
                if name[0] != "_" and type(value) is type(part) and size(value) == size(part)
            )
            return next((name for name in alike if held_by(name) == wanted), None)

        return name_of
