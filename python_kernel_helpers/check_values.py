"""Compares and copies the rows that models are given, whatever holds them."""

from __future__ import annotations

import copy
import functools
from collections.abc import Iterator
from itertools import chain
from numbers import Integral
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
        # A lazy table's length would have to be computed.
        return int(shape[0]) if shape and isinstance(shape[0], Integral) else 0
    return len(data) if isinstance(data, list) else 0


def columns_in(namespace: dict[str, Any], rows: int) -> Iterator[Any]:
    """The variables that hold one value for each of that many rows."""
    for name, value in list(namespace.items()):
        is_column = not name.startswith("_") and not isinstance(value, type) and size(value) == rows
        if is_column and tuple(getattr(value, "shape", (rows,)))[1:] in ((), (1,)):
            yield value


def columns_of_tables(namespace: dict[str, Any], rows: int) -> Iterator[Any]:
    for table in list(namespace.values()):
        if hasattr(table, "columns") and hasattr(table, "iloc") and size(table) == rows:
            yield from (column for _, column in table.items())


def row_hashes(data: Any, index: bool = False, single: bool = False) -> Any:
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
    if single:
        frame = frame.astype(dict.fromkeys(numbers, "float32"))
    frame = frame.astype(numbers).round(9)
    return pd.util.hash_pandas_object(frame, index=index).to_numpy()


def seen_share(train: Any, test: Any) -> float | None:
    """The share of rows that were trained on, beyond what the data's own repeats explain.

    None if the rows are so alike that their content cannot tell.
    """
    import numpy as np

    # A row is still the same row in single precision.
    types: list[Any] = [
        getattr(one, "dtypes", getattr(one, "dtype", None)) for one in (train, test)
    ]
    single = any(str(one) == "float32" for each in types for one in np.ravel(each))
    fitted, scored = row_hashes(train, single=single), row_hashes(test, single=single)
    if np.array_equal(fitted, scored):
        return 1.0
    seen = np.isin(scored, fitted).mean()
    copies = np.unique(fitted, return_counts=True)[1]
    chance = copies[copies > 1].sum() / len(fitted)

    def beyond(share: float, chance: float) -> float:
        luck = 4 * np.sqrt(chance * (1 - chance) / len(scored))
        return float((share - chance) / (1 - chance)) if share > chance + luck else 0.0

    by_content = 0.0 if chance > 0.9 else beyond(seen, chance)
    if not (hasattr(train, "iloc") and hasattr(test, "iloc")):
        return by_content if seen < 1 else None if chance > 0.9 else 1.0
    # The same row under the same label is the same row, however often its values recur.
    labelled = np.isin(row_hashes(test, True, single), row_hashes(train, True, single)).mean()
    if labelled == 1 or (seen == 1 and chance < 0.5):
        return 1.0
    if _is_renumbered(train) and _is_renumbered(test):
        return by_content
    return max(by_content, beyond(labelled, ((copies / len(fitted)) ** 2).sum()))


def _is_recounted(known: Any, truth: Any, namespace: Any) -> bool:
    """For rows with no labels: whether the classes fail to add up to the column that was split."""
    import numpy as np
    import pandas as pd

    rows = len(known) + len(truth)
    own = pd.Series(np.concatenate([known, truth])).value_counts()
    if not 1 < len(own) <= 20:
        return False
    variables = [pd.Series(flat(one)).value_counts() for one in columns_in(namespace, rows)]
    alike = [counts for counts in variables if set(counts.index) == set(own.index)]
    if not alike:
        return False
    # In a split in three, the training and validation rows together can be just as many.
    scored = pd.Series(truth).value_counts()
    wholes = [own, *(counts.add(scored, fill_value=0) for counts in alike)]
    return not any(_is_a_column(counts, namespace) for counts in wholes)


def _is_a_column(counts: Any, namespace: Any) -> bool:
    """Whether any column has classes of these sizes, under whatever names."""
    import pandas as pd

    rows, sizes = int(counts.sum()), sorted(counts)
    columns = chain(columns_in(namespace, rows), columns_of_tables(namespace, rows))
    return any(sorted(pd.Series(flat(one)).value_counts()) == sizes for one in columns)


def _is_renumbered(data: Any) -> bool:
    import pandas as pd

    return bool(data.index.equals(pd.RangeIndex(len(data))))


def _is_foreign(known: Any, truth: Any, guess: Any, namespace: Any) -> bool:
    """For rows with no labels: whether most amounts are not in the column that was split."""
    import numpy as np

    if truth.dtype.kind != "f" or np.mean((truth - guess) ** 2) >= truth.var():
        return False  # They are classes, or may be on another scale than the model's.
    columns = [flat(one) for one in columns_in(namespace, len(known) + len(truth))]
    sources = [one for one in columns if one.dtype.kind in "fiu" and np.isin(known, one).all()]
    return bool(sources) and all(np.isin(truth, one).mean() < 0.5 for one in sources)


def alteration(known: Any, data: Any, truth: Any, guess: Any, namespace: Any) -> str | None:
    """How true values differ from the column that the training answers, `known`, came from.

    None if they are that column's, on any scale, or if the rows' labels lead to no such column.
    """
    import numpy as np
    import pandas as pd

    tables = (one for one in (data, truth) if hasattr(one, "iloc"))
    labelled = next((one for one in tables if not _is_renumbered(one)), None)
    if not isinstance(known, pd.Series) or labelled is None:
        known, truth = flat(known), flat(truth)
        is_foreign = _is_foreign(known, truth, flat(guess), namespace)
        return "otherwise" if is_foreign or _is_recounted(known, truth, namespace) else None
    rows, truth, guess = labelled.index, flat(truth), flat(guess)
    if rows.isin(known.index).any():
        return None
    found = None
    for name, value in list(namespace.items()):
        column = value.get(known.name) if isinstance(value, pd.DataFrame) else value
        if name.startswith("_") or not isinstance(column, pd.Series) or not column.index.is_unique:
            continue
        own = column.reindex(rows)
        if own.isna().any() or not same(column.reindex(known.index), known):
            continue
        pairs = pd.DataFrame({"own": flat(own), "used": truth}).drop_duplicates().sort_values("own")
        if pairs.own.is_unique and (truth.dtype.kind != "f" or pairs.used.is_monotonic_increasing):
            return None
        moved = flat(own) != truth
        if truth.dtype.kind == guess.dtype.kind == "f":
            closer = np.abs(truth - guess) < np.abs(flat(own) - guess)
        else:
            closer = truth == guess
        found = "flattering" if moved.sum() >= 5 and closer[moved].mean() > 0.9 else "otherwise"
    return found


def digest(value: Any) -> str:
    import joblib  # type: ignore[import-untyped, unused-ignore]

    return str(joblib.hash(value))


class Copies:
    """One copy of each different table, safe from what later cells do to it."""

    def __init__(self) -> None:
        self._copies: dict[str, Any] = {}

    def keep(self, data: Any) -> Any:
        # Copying can change a table's layout in memory, and with that its digest.
        if any(data is kept for kept in self._copies.values()):
            return data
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
